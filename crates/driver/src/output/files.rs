//! Which files an audit leaves, and in what order they replace the earlier ones.

use std::path::{Path, PathBuf};

use super::census::Census;
use super::destination::Destination;
use super::findings::FindingsFile;
use super::folder::Folder;
use super::report::Reports;
use super::sink::Sink;
use crate::choices::Match;
use crate::plan::OutputPlan;
use crate::policy::NewBaseline;
use crate::problem::Result;
use crate::results::summary::{Status, Summary};
use crate::watch::Watch;

/// What an audit feeds besides its summary.
pub(crate) struct Outputs<'a> {
    pub sinks: Vec<&'a mut dyn Sink>,
    pub census: Option<&'a mut Census>,
}

/// An output that is whole, and not yet in its place.
pub(crate) enum Staged {
    File(Destination),
    Folder(Folder),
}

impl Staged {
    /// Puts a file that `folder` has created into its place there.
    pub fn move_into(self, folder: &Folder, name: &Path) -> Result<()> {
        match self {
            Staged::File(file) => folder.add(name, file).map(drop),
            Staged::Folder(inner) => inner.commit(),
        }
    }

    fn sync(&mut self) -> Result<()> {
        match self {
            Staged::File(file) => file.sync(),
            Staged::Folder(folder) => folder.sync(),
        }
    }

    fn commit(self) -> Result<()> {
        match self {
            Staged::File(file) => file.commit(),
            Staged::Folder(folder) => folder.commit(),
        }
    }
}

/// The files that are filled during the audit. If they are dropped, they leave nothing.
pub(crate) struct Files {
    findings: Option<FindingsFile>,
    baseline: Option<(NewBaseline, Destination)>,
}

impl Files {
    /// A baseline needs `matching` to recognise a duplicate in a later run.
    pub fn create(outputs: &OutputPlan, matching: Option<Match>) -> Result<Files> {
        let create = |path: &Option<PathBuf>| path.as_deref().map(Destination::create).transpose();
        Ok(Files {
            findings: create(&outputs.findings)?.map(FindingsFile::new),
            baseline: create(&outputs.baseline)?.map(|file| (NewBaseline::new(matching), file)),
        })
    }

    pub fn outputs<'a>(&'a mut self, caller: &'a mut dyn Sink, reports: &'a mut Reports) -> Outputs<'a> {
        let (examples, census) = reports.needs();
        let findings = self.findings.as_mut().map(|sink| sink as &mut dyn Sink);
        let baseline = self.baseline.as_mut().map(|(sink, _)| sink as &mut dyn Sink);
        let sinks =
            [Some(caller as &mut dyn Sink), findings, baseline, examples].into_iter().flatten().collect();
        Outputs { sinks, census }
    }

    /// Puts these files, the `staged` ones and the reports in place. After an error, only the findings are kept.
    pub fn commit(
        self,
        mut staged: Vec<Staged>,
        summary: &Summary,
        reports: &Reports,
        watch: &Watch,
    ) -> Result<()> {
        // The findings so far are true after an error too, unless writing them is what failed.
        if let Some(findings) = self.findings
            && watch.check().is_ok()
            && !summary.inputs.is_empty()
        {
            findings.file.commit()?;
        }
        if summary.status == Status::Error {
            return Ok(());
        }
        if let Some((baseline, mut file)) = self.baseline {
            file.write_with(|out| baseline.write(out))?;
            staged.push(Staged::File(file));
        }
        // Everything is written before anything is renamed, so a full disk replaces nothing.
        staged.iter_mut().try_for_each(Staged::sync)?;
        staged.extend(reports.stage(summary)?.into_iter().map(Staged::File));
        watch.check()?;
        staged.into_iter().try_for_each(Staged::commit)
    }
}
