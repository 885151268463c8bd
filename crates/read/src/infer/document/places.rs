//! Which places hold records. All the frames of a place decide together, so that a few ruined ones mislead nothing.

use foldhash::HashMap;

use super::Inference;
use super::contents::{Contents, Setting};
use super::looks::Look;
use crate::document::{Frame, Holds, Kind, MemberShape, Node, PlaceId, Tree, is_among_paths};
use crate::hints::Asked;
use crate::infer::{Fill, alternates, names};
use crate::majority;
use crate::stated::Topic;
use crate::words::{decode, write_family};

/// What is taken for a record. Each round is tried only if the one before has found none.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Round {
    Strict,
    /// Also words with a grid among them, under any name.
    Lenient,
    /// Whatever the documents or their lists have, so that a refusal can say what that is.
    Anything,
}

/// A place that holds records, and has no shape for them yet.
pub(super) struct Found<'t> {
    pub place: PlaceId,
    pub outer: PlaceId,
    pub nodes: Vec<Node<'t>>,
    pub setting: Setting,
}

/// The members of some frames that share a place, each with its frame.
struct Group<'t> {
    members: Vec<(Node<'t>, Node<'t>)>,
    place: Option<PlaceId>,
}

struct Search<'i, 't> {
    inference: &'i mut Inference,
    contents: Contents,
    round: Round,
    found: Vec<Found<'t>>,
}

pub(super) fn find<'t>(
    tree: &'t Tree,
    inference: &mut Inference,
    contents: Contents,
    round: Round,
) -> (Vec<Found<'t>>, Contents) {
    let mut search = Search { inference, contents, round, found: Vec::new() };
    search.within(PlaceId::TOP, &[tree.root()], Setting::default());
    (search.found, search.contents)
}

impl<'t> Search<'_, 't> {
    /// Looks at the members of some frames, which are in a place that holds lists.
    fn within(&mut self, outer: PlaceId, frames: &[Node<'t>], setting: Setting) {
        let groups = self.groups(outer, frames);
        // Where keys are words, as in `{easy: …, hard: …}`, each record is a place by itself, and a damaged one may
        // look like a list. Its neighbours then decide. Frames with named members vote apart from those without.
        let mut records = [0; 2];
        let mut doubtful = [Vec::new(), Vec::new()];
        for group in &groups {
            let (first, around) = group.members[0];
            let is_variable = around.frame() == Some(Frame::Block);
            let variable =
                if is_variable { Some(group.place.unwrap_or(PlaceId::PASSING)) } else { setting.variable };
            let mut own = Setting { depth: setting.depth + 1, variable };
            let nodes: Vec<Node<'t>> = group.members.iter().map(|&(node, _)| node).collect();
            if let Some(place) =
                group.place.filter(|&place| self.inference.paths[place].holds != Holds::Nothing)
            {
                self.within(place, &nodes, own);
                continue;
            }
            let grids: u32 = group
                .members
                .iter()
                .map(|&(node, around)| self.contents.learn(node, around, own).grids)
                .sum();
            let pinned = self.pinned(outer, first);
            let forced =
                (self.round == Round::Anything && !is_variable && self.inference.records == 0).then(|| {
                    let is_list =
                        nodes.len() == 1 && first.frame().is_some() && first.text().first() != Some(&b'{');
                    is_list && outer == PlaceId::TOP
                });
            if grids == 0 && pinned.is_none() && forced.is_none() {
                self.adopt(outer, group, own);
                continue;
            }
            let place = self.inference.paths.member(outer, first.name(), true);
            if self.inference.paths[place].holds == Holds::Ignored {
                continue;
            }
            own.variable = if is_variable { Some(place) } else { variable };
            self.inference.paths[place].is_plural = first.is_key && self.contents.meaning(first).is_plural;
            let is_listed = nodes.len() > 1 || (!first.is_named() && outer != PlaceId::TOP);
            let holds_lists = pinned.or(forced).unwrap_or_else(|| self.hold_records(&nodes, is_listed));
            let is_small = pinned.is_none()
                && !is_variable
                && first.is_key
                && nodes.len() == 1
                && self.contents.of(first).grids <= 2
                && !self.contents.of(first).is_value();
            let has_names = usize::from(first.members().any(Node::is_named));
            records[has_names] += usize::from(is_small && !holds_lists);
            let found = Found { place, outer, nodes, setting: own };
            if holds_lists && is_small && self.contents.of(first).open <= 1 {
                doubtful[has_names].push(found);
            } else {
                self.settle(found, holds_lists);
            }
        }
        for (records, doubtful) in records.into_iter().zip(doubtful) {
            let are_lists = !majority::is_most(records, records + doubtful.len());
            doubtful.into_iter().for_each(|found| self.settle(found, are_lists));
        }
    }

    fn settle(&mut self, found: Found<'t>, holds_lists: bool) {
        if holds_lists {
            let has_pairs = self.inference.hints.may_pair() && self.have_pairs(&found.nodes);
            self.inference.paths[found.place].holds = if has_pairs { Holds::Pairs } else { Holds::Lists };
            self.within(found.place, &found.nodes, found.setting);
        } else {
            self.describe(found.place, &found.nodes);
            self.found.push(found);
        }
    }

    /// The members whose places are not settled, or hold lists.
    fn groups(&mut self, outer: PlaceId, frames: &[Node<'t>]) -> Vec<Group<'t>> {
        let mut groups = Vec::<Group<'t>>::new();
        let mut index = HashMap::default();
        let mut family = Vec::new();
        let paths = &mut self.inference.paths;
        for (member, frame) in
            frames.iter().flat_map(|&frame| frame.members().map(move |member| (member, frame)))
        {
            let place = paths.find(outer, member.name());
            if place.is_some_and(|place| {
                !matches!(paths[place].holds, Holds::Nothing | Holds::Lists | Holds::Pairs)
            }) {
                continue;
            }
            write_family(member.name(), &mut family);
            let nth = index.get(&family).copied().unwrap_or_else(|| {
                groups.push(Group { members: Vec::new(), place });
                *index.entry(family.clone()).or_insert(groups.len() - 1)
            });
            groups[nth].members.push((member, frame));
        }
        groups
    }

    /// Whether a pinned layout says that a place holds lists, or else records. It says nothing of other places.
    fn pinned(&mut self, outer: PlaceId, member: Node<'t>) -> Option<bool> {
        let layout = self.inference.hints.layout.clone().filter(|layout| !layout.records.is_empty())?;
        let paths = &mut self.inference.paths;
        let place = paths.member(outer, member.name(), false);
        // A `*` stands for the keys that have records, and does not say that every key has.
        let exact: Vec<String> = layout.records.iter().filter(|path| !path.contains(".*")).cloned().collect();
        let path = &paths[place].path;
        is_among_paths(path, &exact, true).then(|| !is_among_paths(path, &exact, false))
    }

    /// The frames that hold several records must have at least half of the puzzles.
    fn hold_records(&self, nodes: &[Node<'t>], is_listed: bool) -> bool {
        let contents = || {
            nodes.iter().map(|&node| (node, self.contents.of(node))).filter(|(_, content)| content.grids > 0)
        };
        // A frame that is longer than a batch is no record, and one that a sample has cut says little.
        if contents().any(|(node, _)| node.is_resumed) || contents().all(|(node, _)| node.goes_on) {
            return true;
        }
        let has_puzzles = contents().any(|(node, content)| content.open > 0 && !node.goes_on);
        let (mut in_lists, mut all) = (0, 0);
        // `[P]` may as well be a `[P, S]` that has lost its solution, so it has no say.
        let is_lone = |node: Node<'_>| {
            is_listed
                && !node.is_named()
                && node.members().count() == 1
                && node.members().all(|only| !only.is_named() && self.contents.of(only).is_value())
        };
        for (node, content) in contents().filter(|&(node, content)| content.is_value() || !is_lone(node)) {
            let weight = if has_puzzles { content.open } else { content.grids };
            let is_list = self.contents.holds_records(node, is_listed);
            in_lists += if is_list { weight } else { 0 };
            all += if is_list || !node.goes_on { weight } else { 0 };
        }
        majority::is_at_least_half(in_lists, all)
    }

    /// Whether some lists have each puzzle followed by its solution.
    fn have_pairs(&self, lists: &[Node<'t>]) -> bool {
        let members =
            || lists.iter().filter(|list| list.frame() != Some(Frame::Block)).flat_map(|list| list.members());
        let fill = |member: Node<'t>| match self.contents.of(member).look {
            Look::Grid(fill) => fill,
            _ => Fill::Ruined,
        };
        let name = members().next().map(Node::name);
        members().all(|member| !member.is_key && Some(member.name()) == name)
            && alternates(members().map(fill))
    }

    fn describe(&mut self, place: PlaceId, nodes: &[Node<'t>]) {
        let meaning = self.contents.meaning(nodes[0]);
        let place = &mut self.inference.paths[place];
        let grids = nodes.iter().filter(|&&node| self.contents.of(node).grids > 0).count();
        let name = decode(nodes[0].name());
        // A call such as `puzzles.add(…)`.
        let fills_list = [".add", ".push", ".append"]
            .iter()
            .any(|method| name.strip_suffix(method).is_some_and(|list| names::KNOWN.is_in(list)));
        // Such as the strings that a function returns. A variable of another name may be used for many things.
        place.has_only_grids = grids > 1 && (!nodes[0].is_named() || meaning.mentions_grids || fills_list);
        place.has_keys_as_ids =
            nodes[0].is_key && !meaning.is_role && self.inference.hints.id == Asked::Nothing;
    }

    /// Makes records of members without a grid, if their neighbours show that they are what is left of some.
    fn adopt(&mut self, outer: PlaceId, group: &Group<'t>, setting: Setting) {
        let Some(MemberShape { shape, has_word_keys }) = self.inference.paths[outer].member_shape else {
            return;
        };
        let (first, around) = group.members[0];
        let shapes = &self.inference.paths.shapes;
        let is_remnant = |&(node, _): &(Node<'t>, _)| match node.kind {
            _ if self.contents.of(node).look == Look::Cells => !self.contents.meaning(node).is_id,
            Kind::Frame(Frame::Section) => false,
            Kind::Frame(_) if node.inside > 0 => {
                node.members().any(|field| field.is_named() && shapes[shape].record.find(field, 0).is_some())
            }
            Kind::Frame(_) => !node.is_json(),
            // In a map that is named for grids, only a name for something else excuses a text.
            Kind::Text if self.inference.paths[outer].is_plural && shapes[shape].is_bare() => {
                let name = decode(node.name());
                Topic::of(&name) == Topic::Unknown && !names::is_label(&name) && !names::is_note(&name)
            }
            kind => kind == Kind::Null || node.text().is_empty(),
        };
        let is_among_records = has_word_keys && first.is_key && around.frame() != Some(Frame::Block);
        let is_lost_solution = || {
            let is_bare = shapes[shape].is_bare() && self.inference.hints.may_pair();
            is_bare && first.kind == Kind::Text && names::CERTAIN_ANSWERS.is(&decode(first.name()))
        };
        if (is_among_records && group.members.iter().all(is_remnant)) || is_lost_solution() {
            let place = self.inference.paths.member(outer, first.name(), true);
            if self.inference.paths[place].holds == Holds::Nothing {
                self.describe(place, &[first]);
                self.inference.paths[place].has_only_grids = true;
                self.inference.admit(place, shape, setting);
            }
        }
    }
}
