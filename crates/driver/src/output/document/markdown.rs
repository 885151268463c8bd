//! A document as a section of Markdown, with GitHub's tables.

use super::text::bar;
use super::{Block, Document, Table};

/// Text in which nothing is markup, a link, an emoji, a formula or a mention.
fn escaped(text: &str) -> String {
    let mut out = String::with_capacity(text.len());
    for (at, c) in text.char_indices() {
        let (before, after) = (&text[..at], &text[at + c.len_utf8()..]);
        let starts_list = matches!(c, '-' | '+' | '.' | ')' | '=')
            && before.trim_start().bytes().all(|byte| byte.is_ascii_digit())
            && (after.is_empty() || after.starts_with([' ', c]));
        let joins_link = match c {
            ':' => after.starts_with(|next: char| next.is_ascii_alphabetic()),
            '/' => after.starts_with('/'),
            '.' => before.get(at.saturating_sub(3)..).is_some_and(|word| word.eq_ignore_ascii_case("www")),
            _ => false,
        };
        match c {
            // Links and mentions are found in the text after its escapes are undone, so only a break stops them.
            _ if joins_link || matches!(c, '@' | '#') => out += &format!("\\{c}<!---->"),
            _ if starts_list || "\\`*_[]<>|~&$".contains(c) => out.extend(['\\', c]),
            _ => out.push(c),
        }
    }
    out.trim_start().to_owned()
}

impl Document {
    pub fn markdown(&self) -> String {
        let mut parts = vec![format!("## {}\n", escaped(&self.title))];
        for section in &self.sections {
            if !section.heading.is_empty() {
                parts.push(format!("### {}\n", escaped(&section.heading)));
            }
            parts.extend(section.blocks.iter().map(|block| match block {
                Block::Text(words) => escaped(words) + "\n",
                Block::Warning(words) => format!("**Warning:** {}\n", escaped(words)),
                Block::Table(table) => table.markdown(),
            }));
        }
        parts.join("\n")
    }
}

impl Table {
    fn markdown(&self) -> String {
        let line = |cells: &[String], share: f64| {
            let cells = cells.iter().map(|cell| escaped(cell)).chain(self.has_bars().then(|| bar(share)));
            format!("| {} |\n", cells.collect::<Vec<_>>().join(" | "))
        };
        let rule = "---|".repeat(self.words) + &"--:|".repeat(self.head.len() - self.words);
        let rows: String = self.scaled().map(|(cells, share)| line(cells, share)).collect();
        format!("{}|{rule}{}\n{rows}", line(&self.head, 0.0), if self.has_bars() { "---|" } else { "" })
    }
}
