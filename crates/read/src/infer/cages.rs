//! Which columns hold the cages of a killer, and how they are written.

use sudoku_audit_core::Size;

use super::candidate::{Candidate, find};
use super::names;
use crate::hints::{Asked, Hints};
use crate::majority;
use crate::record::Role;
use crate::record::cages::{self, CageSpelling, Outline};
use crate::stated::{Context, Statement, Topic, is_list as is_list_of_numbers};

/// This many values of a column are enough to tell whether it holds cages.
const LOOKED_AT: usize = 20;

/// The candidates that hold the cages.
#[derive(Clone, Copy)]
pub(super) struct CageColumns {
    pub cages: usize,
    pub sums: Option<usize>,
    pub is_map: bool,
}

fn is_named_for_cages(name: &str) -> bool {
    matches!(Topic::of(name), Topic::Constraint(Statement::CAGES))
}

/// Whether a value is a list of cages. Under the name of another rule it is none, since an arrow has a sum and cells too.
pub(super) fn is_cage_list(name: &str, value: &[u8]) -> bool {
    let may_be = match Topic::of(name) {
        Topic::Constraint(rule) | Topic::ConstraintList(rule) => rule == Statement::CAGES,
        topic => matches!(topic, Topic::Unknown | Topic::Regions | Topic::Words(Context::Rules)),
    };
    may_be && Outline::of(value).is_list(is_named_for_cages(name))
}

pub(super) fn may_be_cage_map(name: &str) -> bool {
    is_named_for_cages(name) || names::MAP.is_in(name)
}

fn filled(column: &Candidate) -> impl Iterator<Item = &[u8]> + Clone {
    column.values.iter().map(Vec::as_slice).filter(|value| !cages::is_empty(value))
}

fn is_mostly(column: &Candidate, test: impl Fn(&[u8]) -> bool) -> bool {
    column.columns.len() == 1 && majority::holds_for(filled(column).take(LOOKED_AT), test)
}

pub(super) fn asked_spelling(hints: &Hints) -> CageSpelling {
    CageSpelling {
        is_map: false,
        base: hints.cage_base,
        is_sumless: hints.columns[Role::CageSums] == Asked::Off,
    }
}

/// Whether a column is part of some cages that were not found, since their form or their names are unknown.
pub(super) fn is_part_of_cages(column: &Candidate, all: &[Candidate], size: Size) -> bool {
    // Flat columns such as `zones.a.sum` and `zones.a.cells` are one cage.
    let is_sum_beside_cells = |(cage, key): (&str, &str)| {
        let has_cells = |other: &Candidate| {
            other
                .name
                .rsplit_once('.')
                .is_some_and(|(own, key)| own == cage && cages::is_key_of_cells(key.as_bytes()))
                && is_mostly(other, is_list_of_numbers)
        };
        key.eq_ignore_ascii_case("sum") && all.iter().any(has_cells)
    };
    is_mostly(column, |value| cages::has_sums_of_grid(value, size))
        || column.name.rsplit_once('.').is_some_and(is_sum_beside_cells)
}

impl CageColumns {
    pub fn find(all: &[Candidate], hints: &Hints) -> Option<CageColumns> {
        let asked = |role| hints.columns[role].column().and_then(|asked| find(all, asked));
        let is_free = |&index: &usize| Role::all().all(|role| asked(role) != Some(index));
        let free = || (0..all.len()).filter(is_free);
        let is_list = |index: usize| is_mostly(&all[index], |value| is_cage_list(&all[index].name, value));
        let with_sums = |cages: usize| {
            let fits =
                |sums: &[u8]| filled(&all[cages]).take(LOOKED_AT).any(|map| cages::are_sums_of(map, sums));
            let is_sums = |&index: &usize| {
                index != cages
                    && (is_mostly(&all[index], fits)
                        || (names::SUMS.is_in(&all[index].name)
                            && is_mostly(&all[index], is_list_of_numbers)))
            };
            let sums = match hints.columns[Role::CageSums] {
                Asked::Nothing => Some(free().find(is_sums)?),
                _ => asked(Role::CageSums),
            };
            Some(CageColumns { cages, sums, is_map: true })
        };
        let as_list = |cages: usize| CageColumns { cages, sums: None, is_map: false };
        match &hints.columns[Role::Cages] {
            _ if hints.sought != Role::Puzzle => None,
            Asked::Column(_) => asked(Role::Cages).map(|cages| {
                let is_map = hints.columns[Role::CageSums].column().is_some()
                    || is_mostly(&all[cages], |value| !Outline::of(value).is_list(true));
                // A map whose sums are not found must not pass as one that has none, so it is read as a list and fails.
                is_map.then(|| with_sums(cages)).flatten().unwrap_or(as_list(cages))
            }),
            _ => {
                let is_map = |&index: &usize| {
                    may_be_cage_map(&all[index].name)
                        && is_mostly(&all[index], |value| cages::size_of_map(value).is_some())
                };
                let is_unused = |&index: &usize| {
                    names::CAGES.is(&all[index].name) && filled(&all[index]).next().is_none()
                };
                let lists =
                    free().filter(|&index| is_list(index)).max_by_key(|&index| filled(&all[index]).count());
                lists
                    .map(as_list)
                    .or_else(|| free().filter(is_map).find_map(with_sums))
                    .or_else(|| free().find(is_unused).map(as_list))
            }
        }
    }

    pub fn has(self, index: usize) -> bool {
        self.cages == index || self.sums == Some(index)
    }

    /// The records of the sample that have cages.
    pub fn count(self, all: &[Candidate]) -> usize {
        filled(&all[self.cages]).count()
    }

    /// The size that most of the cages cover.
    pub fn size(self, all: &[Candidate]) -> Option<Size> {
        let spelling = CageSpelling { is_map: self.is_map, ..CageSpelling::default() };
        let sizes: Vec<Size> =
            filled(&all[self.cages]).take(LOOKED_AT).filter_map(|value| spelling.size_of(value)).collect();
        sizes.iter().copied().max_by_key(|size| sizes.iter().filter(|&other| other == size).count())
    }

    pub fn spelling(self, all: &[Candidate], size: Size, hints: &Hints) -> CageSpelling {
        let shown = || CageSpelling::base_of_most(filled(&all[self.cages]).filter(|_| !self.is_map), size);
        CageSpelling { is_map: self.is_map, base: hints.cage_base.or_else(shown), ..asked_spelling(hints) }
    }
}
