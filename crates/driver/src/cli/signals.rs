//! What a signal does: the job stops, says so, and leaves no temporary file.
#![allow(unsafe_code)]

use std::sync::{Arc, Mutex, OnceLock};

use crate::lock::lock;
use crate::problem::Problem;
use crate::watch::Watch;

type LastWords = Box<dyn FnOnce(&Problem) + Send>;

#[derive(Clone, Default)]
pub(super) struct Signals(Arc<State>);

#[derive(Default)]
struct State {
    exit_code: OnceLock<u8>,
    last_words: Mutex<Option<LastWords>>,
}

impl Signals {
    #[cfg(not(unix))]
    pub fn install(_: &Arc<Watch>) -> Signals {
        Signals::default()
    }

    #[cfg(unix)]
    pub fn install(watch: &Arc<Watch>) -> Signals {
        use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGXFSZ};

        /// How long a job gets to end by itself. One that waits on a silent pipe never would.
        const GRACE: std::time::Duration = std::time::Duration::from_millis(500);

        crate::source::mapping::survive_truncation();
        // Once this is caught, a limit on file size is an error like a full disk.
        signal_hook::flag::register(SIGXFSZ, Arc::default()).ok();
        let (signals, watch) = (Signals::default(), Arc::clone(watch));
        // Catching a SIGHUP that is ignored would undo `nohup`.
        let caught = [SIGINT, SIGQUIT, SIGTERM].into_iter().chain((!is_ignored(SIGHUP)).then_some(SIGHUP));
        let Ok(mut arrivals) = signal_hook::iterator::Signals::new(caught) else { return signals };
        let state = Arc::clone(&signals.0);
        let listen = move || {
            let Some(signal) = arrivals.forever().next() else { return };
            let reason = format!(
                "interrupted by {}",
                signal_hook::low_level::signal_name(signal).unwrap_or("a signal")
            );
            state.exit_code.get_or_init(|| 128 + signal as u8);
            watch.stop(&reason);
            std::thread::sleep(GRACE);
            crate::output::terminal::complain(&reason);
            if let Some(last_words) = lock(&state.last_words).take() {
                last_words(&crate::problem::problem!("{reason}"));
            }
            crate::temporary::remove_all_and_exit(128 + signal);
        };
        std::thread::Builder::new().spawn(listen).ok();
        signals
    }

    /// Sets what to do if the job must be ended from outside.
    pub fn before_forced_exit(&self, last_words: impl FnOnce(&Problem) + Send + 'static) {
        *lock(&self.0.last_words) = Some(Box::new(last_words));
    }

    /// 128 plus the signal's number, if one came.
    pub fn exit_code(&self) -> Option<u8> {
        self.0.exit_code.get().copied()
    }
}

#[cfg(unix)]
fn is_ignored(signal: libc::c_int) -> bool {
    // SAFETY: a zeroed `sigaction` is valid, and without a new action the call only fills it.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &mut action) == 0 && action.sa_sigaction == libc::SIG_IGN
    }
}
