//! Where the records are in some JSON, and which fields they have.

use std::collections::HashMap;

use super::cell_objects;
use super::cursor::{Cursor, content};
use super::document::Document;
use super::keys::{Keys, Step};
use super::tree::{self, Node, Sampler};
use crate::choices::Format;
use crate::format::text::Head;
use crate::hints::{Asked, Force, Hints};
use crate::ignored::Ignored;
use crate::infer::{SAMPLE_ROWS, Sample, Survey, admit_late_roles, names};
use crate::majority;
use crate::problem::{Result, bail};
use crate::record::{Binding, FurtherGrids, Presence, Role, Schema, UncheckedColumn, cells};
use crate::stated::Topic;
use crate::words::{decode, joined};

/// Detection considers no more keys than this.
const MAX_KEYS: usize = 600;
/// A record seldom has more grids than a puzzle, a solution and one other.
const GRIDS_IN_A_RECORD: usize = 3;
/// The bytes of one row of a grid as a list, from `[1,2,3,4]` to sixteen numbers with spaces.
const ROW_BYTES: std::ops::Range<usize> = 9..60;
/// Text that starts with this many such rows, one to a line, is grids and no JSON. The smallest has four.
const ROW_LINES: usize = 4;

pub(super) struct Shape {
    pub keys: Keys,
    pub schema: Schema,
    /// Where a record has its id.
    pub id: Option<Vec<Step>>,
    /// Whether records are the values of a map.
    pub has_keys: bool,
    /// `None` for JSON Lines.
    pub document: Option<Document>,
}

pub(super) fn is_json(head: &Head<'_>) -> bool {
    // `[Puzzle]` heads a grid in some text formats.
    let starts_well = match head.content.first().map_or(head.bytes.trim_ascii_start(), |line| line.text) {
        [b'{', ..] => true,
        [b'[', rest @ ..] => !rest.first().is_some_and(u8::is_ascii_alphabetic) || rest.starts_with(b"null"),
        _ => false,
    };
    let is_row = |line: &[u8]| {
        ROW_BYTES.contains(&line.len())
            && !line.iter().any(|byte| b"\"{".contains(byte))
            && !line.ends_with(b",")
            && cells::any_grid(line).is_none()
    };
    let has_row_on_each_line = head
        .content
        .first_chunk::<ROW_LINES>()
        .is_some_and(|lines| lines.iter().all(|line| is_row(line.text)));
    (starts_well || is_json_lines(head)) && !has_row_on_each_line
}

fn is_json_lines(head: &Head<'_>) -> bool {
    let is_whole_value = |line: &[u8]| {
        let mut cursor = Cursor::new(line);
        matches!(line, [b'{' | b'[', ..]) && cursor.value(0).is_ok() && matches!(&line[cursor.at..], b"")
    };
    head.content.first().is_some_and(|first| !matches!(first.text, b"[" | b"{"))
        && majority::is_at_least_half(
            head.content.iter().filter(|line| is_whole_value(line.text)).count(),
            head.content.len(),
        )
}

/// `None` asks for a larger sample.
pub(super) fn of(head: &Head<'_>, hints: &Hints) -> Result<Option<Shape>> {
    let by_line = hints.format.map_or_else(|| is_json_lines(head), |format| format == Format::Jsonl);
    let Some((roots, depth)) = find_records(head, by_line, &hints.ignored)? else { return Ok(None) };
    let mut hints = hints.clone();
    let (mut fields, list) = fields_of(&roots, depth, &mut hints)?;

    let survey = Survey::of_columns(fields.samples, &hints);
    if !head.is_last && !survey.is_settled() {
        return Ok(None);
    }
    let schema = survey.schema(&hints);
    let is_spread = |schema: &Schema| schema.bindings.iter().any(|binding| binding.columns.len() > 1);
    if schema.as_ref().map_or(survey.has_cell_columns(), is_spread) {
        bail!("a grid has a key for each cell, which is read only from a table; save it as CSV or Parquet");
    }
    let (mut schema, mut may_have_lists) = (schema?, false);
    if fields.paths[schema.puzzle().columns.start].is_empty() {
        schema.bindings[0].name.clear();
        may_have_lists = hints.may_pair()
            && !schema.stores(Role::Solution)
            && depth > 0
            && list.is_none()
            && roots.iter().any(Node::is_object);
        let presence = if tree::has_both_kinds(&roots) { Presence::Optional } else { Presence::Late };
        schema.bindings.extend(may_have_lists.then(|| Binding::unnamed(Role::Solution, presence)));
    } else {
        admit_late_roles(&mut schema, &hints);
    }
    add_spare_keys(fields.spare, &mut fields.paths, &mut schema);
    let reads_apart = hints.sought == Role::Solution || hints.columns[Role::Solution] == Asked::Off;
    let list = list.map(|name| (hints.sought, name));
    let document = (!by_line || depth > 0).then_some(Document { depth, list, reads_apart, may_have_lists });
    let id = schema.id.map(|column| fields.paths[column].clone());
    Ok(Some(Shape {
        keys: Keys::new(&fields.paths, &schema),
        schema,
        id,
        has_keys: fields.has_keys,
        document,
    }))
}

/// Makes columns of the keys that detection has not looked at, unless a name says that one could have a role. It is far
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

/// The values at the top of the sample, and the containers around a record. `None` asks for a larger sample.
fn find_records<'a>(
    head: &Head<'a>,
    by_line: bool,
    ignored: &Ignored,
) -> Result<Option<(Vec<Node<'a>>, usize)>> {
    let (mut roots, mut sampler) = sample(head, by_line, false, ignored);
    if tree::record_depth(&roots).is_none() {
        if !head.is_last {
            return Ok(None);
        }
        (roots, sampler) = sample(head, by_line, true, ignored);
    }
    let depth = match (tree::record_depth(&roots), sampler.fault, &roots[..]) {
        (Some(depth), ..) => depth,
        (None, Some(fault), _) => bail!("{fault}, before any grid"),
        (None, None, [Node::Container { is_object: false, .. }]) => 1,
        (None, None, _) => 0,
    };
    Ok(Some((roots, depth)))
}

/// The fields of the records, and the list that they are in if an option names a list and not a key.
fn fields_of(roots: &[Node<'_>], depth: usize, hints: &mut Hints) -> Result<(Fields, Option<String>)> {
    let mut fields = Fields::of(roots, depth, None);
    let list = hints.columns[hints.sought].column().filter(|name| depth > 0 && fields.is_list_name(name));
    let list = list.map(str::to_owned);
    if list.is_some() {
        hints.columns[hints.sought] = Asked::Nothing;
        // The list may lie beyond the sample, and then its records are taken to be like the others.
        let own = Fields::of(roots, depth, list.as_deref());
        if own.paths.is_empty() && hints.force == Force::OnTrial {
            bail!("there is no such list");
        }
        fields = if own.paths.is_empty() { fields } else { own };
    }
    fields.add_asked(hints);
    if let [root] = roots {
        fields.name_as_in(root);
    }
    Ok((fields, list))
}

/// The values at the top of the sample.
fn sample<'a>(
    head: &Head<'a>,
    by_line: bool,
    takes_damaged: bool,
    ignored: &Ignored,
) -> (Vec<Node<'a>>, Sampler) {
    let new_sampler =
        || Sampler::new(GRIDS_IN_A_RECORD * SAMPLE_ROWS[usize::from(head.is_last)], takes_damaged, ignored);
    let (mut roots, mut sampler) = (Vec::new(), new_sampler());
    if by_line {
        for line in &head.content {
            let mut sampler = new_sampler();
            roots.extend(
                sampler.parse(&mut Cursor::new(line.text), 0, "").filter(|_| sampler.fault.is_none()),
            );
        }
    } else {
        let mut cursor = Cursor::new(head.bytes);
        while !sampler.is_done() && cursor.peek().is_ok() {
            roots.extend(sampler.parse(&mut cursor, 0, ""));
        }
    }
    (roots, sampler)
}

/// The values of the sample's records, by their paths within a record.
#[derive(Default)]
struct Fields {
    has_grids: bool,
    has_keys: bool,
    index: HashMap<Vec<Step>, usize>,
    paths: Vec<Vec<Step>>,
    samples: Vec<Sample>,
    /// The paths beyond [`MAX_KEYS`], each with its number among them.
    spare: HashMap<Vec<Step>, usize>,
}

impl Fields {
    fn of(roots: &[Node<'_>], depth: usize, list: Option<&str>) -> Fields {
        let mut fields = Fields { has_grids: roots.iter().any(|root| root.grids() > 0), ..Fields::default() };
        roots.iter().for_each(|root| fields.add_records(root, depth, list));
        if fields.paths.is_empty() && list.is_none() {
            fields.sample(&[]);
        }
        fields
    }

    /// Adds the records `depth` levels down. If a list is named, one key on the way must be its own.
    fn add_records(&mut self, node: &Node<'_>, depth: usize, list: Option<&str>) {
        let is_map = node.is_object();
        if depth == 0 {
            // A record without a grid says nothing about the others, unless it has keys.
            let is_informative = is_map || node.grids() > 0 || !self.has_grids;
            if is_informative && list.is_none() {
                self.add(node, &mut Vec::new());
            }
            return;
        }
        for (step, child) in node.children() {
            // The notes beside the records of a map say nothing about them.
            if child.grids() > 0 || (depth == 1 && !is_map) {
                self.has_keys |= depth == 1 && is_map;
                let is_the_list = |list: &&str| names::family(list) == names::family(&step.to_string());
                self.add_records(child, depth - 1, list.filter(|list| !(is_map && is_the_list(list))));
            }
        }
    }

    fn add(&mut self, node: &Node<'_>, path: &mut Vec<Step>) {
        match node {
            _ if node.grids() == 0 && self.paths.len() >= MAX_KEYS && !self.index.contains_key(path) => {
                if !self.spare.contains_key(path) && !node.is_object() {
                    self.spare.insert(path.clone(), self.spare.len());
                }
            }
            Node::Grid { text, .. } if cell_objects::may_be(text) => {
                let [puzzle, solution] =
                    [Role::Puzzle, Role::Solution].map(|role| cell_objects::grid(text, role));
                self.sample(path).push(puzzle.as_deref().unwrap_or(text));
                let inside = [&path[..], &[Step::Key(cell_objects::SOLUTION.to_owned())]].concat();
                solution.inspect(|solution| self.sample(&inside).push(solution));
            }
            Node::Grid { text, .. }
            | Node::Other(text)
            | Node::Container { text, is_object: false, grids: 0, .. } => {
                self.sample(path).push(&content(text));
            }
            Node::Container { children, .. } => {
                for (step, child) in children {
                    path.push(step.clone());
                    self.add(child, path);
                    path.pop();
                }
            }
        }
    }

    fn sample(&mut self, path: &[Step]) -> &mut Sample {
        let index = *self.index.entry(path.to_vec()).or_insert_with(|| {
            self.paths.push(path.to_vec());
            self.samples.push(Sample::named(joined(path, ".")));
            self.paths.len() - 1
        });
        &mut self.samples[index]
    }

    fn has(&self, name: &str) -> bool {
        let ends_with_it =
            |path: &Vec<Step>| joined(path, ".").to_lowercase().ends_with(&name.to_lowercase());
        self.paths.iter().any(ends_with_it)
    }

    /// Whether an option names a list of records, where otherwise it names a key in each.
    fn is_list_name(&self, name: &str) -> bool {
        let are_bare = self.paths.iter().all(Vec::is_empty);
        !self.has(name) && name.parse::<usize>().is_err() && (are_bare || names::KNOWN.is(name))
    }

    /// Adds the keys that options name for stored values, which may come only after the sample.
    fn add_asked(&mut self, hints: &Hints) {
        let asked = [(Role::Solution, names::KNOWN), (Role::Clues, names::CLUES)];
        for (role, known) in asked.into_iter().filter(|&(role, _)| role != hints.sought) {
            if let Some(name) =
                hints.columns[role].column().filter(|name| known.is_in(name) && !self.has(name))
            {
                self.sample(&name.split('.').map(|key| Step::Key(key.to_owned())).collect::<Vec<_>>());
            }
        }
    }

    /// Records that are arrays take their names from a list called `columns`, as pandas writes one.
    fn name_as_in(&mut self, root: &Node<'_>) {
        let is_columns = |(step, _): &&(Step, Node<'_>)| matches!(step, Step::Key(key) if key == "columns");
        let Some((_, columns)) = root.children().iter().find(is_columns) else { return };
        for (path, sample) in self.paths.iter().zip(&mut self.samples) {
            if let [Step::Index(index)] = path[..]
                && let Some((_, Node::Other(name))) = columns.children().get(index)
            {
                sample.name = Some(decode(&content(name)));
            }
        }
    }
}
