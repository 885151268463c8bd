//! How an input is read, for users: as a layout, and in words.

use std::ops::Range;
use std::sync::Arc;

use sudoku_audit_core::{Geometry, Variant};

use super::reading::Reading;
use crate::choices::{Alphabet, Format, name_of};
use crate::hints::{Asked, Hints};
use crate::layout::{Layout, StoredSolutions};
use crate::record::{FurtherGrids, Presence, Role, Spelling, UncheckedColumn, describe};
use crate::words::{joined, quoted};

impl Reading {
    /// `has_solutions` says whether any record has had one. Some show only after the sample.
    pub fn layout(&self, has_solutions: bool) -> Layout {
        let (schema, is_csv) = (&self.schema, self.format == Format::Csv);
        let unchecked = if self.has_several_shapes { &[][..] } else { &schema.unchecked };
        let id = unchecked.iter().find(|column| Some(column.columns.start) == schema.id);
        let name = |column: &UncheckedColumn| self.option_for(&column.name, &column.columns);
        let others = || unchecked.iter().filter(|column| Some(column.columns.start) != schema.id);
        let is_copy = |column: &&UncheckedColumn| column.grids == FurtherGrids::Copies;
        let other_columns: Vec<String> = others().filter(|column| !is_copy(column)).map(name).collect();
        let puzzle_column = self.column(Role::Puzzle);
        let solution_column =
            self.column(Role::Solution).filter(|_| has_solutions || schema.stores(Role::Solution));
        let parallel_lists = &self.left_out.parallel_lists;
        let variant = self.stated.variant();
        let stored_solutions = match schema.presence(Role::Solution) {
            _ if self.has_solutions_below => StoredSolutions::Below,
            Some(Presence::Required) if solution_column.is_some() => StoredSolutions::Required,
            _ if solution_column.is_some() => StoredSolutions::Optional,
            Some(Presence::Late) if has_solutions && puzzle_column.is_some() => StoredSolutions::Optional,
            _ if has_solutions || schema.stores(Role::Solution) => StoredSolutions::Paired,
            _ => StoredSolutions::None,
        };
        let records_with_solutions =
            if self.has_several_shapes { self.left_out.solved_paths.clone() } else { Vec::new() };
        Layout {
            format: Some(self.format),
            syntax: self.syntax,
            records: self.left_out.record_paths.clone(),
            parallel_lists: (!parallel_lists.is_empty()).then(|| parallel_lists.clone()),
            delimiter: self.delimiter.filter(|_| is_csv).map(|delimiter| match delimiter {
                b'\t' => "tab".to_owned(),
                b' ' => "space".to_owned(),
                _ => char::from(delimiter).to_string(),
            }),
            // `header = false` would make a record of a title too, so it is left open if the file has one.
            header: (is_csv && (self.has_header || !self.has_preamble)).then_some(self.has_header),
            size: (!schema.is_any_size).then_some(schema.spelling.size.side()),
            symbols: (!schema.is_any_size).then_some(schema.spelling.alphabet),
            variant: (variant != Variant::CLASSIC).then(|| variant.to_string()),
            other_columns: (puzzle_column.is_some() || !other_columns.is_empty()).then_some(other_columns),
            // Naming that column would accept that the puzzles are missing.
            puzzle_column: puzzle_column.filter(|_| !schema.is_solution_alone),
            solution_column,
            stored_solutions: records_with_solutions.is_empty().then_some(stored_solutions),
            records_with_solutions,
            clues_column: self.column(Role::Clues),
            size_column: self.column(Role::Size),
            box_column: self.column(Role::Boxes),
            variant_column: self.column(Role::Variant),
            regions_column: self.column(Role::Regions),
            cages_column: self.column(Role::Cages),
            cage_sums_column: self.column(Role::CageSums),
            cage_base: schema.cages.base.filter(|_| !schema.cages.is_map),
            id_column: id.map(name),
            copy_columns: others().filter(is_copy).map(name).collect(),
        }
    }

    /// The `hints` under which this input was read, and all that was inferred from it as if options had said so.
    pub fn pinned(&self, hints: &Hints, has_solutions: bool) -> Hints {
        let layout = self.layout(has_solutions);
        let mut hints = hints.clone();
        for role in [Role::Puzzle, Role::Solution, Role::Clues] {
            if self.schema.stores(role)
                && let Some(column) = self.column(role)
            {
                hints.columns[role] = Asked::Column(column);
            }
        }
        Hints {
            format: layout.format,
            size: layout.size.map(|_| self.schema.spelling.size),
            alphabet: layout.symbols,
            cage_base: layout.cage_base,
            delimiter: layout.delimiter.as_ref().and(self.delimiter),
            header: layout.header,
            layout: Some(Arc::new(layout)),
            ..hints
        }
    }

    fn column(&self, role: Role) -> Option<String> {
        let binding = self.schema.binding(role).filter(|binding| {
            !binding.name.is_empty() && !binding.columns.is_empty() && !self.has_several_shapes
        });
        binding.map(|binding| self.option_for(&binding.name, &binding.columns))
    }

    /// What an option must say to pick this column: its name, or its number if the name could mean something else.
    fn option_for(&self, label: &str, columns: &Range<usize>) -> String {
        let bound = self.schema.bindings.iter().map(|binding| (&binding.name, &binding.columns));
        let mut all = bound.chain(self.schema.unchecked.iter().map(|column| (&column.name, &column.columns)));
        let is_unclear = columns.len() > 1
            || label == "none"
            || label.trim_start_matches("column ").parse::<usize>().is_ok()
            || (self.format == Format::Csv && all.any(|(name, other)| name == label && other != columns));
        if is_unclear { (columns.start + 1).to_string() } else { label.to_owned() }
    }

    pub fn describe(&self) -> String {
        let size = self.schema.spelling.size;
        let mut parts = vec![
            name_of(self.format),
            if self.schema.is_any_size { "any size".to_owned() } else { size.to_string() },
        ];
        let plain = self.rules.shape.clone().unwrap_or(Geometry::new(size));
        let rules = plain.with_variant(self.rules.variant).as_ref().map(describe).ok();
        parts.extend(rules.filter(|rules| !rules.is_empty()));
        parts.extend(describe_symbols(self.schema.spelling));
        // A sheet is read as delimited text, which its users need not know.
        if self.format != Format::Workbook {
            parts.extend(self.delimiter.map(describe_delimiter));
        }
        for binding in self.schema.bindings.iter().filter(|binding| binding.is_certain()) {
            let place = match &binding.name {
                name if name.is_empty() => continue,
                name if binding.is_named => quoted(name.as_bytes()),
                place => place.clone(),
            };
            parts.push(format!("{} in {place}", binding.role.name()));
        }
        if self.schema.stores(Role::Cages) && !self.schema.cages.is_map {
            parts.extend(self.schema.cages.base.map(|base| format!("cells counted from {base}")));
        }
        let copies = self.schema.unchecked.iter().filter(|column| column.grids == FurtherGrids::Copies);
        parts.extend(copies.map(|column| format!("a copy in {}", quoted(column.name.as_bytes()))));
        parts.extend(self.syntax.map(|syntax| format!("in {syntax}")));
        if self.has_header {
            parts.push("a header".to_owned());
        }
        if self.has_solutions_below {
            parts.push(StoredSolutions::Below.to_string());
        }
        joined(parts.iter().chain(&self.details), ", ")
    }
}

/// `None` for the usual digits, which go without saying.
fn describe_symbols(Spelling { size, alphabet }: Spelling) -> Option<String> {
    Some(match alphabet {
        Alphabet::Digits => return None,
        Alphabet::Hex => "symbols 0-9A-F".to_owned(),
        Alphabet::PlusOne => format!("values 1-{} with 1 for a blank", size.side() + 1),
        Alphabet::Letters => "letters for the digits".to_owned(),
        Alphabet::ZeroBased => format!("values 0-{}", size.side() - 1),
        Alphabet::MinusOne => "-1 for a blank".to_owned(),
    })
}

fn describe_delimiter(delimiter: u8) -> String {
    match delimiter {
        b'\t' => "tab as delimiter".to_owned(),
        b' ' => "white space as delimiter".to_owned(),
        _ => format!("'{}' as delimiter", char::from(delimiter)),
    }
}
