//! The values of some records, as the samples of a table's columns.

use std::collections::HashMap;

use super::cell_objects;
use super::contents::Contents;
use super::looks::Look;
use crate::document::{Node, Step};
use crate::hints::{Asked, Hints};
use crate::infer::{SAMPLE_ROWS, Sample, names};
use crate::record::{FurtherGrids, Role, Schema, UncheckedColumn, cells};
use crate::stated::{Topic, are_keys_of_cage};
use crate::words::{decode, joined};

/// Inference considers no more fields without grids than this.
const MAX_KEYS: usize = 600;

/// Shows `take` each value in a record that would be a column of its own, with the way to it.
pub(super) fn each_field<'t>(
    node: Node<'t>,
    contents: &Contents,
    path: &mut Vec<Step>,
    take: &mut dyn FnMut(Node<'t>, &[Step]),
) {
    let (content, own_value) = (contents.of(node), node.own_value());
    let is_whole = || match node.listed() {
        _ if node.inside == 0 => true,
        // A model's only choice is in a list, and its text must be in one column whether it has a grid or not.
        Some(_) if contents.hints.sought == Role::Solution && has_one_object(node) => false,
        Some(_) => content.grids == 0 && !path.is_empty(),
        None => !path.is_empty() && are_keys_of_cage(node.members().map(Node::name)),
    };
    let members: Box<dyn Iterator<Item = Node<'t>>> = if content.is_value() || own_value.is_some() {
        take(own_value.unwrap_or(node), path);
        Box::new(node.extras())
    } else if is_whole() {
        return take(node, path);
    } else {
        Box::new(node.members())
    };
    let mut index = 0;
    for member in members {
        path.push(if member.is_named() { Step::Key(decode(member.name())) } else { Step::Index(index) });
        index += usize::from(!member.is_named());
        each_field(member, contents, path, take);
        path.pop();
    }
}

fn has_one_object(list: Node<'_>) -> bool {
    list.members().count() == 1 && list.members().flat_map(Node::members).any(|field| field.is_key)
}

/// The values of the sample's records, by their paths within a record.
#[derive(Default)]
pub(super) struct Fields {
    index: HashMap<Vec<Step>, usize>,
    pub paths: Vec<Vec<Step>>,
    pub samples: Vec<Sample>,
    /// The paths beyond [`MAX_KEYS`], each with its number among them.
    pub spare: HashMap<Vec<Step>, usize>,
}

impl Fields {
    pub fn of<'t>(all: impl Iterator<Item = Node<'t>> + Clone, contents: &Contents) -> Fields {
        let mut fields = Fields::default();
        let records = || all.clone();
        let has_grids = records().any(|record| contents.of(record).grids > 0);
        let are_values =
            records().all(|record| contents.of(record).grids == 0 || contents.of(record).is_value());
        // A record without a grid says nothing about the others, unless it has names.
        let is_informative = |record: &Node<'_>| {
            !has_grids
                || contents.of(*record).grids > 0
                || (!are_values && record.members().any(Node::is_named))
        };
        // Ruined records may fill the start, so the sample goes on until it has enough sound ones.
        let mut sound = 0;
        for record in records().filter(is_informative).take(SAMPLE_ROWS[1]) {
            match record.listed() {
                Some(_) if !has_grids && !record.members().any(Node::is_named) => {
                    fields.add(record, &[], contents)
                }
                _ => each_field(record, contents, &mut Vec::new(), &mut |field, path| {
                    fields.add(field, path, contents)
                }),
            }
            sound += usize::from(contents.of(record).open > 0);
            if sound == SAMPLE_ROWS[0] && !fields.lacks_results() {
                break;
            }
        }
        if let Some(first) = records().next() {
            fields.take_column_names(first.tree.root());
        }
        fields
    }

    fn add(&mut self, field: Node<'_>, path: &[Step], contents: &Contents) {
        if self.paths.len() >= MAX_KEYS && contents.of(field).grids == 0 && !self.index.contains_key(path) {
            if !self.spare.contains_key(path) {
                self.spare.insert(path.to_vec(), self.spare.len());
            }
            return;
        }
        if contents.of(field).look == Look::Cages {
            return self.sample(path).push(&field.text_of_cages());
        }
        let text = field.text();
        let [puzzle, solution] = [Role::Puzzle, Role::Solution].map(|role| cell_objects::grid(&text, role));
        self.sample(path).push(puzzle.as_deref().unwrap_or(&text));
        if let Some(solution) = solution {
            self.sample(&[path, &[Step::IntoCells]].concat()).push(&solution);
        }
    }

    /// Whether a field that may be the solution has been empty so far.
    fn lacks_results(&self) -> bool {
        let is_empty = |sample: &Sample| sample.values.iter().all(|value| cells::is_null(value));
        self.samples.iter().any(|sample| {
            sample.name.as_deref().is_some_and(|name| names::RESULT.is(name)) && is_empty(sample)
        })
    }

    fn sample(&mut self, path: &[Step]) -> &mut Sample {
        let index = self.index.get(path).copied().unwrap_or_else(|| {
            self.paths.push(path.to_vec());
            self.samples.push(Sample::named(joined(path, ".")));
            *self.index.entry(path.to_vec()).or_insert(self.paths.len() - 1)
        });
        &mut self.samples[index]
    }

    pub fn has(&self, name: &str) -> bool {
        let wanted = format!(".{}", name.to_lowercase());
        let is_it = |sample: &Sample| {
            format!(".{}", sample.name.as_deref().unwrap_or_default().to_lowercase()).ends_with(&wanted)
        };
        self.samples.iter().any(is_it)
            || name.parse::<usize>().is_ok_and(|number| number <= self.samples.len())
    }

    /// Settles the options that name a field which these records lack. A stored value may come only after the sample.
    /// Any other field is an error in the first shape, and a later shape does without it.
    pub fn meet_options(&mut self, hints: &mut Hints, is_first: bool) {
        for role in Role::all() {
            let Some(name) = hints.columns[role].column().filter(|name| !self.has(name)) else { continue };
            let may_be_late = match role {
                Role::Solution => role != hints.sought && (names::KNOWN.is_in(name) || !is_first),
                Role::Clues => names::CLUES.is_in(name),
                Role::Cages => names::CAGES.is_in(name),
                _ => false,
            };
            if may_be_late && (hints.layout.is_none() || is_first) {
                self.sample(&name.split('.').map(|key| Step::Key(key.to_owned())).collect::<Vec<_>>());
            } else if !is_first {
                hints.columns[role] = Asked::Nothing;
            }
        }
        if !is_first && hints.id.column().is_some_and(|name| !self.has(name)) {
            hints.id = Asked::Nothing;
        }
    }

    /// Records that are lists take their names from a list called `columns`, as pandas writes one.
    fn take_column_names(&mut self, top: Node<'_>) {
        let columns = top
            .members()
            .next()
            .and_then(|document| document.members().find(|list| list.name() == b"columns"));
        for (path, sample) in self.paths.iter().zip(&mut self.samples) {
            if let [Step::Index(index)] = path[..]
                && let Some(name) = columns.and_then(|columns| columns.members().nth(index))
            {
                sample.name = Some(decode(&name.text()));
            }
        }
    }
}

/// Makes columns of the keys that inference has not looked at, unless a name says that one could have a role. It is far
/// quicker to pass over a known key than to judge a late one.
pub(super) fn add_spare_keys(
    spare: HashMap<Vec<Step>, usize>,
    paths: &mut Vec<Vec<Step>>,
    schema: &mut Schema,
) {
    let mut spare: Vec<_> = spare.into_iter().collect();
    spare.sort_unstable_by_key(|&(_, nth)| nth);
    for (path, _) in spare {
        let name = joined(&path, ".");
        let topic = Topic::of(&name);
        let has_role = names::KNOWN.is_in(&name) || names::CLUES.is(&name) || names::tag(&name).is_some();
        if topic == Topic::Unknown && !has_role && !schema.ignored.covers(&name) {
            schema.unchecked.push(UncheckedColumn {
                columns: paths.len()..paths.len() + 1,
                name,
                topic,
                grids: FurtherGrids::Unseen,
                states_rules: false,
                rivals_solutions: false,
            });
            paths.push(path);
        }
    }
}
