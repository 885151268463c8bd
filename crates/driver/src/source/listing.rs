//! The files that a path stands for, and the names that are skipped.

use std::fs;
use std::path::{Path, PathBuf};

use globset::{Glob, GlobSet};
use walkdir::WalkDir;

use super::Found;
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
    "md5sums",
    "sha256sums",
    "_success",
    "_metadata",
    "_common_metadata",
    "__macosx",
    "thumbs.db",
    "desktop.ini",
    "dataset_info.json",
    "dataset_infos.json",
    "dataset-metadata.json",
    "license-mit",
    "license-apache",
];
const NOTE_EXTENSIONS: &[&str] = &["", ".txt", ".rst", ".html", ".pdf", ".cff"];
const SKIPPED_ENDINGS: &[&str] = &[".md", ".crc", ".md5", ".sha256"];

pub(crate) fn is_stdin(path: &Path) -> bool {
    path.as_os_str() == "-"
}

pub(crate) fn ensure_one_stdin<'a>(paths: impl Iterator<Item = &'a PathBuf>) -> Result<()> {
    if paths.filter(|path| is_stdin(path)).count() > 1 {
        return Err(problem!("standard input can be read only once"));
    }
    Ok(())
}

/// Decides by name alone which files in folders and archives are not data.
#[derive(Clone)]
pub(crate) struct Skip(GlobSet);

impl Skip {
    pub fn new(exclude: &[String]) -> Result<Skip> {
        let globs: Result<Vec<Glob>, _> =
            exclude.iter().map(|glob| Glob::new(glob.trim_end_matches('/'))).collect();
        globs.and_then(GlobSet::new).map(Skip).map_err(|error| problem!("--exclude: {error}"))
    }

    /// Whether to skip what has this path inside a folder or an archive.
    pub fn applies(&self, inside: &Path) -> bool {
        inside.ancestors().any(|path| {
            let Some(name) = path.file_name() else { return false };
            let lower = name.to_string_lossy().to_lowercase();
            let is_note =
                |note: &&str| lower.strip_prefix(note).is_some_and(|rest| NOTE_EXTENSIONS.contains(&rest));
            lower.starts_with('.')
                || NOTE_NAMES.iter().any(is_note)
                || SKIPPED_ENDINGS.iter().any(|ending| lower.ends_with(ending))
                || self.0.is_match(name)
                || self.0.is_match(path)
        })
    }
}

pub(super) struct Entry {
    pub path: PathBuf,
    pub found: Found<()>,
    /// `None` for what can only be streamed.
    pub bytes: Option<u64>,
}

impl Entry {
    fn input(path: &Path, file_len: Option<u64>) -> Entry {
        // Files under /proc claim to be empty, and can still be read.
        let bytes = file_len.filter(|&len| len > 0);
        Entry { path: path.to_owned(), found: Found::Input(()), bytes }
    }

    fn other(path: &Path, found: Found<()>) -> Entry {
        Entry { path: path.to_owned(), found, bytes: Some(0) }
    }
}

pub(super) fn list(path: &Path, skip: &Skip) -> Vec<Entry> {
    if is_stdin(path) {
        return vec![Entry::input(path, None)];
    }
    match fs::metadata(path) {
        Ok(metadata) if metadata.is_dir() => list_folder(path, skip),
        Ok(metadata) => vec![Entry::input(path, metadata.is_file().then_some(metadata.len()))],
        Err(error) => vec![Entry::other(path, Found::Failed(error.into()))],
    }
}

fn list_folder(folder: &Path, skip: &Skip) -> Vec<Entry> {
    let is_skipped = |path: &Path| path.strip_prefix(folder).is_ok_and(|inside| skip.applies(inside));
    let mut entries = Vec::new();
    let mut walk = WalkDir::new(folder).min_depth(1).follow_links(true).sort_by_file_name().into_iter();
    while let Some(step) = walk.next() {
        match step.and_then(|entry| Ok((entry.metadata()?, entry.into_path()))) {
            Ok((metadata, path)) if is_skipped(&path) => {
                if metadata.is_dir() {
                    walk.skip_current_dir();
                }
                entries.push(Entry::other(&path, Found::Skipped));
            }
            Ok((metadata, _)) if metadata.is_dir() => {}
            Ok((metadata, path)) if metadata.is_file() => {
                entries.push(Entry::input(&path, Some(metadata.len())))
            }
            // Opening a pipe that nobody writes to would wait for ever.
            Ok((_, path)) => entries.push(Entry::other(&path, Found::Failed(problem!("not a regular file")))),
            Err(error) => {
                let path = error.path().unwrap_or(folder).to_owned();
                let cause =
                    error.into_io_error().map_or_else(|| problem!("a link leads in a circle"), Into::into);
                entries.push(Entry::other(
                    &path,
                    if is_skipped(&path) { Found::Skipped } else { Found::Failed(cause) },
                ));
            }
        }
    }
    if entries.iter().all(|entry| matches!(entry.found, Found::Skipped)) {
        entries.push(Entry::other(folder, Found::Failed(Problem::Empty("the folder holds no file to read"))));
    }
    entries
}
