//! What one trimmed line is a sign of. A sign only makes a syntax worth a trial.

use sudoku_audit_core::Size;

use super::{markdown, yaml};
use crate::infer::names;
use crate::record::{Likeness, cells, likeness};
use crate::search::starts_with_any;
use crate::words::decode;

/// The most nested lists that start on one line of YAML. A line with more dashes is a row with blanks.
const DEEPEST_ITEM: usize = 4;
const DECLARATIONS: &str =
    "import export const let var val class package public pub private static final func function fun return";

fn has_any(line: &[u8], bytes: &[u8]) -> bool {
    line.iter().any(|byte| bytes.contains(byte))
}

/// Whether it resembles at least part of a grid, and is not a comment.
pub(super) fn is_grid(line: &[u8]) -> bool {
    let resembles = |&size: &Size| likeness(line, size) >= Likeness::Part;
    line.len() >= Size::Four.cells()
        && !starts_with_any(line, &["#", "//"])
        && [Size::Nine, Size::Four].iter().any(resembles)
}

/// Whether it names columns, one of which is for grids.
pub(super) fn is_header(line: &[u8]) -> bool {
    let fields = || line.split(|byte| b",;\t".contains(byte)).map(cells::bare);
    fields().count() > 1
        && fields().all(|field| split_name(field).1.is_empty())
        && fields().any(|field| names::KNOWN.is(&decode(field)))
}

pub(super) fn is_code(line: &[u8]) -> bool {
    let (name, rest) = split_name(line.strip_prefix(b"@").unwrap_or(line));
    let is_name = name.first().is_some_and(u8::is_ascii_alphabetic);
    let is_call = is_name && rest.starts_with(b"(") && has_any(rest, b"\"'[");
    let is_declaration = DECLARATIONS.split(' ').any(|word| name == word.as_bytes())
        && (rest.contains(&b'=')
            || rest.starts_with(b" default ")
            || rest.last().is_some_and(|last| b"{[(;,".contains(last)));
    let opens_block =
        (is_name && line.ends_with(b" {") && !line.ends_with(b": {")) || (name == b"def" && is_python(line));
    // Objective-C opens an array with `@[`.
    let ends_as_code = line.ends_with(b");") || line.ends_with(b"@[");
    !starts_with_any(line, &["#", "/"])
        && (is_call || is_declaration || opens_block || assigns_literal(line) || ends_as_code)
}

fn split_name(text: &[u8]) -> (&[u8], &[u8]) {
    text.split_at(text.iter().take_while(|byte| byte.is_ascii_alphanumeric() || b"_.".contains(byte)).count())
}

/// As `a = [` and `a = f("` do. The `=` of a link or a spreadsheet's `="0012"` does not.
fn assigns_literal(line: &[u8]) -> bool {
    let Some(at) = memchr::memchr(b'=', line) else { return false };
    let (target, (_, value)) = (line[..at].trim_ascii_end(), split_name(line[at + 1..].trim_ascii_start()));
    target.last().is_some_and(|last| last.is_ascii_alphanumeric() || b"_]>:".contains(last))
        && !has_any(target, b"\"'/")
        && value.first().is_some_and(|first| b"[({\"'`\\".contains(first))
}

pub(super) fn is_python(line: &[u8]) -> bool {
    starts_with_any(line, &["def ", "for ", "if ", "class "]) && line.ends_with(b":")
}

/// Whether it is an item of a list, or a key whose value has quotes or brackets. A row may start with `- ` too.
pub(super) fn is_yaml<'a>(line: &'a [u8]) -> bool {
    if !yaml::is_item(line) {
        let value = yaml::key_of(line).map(|(_, len)| line[len..].trim_ascii());
        return !line.starts_with(b"\"") && matches!(value, Some([b'"' | b'\'' | b'[' | b'{' | b'|', ..]));
    }
    // An item may be the first of a list within it, down to the cell of a grid in a pair.
    let inner = |item: &'a [u8]| Some(item[1..].trim_ascii()).filter(|inner| yaml::is_item(inner));
    let innermost = std::iter::successors(Some(line), |item| inner(item)).take(DEEPEST_ITEM).last();
    let item = innermost.unwrap_or(line)[1..].trim_ascii();
    let first_word = item.split(|&byte| byte == b' ').next().unwrap_or_default();
    yaml::key_of(item).is_some()
        || matches!(item, [b'"' | b'\'' | b'[' | b'{', ..] | [b'0'..=b'9'])
        || (first_word.len() >= Size::Nine.side() && first_word.iter().any(u8::is_ascii_alphanumeric))
}

/// Whether it is a grid with Markdown's marks, or a row of a table with empty cells.
pub(super) fn is_marked_up(line: &[u8]) -> bool {
    let has_marks = line.contains(&b'`') || line.starts_with(b"**") || markdown::bullet(line).is_some();
    let empty_cells = || line.split(|&byte| byte == b'|').filter(|cell| cell.trim_ascii().is_empty()).count();
    (has_marks && is_grid(line)) || (line.starts_with(b"|") && empty_cells() > Size::Four.side())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn examples() {
        let code = [
            "a = [",
            "BOARD = np.array([",
            "export const a = b",
            "export default [1, 2",
            "add(1, \"…\")",
            "@cases([",
            "enum Level {",
            "f(a);",
        ];
        let yaml = ["- id: 1", "- '…'", "- 530070000", "- - 5", "name: \"Pack\"", "grid: |"];
        let plain = [
            "size = 9",
            "Level 1 (easy)",
            "1,=\"0012\"",
            "a.org/?s='1'",
            "- - 5 3 - - 7 - -",
            "Puzzle: 1",
            "\"a\": [",
            "# a = [",
        ];
        for line in [&code[..], &yaml, &plain].concat() {
            assert_eq!(
                (is_code(line.as_bytes()), is_yaml(line.as_bytes())),
                (code.contains(&line), yaml.contains(&line)),
                "{line}"
            );
        }
    }
}
