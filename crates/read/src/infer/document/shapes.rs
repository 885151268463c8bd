//! The fields of the records in some places, as the columns of a table. Places whose records have a field with grids in
//! common share a shape, so that a list which has lost its solutions is measured by the others.

use std::sync::Arc;

use super::Inference;
use super::contents::{Contents, KnownKey, Setting};
use super::fields::{Fields, add_spare_keys, each_field};
use super::looks::Look;
use super::places::Found;
use crate::choices::Format;
use crate::document::{Frame, Holds, MemberShape, Node, PlaceId, Shape, Step};
use crate::hints::{Asked, Force};
use crate::infer::names::{self, OPTIONAL_SOLUTION};
use crate::infer::{SAMPLE_ROWS, Survey, admit_late_roles};
use crate::layout::StoredSolutions;
use crate::problem::{Result, bail};
use crate::record::{Presence, Role, Schema};

/// Where the records of a shape stand. Those of another variable, table or function have a shape of their own.
#[derive(Clone, PartialEq)]
pub(super) struct Origin {
    variable: Option<PlaceId>,
    tag: Vec<u8>,
    /// The fields that have grids.
    grids: Vec<Vec<Step>>,
    /// Whether they are killers. One record by itself does not tell, since it may have lost its cages.
    has_cages: Option<bool>,
}

impl Origin {
    fn is_like(&self, other: &Origin) -> bool {
        let is_bare = |origin: &Origin| origin.grids == [[]] && origin.tag.is_empty();
        let is_near = (self.variable, &self.tag) == (other.variable, &other.tag)
            && self.has_cages.zip(other.has_cages).is_none_or(|(own, other)| own == other);
        (is_bare(self) && is_bare(other))
            || (is_near && self.grids.iter().any(|path| other.grids.contains(path)))
    }
}

/// Places that share a shape.
struct Pool<'f, 't> {
    origin: Origin,
    found: Vec<&'f Found<'t>>,
    fields: Fields,
}

fn records<'t>(found: &[&Found<'t>]) -> impl Iterator<Item = Node<'t>> + Clone {
    found.iter().flat_map(|found| found.nodes.iter().copied())
}

impl Inference {
    pub(super) fn give_shapes(&mut self, all: &[Found<'_>], contents: &Contents) -> Result<()> {
        let mut pools = Vec::<Pool<'_, '_>>::new();
        for found in all {
            let first = found.nodes[0];
            let tag = if first.is_key || first.frame() != Some(Frame::Arguments) {
                Vec::new()
            } else {
                first.name().to_vec()
            };
            let is_killer = |node: &Node<'_>| node.all().any(|inner| contents.of(inner).look == Look::Cages);
            let has_cages = found.nodes.iter().take(SAMPLE_ROWS[0]).any(is_killer);
            let has_cages = (found.nodes.len() > 1).then_some(has_cages);
            let mut origin = Origin { variable: found.setting.variable, tag, grids: Vec::new(), has_cages };
            for &node in found.nodes.iter().filter(|&&node| contents.of(node).grids > 0).take(SAMPLE_ROWS[0])
            {
                each_field(node, contents, &mut Vec::new(), &mut |field, path| {
                    if contents.of(field).grids > 0 && !origin.grids.iter().any(|known| known == path) {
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
        pools.sort_by_cached_key(|pool| {
            let all = records(&pool.found).map(|node| contents.of(node));
            std::cmp::Reverse(all.fold((0, 0), |(open, grids), own| (open + own.open, grids + own.grids)))
        });
        pools.iter_mut().for_each(|pool| pool.fields = Fields::of(records(&pool.found), contents));
        if self.paths.shapes.is_empty() {
            self.choose_list(&mut pools, contents)?;
        }
        let asked = self.hints.columns[self.hints.sought].column().filter(|_| !self.hints.pins_puzzles());
        let lacks_field = |pool: &Pool<'_, '_>| asked.is_some_and(|asked| !pool.fields.has(asked));
        let is_other = |pool: &Pool<'_, '_>| {
            lacks_field(pool) || !pool.found.iter().any(|found| self.is_chosen(found.place))
        };
        // The first shape is needed in any case, if only to say what is wrong.
        let has_own = !self.paths.shapes.is_empty() || !pools.iter().all(is_other);
        let (others, pools): (Vec<_>, Vec<_>) = pools.into_iter().partition(|pool| has_own && is_other(pool));
        for found in others.iter().flat_map(|pool| &pool.found) {
            self.paths[found.place].holds = Holds::OtherGrids;
        }
        for Pool { origin, found, fields } in pools {
            self.has_puzzles |= records(&found).any(|node| contents.of(node).open > 0);
            let shape = self.shape_of(fields, &origin)?;
            self.paths.shapes.push(Arc::new(shape));
            self.origins.push(origin);
            found.iter().for_each(|found| self.admit_found(found, self.origins.len() - 1));
        }
        Ok(())
    }

    /// If the option for the puzzles names no field, takes it for the name of a list, and narrows the sample to that
    /// list. If the list comes only after the sample, its records are assumed to be like those that were seen.
    fn choose_list(&mut self, pools: &mut [Pool<'_, '_>], contents: &Contents) -> Result<()> {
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
        if !is_met && self.hints.force == Force::Tentative {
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
                pool.fields = Fields::of(records(&own), contents);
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
        let has_word_keys = own.has_keys_as_ids && !own.is_numbered;
        let known = &mut self.paths[*outer].member_shape;
        if !known.is_some_and(|known| known.has_word_keys) {
            *known = Some(MemberShape { shape, has_word_keys });
        }
    }

    pub(super) fn admit(&mut self, place: PlaceId, shape: usize, Setting { depth, variable }: Setting) {
        self.paths[place].holds =
            if self.is_chosen(place) { Holds::Records(shape) } else { Holds::OtherGrids };
        if let Some(path @ [.., Step::Key(key)]) = self.paths.shapes[shape].path_of(Role::Puzzle) {
            let tag = if path.len() == 1 { self.origins[shape].tag.clone() } else { Vec::new() };
            let known = KnownKey { key: key.as_bytes().to_vec(), depth: depth + path.len(), variable, tag };
            if !self.known_keys.contains(&known) {
                self.known_keys.push(known);
            }
        }
    }

    fn shape_of(&mut self, mut fields: Fields, origin: &Origin) -> Result<Shape> {
        let mut hints = self.hints.clone();
        let is_first = self.paths.shapes.is_empty();
        if !is_first {
            hints.size = Some(self.spelling.size);
            hints.alphabet = Some(self.spelling.alphabet);
            hints.format = Some(Format::Embedded);
            hints.force = Force::Binding;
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
            && schema.puzzle().columns.clone().any(|column| fields.paths[column] == *first)
        {
            let mut named = hints.clone();
            named.columns[Role::Solution] = Asked::Column((column + 1).to_string());
            schema = survey.schema(&named)?;
        }
        if is_first {
            self.spelling = schema.spelling;
            self.is_settled = survey.is_settled();
        }
        for binding in
            schema.bindings.iter_mut().filter(|own| own.columns.clone().any(|at| fields.paths[at].is_empty()))
        {
            binding.name.clear();
        }
        // A record names its fields, so a solution that some have is one that all must have.
        let is_optional = hints.stored_solutions() == Some(StoredSolutions::Optional);
        for binding in schema.bindings.iter_mut().filter(|binding| binding.presence == Presence::Optional) {
            if !is_optional && binding.name != OPTIONAL_SOLUTION && binding.role != Role::Cages {
                binding.presence = Presence::Required;
            }
        }
        admit_late_roles(&mut schema, &hints);
        add_spare_keys(fields.spare, &mut fields.paths, &mut schema);
        Ok(Shape::new(fields.paths, schema))
    }
}
