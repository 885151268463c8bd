//! Grids with an object for each cell, such as `{"value": 5, "isGiven": true}`, as apps save them.
//!
//! One such grid may be a puzzle and its solution at once.

use serde_json::{Map, Value};
use sudoku_audit_core::{Geometry, Size};

use crate::infer::names;
use crate::record::Role;
use crate::words::decode;

type Cell = Map<String, Value>;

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

/// The cells of a role as a list of numbers. That is `None` if it is no such grid, or has nothing for the role.
pub fn grid(json: &[u8], role: Role) -> Option<Vec<u8>> {
    if !may_be(json) {
        return None;
    }
    let items: Vec<Value> = serde_json::from_str(&decode(json)).ok()?;
    let cells =
        items.iter().flat_map(|item| item.as_array().map_or(std::slice::from_ref(item), Vec::as_slice));
    let cells: Vec<&Cell> = cells.map(Value::as_object).collect::<Option<_>>()?;
    let is_f_puzzles = items[0].is_array() && cells.iter().all(|cell| is_of_f_puzzles(cell));
    let (givens, solved): (Vec<Value>, Vec<Value>) = match cells.iter().map(|cell| read(cell)).collect() {
        Some(both) => both,
        None => is_f_puzzles.then(|| read_f_puzzles(&cells))?,
    };
    let cells = match role {
        Role::Puzzle => givens,
        Role::Regions => regions(&cells)?,
        _ if solved == givens => return None,
        _ => solved,
    };
    serde_json::to_vec(&cells).ok()
}

/// f-puzzles leaves out whatever a cell does not have. Pencil marks that are given would be a further rule.
fn is_of_f_puzzles(cell: &Cell) -> bool {
    const KEYS: [&str; 9] = [
        "value",
        "given",
        "region",
        "c",
        "cArray",
        "highlight",
        "highlightArray",
        "centerPencilMarks",
        "cornerPencilMarks",
    ];
    cell.iter().all(|(key, value)| {
        KEYS.contains(&key.as_str()) || value.is_null() || value.as_array().is_some_and(Vec::is_empty)
    })
}

/// The givens, and the values if every cell has one. Where no cell says that it is given, every value is.
fn read_f_puzzles(cells: &[&Cell]) -> (Vec<Value>, Vec<Value>) {
    let has_flags = cells.iter().any(|cell| cell.contains_key("given"));
    let value = |cell: &&Cell| cell.get("value").filter(|value| !value.is_null()).cloned();
    let given =
        |cell: &&Cell| value(cell).filter(|_| !has_flags || cell.get("given") == Some(&Value::Bool(true)));
    let givens: Vec<Value> = cells.iter().map(|cell| given(cell).unwrap_or(0.into())).collect();
    (givens.clone(), cells.iter().map(value).collect::<Option<_>>().unwrap_or(givens))
}

/// f-puzzles stores a cell's region only where that differs from its box.
fn regions(cells: &[&Cell]) -> Option<Vec<Value>> {
    let boxes = Geometry::new(Size::from_cells(cells.len())?);
    let region = |(cell, &own): (&&Cell, &u8)| cell.get("region").cloned().unwrap_or(own.into());
    cells
        .iter()
        .any(|cell| cell.contains_key("region"))
        .then(|| cells.iter().zip(boxes.regions()).map(region).collect())
}

/// A cell of the puzzle, and the same cell of the solution.
fn read(cell: &Cell) -> Option<(Value, Value)> {
    let find = |is_wanted: &dyn Fn(&str) -> bool| {
        // `words` turns the `is` of `isGiven` into `i`.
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
