//! Sudoku by its definition. Grids are plain values, with 0 for a blank.

use sudoku_audit_core::Symbols;

/// The height and width of a box.
pub fn box_shape(cells: usize) -> (usize, usize) {
    let side = cells.isqrt();
    let height = (1..=side.isqrt()).rfind(|&height| side.is_multiple_of(height)).unwrap();
    (height, side / height)
}

pub fn are_peers(cells: usize, a: usize, b: usize) -> bool {
    let (height, width) = box_shape(cells);
    let side = height * width;
    let (row_a, column_a, row_b, column_b) = (a / side, a % side, b / side, b % side);
    let same_box = row_a / height == row_b / height && column_a / width == column_b / width;
    a != b && (row_a == row_b || column_a == column_b || same_box)
}

pub fn decode(bytes: &[u8], symbols: Symbols) -> Option<Vec<u8>> {
    let value = |&byte: &u8| match (symbols, byte) {
        (Symbols::Values, _) => Some(u32::from(byte)),
        (_, b'.' | b'-' | b'_' | b'*' | b'x' | b'X' | b'?') => Some(0),
        (Symbols::Hex, _) => char::from(byte).to_digit(16).map(|digit| digit + 1),
        _ => char::from(byte).to_digit(17),
    };
    let in_range = |&value: &u32| (value * value) as usize <= bytes.len();
    bytes.iter().map(|byte| value(byte).filter(in_range).map(|value| value as u8)).collect()
}

pub fn has_conflict(grid: &[u8]) -> bool {
    (0..grid.len()).any(|a| grid[a] != 0 && (0..a).any(|b| grid[a] == grid[b] && are_peers(grid.len(), a, b)))
}

/// Whether the bytes are malformed, whether they conflict, and their clues.
pub fn verdict(bytes: &[u8], symbols: Symbols) -> (bool, bool, usize) {
    match decode(bytes, symbols) {
        None => (true, false, 0),
        Some(grid) => (false, has_conflict(&grid), grid.iter().filter(|&&value| value != 0).count()),
    }
}

pub fn count_solutions(grid: &[u8], limit: u32) -> u32 {
    fn fill(grid: &mut [u8], peers: &[Vec<usize>], limit: u32) -> u32 {
        let side = grid.len().isqrt() as u8;
        let fitting = |cell: usize| -> Vec<u8> {
            (1..=side).filter(|&digit| peers[cell].iter().all(|&peer| grid[peer] != digit)).collect()
        };
        let blanks = (0..grid.len()).filter(|&cell| grid[cell] == 0);
        let Some((cell, digits)) =
            blanks.map(|cell| (cell, fitting(cell))).min_by_key(|(_, digits)| digits.len())
        else {
            return 1;
        };
        let mut found = 0;
        for digit in digits {
            if found < limit {
                grid[cell] = digit;
                found += fill(grid, peers, limit - found);
            }
        }
        grid[cell] = 0;
        found
    }
    let cells = grid.len();
    let peers: Vec<Vec<usize>> =
        (0..cells).map(|a| (0..cells).filter(|&b| are_peers(cells, a, b)).collect()).collect();
    if has_conflict(grid) { 0 } else { fill(&mut grid.to_vec(), &peers, limit) }
}

/// Every order of `side` lines that keeps each `group` of them together.
fn line_orders(side: usize, group: usize) -> Vec<Vec<usize>> {
    let mut orders = vec![vec![]];
    for at in 0..side {
        let fits = |order: &Vec<usize>, line: usize| {
            !order.contains(&line) && (at % group == 0 || order[at - 1] / group == line / group)
        };
        let longer = |order: Vec<usize>| {
            (0..side)
                .filter(|&line| fits(&order, line))
                .map(|line| [&order[..], &[line]].concat())
                .collect::<Vec<_>>()
        };
        orders = orders.into_iter().flat_map(longer).collect();
    }
    orders
}

/// The least relabelled string over every symmetry.
pub fn minlex(grid: &[u8]) -> Vec<u8> {
    let (height, width) = box_shape(grid.len());
    let side = height * width;
    let transposed: Vec<u8> = (0..grid.len()).map(|cell| grid[cell % side * side + cell / side]).collect();
    let views = if height == width { vec![grid, &transposed] } else { vec![grid] };
    let (row_orders, column_orders) = (line_orders(side, height), line_orders(side, width));
    let mut best = vec![u8::MAX; grid.len()];
    for view in views {
        for rows in &row_orders {
            'order: for columns in &column_orders {
                let (mut names, mut used, mut is_less) = ([0; 17], 0, false);
                for (cell, least) in best.iter_mut().enumerate() {
                    let digit = usize::from(view[rows[cell / side] * side + columns[cell % side]]);
                    if digit != 0 && names[digit] == 0 {
                        used += 1;
                        names[digit] = used;
                    }
                    if !is_less && names[digit] > *least {
                        continue 'order;
                    }
                    is_less |= names[digit] < *least;
                    *least = names[digit];
                }
            }
        }
    }
    best
}
