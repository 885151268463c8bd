//! The titles between multi-line grids, and when they show that a grid is lost.

use std::mem;

use super::rows::Style;
use crate::majority;
use crate::record::{Assembler, Position, cells};
use crate::words::{decode, write_family};

/// A last line of this many digits is a row that was cut off. A shorter one may be a count, provided that it
/// has its line end.
const CUT_ROW_DIGITS: usize = 3;

/// A grid of which no row is left.
pub(super) struct LostGrid {
    line: u64,
    why: &'static str,
    text: Vec<u8>,
}

impl LostGrid {
    pub fn report(self, assembler: &mut Assembler<'_>) {
        assembler.ruined(Position::line(self.line), self.why, &self.text);
    }
}

struct Title {
    line: u64,
    text: Vec<u8>,
}

#[derive(Default)]
pub(super) struct Titles {
    /// The last title, if no grid has come since.
    open: Option<Title>,
    /// What the numbered titles that stand straight above grids share, such as `Grid #`.
    grid_title: Option<Vec<u8>>,
    last_title: Vec<u8>,
    streak: Streak,
}

/// Titles that follow each other without a gap.
#[derive(Default)]
struct Streak {
    first_line: u64,
    /// Those that are as long as a row, and so may be rows in unknown symbols.
    row_long: usize,
    /// The digits of those that are bare numbers.
    digits: usize,
}

impl Titles {
    #[inline]
    pub fn meet_grid(&mut self) {
        if let Some(Title { text: title, .. }) = self.open.take() {
            let mut family = self.grid_title.take().unwrap_or_default();
            write_family(&title, &mut family);
            let has_letter = || {
                family.iter().any(u8::is_ascii_alphabetic) || decode(&family).contains(char::is_alphabetic)
            };
            // A bare number may count the grids, unless it comes again and so is their size.
            let is_size = title.first().is_some_and(u8::is_ascii_digit) && title == self.last_title;
            self.grid_title = (is_size || (family.contains(&b'#') && has_letter())).then_some(family);
            self.last_title = title;
            self.meet_gap();
        }
    }

    pub fn meet_gap(&mut self) {
        self.streak = Streak::default();
    }

    pub fn meet_title(&mut self, title: &[u8], line: u64, style: &Style) -> Option<LostGrid> {
        let title = cells::trim(title);
        let side = style.spelling.size.side();
        let streak = &mut self.streak;
        if streak.row_long == 0 && streak.digits == 0 {
            streak.first_line = line;
        }
        let follows_number = streak.digits > 0;
        streak.row_long = if style.is_row_long(title) { streak.row_long + 1 } else { 0 };
        streak.digits = if title.iter().all(u8::is_ascii_digit) { streak.digits + title.len() } else { 0 };
        if streak.row_long == side || (follows_number && majority::is_most(streak.digits, side)) {
            self.open = None;
            let line = mem::take(streak).first_line;
            return Some(LostGrid {
                line,
                why: "the lines here seem to be a grid, but none can be read as a row",
                text: title.to_vec(),
            });
        }
        let earlier = self.open.replace(Title { line, text: title.to_vec() });
        self.without_grid(earlier).filter(|_| self.is_grid_title(title))
    }

    /// `unended` is the last line, if it has no line end.
    pub fn meet_end(&mut self, unended: &[u8], style: &Style) -> Option<LostGrid> {
        let last = self.open.take();
        let is_cut_row =
            |Title { text, .. }: &Title| text == cells::trim(unended) && style.could_start_row(text);
        if self.streak.digits >= CUT_ROW_DIGITS || last.as_ref().is_some_and(is_cut_row) {
            return last.map(|Title { line, text }| LostGrid {
                line,
                why: "the input ends in the first row of a grid",
                text,
            });
        }
        self.without_grid(last)
    }

    fn is_grid_title(&self, title: &[u8]) -> bool {
        let mut family = Vec::new();
        write_family(title, &mut family);
        self.grid_title == Some(family)
    }

    fn without_grid(&self, title: Option<Title>) -> Option<LostGrid> {
        let Title { line, text } = title.filter(|title| self.is_grid_title(&title.text))?;
        Some(LostGrid { line, why: "the title has no grid below it", text })
    }
}
