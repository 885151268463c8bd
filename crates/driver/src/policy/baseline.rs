//! Findings that are known already. An entry is a code and a record's content, never its place.

use std::borrow::Cow;
use std::collections::HashMap;
use std::io::{self, BufRead, Read, Write};
use std::path::Path;

use sudoku_audit_core::{Grid, Solver};

use crate::choices::Match;
use crate::code::{Code, PerCode};
use crate::finding::Finding;
use crate::problem::{Problem, Result, bail, problem};
use crate::record::cells;
use crate::words::printable;

const TITLE: &str = "sudoku-audit baseline";
const VERSION: u32 = 1;

pub(crate) struct Baseline {
    /// How often each content occurs.
    entries: PerCode<HashMap<Box<str>, u64>>,
    matching: Option<Match>,
}

impl Baseline {
    pub fn new(matching: Option<Match>) -> Baseline {
        Baseline { entries: PerCode::default(), matching }
    }

    pub fn read(path: &Path, matching: Option<Match>) -> Result<Baseline> {
        let mut baseline = Baseline::new(matching);
        let opened = std::fs::File::open(path).map_err(Problem::from);
        opened
            .and_then(|file| baseline.parse(io::BufReader::new(file)))
            .map_err(|problem| problem.at(format_args!("--baseline {}", path.display())))?;
        Ok(baseline)
    }

    fn parse(&mut self, mut text: impl BufRead) -> Result<()> {
        let mut first = Vec::new();
        text.by_ref().take(256).read_until(b'\n', &mut first)?;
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
        for (number, line) in (2..).zip(text.lines()) {
            let line = line?;
            if line.trim().is_empty() || line.starts_with('#') {
                continue;
            }
            let entry = line
                .trim_end()
                .split_once('\t')
                .and_then(|(code, rest)| Some((code, rest.rsplit_once('\t')?)));
            let Some((code, content, Ok(count))) =
                entry.map(|(code, (content, count))| (code, content, count.parse::<u32>()))
            else {
                bail!("line {number}: expected a code, the content and a count, with tabs between them");
            };
            let code: Code =
                code.parse().map_err(|why: String| problem!("line {number}: {}", printable(&why)))?;
            *self.entries[code].entry(content.into()).or_default() += u64::from(count);
        }
        Ok(())
    }

    pub fn write(&self, out: &mut impl Write) -> io::Result<()> {
        writeln!(out, "{TITLE} {VERSION}")?;
        let mut codes: Vec<Code> = Code::all().collect();
        codes.sort_unstable_by_key(|code| code.name());
        for code in codes {
            let mut entries: Vec<(&str, u64)> =
                self.entries[code].iter().map(|(content, &count)| (&**content, count)).collect();
            entries.sort_unstable();
            entries.iter().try_for_each(|(content, count)| writeln!(out, "{code}\t{content}\t{count}"))?;
        }
        Ok(())
    }

    pub fn add(&mut self, finding: &Finding) {
        let content = self.content(finding);
        *self.entries[finding.code].entry(content.into()).or_default() += 1;
    }

    /// Uses up one occurrence of the finding's entry, if one is left.
    pub fn claim(&mut self, finding: &Finding) -> bool {
        let content = self.content(finding);
        let count = self.entries[finding.code].get_mut(&*content);
        count.filter(|count| **count > 0).map(|count| *count -= 1).is_some()
    }

    /// The occurrences of a code that nothing has claimed.
    pub fn unclaimed(&self, code: Code) -> u64 {
        self.entries[code].values().sum()
    }

    fn content<'f>(&self, Finding { code, evidence, .. }: &'f Finding) -> Cow<'f, str> {
        let class = (*code == Code::Duplicate).then(|| self.class(evidence.grid.as_deref()?)).flatten();
        let parts = [
            class.map(Cow::from).or(evidence.grid.as_deref().map(Cow::from)),
            evidence.stored_solution.as_deref().map(Cow::from),
            evidence.text.as_deref().map(|text| serde_json::to_string(text).unwrap_or_default().into()),
        ];
        parts.into_iter().flatten().reduce(|content, part| content + " " + part).unwrap_or_default()
    }

    /// Reordering changes which of two twins is the duplicate, so the entry is what they share.
    fn class(&self, grid: &str) -> Option<String> {
        let grid: Grid = grid.parse().ok()?;
        let shared = match self.matching? {
            Match::Exact => return None,
            Match::Equivalent => grid,
            Match::Solution => Solver::new().max_steps(u64::MAX).solve(&grid).solutions.into_iter().next()?,
        };
        Some(shared.minlex()?.to_string())
    }
}
