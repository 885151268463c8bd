//! The files of a split. Each is a copy of the inputs with only the records of one part.

use std::path::{Path, PathBuf};

use super::form::{self, usual_extension};
use super::record_files::RecordFiles;
use super::survey::InputSurvey;
use super::target::Target;
use crate::choices::{Format, name_of};
use crate::engine::{Engine, Inputs};
use crate::format::Reading;
use crate::output::{Folder, extension, unpacked_name};
use crate::plan::InputPlan;
use crate::problem::{Result, bail};
use crate::record_verdicts::Subset;

pub(crate) struct PartFiles {
    /// The name of each file within the folder.
    pub names: Vec<PathBuf>,
    /// Whether the inputs are several Parquet or Arrow tables. Those are not copied, but joined by an export.
    pub joins_tables: bool,
}

impl RecordFiles {
    /// Decides on the files of a split, which are made in `folder`.
    pub fn for_parts(
        engine: &Engine,
        inputs: &mut Inputs,
        plan: &InputPlan,
        parts: &[&str],
        folder: &mut Folder,
    ) -> Result<(RecordFiles, PartFiles)> {
        let inputs = std::slice::from_mut(inputs);
        let survey = InputSurvey::of_datasets(engine, inputs)?;
        let ending = ending(&survey)?;
        let joins_tables = joins_tables(&survey);
        let names: Vec<PathBuf> = parts.iter().map(|part| format!("{part}.{ending}").into()).collect();
        for name in &names {
            folder.claim(name);
        }
        if !survey.has_failures {
            folder.ensure_replaceable()?;
        }
        let target = |(part, name): (u8, &PathBuf)| {
            Ok(Target::of_file(Subset::Part(part), &folder.path_of(name), folder.create_file(name)?))
        };
        let targets = (0..).zip(&names).filter(|_| !joins_tables).map(target).collect::<Result<_>>()?;
        let mut record_files = RecordFiles::new(targets, None, joins_tables);
        record_files.plan(survey, inputs, &[plan])?;
        Ok((record_files, PartFiles { names, joins_tables }))
    }

    /// The part of each record, if the files are not written piece by piece.
    #[cfg(feature = "arrow")]
    pub fn parts(&self) -> &[u8] {
        &self.record_verdicts.parts
    }
}

fn joins_tables(survey: &InputSurvey) -> bool {
    let is_table =
        |reading: &Reading| matches!(reading.format, Format::Parquet | Format::Arrow) && reading.is_copyable;
    survey.inputs().count() > 1 && survey.inputs().all(|(_, reading)| is_table(reading))
}

/// The extension of the parts, with that of any compression: the input's own where that can be written.
fn ending(survey: &InputSurvey) -> Result<String> {
    let inputs: Vec<form::Input<'_>> = survey.inputs().collect();
    let Some(&(origin, first)) = inputs.first() else { return Ok("txt".to_owned()) };
    let is_unlike = |reading: &Reading| {
        reading.format != first.format || (joins_tables(survey) && !reading.schema.is_like(&first.schema))
    };
    if let Some((other, reading)) = inputs.iter().find(|(_, reading)| is_unlike(reading)) {
        let how = match reading.format == first.format {
            true => "have their grids in different columns".to_owned(),
            false => format!("are {} and {}", name_of(first.format), name_of(reading.format)),
        };
        bail!(
            "{origin} and {other} {how}, and a part is one file; merge them first, with `sudoku-audit export --keep all`"
        );
    }
    if joins_tables(survey) {
        return Ok(usual_extension(first.format).to_owned());
    }
    let file = origin.innermost();
    let own = extension(unpacked_name(file));
    let is_compressed = unpacked_name(file).as_os_str() != file.file_name().unwrap_or_default();
    let codec = if is_compressed { format!(".{}", extension(file)) } else { String::new() };
    let is_one_array = inputs.len() == 1 && !survey.has_partners() && survey.other_arrays().next().is_none();
    let preferred = match first.format {
        Format::Npy if !is_one_array => return Ok("npz".to_owned()),
        _ if own.is_empty() => usual_extension(first.format),
        _ => &own,
    };
    let can_be_written =
        form::choose(&Path::new("part").with_extension(preferred), &inputs, survey.has_partners()).is_ok();
    Ok(format!("{}{codec}", if can_be_written { preferred } else { "csv" }))
}
