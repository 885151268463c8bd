//! How `--against` finds and reads its files.

use crate::support::{Folder, puzzle, solution};

fn split() -> Folder {
    let folder = Folder::with("d/test.txt", format!("{}\n{}\n", puzzle(0), puzzle(1)));
    folder.write("d/train-0.txt", puzzle(2));
    folder.write("d/train-1.txt", puzzle(1));
    folder
}

#[test]
fn a_quoted_glob_is_expanded_and_the_shells_is_refused() {
    let folder = split();
    let audit = folder.audit("d/test.txt --against d/train-*.txt");
    audit.assert(2, &["2 overlap"]);
    assert_eq!(audit.summary["references"].as_array().unwrap().len(), 2);
    assert_eq!(audit.summary["references"][1]["read_as"], "lines, 9×9");
    folder.run("check d/test.txt --against d/valid-*").assert_refused("no file matches");
    folder.run("check d/test.txt --against d/train-0.txt d/train-1.txt").assert_refused("glob");
    folder.audit("--against d/train-1.txt d/test.txt").assert(2, &["2 overlap"]);
    folder.audit("d/train-0.txt --against d/train-1.txt d/test.txt").assert(3, &["2 overlap"]);
}

#[test]
fn a_glob_of_any_depth_takes_each_file_once() {
    let folder = Folder::with("test", puzzle(0));
    folder.write("ref/a.txt", puzzle(0));
    folder.write("ref/sub/b.txt", puzzle(1));
    for glob in ["ref/**", "ref/**/", "r?f/**", "ref/**/*", "ref/**/*.txt", "**/*.txt", "**"] {
        let audit = folder.audit(&format!("test --against {glob}"));
        audit.assert(1, &["1 overlap"]);
        assert_eq!(audit.summary["references"].as_array().unwrap().len(), 2, "{glob}");
    }
}

#[test]
fn an_input_is_left_out_of_a_reference_folder_with_a_note() {
    let folder = split();
    for reference in ["d", "d/*.txt", "./d/../d"] {
        let args = format!("d/test.txt --strict --against {reference}");
        folder.audit(&args).assert(2, &["2 overlap"]);
        folder.run(&format!("check {args}")).assert_says(1, "test.txt is an input, so it was left out");
    }
    folder.run("check d --against d").assert_refused("no records that can be compared");
}

#[test]
fn a_reference_takes_only_the_options_that_fit_it() {
    let (p, other, s) = (puzzle(0), puzzle(1), solution(0));
    let cases = [
        ("--header yes", format!("x,y\n1,{p}\n"), format!("{p}\n{other}\n")),
        ("--puzzle-column 2", format!("1,{p}\n"), format!("{p},{s}\n")),
        ("--puzzle-column 2 --ignore 1", format!("{other},{p}\n"), format!("{other},{p}\n")),
        (
            "--puzzle-column saved --ignore puzzle",
            format!("puzzle,saved\n{other},{p}\n"),
            format!("puzzle,saved\n{other},{p}\n"),
        ),
        (
            "--puzzle-column saved --ignore puzzle",
            format!("puzzle,saved\n{other},{p}\n"),
            format!("[\"{p}\"]"),
        ),
        ("--delimiter ~", format!("1~{p}\n"), format!("{p},{s}\n")),
        ("--delimiter ~", format!("1~{p}\n"), format!("7~{p}\n")),
        ("--format lines", format!("{p}\n"), format!("{p},{s}\n")),
    ];
    for (options, test, train) in cases {
        let folder = Folder::with("test", test);
        folder.write("train", &train);
        let summary = folder.audit(&format!("test {options} --against train")).summary;
        assert_eq!(summary["findings"]["overlap"], 1, "{options}: {train}");
    }
}

#[test]
fn a_reference_of_solved_grids_is_a_warning() {
    let folder = Folder::with("test", puzzle(0));
    folder.write("train", solution(0));
    folder.run("check test --against train --strict").assert_refused("holds only solved grids");
    folder.audit("test --against train --strict --match solution").assert(1, &["1 overlap"]);
}
