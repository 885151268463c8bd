//! The native half of the Python package. It only lends memory to the engine and waits for it; the
//! Python half turns arrays and frames into plain buffers.

mod arrow;
mod column;
mod numbers;
mod settings;
mod text;

use std::ffi::OsString;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use numpy::{IntoPyArray, PyArray1, PyArrayMethods};
use pyo3::exceptions::{PyRuntimeError, PyValueError};
use pyo3::prelude::*;
use sudoku_audit::internal::{self, Form, Grids, InMemory, RowScore, Rows, Setting};
use sudoku_audit::sudoku_audit_core::{Difficulty, Rating};
use sudoku_audit::{Code, Watch};

use column::{Buffers, Column};
use settings::Settings;

/// How often a waiting thread looks for Ctrl-C.
const SIGNAL_INTERVAL: Duration = Duration::from_millis(50);
/// The rules are checked on so many rows in less time than a thread takes to start.
const FEW_ROWS: usize = 1024;
/// So many answers are scored too soon for anyone to press Ctrl-C.
const FEW_ANSWERS: usize = 64;
/// How long interrupted work is given to remove its temporary files.
const CLEANUP_TIME: Duration = Duration::from_secs(1);

/// Waits for a result with the interpreter released, and stops the work on Ctrl-C.
fn wait<T: Send>(py: Python<'_>, result: Receiver<Result<T, String>>, watch: &Watch) -> PyResult<T> {
    // What `detach` borrows must be `Sync`, and a receiver is not.
    let result = Mutex::new(result);
    let receive = |timeout| {
        py.detach(|| {
            result.lock().map_or(Err(RecvTimeoutError::Disconnected), |result| result.recv_timeout(timeout))
        })
    };
    loop {
        match receive(SIGNAL_INTERVAL) {
            Ok(result) => return result.map_err(PyValueError::new_err),
            Err(RecvTimeoutError::Disconnected) => {
                return Err(PyRuntimeError::new_err("the engine panicked"));
            }
            Err(RecvTimeoutError::Timeout) => {
                if let Err(interrupt) = py.check_signals() {
                    watch.stop("interrupted");
                    receive(CLEANUP_TIME).ok();
                    return Err(interrupt);
                }
            }
        }
    }
}

/// Works on another thread, so that this one can answer Ctrl-C.
fn run<T: Send>(
    py: Python<'_>,
    watch: &Watch,
    work: impl FnOnce() -> Result<T, String> + Send,
) -> PyResult<T> {
    let (sender, result) = mpsc::channel();
    std::thread::scope(|scope| {
        scope.spawn(move || sender.send(work()).ok());
        wait(py, result, watch)
    })
}

/// Reads one column as grids, and [runs](run) some work on them.
fn run_on_column<T: Send>(
    py: Python<'_>,
    grids: &Buffers<'_>,
    settings: &Settings,
    work: impl FnOnce(&InMemory<'_>, &Grids<'_>) -> Result<T, String> + Send,
) -> PyResult<T> {
    let column = grids.column()?;
    let watch = Arc::default();
    let grids = Grids::new(&column, grids.form(), &settings.input()?, settings.labels(column.count())?)
        .map_err(PyValueError::new_err)?;
    let in_memory = settings.in_memory(&watch)?;
    run(py, &watch, || work(&in_memory, &grids))
}

#[pyfunction]
fn check<'py>(
    py: Python<'py>,
    grids: Buffers<'py>,
    solutions: Option<Buffers<'py>>,
    against: Option<Buffers<'py>>,
    settings: Settings,
) -> PyResult<(Bound<'py, PyArray1<u32>>, Explainer)> {
    fn lend<'a>(buffers: &'a Buffers<'_>) -> PyResult<(Column<'a>, Form)> {
        Ok((buffers.column()?, buffers.form()))
    }

    if against.is_some() && settings.has_own_rules() {
        return Err(PyValueError::new_err(
            "against= does not combine with a variant, regions or cages for each row; use audit() to compare such files",
        ));
    }
    let input = settings.input()?;
    let (column, form) = lend(&grids)?;
    let solutions = solutions.as_ref().map(lend).transpose()?;
    let against = against.as_ref().map(lend).transpose()?;
    let grids =
        Grids::new(&column, form, &input, settings.labels(column.count())?).map_err(PyValueError::new_err)?;
    if let Some((solutions, form)) = &solutions {
        let (count, other) = (column.count(), solutions.count());
        let size = grids.size();
        if count != other {
            return Err(PyValueError::new_err(format!("there are {count} grids but {other} solutions")));
        }
        if let Some(other) = form.size.filter(|&other| other != size) {
            return Err(PyValueError::new_err(format!(
                "the grids are {size}, but the solutions are {other}"
            )));
        }
    }
    let solutions = solutions.as_ref().map(|(column, form)| grids.solutions(column, *form, input.symbols));
    let reference = against.as_ref().map(|(column, form)| Grids::reference(column, *form, &input));
    let reference = reference.transpose().map_err(PyValueError::new_err)?;

    let watch = Arc::default();
    let in_memory = settings.in_memory(&watch)?;
    // NumPy asks for large pages, which spares most page faults of a long column.
    let array = PyArray1::zeros(py, column.count(), false);
    let mut borrowed = array.readwrite();
    let bits = borrowed.as_slice_mut()?;
    let is_quick = column.count() <= FEW_ROWS && reference.is_none() && in_memory.needs_no_search();
    let work = || in_memory.check(grids, solutions, reference, bits);
    let explainer = if is_quick { work().map_err(PyValueError::new_err) } else { run(py, &watch, work) }?;
    Ok((array, Explainer(explainer)))
}

#[pyclass(frozen)]
struct Explainer(internal::Explainer);

#[pymethods]
impl Explainer {
    fn warnings(&self) -> Vec<String> {
        self.0.warnings().to_vec()
    }

    fn explain(
        &self,
        py: Python<'_>,
        grids: Buffers<'_>,
        solutions: Option<Buffers<'_>>,
        row: usize,
    ) -> PyResult<Vec<(&'static str, String)>> {
        let grids = grids.column()?;
        let solutions = solutions.as_ref().map(Buffers::column).transpose()?;
        Ok(py.detach(|| self.0.explain(&grids, solutions.as_ref().map(|column| column as &dyn Rows), row)))
    }
}

#[pyfunction]
fn score(
    py: Python<'_>,
    puzzles: Buffers<'_>,
    answers: Buffers<'_>,
    settings: Settings,
) -> PyResult<Vec<RowScore>> {
    let puzzles = puzzles.column()?;
    let answers = answers.column()?;
    let (count, other) = (puzzles.count(), answers.count());
    if count != other {
        return Err(PyValueError::new_err(format!("there are {count} puzzles but {other} answers")));
    }
    let input = settings.input()?;
    let labels = settings.labels(count)?;
    let watch = Arc::default();
    let in_memory = settings.in_memory(&watch)?;
    let work = || in_memory.score(&puzzles, &answers, &input, &labels);
    if count <= FEW_ANSWERS { py.detach(work).map_err(PyValueError::new_err) } else { run(py, &watch, work) }
}

#[pyfunction]
fn count_solutions<'py>(
    py: Python<'py>,
    grids: Buffers<'py>,
    settings: Settings,
    limit: u32,
) -> PyResult<Bound<'py, PyArray1<i64>>> {
    Ok(run_on_column(py, &grids, &settings, |engine, grids| engine.count_solutions(grids, limit))?
        .into_pyarray(py))
}

#[pyfunction]
fn solve(py: Python<'_>, grids: Buffers<'_>, settings: Settings) -> PyResult<Vec<Option<String>>> {
    run_on_column(py, &grids, &settings, |engine, grids| engine.solve(grids))
}

fn difficulties(
    py: Python<'_>,
    grids: &Buffers<'_>,
    settings: &Settings,
) -> PyResult<Vec<Option<Difficulty>>> {
    let ceiling = settings.ceiling()?;
    run_on_column(py, grids, settings, |engine, grids| engine.rate(grids, ceiling))
}

#[pyfunction]
fn rate<'py>(
    py: Python<'py>,
    grids: Buffers<'py>,
    settings: Settings,
) -> PyResult<Bound<'py, PyArray1<f64>>> {
    let number = |rated: Option<Difficulty>| match rated.map(|rated| rated.rating) {
        None => f64::NAN,
        Some(Rating::BEYOND) => f64::INFINITY,
        Some(rating) => f64::from(rating.tenths()) / 10.0,
    };
    let rated = difficulties(py, &grids, &settings)?;
    Ok(PyArray1::from_iter(py, rated.into_iter().map(number)))
}

#[pyfunction]
fn technique(py: Python<'_>, grids: Buffers<'_>, settings: Settings) -> PyResult<Vec<Option<&'static str>>> {
    let rated = difficulties(py, &grids, &settings)?;
    Ok(rated.into_iter().map(|rated| Some(rated?.technique?.name())).collect())
}

#[pyfunction]
fn depth<'py>(
    py: Python<'py>,
    grids: Buffers<'py>,
    settings: Settings,
) -> PyResult<Bound<'py, PyArray1<i64>>> {
    let depths = run_on_column(py, &grids, &settings, |engine, grids| engine.depths(grids))?;
    Ok(PyArray1::from_iter(py, depths.into_iter().map(|depth| depth.map_or(-1, i64::from))))
}

#[pyfunction]
fn minlex(py: Python<'_>, grids: Buffers<'_>, settings: Settings) -> PyResult<Vec<Option<String>>> {
    run_on_column(py, &grids, &settings, |engine, grids| engine.minlex(grids))
}

#[pyfunction]
fn keys(py: Python<'_>, grids: Buffers<'_>, settings: Settings) -> PyResult<Vec<Option<String>>> {
    run_on_column(py, &grids, &settings, |engine, grids| engine.keys(grids))
}

/// The value of one of `audit`'s keywords.
#[derive(FromPyObject)]
enum Keyword {
    Flag(bool),
    Texts(Vec<OsString>),
}

/// Runs a command on files, and returns its result as JSON.
#[pyfunction]
fn run_command(py: Python<'_>, command: String, keywords: Vec<(String, Keyword)>) -> PyResult<String> {
    let setting = |(key, value)| match value {
        Keyword::Flag(is_set) => (key, Setting::Flag(is_set)),
        Keyword::Texts(texts) => (key, Setting::Texts(texts)),
    };
    let options: Vec<(String, Setting)> = keywords.into_iter().map(setting).collect();
    let (sender, result) = mpsc::channel();
    let watch = Arc::<Watch>::default();
    let shared = Arc::clone(&watch);
    // The thread is not joined, so that Ctrl-C works even while it waits on a silent pipe.
    std::thread::spawn(move || sender.send(internal::run_by_keys(&command, &options, &shared)).ok());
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
    module.add_class::<Explainer>()?;
    module.add_function(wrap_pyfunction!(count_solutions, module)?)?;
    module.add_function(wrap_pyfunction!(score, module)?)?;
    module.add_function(wrap_pyfunction!(solve, module)?)?;
    module.add_function(wrap_pyfunction!(rate, module)?)?;
    module.add_function(wrap_pyfunction!(technique, module)?)?;
    module.add_function(wrap_pyfunction!(depth, module)?)?;
    module.add_function(wrap_pyfunction!(minlex, module)?)?;
    module.add_function(wrap_pyfunction!(keys, module)?)?;
    module.add_function(wrap_pyfunction!(run_command, module)?)?;
    module.add_function(wrap_pyfunction!(main, module)?)
}
