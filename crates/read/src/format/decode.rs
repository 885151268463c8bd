//! Text as UTF-8 or Latin-1, without its byte order mark.

use std::borrow::Cow;

use encoding_rs_io::DecodeReaderBytesBuilder;

use crate::choices::Encoding;
use crate::record::cells::BOM;
use crate::source::{Content, Feed};
use crate::words::decode;

/// Enough to see the zeros of UTF-16 that has no byte order mark.
const SNIFFED_BYTES: usize = 512;

/// What decoding took away, so that it can be written back.
#[derive(Clone, Copy)]
pub struct TextForm {
    pub encoding: Encoding,
    pub has_bom: bool,
}

impl Default for TextForm {
    fn default() -> TextForm {
        TextForm { encoding: Encoding::Utf8, has_bom: false }
    }
}

impl TextForm {
    /// The byte order mark as UTF-8, or nothing if the text had none.
    pub fn mark(self) -> &'static [u8] {
        if self.has_bom { BOM } else { b"" }
    }

    /// Decoded text as it was stored. It must not end within a character.
    pub fn encode(self, text: &[u8]) -> Cow<'_, [u8]> {
        let to_bytes = match self.encoding {
            Encoding::Utf16Le => u16::to_le_bytes,
            Encoding::Utf16Be => u16::to_be_bytes,
            _ => return Cow::Borrowed(text),
        };
        decode(text).encode_utf16().flat_map(to_bytes).collect()
    }

    pub fn detail(self) -> Option<String> {
        (self.encoding != Encoding::Utf8).then(|| "UTF-16".to_owned())
    }
}

pub(super) fn to_utf8(mut content: Content<'_>, asked: Option<Encoding>) -> (Content<'_>, TextForm) {
    let encoding = asked.unwrap_or_else(|| encoding_of(content.feed.peek(0..SNIFFED_BYTES)));
    if encoding != Encoding::Utf8 {
        let from = if encoding == Encoding::Utf16Le { encoding_rs::UTF_16LE } else { encoding_rs::UTF_16BE };
        let decoder =
            DecodeReaderBytesBuilder::new().encoding(Some(from)).strip_bom(true).build(content.feed);
        content.feed = Feed::stream(decoder);
        content.forget_file();
    }
    let has_bom = content.feed.peek(0..BOM.len()) == BOM;
    content.feed.skip(if has_bom { BOM.len() } else { 0 });
    (content, TextForm { encoding, has_bom: has_bom || encoding != Encoding::Utf8 })
}

fn encoding_of(start: &[u8]) -> Encoding {
    let zeros_at = |parity: usize| start.iter().skip(parity).step_by(2).filter(|&&byte| byte == 0).count();
    // In UTF-16, each ASCII character has one zero byte, always on the same side. So where a third of the
    // bytes are zeros, two thirds of the characters are ASCII.
    let is_mostly_ascii = |parity: usize| zeros_at(parity) * 3 > start.len() && zeros_at(1 - parity) == 0;
    match start {
        [0xff, 0xfe, ..] => Encoding::Utf16Le,
        [0xfe, 0xff, ..] => Encoding::Utf16Be,
        _ if is_mostly_ascii(1) => Encoding::Utf16Le,
        _ if is_mostly_ascii(0) => Encoding::Utf16Be,
        _ => Encoding::Utf8,
    }
}
