//! What to do: the options, validated once. The command, Rust and Python all arrive here.

mod limits;
mod outputs;
mod rating;

use std::path::PathBuf;
use std::sync::{Arc, LazyLock};

use sudoku_audit_core::{Kernel, Solver};

pub use self::limits::{Allowance, Percent};
pub(crate) use self::limits::{Amount, Limits};
pub use self::outputs::{Label, Report};
pub(crate) use self::outputs::{
    OutputPlan, ReportKind, ensure_folder, is_stdout, is_step_summary, names_folder,
};
pub use self::rating::Grade;
pub(crate) use self::rating::{RatingPlan, TENTHS_TOLERANCE};
use crate::choices::{Match, Symmetry};
use crate::infer::names;
use crate::record::Role;
use crate::results::code::Codes;
use crate::source::Exclusions;
pub(crate) use sudoku_audit_read::hints::{Asked, Force, Hints};

/// The audit of one data set. All those of one run have the same outputs and the same machine.
pub(crate) struct Plan {
    /// The data set's name, if it has one.
    pub name: Option<String>,
    pub inputs: InputPlan,
    pub checks: CheckPlan,
    pub matching: Option<MatchPlan>,
    pub limits: Limits,
    pub outputs: OutputPlan,
    pub machine: Machine,
}

pub(crate) struct InputPlan {
    pub paths: Vec<PathBuf>,
    /// A second input, whose grids are the solutions of the first.
    pub solutions: Option<PathBuf>,
    pub exclusions: Exclusions,
    pub hints: Hints,
    /// What stands in for standard input.
    pub stdin: Option<Arc<[u8]>>,
}

/// Asks the reader for the column that records are grouped by, and returns the role that it gets. A column of
/// variants or regions keeps that role, so that its rules still apply.
pub(crate) fn bind_group(flag: &'static str, column: &str, hints: &mut Hints) -> Role {
    let holds = |&role: &Role| match &hints.columns[role] {
        Asked::Nothing => {
            names::tag(column) == Some(role) && (role == Role::Variant || names::is_surely_regions(column))
        }
        asked => asked.column().is_some_and(|asked| asked.eq_ignore_ascii_case(column)),
    };
    let role = [Role::Variant, Role::Regions].into_iter().find(holds).unwrap_or(Role::Group);
    hints.columns[role] = Asked::Column(column.to_owned());
    hints.group_flag = flag;
    // The column may be that of the clue counts, which no caller checks.
    hints.columns[Role::Clues] = Asked::Off;
    role
}

#[derive(Clone)]
pub(crate) struct CheckPlan {
    /// The codes that any input is checked for. Those about stored values depend on the input.
    pub codes: Codes,
    pub kernel: Kernel,
    pub solver: Solver,
    pub rating: Option<RatingPlan>,
    pub symmetry: Option<Symmetry>,
    /// Whether records are matched up to symmetry.
    pub needs_forms: bool,
}

#[derive(Clone, PartialEq)]
pub(crate) struct MatchPlan {
    pub kind: Match,
    pub finds_duplicates: bool,
    /// Each `--against` as it was given, and the paths that it stands for.
    pub references: Vec<(PathBuf, Vec<PathBuf>)>,
    /// Whether reference records that cannot be compared are left out.
    pub allows_gaps: bool,
}

/// How to use the machine. None of this changes a result.
#[derive(Clone, Copy)]
pub(crate) struct Machine {
    pub kernel: Kernel,
    pub threads: usize,
    pub may_map: bool,
    pub memory: Option<u64>,
    pub chunk_bytes: Option<u64>,
}

/// More threads than this on a core hide no more waiting, and spend their time waking each other.
const MOST_THREADS_FOR_EACH_CORE: usize = 16;

impl Machine {
    /// One thread for each core, unless a number is given.
    pub fn with_threads(threads: Option<usize>) -> Machine {
        // Asking reads several files of the system.
        static CORES: LazyLock<usize> =
            LazyLock::new(|| std::thread::available_parallelism().map_or(1, usize::from));
        let cores = *CORES;
        Machine {
            kernel: Kernel::best(),
            threads: threads.unwrap_or(cores).clamp(1, cores * MOST_THREADS_FOR_EACH_CORE),
            may_map: false,
            memory: None,
            chunk_bytes: None,
        }
    }
}
