//! Inputs that are the solutions of other inputs.

use std::path::Path;

use crate::detect::apart::{self, Part};
use crate::finding::Origin;
use crate::problem::problem;
use crate::summary::Summary;

/// The inputs that were read to their end, and store no solutions beside their grids.
#[derive(Default)]
pub(super) struct Unpaired {
    origins: Vec<Origin>,
    parts: Vec<Part>,
}

impl Unpaired {
    /// `column` is where it has its grids.
    pub fn add(&mut self, origin: &Origin, column: &str, records: u64, is_solved: bool) {
        let path = Path::new(origin.table.as_ref().or(origin.member.as_ref()).unwrap_or(&origin.path));
        let file_name = path.file_name().unwrap_or_default().to_string_lossy();
        let stem = file_name.split('.').next().unwrap_or_default();
        let name = if is_solved { format!("{stem} {}", column.replace('.', " ")) } else { stem.to_owned() };
        self.parts.push(Part { name, file: origin.path.clone(), records, is_solved });
        self.origins.push(origin.clone());
    }

    /// Refuses a pair that names or a shared file vouch for, and warns of one that only looks like it.
    pub fn judge(&self, summary: &mut Summary) {
        let Some(pair) = apart::find(&self.parts) else { return };
        let (puzzles, solutions) = (&self.origins[pair.puzzles], &self.origins[pair.solutions]);
        let advice = if puzzles.table.is_some() || solutions.table.is_some() {
            "join them in a view and name it with --table".to_owned()
        } else {
            format!("pair them as '{puzzles}' --solutions '{solutions}'")
        };
        let words = format!(
            "{solutions}: these seem to be the solutions of {puzzles}; {advice}, or audit them apart with \
             --solution-column none"
        );
        if pair.is_sure { summary.add_error(&problem!("{words}")) } else { summary.warnings.push(words) }
    }
}
