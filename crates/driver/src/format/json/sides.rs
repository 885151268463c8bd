//! The lists that run beside a list of records, as ratings or a data frame's index do. A copy must leave
//! out the same members of each, or they would describe other records.

use std::collections::HashMap;

use super::cursor::key_text;
use super::stream::Stream;
use crate::format::copying::Copying;
use crate::problem::Result;
use crate::rulings::{Mark, Marked, Selection};

/// For the anchor of each such list, its name and whether each member is cut.
pub(super) type Sides = HashMap<u64, (String, Vec<bool>)>;

/// Only bare grids need other lists to say more of them, and a data frame that is saved in rows.
pub(super) fn find(stream: Stream<'_>, depth: usize, are_bare: bool, copying: &Copying<'_>) -> Result<Sides> {
    let mut finder =
        Finder { stream, depth, are_bare, selection: copying.parts[0].selection, sides: Sides::new() };
    while !finder.stream.is_at_end(|_| {})? {
        copying.watch.check()?;
        finder.value(0, String::new())?;
    }
    Ok(finder.sides)
}

/// A list or a map.
struct List {
    anchor: u64,
    name: String,
    are_cut: Vec<bool>,
    holds: Option<Marked>,
}

struct Finder<'a> {
    stream: Stream<'a>,
    /// The containers around a record.
    depth: usize,
    are_bare: bool,
    selection: Selection<'a>,
    sides: Sides,
}

impl<'a> Finder<'a> {
    fn mark(&self) -> Option<&'a Mark> {
        let marks = self.selection.marks();
        marks
            .get(marks.partition_point(|mark| mark.anchor < self.stream.anchor))
            .filter(|mark| mark.anchor == self.stream.anchor)
    }

    fn value(&mut self, depth: usize, name: String) -> Result<Option<List>> {
        let (anchor, may_enter) = (self.stream.anchor, depth < self.depth && self.mark().is_none());
        let Some(mut container) = (if may_enter { self.stream.step(|cursor| cursor.enter())? } else { None })
        else {
            return self.stream.step(|cursor| cursor.value(depth).map(|_| None));
        };
        let (mut own, mut inner) = (List { anchor, name, are_cut: Vec::new(), holds: None }, Vec::new());
        while let Some(key) = self.stream.step(|cursor| Ok(cursor.next_in(&mut container)?.map(key_text)))? {
            let mark = self.mark();
            own.are_cut.push(mark.is_some_and(|mark| !self.selection.keeps(self.selection.record_of(mark))));
            own.holds = own.holds.or(mark.map(|mark| mark.what));
            let list = self.value(depth + 1, key)?;
            inner.extend(list.filter(|_| container.is_object() && depth + 2 == self.depth));
        }
        self.link(&inner);
        Ok(Some(own))
    }

    /// Gives each list without records the only list of records that has its length.
    fn link(&mut self, lists: &[List]) {
        let (records, others): (Vec<&List>, _) = lists.iter().partition(|list| list.holds.is_some());
        let may_be_side =
            |list: &&&List| if self.are_bare { list.name != "columns" } else { list.name == "index" };
        for side in others.iter().filter(may_be_side) {
            let is_main = |list: &&&List| {
                list.holds == Some(Marked::Record) && list.are_cut.len() == side.are_cut.len()
            };
            if let [main] = records.iter().filter(is_main).take(2).collect::<Vec<_>>()[..] {
                self.sides.insert(side.anchor, (side.name.clone(), main.are_cut.clone()));
            }
        }
    }
}
