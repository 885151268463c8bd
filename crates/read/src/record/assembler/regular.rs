//! Passes on records of one width where they lie in the input, without a copy into a batch.

use super::{Assembler, Outlet};
use crate::record::records::{Entries, Entry, Field, Position, Records, Solutions};
use crate::record::schema::Role;
use crate::record::table::Table;

impl Assembler<'_> {
    /// Where the last record's grids were copied from, if it held nothing else that needs a check.
    pub fn last_grid_addresses(&self) -> Option<impl Iterator<Item = usize>> {
        let Table { puzzles, solutions, texts, entries, copies, carried, stated, .. } = &*self.table;
        let has_solution = solutions.len() == entries.len();
        let is_plain = !entries.is_empty()
            && self.table.schema.spelling == self.schema.spelling
            && copies.ends.len().max(carried.ends.len()).max(stated.len()) < entries.len()
            && has_solution == self.schema.stores(Role::Solution)
            && self.text_roles.iter().all(|&role| texts[role].ends.len() < entries.len());
        let addresses = [Some(puzzles.last_address), has_solution.then_some(solutions.last_address)];
        is_plain.then(|| addresses.into_iter().flatten())
    }

    /// Whether records can be passed on where they lie, since they are checked on this thread.
    pub fn takes_regular(&self) -> bool {
        matches!(self.outlet, Outlet::Checks { .. })
    }

    /// Passes on records that follow each other, from the one at `first` on.
    pub fn regular(&mut self, first: Position, puzzles: Field<'_>, solutions: Option<Solutions<'_>>) {
        self.lend(
            Entries::Regular(Entry { position: first, skipped: self.account.extent.skipped }),
            puzzles,
            solutions,
        );
    }

    /// The same for puzzles on every other line from this one on, each with its solution below it.
    pub fn regular_pairs(&mut self, line: u64, puzzles: Field<'_>, solutions: Solutions<'_>) {
        let first = Entry { position: Position::line(line), skipped: self.account.extent.skipped };
        self.lend(Entries::Pairs(first), puzzles, Some(solutions));
    }

    fn lend(&mut self, entries: Entries<'_>, puzzles: Field<'_>, solutions: Option<Solutions<'_>>) {
        self.flush();
        let Outlet::Checks { source, take } = &mut self.outlet else {
            unreachable!("regular records are checked on the thread that reads them")
        };
        let ids = Some(&self.table.ids);
        let arrow_rows = self.arrow_rows.take(puzzles.verdicts.len());
        take(&Records {
            arrow_rows: Some(&arrow_rows),
            stated: Some(&[]),
            ids,
            entries,
            source,
            ..Records::in_memory(self.schema, puzzles, solutions)
        });
        self.account.extent.records += puzzles.verdicts.len() as u64;
        self.table.ids.passed += puzzles.verdicts.len() as u64;
    }
}
