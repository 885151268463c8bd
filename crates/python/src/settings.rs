//! The keywords of the functions on columns.

use std::fmt::Display;
use std::sync::Arc;

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use sudoku_audit::internal::{
    InMemory, Labels, choice, parse_bound, parse_box, parse_ceiling, parse_scale, parse_variant,
};
use sudoku_audit::sudoku_audit_core::{Rating, Size};
use sudoku_audit::{Checks, EngineOptions, InputOptions, Watch};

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
    rate_up_to: Option<String>,
    min_rating: Option<String>,
    max_rating: Option<String>,
    rating_tolerance: Option<f64>,
    grade: Vec<String>,
    stored_ratings: Option<Vec<String>>,
    stored_grades: Option<Vec<String>>,
    variant: Option<Stored>,
    regions: Option<Stored>,
    cages: Option<Vec<String>>,
    cage_base: Option<u8>,
    #[pyo3(attribute("box"))]
    boxes: Option<String>,
}

/// One text for all rows, or one for each.
#[derive(FromPyObject)]
enum Stored {
    Shared(String),
    Each(Vec<String>),
}

impl Stored {
    fn shared(&self) -> Option<&str> {
        if let Stored::Shared(text) = self { Some(text) } else { None }
    }

    fn each(&self) -> Option<&Vec<String>> {
        if let Stored::Each(texts) = self { Some(texts) } else { None }
    }
}

/// Turns the reason why a keyword's value was refused into a `ValueError` that names the keyword.
fn refusal<E: Display>(keyword: &str) -> impl Fn(E) -> PyErr {
    move |why| PyValueError::new_err(format!("{keyword}: {why}"))
}

/// Parses the value of a keyword, if it was given one.
fn parse<T, E: Display>(
    keyword: &str,
    text: Option<&str>,
    parser: fn(&str) -> Result<T, E>,
) -> PyResult<Option<T>> {
    text.map(parser).transpose().map_err(refusal(keyword))
}

impl Settings {
    pub fn input(&self) -> PyResult<InputOptions> {
        let size =
            |side| Size::from_side(side).ok_or_else(|| PyValueError::new_err("size must be from 4 to 16"));
        let mut input = InputOptions::default();
        input.size = self.size.map(size).transpose()?;
        input.symbols = parse("symbols", self.symbols.as_deref(), choice)?;
        input.boxes = parse("box", self.boxes.as_deref(), parse_box)?;
        input.variant = parse("variant", self.variant.as_ref().and_then(Stored::shared), parse_variant)?;
        input.regions = self.regions.as_ref().and_then(Stored::shared).map(str::to_owned);
        input.cage_base = self.cage_base;
        Ok(input)
    }

    pub fn ceiling(&self) -> PyResult<Option<Rating>> {
        parse("rate_up_to", self.rate_up_to.as_deref(), parse_ceiling)
    }

    /// Whether each row has rules of its own.
    pub fn has_own_rules(&self) -> bool {
        self.cages.is_some()
            || [&self.variant, &self.regions].into_iter().flatten().any(|stored| stored.each().is_some())
    }

    /// The ratings, grades and rules that come with the grids. Each list must have `count` items, one for each grid.
    pub fn labels(&self, count: usize) -> PyResult<Labels> {
        let column = |name: &str, texts: Option<&Vec<String>>| match texts.map(Vec::len) {
            Some(other) if other != count => {
                Err(PyValueError::new_err(format!("there are {count} grids but {other} {name}")))
            }
            _ => Ok(texts.cloned().unwrap_or_default()),
        };
        Ok(Labels {
            ratings: column("ratings", self.stored_ratings.as_ref())?,
            grades: column("grades", self.stored_grades.as_ref())?,
            variants: column("variants", self.variant.as_ref().and_then(Stored::each))?,
            regions: column("region maps", self.regions.as_ref().and_then(Stored::each))?,
            cages: column("lists of cages", self.cages.as_ref())?,
        })
    }

    pub fn in_memory<'a>(&self, watch: &'a Arc<Watch>) -> PyResult<InMemory<'a>> {
        let mut checks = Checks::default();
        checks.complete = self.complete;
        checks.solvable = self.solvable;
        checks.unique = self.unique;
        checks.minimal = self.minimal;
        checks.duplicates = self.duplicates;
        checks.matching = parse("match", self.matching.as_deref(), choice)?;
        checks.allow_partial_reference = self.allow_partial_reference;
        checks.max_steps = self.max_steps;
        checks.symmetric = parse("symmetric", self.symmetric.as_deref(), choice)?;
        checks.scale = parse("scale", self.scale.as_deref(), parse_scale)?;
        checks.min_rating = parse("min_rating", self.min_rating.as_deref(), parse_bound)?;
        checks.max_rating = parse("max_rating", self.max_rating.as_deref(), parse_bound)?;
        checks.rating_tolerance = self.rating_tolerance;
        checks.grade = self
            .grade
            .iter()
            .map(|grade| grade.parse())
            .collect::<Result<_, _>>()
            .map_err(refusal("grade"))?;
        checks.rating_column = self.stored_ratings.as_ref().map(|_| "stored_ratings".to_owned());
        checks.grade_column = self.stored_grades.as_ref().map(|_| "stored_grades".to_owned());
        let mut engine = EngineOptions::default();
        if let Some(threads) = self.threads {
            let positive = usize::try_from(threads).ok().filter(|&threads| threads > 0);
            engine.threads =
                Some(positive.ok_or_else(|| PyValueError::new_err("threads must be at least 1"))?);
        }
        Ok(InMemory { checks, engine, watch })
    }
}
