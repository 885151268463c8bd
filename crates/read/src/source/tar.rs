//! The members of a tar archive, in the order in which they are stored.
//!
//! The library reads the headers and seeks over the members, which it could not lend to other threads.
//! We read the members ourselves: a file's by position, and a stream's from a `Tape` that we share with the
//! library.

use std::collections::{HashMap, HashSet};
use std::io::{self, Read, Seek, SeekFrom};
use std::ops::ControlFlow;
use std::sync::{Arc, Mutex};

use tar::EntryType;

use super::access::Access;
use super::content::Content;
use super::feed::Feed;
use super::file::SharedFile;
use crate::lock::lock;
use crate::problem::{Problem, ProblemKind, Result, bail, problem};
use crate::watch::Watch;
use crate::words::{decode, printable};

/// The most that the library may read at a stretch. It holds a member's name and attributes whole.
const LONGEST_HEADERS: u64 = 4 << 20;
const CUT_SHORT: &str = "the tar archive is cut short (truncated)";

/// Lends each member with its name.
pub(super) fn walk(
    content: Content<'_>,
    watch: &Arc<Watch>,
    visit: &mut dyn FnMut(&str, Result<Content<'_>>) -> ControlFlow<()>,
) -> Result<ControlFlow<()>> {
    let (file, feed) = (content.file.clone(), content.feed);
    let whole = file.as_ref().map(|(file, _)| file.clone());
    let latest = whole.as_ref().map(latest_members).unwrap_or_default();
    let mut seen = HashSet::new();
    let tape = Mutex::new(Tape { feed, file: whole, position: 0, zeros: 0 });
    for entry in open(&tape).entries_with_seek()? {
        let entry = entry.map_err(corrupt)?;
        let name = name_of(&entry);
        let start = entry.raw_file_position();
        let len = entry.size();
        let member = match (entry.header().entry_type(), &file) {
            (EntryType::Directory | EntryType::XGlobalHeader, _) => continue,
            (EntryType::Regular, Some((file, _))) if len > file.len() - start => {
                bail!("{CUT_SHORT} in `{}`", printable(&name))
            }
            (EntryType::Regular, _) if latest.get(&name).is_some_and(|&last| last > start) => {
                Err(Problem::new(ProblemKind::Replaced, "a later member replaces it"))
            }
            (EntryType::Regular, None) if !seen.insert(name.clone()) => Err(problem!(
                "it replaces an earlier member, which has been read already; audit the plain tar file, or unpack it first"
            )),
            (EntryType::Regular, Some((file, access))) => {
                Ok(Content::of_file(file.part(start, len), access.for_part(len), None, watch))
            }
            (EntryType::Regular, None) => {
                Ok(Content::streamed(Feed::stream(Member { tape: &tape, left: len }), Vec::new(), watch))
            }
            _ => Err(problem!(
                "this member is a link or something else that is not a plain file; unpack the archive first"
            )),
        };
        if visit(&name, member).is_break() {
            return Ok(ControlFlow::Break(()));
        }
    }
    // The library takes a cut between two members for the end, which has a block of zeros.
    if lock(&tape).zeros < size_of::<tar::Header>() {
        bail!("{CUT_SHORT}");
    }
    Ok(ControlFlow::Continue(()))
}

fn open<'t, 'a>(tape: &'t Mutex<Tape<'a>>) -> tar::Archive<Headers<'t, 'a>> {
    let mut archive = tar::Archive::new(Headers { tape, position: 0, stretch: 0 });
    // Archives that were joined go on after the zeros that end the first.
    archive.set_ignore_zeros(true);
    archive
}

fn name_of(entry: &tar::Entry<'_, impl Read>) -> String {
    let name = entry.path_bytes();
    decode(name.strip_prefix(b"./").unwrap_or(&name))
}

/// Where the last member of each name starts, since `tar --update` appends a new version. A fault is ignored
/// here, because [`walk`] meets it too.
fn latest_members(file: &SharedFile) -> HashMap<String, u64> {
    let feed = Feed::file(file.clone(), Access::Positioned);
    let tape = Mutex::new(Tape { feed, file: Some(file.clone()), position: 0, zeros: 0 });
    let mut archive = open(&tape);
    let entries = archive.entries_with_seek().into_iter().flatten().map_while(Result::ok);
    entries.map(|entry| (name_of(&entry), entry.raw_file_position())).collect()
}

fn corrupt(error: io::Error) -> Problem {
    match error.to_string() {
        cause if cause == CUT_SHORT => problem!("{cause}"),
        cause => problem!("the tar archive is cut short or corrupt: {}", printable(&cause)),
    }
}

/// The bytes of the archive, which the library and the reader of a member take turns to read.
struct Tape<'a> {
    feed: Feed<'a>,
    file: Option<SharedFile>,
    position: u64,
    /// How many of the last bytes that the library has read were zeros.
    zeros: usize,
}

impl Tape<'_> {
    fn wind_to(&mut self, position: u64) -> io::Result<()> {
        let gap = position.saturating_sub(std::mem::replace(&mut self.position, position));
        match &self.file {
            _ if gap == 0 => {}
            Some(file) if position <= file.len() => {
                self.feed = Feed::file(file.part(position, file.len() - position), Access::Positioned)
            }
            None if io::copy(&mut Read::take(&mut self.feed, gap), &mut io::sink())? == gap => {}
            _ => return Err(io::Error::other(CUT_SHORT)),
        }
        Ok(())
    }

    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.feed.read(buffer)?;
        self.position += count as u64;
        Ok(count)
    }
}

/// The tape as the library sees it.
struct Headers<'t, 'a> {
    tape: &'t Mutex<Tape<'a>>,
    position: u64,
    /// The bytes since the last header.
    stretch: u64,
}

impl Read for Headers<'_, '_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let tape = &mut *lock(self.tape);
        tape.wind_to(self.position)?;
        let count = tape.read(buffer)?;
        let is_zeros = buffer[..count].iter().all(|&byte| byte == 0);
        tape.zeros = if is_zeros { tape.zeros + count } else { 0 };
        self.position = tape.position;
        self.stretch = if buffer.len() == size_of::<tar::Header>() { 0 } else { self.stretch + count as u64 };
        if self.stretch > LONGEST_HEADERS {
            return Err(io::Error::other("a header is longer than the limit of 4 MiB"));
        }
        Ok(count)
    }
}

impl Seek for Headers<'_, '_> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let SeekFrom::Current(gap @ 0..) = to else { return Err(io::ErrorKind::Unsupported.into()) };
        self.position = self.position.saturating_add(gap as u64);
        Ok(self.position)
    }
}

/// One member of a stream, which must not end early.
struct Member<'t, 'a> {
    tape: &'t Mutex<Tape<'a>>,
    left: u64,
}

impl Read for Member<'_, '_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let wanted = self.left.min(buffer.len() as u64) as usize;
        match lock(self.tape).read(&mut buffer[..wanted])? {
            0 if wanted > 0 => Err(io::Error::other(CUT_SHORT)),
            count => {
                self.left -= count as u64;
                Ok(count)
            }
        }
    }
}
