//! What `export` is asked for.

use std::str::FromStr;

use sudoku_audit_core::{Rating, Scale};

use crate::choices::{choice, choices, name_of};
use crate::options::{EngineOptions, InputOptions, one_of, options, parse_ceiling, parse_scale};
use crate::problem::{Result, bail};

options! {
    /// What to write, and how. Start from the default and set fields.
    pub struct ExportOptions {
        /// The fields to compute, with commas between them (default puzzle)
        #[arg(long, value_name = "LIST", value_delimiter = ',', value_parser = one_of::<Field>())]
        pub fields: Vec<Field>,
        /// Also write these columns of the input, with their types
        #[arg(long, value_name = "all|COLUMN,...", value_delimiter = ',')]
        pub keep: Vec<String>,
        /// Order the rows by this field or column
        #[arg(long, value_name = "FIELD[:desc]")]
        pub sort: Option<Sort>,
        /// Count solutions up to this many (default 2)
        #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
        pub max_solutions: Option<u32>,
        /// The rating scale: se for Sudoku Explainer's (default), or exchange for the Sudoku Exchange bank's
        #[arg(long, value_name = "NAME", value_parser = parse_scale)]
        pub scale: Option<Scale>,
        /// Stop at this rating, and print >R for a harder puzzle (default 9.4, at most 12)
        #[arg(long, value_name = "R", value_parser = parse_ceiling)]
        pub rate_up_to: Option<Rating>,
        /// Give up on a puzzle after so many guesses (default 1000000)
        #[arg(long, value_name = "N")]
        pub max_steps: Option<u64>,
    } and {
        /// How to read the inputs.
        pub input: InputOptions,
        /// How to use the machine.
        pub engine: EngineOptions,
    }
}

choices! {
    /// A value that is computed for each record.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    #[non_exhaustive]
    pub enum Field {
        /// The grid, with `.` for a blank
        Puzzle = "puzzle",
        /// The computed solution; empty unless it is unique
        Solution = "solution",
        /// The solution that is stored with the puzzle; empty unless it is a grid
        StoredSolution = "stored_solution",
        /// The number of solutions, up to --max-solutions
        SolutionCount = "solution_count",
        /// The number of cells that are not blank
        Clues = "clues",
        /// The least grid that is equivalent to the puzzle
        Minlex = "minlex",
        /// The least grid that is equivalent to the solution; empty unless that is unique
        SolutionMinlex = "solution_minlex",
        /// The input
        Path = "path",
        /// The record's number in its input
        Record = "record",
        /// The record's id; empty if it has none
        Id = "id",
        /// The difficulty, as in 4.2 or >9.4; empty unless there is one solution
        Rating = "rating",
        /// The hardest technique that the solution needs, as in xy-wing
        Technique = "technique",
        /// The highest rating up to the first digit that is placed
        Ep = "ep",
        /// The rating of the first step
        Ed = "ed",
        /// The trial-and-error depth, from 0 to 3
        Depth = "depth",
        /// With --solutions: solved, no-answer, incomplete, changed-clue or conflict
        Outcome = "outcome",
        /// With --solutions: the share of the blank cells that the answer has right
        CellsRight = "cells_right",
    }
}

impl Field {
    pub(super) fn is_rated(self) -> bool {
        matches!(self, Field::Rating | Field::Technique) || self.is_of_first_steps()
    }

    pub(super) fn is_of_first_steps(self) -> bool {
        matches!(self, Field::Ep | Field::Ed)
    }

    pub(super) fn is_score(self) -> bool {
        matches!(self, Field::Outcome | Field::CellsRight)
    }

    pub(super) fn is_minlex(self) -> bool {
        matches!(self, Field::Minlex | Field::SolutionMinlex)
    }

    pub(super) fn uses_solver(self) -> bool {
        matches!(self, Field::Solution | Field::SolutionMinlex | Field::SolutionCount | Field::Depth)
            || self.is_rated()
            || self.is_score()
    }
}

/// The order of the rows. Rows without a value come last, and rows with equal values stay in the order of the inputs.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Sort {
    /// The name of a field, or of a column of the input.
    pub by: String,
    /// Whether the largest value comes first.
    pub descending: bool,
}

impl FromStr for Sort {
    type Err = std::convert::Infallible;

    fn from_str(text: &str) -> Result<Sort, Self::Err> {
        let by = text.strip_suffix(":desc").or(text.strip_suffix(":asc")).unwrap_or(text);
        Ok(Sort { by: by.to_owned(), descending: text.ends_with(":desc") })
    }
}

impl ExportOptions {
    /// The fields that are written.
    pub(super) fn written_fields(&self) -> Vec<Field> {
        if self.fields.is_empty() { vec![Field::Puzzle] } else { self.fields.clone() }
    }

    /// The field that `--sort` names, unless a kept column has that name.
    pub(super) fn sort_field(&self) -> Option<Field> {
        choice(&self.sort.as_ref()?.by).ok()
    }

    /// Refuses an option that would do nothing, and a field that cannot be computed.
    pub(super) fn validate(&self) -> Result<()> {
        let fields: Vec<Field> = self.written_fields().into_iter().chain(self.sort_field()).collect();
        let has = |is_it: fn(Field) -> bool| fields.iter().copied().any(is_it);
        let rating_option = self.scale.and(Some("--scale")).or(self.rate_up_to.and(Some("--rate-up-to")));
        if self.max_solutions.is_some() && !fields.contains(&Field::SolutionCount) {
            bail!("--max-solutions does nothing without the field solution_count");
        } else if self.max_steps.is_some() && !has(Field::uses_solver) {
            bail!("--max-steps does nothing without a field that needs the solver, such as solution");
        } else if let Some(option) = rating_option
            && !has(Field::is_rated)
        {
            bail!("{option} does nothing without the field rating, technique, ep or ed");
        } else if let Some(&field) = fields.iter().find(|field| field.is_score())
            && self.input.solutions.is_none()
        {
            bail!("the field {} scores a model's answers; name their file with --solutions", name_of(field));
        }
        Ok(())
    }
}
