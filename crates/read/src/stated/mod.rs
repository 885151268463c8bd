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

/// The rules that are stated for a record, as a set.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(transparent)]
pub struct Stated(u8);

impl Stated {
    pub const NOTHING: Stated = Stated(0);
    /// The text says that the rules are the classic ones, and names no others.
    pub const CLASSIC: Stated = Stated(1);
    pub const X: Stated = Stated(2);
    pub const HYPER: Stated = Stated(4);
    pub const JIGSAW: Stated = Stated(8);
    /// Rules that we cannot check, such as cages. The classic ones hold too.
    pub const EXTRA: Stated = Stated(16);
    /// Rules that we do not understand, so that even the boxes may not hold.
    pub const UNKNOWN: Stated = Stated(32);

    /// The variants that a pack states for its records. A record that calls itself classic does not get them.
    const X_OF_PACK: Stated = Stated(64);
    const HYPER_OF_PACK: Stated = Stated(128);

    /// The same rules, as a pack hands them to its records.
    #[inline]
    pub fn of_pack(self) -> Stated {
        const SHIFT: u32 = Stated::X_OF_PACK.0.ilog2() - Stated::X.0.ilog2();
        let variants = Stated::X | Stated::HYPER;
        self.without(variants | Stated::CLASSIC) | Stated((self.0 & variants.0) << SHIFT)
    }

    /// What holds for a record of which all this is stated.
    #[inline]
    pub fn settled(self) -> Stated {
        let of_pack =
            |bit, own| if self.has(bit) && !self.has(Stated::CLASSIC) { own } else { Stated::NOTHING };
        let own = self.without(Stated::X_OF_PACK | Stated::HYPER_OF_PACK);
        own | of_pack(Stated::X_OF_PACK, Stated::X) | of_pack(Stated::HYPER_OF_PACK, Stated::HYPER)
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
        let part = |own, variant| if self.has(own) { variant } else { Variant::CLASSIC };
        part(Stated::X, Variant::X) | part(Stated::HYPER, Variant::HYPER)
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
    pub const CAGES: Statement = Statement::extra("killer cages");
    pub const UNKNOWN: Statement = Statement::of(Stated::UNKNOWN);

    pub const fn of(stated: Stated) -> Statement {
        Statement { stated, unchecked: None }
    }

    const fn extra(name: &'static str) -> Statement {
        Statement { stated: Stated::EXTRA, unchecked: Some(name) }
    }

    fn and(self, other: Statement) -> Statement {
        Statement { stated: self.stated | other.stated, unchecked: self.unchecked.or(other.unchecked) }
    }
}
