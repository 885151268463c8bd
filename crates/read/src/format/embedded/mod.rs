//! Grids inside other text: source code, SQL, YAML, Markdown and XML.
//!
//! A small scanner for each kind of syntax finds values and the frames around them, each with the nearest
//! name. It need not understand the language. The [`Gatherer`] makes records of them, in the same way for all.

mod aliases;
mod code;
mod collector;
mod ending;
mod gatherer;
mod item;
mod ledger;
mod list;
mod markdown;
mod passage;
mod roles;
mod signs;
mod source;
mod sql;
mod syntax;
mod tokens;
mod xml;
mod xml_copy;
mod xml_lists;
mod yaml;

use std::io::Read;
use std::ops::ControlFlow;

use sudoku_audit_core::Size;

use self::gatherer::Gatherer;
use self::ledger::{Ledger, TrialResult};
use self::source::Source;
use self::syntax::{Start, is_code};
use self::tokens::Dialect;
use super::copying::{Copying, Out};
use super::piece::{Body, Length};
use super::places::Shelf;
use super::reader::{Input, Opened, Reader, Request, Visit};
use super::reading::Reading;
use super::text::SAMPLE_BYTES;
use crate::choices::Format;
use crate::hints::{Force, Hints};
use crate::infer::{Sample, Survey, admit_late_roles, rivals_doubt};
use crate::layout::Syntax;
use crate::majority;
use crate::problem::{Result, bail};
use crate::record::{
    Assembler, Binding, COMMON_SIZES, Presence, Role, Schema, Spelling, assemble, rare_sizes,
};
use crate::source::{Found, SharedFile};
use crate::words::quoted;

/// A shorter text is tried in every size, which costs little.
const SHORT_TEXT: usize = 64 << 10;

pub(super) struct Embedded;

impl Reader for Embedded {
    fn name(&self) -> &'static str {
        "text"
    }

    fn reads(&self, format: Format) -> bool {
        matches!(format, Format::Embedded | Format::Xml)
    }

    /// Text with signs of a syntax is left to the other readers if its grids stand outside that syntax.
    fn sniff(&self, text: &[u8]) -> bool {
        let start = Start::of(text);
        let explains_grids = |syntax: Syntax| {
            let Guess { trial, grids, .. } = Guess::best(&[syntax], Excerpt::Start(text), &Hints::default());
            let found = if is_code(syntax) { trial.puzzles.len() } else { grids };
            found > 0 && found >= trial.strays
        };
        let is_own = |syntax: Syntax| {
            syntax == Syntax::Xml || (is_code(syntax) && !start.has_grid) || explains_grids(syntax)
        };
        start.syntaxes().into_iter().any(is_own)
    }

    fn open(
        &self,
        opened: Opened<'_>,
        request: Request<'_>,
        visit: &mut Visit<'_>,
    ) -> Result<ControlFlow<()>> {
        let (file, mut feed) = (opened.content.file().cloned(), opened.content.feed);
        let (guess, schema) = request.hints.apply(|hints| {
            let syntaxes = Start::of(feed.peek(0..SAMPLE_BYTES[0])).possible(hints)?;
            let mut guess = Guess::best(&syntaxes, Excerpt::Start(feed.peek(0..SAMPLE_BYTES[0])), hints);
            if guess.grids == 0 {
                let is_long = |file: &&SharedFile| file.len() > SAMPLE_BYTES[1] as u64;
                let excerpt = file
                    .as_ref()
                    .filter(is_long)
                    .map_or_else(|| Excerpt::Start(feed.peek(0..SAMPLE_BYTES[1])), Excerpt::File);
                guess = Guess::best(&syntaxes, excerpt, hints);
            }
            let schema = guess.schema(hints)?;
            Ok((guess, schema))
        })?;
        let Guess { syntax, trial, ledger, .. } = guess;
        let mut reading =
            Reading::new(if syntax == Syntax::Xml { Format::Xml } else { Format::Embedded }, schema);
        (reading.is_copyable, reading.has_keys) = (syntax == Syntax::Xml, trial.has_ids);
        (reading.syntax, reading.keys) =
            (Some(syntax).filter(|&syntax| syntax != Syntax::Xml), ledger.keys(&trial));
        let length = Length::of(&mut feed);
        let read = move |assembler: &mut Assembler<'_>| {
            // Where each puzzle has its solution beside it, none will follow in a list. The sample's last
            // puzzle is excused, since its solution may be cut off.
            let may_have_lists =
                ledger.hints.may_pair() && (trial.pairs == 0 || trial.pairs + 1 < trial.puzzles.len());
            let shelf = if may_have_lists { Shelf::if_needed(file.as_ref())? } else { None };
            let mut gatherer = Gatherer::new(ledger.informed(shelf), assembler);
            let scanned = scan(syntax, Box::new(feed), &mut gatherer);
            gatherer.finish(scanned)
        };
        Ok(visit(opened.origin, Found::Input(Input { reading, body: Body::sequential(length, read) })))
    }

    fn copy(&self, opened: Opened<'_>, copying: &mut Copying<'_>, out: Out<'_>) -> Result<()> {
        xml_copy::write(opened, copying, out)
    }
}

fn scan(syntax: Syntax, text: Box<dyn Read + '_>, gatherer: &mut Gatherer<'_, '_>) -> Result<()> {
    match syntax {
        Syntax::Xml => xml::scan(text, gatherer),
        Syntax::Code => code::scan(&mut Source::new(text), Dialect::Braces, gatherer),
        Syntax::Python => code::scan(&mut Source::new(text), Dialect::Python, gatherer),
        Syntax::Sql => sql::scan(&mut Source::new(text), Dialect::Sql, gatherer),
        Syntax::Mysql => sql::scan(&mut Source::new(text), Dialect::Mysql, gatherer),
        Syntax::List => list::scan(&mut Source::new(text), gatherer),
        Syntax::Yaml => yaml::scan(&mut Source::new(text), gatherer),
        Syntax::Markdown => markdown::scan(&mut Source::new(text), gatherer),
    }
}

/// What a trial may read. It stops once it has seen enough grids.
#[derive(Clone, Copy)]
enum Excerpt<'a> {
    Start(&'a [u8]),
    /// The grids may come only after much else, as after the other tables of a dump.
    File(&'a SharedFile),
}

/// One way to read a sample, and what it finds.
struct Guess {
    syntax: Syntax,
    spelling: Spelling,
    trial: TrialResult,
    ledger: Ledger,
    survey: Survey,
    /// How many of the trial's puzzles are whole grids.
    grids: usize,
}

impl Guess {
    fn of(syntax: Syntax, spelling: Spelling, sample: Excerpt<'_>, hints: &Hints) -> Guess {
        let mut found = None;
        let read = |assembler: &mut Assembler<'_>| {
            let mut gatherer = Gatherer::new(Ledger::new(hints), assembler);
            // The sample breaks off anywhere, and a real fault is met again when the whole is read.
            let text: Box<dyn Read> = match sample {
                Excerpt::Start(text) => Box::new(&text[..memchr::memchr(0, text).unwrap_or(text.len())]),
                Excerpt::File(file) => Box::new(file.reader(0)),
            };
            scan(syntax, text, &mut gatherer).ok();
            found = Some(gatherer.into_trial());
        };
        assemble(&Schema { ignored: hints.ignored.clone(), ..Schema::bare(spelling) }, read, &mut |_| {});
        let (trial, ledger) = found.expect("the sample has been read");
        let hints = Hints { size: Some(spelling.size), columns: Default::default(), ..hints.clone() };
        let survey = Survey::of_fields(vec![Sample::of(&trial.puzzles)], &hints);
        Guess { syntax, spelling, grids: survey.most_grids(), trial, ledger, survey }
    }

    /// The first syntax that finds at least half as many records as the best finds whole grids. Each
    /// syntax is read in the size whose whole grids have most rows.
    fn best(syntaxes: &[Syntax], sample: Excerpt<'_>, hints: &Hints) -> Guess {
        let guess = |syntax: Syntax, size: Size| {
            let first = Guess::of(syntax, Spelling::digits(size), sample, hints);
            let spelling = first.survey.spelling();
            if spelling == first.spelling { first } else { Guess::of(syntax, spelling, sample, hints) }
        };
        let rank = |guess: &Guess| guess.grids * guess.spelling.size.side();
        let in_any_size = |&syntax: &Syntax| {
            let likeliest = guess(syntax, hints.size.unwrap_or_default());
            let is_settled =
                hints.size.is_some() || majority::is_most(likeliest.grids, likeliest.trial.puzzles.len());
            // Where no value is a grid of some size, that size is not worth a scan. The rows of a 16×16 grid hide it, since
            // they pass for 4×4 grids. Among words, only a scan for a size shows its grids.
            let seen = likeliest.trial.sizes.clone();
            let is_open = syntax == Syntax::Markdown
                || (seen.is_empty() && !likeliest.trial.puzzles.is_empty())
                || matches!(sample, Excerpt::Start(text) if text.len() < SHORT_TEXT);
            let may_be = |size: Size| {
                is_open || seen.contains(&size) || (size == Size::Sixteen && seen.contains(&Size::Four))
            };
            let others = COMMON_SIZES
                .into_iter()
                .chain(rare_sizes())
                .filter(|&size| !is_settled && size != Size::Nine && may_be(size));
            others
                .map(|size| guess(syntax, size))
                .fold(likeliest, |best, next| std::cmp::max_by_key(next, best, rank))
        };
        let mut guesses: Vec<Guess> = syntaxes.iter().map(in_any_size).collect();
        let most = guesses.iter().map(|guess| guess.grids).max().unwrap_or(0);
        guesses.swap_remove(
            guesses
                .iter()
                .position(|guess| majority::is_at_least_half(guess.trial.puzzles.len(), most))
                .unwrap_or(0),
        )
    }

    fn schema(&self, hints: &Hints) -> Result<Schema> {
        if hints.force == Force::OnTrial && self.grids == 0 {
            bail!("the options do not fit");
        }
        // Beside solutions, puzzles are records however ruined.
        let format = hints.format.or((self.trial.pairs > 0).then_some(Format::Embedded));
        let mut schema =
            Schema { has_lists: true, ..self.survey.bare_schema(&Hints { format, ..hints.clone() })? };
        admit_late_roles(&mut schema, &Hints { columns: Default::default(), ..hints.clone() });
        for binding in schema.bindings.iter_mut().filter(|binding| {
            self.trial.has_tag[binding.role] || (binding.role == Role::Variant && self.trial.has_variants)
        }) {
            binding.presence = Presence::Optional;
        }
        for role in Role::LABELS {
            let named = |name: &str| Binding {
                name: name.to_owned(),
                is_named: true,
                ..Binding::unnamed(role, Presence::Required)
            };
            schema.bindings.extend(hints.columns[role].column().map(named));
        }
        for role in [Role::Size, Role::Boxes] {
            if hints.columns[role].column().is_some()
                || majority::is_most(self.trial.fitting[role], self.trial.puzzles.len())
            {
                schema.bindings.push(Binding::unnamed(role, Presence::Optional));
            }
        }
        schema.is_any_size |= schema.stores(Role::Size) && hints.allows_own_sizes();
        if let Some(rivals) = self.ledger.rivals().filter(|_| hints.columns[hints.sought].column().is_none())
        {
            return Err(rivals_doubt(
                hints.sought,
                rivals.into_iter().map(|name| (quoted(name.as_bytes()), name)),
            ));
        }
        let TrialResult { puzzles, pairs, lone_solutions, .. } = &self.trial;
        let has_lone_solutions = *lone_solutions > 0 && hints.may_pair();
        if has_lone_solutions
            && *lone_solutions == puzzles.len()
            && hints.columns[Role::Puzzle].column().is_none()
        {
            (schema.is_solution_alone, schema.bindings[0].name) = (true, Role::Solution.name().to_owned());
        }
        let is_in_prose = schema.puzzle().is_in_prose;
        if let Some(solution) = schema.bindings.iter_mut().find(|binding| binding.role == Role::Solution) {
            solution.is_in_prose = is_in_prose;
            if *pairs > 0 || (has_lone_solutions && !schema.is_solution_alone) {
                solution.presence = Presence::Optional;
            }
        }
        Ok(schema)
    }
}
