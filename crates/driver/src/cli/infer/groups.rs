//! Inputs with the same layout, and the fewest paths that name just them.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use crate::gap::{Effect, Gap};
use crate::layout::Layout;
use crate::problem::Doubt;
use crate::results::finding::Origin;
use crate::results::summary::{InputSummary, Summary};
use crate::source::Exclusions;

/// The best reading of one input.
pub(super) struct Guess {
    pub input: InputSummary,
    /// What had to be chosen to read it at all.
    pub doubt: Option<Doubt>,
    /// What keeps it from passing.
    pub gaps: Vec<Gap>,
}

impl Guess {
    pub fn all(summary: &Summary, doubt: Option<&Doubt>) -> Vec<Guess> {
        let mut gaps = HashMap::<String, Vec<Gap>>::new();
        for (origin, gap) in summary.gaps.iter().filter(|(_, gap)| gap.effect() == Effect::Refusal) {
            gaps.entry(origin.label()).or_default().push(gap.clone());
        }
        let layouts: HashMap<String, _> =
            summary.inputs.iter().map(|input| (input.origin.to_string(), &input.layout)).collect();
        let guess = |input: &InputSummary| {
            let gaps = gaps.remove(&input.origin.label()).unwrap_or_default();
            // A data set of its own would let an input pass that lacks what its siblings have.
            let expected = gaps.iter().find_map(|gap| match gap {
                Gap::ShardWithoutSolutions { sibling }
                | Gap::ShardOfOtherSize { sibling, .. }
                | Gap::Unpaired { puzzles: sibling, .. } => layouts.get(sibling).copied(),
                _ => None,
            });
            let input = InputSummary { layout: expected.unwrap_or(&input.layout).clone(), ..input.clone() };
            Guess { input, gaps, doubt: doubt.cloned() }
        };
        summary.inputs.iter().filter(|input| input.complete).map(guess).collect()
    }
}

pub(super) struct Group<'a> {
    pub name: String,
    pub inputs: Vec<String>,
    pub guesses: Vec<&'a Guess>,
}

/// Groups the inputs by their layout. A group is named by a folder or a glob where it can be, so that it covers
/// tomorrow's files too. That must not cover any file of a repository that the audit has `passed_over`.
pub(super) fn of<'a>(guesses: &'a [Guess], named: &[PathBuf], passed_over: &[&str]) -> Vec<Group<'a>> {
    let mut groups = Vec::<Group<'a>>::new();
    let mut numbers = HashMap::<(&Layout, _), usize>::new();
    let named: HashSet<&Path> = named.iter().map(PathBuf::as_path).collect();
    // For each way to name an input, the one group that it would take in, or `None` if there are several.
    let mut owners = HashMap::<String, Option<usize>>::new();
    let is_read_in_folder = |path: &&&str| {
        !Exclusions::default().skips_folder(Path::new(path).file_name().unwrap_or_default().as_ref())
    };
    for path in passed_over.iter().filter(is_read_in_folder) {
        owners.extend(paths_to(&Origin::of_path(*path), &named).into_iter().map(|path| (path, None)));
    }
    for guess in guesses {
        let kind = (&*guess.input.layout, guess.doubt.as_ref().map(|doubt| &doubt.choices));
        let number = *numbers.entry(kind).or_insert(groups.len());
        if number == groups.len() {
            groups.push(Group { name: String::new(), inputs: Vec::new(), guesses: Vec::new() });
        }
        groups[number].guesses.push(guess);
        for path in origins(guess).flat_map(|origin| paths_to(origin, &named)) {
            owners
                .entry(path)
                .and_modify(|owner| *owner = owner.filter(|&owner| owner == number))
                .or_insert(Some(number));
        }
    }
    // If a file has several tables, each is named. Otherwise one that later lost its grids would be skipped unnoticed.
    let mut tables = HashMap::<String, usize>::new();
    for origin in guesses.iter().map(|guess| &guess.input.origin).filter(|origin| origin.table.is_some()) {
        *tables.entry(origin.with_table(None).label()).or_default() += 1;
    }
    let has_sibling =
        |origin: &Origin| tables.get(&origin.with_table(None).label()).is_some_and(|&count| count > 1);
    let mut names = HashSet::new();
    for group in &mut groups {
        let widest = |origin| {
            paths_to(origin, &named)
                .into_iter()
                .find(|path| owners[path].is_some() && !has_sibling(origin))
                .unwrap_or_else(|| origin.label())
        };
        let mut seen = HashSet::new();
        group.inputs = group
            .guesses
            .iter()
            .flat_map(|guess| origins(guess))
            .map(widest)
            .filter(|path| seen.insert(path.clone()))
            .collect();
        let stem = stem(&group.inputs[0]);
        let mut numbered = (1..).map(|nth| if nth == 1 { stem.clone() } else { format!("{stem}-{nth}") });
        group.name = numbered.find(|name| names.insert(name.clone())).unwrap_or_default();
    }
    groups
}

fn origins(guess: &Guess) -> impl Iterator<Item = &Origin> {
    [&guess.input.origin].into_iter().chain(&guess.input.partner)
}

/// The paths and globs that take in an input and no more than the user has named, the widest first.
fn paths_to(origin: &Origin, named: &HashSet<&Path>) -> Vec<String> {
    let file = Path::new(&origin.path);
    let content = origin.with_table(None).label();
    let Some(depth) = file.ancestors().position(|folder| named.contains(folder)) else {
        // A member of an archive, or a table, was named.
        return [content, origin.label()]
            .into_iter()
            .filter(|path| named.contains(Path::new(path)))
            .collect();
    };
    let mut paths: Vec<String> =
        file.ancestors().take(depth + 1).map(|path| path.to_string_lossy().into_owned()).collect();
    if depth > 0
        && let Some((folder, extension)) = file.parent().zip(file.extension())
    {
        let [folder, extension] =
            [folder.as_os_str(), extension].map(|part| glob::Pattern::escape(&part.to_string_lossy()));
        paths.insert(1, Path::new(&folder).join(format!("*.{extension}")).to_string_lossy().into_owned());
    }
    paths.reverse();
    paths.extend([content, origin.label()]);
    paths
}

/// A name for a data set: `easy` for `levels/easy.txt`, and `csv` for `levels/*.csv`.
fn stem(path: &str) -> String {
    let last = path.rsplit(['/', '\\', '!']).find(|part| !part.is_empty()).unwrap_or_default();
    last.split('.').find(|part| part.contains(char::is_alphanumeric)).unwrap_or("data").to_owned()
}
