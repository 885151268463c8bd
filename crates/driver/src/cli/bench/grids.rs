//! The grids that are measured on, as plain lines.

use std::ops::ControlFlow;
use std::path::PathBuf;
use std::sync::Arc;

use sudoku_audit_core::{Batch, Size, Symbols};

use crate::engine::{Engine, Load, Merge, Task};
use crate::format::Reading;
use crate::generate::Recipe;
use crate::options::InputOptions;
use crate::plan::Machine;
use crate::problem::{Result, bail};
use crate::record::{Extent, Records};
use crate::results::finding::Origin;
use crate::watch::Watch;

/// The bytes of a 9×9 grid and its line end.
pub(super) const LINE: usize = 82;
/// So many grids are generated, and then repeated. No branch predictor remembers them.
const GENERATED: usize = 1 << 18;
/// The share of them that have a fault.
const DAMAGE: f64 = 0.02;

pub(super) struct Grids {
    pub for_rules: Vec<u8>,
    pub puzzles: Vec<u8>,
}

pub(super) fn batch(lines: &[u8]) -> Batch<'_> {
    Batch::strided(lines, LINE, Size::Nine, Symbols::Digits)
}

/// At most `count` of some lines.
pub(super) fn first(count: usize, lines: &[u8]) -> &[u8] {
    &lines[..lines.len().min(count * LINE)]
}

impl Grids {
    /// `count` grids to check the rules on. To solve, there are the input's, or at most `puzzles` generated ones.
    pub fn new(input: Option<&PathBuf>, count: usize, puzzles: usize, watch: &Arc<Watch>) -> Result<Grids> {
        let (distinct, puzzles) = match input {
            Some(path) => load(path, count, watch).map(|lines| (lines.clone(), lines))?,
            None => (damaged_grids(count.min(GENERATED)), unique_puzzles(count.min(puzzles))),
        };
        let mut for_rules = distinct.repeat((count * LINE).div_ceil(distinct.len().max(1)));
        for_rules.truncate(count * LINE);
        Ok(Grids { for_rules, puzzles })
    }
}

/// Generated grids of which some have a conflict. The malformed records are dropped, so there are fewer than `count`.
fn damaged_grids(count: usize) -> Vec<u8> {
    let text = Recipe { count: count as u64, damage: DAMAGE, ..Recipe::default() }.to_bytes();
    let is_grid = |line: &&[u8]| line.len() == LINE && batch(line).grid(0).is_ok();
    text.split_inclusive(|&byte| byte == b'\n').filter(is_grid).collect::<Vec<_>>().concat()
}

fn unique_puzzles(count: usize) -> Vec<u8> {
    Recipe { count: count as u64, unique: true, ..Recipe::default() }.to_bytes()
}

/// The first grids of an input, as plain lines.
fn load(path: &PathBuf, count: usize, watch: &Arc<Watch>) -> Result<Vec<u8>> {
    let engine = Engine::new(Machine::with_threads(None), Load::Copying, watch);
    let inputs = engine.inputs(&InputOptions::default().plan(std::slice::from_ref(path))?, false);
    let mut loaded = Loaded { lines: Vec::new(), wanted_bytes: count * LINE };
    engine.pass(&inputs, &AsLines, &mut loaded)?;
    if loaded.lines.is_empty() {
        bail!("{}: no record is a grid", path.display());
    }
    Ok(loaded.lines)
}

/// The task that writes each grid as a line.
struct AsLines;

impl Task for AsLines {
    type Output = Vec<u8>;

    fn begin(&self) -> Vec<u8> {
        Vec::new()
    }

    fn take(&self, lines: &mut Vec<u8>, records: &Records<'_>) {
        for grid in (0..records.len()).filter_map(|index| records.puzzles.grids.grid(index).ok()) {
            lines.extend(grid.to_bytes(Symbols::Digits));
            lines.push(b'\n');
        }
    }
}

struct Loaded {
    lines: Vec<u8>,
    wanted_bytes: usize,
}

impl Merge<Vec<u8>> for Loaded {
    fn open(&mut self, origin: &Arc<Origin>, reading: &Reading) -> Result<()> {
        if reading.schema.spelling.size != Size::Nine {
            bail!("{origin}: bench measures 9×9 grids, and these are {}", reading.schema.spelling.size);
        }
        Ok(())
    }

    fn piece(&mut self, lines: Vec<u8>, _: Extent, _: Extent) -> Result<ControlFlow<()>> {
        self.lines.extend(lines);
        Ok(if self.lines.len() < self.wanted_bytes {
            ControlFlow::Continue(())
        } else {
            ControlFlow::Break(())
        })
    }
}
