//! An output that is compressed as its extension says.

use std::io::{self, Write};
use std::path::Path;

use super::destination::Destination;
use crate::problem::Result;

const EXTENSIONS: [&str; 6] = ["gz", "gzip", "zst", "zstd", "xz", "bz2"];
#[cfg(feature = "compression")]
const XZ_DEFAULT_LEVEL: u32 = 6;

/// The extension of a name, in lower case. It is empty if there is none.
pub(crate) fn extension(name: &Path) -> String {
    name.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// A file's name without the extension that asks for compression.
pub(crate) fn unpacked_name(path: &Path) -> &Path {
    let is_packed = EXTENSIONS.contains(&&*extension(path));
    Path::new(if is_packed { path.file_stem() } else { path.file_name() }.unwrap_or_default())
}

pub(crate) enum Compressed {
    Not(Destination),
    #[cfg(feature = "compression")]
    Gzip(flate2::write::GzEncoder<Destination>),
    #[cfg(feature = "compression")]
    Zstd(zstd::Encoder<'static, Destination>),
    #[cfg(feature = "compression")]
    Xz(liblzma::write::XzEncoder<Destination>),
    #[cfg(feature = "compression")]
    Bzip2(bzip2::write::BzEncoder<Destination>),
}

/// The same call on whichever encoder it is.
macro_rules! each {
    ($this:expr, $plain:pat => $of_plain:expr, $encoder:pat => $of_encoder:expr) => {
        match $this {
            Compressed::Not($plain) => $of_plain,
            #[cfg(feature = "compression")]
            Compressed::Gzip($encoder) => $of_encoder,
            #[cfg(feature = "compression")]
            Compressed::Zstd($encoder) => $of_encoder,
            #[cfg(feature = "compression")]
            Compressed::Xz($encoder) => $of_encoder,
            #[cfg(feature = "compression")]
            Compressed::Bzip2($encoder) => $of_encoder,
        }
    };
}

impl Compressed {
    /// Each codec works at the level that its own command defaults to.
    pub fn new(file: Destination, name: &Path) -> Result<Compressed> {
        Ok(match &*extension(name) {
            #[cfg(feature = "compression")]
            "gz" | "gzip" => {
                Compressed::Gzip(flate2::write::GzEncoder::new(file, flate2::Compression::default()))
            }
            #[cfg(feature = "compression")]
            "zst" | "zstd" => {
                let mut encoder = zstd::Encoder::new(file, zstd::DEFAULT_COMPRESSION_LEVEL)?;
                encoder.include_checksum(true)?;
                Compressed::Zstd(encoder)
            }
            #[cfg(feature = "compression")]
            "xz" => Compressed::Xz(liblzma::write::XzEncoder::new(file, XZ_DEFAULT_LEVEL)),
            #[cfg(feature = "compression")]
            "bz2" => Compressed::Bzip2(bzip2::write::BzEncoder::new(file, bzip2::Compression::best())),
            #[cfg(not(feature = "compression"))]
            codec if EXTENSIONS.contains(&codec) => {
                return Err(crate::source::missing_feature(codec, "compression").at(name.display()));
            }
            _ => Compressed::Not(file),
        })
    }

    /// If the file could not be written, that explains a failure better than what a library makes of it.
    pub fn explain<T>(&self, result: Result<T>) -> Result<T> {
        result.or_else(|problem| {
            each!(self, file => file, encoder => encoder.get_ref()).failure().and(Err(problem))
        })
    }

    pub fn finish(self) -> Result<Destination> {
        each!(self, file => Ok(file), encoder => Ok(encoder.finish()?))
    }
}

impl Write for Compressed {
    #[inline]
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        each!(self, file => Write::write(file, bytes), encoder => encoder.write(bytes))
    }

    /// Does nothing, since flushing would only make the compression worse. All is written when the file is finished.
    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
