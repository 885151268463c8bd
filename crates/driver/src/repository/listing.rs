//! The files of a work tree that git does not ignore.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use ignore::WalkBuilder;

use crate::problem::{Problem, Result, problem};
use crate::source::Exclusions;
use crate::words::printable_path;

/// Other people's code, which is ignored even if it is committed.
const PACKAGES: &str = "node_modules";

pub(super) struct Listing {
    pub files: Vec<PathBuf>,
    /// Whatever else is in the folders that were entered, the folders first.
    pub ignored: Vec<PathBuf>,
}

pub(super) fn list(root: &Path, exclusions: &Exclusions) -> Result<Listing> {
    let (base, exclusions) = (root.to_owned(), exclusions.clone());
    let is_wanted = move |entry: &ignore::DirEntry| {
        let inside = entry.path().strip_prefix(&base).unwrap_or(entry.path());
        if entry.path().is_dir() {
            // Git does not follow a link to a folder either.
            !entry.path_is_symlink() && entry.file_name() != PACKAGES && !exclusions.skips_folder(inside)
        } else {
            !exclusions.skips_file(inside)
        }
    };
    // Only the rules that are committed count, so that every clone gets the same verdict.
    let walk = WalkBuilder::new(root)
        .standard_filters(false)
        .git_ignore(true)
        .require_git(false)
        .sort_by_file_name(Ord::cmp)
        .filter_entry(is_wanted)
        .build();
    let (mut files, mut folders) = (Vec::new(), Vec::new());
    for entry in walk {
        let entry = entry.map_err(|error| problem!("{error}"))?;
        let is_folder = entry.depth() == 0 || entry.file_type().is_some_and(|kind| kind.is_dir());
        if is_folder { &mut folders } else { &mut files }.push(entry.into_path());
    }

    let walked: HashSet<&PathBuf> = files.iter().chain(&folders).collect();
    let mut ignored = Vec::new();
    for folder in &folders {
        let in_folder = |error| Problem::from(error).at(printable_path(folder));
        for entry in fs::read_dir(folder).map_err(in_folder)? {
            let path = entry.map_err(in_folder)?.path();
            if !walked.contains(&path) {
                ignored.push(path);
            }
        }
    }
    ignored.sort_by_cached_key(|path| (!path.is_dir(), path.clone()));
    Ok(Listing { files, ignored })
}
