//! A document as one page that needs nothing else.

use askama::Template;

use super::{Block, Document, Section};

/// A table with more columns, or with sentences, needs the whole width of the page.
const NARROW_COLUMNS: usize = 3;

#[derive(Template)]
#[template(path = "document.html")]
struct Page<'a> {
    title: &'a str,
    lead: &'a Section,
    sections: &'a [Section],
}

impl Section {
    fn is_wide(&self) -> bool {
        self.blocks
            .iter()
            .any(|block| matches!(block, Block::Table(table) if table.head.len() > NARROW_COLUMNS || table.words > 1))
    }
}

impl Document {
    pub fn html(&self) -> String {
        Page { title: &self.title, lead: &self.sections[0], sections: &self.sections[1..] }.to_string()
    }
}
