//! Grids with an object for each cell, such as `{"value": 5, "isGiven": true}`, as apps save them.
//!
//! One such grid may be a puzzle and its solution at once.

use serde_json::{Map, Value};

use crate::infer::names;
use crate::record::Role;
use crate::words::decode;

const VALUES: [&str; 5] = ["value", "val", "digit", "number", "num"];
/// The flags of a given cell, without any `is` before them.
const GIVEN: [&str; 8] = ["given", "fixed", "clue", "initial", "original", "prefilled", "locked", "readonly"];
const EDITABLE: [&str; 2] = ["editable", "modifiable"];

/// Whether some JSON is a list of objects, or a list of such lists.
#[inline]
pub fn may_be(json: &[u8]) -> bool {
    json.starts_with(b"[")
        && json.iter().find(|&&byte| byte != b'[' && !byte.is_ascii_whitespace()) == Some(&b'{')
}

/// The cells of a role as a list of numbers. That is `None` if it is no such grid, or has no solution in it.
pub fn grid(json: &[u8], role: Role) -> Option<Vec<u8>> {
    let items: Vec<Value> = serde_json::from_str(&decode(may_be(json).then_some(json)?)).ok()?;
    let cells =
        items.iter().flat_map(|item| item.as_array().map_or(std::slice::from_ref(item), Vec::as_slice));
    let (givens, solved): (Vec<Value>, Vec<Value>) =
        cells.map(|cell| read(cell.as_object()?)).collect::<Option<_>>()?;
    let cells =
        if role == Role::Puzzle { givens } else { Some(solved).filter(|solved| *solved != givens)? };
    serde_json::to_vec(&cells).ok()
}

/// A cell of the puzzle, and the same cell of the solution.
fn read(cell: &Map<String, Value>) -> Option<(Value, Value)> {
    let find = |is_wanted: &dyn Fn(&str) -> bool| {
        let word = |key: &str| names::words(key).into_iter().filter(|word| word != "i").collect::<String>();
        cell.iter().find(|(key, _)| is_wanted(&word(key))).map(|(_, value)| value)
    };
    let flag = |words: &[&str]| {
        find(&|word| words.contains(&word))
            .and_then(|flag| flag.as_bool().or_else(|| Some(flag.as_u64()? > 0)))
    };
    let or_blank = |value: &Value| if value.is_null() || value == "" { 0.into() } else { value.clone() };
    let value = or_blank(find(&|word| VALUES.contains(&word))?);
    let is_given = flag(&GIVEN).or(flag(&EDITABLE).map(|is_editable| !is_editable));
    let solved = find(&|word| names::is_one_solution(word) || word == "correctvalue").map(or_blank);
    // Without either, they may be the positions of the givens, or anything else.
    let is_given = is_given.or(solved.as_ref().map(|_| true))?;
    Some((if is_given { value.clone() } else { 0.into() }, solved.unwrap_or(value)))
}
