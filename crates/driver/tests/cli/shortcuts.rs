//! The fast paths for lines against the full parser, which alone reads the tiny chunks of [`audit`].

use crate::support::{Folder, audit, conflict, each, puzzle, solution};

/// Damages each place of a line in turn, by each of some troublesome bytes, among sound lines.
#[track_caller]
fn assert_damage_is_read_alike(header: &str, flags: &str, line: impl Fn(usize, &str, &str) -> String) {
    let sound = each(&line).repeat(6);
    let (mut text, model) = (format!("{header}{sound}").into_bytes(), line(7, puzzle(0), solution(0)));
    // The middle of a grid is like the rest of it.
    let places = (0..model.len()).filter(|&at| {
        let around = model.as_bytes().get(at.saturating_sub(12)..at + 3).unwrap_or(b"?");
        at < 12 || at % 16 == 0 || !around.iter().all(|&byte| byte == b'.' || byte.is_ascii_digit())
    });
    let mut damaged = 0;
    for (at, byte) in places.flat_map(|at| b"\n\r\"\\,; #{1e".map(|byte| (at, byte))) {
        let (before, after) = model.as_bytes().split_at(at);
        text.extend(
            [before, &[byte], &after[1..], line(damaged, puzzle(1), solution(1)).as_bytes()].concat(),
        );
        damaged += 1;
    }
    text.extend(sound.bytes());
    let failed = audit(text, flags).summary["failed"].as_u64().unwrap() as usize;
    assert!(failed > damaged / 4 && failed < 2 * damaged, "{failed} of {damaged}");
}

fn clues(puzzle: &str) -> usize {
    puzzle.bytes().filter(u8::is_ascii_digit).count()
}

#[test]
fn even_lines() {
    assert_damage_is_read_alike("", "", |_, p, s| format!("{p},{s}\r\n"));
}

#[test]
fn lines_with_remarks() {
    assert_damage_is_read_alike("", "", |nth, p, _| format!("{p} {}\n", &"rated by jobs"[..1 + nth % 13]));
}

#[test]
fn ragged_columns() {
    for delimiter in [",", ";", " "] {
        assert_damage_is_read_alike(
            &"id,puzzle,solution,clues,by\n".replace(',', delimiter),
            "--ignore id",
            |nth, p, s| format!("{nth},{p},{s},{},n{nth}\n", clues(p)).replace(',', delimiter),
        );
    }
}

#[test]
fn a_column_for_each_cell() {
    let cells = |grid: &str| grid.replace('.', "0").chars().map(String::from).collect::<Vec<_>>().join(",");
    assert_damage_is_read_alike("", "", |nth, p, _| format!("n{nth},{},easy\r\n", cells(p)));
    assert_damage_is_read_alike("", "", |_, p, s| format!("{},{}\n", cells(p), cells(s)));
}

#[test]
fn json_lines() {
    assert_damage_is_read_alike("", "", |nth, p, s| {
        let (clues, is_new) = (clues(p), nth % 2 == 0);
        format!(
            r#"{{"id": {nth}, "a": {{"puzzle": "{p}", "by": "n{nth}"}}, "solution": "{s}", "clues": {clues}, "new": {is_new}}}"#
        ) + "\n"
    });
}

#[test]
fn a_json_value_cannot_hide_a_solution_or_a_second_puzzle() {
    let line = |a: &str, answer: &str| {
        format!(r#"{{"a": {a}, "a": {{"puzzle": "{}"}}, "answers": {answer}}}"#, puzzle(0)) + "\n"
    };
    let sound = line("1", "7").repeat(300);
    let odd = [line(r#"{"puzzle": 1}"#, "7"), line("1", &format!("\"{}\"", solution(1)))];
    let text = sound.clone() + &odd.concat() + &sound;
    audit(text, "").assert(602, &["301 malformed", "302 solution-mismatch"]);
}

/// Such a file is long enough to be read by position, where the page cache holds it in small pages.
#[test]
fn a_long_file_written_in_small_pieces() {
    use std::io::Write;

    let (folder, lines) = (Folder::new(), each(|_, p, _| format!("{p}\n")));
    let mut file = std::fs::File::create(folder.path("dump")).unwrap();
    (0..21_000).for_each(|_| file.write_all(lines.as_bytes()).unwrap());
    file.write_all(conflict(1).as_bytes()).unwrap();
    folder.audit("dump").assert(840_001, &["840001 conflict"]);
}
