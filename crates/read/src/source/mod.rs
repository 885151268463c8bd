//! From paths to bytes: folders are listed, files opened, and compression and archives undone.

mod access;
mod container;
mod content;
mod databases;
#[cfg(feature = "compression")]
mod decompress;
mod feed;
mod file;
#[cfg(feature = "compression")]
mod frames;
mod listing;
pub mod mapping;
pub mod saved_dataset;
mod stream;
#[cfg(feature = "tar")]
mod tar;
#[cfg(feature = "zip")]
mod zip;

use std::io::{self, Cursor, Read};
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};

pub use container::{INDEX_MAGIC, LFS_POINTER, is_container};
pub use content::Content;
pub use databases::ensure_no_open_database;
pub use feed::{Chunk, Feed, Fork};
#[cfg(feature = "parquet")]
pub use file::FileReader;
pub use file::{SharedFile, read_exact_at};
pub use listing::{Exclusions, Found, ensure_one_stdin, expand, is_note, is_stdin, is_work_tree};

use self::access::Access;
use self::container::Container;
use self::content::Keeper;
use self::file::Stamp;
use self::listing::ListedPath;
use crate::origin::Origin;
use crate::problem::{Result, bail};
use crate::watch::Watch;

/// Compressed files and archives may lie this deep inside each other.
const MAX_WRAPPERS: usize = 4;
/// The bytes that tell the kind of container. The mark of a tar file lies furthest in.
const SNIFF_LEN: usize = 512;

type Visit<'v> = dyn FnMut(&Origin, Found<Content<'_>>) -> ControlFlow<()> + 'v;

/// Inputs that can be walked in order.
pub struct Sources {
    sources: Vec<Source>,
    exclusions: Exclusions,
    may_map: bool,
    /// Whether there will be more than one walk, so that streams must be kept.
    rereads: bool,
    watch: Arc<Watch>,
    reached: AtomicUsize,
    /// What stands in for standard input.
    pub stdin: Option<Arc<[u8]>>,
    /// How many threads may decode one file.
    pub threads: usize,
}

/// One listed file, with what must last from one walk to the next.
struct Source {
    /// Which of the given paths it was listed for.
    path_number: usize,
    entry: ListedPath,
    /// The state of the file at the first walk, and how that walk read it. Later walks must get the same pieces.
    first_visit: OnceLock<(Stamp, Access)>,
    /// The copy of a stream, for the walks after the first.
    spooled: OnceLock<Box<Result<SharedFile>>>,
    keeper: Keeper,
}

impl Sources {
    pub fn new(
        paths: &[PathBuf],
        exclusions: &Exclusions,
        may_map: bool,
        rereads: bool,
        watch: &Arc<Watch>,
    ) -> Sources {
        let source = |(path_number, entry)| Source {
            path_number,
            entry,
            first_visit: OnceLock::new(),
            spooled: OnceLock::new(),
            keeper: Keeper::default(),
        };
        let list =
            |(nth, path): (usize, &PathBuf)| std::iter::repeat(nth).zip(listing::list(path, exclusions));
        Sources {
            sources: paths.iter().enumerate().flat_map(list).map(source).collect(),
            exclusions: exclusions.clone(),
            may_map,
            rereads,
            watch: Arc::clone(watch),
            reached: AtomicUsize::new(0),
            stdin: None,
            threads: 1,
        }
    }

    /// Other sources that are read in the same way, once.
    pub fn alike(&self, paths: &[PathBuf]) -> Sources {
        Sources {
            threads: self.threads,
            ..Sources::new(paths, &self.exclusions, self.may_map, false, &self.watch)
        }
    }

    /// Those of its files that `is_wanted` picks, for a walk of their own during this one. Streams are left
    /// out, since they cannot be read twice.
    pub fn some(&self, is_wanted: impl Fn(&Path) -> bool) -> Sources {
        let entries = self.sources.iter().map(|source| &source.entry);
        let files = entries.filter(|entry| entry.bytes.is_some() && matches!(entry.found, Found::Input(())));
        let path = |entry: &ListedPath| match &entry.member {
            Some(member) => format!("{}!{member}", entry.path.display()).into(),
            None => entry.path.clone(),
        };
        self.alike(&files.filter(|entry| is_wanted(&entry.path)).map(path).collect::<Vec<_>>()).unwatched()
    }

    /// Keeps these sources out of the progress, which follows others that are read at the same time.
    pub fn unwatched(self) -> Sources {
        Sources { watch: Arc::default(), ..self }
    }

    /// The files that a walk would open, each with the only member to read, if one is named.
    pub fn files(&self) -> impl Iterator<Item = (&Path, Option<&str>)> {
        let entries = self.sources.iter().map(|source| &source.entry);
        let inputs = entries.filter(|entry| matches!(entry.found, Found::Input(())));
        inputs.map(|entry| (entry.path.as_path(), entry.member.as_deref()))
    }

    /// The files that take a while to decode, and whose names say that they are compressed but not archives.
    pub fn compressed_files(&self) -> Vec<&Path> {
        const LEAST_BYTES: u64 = 128 << 10;
        let has_ending = |path: &Path, endings: &[&str]| {
            path.extension().is_some_and(|own| endings.iter().any(|it| own == *it))
        };
        let is_wanted = |entry: &&ListedPath| {
            matches!(entry.found, Found::Input(()))
                && entry.member.is_none()
                && entry.bytes.is_some_and(|bytes| bytes >= LEAST_BYTES)
                && has_ending(&entry.path, &["gz", "bgz", "zst", "zstd", "xz", "bz2"])
                && !has_ending(&entry.path.with_extension(""), &["tar"])
        };
        self.sources.iter().map(|source| &source.entry).filter(is_wanted).map(|entry| &*entry.path).collect()
    }

    /// The number of the path that a walk is at.
    pub fn reached(&self) -> usize {
        self.reached.load(Relaxed)
    }

    pub fn walk(&self, visit: &mut Visit<'_>) -> ControlFlow<()> {
        let sizes = self.sources.iter().map(|source| source.entry.bytes);
        self.watch.begin(sizes.sum::<Option<u64>>().unwrap_or(0));
        let mut done = 0;
        for source in &self.sources {
            self.reached.store(source.path_number, Relaxed);
            let origin = Origin::of_path(source.entry.path.to_string_lossy());
            let walked = match &source.entry.found {
                Found::Input(()) => self.open(source, &origin, visit),
                Found::Skipped => Ok(visit(&origin, Found::Skipped)),
                Found::Failed(problem) => Err(problem.clone()),
            };
            walked.unwrap_or_else(|problem| visit(&origin, Found::Failed(problem)))?;
            done += source.entry.bytes.unwrap_or(0);
            self.watch.reach(done);
        }
        ControlFlow::Continue(())
    }

    fn open(&self, source: &Source, origin: &Origin, visit: &mut Visit<'_>) -> Result<ControlFlow<()>> {
        let ListedPath { path, member, .. } = &source.entry;
        let watch = &self.watch;
        let file = match (source.keeper.file(), source.entry.bytes) {
            (Some(kept), _) => kept,
            (None, Some(_)) => SharedFile::open(path, watch)?,
            (None, None) if self.rereads => {
                let spool = || SharedFile::spool(&mut self.open_stream(path)?, watch);
                Result::clone(source.spooled.get_or_init(|| Box::new(spool())))?
            }
            (None, None) => {
                let feed = Feed::stream(file::Counted { stream: self.open_stream(path)?, watch });
                let content = Content::streamed(feed, Vec::new(), watch);
                return self.unpack(content, member.as_deref(), origin, visit);
            }
        };
        let (before, access) =
            *source.first_visit.get_or_init(|| (file.stamp(), Access::choose(&file, self.may_map)));
        let content = Content::of_file(file.clone(), access, Some(&source.keeper), watch);
        let walked = self.unpack(content, member.as_deref(), origin, visit);
        // A format that keeps a view of the file is not disturbed by a change to it.
        match source.keeper.file() {
            None => file.ensure_unchanged(before)?,
            Some(_) if !self.rereads => source.keeper.clear(),
            Some(_) => {}
        }
        walked
    }

    fn open_stream(&self, path: &Path) -> io::Result<Box<dyn Read + Send>> {
        match self.stdin.clone().filter(|_| is_stdin(path)) {
            Some(bytes) => Ok(Box::new(Cursor::new(bytes))),
            None => access::open_stream(path),
        }
    }

    /// Undoes compression and opens archives, and visits the data inside. If the content is an archive,
    /// `member` is the only one to read.
    fn unpack(
        &self,
        mut content: Content<'_>,
        member: Option<&str>,
        origin: &Origin,
        visit: &mut Visit<'_>,
    ) -> Result<ControlFlow<()>> {
        match (Container::of(content.feed.peek(0..SNIFF_LEN)), member) {
            (Container::Compressed(_) | Container::Zip | Container::Tar, _)
                if content.wrappers.len() == MAX_WRAPPERS =>
            {
                bail!("compressed files or archives are nested more than {MAX_WRAPPERS} deep")
            }
            #[cfg(feature = "compression")]
            (Container::Compressed(codec), _) => {
                let wrappers = [&content.wrappers[..], &[codec.name()]].concat();
                let feed = Feed::stream(frames::open(codec, content.feed, self.threads)?);
                self.unpack(Content::streamed(feed, wrappers, &self.watch), member, origin, visit)
            }
            #[cfg(not(feature = "compression"))]
            (Container::Compressed(codec), _) => Err(missing_feature(codec.name(), "compression")),
            #[cfg(feature = "zip")]
            (Container::Zip, _) => {
                let wrappers = content.wrappers.clone();
                let file = content.into_file()?;
                let archive = zip::Archive::open(&file)?;
                if archive.is_workbook() {
                    let content = Content::streamed(Feed::stream(file.reader(0)), wrappers, &self.watch);
                    return Ok(visit(&origin.with_table(member), Found::Input(content)));
                }
                let wrappers = [&wrappers[..], &["zip"]].concat();
                self.walk_archive(
                    |each| Ok(archive.walk(&self.watch, each)),
                    &wrappers,
                    member,
                    origin,
                    visit,
                )
            }
            #[cfg(feature = "tar")]
            (Container::Tar, _) => {
                let wrappers = [&content.wrappers[..], &["tar"]].concat();
                self.walk_archive(
                    |each| tar::walk(content, &self.watch, each),
                    &wrappers,
                    member,
                    origin,
                    visit,
                )
            }
            #[cfg(not(feature = "tar"))]
            (Container::Tar, _) => Err(missing_feature("tar", "tar")),
            #[cfg(not(feature = "zip"))]
            (Container::Zip, _) => Err(missing_feature("zip", "zip")),
            (Container::Unsupported(what), _) => bail!("{what}"),
            // The format may have tables, which are named as members are.
            (Container::Data, _) => Ok(visit(&origin.with_table(member), Found::Input(content))),
        }
    }

    /// Visits the data in an archive. `walk` lends each member with its name. `asked` names the only member or folder
    /// to read.
    #[cfg(any(feature = "zip", feature = "tar"))]
    fn walk_archive(
        &self,
        walk: impl FnOnce(&mut dyn FnMut(&str, Result<Content<'_>>) -> ControlFlow<()>) -> Result<ControlFlow<()>>,
        wrappers: &[&'static str],
        asked: Option<&str>,
        origin: &Origin,
        visit: &mut Visit<'_>,
    ) -> Result<ControlFlow<()>> {
        let mut has_data = false;
        let flow = walk(&mut |name, content| {
            let is_in = |folder: &str| Path::new(name).starts_with(folder);
            // `asked` may be `inner.zip!member`, which reaches into this member.
            let inner = match asked.map(|asked| (asked, asked.strip_prefix(name))) {
                Some((_, Some(rest))) if rest.starts_with('!') => Some(&rest[1..]),
                Some((asked, _)) if !is_in(asked) => return ControlFlow::Continue(()),
                _ => None,
            };
            let member =
                origin.member.as_ref().map_or_else(|| name.to_owned(), |outer| format!("{outer}!{name}"));
            let origin = Origin { member: Some(member), ..origin.clone() };
            let is_replaced =
                matches!(&content, Err(problem) if problem.kind == crate::problem::ProblemKind::Replaced);
            let is_named = inner.is_some() || asked == Some(name);
            if is_replaced || (!is_named && self.exclusions.skips_file(Path::new(name))) {
                return visit(&origin, Found::Skipped);
            }
            has_data = true;
            let walked = content.and_then(|mut content| {
                content.wrappers = wrappers.to_vec();
                self.unpack(content, inner, &origin, visit)
            });
            walked.unwrap_or_else(|problem| visit(&origin, Found::Failed(problem)))
        })?;
        match asked {
            _ if has_data || flow.is_break() => Ok(flow),
            Some(asked) => bail!("the archive has no member `{}`", crate::words::printable(asked)),
            None => Err(crate::problem::Problem::empty("the archive holds no file to read")),
        }
    }
}

#[cfg(not(all(
    feature = "tar",
    feature = "parquet",
    feature = "arrow",
    feature = "sqlite",
    feature = "workbook"
)))]
pub fn missing_feature(what: &str, feature: &str) -> crate::problem::Problem {
    crate::problem::problem!("this is {what}, and this build lacks the cargo feature `{feature}`")
}
