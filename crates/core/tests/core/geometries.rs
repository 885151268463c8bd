//! Every geometry against its definition.

use fastrand::Rng;
use sudoku_audit_core::{
    Batch, Count, Generator, Geometry, Grid, Kernel, Minimality, Size, Solver, Symbols, Variant, Verdict,
};

use crate::samples::{grid, thin};

pub fn variants() -> [Variant; 4] {
    [Variant::CLASSIC, Variant::X, Variant::HYPER, Variant::X | Variant::HYPER]
}

/// Rules by their definition.
#[derive(Clone, Debug)]
struct Plain {
    side: usize,
    labels: Vec<u8>,
    variant: Variant,
}

impl Plain {
    fn boxed(height: usize, width: usize, variant: Variant) -> Plain {
        let side = height * width;
        let label = |cell: usize| (cell / side / height * height + cell % side / width) as u8;
        Plain { side, labels: (0..side * side).map(label).collect(), variant }
    }

    /// Cells with the same digit swap their regions, so the solution stays one.
    fn shaken(mut self, solution: &[u8], rng: &mut Rng) -> Plain {
        for _ in 0..self.side * self.side {
            let [a, b] = [(); 2].map(|()| rng.usize(..solution.len()));
            if solution[a] == solution[b] {
                self.labels.swap(a, b);
            }
        }
        self
    }

    fn are_peers(&self, a: usize, b: usize) -> bool {
        let (side, root) = (self.side, self.side.isqrt());
        let [(row_a, column_a), (row_b, column_b)] = [a, b].map(|cell| (cell / side, cell % side));
        let window = |line: usize| (!line.is_multiple_of(root + 1)).then_some(line / (root + 1));
        let share_window = |a: usize, b: usize| window(a).is_some() && window(a) == window(b);
        let share_diagonal = (row_a == column_a && row_b == column_b)
            || (row_a + column_a == side - 1 && row_b + column_b == side - 1);
        a != b
            && (row_a == row_b
                || column_a == column_b
                || self.labels[a] == self.labels[b]
                || (self.variant.diagonals && share_diagonal)
                || (self.variant.windows && share_window(row_a, row_b) && share_window(column_a, column_b)))
    }

    fn clashing(&self, values: &[u8]) -> Vec<usize> {
        let clashes = |&a: &usize| {
            values[a] != 0 && (0..values.len()).any(|b| values[a] == values[b] && self.are_peers(a, b))
        };
        (0..values.len()).filter(clashes).collect()
    }

    fn count(&self, values: &[u8], limit: u32) -> u32 {
        fn fill(values: &mut [u8], peers: &[Vec<usize>], side: u8, limit: u32) -> u32 {
            let fitting = |cell: usize| -> Vec<u8> {
                (1..=side).filter(|&digit| peers[cell].iter().all(|&peer| values[peer] != digit)).collect()
            };
            let blanks = (0..values.len()).filter(|&cell| values[cell] == 0);
            let Some((cell, digits)) =
                blanks.map(|cell| (cell, fitting(cell))).min_by_key(|(_, digits)| digits.len())
            else {
                return 1;
            };
            let mut found = 0;
            for digit in digits {
                values[cell] = digit;
                found += if found < limit { fill(values, peers, side, limit - found) } else { 0 };
            }
            values[cell] = 0;
            found
        }
        let peers: Vec<Vec<usize>> = (0..values.len())
            .map(|a| (0..values.len()).filter(|&b| self.are_peers(a, b)).collect())
            .collect();
        if self.clashing(values).is_empty() {
            fill(&mut values.to_vec(), &peers, self.side as u8, limit)
        } else {
            0
        }
    }

    fn geometry(&self) -> Geometry {
        Geometry::from_regions(&self.labels).unwrap().with_variant(self.variant).unwrap()
    }
}

/// Rules of a side with each shape of box and each variant, and jigsaws made of those, each with a solved grid.
fn solved(side: usize, rng: &mut Rng) -> Vec<(Plain, Vec<u8>)> {
    let (size, mut all) = (Size::from_side(side).unwrap(), Vec::new());
    let heights =
        (2..side).filter(|&height| side.is_multiple_of(height)).chain((size.box_height() == 1).then_some(1));
    for (height, variant) in heights.flat_map(|height| variants().map(|variant| (height, variant))) {
        let plain = Plain::boxed(height, side / height, variant);
        let Some(solution) =
            variant.fits(size).then(|| Generator::new(rng.u64(..)).solved(&plain.geometry())).flatten()
        else {
            assert!(variant != Variant::CLASSIC && (side != 9 || !variant.fits(size)), "{plain:?}");
            continue;
        };
        assert!(solution.is_complete() && plain.clashing(solution.values()).is_empty());
        all.push((plain.clone().shaken(solution.values(), rng), solution.values().to_vec()));
        all.push((plain, solution.values().to_vec()));
    }
    all
}

/// Puzzles of which some have a wrong digit.
fn puzzles(solution: &[u8], count: usize, blanks: usize, rng: &mut Rng) -> Vec<Vec<u8>> {
    let puzzle = |nth: usize| {
        let mut values = thin(solution, solution.len() - rng.usize(blanks / 2..=blanks), rng);
        values[rng.usize(..solution.len())] =
            if nth.is_multiple_of(2) { 0 } else { rng.u8(1..=solution.len().isqrt() as u8) };
        values
    };
    (0..count).map(puzzle).collect()
}

/// Shows `check` the puzzles of each rule under a shared geometry, and then all of a side mixed in one batch.
fn for_each_batch(sizes: impl Fn(usize) -> (usize, usize), check: impl Fn(Batch<'_>, &[(&Plain, Vec<u8>)])) {
    let mut rng = Rng::with_seed(16);
    for side in 4..=16 {
        let ((count, blanks), size, mut mixed) = (sizes(side), Size::from_side(side).unwrap(), Vec::new());
        let rules = solved(side, &mut rng);
        let text = |cases: &[(&Plain, Vec<u8>)]| -> Vec<u8> {
            cases.iter().flat_map(|(_, values)| grid(values).to_bytes(Symbols::Digits)).collect()
        };
        for (plain, solution) in &rules {
            let cases: Vec<_> = puzzles(solution, count, blanks, &mut rng)
                .into_iter()
                .map(|values| (plain, values))
                .collect();
            check(
                Batch::packed(&text(&cases), size, Symbols::Digits).with_geometry(&plain.geometry()),
                &cases,
            );
            mixed.extend(cases);
        }
        rng.shuffle(&mut mixed);
        let variants: Vec<_> = mixed.iter().map(|(plain, _)| Some(plain.variant)).collect();
        // Every third map has labels with gaps between them.
        let labels = |(nth, (plain, _)): (usize, &(&Plain, _))| {
            Vec::from_iter(plain.labels.iter().map(|label| b'1' + label * [1, 1, 3][nth % 3]))
        };
        let maps: Vec<u8> = mixed.iter().enumerate().flat_map(labels).collect();
        check(
            Batch::packed(&text(&mixed), size, Symbols::Digits).with_variants(&variants).with_regions(&maps),
            &mixed,
        );
    }
}

#[test]
fn verdicts_and_clashes_are_those_of_the_definition() {
    let sizes = |side: usize| (if side == 9 { 300 } else { 12 }, side * side - 2);
    for_each_batch(sizes, |batch, cases| {
        let expected: Vec<Vec<usize>> = cases.iter().map(|(plain, values)| plain.clashing(values)).collect();
        for kernel in Kernel::available() {
            let mut verdicts = vec![Verdict::default(); batch.len()];
            kernel.check(batch, &mut verdicts);
            for ((verdict, clashing), case) in verdicts.iter().zip(&expected).zip(cases) {
                let found = (verdict.is_malformed(), verdict.has_conflict(), verdict.clues());
                assert_eq!(
                    found,
                    (false, !clashing.is_empty(), grid(&case.1).clues()),
                    "{kernel:?} {case:?}"
                );
            }
        }
        for (index, ((plain, values), expected)) in cases.iter().zip(expected).enumerate() {
            let cells = batch
                .geometry(index)
                .unwrap()
                .clashes(&grid(values))
                .into_iter()
                .flat_map(|clash| clash.cells);
            let found: std::collections::BTreeSet<usize> =
                cells.map(|cell| cell.row * plain.side + cell.column).collect();
            assert_eq!(Vec::from_iter(found), expected);
        }
    });
}

#[test]
fn counts_and_solutions_are_those_of_the_definition() {
    const LIMIT: u32 = 5;
    let sizes = |side: usize| if side == 9 { (24, 58) } else { (4, (side * side * 4 / 5).min(side * 6)) };
    for_each_batch(sizes, |batch, cases| {
        let expected: Vec<u32> = cases.iter().map(|(plain, values)| plain.count(values, LIMIT)).collect();
        let [first, others @ ..] = &Vec::from_iter(
            Kernel::available()
                .map(|kernel| Solver::new().kernel(kernel).max_solutions(LIMIT).solve_batch(batch)),
        )[..] else {
            unreachable!()
        };
        assert!(others.iter().all(|answers| answers == first));
        for ((answer, expected), case @ (plain, values)) in first.iter().zip(expected).zip(cases) {
            assert_eq!(answer.count.solutions(), Some(expected), "{case:?}");
            for solution in answer.solutions.iter().map(Grid::values) {
                assert!(
                    plain.clashing(solution).is_empty()
                        && values.iter().zip(solution).all(|(given, digit)| [0, *digit].contains(given))
                );
            }
        }
    });
}

/// The definition is too slow for these, so the bitboards are held to the search that works from a table.
#[test]
fn hard_16x16_puzzles_have_the_counts_of_the_general_search() {
    const LIMIT: usize = 20;
    let (geometry, mut generator, mut rng) =
        (Geometry::new(Size::Sixteen), Generator::new(5), Rng::with_seed(5));
    let (solution, solver) =
        (generator.solved(&geometry).unwrap(), Solver::new().max_solutions(LIMIT as u32));
    let (unique, mut seen) = (generator.puzzle(&solution, &geometry), std::collections::BTreeSet::new());
    for _ in 0..40 {
        let mut puzzle = generator.shuffle(&unique, &geometry);
        let cell = sudoku_audit_core::Cell { row: rng.usize(..16), column: rng.usize(..16) };
        let added = rng.choice(geometry.candidates(&puzzle, cell)).filter(|_| puzzle.get(cell) == 0);
        puzzle.set(cell, added.unwrap_or(0)).unwrap();
        let expected = solver.solutions(&puzzle, &geometry).take(LIMIT).count();
        assert_eq!(solver.count(&puzzle).solutions(), Some(expected as u32), "{puzzle}");
        seen.insert(expected.min(2));
    }
    assert_eq!(Vec::from_iter(seen), [0, 1, 2]);
}

#[test]
fn there_are_48_solved_4x4_grids_with_both_diagonals() {
    let (empty, diagonal) =
        (Grid::empty(Size::Four), Geometry::new(Size::Four).with_variant(Variant::X).unwrap());
    assert_eq!(Solver::new().max_solutions(100).count_all(&[empty], &diagonal), [Count::Exactly(48)]);
}

#[test]
fn a_bad_map_or_a_missing_variant_is_malformed_in_any_lane() {
    let (blanks, boxes) = (vec![0; 40 * 81], Geometry::new(Size::Nine).regions().repeat(40));
    for (kernel, bad) in Kernel::available().flat_map(|kernel| [0, 17, 39].map(|bad| (kernel, bad))) {
        let (mut maps, mut variants) = (boxes.clone(), [Some(Variant::X); 40]);
        (maps[81 * bad + 80], variants[bad]) = ([0, 9, 200][bad % 3], None);
        let batch = Batch::packed(&blanks, Size::Nine, Symbols::Values);
        for batch in [batch.with_regions(&maps), batch.with_variants(&variants)] {
            let mut verdicts = [Verdict::default(); 40];
            kernel.check(batch, &mut verdicts);
            assert!(
                verdicts.iter().enumerate().all(|(index, verdict)| verdict.is_malformed() == (index == bad))
            );
            assert_eq!(
                (batch.geometry(bad), Solver::new().count_batch(batch)[bad]),
                (None, Count::Exactly(0))
            );
        }
    }
}

#[test]
fn generated_puzzles_are_minimal_and_shuffling_keeps_them_so() {
    let (mut rng, mut generator) = (Rng::with_seed(3), Generator::new(3));
    for (plain, solution) in [4, 5, 6, 9].into_iter().flat_map(|side| solved(side, &mut rng)) {
        let geometry = plain.geometry();
        let puzzle = generator.puzzle(&grid(&solution), &geometry);
        let shuffled = generator.shuffle(&puzzle, &geometry);
        let batch = shuffled.as_batch().with_geometry(&geometry);
        assert_eq!(Solver::new().count_batch(batch), [Count::Exactly(1)], "{plain:?}");
        assert_eq!(Solver::new().minimality_batch(batch, &[0]), [Minimality::Minimal]);
        assert_eq!(Solver::new().solutions(&puzzle, &geometry).collect::<Vec<_>>(), [grid(&solution)]);
    }
}

#[test]
fn a_turned_form_goes_by_the_puzzle_and_its_rules() {
    let mut rng = Rng::with_seed(4);
    for (plain, solution) in [6, 9].into_iter().flat_map(|side| solved(side, &mut rng)).collect::<Vec<_>>() {
        let (side, mut values, mut turned) = (plain.side, thin(&solution, 20, &mut rng), plain.clone());
        let form = plain.geometry().turned_form(&grid(&values));
        let other = Plain {
            variant: if plain.variant == Variant::X { Variant::CLASSIC } else { Variant::X },
            ..plain.clone()
        };
        assert_ne!(other.geometry().turned_form(&grid(&values)), form);
        assert_ne!(plain.geometry().turned_form(&grid(&thin(&solution, 20, &mut rng))), form);
        // Transposing and mirroring in turn reaches all eight.
        for nth in 0..8 {
            let source = |cell: usize| {
                if nth % 2 == 0 {
                    cell % side * side + cell / side
                } else {
                    cell / side * side + side - 1 - cell % side
                }
            };
            values = (0..side * side)
                .map(|cell| values[source(cell)])
                .map(|value| if value == 0 { 0 } else { value % side as u8 + 1 })
                .collect();
            turned.labels = (0..side * side).map(|cell| turned.labels[source(cell)]).collect();
            assert_eq!(turned.geometry().turned_form(&grid(&values)), form);
        }
    }
}
