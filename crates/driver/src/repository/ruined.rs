//! The files without grids that look as if they had been banks. They are audited, and so become errors.

use std::collections::{HashMap, HashSet};
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use serde::de::IgnoredAny;

use super::own_output::starts_as_own_output;
use super::scan::{Evidence, evidence};
use super::start::{START_BYTES, is_text, read_start};
use crate::format::{is_binary_format, is_side_file};
use crate::infer::names::{family, words};
use crate::results::finding::Origin;
use crate::source::LFS_POINTER;
use crate::words::decode;

/// Files of these kinds are always data, so beside a bank of the same kind they must be banks too.
const DATA: [&str; 19] = [
    "arrow", "bz2", "csv", "feather", "gz", "jsonl", "ndjson", "npy", "npz", "parquet", "sdk", "sdm", "sdx",
    "ss", "tsv", "xlsx", "xz", "zip", "zst",
];
/// Files of these kinds start with a mark, so a ruined one can be told anywhere.
const MARKED: [&str; 6] = ["arrow", "feather", "npy", "parquet", "sqlite", "sqlite3"];
/// These have no syntax by which damage would show.
const PLAIN: [&str; 3] = ["", "dat", "txt"];
/// A name with one of these words promises puzzles.
const BANK_WORDS: [&str; 3] = ["bank", "level", "puzzle"];
/// What is left of a declaration when its value is taken away, besides its name.
const KEYWORDS: [&str; 9] = ["const", "default", "export", "final", "let", "module", "null", "val", "var"];
/// A longer file has content of its own.
const LONGEST_EMPTIED: usize = 4096;
/// An empty list with its name and its type is no longer than this.
const LONGEST_DECLARATION: usize = 256;
/// So much of a file shows what words and numbers it has.
const LONGEST_READ: usize = 1 << 20;
/// Under these names, a file of text or of serialized objects can only be a bank.
const BANK_NAMES: [&str; 2] = ["puzzles", "sudokus"];
const SERIALIZED: [&str; 5] = ["bin", "dat", "pickle", "pkl", "plist"];
/// These describe or show puzzles, under any name.
const PRESENTATION: [&str; 5] = ["css", "html", "md", "scss", "svg"];

/// A folder, and an extension in it.
type Kind<'a> = (Option<&'a Path>, &'a OsStr);

fn kind_of(path: &Path) -> Kind<'_> {
    (path.parent(), path.extension().unwrap_or_default())
}

fn name_of(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

/// The start of a file, unless it is binary or a crash has left NUL bytes in it.
fn read_text(path: &Path) -> Option<Vec<u8>> {
    read_start(path, LONGEST_READ).ok().filter(|start| is_text(start) && !start.contains(&0))
}

pub(super) fn is_metadata(path: &Path) -> bool {
    path.extension() == Some("json".as_ref()) && is_side_file(&Origin::of_path(name_of(path)))
}

fn words_in(text: &[u8]) -> HashSet<String> {
    words(&decode(text)).into_iter().filter(|word| word.contains(char::is_alphabetic)).collect()
}

/// The banks of one kind in one folder.
#[derive(Default)]
struct Siblings {
    count: usize,
    families: HashSet<String>,
    /// The words of the first one.
    words: HashSet<String>,
}

/// Those of `others` that should have grids. So that its rules are seen, the metadata beside a bank is among them.
pub(super) fn among<'a>(others: &'a [PathBuf], banks: &[PathBuf]) -> HashSet<&'a Path> {
    let mut siblings = HashMap::<Kind<'_>, Siblings>::new();
    for bank in banks {
        let siblings = siblings.entry(kind_of(bank)).or_default();
        if siblings.count == 0 {
            siblings.words = words_in(&read_text(bank).unwrap_or_default());
        }
        siblings.count += 1;
        siblings.families.insert(family(&name_of(bank)));
    }
    let mut other_counts = HashMap::<Kind<'_>, usize>::new();
    others.iter().for_each(|other| *other_counts.entry(kind_of(other)).or_default() += 1);
    let folders: HashSet<Option<&Path>> = banks.iter().map(|bank| bank.parent()).collect();

    let should_have_grids = |path: &&Path| {
        match siblings.get(&kind_of(path)) {
            _ if is_metadata(path) => folders.contains(&path.parent()),
            // Python's `__init__.py` and the like are empty on purpose.
            _ if name_of(path).starts_with('_') || name_of(path).ends_with(".d.ts") => false,
            _ if is_unreadable_data(path) || is_unread_bank(path) => true,
            Some(siblings) => is_ruined(path, siblings, other_counts[&kind_of(path)]),
            None => promises_puzzles(path) && is_lone_bank_ruined(path),
        }
    };
    others.iter().map(PathBuf::as_path).filter(should_have_grids).collect()
}

/// Whether a file is named as data, and has something in its place that could be hiding a bank.
fn is_unreadable_data(path: &Path) -> bool {
    let extension = kind_of(path).1.to_string_lossy().to_lowercase();
    let start = || read_start(path, START_BYTES).unwrap_or_default();
    if MARKED.contains(&&*extension) || (extension == "db" && promises_puzzles(path)) {
        return !is_binary_format(&start());
    }
    ["csv", "db", "json", "jsonl", "tsv", "txt", "xml"].contains(&&*extension)
        && start().starts_with(LFS_POINTER)
}

/// Whether a file such as `puzzles.ts` has numbers in a form that no reader knows, or little but an empty list.
fn is_unread_bank(path: &Path) -> bool {
    let extension = kind_of(path).1.to_string_lossy().to_lowercase();
    let stem = path.file_stem().unwrap_or_default().to_string_lossy().to_lowercase();
    if !BANK_NAMES.contains(&&*stem) || PRESENTATION.contains(&&*extension) {
        return false;
    }
    match read_text(path) {
        None => SERIALIZED.contains(&&*extension),
        Some(text) => {
            evidence(&text) > Evidence::None || (text.len() <= LONGEST_DECLARATION && has_empty_value(&text))
        }
    }
}

/// `others` counts the files without grids of the same kind in the same folder.
fn is_ruined(path: &Path, siblings: &Siblings, others: usize) -> bool {
    let extension = kind_of(path).1.to_string_lossy().to_lowercase();
    let Some(text) = read_text(path) else { return !extension.is_empty() };
    if starts_as_own_output(&text) {
        return false;
    }
    DATA.contains(&&*extension)
        || (PLAIN.contains(&&*extension) && siblings.count > others)
        || siblings.families.contains(&family(&name_of(path)))
        || is_emptied(path, &text, &siblings.words)
        || is_other_syntax(&extension, &text)
}

fn promises_puzzles(path: &Path) -> bool {
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    let folder = path.parent().map(name_of).unwrap_or_default();
    let is_data = ["json", "txt", "csv", "db", "xml", "yaml", "yml"]
        .iter()
        .any(|extension| kind_of(path).1 == *extension);
    words(&stem).iter().any(|word| BANK_WORDS.contains(&&**word) || (is_data && word == "sudoku"))
        || (is_data && words(&folder).iter().any(|word| BANK_WORDS.contains(&&**word)))
}

fn is_lone_bank_ruined(path: &Path) -> bool {
    let extension = kind_of(path).1.to_string_lossy().to_lowercase();
    // A style sheet or a test may be empty under any name.
    if PRESENTATION.contains(&&*extension) || name_of(path).matches('.').count() > 1 && extension != "gz" {
        return false;
    }
    match read_text(path) {
        None => extension == "json" || extension == "txt" || extension == "csv",
        Some(_)
            if ["csv", "tsv", "txt"].contains(&&*extension)
                && words(&name_of(path)) == ["puzzle", &extension] =>
        {
            true
        }
        Some(text) => {
            let known =
                BANK_WORDS.iter().chain(&["sudoku", "solution", "id"]).map(|&word| word.to_owned()).collect();
            is_emptied(path, &text, &known) || is_other_syntax(&extension, &text)
        }
    }
}

/// Whether a text is blank or has an empty value, and has no word but those of its file's name, those of a bank, and
/// keywords.
fn is_emptied(path: &Path, text: &[u8], of_bank: &HashSet<String>) -> bool {
    let of_name = words_in(name_of(path).as_bytes());
    let is_known =
        |word: &String| of_name.contains(word) || of_bank.contains(word) || KEYWORDS.contains(&&**word);
    text.len() <= LONGEST_EMPTIED && has_empty_value(text) && words_in(text).iter().all(is_known)
}

fn has_empty_value(text: &[u8]) -> bool {
    const EMPTY: [&str; 9] = ["[]", "{}", "()", "\"\"", "''", "``", "null", "></", "/>"];
    let bare: String = decode(text).split_whitespace().collect();
    !bare.contains(char::is_alphanumeric)
        || bare.ends_with(':')
        || EMPTY.iter().any(|empty| bare.contains(empty))
}

/// Whether a file holds what a failed download, a cut or Git LFS leaves in the place of data.
fn is_other_syntax(extension: &str, text: &[u8]) -> bool {
    let text = text.strip_prefix(b"\xef\xbb\xbf").unwrap_or(text).trim_ascii_start();
    let starts_with =
        |start: &str| text.get(..start.len()).is_some_and(|own| own.eq_ignore_ascii_case(start.as_bytes()));
    let is_page = (starts_with("<!doctype html") || starts_with("<html")) && !extension.starts_with("htm");
    // Settings may have comments, which JSON does not allow.
    let is_broken_json = || {
        let has_comment = text.windows(2).any(|two| two == b"//" || two == b"/*");
        !has_comment
            && text.len() <= LONGEST_EMPTIED
            && serde_json::from_str::<IgnoredAny>(&decode(text)).is_err()
    };
    let is_error_reply = || {
        let keys = serde_json::from_str::<HashMap<String, IgnoredAny>>(&decode(
            &text[..text.len().min(LONGEST_EMPTIED)],
        ));
        let is_of_errors =
            |key: &String| ["code", "detail", "error", "errors", "message", "status"].contains(&&**key);
        keys.is_ok_and(|keys| !keys.is_empty() && keys.keys().all(is_of_errors))
    };
    is_page
        || text.starts_with(LFS_POINTER)
        || (extension == "json" && (is_broken_json() || is_error_reply()))
}
