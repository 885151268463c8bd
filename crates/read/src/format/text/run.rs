//! Runs of lines that have one *shape*, and so can be checked where they lie.
//!
//! The shape is taken from a parsed line, and proved for each later one: a line whose bytes outside the
//! grids equal the parsed line's, and whose grids are all cells, would parse the same way.

use sudoku_audit_core::{Batch, Kernel, Verdict};

use crate::record::{Assembler, Field, Position, Schema, Solutions, Spelling};

/// A line with more bytes than this outside its grids is hardly followed by another with the same.
const MAX_OUTSIDE_GRIDS: usize = 96;
/// Where lines need several passes, they are taken this many at a time: few enough that the kernel has
/// prefetched them all, and that they stay in the nearest cache.
const LINES_AT_ONCE: usize = 64;

/// Eight bytes that every line must repeat. The mask leaves out those that the kernel checks: the grids and
/// the byte after each.
struct Probe {
    offset: usize,
    mask: u64,
    value: u64,
}

impl Probe {
    #[inline]
    fn load(line: &[u8], offset: usize) -> u64 {
        line[offset..].first_chunk().map_or(0, |&bytes| u64::from_le_bytes(bytes))
    }

    /// How many lines at the start of `text` have these bytes, up to `most`.
    #[inline]
    fn matches(&self, text: &[u8], width: usize, most: usize) -> usize {
        let difference =
            |lines: &[u8], nth: usize| Probe::load(lines, nth * width + self.offset) ^ self.value;
        let mut rest = &text[..text.len().min(most * width)];
        let mut count = 0;
        // Four lines to a step, or the loop would cost more than the loads.
        while let Some((four, after)) = rest.split_at_checked(4 * width)
            && (0..4).fold(0, |any, nth| any | difference(four, nth)) & self.mask == 0
        {
            (rest, count) = (after, count + 4);
        }
        while let Some((line, after)) = rest.split_at_checked(width)
            && difference(line, 0) & self.mask == 0
        {
            (rest, count) = (after, count + 1);
        }
        count
    }
}

/// The shape of a line, and the verdicts on the lines that were last found to have it.
pub(super) struct RegularRun {
    spelling: Spelling,
    kernel: Kernel,
    width: usize,
    /// Where the puzzle starts, and then the solution if there is one.
    grids: Vec<usize>,
    /// The byte after each of them.
    ends: Vec<u8>,
    probes: Vec<Probe>,
    /// The verdicts on the puzzles, and those on the solutions.
    verdicts: [Vec<Verdict>; 2],
    /// Whether each solution keeps its puzzle's givens.
    kept: Vec<bool>,
}

impl RegularRun {
    /// Whether records can be checked by their grids alone.
    pub fn suits(schema: &Schema) -> bool {
        schema.bindings.iter().all(|binding| binding.role.is_grid() || !binding.is_certain())
    }

    pub fn new(assembler: &Assembler<'_>, longest: usize) -> RegularRun {
        RegularRun {
            spelling: assembler.schema().spelling,
            kernel: assembler.kernel(),
            width: 0,
            grids: Vec::new(),
            ends: Vec::new(),
            probes: Vec::new(),
            verdicts: [(); 2].map(|()| vec![Verdict::default(); longest]),
            kept: vec![false; longest],
        }
    }

    pub fn width(&self) -> usize {
        self.width
    }

    /// Takes the shape of the line that the assembler has just been given, if it has one.
    pub fn learn(&mut self, line: &[u8], assembler: &Assembler<'_>) -> bool {
        let Some(addresses) = assembler.last_grid_addresses() else { return false };
        let cells = self.spelling.size.cells();
        self.grids.clear();
        self.grids.extend(addresses.map(|address| address.wrapping_sub(line.as_ptr().addr())));
        if !line.ends_with(b"\n")
            || line.len() > self.grids.len() * cells + MAX_OUTSIDE_GRIDS
            || self.grids.iter().any(|&start| start >= line.len().saturating_sub(cells))
        {
            return false;
        }
        self.width = line.len();
        self.ends.clear();
        self.ends.extend(self.grids.iter().map(|start| line[start + cells]));
        self.probes.clear();
        let grid_at = |at: usize| self.grids.iter().find(|&&start| (start..=start + cells).contains(&at));
        let mut at = 0;
        while at < line.len() {
            if let Some(start) = grid_at(at) {
                at = start + cells + 1;
                continue;
            }
            let offset = at.min(line.len() - 8);
            let mask =
                (0..8).filter(|byte| grid_at(offset + byte).is_none()).map(|byte| 0xff << (8 * byte)).sum();
            self.probes.push(Probe { offset, mask, value: Probe::load(line, offset) & mask });
            at = offset + 8;
        }
        true
    }

    /// How many lines at the start of `text` have the shape, up to a full batch.
    pub fn measure(&mut self, text: &[u8]) -> usize {
        let has_solutions = self.grids.len() > 1;
        let step = if has_solutions || !self.probes.is_empty() { LINES_AT_ONCE } else { usize::MAX };
        let mut count = 0;
        loop {
            let block = &text[count * self.width..];
            let most = step.min(self.kept.len() - count);
            let mut regular =
                self.probes.iter().fold(most, |most, probe| probe.matches(block, self.width, most));
            let mut check = |nth: usize| {
                let grids = self.batch(block, nth).take(regular);
                regular = self.kernel.check_run(
                    grids,
                    self.ends[nth],
                    &mut self.verdicts[nth][count..][..grids.len()],
                );
                grids
            };
            let puzzles = check(0);
            if has_solutions {
                let solutions = check(1);
                self.kernel.keeps_givens(
                    puzzles.take(regular),
                    solutions.take(regular),
                    &mut self.kept[count..][..regular],
                );
            }
            count += regular;
            if regular < step {
                return count;
            }
        }
    }

    /// The puzzles or the solutions of the lines in `text`.
    #[inline]
    fn batch<'t>(&self, text: &'t [u8], nth: usize) -> Batch<'t> {
        let bytes = text.get(self.grids[nth]..).unwrap_or_default();
        Batch::strided(bytes, self.width, self.spelling.size, self.spelling.symbols())
    }

    /// Hands over the `count` lines that were just measured.
    pub fn pass_on(&self, text: &[u8], first: Position, count: usize, assembler: &mut Assembler<'_>) {
        let field = |nth: usize| {
            Field::regular(
                self.batch(&text[first.span.start..], nth).take(count),
                &self.verdicts[nth][..count],
            )
        };
        let solutions =
            (self.grids.len() > 1).then(|| Solutions { field: field(1), kept: &self.kept[..count] });
        let puzzles = field(0);
        assembler.regular(first, puzzles, solutions);
    }
}
