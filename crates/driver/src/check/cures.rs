//! Finds an option under which a failed record would pass. If a sound bank is checked by the wrong rules, every
//! record fails, and the user should be told which rules fit.

use sudoku_audit_core::{Count, Geometry, Variant};

use super::Evaluator;
use crate::record::{Records, cells};
use crate::results::code::{Code, Codes};

/// The solver's budget of guesses for one record under other rules.
const MAX_STEPS: u64 = 2000;

/// An option that makes a record's findings disappear.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Cure {
    AnySize,
    Boxes(usize, usize),
    X,
    Hyper,
    XAndHyper,
}

impl Cure {
    pub fn flag(self) -> String {
        match self {
            Cure::AnySize => "--size any".to_owned(),
            Cure::Boxes(height, width) => format!("--box {height}x{width}"),
            Cure::X => "--variant x".to_owned(),
            Cure::Hyper => "--variant hyper".to_owned(),
            Cure::XAndHyper => "--variant x,hyper".to_owned(),
        }
    }
}

impl Evaluator {
    /// The first option that would help a record which has these findings.
    pub fn cure(&self, records: &Records<'_>, index: usize, codes: Codes) -> Option<Cure> {
        let Ok(puzzle) = records.puzzles.grids.grid(index) else {
            let other = cells::any_grid(records.puzzles.flaw(index).excerpt)?.size();
            let is_other = other != records.schema.spelling.size && !records.schema.is_any_size;
            return is_other.then_some(Cure::AnySize);
        };
        let geometry = records.puzzles.grids.geometry(index)?;
        let solution = records.solutions.and_then(|stored| stored.field.grids.grid(index).ok());
        let passes = |geometry: &Geometry| {
            let count = || {
                self.solver().max_steps(MAX_STEPS).count_batch(puzzle.as_batch().with_geometry(geometry))[0]
            };
            [&puzzle].into_iter().chain(&solution).all(|grid| geometry.clashes(grid).is_empty())
                && (!self.uses_solver() || matches!(count(), Count::Exactly(1) | Count::AtLeast(1)))
        };
        let of_rules = [Code::Conflict, Code::BadSolution, Code::Unsolvable, Code::MultipleSolutions];
        let breaks_rules = of_rules.iter().any(|&code| codes.contains(code));
        let turned = if breaks_rules { with_turned_boxes(&geometry) } else { None };
        let variants = [
            (Cure::X, Variant::X),
            (Cure::Hyper, Variant::HYPER),
            (Cure::XAndHyper, Variant::X | Variant::HYPER),
        ];
        let variants = variants.into_iter().filter(|_| codes.contains(Code::MultipleSolutions));
        let variants = variants.filter_map(|(cure, variant)| {
            Some((cure, geometry.clone().with_variant(geometry.variant() | variant).ok()?))
        });
        turned.into_iter().chain(variants).find(|(_, geometry)| passes(geometry)).map(|(cure, _)| cure)
    }
}

/// The same rules with boxes of 3×2 in place of 2×3, say. `None` unless the boxes are oblong.
fn with_turned_boxes(geometry: &Geometry) -> Option<(Cure, Geometry)> {
    let (height, width) = geometry.boxes().filter(|(height, width)| height != width)?;
    let mut turned = Geometry::from_boxes(width, height).ok()?.with_variant(geometry.variant()).ok()?;
    if let Some(cages) = geometry.cages() {
        turned = turned.with_cages(cages.clone());
    }
    Some((Cure::Boxes(width, height), turned))
}
