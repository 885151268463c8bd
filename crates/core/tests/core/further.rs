//! Cages and the other further rules against their definitions.

use fastrand::Rng;
use sudoku_audit_core::{
    Batch, Cages, Count, Generator, Geometry, Grid, Kernel, Minimality, Size, Solver, Symbols, Variant,
    Verdict,
};

use crate::samples::grid;

/// No count goes higher.
const MOST: usize = 4;

/// Rules by their definition. The variant's `killer` says only whether to draw cages.
#[derive(Clone, Debug)]
struct Plain {
    side: usize,
    regions: Vec<u8>,
    variant: Variant,
    cages: Vec<(Option<u32>, Vec<usize>)>,
}

impl Plain {
    /// Whether two cells cannot hold these digits.
    fn clash(&self, [a, b]: [usize; 2], [x, y]: [u8; 2]) -> bool {
        let (side, rules) = (self.side, self.variant);
        let (rows, columns) = ((a / side).abs_diff(b / side), (a % side).abs_diff(b % side));
        let place =
            |cell: usize| self.regions[..cell].iter().filter(|&&region| region == self.regions[cell]).count();
        let is_inner = |cell: usize| (1..=2).contains(&(cell / side)) && (1..=2).contains(&(cell % side));
        let both = |test: &dyn Fn(usize) -> bool| test(a) && test(b);
        let must_differ = || {
            rows == 0
                || columns == 0
                || self.regions[a] == self.regions[b]
                || (rules.diagonals
                    && (both(&|at| at / side == at % side) || both(&|at| at / side + at % side == side - 1)))
                || (rules.windows && both(&is_inner))
                || (rules.anti_knight && rows * columns == 2)
                || (rules.anti_king && rows.max(columns) == 1)
                || (rules.disjoint_groups && place(a) == place(b))
                || self.cages.iter().any(|(_, cells)| both(&|cell| cells.contains(&cell)))
        };
        (x == y && must_differ()) || (rules.non_consecutive && rows + columns == 1 && x.abs_diff(y) == 1)
    }

    fn fits(&self, values: &[u8], cell: usize) -> bool {
        let clashes = |other: usize| {
            other != cell && values[other] != 0 && self.clash([cell, other], [values[cell], values[other]])
        };
        let can_add_up = |(sum, cells): &(Option<u32>, Vec<usize>)| {
            let used: Vec<u32> =
                cells.iter().map(|&cell| values[cell].into()).filter(|&value| value != 0).collect();
            let unused: Vec<u32> = (1..=self.side as u32).filter(|digit| !used.contains(digit)).collect();
            sum.is_none_or(|sum| {
                sum.checked_sub(used.iter().sum())
                    .is_some_and(|rest| makes(&unused, cells.len() - used.len(), rest))
            })
        };
        !(0..values.len()).any(clashes)
            && self.cages.iter().filter(|(_, cells)| cells.contains(&cell)).all(can_add_up)
    }

    fn is_valid(&self, values: &[u8]) -> bool {
        (0..values.len()).all(|cell| values[cell] == 0 || self.fits(values, cell))
    }

    /// Fills the cells in reading order, trying the digits from `first` on.
    fn search(&self, values: &mut [u8], first: u8, most: usize, found: &mut Vec<Vec<u8>>) {
        let Some(cell) = values.iter().position(|&value| value == 0) else {
            return found.push(values.to_vec());
        };
        for step in 0..self.side {
            values[cell] = ((usize::from(first) + cell * cell + step) % self.side) as u8 + 1;
            if found.len() < most && self.fits(values, cell) {
                self.search(values, first, most, found);
            }
        }
        values[cell] = 0;
    }

    fn solutions(&self, puzzle: &[u8], first: u8, most: usize) -> Vec<Vec<u8>> {
        let mut found = Vec::new();
        if self.is_valid(puzzle) {
            self.search(&mut puzzle.to_vec(), first, most, &mut found);
        }
        found
    }

    fn geometry(&self) -> Option<Geometry> {
        let plain = Geometry::from_regions(&self.regions).unwrap().with_variant(self.variant).unwrap();
        let (size, mut cages) = (plain.size(), Cages::new(plain.size()));
        for (sum, cells) in &self.cages {
            cages.add(*sum, &Vec::from_iter(cells.iter().map(|&cell| size.cell(cell)))).ok()?;
        }
        Some(plain.with_cages(cages))
    }

    /// Cages around a solved grid. Some have no sum, some a wrong one, and some cells are in none.
    fn draw_cages(&mut self, solved: &[u8], rng: &mut Rng) {
        let (mut is_taken, side, is_sparse) = (vec![false; solved.len()], self.side, rng.bool());
        for first in 0..solved.len() {
            let mut cells = Vec::from_iter(Some(first).filter(|_| !is_taken[first]));
            for _ in 0..rng.usize(1..6) * cells.len() {
                let next = cells[rng.usize(..cells.len())] + [1, side, side + 1][rng.usize(..3)];
                let is_free = next < solved.len() && !is_taken[next];
                cells.extend(
                    (is_free && cells.iter().all(|&cell| solved[cell] != solved[next])).then_some(next),
                );
            }
            cells.iter().for_each(|&cell| is_taken[cell] = true);
            let sum =
                cells.iter().map(|&cell| u32::from(solved[cell])).sum::<u32>() + u32::from(rng.u8(..40) == 0);
            if !cells.is_empty() && (!is_sparse || rng.u8(..4) > 0) {
                self.cages.push((Some(sum).filter(|_| !is_sparse || rng.u8(..5) > 0), cells));
            }
        }
    }
}

/// Whether so many of these digits add up to a sum.
fn makes(digits: &[u32], count: usize, sum: u32) -> bool {
    match digits {
        _ if count == 0 => sum == 0,
        [] => false,
        [first, rest @ ..] => {
            (*first <= sum && makes(rest, count - 1, sum - first)) || makes(rest, count, sum)
        }
    }
}

/// Each rule alone and random mixes, with boxes or regions.
fn random_rules(side: usize, rng: &mut Rng) -> Plain {
    let jigsaw: &[u8] = if side == 4 { b"aaababbbcccdcddd" } else { b"aaaabbaacbbbccccbdecddddeeefdfeeffff" };
    let all = [
        Variant::KILLER,
        Variant::ANTI_KNIGHT,
        Variant::ANTI_KING,
        Variant::NON_CONSECUTIVE,
        Variant::DISJOINT_GROUPS,
        Variant::X,
        if side == 4 { Variant::HYPER } else { Variant::X },
    ];
    let start = if rng.bool() { Variant::KILLER } else { Variant::CLASSIC };
    let variant =
        (0..rng.usize(..2)).fold(start | all[rng.usize(..5)], |mix, _| mix | all[rng.usize(..all.len())]);
    let boxes = Geometry::new(Size::from_side(side).unwrap());
    let regions = if rng.u8(..4) == 0 && !variant.disjoint_groups { jigsaw } else { boxes.regions() };
    Plain { side, regions: regions.to_vec(), variant, cages: Vec::new() }
}

#[test]
#[ignore = "slow; scripts/test runs it"]
fn every_answer_equals_that_of_a_plain_search() {
    let (mut rng, mut outcomes) = (Rng::with_seed(28), [0; MOST + 1]);
    for (side, rounds, each) in [(4, 100, 40), (6, 100, 25)] {
        for _ in 0..rounds {
            let (rules, empty) = (random_rules(side, &mut rng), vec![0; side * side]);
            // Some mixes have no grid, and then a grid of fewer rules gives the clues.
            let fewer = Plain { variant: Variant::CLASSIC, ..rules.clone() };
            let mut grids = rules.solutions(&empty, rng.u8(..), 8);
            grids.extend(fewer.solutions(&empty, rng.u8(..), 1));
            let mut all = Vec::new();
            for _ in 0..each {
                let (mut own, solved) = (rules.clone(), &grids[rng.usize(..grids.len())]);
                if own.variant.killer {
                    own.draw_cages(solved, &mut rng);
                }
                let kept = if own.variant.killer { rng.u8(0..30) } else { rng.u8(10..60) };
                let mut puzzle =
                    Vec::from_iter(solved.iter().map(|&value| value * u8::from(rng.u8(..100) < kept)));
                puzzle[rng.usize(..side * side)] = if rng.u8(..8) == 0 { rng.u8(1..=side as u8) } else { 0 };
                let expected = own.solutions(&puzzle, 0, MOST);
                outcomes[expected.len()] += 1;
                match own.geometry() {
                    Some(geometry) => {
                        all.push((compare(&own, &geometry, &puzzle, &expected), puzzle, geometry))
                    }
                    None => assert!(expected.is_empty(), "{own:?}"),
                }
            }
            // A batch reuses one search for all its puzzles.
            let size = Size::from_side(side).unwrap();
            let values = Vec::from_iter(all.iter().flat_map(|(_, puzzle, _)| puzzle.clone()));
            let cages =
                Vec::from_iter(all.iter().map(|(.., own)| own.cages().cloned().unwrap_or(Cages::new(size))));
            let shared = rules.geometry().unwrap();
            let batch =
                Batch::packed(&values, size, Symbols::Values).with_geometry(&shared).with_cages(&cages);
            for kernel in Kernel::available() {
                let counts = Solver::new().kernel(kernel).max_solutions(MOST as u32).count_batch(batch);
                assert!(counts.into_iter().eq(all.iter().map(|(count, ..)| *count)), "{rules:?}");
            }
        }
    }
    assert!(outcomes.iter().all(|&count| count > 50), "{outcomes:?}");
}

fn compare(plain: &Plain, geometry: &Geometry, values: &[u8], expected: &[Vec<u8>]) -> Count {
    let (puzzle, mut verdict, solver) =
        (grid(values), [Verdict::default()], Solver::new().max_solutions(MOST as u32));
    let (batch, context) = (puzzle.as_batch().with_geometry(geometry), format!("{puzzle} {plain:?}"));
    Kernel::best().check(batch, &mut verdict);
    assert_eq!(verdict[0].is_valid(), plain.is_valid(values), "{context}");
    assert_eq!(geometry.clashes(&puzzle).is_empty(), plain.is_valid(values), "{context}");

    let found = Vec::from_iter(solver.solutions(&puzzle, geometry).take(MOST));
    assert_eq!(found.len(), expected.len(), "{context}");
    assert!(found.iter().all(|solved| solved.is_complete() && plain.is_valid(solved.values())), "{context}");
    let count = solver.count_batch(batch)[0];
    assert_eq!(count.solutions(), Some(expected.len() as u32), "{context}");
    if count.is_unique() {
        assert_eq!(found[0].values(), expected[0], "{context}");
        if let Minimality::Redundant(cell) = solver.minimality_batch(batch, &[0])[0] {
            let mut thinner = values.to_vec();
            thinner[cell.row * plain.side + cell.column] = 0;
            assert_eq!(plain.solutions(&thinner, 0, 2).len(), 1, "{context}");
        }
    }
    count
}

#[test]
fn generated_killers_have_their_one_solution_in_every_size() {
    for size in [Size::Four, Size::Six, Size::Nine, Size::Twelve, Size::Sixteen] {
        let (classic, mut generator) = (Geometry::new(size), Generator::new(3));
        let solved = generator.solved(&classic).unwrap();
        let killer = classic.clone().with_cages(generator.cages(&solved));
        assert_eq!(killer.clashes(&solved), []);
        let half = Vec::from_iter(
            solved.values().iter().enumerate().map(|(cell, value)| value * u8::from(cell % 3 > 0)),
        );
        assert!(Solver::new().solutions(&grid(&half), &killer).any(|found| found == solved));
        if size <= Size::Nine {
            let unique = classic.clone().with_cages(generator.unique_cages(&solved, &classic));
            assert!(Solver::new().solutions(&Grid::empty(size), &unique).eq([solved]));
        }
    }
}

#[test]
fn a_killer_beyond_the_budget_is_undecided() {
    let (size, mut cages) = (Size::Nine, Cages::new(Size::Nine));
    cages.add(Some(10), &[size.cell(0), size.cell(1)]).unwrap();
    let killer = Geometry::new(size).with_cages(cages);
    assert_eq!(Solver::new().max_steps(3).count_all(&[Grid::empty(size)], &killer), [Count::Undecided]);
}
