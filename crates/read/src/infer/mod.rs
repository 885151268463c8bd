//! From a sample of fields to a schema: the size, the symbols, and the role of each column.
//!
//! Names and structure decide. Whether a grid keeps the rules never does, since a fault could then
//! pick the reading that hides it.

mod alternation;
pub mod apart;
mod cages;
mod candidate;
pub mod document;
mod late_roles;
mod maps;
pub mod names;
mod refusal;
mod replies;
mod roles;
mod runs;
mod sample;
mod schema;
mod spelling;
mod survey;

pub use alternation::{Fill, alternates};
pub use late_roles::{admit_late_roles, late_role};
pub use maps::is_named_map;
pub use refusal::{BINARY_DATA, is_binary};
pub use sample::{SAMPLE_ROWS, Sample};
pub use spelling::{alphabet_of_cells, alphabet_of_rows, spelling_of};
pub use survey::{Survey, survey_table};
