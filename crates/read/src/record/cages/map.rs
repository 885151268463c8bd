//! A map with the label of its cage in each cell. The sums are a list in the order of the labels, an object with the
//! labels as its keys, or a second grid that has each sum in a cell of its cage.

use sudoku_audit_core::Size;

use super::{Adder, CageFault, is_blank, is_empty, number, sum_of};
use crate::record::maps::{parts, words};
use crate::stated::members;
use crate::words::{counted, quoted};

/// The label of each cell: its words, or its characters if the words are too few to be cells.
fn labels(text: &[u8]) -> Vec<&[u8]> {
    let all: Vec<&[u8]> = words(text).collect();
    let are_rows = all.len() == 1 || all.iter().all(|row| row.len() == all.len());
    if are_rows { all.into_iter().flat_map(|row| row.chunks(1)).collect() } else { all }
}

/// The different labels, in the order that a list of sums has them.
fn distinct<'a>(labels: &[&'a [u8]]) -> Vec<&'a [u8]> {
    let mut all = Vec::new();
    for &label in labels.iter().filter(|label| !is_blank(label) && **label != b"-1") {
        if !all.contains(&label) {
            all.push(label);
        }
    }
    // Nobody agrees on whether `a` comes before `A`, so labels in both cases stay in the order of their first cells.
    let has = |test: fn(&u8) -> bool| all.iter().any(|label| label.iter().any(test));
    if !(has(u8::is_ascii_lowercase) && has(u8::is_ascii_uppercase)) {
        all.sort_by_key(|label| (label.len(), *label));
    }
    all
}

/// The size of a map that has more labels than a grid has digits, and so is neither a grid nor a jigsaw.
pub fn size_of_map(text: &[u8]) -> Option<Size> {
    let labels = labels(text);
    let size = Size::from_cells(labels.len())?;
    let cages = distinct(&labels);
    // Cages are connected, so many cells have the label of their neighbour.
    let is_repeated = |&cell: &usize| {
        [1, size.side()]
            .iter()
            .any(|step| cages.contains(&labels[cell]) && labels.get(cell + step) == Some(&labels[cell]))
    };
    let is_few = |label: &&[u8]| labels.iter().filter(|other| *other == label).count() <= size.side();
    let small = cages.iter().copied().filter(is_few).count();
    let zeros = labels.iter().filter(|label| **label == b"0" && !is_few(label)).count();
    let repeated = (0..labels.len()).filter(is_repeated).count().saturating_sub(zeros);
    (small > size.side() && repeated >= size.side()).then_some(size)
}

/// Whether a text has as many sums as this map needs, and is no grid of digits.
pub fn are_sums_of(map: &[u8], sums: &[u8]) -> bool {
    let labels = labels(map);
    let side = size_of_map(map).map_or(0, Size::side);
    let has_high_sum = words(sums).filter_map(number).any(|sum| sum as usize > side);
    has_high_sum && with_sums(&labels, sums, side).is_ok()
}

/// The sum and the cells of each cage.
type Listed = Vec<(Option<u32>, Vec<usize>)>;

fn with_sums(labels: &[&[u8]], sums: &[u8], side: usize) -> Result<Listed, CageFault> {
    let mut names = distinct(labels);
    let cells_of = |name: &[u8]| Vec::from_iter((0..labels.len()).filter(|&cell| labels[cell] == name));
    let listed = Vec::from_iter(words(sums));
    // A 0 stands outside the cages, unless it has a sum like the other labels.
    let has_own_zero =
        listed.len() == names.len() || (names.contains(&&b"0"[..]) && cells_of(b"0").len() <= side);
    names.retain(|name| *name != b"0" || (has_own_zero && listed.len() + 1 != distinct(labels).len()));
    if members(sums).next().is_some() {
        let mut all = Listed::new();
        for (name, sum) in members(sums) {
            names.retain(|other| *other != name);
            all.push((sum_of(sum)?, cells_of(name)));
        }
        names.first().map_or(Ok(all), |name| {
            Err(CageFault::Unreadable(format!("the cage {} has no sum", quoted(name))))
        })
    } else if listed.len() == names.len() {
        names.iter().zip(listed).map(|(name, sum)| Ok((sum_of(sum)?, cells_of(name)))).collect()
    } else if listed.len() == labels.len() {
        let grid: Vec<_> = listed
            .into_iter()
            .map(|sum| Ok(sum_of(sum)?.filter(|&sum| sum > 0)))
            .collect::<Result<_, CageFault>>()?;
        from_grid(labels, &names, &grid, side)
    } else {
        let (cages, sums) = (counted(names.len() as u64, "cage"), counted(listed.len() as u64, "sum"));
        Err(CageFault::Unreadable(format!("the map has {cages}, but {sums}")))
    }
}

fn from_grid(
    labels: &[&[u8]],
    names: &[&[u8]],
    sums: &[Option<u32>],
    side: usize,
) -> Result<Listed, CageFault> {
    let (all_parts, mut all) = (parts(labels, side), Listed::new());
    if let Some(cell) = (0..sums.len()).find(|&cell| sums[cell].is_some() && !names.contains(&labels[cell])) {
        let place = format!("r{}c{}", cell / side + 1, cell % side + 1);
        return Err(CageFault::Unreadable(format!("{place} has a sum, but is in no cage")));
    }
    for name in names {
        let own: Vec<Vec<usize>> =
            all_parts.iter().filter(|part| labels[part[0]] == *name).cloned().collect();
        // A label may be used again for a cage elsewhere, which then has a sum of its own.
        let are_apart = own.iter().all(|part| part.iter().any(|&cell| sums[cell].is_some()));
        for cells in if are_apart { own } else { vec![own.concat()] } {
            let mut given = cells.iter().filter_map(|&cell| sums[cell]);
            let sum = given.next();
            if given.any(|other| Some(other) != sum) {
                return Err(CageFault::Unreadable(format!("the cage {} has two sums", quoted(name))));
            }
            all.push((sum, cells));
        }
    }
    Ok(all)
}

/// Without any `sums`, the cages only forbid repeats.
pub(super) fn read(map: &[u8], sums: Option<&[u8]>, adder: &mut Adder<'_>) -> Result<(), CageFault> {
    let (labels, size) = (labels(map), adder.cages.size());
    if labels.len() != size.cells() {
        return Err(CageFault::Unreadable(format!(
            "the map should have {} cells, and has {}",
            size.cells(),
            labels.len()
        )));
    }
    let listed = match sums {
        Some(sums) => with_sums(&labels, if is_empty(sums) { b"" } else { sums }, size.side())?,
        None => with_sums(&labels, "- ".repeat(size.cells()).as_bytes(), size.side())?,
    };
    for (sum, cells) in listed {
        adder.add(sum, &Vec::from_iter(cells.into_iter().map(|cell| size.cell(cell))))?;
    }
    Ok(())
}
