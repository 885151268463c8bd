//! The cages of a killer as text: a list of cages, or a map of labels with the sums beside it.

mod list;
mod map;

use std::fmt;

use sudoku_audit_core::{CageError, Cages, Cell, Size};

pub use self::list::{Outline, is_key_of_cells, is_key_of_sum};
pub use self::map::{are_sums_of, size_of_map};

use super::cells;
use crate::words::{joined, quoted};

/// How an input writes its cages.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct CageSpelling {
    /// Whether they are a map with a label for each cell, and no list.
    pub is_map: bool,
    /// The number of the first cell, row or column. Where the sample has not shown it, each record must.
    pub base: Option<u8>,
    /// Whether an option has said that the cages need no sums.
    pub is_sumless: bool,
}

/// Why a record has no cages that its grid could be checked by.
#[derive(Debug, PartialEq, Eq)]
pub enum CageFault {
    Missing,
    MissingAmongKillers,
    /// What is wrong with the text.
    Unreadable(String),
    Impossible(CageError),
}

impl CageFault {
    /// The cells of the cage at fault that lie in the grid.
    pub fn cells(&self, size: Size) -> Vec<Cell> {
        let CageFault::Impossible(error) = self else { return Vec::new() };
        let all = error.cage().into_iter().flat_map(|cage| cage.cells.iter().copied());
        all.filter(|cell| cell.row.max(cell.column) < size.side()).collect()
    }

    fn unexpected(expected: &str, found: &[u8]) -> CageFault {
        CageFault::Unreadable(format!("expected {expected}, found {}", quoted(found)))
    }
}

impl fmt::Display for CageFault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            CageFault::Missing => f.write_str("the puzzle should be a killer, but has no cages"),
            CageFault::MissingAmongKillers => f.write_str(
                "the puzzle has no cages, although others have; if it is classic, say so in a field called \
                 `variant`, or in the field that --variant-column names",
            ),
            CageFault::Unreadable(why) => write!(f, "the cages cannot be read: {why}"),
            CageFault::Impossible(error) => error.fmt(f),
        }
    }
}

impl From<CageError> for CageFault {
    fn from(error: CageError) -> CageFault {
        CageFault::Impossible(error)
    }
}

/// Whether a value has no cages in it: it is null, or empty brackets.
#[inline]
pub fn is_empty(text: &[u8]) -> bool {
    text.iter().all(|byte| b"[]{}()\"' \t\r\n".contains(byte)) || cells::is_null(cells::bare(text))
}

impl CageSpelling {
    /// That of [`written`] cages.
    pub const WRITTEN: CageSpelling = CageSpelling { is_map: false, base: Some(1), is_sumless: true };

    /// The base that most of these lists show. So a stray cell in one of them is a finding.
    pub fn base_of_most<'a>(lists: impl Iterator<Item = &'a [u8]>, size: Size) -> Option<u8> {
        let mut votes = [0, 0];
        for outline in lists.filter(|text| !is_empty(text)).map(Outline::of) {
            if let Some(base) = outline.base(outline.size().unwrap_or(size)) {
                votes[usize::from(base)] += 1;
            }
        }
        (votes[0] != votes[1]).then_some(u8::from(votes[1] > votes[0]))
    }

    /// The cages of one record. There are none if the text [is empty](is_empty). `sums` is `None` where no record has any.
    #[inline]
    pub fn read(self, text: &[u8], sums: Option<&[u8]>, size: Size) -> Result<Cages, CageFault> {
        let mut cages = Cages::new(size);
        let mut adder = Adder { cages: &mut cages, zeros: 0, cells_without_sums: 0 };
        match self.is_map {
            _ if is_empty(text) && sums.is_none_or(is_empty) => {}
            true => map::read(text, sums, &mut adder)?,
            false => list::read(text, self.base_of(text, size).unwrap_or(0), &mut adder)?,
        }
        if adder.zeros > 0 && adder.zeros == adder.cages.len() {
            return Err(CageFault::Unreadable("every sum is 0".to_owned()));
        } else if adder.cells_without_sums == size.cells() && !self.is_sumless {
            let why = "they cover the grid, and none has a sum; --cage-sums-column none allows that";
            return Err(CageFault::Unreadable(why.to_owned()));
        }
        Ok(cages)
    }

    /// `None` if the cells of a list could count from 0 as well as from 1.
    #[inline]
    pub fn base_of(self, text: &[u8], size: Size) -> Option<u8> {
        self.base.or_else(|| if self.is_map { Some(0) } else { Outline::of(text).base(size) })
    }

    /// The size of a record that has nothing else to tell it.
    pub fn size_of(self, text: &[u8]) -> Option<Size> {
        if self.is_map { size_of_map(text) } else { Outline::of(text).size() }
    }
}

/// Adds cages to a puzzle. Some programs write 0 for a cage without a sum, but if every sum is 0, the sums were lost.
struct Adder<'a> {
    cages: &'a mut Cages,
    zeros: usize,
    cells_without_sums: usize,
}

impl Adder<'_> {
    #[inline(always)]
    fn add(&mut self, sum: Option<u32>, cells: &[Cell]) -> Result<(), CageFault> {
        self.zeros += usize::from(sum == Some(0));
        self.cells_without_sums += if sum.is_none() { cells.len() } else { 0 };
        Ok(self.cages.add(sum.filter(|&sum| sum > 0), cells)?)
    }
}

/// A sum, or none where the word is a placeholder.
#[inline]
fn sum_of(word: &[u8]) -> Result<Option<u32>, CageFault> {
    match number(word) {
        None if is_blank(word) => Ok(None),
        None => Err(CageFault::unexpected("a sum", word)),
        sum => Ok(sum),
    }
}

fn is_blank(word: &[u8]) -> bool {
    matches!(word, b"." | b"-" | b"_" | b"?" | b"undefined") || cells::is_null(word)
}

/// A whole number of a few digits, perhaps written as a float.
#[inline(always)]
fn number(word: &[u8]) -> Option<u32> {
    let digits = word.strip_suffix(b".0").unwrap_or(word);
    let add = |number: u32, byte: &u8| byte.is_ascii_digit().then(|| number * 10 + u32::from(byte - b'0'));
    digits
        .iter()
        .try_fold(0, |number, byte| add(number, byte).filter(|&n| n < 1 << 24))
        .filter(|_| !digits.is_empty())
}

/// Whether a list has what seem to be the sums of cages, under whatever names: its numbers, or those in one place of its
/// items, add up to the total of a grid.
pub fn has_sums_of_grid(text: &[u8], size: Size) -> bool {
    let mut depth = 0;
    let mut nth = 0;
    // The numbers of the list itself, and then the first, second and third numbers of its items.
    let mut places: [Vec<usize>; 4] = Default::default();
    for run in text.chunk_by(|a, b| a.is_ascii_alphanumeric() && b.is_ascii_alphanumeric()) {
        match (run, number(run)) {
            ([b'[' | b'{' | b'('], _) => {
                if depth == 1 {
                    nth = 0;
                }
                depth += 1;
            }
            ([b']' | b'}' | b')'], _) => depth -= 1,
            (_, Some(sum)) if depth <= 2 => {
                nth = if depth == 2 { nth + 1 } else { 0 };
                if let Some(sums) = places.get_mut(nth) {
                    sums.push(sum as usize);
                }
            }
            _ => {}
        }
    }
    let side = size.side();
    let sum_of_row = side * (side + 1) / 2;
    places.iter().any(|sums| {
        let is_highest_a_sum =
            sums.iter().max().is_some_and(|highest| (side + 1..=sum_of_row).contains(highest));
        sums.len() > side && is_highest_a_sum && sums.iter().sum::<usize>() == side * sum_of_row
    })
}

/// The cages as JSON that needs no base, such as `[[3,["r1c1","r1c2"]]]`.
pub fn written(cages: &Cages) -> String {
    let all = cages.to_vec().into_iter().map(|cage| {
        let sum = cage.sum.map_or("null".to_owned(), |sum| sum.to_string());
        format!("[{sum},[\"{}\"]]", joined(cage.cells, "\",\""))
    });
    format!("[{}]", joined(all, ","))
}

#[cfg(test)]
mod tests {
    use super::*;

    const TWO: &str = r#"[[3,["r1c1","r1c2"]],[7,["r4c3","r4c4"]]]"#;

    fn read(is_map: bool, text: &str, sums: &str) -> String {
        let cages = CageSpelling { is_map, ..CageSpelling::default() }.read(
            text.as_bytes(),
            Some(sums.as_bytes()),
            Size::Four,
        );
        cages.map_or_else(|fault| fault.to_string(), |cages| written(&cages))
    }

    #[test]
    fn lists() {
        for text in [
            TWO,
            "[(3, (0, 1)), (7, (14, 15))]",
            "[[[1, 2], 3], [[15, 16], 7.0]]",
            r#"[{"id": 1, "sum": 3, "cells": [[0, 0], [0, 1]]}, {"cells": [[3, 2], [3, 3]], "sum": "7"}]"#,
            r#"[{""total"": 3, ""cells"": ""R1C1R1C2""}, {""total"": 7, ""cells"": ""R4C3,R4C4""}]"#,
            "{a: {targetSum: 3, cells: [{x: 0, y: 0}, {x: 1, y: 0}], color: 'rgb(1, 2, 3)'}, b: [7, [14, 15]]}",
            "[cage: [sum: 3, cell: [row: 1, col: 1], cell: [row: 1, col: 2]], cage: [op: '+', sum: 7, 15 16]]",
        ] {
            assert_eq!(read(false, text, ""), TWO, "{text}");
        }
        assert_eq!(read(false, r#"[{"cells": ["R1C1"], "value": ""}]"#, ""), r#"[[null,["r1c1"]]]"#);
    }

    #[test]
    fn lists_with_more_to_them_are_not_read() {
        for text in [
            "[{sum: 3, cells: [0, 1], op: '*'}]",
            "[{sum: 3, cells: [0, 1], unique: false}]",
            "[{sum: 3, cells: [0, 1], allowRepeats: true}]",
            "[{sum: 3, cells: [0, 1], type: 'arrow'}]",
            "[{summe: 3, cells: [0, 1]}]",
            "[{sum: 3, total: 4, cells: [0, 1]}]",
            "[{sum: '<5', cells: [0, 1]}]",
            "[{sum: 3, cells: [0, 1]}",
            "[{sum: 3, cells: [0, 1]}] [{sum: 7, cells: [2, 3]}]",
            "[[3, 0, 1]]",
            "[[0, [0, 1]], [0, [2, 3]]]",
            "[[3, [0, -1]]]",
            "[[3, [[0, 0, 1]]]]",
        ] {
            assert!(read(false, text, "").starts_with("the cages cannot be read"), "{text}");
        }
    }

    #[test]
    fn maps() {
        let map = "2 2 0 0/0 0 0 0/0 0 0 0/0 0 1 1";
        for (map, sums) in [
            (map, "7 3"),
            (map, r#"{"2": 3, "1": 7}"#),
            (map, "3 - - -  - - - -  - - - -  - - 7 -"),
            ("aa............bb", "[3, 7]"),
            ("aa............aa", "3,3,0,0,0,0,0,0,0,0,0,0,0,0,0,7"),
        ] {
            assert_eq!(read(true, map, sums), TWO, "{map} {sums}");
        }
        assert_eq!(
            read(true, "aa............bb", "3"),
            "the cages cannot be read: the map has 2 cages, but 1 sum"
        );
    }
}
