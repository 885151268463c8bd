//! One fault of one record, with its evidence.

use std::{fmt, sync::Arc};

use serde::{Serialize, Serializer};
use serde_json::{Value, json};
use sudoku_audit_core::{Cage, Cages, Geometry, Symbols};

pub use sudoku_audit_read::origin::Origin;

use crate::results::code::Code;
use crate::words::{id_remark, joined};

/// One record of one input.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Place {
    /// The input.
    #[serde(flatten)]
    pub origin: Arc<Origin>,
    /// The record's number in that input, from 1.
    pub record: u64,
    /// The record's own name, where it has one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub id: Option<String>,
}

/// One fault of one record. It serializes as a line of `--findings`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Finding {
    /// The record.
    #[serde(flatten)]
    pub place: Place,
    /// The line on which the record starts, from 1, where the format has lines.
    pub line: Option<u64>,
    /// The kind of fault.
    pub code: Code,
    /// The fault in words, safe to print.
    pub message: String,
    /// What proves it.
    #[serde(flatten)]
    pub evidence: Evidence,
    /// Whether the baseline lists it.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub known: bool,
}

/// What proves a finding. Grids are one line of text, with `.` for a blank.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Evidence {
    /// The record's grid, unless it is malformed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub grid: Option<String>,
    /// The start of what stands where a grid or a number should.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub text: Option<String>,
    /// The stored solution, where the finding is about it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stored_solution: Option<String>,
    /// The cells at fault, as row and column from 1.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub cells: Vec<[usize; 2]>,
    /// Two solutions that differ in those cells.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub solutions: Vec<String>,
    /// The first record that this one matches.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub matches: Option<Place>,
    /// That record's grid, and what links the two. An index has no grids, so it gives this only for an exact match.
    #[serde(flatten)]
    pub twin: Option<Box<Twin>>,
    /// The rating and the hardest step, where the finding is about difficulty. `cells` are then that step's.
    #[serde(flatten)]
    pub difficulty: Option<Box<RatingEvidence>>,
    /// The record's rules, unless they are the classic ones. It serializes as `variant`, `box` or `regions`, and
    /// any `cages`.
    #[serde(flatten, serialize_with = "serialize_rules")]
    pub geometry: Option<Box<Geometry>>,
}

fn serialize_rules<S: Serializer>(
    geometry: &Option<Box<Geometry>>,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    let entries = |geometry: &Geometry| {
        let shape = match geometry.boxes() {
            Some((height, width)) => ("box", format!("{height}x{width}")),
            None => ("regions", regions_text(geometry)),
        };
        let texts =
            [("variant", geometry.variant().to_string()), shape].map(|(key, text)| (key, json!(text)));
        texts.into_iter().chain(geometry.cages().map(|cages| ("cages", cages_json(cages))))
    };
    serializer.collect_map(geometry.as_deref().into_iter().flat_map(entries))
}

/// Each cage as its `sum`, and its `cells` as row and column from 1.
fn cages_json(cages: &Cages) -> Value {
    let cells = |cage: &Cage| Vec::from_iter(cage.cells.iter().map(|cell| [cell.row + 1, cell.column + 1]));
    cages.to_vec().iter().map(|cage| json!({"sum": cage.sum, "cells": cells(cage)})).collect()
}

fn serialize_cages<S: Serializer>(cages: &Option<Cages>, serializer: S) -> Result<S::Ok, S::Error> {
    cages.as_ref().map(cages_json).serialize(serializer)
}

pub(crate) fn regions_text(geometry: &Geometry) -> String {
    geometry
        .regions()
        .iter()
        .filter_map(|&region| Symbols::Digits.symbol(region + 1).map(char::from))
        .collect()
}

/// The record that another one matches.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Twin {
    /// Its grid.
    #[serde(rename = "twin")]
    pub grid: String,
    /// Its regions, where they differ from the record's.
    #[serde(rename = "twin_regions", skip_serializing_if = "Option::is_none")]
    pub regions: Option<String>,
    /// Its cages, if it is a killer.
    #[serde(
        rename = "twin_cages",
        skip_serializing_if = "Option::is_none",
        serialize_with = "serialize_cages"
    )]
    pub cages: Option<Cages>,
    /// The steps that turn it into the record.
    pub transformation: Transformation,
}

/// The steps that turn one grid into another, in the order of the fields. Lines and digits count from 1.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Transformation {
    /// Whether rows and columns change places.
    pub transpose: bool,
    /// The rows, in their new order.
    pub rows: Vec<usize>,
    /// The columns, in theirs.
    pub columns: Vec<usize>,
    /// What each digit becomes.
    pub digits: Vec<usize>,
    /// Whether it links the solutions of the two, and not the grids themselves.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub of_solutions: bool,
}

/// The steps in words, less those that change nothing.
impl fmt::Display for Transformation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let step = |words: &str, order: &[usize]| {
            (!order.is_sorted()).then(|| format!("{words} {}", joined(order, " ")))
        };
        let steps = [
            self.transpose.then(|| "swap rows with columns".to_owned()),
            step("put the rows in the order", &self.rows),
            step("put the columns in the order", &self.columns),
            step(&format!("rename the digits 1 to {} as", self.digits.len()), &self.digits),
        ];
        match (joined(steps.iter().flatten(), "; ").as_str(), self.of_solutions) {
            ("", false) => f.write_str("The two are the same."),
            ("", true) => f.write_str("The two have the same solution."),
            (steps, false) => write!(f, "To turn its twin into this puzzle: {steps}."),
            (steps, true) => write!(f, "To turn its twin's solution into this puzzle's: {steps}."),
        }
    }
}

/// A puzzle's rating, and the step that gives it. A candidate is a row, a column and a digit, each from 1.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct RatingEvidence {
    /// As in `4.2` or `>9.4`.
    pub rating: String,
    /// The technique of the hardest step. A solved grid has none, nor has a puzzle that is too hard to rate.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub technique: Option<&'static str>,
    /// The grid before that step, or where no known technique helps.
    pub position: String,
    /// The digit that the step places.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub places: Option<[usize; 3]>,
    /// The candidates that it removes.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub removes: Vec<[usize; 3]>,
}

impl Finding {
    /// `path:line`, with the record's number where there are no lines.
    pub(crate) fn location(&self) -> String {
        format!("{}:{}", self.place.origin, self.line.unwrap_or(self.place.record))
    }
}

/// `path:line: code: message`, and the id.
impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let id = id_remark(self.place.id.as_deref());
        write!(f, "{}: {}: {}{id}", self.location(), self.code, self.message)
    }
}
