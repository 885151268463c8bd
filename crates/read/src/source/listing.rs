//! The files that a path stands for, and the names that are skipped.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use globset::{Glob, GlobSet};
use walkdir::WalkDir;

use super::saved_dataset;
use crate::problem::{Problem, Result, problem};

/// These names are skipped in any case, bare or with one of [`NOTE_EXTENSIONS`].
const NOTE_NAMES: &[&str] = &[
    "readme",
    "license",
    "licence",
    "copying",
    "notice",
    "changelog",
    "authors",
    "citation",
    "_success",
    "dataset_info.json",
    "dataset_infos.json",
    "dataset-metadata.json",
    "license-mit",
    "license-apache",
];
/// These are skipped too. Unlike notes they do not go with a copy, since they describe the exact files beside them.
const DERIVED_NAMES: &[&str] =
    &["md5sums", "sha256sums", "_metadata", "_common_metadata", "__macosx", "thumbs.db", "desktop.ini"];
const NOTE_EXTENSIONS: &[&str] = &["", ".md", ".txt", ".rst", ".html", ".pdf", ".cff"];
const SKIPPED_ENDINGS: &[&str] = &[".crc", ".md5", ".sha256"];
/// What SQLite adds to a database's name for the files that it keeps beside it.
const DATABASE_ENDINGS: &[&str] = &["-wal", "-shm", "-journal"];

/// What a walk comes across.
pub enum Found<T> {
    Input(T),
    Skipped,
    /// The input could not be opened, or turned out afterwards to have changed.
    Failed(Problem),
}

pub fn is_stdin(path: &Path) -> bool {
    path.as_os_str() == "-"
}

/// Whether a folder is the root of a git work tree. In a submodule, `.git` is a file.
pub fn is_work_tree(folder: &Path) -> bool {
    folder.join(".git").exists()
}

pub fn ensure_one_stdin<'a>(paths: impl Iterator<Item = &'a PathBuf>) -> Result<()> {
    if paths.filter(|path| is_stdin(path)).count() > 1 {
        return Err(problem!("standard input can be read only once"));
    }
    Ok(())
}

/// Decides by name alone which files in folders and archives are not data.
#[derive(Clone, Default)]
pub struct Exclusions {
    exclude: GlobSet,
    /// Unless this is empty, only the files that match it are read.
    include: GlobSet,
    /// Each glob of that set, and whether some file has matched it. All copies share this.
    included: Arc<[(String, AtomicBool)]>,
    /// The paths in a work tree that are not even listed as skipped, since the summary counts them elsewhere.
    pub omitted: Arc<HashSet<PathBuf>>,
}

impl Exclusions {
    pub fn new(exclude: &[String], include: &[String]) -> Result<Exclusions> {
        let set = |flag: &str, globs: &[String]| {
            let glob = |glob: &String| Glob::new(glob.trim_start_matches("./").trim_end_matches('/'));
            let globs: Result<Vec<Glob>, _> = globs.iter().map(glob).collect();
            globs.and_then(GlobSet::new).map_err(|error| problem!("{flag}: {error}"))
        };
        Ok(Exclusions {
            exclude: set("--exclude", exclude)?,
            include: set("--include", include)?,
            included: include.iter().map(|glob| (glob.clone(), AtomicBool::new(false))).collect(),
            omitted: Arc::default(),
        })
    }

    /// Each glob of `--include`, and whether some file has matched it so far.
    pub fn included(&self) -> impl Iterator<Item = (&str, bool)> {
        self.included.iter().map(|(glob, is_met)| (glob.as_str(), is_met.load(Relaxed)))
    }

    /// Whether to skip the file that has this path inside a folder or an archive.
    pub fn skips_file(&self, inside: &Path) -> bool {
        self.skips_folder(inside) || !(self.include.is_empty() || self.includes(inside))
    }

    /// A glob may match the name or the path of the file, or of any folder above it.
    fn includes(&self, inside: &Path) -> bool {
        let paths = inside.ancestors().filter_map(|path| Some([path, path.file_name()?.as_ref()])).flatten();
        let globs: Vec<usize> = paths.flat_map(|path| self.include.matches(path)).collect();
        for &glob in &globs {
            self.included[glob].1.store(true, Relaxed);
        }
        !globs.is_empty()
    }

    /// The same for a folder, which may hold included files whatever its name.
    pub fn skips_folder(&self, inside: &Path) -> bool {
        inside.ancestors().any(|path| {
            let Some(name) = path.file_name() else { return false };
            let lower = name.to_string_lossy().to_lowercase();
            lower.starts_with('.')
                || is_among(&lower, NOTE_NAMES)
                || is_among(&lower, DERIVED_NAMES)
                || saved_dataset::is_cache(&lower)
                || SKIPPED_ENDINGS.iter().any(|ending| lower.ends_with(ending))
                || self.exclude.is_match(name)
                || self.exclude.is_match(path)
        })
    }
}

fn is_among(name: &str, names: &[&str]) -> bool {
    names.iter().any(|known| name.strip_prefix(known).is_some_and(|rest| NOTE_EXTENSIONS.contains(&rest)))
}

/// Whether a file is named like a README, a licence or the description of a data set.
pub fn is_note(path: &Path) -> bool {
    is_among(&path.file_name().unwrap_or_default().to_string_lossy().to_lowercase(), NOTE_NAMES)
}

/// One file of a listing, before it is opened.
pub(super) struct ListedPath {
    pub path: PathBuf,
    /// The only member to read, where the input was named as `archive!member`.
    pub member: Option<String>,
    pub found: Found<()>,
    /// Its length, or `None` for what can only be streamed.
    pub bytes: Option<u64>,
}

impl ListedPath {
    fn input(path: &Path, file_len: Option<u64>) -> ListedPath {
        // Files under /proc claim to be empty, and can still be read.
        let bytes = file_len.filter(|&len| len > 0);
        ListedPath { path: path.to_owned(), member: None, found: Found::Input(()), bytes }
    }

    fn other(path: &Path, found: Found<()>) -> ListedPath {
        ListedPath { path: path.to_owned(), member: None, found, bytes: Some(0) }
    }
}

pub(super) fn list(path: &Path, skip: &Exclusions) -> Vec<ListedPath> {
    if is_stdin(path) {
        return vec![ListedPath::input(path, None)];
    }
    match fs::metadata(path) {
        Ok(metadata) if metadata.is_dir() => list_folder(path, skip),
        Ok(_) if belongs_to_database(path) => vec![ListedPath::other(path, Found::Skipped)],
        Ok(metadata) => vec![ListedPath::input(path, metadata.is_file().then_some(metadata.len()))],
        Err(error) => {
            vec![member(path).unwrap_or_else(|| ListedPath::other(path, Found::Failed(error.into())))]
        }
    }
}

/// Reads a path that names no file as `archive!member`.
fn member(path: &Path) -> Option<ListedPath> {
    let text = path.to_str()?;
    text.match_indices('!').find_map(|(at, _)| {
        let len = fs::metadata(&text[..at]).ok().filter(fs::Metadata::is_file)?.len();
        Some(ListedPath {
            member: Some(text[at + 1..].to_owned()),
            ..ListedPath::input(Path::new(&text[..at]), Some(len))
        })
    })
}

/// Such a file is read through its database. Even opening it would cost this process its locks.
fn belongs_to_database(path: &Path) -> bool {
    let database = |ending: &&str| path.to_str()?.strip_suffix(ending).map(Path::new);
    DATABASE_ENDINGS.iter().filter_map(database).any(Path::is_file)
}

/// The paths that a pattern such as `train-*.txt` matches, or the path itself if it exists or is not a pattern.
pub fn expand(pattern: &Path) -> Result<Vec<PathBuf>> {
    let is_pattern = |text: &&str| text.contains(['*', '?', '[']) && !pattern.exists();
    let Some(text) = pattern.to_str().filter(is_pattern) else { return Ok(vec![pattern.to_owned()]) };
    let options = glob::MatchOptions { require_literal_leading_dot: true, ..glob::MatchOptions::new() };
    // Here a last `**` would match only the folders inside, where shells match the files too.
    let folder = pattern.parent().filter(|_| pattern.ends_with("**")).map(|folder| folder.join("."));
    let matches = glob::glob_with(folder.as_deref().and_then(Path::to_str).unwrap_or(text), options)
        .map_err(|error| problem!("{text}: {error}"))?;
    let mut paths: Vec<PathBuf> =
        matches.collect::<Result<_, _>>().map_err(|error| problem!("{text}: {error}"))?;
    // A folder stands for all that is in it, so matches inside a matched folder are dropped.
    paths.sort();
    paths.dedup_by(|later, earlier| later.starts_with(earlier));
    if paths.is_empty() { Err(problem!("{text}: no file matches")) } else { Ok(paths) }
}

fn list_folder(folder: &Path, skip: &Exclusions) -> Vec<ListedPath> {
    let is_skipped = |path: &Path| {
        let skips = |inside| skip.skips_folder(inside) || (skip.skips_file(inside) && !path.is_dir());
        path.strip_prefix(folder).is_ok_and(skips) || belongs_to_database(path)
    };
    let is_work_tree = is_work_tree(folder);
    let is_omitted = |path: &Path| is_work_tree && skip.omitted.contains(path);
    let mut entries = Vec::new();
    let mut walk = WalkDir::new(folder).min_depth(1).follow_links(true).sort_by_file_name().into_iter();
    while let Some(step) = walk.next() {
        match step.and_then(|entry| Ok((entry.metadata()?, entry.into_path()))) {
            Ok((metadata, path)) if is_omitted(&path) => {
                if metadata.is_dir() {
                    walk.skip_current_dir();
                }
            }
            Err(error) if error.path().is_some_and(is_omitted) => {}
            Ok((metadata, path)) if is_skipped(&path) => {
                if metadata.is_dir() {
                    walk.skip_current_dir();
                }
                entries.push(ListedPath::other(&path, Found::Skipped));
            }
            Ok((metadata, _)) if metadata.is_dir() => {}
            Ok((metadata, path)) if metadata.is_file() => {
                entries.push(ListedPath::input(&path, Some(metadata.len())))
            }
            // Opening a pipe that nobody writes to would wait for ever.
            Ok((_, path)) => {
                entries.push(ListedPath::other(&path, Found::Failed(problem!("this is not a regular file"))))
            }
            Err(error) => {
                let path = error.path().unwrap_or(folder).to_owned();
                let cause = error.into_io_error().map_or_else(
                    || problem!("this symbolic link leads back to a folder that contains it"),
                    Into::into,
                );
                let found = if is_skipped(&path) { Found::Skipped } else { Found::Failed(cause) };
                entries.push(ListedPath::other(&path, found));
            }
        }
    }
    follow_states(&mut entries);
    if entries.iter().all(|entry| matches!(entry.found, Found::Skipped)) {
        let problem = Problem::empty("the folder holds no file to read");
        entries.push(ListedPath::other(folder, Found::Failed(problem)));
    }
    entries
}

/// In a saved data set, an Arrow file that its state does not list is skipped, and one that it lists must be there.
fn follow_states(entries: &mut Vec<ListedPath>) {
    let is_state = |entry: &&ListedPath| {
        entry.path.ends_with(saved_dataset::STATE) && matches!(entry.found, Found::Input(()))
    };
    let folders: Vec<PathBuf> =
        entries.iter().filter(is_state).filter_map(|entry| Some(entry.path.parent()?.to_owned())).collect();
    for folder in &folders {
        let Some(listed) = saved_dataset::data_files(folder) else { continue };
        let is_stale = |path: &Path| {
            path.parent() == Some(folder)
                && path.extension().is_some_and(|ending| ending == "arrow")
                && !listed.iter().any(|own| own == path)
        };
        for entry in entries.iter_mut().filter(|entry| is_stale(&entry.path)) {
            *entry = ListedPath::other(&entry.path, Found::Skipped);
        }
        for path in listed.iter().filter(|path| !path.exists()) {
            let problem = problem!("{} lists this file, and it is missing", saved_dataset::STATE);
            entries.push(ListedPath::other(path, Found::Failed(problem)));
        }
    }
}
