//! Input options that no input has had a use for. Whoever gave one expected a check that did not happen.

use super::reading::Reading;
use crate::choices::{Alphabet, Format};
use crate::hints::Hints;
use crate::problem::{Result, bail};
use crate::record::Role;

/// The inputs that an option is for.
#[derive(Clone, Copy)]
enum Need {
    Columns,
    Tables,
    Delimited,
    Lines,
    Text,
    Numbers,
    Fields,
    Cages,
}

impl Need {
    fn is_met_by(self, reading: &Reading) -> bool {
        use Format::{Arrow, Csv, Embedded, Grids, Json, Jsonl, Lines, Parquet, Sqlite, Workbook, Xml};
        match self {
            Need::Columns if reading.format == Workbook => !reading.schema.main().name.is_empty(),
            Need::Columns => {
                matches!(reading.format, Csv | Json | Jsonl | Parquet | Arrow | Sqlite | Embedded | Xml)
            }
            Need::Tables => matches!(reading.format, Sqlite | Workbook),
            Need::Delimited => reading.format == Csv,
            Need::Lines => matches!(reading.format, Lines | Csv | Grids | Workbook),
            Need::Text => matches!(reading.format, Lines | Csv | Grids | Json | Jsonl | Embedded | Xml),
            Need::Numbers => reading.schema.has_lists,
            Need::Cages => reading.schema.binding(Role::Cages).is_some(),
            Need::Fields => reading.schema.is_any_size,
        }
    }

    fn words(self) -> &'static str {
        match self {
            Need::Columns => "has columns or keys",
            Need::Tables => "is a SQLite database or a workbook",
            Need::Delimited => "is delimited text",
            Need::Lines => "is text that could have a header",
            Need::Text => "is text",
            Need::Numbers => "stores its cells as numbers",
            Need::Cages => "has cages",
            Need::Fields => "has each grid in one field",
        }
    }
}

/// The flag of each option that has not been used so far, and what it needs.
#[derive(Default)]
pub struct Unapplied(Vec<(String, Need)>);

impl Unapplied {
    pub fn of(hints: &Hints) -> Unapplied {
        let columns = Role::all().filter(|&role| hints.columns[role].column().is_some());
        let mut options: Vec<_> = columns.map(|role| (hints.flag(role), Need::Columns)).collect();
        let mut add = |is_given: bool, flag: &str, need| {
            if is_given {
                options.push((flag.to_owned(), need));
            }
        };
        add(hints.table.is_some(), "--table", Need::Tables);
        add(hints.id.column().is_some() && hints.sought == Role::Puzzle, "--id-column", Need::Columns);
        add(hints.is_any_size, "--size any", Need::Fields);
        add(hints.cage_base.is_some(), "--cage-base", Need::Cages);
        add(hints.delimiter.is_some(), "--delimiter", Need::Delimited);
        add(hints.header.is_some(), "--header", Need::Lines);
        add(hints.encoding.is_some(), "--encoding", Need::Text);
        add(hints.alphabet == Some(Alphabet::PlusOne), "--symbols plus-one", Need::Numbers);
        Unapplied(options)
    }

    /// Forgets the options that an input has a use for. `None` is an input that could not be opened, which
    /// might have had a use for all.
    pub fn meet(&mut self, reading: Option<&Reading>) {
        self.0.retain(|(_, need)| reading.is_some_and(|reading| !need.is_met_by(reading)));
    }

    pub fn ensure_none(&self) -> Result<()> {
        match self.0.first() {
            Some((flag, need)) => bail!("{flag} does nothing, since no input {}", need.words()),
            None => Ok(()),
        }
    }
}
