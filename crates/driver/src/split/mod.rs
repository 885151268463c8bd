//! Deals the records of a data set to parts such as `train` and `test`, so that no two parts have records that match.
//!
//! ```
//! use sudoku_audit::Match;
//! use sudoku_audit::split::{Share, SplitOptions, split};
//!
//! # let folder = tempfile::tempdir()?;
//! # let [bank, parts] = ["bank.txt", "parts"].map(|name| folder.path().join(name));
//! std::fs::write(&bank, format!("{:.<81}\n{:.<81}\n", "123", "789"))?;
//! let mut options = SplitOptions::default();
//! options.into = vec![Share { name: "train".into(), weight: 1.0 }, Share { name: "test".into(), weight: 1.0 }];
//! options.matching = Some(Match::Equivalent);
//! let written = split(&[bank], &parts, &options)?;
//! // The two puzzles differ only in their digits, so one part has both.
//! assert_eq!(written.parts.iter().map(|part| part.records).max(), Some(2));
//! # Ok::<(), std::io::Error>(())
//! ```

mod deal;
mod options;
mod passes;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::Serialize;
use sudoku_audit_core::Rater;

use self::deal::{Lottery, StratifiedDeal};
pub use self::options::{Share, SplitOptions};
use self::passes::{Dealer, SplitMerge, SplitTask, Strata};
use crate::choices::{Match, name_of};
use crate::clean::{PartFiles, RecordFiles};
use crate::engine::{Engine, Inputs, Load};
use crate::error::Error;
use crate::matching::Keys;
use crate::options::Checks;
use crate::output::document::{Document, Table};
use crate::output::{Folder, Footprint};
use crate::plan::{bind_group, is_stdout};
use crate::problem::{Problem, Result, problem};
use crate::rater::USUAL_CEILING;
use crate::watch::Watch;
use crate::words::{counted, grouped};

/// What a split has written. It serializes as `split --json`.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Parts {
    schema: u32,
    /// The records of all parts.
    pub records: u64,
    /// Which records were kept together.
    #[serde(rename = "match")]
    pub matching: Match,
    /// The seed.
    pub seed: u64,
    /// Each part, in the order of the options.
    pub parts: Vec<Part>,
    /// What a user may not expect, such as a part without records.
    pub warnings: Vec<String>,
}

/// One part of a split.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Part {
    /// Its name.
    pub name: String,
    /// Its file.
    pub path: String,
    /// Its records.
    pub records: u64,
}

/// Splits files, folders or `-` (standard input) into one file for each part, in the folder `output`. That folder
/// appears whole or not at all.
pub fn split(
    inputs: &[impl AsRef<Path>],
    output: impl AsRef<Path>,
    options: &SplitOptions,
) -> Result<Parts, Error> {
    let inputs: Vec<PathBuf> = inputs.iter().map(|path| path.as_ref().to_owned()).collect();
    split_watched(&inputs, output.as_ref(), options, &Arc::default()).map_err(Error::of)
}

pub(crate) fn split_watched(
    paths: &[PathBuf],
    output: &Path,
    options: &SplitOptions,
    watch: &Arc<Watch>,
) -> Result<Parts> {
    let mut plan = options.validate().and_then(|()| options.input.plan(paths)).map_err(Problem::of_usage)?;
    if is_stdout(output) {
        return Err(problem!("the parts need a folder, as in -o splits/").of_usage());
    }
    let output = output.join("");
    let footprint = Footprint::new(paths.iter().chain(&plan.solutions).cloned().collect(), &options.input);
    footprint.ensure_no_open_database()?;
    footprint.ensure_harmless([("the output", &*output)])?;
    let mut folder = Folder::create(&output)?;

    let kind = options.kind();
    let seed = options.seed.unwrap_or_default();
    let is_slow = kind != Match::Exact || options.stratifies_by_rating();
    let engine =
        Engine::new(options.engine.plan(), if is_slow { Load::Searching } else { Load::Copying }, watch);
    let solver = Checks { max_steps: options.max_steps, ..Checks::default() }.solver(engine.kernel);
    let strata = options.stratify.as_ref().map(|column| match options.stratifies_by_rating() {
        true => Strata::Rating(Rater::new().solver(solver).up_to(USUAL_CEILING), Arc::clone(&engine.raters)),
        false => Strata::Column(bind_group("--stratify", column, &mut plan.hints)),
    });
    let mut inputs = engine.inputs(&plan, true);
    let names: Vec<&str> = options.into.iter().map(|share| share.name.as_str()).collect();
    let (mut record_files, files) = RecordFiles::for_parts(&engine, &mut inputs, &plan, &names, &mut folder)?;

    let keys = Keys { kind, solver };
    let lottery = Lottery::new(&options.into, seed);
    let mut merge = SplitMerge {
        kind,
        inputs: &inputs,
        dealer: Dealer::Lottery(&lottery),
        record_files: &mut record_files,
        is_writing: false,
        counts: vec![0; names.len()],
        warnings: Vec::new(),
        open: Default::default(),
    };
    if strata.is_some() {
        merge.dealer = Dealer::Collecting(StratifiedDeal::new(&lottery, engine.memory()));
        let task = SplitTask { keys: Some(&keys), strata: strata.as_ref(), lottery: None, sorter: None };
        pass(&engine, &task, &mut merge)?;
        if let Dealer::Collecting(deal) = merge.dealer {
            merge.dealer = Dealer::Dealt(deal.finish(watch)?.into_iter());
        }
        merge.warnings.clear();
    }
    merge.is_writing = !files.joins_tables;
    let sorter = merge.is_writing.then(|| Arc::clone(&merge.record_files.sorter));
    let keys = strata.is_none().then_some(&keys);
    let lottery = strata.is_none().then_some(&lottery);
    pass(&engine, &SplitTask { keys, strata: None, lottery, sorter }, &mut merge)?;

    let SplitMerge { counts, mut warnings, .. } = merge;
    write_rest(&engine, inputs, record_files, &files, &folder, &mut warnings)?;
    folder.sync()?;
    watch.check()?;
    let part = |((name, file), &records): ((&&str, &PathBuf), &u64)| Part {
        name: (*name).to_owned(),
        path: folder.path_of(file).to_string_lossy().into_owned(),
        records,
    };
    let parts: Vec<Part> = names.iter().zip(&files.names).zip(&counts).map(part).collect();
    folder.commit()?;
    for Part { path, .. } in parts.iter().filter(|part| part.records == 0) {
        warnings.push(format!("{path} has no record; give it a larger share, or try another --seed"));
    }
    Ok(Parts { schema: 1, records: counts.iter().sum(), matching: kind, seed, parts, warnings })
}

fn pass(engine: &Engine, task: &SplitTask<'_>, merge: &mut SplitMerge<'_>) -> Result<()> {
    engine.pass(merge.inputs, task, merge)?;
    merge.open.refusal.take().map_or(Ok(()), Err)
}

/// Writes the parts that could not be written while the records were dealt, and puts all into the folder.
fn write_rest(
    engine: &Engine,
    inputs: Inputs,
    record_files: RecordFiles,
    files: &PartFiles,
    folder: &Folder,
    warnings: &mut Vec<String>,
) -> Result<()> {
    #[cfg(feature = "arrow")]
    if files.joins_tables {
        let mut inputs = inputs;
        let parts = record_files.parts();
        Arc::make_mut(&mut inputs.hints).carry = crate::record::Carry::Everything;
        for (part, name) in (0..).zip(&files.names) {
            let is_wanted = |ordinal: u64| parts.get(ordinal as usize) == Some(&part);
            let file =
                crate::export::join_tables(engine, &inputs, folder.create_file(name)?, name, &is_wanted)?;
            folder.add(name, file)?;
        }
        return Ok(());
    }
    let (written, mut remarks) = record_files.finish(engine, &[inputs])?;
    warnings.append(&mut remarks.warnings);
    written.into_iter().zip(&files.names).try_for_each(|(staged, name)| staged.move_into(folder, name))
}

impl Parts {
    pub(crate) fn document(&self) -> Document {
        let mut document =
            Document::new(&format!("{} in {} parts", counted(self.records, "record"), self.parts.len()));
        for warning in &self.warnings {
            document.warning(warning);
        }
        let mut table = Table::new(["file", "records", "share"]);
        for Part { path, records, .. } in &self.parts {
            table.row([
                path.clone(),
                grouped(*records),
                format!("{:.1}%", 100.0 * *records as f64 / self.records.max(1) as f64),
            ]);
        }
        let kind = name_of(self.matching);
        document
            .section("Parts")
            .table(table)
            .text(&format!("Records that match are in the same part (--match {kind})."));
        document
    }
}
