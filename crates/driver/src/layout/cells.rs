//! The ways in which one field can hold a grid: bare, padded, spaced, in rows, or as a list.

use std::io::Write;

use sudoku_audit_core::{Grid, Size, Symbols};

use super::search::has_any;

/// What may stand between cells or rows, where no comma does.
const GAPS: [u8; 8] = *b" \t\r\n|/[]";
pub(crate) const BOM: &[u8] = b"\xef\xbb\xbf";

/// Why some text is no grid.
#[derive(Debug, PartialEq, Eq)]
pub(crate) enum Misfit<'a> {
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
pub(crate) fn trim(mut text: &[u8]) -> &[u8] {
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
pub(crate) fn bare(text: &[u8]) -> &[u8] {
    let text = trim(text);
    let mut inner = text.strip_prefix(b"=").filter(|rest| rest.starts_with(b"\"")).unwrap_or(text);
    while let [b'"', rest @ .., b'"'] | [b'\'', rest @ .., b'\''] = inner {
        inner = trim(rest);
    }
    inner.strip_prefix(b"'").unwrap_or(inner)
}

pub(crate) fn is_null(text: &[u8]) -> bool {
    [&b""[..], b"null", b"none", b"nan", b"na", b"n/a"].iter().any(|null| text.eq_ignore_ascii_case(null))
}

/// `26`, or `26.0` as a data frame writes it.
pub(crate) fn whole_number(text: &[u8]) -> Option<u64> {
    let text = str::from_utf8(text).ok()?;
    let is_whole = |number: &f64| number.fract() == 0.0 && (0.0..1e15).contains(number);
    text.parse().ok().or_else(|| text.parse().ok().filter(is_whole).map(|number| number as u64))
}

/// The symbol for one cell of a list: a character, a number or a null.
#[inline]
pub(crate) fn symbol(token: &[u8], size: Size, symbols: Symbols) -> Option<u8> {
    let symbol = match token {
        &[byte] => byte,
        _ if is_null(token) => b'.',
        _ => symbols.symbol(u8::try_from(whole_number(token)? + u64::from(symbols == Symbols::Hex)).ok()?)?,
    };
    symbols.value(symbol, size).map(|_| symbol)
}

/// Appends the cells of `text`, one byte each, or nothing. Single characters are left for the
/// kernel to judge.
pub(crate) fn gather<'a>(
    text: &'a [u8],
    size: Size,
    symbols: Symbols,
    out: &mut Vec<u8>,
) -> Result<(), Misfit<'a>> {
    let (text, start) = (bare(text), out.len());
    let gathered = if gather_simple_list(text, size, symbols, out) {
        Ok(())
    } else if let Some(digits) = as_formatted_number(text, size) {
        out.extend(digits);
        Ok(())
    } else if has_any(text, *b",;") {
        gather_list(text, size, symbols, out)
    } else if has_any(text, GAPS) {
        gather_spaced(text, size, symbols, out)
    } else if text.len() == size.cells() {
        out.extend_from_slice(text);
        Ok(())
    } else {
        Err(Misfit::Shapeless)
    };
    gathered.inspect_err(|_| out.truncate(start))
}

/// The digits of a grid that was formatted as a number without losing any: `123….0` or `123.456.…`.
#[inline]
fn as_formatted_number(text: &[u8], size: Size) -> Option<Vec<u8>> {
    if text.len() < size.cells() + 2 || !text[..3].iter().all(u8::is_ascii_digit) {
        return None;
    }
    let text = str::from_utf8(text).ok()?;
    let whole = [".0", ",0", ".00", ",00"].iter().find_map(|zero| text.strip_suffix(zero)).unwrap_or(text);
    let groups: Vec<&str> = whole.split(['.', ',', '\'', '\u{a0}', '\u{202f}']).collect();
    let is_grouped = groups.len() == 1 || groups.iter().all(|group| group.len() == 3);
    Some(groups.concat().into_bytes())
        .filter(|digits| is_grouped && digits.len() == size.cells() && digits.iter().all(u8::is_ascii_digit))
}

const fn is_wrapping(byte: &u8) -> bool {
    byte.is_ascii_whitespace() || matches!(byte, b'[' | b']' | b'(' | b')' | b'{' | b'}' | b'"' | b'\'')
}

/// A shortcut for the usual list, of single symbols between commas. It declines without a trace.
fn gather_simple_list(text: &[u8], size: Size, symbols: Symbols, out: &mut Vec<u8>) -> bool {
    const IS_KEPT: [bool; 256] = {
        let (mut table, mut byte) = ([false; 256], 0);
        while byte < 256 {
            table[byte] = !is_wrapping(&(byte as u8));
            byte += 1;
        }
        table
    };
    if text.len() + 1 < 2 * size.cells() {
        return false;
    }
    let (mut kept, mut len, mut before) = ([b','; 512], 0, 0);
    for &byte in text {
        if byte == b']' && (before == b'[' || !(len + 1usize).is_multiple_of(2 * size.side())) {
            return false;
        }
        kept[len % 512] = byte;
        (len, before) = (len + usize::from(IS_KEPT[usize::from(byte)]), byte);
    }
    kept[len % 512] = b',';
    let items = &kept.as_chunks().0[..size.cells()];
    let is_item = |&[cell, comma]: &[u8; 2]| comma == b',' && symbols.value(cell, size).is_some();
    let is_simple = len + 1 == 2 * size.cells() && items.iter().all(is_item);
    if is_simple {
        out.extend(items.iter().map(|&[cell, _]| cell));
    }
    is_simple
}

fn gather_list<'a>(
    text: &'a [u8],
    size: Size,
    symbols: Symbols,
    out: &mut Vec<u8>,
) -> Result<(), Misfit<'a>> {
    let mut ragged = false;
    let items = text.split(|&byte| byte == b',' || byte == b';').enumerate().map(|(index, item)| {
        let first = item.iter().position(|byte| !is_wrapping(byte)).unwrap_or(item.len());
        let end = item.iter().rposition(|byte| !is_wrapping(byte)).map_or(first, |last| last + 1);
        ragged |= !(index + 1).is_multiple_of(size.side()) && item[end..].contains(&b']');
        &item[first..end]
    });
    let items: Vec<&[u8]> = items.collect();
    if items.len() == size.cells() && ragged {
        return Err(Misfit::Ragged);
    }
    // An empty pair of brackets is a missing row, not a blank.
    if memchr::memmem::find(text, b"[]").is_some() {
        return Err(Misfit::Ragged);
    }
    gather_tokens(&items, size, symbols, out)
}

fn gather_spaced<'a>(
    text: &'a [u8],
    size: Size,
    symbols: Symbols,
    out: &mut Vec<u8>,
) -> Result<(), Misfit<'a>> {
    let rows =
        text.split(|&byte| byte == b'\n').filter(|line| !is_ruler(line) || trim(line).len() == size.side());
    let tokens = rows.flat_map(|row| row.split(|byte| GAPS.contains(byte))).filter(|token| !token.is_empty());
    gather_tokens(&tokens.collect::<Vec<_>>(), size, symbols, out)
}

fn gather_tokens<'a>(
    tokens: &[&'a [u8]],
    size: Size,
    symbols: Symbols,
    out: &mut Vec<u8>,
) -> Result<(), Misfit<'a>> {
    if tokens.len() == size.cells() {
        for (index, token) in tokens.iter().enumerate() {
            out.push(symbol(token, size, symbols).ok_or(Misfit::Cell(index, token))?);
        }
        return Ok(());
    }
    let is_cut_into = |width: usize| {
        tokens.len() * width == size.cells() && tokens.iter().all(|token| token.len() == width)
    };
    if [size.box_width(), size.side(), size.cells()].into_iter().any(is_cut_into) {
        tokens.iter().for_each(|token| out.extend_from_slice(token));
        return Ok(());
    }
    let is_list = tokens.iter().all(|token| token.len() <= 2 || is_null(token));
    Err(if is_list { Misfit::Count(tokens.len()) } else { Misfit::Shapeless })
}

/// The grid in a field, if there is one.
pub(crate) fn grid(text: &[u8], size: Size, symbols: Symbols) -> Option<Grid> {
    if text.len() + 1 < size.cells() {
        return None;
    }
    let mut bytes = Vec::new();
    gather(text, size, symbols, &mut bytes).ok()?;
    Grid::from_bytes(&bytes, size, symbols).ok()
}

/// The grid in a field, of whichever size fits.
pub(crate) fn any_grid(text: &[u8]) -> Option<Grid> {
    Size::ALL.iter().rev().find_map(|&size| grid(text, size, Symbols::Digits))
}

/// The symbol for a number, if it is a cell. NaN is a blank.
#[inline]
pub(crate) fn number_symbol(number: f64, size: Size, symbols: Symbols) -> Option<u8> {
    let offset = if symbols == Symbols::Hex { 1.0 } else { 0.0 };
    let value = if number.is_nan() { 0.0 } else { number + offset };
    symbols.symbol(value as u8).filter(|_| f64::from(value as u8) == value && value <= size.side() as f64)
}

/// Writes numbers as text that [`gather`] reads: one symbol each if all are cells, else as a list.
pub(crate) fn write_numbers(
    numbers: impl Iterator<Item = f64> + Clone,
    size: Size,
    symbols: Symbols,
    out: &mut Vec<u8>,
) {
    let (start, mut all_fit) = (out.len(), true);
    out.extend(numbers.clone().map(|number| {
        let symbol = number_symbol(number, size, symbols);
        all_fit &= symbol.is_some();
        symbol.unwrap_or_default()
    }));
    if !all_fit {
        out.truncate(start);
        for (index, number) in numbers.enumerate() {
            write!(out, "{}{number}", if index == 0 { "" } else { "," }).ok();
        }
    }
}

/// Whether a line is only a drawn rule.
pub(crate) fn is_ruler(line: &[u8]) -> bool {
    let is_stroke = |c: char| matches!(c, '-' | '=' | '\u{2500}'..='\u{257f}');
    let line = str::from_utf8(line).unwrap_or_default();
    line.chars().all(|c| is_stroke(c) || c.is_whitespace() || "+|!*.:',;".contains(c))
        && line.chars().filter(|&c| is_stroke(c)).count() * 2
            >= line.chars().filter(|c| !c.is_whitespace()).count().max(1)
}

/// Whether `text` has a run of cells that is at least `least` long, with a digit in it.
pub(crate) fn has_run(text: &[u8], least: usize, size: Size) -> bool {
    text.len() >= least
        && text
            .split(|&byte| Symbols::Digits.value(byte, size).is_none())
            .any(|run| run.len() >= least && run.iter().any(u8::is_ascii_digit))
}

/// Whether text that is not being read holds a grid, or all but a few cells of one.
#[inline]
pub(crate) fn hides_grid(text: &[u8], size: Size) -> bool {
    let least = size.cells() - size.cells() / 20;
    text.len() >= least && has_run(text, least, size)
}

/// `8.3E+79`, which is what a spreadsheet makes of a grid without dots.
pub(crate) fn is_scientific(text: &[u8]) -> bool {
    let number = str::from_utf8(text).ok().and_then(|text| text.replace(',', ".").parse::<f64>().ok());
    text.len() < 30
        && text.iter().any(|byte| b"eE".contains(byte))
        && number.is_some_and(|number| number >= 1e12)
}

/// Whether a trimmed line is a comment or a Markdown fence. A spreadsheet's `#N/A` is a lost record.
pub(crate) fn is_remark(line: &[u8]) -> bool {
    const ERRORS: [&[u8]; 5] = [b"#N/A", b"#NUM!", b"#VALUE!", b"#REF!", b"#NAME?"];
    let is_comment = line.starts_with(b"#") && !ERRORS.iter().any(|error| line.starts_with(error));
    is_comment || line.starts_with(b"// ") || (line.starts_with(b"```") && line.len() < 16)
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
                if gather_simple_list(&text, Size::Four, Symbols::Digits, &mut quick) {
                    assert_eq!(gather_list(&text, Size::Four, Symbols::Digits, &mut full), Ok(()));
                    accepted += 1;
                }
                assert_eq!(quick, full, "{}", text.escape_ascii());
            }
        }
        assert!(accepted > 500);
    }
}
