//! The passes of a split. Without strata one is enough. With them, a first pass deals the records and a second writes them.

use std::ops::ControlFlow;
use std::sync::Arc;

use sudoku_audit_core::Rater;
use xxhash_rust::xxh3::xxh3_64;

use super::deal::{Lottery, StratifiedDeal};
use crate::check::refusal_among;
use crate::choices::Match;
use crate::clean::{RecordFiles, SortedPiece, Sorter};
use crate::engine::{Inputs, Merge, Task};
use crate::format::Reading;
use crate::gap::Effect;
use crate::matching::{Key, Keys, ensure_comparable};
use crate::problem::{Result, bail, problem};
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

#[derive(Default)]
pub(super) struct Piece {
    keys: Vec<Key>,
    /// The first record without a key, from 0.
    incomparable: Option<usize>,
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
            let incomparable = (known..piece.keys.len()).find(|&index| piece.keys[index] == Key::NONE);
            piece.incomparable = piece.incomparable.or(incomparable);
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
                piece
                    .strata
                    .extend((0..records.len()).map(|index| xxh3_64(cells::trim(records.text(role, index)))));
            }
            None => {}
        }
        self.sorter.as_ref().inspect(|sorter| sorter.note_each(records, &mut piece.sorted));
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
    pub refusal: Option<crate::problem::Problem>,
}

impl SplitMerge<'_> {
    fn ensure_keys(&self, piece: &Piece, before: Extent) -> Result<()> {
        let Some(nth) = piece.incomparable else { return Ok(()) };
        let (also, option) = match self.kind {
            Match::Solution => (", or does not have exactly one solution", " --unique"),
            _ => ("", ""),
        };
        bail!(
            "{}: record {} cannot be compared with the others, since it is malformed or breaks a rule{also}; \
             `sudoku-audit check{option} --clean FILE` writes a copy without such records",
            self.open.origin,
            before.records + nth as u64 + 1
        )
    }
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
        self.ensure_keys(&piece, before)?;
        self.open.has_solutions |= piece.has_solutions;
        let (sorted, count) = (&mut piece.sorted, self.counts.len());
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
                Effect::Refusal => return self.open.refusal = Some(problem!("{origin}: {gap}")),
            }
        }
        if self.is_writing && is_complete {
            self.record_files.close(reading, self.open.has_solutions, &mut self.warnings);
        }
    }
}
