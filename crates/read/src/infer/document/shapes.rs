//! The fields of the records in some places, as the columns of a table. Places whose records have a field with grids in
//! common share a shape, so that a list which has lost its solutions is measured by the others.

use std::collections::HashMap;
use std::sync::Arc;

use super::looks::{Looks, Setting};
use super::places::Found;
use super::{Inference, cell_objects};
use crate::choices::Format;
use crate::document::{Holds, Node, PlaceId, Shape, Step};
use crate::hints::{Asked, Force, Hints};
use crate::infer::names::{self, OPTIONAL_SOLUTION};
use crate::infer::{SAMPLE_ROWS, Sample, Survey, admit_late_roles};
use crate::layout::StoredSolutions;
use crate::problem::{Result, bail};
use crate::record::{FurtherGrids, Presence, Role, Schema, UncheckedColumn};
use crate::stated::{Topic, are_keys_of_cage};
use crate::words::{decode, joined};

/// Inference considers no more fields without grids than this.
const MAX_KEYS: usize = 600;

/// Where the records of a shape stand. Those of another variable, table or element have a shape of their own.
#[derive(Clone, PartialEq)]
pub(super) struct Origin {
    variable: Option<PlaceId>,
    tag: Vec<u8>,
    /// The fields that have grids.
    grids: Vec<Vec<Step>>,
}

impl Origin {
    fn is_like(&self, other: &Origin) -> bool {
        let is_bare = |origin: &Origin| origin.grids == [[]] && origin.tag.is_empty();
        let is_near = (self.variable, &self.tag) == (other.variable, &other.tag);
        (is_bare(self) && is_bare(other))
            || (is_near && self.grids.iter().any(|path| other.grids.contains(path)))
    }
}

/// A key under which puzzles stand. Whatever has it at the same depth is a record too.
#[derive(Clone, PartialEq)]
pub(super) struct KnownKey {
    key: Vec<u8>,
    depth: usize,
    variable: Option<PlaceId>,
    /// The element or table that has it, if the record is one.
    tag: Vec<u8>,
}

impl KnownKey {
    pub fn is(&self, field: Node<'_>, frame: Node<'_>, setting: Setting) -> bool {
        (self.depth, self.variable) == (setting.depth, setting.variable)
            && self.key == field.name()
            && (self.tag.is_empty() || self.tag == frame.name())
    }
}

/// Places that share a shape.
struct Pool<'f, 't> {
    origin: Origin,
    found: Vec<&'f Found<'t>>,
    fields: Fields,
}

impl Inference {
    pub(super) fn give_shapes(&mut self, all: &[Found<'_>], looks: &Looks) -> Result<()> {
        let mut pools = Vec::<Pool<'_, '_>>::new();
        for found in all {
            let first = found.nodes[0];
            let tag =
                if first.is_key || first.frame().is_none() { Vec::new() } else { first.name().to_vec() };
            let mut origin = Origin { variable: found.setting.variable, tag, grids: Vec::new() };
            for &node in found.nodes.iter().filter(|&&node| looks.of(node).grids > 0).take(SAMPLE_ROWS[0]) {
                each_field(node, looks, &mut Vec::new(), &mut |field, path| {
                    if looks.of(field).grids > 0 && !origin.grids.iter().any(|known| known == path) {
                        origin.grids.push(path.to_vec());
                    }
                });
            }
            if let Some(shape) = self.origins.iter().position(|known| known.is_like(&origin)) {
                self.admit_found(found, shape);
            } else if let Some(pool) = pools.iter_mut().find(|pool| pool.origin.is_like(&origin)) {
                origin.grids.retain(|path| !pool.origin.grids.contains(path));
                pool.origin.grids.append(&mut origin.grids);
                pool.found.push(found);
            } else {
                pools.push(Pool { origin, found: vec![found], fields: Fields::default() });
            }
        }
        let nodes = |pool: &Pool<'_, '_>| {
            pool.found.iter().flat_map(|found| &found.nodes).map(|&node| looks.of(node)).collect::<Vec<_>>()
        };
        pools.sort_by_cached_key(|pool| {
            std::cmp::Reverse(
                nodes(pool).iter().fold((0, 0), |(open, all), own| (open + own.open, all + own.grids)),
            )
        });
        pools.iter_mut().for_each(|pool| pool.fields = Fields::of(&pool.found, looks));
        if self.paths.shapes.is_empty() {
            self.choose_list(&mut pools, looks)?;
        }
        let asked = self.hints.columns[self.hints.sought].column().filter(|_| !self.hints.pins_puzzles());
        let lacks_field = |pool: &Pool<'_, '_>| asked.is_some_and(|asked| !pool.fields.has(asked));
        let is_other = |pool: &Pool<'_, '_>| {
            lacks_field(pool) || !pool.found.iter().any(|found| self.is_chosen(found.place))
        };
        // The first shape is needed in any case, if only to say what is wrong.
        let has_own = !self.paths.shapes.is_empty() || !pools.iter().all(is_other);
        let (others, pools): (Vec<_>, Vec<_>) = pools.into_iter().partition(|pool| has_own && is_other(pool));
        others
            .iter()
            .flat_map(|pool| &pool.found)
            .for_each(|found| self.paths[found.place].holds = Holds::OtherGrids);
        for Pool { origin, found, fields } in pools {
            self.has_puzzles |=
                found.iter().flat_map(|found| &found.nodes).any(|&node| looks.of(node).open > 0);
            let shape = self.shape_of(fields, &origin)?;
            self.paths.shapes.push(Arc::new(shape));
            self.origins.push(origin);
            found.iter().for_each(|found| self.admit_found(found, self.origins.len() - 1));
        }
        Ok(())
    }

    /// Notes the list that an option names, where it names no field. The sample then has only that list, unless it lies
    /// further on, and its records are taken to be like the others.
    fn choose_list(&mut self, pools: &mut [Pool<'_, '_>], looks: &Looks) -> Result<()> {
        let sought = self.hints.sought;
        let Some(name) = self.hints.columns[sought].column().map(str::to_owned) else { return Ok(()) };
        if self.hints.pins_puzzles()
            || name.parse::<usize>().is_ok()
            || pools.iter().any(|pool| pool.fields.has(&name))
        {
            return Ok(());
        }
        self.list = Some(name.clone());
        let is_met = pools.iter().flat_map(|pool| &pool.found).any(|found| self.is_chosen(found.place));
        if !is_met && self.hints.force == Force::OnTrial {
            bail!("there is no such list");
        } else if !is_met && !names::KNOWN.is(&name) && pools.iter().any(|pool| pool.fields.paths != [[]]) {
            self.list = None;
            return Ok(());
        }
        self.hints.columns[sought] = Asked::Nothing;
        for pool in pools.iter_mut() {
            let own: Vec<_> =
                pool.found.iter().copied().filter(|found| self.is_chosen(found.place)).collect();
            if !own.is_empty() {
                pool.fields = Fields::of(&own, looks);
            }
        }
        Ok(())
    }

    fn is_chosen(&self, place: PlaceId) -> bool {
        let dotted = |name: &str| format!(".{}.", names::family(name).to_lowercase());
        self.list.as_ref().is_none_or(|list| dotted(&self.paths[place].name).contains(&dotted(list)))
    }

    fn admit_found(&mut self, Found { place, outer, nodes, setting }: &Found<'_>, shape: usize) {
        self.records += nodes.len();
        self.admit(*place, shape, *setting);
        let own = &self.paths[*place];
        let has_word_key = own.has_keys_as_ids && !own.is_numbered;
        let known = &mut self.paths[*outer].member_shape;
        *known = known.filter(|&(_, has_word_keys)| has_word_keys).or(Some((shape, has_word_key)));
    }

    pub(super) fn admit(&mut self, place: PlaceId, shape: usize, Setting { depth, variable }: Setting) {
        self.paths[place].holds =
            if self.is_chosen(place) { Holds::Records(shape) } else { Holds::OtherGrids };
        if let Some(path @ [.., Step::Key(key)]) = self.paths.shapes[shape].path_of(Role::Puzzle) {
            let tag = if path.len() == 1 { self.origins[shape].tag.clone() } else { Vec::new() };
            let known = KnownKey { key: key.as_bytes().to_vec(), depth: depth + path.len(), variable, tag };
            self.known_keys.extend((!self.known_keys.contains(&known)).then_some(known));
        }
    }

    fn shape_of(&mut self, mut fields: Fields, origin: &Origin) -> Result<Shape> {
        let (mut hints, is_first) = (self.hints.clone(), self.paths.shapes.is_empty());
        if !is_first {
            (hints.size, hints.alphabet) = (Some(self.spelling.size), Some(self.spelling.alphabet));
            (hints.format, hints.force) = (Some(Format::Embedded), Force::Binding);
        }
        fields.meet_options(&mut hints, is_first);
        let survey = Survey::of_columns(fields.samples, &hints);
        let schema = survey.schema(&hints);
        let is_spread = |schema: &Schema| schema.bindings.iter().any(|binding| binding.columns.len() > 1);
        if schema.as_ref().map_or(survey.has_cell_columns(), is_spread) {
            bail!(
                "a grid has a key for each cell, which is read only from a table; save it as CSV or Parquet"
            );
        }
        let mut schema = schema?;
        // No name says what else the second grid of a tuple could be, so it is the solution however damaged it is.
        if let [first, second] = &origin.grids[..]
            && let Some(column) =
                fields.paths.iter().position(|path| path == second && matches!(path[..], [Step::Index(_)]))
            && hints.may_pair()
            && !schema.stores(Role::Solution)
            && fields.paths[schema.puzzle().columns.start] == *first
        {
            let mut named = hints.clone();
            named.columns[Role::Solution] = Asked::Column((column + 1).to_string());
            schema = survey.schema(&named)?;
        }
        if is_first {
            (self.spelling, self.is_settled) = (schema.spelling, survey.is_settled());
        }
        if fields.paths[schema.puzzle().columns.start].is_empty() {
            schema.bindings[0].name.clear();
        }
        // A record names its fields, so a solution that some have is one that all must have.
        let is_optional = hints.stored_solutions() == Some(StoredSolutions::Optional);
        for binding in schema.bindings.iter_mut().filter(|binding| binding.presence == Presence::Optional) {
            if !is_optional && binding.name != OPTIONAL_SOLUTION {
                binding.presence = Presence::Required;
            }
        }
        admit_late_roles(&mut schema, &hints);
        add_spare_keys(fields.spare, &mut fields.paths, &mut schema);
        Ok(Shape::new(fields.paths, schema))
    }
}

/// Shows `take` each value in a record that would be a column of its own, with the way to it.
fn each_field<'t>(
    node: Node<'t>,
    looks: &Looks,
    path: &mut Vec<Step>,
    take: &mut dyn FnMut(Node<'t>, &[Step]),
) {
    let (content, own_value) = (looks.of(node), node.own_value());
    let is_whole = || match node.listed() {
        _ if node.inside == 0 => true,
        Some(_) => content.grids == 0 && !path.is_empty(),
        None => !path.is_empty() && are_keys_of_cage(node.members().map(Node::name)),
    };
    let (mut index, has_value) = (0, content.is_value() || own_value.is_some() || is_whole());
    if has_value {
        take(own_value.unwrap_or(node), path);
    }
    let members: Box<dyn Iterator<Item = Node<'t>>> = match has_value {
        true if !content.is_value() && own_value.is_none() => return,
        true => Box::new(node.extras()),
        false => Box::new(node.members()),
    };
    for member in members {
        path.push(if member.is_named() { Step::Key(decode(member.name())) } else { Step::Index(index) });
        index += usize::from(!member.is_named());
        each_field(member, looks, path, take);
        path.pop();
    }
}

/// The values of the sample's records, by their paths within a record.
#[derive(Default)]
struct Fields {
    index: HashMap<Vec<Step>, usize>,
    paths: Vec<Vec<Step>>,
    samples: Vec<Sample>,
    /// The paths beyond [`MAX_KEYS`], each with its number among them.
    spare: HashMap<Vec<Step>, usize>,
}

impl Fields {
    fn of(found: &[&Found<'_>], looks: &Looks) -> Fields {
        let (mut fields, records) =
            (Fields::default(), || found.iter().flat_map(|found| found.nodes.iter().copied()));
        let has_grids = records().any(|record| looks.of(record).grids > 0);
        let are_values = records().all(|record| looks.of(record).grids == 0 || looks.of(record).is_value());
        // A record without a grid says nothing about the others, unless it has names.
        let is_informative = |record: &Node<'_>| {
            !has_grids || looks.of(*record).grids > 0 || (!are_values && record.members().any(Node::is_named))
        };
        // Ruined records may fill the start, so the sample goes on until it has enough sound ones.
        let mut sound = 0;
        for record in records().filter(is_informative).take(SAMPLE_ROWS[1]) {
            match record.listed() {
                Some(_) if !has_grids && !record.members().any(Node::is_named) => {
                    fields.add(record, &[], looks)
                }
                _ => each_field(record, looks, &mut Vec::new(), &mut |field, path| {
                    fields.add(field, path, looks)
                }),
            }
            sound += usize::from(looks.of(record).open > 0);
            if sound == SAMPLE_ROWS[0] && !fields.lacks_results() {
                break;
            }
        }
        fields.name_as_in(found[0].nodes[0].tree.root());
        fields
    }

    fn add(&mut self, field: Node<'_>, path: &[Step], looks: &Looks) {
        if self.paths.len() >= MAX_KEYS && looks.of(field).grids == 0 && !self.index.contains_key(path) {
            if !self.spare.contains_key(path) {
                self.spare.insert(path.to_vec(), self.spare.len());
            }
            return;
        }
        let text = field.text();
        let [puzzle, solution] = [Role::Puzzle, Role::Solution].map(|role| cell_objects::grid(&text, role));
        self.sample(path).push(puzzle.as_deref().unwrap_or(&text));
        solution.inspect(|solution| self.sample(&[path, &[Step::IntoCells]].concat()).push(solution));
    }

    /// Whether a field that may be the solution has been empty so far.
    fn lacks_results(&self) -> bool {
        let is_empty =
            |sample: &Sample| sample.values.iter().all(|value| crate::record::cells::is_null(value));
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

    fn has(&self, name: &str) -> bool {
        let wanted = format!(".{}", name.to_lowercase());
        let is_it = |sample: &Sample| {
            format!(".{}", sample.name.as_deref().unwrap_or_default().to_lowercase()).ends_with(&wanted)
        };
        self.samples.iter().any(is_it)
            || name.parse::<usize>().is_ok_and(|number| number <= self.samples.len())
    }

    /// Settles the options that name a field which these records lack. A stored value may come only after the sample.
    /// Any other field is an error in the first shape, and a later shape does without it.
    fn meet_options(&mut self, hints: &mut Hints, is_first: bool) {
        for role in Role::all() {
            let Some(name) = hints.columns[role].column().filter(|name| !self.has(name)) else { continue };
            let may_be_late = match role {
                Role::Solution => role != hints.sought && (names::KNOWN.is_in(name) || !is_first),
                Role::Clues => names::CLUES.is_in(name),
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
    fn name_as_in(&mut self, top: Node<'_>) {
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
fn add_spare_keys(spare: HashMap<Vec<Step>, usize>, paths: &mut Vec<Vec<Step>>, schema: &mut Schema) {
    let mut spare: Vec<_> = spare.into_iter().collect();
    spare.sort_unstable_by_key(|&(_, nth)| nth);
    for (path, _) in spare {
        let name = joined(&path, ".");
        let topic = Topic::of(&name);
        let has_role = names::KNOWN.is_in(&name) || names::CLUES.is(&name) || names::tag(&name).is_some();
        if topic == Topic::Unknown && !has_role && !schema.ignored.covers(&name) {
            let (columns, grids) = (paths.len()..paths.len() + 1, FurtherGrids::Unseen);
            schema.unchecked.push(UncheckedColumn {
                columns,
                name,
                topic,
                grids,
                states_rules: false,
                rivals_solutions: false,
            });
            paths.push(path);
        }
    }
}
