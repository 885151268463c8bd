//! What a job reads, and so must not write.

use std::io;
use std::path::{Path, PathBuf};

use same_file::Handle;

use super::destination::{is_descriptor, resolve};
use crate::options::InputOptions;
use crate::plan::{is_stdout, names_folder};
use crate::problem::{Problem, ProblemKind, Result, bail};
use crate::repository::is_own_output;
use crate::source::{Exclusions, Sources, ensure_no_open_database, is_stdin, is_work_tree};

/// What messages call the output of `infer`.
pub(crate) const CONFIGURATION: &str = "the configuration";

pub(crate) struct Footprint {
    inputs: Vec<PathBuf>,
    exclusions: Exclusions,
}

struct Output<'a> {
    flag: &'static str,
    path: &'a Path,
    /// The file that is there now.
    identity: Option<Identity>,
    /// Where the new one will be.
    target: Option<PathBuf>,
}

impl<'a> Output<'a> {
    fn new((flag, path): (&'static str, &'a Path)) -> Output<'a> {
        let target = resolve(path).or_else(|_| path.canonicalize()).ok().filter(|_| !is_descriptor(path));
        Output { flag, path, identity: identity(path, Handle::stdout), target }
    }

    /// Such a report may lie in a folder of inputs. It has no grids, so the next audit skips it.
    fn is_markdown_report(&self) -> bool {
        self.flag == "--report" && self.path.extension().is_some_and(|ending| ending == "md")
    }

    /// An output without records may lie in a work tree, since the next audit recognises it by its content.
    fn has_records(&self) -> bool {
        !["--report", "--findings", "--write-baseline", "--history", CONFIGURATION].contains(&self.flag)
    }

    /// Whether this output is a folder that contains `path`.
    fn holds(&self, path: &Path) -> bool {
        names_folder(self.path) && self.target.as_ref().is_some_and(|folder| path.starts_with(folder))
    }

    fn ensure_differs(&self, other: &Output<'_>) -> Result<()> {
        let flags = format!("{} and {}", other.flag, self.flag);
        if is_stdout(self.path) && is_stdout(other.path) {
            bail!("{flags} would both write to standard output");
        }
        let has_same_target =
            self.target.is_some() && self.target == other.target && self.path != Path::new("/dev/null");
        if has_same_target || (self.identity.is_some() && self.identity == other.identity) {
            bail!("{}: {flags} would write the same file", self.path.display());
        }
        for (inner, outer) in [(self, other), (other, self)] {
            if outer.holds(inner.target.as_deref().unwrap_or(&std::path::absolute(inner.path)?)) {
                bail!(
                    "{}: {} would write into the folder that {} replaces",
                    inner.path.display(),
                    inner.flag,
                    outer.flag
                );
            }
        }
        Ok(())
    }
}

impl Footprint {
    /// A bad glob among the options is ignored here, since planning reports it.
    pub fn new(inputs: Vec<PathBuf>, options: &InputOptions) -> Footprint {
        Footprint { inputs, exclusions: options.exclusions().unwrap_or_default() }
    }

    /// Refuses an input that is a SQLite database which the caller's process has open. Call this before any is opened.
    pub fn ensure_no_open_database(&self) -> Result<()> {
        ensure_no_open_database(&self.inputs, &self.exclusions)
    }

    /// Refuses an output that is also an input or another output. Each comes with its option's name.
    pub fn ensure_harmless<'a>(
        &self,
        outputs: impl IntoIterator<Item = (&'static str, &'a Path)>,
    ) -> Result<()> {
        let outputs: Vec<Output<'_>> = outputs.into_iter().map(Output::new).collect();
        let check = || {
            for (nth, output) in outputs.iter().enumerate() {
                outputs[..nth].iter().try_for_each(|earlier| output.ensure_differs(earlier))?;
                self.ensure_outside_inputs(output)?;
            }
            self.ensure_no_input_among(&outputs)
        };
        check().map_err(|problem| Problem::new(ProblemKind::Clash, problem.to_string()))
    }

    /// Whether a report may be written although some output is refused.
    pub fn is_harmless_report<'a>(
        &self,
        report: &Path,
        mut others: impl Iterator<Item = (&'static str, &'a Path)>,
    ) -> bool {
        let this = Output::new(("--report", report));
        !is_stdout(report)
            && self.ensure_harmless([("--report", report)]).is_ok()
            && others.all(|other| this.ensure_differs(&Output::new(other)).is_ok())
    }

    fn ensure_outside_inputs(&self, output @ Output { flag, path, target, .. }: &Output<'_>) -> Result<()> {
        let Some(target) = target else { return Ok(()) };
        let inputs = self.inputs.iter().filter(|input| !is_stdin(input));
        let resolved = inputs.filter_map(|input| resolve(input).or_else(|_| input.canonicalize()).ok());
        for input in resolved {
            let Ok(inside) = target.strip_prefix(&input) else { continue };
            let is_recognised =
                output.is_markdown_report() || (is_work_tree(&input) && !output.has_records());
            if inside.as_os_str().is_empty() {
                bail!("{}: {flag} would overwrite an input", path.display());
            } else if !self.exclusions.skips_file(inside) && !is_recognised {
                bail!(
                    "{}: {flag} would write into a folder that is an input; move it, or --exclude it",
                    path.display()
                );
            }
        }
        Ok(())
    }

    /// Finds what paths do not show: hard links, and standard input from a file.
    fn ensure_no_input_among(&self, outputs: &[Output<'_>]) -> Result<()> {
        if outputs.iter().all(|output| output.identity.is_none() && !names_folder(output.path)) {
            return Ok(());
        }
        let watch = Default::default();
        let sources = Sources::new(&self.inputs, &self.exclusions, false, false, &watch);
        for (input, _) in sources.files() {
            let handle = identity(input, Handle::stdin);
            let canonical = input.canonicalize().unwrap_or_default();
            // The input may be a link, which lies in another folder than its target.
            let folder = match input.parent() {
                Some(folder) if !is_stdin(input) => Path::new(".").join(folder).canonicalize().ok(),
                _ => None,
            };
            let holds_input = |output: &&Output<'_>| {
                output.holds(&canonical) || folder.as_ref().is_some_and(|folder| output.holds(folder))
            };
            if let Some(output) = outputs.iter().find(holds_input) {
                bail!("{}: {} would replace the folder that holds this input", input.display(), output.flag);
            }
            let is_in_work_tree = || {
                self.inputs.iter().any(|root| root != input && input.starts_with(root) && is_work_tree(root))
            };
            let is_earlier_report = |output: &Output<'_>| {
                output.target.as_ref() == Some(&canonical)
                    && (output.is_markdown_report()
                        || (!output.has_records() && is_in_work_tree() && is_own_output(input)))
            };
            let is_input = |output: &Output<'_>| output.identity.is_some() && output.identity == handle;
            if let Some(output) = outputs.iter().find(|output| is_input(output) && !is_earlier_report(output))
            {
                bail!("{}: {} would overwrite an input", input.display(), output.flag);
            }
        }
        Ok(())
    }
}

#[cfg(unix)]
type Identity = (u64, u64);
#[cfg(not(unix))]
type Identity = Handle;

/// The identity of a regular file, whatever links lead to it. The file is not opened, since closing it again would drop
/// the locks that this process has on it.
#[cfg(unix)]
fn identity(path: &Path, standard: fn() -> io::Result<Handle>) -> Option<Identity> {
    use std::os::unix::fs::MetadataExt;

    let metadata = if is_stdin(path) { standard().ok()?.as_file().metadata() } else { path.metadata() };
    metadata.ok().filter(|metadata| metadata.is_file()).map(|metadata| (metadata.dev(), metadata.ino()))
}

#[cfg(not(unix))]
fn identity(path: &Path, standard: fn() -> io::Result<Handle>) -> Option<Identity> {
    let handle = if is_stdin(path) {
        standard().ok()?
    } else {
        path.is_file().then(|| Handle::from_path(path).ok())??
    };
    handle.as_file().metadata().ok()?.is_file().then_some(handle)
}
