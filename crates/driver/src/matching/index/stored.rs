//! An index that is open for reading. Later adds do not change what it sees.

use std::fs::File;
use std::path::Path;

use super::header::Header;
use super::pages::damaged;
use super::segment::Segment;
use super::source::{Description, Source};
use crate::choices::{Match, name_of};
use crate::problem::{Problem, Result, bail};
use crate::watch::Watch;
use crate::words::{decode, printable_path};

/// An index up to this size is verified whole whenever it is opened, since that takes no time to speak of.
const SMALL: u64 = 32 << 20;

pub(crate) struct Index {
    pub(super) file: File,
    pub(super) header: Header,
    name: String,
    /// Each with the number of records before it.
    pub(super) segments: Vec<(u64, Segment)>,
    pub sources: Vec<(Source, Description)>,
    pub records: u64,
}

impl Index {
    pub fn is_at(path: &Path) -> bool {
        // Opening a pipe would take its bytes from the reader.
        path.is_file() && File::open(path).is_ok_and(|file| Header::is_at_start_of(&file))
    }

    pub fn open(path: &Path, watch: &Watch) -> Result<Index> {
        let name = printable_path(path);
        if path.exists() && !path.is_file() {
            bail!("{name}: an index must be a regular file");
        }
        let index = Index::of(File::open(path).map_err(|error| Problem::from(error).at(&name))?, &name)?;
        if index.bytes() <= SMALL {
            index.verify(watch)?;
        }
        Ok(index)
    }

    pub(super) fn of(file: File, name: &str) -> Result<Index> {
        let header = Header::read(&file).map_err(|problem| problem.at(name))?;
        let name = name.to_owned();
        let mut index = Index { file, header, name, segments: Vec::new(), sources: Vec::new(), records: 0 };
        index.list_segments().map_err(|problem| index.blame(problem))?;
        Ok(index)
    }

    fn list_segments(&mut self) -> Result<()> {
        if self.file.metadata()?.len() < self.header.len {
            return Err(damaged("it is cut short"));
        }
        let mut start = Header::LEN;
        let mut in_source = 0;
        while start < self.header.len {
            let (segment, description) = Segment::read(&self.file, start, self.header.len)?;
            self.segments.push((self.records + in_source, segment));
            start = segment.pages.end();
            in_source += segment.records;
            if !description.is_empty() {
                let description: Description = serde_json::from_str(&decode(&description))
                    .map_err(|_| damaged("a source has no description"))?;
                self.sources.push((description.source(in_source), description));
                self.records += std::mem::take(&mut in_source);
            }
        }
        if in_source > 0 { Err(damaged("it ends within a source")) } else { Ok(()) }
    }

    pub fn kind(&self) -> Match {
        self.header.kind
    }

    pub fn bytes(&self) -> u64 {
        self.header.len
    }

    pub fn ensure_kind(&self, asked: Match) -> Result<()> {
        let (own, asked) = (name_of(self.kind()), name_of(asked));
        if own != asked {
            bail!("{}: the index is for --match {own}, and cannot be used with --match {asked}", self.name);
        }
        Ok(())
    }

    /// Reads every page.
    pub fn verify(&self, watch: &Watch) -> Result<()> {
        self.segments.iter().try_for_each(|(_, segment)| {
            watch.check()?;
            segment.pages.verify(&self.file).map_err(|problem| self.blame(problem))
        })
    }

    /// Records count from 0, through all sources.
    pub fn id(&self, record: u64) -> Result<Option<String>> {
        let (first, segment) =
            self.segments[self.segments.partition_point(|&(first, _)| first <= record) - 1];
        segment.id(record - first, &self.file).map_err(|problem| self.blame(problem))
    }

    pub(super) fn blame(&self, problem: Problem) -> Problem {
        problem.at(&self.name)
    }
}
