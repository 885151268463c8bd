//! How an input is read.

use std::sync::Arc;

use sudoku_audit_core::{Geometry, Variant};

use super::decode::TextForm;
use super::piece::ChunkParser;
use crate::choices::Format;
use crate::document::Shape;
use crate::gap::{COUNT, Gap};
use crate::hints::{Asked, Hints};
use crate::layout::Syntax;
use crate::majority;
use crate::origin::Origin;
use crate::record::{LeftOut, Presence, Repair, Role, Rules, Schema, Spelling, UncheckedColumn, cells};
use crate::stated::{Context, Stated, Statement, Topic};

/// How a document was scanned, so that it can be scanned again for a copy.
#[derive(Clone)]
pub(super) struct ScannerSetup {
    pub syntax: Syntax,
    pub spelling: Spelling,
    /// The shape of most of its records.
    pub shape: Option<Arc<Shape>>,
}

#[derive(Clone)]
pub struct Reading {
    pub format: Format,
    pub schema: Arc<Schema>,
    pub syntax: Option<Syntax>,
    pub delimiter: Option<u8>,
    /// Whether a header, a title or a count stands above the data.
    pub has_preamble: bool,
    pub has_header: bool,
    /// Whether it is plain lines, and one of the first has something after its grid.
    pub has_remarks: bool,
    pub has_solutions_below: bool,
    /// Whether numbers stand between those pairs. Elsewhere a number is what is left of a puzzle.
    pub has_numbered_pairs: bool,
    /// Whether the lists of a document differ in where their records have the puzzle or the solution.
    pub has_several_shapes: bool,
    /// Only a document has one.
    pub(super) scanner: Option<ScannerSetup>,
    /// How many layers of compression and archives were undone.
    pub wrappers: usize,
    /// What was recognised besides the schema, for the summary.
    pub details: Vec<String>,
    /// What the input states for all its records, as in a title.
    pub stated: Stated,
    /// The rules that the input and the options state together. [`Reading::begin`] fills it in.
    pub rules: Rules,
    /// What is not checked. It grows as the records are read.
    pub left_out: LeftOut,
    /// The number of records that a line above them or an array's header announces.
    pub announced: Option<u64>,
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
    /// The columns of a Parquet or Arrow table with their types, if its records bring everything along.
    #[cfg(feature = "arrow")]
    pub arrow_schema: Option<arrow_schema::SchemaRef>,
}

/// What the lines of a file share, and how that file starts.
#[derive(Clone)]
pub struct Original {
    pub form: TextForm,
    pub(super) has_bare_cr: bool,
    /// The byte order mark and the header line, as UTF-8.
    pub header: Vec<u8>,
    /// All the lines above the data, the header among them.
    pub opening: Vec<u8>,
    pub(super) parser: Arc<dyn ChunkParser>,
}

impl Original {
    /// The lines above the data that could stand between records too.
    pub fn comments(&self) -> impl Iterator<Item = &[u8]> {
        self.lines().filter(|line| cells::is_remark(cells::trim(line)))
    }

    /// The other lines above the data, without their digits, since a count differs from file to file.
    fn titles(&self) -> impl Iterator<Item = &u8> {
        let titles = self.lines().map(cells::trim).filter(|line| !cells::is_remark(line));
        titles.flatten().filter(|byte| !byte.is_ascii_digit())
    }

    fn lines(&self) -> impl Iterator<Item = &[u8]> {
        self.opening.split_inclusive(|byte| b"\r\n".contains(byte))
    }

    /// A record's bytes with the right values.
    pub fn repaired(&self, record: &[u8], schema: &Schema, repair: &Repair) -> Vec<u8> {
        self.parser.repaired(record, schema, repair)
    }
}

impl Reading {
    pub(super) fn new(format: Format, schema: Schema) -> Reading {
        let mut left_out = LeftOut::default();
        left_out.add_columns(&schema);
        Reading {
            format,
            schema: Arc::new(schema),
            syntax: None,
            delimiter: None,
            has_preamble: false,
            has_header: false,
            has_remarks: false,
            has_solutions_below: false,
            has_numbered_pairs: false,
            has_several_shapes: false,
            scanner: None,
            wrappers: 0,
            details: Vec::new(),
            stated: Stated::NOTHING,
            rules: Rules::default(),
            left_out,
            announced: None,
            is_flat: false,
            original: None,
            is_copyable: false,
            lacks_room: false,
            has_keys: false,
            partner: None,
            #[cfg(feature = "arrow")]
            arrow_schema: None,
        }
    }

    pub(super) fn copyable(self) -> Reading {
        Reading { is_copyable: true, ..self }
    }

    /// The geometry of every record, unless they may differ.
    pub fn geometry(&self) -> Option<Geometry> {
        self.rules.shared(&self.schema)
    }

    /// Whether its start shows that some record may have a variant.
    pub fn may_have_variants(&self) -> bool {
        let is_flag =
            |column: &UncheckedColumn| column.states_rules && !matches!(column.topic, Topic::Givens { .. });
        self.schema.stores(Role::Variant)
            || !self.left_out.applied.is_empty()
            || self.schema.unchecked.iter().any(is_flag)
    }

    pub fn may_have_ids(&self) -> bool {
        self.schema.id.is_some() || (self.has_keys && !self.schema.is_anonymous)
    }

    /// Whether a copy finds its records by their [anchors](crate::record::Anchors), and not by counting.
    pub fn is_document(&self) -> bool {
        !matches!(self.format, Format::Npy | Format::Parquet | Format::Arrow | Format::Sqlite)
    }

    /// Lists a table, a sheet or an array beside the input that holds no records. Its name may say that it has rules.
    pub fn add_neighbour(&mut self, name: &str) {
        self.left_out.add(name);
        let topic = Topic::of(name);
        let statement = match topic {
            Topic::Constraint(rule) | Topic::ConstraintList(rule) => rule,
            Topic::Regions => Statement::of(Stated::JIGSAW),
            Topic::Flag(_) => Statement::UNKNOWN,
            // A sheet called `Rules` explains the game, and an array called `variant` has one for each record.
            Topic::Words(Context::Rules) if self.format == Format::Npy => Statement::UNKNOWN,
            _ => return,
        };
        self.stated |= self.left_out.take_field(name, topic, b"", statement, &self.schema.ignored);
    }

    /// Reads a value of a table or a sheet without records. It may state rules, but not for which records.
    #[cfg(any(feature = "sqlite", feature = "workbook"))]
    pub(super) fn read_neighbour(&mut self, name: &str, Statement { stated, unchecked }: Statement) {
        let ignored = &self.schema.ignored;
        let source = crate::gap::Source::Field(name.to_owned());
        match stated {
            _ if stated.is_classic() || ignored.variants || ignored.covers(name) => {}
            _ if stated.is_unchecked() => {
                self.stated |= stated;
                self.left_out.add_gap(Gap::Rules(source, unchecked), ignored);
            }
            _ if stated.has(Stated::JIGSAW | Stated::RISING | Stated::FALLING)
                || stated == Stated::KILLER =>
            {
                self.stated |= stated
            }
            _ => self.left_out.add_gap(Gap::UnplacedVariant(source, stated.variant()), ignored),
        }
    }

    /// Reads a key that a table's writer has stored beside its schema.
    #[cfg(any(feature = "parquet", feature = "arrow"))]
    pub(super) fn read_metadata(&mut self, key: &str, value: &str) {
        /// How the keys start with which libraries describe the columns.
        const LIBRARY_KEYS: [&str; 5] = ["ARROW:", "pandas", "huggingface", "org.apache", "parquet."];
        if !LIBRARY_KEYS.iter().any(|start| key.starts_with(start)) {
            self.stated |=
                self.left_out.read_field(key, Topic::of(key), value.as_bytes(), &self.schema.ignored);
        }
    }

    /// Settles the rules of all records, before any is read.
    pub fn begin(&mut self, origin: &Origin, hints: &Hints) {
        let (ignored, label) = (&hints.ignored, origin.label());
        // A file's own name states nothing, since `diagonal.txt` may be about symmetry. Only `variant=x` is certain.
        for (key, value) in label.split(['/', '\\', '!']).filter_map(|folder| folder.split_once('=')) {
            if Topic::of(key).is_about_rules() {
                let value =
                    value.split('.').next().unwrap_or_default().replace("%2C", ",").replace("%20", " ");
                self.stated |= self.left_out.read_field(key, Topic::of(key), value.as_bytes(), ignored);
            }
        }
        if let Some(table) = origin.table.as_deref().map(str::as_bytes) {
            self.stated |= self.left_out.take_words(table, Statement::of_title(table), ignored);
        }
        // A column such as `diagonal_sudoku` says what its grids are. A document reads the names on its paths itself.
        if !self.schema.is_document {
            let name = self.schema.puzzle().name.as_bytes();
            let statement = Statement::of_words(name, Context::Label);
            self.stated |= self.left_out.take_words(name, statement, ignored).without(Stated::CLASSIC);
        }
        self.stated = self.left_out.complete(self.stated, |role| self.schema.stores(role), ignored);
        self.rules = hints.rules.with(self.stated);
    }

    /// Leaves in `left_out` just the gaps that no option settles. `records` is `None` unless all have been read.
    pub fn end(&mut self, records: Option<u64>, hints: &Hints) {
        let (schema, ignored) = (&self.schema, &hints.ignored);
        if let Some((stated, found)) = self.announced.zip(records).filter(|(stated, found)| stated != found) {
            self.left_out.add_gap(Gap::Miscount { name: COUNT.to_owned(), stated, found }, ignored);
        }
        // If most records are killer puzzles, the few without cages have probably lost them.
        let LeftOut { killers, with_rules, .. } = self.left_out;
        if let Some(records) = records
            && records > with_rules
            && majority::is_most(killers, records)
            && schema.presence(Role::Cages) != Some(Presence::Required)
            && self.left_out.record_paths.len() <= 1
            && !self.rules.variant.killer
        {
            self.left_out.add_gap(Gap::LateCages(records - with_rules), ignored);
        }
        if schema.is_solution_alone {
            let name = schema.puzzle().name.as_str();
            let name = if name.is_empty() { Role::Solution.name() } else { name };
            self.left_out.add_gap(Gap::SolutionsAlone(name.to_owned()), ignored);
        }
        let has_givens = ignored.names().any(|name| matches!(Topic::of(name), Topic::Givens { .. }))
            || self.left_out.gaps.iter().any(|gap| matches!(gap, Gap::GivenCells { .. }));
        let has_own_variant = self.stated.variant() != Variant::CLASSIC && !self.stated.has(Stated::CLASSIC);
        self.left_out.gaps.retain(|gap| match *gap {
            Gap::UnplacedVariant(_, Variant::CLASSIC) => has_own_variant,
            // Each record shows by its cages whether it is meant.
            Gap::UnplacedVariant(_, Variant::KILLER) => !schema.stores(Role::Cages) && !ignored.cages,
            Gap::UnplacedVariant(_, variant) => self.rules.variant | variant != self.rules.variant,
            Gap::GivenCells { is_sure, .. } => is_sure || schema.seems_solved || !schema.stores(Role::Puzzle),
            Gap::SolutionsAlone(_) => {
                !has_givens
                    && hints.columns[Role::Puzzle].column().is_none()
                    && hints.columns[Role::Solution] != Asked::Off
            }
            _ => true,
        });
    }

    /// Each gap in words, for a command that gives no verdict.
    pub fn warnings(&self, origin: &Origin) -> impl Iterator<Item = String> {
        self.left_out.gaps.iter().map(move |gap| format!("{origin}: {gap}"))
    }

    /// The variants that were applied although no option or column of the summary names them.
    pub fn notes(&self, origin: &Origin) -> impl Iterator<Item = String> {
        self.left_out.applied.iter().map(move |(source, stated)| {
            format!("{origin}: the variant {} was applied as {source} states it", stated.variant())
        })
    }

    /// Whether one reading can stand in for the other when a copy without repairs is planned or written.
    pub fn is_like(&self, other: &Reading) -> bool {
        self.wrappers == other.wrappers
            && self.announced == other.announced
            && self.original.is_some() == other.original.is_some()
            && self.has_remarks == other.has_remarks
            && self.is_copyable == other.is_copyable
            && self.may_have_ids() == other.may_have_ids()
            && self.may_have_variants() == other.may_have_variants()
            && (self.partner.is_none() && other.partner.is_none())
            && (self.original.is_none() || self.has_lines_like(other))
            && self.layout(false) == other.layout(false)
    }

    /// Whether the lines of both inputs could go into one file as they are.
    pub fn has_lines_like(&self, other: &Reading) -> bool {
        let Some((this, that)) = self.original.as_ref().zip(other.original.as_ref()) else { return false };
        self.format == other.format
            && self.stated.variant() == other.stated.variant()
            && self.schema.is_like(&other.schema)
            && this.form.encoding == that.form.encoding
            && self.delimiter == other.delimiter
            && this.has_bare_cr == that.has_bare_cr
            && this.titles().eq(that.titles())
            && cells::trim(&this.header) == cells::trim(&that.header)
    }
}
