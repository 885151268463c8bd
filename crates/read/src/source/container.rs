//! What the first bytes of a file say that it is. Its name is not used, since names are often wrong.

/// How an index starts. As in PNG, a transfer that takes the file for text changes some of these bytes.
pub const INDEX_MAGIC: &[u8; 16] = b"\x89sudoku-index\r\n\x1a";
/// How the file starts that Git LFS leaves in the place of data that was not fetched.
pub const LFS_POINTER: &[u8] = b"version https://git-lfs.";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Container {
    /// No wrapper, so it is for a format to read.
    Data,
    Compressed(Codec),
    Zip,
    Tar,
    Unsupported(&'static str),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Codec {
    Gzip,
    Zstd,
    Xz,
    Bzip2,
}

impl Codec {
    pub fn name(self) -> &'static str {
        match self {
            Codec::Gzip => "gzip",
            Codec::Zstd => "zstd",
            Codec::Xz => "xz",
            Codec::Bzip2 => "bzip2",
        }
    }
}

impl Container {
    pub fn of(start: &[u8]) -> Container {
        let has = |magic: &[u8]| start.starts_with(magic);
        match start {
            [0x1f, 0x8b, ..] => Container::Compressed(Codec::Gzip),
            [0x28, 0xb5, 0x2f, 0xfd, ..] | [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..] => {
                Container::Compressed(Codec::Zstd)
            }
            [b'B', b'Z', b'h', b'1'..=b'9', ..] => Container::Compressed(Codec::Bzip2),
            _ if has(b"\xfd7zXZ\0") => Container::Compressed(Codec::Xz),
            _ if has(b"PK\x03\x04") || has(b"PK\x05\x06") => Container::Zip,
            _ if has(LFS_POINTER) => Container::Unsupported(
                "this is a Git LFS pointer, not the data; fetch that with `git lfs pull`",
            ),
            _ if has(INDEX_MAGIC) => Container::Unsupported(
                "this is an index, which holds no grids; give --against the unpacked file by its own name",
            ),
            _ if is_tar(start) => Container::Tar,
            _ if has(b"7z\xbc\xaf") || has(b"Rar!\x1a") || has(b"\x04\x22\x4d\x18") => {
                Container::Unsupported("this is a 7z, RAR or LZ4 archive; unpack it first")
            }
            _ if has(b"\xff\xfe\0\0") || has(b"\0\0\xfe\xff") => {
                Container::Unsupported("this is UTF-32 text; save it as UTF-8")
            }
            _ if has(b"%PDF-") || has(b"\x89PNG") || has(b"\xff\xd8\xff") => {
                Container::Unsupported("this is a PDF or an image, not Sudoku data")
            }
            _ => Container::Data,
        }
    }
}

/// Whether a file that starts so is compressed, or an archive.
pub fn is_container(start: &[u8]) -> bool {
    matches!(Container::of(start), Container::Compressed(_) | Container::Zip | Container::Tar)
}

fn is_tar(start: &[u8]) -> bool {
    /// Where a header has its mark, which POSIX and GNU end differently.
    const MARK_OFFSET: usize = 257;
    start
        .get(MARK_OFFSET..)
        .is_some_and(|mark| mark.starts_with(b"ustar\0") || mark.starts_with(b"ustar  \0"))
}
