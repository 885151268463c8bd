//! A group of inputs that are read and checked alike.

use std::path::PathBuf;
use std::sync::Arc;

use crate::layout::Layout;
use crate::options::Options;
use crate::plan::Plan;
use crate::problem::{Problem, Result};
use crate::words::quoted;

#[derive(Clone)]
pub(crate) struct Dataset {
    /// Only the data sets of a configuration have one.
    pub name: Option<String>,
    pub inputs: Vec<PathBuf>,
    pub options: Options,
    /// The layout that each input must have. Those of its keys that are options are among the options too.
    pub layout: Option<Layout>,
}

impl Dataset {
    pub fn unnamed(inputs: Vec<PathBuf>, options: Options) -> Dataset {
        Dataset { name: None, inputs, options, layout: None }
    }

    pub(super) fn plan(&self) -> Result<Plan> {
        let mut plan = self.options.plan(&self.inputs).map_err(in_dataset(self.name.as_deref()))?;
        plan.name = self.name.clone();
        plan.inputs.hints.layout = self.layout.clone().map(Arc::new);
        Ok(plan)
    }
}

/// Says which data set a problem is with.
pub(crate) fn in_dataset(name: Option<&str>) -> impl Fn(Problem) -> Problem {
    move |problem| match name {
        Some(name) => problem.at(format_args!("data set {}", quoted(name.as_bytes()))),
        None => problem,
    }
}
