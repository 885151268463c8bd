//! From options to a plan. Whatever would do nothing, or contradicts itself, is refused here.

use std::path::PathBuf;

use sudoku_audit_core::{Geometry, Kernel, Solver};

use super::{Checks, EngineOptions, InputOptions, Options, OutputOptions, Policy};
use crate::choices::Match;
use crate::ignored::Ignored;
use crate::plan::{
    Asked, CheckPlan, Hints, InputPlan, Limits, Machine, MatchPlan, OutputPlan, Percent, Plan,
};
use crate::problem::{Result, bail, problem};
use crate::record::{PerRole, Role, Rules, maps};
use crate::results::code::Code;
use crate::source::{Exclusions, ensure_one_stdin, expand};

impl Options {
    pub(crate) fn plan(&self, paths: &[PathBuf]) -> Result<Plan> {
        ensure_one_stdin(paths.iter().chain(&self.checks.against).chain(&self.input.solutions))?;
        let machine = self.engine.plan();
        let outputs = self.output.plan();
        let mut limits = self.policy.plan();
        // The first run that renews a baseline has none to read.
        limits.baseline.take_if(|path| self.renews_baseline() && !path.exists());
        if limits.history.is_none() && (self.policy.max_shrink.is_some() || limits.accepts_changes) {
            bail!("--max-shrink and --accept-changes compare with earlier runs; add --history FILE");
        }
        self.checks.validate_ratings()?;
        let mut checks = self.checks.plan(machine.kernel);
        if let Some(rating) = &mut checks.rating
            && outputs.has_html_report()
        {
            // The report's histogram needs every puzzle to be rated up to the same ceiling.
            rating.ceiling = rating.ceiling.max(crate::rater::USUAL_CEILING);
            rating.least_ceiling = rating.ceiling;
        }
        let matching = self.checks.match_plan()?;
        if self.checks.max_steps.is_some() && !checks.codes.contains(Code::Undecided) && !outputs.repairs {
            bail!("--max-steps limits the solver, which no check uses; add --solvable or --unique");
        }
        validate_outputs(&outputs, &limits)?;
        let mut inputs = self.input.plan(paths)?;
        for (role, column) in
            [(Role::Rating, &self.checks.rating_column), (Role::Grade, &self.checks.grade_column)]
        {
            inputs.hints.columns[role] = column.clone().map_or(Asked::Nothing, Asked::Column);
        }
        Ok(Plan { name: None, inputs, checks, matching, limits, outputs, machine })
    }

    /// What is read besides the inputs.
    pub(crate) fn paths_read(&self) -> impl Iterator<Item = PathBuf> {
        let references = self.checks.against.iter().flat_map(|pattern| expand(pattern).unwrap_or_default());
        let baseline = self.policy.baseline.clone().filter(|_| !self.renews_baseline());
        references.chain(self.input.solutions.clone()).chain(baseline)
    }

    /// Whether the baseline that is read is also the one to write.
    fn renews_baseline(&self) -> bool {
        let absolute = |path: &PathBuf| path.canonicalize().or_else(|_| std::path::absolute(path)).ok();
        let [read, written] =
            [&self.policy.baseline, &self.output.write_baseline].map(|path| absolute(path.as_ref()?));
        read.is_some() && read == written
    }
}

fn validate_outputs(outputs: &OutputPlan, limits: &Limits) -> Result<()> {
    if outputs.is_in_place {
        if !outputs.repairs {
            bail!("--in-place needs --fix");
        }
        if outputs.clean.is_some() || outputs.rejects.is_some() || limits.fail_fast {
            bail!("--in-place does not combine with --clean, --rejects or --fail-fast");
        }
    } else if outputs.repairs && outputs.clean.is_none() {
        bail!("--fix needs --clean for a repaired copy, or --in-place to repair the inputs themselves");
    }
    if limits.fail_fast
        && let Some((flag, _)) = outputs.data_paths().find(|&(flag, _)| flag != "--findings")
    {
        bail!("--fail-fast does not combine with {flag}, which needs every record");
    }
    Ok(())
}

impl Checks {
    fn match_kind(&self) -> Option<Match> {
        (self.duplicates || !self.against.is_empty()).then(|| self.matching.unwrap_or_default())
    }

    pub(crate) fn solver(&self, kernel: Kernel) -> Solver {
        Solver::new().kernel(kernel).max_steps(self.max_steps.unwrap_or(Solver::DEFAULT_MAX_STEPS))
    }

    pub(crate) fn plan(&self, kernel: Kernel) -> CheckPlan {
        let unique = self.unique || self.minimal || !self.rating_codes().is_empty();
        let by_solution = self.match_kind() == Some(Match::Solution);
        let codes = Code::Malformed.when(true)
            | Code::Conflict.when(true)
            | Code::Incomplete.when(self.complete)
            | Code::Unsolvable.when(self.solvable || unique)
            | Code::MultipleSolutions.when(unique)
            | Code::NotMinimal.when(self.minimal)
            | Code::Undecided.when(self.solvable || unique || by_solution)
            | Code::Duplicate.when(self.duplicates)
            | Code::Overlap.when(!self.against.is_empty())
            | Code::NotCompared.when(by_solution)
            | Code::Asymmetric.when(self.symmetric.is_some())
            | self.rating_codes();
        let solver = self.solver(kernel);
        CheckPlan {
            codes,
            kernel,
            solver,
            rating: self.rating_plan(solver),
            symmetry: self.symmetric,
            needs_forms: self.match_kind().is_some_and(|kind| kind != Match::Exact),
        }
    }

    fn match_plan(&self) -> Result<Option<MatchPlan>> {
        if self.matching.is_some() && self.match_kind().is_none() {
            bail!("--match has nothing to match; add --duplicates or --against");
        }
        if self.allow_partial_reference && self.against.is_empty() {
            bail!("--allow-partial-reference needs --against");
        }
        let reference =
            |named: &PathBuf| Ok((named.clone(), expand(named).map_err(|problem| problem.at("--against"))?));
        let references = self.against.iter().map(reference).collect::<Result<_>>()?;
        Ok(self.match_kind().map(|kind| MatchPlan {
            kind,
            finds_duplicates: self.duplicates,
            references,
            allows_gaps: self.allow_partial_reference,
        }))
    }
}

impl InputOptions {
    pub(crate) fn plan(&self, paths: &[PathBuf]) -> Result<InputPlan> {
        if paths.is_empty() {
            bail!("no input: name a file or a folder, or pipe the data in");
        }
        ensure_one_stdin(paths.iter().chain(&self.solutions))?;
        let exclusions = self.exclusions()?;
        let solutions = self.solutions.clone();
        let hints = self.hints()?;
        if hints.is_any_size && solutions.is_some() {
            bail!("--size any does not combine with --solutions; store each solution beside its puzzle");
        }
        Ok(InputPlan { paths: paths.to_vec(), solutions, exclusions, hints, stdin: None })
    }

    pub(crate) fn exclusions(&self) -> Result<Exclusions> {
        Exclusions::new(&self.exclude, &self.include)
    }

    /// The boxes or the regions that the options give.
    fn shape(&self) -> Result<Option<Geometry>> {
        let (flag, shape) = match (self.boxes, self.regions.as_deref().filter(|&map| map != "none")) {
            (None, None) => return Ok(None),
            (Some(_), Some(_)) => {
                bail!("--regions takes the place of boxes, and does not combine with --box")
            }
            (Some((height, width)), None) => ("--box", Geometry::from_boxes(height, width)),
            (None, Some(map)) => {
                let labels = maps::labels_of_any_size(map.as_bytes());
                ("--regions", Geometry::from_regions(labels.as_deref().unwrap_or(map.as_bytes())))
            }
        };
        shape.map(Some).map_err(|error| problem!("{flag}: {error}"))
    }

    pub(crate) fn hints(&self) -> Result<Hints> {
        let shape = self.shape()?;
        let size_of_shape = shape.as_ref().map(Geometry::size);
        if let Some((size, other)) = self.size.zip(size_of_shape)
            && size != other
        {
            bail!("--size says {size}, but the boxes or regions are for {other}");
        }
        let asked = |role: Role| {
            let option = match role {
                Role::Puzzle => &self.puzzle_column,
                Role::Solution => &self.solution_column,
                Role::Clues => &self.clues_column,
                Role::Variant => &self.variant_column,
                // `--regions none` turns the column off too.
                Role::Regions if self.regions_column.is_none() && shape.is_none() => &self.regions,
                Role::Regions => &self.regions_column,
                Role::Size => &self.size_column,
                Role::Boxes => &self.box_column,
                Role::Cages => &self.cages_column,
                Role::CageSums => &self.cage_sums_column,
                Role::Rating | Role::Grade | Role::Group => &None,
            };
            Asked::of(option.as_deref())
        };
        let mut ignored = Ignored::new(&self.ignore);
        ignored.variants = asked(Role::Variant) == Asked::Off;
        ignored.regions = self.regions.is_some() || asked(Role::Regions) == Asked::Off;
        ignored.cages = asked(Role::Cages) == Asked::Off;
        Ok(Hints {
            format: self.format,
            columns: PerRole::from_fn(asked),
            id: Asked::of(self.id_column.as_deref()),
            table: self.table.clone(),
            size: if self.any_size { self.size } else { self.size.or(size_of_shape) },
            is_any_size: self.any_size,
            rules: Rules {
                variant: self.variant.unwrap_or_default(),
                shape: shape.clone(),
                ..Rules::default()
            },
            ignored,
            alphabet: self.symbols,
            cage_base: self.cage_base,
            delimiter: self.delimiter,
            header: self.header,
            encoding: self.encoding,
            ..Hints::default()
        })
    }
}

impl Policy {
    fn plan(&self) -> Limits {
        let Policy { allow, min_records, baseline, history, max_shrink, accept_changes, fail_fast, strict } =
            self.clone();
        Limits {
            allow,
            min_records,
            baseline,
            history,
            max_shrink: max_shrink.unwrap_or(Percent::DEFAULT_MAX_SHRINK),
            accepts_changes: accept_changes,
            fail_fast,
            is_strict: strict,
        }
    }
}

impl EngineOptions {
    pub(crate) fn plan(&self) -> Machine {
        let EngineOptions { threads, kernel, mmap, memory, chunk_size } = *self;
        Machine { kernel, may_map: mmap, memory, chunk_bytes: chunk_size, ..Machine::with_threads(threads) }
    }
}

impl OutputOptions {
    pub(crate) fn plan(&self) -> OutputPlan {
        let OutputOptions { findings, report, label, clean, fix, in_place, rejects, write_baseline } =
            self.clone();
        let labels = label.into_iter().map(|label| (label.key, label.value)).collect();
        OutputPlan {
            findings,
            clean,
            rejects,
            repairs: fix,
            is_in_place: in_place,
            baseline: write_baseline,
            reports: report,
            labels,
        }
    }
}
