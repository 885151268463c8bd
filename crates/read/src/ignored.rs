//! What the user has named as not to be checked.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

#[derive(Clone, Debug, Default)]
pub struct Ignored {
    /// Each `--ignore`, and whether some input has had that name. All copies share this.
    names: Arc<[(String, AtomicBool)]>,
    /// Whether `--variant-column none` turns off the rules that an input states in words or flags.
    pub variants: bool,
    /// Whether an option gives the regions, or turns stored ones off.
    pub regions: bool,
    /// Whether `--cages-column none` turns cages off.
    pub cages: bool,
}

impl Ignored {
    pub fn new(names: &[String]) -> Ignored {
        let names = names.iter().map(|name| (name.clone(), AtomicBool::new(false))).collect();
        Ignored { names, ..Ignored::default() }
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.names.iter().map(|(name, _)| name.as_str())
    }

    #[inline]
    pub fn has_names(&self) -> bool {
        !self.names.is_empty()
    }

    /// Whether a name is ignored, in any letter case. `meta` and `text` each cover `meta.text`, and `3` covers the
    /// unnamed `column 3`.
    #[inline]
    pub fn covers(&self, name: &str) -> bool {
        let dotted = |name: &str| format!(".{}.", name.to_lowercase());
        let mut is_covered = false;
        for (ignored, is_met) in self.names.iter() {
            if dotted(name).contains(&dotted(ignored)) || name.strip_prefix("column ") == Some(ignored) {
                is_met.store(true, Relaxed);
                is_covered = true;
            }
        }
        is_covered
    }

    /// Whether this is one of the names, and some input has had it.
    pub fn has_met(&self, name: &str) -> bool {
        self.names.iter().any(|(own, is_met)| own == name && is_met.load(Relaxed))
    }
}
