//! What an audit is asked to do. The command line fills these same structs, so their comments are
//! also its help.

use std::path::PathBuf;

use clap::{Args, ValueEnum, ValueHint};
use sudoku_audit_core::{Kernel, Size, Solver};

use crate::code::{Code, Codes};
use crate::policy::Allowance;
use crate::problem::{Result, bail};
use crate::words::joined;

/// Everything that decides an audit's result. Start from the default and set fields.
#[derive(Args, Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// What to check, beyond the rules and whatever is stored beside each puzzle.
    #[command(flatten)]
    pub checks: Checks,
    /// How to read the inputs.
    #[command(flatten)]
    pub input: InputOptions,
    /// Which findings fail the audit.
    #[command(flatten)]
    pub policy: Policy,
    /// How to use the machine.
    #[command(flatten)]
    pub engine: EngineOptions,
}

/// The checks that run only when asked for.
#[derive(Args, Clone, Debug, Default)]
#[command(next_help_heading = "Checks")]
#[non_exhaustive]
pub struct Checks {
    /// Require grids without blanks
    #[arg(long)]
    pub complete: bool,
    /// Require a solution
    #[arg(long)]
    pub solvable: bool,
    /// Require exactly one solution
    #[arg(long)]
    pub unique: bool,
    /// Require exactly one solution, and that no clue can go
    #[arg(long)]
    pub minimal: bool,
    /// Guesses after which a search is undecided (default 1000000)
    #[arg(long, value_name = "N")]
    pub max_steps: Option<u64>,
    /// Report each record that matches an earlier one
    #[arg(long)]
    pub duplicates: bool,
    /// Report each record that matches one of this reference set (repeatable)
    #[arg(long, value_name = "INPUT", value_hint = ValueHint::AnyPath)]
    pub against: Vec<PathBuf>,
    /// What counts as a match (default equivalent)
    #[arg(long = "match", value_name = "KIND")]
    pub matching: Option<Match>,
    /// Leave out reference records that cannot be compared, instead of stopping
    #[arg(long)]
    pub allow_partial_reference: bool,
}

/// When two records are the same.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, ValueEnum)]
#[non_exhaustive]
pub enum Match {
    /// The same cells
    Exact,
    /// The same after relabelling, transposing and permuting
    #[default]
    Equivalent,
    /// Equivalent solutions
    Solution,
}

/// Overrides for what is otherwise recognised from the content.
#[derive(Args, Clone, Debug, Default)]
#[command(next_help_heading = "Input")]
#[non_exhaustive]
pub struct InputOptions {
    /// The format, where it should not be recognised from the content
    #[arg(long, value_name = "NAME")]
    pub format: Option<Format>,
    /// The column or JSON key of the puzzle, by name or number from 1
    #[arg(long, value_name = "COLUMN")]
    pub puzzle_column: Option<String>,
    /// The column of the stored solution, or `none`
    #[arg(long, value_name = "COLUMN")]
    pub solution_column: Option<String>,
    /// The column of the stored number of clues, or `none`
    #[arg(long, value_name = "COLUMN")]
    pub clues_column: Option<String>,
    /// Solutions or predictions, paired with the puzzles record by record
    #[arg(long, value_name = "INPUT", value_hint = ValueHint::AnyPath)]
    pub solutions: Option<PathBuf>,
    /// The one SQLite table to read
    #[arg(long, value_name = "NAME")]
    pub table: Option<String>,
    /// The cells to a side: 4, 6, 9 or 16
    #[arg(long, value_name = "N", value_parser = parse_size)]
    pub size: Option<Size>,
    /// How cells are written
    #[arg(long, value_name = "NAME")]
    pub symbols: Option<Alphabet>,
    /// The delimiter: one character, `tab` or `space`
    #[arg(long, value_name = "CHAR", value_parser = parse_delimiter)]
    pub delimiter: Option<u8>,
    /// Whether text starts with a header: yes or no
    #[arg(long, value_name = "YES|NO", value_parser = clap::builder::BoolishValueParser::new(), hide_possible_values = true)]
    pub header: Option<bool>,
    /// The text encoding
    #[arg(long, value_name = "NAME")]
    pub encoding: Option<Encoding>,
    /// Skip the files in folders and archives that match (repeatable)
    #[arg(long, value_name = "GLOB")]
    pub exclude: Vec<String>,
}

/// How records are laid out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum, serde::Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Format {
    /// One grid at the start of each line
    Lines,
    /// Delimited text, with any delimiter
    #[value(alias = "tsv")]
    Csv,
    /// One row of a grid on each line
    Grids,
    /// JSON
    Json,
    /// JSON Lines
    #[value(alias = "ndjson")]
    Jsonl,
    /// OpenSudoku XML
    Xml,
    /// A NumPy array
    Npy,
    /// Parquet
    Parquet,
    /// A SQLite database
    Sqlite,
}

/// How cells are written.
#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
#[non_exhaustive]
pub enum Alphabet {
    /// 1-9 and A-G, where 0 is a blank
    #[value(alias = "1-9A-G")]
    Digits,
    /// 0-9 and A-F, where 0 is a value
    #[value(alias = "0-9A-F")]
    Hex,
    /// NumPy values that are one too high, where 1 is a blank
    PlusOne,
}

/// A text encoding.
#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
#[non_exhaustive]
pub enum Encoding {
    /// UTF-8 or Latin-1, in which grids are the same bytes
    #[value(name = "utf-8", alias = "latin-1")]
    Utf8,
    /// UTF-16, little-endian
    #[value(name = "utf-16le")]
    Utf16Le,
    /// UTF-16, big-endian
    #[value(name = "utf-16be")]
    Utf16Be,
}

/// Which findings fail an audit.
#[derive(Args, Clone, Debug, Default)]
#[command(next_help_heading = "Policy")]
#[non_exhaustive]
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
    /// Stop at the first finding beyond the policy
    #[arg(long)]
    pub fail_fast: bool,
}

/// How to use the machine. None of this changes a result.
#[derive(Args, Clone, Debug, Default)]
#[command(next_help_heading = "Engine")]
#[non_exhaustive]
pub struct EngineOptions {
    /// Threads to use (default one for each core)
    #[arg(long, value_name = "N", value_parser = parse_threads)]
    pub threads: Option<usize>,
    /// The instruction set: auto, scalar, avx2, avx512 or neon
    #[arg(long, value_name = "NAME", default_value = "auto", value_parser = parse_kernel)]
    pub kernel: Kernel,
    /// Whether to map files. If one shrinks meanwhile, the process gets a SIGBUS, so a library caller
    /// should opt in only for files that it controls.
    #[arg(long = "no-mmap", action = clap::ArgAction::SetFalse, help = "Read files instead of mapping them", long_help = None)]
    pub mmap: bool,
    /// Memory for buffers and the duplicate index, as in 512M (default a quarter of the machine's)
    #[arg(long, value_name = "SIZE", value_parser = parse_bytes)]
    pub memory: Option<u64>,
    /// For tests, which show that it changes nothing.
    #[arg(long, hide = true, value_parser = parse_bytes)]
    #[doc(hidden)]
    pub chunk_size: Option<u64>,
}

impl Checks {
    pub(crate) fn match_kind(&self) -> Option<Match> {
        (self.duplicates || !self.against.is_empty()).then(|| self.matching.unwrap_or_default())
    }

    pub(crate) fn solver(&self, kernel: Kernel) -> Solver {
        Solver::new().kernel(kernel).max_steps(self.max_steps.unwrap_or(Solver::DEFAULT_MAX_STEPS))
    }

    /// The codes that any input is checked for. Those about stored values depend on the input.
    pub(crate) fn codes(&self) -> Codes {
        let unique = self.unique || self.minimal;
        let by_solution = self.match_kind() == Some(Match::Solution);
        Code::Malformed.when(true)
            | Code::Conflict.when(true)
            | Code::Incomplete.when(self.complete)
            | Code::Unsolvable.when(self.solvable || unique)
            | Code::MultipleSolutions.when(unique)
            | Code::NotMinimal.when(self.minimal)
            | Code::Undecided.when(self.solvable || unique || by_solution)
            | Code::Duplicate.when(self.duplicates)
            | Code::Overlap.when(!self.against.is_empty())
            | Code::NotCompared.when(by_solution)
    }

    /// Refuses options that would do nothing.
    pub(crate) fn validate(&self) -> Result<()> {
        if self.matching.is_some() && self.match_kind().is_none() {
            bail!("--match has nothing to match; add --duplicates or --against");
        }
        if self.allow_partial_reference && self.against.is_empty() {
            bail!("--allow-partial-reference needs --against");
        }
        if self.max_steps.is_some() && !self.codes().contains(Code::Undecided) {
            bail!("--max-steps limits the solver, which no check uses; add --solvable or --unique");
        }
        Ok(())
    }
}

fn parse_size(text: &str) -> Result<Size, String> {
    text.parse().ok().and_then(Size::from_side).ok_or_else(|| "the sizes are 4, 6, 9 and 16".to_owned())
}

pub(crate) fn parse_threads(text: &str) -> Result<usize, String> {
    text.parse()
        .ok()
        .filter(|threads| (1..=1024).contains(threads))
        .ok_or_else(|| "give a number from 1 to 1024".to_owned())
}

fn parse_delimiter(text: &str) -> Result<u8, String> {
    match text.as_bytes() {
        b"tab" | b"\\t" | b"\t" => Ok(b'\t'),
        b"space" | b" " => Ok(b' '),
        &[byte] if byte.is_ascii_punctuation() && !b"\".-_*?".contains(&byte) => Ok(byte),
        _ => Err("give `tab`, `space`, or one punctuation mark that is not a quote or a blank".to_owned()),
    }
}

fn parse_kernel(name: &str) -> Result<Kernel, String> {
    let kernel = if name == "auto" { Some(Kernel::best()) } else { Kernel::named(name) };
    kernel.ok_or_else(|| {
        format!("this CPU supports only auto, {}", joined(Kernel::available().map(Kernel::name), ", "))
    })
}

fn parse_bytes(text: &str) -> Result<u64, String> {
    let upper = text.to_ascii_uppercase();
    let (number, unit) = upper.split_at(upper.find(char::is_alphabetic).unwrap_or(upper.len()));
    let unit = unit.strip_suffix("IB").or_else(|| unit.strip_suffix('B')).unwrap_or(unit);
    match (number.trim().parse::<f64>(), ["", "K", "M", "G", "T"].iter().position(|&known| known == unit)) {
        (Ok(number), Some(power)) if number * 1024f64.powi(power as i32) >= 1.0 => {
            Ok((number * 1024f64.powi(power as i32)) as u64)
        }
        _ => Err("give a size such as 512M or 2G".to_owned()),
    }
}

/// The name by which the command line knows a value.
pub(crate) fn name_of(value: impl ValueEnum) -> String {
    value.to_possible_value().map(|value| value.get_name().to_owned()).unwrap_or_default()
}
