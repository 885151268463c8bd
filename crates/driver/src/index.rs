//! An index of accepted puzzles, which [`Checks::against`](crate::Checks::against) takes in place of their files.
//!
//! ```
//! use sudoku_audit::{Options, audit, index};
//!
//! # let folder = tempfile::tempdir()?;
//! # let [monday, tuesday, accepted] = ["monday.txt", "tuesday.txt", "a.index"].map(|name| folder.path().join(name));
//! std::fs::write(&monday, format!("{:.<81}\n", "123"))?;
//! std::fs::write(&tuesday, format!("{:.<81}\n", "789"))?;
//! index::add(&accepted, &[&monday], &index::AddOptions::default())?;
//! assert_eq!(index::info(&accepted)?.records, 1);
//!
//! let mut options = Options::default();
//! options.checks.against.push(accepted);
//! assert_eq!(audit(&[tuesday], &options, |_| {}).failed, 1);
//! # Ok::<(), std::io::Error>(())
//! ```

use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::Serialize;

use crate::choices::Match;
use crate::engine::{Engine, Load};
use crate::error::Error;
pub use crate::matching::index::Source;
use crate::matching::index::{Committed, Index, Staging, VERSION, commit};
use crate::matching::{Keys, KeysAndIds};
use crate::options::{Checks, EngineOptions, InputOptions, one_of, options};
use crate::output::{Footprint, resolve};
use crate::plan::{is_stdout, names_folder};
use crate::problem::{Problem, Result, bail};
use crate::watch::Watch;
use crate::words::printable_path;

options! {
    /// How [`add`] reads and compares. Start from the default and set fields.
    pub struct AddOptions {
        /// What counts as a match (default that of the index, and for a new one equivalent)
        #[arg(long = "match", value_name = "KIND", value_parser = one_of::<Match>())]
        pub matching: Option<Match>,
        /// Leave out records that cannot be compared, instead of stopping
        #[arg(long)]
        pub allow_partial_reference: bool,
        /// Guesses after which --match solution gives a record up (default 1000000)
        #[arg(long, value_name = "N")]
        pub max_steps: Option<u64>,
    } and {
        /// How to read the inputs.
        pub input: InputOptions,
        /// How to use the machine.
        pub engine: EngineOptions,
    }
}

/// What an add has done.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Added {
    schema: u32,
    /// The records that the index now has.
    pub records: u64,
    /// The inputs that are new to it.
    pub added: Vec<Source>,
    /// What was not added although it may hold grids, and the inputs without records.
    pub warnings: Vec<String>,
    /// The inputs that it had already.
    pub notes: Vec<String>,
}

/// What an index holds. It serializes as `index info --json`.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Info {
    /// The version of its format.
    pub schema: u32,
    /// What counts as a match.
    #[serde(rename = "match")]
    pub matching: Match,
    /// The records of all its sources.
    pub records: u64,
    /// Its size.
    pub bytes: u64,
    /// Each input that was added, in order.
    pub sources: Vec<Source>,
}

/// Stores the keys of files or folders in an index, which is made if need be. If this fails, the index is as it was.
pub fn add(
    index: impl AsRef<Path>,
    inputs: &[impl AsRef<Path>],
    options: &AddOptions,
) -> Result<Added, Error> {
    let inputs: Vec<PathBuf> = inputs.iter().map(|path| path.as_ref().to_owned()).collect();
    add_watched(index.as_ref(), &inputs, options, &Arc::default()).map_err(Error::of)
}

/// Describes an index, once every byte of it has been verified.
pub fn info(index: impl AsRef<Path>) -> Result<Info, Error> {
    info_watched(index.as_ref(), &Watch::default()).map_err(Error::of)
}

pub(crate) fn add_watched(
    path: &Path,
    inputs: &[PathBuf],
    options: &AddOptions,
    watch: &Arc<Watch>,
) -> Result<Added> {
    let name = printable_path(path);
    if is_stdout(path) || names_folder(path) {
        bail!("{name}: an index must be a regular file, so give a file name");
    }
    Footprint::new([inputs, &[path.to_owned()]].concat(), &options.input).ensure_no_open_database()?;
    let existing = path.exists().then(|| Index::open(path, watch)).transpose()?;
    let kind = options.matching.or(existing.as_ref().map(Index::kind)).unwrap_or_default();
    if let Some(index) = existing {
        index.ensure_kind(kind)?;
    }
    if options.max_steps.is_some() && kind != Match::Solution {
        bail!("--max-steps limits the solver, which only --match solution uses");
    }
    Footprint::new(inputs.to_vec(), &options.input).ensure_harmless([("the index", path)])?;

    let load = if kind == Match::Exact { Load::Copying } else { Load::Searching };
    let engine = Engine::new(options.engine.plan(), load, watch);
    let target = resolve(path).map_err(|error| Problem::from(error).at(&name))?;
    let folder = target.parent().unwrap_or(&target);
    let mut staging = Staging::new(&name, folder, kind, options.allow_partial_reference, engine.memory())?;
    if !inputs.is_empty() {
        let solver = Checks { max_steps: options.max_steps, ..Checks::default() }.solver(engine.kernel);
        let mut inputs = engine.inputs(&options.input.plan(inputs)?, false);
        inputs.may_be_empty = true;
        engine.pass(&inputs, &KeysAndIds(Keys { kind, solver }), &mut staging)?;
    }
    let Committed { sources, notes, records } = commit(&staging, &target, watch)?;
    Ok(Added { schema: VERSION, records, added: sources, warnings: staging.warnings, notes })
}

pub(crate) fn info_watched(path: &Path, watch: &Watch) -> Result<Info> {
    Footprint::new(vec![path.to_owned()], &Default::default()).ensure_no_open_database()?;
    let index = Index::open(path, watch)?;
    index.verify(watch)?;
    Ok(Info {
        schema: VERSION,
        matching: index.kind(),
        records: index.records,
        bytes: index.bytes(),
        sources: index.sources.into_iter().map(|(source, _)| source).collect(),
    })
}
