//! NumPy arrays of integers or floats: N×81 or N×9×9, in either order.

mod element;
mod header;

use std::cmp::Ordering;
use std::ops::{ControlFlow, Range};
use std::sync::Arc;

use sudoku_audit_core::Size;

use self::element::Element;
use self::header::Header;
use super::piece::{Body, Pace, Piece};
use super::reader::{Input, Opened, Reader, Request, Visit};
use super::reading::Reading;
use crate::choices::Format;
use crate::detect::{Sample, survey_table};
use crate::plan::{Force, Hints};
use crate::problem::{Problem, Result, bail, problem};
use crate::record::Value;
use crate::source::{Content, Feed, Found, SharedFile};
use crate::words::grouped;

const MORE_DATA: &str = "more data follows the array; save each array in a file of its own";

#[derive(Clone, Copy)]
struct Shape {
    count: u64,
    size: Size,
    is_square: bool,
    /// The bytes of an element.
    width: usize,
}

impl Shape {
    fn grid_bytes(self) -> usize {
        self.size.cells() * self.width
    }

    fn cut_short(self) -> Problem {
        problem!("the array is cut short; its header promises {} grids", grouped(self.count))
    }
}

enum Data<'a> {
    /// One grid after another.
    Rows(Feed<'a>),
    /// One cell of every grid after another, from this offset on.
    Columns(SharedFile, u64),
}

/// The elements of some grids, one grid after another, from an array that is stored by columns.
fn gather(file: &SharedFile, start: u64, shape: Shape, grids: Range<u64>) -> Result<Vec<u8>> {
    let (side, width, count) = (shape.size.side(), shape.width, (grids.end - grids.start) as usize);
    let (mut bytes, mut strip) = (vec![0; count * shape.grid_bytes()], vec![0; count * width]);
    for stored in 0..shape.size.cells() {
        file.read_exact_at(&mut strip, start + (stored as u64 * shape.count + grids.start) * width as u64)?;
        let cell = if shape.is_square { stored % side * side + stored / side } else { stored };
        for byte in 0..width {
            let places = bytes.iter_mut().skip(cell * width + byte).step_by(shape.grid_bytes());
            places.zip(strip.iter().skip(byte).step_by(width)).for_each(|(to, from)| *to = *from);
        }
    }
    Ok(bytes)
}

struct Array<'a> {
    data: Data<'a>,
    shape: Shape,
    element: Element,
    done: u64,
}

impl<'a> Array<'a> {
    fn open(mut content: Content<'a>, hints: &Hints) -> Result<Array<'a>> {
        let header =
            Header::read(&mut content.feed).or_else(|problem| content.feed.failure().and(Err(problem)))?;
        let element = header.element;
        let start =
            element.decode(content.feed.peek(header.len..header.len + Size::Sixteen.cells() * element.width));
        let could_be_4x4 = start.iter().all(|&number| number <= Size::Four.side() as f64 + 1.0);
        let asked = hints.size.filter(|_| hints.force == Force::Binding);
        let (count, size, is_square) = header.grids(asked, could_be_4x4)?;
        let shape = Shape { count, size, is_square, width: element.width };
        let data = if header.is_fortran {
            let (file, start) = (content.into_file()?, header.len as u64);
            match file.len().saturating_sub(start).cmp(&count.saturating_mul(shape.grid_bytes() as u64)) {
                Ordering::Less => return Err(shape.cut_short()),
                Ordering::Greater => bail!("{MORE_DATA}"),
                Ordering::Equal => Data::Columns(file, start),
            }
        } else {
            content.feed.skip(header.len);
            Data::Rows(content.feed)
        };
        Ok(Array { data, shape, element, done: 0 })
    }

    fn sample(&mut self, rows: usize) -> Result<Sample> {
        let rows = self.shape.count.min(rows as u64);
        let numbers = match &mut self.data {
            Data::Rows(feed) => self.element.decode(feed.peek(0..rows as usize * self.shape.grid_bytes())),
            Data::Columns(file, start) => self.element.decode(&gather(file, *start, self.shape, 0..rows)?),
        };
        let grids = numbers.chunks_exact(self.shape.size.cells()).map(|grid| Value::Numbers(grid).text());
        Ok(Sample { is_numeric: true, ..Sample::of(grids) })
    }

    fn next_piece(&mut self, pace: Pace) -> Result<Option<Piece>> {
        let (shape, element, first) = (self.shape, self.element, self.done);
        let (left, grid_bytes) = (shape.count - first, shape.grid_bytes());
        let chunk_bytes = pace.chunk_of((left as usize).saturating_mul(grid_bytes));
        let wanted = left.min(chunk_bytes.div_ceil(grid_bytes) as u64) as usize;
        match &mut self.data {
            Data::Rows(feed) if left == 0 => {
                if !feed.peek(0..1).is_empty() {
                    bail!("{MORE_DATA}");
                }
                feed.failure().map(|()| None)
            }
            Data::Rows(feed) => {
                let ahead = feed.remaining().unwrap_or_else(|| feed.peek(0..wanted * grid_bytes).len());
                let whole = wanted.min(ahead / grid_bytes);
                if whole == 0 {
                    return feed.failure().and(Err(shape.cut_short()));
                }
                self.done += whole as u64;
                Ok(Some(Piece::Bytes(feed.take(whole * grid_bytes), Arc::new(element))))
            }
            Data::Columns(..) if left == 0 => Ok(None),
            Data::Columns(file, start) => {
                self.done += wanted as u64;
                let (file, start, grids) = (file.clone(), *start, first..self.done);
                Ok(Some(Piece::Section(Box::new(move |assembler| {
                    element.assemble(&gather(&file, start, shape, grids)?, assembler);
                    Ok(())
                }))))
            }
        }
    }
}

pub(super) struct Npy;

impl Reader for Npy {
    fn name(&self) -> &'static str {
        "a NumPy array"
    }

    fn reads(&self, format: Format) -> bool {
        format == Format::Npy
    }

    fn sniff(&self, start: &[u8]) -> bool {
        start.starts_with(b"\x93NUMPY")
    }

    fn open(
        &self,
        opened: Opened<'_>,
        request: Request<'_>,
        visit: &mut Visit<'_>,
    ) -> Result<ControlFlow<()>> {
        let mut array = Array::open(opened.content, request.hints)?;
        let schema = request.hints.apply(|hints| {
            let hints = &Hints { size: Some(array.shape.size), ..hints.clone() };
            survey_table(hints, |rows| Ok(vec![array.sample(rows)?]))?.bare_schema(hints)
        })?;
        let (mut array, pace) = (Some(array), request.pace.copied());
        let pieces = std::iter::from_fn(move || {
            let piece = array.as_mut()?.next_piece(pace).transpose();
            array.take_if(|_| !matches!(piece, Some(Ok(_))));
            piece
        });
        let input =
            Input { reading: Reading::new(Format::Npy, schema), body: Body::Pieces(Box::new(pieces)) };
        Ok(visit(opened.origin, Found::Input(input)))
    }
}
