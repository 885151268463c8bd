//! What an input says of its own rules: in a field, a title, a remark, or the name of a list.
//!
//! Nothing here knows a file format. A reader passes on a name and a value, or a line of words.

mod field;
mod harmless;
mod text;
mod topic;
mod vocabulary;

use std::ops::{BitOr, BitOrAssign};

use bytemuck::{Pod, Zeroable};
use sudoku_audit_core::Variant;

pub use self::field::{are_keys_of_cage, is_list, members};
pub use self::harmless::HarmlessRemarks;
pub use self::text::{Context, count_in_title};
pub use self::topic::{REPLY_WORDS, Topic};
pub use self::vocabulary::{has_word, is_made_of};

/// The rules that are stated for a record, as a set.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(transparent)]
pub struct Stated(u32);

/// The variants that a pack states for its records are kept this many bits higher. A record that calls itself classic
/// does not get them.
const OF_PACK: u32 = 16;

impl Stated {
    pub const NOTHING: Stated = Stated(0);
    /// The text says that the rules are the classic ones, and names no others.
    pub const CLASSIC: Stated = Stated(1);
    /// Every rule that a [`Variant`] has.
    pub const VARIANTS: Stated = Stated(0xfe);
    pub const X: Stated = Stated::of(Variant::X);
    pub const HYPER: Stated = Stated::of(Variant::HYPER);
    pub const KILLER: Stated = Stated::of(Variant::KILLER);
    pub const JIGSAW: Stated = Stated(1 << 8);
    /// Rules that we cannot check, such as thermometers. The classic ones hold too.
    pub const EXTRA: Stated = Stated(1 << 9);
    /// Rules that we do not understand, so that even the boxes may not hold.
    pub const UNKNOWN: Stated = Stated(1 << 10);
    /// The two diagonals, for which f-puzzles has a key each.
    pub const RISING: Stated = Stated(1 << 11);
    pub const FALLING: Stated = Stated(1 << 12);

    pub const fn of(variant: Variant) -> Stated {
        Stated((variant.bits() as u32) << 1)
    }

    /// The same rules, as a pack hands them to its records.
    #[inline]
    pub fn of_pack(self) -> Stated {
        self.without(Stated::VARIANTS | Stated::CLASSIC) | Stated((self.0 & Stated::VARIANTS.0) << OF_PACK)
    }

    /// The rules that hold for a record: its own, and those of its pack unless it calls itself classic.
    #[inline]
    pub fn settled(self) -> Stated {
        let of_pack = if self.has(Stated::CLASSIC) { 0 } else { self.0 >> OF_PACK };
        Stated(self.0 & !(u32::MAX << OF_PACK) | of_pack)
    }

    #[inline]
    pub fn has(self, any_of: Stated) -> bool {
        self.0 & any_of.0 != 0
    }

    pub fn without(self, other: Stated) -> Stated {
        Stated(self.0 & !other.0)
    }

    /// Whether it adds nothing to the classic rules.
    #[inline]
    pub fn is_classic(self) -> bool {
        self.0 <= Stated::CLASSIC.0
    }

    #[inline]
    pub fn is_unchecked(self) -> bool {
        self.has(Stated::EXTRA | Stated::UNKNOWN)
    }

    /// The part that the core can check without a map.
    pub fn variant(self) -> Variant {
        Variant::from_bits((self.0 >> 1) as u8)
    }
}

impl BitOr for Stated {
    type Output = Stated;

    #[inline]
    fn bitor(self, other: Stated) -> Stated {
        Stated(self.0 | other.0)
    }
}

impl BitOrAssign for Stated {
    #[inline]
    fn bitor_assign(&mut self, other: Stated) {
        self.0 |= other.0;
    }
}

/// What one field or one title states.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Statement {
    pub stated: Stated,
    /// What a message calls the first of its rules that we cannot check, if we know it.
    pub unchecked: Option<&'static str>,
}

impl Statement {
    pub const NOTHING: Statement = Statement::of(Stated::NOTHING);
    pub const CAGES: Statement = Statement::extra(vocabulary::CAGES_NAME);
    pub const ONE_DIAGONAL: Statement = Statement::extra("a single diagonal");
    pub const UNKNOWN: Statement = Statement::of(Stated::UNKNOWN);

    pub const fn of(stated: Stated) -> Statement {
        Statement { stated, unchecked: None }
    }

    /// The variant that a rule stands for, where a flag or a bare name states it. In a sentence, or as data that no
    /// column accounts for, it stays a rule that is not checked.
    pub fn variant_named(rule: &str) -> Option<Variant> {
        vocabulary::NAMED_VARIANTS.iter().find(|(name, _)| *name == rule).map(|&(_, variant)| variant)
    }

    fn applied(self) -> Statement {
        self.unchecked
            .and_then(Statement::variant_named)
            .map_or(self, |variant| Statement::of(Stated::of(variant)))
    }

    const fn extra(name: &'static str) -> Statement {
        Statement { stated: Stated::EXTRA, unchecked: Some(name) }
    }

    fn and(self, other: Statement) -> Statement {
        Statement { stated: self.stated | other.stated, unchecked: self.unchecked.or(other.unchecked) }
    }
}
