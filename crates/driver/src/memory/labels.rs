//! What a caller stores beside each grid.

use crate::record::{Role, cells};

/// A text for each row, where the list is not empty.
#[derive(Default)]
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
