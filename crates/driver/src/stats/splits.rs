//! Which split an input belongs to.

use std::path::{Path, PathBuf};
use std::str::FromStr;

use crate::finding::Origin;
use crate::problem::Result;
use crate::source::expand;

/// The usual splits in their usual order, each with the words that name it.
pub(super) const USUAL: [(&str, &[&str]); 3] = [
    ("train", &["train", "training", "trainset"]),
    ("validation", &["validation", "val", "valid", "dev", "eval"]),
    ("test", &["test", "testing", "testset"]),
];

/// A named part of a data set. It is parsed from `NAME=INPUT`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Split {
    name: String,
    input: PathBuf,
}

impl FromStr for Split {
    type Err = String;

    fn from_str(text: &str) -> Result<Split, String> {
        match text.split_once('=').filter(|(name, input)| !name.is_empty() && !input.is_empty()) {
            Some((name, input)) => Ok(Split { name: name.to_owned(), input: input.into() }),
            None => Err("give NAME=INPUT, as in test=holdout.csv".to_owned()),
        }
    }
}

pub(super) struct Splits {
    /// Each path to read, with its split if an option gives that.
    paths: Vec<(PathBuf, Option<String>)>,
    reads_names: bool,
    /// The names in this path say nothing: it is the only one, or the folder that holds all.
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

    /// Whether splits are to be expected, as they are not in one plain file.
    pub fn may_exist(&self) -> bool {
        self.paths.iter().any(|(path, name)| {
            name.is_some() || (self.reads_names && (path.is_dir() || self.paths.len() > 1))
        })
    }

    /// The split of an input that the `nth` path stands for. The innermost name that tells decides.
    pub fn of(&self, nth: usize, origin: &Origin) -> Option<String> {
        let inside = Path::new(&origin.path).strip_prefix(&self.root).unwrap_or(Path::new(""));
        let parts =
            [Some(inside), origin.member.as_deref().map(Path::new), origin.table.as_deref().map(Path::new)];
        let mut names = parts.into_iter().flatten().flatten().rev().filter(|_| self.reads_names);
        self.paths[nth]
            .1
            .clone()
            .or_else(|| names.find_map(|name| split_named(&name.to_string_lossy())).map(str::to_owned))
    }
}

/// The one split that the words of a name mention.
fn split_named(name: &str) -> Option<&'static str> {
    let words: Vec<&str> = name.split(|c: char| !c.is_alphabetic()).collect();
    let is_mentioned =
        |known: &[&str]| words.iter().any(|word| known.iter().any(|known| word.eq_ignore_ascii_case(known)));
    let mut mentioned = USUAL.iter().filter(|(_, known)| is_mentioned(known));
    mentioned.next().filter(|_| mentioned.next().is_none()).map(|(name, _)| *name)
}
