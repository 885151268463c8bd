//! What programs did with the first release. Nothing here may be changed to make a test pass.

use std::path::PathBuf;

use sudoku_audit::sudoku_audit_core::{
    Batch, Cell, Conflict, Count, Grid, GridError, Kernel, Minimality, Size, Solver, Symbols, Unit, Verdict,
};
use sudoku_audit::{Alphabet, Code, Encoding, Format, Match, Options, Status, audit};

fn sample(name: &str) -> PathBuf {
    [env!("CARGO_MANIFEST_DIR"), "../../data", name].iter().collect()
}

/// `Count` is closed, so a match needs no last arm. `Unit` needs one since it took in the units of the variants.
fn in_words(unit: Unit, count: Count) -> String {
    let unit = match unit {
        Unit::Row(nth) => format!("row {nth}"),
        Unit::Column(nth) => format!("column {nth}"),
        Unit::Box(nth) => format!("box {nth}"),
        _ => panic!("the classic rules have no {unit}"),
    };
    match count {
        Count::Exactly(count) => format!("{unit}: {count}"),
        Count::AtLeast(count) => format!("{unit}: {count} or more"),
        Count::Undecided => format!("{unit}: unknown"),
    }
}

#[test]
fn one_grid_answers_for_itself() {
    let grid: Grid = format!("4{:.>72}{:.<8}", "4", "").parse().unwrap();
    let [Conflict { unit, digit: 4, cells, .. }] = &grid.conflicts()[..] else { panic!("one conflict") };
    assert_eq!(in_words(*unit, Solver::new().count(&grid)), "column 0: 0");
    assert_eq!(cells[..], [Cell { row: 0, column: 0 }, Cell { row: 8, column: 0 }]);
    assert_eq!((grid.is_valid(), grid.is_complete(), grid.clues()), (false, false, 2));
    assert!(matches!("123".parse::<Grid>(), Err(GridError::Length { found: 3, .. })));
    assert_eq!(Grid::try_from([[0; 9]; 9]), Ok(Grid::empty(Size::Nine)));
    assert_eq!(Grid::from_bytes(&grid.to_bytes(Symbols::Values), Size::Nine, Symbols::Values), Ok(grid));
}

#[test]
fn sizes_keep_their_order_and_their_boxes() {
    let released = [Size::Four, Size::Six, Size::Nine, Size::Sixteen];
    assert!(released.is_sorted() && released.iter().all(|size| Size::ALL.contains(size)));
    assert_eq!(released.map(|size| (size.box_height(), size.box_width())), [(2, 2), (2, 3), (3, 3), (4, 4)]);
    assert_eq!(
        (Size::from_side(16), Symbols::Hex.value(b'F', Size::Sixteen)),
        (Some(Size::Sixteen), Some(16))
    );
}

#[test]
fn a_batch_is_checked_and_solved_on_every_kernel() {
    let lines = std::fs::read(sample("test.txt")).unwrap();
    let batch = Batch::strided(&lines, 82, Size::Nine, Symbols::Digits).take(40);
    let first = batch.grid(0).unwrap();
    for kernel in Kernel::available() {
        let mut verdicts = [Verdict::default(); 40];
        kernel.check(batch, &mut verdicts);
        assert!(verdicts.iter().all(|verdict| verdict.is_valid()) && verdicts[0].clues() == first.clues());
        let solver = Solver::new().max_steps(Solver::DEFAULT_MAX_STEPS).max_solutions(3).kernel(kernel);
        let [one, copy] = [solver; 2];
        assert_eq!(one.count_batch(batch), [Count::Exactly(1); 40]);
        assert_eq!(one.solve(&first).solutions, copy.solve_batch(batch)[0].solutions);
    }
    assert_eq!(first.minlex().and_then(|form| form.representative()), first.representative());
    assert_eq!(Solver::new().minimality(&[first]), [Minimality::Minimal]);
}

#[test]
fn an_audit_is_set_up_field_by_field() {
    let mut options = Options::default();
    let (checks, input, engine) = (&mut options.checks, &mut options.input, &mut options.engine);
    (checks.unique, checks.against, checks.matching) =
        (true, vec![sample("train.txt")], Some(Match::Equivalent));
    (input.format, input.size) = (Some(Format::Lines), Some(Size::Nine));
    (input.symbols, input.encoding) = (Some(Alphabet::Digits), Some(Encoding::Utf8));
    (engine.kernel, engine.threads, engine.mmap) = (Kernel::best(), Some(2), false);
    options.policy.allow.push("overlap=2".parse().unwrap());

    let mut twins = Vec::new();
    let summary = audit(&[sample("test.txt")], &options, |finding| {
        twins.push((finding.code, finding.line, finding.evidence.matches.clone().map(|place| place.record)));
    });
    assert_eq!(twins, [(Code::Overlap, Some(49), Some(17)), (Code::Overlap, Some(50), Some(120))]);
    assert_eq!((summary.status, summary.status.exit_code()), (Status::Pass, 0));
    assert_eq!((summary.records, summary.findings[&Code::Overlap], summary.inputs[0].size), (50, 2, 9));
}
