//! The values of the computed fields.

use std::sync::Arc;

use sudoku_audit_core::{Batch, Count, Difficulty, Grid, Kernel, Rater, Rating, Solver, Symbols, Unrated};

use super::options::{ExportOptions, Field};
use super::table::Table;
use super::values::{Mark, Texts};
use crate::canonical_keys;
use crate::check::refusal_among;
use crate::check::score::{Score, scores};
use crate::choices::Alphabet;
use crate::engine::Engine;
use crate::options::Checks;
use crate::rater::{Raters, USUAL_CEILING, shown};
use crate::record::Records;

pub(super) struct Computer {
    kernel: Kernel,
    solver: Solver,
    rater: Rater,
    raters: Arc<Raters>,
    ceiling: Rating,
    max_solutions: u32,
    /// Whether ratings are written as numbers, so that one above the ceiling is infinity.
    has_typed_ratings: bool,
}

/// What the solver and the rater have found for a batch. A list is empty if no field needs it.
#[derive(Default)]
pub(super) struct Computed {
    counts: Vec<Count>,
    solutions: Vec<Option<Grid>>,
    ratings: Vec<Result<Difficulty, Unrated>>,
    /// The highest rating up to the first placed digit, and that of the first step.
    first_steps: Vec<[Rating; 2]>,
    depths: Vec<Result<u8, Unrated>>,
    scores: Vec<Option<Score>>,
}

impl Computed {
    /// Whether a search has used up its budget.
    pub fn is_undecided(&self, index: usize) -> bool {
        self.counts.get(index) == Some(&Count::Undecided)
            || self.ratings.get(index) == Some(&Err(Unrated::Undecided))
            || self.depths.get(index) == Some(&Err(Unrated::Undecided))
    }
}

impl Computer {
    pub fn new(options: &ExportOptions, engine: &Engine, has_typed_ratings: bool) -> Computer {
        let solver = Checks { max_steps: options.max_steps, ..Checks::default() }.solver(engine.kernel);
        Computer {
            kernel: engine.kernel,
            solver,
            rater: Rater::new().solver(solver).scale(options.scale.unwrap_or_default()),
            raters: Arc::clone(&engine.raters),
            ceiling: options.rate_up_to.unwrap_or(USUAL_CEILING),
            max_solutions: options.max_solutions.unwrap_or(2),
            has_typed_ratings,
        }
    }

    /// Fails with the reason if some field cannot be given for the records, whatever their clues.
    pub fn compute(&self, table: &Table, records: &Records<'_>) -> Result<Computed, String> {
        let grids = records.puzzles.grids;
        let mut computed = Computed::default();
        if records.all_stated().is_unchecked() && table.has(|field| field.uses_solver() || field.is_minlex())
        {
            let why = "it states rules that cannot be checked, so its puzzles cannot be solved, rated or put into \
                       minlex form; `sudoku-audit check` names those rules";
            return Err(why.to_owned());
        }
        if table.has(Field::is_minlex) {
            canonical_keys::why_no_minlex(grids).map_or(Ok(()), Err)?;
        }
        if table.has(|field| matches!(field, Field::Solution | Field::SolutionMinlex)) {
            let answers = self.solver.max_solutions(self.max_solutions.max(2)).solve_batch(grids).into_iter();
            (computed.counts, computed.solutions) = answers
                .map(|mut answer| (answer.count, answer.solutions.pop().filter(|_| answer.count.is_unique())))
                .unzip();
        } else if table.has(|field| field == Field::SolutionCount) {
            computed.counts = self.solver.max_solutions(self.max_solutions).count_batch(grids);
        }
        if table.has(Field::is_rated) {
            self.rate(table, grids, &mut computed);
        }
        if table.has(|field| field == Field::Depth) {
            computed.depths = self.rater.depth_batch(grids);
        }
        if table.has(Field::is_score) {
            computed.scores = scores(records, self.solver);
        }
        match refusal_among(&computed.ratings).or(refusal_among(&computed.depths)) {
            Some(why) => Err(why.to_string()),
            None => Ok(computed),
        }
    }

    fn rate(&self, table: &Table, grids: Batch<'_>, computed: &mut Computed) {
        // For the first steps alone, it is enough to know which puzzles can be rated.
        let needs_rating = table.has(|field| field.is_rated() && !field.is_of_first_steps());
        let ceiling = if needs_rating { self.ceiling } else { Rating::default() };
        computed.ratings = self.raters.rate(self.rater.up_to(ceiling), grids);
        if table.has(Field::is_of_first_steps) {
            let rated = (0..grids.len()).filter(|&index| computed.ratings[index].is_ok());
            let (indices, puzzles): (Vec<usize>, Vec<_>) = rated
                .filter_map(|index| Some((index, (self.rater.up_to(self.ceiling), grids.grid(index).ok()?))))
                .unzip();
            computed.first_steps.resize(grids.len(), Default::default());
            for (index, ratings) in indices.into_iter().zip(self.raters.openings(puzzles)) {
                computed.first_steps[index] = ratings;
            }
        }
    }

    /// The values of a field for some records of a batch. `Field::Record` is null, since only the merge knows it.
    pub fn values(
        &self,
        field: Field,
        records: &Records<'_>,
        computed: &Computed,
        path: &str,
        indices: &[usize],
    ) -> Texts {
        let spelling = records.schema.spelling;
        // Other programs would take a 0 for a blank.
        let symbols =
            if spelling.alphabet == Alphabet::ZeroBased { Symbols::Digits } else { spelling.symbols() };
        let push_grid = |texts: &mut Texts, grid: Option<&Grid>| {
            texts.push_or_null(Mark::Text, grid.map(|grid| grid.to_bytes(symbols)))
        };
        let push_number = |texts: &mut Texts, number: Option<u64>| {
            texts.push_or_null(Mark::Literal, number.map(|number| number.to_string()))
        };
        let mut all = Texts::with_capacity(indices.len());
        let texts = &mut all;
        for &index in indices {
            let verdict = records.puzzles.verdicts[index];
            let puzzle = || records.puzzles.grids.grid(index).ok();
            let rated = || computed.ratings[index].ok();
            match field {
                Field::Puzzle => push_grid(texts, puzzle().as_ref()),
                Field::Solution => push_grid(texts, computed.solutions[index].as_ref()),
                Field::StoredSolution => push_grid(
                    texts,
                    records.solutions.and_then(|stored| stored.field.grids.grid(index).ok()).as_ref(),
                ),
                Field::Minlex => push_grid(
                    texts,
                    puzzle().and_then(|grid| grid.minlex_on(self.kernel, verdict.is_valid())).as_ref(),
                ),
                Field::SolutionMinlex => {
                    let solution = computed.solutions[index].as_ref();
                    push_grid(texts, solution.and_then(|grid| grid.minlex_on(self.kernel, true)).as_ref())
                }
                Field::SolutionCount => push_number(
                    texts,
                    computed.counts[index].solutions().map(|count| count.min(self.max_solutions).into()),
                ),
                Field::Clues => push_number(texts, Some(verdict.clues() as u64)),
                Field::Depth => push_number(texts, computed.depths[index].ok().map(u64::from)),
                Field::Rating => self.push_rating(texts, rated().map(|rated| rated.rating)),
                Field::Ep => self.push_rating(texts, rated().map(|_| computed.first_steps[index][0])),
                Field::Ed => self.push_rating(texts, rated().map(|_| computed.first_steps[index][1])),
                Field::Technique => {
                    texts.push_or_null(Mark::Text, rated().and_then(|rated| Some(rated.technique?.name())))
                }
                Field::Outcome => {
                    texts.push_or_null(Mark::Text, computed.scores[index].map(|score| score.outcome.name()))
                }
                Field::CellsRight => texts.push_or_null(
                    Mark::Literal,
                    computed.scores[index].map(|score| format!("{:?}", score.cells_right)),
                ),
                Field::Id => texts.push_or_null(Mark::Text, records.id(index)),
                Field::Path => texts.push(Mark::Text, path.as_bytes()),
                Field::Record => texts.push_null(),
            }
        }
        all
    }

    fn push_rating(&self, texts: &mut Texts, rating: Option<Rating>) {
        match rating {
            None => texts.push_null(),
            Some(Rating::BEYOND) if self.has_typed_ratings => texts.push(Mark::Literal, b"inf"),
            Some(Rating::BEYOND) => texts.push(Mark::Text, shown(Rating::BEYOND, self.ceiling).as_bytes()),
            Some(rating) => texts.push(Mark::Literal, rating.as_str().as_bytes()),
        }
    }
}
