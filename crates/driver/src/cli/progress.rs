//! A progress bar, for long runs on a terminal.

use std::io::IsTerminal;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};

use crate::watch::{Progress, Watch};

const TICK: Duration = Duration::from_millis(100);
/// A run that ends sooner shows no bar.
const DELAY: Duration = Duration::from_millis(500);

/// Runs `job`, which must print through the bar that it is lent.
pub(super) fn with_progress<T>(is_wanted: bool, watch: &Watch, job: impl FnOnce(ProgressBar) -> T) -> T {
    let bar = ProgressBar::hidden();
    if !is_wanted || !std::io::stderr().is_terminal() {
        return job(bar);
    }
    let (running, ended) = mpsc::channel::<()>();
    let shown = bar.clone();
    std::thread::scope(|scope| {
        scope.spawn(move || {
            let mut wait = DELAY;
            while ended.recv_timeout(wait) == Err(RecvTimeoutError::Timeout) {
                let Progress { bytes, total_bytes, .. } = watch.progress();
                let template = match total_bytes {
                    None => "{spinner} {decimal_bytes} at {decimal_bytes_per_sec}",
                    _ => "{wide_bar} {decimal_bytes} of {decimal_total_bytes} at {decimal_bytes_per_sec}, {eta} left",
                };
                shown.set_style(ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_bar()));
                shown.set_length(total_bytes.unwrap_or(0));
                shown.set_position(bytes);
                if wait == DELAY {
                    wait = TICK;
                    shown.set_draw_target(ProgressDrawTarget::stderr());
                }
                shown.tick();
            }
            shown.finish_and_clear();
        });
        // Dropping this wakes the other thread and ends it, even if the job panics.
        let _running = running;
        job(bar)
    })
}
