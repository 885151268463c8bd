//! Rating on several threads. Most puzzles take microseconds and a few take a good part of a second, so those few are
//! shared out one at a time.

use std::borrow::Cow;
use std::sync::{Arc, OnceLock};

use rayon::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};
use sudoku_audit_core::{Batch, Difficulty, Grid, Rater, Rating, Unrated};

use crate::watch::Watch;

/// Where rating stops unless something asks for more: just below the nested chains, which take far longer.
pub(crate) const USUAL_CEILING: Rating = Rating::from_tenths(94);

/// A rating as it is printed by a rater that has stopped at this ceiling.
pub(crate) fn shown(rating: Rating, ceiling: Rating) -> Cow<'static, str> {
    if rating == Rating::BEYOND { format!(">{ceiling}").into() } else { rating.as_str().into() }
}

/// The threads that rate the slow puzzles of a run. A caller waits for its puzzles, so at most `threads` are rated at
/// once, however many batches are in progress.
#[derive(Default)]
pub(crate) struct Raters {
    threads: usize,
    watch: Arc<Watch>,
    /// It is our own, because rayon's global pool hangs after `fork`.
    pool: OnceLock<Option<ThreadPool>>,
}

impl Raters {
    pub fn new(threads: usize, watch: &Arc<Watch>) -> Arc<Raters> {
        Arc::new(Raters { threads, watch: Arc::clone(watch), pool: OnceLock::new() })
    }

    /// Whether the run has been stopped. Ratings are then meaningless, but it ends with an error before it uses them.
    pub fn is_stopped(&self) -> bool {
        self.watch.check().is_err()
    }

    fn map<T: Send, R: Send>(&self, puzzles: Vec<T>, work: impl Fn(T) -> R + Sync) -> Vec<R> {
        self.watch.queue_puzzles(puzzles.len() as u64);
        let work = |puzzle| {
            let result = work(puzzle);
            self.watch.finish_puzzle();
            result
        };
        let build = || ThreadPoolBuilder::new().num_threads(self.threads).build().ok();
        match (self.threads > 1 && puzzles.len() > 1).then(|| self.pool.get_or_init(build)) {
            Some(Some(pool)) => pool.install(|| puzzles.into_par_iter().with_max_len(1).map(work).collect()),
            _ => puzzles.into_iter().map(work).collect(),
        }
    }

    pub fn rate(&self, rater: Rater, puzzles: Batch<'_>) -> Vec<Result<Difficulty, Unrated>> {
        self.rate_up_to(rater, puzzles, |_| Rating::MAX)
    }

    /// The same, where a puzzle that is above its own ceiling may come out as [`Rating::BEYOND`].
    pub fn rate_up_to(
        &self,
        rater: Rater,
        puzzles: Batch<'_>,
        ceiling: impl Fn(usize) -> Rating,
    ) -> Vec<Result<Difficulty, Unrated>> {
        rater.rate_batch_with(puzzles, ceiling, |hard| {
            self.map(hard, |ascent| ascent.finish(&|| self.is_stopped()));
        })
    }

    /// For each puzzle, the highest rating up to its first placed digit, and the rating of its first step. Each comes with
    /// its own rater, and must be one that can be rated.
    pub fn openings(&self, puzzles: Vec<(Rater, Grid)>) -> Vec<[Rating; 2]> {
        self.map(puzzles, |(rater, puzzle)| {
            let walk = rater.walk_until(&puzzle, true, &|| self.is_stopped());
            walk.map_or([Rating::BEYOND; 2], |walk| walk.opening())
        })
    }
}
