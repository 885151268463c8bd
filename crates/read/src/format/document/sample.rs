//! The sample of a document, in the syntax and the size that explain it best.

use super::extract;
use crate::document::{Kind, Tree};
use crate::format::syntax::{self, Events};
use crate::format::text::SAMPLE_BYTES;
use crate::gap::PROSE;
use crate::gap::{Gap, Source};
use crate::hints::{Force, Hints};
use crate::infer::document::{Inference, spelling_of_tree};
use crate::infer::{Sample, Survey};
use crate::layout::Syntax;
use crate::majority;
use crate::problem::{Problem, ProblemKind, Result, bail};
use crate::record::{COMMON_SIZES, Schema, Spelling, rare_sizes};
use crate::source::{Feed, SharedFile};

/// The small sample is enough if it has this many records. With fewer, it may have cut the first one.
const ENOUGH_RECORDS: usize = 8;

pub(super) struct Guess {
    pub syntax: Syntax,
    /// What the scanner was told. It must be told the same to find the same values again.
    pub scanned_as: Spelling,
    pub tree: Tree,
    pub inference: Inference,
    pub schema: Schema,
}

/// One way to scan a sample, and what it finds.
struct Trial {
    syntax: Syntax,
    scanned_as: Spelling,
    tree: Tree,
    /// The spelling of most grids, and how many there are.
    spelling: Spelling,
    grids: usize,
    /// The error that ended the scan, if the sample is the whole text.
    fault: Option<Problem>,
}

/// Whether a syntax has more of a text's grids within it than outside.
pub(super) fn explains_grids(own: Syntax, start: &[u8]) -> bool {
    let hints = Hints::default();
    let trial = Trial::of(own, start, start.len() < SAMPLE_BYTES[0], &hints);
    let strays = trial.tree.remarks.iter().filter(|remark| remark.name == PROSE).count();
    // The signs of code are so sure that damaged grids count too.
    let found =
        if syntax::is_code(own) && trial.grids <= strays { trial.records(&hints) } else { trial.grids };
    found > 0 && found >= strays
}

/// `file` is the whole text and where that starts, if it can be read twice.
pub(super) fn guess(
    syntaxes: &[Syntax],
    feed: &mut Feed<'_>,
    file: Option<(&SharedFile, u64)>,
    hints: &Hints,
) -> Result<Guess> {
    let mut best = |nth: usize| {
        let start = feed.peek(0..SAMPLE_BYTES[nth]);
        let is_whole = start.len() < SAMPLE_BYTES[nth];
        (Trial::best(syntaxes.iter().map(|&own| Trial::of(own, start, is_whole, hints)), hints), is_whole)
    };
    let (small, is_whole) = best(0);
    // The grids may come only after much else, as after the other tables of a dump.
    if let Some(file) = file.filter(|_| small.grids == 0 && !is_whole)
        && let Some(late) = syntaxes.iter().find_map(|&own| Trial::of_first_grids(own, file, hints))
    {
        return late.into_guess(hints);
    }
    let is_enough =
        |Guess { inference, .. }: &Guess| inference.records >= ENOUGH_RECORDS && inference.is_settled;
    match small.into_guess(hints) {
        guess if is_whole || guess.as_ref().is_ok_and(is_enough) => guess,
        _ => best(1).0.into_guess(hints),
    }
}

impl Trial {
    fn scanned(syntax: Syntax, scanned_as: Spelling, start: &[u8], is_whole: bool, hints: &Hints) -> Trial {
        let mut events = Events::new(syntax::top(syntax), scanned_as, None);
        // The sample breaks off anywhere, and a real fault is met again when the whole is read.
        let text = &start[..memchr::memchr(0, start).unwrap_or(start.len())];
        let scanned = syntax::scan(syntax, Box::new(text), &mut events);
        let scanned = scanned.and_then(|()| if is_whole { Ok(()) } else { bail!("the sample ends") });
        let fault = events.finish(scanned).err();
        let (spelling, grids) = spelling_of_tree(&events.tree, hints, true).unwrap_or((scanned_as, 0));
        Trial { syntax, scanned_as, tree: events.tree, spelling, grids, fault: fault.filter(|_| is_whole) }
    }

    /// A scanner needs the size only to part grids that share a text. So it is asked again only if that is not 9×9.
    fn of(syntax: Syntax, start: &[u8], is_whole: bool, hints: &Hints) -> Trial {
        let scan = |spelling| Trial::scanned(syntax, spelling, start, is_whole, hints);
        let mut best = scan(Spelling::digits(hints.size.unwrap_or_default()));
        let has_passages = || {
            best.tree
                .root()
                .all()
                .any(|node| node.kind == Kind::Text && node.text().trim_ascii().contains(&b'\n'))
        };
        let may_hide_grids = syntax == Syntax::Markdown || (syntax != Syntax::Json && has_passages());
        if best.grids == 0 && hints.size.is_none() && may_hide_grids {
            let sizes =
                COMMON_SIZES.into_iter().chain(rare_sizes().filter(|_| start.len() <= SAMPLE_BYTES[0]));
            let others = sizes.filter(|&size| size != best.scanned_as.size).map(Spelling::digits).map(scan);
            best = others
                .max_by_key(|trial| trial.grids * trial.spelling.size.side())
                .filter(|trial| trial.grids > 0)
                .unwrap_or(best);
        }
        if best.spelling == best.scanned_as { best } else { scan(best.spelling) }
    }

    /// The first batch of a file that has a grid.
    fn of_first_grids(syntax: Syntax, (file, start): (&SharedFile, u64), hints: &Hints) -> Option<Trial> {
        let (scanned_as, mut found) = (Spelling::digits(hints.size.unwrap_or_default()), None);
        let consumer = &mut |tree: &Tree| {
            found = spelling_of_tree(tree, hints, false).map(|spelling| (tree.clone(), spelling));
            Ok(found.is_none())
        };
        let mut events = Events::new(syntax::top(syntax), scanned_as, Some(consumer));
        let scanned = syntax::scan(syntax, Box::new(file.reader(start)), &mut events);
        events.finish(scanned).ok();
        found.map(|(tree, (spelling, grids))| Trial {
            syntax,
            scanned_as: spelling,
            tree,
            spelling,
            grids,
            fault: None,
        })
    }

    /// The first that finds at least half as many records as the best finds whole grids.
    fn best(trials: impl Iterator<Item = Trial>, hints: &Hints) -> Trial {
        let mut trials: Vec<Trial> = trials.collect();
        let most = trials.iter().map(|trial| trial.grids).max().unwrap_or(0);
        let is_good = |trial: &Trial| {
            majority::is_at_least_half(trial.grids, most)
                || majority::is_at_least_half(trial.records(hints), most)
        };
        trials.swap_remove(trials.iter().position(is_good).unwrap_or(0))
    }

    fn infer(&self, hints: &Hints) -> Result<Inference> {
        Inference::of_sample(&self.tree, self.spelling, syntax::has_documents(self.syntax), hints)
    }

    fn records(&self, hints: &Hints) -> usize {
        self.infer(hints).map_or(self.grids, |inference| inference.records)
    }

    fn into_guess(self, hints: &Hints) -> Result<Guess> {
        match &self.fault {
            Some(fault) if self.grids == 0 && self.syntax == Syntax::Json => {
                bail!("{fault}, before any grid")
            }
            _ if self.grids == 0 && hints.force == Force::Tentative => bail!("the options do not fit"),
            _ => {}
        }
        let mut inference = self.infer(hints)?;
        let schema = match inference.schema() {
            Some(schema) => schema,
            // An empty list is a bank without records.
            None if self.syntax == Syntax::Json => {
                Survey::of_fields(vec![Sample::default()], hints).bare_schema(hints)?
            }
            // A killer Sudoku may have nothing but its cages.
            None => {
                let left_out = extract::try_on(&self.tree, &Schema::bare(self.spelling), &mut inference);
                let rules =
                    left_out.gaps.iter().find(|gap| matches!(gap, Gap::Rules(Source::Field(_), Some(_))));
                let cause = rules.map(|gap| format!(", and {}", gap.cause())).unwrap_or_default();
                return Err(Problem::new(ProblemKind::NoGrids, format!("{}{cause}", extract::NO_RECORDS)));
            }
        };
        Ok(Guess { syntax: self.syntax, scanned_as: self.scanned_as, tree: self.tree, inference, schema })
    }
}
