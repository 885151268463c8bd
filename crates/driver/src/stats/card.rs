//! The figures as tables and charts.

use std::collections::BTreeMap;

use super::counts::SYMMETRIES;
use super::figures::{Accuracy, Figures, Stats};
use super::task::KINDS;
use crate::check::score::Outcome;
use crate::choices::{Match, name_of};
use crate::output::document::{Document, Table};
use crate::output::terminal;
use crate::words::{counted, grouped};

/// The most groups, inputs or warnings that are listed. The JSON has all of them.
const LISTED: usize = 64;

type Named<'a> = (&'a str, &'a Figures);

fn percent(share: Option<f64>) -> String {
    // Rounding would show a model with a few mistakes as perfect, and a rare case as none.
    let shown = |share: f64| if share > 0.0 && share < 1.0 { share.clamp(0.001, 0.999) } else { share };
    share.map_or("-".to_owned(), |share| format!("{:.1}%", 100.0 * shown(share)))
}

fn share(part: u64, whole: u64) -> String {
    percent((whole > 0).then(|| part as f64 / whole as f64))
}

impl Stats {
    pub(crate) fn card(&self) -> Document {
        let all = &self.all;
        let mut card = Document::new(&counted(all.records, "Sudoku record"));
        if all.invalid > 0 {
            card.text(&format!(
                "Records that are not valid grids, and count in no other figure: {}. The check command lists them.",
                grouped(all.invalid)
            ));
        }
        for warning in self.warnings.iter().take(LISTED) {
            card.warning(warning);
        }
        card.section("Records").table(self.overview());
        if self.matching.is_none() {
            card.text("No leaks were looked for. --split names the splits, and --match compares groups.");
        }
        if self.groups.len() > LISTED {
            card.text(&format!("The JSON has all {}.", counted(self.groups.len() as u64, "group")));
        }
        self.add_matches(&mut card);
        self.add_accuracy(&mut card);
        card.section("Clues").table(self.histogram("clues", |figures| Some(&figures.clues)));
        if !all.cages.is_empty() {
            card.section("Cages in a puzzle").table(self.histogram("cages", |figures| Some(&figures.cages)));
            card.section("Cells in a cage")
                .table(self.histogram("cells", |figures| Some(&figures.cage_sizes)));
        }
        if let Some(unrated) = all.unrated {
            card.section("Ratings").table(self.histogram("rating", |figures| figures.ratings.as_ref()));
            card.text(&format!(
                "Puzzles that are not rated because they do not have exactly one solution: {}.",
                grouped(unrated)
            ));
        }
        card.section("Digits among the clues")
            .table(self.histogram("digit", |figures| Some(&figures.digits)));
        let mut symmetries = Table::new(["symmetry", "grids", "share"]);
        for name in SYMMETRIES.map(name_of) {
            let count = all.symmetry[&name];
            symmetries.row([name, grouped(count), share(count, all.valid())]);
        }
        card.section("Symmetry of the clues").table(symmetries);
        self.add_inputs(&mut card);
        card
    }

    /// The first groups.
    fn listed(&self) -> Vec<Named<'_>> {
        self.order.iter().take(LISTED).map(|name| (name.as_str(), &self.groups[name])).collect()
    }

    /// A table with a row for each group, and one for all records.
    fn by_group(&self, head: &[&str], cells: impl Fn(&Figures) -> Vec<String>) -> Table {
        let noun = self.by.as_deref().unwrap_or(if self.groups.is_empty() { "" } else { "split" });
        let mut table = Table::new([&[noun], head].concat());
        for (name, figures) in self.listed().into_iter().chain([("all", &self.all)]) {
            table.row([name.to_owned()].into_iter().chain(cells(figures)));
        }
        table
    }

    fn overview(&self) -> Table {
        self.by_group(&["records", "invalid", "fewest clues", "mean", "most", "symmetric"], |figures| {
            let valid = figures.valid();
            let clues = &figures.clues;
            let mean = (valid > 0)
                .then(|| format!("{:.1}", figures.digits.values().sum::<u64>() as f64 / valid as f64));
            let range =
                [clues.keys().next().map(usize::to_string), mean, clues.keys().last().map(usize::to_string)];
            let counts = [figures.records, figures.invalid].map(grouped).into_iter();
            let symmetric = share(figures.symmetry[&name_of(SYMMETRIES[0])], valid);
            counts.chain(range.map(|figure| figure.unwrap_or("-".to_owned()))).chain([symmetric]).collect()
        })
    }

    fn add_matches(&self, card: &mut Document) {
        if !self.all.distinct.is_empty() {
            let counts =
                |figures: &Figures| KINDS.map(|kind| grouped(figures.distinct[&name_of(kind)])).into();
            card.section("Distinct")
                .table(self.by_group(&["as written", "up to symmetry", "solutions, up to symmetry"], counts));
            let reasons = [
                (Match::Equivalent, "their size can be compared only as written"),
                (
                    Match::Solution,
                    "they lack a unique solution, or their size can be compared only as written",
                ),
            ];
            for (kind, why) in reasons {
                let kind = name_of(kind);
                if let Some(&gaps) = self.all.not_compared.get(&kind) {
                    card.text(&format!(
                        "Grids that --match {kind} leaves out, since {why}: {}.",
                        grouped(gaps)
                    ));
                }
            }
        }
        let Some(kind) = self.matching else { return };
        let names: Vec<&str> = self.listed().into_iter().map(|(name, _)| name).collect();
        let mut matrix = Table::new(
            ["records of".to_owned()].into_iter().chain(names.iter().map(|name| format!("in {name}"))),
        );
        for &name in &names {
            let cell = |&other: &&str| match self.leakage[name][other] {
                0 => "0".to_owned(),
                count => format!("{} ({})", grouped(count), share(count, self.groups[name].valid())),
            };
            matrix.row([name.to_owned()].into_iter().chain(names.iter().map(cell)));
        }
        card.section("Leakage").table(matrix);
        card.text(&format!(
            "Each figure counts the records of its row that match a record of its column (--match {}). The diagonal counts duplicates.",
            name_of(kind)
        ));
    }

    fn add_accuracy(&self, card: &mut Document) {
        let Some(all) = &self.all.accuracy else { return };
        let head = [&["predictions", "puzzles solved", "blanks right"][..], &Outcome::ALL.map(Outcome::name)]
            .concat();
        let cells = |accuracy: &Accuracy| {
            let outcomes = Outcome::ALL.map(|outcome| grouped(accuracy.outcomes[outcome.name()]));
            [grouped(accuracy.predictions), percent(accuracy.puzzles), percent(accuracy.cells)]
                .into_iter()
                .chain(outcomes)
        };
        card.section("Accuracy")
            .table(self.by_group(&head, |figures| figures.accuracy.iter().flat_map(cells).collect()));
        if let Some(input) = self.inputs.first() {
            card.text(&format!("{} was read as {}.", input.origin, input.read_as));
        }
        if !all.by_rating.is_empty() {
            let mut table = Table::new(["rating"].into_iter().chain(head));
            for (rating, accuracy) in by_number(&all.by_rating) {
                table.bar(
                    [rating.clone()].into_iter().chain(cells(accuracy)),
                    accuracy.puzzles.unwrap_or(0.0),
                );
            }
            card.section("Accuracy by rating").table(table);
        }
    }

    fn histogram<K: Ord + ToString>(
        &self,
        noun: &str,
        of: impl Fn(&Figures) -> Option<&BTreeMap<K, u64>>,
    ) -> Table {
        let mut columns = if self.groups.len() <= LISTED { self.listed() } else { Vec::new() };
        columns.push(("all", &self.all));
        let mut table = Table::new([noun].into_iter().chain(columns.iter().map(|(name, _)| *name)));
        for (key, &total) in of(&self.all).into_iter().flat_map(by_number) {
            let count = |(_, figures): &Named<'_>| {
                grouped(of(figures).and_then(|counts| counts.get(key)).copied().unwrap_or(0))
            };
            table.bar([key.to_string()].into_iter().chain(columns.iter().map(count)), total as f64);
        }
        table
    }

    fn add_inputs(&self, card: &mut Document) {
        let mut table = Table::new(["input", "read as", "records"]).with_words(2);
        for input in self.inputs.iter().take(LISTED) {
            let unread =
                terminal::unchecked(input).map(|names| format!("; not read: {names}")).unwrap_or_default();
            table.row([input.origin.to_string(), input.read_as.clone() + &unread, grouped(input.records)]);
        }
        for origin in self.skipped.iter().take(LISTED) {
            table.row([&origin.to_string(), "skipped", "-"]);
        }
        card.section("Inputs").table(table);
        if self.inputs.len().max(self.skipped.len()) > LISTED {
            card.text(&format!(
                "The JSON has all {}.",
                counted((self.inputs.len() + self.skipped.len()) as u64, "input")
            ));
        }
    }
}

/// The entries with 9.9 before 10.0, and with any key that is no number after those.
fn by_number<K: ToString, V>(entries: &BTreeMap<K, V>) -> Vec<(&K, &V)> {
    let mut all = Vec::from_iter(entries);
    all.sort_by_cached_key(|(key, _)| key.to_string().parse().unwrap_or(f64::INFINITY).to_bits());
    all
}
