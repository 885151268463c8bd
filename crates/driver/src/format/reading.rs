//! How an input is read.

use std::sync::Arc;

use sudoku_audit_core::Geometry;

use super::decode::TextForm;
use super::piece::ChunkParser;
use crate::choices::{Alphabet, Format, name_of};
use crate::detect::names;
use crate::finding::Origin;
use crate::record::{LeftOut, Repair, Role, Rules, Schema, Spelling, cells, describe, states_variant};
use crate::summary::InputSummary;
use crate::words::{counted, grouped, joined, quoted};

#[derive(Clone)]
pub(crate) struct Reading {
    pub format: Format,
    pub schema: Arc<Schema>,
    /// What was recognised besides the schema, for the summary.
    pub details: Vec<String>,
    /// What the options say of the rules. The engine fills it in.
    pub rules: Rules,
    /// What is not checked. It grows as the records are read.
    pub left_out: LeftOut,
    /// The number of records that a line above them or an array's header announces.
    pub announced: Option<u64>,
    /// The number of records that it has. The engine fills it in once all are read.
    pub counted: Option<u64>,
    /// Whether it is an array of one dimension. Such an array may have the length of a grid by chance.
    pub is_flat: bool,
    /// How to write records back as they were, for formats whose records are lines.
    pub original: Option<Original>,
    /// Whether its reader can write it again with fewer records. That takes a pass of its own.
    pub is_copyable: bool,
    /// Whether the type of its solution column could not hold a repaired solution.
    pub lacks_room: bool,
    /// Whether the sample's records are named from outside, as by the keys of a map.
    pub has_keys: bool,
    /// The array beside it that holds its solutions.
    pub partner: Option<Origin>,
}

/// What the lines of a file share, and how that file starts.
#[derive(Clone)]
pub(crate) struct Original {
    pub form: TextForm,
    pub delimiter: Option<u8>,
    pub(super) has_bare_cr: bool,
    /// The byte order mark and the header line, as UTF-8.
    pub header: Vec<u8>,
    pub(super) parser: Arc<dyn ChunkParser>,
}

impl Original {
    /// A record's bytes with the right values.
    pub fn repaired(&self, record: &[u8], schema: &Schema, repair: &Repair) -> Vec<u8> {
        self.parser.repaired(record, schema, repair)
    }
}

impl Reading {
    pub(super) fn new(format: Format, schema: Schema) -> Reading {
        let mut left_out = LeftOut::default();
        for column in &schema.unchecked {
            left_out.add(&column.name, column.resembles_grids && !column.is_excused);
            left_out.with_variants.extend(column.names_variant.then(|| column.name.clone()));
        }
        Reading {
            format,
            schema: Arc::new(schema),
            details: Vec::new(),
            rules: Rules::default(),
            left_out,
            announced: None,
            counted: None,
            is_flat: false,
            original: None,
            is_copyable: false,
            lacks_room: false,
            has_keys: false,
            partner: None,
        }
    }

    pub(super) fn copyable(self) -> Reading {
        Reading { is_copyable: true, ..self }
    }

    /// The geometry of every record, unless they may differ.
    pub fn geometry(&self) -> Option<Geometry> {
        self.rules.shared(&self.schema)
    }

    pub fn may_have_ids(&self) -> bool {
        self.schema.id.is_some() || (self.has_keys && !self.schema.is_anonymous)
    }

    /// Whether a copy finds its records by their [anchors](crate::record::Anchors), and not by counting.
    pub fn is_document(&self) -> bool {
        !matches!(self.format, Format::Npy | Format::Parquet | Format::Arrow | Format::Sqlite)
    }

    /// The summary of an input of which nothing is counted yet.
    pub fn summary(&self, origin: &Origin) -> InputSummary {
        InputSummary::new(origin.clone(), self.format, self.schema.spelling.size.side(), self.describe())
    }

    fn describe(&self) -> String {
        let size = self.schema.spelling.size;
        let mut parts = vec![
            name_of(self.format),
            if self.schema.is_any_size { "any size".to_owned() } else { size.to_string() },
        ];
        let plain = self.rules.shape.clone().unwrap_or(Geometry::new(size));
        let rules = plain.with_variant(self.rules.variant).as_ref().map(describe).ok();
        parts.extend(rules.filter(|rules| !rules.is_empty()));
        parts.extend(describe_symbols(self.schema.spelling));
        parts.extend(self.original.as_ref().and_then(|original| original.delimiter).map(describe_delimiter));
        for binding in self.schema.bindings.iter().filter(|binding| binding.is_certain()) {
            let place = match &binding.name {
                name if name.is_empty() => continue,
                name if binding.is_named => quoted(name.as_bytes()),
                place => place.clone(),
            };
            parts.push(format!("{} in {place}", binding.role.name()));
        }
        joined(parts.iter().chain(&self.details), ", ")
    }

    /// What a user should know of how it was read.
    pub fn warnings(&self, origin: &Origin) -> impl Iterator<Item = String> {
        let grids = self.left_out.with_grids.iter().map(move |name| {
            format!("{origin}: what resembles grids in {} was not checked", quoted(name.as_bytes()))
        });
        let alone = self.schema.is_solution_alone.then(|| {
            let name = quoted(self.schema.puzzle().name.as_bytes());
            format!("{origin}: {name} has no puzzles beside it, and was read in their place; --puzzle-column confirms that")
        });
        let counts = self.left_out.with_counts.iter().map(move |name| {
            let name = quoted(name.as_bytes());
            format!("{origin}: the counts in {name} stand apart from the grids, and were not checked; --clues-column none accepts that")
        });
        let cages = self.left_out.names.iter().find(|name| names::are_cages(name)).map(|name| {
            format!("{origin}: the killer cages or sums in {} were not checked", quoted(name.as_bytes()))
        });
        let unchecked = grids.chain(counts).chain(cages).chain(self.ignored_rules(origin));
        alone.into_iter().chain(unchecked).chain(self.miscount(origin))
    }

    /// The warnings for a variant or regions that the input mentions, but that were not applied.
    fn ignored_rules(&self, origin: &Origin) -> impl Iterator<Item = String> + use<> {
        let (LeftOut { names, with_variants, classic, .. }, label) = (&self.left_out, origin.label());
        let first =
            |is_about: fn(&str) -> bool| names.iter().find(|name| is_about(name) && !classic.contains(name));
        let folder = label.split(['/', '\\', '!']).find(|part| states_variant(part.as_bytes()));
        let variant = with_variants.first().or(first(names::is_about_variant)).map(String::as_str).or(folder);
        let regions = first(names::is_about_regions).map(String::as_str);
        let warning = |name: Option<&str>, is_settled: bool, role: Role| {
            let (name, own, flag) =
                (quoted(name.filter(|_| !is_settled)?.as_bytes()), role.name(), role.flag());
            Some(format!(
                "{origin}: the rules in {name} were not applied; --{own} gives them for all records, and {flag} none accepts that"
            ))
        };
        [
            warning(variant, self.rules.settles_variant, Role::Variant),
            warning(regions, self.rules.settles_regions, Role::Regions),
        ]
        .into_iter()
        .flatten()
    }

    /// The warning for an input that has another number of records than it announces.
    fn miscount(&self, origin: &Origin) -> Option<String> {
        let records = self.counted?;
        let announced = grouped(self.announced.filter(|&announced| announced != records)?);
        Some(format!(
            "{origin}: the count above the data says {announced}, but it has {}",
            counted(records, "record")
        ))
    }

    /// Whether the lines of both inputs could go into one file as they are.
    pub fn has_lines_like(&self, other: &Reading) -> bool {
        let Some((this, that)) = self.original.as_ref().zip(other.original.as_ref()) else { return false };
        self.format == other.format
            && self.schema.is_like(&other.schema)
            && (this.form.encoding, this.delimiter, this.has_bare_cr)
                == (that.form.encoding, that.delimiter, that.has_bare_cr)
            && cells::trim(&this.header) == cells::trim(&that.header)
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
