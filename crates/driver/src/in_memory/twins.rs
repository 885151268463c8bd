//! Duplicates and overlap among rows, by the keys and the matcher that serve files.

use sudoku_audit_core::Solver;

use super::batches::Batches;
use super::grids::Grids;
use crate::canonical_keys::has_class;
use crate::choices::{Match, name_of};
use crate::engine::{Engine, Load, Task};
use crate::matching::{Key, Keys, Matched, Matcher};
use crate::options::Checks;
use crate::problem::{Result, bail};
use crate::results::code::{Code, Codes};
use crate::words::counted;

/// The rows that match an earlier one, or one of the reference set.
#[derive(Default)]
pub(super) struct Twins {
    kind: Match,
    /// Ordinals count through the reference set, which has this many rows, and then the audited ones.
    references: u64,
    matched: Vec<Matched>,
    pub warnings: Vec<String>,
}

pub(super) fn ensure_comparable(grids: &Grids<'_>, kind: Match) -> Result<()> {
    if grids.known.rules.shared(&grids.known.schema).is_some_and(|geometry| !has_class(&geometry))
        && kind != Match::Exact
    {
        bail!("match=\"{}\" cannot compare {} grids; use match=\"exact\"", name_of(kind), grids.size());
    }
    Ok(())
}

impl Twins {
    pub fn find(
        batches: Batches<'_>,
        checks: &Checks,
        solver: Solver,
        puzzles: &Grids<'_>,
        reference: Option<&Grids<'_>>,
    ) -> Result<Twins> {
        let kind = checks.matching.unwrap_or_default();
        ensure_comparable(puzzles, kind)?;
        let engine = Engine::new(batches.machine, Load::Light, batches.watch);
        let matcher = Matcher::new(engine.memory());
        let mut feeder = Feeder { batches, keys: Keys { kind, solver }, matcher, ordinal: 0 };
        let warnings = match reference {
            Some(reference) => feeder.add_reference(reference, puzzles, checks.allow_partial_reference)?,
            None => Vec::new(),
        };
        let references = feeder.ordinal;
        feeder.add(puzzles, |_| Ok(()))?;
        let mut sorted = feeder.matcher.resolve(&engine, references, checks.duplicates)?;
        let matched = std::iter::from_fn(|| sorted.next_before(u64::MAX).transpose());
        Ok(Twins { kind, references, matched: matched.collect::<Result<_>>()?, warnings })
    }

    /// Each row that has a twin, with its codes.
    pub fn codes(&self) -> impl Iterator<Item = (usize, Codes)> {
        self.matched.iter().map(|matched| ((matched.ordinal - self.references) as usize, matched.codes()))
    }

    /// The findings that name the twins of a row.
    pub fn explain(&self, row: usize) -> impl Iterator<Item = (Code, String)> {
        let at = self.matched.binary_search_by_key(&(self.references + row as u64), |found| found.ordinal);
        let matched = at.ok().map(|at| self.matched[at]);
        let relation = self.kind.relation();
        let duplicate = |ordinal| (Code::Duplicate, format!("{relation} row {}", ordinal - self.references));
        let overlap = |row| (Code::Overlap, format!("{relation} row {row} of the reference set"));
        let earlier = matched.and_then(|matched| matched.earlier()).map(duplicate);
        earlier.into_iter().chain(matched.and_then(|matched| matched.reference()).map(overlap))
    }
}

/// Puts the keys of one column after another into the matcher.
struct Feeder<'a> {
    batches: Batches<'a>,
    keys: Keys,
    matcher: Matcher,
    /// The rows so far, through all columns.
    ordinal: u64,
}

impl Feeder<'_> {
    /// `on_gap` gets the ordinal of each row that cannot be compared.
    fn add(&mut self, grids: &Grids<'_>, mut on_gap: impl FnMut(u64) -> Result<()> + Send) -> Result<()> {
        let Feeder { batches, keys, matcher, ordinal } = self;
        let load = if keys.kind == Match::Exact { Load::Light } else { Load::Searching };
        let take = |rows, out: &mut Vec<Key>| {
            grids.with_records(None, rows, batches.machine.kernel, |records| keys.take(out, records));
        };
        batches.for_each(grids.rows.count(), load, take, |keys| {
            for key in keys {
                match key == Key::NONE {
                    true => on_gap(*ordinal)?,
                    false => matcher.insert(key, *ordinal)?,
                }
                *ordinal += 1;
            }
            Ok(())
        })
    }

    /// A row that cannot be compared could hide a leak, so it is an error, or a warning if `allows_gaps`.
    fn add_reference(
        &mut self,
        reference: &Grids<'_>,
        puzzles: &Grids<'_>,
        allows_gaps: bool,
    ) -> Result<Vec<String>> {
        let kind = self.keys.kind;
        let mut gaps = 0;
        let mut warnings = Vec::new();
        let has_rows = |grids: &Grids<'_>| grids.rows.count() > 0;
        if has_rows(reference) && has_rows(puzzles) && reference.size() != puzzles.size() {
            bail!("against: the reference set has no {} grids to compare with", puzzles.size());
        }
        self.add(reference, |row| {
            if !allows_gaps {
                let also = if kind == Match::Solution { ", or has no unique solution" } else { "" };
                bail!(
                    "against: row {row} cannot be compared: it is malformed or breaks a rule{also}; \
                     allow_partial_reference=True leaves such rows out"
                );
            }
            gaps += 1;
            Ok(())
        })?;
        if gaps == self.ordinal {
            bail!("against: the reference set has no rows that can be compared");
        }
        if gaps > 0 {
            warnings.push(format!("{} of the reference set could not be compared", counted(gaps, "row")));
        }
        if reference.known.schema.seems_solved
            && !puzzles.known.schema.seems_solved
            && kind != Match::Solution
        {
            let warning =
                "the reference set holds solved grids, which a puzzle matches only with match=\"solution\"";
            warnings.push(warning.to_owned());
        }
        Ok(warnings)
    }
}
