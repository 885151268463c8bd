//! The id of a JSON record.

use super::cursor::{Cursor, content};
use super::keys::Step;

/// Appends the value at `path` in a record, unless it is absent or null. It reads no further than that.
pub(super) fn write_id(record: &[u8], path: &[Step], out: &mut Vec<u8>) {
    let mut cursor = Cursor::new(record);
    let mut find = || {
        for step in path {
            let mut container = cursor.enter().ok()??;
            while !step.is(cursor.next_in(&mut container).ok()??, &container) {
                cursor.value(0).ok()?;
            }
        }
        cursor.value(0).ok().filter(|value| !matches!(*value, b"null" | b"NaN"))
    };
    out.extend_from_slice(&find().map(content).unwrap_or_default());
}
