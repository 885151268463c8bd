//! Boards as text.

use std::fmt::Write;

use super::board::{Board, Square};
use super::terminal::{BAD, BOLD, FAINT};

/// Draws boards side by side where they fit. A marked cell is in brackets, so colour is only an aid.
pub(crate) fn draw(boards: &[Board]) -> String {
    let has_all_gaps =
        boards.iter().any(|Board { geometry, .. }| geometry.boxes().is_none() || geometry.cages().is_some());
    let lines: Vec<Vec<String>> = boards.iter().map(|board| board_lines(board, has_all_gaps)).collect();
    let abreast = if boards.iter().any(|board| board.side() > 9) { 1 } else { 2 };
    let mut text = String::new();
    for group in lines.chunks(abreast) {
        for row in 0..group[0].len() {
            let parts: Vec<&str> = group.iter().map(|lines| lines[row].as_str()).collect();
            writeln!(text, "{}", parts.join("  ").trim_end()).ok();
        }
        text.push('\n');
    }
    text
}

/// Lines of equal width. Between the cells of a jigsaw or a killer there is always room for a wall.
fn board_lines(board: &Board, has_all_gaps: bool) -> Vec<String> {
    let side = board.side();
    let is_killer = board.geometry.cages().is_some();
    let has_gap = |square: &Square| has_all_gaps || square.has_right_wall;
    let line = |squares: &[Square], part: &dyn Fn(usize, &Square) -> (String, char)| {
        let with_gap = |(column, square)| {
            let (mut text, gap) = part(column, square);
            if has_gap(square) {
                text.push(gap);
            }
            text
        };
        squares.iter().enumerate().map(with_gap).collect::<String>()
    };
    // A wall's horizontal and vertical form. A killer's cages have walls too, with each sum above its first cell.
    let wall = |of_region: bool, of_cage: bool| match (of_region, of_cage) {
        (true, _) if !is_killer => ("---", '|'),
        (true, true) => ("===", '#'),
        (true, false) => (". .", ':'),
        (false, true) => ("---", '|'),
        (false, false) => ("   ", ' '),
    };
    let rule_above = |row: usize| {
        let part = |column: usize, _: &Square| {
            let above = row.checked_sub(1).map(|above| &board.cells[above * side + column]);
            let (text, _) = above.map_or(wall(true, true), |above| {
                wall(above.has_bottom_wall, above.cage_walls[2] || row == side)
            });
            let sum = board.cells.get(row * side + column).and_then(|square| square.sum);
            let sum = sum.map(|sum| sum.to_string()).unwrap_or_default();
            (sum.clone() + &text[sum.len()..], '+')
        };
        format!("   +{}", line(&board.cells[..side], &part))
    };
    let rule = rule_above(0);
    let numbers = line(&board.cells[..side], &|column, _| (format!("{:^3}", column + 1), ' '));
    let padded = |text: &str, used: usize| " ".repeat(rule.len().saturating_sub(used + text.len()));
    let mut lines = vec![
        format!("   {BOLD}{}{BOLD:#}{}", board.caption, padded(board.caption, 3)),
        format!("    {FAINT}{}{FAINT:#}{}", numbers.trim_end(), padded(numbers.trim_end(), 4)),
        rule.clone(),
    ];
    for (row, squares) in board.rows().enumerate() {
        let right = |column: usize, square: &Square| {
            wall(square.has_right_wall, square.cage_walls[1] || column + 1 == side).1
        };
        let cells = line(squares, &|column, square| (cell(square), right(column, square)));
        lines.push(format!("{FAINT}{:>2}{FAINT:#} {}{cells}", row + 1, wall(true, true).1));
        if has_all_gaps || squares[0].has_bottom_wall {
            lines.push(rule_above(row + 1));
        }
    }
    lines
}

fn cell(square: &Square) -> String {
    let symbol = square.symbol;
    let shade = if square.is_shaded { '*' } else { ' ' };
    match square {
        Square { is_marked: true, .. } => format!("{BAD}[{symbol}]{BAD:#}"),
        Square { is_given: true, .. } => format!(" {BOLD}{symbol}{BOLD:#}{shade}"),
        _ => format!(" {symbol}{shade}"),
    }
}
