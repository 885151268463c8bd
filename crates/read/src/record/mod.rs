//! From fields to batches of records: what a record holds, how cells are spelled, and the assembler
//! through which every format hands over or skips what it finds.

mod account;
mod anchors;
mod answer;
mod assembler;
pub mod cages;
mod carried;
pub mod cells;
mod column;
mod conversation;
mod further;
mod ids;
mod likeness;
pub mod maps;
mod narrow;
pub mod prose;
mod records;
mod repair;
mod rules;
mod schema;
pub mod shape;
mod spelling;
mod stamp;
mod stencil;
mod table;
mod texts;
mod value;

pub use account::{Account, Extent, LeftOut};
pub use anchors::Anchors;
pub use answer::answer;
pub use assembler::{Assembler, Outlet, Skip, assemble};
pub use carried::{ArrowRows, CarriedColumn};
pub use column::GridColumn;
pub use conversation::{SPEAKER_KEYS, is_conversation};
pub use further::{Difference, FurtherField, Shown, shows_grid};
#[cfg(any(feature = "parquet", feature = "arrow"))]
pub use ids::FindId;
pub use likeness::{
    Likeness, has_hole, holds_grid, is_cut_grid, is_date, is_garbled, likeness, likeness_in_any_size,
};
pub use narrow::narrow;
pub use records::{BATCH, Cause, Field, Flaw, Position, REMARK, Records, Solutions, any_malformed};
pub use repair::Repair;
pub use rules::{Rules, describe};
pub use schema::{
    Binding, Carry, Expectation, FurtherGrids, PerRole, Presence, Role, Schema, UncheckedColumn, ValueKind,
};
pub use spelling::{COMMON_SIZES, Number, Spelling, one_hot, rare_sizes};
pub use stamp::{stamp, symbols};
pub use stencil::Stencil;
pub use table::Table;
pub use value::Value;
