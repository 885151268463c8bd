use fastrand::Rng;
use sudoku_audit_core::{Grid, Kernel, Size};

use crate::{oracle, samples};

/// Grids of every density: from a random solution, from a highly symmetric one, and with a conflict.
fn grids(size: Size, clue_counts: impl Iterator<Item = usize>, rng: &mut Rng) -> Vec<Vec<u8>> {
    let (height, width, side) = (size.box_height(), size.box_width(), size.side());
    let symmetric: Vec<u8> = (0..size.cells())
        .map(|at| ((at / side % height * width + at / side / height + at) % side + 1) as u8)
        .collect();
    let mut grids = Vec::new();
    for clues in clue_counts {
        let mut puzzle = samples::thin(&samples::solved(size, rng), clues, rng);
        grids.extend([puzzle.clone(), samples::thin(&symmetric, clues, rng)]);
        if clues % 3 == 0 {
            puzzle[..2].fill(1);
            grids.push(puzzle);
        }
    }
    grids.push(vec![1; size.cells()]);
    grids
}

/// The solved grid that 648 symmetries leave as it is.
fn most_symmetric() -> Vec<u8> {
    (0..81).map(|at| (at / 9 + at / 3) % 3 * 3 + (at / 27 + at) % 3 + 1).collect()
}

#[test]
#[ignore = "slow; scripts/test runs it"]
fn minlex_equals_an_exhaustive_search() {
    let rng = &mut Rng::with_seed(9);
    let mut all =
        grids(Size::Nine, [0, 1, 2, 3, 5, 8, 12, 17, 22, 26, 33, 45, 70, 80, 81, 81].into_iter(), rng);
    all.extend(grids(Size::Six, (0..=36).cycle().take(400).chain([36; 100]), rng));
    all.extend(grids(Size::Four, (0..=16).cycle().take(400), rng));
    all.push(most_symmetric());
    for values in all {
        let grid = samples::grid(&values);
        let expected = Some(samples::grid(&oracle::minlex(&values)));
        assert_eq!(grid.minlex(), expected, "{grid}");
        for kernel in Kernel::available() {
            assert_eq!(grid.minlex_on(kernel, grid.is_valid()), expected, "{kernel:?} on {grid}");
        }
    }
}

#[test]
fn forms_are_unchanged_by_symmetries_and_stay_in_their_class() {
    let rng = &mut Rng::with_seed(10);
    let mut all = grids(Size::Nine, (0..=81).chain(15..40).chain([81; 40]), rng);
    all.extend(grids(Size::Six, (0..=36).chain([36; 100]), rng));
    all.push(most_symmetric());
    for values in all {
        let grid = samples::grid(&values);
        let forms = (grid.minlex(), grid.representative());
        assert_eq!(forms.1.as_ref().and_then(Grid::minlex), forms.0, "{grid}");
        for _ in 0..4 {
            let twin = samples::grid(&samples::disguise(&values, rng));
            assert_eq!((twin.minlex(), twin.representative()), forms, "{grid} and {twin}");
        }
    }
}

#[test]
fn there_is_no_form_for_16x16() {
    let grid = Grid::empty(Size::Sixteen);
    assert_eq!((grid.minlex(), grid.representative()), (None, None));
}

/// A solved grid from a generator of this file's own, which no upgrade of a dependency changes.
fn fill(values: &mut Vec<u8>, size: Size, draw: &mut impl FnMut(usize) -> usize) -> bool {
    let (side, at) = (size.side(), values.len());
    let box_of = |cell: usize| (cell / side / size.box_height(), cell % side / size.box_width());
    let sees =
        |cell: usize| cell / side == at / side || cell % side == at % side || box_of(cell) == box_of(at);
    let first = draw(side);
    at == size.cells()
        || (0..side).map(|nth| ((first + nth) % side + 1) as u8).any(|digit| {
            let is_free = (0..at).all(|cell| values[cell] != digit || !sees(cell));
            values.push(digit);
            let is_done = is_free && fill(values, size, draw);
            values.truncate(if is_done { size.cells() } else { at });
            is_done
        })
}

/// Users' indexes hold hashes of these forms. If this fails, undo the change: never renew the numbers.
#[test]
fn the_stable_form_never_changes() {
    let mut state = 1u64;
    let mut draw = |below: usize| {
        state = state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (state >> 33) as usize % below
    };
    let digests = [Size::Four, Size::Six, Size::Nine].map(|size| {
        let mut digest = 0u64;
        for nth in 0..2000 {
            let mut values = Vec::new();
            fill(&mut values, size, &mut draw);
            // Sparse grids tie in their ranks, and so take every round and the fallback.
            let blanks = [0, 10, 60, 72, 85, 95][nth % 6];
            values.iter_mut().for_each(|value| *value *= u8::from(draw(100) >= blanks));
            let form = samples::grid(&values).stable_form().unwrap();
            digest = form
                .values()
                .iter()
                .fold(digest, |sum, &value| sum.wrapping_mul(31).wrapping_add(value.into()));
        }
        digest
    });
    assert_eq!(digests, [15226098573240070036, 5026844483287354203, 13330187876690758018]);
}
