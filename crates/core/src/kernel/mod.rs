//! The choice of instruction set. Each file below holds the vectors and entry points of one.
//!
//! All of the crate's unsafe code is here and in `block.rs`. A vector type is private to its file and used only by
//! that file's `#[target_feature]` entry points, so its methods may assume the features.
#![allow(unsafe_code)]

#[cfg(target_arch = "x86_64")]
mod avx2;
#[cfg(target_arch = "x86_64")]
mod avx512;
#[cfg(target_arch = "aarch64")]
mod neon;
mod portable;

use std::fmt;

use crate::minlex::Rows;
use crate::solver::constrained::ConstrainedSearch;
use crate::solver::lanes::SolveJob;
use crate::solver::variants::SharedRules;
use crate::solver::weighted::Next;
use crate::{Batch, Profiles, Size, Verdict, rating, rules};

/// The entry points of one instruction set. All but the portable ones serve only 9×9 batches, unless they say otherwise.
///
/// Each `unsafe fn` needs just one thing of its caller: that `is_supported` returns true.
struct Isa {
    name: &'static str,
    is_supported: fn() -> bool,
    /// If it is given a byte that must follow each grid, it stops as [`Kernel::check_run`] does. Otherwise it checks
    /// every grid.
    check: unsafe fn(Batch<'_>, Option<u8>, &mut [Verdict]) -> usize,
    /// Checks every grid of a batch of any other size.
    check_other: unsafe fn(Batch<'_>, &mut [Verdict]),
    amend: unsafe fn(Batch<'_>, &mut [Verdict]),
    keeps_givens: unsafe fn(Batch<'_>, Batch<'_>, &mut [bool]),
    profile: unsafe fn(Batch<'_>, &mut Profiles),
    solve: unsafe fn(&mut SolveJob<'_>),
    solve_variant: unsafe fn(&mut SolveJob<'_>),
    /// For any size.
    search: unsafe fn(&mut ConstrainedSearch, &mut u64) -> Next,
    deduce: unsafe fn(rating::lanes::Deduction<'_, '_>),
    force: unsafe fn(rating::forcing::Job<'_>),
    minlex: unsafe fn(&[Rows], u16) -> Rows,
}

/// Slowest first.
static ISAS: &[&Isa] = &[
    &portable::ISA,
    #[cfg(target_arch = "x86_64")]
    &avx2::ISA,
    #[cfg(target_arch = "x86_64")]
    &avx512::ISA,
    #[cfg(target_arch = "aarch64")]
    &neon::ISA,
];

/// An instruction set that this CPU supports. All give the same answers.
///
/// ```
/// use sudoku_audit_core::{Batch, Kernel, Size, Symbols, Verdict};
///
/// let lines = format!("{:.<81}\n{:.<81}\n{:.<81}\n", "123", "11", "1a");
/// let batch = Batch::strided(lines.as_bytes(), 82, Size::Nine, Symbols::Digits);
/// let mut verdicts = vec![Verdict::default(); batch.len()];
/// Kernel::best().check(batch, &mut verdicts);
/// assert!(verdicts[0].is_valid() && verdicts[1].has_conflict() && verdicts[2].is_malformed());
/// ```
#[derive(Clone, Copy)]
pub struct Kernel(&'static Isa);

impl Kernel {
    pub(crate) const PORTABLE: Kernel = Kernel(&portable::ISA);

    /// The kernels that this CPU can run, slowest first.
    pub fn available() -> impl Iterator<Item = Kernel> {
        ISAS.iter().filter(|isa| (isa.is_supported)()).map(|isa| Kernel(isa))
    }

    /// The fastest kernel that this CPU can run.
    pub fn best() -> Kernel {
        Kernel::available().last().unwrap_or(Kernel::PORTABLE)
    }

    /// The kernel called `scalar`, `avx2`, `avx512` or `neon`, if this CPU can run it.
    pub fn named(name: &str) -> Option<Kernel> {
        Kernel::available().find(|kernel| kernel.name() == name)
    }

    /// The kernel's name.
    pub fn name(self) -> &'static str {
        self.0.name
    }

    /// Checks the characters and the rules of every grid, and counts its clues.
    ///
    /// # Panics
    ///
    /// If there is not exactly one verdict for each grid.
    pub fn check(self, batch: Batch<'_>, verdicts: &mut [Verdict]) {
        self.check_until(batch, None, verdicts);
    }

    /// Like [`check`](Kernel::check), but stops at the first grid that is malformed or is not followed
    /// by the byte `end`, and says how many came before it. Only their verdicts count.
    ///
    /// A reader can use this to learn that the lines of a file all have one width, without searching for their ends.
    ///
    /// ```
    /// use sudoku_audit_core::{Batch, Kernel, Size, Symbols, Verdict};
    ///
    /// let lines = format!("{:.<81}\n{:.<82}\n", "123", "456");
    /// let batch = Batch::strided(lines.as_bytes(), 82, Size::Nine, Symbols::Digits);
    /// assert_eq!(Kernel::best().check_run(batch, b'\n', &mut [Verdict::default(); 2]), 1);
    /// ```
    ///
    /// # Panics
    ///
    /// If there is not exactly one verdict for each grid.
    pub fn check_run(self, batch: Batch<'_>, end: u8, verdicts: &mut [Verdict]) -> usize {
        // The kernels load the byte after each grid. A last grid that has none would end the run anyway.
        let lacks_last_end = batch.len().checked_sub(1).is_some_and(|last| batch.byte_after(last).is_none());
        let left_out = usize::from(lacks_last_end);
        let grids = batch.take(batch.len() - left_out);
        let count = verdicts.len().saturating_sub(left_out);
        self.check_until(grids, Some(end), &mut verdicts[..count])
    }

    #[inline]
    fn check_until(self, batch: Batch<'_>, end: Option<u8>, verdicts: &mut [Verdict]) -> usize {
        assert_eq!(batch.len(), verdicts.len(), "one verdict for each grid");
        // SAFETY: a kernel is made only of an instruction set that the CPU supports.
        let count = unsafe {
            match batch.size() {
                Size::Nine => (self.0.check)(batch, end, verdicts),
                _ => {
                    rules::check_with(|grids, found| (self.0.check_other)(grids, found), batch, end, verdicts)
                }
            }
        };
        if batch.is_classic() {
            return count;
        }
        self.amend(batch.take(count), &mut verdicts[..count]);
        verdicts[..count].iter().position(|verdict| end.is_some() && verdict.is_malformed()).unwrap_or(count)
    }

    /// Turns the verdicts that the grids have under the classic rules into those under the batch's own.
    #[doc(hidden)]
    pub fn amend(self, batch: Batch<'_>, verdicts: &mut [Verdict]) {
        assert_eq!(batch.len(), verdicts.len(), "one verdict for each grid");
        // SAFETY: a kernel is made only of an instruction set that the CPU supports.
        unsafe { (self.isa_for(batch).amend)(batch, verdicts) }
        if batch.may_have_scalar_only_rules() {
            rules::cages_and_pairs::amend(batch, verdicts);
        }
    }

    /// Says of each solution whether it holds every digit of its puzzle in the same cell.
    ///
    /// # Panics
    ///
    /// If the three differ in length, or the grids in size.
    pub fn keeps_givens(self, puzzles: Batch<'_>, solutions: Batch<'_>, kept: &mut [bool]) {
        assert_eq!(puzzles.size(), solutions.size(), "puzzles and solutions of one size");
        assert!(puzzles.len() == solutions.len() && puzzles.len() == kept.len(), "equal lengths");
        if puzzles.size() == Size::Nine && puzzles.symbols() == solutions.symbols() {
            // SAFETY: a kernel is made only of an instruction set that the CPU supports.
            unsafe { (self.0.keeps_givens)(puzzles, solutions, kept) }
        } else {
            rules::scalar::keeps_givens(puzzles, solutions, kept);
        }
    }

    /// Counts the digits of every grid, and finds the symmetries of its clues.
    #[doc(hidden)]
    pub fn profile(self, batch: Batch<'_>) -> Profiles {
        let mut profiles = Profiles::new(batch);
        // SAFETY: a kernel is made only of an instruction set that the CPU supports.
        unsafe { (self.isa_for(batch).profile)(batch, &mut profiles) };
        profiles
    }

    #[inline]
    fn isa_for(self, batch: Batch<'_>) -> &'static Isa {
        if batch.size() == Size::Nine { self.0 } else { &portable::ISA }
    }

    pub(crate) fn solve(self, job: &mut SolveJob<'_>) {
        let solve = if job.rules == SharedRules::CLASSIC { self.0.solve } else { self.0.solve_variant };
        // SAFETY: a kernel is made only of an instruction set that the CPU supports.
        unsafe { solve(job) }
    }

    pub(crate) fn search(self, search: &mut ConstrainedSearch, steps_left: &mut u64) -> Next {
        // SAFETY: a kernel is made only of an instruction set that the CPU supports.
        unsafe { (self.0.search)(search, steps_left) }
    }

    pub(crate) fn minlex(self, views: &[Rows], present: u16) -> Rows {
        // SAFETY: a kernel is made only of an instruction set that the CPU supports.
        unsafe { (self.0.minlex)(views, present) }
    }

    #[inline]
    pub(crate) fn force(self, job: rating::forcing::Job<'_>) {
        // SAFETY: a kernel is made only of an instruction set that the CPU supports.
        unsafe { (self.0.force)(job) }
    }

    pub(crate) fn deduce(self, deduction: rating::lanes::Deduction<'_, '_>) {
        // SAFETY: a kernel is made only of an instruction set that the CPU supports.
        unsafe { (self.0.deduce)(deduction) }
    }
}

impl Default for Kernel {
    fn default() -> Kernel {
        Kernel::best()
    }
}

impl PartialEq for Kernel {
    fn eq(&self, other: &Kernel) -> bool {
        self.name() == other.name()
    }
}

impl Eq for Kernel {}

impl fmt::Debug for Kernel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Kernel({})", self.name())
    }
}

/// Defines trait methods that are one intrinsic expression each.
#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
macro_rules! intrinsics {
    ($(fn $name:ident$(<const $constant:ident: usize>)?($($arguments:tt)*) $(-> $result:ty)? { $body:expr })*) => {$(
        #[inline(always)]
        fn $name$(<const $constant: usize>)?($($arguments)*) $(-> $result)? {
            // SAFETY: the CPU has the features (see the top of this file). Each load spans exactly an
            // array of its width, and each transmute is from vectors to integers of the same total size.
            unsafe { $body }
        }
    )*};
}
#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
use intrinsics;
