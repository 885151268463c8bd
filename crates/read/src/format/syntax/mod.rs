//! A small scanner for each syntax. Each finds values and the frames around them, with the nearest name and the bytes
//! where they stand, and need not understand the language. None knows which values are records.

mod code;
mod cursor;
mod events;
pub(super) mod json;
mod list;
mod markdown;
mod passage;
mod repeats;
mod signs;
mod source;
mod sql;
mod start;
mod tokens;
mod xml;
mod yaml;

use std::io::Read;

pub(super) use self::events::{COMMENTS, Consumer, Events};
pub(super) use self::repeats::Period;
pub(super) use self::source::Source;
pub(super) use self::start::{Start, is_code};

use self::tokens::Dialect;
use crate::document::Frame;
use crate::layout::Syntax;
use crate::problem::Result;

/// Whether a text is a series of documents, and not the members of one.
pub(super) fn has_documents(syntax: Syntax) -> bool {
    matches!(syntax, Syntax::Json | Syntax::Yaml)
}

/// The frame that a whole text is.
pub(super) fn top(syntax: Syntax) -> Frame {
    if matches!(syntax, Syntax::Code | Syntax::Python | Syntax::Markdown) {
        Frame::Block
    } else {
        Frame::Data
    }
}

pub(super) fn scan(syntax: Syntax, text: Box<dyn Read + '_>, events: &mut Events<'_>) -> Result<()> {
    let source = &mut Source::new(text);
    match syntax {
        Syntax::Json => json::scan(source, events),
        Syntax::Xml => xml::scan(source, events),
        Syntax::Code => code::scan(source, Dialect::Braces, events),
        Syntax::Python => code::scan(source, Dialect::Python, events),
        Syntax::Sql => sql::scan(source, Dialect::Sql, events),
        Syntax::Mysql => sql::scan(source, Dialect::Mysql, events),
        Syntax::List => list::scan(source, events),
        Syntax::Yaml => yaml::scan(source, events),
        Syntax::Markdown => markdown::scan(source, events),
    }
}
