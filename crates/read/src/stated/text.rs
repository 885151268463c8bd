//! The rules that some words state.

use super::vocabulary::{Strength, Word, is_among, mentions_rules, split, words};
use super::{Stated, Statement};

/// A title of more words is a sentence, in which a weak word is most likely meant in its everyday sense.
const LONGEST_TITLE: usize = 8;
/// In a title of at most this many words, one such as `classic` is enough to say that the grids below are classic.
const LONGEST_HEADING: usize = 3;

/// Where some words stand, which decides how readily they are taken for rules.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Context {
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
            // `No cages` denies a rule, but `no consecutive digits` is one.
            let is_deniable = rule.unchecked.is_none() || rule == Statement::CAGES;
            if context != Context::Rules && is_deniable && nth > 0 && words[nth - 1] == Word::Negation {
                continue;
            }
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
                (Strength::ListName, Context::Kind) if rule.applied() != rule => is_name,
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
            // A title that speaks of cages adds nothing to those of the records, but the text of the rules may,
            // and so does a line that lists one.
            let is_bare_name = is_name && matches!(strength, Strength::Sure | Strength::Weak);
            let mentions_cages = rule == Statement::CAGES && context != Context::Rules;
            let is_applied = (is_bare_name || mentions_cages) && !lists_cells(text);
            let rule = if is_applied { rule.applied() } else { rule };
            if is_meant {
                found = found.and(if is_clear { rule } else { Statement::UNKNOWN });
            }
        }
        // A number alone is the code of some variant, unless it is a size.
        let is_code =
            words.is_empty() && text.iter().all(|byte| !byte.is_ascii_alphabetic() && byte.is_ascii());
        let is_heading = context == Context::Title && !has(Word::Negation) && words.len() <= LONGEST_HEADING;
        match context {
            Context::Rules if (!is_understood || is_code) && found.unchecked.is_none() => Statement::UNKNOWN,
            _ if found == Statement::NOTHING && (is_name || is_heading) && has(Word::Classic) => {
                Statement::of(Stated::CLASSIC)
            }
            _ => found,
        }
    }
}

/// Whether some words have cells among them, as in `(1,2)` or `r1c2`.
fn lists_cells(text: &[u8]) -> bool {
    let has_pair = text.windows(3).any(|three| matches!(three, [b'(' | b'[', b'0'..=b'9', b',']));
    has_pair
        || text.windows(4).any(|four| matches!(four, [b'r' | b'R', b'0'..=b'9', b'c' | b'C', b'0'..=b'9']))
}

fn has_both_diagonals(text: &[u8]) -> bool {
    split(text).any(|word| word.eq_ignore_ascii_case(b"diagonals") || word.eq_ignore_ascii_case(b"both"))
}

/// The number of records that a title such as `# 500 easy puzzles, by Ann` or `Count: 500` announces.
pub fn count_in_title(line: &[u8]) -> Option<u64> {
    // `Puzzle 12` numbers a grid and counts nothing, so here the last `s` matters.
    const COUNTED: [&str; 6] = ["count", "total", "puzzles", "sudokus", "grids", "records"];
    let end =
        line.windows(2).position(|two| matches!(two, b", " | b" (" | b"; " | b". ")).unwrap_or(line.len());
    let clause = &line[..end];
    let is_counted =
        |word: &[u8]| COUNTED.iter().any(|counted| word.eq_ignore_ascii_case(counted.as_bytes()));
    let is_plain = |word: &[u8]| {
        is_counted(word) || is_among(word, "number num") || words(word).all(|word| word != Word::Other)
    };
    let mut numbers = clause
        .split(|byte| !byte.is_ascii_digit() && *byte != b',')
        .filter(|run| run.iter().any(u8::is_ascii_digit));
    let number = numbers.next().filter(|_| numbers.next().is_none())?;
    // In `Easy puzzles 2` the number is that of a volume, and in `17 clue puzzles` it is no count either.
    let (before, after) = clause.split_at(clause.iter().position(u8::is_ascii_digit)?);
    let leads = split(before).next().is_none() && split(after).any(is_counted);
    let is_value = before.trim_ascii_end().ends_with(b":") || before.trim_ascii_end().ends_with(b"=");
    let is_count = (leads || (is_value && split(before).any(is_counted)))
        && split(clause).all(|word| {
            is_plain(word) && !is_among(word, "clue given digit cell blank empty level solution")
        });
    let digits: String = number.iter().copied().filter(u8::is_ascii_digit).map(char::from).collect();
    digits.parse().ok().filter(|_| is_count)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counts() {
        for title in [
            "# 1,200 puzzles",
            "1200 easy sudoku puzzles, made on 2024-01-02",
            "Total puzzles: 1200",
            "count=1200",
        ] {
            assert_eq!(count_in_title(title.as_bytes()), Some(1200), "{title}");
        }
        for title in [
            "Puzzle 12",
            "Easy puzzles 2",
            "17 clue puzzles",
            "9x9 puzzles",
            "Top 95 puzzles",
            "Clue count: 17",
        ] {
            assert_eq!(count_in_title(title.as_bytes()), None, "{title}");
        }
    }
}
