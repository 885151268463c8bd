//! The members of a tar archive, in the order in which they are stored.

use std::io::{self, Read};
use std::ops::ControlFlow;
use std::sync::Arc;

use tar::{EntryType, Header};

use super::access::Access;
use super::content::Content;
use super::feed::Feed;
use crate::problem::{Problem, Result, bail, problem};
use crate::watch::Watch;
use crate::words::{decode, printable};

const BLOCK: u64 = 512;
/// The longest header that only says more about the next member.
const LONGEST_EXTENSION: u64 = 1 << 20;
const CUT_SHORT: &str = "the tar archive is cut short (truncated)";

/// What the headers before a member say of it.
#[derive(Default)]
struct Extensions {
    name: Option<String>,
    len: Option<u64>,
}

/// Lends each member that is a file with its name. The library reads the headers. Its own walk would copy
/// every member, could not lend one to other threads, and takes a cut between two members for the end.
pub(super) fn walk(
    mut content: Content<'_>,
    watch: &Arc<Watch>,
    visit: &mut dyn FnMut(&str, Result<Content<'_>>) -> ControlFlow<()>,
) -> Result<ControlFlow<()>> {
    let (mut position, mut extensions, mut has_ended) = (0, Extensions::default(), false);
    loop {
        let block = content.feed.peek(0..BLOCK as usize).to_vec();
        content.feed.skip(block.len());
        position += BLOCK;
        // Archives that were joined go on after the zeros that end the first.
        if block.iter().all(|&byte| byte == 0) {
            has_ended |= !block.is_empty() && extensions.name.is_none();
            if block.is_empty() {
                content.feed.failure()?;
                return if has_ended { Ok(ControlFlow::Continue(())) } else { Err(problem!("{CUT_SHORT}")) };
            }
            continue;
        }
        let header = header_of(&block).or_else(|problem| content.feed.failure().and(Err(problem)))?;
        let (kind, own_len) = (header.entry_type(), header.entry_size().map_err(corrupt)?);
        let is_extension = matches!(kind, EntryType::GNULongName | EntryType::XHeader);
        let Extensions { name, len } =
            if is_extension { Extensions::default() } else { std::mem::take(&mut extensions) };
        let (name, len) = (name.unwrap_or_else(|| decode(&header.path_bytes())), len.unwrap_or(own_len));
        let name = name.strip_prefix("./").unwrap_or(&name);
        let mut unread =
            len.checked_next_multiple_of(BLOCK).ok_or_else(|| corrupt("a member is too long"))?;
        (position, has_ended) = (position.saturating_add(unread), false);
        if content.file().is_some_and(|file| file.len() < position) {
            bail!("{CUT_SHORT} within `{}`", printable(name));
        }
        let flow = match (kind, content.file.clone()) {
            _ if is_extension => extensions.read(kind, len, &mut content.feed).map(ControlFlow::Continue)?,
            (EntryType::Regular | EntryType::Continuous, Some((file, access))) => {
                let member =
                    Content::of_file(file.part(position - unread, len), access.for_part(len), None, watch);
                visit(name, Ok(member))
            }
            (EntryType::Regular | EntryType::Continuous, None) => {
                let mut member = Member(Read::take(&mut content.feed, len));
                let flow = visit(name, Ok(Content::streamed(Feed::stream(&mut member), Vec::new(), watch)));
                unread -= len - member.0.limit();
                flow
            }
            (EntryType::Directory | EntryType::XGlobalHeader | EntryType::GNULongLink, _) => {
                ControlFlow::Continue(())
            }
            _ => visit(
                name,
                Err(problem!("a link or another member that is no plain file; unpack the archive first")),
            ),
        };
        if flow.is_break() {
            return Ok(flow);
        }
        pass_over(&mut content, position, unread)?;
    }
}

fn corrupt(cause: impl std::fmt::Display) -> Problem {
    problem!("the tar archive is corrupt: {}", printable(&cause.to_string()))
}

fn header_of(block: &[u8]) -> Result<&Header> {
    if block.len() < BLOCK as usize {
        bail!("{CUT_SHORT}");
    }
    let header = Header::from_byte_slice(block);
    let mut summed = header.clone();
    summed.set_cksum();
    if header.cksum().ok() != summed.cksum().ok() {
        return Err(corrupt("a header has the wrong checksum"));
    }
    Ok(header)
}

/// Moves on by `len` bytes, to `position`. A file need not be read for that.
fn pass_over(content: &mut Content<'_>, position: u64, len: u64) -> Result<()> {
    if let Some(file) = content.file() {
        content.feed = Feed::file(file.part(position, file.len() - position), Access::Positioned);
    } else if io::copy(&mut Read::take(&mut content.feed, len), &mut io::sink())? < len {
        bail!("{CUT_SHORT}");
    }
    Ok(())
}

impl Extensions {
    fn read(&mut self, kind: EntryType, len: u64, feed: &mut Feed<'_>) -> Result<()> {
        if len > LONGEST_EXTENSION {
            return Err(corrupt("a header is longer than the limit of 1 MiB"));
        }
        let text = feed.peek(0..len as usize);
        if kind == EntryType::GNULongName {
            self.name = Some(decode(text.strip_suffix(b"\0").unwrap_or(text)));
            return Ok(());
        }
        for extension in tar::PaxExtensions::new(text).flatten() {
            match extension.key_bytes() {
                b"path" => self.name = Some(decode(extension.value_bytes())),
                b"size" => self.len = Some(decode(extension.value_bytes()).parse().map_err(corrupt)?),
                key if key.starts_with(b"GNU.sparse") => {
                    bail!("the tar archive has a sparse member; unpack it first")
                }
                _ => {}
            }
        }
        Ok(())
    }
}

/// One member of a stream, which must not end early.
struct Member<R>(io::Take<R>);

impl<R: Read> Read for Member<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        match self.0.read(buffer)? {
            0 if self.0.limit() > 0 && !buffer.is_empty() => Err(io::Error::other(CUT_SHORT)),
            count => Ok(count),
        }
    }
}
