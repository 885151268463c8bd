//! NumPy arrays of integers or floats: N×81 or N×9×9, in either order.

use sudoku_audit_core::{Size, Symbols};

use super::table::{BATCH, Outbox};
use super::{Body, Input, Reading, Request, Schema, cells};
use crate::problem::{Result, bail, problem};
use crate::source::{Content, Feed, SharedFile};
use crate::words::{grouped, joined, printable};
use crate::{Alphabet, Format};

const MAX_HEADER: usize = 64 << 10;

#[derive(Clone, Copy)]
struct Element {
    kind: u8,
    width: usize,
    is_big_endian: bool,
}

impl Element {
    fn parse(descriptor: &str) -> Option<Element> {
        let &[order, kind, width] = descriptor.as_bytes() else { return None };
        let is_supported =
            matches!((kind, width), (b'i' | b'u', b'1') | (b'i' | b'u' | b'f', b'2' | b'4' | b'8'));
        is_supported.then(|| Element { kind, width: usize::from(width - b'0'), is_big_endian: order == b'>' })
    }

    fn decode(self, bytes: &[u8], out: &mut Vec<f64>) {
        match self.width {
            1 => self.decode_as::<1>(bytes, out),
            2 => self.decode_as::<2>(bytes, out),
            4 => self.decode_as::<4>(bytes, out),
            _ => self.decode_as::<8>(bytes, out),
        }
    }

    fn decode_as<const WIDTH: usize>(self, bytes: &[u8], out: &mut Vec<f64>) {
        let spare_bits = 64 - 8 * WIDTH;
        out.extend(bytes.as_chunks::<WIDTH>().0.iter().map(|element| {
            let mut padded = [0; 8];
            padded[..WIDTH].copy_from_slice(element);
            let bits = if self.is_big_endian {
                u64::from_be_bytes(padded) >> spare_bits
            } else {
                u64::from_le_bytes(padded)
            };
            match (self.kind, WIDTH) {
                (b'u', _) => bits as f64,
                (b'i', _) => ((bits << spare_bits) as i64 >> spare_bits) as f64,
                (_, 2) => half(bits as u16),
                (_, 4) => f32::from_bits(bits as u32).into(),
                _ => f64::from_bits(bits),
            }
        }));
    }
}

fn half(bits: u16) -> f64 {
    let (sign, exponent, fraction) =
        (if bits >> 15 == 1 { -1.0 } else { 1.0 }, bits >> 10 & 31, f64::from(bits & 1023));
    sign * match exponent {
        0 => fraction * 2f64.powi(-24),
        31 if fraction == 0.0 => f64::INFINITY,
        31 => f64::NAN,
        _ => (1024.0 + fraction) * 2f64.powi(i32::from(exponent) - 25),
    }
}

struct Header {
    len: usize,
    element: Element,
    is_fortran: bool,
    /// Without the dimensions of 1.
    shape: Vec<u64>,
}

impl Header {
    fn read(feed: &mut Feed<'_>) -> Result<Header> {
        let (start, len) = match *feed.peek(6..12) {
            [1, _, a, b, ..] => (10, usize::from(u16::from_le_bytes([a, b]))),
            [_, _, a, b, c, d] => (12, u32::from_le_bytes([a, b, c, d]) as usize),
            _ => bail!("the NumPy header is cut short"),
        };
        let text = String::from_utf8_lossy(feed.peek(start..start + len.min(MAX_HEADER)))
            .replace(' ', "")
            .replace('"', "'");
        let between = |before: &str, after: char| Some(text.split_once(before)?.1.split_once(after)?.0);
        let shape = between("'shape':(", ')').and_then(|shape| {
            shape
                .split_terminator(',')
                .map(|length| length.trim_end_matches('L').parse().ok())
                .collect::<Option<Vec<u64>>>()
        });
        let Some(mut shape) = shape.filter(|_| feed.peek(start..start + len.min(MAX_HEADER)).len() == len)
        else {
            bail!("the NumPy header is cut short or corrupt");
        };
        shape.retain(|&length| length != 1);
        let descriptor = between("'descr':'", '\'').unwrap_or("structured");
        let element = Element::parse(descriptor).ok_or_else(|| {
            problem!("the array's type is `{}`; grids must be integers or floats", printable(descriptor))
        })?;
        Ok(Header { len: start + len, element, is_fortran: text.contains("'fortran_order':True"), shape })
    }

    /// The number of grids and their size, and whether a grid has two dimensions.
    fn grids(&self, asked: Option<Size>, could_be_4x4: bool) -> Result<(u64, Size, bool)> {
        let by_side = |side: u64| Size::from_side(usize::try_from(side).ok()?);
        let by_cells = |cells: u64| Size::from_cells(usize::try_from(cells).ok()?);
        let found = match self.shape[..] {
            [16, 16] if asked.map_or(could_be_4x4, |size| size == Size::Four) => {
                Some((16, Size::Four, false))
            }
            [cells] => by_cells(cells).map(|size| (1, size, false)),
            [rows, columns] if rows == columns && by_side(rows).is_some() => {
                by_side(rows).map(|size| (1, size, true))
            }
            [count, cells] => by_cells(cells).map(|size| (count, size, false)),
            [count, rows, columns] if rows == columns => by_side(rows).map(|size| (count, size, true)),
            _ => None,
        };
        found.filter(|&(_, size, _)| asked.is_none_or(|asked| asked == size)).ok_or_else(|| {
            let side = asked.unwrap_or_default().side();
            problem!(
                "the array's shape is {}, not N×{} or N×{side}×{side}",
                joined(&self.shape, "×"),
                side * side
            )
        })
    }
}

enum Data<'a> {
    /// One grid after another.
    Rows(Feed<'a>),
    /// One cell of every grid after another, from this offset on.
    Columns(SharedFile, u64),
}

struct Array<'a> {
    data: Data<'a>,
    element: Element,
    count: u64,
    size: Size,
    is_square: bool,
    done: u64,
}

impl Array<'_> {
    /// The cells of the next grids, in reading order. There are none at the end.
    fn next_batch(&mut self) -> Result<Vec<f64>> {
        let (cells, side, width) = (self.size.cells(), self.size.side(), self.element.width);
        let wanted = (self.count - self.done).min(BATCH as u64) as usize;
        let cut_short =
            || problem!("the array is cut short; its header promises {} grids", grouped(self.count));
        let mut numbers = Vec::with_capacity(wanted * cells);
        match &mut self.data {
            Data::Rows(feed) if wanted == 0 => {
                if !feed.peek(0..1).is_empty() {
                    bail!("more data follows the array; save each array in a file of its own");
                }
                feed.failure()?;
            }
            Data::Rows(feed) => {
                let bytes = feed.peek(0..wanted * cells * width);
                let whole = bytes.len() - bytes.len() % (cells * width);
                self.element.decode(&bytes[..whole], &mut numbers);
                feed.skip(whole);
                if whole == 0 {
                    return feed.failure().and(Err(cut_short()));
                }
            }
            Data::Columns(file, start) => {
                if self.count.checked_mul((cells * width) as u64) != file.len().checked_sub(*start) {
                    return Err(cut_short());
                }
                numbers.resize(wanted * cells, 0.0);
                let (mut bytes, mut strip) = (vec![0; wanted * width], Vec::new());
                for stored in 0..cells {
                    file.read_exact_at(
                        &mut bytes,
                        *start + (stored as u64 * self.count + self.done) * width as u64,
                    )?;
                    self.element.decode(&bytes, &mut strip);
                    let cell = if self.is_square { stored % side * side + stored / side } else { stored };
                    numbers
                        .iter_mut()
                        .skip(cell)
                        .step_by(cells)
                        .zip(strip.drain(..))
                        .for_each(|(to, from)| *to = from);
                }
            }
        }
        self.done += (numbers.len() / cells) as u64;
        Ok(numbers)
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
    let data = if header.is_fortran {
        Data::Columns(content.into_file()?, header.len as u64)
    } else {
        content.feed.skip(header.len);
        Data::Rows(content.feed.buffered())
    };
    let mut array = Array { data, element: header.element, count, size, is_square, done: 0 };
    let mut numbers = array.next_batch()?;

    let asked = request.options.symbols;
    let symbols = if asked == Some(Alphabet::Hex) { Symbols::Hex } else { Symbols::Digits };
    let plus_one = asked.map_or_else(|| is_plus_one(&numbers, size), |asked| asked == Alphabet::PlusOne);
    let mut reading = Reading::new(Format::Npy, Schema { size, symbols, ..Schema::default() });
    reading.details.extend(plus_one.then(|| format!("values 1-{} with 1 for a blank", size.side() + 1)));
    let parse = move |outbox: &mut Outbox<'_>| {
        let (mut text, offset) = (Vec::new(), f64::from(u8::from(plus_one)));
        while !numbers.is_empty() {
            for grid in numbers.chunks(size.cells()) {
                text.clear();
                cells::write_numbers(grid.iter().map(|number| number - offset), size, symbols, &mut text);
                outbox.table.puzzles.push_text(&text);
                outbox.end_row(0)?;
            }
            numbers = array.next_batch()?;
        }
        Ok(())
    };
    Ok(Input { reading, body: Body::Sequential(Box::new(parse)) })
}
