//! Tables and bar charts, for the terminal, for Markdown, for one offline page or for a picture.
//!
//! A document holds plain text, and each form escapes all of it. So users' text stays text.

mod files;
mod html;
mod markdown;
mod svg;
mod text;

pub(crate) use self::files::{DocumentFiles, json};
use crate::words::printable;

pub(crate) struct Document {
    title: String,
    sections: Vec<Section>,
}

struct Section {
    /// Empty for what stands right below the title.
    heading: String,
    blocks: Vec<Block>,
}

enum Block {
    Text(String),
    Warning(String),
    Table(Table),
}

/// Its first column names the rows.
pub(crate) struct Table {
    head: Vec<String>,
    rows: Vec<Row>,
    /// How many columns hold words. The others hold figures, and stand to the right.
    words: usize,
}

struct Row {
    cells: Vec<String>,
    bar: Option<f64>,
}

fn texts(cells: impl IntoIterator<Item = impl ToString>) -> Vec<String> {
    cells.into_iter().map(|cell| printable(&cell.to_string()).into_owned()).collect()
}

impl Table {
    pub fn new(head: impl IntoIterator<Item = impl ToString>) -> Table {
        Table { head: texts(head), rows: Vec::new(), words: 1 }
    }

    pub fn with_words(self, words: usize) -> Table {
        Table { words, ..self }
    }

    pub fn row(&mut self, cells: impl IntoIterator<Item = impl ToString>) {
        self.rows.push(Row { cells: texts(cells), bar: None });
    }

    /// Adds a row with a bar of this length, in any unit.
    pub fn bar(&mut self, cells: impl IntoIterator<Item = impl ToString>, length: f64) {
        self.rows.push(Row { cells: texts(cells), bar: Some(length) });
    }

    fn has_bars(&self) -> bool {
        self.rows.iter().any(|row| row.bar.is_some())
    }

    /// Each row's cells, and its bar as a share of the longest.
    fn scaled(&self) -> impl Iterator<Item = (&[String], f64)> {
        let longest = self.rows.iter().filter_map(|row| row.bar).fold(f64::MIN_POSITIVE, f64::max);
        self.rows.iter().map(move |row| (&row.cells[..], row.bar.unwrap_or(0.0) / longest))
    }
}

impl Document {
    pub fn new(title: &str) -> Document {
        let lead = Section { heading: String::new(), blocks: Vec::new() };
        Document { title: printable(title).into_owned(), sections: vec![lead] }
    }

    pub fn section(&mut self, heading: &str) -> &mut Document {
        self.sections.push(Section { heading: printable(heading).into_owned(), blocks: Vec::new() });
        self
    }

    pub fn text(&mut self, text: &str) -> &mut Document {
        self.add(Block::Text(printable(text).into_owned()))
    }

    pub fn warning(&mut self, text: &str) -> &mut Document {
        self.add(Block::Warning(printable(text).into_owned()))
    }

    pub fn table(&mut self, table: Table) -> &mut Document {
        self.add(Block::Table(table))
    }

    fn add(&mut self, block: Block) -> &mut Document {
        self.sections.last_mut().expect("the lead is always there").blocks.push(block);
        self
    }
}
