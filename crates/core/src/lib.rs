//! Sudoku rules, a solver, a rater and a canonical form, for one grid or for millions.
//!
//! The crate does no I/O and starts no threads. Its only dependency is the optional `serde`. Start with a [`Grid`]:
//!
//! ```
//! use sudoku_audit_core::Grid;
//!
//! let grid: Grid = format!("7.......7{}", ".".repeat(72)).parse()?;
//! assert!(!grid.is_valid());
//! assert_eq!(grid.conflicts()[0].to_string(), "7 appears twice in row 1 (r1c1, r1c9)");
//! # Ok::<(), sudoku_audit_core::GridError>(())
//! ```
//!
//! Many grids go into a [`Batch`], which a [`Kernel`] checks and a [`Solver`] solves with the
//! widest vectors that the CPU has. A [`Geometry`] gives other rules than the classic ones and judges
//! a player's moves, and a [`Generator`] makes puzzles.
//!
//! *Valid* means that no digit repeats in a row, column or box. It does not mean solvable: a valid
//! grid can have no solution, or many. Only the [`Solver`] can tell.

mod batch;
#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
mod block;
mod cages;
mod conflict;
mod generator;
mod geometry;
mod grid;
mod kernel;
mod minlex;
mod moves;
mod profile;
mod random;
mod rating;
mod rules;
#[cfg(feature = "serde")]
mod serde_impls;
mod size;
mod solver;
mod symbols;
mod symmetry;
mod unit;
mod variant;

pub use batch::Batch;
pub use cages::{Cage, CageError, Cages};
pub use conflict::Conflict;
#[doc(hidden)]
pub use generator::classic::{classic_puzzles, classic_solutions};
pub use generator::{GenerateError, Generator, Puzzle, Requirements};
pub use geometry::{Geometry, GeometryError};
pub use grid::{Grid, GridError};
pub use kernel::Kernel;
#[doc(hidden)]
pub use profile::Profiles;
#[doc(hidden)]
pub use random::Random;
#[doc(hidden)]
pub use rating::PendingRating;
pub use rating::{
    Candidate, Difficulty, ParseRatingError, Rater, Rating, Scale, Step, Technique, Unrated, Walk,
};
pub use rules::Verdict;
pub use size::{Cell, Size};
pub use solver::{Answer, Count, Minimality, Solutions, Solver};
pub use symbols::Symbols;
pub use symmetry::ClueSymmetry;
pub use unit::Unit;
pub use variant::Variant;
