//! The files of a work tree that git does not ignore.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use ignore::WalkBuilder;

use crate::problem::{Problem, Result, problem};
use crate::source::Exclusions;
use crate::words::{decode, printable_path};

/// Other people's code, which is ignored even if it is committed.
const PACKAGES: &str = "node_modules";

pub(super) struct Listing {
    pub files: Vec<PathBuf>,
    /// Whatever else is in the folders that were entered, the folders first.
    pub ignored: Vec<PathBuf>,
}

pub(super) fn list(root: &Path, exclusions: &Exclusions) -> Result<Listing> {
    let base = root.to_owned();
    let skipped = exclusions.clone();
    let is_wanted = move |entry: &ignore::DirEntry| {
        let inside = entry.path().strip_prefix(&base).unwrap_or(entry.path());
        if entry.path().is_dir() {
            // Git does not follow a link to a folder either.
            !entry.path_is_symlink() && entry.file_name() != PACKAGES && !skipped.skips_folder(inside)
        } else {
            !skipped.skips_file(inside)
        }
    };
    // Only the rules that are committed count, so that every clone gets the same verdict.
    let walk = WalkBuilder::new(root)
        .standard_filters(false)
        .git_ignore(true)
        .require_git(false)
        .filter_entry(is_wanted)
        .build();
    let mut files = Vec::new();
    let mut folders = Vec::new();
    for entry in walk {
        let entry = entry.map_err(|error| problem!("{error}"))?;
        let is_folder = entry.depth() == 0 || entry.file_type().is_some_and(|kind| kind.is_dir());
        if is_folder { folders.push(entry.into_path()) } else { files.push(entry.into_path()) }
    }

    // Git's rules do not apply to a file that has been committed.
    for inside in tracked_in_spite_of_rules(root) {
        let is_wanted = !exclusions.skips_file(&inside) && !inside.iter().any(|name| name == PACKAGES);
        if is_wanted && root.join(&inside).is_file() {
            let above = inside.ancestors().skip(1).filter(|folder| folder.file_name().is_some());
            folders.extend(above.map(|folder| root.join(folder)));
            files.push(root.join(inside));
        }
    }
    for paths in [&mut files, &mut folders] {
        paths.sort();
        paths.dedup();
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

/// The files that were added with `git add --force`. Where git cannot be asked, they are named as ignored.
fn tracked_in_spite_of_rules(root: &Path) -> Vec<PathBuf> {
    let mut git = Command::new("git");
    // A repository's own settings could name a program to run for this.
    git.args(["-c", "core.fsmonitor=false"]);
    git.args(["ls-files", "-z", "--cached", "--ignored", "--exclude-per-directory=.gitignore"]);
    let listed = git.current_dir(root).stdin(Stdio::null()).output().map(|output| output.stdout);
    decode(&listed.unwrap_or_default()).split_terminator('\0').map(PathBuf::from).collect()
}
