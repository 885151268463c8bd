//! What a format must be able to do, and what it is told.

use std::ops::ControlFlow;

use super::copying::{Copying, Out};
use super::decode::TextForm;
use super::piece::{Body, Pace};
use super::reading::Reading;
use crate::choices::Format;
use crate::hints::Hints;
use crate::origin::Origin;
use crate::problem::{Result, bail};
use crate::source::{Content, Found};

/// The longest line or record. Real ones are a few hundred bytes.
pub const MAX_RECORD: usize = 1 << 20;
/// What to say of NUL bytes in text.
pub(super) const HOLE: &str =
    "the text has NUL bytes, from a crash or a part in another encoding; records may be lost in them";

pub(super) trait Reader: Sync {
    /// What messages call it.
    fn name(&self) -> &'static str;
    /// Whether this value of `--format` asks for it.
    fn reads(&self, format: Format) -> bool;
    /// Whether content that starts with these bytes is in its format.
    fn sniff(&self, start: &[u8]) -> bool;
    /// Samples the content, and visits each input in it. Only a database or a workbook has more than one.
    fn open(
        &self,
        opened: Opened<'_>,
        request: Request<'_>,
        visit: &mut Visit<'_>,
    ) -> Result<ControlFlow<()>>;

    /// Writes the content again with the selected records, if its readings are [copyable](Reading::is_copyable).
    fn copy(&self, _: Opened<'_>, _: &mut Copying<'_>, _: Out<'_>) -> Result<()> {
        bail!("{} cannot be written", self.name())
    }
}

pub(super) struct Opened<'a> {
    pub content: Content<'a>,
    pub form: TextForm,
    pub origin: &'a Origin,
}

#[derive(Clone, Copy)]
pub struct Request<'a> {
    pub hints: &'a Hints,
    pub pace: Pace,
}

pub struct Input<'a> {
    pub reading: Reading,
    pub body: Body<'a>,
}

pub type Visit<'v> = dyn FnMut(&Origin, Found<Input<'_>>) -> ControlFlow<()> + 'v;

/// A format whose cargo feature is off.
#[cfg(not(all(feature = "parquet", feature = "arrow", feature = "sqlite", feature = "workbook")))]
pub(super) struct Disabled {
    pub magics: &'static [&'static [u8]],
    pub format: Format,
}

#[cfg(not(all(feature = "parquet", feature = "arrow", feature = "sqlite", feature = "workbook")))]
impl Reader for Disabled {
    fn name(&self) -> &'static str {
        "a format that this build lacks"
    }

    fn reads(&self, format: Format) -> bool {
        format == self.format
    }

    fn sniff(&self, start: &[u8]) -> bool {
        self.magics.iter().any(|magic| start.starts_with(magic))
    }

    fn open(&self, _: Opened<'_>, _: Request<'_>, _: &mut Visit<'_>) -> Result<ControlFlow<()>> {
        let name = crate::choices::name_of(self.format);
        Err(crate::source::missing_feature(&name, &name))
    }
}
