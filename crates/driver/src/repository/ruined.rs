//! The files without grids that look as if they had been banks. They are audited, and so become errors.
//!
//! Otherwise a bank that was emptied or overwritten would silently drop out of the audit. [`among`] lists the rules.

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
use crate::search::starts_with_any;
use crate::source::LFS_POINTER;
use crate::words::decode;

/// Files with these extensions are always data, so beside a bank with the same extension they must be banks too.
const DATA: [&str; 19] = [
    "arrow", "bz2", "csv", "feather", "gz", "jsonl", "ndjson", "npy", "npz", "parquet", "sdk", "sdm", "sdx",
    "ss", "tsv", "xlsx", "xz", "zip", "zst",
];
/// These start with magic bytes, so one that lacks them is damaged.
const WITH_MAGIC: [&str; 6] = ["arrow", "feather", "npy", "parquet", "sqlite", "sqlite3"];
/// These have no syntax by which damage would show.
const PLAIN: [&str; 3] = ["", "dat", "txt"];
const SERIALIZED: [&str; 5] = ["bin", "dat", "pickle", "pkl", "plist"];
/// These only describe or show puzzles, whatever their name.
const PRESENTATION: [&str; 5] = ["css", "html", "md", "scss", "svg"];

/// A name with one of these words suggests puzzles.
const BANK_WORDS: [&str; 3] = ["bank", "level", "puzzle"];
/// Under these names, a file of text or of serialized objects can only be a bank.
const BANK_NAMES: [&str; 2] = ["puzzles", "sudokus"];
/// What is left of a declaration when its value is taken away, besides its name.
const KEYWORDS: [&str; 9] = ["const", "default", "export", "final", "let", "module", "null", "val", "var"];

/// A longer file has content of its own.
const LONGEST_EMPTIED: usize = 4096;
/// An empty list with its name and its type is no longer than this.
const LONGEST_DECLARATION: usize = 256;
/// This much of a file is searched for words and numbers.
const LONGEST_READ: usize = 1 << 20;

/// A folder, and an extension in it.
type Kind<'a> = (Option<&'a Path>, &'a OsStr);

fn kind_of(path: &Path) -> Kind<'_> {
    (path.parent(), path.extension().unwrap_or_default())
}

fn name_of(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

fn lowercase_extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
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
    /// Their names, with `#` for each number.
    families: HashSet<String>,
    /// The words of the first one.
    words: HashSet<String>,
}

/// Those of `others` that must be audited along with the `banks`.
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
    for other in others {
        *other_counts.entry(kind_of(other)).or_default() += 1;
    }
    let bank_folders: HashSet<Option<&Path>> = banks.iter().map(|bank| bank.parent()).collect();

    let must_be_audited = |path: &&Path| {
        // Metadata has no grids, but may state the rules of a bank beside it.
        if is_metadata(path) {
            return bank_folders.contains(&path.parent());
        }
        // Python's `__init__.py` and the like are empty on purpose.
        if name_of(path).starts_with('_') || name_of(path).ends_with(".d.ts") {
            return false;
        }
        if is_unreadable_data(path) || is_unread_bank(path) {
            return true;
        }
        // Any other file is judged by the banks of its kind beside it, or else by its name.
        match siblings.get(&kind_of(path)) {
            Some(siblings) => is_ruined_sibling(path, siblings, other_counts[&kind_of(path)]),
            None => name_suggests_puzzles(path) && is_lone_bank_ruined(path),
        }
    };
    others.iter().map(PathBuf::as_path).filter(must_be_audited).collect()
}

/// Whether a data file lacks the magic bytes of its format, or is only a Git LFS pointer.
fn is_unreadable_data(path: &Path) -> bool {
    let extension = lowercase_extension(path);
    let start = || read_start(path, START_BYTES).unwrap_or_default();
    if WITH_MAGIC.contains(&&*extension) || (extension == "db" && name_suggests_puzzles(path)) {
        return !is_binary_format(&start());
    }
    let is_data = matches!(&*extension, "csv" | "db" | "json" | "jsonl" | "tsv" | "txt" | "xml");
    is_data && start().starts_with(LFS_POINTER)
}

/// Whether a file such as `puzzles.ts` has numbers in a form that no reader knows, or little but an empty list.
fn is_unread_bank(path: &Path) -> bool {
    let extension = lowercase_extension(path);
    let stem = path.file_stem().unwrap_or_default().to_string_lossy().to_lowercase();
    if !BANK_NAMES.contains(&&*stem) || PRESENTATION.contains(&&*extension) {
        return false;
    }
    let Some(text) = read_text(path) else { return SERIALIZED.contains(&&*extension) };
    evidence(&text) > Evidence::None || (text.len() <= LONGEST_DECLARATION && has_empty_value(&text))
}

/// Judges a file that has banks of its kind beside it. `others` counts the files of that kind without grids.
fn is_ruined_sibling(path: &Path, siblings: &Siblings, others: usize) -> bool {
    let extension = lowercase_extension(path);
    // A binary file without an extension is probably a program.
    let Some(text) = read_text(path) else { return !extension.is_empty() };
    if starts_as_own_output(&text) {
        return false;
    }
    let is_data = DATA.contains(&&*extension);
    let is_mostly_among_banks = PLAIN.contains(&&*extension) && siblings.count > others;
    let is_named_like_a_bank = siblings.families.contains(&family(&name_of(path)));
    is_data
        || is_mostly_among_banks
        || is_named_like_a_bank
        || is_emptied(path, &text, &siblings.words)
        || is_overwritten(&extension, &text)
}

/// Any file may have a bank's word in its name. For a data file, `sudoku` and the folder's name count too.
fn name_suggests_puzzles(path: &Path) -> bool {
    let is_bank_word = |word: &String| BANK_WORDS.contains(&word.as_str());
    let of_stem = words(&path.file_stem().unwrap_or_default().to_string_lossy());
    if of_stem.iter().any(is_bank_word) {
        return true;
    }
    let extension = path.extension().and_then(OsStr::to_str);
    let is_data = matches!(extension, Some("json" | "txt" | "csv" | "db" | "xml" | "yaml" | "yml"));
    let of_folder = words(&path.parent().map(name_of).unwrap_or_default());
    is_data && (of_stem.iter().any(|word| word == "sudoku") || of_folder.iter().any(is_bank_word))
}

/// Judges a file whose name suggests puzzles, and that has no bank of its kind beside it.
fn is_lone_bank_ruined(path: &Path) -> bool {
    let extension = lowercase_extension(path);
    // A style sheet, or a test such as `puzzle.test.js`, may be empty under any name.
    let has_two_extensions = name_of(path).matches('.').count() > 1 && extension != "gz";
    if PRESENTATION.contains(&&*extension) || has_two_extensions {
        return false;
    }
    let Some(text) = read_text(path) else { return matches!(&*extension, "json" | "txt" | "csv") };
    // A file such as `puzzles.csv` has no other use, whatever is in it.
    if matches!(&*extension, "csv" | "tsv" | "txt") && words(&name_of(path)) == ["puzzle", &extension] {
        return true;
    }
    let usual_words = BANK_WORDS.iter().chain(&["sudoku", "solution", "id"]).map(|&word| word.to_owned());
    is_emptied(path, &text, &usual_words.collect()) || is_overwritten(&extension, &text)
}

/// Whether a text is a bank with its puzzles taken out, such as `const puzzles = [];`. It must have an empty value, and
/// no words but keywords, those of its file's name and those `of_bank`.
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

/// Whether a file holds what a failed download, an interrupted write or Git LFS leaves in the place of data.
fn is_overwritten(extension: &str, text: &[u8]) -> bool {
    let text = text.strip_prefix(b"\xef\xbb\xbf").unwrap_or(text).trim_ascii_start();
    let is_page = starts_with_any(text, &["<!doctype html", "<html"]) && !extension.starts_with("htm");
    is_page
        || text.starts_with(LFS_POINTER)
        || (extension == "json" && (is_broken_json(text) || is_error_reply(text)))
}

fn is_broken_json(text: &[u8]) -> bool {
    // Settings may have comments, which JSON does not allow.
    let has_comment = text.windows(2).any(|two| two == b"//" || two == b"/*");
    !has_comment
        && text.len() <= LONGEST_EMPTIED
        && serde_json::from_str::<IgnoredAny>(&decode(text)).is_err()
}

/// Whether a text is a server's answer such as `{"error": "not found"}`.
fn is_error_reply(text: &[u8]) -> bool {
    const KEYS: [&str; 6] = ["code", "detail", "error", "errors", "message", "status"];
    let start = decode(&text[..text.len().min(LONGEST_EMPTIED)]);
    let Ok(object) = serde_json::from_str::<HashMap<String, IgnoredAny>>(&start) else { return false };
    !object.is_empty() && object.keys().all(|key| KEYS.contains(&key.as_str()))
}
