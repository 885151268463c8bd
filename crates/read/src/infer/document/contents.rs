//! How many grids each node of a batch has in it, judged by content, names and neighbours.

use std::cell::RefCell;

use foldhash::HashMap;

use super::chats::is_whole_reply;
use super::looks::{BYTES_FOR_A_CELL, Look, may_be_cells, size_of_cages};
use super::meaning::Meaning;
use crate::document::{Frame, Kind, Node, PlaceId, Tree};
use crate::hints::Hints;
use crate::infer::{Fill, is_named_map};
use crate::record::cages::are_sums_of;
use crate::record::{Role, Spelling};
use crate::words::decode;

/// What a node is, and what is in it.
#[derive(Clone, Copy, Default)]
pub(super) struct Content {
    /// A frame's look is `Other` if its members are grids.
    pub look: Look,
    /// The values in it that resemble a grid.
    pub grids: u32,
    /// The sound grids with blanks.
    pub open: u32,
    /// The sound grids without.
    pub solved: u32,
    is_known: bool,
}

impl Content {
    pub fn is_value(&self) -> bool {
        self.look != Look::Other
    }
}

/// Where a node stands.
#[derive(Clone, Copy, Default)]
pub(super) struct Setting {
    pub depth: usize,
    /// The variable that it is part of, if it is in code.
    pub variable: Option<PlaceId>,
}

/// A key under which puzzles stand. Whatever has it at the same depth is a record too.
#[derive(Clone, PartialEq)]
pub(super) struct KnownKey {
    pub key: Vec<u8>,
    pub depth: usize,
    pub variable: Option<PlaceId>,
    /// The table or the function that has it, if any.
    pub tag: Vec<u8>,
}

impl KnownKey {
    pub fn is(&self, field: Node<'_>, frame: Node<'_>, setting: Setting) -> bool {
        self.depth == setting.depth
            && (self.variable == setting.variable || !frame.is_named())
            && self.key == field.name()
            && (self.tag.is_empty() || self.tag == frame.name())
    }
}

/// The contents of a batch's nodes, as far as anyone has asked for them.
pub(super) struct Contents {
    all: Vec<Content>,
    meanings: RefCell<HashMap<Vec<u8>, Meaning>>,
    pub hints: Hints,
    spelling: Spelling,
    known_keys: Vec<KnownKey>,
    /// Whether words with a grid among them count under any name, since there are no other grids.
    takes_any_prose: bool,
    /// Whether cages count as a puzzle, for the same reason.
    counts_cages: bool,
    len: usize,
}

impl Contents {
    pub fn new(
        tree: &Tree,
        hints: &Hints,
        spelling: Spelling,
        known_keys: &[KnownKey],
        takes_any_prose: bool,
        counts_cages: bool,
    ) -> Contents {
        Contents {
            all: Vec::new(),
            meanings: Default::default(),
            hints: hints.clone(),
            spelling,
            known_keys: known_keys.to_vec(),
            takes_any_prose,
            counts_cages,
            len: tree.items.len(),
        }
    }

    pub fn of(&self, node: Node<'_>) -> Content {
        self.all.get(node.index).copied().unwrap_or_default()
    }

    pub fn meaning(&self, node: Node<'_>) -> Meaning {
        if !node.is_named() {
            return Meaning::default();
        }
        let meanings = &mut *self.meanings.borrow_mut();
        meanings.get(node.name()).copied().unwrap_or_else(|| {
            *meanings.entry(node.name().to_vec()).or_insert(Meaning::of(&decode(node.name()), &self.hints))
        })
    }

    /// Works out the content of a member of `outer`, and of all that is in it.
    pub fn learn(&mut self, node: Node<'_>, outer: Node<'_>, setting: Setting) -> Content {
        self.all.resize(self.len, Content::default());
        if self.all[node.index].is_known {
            return self.all[node.index];
        }
        let mut content = Content { is_known: true, ..Content::default() };
        let is_ignored = self.hints.ignored.has_names() && self.meaning(node).is_ignored;
        if !is_ignored && size_of_cages(node).is_some() {
            let count = u32::from(self.counts_cages);
            content = Content { look: Look::Cages, grids: count, open: count, ..content };
        } else if !is_ignored && self.hints.sought == Role::Solution && is_whole_reply(node) {
            content = Content { look: Look::Prose, grids: 1, ..content };
        } else if !is_ignored {
            self.mark_sums(node);
            for member in node.members() {
                let inner = self.learn(member, node, Setting { depth: setting.depth + 1, ..setting });
                content.grids += inner.grids;
                content.open += inner.open;
                content.solved += inner.solved;
            }
            let look = match node.own_value().map(|own| self.of(own)) {
                Some(own) if own.is_value() && own.grids == content.grids => own.look,
                _ if content.grids > 0 && !self.may_be_rows(node) => Look::Other,
                _ => self.look(node, outer, setting),
            };
            let is_taken = match look {
                Look::Prose => {
                    let is_listed = !node.is_named() && outer.frame() != Some(Frame::Block);
                    let Meaning { mentions_puzzle, mentions_grids, is_asked, .. } = self.meaning(node);
                    self.takes_any_prose
                        || is_listed
                        || mentions_puzzle
                        || is_asked
                        || (mentions_grids && setting.variable.is_none())
                }
                look => matches!(look, Look::Grid(_)),
            };
            if is_taken || content.grids == 0 {
                let count = |fill: Fill| u32::from(look == Look::Grid(fill));
                content = Content {
                    look,
                    grids: is_taken.into(),
                    open: count(Fill::Open),
                    solved: count(Fill::Solved),
                    is_known: true,
                };
            }
        }
        self.all[node.index] = content;
        content
    }

    /// The sums that stand beside a map of cages may resemble a ruined grid.
    fn mark_sums(&mut self, frame: Node<'_>) {
        let is_map = |member: &Node<'_>| {
            member.is_named() && self.meaning(*member).may_be_cage_map && size_of_cages(*member).is_some()
        };
        let Some(map) = frame.members().find(is_map) else { return };
        let is_sums =
            |member: &Node<'_>| member.index != map.index && are_sums_of(&map.text(), &member.text());
        for sums in frame.members().filter(is_sums) {
            self.all[sums.index] = Content { look: Look::Cells, is_known: true, ..Content::default() };
        }
    }

    /// Whether the members of a frame are the rows of one grid, although some pass for grids under its name.
    fn may_be_rows(&self, frame: Node<'_>) -> bool {
        let is_sound = |member: Node<'_>| self.of(member).open + self.of(member).solved > 0;
        let longest_row = self.spelling.size.side() * BYTES_FOR_A_CELL;
        may_be_cells(frame)
            && frame.members().all(|member| !is_sound(member) && member.text().len() <= longest_row)
            && matches!(Look::of_node(frame, self.spelling, false), Look::Grid(Fill::Open | Fill::Solved))
    }

    /// The look of a node, corrected by its own name and that of its frame.
    fn look(&self, node: Node<'_>, outer: Node<'_>, setting: Setting) -> Look {
        const RUINED: Look = Look::Grid(Fill::Ruined);
        let look = Look::of_node(node, self.spelling, self.hints.is_any_size);
        let is_statement = outer.frame() == Some(Frame::Block);
        let is_plain = look == Look::Other && self.known_keys.is_empty() && node.kind == Kind::Number;
        if is_plain && self.hints.columns[self.hints.sought].column().is_none() {
            return look;
        }
        let (own, around) = (self.meaning(node), self.meaning(outer));
        let is_named = own.mentions_grids || (around.is_plural && outer.is_key && !is_statement);
        let is_flat_list = || {
            node.kind == Kind::Cells
                || (node.inside > 0 && node.members().all(|cell| cell.kind == Kind::Number))
        };
        let is_in_code = setting.variable.is_some();
        let is_blank = || node.kind == Kind::Null || (node.kind == Kind::Text && node.text().is_empty());
        // Words in a list of puzzles, unless they are its rows or its cells.
        let is_lost_member = || {
            let is_list_of_grids =
                if is_in_code { around.is_plural } else { around.is_surely_puzzle && around.is_plural };
            !node.is_named()
                && outer.is_key
                && is_list_of_grids
                && matches!(node.kind, Kind::Text | Kind::Escaped)
        };
        let has_known_key = || self.known_keys.iter().any(|known| known.is(node, outer, setting));
        match look {
            Look::Grid(_) if own.may_be_regions && is_named_map(&decode(node.name()), &node.text()) => {
                Look::Other
            }
            // Such as a rating for each record.
            RUINED if !is_statement && node.is_named() && !is_named && is_flat_list() => Look::Cells,
            Look::Cells if is_named => RUINED,
            Look::Grid(_) | Look::Prose => look,
            _ if is_statement || node.goes_on => look,
            _ if is_lost_member()
                || (own.is_surely_puzzle && !own.is_plural && !is_in_code && is_blank()) =>
            {
                RUINED
            }
            // A layout names the places of its records, and code may use the same key elsewhere.
            _ if is_in_code && self.hints.pins_puzzles() && !has_known_key() => look,
            _ if own.is_asked && !own.is_plural && node.frame().is_none() => RUINED,
            _ if has_known_key() => RUINED,
            _ => look,
        }
    }
}
