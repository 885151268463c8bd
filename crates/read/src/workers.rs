//! Parallel work whose results are merged in order.
//!
//! There is no coordinator. Each thread takes the next job, does it, and merges whatever results
//! are due, so one thread needs no second, and a job's bytes stay on the core that read them. Jobs
//! are taken in order through a bounded window: memory stays flat and a disk is read front to back.

use std::collections::VecDeque;
use std::ops::ControlFlow;
use std::sync::{Condvar, Mutex};

use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::lock::lock;

pub struct Workers {
    pub threads: usize,
    /// How many jobs may be ahead of the merge.
    window: usize,
    /// Each pool has the threads besides the caller's. They are our own, because rayon's global pool hangs after
    /// `fork`. A run takes a whole pool, so a merge that starts a run of its own gets another, and does not wait
    /// for threads that are waiting for it.
    idle_pools: Mutex<Vec<ThreadPool>>,
}

struct Queue<R, B> {
    /// The results of the jobs from number `first` on.
    ready: VecDeque<Option<R>>,
    first: usize,
    is_merging: bool,
    /// Whether a thread waits for room. Waking nobody would still cost a system call.
    is_waited_for: bool,
    is_stopped: bool,
    reason: Option<B>,
}

struct Shared<R, B> {
    queue: Mutex<Queue<R, B>>,
    has_room: Condvar,
}

/// Keeps the other threads from waiting for ever on one that panicked.
struct StopOnPanic<'a, R, B>(&'a Shared<R, B>);

impl<R, B> Drop for StopOnPanic<'_, R, B> {
    fn drop(&mut self) {
        if std::thread::panicking() {
            lock(&self.0.queue).is_stopped = true;
            self.0.has_room.notify_all();
        }
    }
}

impl Workers {
    pub fn new(threads: usize, window: usize) -> Workers {
        Workers { threads, window, idle_pools: Mutex::default() }
    }

    /// `None` for one thread, or where no other can be started.
    fn take_pool(&self) -> Option<ThreadPool> {
        let build = || ThreadPoolBuilder::new().num_threads(self.threads - 1).build().ok();
        lock(&self.idle_pools).pop().or_else(|| (self.threads > 1).then(build).flatten())
    }

    /// Like [`ordered`](Workers::ordered), for work that needs no state and ends with its first error.
    pub fn try_ordered<J: Send, R: Send, E: Send>(
        &self,
        jobs: impl Iterator<Item = J> + Send,
        work: impl Fn(J) -> Result<R, E> + Sync,
        mut merge: impl FnMut(R) -> Result<(), E> + Send,
    ) -> Result<(), E> {
        let merge = |result: Result<R, E>| {
            result.and_then(&mut merge).map_or_else(ControlFlow::Break, ControlFlow::Continue)
        };
        self.ordered(jobs, || (), |(), job| work(job), merge).break_value().map_or(Ok(()), Err)
    }

    /// Does `work` on each job, with a `state` for each thread, and passes the results to `merge` in
    /// the order of the jobs until that breaks.
    pub fn ordered<J: Send, S, R: Send, B: Send>(
        &self,
        jobs: impl Iterator<Item = J> + Send,
        state: impl Fn() -> S + Sync,
        work: impl Fn(&mut S, J) -> R + Sync,
        merge: impl FnMut(R) -> ControlFlow<B> + Send,
    ) -> ControlFlow<B> {
        let mut jobs = jobs.fuse();
        let first_two = [jobs.next(), jobs.next()];
        // A small input is done before a thread could start.
        let pool = first_two[1].as_ref().and_then(|_| self.take_pool());
        let jobs = Mutex::new((first_two.into_iter().flatten().chain(jobs), 0));
        let merge = Mutex::new(merge);
        let queue = Queue {
            ready: VecDeque::new(),
            first: 0,
            is_merging: false,
            is_waited_for: false,
            is_stopped: false,
            reason: None,
        };
        let shared = Shared { queue: Mutex::new(queue), has_room: Condvar::new() };

        let next_job = || {
            let (jobs, number) = &mut *lock(&jobs);
            let is_ahead = |queue: &mut Queue<R, B>| {
                queue.is_waited_for = !queue.is_stopped && *number >= queue.first + self.window;
                queue.is_waited_for
            };
            let is_stopped = shared
                .has_room
                .wait_while(lock(&shared.queue), is_ahead)
                .map_or(true, |queue| queue.is_stopped);
            if is_stopped {
                return None;
            }
            let job = jobs.next()?;
            *number += 1;
            Some((*number - 1, job))
        };
        let worker = || {
            let _guard = StopOnPanic(&shared);
            let mut state = state();
            while let Some((number, job)) = next_job() {
                shared.submit(number, work(&mut state, job), &merge);
            }
        };
        match &pool {
            Some(pool) => pool.in_place_scope(|scope| {
                scope.spawn_broadcast(|_, _| worker());
                worker();
            }),
            None => worker(),
        }
        lock(&self.idle_pools).extend(pool);
        lock(&shared.queue).reason.take().map_or(ControlFlow::Continue(()), ControlFlow::Break)
    }
}

impl<R, B> Shared<R, B> {
    fn submit(&self, number: usize, result: R, merge: &Mutex<impl FnMut(R) -> ControlFlow<B>>) {
        let mut queue = lock(&self.queue);
        let slot = number - queue.first;
        if queue.ready.len() <= slot {
            queue.ready.resize_with(slot + 1, || None);
        }
        queue.ready[slot] = Some(result);
        if std::mem::replace(&mut queue.is_merging, true) {
            return;
        }
        while !queue.is_stopped
            && let Some(due) = queue.ready.front_mut().and_then(Option::take)
        {
            drop(queue);
            let flow = lock(merge)(due);
            queue = lock(&self.queue);
            queue.ready.pop_front();
            queue.first += 1;
            if let ControlFlow::Break(reason) = flow {
                queue.is_stopped = true;
                queue.reason = Some(reason);
            }
            if queue.is_waited_for {
                self.has_room.notify_all();
            }
        }
        queue.is_merging = false;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_merge_may_start_work_of_its_own() {
        let (workers, mut sum) = (Workers::new(3, 2), 0);
        let add = |outer: u32| {
            workers.try_ordered(
                0..4,
                |inner| Ok::<_, ()>(outer * inner),
                |product| {
                    sum += product;
                    Ok(())
                },
            )
        };
        assert_eq!((workers.try_ordered(0..100, Ok, add), sum), (Ok(()), 4950 * 6));
    }
}
