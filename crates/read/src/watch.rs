//! What other threads may see of a running job, and how they stop it.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use crate::problem::{Problem, ProblemKind, Result};

/// An audit's progress, and the means to stop it from any thread. `Audit` has an example.
#[derive(Debug, Default)]
pub struct Watch {
    stop: OnceLock<String>,
    done: AtomicU64,
    /// 0 if it is not known.
    total: AtomicU64,
    /// The puzzles of this pass that have been found to take long, and those of them that are done.
    queued: AtomicU64,
    finished: AtomicU64,
}

/// How far the current pass over the inputs has come. Matching and clean copies make several.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Progress {
    /// The bytes that were read, as they are on disk. While hard puzzles wait to be rated, their share is left out.
    pub bytes: u64,
    /// The bytes of all inputs, unless one is a stream.
    pub total_bytes: Option<u64>,
}

impl Watch {
    /// Makes the audit end with this error, once the pieces in hand are done.
    pub fn stop(&self, reason: &str) {
        self.stop.get_or_init(|| reason.to_owned());
    }

    /// How far the audit has come.
    pub fn progress(&self) -> Progress {
        let total_bytes = Some(self.total.load(Relaxed)).filter(|&total| total > 0);
        let read = self.done.load(Relaxed).min(total_bytes.unwrap_or(u64::MAX));
        let (finished, queued) = (self.finished.load(Relaxed), self.queued.load(Relaxed));
        let bytes =
            if finished < queued { (read as f64 * finished as f64 / queued as f64) as u64 } else { read };
        Progress { bytes, total_bytes }
    }

    #[doc(hidden)]
    pub fn check(&self) -> Result<()> {
        match self.stop.get() {
            Some(reason) => Err(Problem::new(ProblemKind::Stopped, reason)),
            None => Ok(()),
        }
    }

    /// Starts a pass over `total` bytes, or over an unknown number if that is 0.
    #[doc(hidden)]
    pub fn begin(&self, total: u64) {
        self.total.store(total, Relaxed);
        [&self.done, &self.queued, &self.finished].into_iter().for_each(|count| count.store(0, Relaxed));
    }

    #[doc(hidden)]
    pub fn queue_puzzles(&self, count: u64) {
        self.queued.fetch_add(count, Relaxed);
    }

    #[doc(hidden)]
    pub fn finish_puzzle(&self) {
        self.finished.fetch_add(1, Relaxed);
    }

    #[doc(hidden)]
    pub fn advance(&self, bytes: u64) {
        self.done.fetch_add(bytes, Relaxed);
    }

    #[doc(hidden)]
    pub fn reach(&self, done: u64) {
        self.done.store(done, Relaxed);
    }
}
