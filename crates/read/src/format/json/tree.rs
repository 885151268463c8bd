//! The start of some JSON as a tree, and the depth at which it has its records.

use sudoku_audit_core::Size;

use super::cell_objects;
use super::cursor::{Cursor, Fault, MAX_DEPTH, content, key_text};
use super::keys::Step;
use crate::hints::Hints;
use crate::ignored::Ignored;
use crate::infer::{names, spelling_of};
use crate::record::{Likeness, Role, cells, likeness};

/// A longer array is a list of records, never one record's fields.
const MAX_TUPLE: usize = 16;
/// Once the sample has enough grids, an object is still read up to this many keys.
const KEYS_TO_FINISH: usize = 16;
/// No grid is written in more bytes, even with a line and an indent for each cell.
pub(super) const LONGEST_GRID: usize = 16 << 10;
/// A puzzle outvotes this many solved grids, which some records hold in lists of their own.
const PUZZLE_VOTES: usize = 8;

/// A value of the sample, which may break off anywhere.
pub(super) enum Node<'a> {
    Grid { text: &'a [u8], is_solved: bool },
    Other(&'a [u8]),
    Container { text: &'a [u8], is_object: bool, children: Vec<(Step, Node<'a>)>, grids: usize },
}

impl<'a> Node<'a> {
    pub fn grids(&self) -> usize {
        match self {
            Node::Grid { .. } => 1,
            Node::Other(_) => 0,
            Node::Container { grids, .. } => *grids,
        }
    }

    pub fn children(&self) -> &[(Step, Node<'a>)] {
        match self {
            Node::Container { children, .. } => children,
            _ => &[],
        }
    }

    pub fn is_object(&self) -> bool {
        matches!(self, Node::Container { is_object: true, .. })
    }

    /// Whether it is the messages of a chat, which are one record with all that is in them.
    fn is_chat(&self) -> bool {
        let is_speaker =
            |(step, _): &(Step, Node<'_>)| matches!(step, Step::Key(key) if key == "role" || key == "from");
        !self.is_object()
            && self.children().iter().all(|(_, message)| message.children().iter().any(is_speaker))
    }

    /// Whether its values are records, not the fields of one.
    fn is_collection(&self, in_collection: bool) -> bool {
        let Node::Container { is_object, children, .. } = self else { return false };
        let holders = || children.iter().filter(|(_, child)| child.grids() > 0);
        if *is_object {
            let has_role = |(step, _): &(Step, Node<'_>)| {
                let name = step.to_string();
                names::KNOWN.is(&name)
                    || (names::SOLUTION.is_in(&name) && !names::family(&name).contains('#'))
            };
            let family = |(step, _): &(Step, Node<'_>)| names::family(&step.to_string());
            let has_siblings =
                |holder| children.iter().filter(|child| family(child) == family(holder)).count() > 1;
            // Within a collection, it takes more to tell a map of records from a record.
            let are_records = holders().count() > 1 && holders().all(|(_, child)| child.is_object());
            let is_numbered =
                |holder| family(holder) == "#" || (family(holder).contains('#') && has_siblings(holder));
            let could_be = if in_collection {
                are_records || holders().any(is_numbered)
            } else {
                holders().count() > 1 || holders().any(has_siblings)
            };
            return could_be && !holders().any(has_role);
        }
        let is_flat = holders().all(|(_, child)| matches!(child, Node::Grid { .. }));
        let solved =
            holders().filter(|(_, child)| matches!(child, Node::Grid { is_solved: true, .. })).count();
        let is_pair = holders().count() == 2 && solved == 1;
        let is_tuple = is_pair || (holders().count() == 1 && children.len() > 1);
        !(in_collection && is_flat && children.len() <= MAX_TUPLE && is_tuple)
    }

    /// Each grid votes for the depth just inside the innermost collection around it. A model's replies count
    /// only where there is nothing else, since a record may have a list of them.
    fn vote(&self, depth: usize, record_depth: Option<usize>, is_reply: bool, votes: &mut [[usize; 2]]) {
        let own = &mut votes[record_depth.unwrap_or(0)][usize::from(is_reply)];
        if let Node::Grid { text, is_solved } = self {
            // A row of a 16×16 grid can pass for a 4×4 one, so short lists count less.
            let most = Size::Nine.cells();
            let weight = if text.starts_with(b"[") { text.len().min(most) } else { most };
            *own += weight * if *is_solved { 1 } else { PUZZLE_VOTES };
        }
        if !self.children().is_empty() && self.is_chat() {
            return *own += Size::Nine.cells() * PUZZLE_VOTES;
        }
        let record_depth =
            if self.is_collection(record_depth.is_some()) { Some(depth + 1) } else { record_depth };
        for (step, child) in self.children().iter().filter(|(_, child)| child.grids() > 0) {
            let is_reply = is_reply || matches!(step, Step::Key(key) if names::REPLY.is_in(key));
            child.vote(depth + 1, record_depth, is_reply, votes);
        }
    }
}

/// The number of containers around a record, if there is a grid at all.
pub(super) fn record_depth(roots: &[Node<'_>]) -> Option<usize> {
    let mut votes = [[0; 2]; MAX_DEPTH + 2];
    roots.iter().for_each(|root| root.vote(0, (roots.len() > 1).then_some(0), false, &mut votes));
    (0..votes.len()).rev().filter(|&depth| votes[depth] != [0; 2]).max_by_key(|&depth| votes[depth])
}

/// Whether one list of the sample has only solved grids, and another has puzzles.
pub(super) fn has_both_kinds(roots: &[Node<'_>]) -> bool {
    fn has_puzzles(node: &Node<'_>) -> bool {
        matches!(node, Node::Grid { is_solved: false, .. })
            || node.children().iter().any(|(_, child)| has_puzzles(child))
    }
    let lists = || roots.iter().flat_map(Node::children).filter(|(_, list)| list.grids() > 0);
    let is_named = |step: &Step| names::SOLUTION.is_in(&step.to_string());
    lists().any(|(_, list)| has_puzzles(list))
        && lists().any(|(step, list)| is_named(step) || !has_puzzles(list))
}

pub(super) struct Sampler {
    /// It stops after this many grids.
    wanted: usize,
    /// Whether a damaged grid counts as a grid under any key, and not only under one that names a grid.
    takes_damaged: bool,
    pub fault: Option<Fault>,
    ignored: Ignored,
    /// The keys that lead to the next value, if any name is ignored.
    path: Vec<String>,
}

impl Sampler {
    pub fn new(wanted: usize, takes_damaged: bool, ignored: &Ignored) -> Sampler {
        Sampler { wanted, takes_damaged, fault: None, ignored: ignored.clone(), path: Vec::new() }
    }

    pub fn is_done(&self) -> bool {
        self.fault.is_some() || self.wanted == 0
    }

    fn note<T>(&mut self, result: Result<T, Fault>) -> Option<T> {
        result.inspect_err(|&fault| self.fault = Some(fault)).ok()
    }

    /// Parses the next value, which has this key.
    pub fn parse<'a>(&mut self, cursor: &mut Cursor<'a>, depth: usize, key: &str) -> Option<Node<'a>> {
        self.note(if depth > MAX_DEPTH { Err(Fault::TooDeep) } else { cursor.peek() })?;
        let start = cursor.at;
        let Some(mut container) = cursor.enter().ok().flatten() else {
            let text = self.note(cursor.value(depth))?;
            return Some(self.grid(text, key).unwrap_or(Node::Other(text)));
        };
        let (mut children, is_object, wanted) = (Vec::new(), container.is_object(), self.wanted);
        // An object is read on after the last wanted grid, so that its last keys are not taken for late ones.
        while self.fault.is_none()
            && (self.wanted > 0 || (is_object && children.len() < KEYS_TO_FINISH))
            && let Some(Some(key)) = self.note(cursor.next_in(&mut container))
        {
            let key = key_text(key);
            let child = if is_object && self.ignored.has_names() {
                self.parse_unless_ignored(cursor, depth + 1, &key)
            } else {
                self.parse(cursor, depth + 1, &key)
            };
            let step = if is_object { Step::Key(key) } else { Step::Index(children.len()) };
            children.extend(child.map(|child| (step, child)));
        }
        let (text, side) = (&cursor.text[start..cursor.at.min(cursor.text.len())], Size::Sixteen.side());
        let grids = children.iter().map(|(_, child)| child.grids()).sum();
        // The rows of a 16×16 grid can pass for 4×4 grids, but hardly most of them.
        let could_be_grid = !is_object
            && self.fault.is_none()
            && (grids == 0 || (children.len() == side && grids < side / 2));
        if could_be_grid && let Some(grid) = self.grid(text, key) {
            self.wanted = wanted.saturating_sub(1);
            return Some(grid);
        }
        Some(Node::Container { text, is_object, children, grids })
    }

    fn parse_unless_ignored<'a>(
        &mut self,
        cursor: &mut Cursor<'a>,
        depth: usize,
        key: &str,
    ) -> Option<Node<'a>> {
        self.path.push(key.to_owned());
        let node = if self.ignored.covers(&self.path.join(".")) {
            self.note(cursor.value(depth)).map(|_| Node::Other(b"null"))
        } else {
            self.parse(cursor, depth, key)
        };
        self.path.pop();
        node
    }

    fn grid<'a>(&mut self, text: &'a [u8], key: &str) -> Option<Node<'a>> {
        if matches!(text, b"null" | b"\"\"") && names::CERTAIN_PUZZLE.is(key) {
            return Some(Node::Grid { text, is_solved: false });
        }
        if cell_objects::grid(text, Role::Puzzle).is_some_and(|cells| cells::any_grid(&cells).is_some()) {
            self.wanted = self.wanted.saturating_sub(1);
            return Some(Node::Grid { text, is_solved: false });
        }
        if text.len() > LONGEST_GRID
            || (text.len() < Size::Four.cells() && !cells::is_scientific(&content(text)))
        {
            return None;
        }
        let value = [content(text).into_owned()];
        let grid = cells::grid(&value[0], spelling_of(&value, &Hints::default()).0)
            .filter(|_| matches!(text[0], b'"' | b'['));
        let is_damaged = || {
            (self.takes_damaged || names::CERTAIN_GRID.is(key))
                && likeness(&value[0], Size::Nine) >= Likeness::Part
        };
        (grid.is_some() || is_damaged()).then(|| {
            self.wanted = self.wanted.saturating_sub(1);
            Node::Grid { text, is_solved: grid.is_some_and(|grid| grid.is_complete()) }
        })
    }
}
