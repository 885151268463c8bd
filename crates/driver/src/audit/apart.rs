//! Notices solutions that went unchecked because they do not stand beside their puzzles: they are in another
//! input, or mixed in among the puzzles. It also notices a shard that lacks the solutions which its siblings have.

use std::collections::HashMap;
use std::path::Path;

use crate::detect::apart::{self, Part};
use crate::detect::names::{self, family};
use crate::finding::Origin;
use crate::majority;
use crate::problem::problem;
use crate::summary::Summary;

/// The inputs that were read to their end, and store no solutions beside their grids.
#[derive(Default)]
pub(crate) struct Unpaired {
    origins: Vec<Origin>,
    parts: Vec<Part>,
    /// Those in which just half of the grids are solved.
    half_solved: Vec<Origin>,
    /// An input that does store solutions, for each family of names.
    with_solutions: HashMap<String, Origin>,
}

impl Unpaired {
    pub fn add_paired(&mut self, origin: &Origin) {
        self.with_solutions.entry(family(&origin.label())).or_insert_with(|| origin.clone());
    }

    /// Adds an input without solutions. Its grids are in `column`, and `solved` of them have no blank.
    pub fn add(&mut self, origin: &Origin, column: &str, records: u64, solved: u64) {
        let path = Path::new(origin.table.as_ref().or(origin.member.as_ref()).unwrap_or(&origin.path));
        let name_of = |path: &Path| path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let folder = path.parent().map(name_of).filter(|folder| names::SOLUTION.is(folder));
        let name = folder.unwrap_or_else(|| name_of(path).split('.').next().unwrap_or_default().to_owned());
        let is_solved = majority::is_most(solved, records);
        let name = if is_solved { format!("{name} {}", column.replace('.', " ")) } else { name };
        self.parts.push(Part { name, file: origin.path.clone(), records, is_solved });
        self.origins.push(origin.clone());
        self.half_solved.extend((solved * 2 == records).then(|| origin.clone()));
    }

    pub fn judge(&self, summary: &mut Summary) {
        summary.warnings.extend(self.half_solved.iter().map(|origin| {
            format!("{origin}: half of the grids are solved; if they are the others' solutions, that was not checked")
        }));
        summary.warnings.extend(self.origins.iter().filter_map(|origin| {
            let sibling = self.with_solutions.get(&family(&origin.label()))?;
            Some(format!("{origin}: it stores no solutions, although {sibling} does"))
        }));
        self.judge_pair(summary);
    }

    /// Looks for an input that holds the solutions of another. That is an error if their names or a shared file
    /// make it sure, and otherwise a warning.
    fn judge_pair(&self, summary: &mut Summary) {
        let Some(pair) = apart::find(&self.parts) else { return };
        let (puzzles, solutions) = (&self.origins[pair.puzzles], &self.origins[pair.solutions]);
        let words = format!(
            "{solutions}: these seem to be the solutions of {puzzles}; pair them as '{puzzles}' --solutions '{solutions}', \
             or audit them apart with --solution-column none"
        );
        if pair.is_sure { summary.add_error(&problem!("{words}")) } else { summary.warnings.push(words) }
    }
}
