//! Arrow IPC, as files and as streams.

use std::sync::Arc;

use arrow_array::builder::{FixedSizeListBuilder, UInt8Builder};
use arrow_array::types::{Decimal128Type, Float16Type, Int16Type, Int64Type};
use arrow_array::*;
use arrow_ipc::CompressionType;
use arrow_ipc::writer::{FileWriter, IpcWriteOptions, StreamWriter};

use crate::support::{Folder, PAIRS, audit, check, conflict, puzzle, solution};
use crate::writers::{Column, archive, values};

/// Few enough that even a small test has several batches.
const BATCH_ROWS: usize = 16;

#[derive(Clone, Copy)]
pub enum Framing {
    File,
    Stream,
}

/// The annotations of lists are Parquet's, and are ignored.
pub fn arrow(columns: &[(&str, Column)], framing: Framing, codec: Option<CompressionType>) -> Vec<u8> {
    let array = |column: &Column| -> ArrayRef {
        match column {
            Column::Strings(rows) => Arc::new(StringArray::from(rows.clone())),
            Column::Lists(_, rows) => lists::<Int64Type>(rows, Some),
            Column::Float16Lists(rows) => {
                lists::<Float16Type>(rows, |value| Some(half::f16::from_f32(value as f32)))
            }
        }
    };
    write(columns.iter().map(|(name, column)| (*name, array(column))), BATCH_ROWS, framing, codec)
}

fn lists<T: ArrowPrimitiveType>(rows: &[Vec<i64>], convert: fn(i64) -> Option<T::Native>) -> ArrayRef {
    Arc::new(ListArray::from_iter_primitive::<T, _, _>(
        rows.iter().map(|row| Some(row.iter().copied().map(convert))),
    ))
}

fn write(
    columns: impl IntoIterator<Item = (impl AsRef<str>, ArrayRef)>,
    batch_rows: usize,
    framing: Framing,
    codec: Option<CompressionType>,
) -> Vec<u8> {
    let table = RecordBatch::try_from_iter(columns).unwrap();
    let (rows, options) = (table.num_rows(), IpcWriteOptions::default().try_with_compression(codec).unwrap());
    let batches = (0..rows).step_by(batch_rows).map(|first| table.slice(first, batch_rows.min(rows - first)));
    match framing {
        Framing::File => {
            let mut writer = FileWriter::try_new_with_options(Vec::new(), &table.schema(), options).unwrap();
            batches.for_each(|batch| writer.write(&batch).unwrap());
            writer.into_inner().unwrap()
        }
        Framing::Stream => {
            let mut writer =
                StreamWriter::try_new_with_options(Vec::new(), &table.schema(), options).unwrap();
            batches.for_each(|batch| writer.write(&batch).unwrap());
            writer.into_inner().unwrap()
        }
    }
}

fn file(columns: impl IntoIterator<Item = (impl AsRef<str>, ArrayRef)>) -> Vec<u8> {
    write(columns, BATCH_ROWS, Framing::File, None)
}

/// The puzzles, of which the 35th has a conflict.
fn bank() -> Vec<String> {
    (0..PAIRS.len()).map(|nth| if nth == 34 { conflict(1) } else { puzzle(nth).to_owned() }).collect()
}

fn pairs(framing: Framing, codec: Option<CompressionType>) -> Vec<u8> {
    let puzzles = (0..PAIRS.len()).map(|nth| (nth != 2).then(|| puzzle(nth).to_owned())).collect();
    let solutions = (0..PAIRS.len()).map(|nth| values(solution(if nth == 20 { 0 } else { nth }))).collect();
    arrow(&[("puzzle", Column::Strings(puzzles)), ("solution", Column::Lists("", solutions))], framing, codec)
}

#[test]
fn files_and_streams_are_read_with_every_codec() {
    let planted = ["3 malformed", "21 solution-mismatch"];
    for framing in [Framing::File, Framing::Stream] {
        for codec in [None, Some(CompressionType::LZ4_FRAME), Some(CompressionType::ZSTD)] {
            audit(pairs(framing, codec), "--puzzle-column puzzle").assert(40, &planted);
        }
        let folder = Folder::with("bank.zip", archive(&[("bank", &pairs(framing, None))]));
        folder.audit("bank.zip --unique").assert(40, &planted);
    }
}

#[test]
fn every_type_of_column_gives_one_result() {
    let (grids, numbers): (_, Vec<_>) = (bank(), bank().iter().map(|grid| values(grid)).collect());
    let mut nested = FixedSizeListBuilder::new(FixedSizeListBuilder::new(UInt8Builder::new(), 9), 9);
    for grid in &numbers {
        for row in grid.chunks(9) {
            nested.values().values().extend(row.iter().map(|&value| Some(value as u8)));
            nested.values().append(true);
        }
        nested.append(true);
    }
    let columns: [ArrayRef; 9] = [
        Arc::new(LargeStringArray::from(grids.clone())),
        Arc::new(StringViewArray::from(grids.clone())),
        Arc::new(BinaryArray::from_iter_values(&grids)),
        Arc::new(FixedSizeBinaryArray::try_from_iter(grids.iter()).unwrap()),
        Arc::new(grids.iter().map(String::as_str).collect::<DictionaryArray<Int16Type>>()),
        Arc::new(nested.finish()),
        lists::<Int16Type>(&numbers, |value| (value > 0).then_some(value as i16)),
        lists::<Float16Type>(&numbers, |value| Some(half::f16::from_f32(value as f32))),
        // The default scale is ten places.
        lists::<Decimal128Type>(&numbers, |value| Some(i128::from(value) * 10_000_000_000)),
    ];
    for column in columns {
        let outer: ArrayRef = Arc::new(StructArray::try_from(vec![("grid", column.clone())]).unwrap());
        Folder::with("bank", file([("puzzle", column)])).audit("bank").assert(40, &["35 conflict"]);
        let stream = write([("data", outer)], BATCH_ROWS, Framing::Stream, None);
        Folder::with("bank", stream).audit("bank --puzzle-column data.grid").assert(40, &["35 conflict"]);
    }
    let cell = |cell: usize| -> ArrayRef {
        let values = numbers.iter().map(|grid| Some(grid[cell]).filter(|&value| value > 0 || cell < 40));
        Arc::new(values.collect::<Int64Array>())
    };
    audit(file((0..81).map(|nth| (format!("c{nth}"), cell(nth)))), "").assert(40, &["35 conflict"]);
}

#[test]
fn ids_are_exact_in_every_part_of_a_batch() {
    const ROWS: u64 = 70_000;
    let (planted, damaged) = ([3, 69_000], conflict(1));
    let grids = (0..ROWS).map(|row| if planted.contains(&row) { &damaged } else { puzzle(0) });
    let columns: [(&str, ArrayRef); 2] = [
        ("id", Arc::new(UInt64Array::from_iter_values((0..ROWS).map(|row| u64::MAX - row)))),
        ("puzzle", Arc::new(StringArray::from_iter_values(grids))),
    ];
    for (batch_rows, codec) in [(ROWS as usize, None), (1000, Some(CompressionType::LZ4_FRAME))] {
        let folder = Folder::with("bank", write(columns.clone(), batch_rows, Framing::Stream, codec));
        // Findings in a file keep the pieces small, and the summary alone does not.
        let ids = planted.map(|row| (u64::MAX - row).to_string());
        let found = folder.audit("bank").findings;
        assert_eq!(
            found.iter().map(|finding| &finding["id"]).collect::<Vec<_>>(),
            ids.each_ref().map(String::as_str)
        );
        ids.iter().for_each(|id| folder.run("check bank").assert_says(1, id));
    }
}

#[test]
fn a_list_that_is_no_grid_is_malformed() {
    let mut rows: Vec<_> = PAIRS.iter().map(|(puzzle, _)| values(puzzle)).collect();
    (rows[1][0], rows[2][0], rows[3], rows[4]) = (256, -1, Vec::new(), vec![0; 100_000]);
    let bytes = arrow(&[("puzzle", Column::Lists("", rows))], Framing::File, None);
    audit(bytes, "").assert(40, &["2 malformed", "3 malformed", "4 malformed", "5 malformed"]);
}

#[test]
fn data_that_is_cut_short_or_joined_is_an_error() {
    for framing in [Framing::File, Framing::Stream] {
        let whole = pairs(framing, None);
        let between_messages = memchr::memmem::find_iter(&whole, b"\xff\xff\xff\xff").filter(|&at| at > 0);
        for end in between_messages.chain([9, whole.len() / 2, whole.len() - 1]) {
            check(&whole[..end], "").assert_refused("cut short");
            Folder::new().pipe("check -", &whole[..end]).assert_refused("cut short");
        }
        check(whole.repeat(2), "").assert_refused("joined");
    }
}

#[test]
fn a_corrupt_length_never_passes_for_a_part() {
    let solved = Column::Strings((0..20).map(|nth| Some(solution(nth).to_owned())).collect());
    let columns = [("grid", solved)];
    for (framing, codec) in [(Framing::File, None), (Framing::Stream, Some(CompressionType::LZ4_FRAME))] {
        let whole = arrow(&columns, framing, codec);
        // Lengths and offsets are small, so their high bytes are zeros.
        let numbers =
            (8..whole.len() - 4).step_by(4).filter(|&at| whole[at] > 0 && whole[at + 2..at + 4] == [0, 0]);
        for (at, wrong) in numbers.zip([0x7fff_fff0u32, 0, 1].into_iter().cycle()) {
            let mut corrupt = whole.clone();
            corrupt[at..at + 4].copy_from_slice(&wrong.to_le_bytes());
            let outcome = check(corrupt, "--json");
            assert!(outcome.status == 2 || outcome.json()["records"] == 20, "{wrong} at {at}");
        }
    }
}

#[test]
fn the_first_version_of_feather_is_refused() {
    check(b"FEA1\0\0\0\0 and so on FEA1", "").assert_refused("Feather version 1");
}

/// Batches of 16 rows are too short to be checked where they lie.
#[test]
fn rows_that_are_checked_where_they_lie_give_the_same_findings() {
    let puzzles = (0..3000).map(|nth| match nth % 701 {
        50 => conflict(2),
        300 => puzzle(1)[1..].to_owned(),
        500 => puzzle(1).replace('.', "z"),
        _ => puzzle(nth % 40).to_owned(),
    });
    let solutions = (0..3000).map(|nth| solution((nth + usize::from(nth % 433 == 9)) % 40));
    let ids: ArrayRef = Arc::new(Int64Array::from_iter_values(7000..10_000));
    let (puzzles, solutions) =
        (StringArray::from_iter_values(puzzles), StringArray::from_iter_values(solutions));
    let columns = |cast: fn(&StringArray) -> ArrayRef| {
        [("id", Arc::clone(&ids)), ("puzzle", cast(&puzzles)), ("solution", cast(&solutions))]
    };
    let places = |bytes: Vec<u8>| {
        let shown = Folder::with("input", bytes).run("check input --max-shown 99").stdout;
        shown.lines().filter(|line| line.starts_with("input:")).map(str::to_owned).collect::<Vec<_>>()
    };
    let expected = places(write(columns(|texts| Arc::new(texts.clone())), BATCH_ROWS, Framing::File, None));
    assert!(expected.len() > 20 && expected[0].contains("7009"), "{expected:?}");
    let casts: [fn(&StringArray) -> ArrayRef; 3] = [
        |texts| Arc::new(texts.clone()),
        |texts| Arc::new(LargeStringArray::from_iter(texts)),
        |texts| Arc::new(StringViewArray::from_iter(texts)),
    ];
    for cast in casts {
        assert_eq!(places(write(columns(cast), 2500, Framing::File, None)), expected);
    }
}
