//! Region maps as text: a character or a word for each cell.

use sudoku_audit_core::{Geometry, Size};

/// Of a map's text, this much is kept. The largest fits with deep indentation.
pub(super) const LONGEST: usize = 16 << 10;

pub(super) fn words(text: &[u8]) -> impl Iterator<Item = &[u8]> + Clone {
    text.split(|byte| byte.is_ascii_whitespace() || b",;|/\\[](){}\"'".contains(byte))
        .filter(|word| !word.is_empty())
}

/// A byte for each label. There are as many as the size has cells, unless the text is no map of that size.
pub fn labels(text: &[u8], size: Size) -> Vec<u8> {
    let words = words(text);
    let count = words.clone().count();
    // Each character is a label if the words are few, as whole rows are, or cut the cells into equal runs.
    // Otherwise each word is one.
    let are_runs = count <= size.side() + 1 || words.clone().all(|word| word.len() * count == size.cells());
    if are_runs {
        return words.flatten().copied().collect();
    }
    let mut known = Vec::new();
    let number = |word| {
        let nth = known.iter().position(|&other| other == word).unwrap_or(known.len());
        if nth == known.len() && nth < u8::MAX.into() {
            known.push(word);
        }
        nth as u8
    };
    words.map(number).collect()
}

/// The labels of a map whose size is not known, if there are as many as some grid has cells.
pub fn labels_of_any_size(text: &[u8]) -> Option<Vec<u8>> {
    let counts = [words(text).map(<[u8]>::len).sum(), words(text).count()];
    let fitting = |size: Size| Some(labels(text, size)).filter(|labels| labels.len() == size.cells());
    counts.into_iter().filter_map(Size::from_cells).find_map(fitting)
}

/// Whether each region is connected. That tells a map from a solved grid, whose equal digits never touch.
pub fn is_connected(geometry: &Geometry) -> bool {
    parts(geometry.regions(), geometry.size().side()).len() == geometry.size().side()
}

/// The connected groups of cells that have the same label.
pub(super) fn parts<T: PartialEq>(labels: &[T], side: usize) -> Vec<Vec<usize>> {
    let (mut is_reached, mut parts) = (vec![false; labels.len()], Vec::new());
    for start in 0..labels.len() {
        let (mut open, mut part) = (vec![start], Vec::new());
        while let Some(cell) = open.pop() {
            if labels.get(cell) == Some(&labels[start]) && !std::mem::replace(&mut is_reached[cell], true) {
                part.push(cell);
                open.extend([cell.wrapping_sub(side), cell + side]);
                if cell % side > 0 {
                    open.push(cell - 1);
                }
                if cell % side + 1 < side {
                    open.push(cell + 1);
                }
            }
        }
        if !part.is_empty() {
            parts.push(part);
        }
    }
    parts
}
