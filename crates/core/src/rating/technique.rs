//! The techniques, as a player would use them. A *house* is a row, a column or a box, and two cells *see* each other
//! if they share one.

use std::fmt;

use super::scale::Rating;

/// One way to place a digit or to remove a candidate.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Technique {
    /// A row, column or box has one open cell left, which takes the digit that it lacks.
    LastCell,
    /// A digit fits in only one cell of a box.
    BoxSingle,
    /// A digit fits in only one cell of a row or column.
    LineSingle,
    /// In one box a digit must be on some line. That leaves it one cell in another box on that line.
    DirectPointing,
    /// Two digits need two cells of a house for themselves. That leaves a third digit one cell there.
    DirectHiddenPair,
    /// A cell sees eight different digits, and takes the ninth.
    NakedSingle,
    /// Three digits need three cells of a house for themselves. That leaves a fourth digit one cell there.
    DirectHiddenTriple,
    /// In a box, a digit fits only on one line. So it is nowhere else on that line.
    Pointing,
    /// On a line, a digit fits only in one box. So it is nowhere else in that box.
    Claiming,
    /// Two cells of a house have only two candidates between them. No other cell there can have those.
    NakedPair,
    /// In two rows, a digit fits only in the same two columns. So it is nowhere else in those. Rows and columns may swap.
    XWing,
    /// Two digits fit in only two cells of a house. No other digit can be in those cells.
    HiddenPair,
    /// A naked pair, but with three cells and three candidates. A cell need not have them all.
    NakedTriple,
    /// An X-wing, but with three rows and three columns.
    Swordfish,
    /// A hidden pair, but with three digits and three cells.
    HiddenTriple,
    /// In each of two houses, a digit is at one of two ends. One end of each see each other, so the digit is at one
    /// of the other two, and in no cell that sees both. Skyscrapers, kites and empty rectangles are such.
    TwoStrongLinks,
    /// A cell with x or y sees one with x or z, and one with y or z. Either way one of those two is z, so no cell
    /// that sees both can be.
    XyWing,
    /// An XY-wing whose first cell may be z too. No cell that sees all three can be z.
    XyzWing,
    /// If four cells in two rows, columns and boxes held only a and b, those could swap, and there would be two
    /// solutions. So some other candidate of those cells is right.
    UniqueRectangle,
    /// A unique rectangle, but with six or more cells, two in each house that they touch.
    UniqueLoop,
    /// A naked pair, but with four cells and four candidates.
    NakedQuad,
    /// An X-wing, but with four rows and four columns.
    Jellyfish,
    /// A hidden pair, but with four digits and four cells.
    HiddenQuad,
    /// Two strong links, with a third between them.
    ThreeStrongLinks,
    /// Three cells of a house have four candidates, among them x and z. A cell with x or z sees each of their x.
    /// Either it is z, or they are left with three digits and one of them is. No cell that sees all those can be z.
    WxyzWing,
    /// If every open cell had two candidates, and every digit two places in each house, there would be two solutions or
    /// none. So one of the candidates beyond those is right. The name stands for bivalue universal grave.
    Bug,
    /// A WXYZ-wing, but with four cells and five candidates.
    VwxyzWing,
    /// List the ways to fill two cells, and strike out those that leave some cell which sees both without a candidate.
    /// A candidate that is in no way left can go.
    AlignedPair,
    /// A loop of one digit's places, in which either all the odd ones are right or all the even ones. No cell that sees
    /// one of each can have the digit.
    XCycle,
    /// The same through cells with two candidates, where the digit may change in each.
    YCycle,
    /// Suppose that a cell has a digit, and follow where that digit then is and is not. If that takes it from the first
    /// cell, it was never there.
    XChain,
    /// A loop with the links of both an X-cycle and a Y-cycle.
    Cycle,
    /// An X-chain that may change its digit within a cell.
    ForcingChain,
    /// An aligned pair exclusion, but with three cells.
    AlignedTriple,
    /// Suppose that a cell has a digit or lacks it, and strike out the places that the digit then loses. If that ends in a
    /// contradiction, the opposite is true.
    Nishio,
    /// Follow a chain from each candidate of a cell, or from each place of a digit in a house. What they all lead to is true.
    MultipleChains,
    /// Nishio or multiple chains with all digits, in which what a chain has struck out helps its later links.
    DynamicChains,
    /// Dynamic chains that may also use pointing, claiming, pairs and X-wings.
    DynamicChainsPlus,
    /// Dynamic chains that may also use whole chains of their own as links.
    NestedChains,
}

impl Technique {
    /// Its name, as in `xy-wing`.
    pub fn name(self) -> &'static str {
        self.facts().0
    }

    /// The rating of its simplest form.
    #[inline]
    pub fn least_rating(self) -> Rating {
        Rating(self.facts().1)
    }

    #[inline]
    fn facts(self) -> (&'static str, u8) {
        match self {
            Technique::LastCell => ("last-cell", 10),
            Technique::BoxSingle => ("hidden-single", 12),
            Technique::LineSingle => ("hidden-single", 15),
            Technique::DirectPointing => ("direct-pointing", 17),
            Technique::DirectHiddenPair => ("direct-hidden-pair", 20),
            Technique::NakedSingle => ("naked-single", 23),
            Technique::DirectHiddenTriple => ("direct-hidden-triple", 25),
            Technique::Pointing => ("pointing", 26),
            Technique::Claiming => ("claiming", 28),
            Technique::NakedPair => ("naked-pair", 30),
            Technique::XWing => ("x-wing", 32),
            Technique::HiddenPair => ("hidden-pair", 34),
            Technique::NakedTriple => ("naked-triple", 36),
            Technique::Swordfish => ("swordfish", 38),
            Technique::HiddenTriple => ("hidden-triple", 40),
            Technique::TwoStrongLinks => ("two-strong-links", 40),
            Technique::XyWing => ("xy-wing", 42),
            Technique::XyzWing => ("xyz-wing", 44),
            Technique::UniqueRectangle => ("unique-rectangle", 45),
            Technique::UniqueLoop => ("unique-loop", 46),
            Technique::NakedQuad => ("naked-quad", 50),
            Technique::Jellyfish => ("jellyfish", 52),
            Technique::HiddenQuad => ("hidden-quad", 54),
            Technique::ThreeStrongLinks => ("three-strong-links", 54),
            Technique::WxyzWing => ("wxyz-wing", 55),
            Technique::Bug => ("bug", 56),
            Technique::VwxyzWing => ("vwxyz-wing", 62),
            Technique::AlignedPair => ("aligned-pair-exclusion", 62),
            Technique::XCycle => ("x-cycle", 65),
            Technique::YCycle => ("y-cycle", 65),
            Technique::XChain => ("x-chain", 66),
            Technique::Cycle => ("cycle", 70),
            Technique::ForcingChain => ("forcing-chain", 70),
            Technique::AlignedTriple => ("aligned-triple-exclusion", 75),
            Technique::Nishio => ("nishio", 76),
            Technique::MultipleChains => ("multiple-chains", 80),
            Technique::DynamicChains => ("dynamic-chains", 85),
            Technique::DynamicChainsPlus => ("dynamic-chains-plus", 90),
            Technique::NestedChains => ("nested-chains", 95),
        }
    }
}

impl fmt::Display for Technique {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}
