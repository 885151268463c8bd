//! What stands beside the records of a document. It may state rules and counts, and no grid in it is passed over in silence.

use sudoku_audit_core::{Grid, Size};

use super::extract::{Around, Extractor};
use crate::document::{Frame, Kind, Node, Place, PlaceId, Remark, Tree};
use crate::format::syntax::COMMENTS;
use crate::gap::Gap;
use crate::infer::document::may_be_cells;
use crate::infer::names;
use crate::problem::Result;
use crate::record::{cells, holds_grid, maps};
use crate::stated::{Stated, Statement, Topic};

impl Extractor<'_, '_> {
    /// Reads a value that is no record and has none in it.
    pub fn other(&mut self, node: Node<'_>, place: PlaceId, around: Around<'_>) -> Result<()> {
        let own @ Place { name, topic, .. } = &self.inference.paths[place];
        let is_frame = node.frame().is_some();
        let is_cells = node.kind == Kind::Cells || (is_frame && may_be_cells(node));
        // An item of a list is held whole, in case a later item is a record. Any other frame may be such a list itself.
        let is_grid = || is_cells && node.all().count() > Size::Four.cells() && self.grid_in(node).is_some();
        let is_whole_document = || is_frame && around.place == PlaceId::TOP && !node.is_named();
        let is_one_value = (!is_frame || is_grid() || !node.is_key || own.is_numbered)
            && !node.is_partial()
            && !is_whole_document();
        let is_numbered_literal = || own.is_numbered && node.is_key && !node.is_expression();
        if is_one_value && !around.is_in_row && (!around.is_code || is_numbered_literal()) {
            self.lists.hold(place, own, node, self.assembler);
        }
        let (ignored, size) = (&self.inference.hints.ignored, self.assembler.size());
        match self.grid_in(node).filter(|_| !is_frame || is_cells) {
            _ if *topic == Topic::Regions => {}
            Some(grid)
                if grid.size() == size
                    && maps::labels_of_any_size(&node.text()).is_none_or(|_| names::tag(name).is_none()) =>
            {
                self.assembler.left_out().add_grids(name, ignored)
            }
            // A list of numbers may have the length of a small grid by chance, and then hardly keeps its rules.
            Some(grid) if grid.size() != size && (!is_cells || (grid.is_valid() && !around.is_code)) => {
                self.assembler.report(Gap::OtherSize(name.clone(), grid.size()))
            }
            None if !is_frame && !is_cells && holds_grid(&node.text(), size) => {
                self.assembler.leave_out(name, &node.text())
            }
            _ => {}
        }
        if is_worth_reading(node, *topic, around) {
            self.lists.packs.read(name, *topic, &node.text(), self.assembler);
        }
        if !is_frame {
            return Ok(());
        }
        let is_code = around.is_code || node.frame() == Some(Frame::Block);
        self.pack(Around { frame: node, place, is_code, is_in_row: around.is_in_row || is_one_value })
    }

    /// The grid of any size that a value is, unless it only marks some cells.
    #[inline]
    fn grid_in(&self, node: Node<'_>) -> Option<Grid> {
        let is_long = node.inside > 0 || (node.text.1 - node.text.0) as usize >= Size::Four.cells();
        if !is_long || (node.frame().is_some() && !may_be_cells(node)) {
            return None;
        }
        let text = node.text();
        let is_cell = |byte: &u8| !byte.is_ascii_lowercase() || b"nulx".contains(byte);
        if !text.iter().take(Size::Four.cells()).all(is_cell) {
            return None;
        }
        cells::any_grid(&text).filter(|grid| grid.values().iter().any(|&value| value > 1))
    }

    /// Reads the remarks up to the item with this index.
    #[inline(always)]
    pub fn read_remarks(&mut self, tree: &Tree, index: usize) {
        while let Some(remark) = tree.remarks.get(self.remarks_read).filter(|remark| remark.before <= index) {
            self.remarks_read += 1;
            self.read_remark(remark, tree.get(remark.text));
        }
    }

    /// A grid in a remark is reported as a [`Gap`]. Rules in a remark at the top hold for the whole input. Further down,
    /// it is unclear which records they are meant for.
    fn read_remark(&mut self, &Remark { name, opens, .. }: &Remark, text: &[u8]) {
        match name {
            "" => {}
            COMMENTS if holds_grid(text, self.assembler.size()) => self.assembler.report(Gap::CommentedGrid),
            COMMENTS => {}
            _ => return self.assembler.leave_out(name, text),
        }
        let (ignored, packs) = (&self.inference.hints.ignored, &mut self.lists.packs);
        for line in text.split(|&byte| byte == b'\n').map(<[u8]>::trim_ascii) {
            match Statement::of_title(line) {
                Statement::NOTHING => {}
                statement if opens || statement.stated.is_unchecked() => {
                    let stated = self.assembler.left_out().take_words(line, statement, ignored);
                    packs.state_in_words(stated, opens, self.assembler);
                }
                statement
                    if statement.stated.variant() == packs.stated().variant()
                        && !statement.stated.has(Stated::JIGSAW) => {}
                // The whole input has a variant, and this says that some records have none.
                statement if statement.stated.is_classic() => {
                    self.assembler.left_out().take_words(line, Statement::UNKNOWN, ignored);
                }
                statement => self.assembler.left_out().leave_unplaced(line, statement, ignored),
            }
        }
    }
}

/// Whether a value may state rules or a count. In code it takes a name or a value that can mean nothing else. A frame is
/// read whole only where its members would not tell, each by itself.
#[inline]
fn is_worth_reading(node: Node<'_>, topic: Topic, around: Around<'_>) -> bool {
    let is_true = || node.text().eq_ignore_ascii_case(b"true");
    match topic {
        _ if node.is_partial() => false,
        Topic::Constraint(_) | Topic::Regions => !node.is_expression() || is_true(),
        Topic::Unknown | Topic::Count { .. } if node.frame().is_some() => node.may_be_cage(),
        Topic::Unknown => {
            !around.is_code && !around.is_in_row && matches!(node.kind, Kind::Text | Kind::Escaped)
        }
        Topic::ConstraintList(_) | Topic::Givens { .. } => !around.is_code,
        _ if node.frame().is_some() => false,
        _ if !around.is_code => true,
        Topic::Flag(_) => is_true(),
        Topic::Words(_) => {
            node.kind == Kind::Text
                && !Statement::of_field("", topic, &node.text()).stated.has(Stated::UNKNOWN)
        }
        Topic::Count { is_sure } => is_sure,
        _ => false,
    }
}
