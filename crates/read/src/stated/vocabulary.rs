//! The words in which rules are stated. Letter case, a last `s`, and the gap within a phrase do not count.

use std::sync::LazyLock;

use foldhash::HashMap;
use sudoku_audit_core::Variant;

use super::{Stated, Statement};

/// How surely a word is about the rules.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Strength {
    /// It can mean nothing else, as `windoku`.
    Sure,
    /// It is about the rules, but a sentence around it may say anything, as with `both diagonals`.
    Hint,
    /// It has everyday meanings too, as `arrow` and `killer` have.
    Weak,
    /// It means a rule only as the name of a list of cells, as `dots` does.
    ListName,
    /// It means a rule only where a rule is expected, as `x` does.
    Letter,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Word {
    Rule(Statement, Strength),
    Classic,
    /// It makes a weak word beside it a sure one, as in `arrow sudoku`.
    Sudoku,
    /// It changes nothing in a title, as `easy` and `collection` do.
    Filler,
    /// The classic rules are explained with it.
    Explanation,
    Negation,
    /// It shows that a text is about patterns or techniques, which are named like variants.
    Pattern,
    Other,
}

const CAGES: Statement = Statement::CAGES;
const ONE_DIAGONAL: Statement = Statement::ONE_DIAGONAL;
const X: Statement = Statement::of(Stated::X);
const HYPER: Statement = Statement::of(Stated::HYPER);

pub(super) const CAGES_NAME: &str = "killer cages";
const ANTI_KNIGHT: &str = "the anti-knight rule";
const ANTI_KING: &str = "the anti-king rule";
const NON_CONSECUTIVE: &str = "the non-consecutive rule";
const DISJOINT_GROUPS: &str = "disjoint groups";
pub(super) const NAMED_VARIANTS: [(&str, Variant); 5] = [
    (CAGES_NAME, Variant::KILLER),
    (ANTI_KNIGHT, Variant::ANTI_KNIGHT),
    (ANTI_KING, Variant::ANTI_KING),
    (NON_CONSECUTIVE, Variant::NON_CONSECUTIVE),
    (DISJOINT_GROUPS, Variant::DISJOINT_GROUPS),
];

const fn extra(name: &'static str, strength: Strength) -> Word {
    Word::Rule(Statement::extra(name), strength)
}

#[rustfmt::skip]
const WORDS: &[(Word, &str)] = {
    use Strength::{Hint, Letter, ListName, Sure, Weak};
    &[
        (Word::Rule(X, Sure), "x sudoku, sudoku x"),
        (Word::Rule(X, Hint), "both diagonals, two diagonals, main diagonals, long diagonals"),
        (Word::Rule(X, Weak), "diagonal"),
        (Word::Rule(X, Letter), "x"),
        (Word::Rule(HYPER, Sure), "windoku, hyper sudoku, window sudoku"),
        (Word::Rule(HYPER, Weak), "hyper"),
        (Word::Rule(Statement::of(Stated::JIGSAW), Weak), "jigsaw, irregular, squiggly, nonomino"),
        (Word::Rule(CAGES, Sure), "cage, killer cage, killer sudoku, sumdoku"),
        (Word::Rule(CAGES, Hint), "must sum, should sum, must add"),
        (Word::Rule(CAGES, Weak), "killer"),
        (Word::Rule(CAGES, ListName), "sum"),
        (Word::Rule(ONE_DIAGONAL, Weak), "anti diagonal, positive diagonal, negative diagonal, diagonal positive, diagonal negative"),
        (extra("thermometers", Sure), "thermo, thermometer"),
        (extra("arrows", Weak), "arrow"),
        (extra("Kropki dots", Sure), "kropki, white dots, black dots"),
        (extra("Kropki dots", ListName), "dots, ratio, difference"),
        (extra("negative constraints", ListName), "negative"),
        (extra(ANTI_KNIGHT, Sure), "anti knight, knight move"),
        (extra(ANTI_KING, Sure), "anti king, king move"),
        (extra(NON_CONSECUTIVE, Sure), "non consecutive, no consecutive, nonconsec"),
        (extra(NON_CONSECUTIVE, Hint), "consecutive digits, consecutive numbers, consecutive values"),
        (extra(ANTI_KNIGHT, ListName), "knight"),
        (extra(ANTI_KING, ListName), "king"),
        (extra("consecutive pairs", Weak), "consecutive"),
        (extra("even and odd cells", Sure), "even odd, odd even"),
        (extra("even and odd cells", Hint), "even cells, odd cells"),
        (extra("even and odd cells", ListName), "even, odd, parity"),
        (extra(DISJOINT_GROUPS, Sure), "disjoint groups"),
        (extra(DISJOINT_GROUPS, Weak), "disjoint"),
        (extra(DISJOINT_GROUPS, Sure), "offset sudoku"),
        (extra("extra regions", Sure), "extra regions, girandola, center dot, centre dot"),
        (extra("extra regions", Weak), "argyle, asterisk"),
        (extra("inequalities", Sure), "futoshiki"),
        (extra("inequalities", Weak), "inequality, inequalities, greater than"),
        (extra("clues outside the grid", Sure), "little killer, little killer sum, sandwich sum, x sum"),
        (extra("clues outside the grid", Weak), "sandwich"),
        (extra("rules on lines", Sure), "renban, german whispers, between lines, region sum lines, entropic lines"),
        (extra("rules on lines", Weak), "whispers, palindrome"),
        (extra("marks on cells", Weak), "xv, quadruple"),
        (extra("marks on cells", ListName), "lines, circles, clones, minimum, maximum"),
        (extra("rules from chess", Sure), "touchless"),
        (extra("rules from chess", Weak), "miracle, chess"),
        (extra("overlapping grids", Weak), "samurai"),
        (Word::Classic, "classic, classical, standard, normal, regular, traditional, vanilla, ordinary, plain, usual"),
        (Word::Sudoku, "sudoku, puzzle, variant, rule, constraint"),
        (Word::Filler, "easy, medium, hard, expert, evil, extreme, beginner, collection, pack, bank, set, list, level, \
            grid, board, game, data, daily, my, the, a, of, and, with, plus, is, has, use, enabled, type, mode, \
            default, basic, original, none, cell, clue, pair, solution, train, test"),
        (Word::Explanation, "apply, applies, fill, filled, place, put, enter, complete, solve, in, into, on, along, \
            within, to, from, through, so, such, that, each, every, all, any, only, exactly, once, both, main, long, two, one, nine, row, \
            column, col, box, boxes, block, subgrid, sub, square, digit, number, value, empty, blank, given, must, \
            may, can, should, be, are, contain, containing, appear, appearing, occur, repeat, repeated, repeating, \
            repetition, duplicate, unique, or, also, by, using, an, it, size, name, your"),
        (Word::Negation, "no, not, non, without, cannot, never"),
        (Word::Pattern, "symmetry, symmetries, symmetric, symmetrical, mirror, mirrored, reflection, pattern, wing, chain, cycle"),
    ]
};

/// The letters of a word or a phrase in lower case, as one number.
#[derive(Clone, Copy, Default)]
struct Key {
    letters: u128,
    len: usize,
}

impl Key {
    fn of(word: &[u8]) -> Key {
        let word = word.strip_suffix(b"s").or(word.strip_suffix(b"S")).unwrap_or(word);
        let letters =
            word.iter().fold(0, |letters, byte| letters << 8 | u128::from(byte.to_ascii_lowercase()));
        Key { letters, len: word.len() }
    }

    /// Of a longer phrase only the last sixteen letters are kept, which tell all known ones apart.
    fn then(self, next: Key) -> Key {
        let first = self.letters.checked_shl(8 * next.len as u32).unwrap_or(0);
        Key { letters: first | next.letters, len: self.len + next.len }
    }

    fn meaning(self) -> Option<Word> {
        static TABLE: LazyLock<HashMap<u128, Word>> = LazyLock::new(|| {
            let key = |phrase: &str| split(phrase.as_bytes()).map(Key::of).fold(Key::default(), Key::then);
            let entries = WORDS.iter().flat_map(|&(word, phrases)| {
                phrases.split(',').map(move |phrase| (key(phrase).letters, word))
            });
            entries.collect()
        });
        TABLE.get(&self.letters).copied()
    }
}

/// The runs of letters in some text, with `camelCase` taken apart. The `x` of `9x9` is none.
pub(super) fn split(text: &[u8]) -> impl Iterator<Item = &[u8]> + Clone {
    // The first byte of a foreign letter stands for it. 0xe2 and 0xef start dashes, quotes and a byte order mark.
    let is_letter = |byte: &u8| byte.is_ascii_alphabetic() || (*byte >= 0xc3 && !matches!(byte, 0xe2 | 0xef));
    let mut rest = text;
    std::iter::from_fn(move || {
        loop {
            let (before, word) = rest.split_at(rest.iter().position(is_letter)?);
            let goes_on = |two: &&[u8]| {
                is_letter(&two[1]) && !(two[0].is_ascii_lowercase() && two[1].is_ascii_uppercase())
            };
            let (word, after) = word.split_at(1 + word.windows(2).take_while(goes_on).count());
            rest = after;
            let is_between_digits = || {
                before.trim_ascii_end().last().is_some_and(u8::is_ascii_digit)
                    && after.iter().find(|byte| byte.is_ascii_graphic()).is_some_and(u8::is_ascii_digit)
            };
            // 0xc3 starts the multiplication sign, and an `s` alone is what is left of `knight's`.
            let is_times = matches!(word, b"x" | b"X" | b"\xc3");
            if !(word == b"s" || (is_times && is_between_digits())) {
                return Some(word);
            }
        }
    })
}

/// What each word or phrase of some text means.
pub(super) fn words(text: &[u8]) -> impl Iterator<Item = Word> + Clone {
    let mut keys = split(text).map(Key::of).peekable();
    std::iter::from_fn(move || {
        let key = keys.next()?;
        let phrase = keys.peek().and_then(|&next| key.then(next).meaning());
        match phrase {
            Some(Word::Rule(..)) => keys.next().and(phrase),
            _ => Some(key.meaning().unwrap_or(Word::Other)),
        }
    })
}

pub(super) fn mentions_rules(text: &[u8]) -> bool {
    words(text).any(|word| matches!(word, Word::Rule(..) | Word::Classic))
}

/// Whether a word is in a list that has spaces between its entries.
pub(super) fn is_among(word: &[u8], list: &str) -> bool {
    let key = Key::of(word).letters;
    list.split(' ').any(|entry| Key::of(entry.as_bytes()).letters == key)
}

/// Whether some word of a name is in such a list.
pub fn has_word(name: &[u8], list: &str) -> bool {
    split(name).any(|word| is_among(word, list))
}

/// Whether a name has words, and all are in such a list.
pub fn is_made_of(name: &[u8], list: &str) -> bool {
    split(name).next().is_some() && split(name).all(|word| is_among(word, list))
}
