//! Where results go: the terminal, reports, and how files are put in place.

mod board;
mod census;
mod compress;
mod destination;
pub(crate) mod document;
mod drawing;
mod files;
mod findings;
mod folder;
mod footprint;
mod replace;
mod report;
mod sink;
pub(crate) mod terminal;
mod write_behind;

pub(crate) use board::Board;
pub(crate) use census::Census;
pub(crate) use compress::{Compressed, extension, unpacked_name};
pub(crate) use destination::{Destination, is_stream, resolve};
pub(crate) use document::json;
pub(crate) use drawing::draw;
pub(crate) use files::{Files, Outputs, Staged};
pub(crate) use folder::Folder;
pub(crate) use footprint::{CONFIGURATION, Footprint};
pub(crate) use report::Reports;
pub(crate) use sink::Sink;
