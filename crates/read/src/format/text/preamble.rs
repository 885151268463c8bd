//! What stands above the first record: comments, titles, a count and a header.

use std::ops::Range;

use sudoku_audit_core::Size;

use super::head::{Head, SampledLine};
use super::lines::first_token;
use super::newline::Newline;
use crate::format::piece::ChunkParser;
use crate::format::reading::Reading;
use crate::record::{Assembler, COMMON_SIZES, Likeness, Position, Skip, cells, likeness_in_any_size};
use crate::words::{counted, quoted};

pub(super) const MAX_TITLES: usize = 20;
/// Enough for a count of ten billion records.
const MAX_COUNT_DIGITS: usize = 10;
/// A count, the rows and the columns.
const MOST_NUMBERS: usize = 3;

pub(super) struct Preamble {
    /// Its length in bytes.
    pub len: usize,
    newline: Newline,
    /// The header, with its line end. It is empty if there is none.
    pub header: Range<usize>,
    titles: Vec<String>,
    /// The numbers on those of its lines that have nothing else.
    numbers: Vec<u64>,
}

impl Preamble {
    /// The preamble that has these titles, and ends with the header if there is one.
    pub fn new(
        head: &Head<'_>,
        titles: &[SampledLine<'_>],
        header: Option<Range<usize>>,
    ) -> Option<Preamble> {
        let len = header.as_ref().map(|header| header.end).or(titles.last().map(|line| line.end.end))?;
        let texts = titles.iter().map(|line| line.text);
        let worded = texts.clone().filter(|text| numbers(text).is_none() && !cells::is_ruler(text));
        Some(Preamble {
            len,
            newline: head.newline,
            header: header.unwrap_or_default(),
            titles: worded.map(quoted).collect(),
            numbers: texts.filter_map(numbers).flatten().collect(),
        })
    }

    pub fn describe(&self, reading: &mut Reading) {
        reading.announced = announced(&self.numbers, reading.schema.spelling.size);
        (reading.has_preamble, reading.has_header) = (true, !self.header.is_empty());
        if reading.announced.is_some() {
            reading.details.push("a count above the data".to_owned());
        }
        reading.details.extend(match &self.titles[..] {
            [] => None,
            [title] => Some(format!("the title {title}")),
            [first, ..] => Some(format!("{} from {first}", counted(self.titles.len() as u64, "title line"))),
        });
    }
}

impl ChunkParser for Preamble {
    fn parse(&self, text: &[u8], assembler: &mut Assembler<'_>) {
        for (number, (start, end)) in (1..).zip(self.newline.lines(text)) {
            let line = cells::trim(&text[start..end.start]);
            let why = match line {
                _ if self.header.contains(&start) => Skip::Header,
                _ if line.is_empty() || cells::is_ruler(line) => Skip::Spacing,
                _ if cells::is_remark(line) => Skip::Comment,
                _ => Skip::Title,
            };
            assembler.skip(Position { line: number, span: start..end.end }, why, line);
            assembler.set_lines(number);
        }
    }
}

/// How many of the first lines with content could be titles or a header. Taking a damaged record for one
/// would hide it, so the least scrap of a record ends them.
pub(super) fn titles(head: &Head<'_>) -> usize {
    let is_title = |&(nth, line): &(usize, &SampledLine<'_>)| match likeness_in_any_size(line.text) {
        Likeness::Unlike => !starts_with_empty_grid(line.text),
        Likeness::Scrap if is_numbered_row(head, nth) => false,
        Likeness::Scrap => numbers(line.text).is_some() || is_numbering(line.text),
        _ => false,
    };
    head.content.iter().enumerate().take_while(is_title).count()
}

/// Whether a line is a row that has lost all but its number, as `1,` above `2,…` is, and so is no count.
fn is_numbered_row(head: &Head<'_>, nth: usize) -> bool {
    let (line, below) = (&head.content[nth], head.content.get(nth + 1).map_or(&[][..], |below| below.text));
    let is_padded = !head.bytes[line.start..line.end.start].iter().all(u8::is_ascii_digit);
    let has_next = |number: u64| {
        let mut fields = below.split(|byte| b",;\t ".contains(byte));
        [fields.next(), fields.next_back()]
            .into_iter()
            .flatten()
            .any(|field| cells::whole_number(field) == Some(number + 1))
    };
    is_padded && count(line.text).is_some_and(has_next)
}

/// Blanks alone do not count as resembling a grid, since rules are drawn with the same characters. But
/// exactly as many dots as a grid has cells are an empty grid.
fn starts_with_empty_grid(line: &[u8]) -> bool {
    line.starts_with(b".") && cells::any_grid(first_token(line).0).is_some()
}

fn fields(line: &[u8]) -> impl Iterator<Item = &[u8]> {
    line.split(|byte| b",;\t".contains(byte)).map(cells::bare)
}

/// A number by itself, or padded with delimiters as a spreadsheet saves it.
pub(super) fn count(line: &[u8]) -> Option<u64> {
    match fields(line).filter(|field| !field.is_empty()).collect::<Vec<_>>()[..] {
        [digits @ [b'1'..=b'9', ..]]
            if digits.len() <= MAX_COUNT_DIGITS && digits.iter().all(u8::is_ascii_digit) =>
        {
            cells::whole_number(digits)
        }
        _ => None,
    }
}

/// A number by itself, or two or three among which is a size, as in `100 9` and `9x9`.
pub(super) fn numbers(line: &[u8]) -> Option<Vec<u64>> {
    let words = line.split(|byte| b" x".contains(byte)).filter(|word| !word.is_empty());
    let numbers: Vec<u64> = words.take(MOST_NUMBERS + 1).map(count).collect::<Option<_>>()?;
    let has_size = numbers.iter().any(|&number| Size::from_side(number as usize).is_some());
    (numbers.len() == 1 || (has_size && numbers.len() <= MOST_NUMBERS)).then_some(numbers)
}

/// The count of records among the numbers above them. The others give the side of a grid or of a box.
pub(super) fn announced(numbers: &[u64], size: Size) -> Option<u64> {
    let could_be_size = |&number: &u64| {
        COMMON_SIZES
            .iter()
            .chain([&size])
            .any(|size| [size.side(), size.box_width()].contains(&(number as usize)))
    };
    let mut counts = numbers.iter().copied().filter(|number| numbers.len() == 1 || !could_be_size(number));
    counts.next_back()
}

/// `0,1,2` or `,0`: the header that a data frame without column names gets.
pub(super) fn is_numbering(line: &[u8]) -> bool {
    let numbers: Option<Vec<u64>> =
        fields(line).skip_while(|field| field.is_empty()).map(cells::whole_number).collect();
    numbers.is_some_and(|numbers| match numbers[..] {
        [0] => fields(line).count() > 1,
        [0 | 1, _, ..] => numbers.windows(2).all(|pair| pair[0] + 1 == pair[1]),
        _ => false,
    })
}
