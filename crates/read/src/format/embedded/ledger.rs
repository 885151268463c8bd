//! What has stood in each place. A trial on the sample fills it first, so that a ruined first record
//! misleads nothing.

use sudoku_audit_core::Size;

use super::roles::Meaning;
use crate::format::places::{PlaceId, Places, Shelf};
use crate::format::reading::RecordKeys;
use crate::hints::Hints;
use crate::majority;
use crate::problem::{Result, bail};
use crate::record::{PerRole, Role};
use crate::stated::Topic;
use crate::words::{decode, printable};

/// The fields of a longer tuple share one place.
pub(super) const MAX_TUPLE: usize = 32;

/// What a trial on the sample has found.
#[derive(Default)]
pub(super) struct TrialResult {
    pub puzzles: Vec<Vec<u8>>,
    /// How many of them had a solution.
    pub pairs: usize,
    /// How many were named as solutions, with no puzzle beside them.
    pub lone_solutions: usize,
    pub has_ids: bool,
    /// The size of each value that is a grid of another size than the trial's.
    pub sizes: Vec<Size>,
    /// The places of the puzzles, and those of the solutions.
    pub places: PerRole<Vec<PlaceId>>,
    /// Whether any record has had a value for a role. This is noted after the sample too.
    pub has_tag: PerRole<bool>,
    /// How many records stored a size or a box shape that fits their grid.
    pub fitting: PerRole<usize>,
    /// Whether a variant was stated in any other way.
    pub has_variants: bool,
    /// The grids that stood outside the syntax.
    pub strays: usize,
}

/// What has stood in one place.
#[derive(Clone, Copy, Default)]
pub(super) struct Usage {
    meaning: Option<Meaning>,
    /// How often its value was a record's puzzle, and its solution.
    pub as_puzzle: u64,
    pub as_solution: u64,
    /// The frames there that were one record.
    pub records: u64,
    /// Whether any of those in the sample had a solution. Then all must have one.
    pub has_solutions: bool,
    /// The records that the collections there had.
    pub members: u64,
    /// How often its value was a record in a collection.
    pub as_member: u64,
    /// How often it was a further field with a grid in the sample, and how often that agreed with the puzzle.
    pub as_further: u64,
    pub as_copy: u64,
    pub is_listed_as_unchecked: bool,
    /// Whether the sample had it as a field without a role.
    pub is_other_field: bool,
    /// The place of the puzzle beside which the sample had it, with an unsolved grid and as good a name.
    pub rival_of: Option<PlaceId>,
}

impl Usage {
    pub fn topic(&self) -> Topic {
        self.meaning.map(|meaning| meaning.topic).unwrap_or_default()
    }

    pub fn usual_role(&self) -> Option<Role> {
        let role = if self.as_puzzle > self.as_solution { Role::Puzzle } else { Role::Solution };
        (self.as_puzzle + self.as_solution > 0).then_some(role)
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

    /// The names of the fields of the trial's records.
    pub fn keys(&self, trial: &TrialResult) -> RecordKeys {
        let shared = |role: Role| {
            let mut keys = trial.places[role]
                .iter()
                .map(|&place| self.places.key(place).filter(|_| place != PlaceId::TOP));
            let first = keys.next()??;
            keys.all(|key| key == Some(first)).then(|| first.to_owned())
        };
        let mut others: Vec<String> = self
            .places_where(|usage| usage.is_other_field)
            .filter_map(|place| self.places.key(place))
            .map(str::to_owned)
            .collect();
        others.sort();
        others.dedup();
        RecordKeys { roles: PerRole::from_fn(shared), others }
    }

    /// Two keys that could each be the puzzle.
    pub fn rivals(&self) -> Option<[String; 2]> {
        let rival = self
            .places_where(|usage| {
                usage.rival_of.is_some()
                    && majority::is_most(usage.as_further - usage.as_copy, usage.as_further)
            })
            .next()?;
        let [puzzle, rival] = [self.usage[rival.index()].rival_of?, rival]
            .map(|place| self.places.key(place).map(str::to_owned));
        Some([puzzle?, rival?])
    }

    fn places_where(&self, test: impl Fn(&Usage) -> bool) -> impl Iterator<Item = PlaceId> {
        self.places.ids().zip(&self.usage).filter(move |(_, usage)| test(usage)).map(|(place, _)| place)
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
