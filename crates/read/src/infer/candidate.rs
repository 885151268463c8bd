//! One column, or the columns of one grid, with what its sample holds.

use std::ops::Range;

use sudoku_audit_core::{Grid, Size};

use super::names;
use super::runs::ColumnRun;
use super::sample::Sample;
use super::spelling::{prose_spelling, spelling_of};
use crate::choices::Alphabet;
use crate::hints::Hints;
use crate::majority;
use crate::record::{Likeness, Role, Spelling, answer, cells, is_date, likeness, prose};
use crate::words::quoted;

/// A shorter value is an id, a count or a label, unless it is a grid that became a number.
const SHORT: usize = 12;
/// A longer number is more likely a solution that was cut short than a count of them.
const LONGEST_TALLY: usize = 7;

#[derive(Default)]
pub(super) struct Candidate {
    pub columns: Range<usize>,
    /// See [`ColumnRun::other_start`].
    pub other_start: Option<usize>,
    /// Empty where the input gives none.
    pub name: String,
    pub values: Vec<Vec<u8>>,
    pub is_numeric: bool,
    pub is_key: bool,
    /// Whether most values have one grid among words. Those values are then only that grid.
    pub is_in_prose: bool,
    /// The values as they were, if `is_in_prose`.
    pub prose: Vec<Vec<u8>>,
    /// The values that are neither empty nor null.
    pub filled: usize,
    pub grids: usize,
    /// The grids without a blank.
    pub solved: usize,
    pub damaged: usize,
    /// The values that have a grid among words.
    pub embedded: usize,
}

impl Candidate {
    /// Every column, where those of each run are joined to grids.
    pub fn all(mut samples: Vec<Sample>, runs: Vec<ColumnRun>) -> Vec<Candidate> {
        let mut runs = runs.into_iter().peekable();
        let (mut all, mut at) = (Vec::new(), 0);
        while at < samples.len() {
            let run = runs.next_if(|run| run.columns.start == at);
            let ColumnRun { columns, other_start } =
                run.unwrap_or(ColumnRun { columns: at..at + 1, other_start: None });
            at = columns.end;
            let (name, values) = match &mut samples[columns.clone()] {
                [one] => (one.name.take().unwrap_or_default(), std::mem::take(&mut one.values)),
                many => (many[0].name.take().unwrap_or_default(), rows_as_lists(many)),
            };
            all.push(Candidate {
                is_numeric: samples[columns.clone()].iter().all(|sample| sample.is_numeric),
                is_key: samples[columns.start].is_key,
                columns,
                other_start,
                name,
                values,
                ..Candidate::default()
            });
        }
        all
    }

    /// The spelling of its values and the number of grids, which may first have to be taken out of prose.
    pub fn spell(&mut self, hints: &Hints) -> (Spelling, usize) {
        let bare @ (_, grids) = spelling_of(&self.values, hints);
        let filled = self.values.iter().filter(|value| !value.is_empty()).count();
        if majority::is_most(grids, filled) {
            return bare;
        }
        if let Some(size) = hints.size_of_puzzles {
            let without_answers = if grids > 0 { bare } else { (Spelling::digits(size), 0) };
            return self.take_answers(size).unwrap_or(without_answers);
        }
        let Some(spelling) = prose_spelling(&self.values, hints) else { return bare };
        self.is_in_prose = true;
        self.prose = self.values.clone();
        let is_answer = names::SOLUTION.is_in(&self.name) || names::RESULT.is(&self.name);
        let role = if is_answer { Role::Solution } else { Role::Puzzle };
        for value in &mut self.values {
            if let Ok(cells) = prose::only_grid(value, spelling, role) {
                *value = cells;
            }
        }
        let (found, grids) = spelling_of(&self.values, &Hints { alphabet: None, ..hints.clone() });
        (if spelling.alphabet == Alphabet::Digits { found } else { spelling }, grids)
    }

    /// Replaces each reply of a model with its answer, and counts the grids. `None` if no value has one among words.
    fn take_answers(&mut self, size: Size) -> Option<(Spelling, usize)> {
        let spelling = Spelling::digits(size);
        let answers: Vec<Option<Grid>> =
            self.values.iter().map(|value| answer(value, spelling).ok()).collect();
        let is_among_words = |(value, grid): (&Vec<u8>, &Option<Grid>)| {
            grid.is_some() && cells::grid(value, spelling).is_none()
        };
        if !self.values.iter().zip(&answers).any(is_among_words) {
            return None;
        }
        self.is_in_prose = true;
        self.prose = self.values.clone();
        for (value, grid) in self.values.iter_mut().zip(&answers) {
            if let Some(grid) = grid {
                *value = grid.to_bytes(spelling.symbols());
            }
        }
        Some((spelling, answers.iter().flatten().count()))
    }

    /// Counts its grids, sound and damaged, now that the spelling of the whole input is known.
    pub fn count(&mut self, spelling: Spelling, is_any_size: bool) {
        for value in self.values.iter().filter(|value| !cells::is_null(cells::bare(value))) {
            self.filled += 1;
            let gathered = || {
                Grid::from_bytes(value, spelling.size, spelling.symbols()).ok().filter(|_| self.is_in_prose)
            };
            if let Some(grid) = cells::grid(value, spelling)
                .or_else(gathered)
                .or_else(|| is_any_size.then(|| cells::any_grid(value))?)
            {
                self.grids += 1;
                self.solved += usize::from(grid.is_complete());
            } else if value.len() >= SHORT || cells::is_scientific(cells::bare(value)) {
                let likeness = likeness(value, spelling.size);
                self.embedded += usize::from(likeness == Likeness::Within);
                self.damaged += usize::from(likeness.is_damaged_grid() || likeness == Likeness::Grid);
            }
        }
    }

    /// The values as the input has them.
    pub fn texts(&self) -> &[Vec<u8>] {
        if self.is_in_prose { &self.prose } else { &self.values }
    }

    /// The first value that is sound in a role.
    pub fn example(&self, role: Role, spelling: Spelling) -> Vec<u8> {
        let is_sound = |value: &&Vec<u8>| match role {
            Role::Clues => cells::whole_number(value).is_some(),
            _ => cells::grid(value, spelling).is_some_and(|grid| role == Role::Puzzle || grid.is_complete()),
        };
        self.values.iter().find(is_sound).cloned().unwrap_or_default()
    }

    /// The name, or else the place.
    pub fn label(&self) -> String {
        match self.columns.len() {
            0 => String::new(),
            1 if !self.name.is_empty() => self.name.clone(),
            1 => format!("column {}", self.columns.end),
            _ => format!("columns {}-{}", self.columns.start + 1, self.columns.end),
        }
    }

    /// The value with which an option means it.
    pub fn option(&self) -> String {
        let label = self.label();
        if label == self.name && label.parse::<usize>().is_err() {
            label
        } else {
            (self.columns.start + 1).to_string()
        }
    }

    /// The label as an error has it, with a name in quotes.
    pub fn describe(&self) -> String {
        let label = self.label();
        if label == self.name { quoted(label.as_bytes()) } else { label }
    }

    /// Two for each grid, and one for each that is damaged or among words.
    pub fn merit(&self) -> usize {
        self.grids * if self.is_in_prose { 1 } else { 2 } + self.damaged
    }

    /// Whether each of its values is empty, or is the grid that `other` has in the same row.
    pub fn repeats(&self, other: &Candidate, spelling: Spelling) -> bool {
        let is_repeat = |(own, other): (&Vec<u8>, &Vec<u8>)| {
            let grid = cells::grid(own, spelling);
            own == other
                || cells::is_null(cells::bare(own))
                || (grid.is_some() && grid == cells::grid(other, spelling))
        };
        other.grids > 0
            && self.values.len() == other.values.len()
            && self.values.iter().zip(&other.values).all(is_repeat)
    }

    /// Whether it has a sound grid, or is mostly damaged ones. A hash may resemble a grid by chance.
    pub fn has_grids(&self) -> bool {
        self.grids > 0 || self.is_mostly_grids()
    }

    pub fn is_mostly_grids(&self) -> bool {
        self.merit() > 0 && majority::is_at_least_half(self.grids + self.damaged, self.filled)
    }

    pub fn resembles_grids(&self) -> bool {
        self.has_grids() || self.embedded > 0
    }

    pub fn is_solved(&self) -> bool {
        self.grids > 0 && majority::is_at_least_half(self.solved, self.grids)
    }

    /// Whether it has values, and they are short and have digits, as ids and counts do.
    pub fn is_short(&self) -> bool {
        let with_digits = self.values.iter().filter(|value| value.iter().any(u8::is_ascii_digit)).count();
        majority::is_most(with_digits, self.filled)
            && self.damaged == 0
            && self.values.iter().all(|value| value.len() < SHORT)
    }

    /// Whether its grids only mark some cells with a 1.
    pub fn is_mask(&self) -> bool {
        let is_binary = |value: &Vec<u8>| !value.iter().any(|byte| (b'2'..=b'9').contains(byte));
        self.grids > 0 && self.values.iter().all(is_binary)
    }

    /// Whether it has values, and all are counts, flags or dates.
    pub fn is_tally(&self) -> bool {
        self.filled > 0
            && self.values.iter().all(|value| is_tally(value) || cells::is_null(cells::bare(value)))
    }
}

/// Whether a value counts solutions, or says whether or when a puzzle was solved.
pub fn is_tally(value: &[u8]) -> bool {
    const FLAGS: [&[u8]; 10] =
        [b"true", b"false", b"t", b"f", b"yes", b"no", b"y", b"n", b"unique", b"multiple"];
    let value = cells::bare(value);
    let count = value.strip_suffix(b"+").or(value.strip_prefix(b">")).unwrap_or(value);
    (cells::number(count).is_some() && value.len() <= LONGEST_TALLY && !cells::is_scientific(value))
        || FLAGS.iter().any(|flag| value.eq_ignore_ascii_case(flag))
        || is_date(value)
}

/// The column of this number from 1, or of this name, or whose dotted name ends with it in any case.
pub(super) fn find(all: &[Candidate], asked: &str) -> Option<usize> {
    let number = asked.parse::<usize>().ok().and_then(|number| number.checked_sub(1));
    let ends_with_it =
        |name: &str| name.rsplit('.').next().is_some_and(|last| last.eq_ignore_ascii_case(asked));
    all.iter()
        .position(|candidate| number.is_some_and(|column| candidate.columns.contains(&column)))
        .or_else(|| all.iter().position(|candidate| candidate.name == asked))
        .or_else(|| all.iter().position(|candidate| ends_with_it(&candidate.name)))
}

fn rows_as_lists(columns: &[Sample]) -> Vec<Vec<u8>> {
    let row = |row: usize| {
        let cells = columns.iter().filter_map(|column| Some(column.values.get(row)?.as_slice()));
        cells.collect::<Vec<_>>().join(&b',')
    };
    (0..columns[0].values.len()).map(row).collect()
}

/// The indices that share the highest rank.
pub(super) fn best_of<R: Ord>(len: usize, rank: impl Fn(usize) -> Option<R>) -> Vec<usize> {
    let best = (0..len).filter_map(&rank).max();
    (0..len).filter(|&index| best.is_some() && rank(index) == best).collect()
}
