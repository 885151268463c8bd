//! Passes over what is no record, and keeps account of it.

use super::Assembler;
use crate::gap::Gap;
use crate::record::account::{Account, LeftOut};
use crate::record::cells;
use crate::record::likeness::{Likeness, likeness};
use crate::record::records::Position;
use crate::stated::Statement;

/// Why a line is no record.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Skip {
    /// It is empty, only delimiters, or a drawn rule.
    Spacing,
    Comment,
    Header,
    Title,
}

impl Assembler<'_> {
    /// Passes over a line, which may state rules that no record is given.
    pub fn skip(&mut self, position: Position, why: Skip, text: &[u8]) {
        if matches!(why, Skip::Title | Skip::Comment) {
            let title = cells::trim(text);
            self.account.left_out.leave_unplaced(title, Statement::of_title(title), &self.schema.ignored);
        }
        self.skip_known(position, why, text);
    }

    /// Passes over a line whose rules the caller has read.
    ///
    /// A line that resembles a grid is never passed over in silence. If it was only guessed to be a title, it becomes a
    /// damaged record. If it is marked as a comment, or an option calls it the header, it is reported as a gap.
    pub fn skip_known(&mut self, position: Position, why: Skip, text: &[u8]) {
        if why != Skip::Spacing && likeness(text, self.size()) >= Likeness::Part {
            match why {
                Skip::Title => {
                    return self.ruined(
                        position,
                        "the line resembles a grid, but cannot be read as one",
                        text,
                    );
                }
                Skip::Comment => self.report(Gap::CommentedGrid),
                _ => self.report(Gap::GridAsHeader),
            }
        }
        self.account.extent.skipped += 1;
    }

    pub fn report(&mut self, gap: Gap) {
        self.account.left_out.add_gap(gap, &self.schema.ignored);
    }

    /// The account of what is not checked, for a reader that has more to say than the methods here allow.
    pub fn left_out(&mut self) -> &mut LeftOut {
        &mut self.account.left_out
    }

    /// Notes a value that is in no record, and is not checked.
    pub fn leave_out(&mut self, name: &str, text: &[u8]) {
        if likeness(text, self.size()) >= Likeness::Near {
            self.account.left_out.add_grids(name, &self.schema.ignored);
        } else {
            self.account.left_out.add(name);
        }
    }

    /// Takes over what another assembler has passed over, whose records come here.
    pub fn inherit(&mut self, account: &Account) {
        self.account.extent.skipped += account.extent.skipped;
        self.account.left_out.merge(&account.left_out);
    }

    /// Says how many lines the piece has, so that later pieces can count on from it.
    pub fn set_lines(&mut self, lines: u64) {
        self.account.extent.lines = lines;
    }
}
