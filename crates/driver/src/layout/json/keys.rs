//! Takes the puzzle, the solution and the clues out of one JSON record, in one pass.

use super::cursor::{Cursor, Fault, content};
use crate::layout::{Cause, Column, Table, cells, names};
use crate::words::{decode, quoted};

/// One step into a value.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Step {
    Key(Vec<u8>),
    Index(usize),
}

pub(super) fn path_name(path: &[Step]) -> String {
    let name = |step: &Step| match step {
        Step::Key(key) => decode(key).into_owned(),
        Step::Index(index) => (index + 1).to_string(),
    };
    crate::words::joined(path.iter().map(name), ".")
}

pub(super) const PUZZLE: usize = 0;
pub(super) const SOLUTION: usize = 1;
pub(super) const CLUES: usize = 2;

#[derive(Debug, PartialEq)]
pub(in crate::layout) struct Keys {
    /// The paths to the puzzle, the solution and the clues.
    pub(super) paths: [Option<Vec<Step>>; 3],
    /// The length from which a value under a solution's name is a solution that detection missed.
    pub(super) unexpected_solution: usize,
}

#[derive(Default)]
pub(super) struct Picked<'a> {
    pub values: [Option<&'a [u8]>; 3],
    pub trouble: Option<String>,
}

impl Keys {
    /// Reads a line of JSON Lines, or returns false to skip it.
    #[inline]
    pub fn read_line(&self, mut line: &[u8], table: &mut Table) -> bool {
        if !line.starts_with(b"{") {
            line = cells::trim(line);
            if line.is_empty() || cells::is_remark(line) {
                return false;
            }
        }
        let mut cursor = Cursor::new(line);
        match self.pick(&mut cursor) {
            Ok(picked)
                if cursor.at == line.len() || matches!(cells::trim(&line[cursor.at..]), b"" | b",") =>
            {
                self.push(&picked, line, table)
            }
            Ok(_) => table.push_malformed("more follows the JSON value on its line", line),
            Err(fault) => table.push_malformed(fault.to_string(), line),
        }
        true
    }

    #[inline]
    pub(super) fn pick<'a>(&self, cursor: &mut Cursor<'a>) -> Result<Picked<'a>, Fault> {
        let mut picked = Picked::default();
        let wanted = [0, 1, 2].map(|role| self.paths[role].as_deref());
        self.descend(cursor, 0, wanted, &mut picked)?;
        Ok(picked)
    }

    /// Passes over one value. `wanted` has the rest of each path that leads into it.
    fn descend<'a>(
        &self,
        cursor: &mut Cursor<'a>,
        depth: usize,
        wanted: [Option<&[Step]>; 3],
        picked: &mut Picked<'a>,
    ) -> Result<(), Fault> {
        let container = if wanted[PUZZLE].is_some_and(<[Step]>::is_empty) { None } else { cursor.enter()? };
        let Some(mut container) = container else {
            let value = cursor.value(depth)?;
            picked.values[PUZZLE] =
                picked.values[PUZZLE].or(wanted[PUZZLE].filter(|path| path.is_empty()).map(|_| value));
            return Ok(());
        };
        while let Some(key) = cursor.next_in(&mut container)? {
            let (mut deeper, mut role) = ([None; 3], None);
            for (nth, path) in wanted.iter().enumerate() {
                let Some([step, rest @ ..]) = path else { continue };
                let leads_here = match step {
                    Step::Key(name) => name == key && container.is_object(),
                    Step::Index(index) => index + 1 == container.len && !container.is_object(),
                };
                match rest {
                    _ if !leads_here => {}
                    [] => role = Some(nth),
                    _ => deeper[nth] = Some(rest),
                }
            }
            if role.is_none() && deeper.iter().any(Option::is_some) {
                self.descend(cursor, depth + 1, deeper, picked)?;
                continue;
            }
            let value = cursor.value(depth + 1)?;
            if let Some(role) = role {
                if picked.values[role].replace(value).is_some() {
                    picked.trouble = Some(format!("the key {} appears twice", quoted(key)));
                }
            } else if value.len() >= self.unexpected_solution
                && names::names_solution(&decode(key))
                && cells::any_grid(value).is_some()
            {
                picked.trouble =
                    Some(format!("the first records had no {}; name it with --solution-column", quoted(key)));
            }
        }
        Ok(())
    }

    #[inline]
    pub(super) fn push(&self, picked: &Picked<'_>, record: &[u8], table: &mut Table) {
        if let Some(trouble) = &picked.trouble {
            return table.push_malformed(trouble.clone(), record);
        }
        let Some(puzzle) = picked.values[PUZZLE] else {
            let name = path_name(self.paths[PUZZLE].as_deref().unwrap_or_default());
            return table.push_malformed(format!("the record has no {}", quoted(name.as_bytes())), record);
        };
        push_grid(&mut table.puzzles, Some(puzzle));
        if self.paths[SOLUTION].is_some() {
            push_grid(&mut table.solutions, picked.values[SOLUTION]);
        }
        if self.paths[CLUES].is_some() {
            table.push_clues(&content(picked.values[CLUES].unwrap_or_default()));
        }
    }
}

#[inline(always)]
fn push_grid(column: &mut Column, value: Option<&[u8]>) {
    match value {
        Some(value @ [b'"' | b'[', ..]) => column.push_text(&content(value)),
        None => column.push_absent("missing"),
        Some(b"null" | b"NaN") => column.push_absent("null"),
        Some(value @ [b'{' | b't' | b'f', ..]) => {
            column.push_flaw(Cause::Said("the value is not a string or an array".into()), value)
        }
        Some(value) => column.push_flaw(Cause::NUMBER, value),
    }
}
