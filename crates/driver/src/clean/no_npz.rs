//! Replaces `npz.rs` when the cargo feature `zip` is off.

use crate::format::Out;
use crate::output::Compressed;
use crate::problem::Result;
use crate::source::missing_feature;

pub(super) struct Npz;

impl Npz {
    pub fn new(_: Compressed) -> Npz {
        Npz
    }

    pub fn add(&mut self, _: &str, _: bool, _: impl FnOnce(Out<'_>) -> Result<()>) -> Result<()> {
        Err(missing_feature("npz", "zip"))
    }

    pub fn finish(self) -> Result<Compressed> {
        Err(missing_feature("npz", "zip"))
    }
}
