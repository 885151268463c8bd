//! NumPy arrays that belong together: those of one `.npz`, or of one folder.
//!
//! Their names pair inputs with labels. Arrays of ratings, indices and masks beside them are skipped.

use std::collections::HashMap;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use crate::choices::Format;
use crate::format::{self, Input, Request};
use crate::infer::apart::{self, Part};
use crate::infer::names;
use crate::plan::Hints;
use crate::problem::{Problem, ProblemKind, Result, bail};
use crate::record::Role;
use crate::results::finding::Origin;
use crate::source::{Found, Sources};
use crate::stated::{Context, Topic};
use crate::words::counted;

/// What an array is to those beside it.
#[derive(Clone)]
pub(super) enum Link {
    Alone,
    /// It holds puzzles, whose solutions are in the array named here.
    Puzzles(Origin),
    /// It holds solutions, and is read when its puzzles are.
    Solutions,
    Skipped,
}

/// The arrays that have been surveyed.
#[derive(Default)]
pub(super) struct Arrays {
    links: HashMap<String, Result<Link>>,
    /// For each group, the names of its arrays that hold rules.
    rules: HashMap<PathBuf, Vec<String>>,
}

struct Array {
    origin: Origin,
    /// The length of its first dimension.
    len: u64,
    /// The cells of each grid, if it surely holds grids.
    cells: Option<u64>,
    /// Present if its grids may be one half of a pair: puzzles without their solutions, or solutions.
    part: Option<Part>,
    is_unreadable: bool,
}

impl Array {
    /// An array that is not known to hold grids.
    fn new(origin: &Origin, len: u64) -> Array {
        Array { origin: origin.clone(), len, cells: None, part: None, is_unreadable: false }
    }

    /// Whether this flat array only describes the grids of `other`, as their ratings or offsets would. If not, it
    /// might hold grids itself, in one long row.
    fn describes(&self, other: &Array) -> bool {
        let is_named = [names::CERTAIN_GRID, names::CERTAIN_ANSWERS]
            .iter()
            .any(|names| names.is(&name_of(&self.origin)));
        let fits = |cells| {
            matches!(self.len.checked_sub(other.len), Some(0 | 1))
                || !self.len.is_multiple_of(cells)
                || self.len == 0
        };
        !is_named && !self.is_unreadable && other.cells.is_some_and(fits)
    }
}

/// The folder or the archive that holds an array.
fn group(origin: &Origin) -> PathBuf {
    let mut path = PathBuf::from(&origin.path);
    path.extend(origin.member.iter().flat_map(|member| member.split('!')));
    path.pop();
    path
}

fn name_of(origin: &Origin) -> String {
    let file = origin.innermost().file_name().unwrap_or_default().to_string_lossy();
    file.split('.').next().unwrap_or_default().to_owned()
}

fn as_array(origin: &Origin, found: &Found<Input<'_>>) -> Option<Array> {
    match found {
        Found::Input(Input { reading, .. }) if reading.format == Format::Npy => {
            let records = reading.announced.unwrap_or(0);
            let cells = reading.schema.spelling.size.cells() as u64;
            let part = Part {
                name: name_of(origin),
                file: origin.path.clone(),
                records,
                size: None,
                is_solved: reading.schema.seems_solved,
            };
            let part = (!reading.schema.stores(Role::Solution)).then_some(part);
            if reading.is_flat {
                Some(Array { part, ..Array::new(origin, cells) })
            } else {
                Some(Array { cells: Some(cells), part, ..Array::new(origin, records) })
            }
        }
        Found::Failed(Problem { kind: ProblemKind::SideArray { len }, .. }) => Some(Array::new(origin, *len)),
        // Its shape is not that of grids, which is an error unless its name explains it.
        Found::Failed(_) if origin.innermost().extension().is_some_and(|ending| ending == "npy") => {
            Some(Array { is_unreadable: true, ..Array::new(origin, 0) })
        }
        _ => None,
    }
}

impl Arrays {
    /// What to do with something that a walk of `sources` has found.
    pub fn link(
        &mut self,
        sources: &Sources,
        request: Request<'_>,
        origin: &Origin,
        found: &Found<Input<'_>>,
    ) -> Result<Link> {
        if as_array(origin, found).is_none() {
            return Ok(Link::Alone);
        }
        if !self.links.contains_key(&origin.label()) {
            self.survey(sources, request, origin);
        }
        self.links.entry(origin.label()).or_insert(Ok(Link::Alone)).clone()
    }

    /// The names of the arrays of rules beside an array, which are not applied to it.
    pub fn rules_beside(&self, origin: &Origin) -> &[String] {
        self.rules.get(&group(origin)).map_or(&[], Vec::as_slice)
    }

    /// Looks at the start of every array in the same archive or folder.
    fn survey(&mut self, sources: &Sources, request: Request<'_>, origin: &Origin) {
        let own = Path::new(&origin.path);
        let is_beside = |path: &Path| {
            let is_in_same_folder = origin.member.is_none() && path.parent() == own.parent();
            path == own || (is_in_same_folder && path.to_string_lossy().contains(".npy"))
        };
        let mut groups = HashMap::<PathBuf, Vec<Array>>::new();
        let _ = format::walk(&sources.some(is_beside), request, &mut |origin, found| {
            groups.entry(group(origin)).or_default().extend(as_array(origin, &found));
            ControlFlow::Continue(())
        });
        groups.into_values().for_each(|arrays| self.link_all(arrays, request.hints));
    }

    fn link_all(&mut self, all: Vec<Array>, hints: &Hints) {
        let mut arrays = Vec::new();
        for array in &all {
            let name = name_of(&array.origin);
            let holds_rules = all.len() > 1
                && Topic::of(&name).is_about_rules()
                && Topic::of(&name) != Topic::Words(Context::Kind)
                && array.part.as_ref().is_none_or(|part| part.is_solved);
            let is_skipped = holds_rules
                || hints.ignored.covers(&name)
                || (array.cells.is_none() && all.iter().any(|other| array.describes(other)));
            if holds_rules {
                self.rules.entry(group(&array.origin)).or_default().push(name);
            }
            self.links.insert(array.origin.label(), Ok(if is_skipped { Link::Skipped } else { Link::Alone }));
            if !is_skipped && array.part.is_some() && hints.may_pair() {
                arrays.push(array);
            }
        }
        let parts: Vec<Part> = arrays.iter().filter_map(|array| array.part.clone()).collect();
        for pair in apart::pairs(&parts).into_iter().filter(|pair| pair.is_sure) {
            let (puzzles, solutions) = (&arrays[pair.puzzles].origin, &arrays[pair.solutions].origin);
            let link = || match [pair.puzzles, pair.solutions].map(|nth| parts[nth].records) {
                [own, other] if own == other => Ok(Link::Puzzles(solutions.clone())),
                [own, other] => {
                    bail!("unequal lengths: it has {}, and {solutions} has {other}", counted(own, "grid"))
                }
            };
            self.links.extend([(puzzles.label(), link()), (solutions.label(), Ok(Link::Solutions))]);
        }
    }
}
