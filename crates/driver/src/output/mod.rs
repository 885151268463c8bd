//! Where results go: the terminal, reports, quarantine, and how files are put in place.

mod board;
mod destination;
mod files;
mod findings;
mod footprint;
mod quarantine;
mod replace;
pub(crate) mod report;
mod sink;
pub(crate) mod terminal;

pub(crate) use board::Board;
pub(crate) use destination::{Destination, resolve};
pub(crate) use files::{Files, Outputs};
pub(crate) use footprint::Footprint;
pub(crate) use quarantine::{Piles, Sorter};
pub(crate) use report::Reports;
pub(crate) use sink::Sink;
