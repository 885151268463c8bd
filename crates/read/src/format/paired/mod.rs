//! Gives each record of the inputs its solution from a second input: by id where both have ids, and else by order.
//!
//! No piece knows how many records come before it. So a thread reads a piece of each input, and then
//! waits for its turn to claim solutions. Where both are cut alike, it gets those that it has just read.

mod bare_lines;
mod join;
mod solutions;
mod supply;
mod turn;

use std::sync::{Arc, Mutex};
use std::thread::Scope;

use sudoku_audit_core::{Kernel, Size};

use self::bare_lines::BareLines;
use self::solutions::Grids;
use self::supply::{Claim, Puzzles, Supply};
use self::turn::{Turn, turns};
use super::piece::{Body, Piece, Workspace};
use super::reader::{Input, Visit};
use crate::lock::lock;
use crate::problem::{Problem, Result};
use crate::record::{
    Account, Binding, Field, GridColumn, Position, Presence, Records, Role, Schema, Solutions, Value,
};
use crate::words::quoted;

#[derive(Clone)]
pub struct Pairing {
    kernel: Kernel,
    supply: Arc<Mutex<Supply>>,
}

impl Pairing {
    /// `walk` opens each input of solutions in turn. It is told the size of the first puzzles, if there are any.
    pub fn start<'s>(
        scope: &'s Scope<'s, '_>,
        kernel: Kernel,
        walk: impl FnOnce(Option<Size>, &mut Visit<'_>) -> Result<()> + Send + 's,
    ) -> Pairing {
        let supply = Supply::start(scope, kernel, walk);
        Pairing { kernel, supply: Arc::new(Mutex::new(supply)) }
    }

    /// Shows `visit` an input of puzzles as if it stored the next solutions. `from` names their source for
    /// the summary.
    pub fn pair<T>(
        &self,
        Input { mut reading, body }: Input<'_>,
        from: &str,
        visit: impl FnOnce(Input<'_>) -> T,
    ) -> T {
        let own_schema = Arc::clone(&reading.schema);
        let mut schema = Schema::clone(&own_schema);
        let is_numeric = schema.puzzle().is_numeric;
        schema.bindings.push(Binding { is_numeric, ..Binding::unnamed(Role::Solution, Presence::Required) });
        reading.schema = Arc::new(schema);
        reading.original = None;
        let puzzles = Puzzles { size: own_schema.spelling.size, have_ids: reading.may_have_ids() };
        let is_joined = lock(&self.supply).begin(puzzles);
        let column =
            lock(&self.supply).column.as_ref().map(|name| format!("{} of ", quoted(name.as_bytes())));
        let how = if is_joined { "id" } else { "order" };
        reading.details.push(format!("solutions in {}{from}, paired by {how}", column.unwrap_or_default()));
        body.with_pieces(self.kernel, &own_schema, |pieces| {
            // If the solutions run out, the piece keeps the pairs that it has and the next one fails. An
            // empty piece at the end makes sure that there is a next one.
            let last = Piece::Section(Box::new(|_| Ok(())));
            let mut next_turn = turns();
            let paired = pieces.chain([Ok(last)]).map(|piece| {
                let piece = piece?;
                let pairing = self.clone();
                let schema = Arc::clone(&own_schema);
                let turn = next_turn();
                Ok(Piece::Custom(Box::new(move |workspace, take| {
                    pairing.read_ahead(&mut workspace.bytes);
                    if is_joined {
                        return pairing.pair_by_id(workspace, piece, &schema, turn, take);
                    }
                    match BareLines::of(piece, pairing.kernel, &schema) {
                        Ok(lines) => pairing.pair_in_place(workspace, &lines, &schema, turn, take),
                        Err(piece) => {
                            let account = pairing.fill(workspace, piece, &schema, turn)?;
                            workspace.table.deliver(pairing.kernel, &[], take);
                            Ok(account)
                        }
                    }
                })))
            });
            visit(Input { reading, body: Body::Pieces(Box::new(paired)) })
        })
    }

    /// Passes on the records of a piece, each with the solution that has its id.
    fn pair_by_id(
        &self,
        workspace: &mut Workspace<'_>,
        piece: Piece,
        schema: &Arc<Schema>,
        turn: Turn,
        take: &mut dyn FnMut(&Records<'_>),
    ) -> Result<Account> {
        let Workspace { table, bytes: scratch, .. } = workspace;
        table.truncate(0);
        let mut account =
            piece.read_once(self.kernel, schema, scratch, &mut |records| table.append(records))?;
        turn.wait()?;
        let claims = lock(&self.supply).claim_by_id(table, scratch);
        turn.pass_on(claims.as_ref().map(drop).map_err(Problem::clone));
        for claim in claims? {
            let Some(Claim { piece, indices }) = claim else {
                table.solutions.push(Value::MISSING);
                continue;
            };
            piece.ensure_size(schema)?;
            piece.report_rivals(schema, &mut account);
            piece.grids(self.kernel, scratch)?.append_to(&mut table.solutions, indices)?;
        }
        table.deliver(self.kernel, &[], take);
        Ok(account)
    }

    /// Fills the workspace's table with the records of a piece, and their solutions.
    fn fill(
        &self,
        workspace: &mut Workspace<'_>,
        piece: Piece,
        schema: &Arc<Schema>,
        turn: Turn,
    ) -> Result<Account> {
        let Workspace { table, bytes: scratch, .. } = workspace;
        table.truncate(0);
        let mut account =
            piece.read_once(self.kernel, schema, scratch, &mut |records| table.append(records))?;

        for Claim { piece, indices } in self.claim(turn, table.len(), schema, &mut account, scratch)? {
            match Arc::try_unwrap(piece) {
                Ok(own) => match own.into_grids()? {
                    Grids::Copied(column) => table.solutions.append_owned(column, indices),
                    bare => bare.append_to(&mut table.solutions, indices)?,
                },
                Err(shared) => {
                    shared.grids(self.kernel, scratch)?.append_to(&mut table.solutions, indices)?
                }
            }
        }
        table.truncate(table.solutions.len());
        account.extent.records = table.len() as u64;
        Ok(account)
    }

    /// Passes on bare lines with their solutions. Solutions that are bare lines too are not copied.
    fn pair_in_place(
        &self,
        workspace: &mut Workspace<'_>,
        lines: &BareLines,
        schema: &Schema,
        turn: Turn,
        take: &mut dyn FnMut(&Records<'_>),
    ) -> Result<Account> {
        let mut account = Account::default();
        let mut first = 0;
        let claims = self.claim(turn, lines.len(), schema, &mut account, &mut workspace.bytes)?;
        let mut assembler = workspace.assembler(&[], take);
        for Claim { piece, indices } in claims.into_iter().filter(|claim| !claim.indices.is_empty()) {
            let own = first..first + indices.len();
            first = own.end;
            let mut pass_on = |solutions: Field<'_>| {
                lines.with_field(own.clone(), |puzzles| {
                    let mut kept = Vec::new();
                    let solutions = Solutions::compare(self.kernel, &puzzles, solutions, &mut kept);
                    assembler.regular(Position::line(own.start as u64 + 1), puzzles, Some(solutions));
                })
            };
            match piece.grids(self.kernel, &mut Vec::new())? {
                Grids::Bare(solutions) if solutions.spelling == lines.spelling => {
                    solutions.with_field(indices, pass_on)??
                }
                other => {
                    let mut column = GridColumn::of(schema, Role::Puzzle);
                    other.append_to(&mut column, indices)?;
                    column.check_rules(self.kernel);
                    pass_on(column.field())?;
                }
            }
        }
        assembler.set_lines(lines.len() as u64);
        account.add(&assembler.finish());
        Ok(account)
    }

    /// Waits for a piece's turn, and claims the solutions of its `count` puzzles.
    fn claim(
        &self,
        turn: Turn,
        count: usize,
        schema: &Schema,
        account: &mut Account,
        scratch: &mut Vec<u8>,
    ) -> Result<Vec<Claim>> {
        turn.wait()?;
        let mut claims = Vec::new();
        let claimed = lock(&self.supply).claim_all(count, schema, &mut claims, scratch);
        turn.pass_on(claimed);
        for claim in &claims {
            claim.piece.report_rivals(schema, account);
        }
        Ok(claims)
    }

    /// Reads a piece of the solutions, unless there is one for each reader already.
    fn read_ahead(&self, scratch: &mut Vec<u8>) {
        let piece = lock(&self.supply).add_reader();
        // A problem is reported by whoever claims the piece.
        if let Some(Ok(piece)) = piece {
            piece.grids(self.kernel, scratch).ok();
        }
    }

    /// Fails if solutions are left over.
    pub fn finish(self) -> Result<()> {
        lock(&self.supply).finish()
    }
}
