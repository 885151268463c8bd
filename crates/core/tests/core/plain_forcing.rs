//! The ladder above 7.5 by its definitions: every run is made, each fact lists its parents, and nothing is remembered.

use std::collections::{BTreeSet, VecDeque};
use std::rc::Rc;
use std::sync::LazyLock;

use sudoku_audit_core::Scale;

use crate::oracle::are_peers;

/// A candidate: nine times its cell, plus its digit from 0.
type Node = usize;
/// A node, and whether it is true.
pub type Claim = (Node, bool);
/// Which nodes are left.
pub type Candidates = [bool; 729];
/// 0 and a cell; or 1, 2 or 3 for a box, row or column, and nine times its number plus a digit.
type Unit = (usize, usize);

fn units(node: Node) -> [Unit; 4] {
    let (row, column, digit) = (node / 81, node / 9 % 9, node % 9);
    [
        (0, node / 9),
        (1, 9 * (row / 3 * 3 + column / 3) + digit),
        (2, 9 * row + digit),
        (3, 9 * column + digit),
    ]
}

fn places((kind, nth): Unit) -> &'static [Node] {
    static ALL: LazyLock<Vec<Vec<Node>>> = LazyLock::new(|| {
        let of = |unit: Unit| (0..729).filter(|&node| units(node).contains(&unit)).collect();
        (0..4 * 81).map(|at| of((at / 81, at % 81))).collect()
    });
    &ALL[81 * kind + nth]
}

fn members(grid: &Candidates, unit: Unit) -> Vec<Node> {
    places(unit).iter().copied().filter(|&node| grid[node]).collect()
}

#[derive(Clone, Copy, PartialEq)]
enum Rule {
    Chains,
    Nishio,
    Multiple,
    Dynamic,
    Plus(&'static [Rule]),
}

#[derive(Clone)]
struct Fact {
    claim: Claim,
    parents: Vec<usize>,
    unit: Option<Unit>,
    inner: Option<Rc<Step>>,
}

struct Run {
    facts: Vec<Fact>,
    recorded: [[Option<usize>; 2]; 729],
    /// The false facts that wait, and the true ones.
    queues: [VecDeque<usize>; 2],
    /// The two facts that contradict each other, of which the second is not recorded.
    clash: Option<[usize; 2]>,
    copy: Candidates,
    erases: bool,
}

impl Run {
    fn find(&self, (node, is_true): Claim) -> Option<usize> {
        self.recorded[node][usize::from(is_true)]
    }

    fn add(&mut self, fact: Fact) {
        let ((node, is_true), index) = (fact.claim, self.facts.len());
        if self.clash.is_none() && self.find(fact.claim).is_none() {
            self.facts.push(fact);
            self.clash = self.find((node, !is_true)).filter(|_| self.erases).map(|other| [other, index]);
            if self.clash.is_none() {
                self.recorded[node][usize::from(is_true)] = Some(index);
                self.queues[usize::from(is_true)].push_back(index);
            }
        }
    }

    fn erased(&self, grid: &Candidates, nodes: &[Node]) -> Vec<usize> {
        nodes
            .iter()
            .filter(|&&node| grid[node] && !self.copy[node])
            .map(|&node| self.find((node, false)).unwrap())
            .collect()
    }

    fn proof(&self, end: usize) -> Vec<&Fact> {
        let mut all = BTreeSet::from([end]);
        for index in (0..=end).rev() {
            if all.contains(&index) {
                all.extend(&self.facts[index].parents);
            }
        }
        all.into_iter().map(|index| &self.facts[index]).collect()
    }
}

#[derive(Default)]
struct Step {
    /// Steps are sorted by this, and then as they were found.
    rank: [usize; 3],
    length: usize,
    conclusion: Claim,
    removes: Vec<Node>,
    /// An outer run takes its parents from what it has erased of these.
    reasons: Vec<Node>,
    branches: Vec<(Claim, BTreeSet<Claim>)>,
}

impl Step {
    fn of(grid: &Candidates, conclusion @ (node, is_true): Claim, branches: &[(&Run, usize)]) -> Step {
        let mut removes = members(grid, (0, node / 9));
        removes.retain(|&other| (other == node) != is_true);
        let (mut step, mut inner) = (Step { conclusion, removes, ..Step::default() }, Vec::<&Step>::new());
        for &(run, end) in branches {
            let proof = run.proof(end);
            step.length += proof.len();
            step.reasons.extend(proof.iter().filter_map(|fact| fact.unit).flat_map(places));
            step.branches.push((run.facts[end].claim, proof.iter().map(|fact| fact.claim).collect()));
            for used in proof.iter().filter_map(|fact| fact.inner.as_deref()) {
                if inner.iter().all(|known| known.branches != used.branches) {
                    inner.push(used);
                }
            }
        }
        step.length += inner.iter().map(|used| used.length).sum::<usize>();
        step
    }
}

fn bonus(length: usize) -> usize {
    let limits =
        [4, 6, 8, 12, 16, 24, 32, 48, 64, 96, 128, 192, 256, 384, 512, 768, 1024, 1536, 2048, 3072, 4096];
    limits.iter().filter(|&&limit| length > limit + 2).count()
}

/// What a pattern removes, and where its parents are.
type Pattern = (Vec<Node>, Vec<Node>);

/// The kinds of unit in which a true node makes others false, and those in which a false node makes one true.
type Links = [&'static [usize]; 2];
const ONE_DIGIT: Links = [&[1, 2, 3]; 2];
const IN_CELLS: Links = [&[0, 1, 2, 3], &[0]];
const MIXED: Links = [&[0, 1, 2, 3]; 2];

fn consequences(grid: &Candidates, links: Links, (node, is_true): Claim) -> Vec<(Claim, Unit)> {
    let mut all = Vec::new();
    for unit in links[usize::from(!is_true)].iter().map(|&kind| units(node)[kind]) {
        let others = places(unit).iter().filter(|&&other| other != node && grid[other]);
        if is_true || others.clone().count() == 1 {
            all.extend(others.map(|&other| ((other, !is_true), unit)));
        }
    }
    all
}

fn pairs() -> impl Iterator<Item = [usize; 2]> + Clone {
    (0..9).flat_map(|later| (0..later).map(move |earlier| [earlier, later]))
}

struct Plain {
    scale: Scale,
    /// The candidates of the puzzle itself.
    real: Candidates,
}

impl Plain {
    fn run(&self, grid: &Candidates, rule: Rule, links: Links, assumption: Claim) -> Run {
        let erases = !matches!(rule, Rule::Chains | Rule::Multiple);
        let (facts, queues) = Default::default();
        let mut run = Run { facts, recorded: [[None; 2]; 729], queues, clash: None, copy: *grid, erases };
        run.add(Fact { claim: assumption, parents: Vec::new(), unit: None, inner: None });
        while run.clash.is_none() {
            let Some(index) = run.queues[1].pop_front().or_else(|| run.queues[0].pop_front()) else {
                match rule {
                    Rule::Plus(inner) if self.remove_more(grid, inner, &mut run) => continue,
                    _ => break,
                }
            };
            let (node, is_true) = run.facts[index].claim;
            for (claim, unit) in consequences(&run.copy, links, (node, is_true)) {
                let mut parents = if is_true { Vec::new() } else { run.erased(grid, places(unit)) };
                parents.push(index);
                run.add(Fact { claim, parents, unit: (!is_true).then_some(unit), inner: None });
            }
            run.copy[node] &= is_true || !erases;
        }
        run
    }

    fn remove_more(&self, grid: &Candidates, inner: &[Rule], run: &mut Run) -> bool {
        let (copy, before) = (run.copy, run.facts.len());
        for family in 0..4 + inner.len() {
            let found: Vec<(Pattern, Option<Rc<Step>>)> = match family.checked_sub(4) {
                None => self.patterns(&copy, family).into_iter().map(|pattern| (pattern, None)).collect(),
                Some(nth) => {
                    let steps = self.steps(&copy, inner[nth]).into_iter();
                    steps
                        .map(|step| ((step.removes.clone(), step.reasons.clone()), Some(Rc::new(step))))
                        .collect()
                }
            };
            for ((mut removes, reasons), inner) in found {
                let parents = run.erased(grid, &reasons);
                removes.sort_by_key(|node| {
                    (if self.scale == Scale::Exchange { node / 9 % 16 } else { 0 }, *node)
                });
                for node in removes.into_iter().filter(|&node| copy[node] && !parents.is_empty()) {
                    run.add(Fact {
                        claim: (node, false),
                        parents: parents.clone(),
                        unit: None,
                        inner: inner.clone(),
                    });
                }
            }
            if run.facts.len() > before {
                return true;
            }
        }
        false
    }

    fn patterns(&self, copy: &Candidates, family: usize) -> Vec<Pattern> {
        let mut all = Vec::new();
        let unit = |kind: usize, house: usize, digit: usize| (kind, 9 * house + digit);
        let houses = [1, 3, 2].into_iter().flat_map(|kind| (0..9).map(move |house| (kind, house)));
        // Two units with two members each, which pair off in units of another kind.
        let mut twins = |two: [Unit; 2], kind: usize| {
            let [own, other] = two.map(|unit| members(copy, unit));
            let across = |nodes: &[Node]| Vec::from_iter(nodes.iter().map(|&node| units(node)[kind]));
            if own.len() == 2 && across(&own) == across(&other) {
                let covered = across(&own).into_iter().flat_map(places).copied();
                let removes = covered.filter(|node| !own.contains(node) && !other.contains(node)).collect();
                all.push((removes, two.map(places).concat()));
            }
        };
        match family {
            0 => return self.locked(copy),
            1 => {
                for (kind, house) in houses {
                    let is_open = |node: &&Node| !members(&self.real, (0, **node / 9)).is_empty();
                    if places(unit(kind, house, 0)).iter().filter(is_open).count() >= 5 {
                        pairs().for_each(|digits| twins(digits.map(|digit| unit(kind, house, digit)), 0));
                    }
                }
            }
            2 => {
                for (kind, house) in houses {
                    pairs().for_each(|two| {
                        twins(two.map(|nth| (0, places(unit(kind, house, 0))[nth] / 9)), kind)
                    });
                }
            }
            _ => {
                for (kind, lines) in
                    [3, 2].into_iter().flat_map(|kind| pairs().map(move |lines| (kind, lines)))
                {
                    (0..9).for_each(|digit| twins(lines.map(|line| unit(kind, line, digit)), 5 - kind));
                }
            }
        }
        all
    }

    fn locked(&self, copy: &Candidates) -> Vec<Pattern> {
        let mut all = Vec::new();
        for (rank, (kind, other_kind)) in [(1, 3), (1, 2), (3, 1), (2, 1)].into_iter().enumerate() {
            for nth in 0..81 {
                let own = members(copy, (kind, nth));
                if own.len() > 1
                    && own.iter().all(|&node| units(node)[other_kind] == units(own[0])[other_kind])
                {
                    let (second, house, digit) = (units(own[0])[other_kind], nth / 9, nth % 9);
                    let only = |one: Unit, other: Unit| {
                        Vec::from_iter(
                            places(one).iter().copied().filter(|node| !places(other).contains(node)),
                        )
                    };
                    let first = if self.scale == Scale::Exchange { digit } else { 0 };
                    all.push((
                        (rank, first, house, second),
                        (only(second, (kind, nth)), only((kind, nth), second)),
                    ));
                }
            }
        }
        all.sort();
        all.into_iter().map(|(_, pattern)| pattern).collect()
    }

    /// All the steps of a rule, the best first.
    fn steps(&self, grid: &Candidates, rule: Rule) -> Vec<Step> {
        let open = (0..81).map(|cell| members(grid, (0, cell))).filter(|nodes| nodes.len() > 1);
        let mut all = Vec::new();
        if rule == Rule::Chains {
            for mode in 0..3 {
                open.clone().flatten().for_each(|start| self.add_chains(grid, mode, start, &mut all));
            }
        } else {
            let links = if rule == Rule::Nishio { ONE_DIGIT } else { MIXED };
            let run = |node: Node, is_true| self.run(grid, rule, links, (node, is_true));
            let is_open = |node: Node| grid[node] && members(grid, (0, node / 9)).len() > 1;
            let runs: Vec<_> = (0..729).map(|node| is_open(node).then(|| run(node, true))).collect();
            let if_true = |node: &Node| runs[*node].as_ref();
            let branch_on = |unit: Unit, kind: usize| {
                let runs: Option<Vec<&Run>> = members(grid, unit).iter().map(if_true).collect();
                let mut steps = runs.map_or(Vec::new(), |runs| common(grid, &runs, kind));
                steps.iter_mut().for_each(|step| step.reasons.extend(places(unit)));
                steps
            };
            for nodes in open.filter(|nodes| rule != Rule::Multiple || nodes.len() > 2) {
                for &node in &nodes {
                    if rule != Rule::Multiple {
                        let both = [if_true(&node).unwrap(), &run(node, false)];
                        for (run, mut ends) in both.into_iter().filter_map(|run| Some((run, run.clash?))) {
                            ends.sort_by_key(|&end| !run.facts[end].claim.1);
                            let step =
                                Step::of(grid, (node, !run.facts[0].claim.1), &ends.map(|end| (run, end)));
                            all.push(Step { rank: [step.length, 3, 0], ..step });
                        }
                        if rule != Rule::Nishio && nodes.len() > 2 {
                            all.extend(common(grid, &both, 0));
                        }
                    }
                    for unit in units(node).into_iter().skip(1).filter(|_| rule != Rule::Nishio) {
                        if matches!(members(grid, unit)[..], [first, _, ..] if first == node) {
                            all.extend(branch_on(unit, 2));
                        }
                    }
                }
                if rule != Rule::Nishio {
                    all.extend(branch_on((0, nodes[0] / 9), 1));
                }
            }
        }
        all.sort_by_key(|step| step.rank);
        all
    }

    fn add_chains(&self, grid: &Candidates, mode: usize, start: Node, all: &mut Vec<Step>) {
        let (links, of_cycles, of_chains) = [(ONE_DIGIT, 65, 66), (IN_CELLS, 65, 0), (MIXED, 70, 70)][mode];
        let (mut paths, mut seen) = (VecDeque::from([vec![((start, true), None)]]), BTreeSet::new());
        while let Some(path) = paths.pop_front() {
            let last = path[path.len() - 1].0;
            for (claim, unit) in consequences(grid, links, last) {
                let longer = [&path[..], &[(claim, Some(unit))]].concat();
                if claim == (start, true) && path.len() >= 4 {
                    let claims = || path.iter().map(|&(claim, _)| claim);
                    let sees = |node: Node, value| {
                        claims().any(|(own, is_true)| {
                            is_true == value && own % 9 == node % 9 && are_peers(81, own / 9, node / 9)
                        })
                    };
                    let is_outside = |node: Node| claims().all(|(own, _)| own / 9 != node / 9);
                    all.push(Step {
                        rank: [of_cycles + bonus(path.len()), path.len(), mode],
                        length: path.len(),
                        conclusion: claim,
                        removes: (0..729)
                            .filter(|&node| {
                                grid[node] && sees(node, true) && sees(node, false) && is_outside(node)
                            })
                            .collect(),
                        reasons: longer
                            .iter()
                            .filter_map(|&(_, unit)| unit)
                            .flat_map(places)
                            .copied()
                            .collect(),
                        branches: vec![(last, claims().collect())],
                    });
                } else if path.iter().all(|&(own, _)| own != claim) && (!claim.1 || seen.insert(claim.0)) {
                    paths.push_back(longer);
                }
            }
        }
        for is_true in [true, false].into_iter().filter(|_| of_chains > 0) {
            let run = self.run(grid, Rule::Chains, links, (start, is_true));
            if let Some(end) = run.find((start, !is_true)) {
                let step = Step::of(grid, (start, !is_true), &[(&run, end)]);
                all.push(Step { rank: [of_chains + bonus(step.length), step.length, mode], ..step });
            }
        }
    }
}

/// A step for each claim that all the runs have recorded.
fn common(grid: &Candidates, runs: &[&Run], kind: usize) -> Vec<Step> {
    let claims = |value| runs[0].facts.iter().map(|fact| fact.claim).filter(move |claim| claim.1 == value);
    let step = |claim| {
        let branches: Option<Vec<_>> = runs.iter().map(|&run| Some((run, run.find(claim)?))).collect();
        let step = Step::of(grid, claim, &branches?);
        Some(Step { rank: [step.length, kind, 0], ..step })
    };
    claims(true).chain(claims(false)).filter_map(step).collect()
}

/// The rating in tenths and the conclusion of the next step, where the ladder up to 7.5 has none.
pub fn step(grid: &Candidates, scale: Scale) -> Option<(usize, Claim)> {
    let rules = [
        (75, Rule::Nishio),
        (80, Rule::Multiple),
        (85, Rule::Dynamic),
        (90, Rule::Plus(&[])),
        (95, Rule::Plus(&[Rule::Chains])),
        (100, Rule::Plus(&[Rule::Chains, Rule::Multiple])),
        (105, Rule::Plus(&[Rule::Dynamic])),
    ];
    rules.into_iter().find_map(|(base, rule)| {
        let step = Plain { scale, real: *grid }.steps(grid, rule).into_iter().next()?;
        Some((base + bonus(step.length), step.conclusion))
    })
}
