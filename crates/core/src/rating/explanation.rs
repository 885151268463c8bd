//! A step in plain words.

use std::fmt;

use super::forcing::Branching;
use super::geometry::{Cells, Nine, each, home, ones, to_cell, to_unit};
use super::loops::{CONFINED_DIGIT, WITH_SET};
use super::step::{Argument, Node, Step};
use super::technique::Technique::*;

/// `a, b and c`.
fn listed<T: ToString>(items: impl Iterator<Item = T>, last_joint: &str) -> String {
    let mut items: Vec<String> = items.map(|item| item.to_string()).collect();
    let last = items.pop().unwrap_or_default();
    if items.is_empty() { last } else { format!("{} {last_joint} {last}", items.join(", ")) }
}

fn cells(cells: Cells) -> String {
    listed(each(cells).map(to_cell), "and")
}

fn digits(digits: Nine, last_joint: &str) -> String {
    listed(ones(digits).map(|digit| digit + 1), last_joint)
}

/// A longer list of consequences is shortened to the digits that are placed, and to at most [`MOST_PLACED`] of those.
const TOLD: usize = 8;
const MOST_PLACED: usize = 10;

fn claim(&((cell, digit), is_true): &(Node, bool)) -> String {
    format!("{} is {}{}", to_cell(cell), if is_true { "" } else { "not " }, digit + 1)
}

fn consequences(claims: &[(Node, bool)]) -> String {
    if claims.len() <= TOLD {
        return Vec::from_iter(claims.iter().map(claim)).join(", ");
    }
    let (last, way) = claims.split_last().expect("more claims than are told");
    let placed = Vec::from_iter(way.iter().filter(|&&(_, is_true)| is_true).map(claim));
    let told = if placed.len() > MOST_PLACED { MOST_PLACED - 1 } else { placed.len() };
    let left_out = (told < placed.len()).then(|| format!("{} more cells follow", placed.len() - told));
    let end = format!("{}{}", if told > 0 { "and in the end " } else { "" }, claim(last));
    Vec::from_iter(placed.into_iter().take(told).chain(left_out).chain([end])).join(", ")
}

fn branch(claims: &[(Node, bool)]) -> String {
    match claims {
        [only] => format!("suppose that {}", claim(only)),
        _ => format!("if {}, then {}", claim(&claims[0]), consequences(&claims[1..])),
    }
}

/// The nodes are true and false in turn.
fn path(nodes: &[Node]) -> String {
    let claims: Vec<String> =
        nodes.iter().enumerate().map(|(nth, &node)| claim(&(node, nth % 2 == 0))).collect();
    claims
        .split_first()
        .map(|(first, rest)| format!("if {first}, then {}", rest.join(", ")))
        .unwrap_or_default()
}

impl Step {
    fn reason(&self) -> String {
        let pattern = cells(self.cells);
        let all = digits(self.digits, "and");
        let any = digits(self.digits, "or");
        let houses = listed(ones(self.houses).map(to_unit), "and");
        let key_cells = listed(each(self.key_cells).map(to_cell), "or");
        let lost = listed((0..9).filter(|&digit| self.removed[digit] != 0).map(|digit| digit + 1), "and");
        match self.technique {
            LastCell => format!("{houses} has one open cell"),
            BoxSingle | LineSingle => format!("{all} has one place in {houses}"),
            NakedSingle => format!("{pattern} has one candidate"),
            DirectPointing => format!(
                "{houses} has its {all} in {}, which leaves it one place in {}",
                listed(each(self.cells).map(to_cell), "or"),
                listed(self.placed.iter().map(|&(cell, _)| to_unit(home(cell).houses[0].into())), "and")
            ),
            DirectHiddenPair | DirectHiddenTriple => format!(
                "in {houses}, {all} need {pattern} for themselves, which leaves another digit one place"
            ),
            Pointing | Claiming => {
                format!("{houses} has its {all} in {}", listed(each(self.cells).map(to_cell), "or"))
            }
            NakedPair | NakedTriple | NakedQuad => format!("in {houses}, {pattern} can be only {any}"),
            HiddenPair | HiddenTriple | HiddenQuad => format!("in {houses}, {all} fit only in {pattern}"),
            XWing | Swordfish | Jellyfish => {
                format!("in {houses}, {all} fits only in {pattern}, which uses up the lines that cross there")
            }
            TwoStrongLinks | ThreeStrongLinks if self.key_cells == 0 => {
                format!("the places of {all} in {houses} form a ring, so it is on one side of each joint")
            }
            TwoStrongLinks | ThreeStrongLinks => {
                format!("the places of {all} in {houses} form a chain, so it is at an end, in {key_cells}")
            }
            XyWing | XyzWing | WxyzWing | VwxyzWing => {
                format!(
                    "{pattern} have only {all}, and whichever {key_cells} takes, {lost} must be among them"
                )
            }
            UniqueRectangle | UniqueLoop => {
                let consequence = match self.rank {
                    WITH_SET => format!(", which completes a set in {houses}"),
                    CONFINED_DIGIT => format!(
                        ", and the other of them needs the one of {all} that has no other place there"
                    ),
                    _ => String::new(),
                };
                format!(
                    "if {pattern} held only {all}, those could swap; as the solution is unique, {key_cells} has another digit{consequence}"
                )
            }
            Bug => format!(
                "without {any} in {pattern}, all candidates would pair up, and the solution would not be unique"
            ),
            AlignedPair | AlignedTriple => {
                format!("some ways to fill {pattern} would leave no candidate in {key_cells}")
            }
            XCycle | YCycle | Cycle => {
                format!("{}, and so around; either all that holds, or all the opposite", path(&self.path))
            }
            XChain | ForcingChain => format!("{}, which contradicts itself", path(&self.path)),
            Nishio | MultipleChains | DynamicChains | DynamicChainsPlus | NestedChains => {
                self.argument.as_ref().map(|argument| self.argue(argument, &houses)).unwrap_or_default()
            }
        }
    }

    fn argue(&self, Argument { branching, branches, inner_steps, length }: &Argument, house: &str) -> String {
        let ((cell, digit), _) = branches[0][0];
        let all = || Vec::from_iter(branches.iter().map(|claims| branch(claims))).join("; ");
        let argument = match (branching, &branches[..]) {
            (Branching::Contradiction, [one, other]) => {
                // The second branch need not say again what the first has shown.
                let rest = Vec::from_iter(other.iter().copied().filter(|claim| !one.contains(claim)));
                let (first, second) = if rest.is_empty() { (one, &other[..1]) } else { (one, &rest[..]) };
                format!("{}; but then also {}, which is a contradiction", branch(first), consequences(second))
            }
            (Branching::Cell, _) => {
                let candidates = branches.iter().fold(0, |all, claims| all | 1 << claims[0].0.1);
                format!("{} must be {}; {}", to_cell(cell), digits(candidates, "or"), all())
            }
            (Branching::House, _) => format!("{} must be somewhere in {house}; {}", digit + 1, all()),
            _ => all(),
        };
        match (self.technique, inner_steps) {
            (DynamicChainsPlus, _) | (NestedChains, 0) => {
                format!("{argument} (some of these deductions need pointing, claiming, a pair or an X-wing)")
            }
            (NestedChains, 1) => {
                format!(
                    "{argument} (one of these deductions needs a chain of its own; there are {length} in all)"
                )
            }
            (NestedChains, _) => {
                format!(
                    "{argument} ({inner_steps} of these deductions need chains of their own; there are {length} in all)"
                )
            }
            _ => argument,
        }
    }

    fn effect(&self) -> String {
        let removal = |digit: usize| format!("{} cannot be {}", cells(self.removed[digit]), digit + 1);
        let removals = (0..9).filter(|&digit| self.removed[digit] != 0).map(removal);
        let placement = self.placed.map(|(cell, digit)| format!("{} is {}", to_cell(cell), digit + 1));
        placement.into_iter().chain(removals).collect::<Vec<_>>().join("; ")
    }
}

/// The reason, and then what follows from it.
impl fmt::Display for Step {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: so {}", self.reason(), self.effect())
    }
}
