//! The native half of the Python package. It only lends memory to the engine and waits for it; the
//! Python half turns arrays and frames into plain buffers.

mod column;

use std::ffi::OsString;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use numpy::{IntoPyArray, PyArray1};
use pyo3::exceptions::{PyRuntimeError, PyValueError};
use pyo3::prelude::*;
use sudoku_audit::internal::{self, Grids, InMemory, Rows, Setting};
use sudoku_audit::sudoku_audit_core::Size;
use sudoku_audit::{Checks, Code, EngineOptions, Watch};

use column::{Buffers, Column};

/// Waits for a result with the interpreter released, and stops the work on Ctrl-C.
fn wait<T: Send>(py: Python<'_>, result: Receiver<Result<T, String>>, watch: &Watch) -> PyResult<T> {
    let result = Mutex::new(result);
    let receive = |milliseconds| {
        py.detach(|| {
            result.lock().map_or(Err(RecvTimeoutError::Disconnected), |result| {
                result.recv_timeout(Duration::from_millis(milliseconds))
            })
        })
    };
    loop {
        match receive(50) {
            Ok(result) => return result.map_err(PyValueError::new_err),
            Err(RecvTimeoutError::Disconnected) => {
                return Err(PyRuntimeError::new_err("the engine panicked"));
            }
            Err(RecvTimeoutError::Timeout) => py.check_signals().inspect_err(|_| {
                watch.stop("interrupted");
                // This gives it time to remove its temporary files.
                receive(1000).ok();
            })?,
        }
    }
}

/// The options of the functions on columns.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
struct Settings {
    complete: bool,
    solvable: bool,
    unique: bool,
    minimal: bool,
    size: Option<usize>,
    max_steps: Option<u64>,
    threads: Option<usize>,
}

impl Settings {
    fn run<T: Send>(
        &self,
        py: Python<'_>,
        grids: &[Buffers<'_>],
        solutions: Option<&[Buffers<'_>]>,
        work: impl FnOnce(&InMemory<'_>, Grids<'_>, Option<Grids<'_>>) -> Result<T, String> + Send,
    ) -> PyResult<T> {
        let size = self.size.map(|side| {
            Size::from_side(side).ok_or_else(|| PyValueError::new_err("size must be 4, 6, 9 or 16"))
        });
        let (grids, solutions) = (Column::new(grids)?, solutions.map(Column::new).transpose()?);
        if let Some(solutions) = solutions.as_ref().filter(|solutions| solutions.count() != grids.count()) {
            return Err(PyValueError::new_err(format!(
                "there are {} grids but {} solutions",
                grids.count(),
                solutions.count()
            )));
        }
        let size = size.transpose()?.or(grids.size());
        let grids = Grids::new(&grids, size);
        if let Some(other) = solutions.as_ref().and_then(Column::size).filter(|&other| other != grids.size())
        {
            return Err(PyValueError::new_err(format!(
                "the grids are {}, but the solutions are {other}",
                grids.size()
            )));
        }
        let solutions = solutions.as_ref().map(|solutions| Grids::new(solutions, Some(grids.size())));

        let (mut checks, mut engine, watch) = (Checks::default(), EngineOptions::default(), Arc::default());
        (checks.complete, checks.solvable, checks.unique, checks.minimal) =
            (self.complete, self.solvable, self.unique, self.minimal);
        (checks.max_steps, engine.threads) = (self.max_steps, self.threads);
        let in_memory = InMemory { checks, engine, watch: &watch };
        let (sender, result) = mpsc::channel();
        std::thread::scope(|scope| {
            scope.spawn(move || sender.send(work(&in_memory, grids, solutions)).ok());
            wait(py, result, &watch)
        })
    }
}

#[pyfunction]
fn check<'py>(
    py: Python<'py>,
    grids: Vec<Buffers<'py>>,
    solutions: Option<Vec<Buffers<'py>>>,
    settings: Settings,
) -> PyResult<Bound<'py, PyArray1<u16>>> {
    Ok(settings
        .run(py, &grids, solutions.as_deref(), |engine, grids, solutions| engine.check(grids, solutions))?
        .into_pyarray(py))
}

#[pyfunction]
fn explain(
    py: Python<'_>,
    grids: Vec<Buffers<'_>>,
    solutions: Option<Vec<Buffers<'_>>>,
    settings: Settings,
    row: usize,
) -> PyResult<Vec<(&'static str, String)>> {
    settings.run(py, &grids, solutions.as_deref(), |engine, grids, solutions| {
        Ok(engine.explain(grids, solutions, row))
    })
}

#[pyfunction]
fn count_solutions<'py>(
    py: Python<'py>,
    grids: Vec<Buffers<'py>>,
    settings: Settings,
    limit: u32,
) -> PyResult<Bound<'py, PyArray1<i64>>> {
    Ok(settings
        .run(py, &grids, None, |engine, grids, _| engine.count_solutions(grids, limit))?
        .into_pyarray(py))
}

#[pyfunction]
fn solve(py: Python<'_>, grids: Vec<Buffers<'_>>, settings: Settings) -> PyResult<Vec<Option<String>>> {
    settings.run(py, &grids, None, |engine, grids, _| engine.solve(grids))
}

#[pyfunction]
fn forms(
    py: Python<'_>,
    grids: Vec<Buffers<'_>>,
    settings: Settings,
    minlex: bool,
) -> PyResult<Vec<Option<String>>> {
    settings.run(py, &grids, None, |engine, grids, _| engine.forms(grids, minlex))
}

/// The value of one of `audit`'s keywords.
#[derive(FromPyObject)]
enum Keyword {
    Flag(bool),
    Texts(Vec<OsString>),
}

/// Returns the summary and the first findings, as JSON.
#[pyfunction]
fn audit(py: Python<'_>, keywords: Vec<(String, Keyword)>) -> PyResult<String> {
    let setting = |(key, value)| match value {
        Keyword::Flag(is_set) => (key, Setting::Flag(is_set)),
        Keyword::Texts(texts) => (key, Setting::Texts(texts)),
    };
    let keys: Vec<(String, Setting)> = keywords.into_iter().map(setting).collect();
    let (watch, (sender, result)) = (Arc::<Watch>::default(), mpsc::channel());
    let shared = Arc::clone(&watch);
    // The thread is not joined, so that Ctrl-C works even while it waits on a silent pipe.
    std::thread::spawn(move || sender.send(internal::check_by_keys(&keys, &shared)).ok());
    wait(py, result, &watch)
}

#[pyfunction]
fn main(py: Python<'_>, args: Vec<OsString>) -> u8 {
    py.detach(|| internal::main(args))
}

#[pymodule]
fn _native(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add("VERSION", env!("CARGO_PKG_VERSION"))?;
    module.add("CODES", Code::all().map(Code::name).collect::<Vec<_>>())?;
    module.add_function(wrap_pyfunction!(check, module)?)?;
    module.add_function(wrap_pyfunction!(explain, module)?)?;
    module.add_function(wrap_pyfunction!(count_solutions, module)?)?;
    module.add_function(wrap_pyfunction!(solve, module)?)?;
    module.add_function(wrap_pyfunction!(forms, module)?)?;
    module.add_function(wrap_pyfunction!(audit, module)?)?;
    module.add_function(wrap_pyfunction!(main, module)?)
}
