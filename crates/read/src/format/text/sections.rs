//! Which grids a title states rules for, in text that is read from start to end.

use crate::stated::Stated;

/// A title holds until the next that states rules. One with a number that stands straight above a grid, as
/// `Puzzle 3 (diagonal)`, holds only until the next title with a number.
#[derive(Default)]
pub(super) struct Sections {
    section: Stated,
    numbered: Option<Stated>,
    /// Whether a grid has come since the last title.
    has_grid: bool,
}

impl Sections {
    pub fn meet_title(&mut self, title: &[u8], stated: Stated) {
        let has_number = title.iter().any(u8::is_ascii_digit);
        if has_number && let Some(earlier) = self.numbered.take().filter(|_| !self.has_grid) {
            // It stood above another title, as `50 diagonal puzzles` above `Grid 01`.
            self.section = earlier;
        }
        match stated {
            Stated::NOTHING => {}
            _ if has_number => self.numbered = Some(stated),
            _ if stated.is_classic() && !self.has_grid => {}
            _ => (self.section, self.numbered) = (stated, None),
        }
        self.has_grid &= !has_number && stated == Stated::NOTHING;
    }

    /// What holds for the next grid.
    #[inline]
    pub fn meet_grid(&mut self) -> Stated {
        self.has_grid = true;
        self.numbered.unwrap_or(self.section)
    }
}
