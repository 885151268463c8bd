//! What `split` is asked for.

use std::str::FromStr;

use crate::choices::Match;
use crate::error::Error;
use crate::options::{EngineOptions, InputOptions, one_of, options};
use crate::problem::{Result, bail};

/// The number of a part fits a byte, and each has an open file.
const MOST_PARTS: usize = 200;

options! {
    /// How to split. Start from the default and set fields.
    pub struct SplitOptions {
        /// The parts and their shares, as in train=80,test=20
        #[arg(long, value_name = "NAME=SHARE,...", value_delimiter = ',', required = true)]
        pub into: Vec<Share>,
        /// Give each part the same mix of ratings, or of the values in this column
        #[arg(long, value_name = "rating|COLUMN")]
        pub stratify: Option<String>,
        /// Another seed gives another split (default 0)
        #[arg(long, value_name = "S")]
        pub seed: Option<u64>,
        /// Which records must stay together (default solution)
        #[arg(long = "match", value_name = "KIND", value_parser = one_of::<Match>())]
        pub matching: Option<Match>,
        /// Give up on a puzzle after so many guesses (default 1000000)
        #[arg(long, value_name = "N")]
        pub max_steps: Option<u64>,
    } and {
        /// How to read the inputs.
        pub input: InputOptions,
        /// How to use the machine.
        pub engine: EngineOptions,
    }
}

/// One part of a split, and how much of the records it should get.
#[derive(Clone, Debug, PartialEq)]
pub struct Share {
    /// The name of its file, without the extension.
    pub name: String,
    /// Its size in proportion to the other parts, so 80 and 20 mean the same as 4 and 1.
    pub weight: f64,
}

impl FromStr for Share {
    type Err = Error;

    fn from_str(text: &str) -> Result<Share, Error> {
        let usage = || Error::usage("give NAME=SHARE for each part, as in train=80,test=20");
        let (name, weight) = text.split_once('=').ok_or_else(usage)?;
        let weight = weight.trim().trim_end_matches('%').parse().map_err(|_| usage())?;
        Ok(Share { name: name.trim().to_owned(), weight })
    }
}

impl SplitOptions {
    pub(super) fn kind(&self) -> Match {
        self.matching.unwrap_or(Match::Solution)
    }

    pub(super) fn stratifies_by_rating(&self) -> bool {
        self.stratify.as_deref() == Some("rating")
    }

    pub(super) fn validate(&self) -> Result<()> {
        if !(2..=MOST_PARTS).contains(&self.into.len()) {
            bail!("--into needs from 2 to {MOST_PARTS} parts, as in train=80,test=20");
        }
        for (nth, Share { name, weight }) in self.into.iter().enumerate() {
            let is_plain = |c: char| c.is_alphanumeric() || "-_".contains(c);
            if name.is_empty() || !name.chars().all(is_plain) {
                bail!("--into: the name of a part may have only letters, digits, - and _");
            } else if !(weight.is_finite() && *weight > 0.0) {
                bail!("--into: the share of {name} must be a number above 0");
            } else if self.into[..nth].iter().any(|other| other.name.to_lowercase() == name.to_lowercase()) {
                bail!("--into: two parts are called {name}");
            }
        }
        if self.max_steps.is_some() && self.kind() != Match::Solution && !self.stratifies_by_rating() {
            bail!("--max-steps limits the solver, which only --match solution and --stratify rating use");
        }
        Ok(())
    }
}
