//! The places of a document, and which of them hold records.
//!
//! A place is a path in which list indices and the digits of keys do not count. Once it has held one
//! record, whatever stands in it is a record, also what stood there before.

use std::collections::HashMap;

use super::keys::Step;
use crate::detect::apart::{self, Part};
use crate::detect::names;
use crate::problem::{Result, bail};
use crate::record::{Assembler, Position};
use crate::words::{grouped, joined, quoted};

/// The most values that one place holds back until it proves to have records.
const MAX_HELD: usize = 30_000;
/// The most that all places together do.
const MAX_HELD_IN_ALL: usize = 10 * MAX_HELD;
/// Of a value that is held back, this much is kept as evidence.
const EXCERPT: usize = 256;
/// Keys that are data would make endless places. Later ones are forgotten as soon as they end.
const MAX_PLACES: usize = 4096;

#[derive(Default)]
struct Place {
    /// The keys that first led to it.
    keys: Vec<String>,
    has_records: bool,
    records: u64,
    /// Whether its first record has hardly a blank.
    is_solved: bool,
    /// The lines and texts of the values so far, while it has no records.
    held: Vec<(u64, Vec<u8>)>,
    has_dropped_some: bool,
    /// Whether one of those values is more than a count or a flag.
    has_content: bool,
    was_empty: bool,
}

impl Place {
    fn name(&self) -> String {
        joined(&self.keys, ".")
    }
}

#[derive(Clone, Copy)]
pub(super) struct PlaceId(usize);

#[derive(Default)]
pub(super) struct Places {
    all: Vec<Place>,
    by_path: HashMap<Vec<String>, usize>,
    held: usize,
}

impl Places {
    pub fn at(&mut self, path: &[Step]) -> PlaceId {
        let family = |step: &Step| if let Step::Key(key) = step { names::family(key) } else { String::new() };
        let families: Vec<String> = path.iter().map(family).collect();
        if let Some(&index) = self.by_path.get(&families) {
            return PlaceId(index);
        }
        let named = path.iter().zip(&families).filter(|(_, family)| !matches!(family.as_str(), "" | "#"));
        let keys: Vec<String> = named.map(|(step, _)| step.to_string()).collect();
        self.all.truncate(MAX_PLACES);
        if self.all.len() < MAX_PLACES {
            self.by_path.insert(families, self.all.len());
        }
        self.all.push(Place { keys, ..Place::default() });
        PlaceId(self.all.len() - 1)
    }

    #[inline]
    pub fn has_records(&self, place: PlaceId) -> bool {
        self.all[place.0].has_records
    }

    pub fn name(&self, place: PlaceId) -> String {
        self.all[place.0].name()
    }

    pub fn is_solved(&self, place: PlaceId) -> bool {
        self.all[place.0].is_solved
    }

    /// Notes a list or a map that has nothing in it.
    pub fn note_empty(&mut self, place: PlaceId) {
        self.all[place.0].was_empty = true;
    }

    /// Counts a record. `is_solved` is asked of the first only.
    #[inline]
    pub fn count(&mut self, place: PlaceId, is_solved: impl FnOnce() -> bool) {
        let place = &mut self.all[place.0];
        place.is_solved = if place.records == 0 { is_solved() } else { place.is_solved };
        place.records += 1;
    }

    /// Keeps a value that is malformed if its place turns out to hold records.
    pub fn hold(&mut self, place: PlaceId, line: u64, text: &[u8]) {
        let place = &mut self.all[place.0];
        place.has_content = place.has_content || !apart::is_tally(text);
        if place.held.len() < MAX_HELD && self.held < MAX_HELD_IN_ALL {
            place.held.push((line, text[..text.len().min(EXCERPT)].to_vec()));
            self.held += 1;
        } else {
            place.has_dropped_some = true;
        }
    }

    /// Notes that a place holds records, and makes one of each value that was held back.
    pub fn admit(&mut self, place: PlaceId, assembler: &mut Assembler<'_>) -> Result<()> {
        let place = &mut self.all[place.0];
        if place.has_dropped_some {
            let (name, most) = (quoted(place.name().as_bytes()), grouped(place.held.len() as u64));
            bail!("the first grid in {name} comes after more than {most} values that hold none");
        }
        place.has_records = true;
        self.held -= place.held.len();
        for (line, text) in std::mem::take(&mut place.held) {
            assembler.ruined(Position::line(line), "the record holds no grid", &text);
        }
        Ok(())
    }

    /// Lists the places that had values and no records.
    pub fn leave_out_the_rest(&self, assembler: &mut Assembler<'_>) {
        let unchecked = self.all.iter().filter(|place| !place.held.is_empty() || place.has_dropped_some);
        for place in unchecked.filter(|place| !place.keys.is_empty()) {
            assembler.leave_out(&place.name(), b"");
        }
    }

    /// Pairing two lists would mean holding one, and auditing them apart would miss every mismatch.
    pub fn ensure_none_apart(&self) -> Result<()> {
        let is_lost_solutions = |place: &Place| {
            let is_lost =
                (place.held.len() > 1 && place.has_content) || (place.was_empty && !place.has_records);
            is_lost && names::SOLUTION.is(&place.name())
        };
        let places: Vec<&Place> =
            self.all.iter().filter(|place| place.records > 0 || is_lost_solutions(place)).collect();
        let part = |place: &&Place| Part {
            name: place.name(),
            file: String::new(),
            records: place.records,
            is_solved: place.is_solved,
        };
        let Some(pair) = apart::find(&places.iter().map(part).collect::<Vec<_>>()) else { return Ok(()) };
        let (puzzles, solutions) = (&places[pair.puzzles].keys, &places[pair.solutions].keys);
        let own_key = |own: &[String], other: &[String]| {
            own.iter().find(|key| !other.contains(key)).map(|key| quoted(key.as_bytes()))
        };
        let advice = own_key(puzzles, solutions).zip(own_key(solutions, puzzles)).map(|(puzzles, solutions)| {
            format!("pair them with --puzzle-column {puzzles} --solution-column {solutions}, and this file again as --solutions")
        });
        bail!(
            "puzzles and solutions are separate lists; {}",
            advice.unwrap_or_else(|| "--solution-column none audits them apart".to_owned())
        );
    }
}
