//! The ladder up to 4.4 and the trial-and-error depth, by their definitions, one step at a time.

use std::sync::LazyLock;

use crate::oracle::are_peers;

/// The boxes, the rows and the columns.
static HOUSES: LazyLock<Vec<Vec<usize>>> = LazyLock::new(|| {
    let house = |cell: usize| [cell / 27 * 3 + cell % 9 / 3, 9 + cell / 9, 18 + cell % 9];
    (0..27).map(|nth| (0..81).filter(|&cell| house(cell).contains(&nth)).collect()).collect()
});

/// A cell and a digit from 0.
type Candidate = (usize, usize);

enum Step {
    Place(Candidate),
    Remove(Vec<Candidate>),
}

fn removal(candidates: impl Iterator<Item = Candidate>) -> Option<Step> {
    let candidates: Vec<_> = candidates.collect();
    (!candidates.is_empty()).then_some(Step::Remove(candidates))
}

fn only<T>(mut items: impl Iterator<Item = T>) -> Option<T> {
    items.next().filter(|_| items.next().is_none())
}

fn bits(set: u16) -> impl Iterator<Item = usize> + Clone {
    (0..9).filter(move |bit| set >> bit & 1 == 1)
}

/// Each `size` of nine sets, none with fewer than two members, that have `size` members in all; and those members.
fn tight(sets: [u16; 9], size: u32) -> impl Iterator<Item = (u16, u16)> {
    let choices = (0..512u16).filter(move |&chosen| {
        chosen.count_ones() == size && bits(chosen).all(|nth| sets[nth].count_ones() > 1)
    });
    choices
        .map(move |chosen| (chosen, bits(chosen).fold(0, |members, nth| members | sets[nth])))
        .filter(move |(_, members)| members.count_ones() == size)
}

#[derive(Clone)]
struct State {
    values: [u8; 81],
    candidates: [u16; 81],
}

impl State {
    fn of(values: &[u8]) -> State {
        let mut state = State { values: [0; 81], candidates: [0o777; 81] };
        (0..81)
            .filter(|&cell| values[cell] > 0)
            .for_each(|cell| state.apply(Step::Place((cell, usize::from(values[cell]) - 1))));
        state
    }

    fn apply(&mut self, step: Step) {
        match step {
            Step::Place((cell, digit)) => {
                (self.values[cell], self.candidates[cell]) = (digit as u8 + 1, 0);
                self.apply(Step::Remove(
                    (0..81).filter(|&peer| are_peers(81, cell, peer)).map(|peer| (peer, digit)).collect(),
                ));
            }
            Step::Remove(gone) => {
                gone.into_iter().for_each(|(cell, digit)| self.candidates[cell] &= !(1 << digit))
            }
        }
    }

    fn has(&self, (cell, digit): Candidate) -> bool {
        self.candidates[cell] >> digit & 1 == 1
    }

    fn places(&self, house: usize, digit: usize) -> u16 {
        (0..9).filter(|&nth| self.has((HOUSES[house][nth], digit))).map(|nth| 1 << nth).sum()
    }

    fn cells(&self, house: usize, digit: usize) -> impl Iterator<Item = usize> + Clone {
        bits(self.places(house, digit)).map(move |nth| HOUSES[house][nth])
    }

    fn hidden_single(&self, mut houses: impl Iterator<Item = usize>) -> Option<Step> {
        houses.find_map(|house| {
            (0..9).find_map(|digit| Some(Step::Place((only(self.cells(house, digit))?, digit))))
        })
    }

    fn naked_single(&self) -> Option<Step> {
        (0..81).find_map(|cell| Some(Step::Place((cell, only(bits(self.candidates[cell]))?))))
    }

    /// Each digit whose places in one of `houses` all lie in another house, and what that removes there.
    fn locked(&self, houses: std::ops::Range<usize>) -> Vec<Vec<Candidate>> {
        let mut found = Vec::new();
        for (house, digit) in houses.flat_map(|house| (0..9).map(move |digit| (house, digit))) {
            let cells: Vec<usize> = self.cells(house, digit).collect();
            for other in (0..27)
                .filter(|&other| cells.len() > 1 && cells.iter().all(|cell| HOUSES[other].contains(cell)))
            {
                found.push(
                    self.cells(other, digit)
                        .filter(|cell| !cells.contains(cell))
                        .map(|cell| (cell, digit))
                        .collect(),
                );
            }
        }
        found
    }

    fn direct_pointing(&self) -> Option<Step> {
        self.locked(0..9).into_iter().find_map(|gone| {
            let mut after = self.clone();
            after.apply(Step::Remove(gone));
            after.hidden_single(0..9)
        })
    }

    fn intersection(&self, houses: std::ops::Range<usize>) -> Option<Step> {
        self.locked(houses).into_iter().find_map(|gone| removal(gone.into_iter()))
    }

    fn hidden(&self, size: u32, is_direct: bool) -> Option<Step> {
        (0..27).find_map(|house| {
            let sets = std::array::from_fn(|digit| self.places(house, digit));
            tight(sets, size).find_map(|(digits, places)| {
                let (mut others, at) = (bits(!digits), |nth: usize| HOUSES[house][nth]);
                if is_direct {
                    return others.find_map(|digit| {
                        Some(Step::Place((at(only(bits(sets[digit] & !places))?), digit)))
                    });
                }
                removal(others.flat_map(|digit| bits(sets[digit] & places).map(move |nth| (at(nth), digit))))
            })
        })
    }

    fn naked(&self, size: u32) -> Option<Step> {
        HOUSES.iter().find_map(|cells| {
            let sets = std::array::from_fn(|nth| self.candidates[cells[nth]]);
            tight(sets, size).find_map(|(places, digits)| {
                removal(
                    bits(!places)
                        .flat_map(|nth| bits(sets[nth] & digits).map(move |digit| (cells[nth], digit))),
                )
            })
        })
    }

    fn fish(&self, size: u32) -> Option<Step> {
        [9, 18].into_iter().flat_map(|first| (0..9).map(move |digit| (first, digit))).find_map(
            |(first, digit)| {
                let sets = std::array::from_fn(|line| self.places(first + line, digit));
                tight(sets, size).find_map(|(lines, covers)| {
                    removal(bits(!lines).flat_map(|line| {
                        bits(sets[line] & covers).map(move |nth| (HOUSES[first + line][nth], digit))
                    }))
                })
            },
        )
    }

    /// The pivot has `size` candidates.
    fn wing(&self, size: u32) -> Option<Step> {
        let with = |size: u32| (0..81).filter(move |&cell| self.candidates[cell].count_ones() == size);
        with(size).find_map(|pivot| {
            let wings = || with(2).filter(move |&cell| are_peers(81, pivot, cell));
            wings().flat_map(|a| wings().map(move |b| (a, b))).find_map(|(a, b)| {
                let [own, first, second] = [pivot, a, b].map(|cell| self.candidates[cell]);
                let z = only(bits(first & second))
                    .filter(|_| own == if size == 2 { first ^ second } else { first | second })?;
                let sees_all = |&cell: &usize| {
                    [a, b, pivot].iter().take(size as usize).all(|&other| are_peers(81, cell, other))
                };
                removal(
                    (0..81).filter(sees_all).map(|cell| (cell, z)).filter(|&candidate| self.has(candidate)),
                )
            })
        })
    }

    fn is_solved(&self) -> bool {
        !self.values.contains(&0)
    }

    /// Says whether it finds no contradiction.
    fn try_to(&mut self, depth: u8) -> bool {
        loop {
            while let Some(step) = self.naked_single().or_else(|| self.hidden_single(0..27)) {
                self.apply(step);
            }
            let digits = |cell: usize| self.candidates[cell] | 1 << self.values[cell] >> 1;
            let is_whole =
                |cells: &Vec<usize>| cells.iter().fold(0, |all, &cell| all | digits(cell)) == 0o777;
            if (0..81).any(|cell| digits(cell) == 0) || !HOUSES.iter().all(is_whole) {
                return false;
            }
            let is_refuted = |&candidate: &Candidate| {
                let mut copy = self.clone();
                copy.apply(Step::Place(candidate));
                !copy.try_to(depth - 1)
            };
            let all = (0..81).flat_map(|cell| bits(self.candidates[cell]).map(move |digit| (cell, digit)));
            match removal(all.filter(|_| depth > 0).filter(is_refuted)) {
                Some(step) => self.apply(step),
                None => return true,
            }
        }
    }
}

type Rule = fn(&State) -> Option<Step>;

const LADDER: [(u8, Rule); 17] =
    [
        (10, |state| {
            state.hidden_single((0..27).filter(|&house| {
                only(HOUSES[house].iter().filter(|&&cell| state.values[cell] == 0)).is_some()
            }))
        }),
        (12, |state| state.hidden_single(0..9)),
        (15, |state| state.hidden_single(9..27)),
        (17, State::direct_pointing),
        (20, |state| state.hidden(2, true)),
        (23, State::naked_single),
        (25, |state| state.hidden(3, true)),
        (26, |state| state.intersection(0..9)),
        (28, |state| state.intersection(9..27)),
        (30, |state| state.naked(2)),
        (32, |state| state.fish(2)),
        (34, |state| state.hidden(2, false)),
        (36, |state| state.naked(3)),
        (38, |state| state.fish(3)),
        (40, |state| state.hidden(3, false)),
        (42, |state| state.wing(2)),
        (44, |state| state.wing(3)),
    ];

/// In tenths, unless it is above 4.4.
pub fn rating(values: &[u8]) -> Option<u8> {
    let (mut state, mut rating) = (State::of(values), 0);
    while !state.is_solved() {
        let (tenths, step) = LADDER.iter().find_map(|(tenths, rule)| Some((*tenths, rule(&state)?)))?;
        state.apply(step);
        rating = rating.max(tenths);
    }
    Some(rating)
}

/// Whether trial and error to this depth solves the puzzle.
pub fn yields_to(values: &[u8], depth: u8) -> bool {
    let mut state = State::of(values);
    state.try_to(depth) && state.is_solved()
}
