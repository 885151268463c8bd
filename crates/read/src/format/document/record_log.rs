//! Where the records of a document wait, since their solutions may follow in a list of their own.
//!
//! They are written to a log, which is in memory until it grows large. At the end it is read with two
//! cursors: one for the records in order, and one that fetches each its solution.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::io::{self, BufReader, BufWriter, Read, Seek, SeekFrom, Write};
use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use foldhash::HashMap;
use memchr::memmem::Finder;
use tempfile::SpooledTempFile;

use super::packs::Packs;
use crate::infer::apart::Part;
use crate::problem::{Result, bail};
use crate::record::{Anchors, Assembler, Position, Role, Value, cells};
use crate::source::SharedFile;
use crate::stated::Stated;
use crate::temporary;
use crate::words::{counted, quoted};

/// A longer log goes to a temporary file, and a shorter file is not worth a search for solutions.
const IN_MEMORY: usize = 4 << 20;
/// The bytes that are read or written at a time.
const BUFFER: usize = 128 << 10;
/// How the names of lists of solutions start, in lower case.
const SOLUTION_WORDS: [&str; 9] =
    ["sol", "answer", "label", "target", "output", "result", "pred", "expected", "want"];
/// How often the records may switch from one list to another. Each switch costs an extent in memory.
const MAX_TURNS: usize = 4_000_000;

/// All but the values of a record that is on its way to the assembler or the log.
#[derive(Clone, Copy, Default)]
pub(super) struct Entry<'a> {
    pub line: u64,
    pub anchors: Anchors,
    pub id: &'a [u8],
    pub stated: Stated,
    /// Its further fields with grids, as [`FurtherField`](crate::record::FurtherField) writes them.
    pub fields: &'a [u8],
}

impl Entry<'_> {
    #[inline]
    pub fn add<'v>(&self, value: impl Fn(Role) -> Value<'v>, assembler: &mut Assembler<'_>) {
        if !self.id.is_empty() {
            assembler.identify(self.id);
        }
        assembler.anchor(self.anchors);
        assembler.state(self.stated);
        assembler.add_fields(self.fields);
        assembler.record(Position::line(self.line), value);
    }
}

/// The values of a record that has only a puzzle.
pub(super) fn only_puzzle<'v>(puzzle: Value<'v>) -> impl Fn(Role) -> Value<'v> {
    move |role| if role == Role::Puzzle { puzzle } else { Value::MISSING }
}

/// A solution that a record must have, even where the input's other records need none.
#[inline]
pub(super) fn required(solution: Value<'_>) -> Value<'_> {
    match solution {
        Value::Missing(_) => Value::Unusable("the solution is missing", b""),
        Value::Null => Value::Unusable("the solution is null", b""),
        Value::Text(text) if cells::trim(text).is_empty() => Value::Unusable("the solution is empty", text),
        _ => solution,
    }
}

/// The records of one place.
#[derive(Clone, Copy)]
pub(super) struct List<'a> {
    /// The index of the place.
    pub index: usize,
    pub part: &'a Part,
}

pub(super) struct ListPair<'a> {
    pub puzzles: List<'a>,
    pub solutions: List<'a>,
}

impl ListPair<'_> {
    pub fn indices(&self) -> [usize; 2] {
        [self.puzzles.index, self.solutions.index]
    }
}

/// What stands before an entry's texts in the log.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
struct Header {
    line: u64,
    anchors: Anchors,
    list: u32,
    stated: Stated,
    /// The form of each role's value.
    forms: [u8; Role::COUNT],
    padding: u32,
    /// Where the id ends, then each role's text, and the further fields.
    ends: [u32; 2 + Role::COUNT],
}

/// The forms of a value. Each from `UNUSABLE` on stands for one reason.
const MISSING: u8 = 0;
const NULL: u8 = 1;
const TEXT: u8 = 2;
const NUMERAL: u8 = 3;
const UNUSABLE: u8 = 4;

pub(super) struct RecordLog {
    log: BufWriter<SpooledTempFile>,
    len: u64,
    /// Why some values can hold no grid.
    reasons: Vec<String>,
    /// The texts of the entry that is being written.
    texts: Vec<u8>,
    /// Where each list's entries without a solution lie.
    extents: Vec<VecDeque<Range<u64>>>,
    turns: usize,
}

impl RecordLog {
    /// A log, unless the content is a long file that names no solutions anywhere.
    pub fn if_needed(file: Option<&SharedFile>) -> Result<Option<RecordLog>> {
        if let Some(file) = file.filter(|file| file.len() > IN_MEMORY as u64)
            && !names_solutions(file)?
        {
            return Ok(None);
        }
        let log = BufWriter::with_capacity(BUFFER, SpooledTempFile::new(IN_MEMORY));

        Ok(Some(RecordLog {
            log,
            len: 0,
            reasons: Vec::new(),
            texts: Vec::new(),
            extents: Vec::new(),
            turns: 0,
        }))
    }

    pub(super) fn put<'v>(
        &mut self,
        list: usize,
        entry: &Entry<'_>,
        value: impl Fn(Role) -> Value<'v>,
    ) -> Result<()> {
        let &Entry { line, anchors, id, stated, fields } = entry;
        let mut header = Header { line, anchors, list: list as u32, stated, ..Header::default() };
        self.texts.clear();
        self.texts.extend_from_slice(id);
        for role in Role::all() {
            header.ends[role as usize] = self.texts.len() as u32;
            let (form, text) = match value(role) {
                Value::Null => (NULL, &[][..]),
                Value::Text(text) => (TEXT, text),
                Value::Numeral(text) => (NUMERAL, text),
                Value::Unusable(why, text) => (self.form_of(why), text),
                _ => continue,
            };
            header.forms[role as usize] = form;
            self.texts.extend_from_slice(text);
        }
        header.ends[Role::COUNT] = self.texts.len() as u32;
        header.ends[Role::COUNT + 1] = (self.texts.len() + fields.len()) as u32;
        let start = self.len;
        for part in
            [bytemuck::bytes_of(&header), &self.texts, fields].into_iter().filter(|part| !part.is_empty())
        {
            self.log.write_all(part).map_err(temporary::explain)?;
            self.len += part.len() as u64;
        }
        if header.forms[Role::Solution as usize] == MISSING {
            self.extend(list, start..self.len)
        } else {
            Ok(())
        }
    }

    /// The form that stands for a reason. Once all forms are taken, any new reason shares the last.
    fn form_of(&mut self, why: &str) -> u8 {
        let known = self.reasons.iter().position(|known| known == why);
        let nth = known.unwrap_or(self.reasons.len()).min(usize::from(u8::MAX - UNUSABLE));
        if nth == self.reasons.len() {
            self.reasons.push(why.to_owned());
        }
        UNUSABLE + nth as u8
    }

    fn extend(&mut self, list: usize, extent: Range<u64>) -> Result<()> {
        self.extents.resize_with(self.extents.len().max(list + 1), VecDeque::new);
        match self.extents[list].back_mut().filter(|last| last.end == extent.start) {
            Some(last) => last.end = extent.end,
            None if self.turns == MAX_TURNS => {
                bail!(
                    "the document switches between lists of grids more than {MAX_TURNS} times; store each puzzle and its solution in one record"
                )
            }
            None => {
                self.extents[list].push_back(extent);
                self.turns += 1;
            }
        }
        Ok(())
    }

    /// Passes on the records in order, and gives the puzzles of each pair their solutions. `lacking` has, in
    /// order, the lists of puzzles whose solutions count as missing.
    pub(super) fn release(
        mut self,
        pairs: &[ListPair<'_>],
        lacking: &[usize],
        packs: &mut Packs,
        assembler: &mut Assembler<'_>,
    ) -> Result<()> {
        let log =
            RefCell::new(self.log.into_inner().map_err(|error| temporary::explain(error.into_error()))?);
        let [mut records, mut solutions] = [(); 2].map(|()| LogCursor::new(&log, &self.reasons));
        let pair_of: HashMap<usize, _> =
            pairs.iter().flat_map(|pair| pair.indices().map(|list| (list, pair))).collect();
        let lists = pair_of.keys().fold(self.extents.len(), |len, list| len.max(list + 1));
        self.extents.resize_with(lists, VecDeque::new);
        // Where each solution has an extent of its own, puzzles and solutions take turns.
        let takes_turns = |&List { index, part }: &List<'_>| {
            part.records > 1 && self.extents[index].len() as u64 == part.records
        };
        let in_turns: Vec<usize> =
            pairs.iter().map(|pair| pair.solutions).filter(takes_turns).map(|list| list.index).collect();
        for nth in 0.. {
            if records.position == self.len || !assembler.is_wanted() {
                break;
            }
            records.read(records.position)?;
            let (list, mut entry) = (records.header.list as usize, records.entry());
            let mut solution = records.value(Role::Solution);
            match pair_of.get(&list).filter(|_| matches!(solution, Value::Missing(_))) {
                Some(pair) if pair.solutions.index == list => continue,
                Some(pair) => {
                    let left = &mut self.extents[pair.solutions.index];
                    let turn = in_turns.contains(&pair.solutions.index).then_some(records.position);
                    if solutions.find_partner(&entry, turn, left, pair)? {
                        entry.anchors = entry.anchors.paired_with(solutions.header.anchors);
                        solution = solutions.value(Role::Puzzle);
                    }
                    solution = required(solution);
                }
                None if lacking.binary_search(&list).is_ok() => solution = required(solution),
                None => {}
            }
            entry.stated |= packs.release(nth);
            entry.add(|role| if role == Role::Solution { solution } else { records.value(role) }, assembler);
        }
        let has_solutions_left = |pair: &ListPair<'_>| !self.extents[pair.solutions.index].is_empty();
        match pairs.iter().find(|pair| has_solutions_left(pair) && assembler.is_wanted()) {
            Some(pair) => unequal(pair),
            None => Ok(()),
        }
    }
}

fn unequal<T>(pair: &ListPair<'_>) -> Result<T> {
    let (puzzles, solutions) = (pair.puzzles.part, pair.solutions.part);
    let [first, second] = [puzzles, solutions].map(|part| quoted(part.name.as_bytes()));
    if puzzles.records == solutions.records {
        bail!("{first} and {second} cannot be paired, since their keys differ or are in a different order");
    }
    bail!(
        "unequal lengths: {first} has {} and {second} has {}; --solution-column none audits them as separate lists",
        counted(puzzles.records, "record"),
        solutions.records
    );
}

fn names_solutions(file: &SharedFile) -> Result<bool> {
    let (finders, mut block) = (SOLUTION_WORDS.map(Finder::new), Vec::new());
    let overlap = SOLUTION_WORDS.iter().map(|mark| mark.len()).max().unwrap_or(0);
    for start in (0..file.len()).step_by(BUFFER) {
        block.resize((file.len() - start).min((BUFFER + overlap) as u64) as usize, 0);
        file.read_exact_at(&mut block, start)?;
        // Most of a bank has no letter at all.
        let has_letters = block.iter().fold(0, |largest, &byte| byte.max(largest)) >= b'A';
        if has_letters {
            block.make_ascii_lowercase();
            if finders.iter().any(|finder| finder.find(&block).is_some()) {
                return Ok(true);
            }
        }
    }
    Ok(false)
}

/// The log from a position of its own.
struct LogReader<'a> {
    log: &'a RefCell<SpooledTempFile>,
    position: u64,
}

impl Read for LogReader<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let log = &mut *self.log.borrow_mut();
        log.seek(SeekFrom::Start(self.position))?;
        let count = log.read(buffer)?;
        self.position += count as u64;
        Ok(count)
    }
}

struct LogCursor<'a> {
    reader: BufReader<LogReader<'a>>,
    reasons: &'a [String],
    /// Where the entry ends that was read last.
    position: u64,
    header: Header,
    texts: Vec<u8>,
}

impl<'a> LogCursor<'a> {
    fn new(log: &'a RefCell<SpooledTempFile>, reasons: &'a [String]) -> LogCursor<'a> {
        let reader = BufReader::with_capacity(BUFFER, LogReader { log, position: 0 });
        LogCursor { reader, reasons, position: 0, header: Header::default(), texts: Vec::new() }
    }

    fn read(&mut self, start: u64) -> io::Result<()> {
        let buffered = self.reader.buffer().len();
        let gap = start.checked_sub(self.position).filter(|&gap| gap <= buffered as u64);
        io::BufRead::consume(&mut self.reader, gap.map_or(buffered, |gap| gap as usize));
        if gap.is_none() {
            self.reader.get_mut().position = start;
        }
        self.reader.read_exact(bytemuck::bytes_of_mut(&mut self.header))?;
        self.texts.resize(self.header.ends[1 + Role::COUNT] as usize, 0);
        self.position = start + (size_of::<Header>() + self.texts.len()) as u64;
        self.reader.read_exact(&mut self.texts)
    }

    #[inline]
    fn entry(&self) -> Entry<'_> {
        let Header { line, anchors, stated, ends, .. } = self.header;
        let (id, fields) = (&self.texts[..ends[0] as usize], &self.texts[ends[Role::COUNT] as usize..]);
        Entry { line, anchors, id, stated, fields }
    }

    #[inline]
    fn value(&self, role: Role) -> Value<'_> {
        let text = || {
            &self.texts
                [self.header.ends[role as usize] as usize..self.header.ends[role as usize + 1] as usize]
        };
        match self.header.forms[role as usize] {
            MISSING => Value::MISSING,
            NULL => Value::Null,
            TEXT => Value::Text(text()),
            NUMERAL => Value::Numeral(text()),
            form => Value::Unusable(&self.reasons[usize::from(form - UNUSABLE)], text()),
        }
    }

    /// Moves to the next of the solutions that are `left`, unless its key shows that it is a later puzzle's.
    /// Where puzzles and solutions take turns, `turn` is where this puzzle's would start.
    fn find_partner(
        &mut self,
        puzzle: &Entry<'_>,
        turn: Option<u64>,
        left: &mut VecDeque<Range<u64>>,
        pair: &ListPair<'_>,
    ) -> Result<bool> {
        let number = |id: &[u8]| id.iter().copied().filter(u8::is_ascii_digit).collect::<Vec<u8>>();
        let wanted = number(puzzle.id);
        let are_equally_long = pair.puzzles.part.records == pair.solutions.part.records;
        let Some(next) = left.front_mut() else {
            return if wanted.is_empty() && turn.is_none() { unequal(pair) } else { Ok(false) };
        };
        self.read(next.start)?;
        let found = number(self.entry().id);
        let has_keys = !wanted.is_empty() && !found.is_empty();
        match (has_keys && found != wanted, are_equally_long) {
            (true, true) => return unequal(pair),
            (true, false) => return Ok(false),
            // Without keys, only its position can show which puzzle of a longer list a solution belongs to.
            (false, false) if !has_keys && turn.is_none_or(|turn| next.start < turn) => return unequal(pair),
            (false, false) if !has_keys && turn != Some(next.start) => return Ok(false),
            (false, _) => next.start = self.position,
        }
        if next.is_empty() {
            left.pop_front();
        }
        Ok(true)
    }
}
