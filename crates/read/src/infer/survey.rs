//! What the columns of a sample hold, before any has a role: their spelling, and how many grids each has.

use super::cages::CageColumns;
use super::candidate::{Candidate, find};
use super::maps::holds_maps;
use super::sample::{SAMPLE_ROWS, Sample};
use super::spelling::spelling_of;
use super::{names, runs};
use crate::hints::Hints;
use crate::majority;
use crate::problem::{Result, bail};
use crate::record::{Role, Spelling};
use crate::words::{joined, printable};

/// An error lists no more columns than this.
pub(super) const LISTED_COLUMNS: usize = 20;

/// What decides which column gives its spelling to all. An earlier field outweighs all later ones.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct SpellingRank {
    /// Whether it has grids, and an option or its name makes it the column that is sought.
    is_chosen: bool,
    /// The rows of all its grids.
    rows: usize,
    longest_value: Option<usize>,
}

/// What the columns of a sample hold.
pub struct Survey {
    pub(super) spelling: Spelling,
    pub(super) all: Vec<Candidate>,
    /// The columns that `--ignore` names. They have no say in anything.
    pub(super) ignored: Vec<Candidate>,
    /// The column of region maps. It is not counted as grids.
    pub(super) maps: Option<usize>,
    /// The columns of cages, which are not counted as grids either. If there are any, `all` ends with a candidate that
    /// has no column, and stands for puzzles without givens.
    pub(super) cages: Option<CageColumns>,
}

impl Survey {
    /// For the columns of a table, several of which may hold one grid.
    pub fn of_columns(samples: Vec<Sample>, hints: &Hints) -> Survey {
        let runs = runs::find(&samples, hints);
        Survey::of(Candidate::all(samples, runs), hints, true)
    }

    /// For fields that each stand by themselves.
    pub fn of_fields(samples: Vec<Sample>, hints: &Hints) -> Survey {
        Survey::of(Candidate::all(samples, Vec::new()), hints, false)
    }

    fn of(all: Vec<Candidate>, hints: &Hints, may_have_cages: bool) -> Survey {
        let is_alone = matches!(&all[..], [only] if only.name.is_empty());
        let (ignored, mut all): (Vec<_>, Vec<_>) =
            all.into_iter().partition(|column| !is_alone && hints.ignored.covers(&column.label()));
        let asked = hints.columns[hints.sought].column().and_then(|asked| find(&all, asked));
        let cages = may_have_cages.then(|| CageColumns::find(&all, hints)).flatten();
        let is_free = |index| Some(index) != asked && !cages.is_some_and(|cages| cages.has(index));
        let maps = match hints.columns[Role::Regions].column() {
            Some(asked) => find(&all, asked),
            None => (0..all.len()).find(|&index| all.len() > 1 && is_free(index) && holds_maps(&all[index])),
        };
        let is_other = |(index, _): &(usize, &mut Candidate)| {
            Some(*index) != maps && !cages.is_some_and(|cages| cages.has(*index))
        };
        let readings = all.iter_mut().enumerate().filter(is_other).map(|(index, candidate)| {
            let (spelling, grids) = candidate.spell(hints);
            let is_chosen = asked.map_or_else(|| names::PUZZLE.is(&candidate.name), |asked| asked == index);
            let rank = SpellingRank {
                is_chosen: is_chosen && grids > 0,
                rows: grids * spelling.size.side(),
                longest_value: candidate.values.iter().map(Vec::len).max(),
            };
            (rank, spelling)
        });
        let best =
            readings.max_by_key(|&(rank, _)| rank).filter(|(rank, _)| rank.rows > 0 || cages.is_none());
        let spelling = best.map(|(_, spelling)| spelling).unwrap_or_else(|| {
            let size = hints.size.or_else(|| cages?.size(&all));
            spelling_of(&[], &Hints { size, ..hints.clone() }).0
        });
        for (_, column) in all.iter_mut().enumerate().filter(is_other) {
            column.count(spelling, hints.is_any_size);
        }
        if cages.is_some() {
            all.push(Candidate::default());
        }
        Survey { spelling, all, ignored, maps, cages }
    }

    pub(super) fn has_cages_in(&self, index: usize) -> bool {
        self.cages.is_some_and(|cages| cages.has(index))
    }

    /// The records of the sample that have cages.
    pub(super) fn killers(&self) -> usize {
        self.cages.map_or(0, |cages| cages.count(&self.all))
    }

    pub fn has_maps(&self) -> bool {
        self.maps.is_some()
    }

    pub fn spelling(&self) -> Spelling {
        self.spelling
    }

    pub fn has_cell_columns(&self) -> bool {
        self.all.iter().any(|candidate| candidate.columns.len() > 1 && candidate.grids > 0)
    }

    /// How much of the sample this way to split it explains: two for each grid of a record and for its
    /// cages, and one for each damaged grid.
    pub fn merit(&self) -> usize {
        let Some(best) = self.all.iter().max_by_key(|candidate| candidate.merit()) else { return 0 };
        // A stray delimiter cuts one grid in two, and makes no column.
        let is_column = |other: &Candidate| {
            other.is_mostly_grids()
                && (other.grids > 0 || majority::is_at_least_half(other.filled, best.filled))
        };
        let others = self.all.iter().filter(|other| other.columns != best.columns && is_column(other));
        best.merit() + others.map(Candidate::merit).max().unwrap_or(0) + 2 * self.killers()
    }

    /// The grids in the column that has most, or the records with cages if they are more.
    pub fn most_grids(&self) -> usize {
        self.all.iter().map(|candidate| candidate.grids).fold(self.killers(), usize::max)
    }

    /// Whether a larger sample is unlikely to change the roles.
    pub fn is_settled(&self) -> bool {
        let may_fill = |candidate: &Candidate| candidate.filled == 0 && names::RESULT.is(&candidate.name);
        self.most_grids() > 0 && !self.all.iter().any(may_fill)
    }

    /// Whether some column resembles grids, or is named for them and holds more than ids.
    #[cfg(feature = "sqlite")]
    pub fn is_about_grids(&self) -> bool {
        let is_named = |column @ Candidate { name, .. }: &Candidate| {
            (names::CERTAIN_GRID.is(name) || names::CERTAIN_ANSWERS.is(name)) && !column.is_short()
        };
        self.killers() > 0 || self.all.iter().any(|column| column.resembles_grids() || is_named(column))
    }

    #[cfg(feature = "sqlite")]
    pub fn has_asked_column(&self, hints: &Hints) -> bool {
        let asked = hints.columns[hints.sought].column();
        self.all.iter().any(|column| asked.is_some_and(|asked| column.name.eq_ignore_ascii_case(asked)))
    }

    /// The column that an option names for a role, if one does.
    pub(super) fn asked_for(&self, role: Role, hints: &Hints) -> Result<Option<usize>> {
        hints.columns[role].column().map(|asked| self.asked(&hints.flag(role), asked)).transpose()
    }

    /// The column that the option `flag` names. It is an error if there is none.
    pub(super) fn asked(&self, flag: &str, asked: &str) -> Result<usize> {
        let Some(index) = find(&self.all, asked) else {
            let columns = self.all.iter().filter(|own| !own.columns.is_empty());
            let known = joined(columns.take(LISTED_COLUMNS).map(Candidate::describe), ", ");
            bail!("{flag}: there is no column `{}`; there are {known}", printable(asked));
        };
        Ok(index)
    }
}

/// Surveys the first rows of a table, and more of them if those do not settle it.
pub fn survey_table(hints: &Hints, mut sample: impl FnMut(usize) -> Result<Vec<Sample>>) -> Result<Survey> {
    let [few, many] = SAMPLE_ROWS;
    let survey = Survey::of_columns(sample(few)?, hints);
    let has_more = survey.all.iter().any(|column| column.values.len() == few);
    if survey.is_settled() || !has_more { Ok(survey) } else { Ok(Survey::of_columns(sample(many)?, hints)) }
}
