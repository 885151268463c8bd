//! The changes that make a copy of a document. It is scanned once more, and the audit's anchors say which nodes to cut or
//! to repair. All that stays keeps its bytes, so no number is rounded and no key moves.

use std::collections::BTreeSet;
use std::ops::Range;

use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::leftovers;
use super::repair::{Editor, within};
use crate::document::{Frame, Kind, Node, Tree, dotted};
use crate::format::copying::{Copying, Edits, Out, Part, WrongValue, changed, inseparable};
use crate::format::reader::Opened;
use crate::format::reading::ScannerSetup;
use crate::format::splice::{self, Change};
use crate::format::syntax::{self, Events};
use crate::layout::Syntax;
use crate::problem::Result;
use crate::record::cells;
use crate::source::Feed;
use crate::stated::Topic;
use crate::words::{decode, quoted};

/// A shorter list may well have the length of the records by chance, and gets no warning.
const LEAST_PARALLEL_LEN: usize = 2;
/// A map's further lists are not compared with its records.
const MAX_LISTS: usize = 1024;

pub fn copy(Opened { content, form, .. }: Opened<'_>, copying: &mut Copying<'_>, out: Out<'_>) -> Result<()> {
    let part = copying.parts[0];
    let ScannerSetup { syntax, spelling, shape } = part.reading.scanner.clone().ok_or_else(changed)?;
    let start = if content.file().is_some() { form.mark().len() as u64 } else { 0 };
    let file = content.into_file()?;
    let source = |range: Range<u64>| {
        let mut bytes = vec![0; (range.end - range.start) as usize];
        Ok(file.read_exact_at(&mut bytes, start + range.start).map(|()| bytes)?)
    };
    let editor = Editor { syntax, schema: &part.reading.schema, shape: shape.as_deref(), source: &source };
    let mut walk = Walk {
        editor,
        part,
        edits: Edits::new(part.selection),
        open: Vec::new(),
        changes: Vec::new(),
        emptied: Vec::new(),
        warnings: Vec::new(),
        notes: Vec::new(),
        cut_names: BTreeSet::new(),
        cut_keys: BTreeSet::new(),
    };
    let consumer = &mut |tree: &Tree| copying.watch.check().and_then(|()| walk.take(tree)).map(|()| true);
    let mut events = Events::new(syntax::top(syntax), spelling, Some(consumer));
    let scanned = syntax::scan(syntax, Box::new(file.reader(start)), &mut events);
    events.finish(scanned)?;
    walk.edits.finish()?;
    walk.changes.append(&mut walk.emptied);
    match syntax {
        _ if !part.selection.subset.is_for_use() => {}
        Syntax::Sql | Syntax::Mysql => leftovers::ensure_no_references(file.reader(start), &walk.cut_names)?,
        _ => {
            leftovers::ensure_unused(file.reader(start), &walk.cut_names)?;
            leftovers::ensure_unread(file.reader(start), &walk.cut_keys)?;
        }
    }
    copying.warnings.append(&mut walk.warnings);
    copying.notes.append(&mut walk.notes);
    out.write_all(&form.encode(form.mark()))?;
    splice::write(Feed::stream(file.reader(start)), walk.changes, form, copying.watch, out)
}

/// A frame, as far as it has been read.
#[derive(Default)]
struct List {
    /// The keys that lead to it, with dots between them.
    name: String,
    is_block: bool,
    /// A hash of its keys in order, which for a list tells its length.
    keys: u64,
    len: usize,
    /// Whether each member is cut, up to the last that is.
    are_cut: Vec<bool>,
    /// The records that are its direct members.
    own_records: usize,
    /// The records at any depth in it, and how many of those are kept.
    records: u64,
    kept: u64,
    /// How to cut each member, if the list has a value for each record of another.
    members: Option<Vec<Change>>,
    /// The lists under its keys, and the counts that it states.
    inner: Vec<List>,
    counts: Vec<StatedCount>,
}

/// A number of records that the document states, and that a copy must bring up to date.
struct StatedCount {
    range: Range<u64>,
    text: Vec<u8>,
    count: u64,
}

struct Walk<'a> {
    editor: Editor<'a>,
    part: Part<'a>,
    edits: Edits<'a>,
    /// The frames that go on in the next batch, the innermost first.
    open: Vec<List>,
    changes: Vec<Change>,
    /// The cuts of whole statements. They are kept apart, so that the last changes are those of the last rows.
    emptied: Vec<Change>,
    warnings: Vec<String>,
    notes: Vec<String>,
    /// The tables of a SQL dump that lose rows, or the variables of a program that are cut.
    cut_names: BTreeSet<Vec<u8>>,
    /// The keys that are cut out of a program's maps.
    cut_keys: BTreeSet<Vec<u8>>,
}

impl Walk<'_> {
    fn take(&mut self, tree: &Tree) -> Result<()> {
        self.frame(tree.root(), "")?;
        for statement in &tree.statements {
            let mut cuts =
                self.changes.iter().rev().take_while(|change| change.range.end > statement.members.start);
            let is_emptied = cuts.any(|cut| cut.range == statement.members && cut.is_cut());
            if is_emptied {
                self.emptied.push(Change::cut(statement.whole.clone(), b';'));
            }
        }
        Ok(())
    }

    /// `outer` is the name of the frame around it. It gives the frame back once that has ended.
    fn frame(&mut self, frame: Node<'_>, outer: &str) -> Result<Option<List>> {
        let mut own = self.open.pop_if(|_| frame.is_resumed).unwrap_or_else(|| self.begin(frame, outer));
        let mut follows_cut = false;
        for member in frame.members() {
            if !member.is_resumed {
                own.len += 1;
                own.keys = xxh3_64_with_seed(member.name(), own.keys);
                if let Some(members) = &mut own.members {
                    members.push(cut(member, frame));
                }
            }
            let edit = self.edits.at(member.anchor())?;
            own.own_records += usize::from(edit.is_record);
            own.records += u64::from(edit.is_record);
            own.kept += u64::from(edit.is_record && !edit.is_cut);
            if edit.is_cut {
                own.are_cut.resize(own.len - 1, false);
                own.are_cut.push(true);
                self.cut(member, frame, follows_cut, edit.record)?;
            } else if edit.is_marked {
                self.repair(member, edit.is_record, edit.wrong_values)?;
            } else {
                self.other(member, &mut own)?;
            }
            follows_cut = edit.is_cut;
        }
        if frame.goes_on {
            self.open.push(own);
            return Ok(None);
        }
        let left = own.len - own.are_cut.iter().filter(|&&is_cut| is_cut).count();
        if left < own.len {
            self.changes.extend(leftovers::to_keep_type(&self.editor, frame, left)?);
        }
        self.end(&mut own);
        Ok(Some(own))
    }

    fn begin(&self, frame: Node<'_>, outer: &str) -> List {
        let name = dotted(outer, frame.name());
        let is_parallel = frame.is_named() && self.part.reading.left_out.parallel_lists.contains(&name);
        List {
            name,
            is_block: frame.frame() == Some(Frame::Block),
            members: is_parallel.then(Vec::new),
            ..List::default()
        }
    }

    fn cut(&mut self, node: Node<'_>, frame: Node<'_>, follows_cut: bool, record: u64) -> Result<()> {
        if !node.at.is_known() {
            return Err(inseparable(record));
        } else if self.editor.syntax == Syntax::Xml && frame.index == 0 {
            // The root stays, so that the copy is still XML.
            self.changes.extend(node.members().map(|member| cut(member, node)));
            if node.frame().is_none() {
                self.changes.push(Change::replace(node.at.value(), Vec::new()));
            }
            return Ok(());
        }
        let is_sql = matches!(self.editor.syntax, Syntax::Sql | Syntax::Mysql);
        let is_statement = matches!(self.editor.syntax, Syntax::Code | Syntax::Python)
            && frame.frame() == Some(Frame::Block);
        if (is_sql || (is_statement && node.is_key)) && !self.cut_names.contains(node.name()) {
            self.cut_names.insert(node.name().to_vec());
        }
        if is_statement {
            leftovers::ensure_harmless_statement(&self.editor, node, frame, record)?;
        } else if self.editor.syntax == Syntax::Code && node.is_key && node.name()[0].is_ascii_alphabetic() {
            self.cut_keys.insert(node.name().to_vec());
        }
        match self.changes.last_mut().filter(|_| follows_cut && is_sql) {
            // The rows of one statement become one cut, so that an emptied statement shows.
            Some(last)
                if node.at.start - last.range.end <= splice::WIDEST_GAP
                    && (self.editor.source)(last.range.end..node.at.start)?.trim_ascii() == b"," =>
            {
                last.range.end = node.at.end
            }
            _ => self.changes.push(cut(node, frame)),
        }
        Ok(())
    }

    /// Repairs a record that is kept, or a solution that stands apart from one. `own` are the wrong values that have its anchor.
    fn repair(&mut self, holder: Node<'_>, is_record: bool, own: Vec<WrongValue>) -> Result<()> {
        let mut all: Vec<_> = own.into_iter().map(|wrong| ((!is_record).then_some(holder), wrong)).collect();
        while let Some(anchor) =
            self.edits.next_anchor().filter(|&next| next <= holder.anchor() + u64::from(holder.inside))
        {
            let value = holder.tree.node(holder.index + (anchor - holder.anchor()) as usize);
            all.extend(self.edits.at(anchor)?.wrong_values.into_iter().map(|wrong| (Some(value), wrong)));
        }
        for (value, WrongValue { role, record, repair }) in all {
            let changes = self.editor.repair(holder, value, role, &repair)?;
            self.changes.extend(changes.ok_or_else(|| self.part.cannot_repair(record, role))?);
        }
        Ok(())
    }

    /// Reads a member that is no record, and may have some in it.
    fn other(&mut self, member: Node<'_>, own: &mut List) -> Result<()> {
        let list = match member.kind {
            Kind::Frame(_) => self.frame(member, &own.name)?,
            Kind::Cells => Some(cells_as_list(member, self.begin(member, &own.name))),
            _ if member.is_named() && member.at.is_known() => {
                let text = member.text();
                // In a program, a `total` may count anything.
                let is_code = matches!(self.editor.syntax, Syntax::Code | Syntax::Python) && own.is_block;
                if let Some(count) = cells::whole_number(text.trim_ascii())
                    && let Topic::Count { is_sure } = Topic::of(&decode(member.name()))
                    && (is_sure || !is_code)
                {
                    let text = text.trim_ascii().to_vec();
                    own.counts.push(StatedCount { range: member.at.value(), text, count });
                }
                None
            }
            _ => None,
        };
        let Some(mut list) = list else { return Ok(()) };
        own.records += list.records;
        own.kept += list.kept;
        if list.records == 0 && Topic::of(&list.name) == Topic::Metadata {
            own.counts.append(&mut list.counts);
        }
        if member.is_named() {
            let inner = std::mem::take(&mut list.inner);
            own.inner.extend(inner.into_iter().chain([list]).take(MAX_LISTS.saturating_sub(own.inner.len())));
        }
        Ok(())
    }

    /// Renews the counts of a frame that has ended, and keeps the lists in it in step with its records.
    fn end(&mut self, own: &mut List) {
        let is_stale = |stated: &&StatedCount| stated.count == own.records && own.kept < own.records;
        for StatedCount { range, text, .. } in own.counts.iter().filter(is_stale) {
            let fraction = if text.ends_with(b".0") { ".0" } else { "" };
            let written = (self.editor.source)(range.clone());
            let new = format!("{}{fraction}", own.kept).into_bytes();
            self.changes.extend(written.ok().and_then(|written| within(range.start, &written, text, &new)));
        }
        let (records, mut others): (Vec<List>, _) =
            own.inner.drain(..).partition(|list| list.own_records > 0);
        others.retain_mut(|side| side.records == 0 && !self.link(side, &records));
        own.inner = records.into_iter().chain(others).collect();
    }

    /// Says whether some list of records has the length and the keys of `side`. If records are cut from it, the same
    /// members are cut from `side`, or else a warning says that it stays whole.
    fn link(&mut self, side: &mut List, records: &[List]) -> bool {
        let is_alike = |list: &&List| {
            list.len == side.len && (list.keys == side.keys || self.editor.syntax == Syntax::Xml)
        };
        let alike: Vec<&List> = records.iter().filter(is_alike).collect();
        let last = |list: &List| list.name.rsplit('.').next().unwrap_or_default().to_lowercase();
        if alike.iter().all(|list| list.are_cut.is_empty())
            || last(side) == "columns"
            || side.are_cut.contains(&true)
        {
            return !alike.is_empty();
        }
        let is_named = |list: &&List| alike.len() == 1 || side.name.to_lowercase().contains(&last(list));
        match (&alike.iter().copied().filter(is_named).collect::<Vec<_>>()[..], side.members.take()) {
            ([main], Some(members)) => {
                let cuts = members.into_iter().zip(&main.are_cut).filter(|(_, is_cut)| **is_cut);
                self.changes.extend(cuts.map(|(cut, _)| cut));
                self.notes.push(format!(
                    "{}: {} has an item for each record, so the copy drops those of the dropped records; `parallel-lists = []` in a layout keeps it whole",
                    self.part.origin,
                    quoted(side.name.as_bytes())
                ));
            }
            _ if side.len >= LEAST_PARALLEL_LEN => self.warnings.push(format!(
                "{}: {} is copied whole; if it has a value for each record, name it under `parallel-lists` in a layout",
                self.part.origin,
                quoted(side.name.as_bytes())
            )),
            _ => {}
        }
        true
    }
}

fn cut(node: Node<'_>, frame: Node<'_>) -> Change {
    Change::cut(node.at.start..node.at.end, if frame.frame() == Some(Frame::Block) { b';' } else { b',' })
}

fn cells_as_list(cells: Node<'_>, mut list: List) -> List {
    let text = cells.tree.get(cells.text);
    for cell in text[1..text.len() - 1].split(|&byte| byte == b',').map(<[u8]>::trim_ascii) {
        let start = cells.at.value_start + (cell.as_ptr().addr() - text.as_ptr().addr()) as u64;
        if let Some(members) = &mut list.members {
            members.push(Change::cut(start..start + cell.len() as u64, b','));
        }
        list.len += 1;
        list.keys = xxh3_64_with_seed(b"", list.keys);
    }
    list
}
