//! A kernel that reads outside its slice crashes here, because the pages on both sides are sealed.
#![allow(unsafe_code)]

use fastrand::Rng;
use sudoku_audit_core::{Batch, Count, Kernel, Size, Solver, Symbols, Verdict};

use crate::{rules, samples};

/// A multiple of every page size in use.
const PAGE: usize = 1 << 16;

fn guarded_page() -> &'static mut [u8] {
    // SAFETY: the mapping is new, is never unmapped, and the slice covers its accessible page only.
    unsafe {
        let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS;
        let start = libc::mmap(std::ptr::null_mut(), 3 * PAGE, libc::PROT_NONE, flags, -1, 0);
        assert_ne!(start, libc::MAP_FAILED);
        assert_eq!(libc::mprotect(start.add(PAGE), PAGE, libc::PROT_READ | libc::PROT_WRITE), 0);
        std::slice::from_raw_parts_mut(start.add(PAGE).cast(), PAGE)
    }
}

#[test]
fn kernels_stay_inside_their_slice() {
    let (page, rng) = (guarded_page(), &mut Rng::with_seed(4));
    for &size in Size::ALL {
        let solved = samples::solved(size, rng);
        for count in [1, 2, 5, 15, 16, 17, 31, 32, 33, 65] {
            let bytes = solved.repeat(count);
            for start in [0, PAGE - bytes.len()] {
                let place = &mut page[start..start + bytes.len()];
                place.copy_from_slice(&bytes);
                let batch = Batch::packed(place, size, Symbols::Values);
                rules::assert_kernels_agree_with_oracle(batch);
                for kernel in Kernel::available() {
                    let run = kernel.check_run(batch, solved[0], &mut vec![Verdict::default(); count]);
                    assert_eq!(run, count - 1);
                    let mut kept = vec![false; count];
                    kernel.keeps_givens(batch, batch, &mut kept);
                    assert_eq!(kept, vec![true; count]);
                    assert_eq!(kernel.profile(batch).digit(1), vec![size.side() as u8; count]);
                    assert_eq!(
                        Solver::new().kernel(kernel).count_batch(batch),
                        vec![Count::Exactly(1); count]
                    );
                }
            }
        }
    }
}
