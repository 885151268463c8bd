//! Where the records of a document wait, since their solutions may follow in a list of their own.
//!
//! They are written to a log, which is in memory until it grows large. At the end it is read with two
//! cursors: one for the records in order, and one that fetches each its solution.

use std::cell::RefCell;
use std::collections::{HashMap, VecDeque};
use std::io::{self, BufReader, BufWriter, Read, Seek, SeekFrom, Write};
use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use memchr::memmem::Finder;
use tempfile::SpooledTempFile;

use super::packs::Packs;
use crate::infer::apart::Part;
use crate::problem::{Result, bail};
use crate::record::{Anchors, Assembler, PerRole, Position, Role, Value, cells};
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

/// A record of a document, on its way to the assembler or the shelf.
#[derive(Clone, Copy)]
pub(super) struct Entry<'a> {
    pub line: u64,
    pub anchors: Anchors,
    pub id: &'a [u8],
    pub values: PerRole<Value<'a>>,
    pub stated: Stated,
    /// Its further fields with grids, as [`FurtherField`](crate::record::FurtherField) writes them.
    pub fields: &'a [u8],
}

impl<'a> Entry<'a> {
    #[inline]
    pub fn new(line: u64, anchors: Anchors, id: &'a [u8], puzzle: Value<'a>) -> Entry<'a> {
        Entry {
            line,
            anchors,
            id,
            values: PerRole::from_fn(|role| if role == Role::Puzzle { puzzle } else { Value::MISSING }),
            stated: Stated::NOTHING,
            fields: b"",
        }
    }

    /// Gives it a solution that it must have, even where the input's other records need none.
    #[inline]
    pub fn require(&mut self, solution: Value<'a>) {
        self.values[Role::Solution] = match solution {
            Value::Missing(_) => Value::Unusable("the solution is missing", b""),
            Value::Null => Value::Unusable("the solution is null", b""),
            Value::Text(text) if cells::trim(text).is_empty() => {
                Value::Unusable("the solution is empty", text)
            }
            _ => solution,
        };
    }

    #[inline]
    pub(super) fn add(&self, assembler: &mut Assembler<'_>) {
        if !self.id.is_empty() {
            assembler.identify(self.id);
        }
        assembler.anchor(self.anchors);
        assembler.state(self.stated);
        assembler.add_fields(self.fields);
        assembler.record(Position::line(self.line), |role| self.values[role]);
    }
}

/// The records of one place.
#[derive(Clone, Copy)]
pub(super) struct List<'a> {
    /// That of the place.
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
    /// For each role's value, an index into the shelf's `forms`.
    forms: [u8; Role::COUNT],
    padding: u8,
    /// Of the id, of each role's text, and of the further fields.
    lengths: [u32; 2 + Role::COUNT],
}

/// A value without its text.
#[derive(PartialEq)]
enum ValueForm {
    Missing,
    Null,
    Text,
    Numeral,
    Unusable(String),
}

pub(super) struct Shelf {
    log: BufWriter<SpooledTempFile>,
    len: u64,
    /// Each form that has occurred. The first is that of a missing value, which most roles have.
    forms: Vec<ValueForm>,
    /// Where each list's entries without a solution lie.
    extents: Vec<VecDeque<Range<u64>>>,
    turns: usize,
}

impl Shelf {
    /// A shelf, unless the content is a long file that names no solutions anywhere.
    pub fn if_needed(file: Option<&SharedFile>) -> Result<Option<Shelf>> {
        if let Some(file) = file.filter(|file| file.len() > IN_MEMORY as u64)
            && !names_solutions(file)?
        {
            return Ok(None);
        }
        let log = BufWriter::with_capacity(BUFFER, SpooledTempFile::new(IN_MEMORY));
        let forms = vec![ValueForm::Missing, ValueForm::Null, ValueForm::Text, ValueForm::Numeral];
        Ok(Some(Shelf { log, len: 0, forms, extents: Vec::new(), turns: 0 }))
    }

    pub(super) fn put(
        &mut self,
        list: usize,
        &Entry { line, anchors, id, ref values, stated, fields }: &Entry<'_>,
    ) -> Result<()> {
        let (mut header, mut texts) = (
            Header { line, anchors, list: list as u32, stated, ..Header::default() },
            [&[][..]; 2 + Role::COUNT],
        );
        (texts[0], texts[1 + Role::COUNT]) = (id, fields);
        for (nth, role) in Role::all().enumerate() {
            let form;
            (form, texts[nth + 1]) = match values[role] {
                Value::Null => (ValueForm::Null, &[][..]),
                Value::Text(text) => (ValueForm::Text, text),
                Value::Numeral(text) => (ValueForm::Numeral, text),
                Value::Unusable(why, text) => (ValueForm::Unusable(why.to_owned()), text),
                _ => continue,
            };
            // Once the numbers are used up, a further reason takes the last one.
            let last = self.forms.len().checked_sub(1).filter(|&last| last == usize::from(u8::MAX));
            let known = self.forms.iter().position(|known| *known == form).or(last);
            header.forms[nth] = known.unwrap_or(self.forms.len()) as u8;
            self.forms.extend(known.is_none().then_some(form));
        }
        header.lengths.iter_mut().zip(&texts).for_each(|(len, text)| *len = text.len() as u32);
        let start = self.len;
        for part in [bytemuck::bytes_of(&header)].iter().chain(&texts).filter(|part| !part.is_empty()) {
            self.log.write_all(part).map_err(temporary::explain)?;
            self.len += part.len() as u64;
        }
        if matches!(values[Role::Solution], Value::Missing(_)) {
            self.extend(list, start..self.len)
        } else {
            Ok(())
        }
    }

    fn extend(&mut self, list: usize, extent: Range<u64>) -> Result<()> {
        self.extents.resize_with(self.extents.len().max(list + 1), VecDeque::new);
        match self.extents[list].back_mut().filter(|last| last.end == extent.start) {
            Some(last) => last.end = extent.end,
            None if self.turns == MAX_TURNS => {
                bail!(
                    "lists of grids take turns more than {MAX_TURNS} times; give each pair a record of its own"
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
        let [mut records, mut solutions] = [(); 2].map(|()| LogCursor::new(&log, &self.forms));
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
            match pair_of.get(&list).filter(|_| matches!(entry.values[Role::Solution], Value::Missing(_))) {
                Some(pair) if pair.solutions.index == list => continue,
                Some(pair) => {
                    let left = &mut self.extents[pair.solutions.index];
                    let turn = in_turns.contains(&pair.solutions.index).then_some(records.position);
                    let solution = solutions.partner(&entry, turn, left, pair)?;
                    entry.require(solution.map_or(Value::MISSING, |other| other.values[Role::Puzzle]));
                    entry.anchors =
                        solution.map_or(entry.anchors, |other| entry.anchors.paired_with(other.anchors));
                }
                None if lacking.binary_search(&list).is_ok() => entry.require(entry.values[Role::Solution]),
                None => {}
            }
            entry.stated |= packs.release(nth);
            entry.add(assembler);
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
        bail!("{first} and {second} have other keys, or have them in another order");
    }
    bail!(
        "unequal lengths: {first} has {} and {second} has {}; --solution-column none audits these separate lists apart",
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
        log.read(buffer).inspect(|&count| self.position += count as u64)
    }
}

struct LogCursor<'a> {
    reader: BufReader<LogReader<'a>>,
    forms: &'a [ValueForm],
    /// Where the entry ends that was read last.
    position: u64,
    header: Header,
    texts: Vec<u8>,
}

impl<'a> LogCursor<'a> {
    fn new(log: &'a RefCell<SpooledTempFile>, forms: &'a [ValueForm]) -> LogCursor<'a> {
        let reader = BufReader::with_capacity(BUFFER, LogReader { log, position: 0 });
        LogCursor { reader, forms, position: 0, header: Header::default(), texts: Vec::new() }
    }

    fn read(&mut self, start: u64) -> io::Result<()> {
        let buffered = self.reader.buffer().len();
        let gap = start.checked_sub(self.position).filter(|&gap| gap <= buffered as u64);
        io::BufRead::consume(&mut self.reader, gap.map_or(buffered, |gap| gap as usize));
        if gap.is_none() {
            self.reader.get_mut().position = start;
        }
        self.reader.read_exact(bytemuck::bytes_of_mut(&mut self.header))?;
        self.texts.resize(self.header.lengths.iter().sum::<u32>() as usize, 0);
        self.position = start + (size_of::<Header>() + self.texts.len()) as u64;
        self.reader.read_exact(&mut self.texts)
    }

    fn entry(&self) -> Entry<'_> {
        let mut rest = &self.texts[..];
        let mut texts = [&[][..]; 2 + Role::COUNT];
        for (text, &len) in texts.iter_mut().zip(&self.header.lengths).filter(|&(_, &len)| len > 0) {
            *text = rest.split_off(..len as usize).unwrap_or_default();
        }
        let value = |role: Role| {
            let text = texts[role as usize + 1];
            match &self.forms[usize::from(self.header.forms[role as usize])] {
                ValueForm::Missing => Value::MISSING,
                ValueForm::Null => Value::Null,
                ValueForm::Text => Value::Text(text),
                ValueForm::Numeral => Value::Numeral(text),
                ValueForm::Unusable(why) => Value::Unusable(why, text),
            }
        };
        Entry {
            line: self.header.line,
            anchors: self.header.anchors,
            id: texts[0],
            values: PerRole::from_fn(value),
            stated: self.header.stated,
            fields: texts[1 + Role::COUNT],
        }
    }

    /// Takes the next of the solutions that are `left`, unless its key shows that it is a later puzzle's.
    /// Where puzzles and solutions take turns, `turn` is where this puzzle's would start.
    fn partner(
        &mut self,
        puzzle: &Entry<'_>,
        turn: Option<u64>,
        left: &mut VecDeque<Range<u64>>,
        pair: &ListPair<'_>,
    ) -> Result<Option<Entry<'_>>> {
        let number = |id: &[u8]| id.iter().copied().filter(u8::is_ascii_digit).collect::<Vec<u8>>();
        let (wanted, are_equally_long) =
            (number(puzzle.id), pair.puzzles.part.records == pair.solutions.part.records);
        let Some(next) = left.front_mut() else {
            return if wanted.is_empty() && turn.is_none() { unequal(pair) } else { Ok(None) };
        };
        self.read(next.start)?;
        let found = number(self.entry().id);
        let has_keys = !wanted.is_empty() && !found.is_empty();
        match (has_keys && found != wanted, are_equally_long) {
            (true, true) => return unequal(pair),
            (true, false) => return Ok(None),
            // Without keys, only its position can show which puzzle of a longer list a solution belongs to.
            (false, false) if !has_keys && turn.is_none_or(|turn| next.start < turn) => return unequal(pair),
            (false, false) if !has_keys && turn != Some(next.start) => return Ok(None),
            (false, _) => next.start = self.position,
        }
        if next.is_empty() {
            left.pop_front();
        }
        Ok(Some(self.entry()))
    }
}
