//! Which split an input belongs to.

use std::path::{Path, PathBuf};
use std::str::FromStr;

use crate::error::Error;
use crate::infer::names;
use crate::problem::Result;
use crate::results::finding::Origin;
use crate::source::expand;

/// The usual splits in their usual order, each with the words that name it.
const USUAL: [(&str, &[&str]); 5] = [
    ("train", &["train", "training"]),
    ("validation", &["validation", "val", "valid"]),
    ("dev", &["dev"]),
    ("eval", &["eval"]),
    ("test", &["test", "testing"]),
];
/// These words have other meanings too, so any other word for a split takes precedence.
const VAGUE: [&str; 3] = ["valid", "dev", "eval"];
/// What may be written together with such a word, as in `testdata` and `XTrain`.
const AFFIXES: [&str; 6] = ["data", "set", "dataset", "x", "y", "sudoku"];

/// A named part of a data set. It is parsed from `NAME=INPUT`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Split {
    name: String,
    input: PathBuf,
}

impl FromStr for Split {
    type Err = Error;

    fn from_str(text: &str) -> Result<Split, Error> {
        match text.split_once('=').filter(|(name, input)| !name.is_empty() && !input.is_empty()) {
            Some((name, input)) => Ok(Split { name: name.to_owned(), input: input.into() }),
            None => Err(Error::usage("give NAME=INPUT, as in test=holdout.csv")),
        }
    }
}

pub(super) struct Splits {
    /// Each path to read, with its split if an option gives that.
    paths: Vec<(PathBuf, Option<String>)>,
    reads_names: bool,
    /// The prefix that all paths share. Words in it cannot tell one split from another.
    root: PathBuf,
}

impl Splits {
    pub fn new(inputs: &[PathBuf], named: &[Split], reads_names: bool) -> Result<Splits> {
        let mut paths: Vec<_> = inputs.iter().map(|path| (path.clone(), None)).collect();
        for Split { name, input } in named {
            let expanded = expand(input).map_err(|problem| problem.at("--split"))?;
            paths.extend(expanded.into_iter().map(|path| (path, Some(name.clone()))));
        }
        let holds_all = |root: &&Path| paths.iter().all(|(path, _)| path.starts_with(root));
        let root =
            paths.first().and_then(|(first, _)| first.ancestors().find(holds_all)).unwrap_or(Path::new(""));
        Ok(Splits { root: root.to_owned(), paths, reads_names })
    }

    pub fn paths(&self) -> Vec<PathBuf> {
        self.paths.iter().map(|(path, _)| path.clone()).collect()
    }

    /// Whether the inputs may have splits. One plain file has none.
    pub fn may_exist(&self) -> bool {
        self.paths.iter().any(|(path, name)| {
            name.is_some() || (self.reads_names && (path.is_dir() || self.paths.len() > 1))
        })
    }

    /// The split of an input that the `nth` path stands for. The last word that names a split decides.
    pub fn of(&self, nth: usize, origin: &Origin) -> Option<String> {
        let inside = Path::new(&origin.path).strip_prefix(&self.root).unwrap_or(Path::new(""));
        let parts =
            [Some(inside), origin.member.as_deref().map(Path::new), origin.table.as_deref().map(Path::new)];
        let names = parts.into_iter().flatten().flatten().rev().filter(|_| self.reads_names);
        let words: Vec<String> =
            names.flat_map(|name| names::words(&name.to_string_lossy()).into_iter().rev()).collect();
        let named =
            words.iter().filter_map(|word| split_named(word)).min_by_key(|(_, word)| VAGUE.contains(word));
        self.paths[nth].1.clone().or(named.map(|(split, _)| split.to_owned()))
    }
}

/// Where a name stands among the usual splits. Any other comes after them.
pub(super) fn usual_place(name: &str) -> usize {
    USUAL.iter().position(|(usual, _)| *usual == name).unwrap_or(USUAL.len())
}

/// The split that a word names, and the known word in it.
fn split_named(word: &str) -> Option<(&'static str, &'static str)> {
    let word = word.trim_matches(char::is_numeric);
    let is_in_it = |known: &str| {
        let rest = word.strip_prefix(known).or(word.strip_suffix(known));
        rest.is_some_and(|rest| rest.is_empty() || (AFFIXES.contains(&rest) && !VAGUE.contains(&known)))
    };
    USUAL.iter().find_map(|&(split, words)| Some((split, *words.iter().find(|known| is_in_it(known))?)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_last_clear_word_decides() {
        let splits = Splits::new(&["/test/all".into()], &[], true).unwrap();
        let cases = [
            (
                "sudokuTrain.csv XTrain.npy traindata.txt train2/valid_puzzles.csv train_test_split_train.csv",
                Some("train"),
            ),
            ("testX.npy eval/test-00001.parquet sudoku_eval_tests.csv", Some("test")),
            ("val.csv valid/a.csv", Some("validation")),
            ("latest.csv contest/constraints.csv values.csv devices.csv", None),
        ];
        for (names, split) in cases {
            for name in names.split(' ') {
                let origin = Origin::of_path(format!("/test/all/{name}"));
                assert_eq!(splits.of(0, &origin).as_deref(), split, "{name}");
            }
        }
    }
}
