//! What the writers of all formats have in common.

use super::values::Rows;
use crate::output::Compressed;
use crate::problem::Result;

/// What takes the rows, in order.
pub(super) trait RowWriter: Send {
    fn write(&mut self, rows: Rows) -> Result<()>;
    fn finish(self: Box<Self>) -> Result<Compressed>;
}
