//! `show`: the full verdict on one grid, drawn.

mod find;

use std::path::PathBuf;
use std::sync::Arc;

use clap::{ColorChoice, ValueHint};
use indicatif::ProgressBar;
use sudoku_audit_core::{Batch, Count, Geometry, Grid, Kernel, Rater, Scale, Size, Unrated};

use self::find::find;
use crate::check::{Evaluator, text_of};
use crate::infer::spelling_of;
use crate::options::{Checks, Flags, InputOptions, parse_scale};
use crate::output::terminal::{BAD, Console, GOOD};
use crate::output::{Board, draw};
use crate::plan::CheckPlan;
use crate::problem::Result;
use crate::record::{self, Assembler, Likeness, Position, Records, Rules, Schema, assemble, likeness};
use crate::results::code::{Code, Codes};
use crate::results::summary::Status;
use crate::stated::Stated;
use crate::watch::Watch;
use crate::words::{counted, joined};

const EXAMPLES: &str = "\
Examples:
  sudoku-audit show 1..4.4..2..3..2.
  sudoku-audit show bank.csv --record 1042 --unique
  sudoku-audit show bank.csv --id 1035 --steps

The exit status is 1 if `check` with the same options would fail the record.";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    /// A grid, or an input that holds it
    #[arg(value_name = "GRID|INPUT", allow_hyphen_values = true, value_hint = ValueHint::AnyPath)]
    subject: PathBuf,
    /// The record of the input, from 1
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    record: Option<u64>,
    /// The first record of the input that has this id
    #[arg(long, value_name = "ID", conflicts_with = "record", allow_hyphen_values = true)]
    id: Option<String>,
    /// Require exactly one solution, and draw two if there are more
    #[arg(long)]
    unique: bool,
    /// Require that too, and that no clue can go
    #[arg(long)]
    minimal: bool,
    /// Walk through the solution, step by step
    #[arg(long)]
    steps: bool,
    /// The rating scale: se for Sudoku Explainer's (default), or exchange for the Sudoku Exchange bank's
    #[arg(long, value_name = "NAME", value_parser = parse_scale)]
    scale: Option<Scale>,
    /// Guesses after which a search is undecided (default 1000000)
    #[arg(long, value_name = "N")]
    max_steps: Option<u64>,
    /// When to use colour
    #[arg(long, value_name = "WHEN", default_value = "auto")]
    color: ColorChoice,
    #[command(flatten)]
    input: Flags<InputOptions>,
}

pub(super) fn run(args: Args, watch: &Arc<Watch>) -> Result<Status> {
    super::stdio::set_color(args.color);
    let checks =
        Checks { minimal: true, max_steps: args.max_steps, ..Checks::default() }.plan(Kernel::best());
    let rater = Rater::new().solver(checks.solver).scale(args.scale.unwrap_or_default());
    let hints = args.input.hints()?;
    let asked =
        Checks { unique: args.unique, minimal: args.minimal, ..Checks::default() }.plan(checks.kernel);
    let inquiry = &Inquiry {
        asked: Evaluator::new(asked),
        checks,
        rules: hints.rules.clone(),
        rater,
        has_steps: args.steps,
    };
    let subject = args.subject.as_os_str().as_encoded_bytes();
    let is_literal = args.record.is_none()
        && args.id.is_none()
        && !args.subject.exists()
        && likeness(subject, Size::Nine) > Likeness::Unlike;
    let Description { text, status } = if is_literal {
        let (spelling, _) = spelling_of(&[subject.to_vec()], &hints);
        let schema = Schema::bare(spelling);
        inquiry.rules.ensure_possible(&schema)?;
        describe_alone(&schema, |assembler| assembler.grid(Position::NONE, subject), Stated::NOTHING, inquiry)
    } else {
        find(&args, inquiry, watch)?
    };
    let mut console = Console::new(false, 0, ProgressBar::hidden());
    console.print(&text);
    console.finish().map(|()| status)
}

/// What is printed for a record, and the exit status that it gives.
struct Description {
    text: String,
    status: Status,
}

/// What is asked about a record.
struct Inquiry {
    /// Every check, so that the last line can say whether the puzzle is unique and minimal.
    checks: CheckPlan,
    /// The checks that were asked for. Only their findings are drawn and fail the record.
    asked: Evaluator,
    rules: Rules,
    rater: Rater,
    has_steps: bool,
}

impl Inquiry {
    fn rating(&self, grids: Batch<'_>) -> Option<String> {
        let difficulty = self.rater.rate_batch(grids)[0].ok().filter(|rated| rated.rating.tenths() > 0)?;
        let technique = difficulty.technique.map_or(String::new(), |technique| format!(" ({technique})"));
        Some(format!("rated {}{technique}", difficulty.rating))
    }

    fn steps(&self, puzzle: &Grid) -> Result<String, Unrated> {
        let walk = self.rater.walk(puzzle)?;
        let mut text = String::new();
        for (number, step) in (1..).zip(&walk.steps) {
            let style = if Some(step) == walk.hardest() { BAD } else { Default::default() };
            text += &format!("{number:>3}. {style}{} {}:{style:#} {step}\n", step.rating(), step.technique());
        }
        if !walk.grid.is_complete() {
            let position = Board::new("position", &walk.grid.to_string(), &puzzle.to_string(), &[], None);
            text += &format!(
                "\n{}No technique that the rater knows helps from here.\n",
                draw(position.as_slice())
            );
        }
        Ok(text + "\n")
    }
}

/// Describes a record in a batch of its own, so that the slow checks run on no other.
fn describe_alone(
    schema: &Schema,
    add: impl FnOnce(&mut Assembler<'_>),
    stated: Stated,
    inquiry: &Inquiry,
) -> Description {
    let mut described = Description { text: String::new(), status: Status::Error };
    assemble(schema, add, &mut |records| {
        described =
            inquiry.rules.with(stated).apply(Kernel::best(), records, |records| describe(records, inquiry))
    });
    described
}

/// Says all there is to say of a batch's first record.
fn describe(records: &Records<'_>, inquiry: &Inquiry) -> Description {
    let evaluator = Evaluator::new(inquiry.checks.clone());
    let mut assessment = evaluator.assess(records);
    let asked = inquiry.asked.codes(|_| true) | Code::CopyMismatch.when(true);
    assessment.excuse_unchecked_rules(records);
    let faults: Vec<(usize, Code)> =
        assessment.codes[0].iter().filter(|&code| asked.contains(code)).map(|code| (0, code)).collect();
    let mut text = String::new();
    let mut status = if faults.is_empty() { Status::Pass } else { Status::Fail };
    for (&(_, code), (message, evidence)) in
        faults.iter().zip(evaluator.explain(records, &assessment, &faults))
    {
        text += &format!("{}{BAD}{code}:{BAD:#} {message}\n\n", draw(&Board::of(code, &evidence)));
    }
    let grids = records.puzzles.grids;
    if records.stated(0).is_unchecked() {
        status = Status::Error;
        let puzzle = grids.grid(0).ok().map(|puzzle| text_of(&puzzle, records.schema.spelling.symbols()));
        let board = puzzle.and_then(|puzzle| Board::new("puzzle", &puzzle, &puzzle, &[], None));
        text += &draw(board.as_slice());
        text += &format!(
            "{BAD}not checked:{BAD:#} the record has rules that cannot be checked; `check` names them\n"
        );
    } else if let Some((puzzle, geometry)) = grids.grid(0).ok().zip(grids.geometry(0)) {
        let answer = inquiry.checks.solver.solve_batch(grids).remove(0);
        let as_text = |grid: &Grid| text_of(grid, records.schema.spelling.symbols());
        let shows_solution = answer.count.is_unique() && !puzzle.is_complete();
        let solution = if shows_solution { answer.solutions.first() } else { None };
        // A puzzle with faults is drawn above already.
        let boards = [("puzzle", faults.is_empty().then_some(&puzzle)), ("solution", solution)];
        let board = |(caption, grid): (_, Option<&Grid>)| {
            Board::new(caption, &as_text(grid?), &as_text(&puzzle), &[], Some(&geometry))
        };
        text += &draw(&Vec::from_iter(boards.into_iter().filter_map(board)));
        if inquiry.has_steps {
            let steps = if geometry.is_classic() { inquiry.steps(&puzzle) } else { Err(Unrated::Variant) };
            if matches!(steps, Err(Unrated::Size(_) | Unrated::Variant)) {
                status = Status::Error;
            }
            text += &steps.unwrap_or_else(|why| format!("There are no steps: {why}.\n\n"));
        }
        let facts = facts(&puzzle, &geometry, assessment.codes[0], answer.count).chain(inquiry.rating(grids));
        let (style, verdict) = if faults.is_empty() { (GOOD, "valid") } else { (BAD, "fails") };
        let lead = if faults.is_empty() { "" } else { "the faults are listed above. The grid has " };
        text += &format!("{style}{verdict}:{style:#} {lead}{}\n", joined(facts, ", "));
    }
    Description { text: text.trim_end().to_owned() + "\n", status }
}

/// What is true of a grid that has these codes under every check.
fn facts(puzzle: &Grid, geometry: &Geometry, codes: Codes, count: Count) -> impl Iterator<Item = String> {
    let solutions = match count {
        _ if codes.contains(Code::Conflict) => "",
        _ if puzzle.is_complete() => "complete",
        Count::Exactly(0) => "no solution",
        Count::Exactly(1) if codes.contains(Code::NotMinimal) => "a unique solution, not minimal",
        Count::Exactly(1) if codes.contains(Code::Undecided) => "a unique solution",
        Count::Exactly(1) => "a unique solution, minimal",
        Count::Undecided => "its solutions are undecided",
        _ => "several solutions",
    };
    let conflicts = if codes.contains(Code::Conflict) { "" } else { "no conflicts" };
    let facts = [
        geometry.cages().map(|cages| counted(cages.len() as u64, "cage")).unwrap_or_default(),
        counted(puzzle.clues() as u64, "clue"),
        record::describe(geometry),
        conflicts.to_owned(),
        solutions.to_owned(),
    ];
    facts.into_iter().filter(|fact| !fact.is_empty())
}
