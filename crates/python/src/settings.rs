//! The keywords of the functions on columns.

use std::sync::Arc;

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use sudoku_audit::internal::{InMemory, choice, parse_bound, parse_scale};
use sudoku_audit::sudoku_audit_core::Size;
use sudoku_audit::{Alphabet, Checks, EngineOptions, Watch};

/// Python's `Settings`.
#[derive(FromPyObject)]
pub struct Settings {
    size: Option<usize>,
    symbols: Option<String>,
    threads: Option<i64>,
    max_steps: Option<u64>,
    complete: bool,
    solvable: bool,
    unique: bool,
    minimal: bool,
    duplicates: bool,
    #[pyo3(attribute("match"))]
    matching: Option<String>,
    allow_partial_reference: bool,
    symmetric: Option<String>,
    scale: Option<String>,
    min_rating: Option<String>,
    max_rating: Option<String>,
    grade: Vec<String>,
}

fn refusal(keyword: &str) -> impl Fn(String) -> PyErr {
    move |why| PyValueError::new_err(format!("{keyword}: {why}"))
}

impl Settings {
    pub fn size(&self) -> PyResult<Option<Size>> {
        let size =
            |side| Size::from_side(side).ok_or_else(|| PyValueError::new_err("size must be 4, 6, 9 or 16"));
        self.size.map(size).transpose()
    }

    pub fn alphabet(&self) -> PyResult<Option<Alphabet>> {
        self.symbols.as_deref().map(choice).transpose().map_err(refusal("symbols"))
    }

    pub fn in_memory<'a>(&self, watch: &'a Arc<Watch>) -> PyResult<InMemory<'a>> {
        let (mut checks, mut engine) = (Checks::default(), EngineOptions::default());
        checks.complete = self.complete;
        checks.solvable = self.solvable;
        checks.unique = self.unique;
        checks.minimal = self.minimal;
        checks.duplicates = self.duplicates;
        checks.matching = self.matching.as_deref().map(choice).transpose().map_err(refusal("match"))?;
        checks.allow_partial_reference = self.allow_partial_reference;
        checks.max_steps = self.max_steps;
        checks.symmetric = self.symmetric.as_deref().map(choice).transpose().map_err(refusal("symmetric"))?;
        checks.scale = self.scale.as_deref().map(parse_scale).transpose().map_err(refusal("scale"))?;
        checks.min_rating =
            self.min_rating.as_deref().map(parse_bound).transpose().map_err(refusal("min_rating"))?;
        checks.max_rating =
            self.max_rating.as_deref().map(parse_bound).transpose().map_err(refusal("max_rating"))?;
        checks.grade = self
            .grade
            .iter()
            .map(|grade| grade.parse())
            .collect::<Result<_, _>>()
            .map_err(refusal("grade"))?;
        let positive = |threads| usize::try_from(threads).ok().filter(|&threads| threads > 0);
        let threads =
            |threads| positive(threads).ok_or_else(|| PyValueError::new_err("threads must be at least 1"));
        engine.threads = self.threads.map(threads).transpose()?;
        Ok(InMemory { checks, engine, watch })
    }
}
