//! From paths to bytes: folders are listed, files opened, and compression and archives undone.

mod access;
#[cfg(feature = "zip")]
mod archive;
mod container;
#[cfg(feature = "compression")]
mod decompress;
mod feed;
mod file;
mod listing;
pub(crate) mod mapping;
mod stream;

use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

pub(crate) use container::Container;
pub(crate) use feed::{Chunk, Feed};
#[cfg(feature = "parquet")]
pub(crate) use file::FileReader;
pub(crate) use file::{SharedFile, read_exact_at};
pub(crate) use listing::{Skip, ensure_one_stdin, is_stdin};

use crate::Origin;
use crate::problem::{Problem, Result, bail};
use crate::watch::Watch;
use access::{Access, open_stream};
use file::Stamp;
use listing::Entry;

/// Compressed files and archives may lie this deep inside each other.
const MAX_WRAPPERS: usize = 4;

/// The bytes of one input, with every wrapper undone.
pub(crate) struct Content<'a> {
    pub feed: Feed<'a>,
    /// What was undone, outermost first.
    pub wrappers: Vec<&'static str>,
    /// The file, while the feed is its very bytes.
    file: Option<SharedFile>,
    watch: &'a Arc<Watch>,
}

impl Content<'_> {
    /// The content as a file, for formats that seek. A stream is copied to a temporary one.
    pub fn into_file(mut self) -> Result<SharedFile> {
        self.file.map_or_else(|| SharedFile::spool(&mut self.feed, self.watch), Ok)
    }

    /// A path at which a library can open the content. A stream is copied to one first.
    #[cfg(feature = "sqlite")]
    pub fn into_path(mut self) -> Result<(PathBuf, Option<crate::temporary::Temporary>)> {
        if let Some(path) = self.file.as_ref().and_then(SharedFile::path) {
            return Ok((path.to_owned(), None));
        }
        let (mut file, temporary) = crate::temporary::Temporary::create(&std::env::temp_dir())?;
        file::copy(&mut self.feed, &mut file, self.watch)?;
        Ok((temporary.path().to_owned(), Some(temporary)))
    }
}

/// What a walk comes across.
pub(crate) enum Found<T> {
    Input(T),
    Skipped,
    /// The input could not be opened, or turned out afterwards to have changed.
    Failed(Problem),
}

pub(crate) type Visit<'v> = dyn FnMut(&Origin, Found<Content<'_>>) -> ControlFlow<()> + 'v;

/// Inputs that can be walked in order.
pub(crate) struct Sources {
    items: Vec<Item>,
    #[cfg_attr(not(feature = "zip"), allow(dead_code))]
    skip: Skip,
    map: bool,
    /// Whether there will be more than one walk, so that streams must be kept.
    rereads: bool,
    watch: Arc<Watch>,
}

struct Item {
    entry: Entry,
    /// How the first walk found the file, and how it read it. Later ones must cut it alike.
    first_visit: OnceLock<(Stamp, Access)>,
    spooled: OnceLock<Result<SharedFile>>,
}

impl Sources {
    pub fn new(paths: &[PathBuf], skip: Skip, map: bool, rereads: bool, watch: &Arc<Watch>) -> Sources {
        let entries = paths.iter().flat_map(|path| listing::list(path, &skip));
        let items = entries
            .map(|entry| Item { entry, first_visit: OnceLock::new(), spooled: OnceLock::new() })
            .collect();
        Sources { items, skip, map, rereads, watch: Arc::clone(watch) }
    }

    /// Keeps these sources out of the progress, which follows others that are read at the same time.
    pub fn unwatched(self) -> Sources {
        Sources { watch: Arc::default(), ..self }
    }

    /// The files that a walk would open.
    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        self.items
            .iter()
            .filter(|item| matches!(item.entry.found, Found::Input(())))
            .map(|item| item.entry.path.as_path())
    }

    pub fn walk(&self, visit: &mut Visit<'_>) -> ControlFlow<()> {
        let sizes = self.items.iter().map(|item| item.entry.bytes);
        self.watch.begin(sizes.sum::<Option<u64>>().unwrap_or(0));
        let mut done = 0;
        for item in &self.items {
            let origin = Origin { path: item.entry.path.to_string_lossy().into_owned(), ..Origin::default() };
            let walked = match &item.entry.found {
                Found::Input(()) => self.open(item, &origin, visit),
                Found::Skipped => Ok(visit(&origin, Found::Skipped)),
                Found::Failed(problem) => Err(problem.clone()),
            };
            walked.unwrap_or_else(|problem| visit(&origin, Found::Failed(problem)))?;
            done += item.entry.bytes.unwrap_or(0);
            self.watch.reach(done);
        }
        ControlFlow::Continue(())
    }

    fn open(&self, item: &Item, origin: &Origin, visit: &mut Visit<'_>) -> Result<ControlFlow<()>> {
        let path = &item.entry.path;
        let file = match item.entry.bytes {
            Some(_) => SharedFile::open(path, &self.watch)?,
            None if self.rereads => item
                .spooled
                .get_or_init(|| SharedFile::spool(&mut open_stream(path)?, &self.watch))
                .clone()?,
            None => {
                let feed = Feed::stream(file::Counted(open_stream(path)?, &self.watch));
                let content = Content { feed, wrappers: Vec::new(), file: None, watch: &self.watch };
                return self.unwrap(content, origin, visit);
            }
        };
        let (before, access) =
            *item.first_visit.get_or_init(|| (file.stamp(), Access::choose(&file, self.map)));
        let feed = Feed::file(file.clone(), access);
        let content = Content { feed, wrappers: Vec::new(), file: Some(file.clone()), watch: &self.watch };
        let walked = self.unwrap(content, origin, visit);
        file.ensure_unchanged(before)?;
        walked
    }

    fn unwrap(
        &self,
        mut content: Content<'_>,
        origin: &Origin,
        visit: &mut Visit<'_>,
    ) -> Result<ControlFlow<()>> {
        let container = Container::of(content.feed.peek(0..512));
        if matches!(container, Container::Compressed(_) | Container::Zip)
            && content.wrappers.len() == MAX_WRAPPERS
        {
            bail!("compressed files or archives are nested more than {MAX_WRAPPERS} deep");
        }
        match container {
            #[cfg(feature = "compression")]
            Container::Compressed(codec) => {
                content.wrappers.push(codec.name());
                let feed = Feed::stream(decompress::open(codec, content.feed)?);
                self.unwrap(Content { feed, file: None, ..content }, origin, visit)
            }
            #[cfg(not(feature = "compression"))]
            Container::Compressed(codec) => Err(missing_feature(codec.name(), "compression")),
            #[cfg(feature = "zip")]
            Container::Zip => archive::walk(self, content, origin, visit),
            #[cfg(not(feature = "zip"))]
            Container::Zip => Err(missing_feature("zip", "zip")),
            Container::Unsupported(what) => bail!("{what}"),
            Container::Binary(_) | Container::Text => Ok(visit(origin, Found::Input(content))),
        }
    }
}

#[cfg(not(all(feature = "zip", feature = "parquet", feature = "sqlite")))]
pub(crate) fn missing_feature(what: &str, feature: &str) -> Problem {
    crate::problem::problem!("this is {what}, and this build lacks the cargo feature `{feature}`")
}
