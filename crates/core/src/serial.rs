//! Serde for the types that keep an invariant. Each is read back through its constructor.

use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::{Geometry, Grid, Rating, Size, Variant};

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
}

/// As its `regions` and its `variant`.
impl Serialize for Geometry {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Stored { regions: self.regions().to_vec(), variant: self.variant() }.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Geometry {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Geometry, D::Error> {
        let Stored { regions, variant } = Stored::deserialize(deserializer)?;
        // At a prime size the classic boxes are the rows, which `from_regions` would take for a jigsaw.
        let classic =
            Size::from_cells(regions.len()).map(Geometry::new).filter(|classic| classic.regions() == regions);
        let plain = classic.map_or_else(|| Geometry::from_regions(&regions), Ok);
        plain.and_then(|plain| plain.with_variant(variant)).map_err(D::Error::custom)
    }
}
