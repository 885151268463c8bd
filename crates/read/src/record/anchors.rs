//! Where a record stands in a document, so that a copy can leave it out or repair it.

use bytemuck::{Pod, Zeroable};

/// Each format has its own measure, which grows through the document: bytes, nodes or lines. 0 is nowhere.
/// Lines count from the start of the piece.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct Anchors {
    pub record: u64,
    /// What holds its solution, where that stands apart from it.
    pub partner: u64,
    /// This and the next two are where its values stand. A format that can find a value within its record
    /// may give the record instead.
    pub puzzle: u64,
    pub solution: u64,
    pub clues: u64,
}

impl Anchors {
    /// The anchors of a record that is one grid.
    #[inline]
    pub fn grid(at: u64) -> Anchors {
        Anchors { record: at, puzzle: at, ..Anchors::default() }
    }

    /// The anchors of a record that is laid out alike, `distance` further on.
    #[inline]
    pub fn moved(self, distance: u64) -> Anchors {
        let all: [u64; 5] = bytemuck::cast(self);
        bytemuck::cast(all.map(|anchor| if anchor == 0 { 0 } else { anchor + distance }))
    }

    /// The same, with another record's grid as its solution.
    #[inline]
    pub fn paired_with(self, other: Anchors) -> Anchors {
        Anchors { partner: other.record, solution: other.puzzle, ..self }
    }
}
