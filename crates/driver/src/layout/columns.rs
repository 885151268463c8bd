//! Which column is the puzzle, which the solution and which the number of clues. Every format that
//! has columns or keys asks here: options decide first, then names, then content.

use std::ops::Range;

use sudoku_audit_core::{Grid, Size, Symbols};

use super::names::{
    CLUE_NAMES, GRID_NAMES, OPTIONAL_SOLUTION, PREDICTION_NAMES, PUZZLE_NAMES, RESULT_NAMES, SOLUTION_NAMES,
    SURE_PUZZLE_NAMES, is_called, mentions, names_solution,
};
use super::{Reading, Request, Schema, Stored, cells};
use crate::problem::{Result, bail};
use crate::words::{joined, printable};
use crate::{Alphabet, Format, InputOptions};

/// A column's name and its first values. Lists are given as text.
#[derive(Clone, Default)]
pub(super) struct Sample {
    pub name: Option<String>,
    pub values: Vec<Vec<u8>>,
}

impl Sample {
    /// Adds a value, or as much of it as a grid could be.
    pub fn push(&mut self, value: &[u8]) {
        self.values.push(value[..value.len().min(16 << 10)].to_vec());
    }
}

/// The columns to read. A grid that is stored one cell to a column has a range of them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Roles {
    pub(super) schema: Schema,
    pub(super) puzzle: Range<usize>,
    pub(super) solution: Option<Range<usize>>,
    pub(super) clues: Option<usize>,
    /// Columns that hold grids too, and are not checked.
    pub(super) other_grids: Vec<Range<usize>>,
}

/// One column, or a run of them that holds a grid, with what its sample holds.
struct Candidate {
    columns: Range<usize>,
    name: String,
    values: Vec<Vec<u8>>,
    grids: usize,
    complete: usize,
}

/// The size and symbols under which most of `values` are grids, and how many are.
pub(crate) fn survey(values: &[Vec<u8>], options: &InputOptions) -> (usize, Size, Symbols) {
    let tally = |size, symbols| {
        let grids = values.iter().filter_map(|value| cells::grid(value, size, symbols));
        grids.fold((0, 0), |(all, valid), grid| {
            (all + 1, valid + usize::from(size != Size::Sixteen || grid.is_valid()))
        })
    };
    let best = readings(options).map(|(size, symbols)| (tally(size, symbols), size, symbols));
    match best.max_by_key(|&((all, valid), ..)| all + valid) {
        Some(((all @ 1.., _), size, Symbols::Hex)) if options.symbols.is_none() && !has_hex_zero(values) => {
            (all, size, Symbols::Digits)
        }
        Some(((all @ 1.., _), size, symbols)) => (all, size, symbols),
        _ => fallback(options),
    }
}

fn has_hex_zero(values: &[Vec<u8>]) -> bool {
    values
        .iter()
        .filter_map(|value| cells::grid(value, Size::Sixteen, Symbols::Hex))
        .any(|grid| grid.values().contains(&1))
}

fn fallback(options: &InputOptions) -> (usize, Size, Symbols) {
    let is_hex = options.symbols == Some(Alphabet::Hex);
    let size = options.size.unwrap_or(if is_hex { Size::Sixteen } else { Size::Nine });
    (0, size, if is_hex { Symbols::Hex } else { Symbols::Digits })
}

/// Every size and alphabet that the options leave open. On a tie, the later one is likelier.
pub(super) fn readings(options: &InputOptions) -> impl Iterator<Item = (Size, Symbols)> {
    let sizes = [Size::Four, Size::Six, Size::Sixteen, Size::Nine];
    let sizes = sizes.into_iter().filter(|&size| options.size.is_none_or(|asked| asked == size));
    sizes.flat_map(|size| {
        let alphabets: &[Symbols] = match options.symbols {
            Some(Alphabet::Hex) => &[Symbols::Hex],
            None if size == Size::Sixteen => &[Symbols::Digits, Symbols::Hex],
            _ => &[Symbols::Digits],
        };
        alphabets.iter().map(move |&symbols| (size, symbols))
    })
}

/// Joins each run of columns that hold one cell each.
fn candidates(samples: &[Sample], options: &InputOptions) -> Vec<Candidate> {
    let holds_cells = |sample: &Sample| {
        let is_cell =
            |value: &&Vec<u8>| cells::symbol(cells::bare(value), Size::Sixteen, Symbols::Digits).is_some();
        !sample.values.is_empty() && sample.values.iter().filter(is_cell).count() * 2 > sample.values.len()
    };
    let candidate = |columns: Range<usize>| {
        let (first, run) = (&samples[columns.start], &samples[columns.clone()]);
        let row = |row| {
            run.iter().map(|sample| sample.values.get(row).map_or(&[][..], Vec::as_slice)).collect::<Vec<_>>()
        };
        let values = (0..first.values.len()).map(|at| row(at).join(&b',')).collect();
        Candidate { columns, name: first.name.clone().unwrap_or_default(), values, grids: 0, complete: 0 }
    };
    let mut found = Vec::new();
    let mut at = 0;
    while at < samples.len() {
        let end = at + samples[at..].iter().take_while(|sample| holds_cells(sample)).count();
        let fits =
            |size: &&Size| size.cells() <= end - at && options.size.is_none_or(|asked| asked == **size);
        let Some(&size) = Size::ALL.iter().rev().find(fits) else {
            found.extend((at..end.max(at + 1)).map(|column| candidate(column..column + 1)));
            at = end.max(at + 1);
            continue;
        };
        // A small index or rating looks like a cell too. The right start breaks the fewest rules.
        let (width, spare) = (size.cells(), (end - at) % size.cells());
        let valid_from = |start: &usize| {
            let values = candidate(*start..start + width).values;
            values
                .iter()
                .filter_map(|value| cells::grid(value, size, Symbols::Digits))
                .filter(Grid::is_valid)
                .count()
        };
        let start = (at..=at + spare.min(4)).max_by_key(valid_from).unwrap_or(at);
        found.extend((at..start).map(|column| candidate(column..column + 1)));
        found.push(candidate(start..start + width));
        at = start + width;
    }
    found
}

/// Decides the roles, and says how many sampled grids they explain. `None` if no column could be
/// the puzzle.
pub(super) fn assign(samples: &[Sample], request: Request<'_>) -> Result<Option<(Roles, usize)>> {
    let options = request.options;
    let mut all = candidates(samples, options);
    let pick = |flag: &str, asked: &Option<String>| match asked.as_deref() {
        None => Ok(None),
        Some("none") => Ok(Some(None)),
        Some(asked) => find(&all, samples, flag, asked).map(|index| Some(Some(index))),
    };
    let asked_solution = pick("--solution-column", &options.solution_column)?;
    let asked_clues = pick("--clues-column", &options.clues_column)?;
    let asked_puzzle = if request.wants_solutions {
        asked_solution
    } else {
        pick("--puzzle-column", &options.puzzle_column)?
    }
    .flatten();

    let surveys =
        all.iter().enumerate().filter(|(index, _)| asked_puzzle.is_none_or(|asked| asked == *index));
    let (most, size, symbols) = surveys
        .map(|(_, candidate)| survey(&candidate.values, options))
        .max_by_key(|&(grids, size, _)| grids * size.side())
        .unwrap_or_else(|| fallback(options));
    for candidate in &mut all {
        for grid in candidate.values.iter().filter_map(|value| cells::grid(value, size, symbols)) {
            candidate.grids += 1;
            candidate.complete += usize::from(grid.is_complete());
        }
    }
    let choice = Choice { all: &all, samples, most };

    let named_solution = asked_solution.unwrap_or_else(|| choice.named_solution(asked_puzzle));
    let puzzle = match asked_puzzle {
        Some(asked) => Some(asked),
        None if request.wants_solutions => choice.prediction(named_solution)?,
        None => choice.puzzle(named_solution)?,
    };
    let Some(puzzle) = puzzle.or(named_solution.filter(|&index| all[index].grids > 0)) else {
        return Ok(None);
    };
    let others = || choice.with_grids().filter(|&index| index != puzzle);
    let (solution, stored) = match named_solution.filter(|&index| index != puzzle) {
        _ if request.wants_solutions || asked_solution == Some(None) => (None, Stored::No),
        Some(index) if all[index].name == OPTIONAL_SOLUTION => (Some(index), Stored::Sometimes),
        Some(index) => (Some(index), Stored::Always),
        None => others()
            .find(|&index| choice.holds_solutions(index))
            .map_or((None, Stored::No), |index| (Some(index), Stored::Sometimes)),
    };
    let is_count = |candidate: &Candidate| {
        is_called(&candidate.name, CLUE_NAMES)
            && candidate.grids == 0
            && candidate.values.iter().filter(|value| value.len() > 14).count() * 2 <= candidate.values.len()
    };
    let clues =
        asked_clues.unwrap_or_else(|| all.iter().position(is_count)).filter(|_| !request.wants_solutions);
    let columns = |index: usize| all[index].columns.clone();
    let roles = Roles {
        schema: Schema { size, symbols, solution: stored, has_clues: clues.is_some() },
        puzzle: columns(puzzle),
        solution: solution.map(columns),
        clues: clues.map(|index| columns(index).start),
        other_grids: others()
            .filter(|&index| {
                Some(index) != solution
                    && (choice.is_dense(index)
                        || !all[index].name.is_empty()
                        || choice.holds_solutions(index))
            })
            .map(columns)
            .collect(),
    };
    Ok(Some((roles, all[puzzle].grids)))
}

fn find(all: &[Candidate], samples: &[Sample], flag: &str, asked: &str) -> Result<usize> {
    let names = || samples.iter().map(|sample| sample.name.as_deref().unwrap_or_default());
    let is_last_part =
        |name: &str| name.rsplit('.').next().is_some_and(|last| last.eq_ignore_ascii_case(asked));
    let by_number = asked.parse::<usize>().ok().filter(|number| (1..=samples.len()).contains(number));
    let column = by_number.map(|number| number - 1).or_else(|| names().position(|name| name == asked));
    let column = column.or_else(|| names().position(is_last_part));
    match column.and_then(|column| all.iter().position(|candidate| candidate.columns.contains(&column))) {
        Some(index) => Ok(index),
        None => {
            let labels = all.iter().take(20).map(|candidate| label(samples, &candidate.columns));
            bail!("{flag}: there is no column `{}`; there are {}", printable(asked), joined(labels, ", "))
        }
    }
}

struct Choice<'a> {
    all: &'a [Candidate],
    samples: &'a [Sample],
    /// The grids in the column that has most.
    most: usize,
}

impl Choice<'_> {
    fn with_grids(&self) -> impl Iterator<Item = usize> {
        (0..self.all.len()).filter(|&index| self.all[index].grids > 0)
    }

    fn is_dense(&self, index: usize) -> bool {
        self.all[index].grids * 2 > self.most
    }

    fn is_solved(&self, index: usize) -> bool {
        self.all[index].complete * 2 >= self.all[index].grids
    }

    /// One solved grid among remarks does not make them a column of solutions.
    fn holds_solutions(&self, index: usize) -> bool {
        let filled =
            self.all[index].values.iter().filter(|value| !cells::is_null(cells::bare(value))).count();
        self.is_solved(index) && self.all[index].grids * 2 >= filled
    }

    fn named_solution(&self, puzzle: Option<usize>) -> Option<usize> {
        let open = || (0..self.all.len()).filter(|&index| Some(index) != puzzle);
        // A column `solutions` or `solved` of short values counts or flags them. A `solution` never does.
        let is_tally = |index: usize| {
            let mut filled = self.all[index]
                .values
                .iter()
                .map(|value| cells::bare(value))
                .filter(|value| !cells::is_null(value))
                .peekable();
            let is_small = |value: &[u8]| value.len() < 8 && !cells::is_scientific(value);
            let is_singular =
                ["solution", "answer"].iter().any(|name| self.all[index].name.eq_ignore_ascii_case(name));
            !is_singular && filled.peek().is_some() && filled.all(is_small)
        };
        let with_grids = |index: &usize| self.all[*index].grids > 0;
        open()
            .filter(with_grids)
            .find(|&index| is_called(&self.all[index].name, SOLUTION_NAMES))
            .or_else(|| open().find(|&index| self.all[index].name == OPTIONAL_SOLUTION))
            .or_else(|| open().filter(with_grids).find(|&index| names_solution(&self.all[index].name)))
            .or_else(|| {
                open().find(|&index| is_called(&self.all[index].name, SOLUTION_NAMES) && !is_tally(index))
            })
            .or_else(|| {
                open().filter(with_grids).find(|&index| is_called(&self.all[index].name, RESULT_NAMES))
            })
    }

    fn puzzle(&self, solution: Option<usize>) -> Result<Option<usize>> {
        let name = |index: usize| self.all[index].name.as_str();
        let mut open: Vec<usize> = self.with_grids().filter(|&index| Some(index) != solution).collect();
        // A column that is called the puzzle stays it even when all its first rows are ruined.
        let is_ruined_puzzle = |&index: &usize| {
            let is_id =
                |value: &Vec<u8>| !value.is_empty() && value.len() < 12 && !cells::is_scientific(value);
            is_called(name(index), SURE_PUZZLE_NAMES)
                && (self.all[index].values.is_empty() || !self.all[index].values.iter().all(is_id))
        };
        if open.iter().all(|&index| self.is_solved(index) && !mentions(name(index), PUZZLE_NAMES))
            && let Some(named) = (0..self.all.len()).find(is_ruined_puzzle)
        {
            return Ok(Some(named));
        }
        let preferences: [&dyn Fn(usize) -> bool; 5] = [
            &|index| is_called(name(index), PUZZLE_NAMES),
            &|index| mentions(name(index), PUZZLE_NAMES),
            &|index| !self.is_solved(index) && self.all[index].grids * 10 >= self.most,
            &|index| self.is_dense(index),
            &|index| mentions(name(index), GRID_NAMES),
        ];
        for is_preferred in preferences {
            if open.iter().any(|&index| is_preferred(index)) {
                open.retain(|&index| is_preferred(index));
            }
        }
        self.only(&open, "puzzle", "--puzzle-column")
    }

    fn prediction(&self, solution: Option<usize>) -> Result<Option<usize>> {
        let named = self.with_grids().find(|&index| mentions(&self.all[index].name, PREDICTION_NAMES));
        let mut open: Vec<usize> =
            named.or(solution).map_or_else(|| self.with_grids().collect(), |index| vec![index]);
        if open.iter().any(|&index| self.is_solved(index)) {
            open.retain(|&index| self.is_solved(index));
        }
        self.only(&open, "solution", "--solution-column")
    }

    fn only(&self, open: &[usize], role: &str, flag: &str) -> Result<Option<usize>> {
        if open.len() > 1 {
            let labels = open.iter().take(5).map(|&index| label(self.samples, &self.all[index].columns));
            bail!("{} could each be the {role}; choose one with {flag}", joined(labels, " and "));
        }
        Ok(open.first().copied())
    }
}

fn label(samples: &[Sample], columns: &Range<usize>) -> String {
    match samples[columns.start].name.as_deref() {
        _ if columns.len() > 1 => format!("columns {}-{}", columns.start + 1, columns.end),
        Some(name) if !name.is_empty() => crate::words::quoted(name.as_bytes()),
        _ => format!("column {}", columns.start + 1),
    }
}

impl Roles {
    pub(super) fn uses(&self, column: usize) -> bool {
        self.puzzle.contains(&column)
            || self.solution.as_ref().is_some_and(|columns| columns.contains(&column))
            || self.clues == Some(column)
    }

    pub(super) fn reading(&self, format: Format, samples: &[Sample]) -> Reading {
        let mut reading = Reading::new(format, self.schema);
        let clues = self.clues.map(|column| column..column + 1);
        for (role, columns) in
            [("puzzle", Some(&self.puzzle)), ("solution", self.solution.as_ref()), ("clues", clues.as_ref())]
        {
            reading.details.extend(columns.map(|columns| format!("{role} in {}", label(samples, columns))));
        }
        reading.warnings.extend(self.other_grids.iter().map(|columns| {
            format!(
                "the grids in {} are not checked; --puzzle-column or --solution-column would read them",
                label(samples, columns)
            )
        }));
        let unread = (0..samples.len()).filter(|&column| !self.uses(column));
        reading.unread_columns = unread.map(|column| label(samples, &(column..column + 1))).collect();
        reading
    }
}
