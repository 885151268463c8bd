//! Boards as text.

use std::fmt::Write;

use super::board::{Board, Square};
use super::terminal::{BAD, BOLD, FAINT};

/// Draws boards side by side where they fit. A marked cell is in brackets, so colour is only an aid.
pub(crate) fn draw(boards: &[Board]) -> String {
    let lines: Vec<Vec<String>> = boards.iter().map(board_lines).collect();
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

/// Lines of equal width. Between the cells of a jigsaw there is always room for a wall.
fn board_lines(board: &Board) -> Vec<String> {
    let (side, is_jigsaw) = (board.side(), board.geometry.boxes().is_none());
    let has_gap = |square: &Square| is_jigsaw || square.has_right_wall;
    let line = |squares: &[Square], part: &dyn Fn(usize, &Square) -> (String, char)| {
        let with_gap = |(column, square)| {
            let (mut text, gap) = part(column, square);
            text.extend(has_gap(square).then_some(gap));
            text
        };
        squares.iter().enumerate().map(with_gap).collect::<String>()
    };
    let top = &board.cells[..side];
    let rule = format!("   +{}", line(top, &|_, _| ("---".to_owned(), '+')));
    let numbers = line(top, &|column, _| (format!("{:^3}", column + 1), ' '));
    let padded = |text: &str, used: usize| " ".repeat(rule.len().saturating_sub(used + text.len()));
    let mut lines = vec![
        format!("   {BOLD}{}{BOLD:#}{}", board.caption, padded(board.caption, 3)),
        format!("    {FAINT}{}{FAINT:#}{}", numbers.trim_end(), padded(numbers.trim_end(), 4)),
        rule.clone(),
    ];
    for (row, squares) in board.rows().enumerate() {
        let cells = line(squares, &|_, square| (cell(square), if square.has_right_wall { '|' } else { ' ' }));
        lines.push(format!("{FAINT}{:>2}{FAINT:#} |{cells}", row + 1));
        let below =
            line(squares, &|_, square| (if square.has_bottom_wall { "---" } else { "   " }.to_owned(), '+'));
        lines.extend((is_jigsaw || squares[0].has_bottom_wall).then(|| format!("   +{below}")));
    }
    lines
}

fn cell(square: &Square) -> String {
    let (symbol, shade) = (square.symbol, if square.is_shaded { '*' } else { ' ' });
    match square {
        Square { is_marked: true, .. } => format!("{BAD}[{symbol}]{BAD:#}"),
        Square { is_given: true, .. } => format!(" {BOLD}{symbol}{BOLD:#}{shade}"),
        _ => format!(" {symbol}{shade}"),
    }
}
