//! Findings that are known already. An entry is a code and a record's content, never its place.

use std::collections::HashMap;
use std::io::{self, BufRead, Read, Write};
use std::ops::Range;
use std::path::Path;

use sudoku_audit_core::{Grid, Solver};
use xxhash_rust::xxh3::xxh3_128_with_seed;

use crate::choices::Match;
use crate::problem::{Result, bail, problem};
use crate::record::cells;
use crate::results::code::{Code, PerCode};
use crate::results::finding::Finding;
use crate::words::{printable, push_json_text};

const TITLE: &str = "sudoku-audit baseline";
const VERSION: u32 = 1;
/// No more of the first line is read, since a file that is no baseline may have no line end.
const LONGEST_TITLE: u64 = 256;
/// The bytes of an entry for a 9×9 grid.
const USUAL_LINE: u64 = 93;
/// The most entries to reserve room for. A huge file may be no baseline at all.
const MOST_RESERVED: u64 = 1 << 22;

/// A baseline that was read. Like a duplicate, an entry is known by 128 bits of XXH3.
pub(crate) struct Baseline {
    /// How often each entry occurs, less what has been claimed.
    counts: ByDigest<u64>,
    unclaimed: PerCode<u64>,
    writer: EntryWriter,
}

impl Baseline {
    pub fn read(path: &Path, matching: Option<Match>) -> Result<Baseline> {
        let mut baseline = Baseline {
            counts: ByDigest::default(),
            unclaimed: PerCode::default(),
            writer: EntryWriter::new(matching),
        };
        baseline.load(path).map_err(|problem| problem.at(format_args!("--baseline {}", path.display())))?;
        Ok(baseline)
    }

    fn load(&mut self, path: &Path) -> Result<()> {
        if !path.exists() {
            bail!("the file does not exist; a run with --write-baseline creates it");
        }
        let file = std::fs::File::open(path)?;
        // The number is only a guess, so it does no harm if the room cannot be had.
        let entries = (file.metadata()?.len() / USUAL_LINE).min(MOST_RESERVED);
        self.counts.try_reserve(entries as usize).ok();
        self.parse(io::BufReader::new(file))
    }

    fn parse(&mut self, mut text: impl BufRead) -> Result<()> {
        let mut first = Vec::new();
        text.by_ref().take(LONGEST_TITLE).read_until(b'\n', &mut first)?;
        let version = cells::trim(&first).strip_prefix(TITLE.as_bytes()).map(<[u8]>::trim_ascii);
        match version.and_then(cells::whole_number) {
            Some(version) if version == u64::from(VERSION) => {}
            Some(version) => {
                bail!("this baseline has version {version}, and this release reads only version {VERSION}")
            }
            None => {
                bail!("this is not a baseline, which starts `{TITLE} {VERSION}`; --write-baseline makes one")
            }
        }
        let mut line = String::new();
        for number in 2u64.. {
            line.clear();
            if text.read_line(&mut line)? == 0 {
                break;
            }
            if line.trim().is_empty() || line.starts_with('#') {
                continue;
            }
            let Some(Entry { code, content, count }) = Entry::parse(&line) else {
                bail!("line {number}: expected a code, the content and a count, with tabs between them");
            };
            let code = code
                .parse::<Code>()
                .map_err(|why| problem!("line {number}: {}", printable(&why.to_string())))?;
            *self.counts.entry(digest(code, content.as_bytes())).or_default() += u64::from(count);
            self.unclaimed[code] += u64::from(count);
        }
        Ok(())
    }

    /// Uses up one occurrence of the finding's entry, if one is left.
    pub fn claim(&mut self, finding: &Finding) -> bool {
        let count = self.counts.get_mut(&digest(finding.code, self.writer.content_of(finding)));
        let Some(count @ 1..) = count else { return false };
        *count -= 1;
        self.unclaimed[finding.code] -= 1;
        true
    }

    /// The occurrences of a code that nothing has claimed.
    pub fn unclaimed(&self, code: Code) -> u64 {
        self.unclaimed[code]
    }
}

/// One line of a baseline.
struct Entry<'a> {
    code: &'a str,
    content: &'a str,
    count: u32,
}

impl Entry<'_> {
    fn parse(line: &str) -> Option<Entry<'_>> {
        let (code, rest) = line.trim_end().split_once('\t')?;
        let (content, count) = rest.rsplit_once('\t')?;
        Some(Entry { code, content, count: count.parse().ok()? })
    }
}

/// Two words take less room in a table than a `u128` with its alignment.
type Digest = (u64, u64);
type ByDigest<T> = HashMap<Digest, T, foldhash::fast::RandomState>;

fn digest(code: Code, content: &[u8]) -> Digest {
    let hash = xxh3_128_with_seed(content, code as u64);
    (hash as u64, (hash >> 64) as u64)
}

/// A baseline that is being made.
pub(crate) struct NewBaseline {
    /// The content of every entry, one after another.
    contents: Vec<u8>,
    listed: PerCode<Vec<Listed>>,
    /// Where each entry is in its code's list.
    index: ByDigest<usize>,
    writer: EntryWriter,
}

struct Listed {
    /// The first bytes of the content, which settle nearly all comparisons without a look at the rest.
    start: u128,
    content: Range<usize>,
    count: u64,
}

impl NewBaseline {
    pub fn new(matching: Option<Match>) -> NewBaseline {
        NewBaseline {
            contents: Vec::new(),
            listed: PerCode::default(),
            index: ByDigest::default(),
            writer: EntryWriter::new(matching),
        }
    }

    pub fn add(&mut self, finding: &Finding) {
        let content = self.writer.content_of(finding);
        let listed = &mut self.listed[finding.code];
        let index = *self.index.entry(digest(finding.code, content)).or_insert_with(|| {
            let start = u128::from_be_bytes(std::array::from_fn(|at| content.get(at).copied().unwrap_or(0)));
            listed.push(Listed {
                start,
                content: self.contents.len()..self.contents.len() + content.len(),
                count: 0,
            });
            self.contents.extend_from_slice(content);
            listed.len() - 1
        });
        listed[index].count += 1;
    }

    /// Entries are sorted, so that two baselines can be compared line by line.
    pub fn write(mut self, out: &mut impl Write) -> io::Result<()> {
        writeln!(out, "{TITLE} {VERSION}")?;
        let mut codes: Vec<Code> = Code::all().collect();
        codes.sort_unstable_by_key(|code| code.name());
        for code in codes {
            let content = |listed: &Listed| &self.contents[listed.content.clone()];
            self.listed[code]
                .sort_unstable_by(|a, b| a.start.cmp(&b.start).then_with(|| content(a).cmp(content(b))));
            for listed in &self.listed[code] {
                let mut count = itoa::Buffer::new();
                let parts = [
                    code.name().as_bytes(),
                    b"\t",
                    content(listed),
                    b"\t",
                    count.format(listed.count).as_bytes(),
                    b"\n",
                ];
                parts.iter().try_for_each(|part| out.write_all(part))?;
            }
        }
        Ok(())
    }
}

/// Writes the content of a finding's entry, into a buffer that it reuses.
struct EntryWriter {
    matching: Option<Match>,
    content: Vec<u8>,
}

impl EntryWriter {
    fn new(matching: Option<Match>) -> EntryWriter {
        EntryWriter { matching, content: Vec::new() }
    }

    fn content_of(&mut self, Finding { code, evidence, .. }: &Finding) -> &[u8] {
        let is_classic_duplicate = *code == Code::Duplicate && evidence.geometry.is_none();
        let class = match &evidence.grid {
            Some(grid) if is_classic_duplicate => self.class(grid),
            _ => None,
        };
        let puzzle = class.as_ref().or(evidence.grid.as_ref());
        self.content.clear();
        for grid in [puzzle, evidence.stored_solution.as_ref()].into_iter().flatten() {
            self.content.extend_from_slice(grid.as_bytes());
            self.content.push(b' ');
        }
        // Most killers have the same empty grid.
        if let Some(cages) = evidence.geometry.as_ref().and_then(|geometry| geometry.cages()) {
            self.content.extend(crate::record::cages::written(cages).bytes().chain([b' ']));
        }
        match &evidence.text {
            Some(text) => push_json_text(&mut self.content, text),
            None => drop(self.content.pop()),
        }
        &self.content
    }

    /// Reordering changes which of two twins is the duplicate, so the entry is what they share.
    fn class(&self, grid: &str) -> Option<String> {
        let grid: Grid = grid.parse().ok().filter(|grid: &Grid| grid.size().has_minlex())?;
        let shared = match self.matching? {
            Match::Exact => return None,
            Match::Equivalent => grid,
            Match::Solution => Solver::new().max_steps(u64::MAX).solve(&grid).solutions.into_iter().next()?,
        };
        Some(shared.minlex()?.to_string())
    }
}
