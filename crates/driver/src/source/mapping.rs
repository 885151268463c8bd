//! Memory maps, and what makes them safe when the file is not left alone.
#![allow(unsafe_code)]

use std::fs::File;
use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering::SeqCst};

use memmap2::{Mmap, MmapOptions};

/// Pages that had vanished from under a map, so far.
static FAULTS: AtomicU64 = AtomicU64::new(0);

pub(crate) struct Mapping {
    map: Mmap,
    faults_before: u64,
}

impl Mapping {
    /// `None` where the file cannot be mapped, and must be read instead.
    pub(super) fn new(file: &File, len: u64) -> Option<Mapping> {
        // SAFETY: another process may change the file. No reader of these bytes relies on their
        // staying the same for memory safety, and the change is reported afterwards.
        let map = unsafe { MmapOptions::new().len(len.try_into().ok()?).map(file) }.ok()?;

        Some(Mapping { map, faults_before: FAULTS.load(SeqCst) })
    }

    pub(super) fn bytes(&self) -> &[u8] {
        &self.map
    }

    /// Whether every byte read so far was really the file's.
    pub(super) fn is_intact(&self) -> bool {
        FAULTS.load(SeqCst) == self.faults_before
    }

    /// Takes finished pages out of this process's resident memory.
    #[cfg_attr(not(unix), allow(unused_variables))]
    pub(super) fn release(&self, range: Range<usize>) {
        #[cfg(unix)]
        // SAFETY: the map is of a file and read-only, so a later access reads the same bytes again.
        unsafe {
            self.map.unchecked_advise_range(memmap2::UncheckedAdvice::DontNeed, range.start, range.len())
        }
        .ok();
    }
}

/// The page faults that this thread has had.
#[cfg(target_os = "linux")]
pub(super) fn page_faults() -> u64 {
    // SAFETY: a zeroed `rusage` is valid, and the call only fills it.
    let usage = unsafe {
        let mut usage: libc::rusage = std::mem::zeroed();
        libc::getrusage(libc::RUSAGE_THREAD, &mut usage);
        usage
    };
    (usage.ru_minflt + usage.ru_majflt) as u64
}

/// Makes a page that vanished from a mapped file read as zeros, and [`Mapping::is_intact`] say so,
/// where the process would otherwise die of SIGBUS. Only a program may call this, not a library.
#[cfg(unix)]
pub(crate) fn survive_truncation() {
    static PAGE: AtomicU64 = AtomicU64::new(0);

    extern "C" fn on_bus_error(_: libc::c_int, info: *mut libc::siginfo_t, _: *mut libc::c_void) {
        FAULTS.fetch_add(1, SeqCst);
        let page = PAGE.load(SeqCst) as usize;
        // SAFETY: the kernel passes valid details. The page that is replaced had no contents any
        // more, and these calls are plain system calls, which a signal handler may make.
        unsafe {
            let start = (*info).si_addr().map_addr(|address| address / page * page);
            let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS | libc::MAP_FIXED;
            if (*info).si_code != libc::BUS_ADRERR
                || libc::mmap(start, page, libc::PROT_READ, flags, -1, 0) != start
            {
                libc::signal(libc::SIGBUS, libc::SIG_DFL);
            }
        }
    }

    // SAFETY: a zeroed `sigaction` is valid, and the handler has the type that SA_SIGINFO asks for.
    unsafe {
        PAGE.store(libc::sysconf(libc::_SC_PAGESIZE) as u64, SeqCst);
        let mut action: libc::sigaction = std::mem::zeroed();
        action.sa_sigaction = on_bus_error as *const () as usize;
        action.sa_flags = libc::SA_SIGINFO;
        libc::sigaction(libc::SIGBUS, &action, std::ptr::null_mut());
    }
}
