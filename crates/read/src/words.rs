//! Numbers, lists and other people's text, made fit to show.

use std::borrow::Cow;
use std::path::Path;

use wide::u8x16;

/// UTF-8 if the bytes are that, and otherwise Latin-1 as Windows writes it. The bytes are copied first:
/// a mapped file may change, and a `str` must not.
pub fn decode(bytes: &[u8]) -> String {
    String::from_utf8(bytes.to_vec()).unwrap_or_else(|error| {
        encoding_rs::WINDOWS_1252.decode_without_bom_handling(error.as_bytes()).0.into_owned()
    })
}

/// Escapes whatever could move a cursor, reorder a line or hide in it, or be a command to a CI runner that reads it.
pub fn printable(text: &str) -> Cow<'_, str> {
    let is_unsafe = |c: char| {
        c.is_control()
            || matches!(c, '\u{61c}' | '\u{200b}'..='\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2060}'..='\u{2069}')
            || matches!(c, '\u{feff}' | '\u{fffe}' | '\u{ffff}')
    };
    if !text.contains(is_unsafe) && !text.contains("##[") && !text.trim_start().starts_with("::") {
        return Cow::Borrowed(text);
    }
    let escaped: String = text
        .chars()
        .map(|c| if is_unsafe(c) { c.escape_default().to_string() } else { c.to_string() })
        .collect();
    let guard = if escaped.trim_start().starts_with("::") { "\\" } else { "" };
    Cow::Owned(guard.to_owned() + &escaped.replace("##[", "##\\["))
}

pub fn printable_path(path: &Path) -> String {
    printable(&path.to_string_lossy()).into_owned()
}

/// The start of some data, in quotes.
pub fn quoted(bytes: &[u8]) -> String {
    const SHOWN: usize = 40;
    let text = decode(bytes);
    let start: String = text.chars().take(SHOWN).collect();
    format!("\"{}{}\"", printable(&start), if start.len() < text.len() { "…" } else { "" })
}

/// ` (id 1035)`, or nothing for a record without one.
pub fn id_remark(id: Option<&str>) -> String {
    id.map(|id| format!(" (id {})", printable(id))).unwrap_or_default()
}

/// Sixteen bytes as a UUID is written.
#[cfg(any(feature = "parquet", feature = "arrow"))]
pub fn uuid_text(bytes: &[u8]) -> Vec<u8> {
    let dash = |at: usize| if matches!(at, 4 | 6 | 8 | 10) { "-" } else { "" };
    joined(bytes.iter().enumerate().map(|(at, byte)| format!("{}{byte:02x}", dash(at))), "").into_bytes()
}

/// `1234567` as `1,234,567`.
pub fn grouped(number: u64) -> String {
    indicatif::HumanCount(number).to_string()
}

/// `1 record`, `2 records`.
pub fn counted(number: u64, noun: &str) -> String {
    format!("{} {noun}{}", grouped(number), if number == 1 { "" } else { "s" })
}

pub fn joined<T: ToString>(items: impl IntoIterator<Item = T>, separator: &str) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(separator)
}

/// The end of a message which says that `word` is unknown: the nearest of `known`, or else all of them.
pub fn suggestion<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    /// A name with no more Jaro-Winkler similarity than this is not suggested.
    const UNLIKE: f64 = 0.75;
    let known: Vec<&str> = known.into_iter().collect();
    let scored = known.iter().map(|name| (strsim::jaro_winkler(word, name), name));
    match scored.max_by(|a, b| a.0.total_cmp(&b.0)) {
        Some((likeness, name)) if likeness > UNLIKE => format!("did you mean `{name}`?"),
        _ => format!("the choices are {}", known.join(", ")),
    }
}

/// Appends a CSV field. A spreadsheet would run text that starts like a formula, so that gets the
/// apostrophe which marks text.
pub fn push_csv_text(out: &mut Vec<u8>, text: &str) {
    push_delimited_text(out, text.as_bytes(), b',');
}

/// The same for any delimiter.
#[inline]
pub fn push_delimited_text(out: &mut Vec<u8>, text: &[u8], delimiter: u8) {
    let is_special = |byte: u8| (byte == delimiter) | (byte == b'"') | (byte == b'\n') | (byte == b'\r');
    let quote = text.iter().fold(false, |any, &byte| any | is_special(byte)).then_some(b'"');
    out.extend(quote);
    if matches!(text, [b'=' | b'+' | b'@' | b'\t' | b'\r', ..] | [b'-', _, ..]) {
        out.push(b'\'');
    }
    match quote {
        Some(quote) => out
            .extend(text.iter().flat_map(|&byte| std::iter::repeat_n(byte, 1 + usize::from(byte == quote)))),
        None => out.extend_from_slice(text),
    }
    out.extend(quote);
}

/// Appends a JSON string.
#[inline]
pub fn push_json_text(out: &mut Vec<u8>, text: &str) {
    if needs_escapes(text.as_bytes()) {
        return out.extend(serde_json::Value::from(text).to_string().into_bytes());
    }
    out.push(b'"');
    out.extend_from_slice(text.as_bytes());
    out.push(b'"');
}

#[inline]
fn needs_escapes(text: &[u8]) -> bool {
    let Some(last) = text.last_chunk() else {
        return text.iter().any(|&byte| byte < b' ' || byte == b'"' || byte == b'\\');
    };
    let escapes = |block: &[u8; 16]| {
        let (block, splat) = (u8x16::new(*block), u8x16::splat);
        block.min(splat(b' ' - 1)).simd_eq(block) | block.simd_eq(splat(b'"')) | block.simd_eq(splat(b'\\'))
    };
    text.as_chunks().0.iter().fold(escapes(last), |any, block| any | escapes(block)).any()
}

/// Replaces `family` with what names share that differ only in their digits: `level#` for `level7`, and `#` for a hash.
#[inline]
pub fn write_family(name: &[u8], family: &mut Vec<u8>) {
    /// A shorter name of the letters a to f may be a word.
    const SHORTEST_HASH: usize = 8;
    family.clear();
    if name.len() >= SHORTEST_HASH && name.iter().all(|byte| byte.is_ascii_hexdigit() || b"-.".contains(byte))
    {
        return family.push(b'#');
    }
    for &byte in name {
        match byte {
            b'0'..=b'9' if family.ends_with(b"#") => {}
            b'0'..=b'9' => family.push(b'#'),
            _ => family.push(byte),
        }
    }
}
