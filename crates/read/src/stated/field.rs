//! The rules that a name and its value state.

use sudoku_audit_core::Size;

use super::text::Context;
use super::topic::Topic;
use super::vocabulary::{has_word, mentions_rules, split};
use super::{Stated, Statement};
use crate::words::decode;

impl Statement {
    /// `topic` is that of `name`. The value may be a list or an object, in JSON or as Python prints it.
    pub fn of_field(name: &str, topic: Topic, value: &[u8]) -> Statement {
        let value = value.trim_ascii();
        let is_nested = matches!(value, [b'[' | b'{' | b'(', ..]);
        let has_members = is_nested && members(value).next().is_some();
        match topic {
            Topic::Unrelated | Topic::Reply => Statement::NOTHING,
            Topic::Constraint(_) | Topic::ConstraintList(_) if !has_members => of_plain_value(topic, value),
            Topic::Constraint(rule) | Topic::ConstraintList(rule) => {
                if members(value).all(|(_, value)| is_unset(value)) { Statement::NOTHING } else { rule }
            }
            _ if is_nested && are_cages(value) => Statement::CAGES,
            Topic::Unknown if members(value).any(is_drawing) => {
                Statement::extra("a constraint on some cells")
            }
            _ if has_members => members(value).fold(Statement::NOTHING, |all, (key, value)| {
                let own = Topic::of(&format!("{name}.{}", decode(key)));
                // The keys inside an object under `rules` come in their turn.
                let is_object = matches!(own, Topic::Words(_)) && members(value).next().is_some();
                if own.is_about_rules() && !is_object { all.and(of_plain_value(own, value)) } else { all }
            }),
            _ => of_plain_value(topic, value),
        }
    }

    /// The same for a field that stands beside a list of records. If it lists several variants, it may have one for
    /// each record.
    pub fn of_field_beside_records(name: &str, topic: Topic, value: &[u8]) -> Statement {
        let statement = Statement::of_field(name, topic, value);
        let is_keyed_by_record = members(value).next().is_some_and(|(key, _)| split(key).next().is_none());
        let is_list = is_keyed_by_record || (value.starts_with(b"[") && members(value).next().is_none());
        let mut items = value.split(|&byte| byte == b',').map(split);
        let first = items.next();
        let differ = items.any(|item| first.clone().is_some_and(|first| !first.eq(item)));
        if is_list && differ && !statement.stated.is_classic() {
            statement.and(Statement::UNKNOWN)
        } else {
            statement
        }
    }

    /// What a prompt states, or the text after a grid, which may have several fields.
    pub fn of_remark(text: &[u8]) -> Statement {
        if !mentions_rules(text) {
            return Statement::NOTHING;
        }
        let field = |text: &[u8]| match text.iter().position(|byte| b":=".contains(byte)) {
            Some(at) if split(&text[..at]).count() == 1 && split(&text[at..]).count() <= 2 => {
                Statement::of_title(text)
            }
            _ => Statement::of_words(text, Context::Label),
        };
        text.split(|byte| b",;|\t".contains(byte)).map(field).fold(Statement::NOTHING, Statement::and)
    }

    /// What a title or a comment states. In one like `Variant: X`, the value counts as that of a field.
    pub fn of_title(line: &[u8]) -> Statement {
        if is_cage_line(line) {
            return Statement::CAGES;
        }
        let Some(at) = line.iter().position(|byte| b":=".contains(byte)) else {
            return Statement::of_words(line, Context::Title);
        };
        let (key, value) = (&line[..at], line[at + 1..].trim_ascii());
        let topic = Topic::of(&decode(key));
        let is_field = split(key).count() <= 2 && !value.is_empty();
        match topic {
            Topic::Unrelated if is_field => Statement::NOTHING,
            _ if is_field && topic.is_about_rules() => Statement::of_field("", topic, value),
            _ => Statement::of_words(line, Context::Title),
        }
    }
}

fn of_plain_value(topic: Topic, value: &[u8]) -> Statement {
    match topic {
        Topic::Unknown => Statement::of_words(value, Context::Label),
        _ if is_unset(value) => Statement::NOTHING,
        Topic::Words(context) => Statement::of_words(value, context),
        Topic::Flag(stated) if is_true(value) => Statement::of(stated),
        // A list of cells may be anything from one diagonal to a dozen.
        Topic::Flag(_) => Statement::UNKNOWN,
        // A number of cages says no more than a flag does.
        Topic::Constraint(rule) if is_true(value) || (rule == Statement::CAGES && value.len() <= 3) => {
            rule.applied()
        }
        Topic::Constraint(rule) => rule,
        Topic::ConstraintList(rule)
            if is_list(value)
                || has_mark_for_each_cell(value)
                || (value != b"1" && is_true(value))
                || (value.starts_with(b"[") && mentions_rules(value)) =>
        {
            rule
        }
        // It may be a map, or the name of one. Words alone are parts of the world.
        Topic::Regions if value.iter().any(u8::is_ascii_digit) || has_mark_for_each_cell(value) => {
            Statement::of(Stated::JIGSAW)
        }
        _ => Statement::NOTHING,
    }
}

/// Whether a member lists cells as f-puzzles does for each constraint, to which its users keep adding new kinds.
fn is_drawing((key, value): (&[u8], &[u8])) -> bool {
    matches!(key, b"lines" | b"cells")
        && matches!(tokens(value).next(), Some([b'R', b'1'..=b'9', rest @ ..]) if rest.contains(&b'C'))
}

fn has_mark_for_each_cell(value: &[u8]) -> bool {
    value.len() >= Size::Four.cells()
        && value.iter().all(|byte| byte.is_ascii_alphanumeric() || b".-_".contains(byte))
}

fn tokens(value: &[u8]) -> impl Iterator<Item = &[u8]> {
    value
        .split(|byte| byte.is_ascii_whitespace() || b",;[]{}()\"'".contains(byte))
        .filter(|token| !token.is_empty())
}

fn is_one_of(token: &[u8], list: &str) -> bool {
    list.split(' ').any(|entry| token.eq_ignore_ascii_case(entry.as_bytes()))
}

/// Whether a value is empty, null, false or zero, or a list of nothing else.
fn is_unset(value: &[u8]) -> bool {
    tokens(value).all(|token| is_one_of(token, r"null none nil nan na n/a \n - false f no n off 0 0.0"))
}

fn is_true(value: &[u8]) -> bool {
    tokens(value).all(|token| is_one_of(token, "true t yes y on 1 1.0"))
}

/// Whether a value lists cells or numbers, in brackets or not.
pub fn is_list(value: &[u8]) -> bool {
    let has_digit = |token: &[u8]| token.iter().any(u8::is_ascii_digit);
    let is_cell = |text: &[u8]| matches!(text, [b'r' | b'R', b'1'..=b'9', b'c' | b'C', b'1'..=b'9']);
    let least = match value {
        [b'[' | b'{' | b'(', ..] => 1,
        _ if value.contains(&b' ') => 2,
        // `4,5` is a number with a decimal comma.
        _ => 3,
    };
    tokens(value).filter(|token| has_digit(token)).count() >= least || value.windows(4).any(is_cell)
}

/// Whether a line is a sum and its cells, as `17 r1c1 r1c2`, `17=A1,A2` or `17: (1,1) (1,2)` are.
fn is_cage_line(line: &[u8]) -> bool {
    let (sum, rest) = line.split_at(line.iter().take_while(|byte| byte.is_ascii_digit()).count());
    let cells =
        rest.iter().position(|byte| !b" \t:=,;".contains(byte)).filter(|&at| at > 0).map(|at| &rest[at..]);
    let is_cell = |token: &[u8]| {
        matches!(
            token.to_ascii_lowercase()[..],
            [b'a'..=b'j', b'1'..=b'9'] | [b'r', b'0'..=b'9', b'c', b'0'..=b'9']
        )
    };
    let are_pairs = |cells: &[u8]| {
        matches!(cells, [b'(' | b'[', ..])
            && cells.contains(&b',')
            && tokens(cells).all(|token| matches!(token, [b'0'..=b'9']))
    };
    (1..=2).contains(&sum.len()) && cells.is_some_and(|cells| tokens(cells).all(is_cell) || are_pairs(cells))
}

/// Whether the keys of an object are those of a cage.
pub fn are_keys_of_cage<'a>(keys: impl Iterator<Item = &'a [u8]> + Clone) -> bool {
    let has_key = |names| keys.clone().any(|key| has_word(key, names));
    has_key("sum total target") && has_key("cell coord position square")
}

/// Whether a list has objects with a sum and cells, or pairs such as `[17, [0, 1, 2]]`.
fn are_cages(value: &[u8]) -> bool {
    let mut start = value.iter().filter(|byte| !byte.is_ascii_whitespace()).peekable();
    let is_bracket = |byte: &&u8| b"[(".contains(byte);
    let mut skip = |test: &dyn Fn(&&u8) -> bool| std::iter::from_fn(|| start.next_if(test)).count();
    let is_pair = skip(&is_bracket) == 2
        && (1..=2).contains(&skip(&|byte| byte.is_ascii_digit()))
        && skip(&|byte| **byte == b',') == 1
        && skip(&is_bracket) > 0;
    is_pair || (!value.starts_with(b"(") && are_keys_of_cage(members(value).map(|(key, _)| key)))
}

/// Each key in quotes at any depth, with its value.
pub fn members(text: &[u8]) -> impl Iterator<Item = (&[u8], &[u8])> + Clone {
    memchr::memchr_iter(b':', text).filter_map(|colon| {
        let (&quote, before) = text[..colon].trim_ascii_end().split_last()?;
        let start = before.iter().rposition(|&byte| byte == quote).filter(|_| b"\"'".contains(&quote))?;
        Some((&before[start + 1..], first_value(text[colon + 1..].trim_ascii_start())))
    })
}

fn first_value(text: &[u8]) -> &[u8] {
    if let [quote @ (b'"' | b'\''), rest @ ..] = text {
        return &rest[..memchr::memchr(*quote, rest).unwrap_or(rest.len())];
    }
    let mut depth = 0;
    let is_end = |byte: &u8| {
        depth += i32::from(b"[{(".contains(byte)) - i32::from(b"]})".contains(byte));
        depth < 0 || (depth == 0 && *byte == b',')
    };
    text[..text.iter().position(is_end).unwrap_or(text.len())].trim_ascii_end()
}

#[cfg(test)]
mod tests {
    use super::*;

    const NOTHING: Stated = Stated::NOTHING;
    const X: Stated = Stated::X;
    const KNIGHT: Stated = Stated::of(sudoku_audit_core::Variant::ANTI_KNIGHT);
    const EXTRA: Stated = Stated::EXTRA;
    const UNKNOWN: Stated = Stated::UNKNOWN;

    #[test]
    fn fields() {
        let examples = [
            ("variant", "Diagonal", X),
            ("variant", "x,hyper", X | Stated::HYPER),
            ("variant", "Standard 9x9", Stated::CLASSIC),
            ("variant", "9×9", NOTHING),
            ("variant", "", NOTHING),
            ("variant", "3", UNKNOWN),
            ("variant", "fortress", UNKNOWN),
            ("type", "miracle", EXTRA),
            ("type", "knight", EXTRA),
            ("noConsecutive", "true", Stated::of(sudoku_audit_core::Variant::NON_CONSECUTIVE)),
            ("variant", "Anti-Knight", KNIGHT),
            ("variant.name", "Killer", Stated::KILLER),
            ("num_cages", "31", Stated::KILLER),
            ("rules", "Normal rules apply. Cages add up to their totals.", EXTRA),
            ("negative", r#"["ratio"]"#, EXTRA),
            ("nabner", r#"[{"lines": [["R1C1", "R1C2"]]}]"#, EXTRA),
            ("rules", "Normal sudoku rules apply.", NOTHING),
            ("rules", "Fill each row, column and 3x3 box with the digits 1-9, without repeats.", NOTHING),
            ("rules", "Normal rules apply. Digits may not repeat along both main diagonals.", X),
            ("rules", "Normal rules apply. Digits may not repeat along the diagonal.", UNKNOWN),
            ("rules", "Normal rules apply. Cells a knight's move apart differ.", EXTRA),
            ("rules", "Normal rules apply. Grey cells are prime.", UNKNOWN),
            ("rules", "Обычные правила", UNKNOWN),
            ("rules", r#"{"rows": true, "diagonal": false}"#, NOTHING),
            ("rules", r#"{"rows": true, "diagonal": true}"#, X),
            ("rules", r#"{"fortress": true}"#, UNKNOWN),
            ("constraints", r#"[{"type": "thermo", "cells": [1, 2]}]"#, EXTRA),
            ("constraints", "[]", NOTHING),
            ("isDiagonal", "TRUE", X),
            ("diagonal", "0", NOTHING),
            ("diagonal+", "true", Stated::RISING),
            ("is_x", "1", X),
            ("type", "X", X),
            ("type", "training", NOTHING),
            ("type", "x-wing", NOTHING),
            ("symmetry", "diagonal", NOTHING),
            ("symmetry.diagonal", "true", NOTHING),
            ("difficulty", "killer", NOTHING),
            ("name", "Killer Application", NOTHING),
            ("name", "Arrow Sudoku #12", EXTRA),
            ("prompt", "Solve this diagonal sudoku.", X),
            ("antiknight", "true", KNIGHT),
            ("knights_move", "true", KNIGHT),
            ("cages", "[]", NOTHING),
            ("cages.sum", "17,11", EXTRA),
            ("arrows", r#"[{"circle": 40, "line": [41, 42]}]"#, EXTRA),
            ("odd", "[3]", EXTRA),
            ("sum", "405", NOTHING),
            ("subareas", r#"[{"cells": [[0, 0], [0, 1]], "sum": 18}]"#, EXTRA),
            ("groups", "[(17, [0, 1, 2])]", EXTRA),
            ("extra", "{'variant': 'windoku'}", Stated::HYPER),
            ("hyper_params", r#"{"seed": 1}"#, NOTHING),
        ];
        for (name, value, expected) in examples {
            let statement = Statement::of_field(name, Topic::of(name), value.as_bytes());
            assert_eq!(statement.stated, expected, "{name}: {value}");
        }
    }

    #[test]
    fn titles() {
        let examples = [
            ("Variant: X", X),
            ("# variant = hyper", Stated::HYPER),
            ("Sudoku X", X),
            ("500 easy diagonal puzzles", X),
            ("Diagonal Sudoku by Ann Example", X),
            ("Classic", Stated::CLASSIC),
            ("Ann's diagonal favourites", UNKNOWN),
            ("Variant: fortress", UNKNOWN),
            ("Anti-Knight", KNIGHT),
            ("cage(18,[(1,1),(1,2)]).", EXTRA),
            ("17 r1c1 r1c2", EXTRA),
            ("17: (1,1) (1,2)", EXTRA),
            ("Puzzles with diagonal symmetry", NOTHING),
            ("Symmetry: diagonal", NOTHING),
            ("Difficulty: killer", NOTHING),
            ("Sudoku 9 x 9", NOTHING),
            ("X-Wing puzzles", NOTHING),
            ("x,y", NOTHING),
            ("Grid 01", NOTHING),
        ];
        for (title, expected) in examples {
            assert_eq!(Statement::of_title(title.as_bytes()).stated, expected, "{title}");
        }
    }
}
