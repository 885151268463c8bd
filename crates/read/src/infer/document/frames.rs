//! Whether a frame with grids in it is one record, or holds several.
//!
//! | frame | is |
//! |---|---|
//! | `{puzzle: P, saved: P}`, `{p: P, s: S}`, `(7, P, S)`, the messages of a chat | a record |
//! | `{easy: P, hard: P}`, `{level1: P, level2: null}`, `{puzzles: [P], solutions: [S]}` | several |
//! | `[P, S]`, or the entry of a map, `[7, {puzzle: P}]` | a record |
//! | `[7, P]`, `[P, "easy"]` | a record in a list of its like, and otherwise several |

use foldhash::HashMap;

use super::chats::is_chat;
use super::contents::Contents;
use crate::document::{Frame, Node};
use crate::infer::names;
use crate::record::{Role, cells};
use crate::words::decode;

/// A longer list is never the fields of one record.
const MAX_TUPLE: usize = 32;
/// A tuple has no more grids than a puzzle, its solution and a copy of one of them.
const GRIDS_IN_A_TUPLE: usize = 3;

impl Contents {
    /// `is_listed` says whether the frame stands among others of its kind.
    pub(super) fn holds_records(&self, frame: Node<'_>, is_listed: bool) -> bool {
        match frame.frame() {
            _ if self.of(frame).is_value() || self.of(frame).grids == 0 => return false,
            Some(Frame::Block) => return true,
            _ if is_chat(frame) || (is_listed && self.is_one_reply(frame)) => return false,
            _ => {}
        }
        let holders: Vec<Node<'_>> = frame.members().filter(|&member| self.of(member).grids > 0).collect();
        let is_answer = |holder: &Node<'_>| {
            let (content, meaning) = (self.of(*holder), self.meaning(*holder));
            content.solved == content.grids
                || (meaning.is_solution && (content.open == 0 || content.is_value()))
                || meaning.is_reply
        };
        let (answers, puzzles): (Vec<Node<'_>>, Vec<_>) =
            holders.iter().partition(|holder| is_answer(holder));
        let main = if puzzles.is_empty() { &answers } else { &puzzles };
        let is_value = |node: &Node<'_>| self.of(*node).is_value();

        let mut families = HashMap::<String, usize>::default();
        let family = |node: Node<'_>| names::family(&decode(node.name()));
        // A key that comes twice is a fault of one record, unless it is one for grids.
        let is_sibling = |node: Node<'_>| {
            !node.is_key
                || self.of(node).grids > 0
                || self.meaning(node).is_role
                || family(node).contains('#')
        };
        for member in frame.members().filter(|&member| member.is_named() && is_sibling(member)) {
            *families.entry(family(member)).or_default() += 1;
        }
        let is_repeated =
            |node: Node<'_>| node.is_named() && (family(node) == "#" || families[&family(node)] > 1);
        let holds_more = |node: Node<'_>| self.holds_records(node, !node.is_named() || is_repeated(node));
        // The one element or section of a document is a record as its like would be.
        if let [only] = holders[..]
            && !is_listed
            && !is_value(&only)
            && (!only.is_key || only.frame() == Some(Frame::Section))
        {
            return true;
        }

        let is_field = |node: &&Node<'_>| {
            let meaning = self.meaning(**node);
            (meaning.is_role || (is_listed && meaning.mentions_puzzle))
                && !is_repeated(**node)
                && !holds_more(**node)
        };
        if let Some(field) = main.iter().find(is_field) {
            let has_own_puzzles = |other: &Node<'_>| {
                other.index != field.index
                    && !is_value(other)
                    && self.of(*other).open > 0
                    && (!is_listed || (self.meaning(*other).is_surely_puzzle && holds_more(*other)))
            };
            return main.iter().any(has_own_puzzles);
        }
        // The entry of a map, as in `[7, {puzzle: P}]`.
        if is_listed
            && !frame.is_named()
            && let [key, value] = &frame.members().take(3).collect::<Vec<_>>()[..]
            && key.frame().is_none()
            && self.of(*key).grids == 0
            && value.members().any(|field| field.is_key)
            && !holds_more(*value)
        {
            return false;
        }
        let is_record = |&node: &Node<'_>| {
            is_repeated(node) || holds_more(node) || (!node.is_named() && !is_value(&node))
        };
        if main.iter().any(is_record) {
            return true;
        }
        if main.iter().any(|node| !node.is_named()) {
            return !self.is_tuple(frame, is_listed);
        }
        match main[..] {
            // In a map of puzzles, the keys name records and not fields.
            [_] => frame.is_key && self.meaning(frame).is_plural,
            _ => {
                let has_one_puzzle = self.of(frame).open <= 1 && holders.len() == 2;
                let has_both_roles = !puzzles.is_empty() && !answers.is_empty();
                let is_one_record =
                    is_listed && main.iter().all(is_value) && (has_one_puzzle || has_both_roles);
                !is_one_record
            }
        }
    }

    /// In a file of replies, an object with an id is one record, however deep in it the reply lies.
    fn is_one_reply(&self, frame: Node<'_>) -> bool {
        let fields = || frame.members().filter(|member| member.is_key).map(|field| self.meaning(field));
        self.hints.sought == Role::Solution
            && (self.of(frame).grids == 1 || fields().any(|field| field.is_reply))
            && fields().any(|field| field.is_id)
    }

    fn is_tuple(&self, frame: Node<'_>, is_listed: bool) -> bool {
        let unnamed = || frame.members().filter(|member| !member.is_named());
        let grids = || unnamed().map(|member| self.of(member)).filter(|content| content.grids > 0);
        let (len, count) = (unnamed().count(), grids().count());
        let (open, solved) =
            grids().fold((0, 0), |(open, solved), own| (open + own.open, solved + own.solved));
        if open > 1 || count > GRIDS_IN_A_TUPLE || (count == GRIDS_IN_A_TUPLE && open == 0) || len > MAX_TUPLE
        {
            return false;
        }
        let is_pair = count == 2 && open == 1 && solved == 1;
        let is_plural = frame.is_key && self.meaning(frame).is_plural;
        let has_only_numbers = || {
            unnamed().all(|other| cells::whole_number(&other.text()).is_some() || self.of(other).grids > 0)
        };
        match frame.frame() {
            _ if (is_pair && has_only_numbers()) || frame.own_value().is_some() => true,
            Some(Frame::Arguments | Frame::Aside) => !is_plural && (is_listed || count < GRIDS_IN_A_TUPLE),
            Some(Frame::Section) => (is_listed && count == 1) || is_pair,
            _ if frame.is_key => is_listed && (is_pair || (count == 1 && len > 1 && has_only_numbers())),
            _ => is_listed && len > 1,
        }
    }
}
