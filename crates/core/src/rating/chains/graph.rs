//! The candidates as a graph of links.
//!
//! Candidates are in *groups*, of which just one is true: those of a cell, and those of a digit in a house. So any
//! two of a group are *weakly* linked (not both), and the two of a group of two also *strongly* (not neither).

use crate::rating::geometry::{BITS, HOUSES, count, each, home, member, ones};
use crate::rating::step::Node;
use crate::rating::view::View;

/// Every cell's number is below this, since it is that of a bit in three bands of 32.
const CELL_NUMBERS: usize = 3 * 32;
/// A group for each digit in each house, and then one for each cell.
pub(super) const GROUPS: usize = 9 * HOUSES + CELL_NUMBERS;

/// Which links a chain may use.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Mode {
    /// Only links between the places of one digit.
    X,
    /// Strong links within a cell, and weak links between cells.
    Y,
    Mixed,
}

impl Mode {
    /// Which of a candidate's groups give weak links, and which strong ones: its cell, box, row and column.
    pub fn weak(self) -> std::ops::Range<usize> {
        if self == Mode::Mixed { 0..4 } else { 1..4 }
    }

    pub fn strong(self) -> std::ops::Range<usize> {
        match self {
            Mode::X => 1..4,
            Mode::Y => 0..1,
            Mode::Mixed => 0..4,
        }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Vertex {
    pub cell: u8,
    pub digit: u8,
    /// Its groups: those of its cell, box, row and column.
    pub groups: [u16; 4],
    /// The other vertex of each group that has two, or else the number of vertices.
    pub partners: [u16; 4],
}

impl Vertex {
    pub fn node(&self) -> Node {
        (self.cell.into(), self.digit.into())
    }
}

pub(super) struct Graph<'a> {
    pub view: &'a View,
    /// In reading order, and by digit within a cell.
    pub vertices: Vec<Vertex>,
    /// The first vertex of each cell.
    firsts: [u16; BITS],
}

impl<'a> Graph<'a> {
    pub fn of(view: &'a View) -> Graph<'a> {
        let mut firsts = [0; BITS];
        let mut len = 0;
        for cell in each(view.open) {
            firsts[cell] = len;
            len += count(view.digits(cell)) as u16;
        }
        let mut graph = Graph { view, vertices: Vec::with_capacity(len.into()), firsts };
        // For each group, its size and the sum of its vertices. In a group of two, that gives each its partner.
        let mut tallies = [(0u16, 0u16); GROUPS];
        for cell in each(view.open) {
            let [a, b, c] = home(cell).houses.map(|house| 9 * u16::from(house));
            for digit in ones(view.digits(cell)).map(|digit| digit as u16) {
                let groups = [(9 * HOUSES + cell) as u16, a + digit, b + digit, c + digit];
                for group in groups {
                    let (size, sum) = &mut tallies[usize::from(group)];
                    *size += 1;
                    *sum += graph.vertices.len() as u16;
                }
                graph.vertices.push(Vertex {
                    cell: cell as u8,
                    digit: digit as u8,
                    groups,
                    partners: [0; 4],
                });
            }
        }
        for (own, vertex) in (0..).zip(&mut graph.vertices) {
            vertex.partners = vertex.groups.map(|group| match tallies[usize::from(group)] {
                (2, sum) => sum - own,
                _ => len,
            });
        }
        graph
    }

    pub fn vertex_of(&self, (cell, digit): Node) -> usize {
        usize::from(self.firsts[cell]) + count(self.view.digits(cell) & ((1 << digit) - 1))
    }

    /// The vertices that are false if this one is true: in its cell, box, row and column. One may come twice.
    pub fn rivals(&self, vertex: usize, mode: Mode) -> impl Iterator<Item = usize> {
        let (cell, digit) = self.vertices[vertex].node();
        let in_cell = ones(if mode == Mode::Mixed { self.view.digits(cell) } else { 0 })
            .map(move |other| (cell, other));
        let in_house = move |house: u8| {
            ones(self.view.positions[usize::from(house)][digit])
                .map(move |nth| (member(house.into(), nth), digit))
        };
        let nodes = in_cell.chain(home(cell).houses.into_iter().flat_map(in_house));
        nodes.map(|node| self.vertex_of(node)).filter(move |&other| other != vertex)
    }

    /// The vertices that are true if this one is false.
    pub fn partners(&self, vertex: usize, mode: Mode) -> impl Iterator<Item = usize> {
        let partners = self.vertices[vertex].partners[mode.strong()].iter();
        partners.map(|&partner| usize::from(partner)).filter(|&partner| partner < self.vertices.len())
    }
}
