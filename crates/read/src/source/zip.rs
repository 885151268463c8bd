//! The members of a zip archive.

use std::io::BufReader;
use std::ops::ControlFlow;
use std::sync::Arc;

use super::content::Content;
use super::decompress::Explained;
use super::feed::Feed;
use super::file::{FileReader, SharedFile};
use crate::problem::{Result, bail, problem};
use crate::watch::Watch;
use crate::words::decode;

/// What starts the record with which an archive ends.
const END_MARK: &[u8] = b"PK\x05\x06";
/// That record's length, without its comment.
const END_LEN: usize = 22;
/// The bytes that are searched for that record. They have room for the longest comment, and as much padding.
const TAIL: u64 = 128 << 10;

pub(super) struct Archive {
    zip: zip::ZipArchive<BufReader<FileReader>>,
    /// The name and the index of each file, sorted.
    members: Vec<(String, usize)>,
}

impl Archive {
    /// The library is lenient in ways that lose members, so each of those is refused here.
    pub fn open(file: &SharedFile) -> Result<Archive> {
        let corrupt = |error| problem!("the zip archive is cut short or corrupt: {error}");
        let mut zip = zip::ZipArchive::new(BufReader::new(file.reader(0))).map_err(corrupt)?;
        let mut members = Vec::new();
        let mut first_start = zip.central_directory_start();
        for index in 0..zip.len() {
            let member = zip.by_index_raw(index).map_err(corrupt)?;
            first_start = first_start.min(member.header_start());
            let name = decode(member.name_raw()).replace('\\', "/");
            if !name.ends_with('/') {
                members.push((name, index));
            }
        }
        if zip.has_duplicate_names() {
            bail!("the zip archive has several members of one name, and only one could be read; rename them");
        }
        // With bytes before the first member or after the directory, the library has found the directory of
        // another archive: one that is joined to this one, or stored inside it.
        if first_start > 0 || !ends_with_directory(file)? {
            bail!(
                "the zip archive is cut short, corrupt or joined to another: its directory does not cover the whole file"
            );
        }
        members.sort();
        Ok(Archive { zip, members })
    }

    /// Whether it is an xlsx or ods file, whose members make sense only together.
    pub fn is_workbook(&self) -> bool {
        self.members
            .iter()
            .any(|(name, _)| name.starts_with("xl/workbook.") || name == "META-INF/manifest.xml")
    }

    /// Lends each member with its name, in sorted order.
    pub fn walk(
        mut self,
        watch: &Arc<Watch>,
        visit: &mut dyn FnMut(&str, Result<Content<'_>>) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        self.members.iter().try_for_each(|(name, index)| {
            let decoder =
                self.zip.by_index(*index).map_err(|error| problem!("the member cannot be read: {error}"));
            let content = decoder.map(|decoder| {
                let is_deflated = decoder.compression() != zip::CompressionMethod::Stored;
                let mut content =
                    Content::streamed(Feed::stream(Explained { name: "zip", decoder }), Vec::new(), watch);
                content.is_deflated = is_deflated;
                content
            });
            visit(name, content)
        })
    }
}

/// Whether nothing but padding follows the record with which an archive ends.
fn ends_with_directory(file: &SharedFile) -> Result<bool> {
    let mut tail = vec![0; file.len().min(TAIL) as usize];
    let start = file.len() - tail.len() as u64;
    file.read_exact_at(&mut tail, start)?;
    let after = || {
        let (record, rest) =
            tail[memchr::memmem::rfind(&tail, END_MARK)?..].split_first_chunk::<END_LEN>()?;
        rest.get(usize::from(u16::from_le_bytes(*record.last_chunk()?))..)
    };
    Ok(after().is_some_and(|padding| padding.iter().all(|&byte| byte == 0 || byte.is_ascii_whitespace())))
}
