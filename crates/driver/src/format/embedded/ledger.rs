//! What has stood in each place. A trial on the sample fills it first, so that a ruined first record
//! misleads nothing.

use super::roles::Meaning;
use crate::format::places::{PlaceId, Places, Shelf};
use crate::majority;
use crate::plan::Hints;
use crate::problem::{Result, bail};
use crate::record::Role;
use crate::stated::Topic;
use crate::words::{decode, printable};

/// The fields of a longer tuple share one place.
pub(super) const MAX_TUPLE: usize = 32;

/// What has stood in one place.
#[derive(Clone, Copy, Default)]
pub(super) struct Usage {
    meaning: Option<Meaning>,
    /// How often its value was a record's puzzle, and its solution.
    pub as_puzzle: u64,
    pub as_solution: u64,
    /// The frames there that were one record, and those of them that had a solution.
    pub records: u64,
    pub pairs: u64,
    /// The records that the collections there had.
    pub members: u64,
    /// How often its value was a record in a collection.
    pub as_member: u64,
    /// How often it was a further field with a grid in the sample, and how often that agreed with the puzzle.
    pub as_further: u64,
    pub as_copy: u64,
    pub is_listed_as_unchecked: bool,
}

impl Usage {
    pub fn topic(&self) -> Topic {
        self.meaning.map(|meaning| meaning.topic).unwrap_or_default()
    }

    pub fn usual_role(&self) -> Option<Role> {
        let role = if self.as_puzzle > self.as_solution { Role::Puzzle } else { Role::Solution };
        (self.as_puzzle + self.as_solution > 0).then_some(role)
    }

    pub fn usually_has_solution(&self) -> bool {
        self.pairs > 0 && majority::is_at_least_half(self.pairs, self.records)
    }
}

pub(super) struct Ledger {
    pub places: Places,
    pub hints: Hints,
    usage: Vec<Usage>,
    /// Whether it has seen the sample. Until then only names and content count.
    pub is_informed: bool,
}

impl Ledger {
    pub fn new(hints: &Hints) -> Ledger {
        Ledger { places: Places::new(None), hints: hints.clone(), usage: Vec::new(), is_informed: false }
    }

    /// For reading the whole input, after the trial.
    pub fn informed(mut self, shelf: Option<Shelf>) -> Ledger {
        self.usage.iter_mut().for_each(|usage| usage.is_listed_as_unchecked = false);
        Ledger { places: self.places.again(shelf), is_informed: true, ..self }
    }

    #[inline]
    pub fn usage(&mut self, place: PlaceId) -> &mut Usage {
        let index = place.index();
        if index >= self.usage.len() {
            self.usage.resize(index + 1, Usage::default());
        }
        if place.is_forgotten() {
            self.usage[index] = Usage::default();
        }
        &mut self.usage[index]
    }

    /// The place of a value in a collection, and what its name says.
    #[inline]
    pub fn member(&mut self, outer: PlaceId, name: &[u8]) -> (PlaceId, Meaning) {
        let place = self.places.child(outer, name);
        (place, self.meaning(place, name))
    }

    /// The same for the `nth` field of a record, where one without a name is known by its position.
    #[inline]
    pub fn field(&mut self, outer: PlaceId, name: &[u8], nth: usize) -> (PlaceId, Meaning) {
        if !name.is_empty() {
            return self.member(outer, name);
        }
        let place = self.places.tuple_field(outer, nth.min(MAX_TUPLE) as u8);
        (place, self.meaning(place, name))
    }

    #[inline]
    fn meaning(&mut self, place: PlaceId, name: &[u8]) -> Meaning {
        match self.usage.get(place.index()) {
            Some(&Usage { meaning: Some(meaning), .. }) if !place.is_forgotten() => meaning,
            _ => self.learn_meaning(place, name),
        }
    }

    #[cold]
    fn learn_meaning(&mut self, place: PlaceId, name: &[u8]) -> Meaning {
        let meaning = Meaning::of(&decode(name), &self.places.name(place), &self.hints);
        *self.usage(place).meaning.insert(meaning)
    }

    /// Whether the sample had any record.
    pub fn has_members(&self) -> bool {
        self.is_informed && self.usage.iter().any(|usage| usage.members > 0)
    }

    /// Fails if an option names what the input does not have.
    pub fn ensure_options_met(&self) -> Result<()> {
        let has = |test: &dyn Fn(&Meaning) -> bool| {
            self.usage.iter().filter_map(|usage| usage.meaning.as_ref()).any(test)
        };
        let roles = Role::all().map(|role| {
            (role.flag(), &self.hints.columns[role], has(&|meaning| meaning.asked == Some(role)))
        });
        let id = ("--id-column".to_owned(), &self.hints.id, has(&|meaning| meaning.id_rank.is_some()));
        for (flag, asked, is_met) in roles.chain([id]) {
            if let Some(asked) = asked.column().filter(|_| !is_met) {
                bail!("{flag}: nothing in this input is called `{}`", printable(asked));
            }
        }
        Ok(())
    }
}
