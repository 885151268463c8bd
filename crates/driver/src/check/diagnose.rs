//! Says why a field is not a grid.

use sudoku_audit_core::{Cell, Size, Symbols};

use crate::choices::Alphabet;
use crate::majority;
use crate::record::cells::{self, Misfit};
use crate::record::{Cause, Flaw, Spelling};
use crate::search::byte_set;
use crate::words::{decode, printable, quoted};

const IS_CELL_OF_ANY_SIZE: [bool; 256] =
    byte_set(b".-_*?0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz");

/// The cause, and the cell at fault if there is one. `noun` is what the field should have held.
pub(super) fn diagnose(
    Flaw { cause, excerpt: text, len }: Flaw<'_>,
    stored_as: Symbols,
    spelling: Spelling,
    noun: &str,
) -> (String, Option<Cell>) {
    // Numbers that were stored one too high had 1 subtracted when they were read.
    let is_shifted = stored_as == Symbols::Values && spelling.alphabet == Alphabet::PlusOne;
    let spelling = if is_shifted { Spelling::digits(spelling.size) } else { spelling };
    let (size, symbols) = (spelling.size, spelling.symbols());
    let mut gathered = Vec::new();
    match cause {
        Cause::Absent(how) => (format!("the {noun} is {how}"), None),
        Cause::Said(why) => (why.to_string(), None),
        Cause::Text if len > text.len() => {
            (format!("expected {} cells, found {len} bytes", size.cells()), None)
        }
        Cause::Text if len == size.cells() && spelling.alphabet != Alphabet::Letters => {
            first_bad_cell(text, size, stored_as)
        }
        Cause::Text => match cells::gather(text, spelling, &mut gathered) {
            Ok(()) => first_bad_cell(&gathered, size, symbols),
            Err(Misfit::Count(found)) if !cells::is_scientific(text) => {
                (format!("expected {} cells, found {found}", size.cells()), None)
            }
            Err(Misfit::Ragged) => (format!("the rows do not all have {} cells", size.side()), None),
            Err(Misfit::Cell(at, token)) => {
                let stored =
                    cells::number(token).filter(|_| is_shifted).map(|number| (number + 1.0).to_string());
                let token = stored.as_ref().map_or(token, |stored| stored.as_bytes());
                let is_rising = token.len() > 1 && token.is_sorted_by(|a, b| a < b);
                let may_be_candidates = is_rising && token.iter().all(u8::is_ascii_digit);
                let hint = if may_be_candidates { "; is it a list of candidates?" } else { "" };
                let cell = size.cell(at);
                (format!("{} at {cell} is not a cell of a {size} grid{hint}", quoted(token)), Some(cell))
            }
            Err(_) => wrong_shape(cells::bare(text), size, symbols),
        },
    }
}

/// Names the first character that is not a cell.
fn first_bad_cell(text: &[u8], size: Size, symbols: Symbols) -> (String, Option<Cell>) {
    let Some(at) = text.iter().position(|&byte| symbols.value(byte, size).is_none()) else {
        return ("the text changed while it was read".to_owned(), None);
    };
    let cell = size.cell(at);
    let message = match symbols {
        Symbols::Values => format!("the value at {cell} is not a whole number from 0 to {}", size.side()),
        _ => {
            // Include the continuation bytes of a UTF-8 character.
            let len = 1 + text[at + 1..].iter().take(3).take_while(|&&byte| byte & 0xc0 == 0x80).count();
            let character: String = decode(&text[at..at + len]).chars().take(1).collect();
            format!("'{}' at {cell} is not a digit or a blank", printable(&character))
        }
    };
    (message, Some(cell))
}

/// Says how many cells there are, and guesses how that came about.
fn wrong_shape(text: &[u8], size: Size, symbols: Symbols) -> (String, Option<Cell>) {
    let is_cells = text.iter().fold(true, |all, &byte| all & IS_CELL_OF_ANY_SIZE[usize::from(byte)]);
    let expected = size.cells();
    let found = if is_cells { text.len() } else { decode(text).chars().count() };
    if found == expected {
        return first_bad_cell(text, size, symbols);
    }
    if cells::is_scientific(text) {
        let cause = "is a grid that a spreadsheet turned into a number; export the column as text";
        return (format!("{} {cause}", quoted(text)), None);
    }
    let is_number = text.iter().all(u8::is_ascii_digit) && text.contains(&b'0') && !text.starts_with(b"0");
    let side = found.isqrt();
    let hint = match found {
        729 if is_cells => ": it is a candidate (pencil-mark) grid".to_owned(),
        _ if is_number && found < expected && majority::is_most(found, expected) => {
            "; a spreadsheet may have stripped its leading zeros".to_owned()
        }
        _ if is_cells && side * side == found && side >= Size::Four.side() => {
            format!(": the size of a {side}×{side} grid, in an input of {size}")
        }
        _ if is_cells && found > expected && found % expected == 0 => {
            ": a second grid follows the first without a line end".to_owned()
        }
        _ if is_cells => String::new(),
        _ => return (format!("expected {expected} cells, found {found} characters: {}", quoted(text)), None),
    };
    (format!("expected {expected} cells, found {found}{hint}"), None)
}
