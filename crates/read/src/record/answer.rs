//! The grid that a model gives as its answer, among whatever else it has written.

use std::ops::Range;

use memchr::memmem;
use sudoku_audit_core::Grid;

use super::cells;
use super::conversation::final_words;
use super::further::Shown;
use super::spelling::Spelling;
use crate::choices::Alphabet;

const NO_GRID: &str = "the reply has none in it";
const DAMAGED: &str = "the grid in the answer has an invalid symbol or the wrong number of cells";
const FENCE: &[u8] = b"```";

/// A part of a text that is marked as an answer.
struct Marked {
    inside: Range<usize>,
    /// Whether it is the answer even if it has no grid. A code fence may hold a program instead.
    is_binding: bool,
}

/// The grid in the last `<answer>`, `\boxed{}` or code fence of a text, or else its last grid.
pub fn answer(text: &[u8], spelling: Spelling) -> Result<Grid, &'static str> {
    let digits = Spelling::digits(spelling.size);
    if let Some(grid) = cells::grid(text, spelling).or_else(|| cells::grid(text, digits)) {
        return Ok(grid);
    }
    let said = final_words(text);
    let text = said.as_ref().map_or(text, String::as_bytes);
    // Among words, letters are no cells.
    let spelling =
        if matches!(spelling.alphabet, Alphabet::Letters | Alphabet::PlusOne) { digits } else { spelling };
    let last_grid = |text: &[u8]| {
        let plain = without_latex(text);
        let last_in = |text: &[u8]| Shown::in_text(text.trim_ascii(), spelling).into_last();
        // A bullet or a number may be a cell too, so it counts as a marker only if the rest is a full grid.
        let listed = without_list_markers(&plain).and_then(|rows| last_in(&rows));
        let last =
            listed.filter(|last| last.as_ref().is_ok_and(Grid::is_complete)).or_else(|| last_in(&plain))?;
        Some(last.map_err(|_| DAMAGED))
    };
    let mut marked: Vec<Marked> = tags(text).chain(boxes(text)).chain(fences(text)).collect();
    marked.sort_by_key(|marked| marked.inside.start);
    for Marked { inside, is_binding } in marked.into_iter().rev() {
        match last_grid(&text[inside.clone()]) {
            Some(grid) => return grid,
            // A reply may quote its instructions, with an empty `<answer></answer>` in them.
            None if is_binding && text[inside].iter().any(u8::is_ascii_alphanumeric) => return Err(NO_GRID),
            None => {}
        }
    }
    last_grid(text).unwrap_or(Err(NO_GRID))
}

/// What follows each `opener`, up to the next one. `end` finds where the marked part ends in that.
fn marked_by<'t>(
    text: &'t [u8],
    opener: &'static [u8],
    end: fn(&[u8]) -> Option<usize>,
) -> impl Iterator<Item = Marked> + 't {
    let mut openers = memmem::find_iter(text, opener).peekable();
    std::iter::from_fn(move || {
        let start = openers.next()? + opener.len();
        let limit = openers.peek().copied().unwrap_or(text.len());
        let len = end(&text[start..limit]);
        Some(Marked { inside: start..len.map_or(limit, |len| start + len), is_binding: len.is_some() })
    })
}

fn tags(text: &[u8]) -> impl Iterator<Item = Marked> {
    marked_by(text, b"<answer>", |rest| memmem::find(rest, b"</answer>"))
}

fn boxes(text: &[u8]) -> impl Iterator<Item = Marked> {
    marked_by(text, br"\boxed{", |rest| {
        let mut depth = 1;
        rest.iter().position(|&byte| {
            depth += i64::from(byte == b'{') - i64::from(byte == b'}');
            depth == 0
        })
    })
}

fn fences(text: &[u8]) -> impl Iterator<Item = Marked> {
    let mut marks = memmem::find_iter(text, FENCE);
    std::iter::from_fn(move || {
        let start = marks.next()? + FENCE.len();
        Some(Marked { inside: start..marks.next().unwrap_or(text.len()), is_binding: false })
    })
}

/// The text without the `1. ` or `- ` that its lines start with, or `None` if none does.
fn without_list_markers(text: &[u8]) -> Option<Vec<u8>> {
    fn unmarked(line: &[u8]) -> &[u8] {
        let start = line.trim_ascii_start();
        let digits = start.iter().take_while(|byte| byte.is_ascii_digit()).count();
        match (digits, &start[digits..]) {
            (0, [b'-' | b'*', b' ', rest @ ..]) | (1 | 2, [b'.' | b')', b' ', rest @ ..]) => rest,
            _ => line,
        }
    }
    let lines = || text.split_inclusive(|&byte| byte == b'\n');
    lines()
        .any(|line| unmarked(line).len() < line.len())
        .then(|| lines().flat_map(unmarked).copied().collect())
}

/// The text with the cells of any LaTeX array as plain rows.
fn without_latex(mut text: &[u8]) -> Vec<u8> {
    let mut plain = Vec::with_capacity(text.len());
    while let Some(at) = memchr::memchr2(b'\\', b'&', text) {
        plain.extend_from_slice(&text[..at]);
        let rest = &text[at + 1..];
        let command = &rest[..rest.iter().take_while(|byte| byte.is_ascii_alphabetic()).count()];
        let (gap, skipped) = match (text[at], rest, command) {
            (b'&', ..) => (b' ', 0),
            (_, [b'\\', after @ ..], _) => (b'\n', rest.len() - after.trim_ascii_start().len()),
            // This is a line end that was escaped once too often.
            (_, [b'n', ..], _) => (b'\n', 1),
            (_, _, b"begin" | b"end") => (b' ', command.len() + arguments_len(&rest[command.len()..])),
            _ => (b' ', command.len()),
        };
        plain.push(gap);
        text = &rest[skipped..];
        // A rule between two rows is no empty line.
        if command == b"hline" {
            text = text.trim_ascii_start();
        }
    }
    plain.extend_from_slice(text);
    plain
}

/// The length of `{array}{ccc|ccc}` at the start of a text.
fn arguments_len(text: &[u8]) -> usize {
    const LONGEST: usize = 128;
    let has_letters = |group: &&[u8]| group.starts_with(b"{") && group.iter().any(u8::is_ascii_alphabetic);
    let groups = text[..text.len().min(LONGEST)].split_inclusive(|&byte| byte == b'}');
    groups.take_while(has_letters).map(<[u8]>::len).sum()
}

#[cfg(test)]
mod tests {
    use sudoku_audit_core::Size;

    use super::*;
    use crate::words::joined;

    const P: &str = "53..7....6..195....98....6.8...6...34..8.3..17...2...6.6....28....419..5....8..79";
    const S: &str = "534678912672195348198342567859761423426853791713924856961537284287419635345286179";

    fn rows(grid: &str, between_cells: &str, between_rows: &str) -> String {
        joined((0..9).map(|row| joined(grid[9 * row..][..9].chars(), between_cells)), between_rows)
    }

    fn read(text: &str) -> Option<String> {
        answer(text.as_bytes(), Spelling::digits(Size::Nine)).ok().map(|grid| grid.to_string())
    }

    #[test]
    fn the_last_marked_grid_is_the_answer() {
        let (block, array) = (rows(S, " ", "\n"), rows(S, " & ", " \\\\\n\\hline\n"));
        for text in [
            format!("Puzzle {P} has the solution {S}."),
            format!("Given\n{}\n\nI get\n{block}\n\nRow 1 is 5 3 4 6 7 8 9 1 2.", rows(P, " ", "\n")),
            format!("<answer>{P}</answer> No: <answer>\n{block}\n</answer> It started as {P}"),
            format!("<answer>{S}</answer> as the <answer> tags and <answer>...</answer> ask"),
            format!("So \\boxed{{{S}}}, from {P}"),
            format!("$$\\boxed{{\\begin{{array}}{{ccc|ccc|ccc}}\n{array}\n\\end{{array}}}}$$ from {P}"),
            format!("\\boxed{{\\text{{{S}}}}}"),
            format!("```text\n{block}\n```\nThe puzzle was {P}"),
            format!("```python\nprint(solve(grid))\n```\nprints {S}"),
            format!("From {P}: <answer>{S}"),
            format!("From {P}:\n- {}", rows(S, "", "\n- ")),
            (0..9).map(|row| format!("{}. {}\n", row + 1, &S[9 * row..][..9])).collect(),
            format!("Here:\\n{}", rows(S, " ", "\\n")),
        ] {
            assert_eq!(read(&text).as_deref(), Some(S), "{text}");
        }
    }

    #[test]
    fn an_earlier_grid_does_not_stand_in_for_a_bad_answer() {
        for text in [
            String::new(),
            "I cannot solve this.".to_owned(),
            format!("Maybe {S}. <answer>I give up</answer>"),
            format!("Maybe {S}. <answer>{}</answer>", &S[1..]),
            format!("Maybe {S}. No, {}", &S[1..]),
            format!("Given {P} I get\n{}", &rows(S, " ", "\n")[..90]),
        ] {
            assert_eq!(read(&text), None, "{text}");
        }
        assert_eq!(read(&format!("{S} solves {P}")).as_deref(), Some(P));
    }
}
