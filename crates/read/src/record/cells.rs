//! The ways in which one field can hold a grid: bare, padded, spaced, in rows, or as a list.

use sudoku_audit_core::{Grid, Size};

use super::spelling::{COMMON_SIZES, Spelling};
use super::stencil::Stencil;
use crate::choices::Alphabet;
use crate::search::{byte_set, has_any};
use crate::words::decode;

/// The longest text that is read as a number. NumPy writes 24 characters.
const LONGEST_NUMBER: usize = 32;
/// A spreadsheet shows numbers from this on with an exponent, and smaller ones in full.
pub(super) const LEAST_SCIENTIFIC: f64 = 1e12;
/// What may stand between cells or rows, where no comma does.
const GAPS: [u8; 9] = *b" \t\r\n|/\\[]";
/// How OpenSudoku's own exports start.
const SAVED_GAME: &[u8] = b"version: ";
pub const BOM: &[u8] = b"\xef\xbb\xbf";

/// Why some text is no grid.
#[derive(Debug, PartialEq, Eq)]
pub enum Misfit<'a> {
    /// It is one run of characters, of the wrong length, or in no known form.
    Shapeless,
    /// It is a list of this many cells.
    Count(usize),
    /// The cell at this index is this text.
    Cell(usize, &'a [u8]),
    /// It has the right number of cells, in rows of unequal length.
    Ragged,
}

/// Takes off white space, the invisible kinds too.
#[inline]
pub fn trim(text: &[u8]) -> &[u8] {
    let is_visible = |byte: Option<&u8>| byte.is_none_or(u8::is_ascii_graphic);
    if is_visible(text.first()) && is_visible(text.last()) { text } else { trim_invisible(text) }
}

fn trim_invisible(mut text: &[u8]) -> &[u8] {
    /// A byte order mark, a no-break space, a zero-width space, and the end-of-file mark of DOS.
    const INVISIBLE: [&[u8]; 4] = [BOM, b"\xc2\xa0", b"\xe2\x80\x8b", b"\x1a"];
    loop {
        text = text.trim_ascii();
        match INVISIBLE.iter().find_map(|mark| text.strip_prefix(*mark).or_else(|| text.strip_suffix(*mark)))
        {
            Some(rest) => text = rest,
            None => return text,
        }
    }
}

/// Also takes off quotes, and the `'` or `="…"` that keep a spreadsheet from seeing a number.
pub fn bare(text: &[u8]) -> &[u8] {
    let text = trim(text);
    let mut inner = text.strip_prefix(b"=").filter(|rest| rest.starts_with(b"\"")).unwrap_or(text);
    while let [b'"', rest @ .., b'"'] | [b'\'', rest @ .., b'\''] = inner {
        inner = trim(rest);
    }
    inner.strip_prefix(b"'").unwrap_or(inner)
}

pub fn is_null(text: &[u8]) -> bool {
    [&b""[..], b"null", b"none", b"nan", b"na", b"n/a"].iter().any(|null| text.eq_ignore_ascii_case(null))
}

/// A number as programs write one, with or without a fraction and an exponent.
pub fn number(text: &[u8]) -> Option<f64> {
    let is_numeral = |byte: &u8| byte.is_ascii_digit() || b"+-.eE".contains(byte);
    (text.len() <= LONGEST_NUMBER && text.iter().all(is_numeral)).then(|| decode(text).parse().ok())?
}

/// `26`, or `26.0` as a data frame writes it.
#[inline]
pub fn whole_number(text: &[u8]) -> Option<u64> {
    /// A float holds every whole number of this many digits.
    const EXACT_DIGITS: usize = 15;
    if (1..=EXACT_DIGITS).contains(&text.len()) && text.iter().all(u8::is_ascii_digit) {
        return Some(text.iter().fold(0, |number, digit| number * 10 + u64::from(digit - b'0')));
    }
    let exact = 0.0..10f64.powi(EXACT_DIGITS as i32);
    number(text).filter(|number| number.fract() == 0.0 && exact.contains(number)).map(|number| number as u64)
}

/// The symbol for one cell of a list: a character, a number or a null.
#[inline]
pub fn symbol(token: &[u8], spelling: Spelling) -> Option<u8> {
    match token {
        &[byte] if spelling.alphabet != Alphabet::PlusOne || !byte.is_ascii_digit() => {
            spelling.symbol_of(byte)
        }
        _ if is_null(token) => Some(b'.'),
        [b'-', rest @ ..] if whole_number(rest) == Some(1) => {
            spelling.symbols().symbol(spelling.value_of(-1.0)?)
        }
        _ => spelling.symbols().symbol(spelling.value_of(whole_number(token)? as f64)?),
    }
}

/// Appends the cells of `text`, one byte each, or nothing. Single characters are left for the
/// kernel to judge.
pub fn gather<'a>(text: &'a [u8], spelling: Spelling, out: &mut Vec<u8>) -> Result<(), Misfit<'a>> {
    let text = bare(text);
    let start = out.len();
    let size = spelling.size;
    let stencil = Stencil::of_list(text).filter(|stencil| stencil.len() == text.len());
    let gathered = if let Some(stencil) = stencil.filter(|_| spelling == Spelling::digits(Size::Nine)) {
        out.extend(stencil.cells(text));
        Ok(())
    } else if gather_simple_list(text, spelling, out) {
        Ok(())
    } else if let Some(digits) = as_formatted_number(text, size) {
        out.extend(digits);
        Ok(())
    } else if text.starts_with(SAVED_GAME) {
        gather_saved_game(text, spelling, out)
    } else if has_any(text, *b",;") {
        gather_list(text, spelling, out)
    } else if has_any(text, GAPS) {
        gather_spaced(text, spelling, out)
    } else if text.len() == size.cells() {
        gather_run(text, 0, spelling, out)
    } else {
        gather_marked(text, spelling, out)
    };
    gathered.inspect_err(|_| out.truncate(start))
}

/// Appends a character for each cell, from the cell `first` on.
fn gather_run<'a>(
    run: &'a [u8],
    first: usize,
    spelling: Spelling,
    out: &mut Vec<u8>,
) -> Result<(), Misfit<'a>> {
    if spelling.alphabet != Alphabet::Letters {
        out.extend_from_slice(run);
        return Ok(());
    }
    for (index, letter) in (first..).zip(run.chunks(1)) {
        out.push(spelling.symbol_of(letter[0]).ok_or(Misfit::Cell(index, letter))?);
    }
    Ok(())
}

/// HoDoKu writes a `+` before each digit that a player has placed.
fn gather_marked(text: &[u8], spelling: Spelling, out: &mut Vec<u8>) -> Result<(), Misfit<'static>> {
    let is_mark = |at: usize| matches!(text[at..], [b'+', b'1'..=b'9', ..]);
    let cells = (0..text.len()).filter(|&at| !is_mark(at)).map(|at| text[at]);
    if !has_any(text, [b'+'])
        || !spelling.has_plain_digits()
        || cells.clone().count() != spelling.size.cells()
    {
        return Err(Misfit::Shapeless);
    }
    out.extend(cells);
    Ok(())
}

/// OpenSudoku saves each cell as its value, its notes, and whether it is editable. Only the givens are not
/// editable, so any other cell is read as a blank.
fn gather_saved_game<'a>(text: &'a [u8], spelling: Spelling, out: &mut Vec<u8>) -> Result<(), Misfit<'a>> {
    let after_version = text[SAVED_GAME.len()..].splitn(2, u8::is_ascii_whitespace).nth(1);
    let fields = after_version.and_then(|fields| trim(fields).strip_suffix(b"|")).ok_or(Misfit::Shapeless)?;
    let fields: Vec<&[u8]> = fields.split(|&byte| byte == b'|').collect();
    // Later versions have a second kind of note.
    let width = [3, 4].into_iter().find(|width| width * spelling.size.cells() == fields.len());
    for (index, cell) in fields.chunks(width.ok_or(Misfit::Shapeless)?).enumerate() {
        let value =
            symbol(cell[0], spelling).filter(|_| !cell[0].is_empty()).ok_or(Misfit::Cell(index, cell[0]))?;
        out.push(match cell[cell.len() - 1] {
            b"0" => value,
            b"1" => b'.',
            other => return Err(Misfit::Cell(index, other)),
        });
    }
    Ok(())
}

/// The digits of a grid that was formatted as a number without losing any: `123….0` or `123.456.…`.
#[inline]
fn as_formatted_number(text: &[u8], size: Size) -> Option<Vec<u8>> {
    if text.len() < size.cells() + 2 || !text[..3].iter().all(u8::is_ascii_digit) {
        return None;
    }
    let text = decode(text);
    let whole = [".0", ",0", ".00", ",00"].iter().find_map(|zero| text.strip_suffix(zero)).unwrap_or(&text);
    let groups: Vec<&str> = whole.split(['.', ',', '\'', '\u{a0}', '\u{202f}']).collect();
    let is_grouped = groups.len() == 1 || groups.iter().all(|group| group.len() == 3);
    let digits = groups.concat().into_bytes();
    (is_grouped && digits.len() == size.cells() && digits.iter().all(u8::is_ascii_digit)).then_some(digits)
}

/// Whether a byte may stand around an item of a list: white space, a bracket or a quote.
fn is_wrapping(byte: &u8) -> bool {
    (const { &byte_set(b" \t\r\n\x0c[](){}\"'") })[usize::from(*byte)]
}

/// A shortcut for single symbols between commas where no stencil fits, as in indented JSON. For any other
/// text it returns `false` and appends nothing.
fn gather_simple_list(text: &[u8], spelling: Spelling, out: &mut Vec<u8>) -> bool {
    /// The cells and commas of the largest grid. A longer list wraps around, and is declined.
    const ROOM: usize = 2 * Size::Sixteen.cells();
    let size = spelling.size;
    if text.len() + 1 < 2 * size.cells() || !spelling.has_plain_digits() {
        return false;
    }
    let mut kept = [b','; ROOM];
    let mut len = 0;
    let mut before = 0;
    for &byte in text {
        if byte == b']' && (before == b'[' || !(len + 1usize).is_multiple_of(2 * size.side())) {
            return false;
        }
        kept[len % ROOM] = byte;
        len += usize::from(!is_wrapping(&byte));
        before = byte;
    }
    kept[len % ROOM] = b',';
    let items = &kept.as_chunks().0[..size.cells()];
    let is_item = |&[cell, comma]: &[u8; 2]| comma == b',' && spelling.is_cell(cell);
    let is_simple = len + 1 == 2 * size.cells() && items.iter().all(is_item);
    if is_simple {
        out.extend(items.iter().map(|&[cell, _]| cell));
    }
    is_simple
}

fn gather_list<'a>(text: &'a [u8], spelling: Spelling, out: &mut Vec<u8>) -> Result<(), Misfit<'a>> {
    let size = spelling.size;
    let mut ragged = false;
    let items = text.split(|&byte| byte == b',' || byte == b';').enumerate().map(|(index, item)| {
        let first = item.iter().position(|byte| !is_wrapping(byte)).unwrap_or(item.len());
        let end = item.iter().rposition(|byte| !is_wrapping(byte)).map_or(first, |last| last + 1);
        ragged |= !(index + 1).is_multiple_of(size.side()) && item[end..].contains(&b']');
        &item[first..end]
    });
    let mut items: Vec<&[u8]> = items.collect();
    // A separator may follow each row, the last too.
    items.pop_if(|last| {
        last.is_empty() && text.iter().filter(|byte| b",;".contains(byte)).count() == size.side()
    });
    if items.len() == size.cells() && ragged {
        return Err(Misfit::Ragged);
    }
    // An empty pair of brackets is a missing row, not a blank.
    if memchr::memmem::find(text, b"[]").is_some() {
        return Err(Misfit::Ragged);
    }
    gather_tokens(&items, spelling, out)
}

fn gather_spaced<'a>(text: &'a [u8], spelling: Spelling, out: &mut Vec<u8>) -> Result<(), Misfit<'a>> {
    let lines = || text.split(|&byte| byte == b'\n');
    // Where dashes are blanks, a row of them is no drawn rule.
    let has_dash_blanks = || lines().any(|line| line.contains(&b'-') && !is_ruler(line));
    let rows = lines()
        .filter(|line| !is_ruler(line) || (is_row_of_dashes(line, spelling.size) && has_dash_blanks()));
    let tokens = rows.flat_map(|row| row.split(|byte| GAPS.contains(byte))).filter(|token| !token.is_empty());
    gather_tokens(&tokens.collect::<Vec<_>>(), spelling, out)
}

fn gather_tokens<'a>(tokens: &[&'a [u8]], spelling: Spelling, out: &mut Vec<u8>) -> Result<(), Misfit<'a>> {
    let size = spelling.size;
    if tokens.len() == size.cells() {
        for (index, token) in tokens.iter().enumerate() {
            out.push(symbol(token, spelling).ok_or(Misfit::Cell(index, token))?);
        }
        return Ok(());
    }
    let is_cut_into = |width: usize| {
        tokens.len() * width == size.cells() && tokens.iter().all(|token| token.len() == width)
    };
    if let Some(width) =
        [size.box_width(), size.side(), size.cells()].into_iter().find(|&width| is_cut_into(width))
    {
        return tokens
            .iter()
            .enumerate()
            .try_for_each(|(nth, run)| gather_run(run, nth * width, spelling, out));
    }
    let is_list = tokens.iter().all(|token| token.len() <= 2 || is_null(token));
    Err(if is_list { Misfit::Count(tokens.len()) } else { Misfit::Shapeless })
}

/// The grid in a field, if there is one.
pub fn grid(text: &[u8], spelling: Spelling) -> Option<Grid> {
    let size = spelling.size;
    // The shortest grid is a list of empty cells.
    if text.len() + 1 < size.cells() {
        return None;
    }
    if text.len() == size.cells()
        && spelling.has_plain_digits()
        && let Ok(grid) = Grid::from_bytes(text, size, spelling.symbols())
    {
        return Some(grid);
    }
    let mut bytes = Vec::new();
    gather(text, spelling, &mut bytes).ok()?;
    Grid::from_bytes(&bytes, size, spelling.symbols()).ok()
}

/// The grid in a field, of whichever size fits.
pub fn any_grid(text: &[u8]) -> Option<Grid> {
    Size::ALL.iter().rev().find_map(|&size| grid(text, Spelling::digits(size)).filter(shows_its_size))
}

/// Whether a grid is really one of its size. A drawn rule or a string of bits may have the length of a rare
/// size by chance, but has too few different symbols.
pub fn shows_its_size(grid: &Grid) -> bool {
    /// A blank and three digits.
    const LEAST_SYMBOLS: usize = 4;
    COMMON_SIZES.contains(&grid.size()) || distinct_bytes(grid.values()) >= LEAST_SYMBOLS
}

pub fn distinct_bytes(text: &[u8]) -> usize {
    let mut is_seen = [false; 256];
    text.iter().filter(|&&byte| !std::mem::replace(&mut is_seen[usize::from(byte)], true)).count()
}

/// Whether a line is only a drawn rule: at least half strokes, and otherwise joints and spaces.
pub fn is_ruler(line: &[u8]) -> bool {
    if line.iter().any(u8::is_ascii_alphanumeric) {
        return false;
    }
    // Below the header of a Markdown table, colons align the columns, and one dash is enough.
    if line.iter().all(|byte| b"|:- ".contains(byte))
        && line.windows(2).any(|pair| pair == b":-" || pair == b"-:")
    {
        return true;
    }
    let (mut strokes, mut joints) = (0, 0);
    let mut is_mark = |c: char| {
        match c {
            '-' | '=' | '\u{2500}'..='\u{257f}' => strokes += 1,
            '+' | '|' | '!' | '*' | '.' | ':' | '\'' | ',' | ';' => joints += 1,
            _ => return c.is_whitespace(),
        }
        true
    };
    let has_only_marks = if line.is_ascii() {
        line.iter().all(|&byte| is_mark(byte.into()))
    } else {
        decode(line).chars().all(is_mark)
    };
    has_only_marks && strokes >= joints.max(1)
}

/// Whether what looks like a rule could be a row of blanks, where those are dashes.
#[inline]
pub(super) fn is_row_of_dashes(line: &[u8], size: Size) -> bool {
    memchr::memchr_iter(b'-', line).count() == size.side() && !line.contains(&b'+')
}

/// `8.3E+79`, which is what a spreadsheet makes of a grid without dots.
#[inline]
pub fn is_scientific(text: &[u8]) -> bool {
    let with_point = || text.iter().map(|&byte| if byte == b',' { b'.' } else { byte }).collect::<Vec<_>>();
    text.len() <= LONGEST_NUMBER
        && text.iter().any(|byte| byte.eq_ignore_ascii_case(&b'e'))
        // A hash may be digits around an `e` too, but a program writes one digit before the point, or a sign after the `e`.
        && (has_any(text, *b".,+") || matches!(text, [_, b'e' | b'E', _, _] | [_, b'e' | b'E', _, _, _]))
        && number(&with_point()).is_some_and(|number| number >= LEAST_SCIENTIFIC)
}

/// What a spreadsheet leaves in place of a value that it has lost.
pub fn is_spreadsheet_error(text: &[u8]) -> bool {
    const ERRORS: [&[u8]; 7] = [b"#N/A", b"#NUM!", b"#VALUE!", b"#REF!", b"#NAME?", b"#DIV/0!", b"#NULL!"];
    ERRORS.iter().any(|error| text.starts_with(error))
}

/// Whether a trimmed line is marked as a comment, or is a Markdown fence.
pub fn is_remark(line: &[u8]) -> bool {
    /// A fence and the name of a language.
    const LONGEST_FENCE: usize = 15;
    (line.starts_with(b"#") && !is_spreadsheet_error(line))
        || matches!(line, [b'/', b'/', b' ', ..] | [b'%'] | [b'%', b' ' | b'\t', ..])
        || (line.starts_with(b"```") && line.len() <= LONGEST_FENCE)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_shortcut_for_lists_agrees_with_the_full_reader() {
        let list = b"[[1, 2,3,4], ['3',4,.,2],\n[2,1,4,3], [4,0,2,\"1\"]]";
        let mut accepted = 0;
        for (at, byte) in (0..list.len()).flat_map(|at| (0..=255).map(move |byte| (at, byte))) {
            for rest in [&list[at..], &list[at + 1..]] {
                let text = [&list[..at], &[byte], rest].concat();
                let (mut quick, mut full) = (Vec::new(), Vec::new());
                if gather_simple_list(&text, Spelling::digits(Size::Four), &mut quick) {
                    assert_eq!(gather_list(&text, Spelling::digits(Size::Four), &mut full), Ok(()));
                    accepted += 1;
                }
                assert_eq!(quick, full, "{}", text.escape_ascii());
            }
        }
        assert!(accepted > 500);
    }
}
