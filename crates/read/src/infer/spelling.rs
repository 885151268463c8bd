//! The size and the alphabet of some values, by their shape and their symbols.

use sudoku_audit_core::{Size, Symbols};

use crate::choices::Alphabet;
use crate::hints::Hints;
use crate::majority;
use crate::record::{COMMON_SIZES, Role, Spelling, cells, prose, rare_sizes};

/// As a digit, `0` fills one cell of each row. With more than this many to a row it is a blank, whatever
/// the faults.
const MOST_ZEROS_IN_A_ROW: usize = 2;
/// In `0-9A-F` a `G` is a fault, so zeros must outnumber the letter this many times over.
const ZEROS_FOR_EACH_G: usize = 4;
/// Rows have an alphabet if more than one line in this many shows it. Solutions and titles may not show it.
const ROWS_ONE_IN: usize = 3;
/// In a solved grid that counts from 0, faults may add or take away one zero for this many rows.
const ROWS_FOR_EACH_STRAY_ZERO: usize = 4;
/// The values of a column that are searched for grids among words. They are few, since every column without
/// bare grids is searched.
const TRIED_FOR_PROSE: usize = 50;

/// The spelling under which most values are grids, and how many are.
pub fn spelling_of(values: &[Vec<u8>], hints: &Hints) -> (Spelling, usize) {
    let asked_size = hints.size.or((hints.alphabet == Some(Alphabet::Hex)).then_some(Size::Sixteen));
    let reading = |size: Size| {
        let alphabet = hints.alphabet.unwrap_or_else(|| alphabet_of(values, size));
        let spelling = Spelling { size, alphabet };
        (spelling, values.iter().filter(|value| cells::grid(value, spelling).is_some()).count())
    };
    let (mut best, mut most) = reading(asked_size.unwrap_or(Size::Nine));
    if asked_size.is_none() && !majority::is_most(most, values.len()) {
        // Where every grid has a foreign character, their length still tells the size.
        let of_length = |size: Size| values.iter().filter(|value| value.len() == size.cells()).count();
        let rank = |&(spelling, grids): &(Spelling, usize)| (grids, of_length(spelling.size));
        let may_hold = |size: &Size| values.iter().any(|value| value.len() + 1 >= size.cells());
        let rare = rare_sizes().filter(may_hold).map(reading).filter(|&(spelling, _)| {
            values
                .iter()
                .any(|value| cells::grid(value, spelling).is_some_and(|grid| cells::shows_its_size(&grid)))
        });
        (best, most) = rare.chain(COMMON_SIZES.map(reading)).max_by_key(rank).unwrap_or((best, most));
    }
    (best, most)
}

/// The spelling in which most values have one grid among their words, if there is one.
pub(super) fn prose_spelling(values: &[Vec<u8>], hints: &Hints) -> Option<Spelling> {
    let tried: Vec<&Vec<u8>> =
        values.iter().filter(|value| !value.is_empty()).take(TRIED_FOR_PROSE).collect();
    let has_minus = tried.iter().any(|value| has_minus_one(value));
    let alphabets = [Alphabet::Digits].into_iter().chain(has_minus.then_some(Alphabet::MinusOne));
    let sizes = hints.size.map_or(COMMON_SIZES.to_vec(), |asked| vec![asked]).into_iter().rev();
    let mut spellings = sizes.flat_map(|size| {
        alphabets.clone().map(move |guess| Spelling { size, alphabet: hints.alphabet.unwrap_or(guess) })
    });
    spellings.find(|&spelling| {
        let has_grid = |value: &&Vec<u8>| {
            value.len() > spelling.size.cells() && prose::only_grid(value, spelling, Role::Puzzle).is_ok()
        };
        majority::holds_for(&tried, has_grid)
    })
}

fn alphabet_of(values: &[Vec<u8>], size: Size) -> Alphabet {
    if is_plus_one(values, size) {
        return Alphabet::PlusOne;
    }
    let values = || values.iter().filter(|value| value.len() >= size.cells());
    let is_mostly = |applies: &dyn Fn(&[u8]) -> bool| majority::holds_for(values(), |value| applies(value));
    let alphabet = if is_mostly(&has_minus_one) {
        Alphabet::MinusOne
    } else if is_mostly(&|value| is_lettered(value, size)) {
        return Alphabet::Letters;
    } else {
        Alphabet::Digits
    };
    // Lists give their cells as numbers, and in a 16×16 grid only `0-9A-F` keeps a 0 apart from a blank.
    let gathered = |value: &Vec<u8>| {
        let mut grid = Vec::new();
        let mut gather = |alphabet| cells::gather(value, Spelling { size, alphabet }, &mut grid).is_ok();
        ((size > Size::Nine && gather(Alphabet::Hex)) || gather(alphabet)).then_some(grid)
    };
    alphabet_of_cells(
        &values().filter_map(gathered).collect::<Vec<_>>().concat(),
        Spelling { size, alphabet },
    )
}

/// The alphabet that the lines of some grids seem to have, before any is read as a grid.
pub fn alphabet_of_rows(lines: &[&[u8]], size: Size) -> Alphabet {
    let rows = || lines.iter().filter(|line| line.len() >= size.side() && !cells::is_ruler(line));
    let share = |applies: &dyn Fn(&[u8]) -> bool| rows().filter(|line| applies(line)).count() * ROWS_ONE_IN;
    let is_spaced_out = |line: &[u8]| tokens(line).count() >= size.side();
    if share(&|line| has_minus_one(line) && is_spaced_out(line)) > rows().count() {
        Alphabet::MinusOne
    } else if share(&|line| is_lettered(line, size)) > rows().count() {
        Alphabet::Letters
    } else {
        Alphabet::Digits
    }
}

/// The alphabet of some grids that were gathered in this spelling, once it is known whether their 0 is a
/// digit or a blank.
pub fn alphabet_of_cells(cells: &[u8], Spelling { size, alphabet }: Spelling) -> Alphabet {
    let count =
        |cells: &[u8], symbol: u8| cells.iter().filter(|cell| cell.eq_ignore_ascii_case(&symbol)).count();
    let grids = cells.chunks(size.cells());
    if size > Size::Nine {
        let zeros = count(cells, b'0');
        let top = Symbols::Digits.symbol(size.side() as u8).unwrap_or_default();
        let is_zero_a_digit = zeros > count(cells, top) * ZEROS_FOR_EACH_G
            && zeros <= grids.len() * size.side() * MOST_ZEROS_IN_A_ROW;
        return if is_zero_a_digit { Alphabet::Hex } else { alphabet };
    }
    let is_mostly = |applies: &dyn Fn(&[u8]) -> bool| majority::holds_for(grids.clone(), applies);
    let lacks_top = |grid: &[u8]| count(grid, b'0' + size.side() as u8) == 0;
    let is_solved = |grid: &[u8]| {
        grid.iter().all(u8::is_ascii_digit)
            && count(grid, b'0').abs_diff(size.side()) <= size.side() / ROWS_FOR_EACH_STRAY_ZERO
    };
    match alphabet {
        Alphabet::Digits if is_mostly(&|grid| lacks_top(grid) && is_solved(grid)) => Alphabet::ZeroBased,
        // Where a null or a dot is the blank, a 0 beside it is a digit.
        Alphabet::Digits
            if is_mostly(&|grid| lacks_top(grid) && grid.contains(&b'0') && grid.contains(&b'.')) =>
        {
            Alphabet::ZeroBased
        }
        Alphabet::MinusOne if is_mostly(&|grid| lacks_top(grid) && grid.contains(&b'0')) => {
            Alphabet::ZeroBased
        }
        // With two blanks and every digit, the -1 means something else.
        Alphabet::MinusOne if is_mostly(&|grid| grid.contains(&b'0')) => Alphabet::Digits,
        _ => alphabet,
    }
}

fn tokens(value: &[u8]) -> impl Iterator<Item = &[u8]> {
    value
        .split(|byte| byte.is_ascii_whitespace() || b",;|[](){}\"".contains(byte))
        .filter(|token| !token.is_empty())
}

fn has_minus_one(value: &[u8]) -> bool {
    value.contains(&b'-') && tokens(value).any(|token| token[0] == b'-' && cells::number(token) == Some(-1.0))
}

/// Whether text has letters that could be cells, and no other letter or digit. A larger grid has letters anyway.
fn is_lettered(text: &[u8], size: Size) -> bool {
    let letters = Spelling { size, alphabet: Alphabet::Letters };
    size <= Size::Nine
        && text.iter().all(|&byte| !byte.is_ascii_alphanumeric() || letters.is_cell(byte))
        && text.iter().any(|byte| byte.is_ascii_alphabetic() && !byte.eq_ignore_ascii_case(&b'x'))
}

/// Whether most lists make sense only with every number one too high. One stray 10 does not: the list
/// must also have no 0, and more 1s than a digit can have, or else a full set of 10s.
fn is_plus_one(values: &[Vec<u8>], size: Size) -> bool {
    let side = size.side();
    let mut shifted = 0;
    let mut has_top = false;
    for value in values.iter().filter(|value| value.len() + 1 >= 2 * size.cells()) {
        let numbers = tokens(value).map(cells::whole_number);
        let numbers: Vec<u64> = numbers.map_while(|number| number.filter(|&number| number > 0)).collect();
        let times = |wanted: usize| numbers.iter().filter(|&&number| number == wanted as u64).count();
        if numbers.len() == size.cells() && (times(1) > side || times(side + 1) == side) {
            shifted += 1;
            has_top |= times(side + 1) > 0;
        }
    }
    has_top && majority::is_most(shifted, values.len())
}
