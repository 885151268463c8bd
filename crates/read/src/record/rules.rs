//! The rules that records have: those of the options, and any variant, regions or cages that each stores.
//!
//! Readers check every grid under the classic rules, since that also proves its characters. This amends their
//! verdicts, and gives the batch the rules that the solver then follows.

use sudoku_audit_core::{Cages, Geometry, GeometryError, Kernel, Size, Variant, Verdict};

use super::cages::CageFault;
use super::records::{Faults, Field, Records, Solutions};
use super::schema::{Presence, Role, Schema};
use super::{cells, maps, shape};
use crate::problem::{Result, bail};
use crate::stated::{Context, Stated, Statement};
use crate::words::{joined, quoted};

/// What holds for every record of an input.
#[derive(Clone, Debug, Default)]
pub struct Rules {
    /// The variant of every record. One that a record stores is added to it.
    pub variant: Variant,
    /// The boxes or the regions of the grids of its size, unless a record has its own.
    pub shape: Option<Geometry>,
    /// What the open input states for all its records. Its variant is part of `variant` too.
    pub stated: Stated,
}

fn needs_regions(size: Size) -> bool {
    size.box_height() == 1
}

impl Rules {
    /// These rules, and what an input states for all its records.
    pub fn with(&self, stated: Stated) -> Rules {
        Rules { variant: self.variant | stated.variant(), stated, ..self.clone() }
    }

    /// The geometry of the grids of a size that store no rules of their own, less the variant.
    fn plain(&self, size: Size) -> Geometry {
        self.shape.clone().filter(|shape| shape.size() == size).unwrap_or_else(|| Geometry::new(size))
    }

    /// The geometry of every record of an input, unless they may differ.
    pub fn shared(&self, schema: &Schema) -> Option<Geometry> {
        let varies = schema.is_any_size
            || schema.stores(Role::Variant)
            || schema.stores(Role::Regions)
            || schema.stores(Role::Boxes)
            || schema.stores(Role::Cages)
            || schema.unchecked.iter().any(|column| column.states_rules);
        self.plain(schema.spelling.size).with_variant(self.variant).ok().filter(|_| !varies)
    }

    /// Refuses an input of which no record could have rules.
    pub fn ensure_possible(&self, schema: &Schema) -> Result<()> {
        let size = schema.spelling.size;
        if !schema.is_any_size && !self.variant.fits(size) {
            bail!("{}", GeometryError::Windows(size));
        }
        if self.variant.killer && schema.binding(Role::Cages).is_none_or(|cages| !cages.is_certain()) {
            bail!(
                "--variant killer needs cages, and the first records have none; --cages-column names their field"
            );
        }
        if self.variant.disjoint_groups && self.plain(size).boxes().is_none() {
            bail!("{}", GeometryError::Groups);
        }
        if self.shared(schema).is_some_and(|geometry| geometry.boxes().is_some()) && needs_regions(size) {
            bail!("a {size} grid has no boxes; --regions or --regions-column gives its regions");
        }
        Ok(())
    }

    /// The variant of a record, or why it has no rules.
    fn variant_of(&self, records: &Records<'_>, index: usize, plain: &Geometry) -> Result<Variant, String> {
        let (size, name) = (plain.size(), records.text(Role::Variant, index));
        if let Some(fault) = fault_of_shape(records, index) {
            return Err(fault);
        }
        let stated = match records.stated {
            Some(_) => records.stated(index),
            None if cells::is_null(name) => Stated::NOTHING,
            None => match Statement::of_words(name, Context::Rules).stated {
                // No reader has reported these rules, so the record must not pass.
                stated if stated.is_unchecked() => {
                    return Err(format!(
                        "the variant {} is unknown, so its rules cannot be checked",
                        quoted(name)
                    ));
                }
                stated => stated,
            },
        };
        let has_regions = plain.boxes().is_none() || !cells::is_null(records.text(Role::Regions, index));
        match self.variant | stated.variant() {
            _ if stated.has(Stated::JIGSAW) && !stated.is_unchecked() && !has_regions => {
                Err("the puzzle is a jigsaw, but it has no region map".to_owned())
            }
            _ if needs_regions(size) && !has_regions => Err(format!(
                "a {size} grid has no boxes, so it needs regions, but this record has no region map"
            )),
            variant if !variant.fits(size) => Err(GeometryError::Windows(size).to_string()),
            variant => Ok(variant),
        }
    }

    /// The cages of a record that has this variant. If most records have cages, a record may lack them only if it
    /// names its variant.
    #[inline]
    fn cages_of(records: &Records<'_>, index: usize, variant: Variant) -> Result<Cages, CageFault> {
        let schema = records.schema;
        let [text, sums] = [Role::Cages, Role::CageSums].map(|role| records.text(role, index));
        let sums = (schema.stores(Role::CageSums) || !sums.is_empty()).then_some(sums);
        let cages = schema.cages.read(text, sums, schema.spelling.size)?;
        let is_unnamed =
            || records.stated(index) == Stated::NOTHING && cells::is_null(records.text(Role::Variant, index));
        match schema.presence(Role::Cages) {
            _ if !cages.is_empty() => Ok(cages),
            _ if variant.killer => Err(CageFault::Missing),
            Some(Presence::Required) if is_unnamed() => Err(CageFault::MissingAmongKillers),
            _ => Ok(cages),
        }
    }

    /// Lends the records under their rules.
    #[inline]
    pub fn apply<T>(&self, kernel: Kernel, records: &Records<'_>, take: impl FnOnce(&Records<'_>) -> T) -> T {
        let is_classic = self.variant == Variant::CLASSIC
            && self.shape.is_none()
            && !needs_regions(records.schema.spelling.size);
        let records = &Records { stated_for_all: self.stated, ..records.clone() };
        let has_variants = match records.stated {
            Some(_) => records.all_stated().has(Stated::VARIANTS | Stated::JIGSAW),
            None => records.has(Role::Variant),
        };
        let has_shapes = records.schema.stores(Role::Size) || records.has(Role::Boxes);
        let has_cages = records.has(Role::Cages) || records.schema.stores(Role::Cages);
        if is_classic && !has_variants && !has_cages && !records.has(Role::Regions) && !has_shapes {
            return take(records);
        }
        let plain = self.plain(records.schema.spelling.size);
        let indices = 0..records.len();
        let is_misshapen =
            has_shapes && indices.clone().any(|index| fault_of_shape(records, index).is_some());
        let has_own_map = |index| {
            !cells::is_null(records.text(Role::Regions, index)) || own_boxes(records, index, &plain).is_some()
        };
        let gathered;
        let maps = match records.packed_texts(Role::Regions, plain.size().cells()) {
            None if (has_shapes || records.has(Role::Regions)) && indices.clone().any(has_own_map) => {
                gathered = gather_maps(records, &plain);
                Some(&gathered[..])
            }
            packed => packed,
        };
        let may_differ = has_variants
            || has_cages
            || is_misshapen
            || needs_regions(plain.size())
            || !self.variant.fits(plain.size());
        let mut variants: Vec<_> = indices
            .filter(|_| may_differ)
            .map(|index| self.variant_of(records, index, &plain).ok())
            .collect();
        let mut cages = Vec::with_capacity(if has_cages { records.len() } else { 0 });
        for (index, variant) in variants.iter_mut().enumerate().filter(|_| has_cages) {
            let own = Rules::cages_of(records, index, variant.unwrap_or_default());
            *variant = variant.filter(|_| own.is_ok());
            cages.push(own.unwrap_or_else(|_| Cages::new(plain.size())));
        }
        let geometry = plain.clone().with_variant(self.variant).unwrap_or(plain);

        let grids = records.puzzles.grids.with_geometry(&geometry);
        let grids = if may_differ { grids.with_variants(&variants) } else { grids };
        let grids = maps.map_or(grids, |maps| grids.with_regions(maps));
        let grids = if cages.iter().all(Cages::is_empty) { grids } else { grids.with_cages(&cages) };
        let amended = |field: Field<'_>| {
            let mut verdicts: Vec<Verdict> = field.verdicts.to_vec();
            kernel.amend(field.grids.with_rules_of(grids), &mut verdicts);
            verdicts
        };
        let verdicts = amended(records.puzzles);
        let of_solutions = records.solutions.map(|stored| amended(stored.field));
        let solutions =
            records.solutions.zip(of_solutions.as_deref()).map(|(Solutions { field, kept }, verdicts)| {
                Solutions {
                    field: Field { grids: field.grids.with_rules_of(grids), verdicts, ..field },
                    kept,
                }
            });
        let puzzles = Field { grids, verdicts: &verdicts, ..records.puzzles };
        take(&Records { puzzles, solutions, rules: Some(self), ..records.clone() })
    }
}

impl Faults for Rules {
    fn fault(&self, records: &Records<'_>, index: usize) -> String {
        let (size, map) = (records.schema.spelling.size, records.text(Role::Regions, index));
        let of_map = || match maps::labels(map, size) {
            labels if labels.len() == size.cells() => {
                Geometry::from_regions(&labels).err().map(|error| error.to_string())
            }
            labels => {
                Some(format!("the region map should have {} cells, and has {}", size.cells(), labels.len()))
            }
        };
        let fault = self.variant_of(records, index, &self.plain(size)).err();
        let fault = fault.or_else(|| if cells::is_null(map) { None } else { of_map() });
        fault.unwrap_or_else(|| GeometryError::Groups.to_string())
    }

    fn cage_fault(&self, records: &Records<'_>, index: usize) -> Option<CageFault> {
        let variant = self.variant_of(records, index, &self.plain(records.schema.spelling.size)).ok()?;
        Rules::cages_of(records, index, variant).err()
    }
}

/// Why the size or the box shape that a record stores does not fit its grid.
fn fault_of_shape(records: &Records<'_>, index: usize) -> Option<String> {
    let size = records.schema.spelling.size;
    // Without its size, a 9×9 grid that was cut could pass for a smaller one.
    let needs_size = size != Size::Nine && records.schema.is_any_size && records.schema.stores(Role::Size);
    if needs_size && cells::is_null(records.text(Role::Size, index)) {
        return Some(format!("the grid is {size}, but its stored size is missing"));
    }
    [(Role::Size, "size"), (Role::Boxes, "box shape")].into_iter().find_map(|(role, what)| {
        let text = records.text(role, index);
        let is_wrong = !cells::is_null(text) && !shape::fits(role, text, size);
        is_wrong.then(|| format!("the stored {what} is {}, but the grid is {size}", quoted(text)))
    })
}

/// The boxes that a record stores, unless they are the plain ones.
fn own_boxes(records: &Records<'_>, index: usize, plain: &Geometry) -> Option<Geometry> {
    shape::boxes(records.text(Role::Boxes, index), plain.size())
        .filter(|own| plain.boxes().is_some_and(|boxes| own.boxes() != Some(boxes)))
}

/// A map for each record. A record without one gets the `plain` one. A map of the wrong length becomes all
/// zeros, which the kernel calls malformed.
fn gather_maps(records: &Records<'_>, plain: &Geometry) -> Vec<u8> {
    let (size, mut all) = (plain.size(), Vec::new());
    for index in 0..records.len() {
        let text = records.text(Role::Regions, index);
        match maps::labels(text, size) {
            _ if cells::is_null(text) => {
                all.extend_from_slice(own_boxes(records, index, plain).as_ref().unwrap_or(plain).regions())
            }
            labels if labels.len() == size.cells() => all.extend(labels),
            _ => all.resize(all.len() + size.cells(), 0),
        }
    }
    all
}

/// The rules in words, or nothing for the classic ones.
pub fn describe(geometry: &Geometry) -> String {
    let size = geometry.size();
    let shape = match geometry.boxes() {
        None => Some("jigsaw".to_owned()),
        Some((height, width)) => (height != size.box_height()).then(|| format!("boxes of {height}×{width}")),
    };
    let variant = Some(geometry.variant()).filter(|&variant| variant != Variant::CLASSIC);
    joined(shape.into_iter().chain(variant.map(|variant| format!("variant {variant}"))), ", ")
}
