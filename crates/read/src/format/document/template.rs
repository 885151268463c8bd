//! A shortcut for records of 9×9 grids that one program wrote, so that only their values differ.
//!
//! One record is scanned, and the text between its values is kept. A record that has the same text between other
//! plain values would scan the same way, in any syntax. At anything else the shortcut declines without a trace, and
//! the scanner reads the record.

use std::ops::Range;

use sudoku_audit_core::Size;

use super::fields::Picked;
use crate::document::{Kind, Node, Shape};
use crate::record::{PerRole, Role, Value};
use crate::search::{SHORT, byte_set, find_any, is_bare, is_digits_and_dots};

/// Many short values could add up to a grid, which only the scanner would notice. This is less than half the cells
/// of one.
const MAX_VALUES: usize = 40;
/// Places within a record are counted in 16 bits.
pub const LONGEST_RECORD: usize = 8 << 10;

/// The values that may stand in one place of a template. No syntax reads any of them as more than one value.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Plain {
    QuotedGrid,
    /// A grid without quotes. It may have dots only if the first one had, since SQL takes only digits for a number.
    BareGrid {
        has_dots: bool,
    },
    /// Short text between these quotes.
    Quoted(u8),
    Number,
    Word,
    Flag,
}

struct Placeholder {
    /// The text before the value, with any quote.
    before: Vec<u8>,
    plain: Plain,
    role: Option<Role>,
    is_id: bool,
}

pub struct Template {
    placeholders: Vec<Placeholder>,
    /// The text after the last value.
    end: Vec<u8>,
}

/// Where the values of one record stand in it.
#[derive(Clone, Copy, Default)]
pub struct Filled {
    pub len: u16,
    /// The start and the end of each. No value ends at 0.
    roles: PerRole<[u16; 2]>,
    id: [u16; 2],
}

impl Filled {
    #[inline(always)]
    pub fn value<'t>(&self, role: Role, record: &'t [u8]) -> Value<'t> {
        match self.roles[role] {
            [_, 0] => Value::MISSING,
            [start, end] => Value::Text(&record[start.into()..end.into()]),
        }
    }

    #[inline(always)]
    pub fn id<'t>(&self, record: &'t [u8]) -> &'t [u8] {
        &record[self.id[0].into()..self.id[1].into()]
    }
}

impl Template {
    /// The template of an ordinary record. `text` has it and what parts it from the next, and starts at `offset` of
    /// the document.
    pub fn learn(record: Node<'_>, shape: &Shape, text: &[u8], offset: u64) -> Option<Template> {
        let (picked, schema) = (Picked::of(record, shape), &shape.schema);
        // A value that may state rules is part of the fixed text, so a record with another is scanned in full.
        let fixed = picked.harmless_values()?;
        let (mut placeholders, mut at) = (Vec::new(), 0);
        for leaf in record.all().filter(|leaf| leaf.frame().is_none()) {
            let is_it = |value: Node<'_>| value.index == leaf.index;
            let role = Role::all().find(|&role| picked.get(role).is_some_and(is_it));
            let is_id = picked.id.is_some_and(is_it);
            if let Some(range) = place_of(leaf, text, offset).filter(|_| !fixed.iter().copied().any(is_it))
                && let Some(plain) = Plain::of(leaf, text, range.clone(), role.is_some_and(Role::is_long))
            {
                placeholders.push(Placeholder {
                    before: text.get(at..range.start)?.to_vec(),
                    plain,
                    role,
                    is_id,
                });
                at = range.end;
            }
        }
        let template = Template { placeholders, end: text[at..].to_vec() };
        let has_all = Role::all().all(|role| template.has(role) == picked.get(role).is_some())
            && template.placeholders.iter().any(|placeholder| placeholder.is_id) == picked.id.is_some()
            && (template.has(Role::Solution) || !shape.needs_solution);
        let is_small =
            template.placeholders.len() < MAX_VALUES && text.len() + MAX_VALUES * SHORT < LONGEST_RECORD;
        (schema.spelling.size == Size::Nine && has_all && is_small && at < text.len()).then_some(template)
    }

    pub fn has(&self, role: Role) -> bool {
        self.placeholders.iter().any(|placeholder| placeholder.role == Some(role))
    }

    /// The text before the first value.
    #[inline]
    pub fn start(&self) -> &[u8] {
        &self.placeholders[0].before
    }

    pub fn end(&self) -> &[u8] {
        &self.end
    }

    /// The values of the record that starts `text`, if it has this template.
    #[inline(always)]
    pub fn fill(&self, text: &[u8]) -> Option<Filled> {
        let (mut rest, mut filled) = (text, Filled::default());
        for Placeholder { before, plain, role, is_id } in &self.placeholders {
            rest = strip(rest, before)?;
            let (start, len) = (text.len() - rest.len(), plain.len(rest)?);
            let range = [start as u16, (start + len) as u16];
            // Scanners differ in what they make of the name of a null, and of bytes that are not UTF-8.
            let is_doubtful = || len < SHORT && !is_ordinary(&rest[..len]);
            if *plain != Plain::Number && (role.is_some() || *is_id) && is_doubtful() {
                return None;
            }
            if let Some(role) = *role {
                filled.roles[role] = range;
            }
            filled.id = if *is_id { range } else { filled.id };
            rest = &rest[len..];
        }
        filled.len = (text.len() - strip(rest, &self.end)?.len()) as u16;
        Some(filled)
    }
}

/// `strip_prefix`, without a call for the few bytes that most prefixes have.
#[inline(always)]
pub fn strip<'t>(text: &'t [u8], prefix: &[u8]) -> Option<&'t [u8]> {
    let (start, rest) = text.split_at_checked(prefix.len())?;
    let is_same = match prefix.len() {
        8..=16 => {
            start.first_chunk::<8>() == prefix.first_chunk() && start.last_chunk::<8>() == prefix.last_chunk()
        }
        4..8 => {
            start.first_chunk::<4>() == prefix.first_chunk() && start.last_chunk::<4>() == prefix.last_chunk()
        }
        0..4 => start.iter().zip(prefix).all(|(a, b)| a == b),
        _ => start == prefix,
    };
    is_same.then_some(rest)
}

fn is_ordinary(value: &[u8]) -> bool {
    value.is_ascii() && value != b"~" && Kind::of_word(value) != Kind::Null
}

/// Where a value lies in `text`, if it is written there verbatim.
fn place_of(leaf: Node<'_>, text: &[u8], offset: u64) -> Option<Range<usize>> {
    let (start, end) = (leaf.at.value_start.checked_sub(offset)?, leaf.at.value_end.checked_sub(offset)?);
    let (range, own) = (start as usize..end as usize, leaf.tree.get(leaf.text));
    match text.get(range.clone())? {
        written if written == own => Some(range),
        [b'"', inner @ .., b'"'] | [b'\'', inner @ .., b'\''] if inner == own => {
            Some(range.start + 1..range.end - 1)
        }
        _ => None,
    }
}

impl Plain {
    /// The kind of the value in this range of the text, if it is a plain one.
    fn of(leaf: Node<'_>, text: &[u8], range: Range<usize>, is_grid: bool) -> Option<Plain> {
        let (value, before) = (&text[range.clone()], text[..range.start].last().copied());
        let quote = before.filter(|quote| b"\"'".contains(quote) && text.get(range.end) == Some(quote));
        let plain = match (leaf.kind, quote) {
            (Kind::Text, Some(_)) if is_grid => Plain::QuotedGrid,
            (Kind::Text, None) if is_grid => Plain::BareGrid { has_dots: value.contains(&b'.') },
            _ if is_grid => return None,
            (Kind::Text, Some(quote)) => Plain::Quoted(quote),
            (Kind::Text, None) => Plain::Word,
            (Kind::Number, None) => Plain::Number,
            (Kind::Word, None) => Plain::Flag,
            _ => return None,
        };
        (plain.len(&text[range.start..]) == Some(value.len())).then_some(plain)
    }

    /// The length of the value that starts some text, if it is one of these.
    #[inline(always)]
    fn len(self, text: &[u8]) -> Option<usize> {
        const IN_WORD: [bool; 256] =
            byte_set(b"0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_.-");
        let short = &text[..text.len().min(SHORT)];
        match self {
            Plain::QuotedGrid => is_bare(text.first_chunk()?, b'\\').then_some(81),
            Plain::BareGrid { has_dots } => is_digits_and_dots(text.first_chunk()?, has_dots).then_some(81),
            // Text that starts with a bracket may be a list of cages.
            Plain::Quoted(_) if matches!(text, [b'[' | b'{', ..]) => None,
            Plain::Quoted(quote) => {
                find_any(text, 0..short.len(), [quote, b'\\', b'&', b'\n', b'\r', b'\t', 0])
            }
            Plain::Number => {
                let sign = usize::from(short.starts_with(b"-"));
                let len =
                    sign + short[sign..].iter().take_while(|byte| matches!(byte, b'0'..=b'9' | b'.')).count();
                (short.get(sign)?.is_ascii_digit() && short[len - 1].is_ascii_digit()).then_some(len)
            }
            Plain::Word => {
                let len = short.iter().take_while(|&&byte| IN_WORD[usize::from(byte)]).count();
                short.first()?.is_ascii_alphanumeric().then_some(len)
            }
            Plain::Flag => {
                ["true", "false"].iter().find(|flag| text.starts_with(flag.as_bytes())).map(|flag| flag.len())
            }
        }
    }
}
