//! One row for each record, with computed fields and the input's own columns.
//!
//! ```
//! use sudoku_audit::export::{ExportOptions, Field, export};
//!
//! # let folder = tempfile::tempdir()?;
//! # let [bank, table] = ["bank.csv", "table.jsonl"].map(|name| folder.path().join(name));
//! std::fs::write(&bank, "quiz,stars\n1004040020030020,3\n")?;
//! let mut options = ExportOptions::default();
//! options.fields = vec![Field::Puzzle, Field::Clues];
//! options.keep = vec!["stars".to_owned()];
//! export(&[bank], &table, &options)?;
//! assert_eq!(std::fs::read_to_string(table)?, "{\"puzzle\":\"1..4.4..2..3..2.\",\"clues\":6,\"stars\":3}\n");
//! # Ok::<(), std::io::Error>(())
//! ```

#[cfg(feature = "arrow")]
mod arrow;
mod computed;
mod file;
mod kept;
mod lines;
mod options;
#[cfg(feature = "parquet")]
mod parquet;
mod row_writer;
#[cfg(feature = "arrow")]
mod sort;
mod table;
mod task;
mod types;
mod values;
mod writer;

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use serde::Serialize;

use self::computed::Computer;
use self::file::FileFormat;
pub use self::options::{ExportOptions, Field, Sort};
use self::table::{ALL, Table};
use self::task::ExportTask;
use self::writer::Writer;
use crate::check::Evaluator;
use crate::engine::{Engine, Load};
use crate::error::Error;
use crate::options::Checks;
use crate::output::{Destination, Footprint};
use crate::problem::{Problem, Result};
use crate::record::Carry;
use crate::watch::Watch;

/// What an export has written.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Exported {
    /// The rows of the output.
    pub rows: u64,
    /// The records that have no row, because they are malformed or a search has given up on them.
    pub left_out: u64,
    /// The first of those records, and whatever else of the inputs was not read.
    pub warnings: Vec<String>,
}

/// Writes the records of files, folders or `-` (standard input) to one file, in the format that its extension names.
/// If an input cannot be read to its end, the file is not written.
pub fn export(
    inputs: &[impl AsRef<Path>],
    output: impl AsRef<Path>,
    options: &ExportOptions,
) -> Result<Exported, Error> {
    let inputs: Vec<PathBuf> = inputs.iter().map(|path| path.as_ref().to_owned()).collect();
    export_watched(&inputs, output.as_ref(), options, &Arc::default(), None).map_err(Error::of)
}

/// Takes the lines that name some records which are left out.
pub(crate) type OnOmission<'a> = &'a mut (dyn FnMut(&str) + Send);

/// Without `on_omission`, the first records that are left out are named among the warnings.
pub(crate) fn export_watched(
    paths: &[PathBuf],
    output: &Path,
    options: &ExportOptions,
    watch: &Arc<Watch>,
    on_omission: Option<OnOmission<'_>>,
) -> Result<Exported> {
    let mut plan = options
        .validate()
        .and_then(|()| FileFormat::of(output))
        .and_then(|_| options.input.plan(paths))
        .map_err(Problem::of_usage)?;
    #[cfg(not(feature = "arrow"))]
    if options.sort.is_some() {
        return Err(crate::problem::problem!(
            "--sort needs the cargo feature `arrow`, which this build lacks"
        )
        .of_usage());
    }
    let footprint =
        Footprint::new(paths.iter().chain(&options.input.solutions).cloned().collect(), &options.input);
    footprint.ensure_no_open_database()?;
    footprint.ensure_harmless([("the output", output)])?;
    let file = Destination::create(output)?;

    let fields = options.written_fields();
    let mut computed = fields.iter().copied().chain(options.sort_field());
    let is_slow = computed.any(|field| field.uses_solver() || field.is_minlex());
    let engine =
        Engine::new(options.engine.plan(), if is_slow { Load::Searching } else { Load::Copying }, watch);
    let keeps_columns =
        !options.keep.is_empty() || (options.sort.is_some() && options.sort_field().is_none());
    plan.hints.carry = if keeps_columns { Carry::Everything } else { Carry::Nothing };
    let inputs = engine.inputs(&plan, keeps_columns);
    let wants_all = options.keep.iter().any(|name| name == ALL);
    let available =
        if keeps_columns { kept::input_columns(&engine, &inputs, wants_all)? } else { Vec::new() };
    let mut table = Table::new(&fields, &options.keep, &available).map_err(Problem::of_usage)?;
    if let Some(sort) = &options.sort {
        table.sort(&sort.by, options.sort_field(), &available).map_err(Problem::of_usage)?;
    }

    let task = task(table, output, options, &engine)?;
    let mut writer = Writer::new(&task, &engine, &inputs, file::create(file, output, &task.table, &engine)?);
    writer.on_omission = on_omission.map(|on_omission| on_omission as _);
    engine.pass(&inputs, &task, &mut writer)?;
    let (file, exported) = writer.finish()?;
    file.commit().map(|()| exported)
}

/// Joins several Parquet or Arrow tables into one. `is_wanted` picks the rows, which count from 0 through all tables.
#[cfg(feature = "arrow")]
pub(crate) fn join_tables(
    engine: &Engine,
    inputs: &crate::engine::Inputs,
    file: Destination,
    name: &Path,
    is_wanted: &(dyn Fn(u64) -> bool + Sync),
) -> Result<Destination> {
    let table = Table::new(&[], &[ALL.to_owned()], &kept::input_columns(engine, inputs, true)?)?;
    let task = task(table, name, &ExportOptions::default(), engine)?;
    let mut writer = Writer::new(&task, engine, inputs, file::create(file, name, &task.table, engine)?);
    writer.is_wanted = Some(is_wanted);
    engine.pass(inputs, &task, &mut writer)?;
    writer.finish().map(|(file, _)| file)
}

fn task(table: Table, output: &Path, options: &ExportOptions, engine: &Engine) -> Result<ExportTask> {
    let format = FileFormat::of(output)?;
    Ok(ExportTask {
        table,
        format,
        is_descending: options.sort.as_ref().is_some_and(|sort| sort.descending),
        computer: Computer::new(options, engine, !matches!(format, FileFormat::Lines(_))),
        evaluator: Evaluator::new(
            Checks { max_steps: options.max_steps, ..Checks::default() }.plan(engine.kernel),
        ),
        input: Mutex::default(),
    })
}
