//! The elements that have as many children as a list of records. They may hold a value for each record, and
//! would be out of step in a copy that cuts some.

use std::collections::{BTreeMap, BTreeSet};

use crate::format::copying::Edit;

/// Fewer children may well be that many by chance.
const LEAST_CHILDREN: usize = 3;

#[derive(Default)]
struct OpenElement {
    name: String,
    children: usize,
    last_child: String,
    /// Whether its children have several names.
    is_mixed: bool,
    has_cuts: bool,
    /// Whether it is a record or a solution, or lies within one.
    is_within: bool,
    /// Whether that is true of it or of any element in it.
    is_marked: bool,
}

#[derive(Default)]
pub(super) struct Lists {
    open: Vec<OpenElement>,
    /// The lengths of the lists from which records are cut.
    cut_lengths: BTreeSet<usize>,
    /// The name of a list without records, for each length.
    others: BTreeMap<usize, String>,
}

impl Lists {
    /// An element starts at this depth, from 1.
    pub fn start(&mut self, depth: usize, name: &str, edit: &Edit) {
        self.end(depth - 1);
        let is_within = edit.is_marked || self.open.last().is_some_and(|parent| parent.is_within);
        if let Some(parent) = self.open.last_mut() {
            parent.is_mixed |= parent.children > 0 && parent.last_child != name;
            parent.last_child = name.to_owned();
            parent.children += 1;
            parent.has_cuts |= edit.is_cut;
        }
        self.open.push(OpenElement {
            name: name.to_owned(),
            is_within,
            is_marked: is_within,
            ..OpenElement::default()
        });
    }

    /// Ends the elements below this depth.
    pub fn end(&mut self, depth: usize) {
        while let Some(OpenElement { name, children: len, is_mixed, has_cuts, is_marked, .. }) =
            (self.open.len() > depth).then(|| self.open.pop()).flatten()
        {
            self.cut_lengths.extend(has_cuts.then_some(len));
            if !is_marked && !is_mixed && len >= LEAST_CHILDREN {
                self.others.insert(len, name);
            }
            self.open.iter_mut().for_each(|outer| outer.is_marked |= is_marked);
        }
    }

    pub fn beside_records(&self) -> impl Iterator<Item = String> {
        self.cut_lengths.iter().filter_map(|len| self.others.get(len)).map(|name| format!("<{name}>"))
    }
}
