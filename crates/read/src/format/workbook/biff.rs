//! Whether the records of an xls file are all there.
//!
//! The format has no checksum, and the library passes over whatever it does not understand, so a hole
//! would read as a shorter sheet.

use super::sheet::{corrupt, encrypted};
use crate::problem::Result;

const ZEROS: u16 = 0;
const END: u16 = 0x000a;
const PASSWORD: u16 = 0x002f;
const SHEET_LISTING: u16 = 0x0085;
const SHARED_STRINGS: u16 = 0x00fc;
const STRING_CELL: u16 = 0x00fd;
const BEGIN: u16 = 0x0809;
/// Where the data of `SHARED_STRINGS` has their number, and that of a `STRING_CELL` the index of its own.
const STRING_COUNT_AT: usize = 4;
const STRING_INDEX_AT: usize = 6;
/// The longest record that the format allows.
const MAX_DATA: usize = 8224;

/// Each record is its kind, its length and its data. Those of a sheet lie between a `BEGIN` and an `END`.
pub(super) fn ensure_whole(stream: &[u8]) -> Result<()> {
    let is_start =
        |at: u32| stream.get(at as usize..).is_some_and(|sheet| sheet.starts_with(&BEGIN.to_le_bytes()));
    let mut records = stream;
    let mut depth = 0usize;
    let mut strings = 0;
    while let Some((&[kind_low, kind_high, len_low, len_high], rest)) = records.split_first_chunk() {
        let kind = u16::from_le_bytes([kind_low, kind_high]);
        if depth == 0 && kind != BEGIN {
            // What follows the last sheet is padding, unless the start of one was lost.
            let is_padding = records.iter().all(|&byte| byte == 0);
            return if is_padding { Ok(()) } else { Err(corrupt("a sheet has lost its start")) };
        }
        let len = usize::from(u16::from_le_bytes([len_low, len_high]));
        let Some((data, after)) = rest.split_at_checked(len).filter(|_| len <= MAX_DATA) else {
            return Err(corrupt("a record has an impossible length"));
        };
        records = after;
        match kind {
            BEGIN => depth += 1,
            END => depth -= 1,
            PASSWORD => return Err(encrypted()),
            ZEROS => return Err(corrupt("NUL bytes stand in place of some cells")),
            SHEET_LISTING if !number_at(data, 0).is_some_and(is_start) => {
                return Err(corrupt("a sheet is not where it is listed"));
            }
            SHARED_STRINGS => strings = number_at(data, STRING_COUNT_AT).unwrap_or(0),
            STRING_CELL if number_at(data, STRING_INDEX_AT).is_none_or(|index| index >= strings) => {
                return Err(corrupt("the text of a cell is missing"));
            }
            _ => {}
        }
    }
    if depth == 0 { Ok(()) } else { Err(corrupt("a sheet has no end")) }
}

fn number_at(data: &[u8], at: usize) -> Option<u32> {
    Some(u32::from_le_bytes(*data.get(at..)?.first_chunk()?))
}
