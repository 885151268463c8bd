//! The size and the alphabet of some values, by their shape and their symbols.

use sudoku_audit_core::Size;

use crate::choices::Alphabet;
use crate::plan::Hints;
use crate::record::{Spelling, cells};

/// The sizes in the order in which they win a tie, the likeliest last.
const SIZES: [Size; 4] = [Size::Four, Size::Six, Size::Sixteen, Size::Nine];
/// As a digit, `0` fills one cell of each row. Twice that is a blank, whatever the faults.
const MOST_ZERO_DIGITS: usize = 2 * Size::Sixteen.side();
/// In `0-9A-F` a `G` is a fault, so zeros must outnumber the letter this many times over.
const ZEROS_FOR_EACH_G: usize = 4;

/// The spelling under which most values are grids, and how many are.
pub(crate) fn spelling_of(values: &[Vec<u8>], hints: &Hints) -> (Spelling, usize) {
    let asked_size = hints.size.or((hints.alphabet == Some(Alphabet::Hex)).then_some(Size::Sixteen));
    let reading = |size: Size| {
        let alphabet = hints.alphabet.unwrap_or_else(|| alphabet_of(values, size));
        let spelling = Spelling { size, alphabet };
        (spelling, values.iter().filter(|value| cells::grid(value, spelling).is_some()).count())
    };
    let (mut best, mut most) = reading(asked_size.unwrap_or(Size::Nine));
    if asked_size.is_none() && most * 2 <= values.len() {
        // Where every grid has a foreign character, their length still tells the size.
        let of_length = |size: Size| values.iter().filter(|value| value.len() == size.cells()).count();
        let rank = |&(spelling, grids): &(Spelling, usize)| (grids, of_length(spelling.size));
        (best, most) = SIZES.map(reading).into_iter().max_by_key(rank).unwrap_or((best, most));
    }
    (best, most)
}

fn alphabet_of(values: &[Vec<u8>], size: Size) -> Alphabet {
    if is_plus_one(values, size) {
        return Alphabet::PlusOne;
    }
    if size != Size::Sixteen {
        return Alphabet::Digits;
    }
    // Lists give their cells as numbers, and only the alphabet with a 0 keeps that apart from a blank.
    let gathered = |value: &Vec<u8>| {
        let mut grid = Vec::new();
        let mut gather = |alphabet| cells::gather(value, Spelling { size, alphabet }, &mut grid).is_ok();
        (gather(Alphabet::Hex) || gather(Alphabet::Digits)).then_some(grid)
    };
    alphabet_of_sixteen(&values.iter().filter_map(gathered).collect::<Vec<_>>().concat())
}

/// Whether the cells of some 16×16 grids are `1-9A-G` or `0-9A-F`.
pub(crate) fn alphabet_of_sixteen(cells: &[u8]) -> Alphabet {
    let count = |symbol: u8| cells.iter().filter(|cell| cell.eq_ignore_ascii_case(&symbol)).count();
    let (zeros, grids) = (count(b'0'), cells.len().div_ceil(Size::Sixteen.cells()));
    let is_zero_a_digit = zeros > count(b'G') * ZEROS_FOR_EACH_G && zeros <= grids * MOST_ZERO_DIGITS;
    if is_zero_a_digit { Alphabet::Hex } else { Alphabet::Digits }
}

/// Whether most lists make sense only with every number one too high. One stray 10 does not: the list
/// must also have no 0, and more 1s than a digit can have, or else a full set of 10s.
fn is_plus_one(values: &[Vec<u8>], size: Size) -> bool {
    let (side, mut shifted, mut has_top) = (size.side(), 0, false);
    for value in values.iter().filter(|value| value.len() + 1 >= 2 * size.cells()) {
        let tokens = value.split(|byte| byte.is_ascii_whitespace() || b",;[]()\"".contains(byte));
        let numbers = tokens.filter(|token| !token.is_empty()).map(cells::whole_number);
        let numbers: Vec<u64> = numbers.map_while(|number| number.filter(|&number| number > 0)).collect();
        let times = |wanted: usize| numbers.iter().filter(|&&number| number == wanted as u64).count();
        if numbers.len() == size.cells() && (times(1) > side || times(side + 1) == side) {
            shifted += 1;
            has_top |= times(side + 1) > 0;
        }
    }
    has_top && shifted * 2 > values.len()
}
