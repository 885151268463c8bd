//! The files of one pile: which inputs go into each, and how they are opened and put aside.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use super::csv::{self, Columns};
use super::form::{self, FileForm, Input};
use super::naming::Naming;
use super::survey::InputSurvey;
use crate::choices::Format;
use crate::finding::Origin;
use crate::output::{Compressed, Destination, Folder, Staged, unpacked_name};
use crate::plan::names_folder;
use crate::problem::{Result, bail, problem};
use crate::rulings::Pile;
use crate::words::joined;

/// A file to be written.
pub(super) struct PlannedFile {
    /// Within the folder, if there is one.
    pub name: PathBuf,
    pub form: FileForm,
}

enum Storage {
    /// It is lent out while it is written.
    File(Option<Destination>),
    Folder(Folder),
}

pub(super) struct Target {
    pub pile: Pile,
    path: PathBuf,
    storage: Storage,
    pub files: Vec<PlannedFile>,
    /// For each input, by its [`key`]: the number of its file, and its name within an `.npz`.
    routes: HashMap<String, (usize, String)>,
}

/// The tables of a database go into one copy.
fn key(origin: &Origin, form: FileForm) -> String {
    if matches!(form, FileForm::Own) { origin.with_table(None).label() } else { origin.label() }
}

impl Target {
    pub fn create(pile: Pile, path: &Path) -> Result<Target> {
        let storage = match names_folder(path) {
            true => Storage::Folder(Folder::create(path)?),
            false if path.is_dir() => {
                bail!("{}: this is a folder; end it with / to have a file for each input", path.display())
            }
            false => Storage::File(Some(Destination::create(path)?)),
        };
        Ok(Target { pile, path: path.to_owned(), storage, files: Vec::new(), routes: HashMap::new() })
    }

    pub fn is_folder(&self) -> bool {
        matches!(self.storage, Storage::Folder(_))
    }

    /// Decides on the files. `lost` gets the names of the columns that some CSV leaves behind.
    pub fn plan(&mut self, survey: &InputSurvey, naming: &Naming, lost: &mut BTreeSet<String>) -> Result<()> {
        let planned =
            if self.is_folder() { self.plan_folder(survey, naming) } else { self.plan_file(survey) };
        planned.map_err(|problem| problem.at(self.pile.flag()))?;
        for (origin, reading) in survey.inputs() {
            match self.route(origin).map(|(file, _)| &self.files[file]) {
                Some(PlannedFile { form: FileForm::Csv(_), .. }) => csv::left_behind(reading, lost),
                Some(PlannedFile { name, .. }) if reading.format == Format::Sqlite => {
                    ensure_no_log(&self.path_of(name))?
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn plan_file(&mut self, survey: &InputSurvey) -> Result<()> {
        let (inputs, name) = (survey.inputs().collect::<Vec<Input<'_>>>(), self.path.clone());
        // An input without records shows no format. It is its own copy.
        if let ([], [empty], false) = (&inputs[..], &survey.empty[..], form::is_neutral(&name))
            && form::is_named_like(&name, empty)
        {
            return self.add(empty, PlannedFile { name, form: FileForm::Own }, String::new());
        }
        if inputs.is_empty() && !survey.has_failures && !form::is_neutral(&name) {
            bail!(
                "{}: the inputs are empty, and show no format to write; name a .csv file or a folder",
                name.display()
            );
        }
        let form = form::choose(&name, &inputs, survey.has_partners())
            .map_err(|problem| problem.at(name.display()))?;
        self.files.push(PlannedFile { name, form });
        let others = survey.other_arrays().filter(|_| matches!(form, FileForm::Arrays));
        let mut members = BTreeSet::new();
        for origin in inputs.iter().map(|(origin, _)| *origin).chain(others) {
            let member = member_name(origin);
            if matches!(form, FileForm::Arrays) && !members.insert(member.clone()) {
                bail!(
                    "{}: several arrays are called {member}; name a folder, as in clean/",
                    self.path.display()
                );
            }
            self.routes.insert(key(origin, form), (0, member));
        }
        Ok(())
    }

    fn plan_folder(&mut self, survey: &InputSurvey, naming: &Naming) -> Result<()> {
        let inputs = survey.inputs().map(|(origin, reading)| (origin, Some(reading)));
        for (origin, reading) in inputs.chain(survey.other_arrays().map(|origin| (origin, None))) {
            let (mut name, member) =
                naming.place(origin, reading.map_or(Format::Npy, |reading| reading.format));
            let form = match reading {
                Some(reading) if reading.original.is_some() && origin.table.is_none() => FileForm::Lines,
                Some(reading) if !reading.is_copyable => {
                    name = naming.csv_place(origin);
                    FileForm::Csv(Columns::of(&[reading]))
                }
                _ if member.is_some() => FileForm::Arrays,
                _ => FileForm::Own,
            };
            self.add(origin, PlannedFile { name, form }, member.unwrap_or_default())?;
        }
        match &self.storage {
            Storage::Folder(folder) if !survey.has_failures => folder.ensure_replaceable(),
            _ => Ok(()),
        }
    }

    fn add(&mut self, origin: &Origin, planned: PlannedFile, member: String) -> Result<()> {
        let (key, is_new) = (
            key(origin, planned.form),
            match &mut self.storage {
                Storage::Folder(folder) => folder.claim(&planned.name),
                Storage::File(_) => true,
            },
        );
        let is_shared = match planned.form {
            FileForm::Own => origin.table.is_some() && self.routes.contains_key(&key),
            form => matches!(form, FileForm::Arrays) && !self.routes.contains_key(&key),
        };
        if !is_new && !is_shared {
            bail!(
                "{origin} and another input would both be written to {}",
                self.path_of(&planned.name).display()
            );
        }
        let known = self.files.iter().rposition(|file| !is_new && file.name == planned.name);
        self.routes.insert(key, (known.unwrap_or(self.files.len()), member));
        self.files.extend(is_new.then_some(planned));
        Ok(())
    }

    /// The number of an input's file, and its name within an `.npz`.
    pub fn route(&self, origin: &Origin) -> Option<(usize, &str)> {
        let (file, member) =
            self.routes.get(&origin.label()).or_else(|| self.routes.get(&key(origin, FileForm::Own)))?;
        Some((*file, member))
    }

    pub fn path_of(&self, name: &Path) -> PathBuf {
        if let Storage::Folder(folder) = &self.storage { folder.path_of(name) } else { self.path.clone() }
    }

    pub fn open(&mut self, file: usize) -> Result<Compressed> {
        let name = &self.files[file].name;
        let destination = match &mut self.storage {
            Storage::File(file) => {
                file.take().ok_or_else(|| problem!("the inputs changed during the audit"))?
            }
            Storage::Folder(folder) => folder.create_file(name)?,
        };
        Compressed::new(destination, name)
    }

    /// Takes back a file that is whole. A clean folder must pass the audit, which an empty file would not.
    pub fn close(
        &mut self,
        file: usize,
        out: Compressed,
        is_empty: bool,
        notes: &mut Vec<String>,
    ) -> Result<()> {
        let (name, destination) = (&self.files[file].name, out.finish()?);
        match &mut self.storage {
            Storage::File(file) => *file = Some(destination),
            Storage::Folder(folder) if is_empty && self.pile == Pile::Clean => notes.push(format!(
                "{} is not written, since it would have no record",
                folder.path_of(name).display()
            )),
            Storage::Folder(folder) => folder.add(name, destination)?,
        }
        Ok(())
    }

    pub fn into_staged(self) -> Result<Staged> {
        match self.storage {
            Storage::File(file) => {
                file.map(Staged::File).ok_or_else(|| problem!("{} was not finished", self.path.display()))
            }
            Storage::Folder(folder) => Ok(Staged::Folder(folder)),
        }
    }
}

fn member_name(origin: &Origin) -> String {
    let name = unpacked_name(origin.innermost()).to_string_lossy();
    if name.ends_with(".npy") { name.into_owned() } else { format!("{name}.npy") }
}

/// Refuses to replace a database that has left a log, since SQLite would apply that log to the new one.
fn ensure_no_log(database: &Path) -> Result<()> {
    let logs = ["-wal", "-journal"].map(|ending| format!("{}{ending}", database.display()));
    match joined(logs.iter().filter(|log| Path::new(log).metadata().is_ok_and(|log| log.len() > 0)), " and ")
    {
        logs if logs.is_empty() => Ok(()),
        logs => bail!(
            "{}: the old database is in use, or has left {logs}; close it, or remove that",
            database.display()
        ),
    }
}
