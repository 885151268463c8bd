//! Whether a value of a document is a grid, by its content alone.

use std::iter;

use sudoku_audit_core::{Grid, Size};

use super::cell_objects;
use crate::document::{Frame, Kind, LONGEST_GRID, Node};
use crate::infer::Fill;
use crate::infer::cages::{is_cage_list, may_be_cage_map};
use crate::majority;
use crate::record::cages::{Outline, size_of_map};
use crate::record::{Likeness, Role, Spelling, cells, is_cut_grid, likeness};
use crate::words::decode;

/// No shorter text resembles a grid, but for a number with an exponent.
const SHORTEST_GRID: usize = 12;
/// Text is words if it has this many different small letters, which is more than `null` has.
const LEAST_LETTERS: u32 = 5;
/// The text of one cell or one row is no longer than this for each cell, as in `16.0, `.
pub(super) const BYTES_FOR_A_CELL: usize = 6;

/// What a value is by its content.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Look {
    Grid(Fill),
    /// Cells that may be a cut grid, or a table or a number that is needed for something else.
    Cells,
    /// A list or a map of cages.
    Cages,
    /// Words with a grid among them.
    Prose,
    #[default]
    Other,
}

/// Whether text is mostly small letters. That is quick to tell.
pub(super) fn is_words(text: &[u8]) -> bool {
    let letters = text.iter().filter(|byte| byte.is_ascii_lowercase());
    let different = letters.clone().fold(0u32, |seen, letter| seen | 1 << (letter - b'a'));
    different.count_ones() >= LEAST_LETTERS && majority::is_most(letters.count(), text.len())
}

/// `None` unless a value is the cages of one killer. The inner option is the size of their grid, if they show it.
pub(super) fn size_of_cages(node: Node<'_>) -> Option<Option<Size>> {
    let is_text_of_list =
        || matches!(node.tree.get(node.text), [b'[' | b'{' | b'(', ..] | [b'"', b'[' | b'{', ..]);
    let is_list = match node.frame() {
        Some(Frame::Block) => return None,
        Some(_) => node.members().any(|cage| cage.inside > 0) && !node.is_partial(),
        None => node.kind != Kind::Cells && is_text_of_list(),
    };
    let is_long = node.inside > 0 || (node.text.1 - node.text.0) as usize >= Size::Four.cells();
    if !(is_list || (is_long && node.is_named())) || node.inside as usize > LONGEST_GRID / 2 {
        return None;
    }
    // The name of a function, such as `listOf`, says nothing.
    let name = if node.is_key || node.frame() != Some(Frame::Arguments) {
        decode(node.name())
    } else {
        String::new()
    };
    match is_list.then(|| node.text_of_cages()).filter(|text| is_cage_list(&name, text)) {
        Some(text) => Some(Outline::of(&text).size()),
        None => may_be_cage_map(&name).then(|| size_of_map(&node.text()))?.map(Some),
    }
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
        let look = match of_any_size {
            Some(grid) => Look::Grid(Fill::of(Some(grid.clues()), grid.size())),
            None => Look::of(&text, spelling),
        };
        match look {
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
