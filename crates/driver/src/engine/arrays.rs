//! NumPy arrays that belong together: those of one `.npz`, or of one folder.
//!
//! Their names pair inputs with labels. Arrays of ratings, indices and masks beside them are skipped.

use std::collections::HashMap;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use crate::choices::Format;
use crate::detect::apart::{self, Part};
use crate::detect::names;
use crate::finding::Origin;
use crate::format::{self, Input, Request};
use crate::problem::{ProblemKind, Result, bail};
use crate::record::Role;
use crate::source::{Found, Sources};
use crate::words::counted;

/// What an array is to those beside it.
#[derive(Clone)]
pub(super) enum Link {
    Alone,
    /// It holds the puzzles of that one.
    Puzzles(Origin),
    /// It is read with its puzzles.
    Solutions,
    Skipped,
}

/// The arrays that have been surveyed.
#[derive(Default)]
pub(super) struct Arrays(HashMap<String, Result<Link>>);

struct Array {
    origin: Origin,
    /// `None` if it holds no grids.
    part: Option<Part>,
    is_flat: bool,
}

/// What the arrays that belong together share.
fn group(origin: &Origin) -> PathBuf {
    let mut path = PathBuf::from(&origin.path);
    path.extend(origin.member.iter().flat_map(|member| member.split('!')));
    path.pop();
    path
}

fn name_of(origin: &Origin) -> String {
    origin
        .innermost()
        .file_name()
        .unwrap_or_default()
        .to_string_lossy()
        .split('.')
        .next()
        .unwrap_or_default()
        .to_owned()
}

fn as_array(origin: &Origin, found: &Found<Input<'_>>) -> Option<Array> {
    let (part, is_flat) = match found {
        Found::Input(Input { reading, .. }) if reading.format == Format::Npy => {
            let (records, is_solved) = (reading.announced.unwrap_or(0), reading.schema.seems_solved);
            let part = Part { name: name_of(origin), file: origin.path.clone(), records, is_solved };
            ((!reading.schema.stores(Role::Solution)).then_some(part), reading.is_flat)
        }
        Found::Failed(problem) if problem.kind == ProblemKind::SideArray => (None, true),
        _ => return None,
    };
    Some(Array { origin: origin.clone(), part, is_flat })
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
        if !self.0.contains_key(&origin.label()) {
            self.survey(sources, request, origin);
        }
        self.0.entry(origin.label()).or_insert(Ok(Link::Alone)).clone()
    }

    /// Looks at the start of every array in the same archive or folder.
    fn survey(&mut self, sources: &Sources, request: Request<'_>, origin: &Origin) {
        let own = Path::new(&origin.path);
        let is_beside = |path: &Path| {
            path == own
                || (origin.member.is_none()
                    && path.parent() == own.parent()
                    && path.to_string_lossy().contains(".npy"))
        };
        let mut groups = HashMap::<PathBuf, Vec<Array>>::new();
        let _ = format::walk(&sources.some(is_beside), request, &mut |origin, found| {
            groups.entry(group(origin)).or_default().extend(as_array(origin, &found));
            ControlFlow::Continue(())
        });
        groups.into_values().for_each(|arrays| self.link_all(arrays, request.hints.may_pair()));
    }

    fn link_all(&mut self, mut arrays: Vec<Array>, may_pair: bool) {
        let has_grids = arrays.iter().any(|array| !array.is_flat);
        arrays.retain(|Array { origin, is_flat, part }| {
            let is_named =
                [names::CERTAIN_GRID, names::CERTAIN_ANSWERS].iter().any(|names| names.is(&name_of(origin)));
            let is_skipped = *is_flat && has_grids && !is_named;
            self.0.insert(origin.label(), Ok(if is_skipped { Link::Skipped } else { Link::Alone }));
            !is_skipped && part.is_some() && may_pair
        });
        let parts: Vec<Part> = arrays.iter().filter_map(|array| array.part.clone()).collect();
        for pair in apart::pairs(&parts).into_iter().filter(|pair| pair.is_sure) {
            let (puzzles, solutions) = (&arrays[pair.puzzles].origin, &arrays[pair.solutions].origin);
            let link = || match [pair.puzzles, pair.solutions].map(|nth| parts[nth].records) {
                [own, other] if own == other => Ok(Link::Puzzles(solutions.clone())),
                [own, other] => {
                    bail!("unequal lengths: it has {}, and {solutions} has {other}", counted(own, "grid"))
                }
            };
            self.0.extend([(puzzles.label(), link()), (solutions.label(), Ok(Link::Solutions))]);
        }
    }
}
