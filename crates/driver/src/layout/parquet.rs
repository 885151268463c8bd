//! Parquet: only the needed columns are read, and row groups go to different threads.

use std::io::BufReader;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use ::parquet::column::reader::{ColumnReader, ColumnReaderImpl};
use ::parquet::data_type::{ByteArray, DataType};
use ::parquet::errors::ParquetError;
use ::parquet::file::reader::{ChunkReader, FileReader as _, Length, RowGroupReader, SerializedFileReader};
use sudoku_audit_core::{Size, Symbols};

use super::columns::{self, Roles, Sample};
use super::table::Outbox;
use super::typed::{self, SAMPLE_ROWS, Value};
use super::{Body, Input, Piece, Request, cells};
use crate::Format;
use crate::problem::{Problem, Result, bail, problem};
use crate::source::{FileReader, SharedFile};

const ROWS_AT_ONCE: usize = 512;

impl From<ParquetError> for Problem {
    fn from(error: ParquetError) -> Problem {
        problem!("the Parquet file is cut short or corrupt: {}", crate::words::printable(&error.to_string()))
    }
}

/// The library's own reader for files shares one cursor between threads.
impl ChunkReader for SharedFile {
    type T = BufReader<FileReader>;

    fn get_read(&self, start: u64) -> Result<Self::T, ParquetError> {
        Ok(BufReader::with_capacity(1024, self.reader(start)))
    }

    fn get_bytes(&self, start: u64, length: usize) -> Result<bytes::Bytes, ParquetError> {
        if start.saturating_add(length as u64) > self.len() {
            return Err(ParquetError::EOF("a page lies past the end of the file".to_owned()));
        }
        let mut bytes = vec![0; length];
        std::io::Read::read_exact(&mut self.reader(start), &mut bytes)?;
        Ok(bytes.into())
    }
}

impl Length for SharedFile {
    fn len(&self) -> u64 {
        SharedFile::len(self)
    }
}

/// The library panics on some corrupt files.
fn guarded<T>(read: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(read)).unwrap_or_else(|_| Err(problem!("the Parquet file is corrupt")))
}

pub(super) fn open<'a>(file: SharedFile, request: Request<'_>) -> Result<Input<'a>> {
    let file = Arc::new(guarded(|| Ok(SerializedFileReader::new(file)?))?);
    let mut found = None;
    for rows in SAMPLE_ROWS {
        if found.is_none() {
            let samples = guarded(|| sample(&file, rows))?;
            found = columns::assign(&samples, request)?
                .map(|(roles, _)| (roles.reading(Format::Parquet, &samples), roles));
        }
    }
    let Some((reading, roles)) = found else {
        bail!("no records: no column holds Sudoku grids; --puzzle-column names one");
    };
    let groups = 0..file.num_row_groups();
    let read = move |group, outbox: &mut Outbox<'_>| {
        guarded(|| read_group(&*file.get_row_group(group)?, &roles, outbox))
    };
    let body = if request.pace.bounded {
        Body::Sequential(Box::new(move |outbox| groups.into_iter().try_for_each(|group| read(group, outbox))))
    } else {
        Body::Pieces(Box::new(groups.map(move |group| {
            let read = read.clone();
            Ok(Piece::Section(Box::new(move |outbox| read(group, outbox))))
        })))
    };
    Ok(Input { reading, body })
}

fn sample(file: &SerializedFileReader<SharedFile>, rows: usize) -> Result<Vec<Sample>> {
    let leaves = file.metadata().file_metadata().schema_descr().columns();
    let is_plumbing = |part: &&String| matches!(part.as_str(), "list" | "element" | "item" | "array" | "bag");
    let name = |parts: &[String]| {
        crate::words::joined(
            parts[..1].iter().chain(parts[1..].iter().filter(|part| !is_plumbing(part))),
            ".",
        )
    };
    let mut samples: Vec<Sample> = leaves
        .iter()
        .map(|leaf| Sample { name: Some(name(leaf.path().parts())), values: Vec::new() })
        .collect();
    for (column, sample) in samples.iter_mut().enumerate() {
        for group in 0..file.num_row_groups() {
            if sample.values.len() < rows {
                let mut leaf =
                    Leaf::new(&*file.get_row_group(group)?, column, Size::Sixteen, Symbols::Digits)?;
                (0..leaf.load(rows - sample.values.len())?)
                    .for_each(|row| sample.push(&leaf.value(row).text()));
            }
        }
    }
    Ok(samples)
}

fn read_group(group: &dyn RowGroupReader, roles: &Roles, outbox: &mut Outbox<'_>) -> Result<()> {
    let leaf = |column| {
        roles
            .uses(column)
            .then(|| Leaf::new(group, column, roles.schema.size, roles.schema.symbols))
            .transpose()
    };
    let mut leaves = (0..group.num_columns()).map(leaf).collect::<Result<Vec<_>>>()?;
    let mut left =
        usize::try_from(group.metadata().num_rows()).map_err(|_| problem!("the Parquet file is corrupt"))?;
    while left > 0 {
        let rows = left.min(ROWS_AT_ONCE);
        for leaf in leaves.iter_mut().flatten() {
            if leaf.load(rows)? != rows {
                bail!("the Parquet file is corrupt: a column has fewer rows than its row group");
            }
        }
        for row in 0..rows {
            typed::push_record(roles, &mut outbox.table, |column| {
                leaves[column].as_ref().map_or(Value::Null, |leaf| leaf.value(row))
            });
            outbox.end_row(0)?;
        }
        left -= rows;
    }
    Ok(())
}

/// One column of one row group, a few rows at a time.
struct Leaf {
    reader: ColumnReader,
    size: Size,
    symbols: Symbols,
    /// The definition level of a value that is there, and the depth of lists.
    present: i16,
    nesting: i16,
    levels: Levels,
    strings: Vec<ByteArray>,
    numbers: Vec<f64>,
    /// For each row, the index of its value, or its range in `lists`.
    rows: Vec<Option<(usize, usize)>>,
    lists: Vec<u8>,
}

#[derive(Default)]
struct Levels {
    definition: Vec<i16>,
    repetition: Vec<i16>,
}

impl Levels {
    fn read<T: DataType>(
        &mut self,
        reader: &mut ColumnReaderImpl<T>,
        rows: usize,
        values: &mut Vec<T::T>,
    ) -> Result<usize> {
        self.definition.clear();
        self.repetition.clear();
        values.clear();
        Ok(reader.read_records(rows, Some(&mut self.definition), Some(&mut self.repetition), values)?.0)
    }

    fn read_as<T: DataType, U>(
        &mut self,
        reader: &mut ColumnReaderImpl<T>,
        rows: usize,
        out: &mut Vec<U>,
        convert: fn(T::T) -> U,
    ) -> Result<usize> {
        let mut values = Vec::new();
        let rows = self.read(reader, rows, &mut values)?;
        out.clear();
        out.extend(values.into_iter().map(convert));
        Ok(rows)
    }
}

impl Leaf {
    fn new(group: &dyn RowGroupReader, column: usize, size: Size, symbols: Symbols) -> Result<Leaf> {
        let descriptor = group.metadata().column(column).column_descr();
        Ok(Leaf {
            reader: group.get_column_reader(column)?,
            size,
            symbols,
            present: descriptor.max_def_level(),
            nesting: descriptor.max_rep_level(),
            levels: Levels::default(),
            strings: Vec::new(),
            numbers: Vec::new(),
            rows: Vec::new(),
            lists: Vec::new(),
        })
    }

    /// Reads up to `rows` rows, and says how many there were.
    fn load(&mut self, rows: usize) -> Result<usize> {
        let Leaf { levels, strings, numbers, .. } = self;
        let rows = match &mut self.reader {
            ColumnReader::ByteArrayColumnReader(reader) => levels.read(reader, rows, strings),
            ColumnReader::FixedLenByteArrayColumnReader(reader) => {
                levels.read_as(reader, rows, strings, Into::into)
            }
            ColumnReader::Int32ColumnReader(reader) => levels.read_as(reader, rows, numbers, Into::into),
            ColumnReader::Int64ColumnReader(reader) => {
                levels.read_as(reader, rows, numbers, |number| number as f64)
            }
            ColumnReader::FloatColumnReader(reader) => levels.read_as(reader, rows, numbers, Into::into),
            ColumnReader::DoubleColumnReader(reader) => levels.read(reader, rows, numbers),
            ColumnReader::BoolColumnReader(reader) => levels.read_as(reader, rows, numbers, |_| -1.0),
            ColumnReader::Int96ColumnReader(reader) => levels.read_as(reader, rows, numbers, |_| -1.0),
        }?;
        if self.present == 0 {
            levels.definition.resize(rows, 0);
        }
        let mut indices = 0..;
        let slots =
            levels.definition.iter().map(|&level| if level == self.present { indices.next() } else { None });
        self.rows.clear();
        if self.nesting == 0 {
            self.rows.extend(slots.map(|index| index.map(|index| (index, 0))));
        } else {
            let slots: Vec<Option<usize>> = slots.collect();
            self.write_lists(&slots);
        }
        Ok(rows)
    }

    fn write_lists(&mut self, mut slots: &[Option<usize>]) {
        self.lists.clear();
        for repetition in self.levels.repetition.chunk_by(|_, &next| next != 0) {
            let items;
            (items, slots) = slots.split_at(repetition.len());
            let start = self.lists.len();
            let inner_lists = || repetition.chunk_by(|_, &next| next == self.nesting).map(<[i16]>::len);
            if inner_lists().min() != inner_lists().max() {
                self.lists.extend(b"rows of unequal length");
            } else if self.strings.is_empty() {
                let numbers = items.iter().map(|index| index.map_or(f64::NAN, |index| self.numbers[index]));
                cells::write_numbers(numbers, self.size, self.symbols, &mut self.lists);
            } else {
                let strings =
                    items.iter().map(|index| index.map_or(&[][..], |index| self.strings[index].data()));
                self.lists.extend(strings.collect::<Vec<_>>().join(&b','));
            }
            self.rows.push((items != [None]).then_some((start, self.lists.len())));
        }
    }

    #[inline]
    fn value(&self, row: usize) -> Value<'_> {
        match self.rows[row] {
            None => Value::Null,
            Some((start, end)) if self.nesting > 0 => Value::Text(&self.lists[start..end]),
            Some((index, _)) => self
                .strings
                .get(index)
                .map_or_else(|| Value::Number(self.numbers[index]), |text| Value::Text(text.data())),
        }
    }
}
