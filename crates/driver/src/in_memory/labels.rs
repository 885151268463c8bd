//! What a caller stores beside each grid.

use sudoku_audit_core::Size;

use crate::record::cages::{self, CageSpelling};
use crate::record::{Role, cells};

/// Each list is empty, or has a text for every row.
#[derive(Clone, Default)]
pub struct Labels {
    /// The stored ratings.
    pub ratings: Vec<String>,
    /// The stored grades.
    pub grades: Vec<String>,
    /// The names of the variants.
    pub variants: Vec<String>,
    /// The region maps.
    pub regions: Vec<String>,
    /// The lists of cages.
    pub cages: Vec<String>,
}

impl Labels {
    /// The size that a row's cages show, or 9×9 if they show none. `None` for a row without cages.
    pub(super) fn size_of_cages(&self, row: usize) -> Option<Size> {
        let list = self.get(Role::Cages, row).filter(|list| !cages::is_empty(list))?;
        Some(CageSpelling::default().size_of(list).unwrap_or_default())
    }

    pub(super) fn get(&self, role: Role, row: usize) -> Option<&[u8]> {
        let texts = match role {
            Role::Rating => &self.ratings,
            Role::Grade => &self.grades,
            Role::Variant => &self.variants,
            Role::Regions => &self.regions,
            Role::Cages => &self.cages,
            _ => return None,
        };
        texts.get(row).map(|text| cells::trim(text.as_bytes()))
    }
}
