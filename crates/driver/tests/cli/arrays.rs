//! NumPy arrays as data sets keep them.

use serde_json::json;

use crate::support::{Folder, audit, check, conflict, puzzle, solution};
use crate::writers::{archive, array, npy, tar, values};

fn grids(grid: fn(usize) -> &'static str, order: [usize; 3]) -> Vec<Vec<i64>> {
    order.map(|nth| values(grid(nth))).to_vec()
}

fn bytes(grid: &str) -> Vec<u8> {
    values(grid).into_iter().map(|value| value as u8).collect()
}

#[test]
fn inputs_meet_their_labels_in_folders_and_archives() {
    let one_higher = |grids: Vec<Vec<i64>>| {
        grids.iter().map(|grid| grid.iter().map(|value| value + 1).collect()).collect::<Vec<_>>()
    };
    let files = [
        ("test/all__inputs.npy", npy(&one_higher(grids(puzzle, [0, 1, 2])), 1)),
        ("test/all__labels.npy", npy(&one_higher(grids(solution, [0, 1, 0])), 1)),
        ("test/all__puzzle_indices.npy", array("|u1", "4,", (0..4).collect())),
        ("test/dataset.json", json!({"seq_len": 81}).to_string().into_bytes()),
        ("train/x_a.npy", npy(&grids(puzzle, [3, 4, 5]), 8)),
        ("train/x_b.npy", npy(&grids(puzzle, [6, 7, 8]), 8)),
        ("train/y_a.npy", npy(&grids(solution, [3, 4, 5]), 4)),
        ("train/y_b.npy", npy(&grids(solution, [6, 6, 8]), 4)),
    ];
    let (folder, members) = (Folder::new(), files.each_ref().map(|(name, bytes)| (*name, &bytes[..])));
    files.iter().for_each(|(name, bytes)| folder.write(&format!("d/{name}"), bytes));
    folder.write("zip", archive(&members));
    folder.write("tar", tar(&members));
    for input in ["d", "zip", "tar", "d --duplicates"] {
        let found = folder.audit(&format!("{input} --strict"));
        found.assert(9, &["3 solution-mismatch", "2 solution-mismatch"]);
        assert_eq!(found.summary["skipped"].as_array().unwrap().len(), 2);
    }
    folder.write("d/train/y_a.npy", npy(&grids(solution, [3, 4, 5])[..2], 4));
    folder.run("check d").assert_refused("unequal lengths");
}

#[test]
fn an_array_that_may_hold_grids_is_never_skipped() {
    let flat = array("|u1", "162,", bytes(&solution(0).repeat(2)));
    let members = [("puzzles.npy", &npy(&grids(puzzle, [0, 1, 2]), 1)[..]), ("solutions.npy", &flat)];
    check(archive(&members), "").assert_refused("shape is 162");
    check(archive(&[members[0], ("x_test.npy", &flat)]), "").assert_refused("shape is 162");
    let one = array("|u1", "81,", bytes(&conflict(1)));
    audit(archive(&[members[0], ("daily.npy", &one)]), "").assert(4, &["1 conflict"]);
    Folder::with("a", archive(&[("x.npy", &npy(&vec![values(puzzle(0)); 81], 1)), ("rating.npy", &one)]))
        .audit("a")
        .assert(81, &[]);
    check(archive(&[("ratings.npy", &flat)]), "").assert_refused("shape is 162");
}

#[test]
fn a_number_that_is_no_cell_is_quoted_as_it_is_stored() {
    let mut grids = grids(puzzle, [0, 1, 2]);
    grids.iter_mut().flatten().for_each(|value| *value += 1);
    grids[1][0] = 11;
    assert!(audit(npy(&grids, 1), "").message(0).starts_with("\"11\" at r1c1 is not a cell"));
}

#[test]
fn strings_and_pairs() {
    let texts = [puzzle(0), solution(0), &puzzle(1)[1..], solution(1), puzzle(2), solution(1)]
        .map(|text| format!("{text:\0<90}"))
        .concat();
    let wide: Vec<u8> = texts.chars().flat_map(|c| u32::from(c).to_le_bytes()).collect();
    audit(array("|S90", "6,", texts.clone().into()), "--solution-column none").assert(6, &["3 malformed"]);
    audit(array("<U90", "3, 2", wide), "").assert(3, &["2 malformed", "3 solution-mismatch"]);
    let pairs = bytes(&[puzzle(0), solution(0), puzzle(1), solution(0)].concat());
    for shape in ["2, 2, 81", "2, 2, 9, 9"] {
        audit(array("|u1", shape, pairs.clone()), "").assert(2, &["2 solution-mismatch"]);
    }
    audit(array("|u1", "1, 2, 81", pairs[162..].to_vec()), "").assert(1, &["1 solution-mismatch"]);
}

#[test]
fn one_hot_grids() {
    for (shape, classes) in [("3, 9, 9, 9", 1..10), ("3, 81, 10", 0..10)] {
        let cells = bytes(&[puzzle(0), puzzle(1), puzzle(2)].concat());
        let mut flags: Vec<u8> = cells
            .iter()
            .flat_map(|&cell| classes.clone().map(move |class| u8::from(class == cell)))
            .collect();
        let exported = Folder::with("a", array("|b1", shape, flags.clone())).run("export a");
        assert_eq!(exported.stdout.lines().collect::<Vec<_>>(), [puzzle(0), puzzle(1), puzzle(2)]);
        flags[81 * classes.len()..][..2].fill(1);
        audit(array("|u1", shape, flags), "").assert(3, &["2 malformed"]);
    }
}
