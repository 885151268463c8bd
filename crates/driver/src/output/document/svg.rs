//! A document as one picture, for a README or a slide.

use askama::Template;

use super::{Block, Document, Table};

/// In pixels. No font is measured, so a character is given more room than most need.
const MARGIN: usize = 16;
const LINE: usize = 20;
const CHARACTER: usize = 8;
const LONGEST_BAR: usize = 280;

#[derive(Default, Template)]
#[template(path = "document.svg")]
struct Picture<'a> {
    title: &'a str,
    width: usize,
    height: usize,
    labels: Vec<Label>,
    bars: Vec<Bar>,
}

struct Label {
    x: usize,
    y: usize,
    text: String,
    is_heading: bool,
    ends_at_x: bool,
}

struct Bar {
    x: usize,
    y: usize,
    width: usize,
}

fn width_of(text: &str) -> usize {
    text.chars().count() * CHARACTER
}

impl Picture<'_> {
    fn line(&mut self, text: String, is_heading: bool) {
        self.height += LINE;
        self.width = self.width.max(MARGIN + width_of(&text));
        self.labels.push(Label { x: MARGIN, y: self.height, text, is_heading, ends_at_x: false });
    }

    fn table(&mut self, table: &Table) {
        let rows = || std::iter::once((&table.head[..], 0.0)).chain(table.scaled());
        let widest = |column: usize| rows().filter_map(|(cells, _)| Some(width_of(cells.get(column)?))).max();
        let widths: Vec<usize> = (0..table.head.len()).filter_map(widest).collect();
        for (nth, (cells, share)) in rows().enumerate() {
            self.height += LINE;
            let mut left = MARGIN;
            for (column, (text, width)) in cells.iter().zip(&widths).enumerate() {
                let ends_at_x = column >= table.words;
                let x = if ends_at_x { left + width } else { left };
                self.labels.push(Label {
                    x,
                    y: self.height,
                    text: text.clone(),
                    is_heading: nth == 0,
                    ends_at_x,
                });
                left += width + MARGIN;
            }
            let width = (share * LONGEST_BAR as f64).ceil() as usize;
            if width > 0 {
                self.bars.push(Bar { x: left, y: self.height - LINE / 2, width });
            }
            self.width = self.width.max(left + width);
        }
    }
}

impl Document {
    pub fn svg(&self) -> String {
        let mut picture = Picture { title: &self.title, ..Picture::default() };
        for section in &self.sections {
            picture.height += LINE / 2;
            let heading = if section.heading.is_empty() { &self.title } else { &section.heading };
            picture.line(heading.clone(), true);
            for block in &section.blocks {
                match block {
                    Block::Text(text) => picture.line(text.clone(), false),
                    Block::Warning(text) => picture.line(format!("warning: {text}"), false),
                    Block::Table(table) => picture.table(table),
                }
            }
        }
        Picture { width: picture.width + MARGIN, height: picture.height + MARGIN, ..picture }.to_string()
    }
}
