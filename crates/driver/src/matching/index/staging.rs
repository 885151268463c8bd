//! The segments of an add, in a file of their own until all its inputs have been read.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::Seek;
use std::ops::{ControlFlow, Range};
use std::path::Path;
use std::sync::Arc;
use std::time::SystemTime;

use xxhash_rust::xxh3::Xxh3;

use super::segment;
use super::source::{Description, Source};
use crate::choices::Match;
use crate::engine::Merge;
use crate::format::Reading;
use crate::gap::Effect;
use crate::matching::comparable::{ensure_comparable, uncomparable};
use crate::matching::keys::{Family, Key, Keyed};
use crate::matching::strings::Strings;
use crate::problem::{Problem, Result, problem};
use crate::record::Extent;
use crate::results::finding::Origin;
use crate::words::counted;

/// What a record costs while its segment is sorted and written, with a short id.
const BYTES_FOR_EACH_RECORD: usize = 128;
/// Larger segments would take more memory, and keep fewer threads busy in a search.
const RECORDS_IN_A_SEGMENT: Range<usize> = 4096..2 << 20;
/// A segment ends early if its ids take more room than this for each record that it could hold.
const ID_BYTES_FOR_EACH_RECORD: usize = 16;

/// A source, and where its segments are in the staging file.
pub(super) struct StagedSource {
    pub source: Source,
    pub digest: String,
    pub bytes: Range<u64>,
}

pub(crate) struct Staging {
    pub(super) kind: Match,
    allows_gaps: bool,
    /// It has no name, so it goes however the process ends.
    pub(super) file: File,
    /// The name of the index, for messages.
    pub(super) name: String,
    pub(super) staged: Vec<StagedSource>,
    pub warnings: Vec<String>,
    capacity: usize,
    open: OpenSource,
    /// An error from ending a source. It waits here, since [`Merge::close`] cannot fail.
    pub(super) written: Result<()>,
}

#[derive(Default)]
struct OpenSource {
    origin: Origin,
    /// The keys that are in no segment yet.
    keys: Vec<Key>,
    ids: Strings,
    records: u64,
    failed: u64,
    digest: Xxh3,
    families: BTreeSet<Family>,
}

impl Staging {
    /// `folder` is that of the index, which is known to have room for such files.
    pub fn new(name: &str, folder: &Path, kind: Match, allows_gaps: bool, memory: usize) -> Result<Staging> {
        Ok(Staging {
            kind,
            allows_gaps,
            file: tempfile::tempfile_in(folder).map_err(|error| Problem::from(error).at(name))?,
            name: name.to_owned(),
            staged: Vec::new(),
            warnings: Vec::new(),
            capacity: (memory / BYTES_FOR_EACH_RECORD)
                .clamp(RECORDS_IN_A_SEGMENT.start, RECORDS_IN_A_SEGMENT.end),
            open: OpenSource::default(),
            written: Ok(()),
        })
    }

    /// Writes the open source's keys as a segment, and returns the offset at which it ends.
    fn write_segment(&mut self, description: &[u8]) -> Result<u64> {
        let OpenSource { keys, ids, .. } = &mut self.open;
        let written = segment::write(keys, ids, description, &mut self.file);
        keys.clear();
        *ids = Strings::default();
        written
            .and_then(|()| self.file.stream_position())
            .map_err(|error| Problem::from(error).at(&self.name))
    }

    fn end_source(&mut self, reading: &Reading) -> Result<()> {
        let Origin { path, member, table, .. } = self.open.origin.clone();
        let size = reading.schema.spelling.size.side();
        let is_classic = self.open.families.iter().eq([&(size, String::new())]);
        let description = Description {
            path,
            member,
            table,
            failed: self.open.failed,
            size,
            families: if is_classic { BTreeSet::new() } else { self.open.families.clone() },
            solved: reading.schema.seems_solved,
            added: humantime::format_rfc3339_seconds(SystemTime::now()).to_string(),
            digest: format!("{:032x}", self.open.digest.digest128()),
        };
        let start = self.staged.last().map_or(0, |last| last.bytes.end);
        let end = self.write_segment(&serde_json::to_vec(&description).map_err(std::io::Error::from)?)?;
        let source = description.source(self.open.records);
        self.staged.push(StagedSource { source, digest: description.digest, bytes: start..end });
        Ok(())
    }

    fn warn_of_no_records(&mut self, origin: &Origin) {
        self.warnings.push(format!("{origin}: it has no records to add"));
    }
}

impl Merge<Keyed> for Staging {
    fn open(&mut self, origin: &Arc<Origin>, reading: &Reading) -> Result<()> {
        self.open = OpenSource { origin: Origin::clone(origin), ..OpenSource::default() };
        self.written.clone().and(ensure_comparable(origin, reading, self.kind))
    }

    fn piece(
        &mut self,
        Keyed { keys, ids, families }: Keyed,
        _: Extent,
        _: Extent,
    ) -> Result<ControlFlow<()>> {
        self.open.families.extend(families);
        let mut bytes = Vec::with_capacity(size_of_val(&keys[..]));
        for (nth, &key) in keys.iter().enumerate() {
            if self.open.keys.len() == self.capacity
                || self.open.ids.bytes.len() > self.capacity * ID_BYTES_FOR_EACH_RECORD
            {
                self.write_segment(&[])?;
            }
            let open = &mut self.open;
            open.ids.set(open.keys.len(), ids.get(nth));
            open.keys.push(key);
            open.records += 1;
            open.failed += u64::from(key == Key::NONE);
            if key == Key::NONE && !self.allows_gaps {
                return Err(uncomparable(&open.origin, open.records, self.kind));
            }
            bytes.extend_from_slice(key.0.map(u64::to_le_bytes).as_flattened());
        }
        self.open.digest.update(&bytes);
        Ok(ControlFlow::Continue(()))
    }

    fn close(&mut self, reading: &Reading, is_complete: bool) {
        let origin = self.open.origin.clone();
        // A puzzle that the index lacks, or has under the wrong rules, would let its twins pass on every later night.
        for gap in reading.left_out.gaps.iter().filter(|gap| gap.hides_puzzles()) {
            match gap.effect() {
                Effect::Warning => self.warnings.push(format!("{origin}: {gap}")),
                Effect::Refusal => {
                    self.written = Err(problem!("{origin}: {gap}"));
                    return;
                }
            }
        }
        if self.open.failed > 0 {
            let count = counted(self.open.failed, "record");
            self.warnings.push(format!("{origin}: {count} could not be compared, and will match nothing"));
        }
        if self.open.records == 0 {
            self.warn_of_no_records(&origin);
        } else if is_complete {
            self.written = self.end_source(reading);
        }
    }

    fn empty(&mut self, origin: &Origin) {
        self.warn_of_no_records(origin);
    }
}
