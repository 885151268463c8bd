//! The size and the symbols of a document's grids.

use foldhash::HashMap;
use sudoku_audit_core::Size;

use super::cell_objects;
use super::looks::{is_words, may_be_cells, size_of_cages};
use crate::document::{Node, Tree};
use crate::hints::Hints;
use crate::infer::{SAMPLE_ROWS, Sample, Survey, spelling_of};
use crate::record::{Role, Spelling};
use crate::words::{decode, write_family};

/// Gives the spelling of some values, and how many of them are grids.
type Speller<'a> = &'a dyn Fn(&[Vec<u8>]) -> (Spelling, usize);

/// The size and the symbols under which the grids have most rows, and how many those are. If no value is a grid
/// and `tries_prose` is set, it looks for grids among words.
pub fn spelling_of_tree(tree: &Tree, hints: &Hints, tries_prose: bool) -> Option<(Spelling, usize)> {
    // The values of each place. A place is known by the one around it and the family of its name.
    let mut values = Vec::<Vec<Vec<u8>>>::new();
    let mut ids = HashMap::<(usize, Vec<u8>), usize>::default();
    let mut open = vec![(tree.root(), usize::MAX)];
    let mut killers = Vec::new();
    while let Some((frame, outer)) = open.pop() {
        let is_ignored =
            |member: &Node<'_>| hints.ignored.has_names() && hints.ignored.covers(&decode(member.name()));
        for member in frame.members().filter(|member| !is_ignored(member)) {
            if member.frame().is_none() && ((member.text.1 - member.text.0) as usize) < Size::Four.cells() - 1
            {
                continue;
            }
            if let Some(size) = size_of_cages(member) {
                killers.push(size);
                continue;
            }
            let mut family = Vec::new();
            write_family(member.name(), &mut family);
            let place = *ids.entry((outer, family)).or_insert_with(|| {
                values.push(Vec::new());
                values.len() - 1
            });
            if values[place].len() < SAMPLE_ROWS[1] && (member.frame().is_none() || may_be_cells(member)) {
                let text = member.text();
                let text = cell_objects::grid(&text, Role::Puzzle).unwrap_or_else(|| text.into_owned());
                if text.len() > Size::Sixteen.cells() / 4 || !is_words(&text) {
                    values[place].push(text);
                }
            }
            if member.frame().is_some() {
                open.push((member, place));
            }
        }
    }
    values.retain(|values| !values.is_empty());
    let best = |spell: Speller<'_>| {
        let mut found = Vec::<(Spelling, usize)>::new();
        for (spelling, grids) in values.iter().map(|values| spell(values)).filter(|&(_, grids)| grids > 0) {
            match found.iter_mut().find(|(known, _)| *known == spelling) {
                Some((_, all)) => *all += grids,
                None => found.push((spelling, grids)),
            }
        }
        found.into_iter().max_by_key(|(spelling, grids)| grids * spelling.size.side())
    };
    let of_first = |rows: usize| best(&|values| spelling_of(&values[..values.len().min(rows)], hints));
    let has_more = values.iter().any(|values| values.len() > SAMPLE_ROWS[0]);
    of_first(SAMPLE_ROWS[0]).or_else(|| has_more.then(|| of_first(SAMPLE_ROWS[1]))?).or_else(|| {
        if !killers.is_empty() {
            let size = hints.size.or(killers.iter().copied().flatten().next());
            return Some((Spelling::digits(size.unwrap_or_default()), killers.len()));
        }
        if !tries_prose {
            return None;
        }
        best(&|values| {
            let survey = Survey::of_fields(vec![Sample::of(values.iter().take(SAMPLE_ROWS[0]))], hints);
            (survey.spelling(), survey.most_grids())
        })
    })
}
