//! What other threads may see of a running job, and how they stop it.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use crate::problem::{Result, bail};

/// A job's progress, and the means to stop it.
#[derive(Debug, Default)]
pub struct Watch {
    stop: OnceLock<String>,
    done: AtomicU64,
    total: AtomicU64,
}

impl Watch {
    /// Makes the job end with this error after the pieces in hand.
    pub fn stop(&self, reason: &str) {
        self.stop.get_or_init(|| reason.to_owned());
    }

    pub(crate) fn check(&self) -> Result<()> {
        match self.stop.get() {
            Some(reason) => bail!("{reason}"),
            None => Ok(()),
        }
    }

    /// Starts a pass over `total` bytes, or over an unknown number if that is 0.
    pub(crate) fn begin(&self, total: u64) {
        self.total.store(total, Relaxed);
        self.reach(0);
    }

    pub(crate) fn advance(&self, bytes: u64) {
        self.done.fetch_add(bytes, Relaxed);
    }

    pub(crate) fn reach(&self, done: u64) {
        self.done.store(done, Relaxed);
    }

    /// The bytes done, and the total.
    pub(crate) fn progress(&self) -> (u64, u64) {
        (self.done.load(Relaxed), self.total.load(Relaxed))
    }
}
