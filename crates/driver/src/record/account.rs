//! What became of every part of an input: how much was read, and what was left out.

use std::ops::AddAssign;

/// An input lists no more names than this. Keys that are data, such as ids, would be endless.
const MAX_NAMES: usize = 1024;

/// How much of its input a piece was.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Extent {
    pub records: u64,
    /// Its lines, from which later pieces count theirs. A parser of a whole input numbers them itself.
    pub lines: u64,
    /// The lines that are no record.
    pub skipped: u64,
}

impl AddAssign for Extent {
    fn add_assign(&mut self, other: Extent) {
        self.records += other.records;
        self.lines += other.lines;
        self.skipped += other.skipped;
    }
}

/// The columns, keys and tables that are not checked, in the order in which they came.
#[derive(Clone, Debug, Default)]
pub(crate) struct LeftOut {
    pub names: Vec<String>,
    /// Those that resemble grids. They have a list of their own, so that other names cannot crowd them out.
    pub with_grids: Vec<String>,
    /// Those that are lists of clue counts, apart from the grids.
    pub with_counts: Vec<String>,
    /// Those whose values name a variant.
    pub with_variants: Vec<String>,
    /// Those that are named for rules, and whose values all mean the classic ones.
    pub classic: Vec<String>,
}

fn add_once(names: &mut Vec<String>, name: &str) {
    if names.len() < MAX_NAMES && !names.iter().any(|known| known == name) {
        names.push(name.to_owned());
    }
}

impl LeftOut {
    pub fn add(&mut self, name: &str, resembles_grids: bool) {
        add_once(&mut self.names, name);
        if resembles_grids {
            add_once(&mut self.with_grids, name);
        }
    }

    pub fn add_variant(&mut self, name: &str) {
        add_once(&mut self.with_variants, name);
    }

    pub fn merge(&mut self, later: &LeftOut) {
        self.with_counts.extend_from_slice(&later.with_counts);
        later.with_variants.iter().for_each(|name| self.add_variant(name));
        self.classic.extend_from_slice(&later.classic);
        later.names.iter().for_each(|name| add_once(&mut self.names, name));
        later.with_grids.iter().for_each(|name| add_once(&mut self.with_grids, name));
    }
}

/// What an assembler has read, and what it has left out.
#[derive(Default)]
pub(crate) struct Account {
    pub extent: Extent,
    pub left_out: LeftOut,
}

impl Account {
    pub fn add(&mut self, later: &Account) {
        self.extent += later.extent;
        self.left_out.merge(&later.left_out);
    }
}
