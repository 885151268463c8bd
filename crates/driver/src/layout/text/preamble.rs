//! What stands above the first record: comments, titles, a count and a header.
//!
//! Taking a damaged record for a title would hide it, so anything that resembles one ends the
//! preamble.

use std::ops::Range;

use sudoku_audit_core::{Size, Symbols};

use super::detect::Lines;
use crate::layout::{Reading, cells};
use crate::words::{counted, quoted};

const MAX_TITLES: usize = 20;

#[derive(Default)]
pub(super) struct Preamble {
    /// Its bytes.
    pub len: usize,
    lines: u64,
    /// The header line, with its line end.
    pub header: Option<Range<usize>>,
    titles: Vec<String>,
    count: Option<u64>,
}

impl Preamble {
    /// The preamble that ends before the `first`-th line with content, and has its header just above.
    pub fn new(lines: &Lines<'_>, first: usize, has_header: bool) -> Preamble {
        let Some(last) = lines.content[..first].last() else { return Preamble::default() };
        let titles = lines.content[..first - usize::from(has_header)].iter().map(|line| line.text);
        Preamble {
            len: last.end.end,
            lines: last.number,
            header: has_header.then_some(last.start..last.end.end),
            count: titles.clone().filter_map(count).next_back(),
            titles: titles
                .filter(|title| count(title).is_none() && title.iter().any(u8::is_ascii_alphanumeric))
                .map(quoted)
                .collect(),
        }
    }

    pub fn describe(&self, reading: &mut Reading) {
        (reading.preamble_lines, reading.announced) = (self.lines, self.count);
        reading.details.extend(self.header.as_ref().map(|_| "a header".to_owned()));
        reading.details.extend(self.count.map(|_| "a count above the data".to_owned()));
        match &self.titles[..] {
            [] => {}
            [title] => reading.details.push(format!("the title {title}")),
            titles => reading.details.push(format!(
                "{} from {}",
                counted(titles.len() as u64, "title line"),
                titles[0]
            )),
        }
    }
}

fn count(line: &[u8]) -> Option<u64> {
    let digits =
        line.split(|byte| b",;\t".contains(byte)).filter(|field| !field.is_empty()).collect::<Vec<_>>();
    match digits[..] {
        [number @ [b'1'..=b'9', ..]] if number.len() <= 10 => str::from_utf8(number).ok()?.parse().ok(),
        _ => None,
    }
}

/// How many of the first lines with content could be titles or a header.
pub(super) fn titles(lines: &Lines<'_>) -> usize {
    lines.content.iter().take(MAX_TITLES).take_while(|line| !resembles_record(line.text)).count()
}

/// `0,1,2`, the header that a data frame without column names gets.
pub(super) fn is_numbering(line: &[u8]) -> bool {
    let fields =
        line.split(|byte| b",;\t".contains(byte)).map(cells::bare).skip_while(|field| field.is_empty());
    let numbers: Option<Vec<u64>> = fields.map(cells::whole_number).collect();
    numbers.is_some_and(|numbers| {
        numbers.len() > 1 && numbers[0] <= 1 && numbers.windows(2).all(|pair| pair[0] + 1 == pair[1])
    })
}

pub(super) fn resembles_record(line: &[u8]) -> bool {
    if count(line).is_some()
        || is_numbering(line)
        || (cells::is_ruler(line) && Size::from_cells(line.len()).is_none())
    {
        return false;
    }
    let tokens = || {
        line.split(|byte| byte.is_ascii_whitespace() || b",;:|\"[]".contains(byte))
            .filter(|token| !token.is_empty())
    };
    let cells_in = |token: &[u8]| {
        token.iter().filter(|&&byte| Symbols::Digits.value(byte, Size::Nine).is_some()).count()
    };
    let is_hex_grid = |token: &[u8]| cells::has_run(token, 100, Size::Sixteen);
    let is_gridlike = |token: &[u8]| {
        (token.len() >= 14 && cells_in(token) * 10 >= token.len() * 8 && !is_timestamp(token))
            || (token.len() >= 40 && cells_in(token) * 2 >= token.len())
            || is_hex_grid(token)
            || cells::is_scientific(token)
    };
    let single_cells = tokens().filter(|token| token.len() == 1 && cells_in(token) == 1).count();
    let has_words =
        line.iter().any(|&byte| (byte.is_ascii_alphabetic() && byte | 0x20 != b'x') || byte >= 0x80);
    tokens().any(is_gridlike)
        || (single_cells >= 12 && single_cells * 2 > tokens().count())
        || (!has_words && tokens().count() > 0 && !tokens().all(is_timestamp))
        || (tokens().count() == 1
            && (cells::is_null(line) || line.starts_with(b"#") || (70..95).contains(&line.len())))
        || line.iter().any(|&byte| byte.is_ascii_control() && !byte.is_ascii_whitespace())
}

/// A date, or a date and a time up to its first colon.
fn is_timestamp(token: &[u8]) -> bool {
    token.len() <= 24 && matches!(token, [b'1' | b'2', _, _, _, b'-' | b'/', _, _, b'-' | b'/', _, _, ..])
}
