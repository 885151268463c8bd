use fastrand::Rng;
use sudoku_audit_core::{Grid, Size};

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
fn minlex_equals_an_exhaustive_search() {
    let rng = &mut Rng::with_seed(9);
    let mut all =
        grids(Size::Nine, [0, 1, 2, 3, 5, 8, 12, 17, 22, 26, 33, 45, 70, 80, 81, 81].into_iter(), rng);
    all.extend(grids(Size::Six, (0..=36).cycle().take(400).chain([36; 100]), rng));
    all.extend(grids(Size::Four, (0..=16).cycle().take(400), rng));
    all.push(most_symmetric());
    for values in all {
        let grid = samples::grid(&values);
        assert_eq!(grid.minlex(), Some(samples::grid(&oracle::minlex(&values))), "{grid}");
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
