//! The rules that some words state.

use super::vocabulary::{Strength, Word, is_among, mentions_rules, split, words};
use super::{Stated, Statement};

/// A title of more words is a sentence, in which a weak word is most likely meant in its everyday sense.
const LONGEST_TITLE: usize = 8;

/// Where some words stand, which decides how readily they are taken for rules.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Context {
    /// In a field that is named for rules. Whatever is not understood there is an unknown rule.
    Rules,
    /// In a field such as `type`, which may name a variant or anything else.
    Kind,
    /// In a title or a comment.
    Title,
    /// In a remark, a prompt, a name or any other field.
    Label,
}

impl Statement {
    pub fn of_words(text: &[u8], context: Context) -> Statement {
        if context != Context::Rules && !mentions_rules(text) {
            return Statement::NOTHING;
        }
        let words: Vec<Word> = words(text).collect();
        let has = |kind: Word| words.contains(&kind);
        let is_sentence = has(Word::Explanation) || has(Word::Negation);
        let is_understood = !has(Word::Other) && !has(Word::Pattern);
        let is_name = is_understood && !is_sentence;

        let mut found = Statement::NOTHING;
        for (nth, &word) in words.iter().enumerate() {
            let Word::Rule(rule, strength) = word else { continue };
            let is_beside_sudoku = words.get(nth + 1) == Some(&Word::Sudoku)
                || (nth > 0 && words[nth - 1] == Word::Sudoku && !has(Word::Pattern));
            let is_named = strength == Strength::Sure || (strength == Strength::Weak && is_beside_sudoku);
            let is_meant = match (strength, context) {
                (_, Context::Rules) => true,
                (Strength::Sure, _) => true,
                (Strength::Hint, _) => !has(Word::Pattern),
                (Strength::Weak, Context::Title | Context::Kind) if words.len() <= LONGEST_TITLE => {
                    is_named || !has(Word::Pattern)
                }
                (Strength::Weak, _) => is_named || is_name,
                (Strength::ListName, _) => words.get(nth + 1) == Some(&Word::Sudoku) && is_name,
                (Strength::Letter, Context::Kind) => is_name,
                (Strength::Letter, _) => is_name && is_beside_sudoku,
            };
            let is_clear = match context {
                _ if is_name || rule.unchecked.is_some() => true,
                // A sentence on one diagonal must not be taken for one on both.
                Context::Rules => is_understood && (rule.stated != Stated::X || has_both_diagonals(text)),
                _ => is_named && !has(Word::Negation) && !has(Word::Classic),
            };
            if is_meant {
                found = found.and(if is_clear { rule } else { Statement::UNKNOWN });
            }
        }
        // A number alone is the code of some variant, unless it is a size.
        let is_code =
            words.is_empty() && text.iter().all(|byte| !byte.is_ascii_alphabetic() && byte.is_ascii());
        match context {
            Context::Rules if (!is_understood || is_code) && found.unchecked.is_none() => Statement::UNKNOWN,
            _ if found == Statement::NOTHING && is_name && has(Word::Classic) => {
                Statement::of(Stated::CLASSIC)
            }
            _ => found,
        }
    }
}

fn has_both_diagonals(text: &[u8]) -> bool {
    split(text).any(|word| word.eq_ignore_ascii_case(b"diagonals") || word.eq_ignore_ascii_case(b"both"))
}

/// The number of records that a title such as `# 500 puzzles` or `Count: 500` announces.
pub(crate) fn count_in_title(line: &[u8]) -> Option<u64> {
    const COUNTED: &str = "count total puzzles sudokus grids records";
    let mut numbers = line
        .split(|byte| !byte.is_ascii_digit() && *byte != b',')
        .filter(|run| run.iter().any(u8::is_ascii_digit));
    let number = numbers.next().filter(|_| numbers.next().is_none())?;
    // `Puzzle 12` and `Sudoku 12` number a grid, and count nothing.
    let is_counted =
        |word: &[u8]| COUNTED.split(' ').any(|counted| word.eq_ignore_ascii_case(counted.as_bytes()));
    let is_count = split(line).any(is_counted)
        && split(line).all(|word| is_counted(word) || is_among(word, "number num of in puzzle"));
    let digits: String = number.iter().copied().filter(u8::is_ascii_digit).map(char::from).collect();
    digits.parse().ok().filter(|_| is_count)
}
