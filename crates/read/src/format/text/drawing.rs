//! A shortcut for 9×9 grids that are all drawn alike, a row to a line.
//!
//! One grid is read line by line, and its text is kept. Text that differs from that only in its cells would be read the
//! same way.

use sudoku_audit_core::Size;

use super::newline::Newline;
use super::rows::{LineKind, Style};
use crate::record::Spelling;
use crate::search::is_digits_and_dots;

pub(super) struct Drawing {
    /// From the start of the first row to the end of the last, with zeros for the cells.
    text: Vec<u8>,
    /// A mask for `text`: 0 for a cell, and all ones for any other byte.
    is_fixed: Vec<u8>,
    /// Where each cell is.
    places: [u16; 81],
    /// The drawn rules among its rows.
    pub rules: u64,
}

impl Drawing {
    /// The drawing of some lines, if they are only plain rows and rules.
    pub fn of(text: &[u8], style: &Style) -> Option<Drawing> {
        if style.spelling != Spelling::digits(Size::Nine)
            || text.len() > u16::MAX.into()
            || !text.ends_with(b"\n")
        {
            return None;
        }
        let (mut places, mut rules) = (Vec::new(), 0);
        for (start, end) in Newline::Lf.lines(text) {
            let line = &text[start..end.start];
            if style.plain_row(line, &mut Vec::new()) {
                places
                    .extend((start..end.start).filter(|&at| !b" |".contains(&text[at])).map(|at| at as u16));
            } else if style.classify(line, &mut Vec::new()) == LineKind::Rule {
                rules += 1;
            } else {
                return None;
            }
        }
        let places = <[u16; 81]>::try_from(places).ok()?;
        let mut text = text.to_vec();
        let mut is_fixed = vec![u8::MAX; text.len()];
        for place in places.map(usize::from) {
            (text[place], is_fixed[place]) = (0, 0);
        }
        Some(Drawing { text, is_fixed, places, rules })
    }

    pub fn len(&self) -> usize {
        self.text.len()
    }

    /// The cells of the grid that starts some text, if it is drawn so.
    #[inline]
    pub fn cells(&self, text: &[u8]) -> Option<[u8; 81]> {
        let text = text.get(..self.len()).filter(|text| text.ends_with(b"\n"))?;
        let pairs = text.iter().zip(&self.is_fixed).zip(&self.text);
        if pairs.fold(0, |differences, ((byte, is_fixed), own)| differences | (byte & is_fixed) ^ own) != 0 {
            return None;
        }
        let mut cells = [0; 81];
        cells.iter_mut().zip(&self.places).for_each(|(cell, &place)| *cell = text[usize::from(place)]);
        is_digits_and_dots(&cells, true).then_some(cells)
    }
}
