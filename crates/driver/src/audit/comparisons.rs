//! Which data sets are compared with each other, and with which references.

use crate::plan::{MatchPlan, Plan};
use crate::problem::{Result, bail};

/// One search for matches, and the data sets that take part in it.
pub(super) struct Comparison {
    pub plan: MatchPlan,
    /// Their indices, in order.
    pub members: Vec<usize>,
}

/// Data sets with the same references share one reading of them. `shares_duplicates` says that they share one search for
/// duplicates too.
pub(super) fn of(plans: &[Plan], shares_duplicates: bool) -> Result<Vec<Comparison>> {
    let matching = plans.iter().enumerate().filter_map(|(nth, plan)| Some((nth, plan.matching.as_ref()?)));
    let mut all: Vec<Comparison> = Vec::new();
    for (nth, whole) in matching {
        let duplicates = MatchPlan { references: Vec::new(), allows_gaps: false, ..whole.clone() };
        let overlap = MatchPlan { finds_duplicates: false, ..whole.clone() };
        let parts = if plans.len() == 1 { vec![whole.clone()] } else { vec![duplicates, overlap] };
        for plan in parts.into_iter().filter(|plan| plan.finds_duplicates || !plan.references.is_empty()) {
            let is_shared = shares_duplicates || !plan.finds_duplicates;
            match all.iter_mut().find(|known| is_shared && known.plan == plan) {
                Some(known) => known.members.push(nth),
                None => all.push(Comparison { plan, members: vec![nth] }),
            }
        }
    }
    if shares_duplicates && all.iter().filter(|comparison| comparison.plan.finds_duplicates).count() > 1 {
        bail!("`duplicates` compares all data sets with each other, so they must have the same `match`");
    }
    Ok(all)
}
