//! Killers, as JSON Lines.

use sudoku_audit_core::{Cage, Cages, Count, Generator, Geometry, Grid, Random, Solver, Variant};

use super::{Block, Recipe, faults};
use crate::results::code::Code;
use crate::words::joined;

/// One record. Its cages are a list, since a fault may make them impossible.
struct Killer {
    puzzle: Vec<u8>,
    solution: Vec<u8>,
    cages: Vec<Cage>,
}

impl Recipe {
    /// Adds a killer with this solution. A unique one has no givens.
    pub(super) fn add_killer(
        &self,
        block: &mut Block,
        [puzzle, solution]: [Vec<u8>; 2],
        geometry: &Geometry,
        generator: &mut Generator,
        random: &mut Random,
    ) {
        let solved = Grid::from_values(&solution).expect("a generated solution is a grid");
        let cages =
            if self.unique { generator.unique_cages(&solved, geometry) } else { generator.cages(&solved) };
        let mut killer = Killer { puzzle, solution, cages: cages.to_vec() };
        let kinds = Code::Malformed.when(true)
            | Code::Conflict.when(true)
            | Code::BadCage.when(true)
            | Code::BadSolution.when(self.with_solutions)
            | Code::Unsolvable.when(self.unique);
        let kinds = Vec::from_iter(kinds.iter());
        let fault = random
            .chance(self.damage)
            .then(|| killer.plant(kinds[random.below(kinds.len())], geometry, random));

        let variant = geometry.variant() | Variant::KILLER;
        block.text.extend(format!(r#"{{"variant":"{variant}","puzzle":""#).bytes());
        block.add_grid(&killer.puzzle, fault, random);
        if self.with_solutions {
            block.text.extend(br#"","solution":""#);
            block.add_grid(&killer.solution, None, random);
            block.planted[Code::SolutionMismatch] += u64::from(fault == Some(Code::Conflict));
            block.planted[Code::BadSolution] += u64::from(fault == Some(Code::Unsolvable));
        }
        let side = geometry.size().side();
        let cages = killer.cages.iter().map(|Cage { sum, cells }| {
            let cells = joined(cells.iter().map(|cell| cell.row * side + cell.column), ",");
            format!(r#"{{"sum":{},"cells":[{cells}]}}"#, sum.unwrap_or(0))
        });
        block.text.extend(format!("\",\"cages\":[{}]}}\n", joined(cages, ",")).bytes());
    }
}

impl Killer {
    /// Plants a fault of this kind if it can, and else an impossible cage. It says which.
    fn plant(&mut self, code: Code, geometry: &Geometry, random: &mut Random) -> Code {
        let side = geometry.size().side();
        let order = random.order(self.cages.len());
        let large = order.iter().copied().find(|&nth| self.cages[nth].cells.len() > 1);
        match (code, large) {
            (Code::Malformed | Code::BadSolution, _) => {
                faults::plant(&[code], geometry, [&mut self.puzzle, &mut self.solution], random)
            }
            (Code::Conflict, Some(nth)) => {
                let [one, other] =
                    [0, 1].map(|at| self.cages[nth].cells[at]).map(|cell| cell.row * side + cell.column);
                self.puzzle[one] = self.solution[one];
                self.puzzle[other] = self.solution[one];
                code
            }
            (Code::Unsolvable, _)
                if order.windows(2).any(|two| self.shift_sum([two[0], two[1]], geometry)) =>
            {
                code
            }
            _ => {
                let stolen = self.cages[order[1]].cells[0];
                let Cage { sum, cells } = &mut self.cages[order[0]];
                match random.below(3) {
                    0 => *sum = sum.map(|sum| sum + 1),
                    1 => cells.push(stolen),
                    _ => cells[0].row += side + 1,
                }
                Code::BadCage
            }
        }
    }

    /// Moves 1 from the sum of a cage to that of another, if both stay possible and the puzzle then has no solution.
    fn shift_sum(&mut self, [from, to]: [usize; 2], geometry: &Geometry) -> bool {
        let mut shifted = self.cages.clone();
        let mut cages = Cages::new(geometry.size());
        shifted[from].sum = shifted[from].sum.map(|sum| sum - 1);
        shifted[to].sum = shifted[to].sum.map(|sum| sum + 1);
        let is_possible = shifted.iter().all(|cage| cages.add(cage.sum, &cage.cells).is_ok());
        let solver = Solver::new().max_steps(u64::MAX);
        let empty = [Grid::empty(geometry.size())];
        let is_unsolvable = is_possible
            && solver.count_all(&empty, &geometry.clone().with_cages(cages)) == [Count::Exactly(0)];
        if is_unsolvable {
            self.cages = shifted;
        }
        is_unsolvable
    }
}
