//! The canonical form for variants and jigsaws. Shuffling lines would break their rules, so only turns, reflections and
//! relabelling count.

use crate::size::MAX_SIDE;
use crate::{Geometry, Grid, Size};

/// Where one of the eight turns and reflections takes each cell from. In `which`, bit 0 reverses the rows, bit 1
/// reverses the columns, and bit 2 transposes.
pub(crate) fn sources(size: Size, which: usize) -> impl Iterator<Item = usize> {
    let side = size.side();
    let line = move |nth: usize, is_reversed: bool| if is_reversed { side - 1 - nth } else { nth };
    let (down, across) = if which & 4 == 0 { (side, 1) } else { (1, side) };
    let cell = move |row, column| line(row, which & 1 != 0) * down + line(column, which & 2 != 0) * across;
    (0..side).flat_map(move |row| (0..side).map(move |column| cell(row, column)))
}

/// Appends values under new names, given in the order in which they are met. 0 stays.
fn relabel(values: impl Iterator<Item = u8>, out: &mut Vec<u8>) {
    let mut names = [0; MAX_SIDE + 1];
    let mut used = 0;
    values.for_each(|value| {
        let name = &mut names[usize::from(value)];
        if value != 0 && *name == 0 {
            used += 1;
            *name = used;
        }
        out.push(*name);
    });
}

impl Geometry {
    /// Bytes that are the same for two puzzles exactly when relabelling and one of the eight turns and reflections
    /// make one of the other, with its regions and cages. Digits are not relabelled under cages or the non-consecutive
    /// rule. No release or CPU changes the bytes, so they may be stored.
    ///
    /// # Panics
    ///
    /// If the grid has another size.
    pub fn turned_form(&self, grid: &Grid) -> Vec<u8> {
        self.assert_fits(grid);
        let form = |which: usize| {
            let mut form = Vec::with_capacity(2 + 2 * self.size().cells());
            form.extend([self.variant().diagonals, self.variant().windows].map(u8::from));
            relabel(sources(self.size(), which).map(|cell| self.regions()[cell] + 1), &mut form);
            let values = sources(self.size(), which).map(|cell| grid.values()[cell]);
            if self.variant().allows_renaming() {
                relabel(values, &mut form)
            } else {
                form.extend(values)
            }
            self.write_further_rules(which, &mut form);
            form
        };
        (1..8).map(form).fold(form(0), Ord::min)
    }

    /// Appends any rules besides diagonals and windows, as one of the eight turns and reflections leaves them.
    /// The first of those changes nothing.
    #[doc(hidden)]
    pub fn write_further_rules(&self, which: usize, form: &mut Vec<u8>) {
        if self.variant().has_scalar_only_rules() {
            form.push(self.variant().bits());
        }
        if let Some(cages) = self.cages() {
            cages.write_form(sources(self.size(), which), form);
        }
    }
}
