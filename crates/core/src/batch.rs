//! Many grids in one slice.

use crate::{Grid, GridError, Size, Symbols};

/// A view of grids that lie at even steps in a slice, such as the lines of a file.
///
/// Making one copies and checks nothing.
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
        Batch { bytes, stride, len, size, symbols }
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

    /// One grid, or the reason why its bytes are none.
    ///
    /// # Panics
    ///
    /// If there is no grid at `index`.
    #[inline]
    pub fn grid(&self, index: usize) -> Result<Grid, GridError> {
        Grid::from_bytes(self.cells(index), self.size, self.symbols)
    }

    /// The grids from `first` on, of which there must be one.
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
