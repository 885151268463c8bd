//! The passes of a split. Without strata one is enough. With them, a first pass deals the records and a second writes them.

use std::ops::ControlFlow;
use std::sync::Arc;

use sudoku_audit_core::Rater;
use xxhash_rust::xxh3::xxh3_64;

use super::deal::{Lottery, StratifiedDeal};
use crate::canonical_keys::{compared, has_class};
use crate::check::refusal_among;
use crate::choices::Match;
use crate::clean::{RecordFiles, SortedPiece, Sorter};
use crate::engine::{Inputs, Merge, Task};
use crate::format::Reading;
use crate::gap::Effect;
use crate::matching::{Key, Keys, ensure_comparable};
use crate::problem::{Problem, Result, bail, problem};
use crate::rater::Raters;
use crate::record::{Extent, Records, Role, cells};
use crate::results::finding::Origin;

/// What puts a record into its stratum.
pub(super) enum Strata {
    Rating(Rater, Arc<Raters>),
    /// The text of this role.
    Column(Role),
}

pub(super) struct SplitTask<'a> {
    /// `None` once the records have been dealt.
    pub keys: Option<&'a Keys>,
    pub strata: Option<&'a Strata>,
    /// Present if each record can be dealt by itself, and so on any thread.
    pub lottery: Option<&'a Lottery>,
    /// Present if the records are to be written.
    pub sorter: Option<Arc<Sorter>>,
}

/// Why a record has no key, and what to do about it.
fn why_incomparable(records: &Records<'_>, index: usize, kind: Match) -> String {
    let verdict = records.puzzles.verdicts[index];
    let by_solution = kind == Match::Solution;
    let why = match records.puzzles.grids.geometry(index) {
        _ if verdict.is_malformed() => "it is malformed",
        _ if !verdict.is_valid() => "it breaks a rule",
        Some(geometry) if !has_class(&compared(&geometry, by_solution)) => {
            return format!("it is a {} grid; use --match exact", geometry.size());
        }
        _ => "the solver did not find exactly one solution",
    };
    let option = if by_solution { " --unique" } else { "" };
    format!("{why}; `sudoku-audit check{option} --clean FILE` writes a copy without such records")
}

#[derive(Default)]
pub(super) struct Piece {
    keys: Vec<Key>,
    /// The first record without a key, from 0, and why it has none.
    incomparable: Option<(usize, String)>,
    strata: Vec<u64>,
    sorted: SortedPiece,
    has_solutions: bool,
    /// Why a record cannot be rated, whatever its clues.
    refusal: Option<String>,
}

impl Task for SplitTask<'_> {
    type Output = Piece;

    fn begin(&self) -> Piece {
        Piece { sorted: self.sorter.as_deref().map(Sorter::begin).unwrap_or_default(), ..Piece::default() }
    }

    fn take(&self, piece: &mut Piece, records: &Records<'_>) {
        if let Some(keys) = self.keys {
            let known = piece.keys.len();
            keys.take(&mut piece.keys, records);
            if piece.incomparable.is_none()
                && let Some(index) = piece.keys[known..].iter().position(|&key| key == Key::NONE)
            {
                piece.incomparable = Some((known + index, why_incomparable(records, index, keys.kind)));
            }
        }
        match self.strata {
            Some(Strata::Rating(rater, raters)) => {
                let ratings = raters.rate(*rater, records.puzzles.grids);
                piece.refusal = piece.refusal.take().or(refusal_among(&ratings).map(|why| why.to_string()));
                piece.strata.extend(
                    ratings.iter().map(|rated| rated.map_or(u64::MAX, |rated| rated.rating.tenths().into())),
                );
            }
            Some(&Strata::Column(role)) => {
                let stratum = |index| xxh3_64(cells::trim(records.text(role, index)));
                piece.strata.extend((0..records.len()).map(stratum));
            }
            None => {}
        }
        if let Some(sorter) = &self.sorter {
            sorter.note_each(records, &mut piece.sorted);
        }
        piece.has_solutions |= records.solutions.is_some();
    }

    fn take_text(&self, piece: &mut Piece, text: &[u8]) {
        match self.lottery {
            Some(lottery) => piece.sorted.deal(lottery.parts_of(&piece.keys), lottery.parts(), text),
            None => piece.sorted.keep_text(text),
        }
    }
}

/// Where the parts of a piece's records come from.
pub(super) enum Dealer<'a> {
    Lottery(&'a Lottery),
    /// The first pass with strata, which only takes note of the records.
    Collecting(StratifiedDeal<'a>),
    /// The parts of the records that are still to come.
    Dealt(std::vec::IntoIter<u8>),
}

pub(super) struct SplitMerge<'a> {
    pub kind: Match,
    pub inputs: &'a Inputs,
    pub dealer: Dealer<'a>,
    pub record_files: &'a mut RecordFiles,
    /// Whether the records go to the clean copy piece by piece. Otherwise it only learns their parts.
    pub is_writing: bool,
    /// The records of each part.
    pub counts: Vec<u64>,
    pub warnings: Vec<String>,
    pub open: OpenInput,
}

#[derive(Default)]
pub(super) struct OpenInput {
    origin: Arc<Origin>,
    has_solutions: bool,
    /// An error that waits here, since [`Merge::close`] cannot fail.
    pub refusal: Option<Problem>,
}

impl Merge<Piece> for SplitMerge<'_> {
    fn open(&mut self, origin: &Arc<Origin>, reading: &Reading) -> Result<()> {
        self.open.refusal.take().map_or(Ok(()), Err)?;
        self.open = OpenInput { origin: Arc::clone(origin), ..OpenInput::default() };
        ensure_comparable(origin, reading, self.kind)?;
        if self.is_writing { self.record_files.open(origin, reading, &self.inputs.hints) } else { Ok(()) }
    }

    fn piece(&mut self, mut piece: Piece, before: Extent, extent: Extent) -> Result<ControlFlow<()>> {
        if let Some(why) = piece.refusal {
            bail!("{}: {why}", self.open.origin);
        }
        if let Some((nth, why)) = piece.incomparable {
            let record = before.records + nth as u64 + 1;
            bail!("{}: record {record} cannot be compared with the others, since {why}", self.open.origin);
        }
        self.open.has_solutions |= piece.has_solutions;
        let sorted = &mut piece.sorted;
        let count = self.counts.len();
        match &mut self.dealer {
            Dealer::Lottery(_) if !sorted.shares.is_empty() => {}
            Dealer::Lottery(lottery) => sorted.deal_kept(lottery.parts_of(&piece.keys), count),
            Dealer::Collecting(deal) => {
                piece.keys.iter().zip(piece.strata).try_for_each(|(&key, stratum)| deal.add(key, stratum))?;
                return Ok(ControlFlow::Continue(()));
            }
            Dealer::Dealt(parts) if parts.len() < extent.records as usize => {
                bail!("{}: the file changed during the split", self.open.origin)
            }
            Dealer::Dealt(parts) => sorted.deal_kept(parts.take(extent.records as usize).collect(), count),
        }
        self.counts.iter_mut().zip(&sorted.shares).for_each(|(count, share)| *count += share.records);
        self.record_files.add_parts(piece.sorted, before)?;
        Ok(ControlFlow::Continue(()))
    }

    fn close(&mut self, reading: &Reading, is_complete: bool) {
        let origin = &self.open.origin;
        // Grids that were not read would be in every part, and records under unknown rules cannot be compared.
        for gap in reading.left_out.gaps.iter().filter(|gap| gap.hides_puzzles()) {
            match gap.effect() {
                Effect::Warning => self.warnings.push(format!("{origin}: {gap}")),
                Effect::Refusal => {
                    self.open.refusal = Some(problem!("{origin}: {gap}"));
                    return;
                }
            }
        }
        if self.is_writing && is_complete {
            self.record_files.close(reading, self.open.has_solutions, &mut self.warnings);
        }
    }
}
