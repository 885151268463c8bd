//! Threads, and how work is sized for them.

mod arrays;
mod audited;
mod inputs;
mod machine;
mod pass;
mod scouts;
mod task;

use std::ops::RangeInclusive;
use std::sync::Arc;

use sudoku_audit_core::Kernel;

pub(crate) use inputs::Inputs;
pub(crate) use pass::Merge;
pub(crate) use task::Task;

use crate::format::Pace;
use crate::plan::{InputPlan, Machine};
use crate::rater::Raters;
use crate::watch::Watch;
use crate::workers::Workers;

/// The input that all threads together have in hand, unless their pieces would then be too small.
const IN_FLIGHT: usize = 16 << 20;
const LEAST_LIGHT_PIECE: usize = 2 << 20;
/// The mapped pages of an input count as some 50 MB of resident memory, which is too much of a smaller budget.
const LEAST_MEMORY_TO_MAP: u64 = 256 << 20;

/// What a record costs, which decides the size of a piece. The lightest comes first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Load {
    /// A record takes nanoseconds, and is only counted.
    Light,
    /// A record yields about as many bytes as it has.
    Copying,
    /// A record may yield a whole finding.
    Verbose,
    /// A record goes to the solver or the rater, which takes a long and uneven time.
    Searching,
}

impl Load {
    /// How many pieces each thread may be ahead of the merge. Searches take uneven times, and need more slack.
    fn pieces_ahead(self) -> usize {
        if self == Load::Searching { 8 } else { 4 }
    }

    /// The most bytes of a piece. The more a record yields, the smaller the piece.
    fn largest_piece(self, threads: usize) -> usize {
        match self {
            Load::Light => 4 << 20,
            Load::Copying => 512 << 10,
            Load::Verbose => 64 << 10,
            // A few megabytes must be enough to occupy every thread.
            Load::Searching => ((4 << 20) / threads).clamp(Pace::LEAST_CHUNK, 640 << 10),
        }
    }

    /// How many regular lines make a batch. A search wants long ones, since the solver's lanes idle at the end of
    /// each. Other work wants its batch in the cache.
    fn batch_lines(self) -> RangeInclusive<usize> {
        if self == Load::Searching { 256..=8192 } else { 4..=2048 }
    }
}

pub(crate) struct Engine {
    pub kernel: Kernel,
    pub workers: Workers,
    pub pace: Pace,
    pub watch: Arc<Watch>,
    pub raters: Arc<Raters>,
    may_map: bool,
    memory: Option<u64>,
}

impl Engine {
    pub fn new(machine: Machine, load: Load, watch: &Arc<Watch>) -> Engine {
        let Machine { kernel, threads, may_map, memory, chunk_bytes } = machine;
        let window = threads * load.pieces_ahead();
        let in_flight = memory.map_or(IN_FLIGHT, |memory| (memory / 8).min(IN_FLIGHT as u64) as usize);
        // Light pieces must stay large on many threads, or the threads would queue for the next one.
        let least =
            if load == Load::Light && memory.is_none() { LEAST_LIGHT_PIECE } else { Pace::LEAST_CHUNK };
        let largest = load.largest_piece(threads);
        let (least_run, longest_run) = load.batch_lines().into_inner();
        let pace = Pace {
            chunk_bytes: chunk_bytes
                .map_or((in_flight / window).clamp(least, largest), |bytes| bytes as usize),
            shares: (load == Load::Searching && threads > 1).then_some(2 * threads),
            is_bounded: load != Load::Light,
            least_run,
            longest_run,
            pieces_ahead: window,
        };
        Engine {
            kernel,
            workers: Workers::new(threads, window),
            pace,
            watch: Arc::clone(watch),
            raters: Raters::new(threads, watch),
            may_map: may_map && memory.is_none_or(|memory| memory >= LEAST_MEMORY_TO_MAP),
            memory,
        }
    }

    /// `rereads` says that there will be more than one pass.
    pub fn inputs(&self, plan: &InputPlan, rereads: bool) -> Inputs {
        Inputs::new(plan, self, rereads)
    }

    /// The bytes that matching may use.
    pub fn memory(&self) -> usize {
        usize::try_from(self.memory.unwrap_or_else(|| machine::memory() / 4)).unwrap_or(usize::MAX / 4)
    }
}
