//! JSON and JSON Lines.

mod cursor;
mod detect;
mod document;
mod keys;
mod template;

pub(super) use detect::{Recognised, is_json, recognise};
pub(super) use document::Document;
pub(super) use keys::Keys;
pub(super) use template::Template;
