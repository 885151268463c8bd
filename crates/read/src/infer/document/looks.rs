//! Which values of a batch are grids, and how many each frame has in it.

use std::iter;

use foldhash::HashMap;
use sudoku_audit_core::{Grid, Size};

use super::shapes::KnownKey;
use super::{Inference, cell_objects};
use crate::document::{Frame, Kind, LONGEST_GRID, Node, PlaceId, Tree};
use crate::hints::Hints;
use crate::infer::{Fill, SAMPLE_ROWS, Sample, Survey, is_named_map, names, spelling_of};
use crate::majority;
use crate::record::{Likeness, Role, Spelling, cells, is_cut_grid, likeness};
use crate::words::{decode, write_family};

/// No shorter text resembles a grid, but for a number with an exponent.
const SHORTEST_GRID: usize = 12;
/// Text is words if it has this many different small letters, which is more than `null` has.
const LEAST_LETTERS: u32 = 5;
/// The text of one cell or one row is no longer than this for each cell, as in `16.0, `.
const BYTES_FOR_A_CELL: usize = 6;

/// What a value is by its content.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Look {
    Grid(Fill),
    /// Cells that may be a cut grid, or a table or a number that is needed for something else.
    Cells,
    /// Words with a grid among them.
    Prose,
    #[default]
    Other,
}

/// Whether text is mostly small letters. That is quick to tell.
fn is_words(text: &[u8]) -> bool {
    let letters = text.iter().filter(|byte| byte.is_ascii_lowercase());
    let different = letters.clone().fold(0u32, |seen, letter| seen | 1 << (letter - b'a'));
    different.count_ones() >= LEAST_LETTERS && majority::is_most(letters.count(), text.len())
}

/// Whether a frame has enough short values to be worth reading as a grid.
#[inline]
pub fn may_be_cells(frame: Node<'_>) -> bool {
    let is_short = |node: Node<'_>| {
        let (text, side) = (node.tree.get(node.text), Size::Sixteen.side());
        let is_spaced_row =
            || text.len() <= side * BYTES_FOR_A_CELL && text.iter().any(|byte| b" ,;|".contains(byte));
        !matches!(node.kind, Kind::Text | Kind::Escaped) || text.len() <= 2 * side || is_spaced_row()
    };
    let has_cells =
        frame.inside as usize >= Size::Four.side() || frame.members().any(|row| row.kind == Kind::Cells);
    has_cells
        && !frame.is_partial()
        && (frame.inside as usize) < LONGEST_GRID / 2
        && frame.frame() != Some(Frame::Block)
        && frame.listed().is_some_and(|mut listed| listed.all(|member| member.all().all(is_short)))
}

impl Look {
    #[inline]
    pub fn of(text: &[u8], spelling: Spelling) -> Look {
        let is_short = text.len() < SHORTEST_GRID.max(spelling.size.cells() / 4);
        if (is_short && !cells::is_scientific(text)) || (text.len() < spelling.size.cells() && is_words(text))
        {
            return Look::Other;
        }
        match Fill::of_text(text, spelling) {
            Fill::Ruined => match likeness(text, spelling.size) {
                Likeness::Scrap if !is_cut_grid(text, spelling.size) => Look::Other,
                Likeness::Scrap if text.starts_with(b"[") => Look::Cells,
                Likeness::Unlike => Look::Other,
                Likeness::Within => Look::Prose,
                _ => Look::Grid(Fill::Ruined),
            },
            fill => Look::Grid(fill),
        }
    }

    /// The look of a value, or of a frame that is taken for one.
    pub fn of_node(node: Node<'_>, spelling: Spelling, is_any_size: bool) -> Look {
        if node.frame().is_some() && node.own_value().is_none() && !may_be_cells(node) {
            return Look::Other;
        }
        let text = node.text();
        let text = cell_objects::grid(&text, Role::Puzzle).map_or(text, Into::into);
        let of_any_size = is_any_size.then(|| cells::any_grid(&text)).flatten();
        match of_any_size.map_or_else(
            || Look::of(&text, spelling),
            |grid| Look::Grid(Fill::of(Some(grid.clues()), grid.size())),
        ) {
            Look::Other if node.kind == Kind::Text => Look::of_short_string(&text, spelling),
            // Such as the keys and the numbers of a list of objects.
            Look::Prose if node.frame().is_some() && node.own_value().is_none() => Look::Other,
            look => look,
        }
    }

    /// A string of few cells is a grid if it is the start of a solution, since no id would be like that.
    fn of_short_string(text: &[u8], spelling: Spelling) -> Look {
        let size = spelling.size;
        if !(Size::Four.cells()..size.cells()).contains(&text.len())
            || !text.iter().all(|&byte| spelling.is_cell(byte))
        {
            return Look::Other;
        }
        let padded: Vec<u8> = text.iter().copied().chain(iter::repeat(b'.')).take(size.cells()).collect();
        let starts_solution = Grid::from_bytes(&padded, size, spelling.symbols())
            .is_ok_and(|grid| grid.clues() == text.len() && grid.is_valid());
        if starts_solution { Look::Grid(Fill::Ruined) } else { Look::Cells }
    }
}

/// The size and the symbols under which the grids have most rows, and how many those are. Where no value is a grid,
/// `tries_prose` has them looked for among words.
pub fn spelling_of_tree(tree: &Tree, hints: &Hints, tries_prose: bool) -> Option<(Spelling, usize)> {
    let (mut ids, mut values) = (HashMap::<(usize, Vec<u8>), usize>::default(), Vec::<Vec<Vec<u8>>>::new());
    let mut open = vec![(tree.root(), usize::MAX)];
    while let Some((frame, outer)) = open.pop() {
        let is_ignored =
            |member: &Node<'_>| hints.ignored.has_names() && hints.ignored.covers(&decode(member.name()));
        for member in frame.members().filter(|member| !is_ignored(member)) {
            if member.frame().is_none() && ((member.text.1 - member.text.0) as usize) < Size::Four.cells() - 1
            {
                continue;
            }
            let mut family = Vec::new();
            write_family(member.name(), &mut family);
            let place = *ids.entry((outer, family)).or_insert_with(|| {
                values.push(Vec::new());
                values.len() - 1
            });
            if values[place].len() < SAMPLE_ROWS[1] && (member.frame().is_none() || may_be_cells(member)) {
                let text = member.text();
                let text = cell_objects::grid(&text, Role::Puzzle).unwrap_or_else(|| text.into_owned());
                values[place]
                    .extend((text.len() > Size::Sixteen.cells() / 4 || !is_words(&text)).then_some(text));
            }
            open.extend(member.frame().map(|_| (member, place)));
        }
    }
    values.retain(|values| !values.is_empty());
    let best = |spell: &dyn Fn(&[Vec<u8>]) -> (Spelling, usize)| {
        let mut found = Vec::<(Spelling, usize)>::new();
        for (spelling, grids) in values.iter().map(|values| spell(values)).filter(|&(_, grids)| grids > 0) {
            match found.iter_mut().find(|(known, _)| *known == spelling) {
                Some((_, all)) => *all += grids,
                None => found.push((spelling, grids)),
            }
        }
        found.into_iter().max_by_key(|(spelling, grids)| grids * spelling.size.side())
    };
    let of_first = |rows: usize| best(&|values| spelling_of(&values[..values.len().min(rows)], hints));
    let has_more = values.iter().any(|values| values.len() > SAMPLE_ROWS[0]);
    of_first(SAMPLE_ROWS[0]).or_else(|| has_more.then(|| of_first(SAMPLE_ROWS[1]))?).or_else(|| {
        tries_prose.then_some(())?;
        best(&|values| {
            let survey = Survey::of_fields(vec![Sample::of(values.iter().take(SAMPLE_ROWS[0]))], hints);
            (survey.spelling(), survey.most_grids())
        })
    })
}

/// What a node is, and what is in it.
#[derive(Clone, Copy, Default)]
pub(super) struct Content {
    /// That of a frame is `Other` if its members are grids.
    pub look: Look,
    /// All that resemble a grid; of those, the sound ones with blanks, and the solved ones.
    pub grids: u32,
    pub open: u32,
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

/// What a name says. It is worked out once for each family.
#[derive(Clone, Copy, Default)]
pub(super) struct Meaning {
    /// Whether an option names it for the puzzle.
    pub is_asked: bool,
    pub is_ignored: bool,
    /// It says only what role a grid has.
    pub is_role: bool,
    pub mentions_puzzle: bool,
    pub mentions_grids: bool,
    pub is_plural: bool,
    /// It is `puzzle` or `puzzles`, or the like.
    pub is_surely_puzzle: bool,
    pub is_solution: bool,
    pub is_reply: bool,
    pub is_id: bool,
    may_be_regions: bool,
}

impl Meaning {
    fn of(name: &str, hints: &Hints) -> Meaning {
        let is_id = names::IDS.iter().any(|ids| ids.is_in(name));
        let mentions_grids =
            (names::CERTAIN_GRID.is_in(name) || names::CERTAIN_ANSWERS.is_in(name)) && !is_id;
        let (is_solution, family) =
            (names::SOLUTION.is_in(name) || names::RESULT.is(name), names::family(name));
        let is = |role: Role| {
            let asked = hints.columns[role].column().and_then(|asked| asked.rsplit('.').next());
            asked.is_some_and(|asked| !name.is_empty() && asked.eq_ignore_ascii_case(name))
        };
        let is_numbered = family.contains('#');
        Meaning {
            is_asked: is(hints.sought),
            is_ignored: !name.is_empty() && hints.ignored.covers(name),
            is_role: is(hints.sought)
                || names::KNOWN.is(name)
                || (names::SOLUTION.is_in(name) && !is_numbered),
            mentions_puzzle: names::PUZZLE.is_in(name) && !is_solution && !is_id,
            mentions_grids,
            is_plural: mentions_grids && name.ends_with(['s', 'S']),
            is_surely_puzzle: names::CERTAIN_PUZZLE.is(name),
            is_solution: (is_solution || is(Role::Solution)) && !is(hints.sought),
            is_reply: names::REPLY.is_in(name),
            is_id,
            may_be_regions: names::tag(name) == Some(Role::Regions) || is(Role::Regions),
        }
    }
}

/// The contents of a batch's nodes, as far as anyone has asked for them.
pub(super) struct Looks {
    contents: Vec<Content>,
    meanings: std::cell::RefCell<HashMap<Vec<u8>, Meaning>>,
    hints: Hints,
    spelling: Spelling,
    known_keys: Vec<KnownKey>,
    /// Whether words with a grid among them count under any name, since there are no other grids.
    takes_any_prose: bool,
    len: usize,
}

impl Looks {
    pub fn new(tree: &Tree, inference: &Inference, takes_any_prose: bool) -> Looks {
        Looks {
            contents: Vec::new(),
            meanings: Default::default(),
            hints: inference.hints.clone(),
            spelling: inference.spelling,
            known_keys: inference.known_keys.clone(),
            takes_any_prose,
            len: tree.items.len(),
        }
    }

    pub fn of(&self, node: Node<'_>) -> Content {
        self.contents.get(node.index).copied().unwrap_or_default()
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
        self.contents.resize(self.len, Content::default());
        if self.contents[node.index].is_known {
            return self.contents[node.index];
        }
        let mut content = Content { is_known: true, ..Content::default() };
        if !(self.hints.ignored.has_names() && self.meaning(node).is_ignored) {
            for member in node.members() {
                let inner = self.learn(member, node, Setting { depth: setting.depth + 1, ..setting });
                content.grids += inner.grids;
                (content.open, content.solved) = (content.open + inner.open, content.solved + inner.solved);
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
        self.contents[node.index] = content;
        content
    }

    /// Whether the members of a frame are the rows of one grid, although some pass for grids under its name.
    fn may_be_rows(&self, frame: Node<'_>) -> bool {
        let is_sound = |member: Node<'_>| self.of(member).open + self.of(member).solved > 0;
        let longest_row = self.spelling.size.side() * BYTES_FOR_A_CELL;
        may_be_cells(frame)
            && frame.members().all(|member| !is_sound(member) && member.text().len() <= longest_row)
            && matches!(Look::of_node(frame, self.spelling, false), Look::Grid(Fill::Open | Fill::Solved))
    }

    /// The look of a node, once its name and its frame have had their say.
    fn look(&self, node: Node<'_>, outer: Node<'_>, setting: Setting) -> Look {
        const RUINED: Look = Look::Grid(Fill::Ruined);
        let (look, is_statement) =
            (Look::of_node(node, self.spelling, self.hints.is_any_size), outer.frame() == Some(Frame::Block));
        let is_plain = look == Look::Other && self.known_keys.is_empty() && node.kind == Kind::Number;
        if is_plain && self.hints.columns[self.hints.sought].column().is_none() {
            return look;
        }
        let (own, around) = (self.meaning(node), self.meaning(outer));
        let is_named =
            own.mentions_grids || (around.is_plural && outer.is_key && outer.frame() != Some(Frame::Block));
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
            _ if own.is_asked && !own.is_plural && node.frame().is_none() => RUINED,
            _ if self.known_keys.iter().any(|known| known.is(node, outer, setting)) => RUINED,
            _ => look,
        }
    }
}
