//! What the audit is going to read, as far as the files of the clean copy depend on it.

use std::collections::HashSet;
use std::path::Path;
use std::rc::Rc;

use super::form::Input;
use crate::choices::Format;
use crate::engine::{Engine, Inputs};
use crate::format::{self, Reading};
use crate::problem::{ProblemKind, Result, bail};
use crate::results::finding::Origin;
use crate::source::Found;

#[derive(Default)]
pub(super) struct InputSurvey {
    inputs: Vec<(Origin, Rc<Reading>)>,
    /// The arrays that `--solutions` names, if the puzzles are arrays too.
    pub solutions: Vec<(Origin, Reading)>,
    /// The arrays that hold something other than grids.
    sides: Vec<Origin>,
    pub empty: Vec<Origin>,
    /// The READMEs, licences and descriptions beside the inputs.
    pub side_files: Vec<Origin>,
    /// Whether the audit is going to end with an error.
    pub has_failures: bool,
}

impl InputSurvey {
    pub fn of_datasets(engine: &Engine, datasets: &[Inputs]) -> Result<InputSurvey> {
        let mut all = InputSurvey::of(engine, &datasets[0]);
        for inputs in &datasets[1..] {
            let mut survey = InputSurvey::of(engine, inputs);
            let known: HashSet<String> = all.inputs().map(|(origin, _)| origin.label()).collect();
            if let Some((origin, _)) = survey.inputs().find(|(origin, _)| known.contains(&origin.label())) {
                bail!(
                    "{origin} is in two data sets, so --clean and --rejects cannot tell which records to keep"
                );
            }
            if !all.solutions.is_empty() || !survey.solutions.is_empty() {
                bail!(
                    "--clean and --rejects can copy an array of --solutions only if there is just one data set"
                );
            }
            all.inputs.append(&mut survey.inputs);
            all.sides.append(&mut survey.sides);
            all.side_files.append(&mut survey.side_files);
            all.empty.append(&mut survey.empty);
            all.has_failures |= survey.has_failures;
        }
        Ok(all)
    }

    fn of(engine: &Engine, inputs: &Inputs) -> InputSurvey {
        let mut survey = InputSurvey::default();
        engine.survey_each(inputs, |origin, found| match found {
            Found::Input(reading) => survey.add(origin, reading),
            Found::Skipped if origin.innermost().to_string_lossy().contains(".npy") => {
                survey.sides.push(origin)
            }
            Found::Skipped if format::is_side_file(&origin) && Path::new(&origin.label()).is_file() => {
                survey.side_files.push(origin)
            }
            Found::Skipped => {}
            Found::Failed(problem) if problem.kind == ProblemKind::Empty && inputs.may_be_empty => {
                survey.empty.push(origin)
            }
            Found::Failed(_) => survey.has_failures = true,
        });
        if let Some(solutions) = &inputs.solutions {
            let solutions = InputSurvey::of(engine, solutions).inputs;
            if survey.inputs.iter().chain(&solutions).all(|(_, reading)| reading.format == Format::Npy) {
                survey.solutions =
                    solutions.into_iter().map(|(origin, own)| (origin, Rc::unwrap_or_clone(own))).collect();
            } else {
                survey.inputs.iter_mut().for_each(|(_, reading)| Rc::make_mut(reading).is_copyable = false);
            }
        }
        if !survey.inputs().any(|(_, reading)| reading.format == Format::Npy && reading.is_copyable) {
            survey.sides.clear();
        }
        survey
    }

    /// A folder may have very many small files, so those that are read alike share one reading.
    fn add(&mut self, origin: Origin, reading: Reading) {
        let last = self.inputs.last().map(|(_, last)| last).filter(|last| reading.is_like(last)).cloned();
        self.inputs.push((origin, last.unwrap_or_else(|| Rc::new(reading))));
    }

    pub fn inputs(&self) -> impl Iterator<Item = Input<'_>> {
        self.inputs.iter().map(|(origin, reading)| (origin, &**reading))
    }

    fn partners(&self) -> impl Iterator<Item = &Origin> {
        let beside = self.inputs().filter_map(|(_, reading)| reading.partner.as_ref());
        beside.chain(self.solutions.iter().map(|(origin, _)| origin))
    }

    pub fn has_partners(&self) -> bool {
        self.partners().next().is_some()
    }

    /// The arrays that are copied along with the puzzles: their solutions, ratings and the like.
    pub fn other_arrays(&self) -> impl Iterator<Item = &Origin> {
        let is_other = |side: &&Origin| {
            !self.partners().any(|partner| partner == *side)
                && !self.inputs().any(|(input, _)| input == *side)
        };
        self.partners().chain(self.sides.iter().filter(is_other))
    }
}
