//! What an audit leaves unchecked, and whether it may still pass.
//!
//! An audit passes only if every puzzle, stored solution and stated rule was checked, or the user has named it as
//! ignored. Readers and checks only report a [`Gap`]. This module alone decides what follows from one.

use std::fmt;

use sudoku_audit_core::{Size, Variant};

use crate::stated::Statement;
use crate::words::{counted, grouped, printable, quoted};

/// The name by which `--ignore` knows a count in a title.
pub const COUNT: &str = "count";
/// The same for solved grids among puzzles.
pub const SOLVED_GRIDS: &str = "solved-grids";
/// The same for the parts of a document that are no field, and so can hold no records.
pub const PROSE: &str = "the prose in this file";
pub const LOOSE_STRINGS: &str = "other strings";
pub const DECLARATIONS: &str = "declarations";
pub const MAP_KEYS: &str = "the keys of a map";
pub const OTHER_STATEMENTS: &str = "statements that add no rows";
const NO_FIELDS: [&str; 5] = [PROSE, LOOSE_STRINGS, DECLARATIONS, MAP_KEYS, OTHER_STATEMENTS];

/// Where an input states something.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Source {
    /// A column, a key, a table or an array, which `--ignore` can leave out.
    Field(String),
    /// A title, a comment, a remark, or the name of a list or a folder.
    Words(String),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Gap {
    /// A field, list or sheet has grids that are neither records nor copies of them.
    OtherGrids(String),
    OtherSize(String, Size),
    /// A field lists the given cells. If it may be only a mask or hints, it matters only beside solved grids.
    GivenCells {
        name: String,
        is_sure: bool,
    },
    /// A list has the numbers of clues, apart from the grids.
    CountsApart(String),
    /// The line that `--header yes` skips resembles a grid.
    GridAsHeader,
    /// The input is among those of a configuration, and none of its data sets has it.
    NoDataset,
    /// The input is not as its pinned layout says. The text tells how.
    OtherLayout(String),
    /// Rules that we cannot check. They have a name if we know them.
    Rules(Source, Option<&'static str>),
    /// A variant is stated where it cannot be given to the records that it is meant for.
    UnplacedVariant(Source, Variant),
    /// A list has several variants, apart from the grids.
    VariantsApart(String),
    /// Records are called jigsaws, and no map is stored with them.
    NoRegions,
    /// Records are called killers, and no cages are stored with them.
    NoCages,
    /// The first records have no cages, so none were required, although most records have them. This many lack them.
    LateCages(u64),
    /// The cells of some cages could count from 0 or from 1.
    CageBase,
    Miscount {
        name: String,
        stated: u64,
        found: u64,
    },
    /// A column or list that is named for solutions has no puzzles beside it.
    SolutionsAlone(String),
    /// This many records are only a solved grid, where others have a puzzle and a solution.
    LoneSolutions(u64),
    /// The first records have no solution, so none was required, and later ones have.
    LateSolutions,
    /// About half of the grids are solved, and nothing pairs them with the others.
    HalfSolved,
    /// This input seems to hold the solutions of another. That is sure if their names or a shared file say so.
    Unpaired {
        puzzles: String,
        solutions: String,
        is_sure: bool,
    },
    /// A numbered shard is absent. So are `others` more.
    MissingShard {
        name: String,
        others: u64,
    },
    ShardWithoutSolutions {
        sibling: String,
    },
    ShardOfOtherSize {
        size: usize,
        sibling: String,
        usual: usize,
    },

    /// A comment resembles a grid. This and the rest are only warnings.
    CommentedGrid,
    /// A field has the grids that a model wrote.
    Reply(String),
    /// The solver was asked to check grids that have no blanks.
    AllSolved,
    /// The same for so many grids among puzzles. A solution may have overwritten its puzzle.
    SomeSolved(u64),
    /// Puzzles are compared with a reference set of solved grids.
    SolvedReference,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    /// A pass would claim more than was checked, so the exit status is 2.
    Refusal,
    /// The verdict is true in spite of it.
    Warning,
}

impl Gap {
    pub fn effect(&self) -> Effect {
        match self {
            Gap::CommentedGrid
            | Gap::Reply(_)
            | Gap::AllSolved
            | Gap::SomeSolved(_)
            | Gap::SolvedReference => Effect::Warning,
            _ => Effect::Refusal,
        }
    }

    /// Whether it also matters in an input that is read only for its puzzles, as a reference or for an index.
    pub fn hides_puzzles(&self) -> bool {
        !matches!(self, Gap::SolutionsAlone(_) | Gap::CountsApart(_))
    }

    /// The name with which `--ignore` settles it, if there is one.
    pub fn name(&self) -> Option<&str> {
        match self {
            Gap::OtherGrids(name)
            | Gap::OtherSize(name, _)
            | Gap::GivenCells { name, .. }
            | Gap::CountsApart(name)
            | Gap::VariantsApart(name)
            | Gap::Rules(Source::Field(name), _)
            | Gap::UnplacedVariant(Source::Field(name), _)
            | Gap::Miscount { name, .. }
            | Gap::MissingShard { name, .. }
            | Gap::Reply(name) => Some(name),
            Gap::GridAsHeader => Some("header"),
            Gap::CommentedGrid => Some("comments"),
            Gap::SomeSolved(_) => Some(SOLVED_GRIDS),
            Gap::LateCages(_) => Some("missing-cages"),
            _ => None,
        }
    }

    /// The keys of `[input]` that would each settle it, with their values.
    pub fn settings(&self) -> Vec<(&'static str, String)> {
        let none = || "none".to_owned();
        let setting = match self {
            Gap::OtherGrids(name) if NO_FIELDS.contains(&name.as_str()) => None,
            Gap::OtherGrids(name) | Gap::OtherSize(name, _) | Gap::SolutionsAlone(name) => {
                Some(("puzzle-column", name.clone()))
            }
            Gap::UnplacedVariant(_, variant) if *variant != Variant::CLASSIC => {
                Some(("variant", variant.to_string()))
            }
            Gap::Rules(Source::Words(_), _) | Gap::UnplacedVariant(..) => Some(("variant-column", none())),
            Gap::NoRegions => Some(("regions-column", none())),
            Gap::NoCages => Some(("cages-column", none())),
            Gap::CageBase => return ["0", "1"].map(|base| ("cage-base", base.to_owned())).into(),
            Gap::LoneSolutions(_) | Gap::LateSolutions | Gap::HalfSolved | Gap::Unpaired { .. } => {
                Some(("solution-column", none()))
            }
            _ => None,
        };
        setting.into_iter().chain(self.name().map(|name| ("ignore", name.to_owned()))).collect()
    }

    pub fn cause(&self) -> String {
        let named = |name: &str| quoted(name.as_bytes());
        match self {
            Gap::OtherGrids(name) if NO_FIELDS.contains(&name.as_str()) => {
                format!("a grid stands in {name}, where it is not read as a record")
            }
            Gap::OtherGrids(name) => {
                format!("{} has grids that are neither the puzzles nor their solutions", named(name))
            }
            Gap::OtherSize(name, size) => {
                format!("{} has {size} grids, but the records are of another size", named(name))
            }
            Gap::GivenCells { name, .. } => {
                format!(
                    "{} seems to list the given cells, but puzzles cannot be read in that form",
                    named(name)
                )
            }
            Gap::CountsApart(name) => {
                format!(
                    "the clue counts in {} stand apart from the grids, and cannot be checked",
                    named(name)
                )
            }
            Gap::VariantsApart(name) => {
                format!("{} names several variants, and it is unclear which records have which", named(name))
            }
            Gap::NoDataset => "it is in none of the data sets".to_owned(),
            Gap::OtherLayout(differences) => format!("it differs from its layout: {differences}"),
            Gap::GridAsHeader => "the header resembles a grid".to_owned(),
            Gap::Rules(source, Some(rule)) => match Statement::variant_named(rule) {
                Some(_) => format!("{source} states {rule} in a form that is not read"),
                None => format!("{source} states {rule}, which cannot be checked"),
            },
            Gap::NoCages => {
                "the puzzles are said to be killers, but no cages are stored with them".to_owned()
            }
            Gap::LateCages(count) => {
                format!(
                    "most records are killers, but the cages are missing in {}",
                    counted(*count, "record")
                )
            }
            Gap::CageBase => "the cells of the cages could count from 0 or from 1".to_owned(),
            Gap::Rules(source, None) => format!("{source} states rules that are not understood"),
            Gap::UnplacedVariant(source, variant) => {
                format!("{source} states the variant {variant}, but it is unclear which records have it")
            }
            Gap::NoRegions => {
                "the puzzles are said to be jigsaws, but no region map is stored with each of them".to_owned()
            }
            Gap::Miscount { name, stated, found } => format!(
                "{} is {}, but {} found",
                if name == COUNT { "the stated count".to_owned() } else { named(name) },
                grouped(*stated),
                if *found == 1 { "1 record was".to_owned() } else { counted(*found, "record") + " were" }
            ),
            Gap::SolutionsAlone(name) => {
                format!("{} has solutions, but their puzzles are missing", named(name))
            }
            Gap::LoneSolutions(count) => format!(
                "a solved grid stands alone in {}, while other records have a puzzle and a solution",
                counted(*count, "record")
            ),
            Gap::LateSolutions => "the first records have no solution, but later ones have one".to_owned(),
            Gap::HalfSolved => {
                "about half of the grids are solved, and may be the solutions of the others".to_owned()
            }
            Gap::Unpaired { puzzles, .. } => format!("these seem to be the solutions of {puzzles}"),
            Gap::MissingShard { name, others: 0 } => format!("the shard {} is missing", printable(name)),
            Gap::MissingShard { name, others } => {
                format!("the shard {} is missing, and {} more", printable(name), grouped(*others))
            }
            Gap::ShardWithoutSolutions { sibling } => {
                format!("it stores no solutions, although {sibling} does")
            }
            Gap::ShardOfOtherSize { size, sibling, usual } => {
                format!("its grids are {size}×{size}, although those of {sibling} are {usual}×{usual}")
            }
            Gap::CommentedGrid => "a comment resembles a grid, and was not checked".to_owned(),
            Gap::Reply(name) => {
                format!("the grids in {} seem to be a model's replies, and were not checked", named(name))
            }
            Gap::SomeSolved(count) => {
                format!("the puzzle is solved already in {}", counted(*count, "record"))
            }
            Gap::AllSolved => {
                "every grid is solved already, so the solver proves nothing; are the puzzles elsewhere?"
                    .to_owned()
            }
            Gap::SolvedReference => {
                "the reference set holds only solved grids, which no puzzle can equal".to_owned()
            }
        }
    }

    /// What to do about it, other than to leave something out by its name or its words.
    fn remedy(&self) -> Option<String> {
        Some(match self {
            Gap::OtherSize(name, _) => {
                format!("--puzzle-column {} audits those grids instead", argument(name))
            }
            Gap::NoDataset => {
                "add it to the `inputs` of one, or leave it out with `exclude` at the top".to_owned()
            }
            Gap::OtherLayout(_) => "if that is meant, `sudoku-audit infer` prints the new layout, for you to copy into the configuration".to_owned(),
            Gap::GridAsHeader => "--header no reads it as a record".to_owned(),
            Gap::Rules(source, Some(rule)) => match (Statement::variant_named(rule)?, source) {
                (Variant::KILLER, _) => {
                    "store the cages in a form from docs/killer.md, and name their field with --cages-column"
                        .to_owned()
                }
                (variant, Source::Field(name)) => {
                    format!("--ignore {} --variant {variant} applies only that rule", argument(name))
                }
                (variant, Source::Words(_)) => {
                    format!("--variant-column none --variant {variant} applies only that rule")
                }
            },
            Gap::NoCages | Gap::UnplacedVariant(_, Variant::KILLER) => {
                "name the field of the cages with --cages-column, or check only the grids with \
                 --cages-column none"
                    .to_owned()
            }
            Gap::LateCages(_) => "--variant killer --cages-column FIELD reports each of them".to_owned(),
            Gap::CageBase => "say which with --cage-base 0 or --cage-base 1".to_owned(),
            Gap::UnplacedVariant(_, Variant::CLASSIC) => {
                "give each variant a file of its own, or ignore the stated variants with --variant-column none"
                    .to_owned()
            }
            Gap::UnplacedVariant(_, variant) => format!("--variant {variant} applies it to all records"),
            Gap::NoRegions => {
                "give one map for all with --regions MAP, name a column of maps with --regions-column, or \
                 check ordinary boxes with --regions-column none"
                    .to_owned()
            }
            Gap::SolutionsAlone(name) => {
                format!("--puzzle-column {} audits the solutions alone", argument(name))
            }
            Gap::LoneSolutions(_) => "--solution-column none audits each grid by itself".to_owned(),
            Gap::LateSolutions => {
                "--solution-column KEY reports each record without one. To accept such records, put \
                 stored-solutions = \"optional\" in the layout"
                    .to_owned()
            }
            Gap::HalfSolved => {
                "put each solution below or beside its puzzle, or audit each grid by itself with \
                 --solution-column none"
                    .to_owned()
            }
            Gap::Unpaired { puzzles, solutions, .. } => format!(
                "pair them as '{puzzles}' --solutions '{solutions}', or audit them separately with \
                 --solution-column none"
            ),
            Gap::ShardWithoutSolutions { .. } => {
                "audit it in a run of its own, or check no solutions with --solution-column none".to_owned()
            }
            Gap::ShardOfOtherSize { .. } => {
                "audit it in a run of its own, or allow every size with --size any".to_owned()
            }
            Gap::SolvedReference => "--match solution compares the puzzles by their solutions".to_owned(),
            _ => return None,
        })
    }

    /// The option that lets the audit go on without it, and what that does.
    fn opt_out(&self) -> Option<String> {
        let effect = match self {
            // The remedy for these names the option already.
            Gap::UnplacedVariant(Source::Words(_), Variant::KILLER | Variant::CLASSIC) => return None,
            Gap::Rules(Source::Words(_), _) | Gap::UnplacedVariant(Source::Words(_), _) => {
                return Some("--variant-column none ignores the rules that are stated in words".to_owned());
            }
            Gap::Rules(..) | Gap::UnplacedVariant(..) | Gap::VariantsApart(_) => {
                "checks the grids without those rules"
            }
            Gap::Miscount { .. } | Gap::MissingShard { .. } | Gap::LateCages(_) => "accepts that",
            _ if self.effect() == Effect::Warning => "ends this warning",
            _ => "leaves that unchecked",
        };
        Some(format!("--ignore {} {effect}", argument(self.name()?)))
    }
}

/// The cause, and the options that settle it.
impl fmt::Display for Gap {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let cause = self.cause();
        match (self.remedy(), self.opt_out()) {
            (Some(remedy), Some(opt_out)) => write!(f, "{cause}; {remedy}. Alternatively, {opt_out}"),
            (Some(advice), None) | (None, Some(advice)) => write!(f, "{cause}; {advice}"),
            (None, None) => f.write_str(&cause),
        }
    }
}

impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (Source::Field(text) | Source::Words(text)) = self;
        f.write_str(&quoted(text.as_bytes()))
    }
}

/// A name as it must be typed into a shell.
fn argument(name: &str) -> String {
    let is_plain = name.chars().all(|c| c.is_alphanumeric() || "._-+/".contains(c));
    if is_plain { name.to_owned() } else { format!("'{}'", printable(name).replace('\'', r"'\''")) }
}
