//! The inputs that a configuration is for, and that none of its data sets has.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use crate::engine::{Engine, Inputs};
use crate::plan::InputPlan;
use crate::results::finding::Origin;
use crate::results::summary::Summary;
use crate::source::Found;

fn canonical(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.to_owned())
}

/// `datasets` are those that were audited, and `parts` their summaries.
pub(super) fn strays(
    engine: &Engine,
    scope: &InputPlan,
    datasets: &[Inputs],
    parts: &[&Summary],
) -> Vec<Origin> {
    let listed = datasets.iter().flat_map(|inputs| [inputs].into_iter().chain(inputs.solutions.as_deref()));
    let files = listed.flat_map(|inputs| inputs.sources.files());
    let mut files: HashSet<PathBuf> =
        files.filter(|(_, member)| member.is_none()).map(|(path, _)| canonical(path)).collect();
    // A data set's own `exclude` has named these files and folders.
    let skipped = parts.iter().flat_map(|part| &part.skipped).filter(|origin| origin.label() == origin.path);
    files.extend(skipped.map(|origin| canonical(Path::new(&origin.path))));
    // Of the other files, a data set may have some tables or members.
    let mut rest = engine.inputs(scope, false);
    rest.sources = rest.sources.some(|path| !canonical(path).ancestors().any(|path| files.contains(path)));
    let key =
        |origin: &Origin| (canonical(Path::new(&origin.path)), origin.member.clone(), origin.table.clone());
    let inputs = parts.iter().flat_map(|part| &part.inputs);
    let met = inputs.flat_map(|input| [&input.origin].into_iter().chain(&input.partner));
    let met: HashSet<_> = met
        .chain(parts.iter().flat_map(|part| &part.unread).map(|(origin, _)| origin))
        .filter(|origin| origin.member.is_some() || origin.table.is_some())
        .map(key)
        .collect();
    let found = engine.survey(&rest).into_iter().filter(|(_, found)| !matches!(found, Found::Skipped));
    found.map(|(origin, _)| origin).filter(|origin| !met.contains(&key(origin))).collect()
}
