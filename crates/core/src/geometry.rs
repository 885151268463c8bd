//! The rules of a puzzle, and the houses that follow from them.

use std::{error, fmt};

use crate::size::{MAX_CELLS, MAX_SIDE};
use crate::{Cage, Cages, Cell, Size, Unit, Variant};

/// The rules of a puzzle: its size, its boxes or regions, its variant and its cages.
///
/// ```
/// use sudoku_audit_core::{Count, Geometry, Grid, Size, Solver, Variant};
///
/// let diagonal = Geometry::new(Size::Four).with_variant(Variant::X)?;
/// let empty = Grid::empty(Size::Four);
/// assert_eq!(Solver::new().solutions(&empty, &diagonal).count(), 48);
///
/// let jigsaw = Geometry::from_regions(b"aaabacbbccdbcddd")?;
/// let puzzle: Grid = "1...........1...".parse()?;
/// assert_eq!(jigsaw.clashes(&puzzle)[0].to_string(), "1 appears twice in column 1 (r1c1, r4c1)");
/// assert_eq!(Solver::new().count_with(&puzzle, &jigsaw), Count::Exactly(0));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Geometry {
    size: Size,
    variant: Variant,
    /// The rows in a box, or 0 for a jigsaw.
    box_height: u8,
    /// The box or the region of each cell, numbered in reading order.
    regions: [u8; MAX_CELLS],
    /// This is `Some` if and only if `variant.killer` is set.
    cages: Option<Box<Cages>>,
}

/// Why a [`Geometry`] could not be made.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum GeometryError {
    /// A box must have from 4 to 16 cells, and more than one row and column.
    Boxes,
    /// The map has this many cells, which is not the square of a side from 4 to 16.
    Length(usize),
    /// A region has the wrong number of cells.
    Region {
        /// Its first cell.
        start: Cell,
        /// The cells that it has.
        found: usize,
        /// The cells that it should have.
        expected: usize,
    },
    /// A grid of this size has no windows.
    Windows(Size),
    /// A jigsaw has no disjoint groups.
    Groups,
}

impl fmt::Display for GeometryError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            GeometryError::Boxes => {
                f.write_str("a box has from 4 to 16 cells, in at least two rows and columns")
            }
            GeometryError::Length(found) => write!(f, "the region map has {found} cells, which no grid has"),
            GeometryError::Region { start, found, expected } => {
                write!(f, "the region that starts at {start} should have {expected} cells, and has {found}")
            }
            GeometryError::Windows(size) => write!(f, "hyper Sudoku is 4×4, 9×9 or 16×16, and not {size}"),
            GeometryError::Groups => f.write_str("disjoint groups need boxes, and a jigsaw has none"),
        }
    }
}

impl error::Error for GeometryError {}

/// The cells of one house, in reading order.
#[derive(Clone, Copy)]
pub(crate) struct UnitCells {
    pub unit: Unit,
    cells: [u8; MAX_SIDE],
    len: u8,
}

impl UnitCells {
    fn of(unit: Unit, size: Size, cell: impl Fn(usize) -> usize) -> UnitCells {
        let cell = |nth| if nth < size.side() { cell(nth) as u8 } else { 0 };
        UnitCells { unit, cells: std::array::from_fn(cell), len: size.side() as u8 }
    }

    #[inline]
    pub fn cells(&self) -> &[u8] {
        &self.cells[..self.len.into()]
    }
}

impl Geometry {
    /// The classic rules.
    pub fn new(size: Size) -> Geometry {
        Geometry::boxed(size, size.box_height())
    }

    /// The classic rules with boxes of this shape, whose cells give the size.
    pub fn from_boxes(height: usize, width: usize) -> Result<Geometry, GeometryError> {
        match height.checked_mul(width).and_then(Size::from_side) {
            Some(size) if height > 1 && width > 1 => Ok(Geometry::boxed(size, height)),
            _ => Err(GeometryError::Boxes),
        }
    }

    fn boxed(size: Size, height: usize) -> Geometry {
        let side = size.side();
        let mut regions = [0; MAX_CELLS];
        let stacks: [u8; MAX_SIDE] = std::array::from_fn(|column| (column * height) as u8 / side as u8);
        for (row, cells) in regions[..size.cells()].chunks_exact_mut(side).enumerate() {
            let first = (row - row % height) as u8;
            cells.iter_mut().zip(stacks).for_each(|(cell, stack)| *cell = first + stack);
        }
        Geometry { size, variant: Variant::CLASSIC, box_height: height as u8, regions, cages: None }
    }

    /// A jigsaw, from one label for each cell in reading order. Any bytes will do, and regions need not be connected.
    /// Regions that are boxes give the same geometry as [`from_boxes`](Geometry::from_boxes).
    pub fn from_regions(labels: &[u8]) -> Result<Geometry, GeometryError> {
        let size = Size::from_cells(labels.len()).ok_or(GeometryError::Length(labels.len()))?;
        let mut numbers = [u8::MAX; 256];
        let mut counts = [0u16; 256];
        let mut regions = [0; MAX_CELLS];
        let mut used = 0u8;
        for (region, &label) in regions.iter_mut().zip(labels) {
            let number = &mut numbers[usize::from(label)];
            if *number == u8::MAX {
                *number = used;
                used = used.saturating_add(1);
            }
            *region = *number;
            counts[usize::from(label)] += 1;
        }
        let count = |index: usize| usize::from(counts[usize::from(labels[index])]);
        if let Some(index) = (0..labels.len()).find(|&index| count(index) != size.side()) {
            return Err(GeometryError::Region {
                start: size.cell(index),
                found: count(index),
                expected: size.side(),
            });
        }
        let side = size.side();
        let width = regions.iter().take_while(|&&region| region == 0).count();
        // The last cell of the first box rules out nearly every jigsaw.
        let may_be_boxes = side.is_multiple_of(width) && regions[(side / width - 1) * side + width - 1] == 0;
        let boxes = may_be_boxes.then(|| Geometry::from_boxes(side / width, width).ok()).flatten();
        let jigsaw = Geometry { size, variant: Variant::CLASSIC, box_height: 0, regions, cages: None };
        Ok(boxes.filter(|boxes| boxes.regions == regions).unwrap_or(jigsaw))
    }

    /// Replaces the variant. Its `killer` flag is ignored, since only [`with_cages`](Geometry::with_cages) makes a
    /// killer.
    pub fn with_variant(self, variant: Variant) -> Result<Geometry, GeometryError> {
        if !variant.fits(self.size) {
            Err(GeometryError::Windows(self.size))
        } else if variant.disjoint_groups && self.box_height <= 1 {
            Err(GeometryError::Groups)
        } else {
            Ok(Geometry { variant: Variant { killer: self.variant.killer, ..variant }, ..self })
        }
    }

    /// Replaces the cages.
    ///
    /// # Panics
    ///
    /// If the cages are for another size.
    pub fn with_cages(self, cages: Cages) -> Geometry {
        assert_eq!(cages.size(), self.size, "cages of the geometry's size");
        let variant = Variant { killer: !cages.is_empty(), ..self.variant };
        Geometry { variant, cages: variant.killer.then(|| Box::new(cages)), ..self }
    }

    /// This geometry without any cages.
    pub fn without_cages(&self) -> Geometry {
        Geometry { variant: Variant { killer: false, ..self.variant }, cages: None, ..*self }
    }

    /// The size of its grids.
    #[inline]
    pub fn size(&self) -> Size {
        self.size
    }

    /// Its cages, if it is a killer.
    #[inline]
    pub fn cages(&self) -> Option<&Cages> {
        self.cages.as_deref()
    }

    pub(crate) fn cage_list(&self) -> Vec<Cage> {
        self.cages().map(Cages::to_vec).unwrap_or_default()
    }

    /// Its rules besides the rows, the columns and the boxes or regions.
    #[inline]
    pub fn variant(&self) -> Variant {
        self.variant
    }

    /// The height and the width of a box, unless it is a jigsaw.
    pub fn boxes(&self) -> Option<(usize, usize)> {
        Some((self.box_height.into(), self.size.side().checked_div(self.box_height.into())?))
    }

    /// The number of each cell's box or region, from 0, in reading order.
    #[inline]
    pub fn regions(&self) -> &[u8] {
        &self.regions[..self.size.cells()]
    }

    /// Whether it has the usual boxes for its size, and no variant or cages.
    #[inline]
    pub fn is_classic(&self) -> bool {
        self.has_usual_boxes() && self.variant == Variant::CLASSIC
    }

    #[inline]
    pub(crate) fn has_usual_boxes(&self) -> bool {
        usize::from(self.box_height) == self.size.box_height()
    }

    /// Every house with its cells: the rows, the columns, the boxes or regions, and then those of the variant.
    /// Cages are not among them.
    pub fn houses(&self) -> Vec<(Unit, Vec<Cell>)> {
        let cells =
            |members: &UnitCells| members.cells().iter().map(|&index| self.size.cell(index.into())).collect();
        self.house_cells().iter().map(|members| (members.unit, cells(members))).collect()
    }

    pub(crate) fn house_cells(&self) -> Vec<UnitCells> {
        let mut all: Vec<UnitCells> = lines(self.size).collect();
        all.extend(self.region_cells());
        all.extend(variant_houses(self.size, self.variant));
        all.extend(self.disjoint_groups());
        all
    }

    /// Every house, with those that follow from the windows.
    pub(crate) fn houses_for_search(&self) -> Vec<UnitCells> {
        let mut all: Vec<UnitCells> = lines(self.size).chain(self.region_cells()).collect();
        all.extend(variant_and_implied_houses(self.size, self.variant));
        all.extend(self.disjoint_groups());
        all
    }

    /// The first cells of all boxes, then their second ones and so on, if the variant has that rule.
    pub(crate) fn disjoint_groups(&self) -> Vec<UnitCells> {
        if !self.variant.disjoint_groups {
            return Vec::new();
        }
        let boxes: Vec<UnitCells> = self.region_cells().collect();
        let group =
            |place| UnitCells::of(Unit::Group(place), self.size, |nth| boxes[nth].cells[place].into());
        (0..self.size.side()).map(group).collect()
    }

    /// Whether the two differ at most in which cages they have.
    pub(crate) fn equals_ignoring_cages(&self, other: &Geometry) -> bool {
        (self.variant, self.box_height, self.regions()) == (other.variant, other.box_height, other.regions())
    }

    pub(crate) fn region_cells(&self) -> impl Iterator<Item = UnitCells> + use<> {
        let unit = if self.box_height == 0 { Unit::Region } else { Unit::Box };
        let mut all: [UnitCells; MAX_SIDE] =
            std::array::from_fn(|nth| UnitCells { unit: unit(nth), cells: [0; _], len: 0 });
        for (cell, &region) in self.regions().iter().enumerate() {
            let members = &mut all[usize::from(region)];
            members.cells[usize::from(members.len)] = cell as u8;
            members.len += 1;
        }
        all.into_iter().take(self.size.side())
    }
}

/// The rows and the columns.
pub(crate) fn lines(size: Size) -> impl Iterator<Item = UnitCells> {
    let side = size.side();
    let rows = (0..side).map(move |row| UnitCells::of(Unit::Row(row), size, |nth| row * side + nth));
    rows.chain(
        (0..side).map(move |column| UnitCells::of(Unit::Column(column), size, |nth| nth * side + column)),
    )
}

/// The houses of a variant.
pub(crate) fn variant_houses(size: Size, variant: Variant) -> impl Iterator<Item = UnitCells> {
    let side = size.side();
    let root = size.box_height();
    let diagonal = move |which| {
        UnitCells::of(Unit::Diagonal(which), size, |nth| nth * side + [nth, side - 1 - nth][which])
    };
    let window = move |which: usize| {
        let [top, left] = [which / (root - 1), which % (root - 1)].map(|nth| 1 + nth * (root + 1));
        UnitCells::of(Unit::Window(which), size, |nth| (top + nth / root) * side + left + nth % root)
    };
    let windows = if variant.windows { (root - 1).pow(2) } else { 0 };
    (0..2 * usize::from(variant.diagonals)).map(diagonal).chain((0..windows).map(window))
}

/// The houses of a variant, and those that follow from them. The latter help a solver, but are no rule: a repeat
/// in one is not a conflict, though it leaves no solution.
///
/// In 9×9, the three rows through two windows hold each digit three times, and the windows hold it twice. So the
/// other nine cells of those rows hold it once. The same goes for columns, and then for the cells that are left.
pub(crate) fn variant_and_implied_houses(size: Size, variant: Variant) -> impl Iterator<Item = UnitCells> {
    let side = size.side();
    let root = size.box_height();
    // Group 0 is the lines that pass between or beside the windows. Each other is the lines through some windows.
    let line = move |group: usize, nth: usize| {
        if group == 0 { nth * (root + 1) } else { (group - 1) * (root + 1) + 1 + nth }
    };
    let implied = (0..if variant.windows { side } else { 0 })
        .filter(move |which| which / root == 0 || which % root == 0);
    variant_houses(size, variant).chain(implied.map(move |which| {
        UnitCells::of(Unit::Window(which), size, |nth| {
            line(which / root, nth / root) * side + line(which % root, nth % root)
        })
    }))
}

impl fmt::Debug for Geometry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.boxes() {
            Some((height, width)) => write!(f, "Geometry({height}×{width} boxes, {})", self.variant),
            None => write!(f, "Geometry({:?}, {})", self.regions(), self.variant),
        }?;
        self.cages().map_or(Ok(()), |cages| write!(f, " with {cages:?}"))
    }
}
