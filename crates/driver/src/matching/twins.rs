//! A finding shows the grid of its *twin*, the earlier record that it matches. The first pass stores every grid for
//! that, in a byte for each clue.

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
        let before = keyed.keys.len();
        let mut packed = Vec::new();
        self.keys.take(keyed, records);
        for index in (0..records.len()).filter(|_| self.keeps_grids) {
            pack(records.puzzles.grids, index, &mut packed);
            grids.set(before + index, &packed);
        }
    }
}

/// Writes the side, a flag, and the clues. If the flag is set, the regions and a line of cages come before the clues.
/// `out` stays empty for a record that is not a grid.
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
    let cage_bytes = if regions.is_empty() { 0 } else { rest.iter().position(|&byte| byte == b'\n')? + 1 };
    let (cages, clues) = rest.split_at(cage_bytes);
    let cages = CageSpelling::WRITTEN.read(cages, None, size).ok()?;
    let mut values = Vec::new();
    for byte in clues {
        let gap = usize::from(byte >> 4);
        values.resize(values.len() + gap, 0);
        if gap < LONGEST_GAP {
            values.push((byte & 0xf) + 1);
        }
    }
    values.resize(size.cells(), 0);
    let geometry = if regions.is_empty() || regions == like.regions() {
        like.clone()
    } else {
        Geometry::from_regions(regions).ok()?.with_variant(like.variant()).ok()?
    };
    Some((Grid::from_values(&values).ok()?, geometry.with_cages(cages)))
}

/// What links a record to its twin, given the twin's packed grid. A twin in an index has none.
pub(super) fn evidence(
    records: &Records<'_>,
    index: usize,
    packed: Option<Vec<u8>>,
    kind: Match,
    solver: Solver,
) -> Option<Twin> {
    let grid = records.puzzles.grids.grid(index).ok()?;
    let rules = records.puzzles.grids.geometry(index)?;
    let (twin, twin_rules) = match kind {
        Match::Exact => (grid.clone(), rules.clone()),
        _ => unpack(&packed?, &rules)?,
    };
    let by_solution = kind == Match::Solution;
    let compared = |grid: &Grid, geometry: &Geometry| match by_solution {
        true => solver.solve_batch(grid.as_batch().with_geometry(geometry)).pop()?.solutions.pop(),
        false => Some(grid.clone()),
    };
    let from = compared(&twin, &twin_rules)?;
    let to = compared(&grid, &rules)?;
    let mut transformation = transformation::between(
        GridWithRules { grid: &from, geometry: &canonical_keys::compared(&twin_rules, by_solution) },
        GridWithRules { grid: &to, geometry: &canonical_keys::compared(&rules, by_solution) },
    )?;
    transformation.of_solutions = by_solution;
    Some(Twin {
        grid: text_of(&twin, records.schema.spelling.symbols()),
        regions: (twin_rules.regions() != rules.regions()).then(|| regions_text(&twin_rules)),
        cages: twin_rules.cages().cloned(),
        transformation,
    })
}
