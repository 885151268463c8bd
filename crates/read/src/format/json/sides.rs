//! The lists that run beside a list of records, as ratings or a data frame's index do. A copy must leave
//! out the same members of each, or they would describe other records.

use std::collections::HashMap;

use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::cursor::key_text;
use super::stream::Stream;
use crate::format::copying::Copying;
use crate::problem::Result;
use crate::rulings::{Mark, Marked, Selection};
use crate::words::quoted;

/// A list that is this long does not have the length of the records by chance.
const CONVINCING_LENGTH: usize = 10;
/// Nor does a shorter one whose name has one of these.
const LABEL_WORDS: [&str; 7] = ["id", "index", "rating", "difficult", "label", "clue", "score"];
/// How much deeper than the records such lists are looked for.
pub(super) const LEVELS_BELOW_RECORDS: usize = 2;
/// An object's further lists are not compared.
const MAX_LISTS: usize = 1024;

/// For the anchor of each such list, whether each member is cut.
pub(super) type Sides = HashMap<u64, Vec<bool>>;

/// `depth` counts the containers around a record.
pub(super) fn find(stream: Stream<'_>, depth: usize, copying: &mut Copying<'_>) -> Result<Sides> {
    let mut finder = Finder {
        stream,
        deepest: depth + LEVELS_BELOW_RECORDS,
        selection: copying.parts[0].selection,
        copying,
        sides: Sides::new(),
    };
    while !finder.stream.is_at_end(|_| {})? {
        finder.value(0, String::new())?;
    }
    Ok(finder.sides)
}

/// A list or a map.
#[derive(Default)]
struct List {
    anchor: u64,
    name: String,
    is_map: bool,
    /// A hash of its keys in order, which for a list tells its length.
    keys: u64,
    are_cut: Vec<bool>,
    /// What its first marked member is. A side list has none.
    holds: Option<Marked>,
}

struct Finder<'a, 'c> {
    stream: Stream<'a>,
    deepest: usize,
    selection: Selection<'c>,
    copying: &'a mut Copying<'c>,
    sides: Sides,
}

impl<'c> Finder<'_, 'c> {
    fn mark(&self) -> Option<&'c Mark> {
        let (marks, anchor) = (self.selection.marks(), self.stream.anchor);
        marks.get(marks.partition_point(|mark| mark.anchor < anchor)).filter(|mark| mark.anchor == anchor)
    }

    /// Passes over the next value. It returns the lists that an object around it may still link: the value
    /// itself, and those under its keys.
    fn value(&mut self, depth: usize, name: String) -> Result<Vec<List>> {
        self.copying.watch.check()?;
        let (anchor, may_enter) = (self.stream.anchor, depth < self.deepest && self.mark().is_none());
        let Some(mut container) = (if may_enter { self.stream.step(|cursor| cursor.enter())? } else { None })
        else {
            return self.stream.step(|cursor| cursor.value(depth).map(|_| Vec::new()));
        };
        let (mut own, mut lists) =
            (List { anchor, name, is_map: container.is_object(), ..List::default() }, Vec::new());
        while let Some(key) = self.stream.step(|cursor| Ok(cursor.next_in(&mut container)?.map(key_text)))? {
            let mark = self.mark();
            own.are_cut.push(mark.is_some_and(|mark| !self.selection.keeps(self.selection.record_of(mark))));
            (own.holds, own.keys) =
                (own.holds.or(mark.map(|mark| mark.what)), xxh3_64_with_seed(key.as_bytes(), own.keys));
            let inner = self.value(depth + 1, key)?;
            lists.extend(inner.into_iter().filter(|_| own.is_map).take(MAX_LISTS - lists.len()));
        }
        let (records, mut others): (Vec<List>, _) = lists.into_iter().partition(|list| list.holds.is_some());
        others.retain(|side| !self.link(side, &records));
        Ok(records.into_iter().chain(others).chain([own]).collect())
    }

    /// Says whether some list of records has the length and the keys of `side`. If records are cut from it,
    /// the same members are cut from `side`, or else a warning says that it stays whole.
    fn link(&mut self, side: &List, records: &[List]) -> bool {
        let alike: Vec<&List> = records
            .iter()
            .filter(|list| list.holds == Some(Marked::Record) && list.keys == side.keys)
            .collect();
        let (name, origin) = (side.name.to_lowercase(), self.copying.parts[0].origin);
        if name == "columns" || !alike.iter().any(|list| list.are_cut.contains(&true)) {
            return !alike.is_empty();
        }
        let is_named = |list: &&&List| alike.len() == 1 || name.contains(&list.name.to_lowercase());
        let is_label = name
            .split(|c: char| !c.is_alphabetic())
            .any(|word| LABEL_WORDS.iter().any(|label| word.starts_with(label)));
        let shown = quoted(side.name.as_bytes());
        match alike.iter().filter(is_named).collect::<Vec<_>>()[..] {
            [main] if side.is_map || side.are_cut.len() >= CONVINCING_LENGTH || is_label => {
                self.sides.insert(side.anchor, main.are_cut.clone());
                self.copying.notes.push(format!(
                    "{origin}: {shown} has a value for each record, so a copy has only those of its own"
                ));
            }
            _ => self.copying.warnings.push(format!(
                "{origin}: {shown} is copied whole, although it may have a value for each record"
            )),
        }
        true
    }
}
