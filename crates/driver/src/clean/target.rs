//! The files of one subset: which inputs go into each, and how they are opened and put aside.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use super::csv::Columns;
use super::form::{self, FileForm, Input};
use super::naming::Naming;
use super::survey::InputSurvey;
use crate::choices::Format;
use crate::format::Reading;
use crate::output::{Compressed, Destination, Folder, Staged, unpacked_name};
use crate::plan::names_folder;
use crate::problem::{Result, bail, problem};
use crate::record_verdicts::Subset;
use crate::results::finding::Origin;
use crate::source::{is_stdin, saved_dataset};
use crate::words::joined;

/// A file to be written.
pub(super) struct PlannedFile {
    /// Within the folder, if there is one.
    pub name: PathBuf,
    pub form: FileForm,
    /// Present for a CSV.
    pub columns: Option<Box<Columns>>,
    /// Where it waits once it is whole.
    staged: Option<PathBuf>,
    /// Whether another file lists it, so that it must be there even without records.
    is_listed: bool,
}

impl PlannedFile {
    fn new(name: PathBuf, form: FileForm, readings: &[&Reading]) -> Result<PlannedFile> {
        let columns =
            matches!(form, FileForm::Csv).then(|| Columns::of(readings).map(Box::new)).transpose()?;
        Ok(PlannedFile { name, form, columns, staged: None, is_listed: false })
    }
}

enum Storage {
    /// `None` while the file is being written.
    File(Option<Destination>),
    Folder(Folder),
    /// The repaired inputs so far.
    InPlace(Vec<Destination>),
}

pub(super) struct Target {
    pub subset: Subset,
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
    pub fn create(subset: Subset, path: &Path) -> Result<Target> {
        let storage = if names_folder(path) {
            Storage::Folder(Folder::create(path)?)
        } else if path.is_dir() {
            bail!("{}: this is a folder; end it with / to have a file for each input", path.display())
        } else {
            Storage::File(Some(Destination::create(path)?))
        };
        Ok(Target::new(subset, path, storage))
    }

    fn new(subset: Subset, path: &Path, storage: Storage) -> Target {
        Target { subset, path: path.to_owned(), storage, files: Vec::new(), routes: HashMap::new() }
    }

    /// One file that is open already.
    pub fn of_file(subset: Subset, path: &Path, file: Destination) -> Target {
        Target::new(subset, path, Storage::File(Some(file)))
    }

    pub fn in_place() -> Target {
        Target::new(Subset::InPlace, Path::new(""), Storage::InPlace(Vec::new()))
    }

    /// Whether each input has a file of its own.
    pub fn keeps_inputs_apart(&self) -> bool {
        !matches!(self.storage, Storage::File(_))
    }

    /// Decides on the files.
    pub fn plan(&mut self, survey: &InputSurvey, naming: &Naming) -> Result<()> {
        let planned = match self.storage {
            Storage::File(_) => self.plan_file(survey),
            Storage::Folder(_) => self.plan_folder(survey, naming),
            Storage::InPlace(_) => self.plan_in_place(survey),
        };
        planned.map_err(|problem| problem.at(self.subset.flag()))?;
        let databases = survey.inputs().filter(|(_, reading)| reading.format == Format::Sqlite);
        let files = databases.filter_map(|(origin, _)| Some(&self.files[self.route(origin)?.0]));
        for file in files.filter(|file| file.form.is_copied()) {
            ensure_no_log(&self.path_of(&file.name), self.subset)?;
        }
        Ok(())
    }

    fn plan_in_place(&mut self, survey: &InputSurvey) -> Result<()> {
        let partners = survey.inputs().filter_map(|(_, reading)| Some((reading.partner.as_ref()?, reading)));
        let solutions = survey.solutions.iter().map(|(origin, reading)| (origin, reading));
        let mut seen = HashSet::new();
        for (origin, reading) in survey.inputs().chain(partners).chain(solutions) {
            let path = Path::new(&origin.path);
            let is_lines = reading.original.is_some() && origin.table.is_none();
            let is_named_as_packed = Some(unpacked_name(path).as_os_str()) != path.file_name();
            let why = match () {
                _ if origin.member.is_some() => "it is in an archive",
                _ if !path.is_file() || is_stdin(path) => "it is not a regular file",
                _ if !is_lines && !reading.is_copyable => "it cannot be written in its own format",
                _ if reading.wrappers != usize::from(is_named_as_packed) => {
                    "its name does not say how it is compressed"
                }
                _ if !seen.insert((path.canonicalize()?, &origin.table)) => "it is among the inputs twice",
                _ => {
                    let form = if is_lines { FileForm::Lines } else { FileForm::Own };
                    self.add(origin, PlannedFile::new(path.to_owned(), form, &[])?, String::new())?;
                    continue;
                }
            };
            bail!("{origin} cannot be repaired in place, since {why}; use --clean for a repaired copy");
        }
        Ok(())
    }

    fn plan_file(&mut self, survey: &InputSurvey) -> Result<()> {
        let inputs: Vec<Input<'_>> = survey.inputs().collect();
        let name = self.path.clone();
        // The format of an input without records is unknown, so it is copied as it is.
        if let ([], [empty]) = (&inputs[..], &survey.empty[..])
            && !form::is_neutral(&name)
            && form::is_named_like(&name, empty)
        {
            return self.add(empty, PlannedFile::new(name, FileForm::Own, &[])?, String::new());
        }
        if inputs.is_empty() && !survey.has_failures && !form::is_neutral(&name) {
            bail!(
                "{}: the inputs are empty, so they cannot be copied in this format; name a .csv file or a folder",
                name.display()
            );
        }
        let form = form::choose(&name, &inputs, survey.has_partners())
            .map_err(|problem| problem.at(name.display()))?;
        let readings: Vec<&Reading> = inputs.iter().map(|(_, reading)| *reading).collect();
        self.files.push(
            PlannedFile::new(name, form, &readings).map_err(|problem| problem.at(self.path.display()))?,
        );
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
        let states = survey
            .side_files
            .iter()
            .map(|origin| Path::new(&origin.path))
            .filter(|path| path.ends_with(saved_dataset::STATE));
        let listed: HashSet<PathBuf> =
            states.filter_map(|state| saved_dataset::data_files(state.parent()?)).flatten().collect();
        let inputs = survey.inputs().map(|(origin, reading)| (origin, Some(reading)));
        for (origin, reading) in inputs.chain(survey.other_arrays().map(|origin| (origin, None))) {
            let (mut name, member) =
                naming.place(origin, reading.map_or(Format::Npy, |reading| reading.format));
            let form = match reading {
                Some(reading) if reading.original.is_some() && origin.table.is_none() => FileForm::Lines,
                Some(reading) if !reading.is_copyable => {
                    name = naming.csv_place(origin);
                    FileForm::Csv
                }
                _ if member.is_some() => FileForm::Arrays,
                _ => FileForm::Own,
            };
            let is_listed = listed.contains(Path::new(&origin.path));
            let planned =
                PlannedFile::new(name, form, reading.as_slice()).map_err(|problem| problem.at(origin))?;
            self.add(origin, PlannedFile { is_listed, ..planned }, member.unwrap_or_default())?;
        }
        let Storage::Folder(folder) = &mut self.storage else { return Ok(()) };
        for origin in &survey.side_files {
            let (name, _) = naming.place(origin, Format::Lines);
            if folder.claim(&name) {
                let mut file = folder.create_file(&name)?;
                file.write_with(|out| io::copy(&mut File::open(&origin.path)?, out).map(drop))?;
                folder.add(&name, file)?;
            }
        }
        if survey.has_failures { Ok(()) } else { folder.ensure_replaceable() }
    }

    fn add(&mut self, origin: &Origin, planned: PlannedFile, member: String) -> Result<()> {
        let key = key(origin, planned.form);
        let is_new = match &mut self.storage {
            Storage::Folder(folder) => folder.claim(&planned.name),
            Storage::File(_) => true,
            Storage::InPlace(_) => !self.routes.contains_key(&origin.with_table(None).label()),
        };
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
        let known = if is_new { None } else { self.files.iter().rposition(|file| file.name == planned.name) };
        self.routes.insert(key, (known.unwrap_or(self.files.len()), member));
        if is_new {
            self.files.push(planned);
        }
        Ok(())
    }

    /// The number of an input's file, and its name within an `.npz`.
    pub fn route(&self, origin: &Origin) -> Option<(usize, &str)> {
        let (file, member) =
            self.routes.get(&origin.label()).or_else(|| self.routes.get(&key(origin, FileForm::Own)))?;
        Some((*file, member))
    }

    fn path_of(&self, name: &Path) -> PathBuf {
        if let Storage::Folder(folder) = &self.storage { folder.path_of(name) } else { name.to_owned() }
    }

    /// Where the copy of an input can be read before it is put in place, and its form. `None` for a stream.
    pub fn staged_path(&self, origin: &Origin) -> Option<(PathBuf, FileForm)> {
        let (file, member) = self.route(origin)?;
        let PlannedFile { staged, form, .. } = &self.files[file];
        let mut path = staged.clone()?.into_os_string();
        match (form, &origin.table) {
            (FileForm::Arrays, _) => path.push(format!("!{member}")),
            (FileForm::Own, Some(table)) => path.push(format!("!{table}")),
            _ => {}
        }
        Some((path.into(), *form))
    }

    pub fn open(&mut self, file: usize) -> Result<Compressed> {
        let name = &self.files[file].name;
        let destination = match &mut self.storage {
            Storage::File(file) => {
                file.take().ok_or_else(|| problem!("the inputs changed during the audit"))?
            }
            Storage::Folder(folder) => folder.create_file(name)?,
            Storage::InPlace(_) => Destination::create(name)?,
        };
        Compressed::new(destination, name)
    }

    /// Takes back a finished file. An empty one is left out of a clean folder, where it would fail the next audit.
    pub fn close(
        &mut self,
        file: usize,
        out: Compressed,
        is_empty: bool,
        notes: &mut Vec<String>,
    ) -> Result<()> {
        let PlannedFile { name, staged, is_listed, .. } = &mut self.files[file];
        let mut destination = out.finish()?;
        destination.flush()?;
        *staged = destination.hidden_path().map(Path::to_owned);
        match &mut self.storage {
            Storage::File(file) => *file = Some(destination),
            Storage::InPlace(files) => files.push(destination.closed()?),
            Storage::Folder(folder) if is_empty && !*is_listed && self.subset == Subset::Clean => {
                *staged = None;
                notes.push(format!(
                    "{} is not written, since it would have no record",
                    folder.path_of(name).display()
                ))
            }
            Storage::Folder(folder) => {
                *staged = Some(folder.add(name, destination)?);
                if is_empty && self.subset == Subset::Clean {
                    notes.push(format!(
                        "{} has no record, so an audit of the copy needs --min-records 0",
                        folder.path_of(name).display()
                    ));
                }
            }
        }
        Ok(())
    }

    pub fn into_staged(self) -> Result<Vec<Staged>> {
        Ok(match self.storage {
            Storage::File(file) => {
                vec![Staged::File(file.ok_or_else(|| problem!("{} was not finished", self.path.display()))?)]
            }
            Storage::Folder(folder) => vec![Staged::Folder(folder)],
            Storage::InPlace(files) => files.into_iter().map(Staged::File).collect(),
        })
    }
}

fn member_name(origin: &Origin) -> String {
    let name = unpacked_name(origin.innermost()).to_string_lossy();
    if name.ends_with(".npy") { name.into_owned() } else { format!("{name}.npy") }
}

/// Refuses to replace a database that has left a log, since SQLite would apply that log to the new one.
fn ensure_no_log(database: &Path, subset: Subset) -> Result<()> {
    // A program that has such a database open shows no sign of it, and would go on writing to the old one.
    if subset == Subset::InPlace && Path::new(&format!("{}-wal", database.display())).exists() {
        bail!(
            "{}: --in-place cannot replace a database with a write-ahead log; use --clean",
            database.display()
        );
    }
    let logs = ["-wal", "-journal"].map(|ending| format!("{}{ending}", database.display()));
    let has_content = |log: &&String| Path::new(log).metadata().is_ok_and(|log| log.len() > 0);
    let logs = joined(logs.iter().filter(has_content), " and ");
    if !logs.is_empty() {
        bail!(
            "{}: the database to be replaced is in use, or has left {logs} behind; close it, or remove what it left",
            database.display()
        );
    }
    Ok(())
}
