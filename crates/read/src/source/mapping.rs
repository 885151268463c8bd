//! Memory maps, and what makes them safe when the file is not left alone.
#![allow(unsafe_code)]

use std::fs::File;
use std::ops::Range;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};

use memmap2::{Mmap, MmapOptions};

/// The addresses of one of our maps, where a signal handler can read them.
struct Slot {
    /// 0 while the slot is free.
    start: AtomicUsize,
    end: AtomicUsize,
    has_lost_pages: AtomicBool,
}

/// An audit maps one or two files at a time. If all slots are taken, a file is read instead.
static SLOTS: [Slot; 64] = [const {
    Slot { start: AtomicUsize::new(0), end: AtomicUsize::new(0), has_lost_pages: AtomicBool::new(false) }
}; 64];

/// A file's bytes, which another process may change at any time. No `str` may view them.
pub struct Mapping {
    map: Mmap,
    slot: &'static Slot,
}

impl Drop for Mapping {
    fn drop(&mut self) {
        self.slot.end.store(0, SeqCst);
        self.slot.start.store(0, SeqCst);
    }
}

impl Mapping {
    /// `None` where the file cannot be mapped, and must be read instead.
    pub(super) fn new(file: &File, len: u64) -> Option<Mapping> {
        // SAFETY: another process may change the file. No reader of these bytes relies on their
        // staying the same for memory safety, and the change is reported afterwards.
        let map = unsafe { MmapOptions::new().len(len.try_into().ok()?).map(file) }.ok()?;
        let Range { start, end } = map.as_ptr_range();
        let slot =
            SLOTS.iter().find(|slot| slot.start.compare_exchange(0, start.addr(), SeqCst, SeqCst).is_ok())?;
        slot.has_lost_pages.store(false, SeqCst);
        slot.end.store(end.addr(), SeqCst);
        Some(Mapping { map, slot })
    }

    pub(super) fn bytes(&self) -> &[u8] {
        &self.map
    }

    /// Whether every byte read so far was really the file's.
    pub(super) fn is_intact(&self) -> bool {
        !self.slot.has_lost_pages.load(SeqCst)
    }

    /// Takes finished pages out of this process's resident memory.
    #[cfg_attr(not(unix), allow(unused_variables))]
    pub(super) fn release(&self, range: Range<usize>) {
        #[cfg(unix)]
        // SAFETY: dropping the pages must not change what a borrow of the map sees. The map is of a file and
        // read-only, so a later access reads the same bytes again.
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

/// Makes a page that vanished from one of our maps read as zeros, and `Mapping::is_intact` say so.
/// Any other SIGBUS still ends the process. Only a program may call this, not a library.
#[cfg(unix)]
pub fn survive_truncation() {
    static PAGE: AtomicUsize = AtomicUsize::new(0);

    extern "C" fn on_bus_error(_: libc::c_int, info: *mut libc::siginfo_t, _: *mut libc::c_void) {
        // SAFETY: `info` must point to a `siginfo_t` of a fault. The kernel passes one, since this handles
        // only SIGBUS and is installed with SA_SIGINFO.
        let (address, code) = unsafe { ((*info).si_addr(), (*info).si_code) };
        let holds_it =
            |slot: &&Slot| (slot.start.load(SeqCst)..slot.end.load(SeqCst)).contains(&address.addr());
        let is_mended = code == libc::BUS_ADRERR
            && SLOTS.iter().find(holds_it).is_some_and(|slot| {
                slot.has_lost_pages.store(true, SeqCst);
                let page = PAGE.load(SeqCst);
                let start = address.map_addr(|address| address / page * page);
                let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS | libc::MAP_FIXED;
                // SAFETY: the page lies in a map of ours, and had no contents any more. This is a plain
                // system call, which a signal handler may make.
                unsafe { libc::mmap(start, page, libc::PROT_READ, flags, -1, 0) == start }
            });
        if !is_mended {
            // SAFETY: both calls may be made in a signal handler.
            unsafe {
                libc::signal(libc::SIGBUS, libc::SIG_DFL);
                libc::raise(libc::SIGBUS);
            }
        }
    }

    // SAFETY: a zeroed `sigaction` is valid, and the handler has the type that SA_SIGINFO asks for.
    unsafe {
        PAGE.store(libc::sysconf(libc::_SC_PAGESIZE) as usize, SeqCst);
        let mut action: libc::sigaction = std::mem::zeroed();
        action.sa_sigaction = on_bus_error as *const () as usize;
        action.sa_flags = libc::SA_SIGINFO;
        libc::sigaction(libc::SIGBUS, &action, std::ptr::null_mut());
    }
}
