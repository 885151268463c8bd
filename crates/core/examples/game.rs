//! A game of diagonal Sudoku. Type a row, a column and a digit, as in `2 3 5`, or `0` for the digit to clear a cell.

use sudoku_audit_core::{Cell, Generator, Geometry, Puzzle, Requirements, Size, Variant};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let rules = Geometry::new(Size::Nine).with_variant(Variant::X)?;
    let Puzzle { clues, solution, .. } = Generator::new(2026).generate(&rules, &Requirements::new())?;
    let mut grid = clues.clone();
    let mut moves = std::io::stdin().lines();
    while grid != solution {
        grid.to_string().as_bytes().chunks(9).for_each(|row| println!("{}", row.escape_ascii()));
        let Some(line) = moves.next() else { return Ok(()) };
        let numbers: Vec<u8> = line?.split_whitespace().filter_map(|word| word.parse().ok()).collect();
        let [row @ 1..=9, column @ 1..=9, digit @ 0..=9] = numbers[..] else {
            println!("type a row, a column and a digit");
            continue;
        };
        let cell = Cell { row: usize::from(row) - 1, column: usize::from(column) - 1 };
        match rules.rivals(&grid, cell, digit).first() {
            _ if clues.get(cell) != 0 => println!("{cell} is a clue"),
            Some(rival) => {
                println!("{rival} has that digit; {cell} could take {:?}", rules.candidates(&grid, cell))
            }
            None => grid.set(cell, digit)?,
        }
    }
    println!("solved");
    Ok(())
}
