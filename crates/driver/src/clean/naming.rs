//! What each input is called within an output folder.

use std::path::{Component, Path, PathBuf};

use super::form::usual_extension;
use crate::choices::Format;
use crate::output::{extension, unpacked_name};
use crate::results::finding::Origin;

/// Names are relative to the deepest folder that holds all the inputs.
pub(super) struct Naming {
    root: PathBuf,
}

/// Only plain names, so that no member of an archive leads out of the folder.
fn plain(path: &Path) -> PathBuf {
    path.components().filter(|part| matches!(part, Component::Normal(_))).collect()
}

/// The absolute path, with `..` resolved by its text alone.
fn absolute(path: &Path) -> PathBuf {
    let folder = Path::new(".").join(path.parent().unwrap_or(path));
    let mut whole = PathBuf::new();
    for part in std::path::absolute(&folder).unwrap_or(folder).components() {
        if part == Component::ParentDir {
            whole.pop();
        } else {
            whole.push(part);
        }
    }
    whole.join(path.file_name().unwrap_or_default())
}

impl Naming {
    /// `named` are the inputs as they were given. A folder among them keeps all the levels within it.
    pub fn new<'a>(named: impl Iterator<Item = &'a Path>) -> Naming {
        let folders = named.map(|path| {
            // In `bank.zip!easy.csv`, only the first part is a file.
            let archive = path.to_str().and_then(|text| {
                text.match_indices('!').map(|(at, _)| Path::new(&text[..at])).find(|file| file.is_file())
            });
            let file = if path.is_dir() { path.join("_") } else { archive.unwrap_or(path).to_owned() };
            let mut folder = absolute(&file);
            folder.pop();
            folder
        });
        let common = |a: PathBuf, b: PathBuf| {
            a.components().zip(b.components()).take_while(|(a, b)| a == b).map(|(a, _)| a).collect()
        };
        Naming { root: folders.reduce(common).unwrap_or_default() }
    }

    /// The file for an input of this format, and its name within that if the file is an `.npz`. Other archives
    /// become folders.
    pub fn place(&self, origin: &Origin, format: Format) -> (PathBuf, Option<String>) {
        let path = absolute(Path::new(&origin.path));
        let mut path = match &*origin.path {
            "-" if origin.member.is_none() => Path::new("stdin").with_extension(usual_extension(format)),
            "-" => "stdin".into(),
            _ => plain(path.strip_prefix(&self.root).unwrap_or(&path)),
        };
        let mut members = origin.member.iter().flat_map(|member| member.split('!')).peekable();
        while let Some(member) = members.next() {
            if extension(&path) == "npz" && format == Format::Npy && members.peek().is_none() {
                return (path, Some(member.to_owned()));
            }
            path = as_folder(&path).join(plain(Path::new(member)));
        }
        (path, None)
    }

    /// The same for an input that is written as CSV.
    pub fn csv_place(&self, origin: &Origin) -> PathBuf {
        let (path, _) = self.place(origin, Format::Csv);
        let mut path = match &origin.table {
            Some(table) => {
                as_folder(&path).join(table.replace(std::path::is_separator, "_").trim_start_matches('.'))
            }
            None => path.with_file_name(unpacked_name(&path)),
        };
        if extension(&path) != "csv" {
            path.as_mut_os_string().push(".csv");
        }
        path
    }
}

fn as_folder(archive: &Path) -> PathBuf {
    archive.with_file_name(unpacked_name(archive)).with_extension("")
}
