//! The grid of the record that another matches. It is put aside in the first pass, a byte for each clue.

use sudoku_audit_core::{Batch, Geometry, Grid, Size, Solver};

use super::keys::{Keyed, KeysAndIds};
use super::strings::Strings;
use super::transformation::{self, GridWithRules};
use crate::canonical_keys;
use crate::check::text_of;
use crate::choices::Match;
use crate::engine::Task;
use crate::record::Records;
use crate::record::cages::{self, CageSpelling};
use crate::results::finding::{Twin, regions_text};

/// A packed clue is a byte: the blanks before it in the high half, and its value less 1 in the low half. A byte
/// with this many blanks has no clue.
const LONGEST_GAP: usize = 15;

/// Takes the key and the id of each record, and its packed grid if that is wanted.
pub(super) struct FirstPassTask {
    pub keys: KeysAndIds,
    pub keeps_grids: bool,
}

#[derive(Default)]
pub(super) struct FirstPassOutput {
    pub keyed: Keyed,
    /// Each record as [`pack`] writes it.
    pub grids: Strings,
}

impl Task for FirstPassTask {
    type Output = FirstPassOutput;

    fn begin(&self) -> FirstPassOutput {
        FirstPassOutput::default()
    }

    fn take(&self, FirstPassOutput { keyed, grids }: &mut FirstPassOutput, records: &Records<'_>) {
        let (before, mut packed) = (keyed.keys.len(), Vec::new());
        self.keys.take(keyed, records);
        for index in (0..records.len()).filter(|_| self.keeps_grids) {
            pack(records.puzzles.grids, index, &mut packed);
            grids.set(before + index, &packed);
        }
    }
}

/// Writes the side, a flag that says whether rules follow, the regions and a line of cages if so, and then the clues. A record that
/// is no grid leaves `out` empty.
fn pack(grids: Batch<'_>, index: usize, out: &mut Vec<u8>) {
    out.clear();
    let Ok(grid) = grids.grid(index) else { return };
    let geometry = (!grids.is_classic()).then(|| grids.geometry(index)).flatten();
    out.extend([grid.size().side() as u8, geometry.is_some().into()]);
    if let Some(geometry) = geometry {
        out.extend(geometry.regions());
        out.extend(geometry.cages().map(cages::written).unwrap_or_default().bytes().chain([b'\n']));
    }
    let mut gap = 0;
    for &value in grid.values() {
        if value != 0 {
            out.push((gap as u8) << 4 | (value - 1));
        } else if gap + 1 == LONGEST_GAP {
            out.push((LONGEST_GAP as u8) << 4);
        }
        gap = if value == 0 { (gap + 1) % LONGEST_GAP } else { 0 };
    }
}

/// A twin has the variant of the record that matches it, whose rules are `like`.
fn unpack(packed: &[u8], like: &Geometry) -> Option<(Grid, Geometry)> {
    let (&[side, has_regions], rest) = packed.split_first_chunk()?;
    let size = Size::from_side(side.into())?;
    let (regions, rest) = rest.split_at(usize::from(has_regions) * size.cells());
    let (cages, clues) =
        rest.split_at(if regions.is_empty() { 0 } else { rest.iter().position(|&byte| byte == b'\n')? + 1 });
    let cages = CageSpelling::WRITTEN.read(cages, None, size).ok()?;
    let mut values = Vec::new();
    for byte in clues {
        let gap = usize::from(byte >> 4);
        values.resize(values.len() + gap, 0);
        values.extend((gap < LONGEST_GAP).then_some((byte & 0xf) + 1));
    }
    values.resize(size.cells(), 0);
    let geometry = match regions {
        _ if regions.is_empty() || regions == like.regions() => like.clone(),
        _ => Geometry::from_regions(regions).ok()?.with_variant(like.variant()).ok()?,
    };
    Some((Grid::from_values(&values).ok()?, geometry.with_cages(cages)))
}

/// What links a record to its twin, given what was put aside of that. An index keeps no grids.
pub(super) fn evidence(
    records: &Records<'_>,
    index: usize,
    packed: Option<Vec<u8>>,
    kind: Match,
    solver: Solver,
) -> Option<Twin> {
    let own = (records.puzzles.grids.grid(index).ok()?, records.puzzles.grids.geometry(index)?);
    let twin = if kind == Match::Exact { own.clone() } else { unpack(&packed?, &own.1)? };
    let compared = |(grid, geometry): &(Grid, Geometry)| match kind {
        Match::Solution => solver.solve_batch(grid.as_batch().with_geometry(geometry)).pop()?.solutions.pop(),
        _ => Some(grid.clone()),
    };
    let (from, to) = (compared(&twin)?, compared(&own)?);
    let rules = [&twin.1, &own.1].map(|geometry| canonical_keys::compared(geometry, kind == Match::Solution));
    let mut transformation = transformation::between(
        GridWithRules { grid: &from, geometry: &rules[0] },
        GridWithRules { grid: &to, geometry: &rules[1] },
    )?;
    transformation.of_solutions = kind == Match::Solution;
    Some(Twin {
        grid: text_of(&twin.0, records.schema.spelling.symbols()),
        regions: (twin.1.regions() != own.1.regions()).then(|| regions_text(&twin.1)),
        cages: twin.1.cages().cloned(),
        transformation,
    })
}
