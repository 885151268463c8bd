//! An array that has been opened: its sample, and its records piece by piece.

use std::cmp::Ordering;
use std::ops::Range;
use std::sync::Arc;

use sudoku_audit_core::Size;

use super::header::Header;
use super::layout::Layout;
use crate::choices::{Alphabet, Format};
use crate::format::piece::{Pace, Piece};
use crate::hints::{Force, Hints};
use crate::infer::{Sample, survey_table};
use crate::problem::{Problem, ProblemKind, Result, bail, problem};
use crate::record::{Binding, Role, Schema};
use crate::source::{Content, Feed, SharedFile};
use crate::words::grouped;

/// The most bytes that a sample takes, so that it has fewer records where those are long strings.
const LARGEST_SAMPLE: usize = 32 << 20;
const MORE_DATA: &str = "more data follows the array; save each array in a file of its own";

fn cut_short(layout: &Layout) -> Problem {
    problem!("the array is cut short; its header promises {} grids", grouped(layout.count))
}

pub(super) enum Storage<'a> {
    /// One record after another.
    Rows(Feed<'a>),
    /// One element of every record after another, from this offset on.
    Columns(SharedFile, u64),
}

/// The elements of some records, one record after another, from an array that is stored by columns.
pub(super) fn gather(file: &SharedFile, start: u64, layout: &Layout, records: Range<u64>) -> Result<Vec<u8>> {
    let record_bytes = layout.record_bytes();
    let width = layout.element.width;
    let count = (records.end - records.start) as usize;
    let mut bytes = vec![0; count * record_bytes];
    let mut strip = vec![0; count * width];
    for stored in 0..record_bytes / width {
        file.read_exact_at(
            &mut strip,
            start + (stored as u64 * layout.count + records.start) * width as u64,
        )?;
        let nth = layout.reordered(stored);
        for byte in 0..width {
            let places = bytes.iter_mut().skip(nth * width + byte).step_by(record_bytes);
            places.zip(strip.iter().skip(byte).step_by(width)).for_each(|(to, from)| *to = *from);
        }
    }
    Ok(bytes)
}

pub(super) struct Array<'a> {
    pub header: Header,
    pub data: Storage<'a>,
    pub layout: Arc<Layout>,
    /// Whether it is one row of numbers, which could be a grid or a value for each record of another array.
    pub is_flat: bool,
    /// The records that have been handed out in pieces.
    done: u64,
}

impl<'a> Array<'a> {
    pub fn open(mut content: Content<'a>, hints: &Hints) -> Result<Array<'a>> {
        let header =
            Header::read(&mut content.feed).or_else(|problem| content.feed.failure().and(Err(problem)))?;
        let element = header.element()?;
        let could_be_4x4 = element.is_text() || {
            let start = content.feed.peek(header.len..header.len + Size::Sixteen.cells() * element.width);
            element.decode(start).iter().all(|&number| number <= Size::Four.side() as f64 + 1.0)
        };
        let mut layout =
            Layout::of(&header, hints.size.filter(|_| hints.force == Force::Binding), could_be_4x4)?;
        layout.main = hints.sought;
        let data = if header.is_fortran {
            let file = content.into_file()?;
            let start = header.len as u64;
            let promised = layout.count.saturating_mul(layout.record_bytes() as u64);
            match file.len().saturating_sub(start).cmp(&promised) {
                Ordering::Less => return Err(cut_short(&layout)),
                Ordering::Greater => bail!("{MORE_DATA}"),
                Ordering::Equal => Storage::Columns(file, start),
            }
        } else {
            content.feed.skip(header.len);
            Storage::Rows(content.feed)
        };
        Ok(Array {
            data,
            layout: Arc::new(layout),
            is_flat: header.shape.len() == 1 && !element.is_text(),
            header,
            done: 0,
        })
    }

    fn sample(&mut self, rows: usize) -> Result<Sample> {
        let (layout, record_bytes) = (&*self.layout, self.layout.record_bytes());
        let rows = layout.count.min(rows.min(LARGEST_SAMPLE / record_bytes) as u64);
        let bytes = match &mut self.data {
            Storage::Rows(feed) => feed.peek(0..rows as usize * record_bytes),
            Storage::Columns(file, start) => &gather(file, *start, layout, 0..rows)?,
        };
        let grids = bytes
            .chunks_exact(record_bytes)
            .map(|record| layout.with_grids(record, |main, _| main.text().into_owned()));
        Ok(Sample { is_numeric: !layout.element.is_text(), ..Sample::of(grids) })
    }

    pub fn schema(&mut self, hints: &Hints) -> Result<Schema> {
        let layout = Arc::clone(&self.layout);
        let len =
            if self.is_flat { layout.dimensions.iter().product::<usize>() as u64 } else { layout.count };
        let mut hints = Hints { size: layout.size.or(hints.size), is_any_size: false, ..hints.clone() };
        if layout.is_one_hot() {
            // Its shape leaves no doubt, even if every grid is damaged.
            hints.alphabet = Some(Alphabet::Digits);
            hints.format = Some(Format::Npy);
        }
        let mut schema = survey_table(&hints, |rows| Ok(vec![self.sample(rows)?]))?
            .bare_schema(&hints)
            .map_err(|problem| {
                let is_aside =
                    problem.kind == ProblemKind::NoGrids && (self.is_flat || layout.dimensions.is_empty());
                if is_aside {
                    Problem::new(ProblemKind::SideArray { len }, problem.to_string())
                } else {
                    problem
                }
            })?;
        if layout.is_pair && hints.may_pair() {
            let solution = Binding { role: Role::Solution, ..schema.puzzle().clone() };
            schema.bindings.push(solution);
        }
        Ok(schema)
    }

    pub fn next_piece(&mut self, pace: Pace) -> Result<Option<Piece>> {
        let (layout, first) = (Arc::clone(&self.layout), self.done);
        let (left, record_bytes) = (layout.count - first, layout.record_bytes());
        let chunk_bytes = pace.chunk_of((left as usize).saturating_mul(record_bytes));
        let wanted = left.min(chunk_bytes.div_ceil(record_bytes) as u64) as usize;
        match &mut self.data {
            Storage::Rows(feed) if left == 0 => {
                if !feed.peek(0..1).is_empty() {
                    bail!("{MORE_DATA}");
                }
                feed.failure().map(|()| None)
            }
            Storage::Rows(feed) => {
                let ahead = feed.remaining().unwrap_or_else(|| feed.peek(0..wanted * record_bytes).len());
                let whole = wanted.min(ahead / record_bytes);
                if whole == 0 {
                    return feed.failure().and(Err(cut_short(&layout)));
                }
                self.done += whole as u64;
                Ok(Some(Piece::Bytes(feed.take(whole * record_bytes), layout)))
            }
            Storage::Columns(..) if left == 0 => Ok(None),
            Storage::Columns(file, start) => {
                self.done += wanted as u64;
                let file = file.clone();
                let start = *start;
                let records = first..self.done;
                Ok(Some(Piece::Section(Box::new(move |assembler| {
                    layout.assemble(&gather(&file, start, &layout, records)?, assembler);
                    Ok(())
                }))))
            }
        }
    }
}
