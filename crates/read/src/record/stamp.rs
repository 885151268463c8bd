//! Writes a solution over the cells of some text, and leaves all that stands between them.

use std::ops::Range;

use sudoku_audit_core::Grid;

use super::cells;
use super::spelling::Spelling;
use crate::choices::Alphabet;

/// A character for each cell.
pub fn symbols(solution: &Grid, spelling: Spelling) -> Vec<u8> {
    match spelling.alphabet {
        Alphabet::Letters => solution.values().iter().map(|value| b'A' + value - 1).collect(),
        _ => solution.to_bytes(spelling.symbols()),
    }
}

/// The `model` with the solution in place of its cells. `None` unless it has one word for each cell, or one
/// character for each.
pub fn stamp(model: &[u8], solution: &Grid, spelling: Spelling) -> Option<Vec<u8>> {
    let words = words(model);
    let mut symbols = symbols(solution, spelling);
    let is_letter = |byte: u8| byte.is_ascii_alphabetic() && !byte.eq_ignore_ascii_case(&b'x');
    let is_list = words.len() == symbols.len();
    let places = if is_list { words } else { words.into_iter().flatten().map(|at| at..at + 1).collect() };
    let letter = places.iter().find(|place| place.len() == 1 && is_letter(model[place.start]));
    if letter.is_some_and(|place| model[place.start].is_ascii_lowercase()) {
        symbols.make_ascii_lowercase();
    }
    let has_numbers = is_list && letter.is_none();
    let (mut text, mut done) = (Vec::new(), 0);
    for ((place, &value), &symbol) in places.iter().zip(solution.values()).zip(&symbols) {
        text.extend_from_slice(&model[done..place.start]);
        if has_numbers {
            text.extend(number_like(&model[place.clone()], spelling.number_of(value)).bytes());
        } else {
            text.push(symbol);
        }
        done = place.end;
    }
    text.extend_from_slice(&model[done..]);
    (places.len() == symbols.len()).then_some(text)
}

/// A whole number as `5`, `5.`, `5.00` or `5.000e+00`, whichever the old one was.
fn number_like(old: &[u8], number: u8) -> String {
    let Some(point) = old.iter().position(|&byte| byte == b'.').filter(|_| cells::number(old).is_some())
    else {
        return number.to_string();
    };
    let decimals = old[point + 1..].iter().take_while(|byte| byte.is_ascii_digit()).count();
    match (point + 1 + decimals < old.len(), number) {
        (false, _) => format!("{number}.{}", "0".repeat(decimals)),
        (true, ..10) => format!("{:.decimals$}e+00", f64::from(number)),
        (true, _) => format!("{:.decimals$}e+01", f64::from(number) / 10.0),
    }
}

/// The runs of what may be cells, outside drawn rules.
fn words(text: &[u8]) -> Vec<Range<usize>> {
    let is_in_word = |at: usize| match text[at] {
        b'+' => at > 1 && text[at - 1] == b'e' && text[at - 2].is_ascii_digit(),
        byte => byte.is_ascii_alphanumeric() || b".-_*?".contains(&byte),
    };
    let (mut words, mut start) = (Vec::<Range<usize>>::new(), 0);
    for line in text.split_inclusive(|byte| b"\r\n".contains(byte)) {
        let places = if cells::is_ruler(line) { 0..0 } else { start..start + line.len() };
        for at in places.filter(|&at| is_in_word(at)) {
            match words.last_mut().filter(|word| word.end == at) {
                Some(word) => word.end += 1,
                None => words.push(at..at + 1),
            }
        }
        start += line.len();
    }
    words
}

#[cfg(test)]
mod tests {
    use sudoku_audit_core::Size;

    use super::*;

    #[test]
    fn only_the_cells_change() {
        let solution: Grid = "1234341221434321".parse().unwrap();
        let rows = |row: &str, gap: &str| [row; 4].join(gap);
        for (alphabet, model, expected) in [
            (Alphabet::Digits, format!("=\"{}\"", rows("1.O4", "")), "=\"1234341221434321\""),
            (
                Alphabet::Digits,
                rows("[1, null, 12, 0]", ","),
                "[1, 2, 3, 4],[3, 4, 1, 2],[2, 1, 4, 3],[4, 3, 2, 1]",
            ),
            (Alphabet::Digits, rows("11|11", "\n--+--\n"), "12|34\n--+--\n34|12\n--+--\n21|43\n--+--\n43|21"),
            (
                Alphabet::Digits,
                rows("1. 1.0 1.0e+00 1", ";"),
                "1. 2.0 3.0e+00 4;3. 4.0 1.0e+00 2;2. 1.0 4.0e+00 3;4. 3.0 2.0e+00 1",
            ),
            (Alphabet::Letters, rows("aaaa", "/"), "abcd/cdab/badc/dcba"),
            (Alphabet::PlusOne, rows("2 2 2 2", " "), "2 3 4 5 4 5 2 3 3 2 5 4 5 4 3 2"),
            (Alphabet::ZeroBased, rows("0000", ""), "0123230110323210"),
        ] {
            let stamped = stamp(model.as_bytes(), &solution, Spelling { size: Size::Four, alphabet });
            assert_eq!(stamped.as_deref(), Some(expected.as_bytes()), "{model}");
        }
        assert_eq!(stamp(b"123434122143432", &solution, Spelling::digits(Size::Four)), None);
    }
}
