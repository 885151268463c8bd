//! Notices solutions that went unchecked because they do not stand beside their puzzles: they are in another
//! input, or mixed in among the puzzles.

use std::path::Path;

use crate::gap::Gap;
use crate::infer::apart::{self, Part};
use crate::infer::names;
use crate::majority;
use crate::record::Schema;
use crate::results::finding::Origin;

/// Solved and unsolved grids may be pairs, of which some are lost, if their numbers differ by no more than one in
/// this many of all.
const UNEVEN_ONE_IN: u64 = 5;

/// The inputs that were read to their end, and store no solutions beside their grids.
#[derive(Default)]
pub(crate) struct Unpaired {
    origins: Vec<Origin>,
    parts: Vec<Part>,
    /// Those in which about half of the grids are solved.
    half_solved: Vec<Origin>,
}

impl Unpaired {
    /// Adds an input without solutions. `solved` of its grids have no blank.
    pub fn add(&mut self, origin: &Origin, schema: &Schema, records: u64, solved: u64) {
        let column = &schema.puzzle().name;
        let size = Some(schema.spelling.size);
        let path = Path::new(origin.table.as_ref().or(origin.member.as_ref()).unwrap_or(&origin.path));
        let name_of = |path: &Path| path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let folder = path.parent().map(name_of).filter(|folder| names::SOLUTION.is(folder));
        let name = folder.unwrap_or_else(|| name_of(path).split('.').next().unwrap_or_default().to_owned());
        let is_solved = majority::is_most(solved, records);
        let name = if is_solved { format!("{name} {}", column.replace('.', " ")) } else { name };
        self.parts.push(Part { name, file: origin.path.clone(), records, size, is_solved });
        self.origins.push(origin.clone());
        if records > 0 && (2 * solved).abs_diff(records) <= records / UNEVEN_ONE_IN {
            self.half_solved.push(origin.clone());
        }
    }

    pub fn gaps(&self) -> impl Iterator<Item = (Origin, Gap)> {
        let pair = apart::find(&self.parts).map(|pair| {
            let puzzles = &self.origins[pair.puzzles];
            let solutions = &self.origins[pair.solutions];
            let gap = Gap::Unpaired {
                puzzles: puzzles.to_string(),
                solutions: solutions.to_string(),
                is_sure: pair.is_sure,
            };
            (solutions.clone(), gap)
        });
        self.half_solved.iter().map(|origin| (origin.clone(), Gap::HalfSolved)).chain(pair)
    }
}
