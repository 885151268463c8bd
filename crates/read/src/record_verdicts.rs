//! What becomes of each record, for the copies that are written after the audit.
//!
//! It takes a bit for each record, and a few words for each one of a document. Repairs wait in a file.

use std::io::{Read, Seek, SeekFrom, Write};
use std::ops::Range;
use std::sync::Mutex;

use sudoku_audit_core::{Grid, Size, Symbols};
use tempfile::SpooledTempFile;

use crate::lock::lock;
use crate::problem::Result;
use crate::record::{Anchors, Repair, Role};
use crate::temporary;

/// More bytes of repairs than this go to a temporary file.
const IN_MEMORY: usize = 4 << 20;
/// A repair is stored as its number of clues plus 1, and then the cells of its solution if that is wrong.
const CLUES_BYTES: usize = size_of::<u16>();

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Subset {
    Clean,
    Rejects,
    /// Every record, with the repairs. It takes the place of the input.
    InPlace,
    /// One part of a split, by its number from 0.
    Part(u8),
}

impl Subset {
    pub fn flag(self) -> &'static str {
        match self {
            Subset::Clean => "--clean",
            Subset::Rejects => "--rejects",
            Subset::InPlace => "--in-place",
            Subset::Part(_) => "split",
        }
    }

    /// Whether it is meant to be used in place of the input, so that it must pass an audit and not break a program.
    pub fn is_for_use(self) -> bool {
        matches!(self, Subset::Clean | Subset::Part(_))
    }
}

/// Something at an anchor of a document.
#[derive(Clone, Copy)]
pub struct Mark {
    pub anchor: u64,
    /// The record that it belongs to.
    pub ordinal: u64,
    pub what: Marked,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Marked {
    Record,
    Partner,
    /// A value that is repaired.
    Wrong(Role),
}

/// A record that is repaired.
#[derive(Clone, Copy)]
struct Repaired {
    ordinal: u64,
    /// Where its repair starts in the file of repairs.
    start: u64,
    /// The size of its right solution, if the stored one is wrong.
    size: Option<Size>,
    has_clues: bool,
}

/// An ordinal counts the records of all inputs, from 0.
pub struct RecordVerdicts {
    /// A bit for each ordinal, up to the last that is set.
    rejected: Vec<u64>,
    /// The part of each ordinal, if the records are split.
    pub parts: Vec<u8>,
    repaired: Vec<Repaired>,
    repairs: Mutex<SpooledTempFile>,
    repairs_len: u64,
    /// The marks of each input lie together, sorted by their anchors.
    marks: Vec<Mark>,
}

impl RecordVerdicts {
    pub fn new() -> RecordVerdicts {
        RecordVerdicts {
            rejected: Vec::new(),
            parts: Vec::new(),
            repaired: Vec::new(),
            repairs: Mutex::new(SpooledTempFile::new(IN_MEMORY)),
            repairs_len: 0,
            marks: Vec::new(),
        }
    }

    pub fn reject(&mut self, ordinal: u64) {
        let word = (ordinal / 64) as usize;
        self.rejected.resize(self.rejected.len().max(word + 1), 0);
        self.rejected[word] |= 1 << (ordinal % 64);
    }

    #[inline]
    pub fn is_rejected(&self, ordinal: u64) -> bool {
        self.rejected.get((ordinal / 64) as usize).is_some_and(|word| word >> (ordinal % 64) & 1 == 1)
    }

    /// Ordinals must rise.
    pub fn repair(&mut self, ordinal: u64, repair: &Repair) -> Result<()> {
        let cells = repair.solution.as_ref().map_or(&[][..], Grid::values);
        let bytes = [&repair.clues.map_or(0, |clues| clues + 1).to_le_bytes(), cells].concat();
        lock(&self.repairs).write_all(&bytes).map_err(temporary::explain)?;
        self.repaired.push(Repaired {
            ordinal,
            start: self.repairs_len,
            size: repair.solution.as_ref().map(Grid::size),
            has_clues: repair.clues.is_some(),
        });
        self.repairs_len += bytes.len() as u64;
        Ok(())
    }

    pub fn mark(&mut self, ordinal: u64, anchors: Anchors, repair: Option<&Repair>) {
        let mut add = |anchor, what| {
            if anchor > 0 {
                self.marks.push(Mark { anchor, ordinal, what });
            }
        };
        add(anchors.record, Marked::Record);
        add(anchors.partner, Marked::Partner);
        for (role, anchor) in [(Role::Solution, anchors.solution), (Role::Clues, anchors.clues)] {
            if repair.is_some_and(|repair| repair.changes(role)) {
                add(anchor, Marked::Wrong(role));
            }
        }
    }

    /// Sorts the marks of the input that has just ended. `first` is its first ordinal.
    pub fn end_input(&mut self, first: u64) {
        let start = self.marks.partition_point(|mark| mark.ordinal < first);
        self.marks[start..].sort_by_key(|mark| mark.anchor);
    }

    /// What a subset takes of the input that has these ordinals.
    pub fn select(&self, subset: Subset, ordinals: Range<u64>) -> Selection<'_> {
        Selection { record_verdicts: self, subset, first: ordinals.start, len: ordinals.end - ordinals.start }
    }
}

/// The records of one input, from 0, as one subset sees them.
#[derive(Clone, Copy)]
pub struct Selection<'a> {
    record_verdicts: &'a RecordVerdicts,
    pub subset: Subset,
    first: u64,
    /// All the input's records.
    pub len: u64,
}

impl<'a> Selection<'a> {
    #[inline]
    pub fn keeps(&self, record: u64) -> bool {
        let ordinal = self.first + record;
        match self.subset {
            Subset::Clean => !self.record_verdicts.is_rejected(ordinal),
            Subset::Rejects => self.record_verdicts.is_rejected(ordinal),
            Subset::InPlace => true,
            Subset::Part(part) => self.record_verdicts.parts.get(ordinal as usize) == Some(&part),
        }
    }

    pub fn kept(&self) -> u64 {
        (0..self.len).filter(|&record| self.keeps(record)).count() as u64
    }

    /// The runs of kept records among these.
    pub fn runs(self, records: Range<u64>) -> impl Iterator<Item = Range<u64>> + 'a {
        let Range { start: mut at, end } = records;
        std::iter::from_fn(move || {
            let start = (at..end).find(|&record| self.keeps(record))?;
            at = (start..end).find(|&record| !self.keeps(record)).unwrap_or(end);
            Some(start..at)
        })
    }

    fn repaired(&self, records: Range<u64>) -> &'a [Repaired] {
        let all = if self.subset == Subset::Rejects { &[] } else { &self.record_verdicts.repaired[..] };
        let [from, to] = [records.start, records.end]
            .map(|record| all.partition_point(|other| other.ordinal < self.first + record));
        &all[from..to]
    }

    /// Whether one of these records has the value of this role repaired.
    pub fn changes(&self, role: Role, records: Range<u64>) -> bool {
        self.repaired(records).iter().any(|repaired| match role {
            Role::Solution => repaired.size.is_some(),
            _ => role == Role::Clues && repaired.has_clues,
        })
    }

    /// The repairs among these records, in order.
    pub fn repairs(&self, records: Range<u64>) -> Result<Vec<(u64, Repair)>> {
        let all = self.repaired(records);
        let len = |own: &Repaired| CLUES_BYTES + own.size.map_or(0, Size::cells);
        let Some(&Repaired { start, .. }) = all.first() else { return Ok(Vec::new()) };
        let mut bytes = vec![0; all.iter().map(len).sum()];
        let mut file = lock(&self.record_verdicts.repairs);
        file.seek(SeekFrom::Start(start))
            .and_then(|_| file.read_exact(&mut bytes))
            .map_err(temporary::explain)?;
        let decode = |own: &Repaired| {
            let stored = &bytes[(own.start - start) as usize..][..len(own)];
            let solution = own
                .size
                .and_then(|size| Grid::from_bytes(&stored[CLUES_BYTES..], size, Symbols::Values).ok());
            let clues = u16::from_le_bytes([stored[0], stored[1]]).checked_sub(1);
            (own.ordinal - self.first, Repair { clues, solution })
        };
        Ok(all.iter().map(decode).collect())
    }

    pub fn repair(&self, record: u64) -> Result<Option<Repair>> {
        Ok(self.repairs(record..record + 1)?.pop().map(|(_, repair)| repair))
    }

    /// The marks of the input, by their anchors.
    pub fn marks(&self) -> &'a [Mark] {
        let marks = &self.record_verdicts.marks;
        let [from, to] =
            [self.first, self.first + self.len].map(|end| marks.partition_point(|mark| mark.ordinal < end));
        &marks[from..to]
    }

    /// The number of a mark's record.
    pub fn record_of(&self, mark: &Mark) -> u64 {
        mark.ordinal - self.first
    }
}
