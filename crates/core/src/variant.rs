//! The rules that a puzzle may have besides the classic ones.

use std::fmt;
use std::ops::BitOr;

use crate::{Cell, Size, Unit};

/// The rules that a grid has besides its rows, columns and boxes. Combine them with `|`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(default))]
#[non_exhaustive]
pub struct Variant {
    /// The two long diagonals hold each digit once.
    pub diagonals: bool,
    /// Each window holds each digit once. Windows are squares as large as a box, one cell away from the edge and from
    /// each other. The side must be 4, 9 or 16.
    pub windows: bool,
    /// The puzzle has [cages](crate::Geometry::with_cages).
    pub killer: bool,
    /// Cells that are a knight's move apart differ.
    pub anti_knight: bool,
    /// Cells that are a king's move apart differ.
    pub anti_king: bool,
    /// Cells that share an edge do not hold consecutive digits.
    pub non_consecutive: bool,
    /// Cells that have the same place in their boxes differ.
    pub disjoint_groups: bool,
}

const NAMES: [&str; 7] =
    ["x", "hyper", "killer", "anti-knight", "anti-king", "non-consecutive", "disjoint-groups"];

impl Variant {
    /// No further rules.
    pub const CLASSIC: Variant = Variant::from_bits(0);
    /// The diagonals.
    pub const X: Variant = Variant { diagonals: true, ..Variant::CLASSIC };
    /// The windows. It is also called Windoku.
    pub const HYPER: Variant = Variant { windows: true, ..Variant::CLASSIC };
    /// Cages.
    pub const KILLER: Variant = Variant { killer: true, ..Variant::CLASSIC };
    /// The anti-knight rule.
    pub const ANTI_KNIGHT: Variant = Variant { anti_knight: true, ..Variant::CLASSIC };
    /// The anti-king rule.
    pub const ANTI_KING: Variant = Variant { anti_king: true, ..Variant::CLASSIC };
    /// The non-consecutive rule.
    pub const NON_CONSECUTIVE: Variant = Variant { non_consecutive: true, ..Variant::CLASSIC };
    /// Disjoint groups.
    pub const DISJOINT_GROUPS: Variant = Variant { disjoint_groups: true, ..Variant::CLASSIC };

    /// Whether a grid of this size has room for it.
    #[inline]
    pub fn fits(self, size: Size) -> bool {
        !self.windows || size.box_height() == size.box_width()
    }

    /// A bit for each rule, in the order of the fields. Indexes store hashes of it, so it must never change.
    #[doc(hidden)]
    #[inline]
    pub const fn bits(self) -> u8 {
        self.diagonals as u8
            | (self.windows as u8) << 1
            | (self.killer as u8) << 2
            | (self.anti_knight as u8) << 3
            | (self.anti_king as u8) << 4
            | (self.non_consecutive as u8) << 5
            | (self.disjoint_groups as u8) << 6
    }

    #[doc(hidden)]
    #[inline]
    pub const fn from_bits(bits: u8) -> Variant {
        Variant {
            diagonals: bits & 1 != 0,
            windows: bits >> 1 & 1 != 0,
            killer: bits >> 2 & 1 != 0,
            anti_knight: bits >> 3 & 1 != 0,
            anti_king: bits >> 4 & 1 != 0,
            non_consecutive: bits >> 5 & 1 != 0,
            disjoint_groups: bits >> 6 & 1 != 0,
        }
    }

    /// Whether it has a rule that only scalar code can check. The vector kernels know only diagonals and windows.
    #[inline]
    pub(crate) fn has_scalar_only_rules(self) -> bool {
        self.bits() > (Variant::X | Variant::HYPER).bits()
    }

    /// Whether swapping two digits everywhere keeps the rules.
    #[doc(hidden)]
    pub fn allows_renaming(self) -> bool {
        !self.killer && !self.non_consecutive
    }

    /// The pairs of cells that its rules tie together, by their indices, with the earlier cell first.
    pub(crate) fn pairs(self, size: Size) -> Vec<CellPair> {
        const KNIGHT: &[(usize, isize)] = &[(1, -2), (1, 2), (2, -1), (2, 1)];
        // The king's other moves stay within a row or a column.
        const KING: &[(usize, isize)] = &[(1, -1), (1, 1)];
        const EDGES: &[(usize, isize)] = &[(0, 1), (1, 0)];
        let rules = [
            (self.anti_knight, Unit::KnightsMove, KNIGHT),
            (self.anti_king, Unit::KingsMove, KING),
            (self.non_consecutive, Unit::Neighbours, EDGES),
        ];
        let side = size.side();
        let mut pairs = Vec::new();
        for (applies, unit, moves) in rules {
            if !applies {
                continue;
            }
            for cell in 0..size.cells() {
                let Cell { row, column } = size.cell(cell);
                for &(down, across) in moves {
                    if let Some(column) = column.checked_add_signed(across)
                        && column < side
                        && row + down < side
                    {
                        pairs.push(CellPair { unit, cells: [cell, (row + down) * side + column] });
                    }
                }
            }
        }
        pairs
    }
}

/// Two cells that must differ or, if they are [neighbours](Unit::Neighbours), must not be consecutive.
#[derive(Clone, Copy)]
pub(crate) struct CellPair {
    pub unit: Unit,
    pub cells: [usize; 2],
}

impl CellPair {
    #[inline]
    pub fn is_broken_by(self, values: &[u8]) -> bool {
        let [one, other] = self.cells.map(|cell| values[cell]);
        (one != 0) & (other != 0) & (one.abs_diff(other) == u8::from(self.unit == Unit::Neighbours))
    }
}

impl BitOr for Variant {
    type Output = Variant;

    #[inline]
    fn bitor(self, other: Variant) -> Variant {
        Variant::from_bits(self.bits() | other.bits())
    }
}

/// `classic`, or the names of its rules with commas between them, as in `x,killer`.
impl fmt::Display for Variant {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let own = (0..NAMES.len()).filter(|nth| self.bits() >> nth & 1 == 1);
        match Vec::from_iter(own.map(|nth| NAMES[nth])) {
            names if names.is_empty() => f.pad("classic"),
            names => f.pad(&names.join(",")),
        }
    }
}
