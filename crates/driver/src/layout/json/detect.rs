//! Where the records are in some JSON, and where the grids are in a record.

use std::collections::HashMap;

use super::cursor::{Cursor, Fault, MAX_DEPTH, content};
use super::document::Document;
use super::keys::{Keys, Step, path_name};
use crate::Format;
use crate::layout::columns::{self, Sample};
use crate::layout::{Reading, Request, Schema, cells, names};
use crate::problem::{Result, bail};
use crate::words::decode;

/// Detection stops after this many grids, and considers no more keys than this.
const ENOUGH: usize = 600;
/// A longer array is a list of records, never one record's fields.
const MAX_TUPLE: usize = 16;

pub(in crate::layout) enum Recognised {
    Lines(Keys, Reading),
    Document(Document),
}

fn is_whole_value(line: &[u8]) -> bool {
    let mut cursor = Cursor::new(line);
    matches!(line, [b'{' | b'[', ..]) && cursor.value(0).is_ok() && cursor.at == line.len()
}

fn is_json_lines(lines: &[&[u8]]) -> bool {
    lines.first().is_some_and(|first| !matches!(*first, b"[" | b"{"))
        && lines.iter().filter(|line| is_whole_value(line)).count() * 2 >= lines.len()
}

pub(in crate::layout) fn is_json(sample: &[u8], lines: &[&[u8]]) -> bool {
    // `[Puzzle]` heads a grid in some text formats.
    let starts_well = match lines.first().copied().unwrap_or(sample.trim_ascii_start()) {
        [b'{', ..] => true,
        [b'[', rest @ ..] => !rest.first().is_some_and(u8::is_ascii_alphabetic) || rest.starts_with(b"null"),
        _ => false,
    };
    let is_row = |line: &&[u8]| {
        line.len() < 60
            && !line.contains(&b'"')
            && !line.contains(&b'{')
            && line.len() > 8
            && !line.ends_with(b",")
    };
    (starts_well || is_json_lines(lines))
        && !(lines.len() >= 4 && lines.iter().take(4).all(is_row) && cells::any_grid(lines[0]).is_none())
}

/// A value of the sample, which may break off anywhere.
enum Node<'a> {
    Grid { text: &'a [u8], is_complete: bool },
    Other(&'a [u8]),
    Container { is_object: bool, children: Vec<(Step, Node<'a>)>, grids: usize },
}

impl<'a> Node<'a> {
    fn grids(&self) -> usize {
        match self {
            Node::Grid { .. } => 1,
            Node::Other(_) => 0,
            Node::Container { grids, .. } => *grids,
        }
    }

    fn children(&self) -> &[(Step, Node<'a>)] {
        match self {
            Node::Container { children, .. } => children,
            _ => &[],
        }
    }
}

#[derive(Default)]
struct Sampler {
    grids: usize,
    fault: Option<Fault>,
}

impl Sampler {
    fn is_done(&self) -> bool {
        self.fault.is_some() || self.grids >= ENOUGH
    }

    fn note<T>(&mut self, result: Result<T, Fault>) -> Option<T> {
        result.inspect_err(|&fault| self.fault = Some(fault)).ok()
    }

    fn parse<'a>(&mut self, cursor: &mut Cursor<'a>, depth: usize) -> Option<Node<'a>> {
        self.note(if depth > MAX_DEPTH { Err(Fault::TooDeep) } else { cursor.peek() })?;
        let start = cursor.at;
        let Some(mut container) = cursor.enter().ok().flatten() else {
            let text = self.note(cursor.value(depth))?;
            return Some(self.grid(text).filter(|_| text.starts_with(b"\"")).unwrap_or(Node::Other(text)));
        };
        let mut children = Vec::new();
        while !self.is_done()
            && let Some(Some(key)) = self.note(cursor.next_in(&mut container))
        {
            let step =
                if container.is_object() { Step::Key(key.to_vec()) } else { Step::Index(children.len()) };
            children.extend(self.parse(cursor, depth + 1).map(|child| (step, child)));
        }
        let grids = children.iter().map(|(_, child)| child.grids()).sum();
        // The rows of a 16×16 grid can pass for 4×4 grids, but hardly most of them.
        let could_be_grid = !container.is_object()
            && self.fault.is_none()
            && (grids == 0 || (children.len() == 16 && grids < 8));
        let grid = could_be_grid.then(|| self.grid(&cursor.text[start..cursor.at])).flatten();
        grid.or(Some(Node::Container { is_object: container.is_object(), children, grids }))
    }

    fn grid<'a>(&mut self, text: &'a [u8]) -> Option<Node<'a>> {
        let grid = (text.len() < 16 << 10).then(|| cells::any_grid(&content(text))).flatten()?;
        self.grids += 1;
        Some(Node::Grid { text, is_complete: grid.is_complete() })
    }
}

/// Whether a container's values are records, not the fields of one.
fn is_collection(node: &Node<'_>, in_collection: bool) -> bool {
    let Node::Container { is_object, children, .. } = node else { return false };
    let holders = || children.iter().filter(|(_, child)| child.grids() > 0);
    if *is_object {
        let has_role = |(step, _): &(Step, Node<'_>)| {
            let name = path_name(std::slice::from_ref(step));
            names::is_known_name(&name) || names::names_solution(&name)
        };
        return !in_collection && holders().count() > 1 && !holders().any(has_role);
    }
    let is_flat = holders().all(|(_, child)| matches!(child, Node::Grid { .. }));
    let solved = holders().filter(|(_, child)| matches!(child, Node::Grid { is_complete: true, .. })).count();
    let is_pair = holders().count() == 2 && solved == 1;
    let is_tuple =
        is_flat && children.len() <= MAX_TUPLE && (is_pair || (holders().count() == 1 && children.len() > 1));
    !(in_collection && is_tuple)
}

/// Each grid votes for the depth of the innermost collection around it. Puzzles outvote solutions,
/// which some records hold in lists of their own.
fn vote(
    node: &Node<'_>,
    depth: usize,
    record_depth: usize,
    in_collection: bool,
    votes: &mut [usize; MAX_DEPTH + 2],
) {
    if let Node::Grid { text, is_complete } = node {
        votes[record_depth] += text.len().min(81) * if *is_complete { 1 } else { 8 };
    }
    let collects = is_collection(node, in_collection);
    for (_, child) in node.children().iter().filter(|(_, child)| child.grids() > 0) {
        vote(
            child,
            depth + 1,
            if collects { depth + 1 } else { record_depth },
            in_collection || collects,
            votes,
        );
    }
}

/// The values `depth` levels down, in those containers that have a grid or lie at the top.
fn records<'n, 'a>(node: &'n Node<'a>, depth: usize, list: Option<&str>, out: &mut Vec<&'n Node<'a>>) {
    if depth == 0 {
        return out.push(node);
    }
    for (step, child) in node.children() {
        let is_wanted = depth != 2 || list.is_none_or(|list| *step == Step::Key(list.into()));
        if depth == 1 || (child.grids() > 0 && is_wanted) {
            records(child, depth - 1, list, out);
        }
    }
}

#[derive(Default)]
struct Fields {
    index: HashMap<Vec<Step>, usize>,
    paths: Vec<Vec<Step>>,
    samples: Vec<Sample>,
}

impl Fields {
    fn sample(&mut self, path: &[Step]) -> &mut Sample {
        let index = *self.index.entry(path.to_vec()).or_insert_with(|| {
            self.paths.push(path.to_vec());
            self.samples.push(Sample { name: Some(path_name(path)), values: Vec::new() });
            self.paths.len() - 1
        });
        &mut self.samples[index]
    }

    fn add(&mut self, node: &Node<'_>, path: &mut Vec<Step>) {
        match node {
            Node::Other(_) if self.paths.len() >= ENOUGH && !self.index.contains_key(path) => {}
            Node::Grid { text, .. } | Node::Other(text) => self.sample(path).push(&content(text)),
            Node::Container { is_object: false, grids: 0, children } => {
                self.sample(path).values.push(format!("a list of {} values", children.len()).into_bytes());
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
}

/// `None` asks for a larger sample.
pub(in crate::layout) fn recognise(
    sample: &[u8],
    lines: &[&[u8]],
    request: Request<'_>,
    is_last: bool,
) -> Result<Option<Recognised>> {
    let format = request.options.format;
    let by_line = format.map_or_else(|| is_json_lines(lines), |format| format == Format::Jsonl);
    let mut sampler = Sampler::default();
    let mut roots = Vec::new();
    if by_line {
        for line in lines {
            let mut sampler = Sampler::default();
            roots.extend(sampler.parse(&mut Cursor::new(line), 0).filter(|_| sampler.fault.is_none()));
        }
    } else {
        let mut cursor = Cursor::new(sample);
        while !sampler.is_done() && cursor.peek().is_ok() {
            roots.extend(sampler.parse(&mut cursor, 0));
        }
    }

    let mut votes = [0; MAX_DEPTH + 2];
    roots.iter().for_each(|root| vote(root, 0, 0, roots.len() > 1, &mut votes));
    let has_grids = votes.iter().any(|&count| count > 0);
    let depth = match roots.first() {
        _ if has_grids => (0..votes.len()).rev().max_by_key(|&depth| votes[depth]).unwrap_or(0),
        _ if !is_last => return Ok(None),
        Some(Node::Container { is_object: false, .. }) if roots.len() == 1 => 1,
        _ => 0,
    };
    if let Some(fault) = sampler.fault.filter(|_| !has_grids) {
        bail!("{fault}, before any grid");
    }

    // An option may name a list of records, where otherwise it names a key in each.
    let mut options = request.options.clone();
    let asked =
        if request.wants_solutions { &mut options.solution_column } else { &mut options.puzzle_column };
    let is_list_name = |name: &String| {
        depth >= 2 && roots.iter().any(|root| has_list(root, depth - 1, name) || names::names_solution(name))
    };
    let list =
        asked.take_if(|name| is_list_name(name) && !roots.iter().any(|root| has_list(root, depth + 1, name)));
    let (mut found, mut fields) = (Vec::new(), Fields::default());
    roots.iter().for_each(|root| records(root, depth, list.as_deref(), &mut found));
    if found.is_empty() {
        roots.iter().for_each(|root| records(root, depth, None, &mut found));
    }
    found.iter().for_each(|record| fields.add(record, &mut Vec::new()));
    if let Some(name) = options.solution_column.as_deref().filter(|name| names::names_solution(name))
        && !fields.paths.iter().any(|path| path_name(path).to_lowercase().ends_with(&name.to_lowercase()))
    {
        fields.sample(&name.split('.').map(|key| Step::Key(key.into())).collect::<Vec<_>>());
    }

    let format = if by_line && depth == 0 { Format::Jsonl } else { Format::Json };
    let (paths, mut reading) =
        match columns::assign(&fields.samples, Request { options: &options, ..request })? {
            Some((roles, _)) if roles.puzzle.len() == 1 => {
                let columns = [
                    Some(roles.puzzle.start),
                    roles.solution.as_ref().map(|columns| columns.start),
                    roles.clues,
                ];
                (
                    columns.map(|column| column.map(|column| fields.paths[column].clone())),
                    roles.reading(format, &fields.samples),
                )
            }
            _ if found.is_empty() => {
                ([Some(Vec::new()), None, None], Reading::new(format, Schema::default()))
            }
            _ => {
                let longest =
                    fields.samples.iter().flat_map(|sample| &sample.values).map(Vec::len).max().unwrap_or(0);
                match longest.isqrt() {
                    side @ 8.. if side * side == longest && side != 9 => {
                        bail!("these grids are {side}×{side}, which is not a supported size")
                    }
                    _ => bail!("no records: found no Sudoku grid in the JSON; --puzzle-column names its key"),
                }
            }
        };
    if paths[0].as_ref().is_some_and(Vec::is_empty) {
        reading.details.clear();
    }
    let expects_none = paths[1].is_none() && options.solution_column.is_none() && !request.wants_solutions;
    let keys = Keys {
        paths,
        unexpected_solution: if expects_none { reading.schema.size.cells() } else { usize::MAX },
    };
    Ok(Some(match format {
        Format::Jsonl => Recognised::Lines(keys, reading),
        _ => Recognised::Document(Document { keys, reading, depth, list }),
    }))
}

/// Whether a key `levels` down has this name.
fn has_list(node: &Node<'_>, levels: usize, name: &str) -> bool {
    node.children().iter().any(|(step, child)| match step {
        Step::Key(key) if levels == 1 => decode(key) == name,
        _ => levels > 1 && has_list(child, levels - 1, name),
    })
}
