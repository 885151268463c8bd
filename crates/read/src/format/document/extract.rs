//! Makes the records of a document, a batch at a time, from the places where inference has found them. Every other
//! value is read for any rules and counts that it states, and is listed as not checked.

use std::sync::Arc;

use super::fields::Picked;
use super::lists::{Lists, NO_GRID};
use super::packs::statement_of_name;
use super::record_log::{Entry, RecordLog, only_puzzle, required};
use super::run::{Model, Run, Sharing};
use super::template::Template;
use crate::document::{Frame, Holds, Kind, Node, Place, PlaceId, Shape, Step, Tree};
use crate::format::syntax::{Consumer, Period, Source};
use crate::gap::{self, Gap};
use crate::hints::Asked;
use crate::infer::document::{Inference, Look, may_be_cells};
use crate::infer::{Fill, names};
use crate::problem::{Problem, ProblemKind, Result, bail};
use crate::record::{Anchors, Assembler, LeftOut, Role, Schema, Value, assemble};
use crate::stated::{Stated, Statement, Topic};
use crate::words::{decode, printable};

pub(super) const NO_RECORDS: &str = "no records: found no Sudoku grid in this text";

pub(super) struct Extractor<'e, 'a> {
    pub inference: &'e mut Inference,
    pub assembler: &'e mut Assembler<'a>,
    pub lists: Lists,
    /// How many remarks of the batch have been read.
    pub remarks_read: usize,
    /// For each shape, whether a record has had it.
    is_met: Vec<bool>,
    /// The name of the last record and what it states, since the next one's is most often the same.
    last_name: (Vec<u8>, Stated),
    /// The last record that others could follow in a run, and its place.
    last_record: Option<(Model, PlaceId)>,
    pub sharing: Option<Sharing<'e>>,
}

/// The frame whose members are being read.
#[derive(Clone, Copy)]
pub(super) struct Around<'t> {
    pub frame: Node<'t>,
    pub place: PlaceId,
    /// Whether it is code, or a value in code without records. There `rules`, `type` and `count` may be anything.
    pub is_code: bool,
    /// Whether it is part of a value without grids that stands in a list, as a row of another table is.
    pub is_in_row: bool,
}

/// Reads a sample, to learn what it leaves out and which variants it states. Errors are dropped here, since they
/// come again when the whole document is read.
pub(super) fn try_on(sample: &Tree, schema: &Schema, inference: &mut Inference) -> LeftOut {
    let mut left_out = LeftOut::default();
    let read = |assembler: &mut Assembler<'_>| {
        let mut extractor = Extractor::new(inference, None, assembler);
        extractor.read(sample).ok();
        extractor.lists.packs.end(extractor.assembler);
        left_out = std::mem::take(assembler.left_out());
    };
    assemble(schema, read, &mut |_| {});
    left_out
}

impl Consumer for Extractor<'_, '_> {
    fn take(&mut self, tree: &Tree) -> Result<bool> {
        self.inference.examine(tree)?;
        self.read(tree)?;
        Ok(self.assembler.is_wanted())
    }

    fn follow(&mut self, tree: &Tree, period: Period, source: &mut Source<'_>) -> Result<u64> {
        let (node, paths) = (tree.node(period.item), &self.inference.paths);
        if let Some((model, place)) =
            self.last_record.filter(|(model, _)| model.anchors.record == node.anchor())
            && self.lists.allows_run(place)
            && let Place { holds: Holds::Records(shape), is_shared: false, has_keys_as_ids: false, .. } =
                paths[place]
            && let Some(text) = source.since(period.offset)
            && let Some(template) = Template::learn(node, &paths.shapes[shape], text, period.offset)
        {
            let model = Model { stated: model.stated | self.lists.packs.stated().of_pack(), ..model };
            let has_solutions = template.has(Role::Solution);
            let run = Run { template, model, lines: period.lines, items: u64::from(node.inside) + 1 };
            let count = run.follow(source, self.sharing.as_mut(), self.assembler)?;
            self.lists.count_run(place, count, has_solutions);
            return Ok(count);
        }
        Ok(0)
    }
}

impl<'e, 'a> Extractor<'e, 'a> {
    pub fn new(
        inference: &'e mut Inference,
        record_log: Option<RecordLog>,
        assembler: &'e mut Assembler<'a>,
    ) -> Self {
        Extractor {
            inference,
            assembler,
            lists: Lists::new(record_log),
            remarks_read: 0,
            is_met: Vec::new(),
            last_name: Default::default(),
            last_record: None,
            sharing: None,
        }
    }

    fn read(&mut self, tree: &Tree) -> Result<()> {
        let frame = tree.root();
        self.remarks_read = 0;
        self.members(Around {
            frame,
            place: PlaceId::TOP,
            is_code: frame.frame() == Some(Frame::Block),
            is_in_row: false,
        })
    }

    /// `scanned` says whether the text was read to its end.
    pub fn finish(mut self, scanned: Result<()>) -> Result<()> {
        let Inference { paths, hints, list, .. } = &*self.inference;
        if scanned.is_err() {
            self.lists.abandon(self.assembler);
            return scanned;
        }
        self.lists.finish(paths, hints, self.assembler)?;
        self.assembler.left_out().record_paths = paths.of_records(|_| true);
        self.assembler.left_out().solved_paths = paths.of_records(|shape| shape.needs_solution);
        match list {
            _ if self.lists.packs.has_records() || paths.shapes.is_empty() => Ok(()),
            Some(name) => bail!(
                "{}: there is no key or list of grids called `{}`",
                hints.sought.flag(),
                printable(name)
            ),
            None => Err(Problem::new(ProblemKind::NoGrids, NO_RECORDS)),
        }
    }

    fn members(&mut self, around: Around<'_>) -> Result<()> {
        let mut members = around.frame.members();
        let has_pairs = self.inference.paths[around.place].holds == Holds::Pairs;
        let mut shape = None::<(usize, Arc<Shape>)>;
        while let Some(node) = members.next() {
            self.read_remarks(node.tree, node.index);
            let place = self.inference.paths.member(around.place, node.name(), false);
            match self.inference.paths[place].holds {
                Holds::Records(_) if node.is_partial() => {
                    bail!("line {}: a record is longer than the limit of 1 MiB", node.at.line)
                }
                Holds::Records(index) => {
                    if shape.as_ref().is_none_or(|(known, _)| *known != index) {
                        shape = Some((index, self.meet_shape(index)));
                    }
                    let solution = has_pairs.then(|| members.next());
                    if let Some((_, shape)) = &shape {
                        self.record(node, place, shape, solution, around)?;
                    }
                }
                Holds::Lists | Holds::Pairs => self.list(node, place, around)?,
                Holds::Nothing => self.other(node, place, around)?,
                // Whoever names a variable means to pass over the others.
                Holds::OtherGrids
                    if self.is_left_unpaired(node)
                        || !(around.is_code || self.reads_apart() || self.is_in_variable(node)) =>
                {
                    let (name, ignored) = (&self.inference.paths[place].name, &self.inference.hints.ignored);
                    self.assembler.left_out().add_grids(name, ignored);
                }
                Holds::OtherGrids | Holds::Ignored => {
                    self.assembler.leave_out(&self.inference.paths[place].name, b"")
                }
            }
            if self.inference.paths[place].holds == Holds::Ignored {
                self.remarks_read += node.tree.remarks[self.remarks_read..]
                    .iter()
                    .take_while(|remark| remark.before < node.end())
                    .count();
            }
        }
        self.read_remarks(around.frame.tree, around.frame.end() - usize::from(around.place != PlaceId::TOP));
        Ok(())
    }

    fn is_in_variable(&self, node: Node<'_>) -> bool {
        node.tree.root().frame() == Some(Frame::Block)
    }

    /// Whether a value has a puzzle, in a document whose puzzles and solutions were paired by options. Those name two
    /// lists, and do not excuse a third.
    fn is_left_unpaired(&self, node: Node<'_>) -> bool {
        self.inference.hints.is_paired && node.all().any(|inner| self.look(inner) == Look::Grid(Fill::Open))
    }

    /// Whether options have said what to do with a list of solutions.
    fn reads_apart(&self) -> bool {
        let hints = &self.inference.hints;
        hints.sought == Role::Solution || hints.columns[Role::Solution] == Asked::Off
    }

    fn meet_shape(&mut self, index: usize) -> Arc<Shape> {
        let shape = Arc::clone(&self.inference.paths.shapes[index]);
        self.is_met.resize(self.is_met.len().max(index + 1), false);
        if !std::mem::replace(&mut self.is_met[index], true) {
            self.assembler.left_out().add_columns(&shape.schema);
            // The sample has settled whether cages are lists or maps.
            let cages = shape.schema.binding(Role::Cages).filter(|cages| cages.is_certain());
            if let Some(cages) =
                cages.filter(|_| shape.schema.cages.is_map != self.assembler.schema().cages.is_map)
            {
                self.assembler
                    .report(Gap::Rules(gap::Source::Field(cages.name.clone()), Statement::CAGES.unchecked));
            }
        }
        shape
    }

    fn look(&self, node: Node<'_>) -> Look {
        Look::of_node(node, self.inference.spelling, self.inference.hints.is_any_size)
    }

    /// Reads a value in a place that holds records. `solution` is the next value, where they come in pairs.
    #[inline]
    fn record(
        &mut self,
        node: Node<'_>,
        place: PlaceId,
        shape: &Shape,
        solution: Option<Option<Node<'_>>>,
        around: Around<'_>,
    ) -> Result<()> {
        let mut picked = Picked::of(node, shape);
        if picked.get(Role::Puzzle).or(picked.get(Role::Cages)).is_none()
            && (around.is_code || shape.path_of(Role::Puzzle) == Some(&[Step::Index(0)]))
            && matches!(self.look(node), Look::Grid(_))
        {
            picked.take_as_puzzle();
        }
        let puzzle = picked.get(Role::Puzzle).or(picked.get(Role::Cages));
        if !self.is_record(node, puzzle, &self.inference.paths[place], around) {
            return self.other(node, place, Around { is_in_row: true, ..around });
        }
        let stated = self.stated_by_name(node);
        let (own, schema) = (&self.inference.paths[place], &shape.schema);
        let id = picked.id.filter(|id| id.kind != Kind::Null).map(Node::text);
        let id = id.as_deref().unwrap_or(if own.has_keys_as_ids { node.name() } else { b"" });
        // A repair can add a missing value only to JSON. There the record's own anchor stands in for the value's.
        let anchor =
            |role| picked.get(role).map_or(if node.is_json() { node.anchor() } else { 0 }, Node::anchor);
        let mut anchors = Anchors {
            record: node.anchor(),
            partner: 0,
            puzzle: puzzle.unwrap_or(node).anchor(),
            solution: anchor(Role::Solution),
            clues: anchor(Role::Clues),
        };
        // What has a name of its own, such as a section, may start far above its grid.
        let is_far = !node.is_json() && (node.is_key || shape.is_nested);
        let line = puzzle.filter(|_| is_far).unwrap_or(node).at.line;
        let below = solution.flatten().map(|below| (below, below.text()));
        if let Some((below, _)) = &below {
            anchors = anchors.paired_with(Anchors::grid(below.anchor()));
        }
        self.lists.admit(place, own, self.assembler)?;
        picked.prepare(self.assembler);
        let stored = match (solution, &below) {
            (_, Some((below, text))) => required(below.value(text)),
            (Some(None), _) => required(Value::MISSING),
            _ if shape.needs_solution => required(picked.value(Role::Solution)),
            _ => picked.value(Role::Solution),
        };
        if let Value::Missing(_) = stored {
            let fill = || Fill::of_text(&picked.value(Role::Puzzle).text(), schema.spelling);
            self.lists.count(place, schema.is_solution_alone, fill);
        }
        if solution.is_none() && !around.is_code {
            self.last_record = Some((Model { line, anchors, stated }, place));
        }
        let value = |role| if role == Role::Solution { stored } else { picked.value(role) };
        self.lists.add(place, Entry { line, anchors, id, stated, fields: b"" }, value, self.assembler)
    }

    /// Whether a value is a record, as others in its place are. Code uses one variable for many things, and passes other
    /// arguments beside grids.
    #[inline]
    fn is_record(&self, node: Node<'_>, puzzle: Option<Node<'_>>, place: &Place, around: Around<'_>) -> bool {
        let resembles_one = || match puzzle {
            Some(puzzle) if puzzle.index != node.index => !puzzle.is_expression(),
            _ if node.frame().is_some()
                && self.assembler.schema().stores(Role::Cages)
                && node.may_be_cage() =>
            {
                true
            }
            _ => match self.look(node) {
                Look::Prose => self.assembler.schema().puzzle().is_in_prose,
                look => look != Look::Other,
            },
        };
        match around.frame.frame() {
            _ if place.is_shared => resembles_one() || node.kind == Kind::Null || node.text().is_empty(),
            Some(Frame::Block) => {
                (place.is_numbered && node.is_key && !node.is_expression())
                    || (place.has_only_grids && node.kind == Kind::Text)
                    || resembles_one()
            }
            Some(Frame::Arguments | Frame::Aside) if !self.inference.paths[around.place].is_plural => {
                (!node.is_expression() && node.kind != Kind::Number) || resembles_one()
            }
            // Neither `...others` nor the nothing after YAML's last `---` is a record.
            _ if node.kind == Kind::Word => !node.text().starts_with(b"..."),
            _ => {
                around.place != PlaceId::TOP
                    || node.is_named()
                    || !node.text().is_empty()
                    || node.frame().is_none()
            }
        }
    }

    /// What the name of a record states, as `diagonal_puzzles` does for each of its rows.
    #[inline]
    fn stated_by_name(&mut self, node: Node<'_>) -> Stated {
        if !node.name().iter().any(u8::is_ascii_alphabetic) {
            return Stated::NOTHING;
        } else if node.name() != self.last_name.0 {
            let statement = statement_of_name(node.name(), self.assembler);
            let ignored = &self.inference.hints.ignored;
            self.last_name.1 = self.assembler.left_out().take_words(node.name(), statement, ignored);
            node.name().clone_into(&mut self.last_name.0);
        }
        self.last_name.1
    }

    /// Reads a value in a place that holds lists of records. A grid there is a record by itself.
    fn list(&mut self, node: Node<'_>, place: PlaceId, around: Around<'_>) -> Result<()> {
        let has_grids_inside = || {
            node.all().skip(1).any(|inner| matches!(self.look(inner), Look::Grid(Fill::Open | Fill::Solved)))
        };
        let is_grid = (node.frame().is_none() || (may_be_cells(node) && !has_grids_inside()))
            && matches!(self.look(node), Look::Grid(_));
        self.lists.admit(place, &self.inference.paths[place], self.assembler)?;
        if node.frame().is_some() && !is_grid {
            let is_code = node.frame() == Some(Frame::Block);
            return self.pack(Around { frame: node, place, is_code, is_in_row: false });
        }
        // A list may have a label beside its lists of records, and an element may be an empty list.
        let is_lost_list = (node.is_key || node.kind == Kind::Null)
            && !node.is_expression()
            && (!around.is_code || self.inference.paths[place].is_numbered);
        if !is_grid && !is_lost_list {
            return self.other(node, place, Around { is_in_row: true, ..around });
        }
        let (text, stated) = (node.text(), self.stated_by_name(node));
        let puzzle = if is_grid { node.value(&text) } else { Value::Unusable(NO_GRID, &text) };
        self.lists.count(place, false, || Fill::of_text(&text, self.inference.spelling));
        let entry =
            Entry { line: node.at.line, anchors: Anchors::grid(node.anchor()), stated, ..Entry::default() };
        self.lists.add(place, entry, only_puzzle(puzzle), self.assembler)
    }

    /// Reads a frame whose values may state rules for the records in it or, if it has none, for those around it.
    pub fn pack(&mut self, own @ Around { frame, place, .. }: Around<'_>) -> Result<()> {
        if !frame.is_resumed {
            let place = &self.inference.paths[place];
            let title = if place.holds != Holds::Nothing || frame.goes_on { frame.name() } else { b"" };
            self.lists.packs.enter(title, frame.is_named() && place.topic == Topic::Metadata, self.assembler);
        }
        self.members(own)?;
        if !frame.goes_on {
            self.lists.packs.leave(self.assembler);
        }
        if frame.inside == 0 && !frame.is_partial() && !own.is_code {
            self.lists.note_empty(place);
            if names::KNOWN.is_in(&decode(frame.name())) {
                self.lists.packs.note_empty_list();
            }
        }
        Ok(())
    }
}
