//! NumPy arrays of integers or floats: N×81 or N×9×9, in either order.

mod element;
mod header;

use std::cmp::Ordering;
use std::ops::Range;
use std::sync::Arc;

use sudoku_audit_core::{Size, Symbols};

use self::element::Decoder;
use self::header::Header;
use super::table::Outbox;
use super::{Body, Input, Pace, Piece, Reading, Request, Schema};
use crate::problem::{Problem, Result, bail, problem};
use crate::source::{Content, Feed, SharedFile};
use crate::words::grouped;
use crate::{Alphabet, Format};

/// The grids that detection looks at.
const SAMPLE: u64 = 2048;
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
    decoder: Arc<Decoder>,
    pace: Pace,
    done: u64,
}

impl Array<'_> {
    fn next_piece(&mut self) -> Result<Option<Piece>> {
        let (shape, decoder, first) = (self.shape, Arc::clone(&self.decoder), self.done);
        let (left, grid_bytes) = (shape.count - first, shape.grid_bytes());
        let chunk_bytes = self.pace.chunk_of((left as usize).saturating_mul(grid_bytes));
        let wanted = left.min(chunk_bytes.div_ceil(grid_bytes) as u64) as usize;
        let push_all = move |bytes: &[u8], outbox: &mut Outbox<'_>| {
            let mut text = Vec::new();
            bytes.chunks_exact(grid_bytes).try_for_each(|grid| {
                decoder.push(grid, &mut text, &mut outbox.table.puzzles);
                outbox.end_row(0)
            })
        };
        Ok(Some(Piece::Section(match &mut self.data {
            Data::Rows(feed) if left == 0 => {
                if !feed.peek(0..1).is_empty() {
                    bail!("{MORE_DATA}");
                }
                return feed.failure().map(|()| None);
            }
            Data::Rows(feed) => {
                let ahead = feed.remaining().unwrap_or_else(|| feed.peek(0..wanted * grid_bytes).len());
                let whole = wanted.min(ahead / grid_bytes);
                if whole == 0 {
                    return feed.failure().and(Err(shape.cut_short()));
                }
                self.done += whole as u64;
                let chunk = feed.take(whole * grid_bytes);
                Box::new(move |outbox| chunk.with_bytes(&mut Vec::new(), |bytes| push_all(bytes, outbox))?)
            }
            Data::Columns(..) if left == 0 => return Ok(None),
            Data::Columns(file, start) => {
                self.done += wanted as u64;
                let (file, start, grids) = (file.clone(), *start, first..self.done);
                Box::new(move |outbox| push_all(&gather(&file, start, shape, grids)?, outbox))
            }
        })))
    }
}

/// Whether most grids make sense only with every value one too high. One stray 10 does not: the grid
/// must also have no 0, and more 1s than a digit can have, or else a full set of 10s.
fn is_plus_one(numbers: &[f64], size: Size) -> bool {
    let (side, grids) = (size.side(), numbers.chunks(size.cells()));
    let is_shifted = |grid: &&[f64]| {
        let times = |value: usize| grid.iter().filter(|&&number| number == value as f64).count();
        times(0) == 0 && (times(1) > side || times(side + 1) == side)
    };
    grids.clone().filter(is_shifted).count() * 2 > grids.len() && numbers.contains(&(side as f64 + 1.0))
}

pub(super) fn open<'a>(mut content: Content<'a>, request: Request<'_>) -> Result<Input<'a>> {
    let header =
        Header::read(&mut content.feed).or_else(|problem| content.feed.failure().and(Err(problem)))?;
    let mut start = Vec::new();
    header.element.decode(content.feed.peek(header.len..header.len + 256 * header.element.width), &mut start);
    let (count, size, is_square) =
        header.grids(request.options.size, start.iter().all(|&number| number <= 5.0))?;
    let shape = Shape { count, size, is_square, width: header.element.width };
    let (mut sample, sampled) = (Vec::new(), count.min(SAMPLE));
    let data = if header.is_fortran {
        let (file, start) = (content.into_file()?, header.len as u64);
        match file.len().saturating_sub(start).cmp(&count.saturating_mul(shape.grid_bytes() as u64)) {
            Ordering::Less => return Err(shape.cut_short()),
            Ordering::Greater => bail!("{MORE_DATA}"),
            Ordering::Equal => {}
        }
        header.element.decode(&gather(&file, start, shape, 0..sampled)?, &mut sample);
        Data::Columns(file, start)
    } else {
        content.feed.skip(header.len);
        header.element.decode(content.feed.peek(0..sampled as usize * shape.grid_bytes()), &mut sample);
        Data::Rows(content.feed)
    };

    let asked = request.options.symbols;
    let symbols = if asked == Some(Alphabet::Hex) { Symbols::Hex } else { Symbols::Digits };
    let plus_one = asked.map_or_else(|| is_plus_one(&sample, size), |asked| asked == Alphabet::PlusOne);
    let mut reading = Reading::new(Format::Npy, Schema { size, symbols, ..Schema::default() });
    reading.details.extend(plus_one.then(|| format!("values 1-{} with 1 for a blank", size.side() + 1)));
    let decoder = Arc::new(Decoder::new(header.element, reading.schema, f64::from(u8::from(plus_one))));
    let mut array = Some(Array { data, shape, decoder, pace: request.pace.copied(), done: 0 });
    let pieces = std::iter::from_fn(move || {
        let piece = array.as_mut()?.next_piece().transpose();
        array.take_if(|_| !matches!(piece, Some(Ok(_))));
        piece
    });
    Ok(Input { reading, body: Body::Pieces(Box::new(pieces)) })
}
