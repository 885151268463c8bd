//! Why a run did not pass, for the reports that people read.

use crate::results::code::Code;
use crate::results::summary::Summary;
use crate::words::{counted, grouped, printable};

/// The inputs, errors and warnings that a report lists.
pub(super) const LISTED: usize = 50;

pub(super) struct Reason {
    /// `error`, or a limit.
    pub name: &'static str,
    pub message: String,
    pub meaning: &'static str,
}

/// The errors, and then the limits that do not hold.
pub(super) fn reasons(summary: &Summary) -> Vec<Reason> {
    let errors = summary.errors.iter().take(LISTED).map(|error| ("error", error));
    let limits =
        summary.limits.iter().filter(|limit| !limit.passed).map(|limit| (limit.name, &limit.message));
    let reason = |(name, message): (&'static str, &String)| Reason {
        name,
        message: printable(message).into_owned(),
        meaning: name.parse().map_or("", Code::meaning),
    };
    errors.chain(limits).map(reason).collect()
}

/// What has changed since the baseline.
pub(super) fn news(summary: &Summary) -> Option<String> {
    let baseline = summary.baseline?;
    let new = counted(baseline.new, "new finding");
    let [known, fixed] = [baseline.known, baseline.fixed].map(grouped);
    Some(format!("Since the baseline: {new}, {fixed} fixed, and {known} that it lists."))
}
