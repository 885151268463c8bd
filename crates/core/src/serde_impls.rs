//! Serde for the types that keep an invariant. Each is read back through its constructor.

use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::{Cage, Cages, Geometry, Grid, Rating, Size, Variant};

macro_rules! as_displayed {
    ($($type:ty),*) => {$(
        /// As it is displayed.
        impl Serialize for $type {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.collect_str(self)
            }
        }

        impl<'de> Deserialize<'de> for $type {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                String::deserialize(deserializer)?.parse().map_err(D::Error::custom)
            }
        }
    )*};
}

as_displayed!(Grid, Rating);

#[derive(Serialize, Deserialize)]
struct Stored {
    regions: Vec<u8>,
    variant: Variant,
    #[serde(default)]
    cages: Vec<Cage>,
}

/// As its `regions`, its `variant` and its `cages`.
impl Serialize for Geometry {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let cages = self.cage_list();
        Stored { regions: self.regions().to_vec(), variant: self.variant(), cages }.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Geometry {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Geometry, D::Error> {
        let Stored { regions, variant, cages: list } = Stored::deserialize(deserializer)?;
        // At a prime size the classic boxes are the rows, which `from_regions` would take for a jigsaw.
        let classic =
            Size::from_cells(regions.len()).map(Geometry::new).filter(|classic| classic.regions() == regions);
        let plain = classic.map_or_else(|| Geometry::from_regions(&regions), Ok);
        let geometry = plain.and_then(|plain| plain.with_variant(variant)).map_err(D::Error::custom)?;
        let mut cages = Cages::new(geometry.size());
        list.iter().try_for_each(|cage| cages.add(cage.sum, &cage.cells)).map_err(D::Error::custom)?;
        Ok(geometry.with_cages(cages))
    }
}
