//! A step in plain words.

use std::fmt;

use super::geometry::{Cells, Nine, each, home, ones, to_cell, to_unit};
use super::loops::{CONFINED_DIGIT, WITH_SET};
use super::step::{Node, Step};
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

/// The nodes are true and false in turn.
fn path(nodes: &[Node]) -> String {
    let claim = |(nth, &(cell, digit)): (usize, &Node)| {
        format!("{} is {}{}", to_cell(cell), ["", "not "][nth % 2], digit + 1)
    };
    let claims: Vec<String> = nodes.iter().enumerate().map(claim).collect();
    claims
        .split_first()
        .map(|(first, rest)| format!("if {first}, then {}", rest.join(", ")))
        .unwrap_or_default()
}

impl Step {
    fn reason(&self) -> String {
        let (pattern, all, any) = (cells(self.cells), digits(self.digits, "and"), digits(self.digits, "or"));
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
