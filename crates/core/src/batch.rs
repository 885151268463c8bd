//! Many grids in one slice.

use crate::{Cages, Geometry, Grid, GridError, Size, Symbols, Variant};

/// A view of grids that lie at even steps in a slice, such as the lines of a file.
///
/// Making one copies and checks nothing. Its grids have the classic rules, unless it is given others.
///
/// ```
/// use sudoku_audit_core::{Batch, Size, Symbols};
///
/// let lines = b"1234341221434321\n12..34..........\n";
/// let batch = Batch::strided(lines, 17, Size::Four, Symbols::Digits);
/// assert_eq!(batch.len(), 2);
/// assert_eq!(batch.grid(1).unwrap().clues(), 4);
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Batch<'a> {
    bytes: &'a [u8],
    stride: usize,
    len: usize,
    size: Size,
    symbols: Symbols,
    /// The rules that all grids share, unless they are the classic ones.
    pub(crate) geometry: Option<&'a Geometry>,
    /// A variant for each grid, in place of the geometry's.
    pub(crate) variants: Option<&'a [Option<Variant>]>,
    /// A map of regions for each grid, in place of the geometry's.
    pub(crate) maps: Option<&'a [u8]>,
    /// The cages of each grid, in place of the geometry's.
    pub(crate) own_cages: Option<&'a [Cages]>,
}

impl<'a> Batch<'a> {
    /// Grids with nothing between them.
    ///
    /// # Panics
    ///
    /// If `bytes` ends in the middle of a grid.
    pub fn packed(bytes: &'a [u8], size: Size, symbols: Symbols) -> Batch<'a> {
        assert!(bytes.len().is_multiple_of(size.cells()), "the bytes end in the middle of a grid");
        Batch::strided(bytes, size.cells(), size, symbols)
    }

    /// Every whole grid that starts at a multiple of `stride`. The bytes between them are ignored.
    ///
    /// # Panics
    ///
    /// If `stride` is less than the cells of a grid.
    #[inline]
    pub fn strided(bytes: &'a [u8], stride: usize, size: Size, symbols: Symbols) -> Batch<'a> {
        assert!(stride >= size.cells(), "the stride is shorter than a grid");
        let len = bytes.len().checked_sub(size.cells()).map_or(0, |last| last / stride + 1);
        Batch {
            bytes,
            stride,
            len,
            size,
            symbols,
            geometry: None,
            variants: None,
            maps: None,
            own_cages: None,
        }
    }

    /// Gives every grid these rules.
    ///
    /// # Panics
    ///
    /// If the geometry has another size.
    pub fn with_geometry(self, geometry: &'a Geometry) -> Batch<'a> {
        assert_eq!(geometry.size(), self.size, "a geometry of the batch's size");
        Batch { geometry: (!geometry.is_classic()).then_some(geometry), ..self }
    }

    /// Gives each grid a variant of its own. A grid counts as malformed if its variant is `None` or does not
    /// [fit](Variant::fits) its size.
    ///
    /// # Panics
    ///
    /// If there is not exactly one for each grid.
    pub fn with_variants(self, variants: &'a [Option<Variant>]) -> Batch<'a> {
        assert_eq!(variants.len(), self.len, "one variant for each grid");
        Batch { variants: Some(variants), ..self }
    }

    /// Gives each grid [regions](Geometry::from_regions) of its own, from maps with nothing between them. A grid
    /// counts as malformed if one of its regions has the wrong size.
    ///
    /// # Panics
    ///
    /// If there is not exactly one map for each grid.
    pub fn with_regions(self, maps: &'a [u8]) -> Batch<'a> {
        assert_eq!(maps.len(), self.len * self.size.cells(), "one map for each grid");
        Batch { maps: Some(maps), ..self }
    }

    /// Gives each grid cages of its own. They may be empty.
    ///
    /// # Panics
    ///
    /// If there is not exactly one entry for each grid, or one is for another size.
    pub fn with_cages(self, cages: &'a [Cages]) -> Batch<'a> {
        assert_eq!(cages.len(), self.len, "cages for each grid");
        assert!(cages.iter().all(|cages| cages.size() == self.size), "cages of the batch's size");
        Batch { own_cages: Some(cages), ..self }
    }

    /// Gives each grid the rules that the grid at the same index has in another batch.
    ///
    /// # Panics
    ///
    /// If the two differ in length or in size.
    pub fn with_rules_of(self, other: Batch<'a>) -> Batch<'a> {
        assert_eq!((self.len, self.size), (other.len, other.size), "batches of one length and size");
        Batch { bytes: self.bytes, stride: self.stride, symbols: self.symbols, ..other }
    }

    /// Whether it has been given no other rules.
    #[inline]
    pub fn is_classic(&self) -> bool {
        self.geometry.is_none() && !self.has_own_rules()
    }

    /// Whether its grids may differ in their rules.
    #[inline]
    pub(crate) fn has_own_rules(&self) -> bool {
        self.variants.is_some() || self.maps.is_some() || self.own_cages.is_some()
    }

    /// Whether some grid may have a rule that the vector kernels do not know.
    pub(crate) fn may_have_scalar_only_rules(&self) -> bool {
        let variants = self.variants.into_iter().flatten().flatten().copied();
        self.own_cages.is_some()
            || variants.chain(self.geometry.map(Geometry::variant)).any(Variant::has_scalar_only_rules)
    }

    /// The cages of one grid, if it has any.
    ///
    /// # Panics
    ///
    /// If there is no grid at `index`.
    #[inline]
    pub fn cages(&self, index: usize) -> Option<&'a Cages> {
        assert!(index < self.len, "no grid at this index");
        match self.own_cages {
            Some(all) => (!all[index].is_empty()).then_some(&all[index]),
            None => self.geometry?.cages(),
        }
    }

    /// The rules of one grid, unless they make it malformed.
    ///
    /// # Panics
    ///
    /// If there is no grid at `index`.
    pub fn geometry(&self, index: usize) -> Option<Geometry> {
        assert!(index < self.len, "no grid at this index");
        let plain = match self.map(index) {
            Some(map) => Geometry::from_regions(map).ok()?,
            None => self.geometry.map_or_else(|| Geometry::new(self.size), Geometry::without_cages),
        };
        let geometry = plain.with_variant(self.variant(index)?).ok()?;
        match self.cages(index) {
            Some(cages) => Some(geometry.with_cages(cages.clone())),
            None => Some(geometry),
        }
    }

    #[inline]
    pub(crate) fn variant(&self, index: usize) -> Option<Variant> {
        match self.variants {
            Some(variants) => variants[index].filter(|variant| variant.fits(self.size)),
            None => Some(self.geometry.map(Geometry::variant).unwrap_or_default()),
        }
    }

    #[inline]
    pub(crate) fn map(&self, index: usize) -> Option<&'a [u8]> {
        self.maps.map(|maps| &maps[index * self.size.cells()..][..self.size.cells()])
    }

    /// Whether the usual boxes are houses of every grid.
    #[inline]
    pub(crate) fn has_usual_boxes(&self) -> bool {
        self.maps.is_none() && self.geometry.is_none_or(Geometry::has_usual_boxes)
    }

    /// The first `count` grids, or all if there are fewer.
    #[inline]
    pub fn take(self, count: usize) -> Batch<'a> {
        Batch { len: self.len.min(count), ..self }
    }

    /// The number of grids.
    #[inline]
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether there is no grid.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// The size of every grid.
    #[inline]
    pub fn size(&self) -> Size {
        self.size
    }

    /// The alphabet of every grid.
    #[inline]
    pub fn symbols(&self) -> Symbols {
        self.symbols
    }

    /// The bytes of one grid.
    ///
    /// # Panics
    ///
    /// If there is no grid at `index`.
    #[inline]
    pub fn cells(&self, index: usize) -> &'a [u8] {
        assert!(index < self.len, "no grid at this index");
        &self.bytes[index * self.stride..][..self.size.cells()]
    }

    /// One grid, or the reason why its bytes are not a grid.
    ///
    /// # Panics
    ///
    /// If there is no grid at `index`.
    #[inline]
    pub fn grid(&self, index: usize) -> Result<Grid, GridError> {
        Grid::from_bytes(self.cells(index), self.size, self.symbols)
    }

    /// The grids from `first` on, of which there must be at least one. Their variants and maps are not moved
    /// along, so the result is only for a kernel that checks the classic rules.
    #[inline]
    pub(crate) fn starting_at(self, first: usize) -> Batch<'a> {
        Batch { bytes: &self.bytes[first * self.stride..], len: self.len - first, ..self }
    }

    #[inline]
    pub(crate) fn byte_after(&self, index: usize) -> Option<u8> {
        self.bytes.get(index * self.stride + self.size.cells()).copied()
    }

    #[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
    #[inline(always)]
    pub(crate) fn stride(&self) -> usize {
        self.stride
    }

    #[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
    #[inline(always)]
    pub(crate) fn bytes(&self) -> &'a [u8] {
        self.bytes
    }

    /// The bytes of one grid, in a type from which kernels can load without further checks.
    #[inline(always)]
    pub(crate) fn array<const CELLS: usize>(&self, index: usize) -> &'a [u8; CELLS] {
        self.bytes[index * self.stride..].first_chunk().expect("a batch holds whole grids")
    }
}

/// Builds a new batch of grids, each of which takes its rules from some grid of an old one.
pub(crate) struct BatchBuilder<'a> {
    whole: Batch<'a>,
    values: Vec<u8>,
    variants: Vec<Option<Variant>>,
    maps: Vec<u8>,
    cages: Vec<Cages>,
}

impl<'a> BatchBuilder<'a> {
    pub fn of(whole: Batch<'a>) -> BatchBuilder<'a> {
        BatchBuilder { whole, values: Vec::new(), variants: Vec::new(), maps: Vec::new(), cages: Vec::new() }
    }

    /// Adds a grid with the rules of the old batch's grid at `index`. Returns the copy, which may still be changed.
    pub fn push(&mut self, index: usize, values: &[u8]) -> &mut [u8] {
        self.variants.extend(self.whole.variants.map(|variants| variants[index]));
        self.maps.extend_from_slice(self.whole.map(index).unwrap_or_default());
        self.cages.extend(self.whole.own_cages.map(|all| all[index].clone()));
        let start = self.values.len();
        self.values.extend_from_slice(values);
        &mut self.values[start..]
    }

    pub fn batch(&self) -> Batch<'_> {
        let Batch { geometry, variants, maps, size, .. } = self.whole;
        let variants = variants.and(Some(&self.variants[..]));
        let maps = maps.and(Some(&self.maps[..]));
        let own_cages = self.whole.own_cages.and(Some(&self.cages[..]));
        Batch { geometry, variants, maps, own_cages, ..Batch::packed(&self.values, size, Symbols::Values) }
    }
}
