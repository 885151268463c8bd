//! A document for the terminal.

use std::fmt::Write;

use unicode_width::UnicodeWidthStr;

use super::{Block, Document, Table};
use crate::output::terminal::{BOLD, FAINT, WARNING};

/// The characters of the longest bar.
const BAR: f64 = 24.0;

/// A bar of blocks, to an eighth of a character. Whatever is more than nothing shows.
pub(super) fn bar(share: f64) -> String {
    let eighths = (share * BAR * 8.0).ceil() as usize;
    "█".repeat(eighths / 8) + ["", "▏", "▎", "▍", "▌", "▋", "▊", "▉"][eighths % 8]
}

impl Document {
    pub fn terminal(&self) -> String {
        let mut text = format!("{BOLD}{}{BOLD:#}\n", self.title);
        for section in &self.sections {
            if !section.heading.is_empty() {
                writeln!(text, "\n{BOLD}{}{BOLD:#}", section.heading).ok();
            }
            for block in &section.blocks {
                match block {
                    Block::Text(words) => writeln!(text, "  {words}"),
                    Block::Warning(words) => writeln!(text, "  {WARNING}warning:{WARNING:#} {words}"),
                    Block::Table(table) => write!(text, "{}", table.terminal()),
                }
                .ok();
            }
        }
        text
    }
}

impl Table {
    fn terminal(&self) -> String {
        let widest = |column: usize| {
            let cells = self.rows.iter().map(|row| &row.cells).chain([&self.head]);
            cells.map(|cells| cells[column].width()).max().unwrap_or(0)
        };
        let widths: Vec<usize> = (0..self.head.len()).map(widest).collect();
        let line = |cells: &[String], bar: String| {
            let padded = cells.iter().zip(&widths).enumerate().map(|(column, (cell, width))| {
                let gap = " ".repeat(width - cell.width());
                if column < self.words { format!("  {cell}{gap}") } else { format!("  {gap}{cell}") }
            });
            format!("{}  {bar}", padded.collect::<String>()).trim_end().to_owned()
        };
        let rows = self.scaled().map(|(cells, share)| line(cells, bar(share)) + "\n");
        format!("{FAINT}{}{FAINT:#}\n{}", line(&self.head, String::new()), rows.collect::<String>())
    }
}
