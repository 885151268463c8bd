//! Gives each record of the inputs its solution from a second input: by id where both have ids, and else by order.
//!
//! No piece knows how many records come before it. So a thread reads a piece of each input, and then
//! waits for its turn to claim solutions. Where both are cut alike, it gets those that it has just read.

use std::collections::VecDeque;
use std::ops::{ControlFlow, Range};
use std::sync::mpsc::{self, Receiver, Sender, SyncSender};
use std::sync::{Arc, Mutex, OnceLock};
use std::thread::Scope;

use sudoku_audit_core::{Kernel, Size};

use super::bare_lines::BareLines;
use super::join::Join;
use super::piece::{Body, Pace, Piece, Workspace};
use super::reader::{Input, Visit};
use super::text::TOO_LONG;
use crate::lock::lock;
use crate::origin::Origin;
use crate::problem::{Problem, Result, bail, problem};
use crate::record::{
    Account, Binding, Cause, Field, GridColumn, Position, Presence, Records, Role, Schema, Solutions, Table,
    Value,
};
use crate::source::Found;
use crate::words::{counted, quoted};

/// How many pieces of the solutions may be cut before any puzzle needs them.
const PIECES_AHEAD: usize = 4;

/// A piece of the solutions. Whoever needs it first reads it.
struct SolutionPiece {
    origin: Origin,
    schema: Arc<Schema>,
    /// Whether both its records and the puzzles have ids.
    is_joined: bool,
    /// Those ids, once it has been read.
    ids: Mutex<Vec<Vec<u8>>>,
    /// The sender only keeps the input open, so that a change to it is still noticed.
    unread: Mutex<Option<(Piece, Sender<()>)>>,
    grids: OnceLock<Result<Grids>>,
}

enum Grids {
    Bare(BareLines),
    Copied(GridColumn),
}

impl Grids {
    fn len(&self) -> usize {
        match self {
            Grids::Bare(lines) => lines.len(),
            Grids::Copied(column) => column.len(),
        }
    }

    fn append_to(&self, column: &mut GridColumn, indices: Range<usize>) -> Result<()> {
        match self {
            Grids::Bare(lines) => {
                lines.with_field(indices.clone(), |field| column.append(&field, 0..indices.len()))?
            }
            Grids::Copied(own) => column.append(&own.field(), indices),
        }
        Ok(())
    }
}

impl SolutionPiece {
    fn ensure_size(&self, puzzles: &Schema) -> Result<()> {
        let (size, other) = (puzzles.spelling.size, self.schema.spelling.size);
        if size != other {
            bail!("the puzzles are {size}, but the grids of --solutions are {other}");
        }
        Ok(())
    }

    /// Reports its other columns that could be the solutions.
    fn report_rivals(&self, puzzles: &Schema, account: &mut Account) {
        for rival in self.schema.unchecked.iter().filter(|column| column.rivals_solutions) {
            account.left_out.add_grids(&rival.name, &puzzles.ignored);
        }
    }

    fn grids(&self, kernel: Kernel, scratch: &mut Vec<u8>) -> Result<&Grids> {
        let read = || {
            let (piece, _open) = lock(&self.unread).take().ok_or_else(stopped)?;
            let piece = match BareLines::of(piece, kernel, &self.schema) {
                Ok(lines) => return Ok(Grids::Bare(lines)),
                Err(piece) => piece,
            };
            let mut grids = GridColumn::of(&self.schema, Role::Puzzle);
            grids.reserve(Pace::LARGEST_PAIRED);
            let mut has_long_line = false;
            let mut take = |records: &Records<'_>| {
                has_long_line |= records
                    .puzzles
                    .causes()
                    .any(|cause| matches!(cause, Cause::Said(why) if why == TOO_LONG));
                grids.append(&records.puzzles, 0..records.len());
                if self.is_joined {
                    let id = |index| records.id(index).unwrap_or_default().into_bytes();
                    lock(&self.ids).extend((0..records.len()).map(id));
                }
            };
            piece.read_once(kernel, &self.schema, scratch, &mut take).map_err(in_solutions(&self.origin))?;
            // It may end with a right answer, so it must not count as a reply without one.
            if has_long_line {
                let cause =
                    problem!("a line is longer than the limit of 1 MiB; save such long replies as Parquet");
                return Err(in_solutions(&self.origin)(cause));
            }
            grids.check_rules(kernel);
            Ok(Grids::Copied(grids))
        };
        self.grids.get_or_init(read).as_ref().map_err(Problem::clone)
    }
}

fn in_solutions(origin: &Origin) -> impl Fn(Problem) -> Problem {
    move |problem| problem.at(format_args!("the solutions in {origin}"))
}

/// What a piece says if one before it has failed. That one's problem is reported first.
fn stopped() -> Problem {
    problem!("the pairing has stopped")
}

/// The solutions that no puzzle has yet.
struct Supply {
    kernel: Kernel,
    incoming: Receiver<Result<Arc<SolutionPiece>>>,
    open: VecDeque<Result<Arc<SolutionPiece>>>,
    /// The grids of the first open piece that are claimed already.
    used: usize,
    /// The same for all pieces together.
    claimed: u64,
    /// How many threads are reading a piece of puzzles, and will claim solutions next.
    readers: usize,
    /// Lets the solutions be opened, once the first puzzles are known.
    start: Option<Sender<Puzzles>>,
    /// Present if the first solutions and the first puzzles have ids.
    join: Option<Join<Claim>>,
    /// The column of the first solutions, if it has a name.
    column: Option<String>,
}

/// What the reader of the solutions must know of the puzzles.
struct Puzzles {
    size: Size,
    have_ids: bool,
}

/// Some grids of a piece that has been read.
type Claim = (Arc<SolutionPiece>, Range<usize>);

impl Supply {
    fn open_next(&mut self) -> Option<&Result<Arc<SolutionPiece>>> {
        self.open.push_back(self.incoming.recv().ok()?);
        self.open.back()
    }

    /// Up to `most` of the next solutions, unless none is left.
    fn claim(&mut self, most: usize, scratch: &mut Vec<u8>) -> Result<Option<Claim>> {
        if self.open.is_empty() && self.open_next().is_none() {
            return Ok(None);
        }
        let piece = self.open[0].clone()?;
        let len = piece.grids(self.kernel, scratch)?.len();
        let grids = self.used..len.min(self.used.saturating_add(most));
        (self.used, self.claimed) = (grids.end, self.claimed + grids.len() as u64);
        if self.used == len {
            self.used = 0;
            self.open.pop_front();
        }
        Ok(Some((piece, grids)))
    }

    /// Opens the solutions, unless that has been done, and says whether they are joined by id.
    fn begin(&mut self, puzzles: Puzzles) -> bool {
        let have_ids = puzzles.have_ids;
        if let Some(start) = self.start.take() {
            start.send(puzzles).ok();
            let kernel = self.kernel;
            if let Some(Ok(piece)) = self.open_next() {
                // Its input stays open until it is read, and no later piece would come. Whoever claims it reports a problem.
                piece.grids(kernel, &mut Vec::new()).ok();
                let column = Some(piece.schema.puzzle().name.clone()).filter(|name| !name.is_empty());
                self.join = (have_ids && piece.is_joined).then(Join::new);
                self.column = column;
            }
        }
        self.join.is_some()
    }

    /// Offers the solutions of the next piece to a join, and says whether there was one.
    fn offer_next(&mut self, join: &mut Join<Claim>, scratch: &mut Vec<u8>) -> Result<bool> {
        let Some((piece, grids)) = self.claim(usize::MAX, scratch)? else { return Ok(false) };
        let ids = std::mem::take(&mut *lock(&piece.ids));
        for index in grids {
            let id = ids.get(index).map_or(&[][..], Vec::as_slice);
            join.offer(id, (Arc::clone(&piece), index..index + 1))
                .map_err(|problem| problem.at(&piece.origin))?;
        }
        Ok(true)
    }

    /// Claims the solution with the id of each puzzle, if there is one.
    fn claim_by_id(&mut self, puzzles: &Table, scratch: &mut Vec<u8>) -> Result<Vec<Option<Claim>>> {
        self.readers -= 1;
        let mut join = self.join.take().ok_or_else(stopped)?;
        let find = |index| join.find(puzzles.id(index), |join| self.offer_next(join, scratch));
        let claims = (0..puzzles.len()).map(find).collect();
        self.join = Some(join);
        claims
    }

    /// Claims a solution for each of `count` puzzles, or as many as it can.
    fn claim_all(
        &mut self,
        mut count: usize,
        schema: &Schema,
        claims: &mut Vec<Claim>,
        scratch: &mut Vec<u8>,
    ) -> Result<()> {
        self.readers -= 1;
        while count > 0 {
            let Some((piece, grids)) = self.claim(count, scratch)? else {
                let count = counted(self.claimed, "record");
                bail!("unequal lengths: --solutions has only {count}, and there are more puzzles");
            };
            if !grids.is_empty() {
                piece.ensure_size(schema)?;
            }
            count -= grids.len();
            claims.push((piece, grids));
        }
        Ok(())
    }
}

/// A piece's place in the queue for solutions. The piece before it sends `Ok` once it has claimed its own,
/// or the problem that kept it from doing so.
struct Turn {
    from_last: Receiver<Result<()>>,
    to_next: SyncSender<Result<()>>,
}

/// Each call of the result gives the next turn. The first need not wait.
fn turns() -> impl FnMut() -> Turn {
    let (start, mut from_last) = mpsc::sync_channel(1);
    start.send(Ok(())).ok();
    move || {
        let (to_next, for_next) = mpsc::sync_channel(1);
        Turn { from_last: std::mem::replace(&mut from_last, for_next), to_next }
    }
}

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
        let (sender, incoming) = mpsc::sync_channel(PIECES_AHEAD);
        let (start, started) = mpsc::channel::<Puzzles>();
        scope.spawn(move || {
            let puzzles = started.recv().ok();
            let wants_ids = puzzles.as_ref().is_some_and(|puzzles| puzzles.have_ids);
            let walked = walk(puzzles.map(|puzzles| puzzles.size), &mut |origin, found| {
                let goes_on = match found {
                    Found::Input(input) => send_pieces(origin, input, kernel, wants_ids, &sender),
                    Found::Skipped => Ok(true),
                    Found::Failed(problem) => Err(problem),
                };
                let goes_on = goes_on.unwrap_or_else(|problem| {
                    sender.send(Err(in_solutions(origin)(problem))).ok();
                    false
                });
                if goes_on { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
            });
            walked.or_else(|problem| sender.send(Err(problem))).ok();
        });
        let supply = Supply {
            kernel,
            incoming,
            open: VecDeque::new(),
            used: 0,
            claimed: 0,
            readers: 0,
            start: Some(start),
            join: None,
            column: None,
        };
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
        (reading.schema, reading.original) = (Arc::new(schema), None);
        let puzzles = Puzzles { size: own_schema.spelling.size, have_ids: reading.may_have_ids() };
        let is_joined = lock(&self.supply).begin(puzzles);
        let column =
            lock(&self.supply).column.as_ref().map(|name| format!("{} of ", quoted(name.as_bytes())));
        let how = if is_joined { "id" } else { "order" };
        reading.details.push(format!("solutions in {}{from}, paired by {how}", column.unwrap_or_default()));
        body.with_pieces(self.kernel, &own_schema, |pieces| {
            // If the solutions run out, the piece keeps the pairs that it has and the next one fails. An
            // empty piece at the end makes sure that there is a next one.
            let (last, mut next_turn) = (Piece::Section(Box::new(|_| Ok(()))), turns());
            let paired = pieces.chain([Ok(last)]).map(|piece| {
                let (piece, pairing, schema, turn) =
                    (piece?, self.clone(), Arc::clone(&own_schema), next_turn());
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
        turn.from_last.recv().map_err(|_| stopped())??;
        let claims = lock(&self.supply).claim_by_id(table, scratch);
        turn.to_next.send(claims.as_ref().map(drop).map_err(Problem::clone)).ok();
        for claim in claims? {
            let Some((piece, indices)) = claim else {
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

        for (piece, indices) in self.claim(turn, table.len(), schema, &mut account, scratch)? {
            match Arc::try_unwrap(piece) {
                Ok(own) => match own.grids.into_inner().ok_or_else(stopped)?? {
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

    /// Passes on bare lines with their solutions, which are copied only if they are no such lines themselves.
    fn pair_in_place(
        &self,
        workspace: &mut Workspace<'_>,
        lines: &BareLines,
        schema: &Schema,
        turn: Turn,
        take: &mut dyn FnMut(&Records<'_>),
    ) -> Result<Account> {
        let (mut account, mut first) = (Account::default(), 0);
        let claims = self.claim(turn, lines.len(), schema, &mut account, &mut workspace.bytes)?;
        let mut assembler = workspace.assembler(&[], take);
        for (piece, indices) in claims.into_iter().filter(|(_, indices)| !indices.is_empty()) {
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
        turn.from_last.recv().map_err(|_| stopped())??;
        let mut claims = Vec::new();
        let claimed = lock(&self.supply).claim_all(count, schema, &mut claims, scratch);
        turn.to_next.send(claimed).ok();
        claims.iter().for_each(|(piece, _)| piece.report_rivals(schema, account));
        Ok(claims)
    }

    /// Reads a piece of the solutions, unless there is one for each reader already.
    fn read_ahead(&self, scratch: &mut Vec<u8>) {
        let mut supply = lock(&self.supply);
        supply.readers += 1;
        let piece = if supply.open.len() <= supply.readers { supply.open_next().cloned() } else { None };
        drop(supply);
        // A problem is reported by whoever claims the piece.
        piece.map(|piece| piece?.grids(self.kernel, scratch).map(drop));
    }

    /// Fails if solutions are left over.
    pub fn finish(self) -> Result<()> {
        let (mut supply, mut scratch) = (lock(&self.supply), Vec::new());
        supply.start = None;
        if let Some(mut join) = supply.join.take() {
            while supply.offer_next(&mut join, &mut scratch)? {}
            return join.finish();
        }
        let paired = supply.claimed;
        while supply.claim(usize::MAX, &mut scratch)?.is_some() {}
        if supply.claimed != paired {
            let (solutions, puzzles) = (counted(supply.claimed, "record"), counted(paired, "puzzle"));
            bail!(
                "unequal lengths: --solutions has {solutions}, for {puzzles}; it needs one for each puzzle"
            );
        }
        Ok(())
    }
}

/// Sends the pieces of one input, waits until they are read, and says whether more are wanted.
fn send_pieces(
    origin: &Origin,
    Input { reading, body }: Input<'_>,
    kernel: Kernel,
    wants_ids: bool,
    to: &SyncSender<Result<Arc<SolutionPiece>>>,
) -> Result<bool> {
    let (open, closed) = mpsc::channel();
    let is_joined = wants_ids && reading.may_have_ids();
    let is_wanted = body.with_pieces(kernel, &reading.schema, |pieces| {
        for piece in pieces {
            let (origin, schema) = (origin.clone(), Arc::clone(&reading.schema));
            let unread = Mutex::new(Some((piece?, open.clone())));
            let (ids, grids) = Default::default();
            let piece = Arc::new(SolutionPiece { origin, schema, is_joined, ids, unread, grids });
            if to.send(Ok(piece)).is_err() {
                return Ok(false);
            }
        }
        Ok(true)
    });
    // Nothing is ever sent: this returns when each piece has been read or dropped.
    drop(open);
    closed.recv().ok();
    is_wanted
}
