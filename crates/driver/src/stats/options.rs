//! What `stats` is asked for, and the plan that comes of it.

use std::path::PathBuf;

use clap::ValueHint;
use clap::builder::{PathBufValueParser, TypedValueParser};
use sudoku_audit_core::{Kernel, Rater, Rating, Scale, Solver};

use super::splits::{Split, Splits};
use crate::choices::Match;
use crate::engine::Load;
use crate::options::{Checks, EngineOptions, InputOptions, one_of, options, parse_ceiling, parse_scale};
use crate::plan::{Asked, InputPlan, Report, bind_group};
use crate::problem::{Result, bail};
use crate::rater::USUAL_CEILING;
use crate::record::Role;

options! {
    /// What to describe, and how. Start from the default and set fields.
    pub struct StatsOptions {
        /// Describe the records with each value of this column apart
        #[arg(long, value_name = "COLUMN")]
        pub by: Option<String>,
        /// Name a split, and its file, folder or quoted glob (repeatable)
        #[arg(long, value_name = "NAME=INPUT")]
        pub split: Vec<Split>,
        /// Take no splits from the names of the files
        #[arg(long)]
        pub no_splits: bool,
        /// Count the distinct puzzles and solutions, up to symmetry
        #[arg(long)]
        pub distinct: bool,
        /// What counts as a leak (default equivalent)
        #[arg(long = "match", value_name = "KIND", value_parser = one_of::<Match>())]
        pub matching: Option<Match>,
        /// Rate the puzzles
        #[arg(long)]
        pub rate: bool,
        /// The rating scale: se for Sudoku Explainer's (default), or exchange
        #[arg(long, value_name = "NAME", value_parser = parse_scale)]
        pub scale: Option<Scale>,
        /// Stop at this rating, and print >R for a harder puzzle (default 9.4, at most 12)
        #[arg(long, value_name = "R", value_parser = parse_ceiling)]
        pub rate_up_to: Option<Rating>,
        /// Guesses after which a search is given up (default 1000000)
        #[arg(long, value_name = "N")]
        pub max_steps: Option<u64>,
        /// Write a .html, .md, .svg or .json report (repeatable)
        #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath, value_parser = PathBufValueParser::new().try_map(Report::of_document))]
        pub report: Vec<Report>,
    } and {
        /// How to read the inputs.
        pub input: InputOptions,
        /// How to use the machine.
        pub engine: EngineOptions,
    }
}

pub(super) enum Grouping {
    Splits(Splits),
    /// By the text of a role, which is in the column of this name.
    Column(Role, String),
}

pub(super) struct StatsPlan {
    pub inputs: InputPlan,
    pub grouping: Grouping,
    pub counts_distinct: bool,
    /// What counts as a leak, if leaks between groups are wanted.
    pub leak: Option<Match>,
    /// Whether `--match` asks for leaks, so that it is an error if there are no groups.
    pub insists_on_leaks: bool,
    pub kernel: Kernel,
    pub solver: Solver,
    pub rater: Option<Rater>,
    pub ceiling: Rating,
}

impl StatsOptions {
    pub(super) fn plan(&self, paths: &[PathBuf]) -> Result<StatsPlan> {
        self.validate()?;
        let splits = Splits::new(paths, &self.split, !self.no_splits)?;
        let mut inputs = self.input.plan(&splits.paths())?;
        // No figure needs the stored counts, and `--by` may want their column.
        inputs.hints.columns[Role::Clues] = Asked::Off;
        let (grouping, wants_leaks) = match &self.by {
            Some(column) => (
                Grouping::Column(bind_group("--by", column, &mut inputs.hints), column.clone()),
                self.distinct || self.matching.is_some() || column.eq_ignore_ascii_case("split"),
            ),
            None => (Grouping::Splits(splits), true),
        };
        let kernel = self.engine.kernel;
        let solver = Checks { max_steps: self.max_steps, ..Checks::default() }.solver(kernel);
        Ok(StatsPlan {
            inputs,
            grouping,
            counts_distinct: self.distinct,
            leak: wants_leaks.then(|| self.matching.unwrap_or_default()),
            insists_on_leaks: self.matching.is_some(),
            kernel,
            solver,
            rater: self.rate.then(|| Rater::new().solver(solver).scale(self.scale.unwrap_or_default())),
            ceiling: self.rate_up_to.unwrap_or(USUAL_CEILING).min(Rating::MAX),
        })
    }

    fn validate(&self) -> Result<()> {
        let solves = self.rate
            || self.distinct
            || self.input.solutions.is_some()
            || self.matching == Some(Match::Solution);
        if self.by.is_some() && !self.split.is_empty() {
            bail!("--by does not combine with --split; describe one split at a time");
        } else if self.scale.is_some() && !self.rate {
            bail!("--scale does nothing without --rate");
        } else if self.rate_up_to.is_some() && !self.rate {
            bail!("--rate-up-to does nothing without --rate");
        } else if self.max_steps.is_some() && !solves {
            bail!("--max-steps limits the solver, which only --rate, --distinct and --solutions use");
        }
        Ok(())
    }
}

impl StatsPlan {
    pub fn load(&self) -> Load {
        let may_have_splits = match &self.grouping {
            // Each record may bring a group of its own.
            Grouping::Column(..) => return Load::Verbose,
            Grouping::Splits(splits) => splits.may_exist(),
        };
        let compares = may_have_splits || self.counts_distinct;
        let solves = self.rater.is_some() || self.inputs.solutions.is_some();
        if compares || solves { Load::Searching } else { Load::Light }
    }
}
