//! The rows of a column, in batches, on every thread.

use std::ops::Range;
use std::sync::Arc;

use crate::engine::{Engine, Load};
use crate::plan::Machine;
use crate::problem::Result;
use crate::record::BATCH;
use crate::watch::Watch;

/// The rows that a thread takes at a time where each costs only nanoseconds.
const LIGHT_JOB: usize = 16 * BATCH;
/// Slower work is shared evenly among the threads, but in jobs of no fewer rows than this.
const LEAST_JOB: usize = 64;

#[derive(Clone, Copy)]
pub(super) struct Batches<'a> {
    pub machine: Machine,
    pub watch: &'a Arc<Watch>,
}

impl Batches<'_> {
    /// `work` adds the results of one batch, and `merge` gets all results in the order of the rows.
    pub fn for_each<T: Send>(
        self,
        len: usize,
        load: Load,
        work: impl Fn(Range<usize>, &mut Vec<T>) + Sync,
        mut merge: impl FnMut(Vec<T>) -> Result<()> + Send,
    ) -> Result<()> {
        if len <= LEAST_JOB {
            let mut results = Vec::with_capacity(len);
            if len > 0 {
                work(0..len, &mut results);
            }
            return merge(results).and_then(|()| self.watch.check());
        }
        let engine = Engine::new(self.machine, load, self.watch);
        let step = if load == Load::Light {
            LIGHT_JOB
        } else {
            (len / engine.workers.threads).clamp(LEAST_JOB, BATCH)
        };
        let job = |first: usize| {
            let end = len.min(first + step);
            let mut results = Vec::with_capacity(end - first);
            (first..end).step_by(BATCH).for_each(|start| work(start..end.min(start + BATCH), &mut results));
            Ok(results)
        };
        let take = |results| merge(results).and_then(|()| self.watch.check());
        engine.workers.try_ordered((0..len).step_by(step), job, take)
    }

    /// The results of all rows.
    pub fn map<T: Send>(
        self,
        len: usize,
        load: Load,
        work: impl Fn(Range<usize>, &mut Vec<T>) + Sync,
    ) -> Result<Vec<T>> {
        let mut all = Vec::with_capacity(len);
        let collect = |results| {
            all.extend(results);
            Ok(())
        };
        self.for_each(len, load, work, collect)?;
        Ok(all)
    }
}
