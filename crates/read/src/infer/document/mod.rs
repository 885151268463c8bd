//! From a batch of a document to the meaning of its places: where the records are, and which fields they have.
//!
//! The first batch is the sample. A later one is looked at only where it has places that have held no grid so far, so
//! what is settled stays settled.
//!
//! ```text
//! looks    which values are grids
//! contents how many grids each frame has in it
//! frames   whether a frame with grids is one record or holds several
//! places   the same for all frames of a place together
//! shapes   the roles of the records' fields, by the same rules as for the columns of a table
//! ```

pub mod cell_objects;
mod chats;
mod contents;
mod fields;
mod frames;
mod looks;
mod meaning;
mod places;
mod shapes;
mod spelling;

use std::sync::Arc;

pub use self::looks::{Look, may_be_cells};
pub use self::spelling::spelling_of_tree;

use self::contents::{Contents, KnownKey};
use self::places::Round;
use super::{admit_late_roles, names};
use crate::document::{Holds, Paths, Place, Shape, Tree};
use crate::hints::Hints;
use crate::problem::Result;
use crate::record::cages::CageSpelling;
use crate::record::{Binding, Presence, Role, Schema, Spelling};

/// What is known of a document so far.
pub struct Inference {
    pub paths: Paths,
    pub hints: Hints,
    pub spelling: Spelling,
    /// The list that an option names, where it names no field.
    pub list: Option<String>,
    /// Where the records of each shape stand.
    origins: Vec<shapes::Origin>,
    /// The keys under which puzzles are known to stand.
    known_keys: Vec<KnownKey>,
    /// How many records the sample has.
    pub records: usize,
    /// Whether any of its grids has blanks.
    has_puzzles: bool,
    /// Whether the sample has killers and no grid, so that cages show where the records are.
    counts_cages: bool,
    /// Whether a larger sample is unlikely to change the roles.
    pub is_settled: bool,
}

impl Inference {
    /// `has_documents` is as for [`Paths::new`].
    pub fn of_sample(
        tree: &Tree,
        spelling: Spelling,
        has_documents: bool,
        hints: &Hints,
    ) -> Result<Inference> {
        let mut inference = Inference {
            paths: Paths::new(&hints.ignored, has_documents),
            hints: hints.clone(),
            spelling,
            list: None,
            origins: Vec::new(),
            known_keys: Vec::new(),
            records: 0,
            has_puzzles: false,
            counts_cages: false,
            is_settled: true,
        };
        inference.examine(tree)?;
        if inference.records == 0 {
            inference.counts_cages = true;
            inference.examine(tree)?;
            inference.counts_cages = inference.records > 0;
        }
        if inference.records == 0 {
            inference.settle(tree, Round::Lenient)?;
        }
        if inference.records == 0 {
            inference.settle(tree, Round::Anything)?;
            inference.records = 0;
        }
        Ok(inference)
    }

    /// Gives a meaning to the places that have their first grids in this batch.
    pub fn examine(&mut self, tree: &Tree) -> Result<()> {
        self.settle(tree, Round::Strict)
    }

    fn settle(&mut self, tree: &Tree, round: Round) -> Result<()> {
        // New records show which keys are those of puzzles, and so may show a list in which all are ruined.
        loop {
            let contents = Contents::new(
                tree,
                &self.hints,
                self.spelling,
                &self.known_keys,
                round == Round::Lenient,
                self.counts_cages,
            );
            let (found, contents) = places::find(tree, self, contents, round);
            if found.is_empty() {
                return Ok(());
            }
            self.give_shapes(&found, &contents)?;
        }
    }

    /// The shapes that some place has, the one with most puzzles in the sample first.
    pub fn shapes(&self) -> impl Iterator<Item = &Arc<Shape>> + Clone {
        let is_used =
            |&(index, _): &(usize, _)| self.paths.all().any(|place| place.holds == Holds::Records(index));
        let has_records = self.paths.all().any(|place| matches!(place.holds, Holds::Records(_)));
        self.paths
            .shapes
            .iter()
            .enumerate()
            .filter(move |shape| !has_records || is_used(shape))
            .map(|(_, shape)| shape)
    }

    /// Whether a list of solutions could follow a list of puzzles. With `only_bare`, such lists must have nothing but grids.
    pub fn may_have_lists(&self, only_bare: bool) -> bool {
        let lacks_solutions = |place: &Place| {
            let Holds::Records(shape) = place.holds else { return false };
            let shape = &self.paths.shapes[shape];
            !shape.needs_solution && place.path.contains('.') && (shape.is_bare() || !only_bare)
        };
        self.hints.may_pair() && self.paths.all().any(lacks_solutions)
    }

    /// The schema of a whole document. Any later list may have another shape, so each record says for itself whether
    /// it must have a solution.
    pub fn schema(&self) -> Option<Schema> {
        let mut schema = self.shapes().next()?.schema.clone();
        for other in self.shapes().skip(1).map(|shape| &shape.schema) {
            schema.is_solution_alone &= other.is_solution_alone;
            schema.is_any_size |= other.is_any_size;
            for binding in other.bindings.iter().filter(|binding| binding.is_certain()) {
                schema
                    .bindings
                    .retain(|own| own.role != binding.role || own.is_certain() || own.role == Role::Puzzle);
                match schema.bindings.iter_mut().find(|own| own.role == binding.role) {
                    Some(own) => own.is_in_prose |= binding.is_in_prose,
                    None => schema.bindings.push(Binding { columns: 0..0, ..binding.clone() }),
                }
            }
        }
        let mut killers = self.shapes().map(|shape| &shape.schema).filter(|own| own.stores(Role::Cages));
        if let Some(first) = killers.next() {
            let base = first.cages.base.filter(|_| killers.all(|other| other.cages == first.cages));
            schema.cages = CageSpelling { base, ..first.cages };
        }
        // Lists of classic puzzles may stand beside those of killers.
        let are_killers =
            self.shapes().all(|shape| shape.schema.presence(Role::Cages) == Some(Presence::Required));
        if !are_killers {
            for cages in schema.bindings.iter_mut().filter(|own| own.role == Role::Cages && own.is_certain())
            {
                cages.presence = Presence::Optional;
            }
        }
        admit_late_roles(&mut schema, &self.hints);
        let is_answers = |place: &Place| {
            place.holds == Holds::Pairs
                || (place.holds != Holds::Nothing && names::SOLUTION.is_anywhere_in(&place.name))
        };
        let has_lists = self.hints.may_pair() && self.paths.all().any(is_answers) && self.has_puzzles;
        let is_in_prose = schema.puzzle().is_in_prose;
        for solution in schema.bindings.iter_mut().filter(|binding| binding.role == Role::Solution) {
            solution.is_in_prose |= is_in_prose && solution.name.is_empty();
            if solution.presence == Presence::Required || has_lists {
                solution.presence = Presence::Optional;
            }
        }
        schema.has_lists = true;
        schema.is_document = true;
        Some(schema)
    }
}
