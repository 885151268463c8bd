//! What an audit is asked to do. The command line fills these same structs, so their comments are
//! also its help.

mod flags;
mod parse;
mod planning;
mod rating;

use std::path::PathBuf;

use clap::ValueHint;
use clap::builder::{PathBufValueParser, TypedValueParser};
use sudoku_audit_core::{Kernel, Rating, Scale, Size, Variant};

pub(crate) use self::flags::{Flags, HasFlags, one_of, options};
use self::parse::{SizeOrAny, parse_bytes, parse_delimiter, parse_kernel, parse_size_or_any};
pub use self::parse::{parse_bound, parse_box, parse_ceiling, parse_scale, parse_variant};
pub(crate) use self::parse::{parse_size, parse_threads};
use crate::choices::{Alphabet, Encoding, Format, Match, Symmetry};
use crate::plan::{Allowance, Grade, Label, Percent, Report};

options! {
    /// Everything that decides an audit's result. Start from the default and set fields.
    pub struct Options {} and {
        /// What to check, beyond the rules and whatever is stored beside each puzzle.
        pub checks: Checks,
        /// How to read the inputs.
        pub input: InputOptions,
        /// Which findings fail the audit.
        pub policy: Policy,
        /// How to use the machine.
        pub engine: EngineOptions,
        /// Which files to write.
        pub output: OutputOptions,
    }
}

options! {
    /// The checks that run only when asked for.
    #[command(next_help_heading = "Checks")]
    pub struct Checks {
        /// Require grids without blanks
        #[arg(long, hide_short_help = true)]
        pub complete: bool,
        /// Require a solution
        #[arg(long, hide_short_help = true)]
        pub solvable: bool,
        /// Require exactly one solution
        #[arg(long)]
        pub unique: bool,
        /// Require exactly one solution, and that no clue can go
        #[arg(long)]
        pub minimal: bool,
        /// Guesses after which a search is undecided (default 1000000)
        #[arg(long, value_name = "N", hide_short_help = true)]
        pub max_steps: Option<u64>,
        /// Report each record that matches an earlier one
        #[arg(long)]
        pub duplicates: bool,
        /// Report each record that matches one of this file, folder, index or quoted glob (repeatable)
        #[arg(long, value_name = "INPUT", value_hint = ValueHint::AnyPath)]
        pub against: Vec<PathBuf>,
        /// What counts as a match (default equivalent)
        #[arg(long = "match", value_name = "KIND", value_parser = one_of::<Match>())]
        pub matching: Option<Match>,
        /// Leave out reference records that cannot be compared, instead of stopping
        #[arg(long, hide_short_help = true)]
        pub allow_partial_reference: bool,
        /// Require a symmetric pattern of clues
        #[arg(long, value_name = "KIND", num_args = 0..=1, require_equals = true, default_missing_value = "any", hide_short_help = true, value_parser = one_of::<Symmetry>())]
        pub symmetric: Option<Symmetry>,
        /// Report each puzzle that is rated above this
        #[arg(long, value_name = "R", value_parser = parse_bound, help_heading = "Difficulty")]
        pub max_rating: Option<Rating>,
        /// Report each puzzle that is rated below this
        #[arg(long, value_name = "R", value_parser = parse_bound, help_heading = "Difficulty", hide_short_help = true)]
        pub min_rating: Option<Rating>,
        /// Check the ratings that are stored in this column
        #[arg(long, value_name = "COLUMN", help_heading = "Difficulty", hide_short_help = true)]
        pub rating_column: Option<String>,
        /// How far a stored rating may differ where the order of the steps matters (default 0.2)
        #[arg(long, value_name = "R", help_heading = "Difficulty", hide_short_help = true)]
        pub rating_tolerance: Option<f64>,
        /// Check the grades that are stored in this column, such as easy or hard
        #[arg(long, value_name = "COLUMN", help_heading = "Difficulty", hide_short_help = true)]
        pub grade_column: Option<String>,
        /// The ratings that a grade stands for; either end may be left out (repeatable)
        #[arg(long, value_name = "NAME=LOW..HIGH", help_heading = "Difficulty", hide_short_help = true)]
        pub grade: Vec<Grade>,
        /// The rating scale: se for Sudoku Explainer's (default), or exchange for the Sudoku Exchange bank's
        #[arg(long, value_name = "NAME", value_parser = parse_scale, help_heading = "Difficulty", hide_short_help = true)]
        pub scale: Option<Scale>,
    }
}

options! {
    /// Overrides for what is otherwise recognised from the content.
    #[command(next_help_heading = "Input")]
    pub struct InputOptions {
        /// The format, where it should not be recognised from the content
        #[arg(long, value_name = "NAME", hide_short_help = true, value_parser = one_of::<Format>())]
        pub format: Option<Format>,
        /// The column or JSON key of the puzzle, by name or number from 1
        #[arg(long, value_name = "COLUMN")]
        pub puzzle_column: Option<String>,
        /// The column of the stored solution, or `none`
        #[arg(long, value_name = "COLUMN")]
        pub solution_column: Option<String>,
        /// The column of the stored number of clues, or `none`
        #[arg(long, value_name = "COLUMN", hide_short_help = true)]
        pub clues_column: Option<String>,
        /// The column of each record's own name, or `none`
        #[arg(long, value_name = "COLUMN", hide_short_help = true)]
        pub id_column: Option<String>,
        /// Solutions or a model's replies, paired with the puzzles by id, or else by their order
        #[arg(long, value_name = "INPUT", value_hint = ValueHint::AnyPath)]
        pub solutions: Option<PathBuf>,
        /// Leave this column, key, list or table unchecked, with any rules that it states (repeatable)
        #[arg(long, value_name = "NAME", hide_short_help = true)]
        pub ignore: Vec<String>,
        /// The one table, view or sheet to read
        #[arg(long, value_name = "NAME", hide_short_help = true)]
        pub table: Option<String>,
        /// The cells to a side, as `--size N` gives them.
        #[arg(skip)]
        pub size: Option<Size>,
        /// Whether each record may have a size of its own, as with `--size any`.
        #[arg(skip)]
        pub any_size: bool,
        flag {
            /// The cells to a side, from 4 to 16; `any` lets each record have its own
            #[arg(id = "size", long, value_name = "N|any", value_parser = parse_size_or_any, hide_short_help = true)]
            size_or_any: Option<SizeOrAny> => with_size
        }
        /// The rows and columns of a box (default the squarest, and wider than high)
        #[arg(long = "box", value_name = "HxW", value_parser = parse_box, hide_short_help = true)]
        pub boxes: Option<(usize, usize)>,
        /// The column of each record's size, or `none`
        #[arg(long, value_name = "COLUMN", hide_short_help = true)]
        pub size_column: Option<String>,
        /// The column of each record's box shape, or `none`
        #[arg(long, value_name = "COLUMN", hide_short_help = true)]
        pub box_column: Option<String>,
        /// Further rules, such as x, hyper or anti-knight
        ///
        /// Give any of x, hyper, killer, anti-knight, anti-king, non-consecutive and disjoint-groups, with commas between them.
        #[arg(long, value_name = "NAME", value_parser = parse_variant)]
        pub variant: Option<Variant>,
        /// The column of each record's variant, or `none`
        #[arg(long, value_name = "COLUMN", hide_short_help = true)]
        pub variant_column: Option<String>,
        /// Jigsaw regions in place of boxes: one label for each cell
        #[arg(long, value_name = "MAP", hide_short_help = true)]
        pub regions: Option<String>,
        /// The column of each record's regions, or `none`
        #[arg(long, value_name = "COLUMN", hide_short_help = true)]
        pub regions_column: Option<String>,
        /// The column of each record's cages, as a list or as a map of labels, or `none`
        #[arg(long, value_name = "COLUMN", hide_short_help = true)]
        pub cages_column: Option<String>,
        /// The column of the sums that go with a map of cages, or `none`
        #[arg(long, value_name = "COLUMN", hide_short_help = true)]
        pub cage_sums_column: Option<String>,
        /// Whether the cells of cages count from 0 or from 1
        #[arg(long, value_name = "0|1", value_parser = clap::value_parser!(u8).range(0..=1), hide_short_help = true)]
        pub cage_base: Option<u8>,
        /// How cells are written
        #[arg(long, value_name = "NAME", hide_short_help = true, value_parser = one_of::<Alphabet>())]
        pub symbols: Option<Alphabet>,
        /// The delimiter: one character, `tab` or `space`
        #[arg(long, value_name = "CHAR", value_parser = parse_delimiter, hide_short_help = true)]
        pub delimiter: Option<u8>,
        /// Whether text starts with a header: yes or no
        #[arg(long, value_name = "YES|NO", value_parser = clap::builder::BoolishValueParser::new(), hide_possible_values = true, hide_short_help = true)]
        pub header: Option<bool>,
        /// The text encoding
        #[arg(long, value_name = "NAME", hide_short_help = true, value_parser = one_of::<Encoding>())]
        pub encoding: Option<Encoding>,
        /// Skip the files in folders and archives that match (repeatable)
        #[arg(long, value_name = "GLOB", hide_short_help = true)]
        pub exclude: Vec<String>,
        /// In folders and archives, read only the files that match (repeatable)
        #[arg(long, value_name = "GLOB", hide_short_help = true)]
        pub include: Vec<String>,
    }
}

fn with_size(options: InputOptions, given: Option<SizeOrAny>) -> InputOptions {
    match given {
        Some(SizeOrAny::Size(size)) => InputOptions { size: Some(size), ..options },
        Some(SizeOrAny::Any) => InputOptions { any_size: true, ..options },
        None => options,
    }
}

options! {
    /// Which findings fail an audit.
    #[command(next_help_heading = "Policy")]
    pub struct Policy {
        /// Let so many findings of a code pass, or so many per cent of the records (repeatable)
        #[arg(long, value_name = "CODE=N|P%")]
        pub allow: Vec<Allowance>,
        /// Fail on fewer records in all; 0 lets an empty input pass (default 1)
        #[arg(long, value_name = "N")]
        pub min_records: Option<u64>,
        /// Let the findings in this baseline pass
        #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
        pub baseline: Option<PathBuf>,
        /// Record each run, and fail if the data has shrunk or changed its layout
        #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
        pub history: Option<PathBuf>,
        /// With --history, the share of its records that a data set may lose (default 10%)
        #[arg(long, value_name = "P%", hide_short_help = true)]
        pub max_shrink: Option<Percent>,
        /// With --history, make this run the one that later runs are compared with
        #[arg(long, hide_short_help = true)]
        pub accept_changes: bool,
        /// Stop at the first finding beyond the policy
        #[arg(long, hide_short_help = true)]
        pub fail_fast: bool,
        /// Make any warning an error, with exit status 2
        #[arg(long)]
        pub strict: bool,
    }
}

options! {
    /// How to use the machine. None of this changes a result.
    #[command(next_help_heading = "Engine")]
    pub struct EngineOptions {
        /// Threads to use (default one for each core; at most 16 for each are started)
        #[arg(long, value_name = "N", value_parser = parse_threads)]
        pub threads: Option<usize>,
        /// The instruction set: auto, scalar, avx2, avx512 or neon
        #[arg(long, value_name = "NAME", default_value = "auto", value_parser = parse_kernel, hide_short_help = true)]
        pub kernel: Kernel,
        /// Whether to map files. If one shrinks meanwhile, the process gets a SIGBUS, so a library caller
        /// should opt in only for files that it controls.
        #[arg(long = "no-mmap", action = clap::ArgAction::SetFalse, help = "Read files instead of mapping them", long_help = None, hide_short_help = true)]
        pub mmap: bool,
        /// Memory for buffers and for matching, as in 512M (default a quarter of the machine's)
        #[arg(long, value_name = "SIZE", value_parser = parse_bytes, hide_short_help = true)]
        pub memory: Option<u64>,
        /// The size of the pieces that an input is cut into. Tests vary it to show that it changes no result.
        #[arg(long, hide = true, value_parser = parse_bytes)]
        #[doc(hidden)]
        pub chunk_size: Option<u64>,
    }
}

options! {
    /// The files that an audit writes. Each appears whole or not at all, and `-` is standard output.
    #[command(next_help_heading = "Output")]
    pub struct OutputOptions {
        /// Write every finding as JSON Lines; - is standard output
        #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
        pub findings: Option<PathBuf>,
        /// Write a .html, .md, .json, .xml or .prom report, or github:- (repeatable)
        #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath, value_parser = PathBufValueParser::new().try_map(Report::new))]
        pub report: Vec<Report>,
        /// Label the summary and every Prometheus sample (repeatable)
        #[arg(long, value_name = "KEY=VALUE", hide_short_help = true)]
        pub label: Vec<Label>,
        /// Write the records without a finding, in the format that the extension names; DIR/ gets a file for each input
        #[arg(long, value_name = "FILE", value_hint = ValueHint::AnyPath)]
        pub clean: Option<PathBuf>,
        /// Keep records whose only faults are a stored solution or clue count in --clean, with the right values
        #[arg(long)]
        pub fix: bool,
        /// With --fix, write the right values into the inputs themselves; no record is removed
        #[arg(long, hide_short_help = true)]
        pub in_place: bool,
        /// Write the other records, in the same way
        #[arg(long, value_name = "FILE", value_hint = ValueHint::AnyPath)]
        pub rejects: Option<PathBuf>,
        /// Record today's findings as a baseline
        #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath, hide_short_help = true)]
        pub write_baseline: Option<PathBuf>,
    }
}
