//! How an input is laid out, as plain data that users can see and pin.

use std::collections::HashSet;
use std::fmt;

use serde::{Deserialize, Serialize};

use crate::choices::{Alphabet, Format, name_of};
use crate::document::is_among_paths;
use crate::words::{joined, quoted};

/// A message tells of no more differences than this.
const LISTED: usize = 10;

/// How an input is laid out. It serializes as `[dataset.layout]` of a configuration. A key that is also an option
/// takes the same values as that option.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
#[non_exhaustive]
pub struct Layout {
    /// The format.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub format: Option<Format>,
    /// The language that the grids stand in, where the format is `embedded`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub syntax: Option<Syntax>,
    /// The delimiter of a CSV file.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub delimiter: Option<String>,
    /// Whether a CSV file has a header.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub header: Option<bool>,
    /// Where a document has its records, such as `$.levels[*]`. A `#` stands for any number in a key, and `*` for any key.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub records: Vec<String>,
    /// Those of them whose records have a solution, where the records differ in their keys.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub records_with_solutions: Vec<String>,
    /// The lists without grids that have a value for each record, so that a copy must leave out the same of each.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub parallel_lists: Option<Vec<String>>,
    /// The cells to a side. It is `None` where each record may have a size of its own.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub size: Option<usize>,
    /// How cells are written.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub symbols: Option<Alphabet>,
    /// The variant that the input states for all its records.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub variant: Option<String>,
    /// The column or key of the puzzle. It is `None` where the puzzles have no name.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub puzzle_column: Option<String>,
    /// The column of the stored solution.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub solution_column: Option<String>,
    /// Which records have a solution, and where.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stored_solutions: Option<StoredSolutions>,
    /// The column of the stored number of clues.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub clues_column: Option<String>,
    /// The column of each record's size.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub size_column: Option<String>,
    /// The column of each record's box shape.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub box_column: Option<String>,
    /// The column of each record's variant.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub variant_column: Option<String>,
    /// The column of each record's regions.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub regions_column: Option<String>,
    /// The column of each record's cages.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cages_column: Option<String>,
    /// The column of the cages' sums, where the cages are a map.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cage_sums_column: Option<String>,
    /// The number from which the cells of cages count: 0 or 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cage_base: Option<u8>,
    /// The column of each record's name.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub id_column: Option<String>,
    /// The columns that repeat the puzzle or solve it, and are compared with it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub copy_columns: Vec<String>,
    /// The columns that have none of those roles.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub other_columns: Option<Vec<String>>,
}

/// The language of a text that has grids in it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Syntax {
    /// JavaScript, Java, Kotlin, Swift and the other languages with braces.
    Code,
    /// Python, where `#` starts a comment and `//` does not.
    Python,
    /// SQL in which a backslash is an ordinary character.
    Sql,
    /// SQL in which a backslash escapes the next character of a string.
    Mysql,
    /// YAML.
    Yaml,
    /// Markdown.
    Markdown,
    /// Grids with commas or semicolons between them, and nothing else.
    List,
    /// XML.
    Xml,
    /// JSON.
    Json,
}

/// Which records have a stored solution, and where.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum StoredSolutions {
    /// No record has one.
    None,
    /// Every record has one in the solution column.
    Required,
    /// A record may leave that column empty.
    Optional,
    /// Each stands below its puzzle.
    Below,
    /// They have no column, and belong to the puzzles by their order, as in a second list or file.
    Paired,
}

impl fmt::Display for Syntax {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Syntax::Code | Syntax::Python => "source code",
            Syntax::Sql | Syntax::Mysql => "SQL",
            Syntax::Yaml => "YAML",
            Syntax::Markdown => "Markdown",
            Syntax::List => "a list",
            Syntax::Xml => "XML",
            Syntax::Json => "JSON",
        })
    }
}

impl fmt::Display for StoredSolutions {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            StoredSolutions::None => "no solutions",
            StoredSolutions::Required | StoredSolutions::Optional => "solutions in a column",
            StoredSolutions::Below => "each solution below its puzzle",
            StoredSolutions::Paired => "solutions that are paired by their order",
        })
    }
}

impl Layout {
    /// The column of each role, with the name of the role.
    fn columns(&self) -> [(&'static str, Option<&str>); 9] {
        [
            ("puzzle", &self.puzzle_column),
            ("solution", &self.solution_column),
            ("clues", &self.clues_column),
            ("size", &self.size_column),
            ("box", &self.box_column),
            ("variant", &self.variant_column),
            ("regions", &self.regions_column),
            ("cages", &self.cages_column),
            ("cage-sums", &self.cage_sums_column),
        ]
        .map(|(role, column)| (role, column.as_deref()))
    }

    fn names(&self) -> impl Iterator<Item = &str> {
        let roles = self.columns().into_iter().filter_map(|(_, column)| column);
        roles.chain(self.names_without_role()).filter(|&name| name != "none")
    }

    fn names_without_role(&self) -> impl Iterator<Item = &str> {
        let others = self.other_columns.iter().flatten();
        self.id_column.iter().chain(&self.copy_columns).chain(others).map(String::as_str)
    }

    /// How `found` differs from this layout, in words. `met` has the names that turned up while it was read, and
    /// `is_asked` says whether an option has given a role its column or turned it off.
    ///
    /// A difference counts only if it could hide a fault. So a further key in a document does not, since it is
    /// refused anyway if it has grids or rules.
    #[doc(hidden)]
    pub fn differences(
        &self,
        found: &Layout,
        met: &[String],
        is_asked: impl Fn(&str) -> bool,
    ) -> Option<String> {
        if let Some((pinned, found)) = differ(self.format, found.format) {
            return Some(format!("its format is {}, and not {}", name_of(found), name_of(pinned)));
        }
        let mut all = self.differences_in_writing(found);
        let is_met = |pinned: &&String| {
            found.records.iter().any(|own| {
                is_among_paths(own, std::slice::from_ref(pinned), false)
                    || is_among_paths(pinned, std::slice::from_ref(own), false)
            })
        };
        let lost = self.records.iter().filter(|pinned| !found.records.is_empty() && !is_met(pinned));
        all.extend(lost.map(|path| format!("it has no records at {}", named(path))));
        let has_solutions = |path: &&String| {
            found.records_with_solutions.contains(path)
                || (found.solution_column.is_some()
                    && found.stored_solutions == Some(StoredSolutions::Required))
        };
        let lost = self
            .records_with_solutions
            .iter()
            .filter(|path| found.records.contains(path) && !has_solutions(path) && !is_asked("solution"));
        all.extend(lost.map(|path| format!("the records at {} have no solutions", named(path))));
        // Where the lists of a document differ in their keys, it names no columns that could be compared.
        if !found.records_with_solutions.is_empty()
            && self.stored_solutions == Some(StoredSolutions::Required)
        {
            let lost = found.records.iter().filter(|path| !has_solutions(path));
            all.extend(lost.map(|path| format!("the records at {} have no solutions", named(path))));
            if !all.is_empty() {
                return Some(listed(all));
            }
        }
        if found.stored_solutions.is_some() {
            let is_lost = |list: &&String| !found.parallel_lists.iter().flatten().any(|own| own == *list);
            let lost = self.parallel_lists.iter().flatten().filter(is_lost);
            all.extend(lost.map(|list| format!("the list {} is missing", named(list))));
        }
        all.extend(self.differences_in_columns(found, met, &is_asked));
        if all.is_empty()
            && !is_asked("solution")
            && let Some((pinned, found)) = differ(self.stored_solutions, found.stored_solutions)
        {
            all.push(format!("it has {found}, where the layout has {pinned}"));
        }
        (!all.is_empty()).then(|| listed(all))
    }

    fn differences_in_writing(&self, found: &Layout) -> Vec<String> {
        let mut all = Vec::new();
        if let Some((pinned, found)) = differ(self.syntax, found.syntax) {
            all.push(format!("it is {found}, and not {pinned}"));
        }
        if let Some((pinned, found)) = differ(self.size, found.size) {
            all.push(format!("its grids are {found}×{found}, and not {pinned}×{pinned}"));
        }
        if let Some((pinned, found)) = differ(self.symbols, found.symbols) {
            all.push(format!("its symbols are {}, and not {}", name_of(found), name_of(pinned)));
        }
        if let Some((pinned, found)) = differ(self.delimiter.as_deref(), found.delimiter.as_deref()) {
            all.push(format!("its delimiter is {}, and not {}", named(found), named(pinned)));
        }
        if let Some((_, has_header)) = differ(self.header, found.header) {
            all.push(if has_header { "it has a header" } else { "it has no header" }.to_owned());
        }
        all
    }

    fn differences_in_columns(
        &self,
        found: &Layout,
        met: &[String],
        is_asked: impl Fn(&str) -> bool,
    ) -> Vec<String> {
        let present: HashSet<String> =
            found.names().chain(met.iter().map(String::as_str)).flat_map(spellings).collect();
        let lost = self.names().filter(|name| !present.contains(&name.to_lowercase()));
        let mut all: Vec<String> =
            lost.map(|name| format!("the column {} is missing", named(name))).collect();

        let known: HashSet<String> = self.names().map(str::to_lowercase).collect();
        let is_new = |name: &&str| !spellings(name).iter().any(|spelling| known.contains(spelling));
        // The column that an option has taken out of its role is not new, and its name is no longer known.
        let is_overruled =
            |(role, pinned): (&str, Option<&str>)| is_asked(role) && pinned.is_none_or(|name| name == "none");
        let has_all_columns = self.other_columns.is_some()
            && !self.columns().into_iter().any(is_overruled)
            && found.format.is_some_and(Format::has_fixed_columns);
        for ((role, pinned), (_, column)) in self.columns().into_iter().zip(found.columns()) {
            let Some(column) = column else { continue };
            let is_unexpected = if pinned.is_none() { !is_asked(role) } else { is_new(&column) };
            if is_unexpected {
                all.push(format!("it has the {role} in the column {}", named(column)));
            }
        }
        if has_all_columns {
            let new = found.names_without_role().filter(is_new);
            all.extend(new.map(|name| format!("the column {} is new", named(name))));
        }
        all
    }
}

/// Both values, if both are known and they differ.
fn differ<T: PartialEq>(pinned: Option<T>, found: Option<T>) -> Option<(T, T)> {
    pinned.zip(found).filter(|(pinned, found)| pinned != found)
}

fn named(name: &str) -> String {
    quoted(name.as_bytes())
}

fn listed(differences: Vec<String>) -> String {
    let more = (differences.len() > LISTED).then(|| format!("and {} more", differences.len() - LISTED));
    joined(differences.into_iter().take(LISTED).chain(more), ", ")
}

/// The values with which an option means the column of this dotted name.
fn spellings(name: &str) -> [String; 2] {
    [name, name.rsplit('.').next().unwrap_or(name)].map(str::to_lowercase)
}
