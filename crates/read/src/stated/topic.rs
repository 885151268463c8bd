//! What the name of a field without a role says that it holds.

use std::cell::RefCell;

use foldhash::HashMap;

use super::text::Context;
use super::vocabulary::{Strength, Word, has_word, is_among, split, words};
use super::{Stated, Statement};

/// The names of what a model wrote.
pub const REPLY_WORDS: &[&str] =
    &["model", "reply", "response", "completion", "generation", "generated", "assistant", "llm"];

/// Whatever stands below such a name may use a variant's name for something else, as `diagonal` names a symmetry.
const UNRELATED_GROUPS: &str =
    "symmetry symmetries symmetric technique strategy strategies step move theme style";
/// The same holds for the value of such a name, as `killer` may be a level of difficulty.
const UNRELATED_VALUES: &str =
    "difficulty level grade rating author creator setter source url link license path file";
const RULES: &str = "variant variation rule ruleset constraint";
/// These may stand in a name beside those of [`RULES`], or below one.
const RULE_PARTS: &str =
    "sudoku puzzle game extra special name type kind id text description set list item element";
const GIVENS: &str = "given clue prefilled";
const GIVENS_PARTS: &str = "cell index indices position list mask pre filled";
const MAYBE_GIVENS: &str = "hint mask fixed revealed initial start hole hidden removed blank";
const MAYBE_GIVENS_PARTS: &str = "cell index indices position is";
const RECORDS: &str = "puzzle sudoku grid board record example sample item entries";

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Topic {
    /// Its value says in words what the rules are, or may do so.
    Words(Context),
    /// Its value switches a variant on, as in `"diagonal": true`.
    Flag(Stated),
    /// Any value states a rule, as with `thermometers` and `antiknight`.
    Constraint(Statement),
    /// The same, but only if the value is a list or `true`, as with `arrows`.
    ConstraintList(Statement),
    /// A jigsaw's map.
    Regions,
    /// The given cells. A name such as `hints` or `mask` leaves some doubt.
    Givens { is_sure: bool },
    /// The number of records. A plain `count` or `total` leaves some doubt.
    Count { is_sure: bool },
    /// Keys that describe the document around it, as below `meta`.
    Metadata,
    /// What a model wrote.
    Reply,
    /// The minlex form of the puzzle.
    Minlex,
    /// Anything but rules.
    Unrelated,
    #[default]
    Unknown,
}

fn has_any(part: &str, list: &str) -> bool {
    has_word(part.as_bytes(), list)
}

/// Whether a name has one of the `needed` words, and beside those only `allowed` ones.
fn has_only(part: &str, needed: &str, allowed: &str) -> bool {
    has_any(part, needed)
        && split(part.as_bytes()).all(|word| is_among(word, needed) || is_among(word, allowed))
}

impl Topic {
    /// `name` has a dot between the keys that lead to a nested value.
    pub fn of(name: &str) -> Topic {
        /// Most records repeat the same few names. Those that are data, such as ids, would be endless.
        const REMEMBERED: usize = 4096;
        thread_local!(static KNOWN: RefCell<HashMap<String, Topic>> = RefCell::default());
        KNOWN.with_borrow_mut(|known| {
            known.get(name).copied().unwrap_or_else(|| {
                if known.len() == REMEMBERED {
                    known.clear();
                }
                *known.entry(name.to_owned()).or_insert(Topic::of_uncached(name))
            })
        })
    }

    fn of_uncached(name: &str) -> Topic {
        let parts = || name.rsplit('.').filter(|part| split(part.as_bytes()).next().is_some());
        let last = parts().next().unwrap_or_default();
        let is_rules = |part| has_only(part, RULES, RULE_PARTS);
        if parts().any(|part| has_any(part, UNRELATED_GROUPS) && Topic::of_rule(part).is_none()) {
            return Topic::Unrelated;
        }
        let outer_constraint =
            || parts().skip(1).filter_map(Topic::of_rule).find(|topic| !matches!(topic, Topic::Flag(_)));
        // In `cages.sum` the outer name decides. A weaker outer name counts only if the last part names no rule.
        let sure_outer = outer_constraint().filter(|topic| matches!(topic, Topic::Constraint(_)));
        if let Some(topic) = sure_outer.or(Topic::of_rule(last)).or_else(outer_constraint) {
            return topic;
        }
        let is_below_rules = parts().nth(1).is_some_and(is_rules);
        let is_classic = || words(last.as_bytes()).all(|word| word != Word::Other);
        match last {
            _ if is_rules(last) || (is_below_rules && has_only(last, RULE_PARTS, "")) => {
                Topic::Words(Context::Rules)
            }
            _ if is_below_rules && !is_classic() => Topic::ConstraintList(Statement::UNKNOWN),
            _ if has_only(last, "type kind mode", "sudoku puzzle game grid board") => {
                Topic::Words(Context::Kind)
            }
            _ if has_only(last, "category categories tag", "sudoku puzzle") => Topic::Words(Context::Label),
            _ if has_only(last, "region area", "map") && last.ends_with(['s', 'S', 'p', 'P']) => {
                Topic::Regions
            }
            _ if has_only(last, GIVENS, GIVENS_PARTS) => Topic::Givens { is_sure: true },
            _ if has_only(last, MAYBE_GIVENS, MAYBE_GIVENS_PARTS) => Topic::Givens { is_sure: false },
            _ if has_only(last, "count total", "") => Topic::Count { is_sure: false },
            _ if has_any(last, "count total num number n")
                && has_only(last, RECORDS, "count total num number n of")
                && (has_any(last, "count total") || last.ends_with(['s', 'S'])) =>
            {
                Topic::Count { is_sure: true }
            }
            _ if has_only(last, "meta metadata info header", "data") => Topic::Metadata,
            // A trainer keeps the right answer in `reward_model.ground_truth`.
            _ if has_any(last, "truth expected reference gold reward") => Topic::Unknown,
            _ if parts().any(|part| REPLY_WORDS.iter().any(|reply| has_any(part, reply)))
                || has_any(last, "prediction predicted pred guess attempt") =>
            {
                Topic::Reply
            }
            _ if has_any(last, "minlex canonical") => Topic::Minlex,
            _ if has_any(last, UNRELATED_VALUES) => Topic::Unrelated,
            _ => Topic::Unknown,
        }
    }

    /// The topic of a name that is itself that of a rule.
    fn of_rule(part: &str) -> Option<Topic> {
        let words = || words(part.as_bytes());
        let is_alone = words().all(|word| matches!(word, Word::Rule(..) | Word::Sudoku | Word::Filler));
        words().find_map(|word| {
            let Word::Rule(rule, strength) = word else { return None };
            match strength {
                Strength::Sure if rule.unchecked.is_some() => Some(Topic::Constraint(rule)),
                _ if !is_alone => None,
                Strength::Letter => has_any(part, "is").then_some(Topic::Flag(rule.stated)),
                // f-puzzles has a key for each diagonal.
                _ if rule.stated == Stated::X && part.ends_with(['+', '-']) => {
                    Some(Topic::Flag(if part.ends_with('+') { Stated::RISING } else { Stated::FALLING }))
                }
                _ if rule.unchecked.is_none() => Some(Topic::Flag(rule.stated)),
                Strength::ListName => Some(Topic::ConstraintList(rule)),
                _ => Some(Topic::Constraint(rule)),
            }
        })
    }

    /// Whether the name alone is reason to read every value.
    pub fn is_about_rules(self) -> bool {
        matches!(
            self,
            Topic::Words(_)
                | Topic::Flag(_)
                | Topic::Constraint(_)
                | Topic::ConstraintList(_)
                | Topic::Regions
        )
    }
}
