//! From fields to batches of records: what a record holds, how cells are spelled, and the assembler
//! through which every format hands over or skips what it finds.

mod account;
mod anchors;
mod assembler;
pub(crate) mod cells;
mod column;
mod further;
mod ids;
mod likeness;
pub(crate) mod maps;
mod narrow;
pub(crate) mod prose;
mod records;
mod repair;
mod rules;
mod schema;
pub(crate) mod shape;
mod spelling;
mod stamp;
mod stencil;
mod table;
mod texts;
mod value;

pub(crate) use account::{Account, Extent, LeftOut};
pub(crate) use anchors::Anchors;
pub(crate) use assembler::{Assembler, Outlet, Skip, assemble};
pub(crate) use column::GridColumn;
pub(crate) use further::{Difference, FurtherField, Shown, shows_grid};
#[cfg(any(feature = "parquet", feature = "arrow"))]
pub(crate) use ids::FindId;
pub(crate) use likeness::{
    Likeness, has_hole, holds_grid, is_cut_grid, is_date, is_garbled, likeness, likeness_in_any_size,
};
pub(crate) use narrow::narrow;
pub(crate) use records::{BATCH, Cause, Field, Flaw, Position, Records, Solutions, any_malformed};
pub(crate) use repair::Repair;
pub(crate) use rules::{Rules, describe};
pub(crate) use schema::{
    Binding, Expectation, FurtherGrids, PerRole, Presence, Role, Schema, UncheckedColumn,
};
pub use spelling::Number;
pub(crate) use spelling::{COMMON_SIZES, Spelling, one_hot, rare_sizes};
pub(crate) use stamp::{stamp, symbols};
pub(crate) use stencil::Stencil;
pub(crate) use table::Table;
pub(crate) use value::Value;
