//! The queue of solutions. One thread fills it, and the threads that read puzzles claim from it.

use std::collections::VecDeque;
use std::ops::{ControlFlow, Range};
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, Sender, SyncSender};
use std::thread::Scope;

use sudoku_audit_core::{Kernel, Size};

use super::join::Join;
use super::solutions::{SolutionPiece, in_solutions};
use super::turn::stopped;
use crate::format::reader::{Input, Visit};
use crate::origin::Origin;
use crate::problem::{Result, bail};
use crate::record::{Schema, Table};
use crate::source::Found;
use crate::words::counted;

/// How many pieces of the solutions may be cut before any puzzle needs them.
const PIECES_AHEAD: usize = 4;

/// The solutions that no puzzle has yet.
pub(super) struct Supply {
    kernel: Kernel,
    incoming: Receiver<Result<Arc<SolutionPiece>>>,
    open: VecDeque<Result<Arc<SolutionPiece>>>,
    /// How many grids of the first open piece are claimed already.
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
    pub column: Option<String>,
}

/// What the reader of the solutions must know of the puzzles.
pub(super) struct Puzzles {
    pub size: Size,
    pub have_ids: bool,
}

/// Some grids of a piece that has been read.
pub(super) struct Claim {
    pub piece: Arc<SolutionPiece>,
    pub indices: Range<usize>,
}

impl Supply {
    /// Starts the thread that cuts the solutions into pieces. It waits for [`begin`](Supply::begin).
    pub fn start<'s>(
        scope: &'s Scope<'s, '_>,
        kernel: Kernel,
        walk: impl FnOnce(Option<Size>, &mut Visit<'_>) -> Result<()> + Send + 's,
    ) -> Supply {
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
            if let Err(problem) = walked {
                sender.send(Err(problem)).ok();
            }
        });
        Supply {
            kernel,
            incoming,
            open: VecDeque::new(),
            used: 0,
            claimed: 0,
            readers: 0,
            start: Some(start),
            join: None,
            column: None,
        }
    }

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
        let indices = self.used..len.min(self.used.saturating_add(most));
        self.used = indices.end;
        self.claimed += indices.len() as u64;
        if self.used == len {
            self.used = 0;
            self.open.pop_front();
        }
        Ok(Some(Claim { piece, indices }))
    }

    /// Opens the solutions, unless that has been done, and says whether they are joined by id.
    pub fn begin(&mut self, puzzles: Puzzles) -> bool {
        let have_ids = puzzles.have_ids;
        if let Some(start) = self.start.take() {
            start.send(puzzles).ok();
            let kernel = self.kernel;
            if let Some(Ok(piece)) = self.open_next() {
                // The next input is not opened until this piece has been read, so read it now. If that fails,
                // whoever claims the piece reports it.
                piece.grids(kernel, &mut Vec::new()).ok();
                let name = &piece.schema.puzzle().name;
                let column = (!name.is_empty()).then(|| name.clone());
                self.join = (have_ids && piece.is_joined).then(Join::new);
                self.column = column;
            }
        }
        self.join.is_some()
    }

    /// Offers the solutions of the next piece to a join, and says whether there was one.
    fn offer_next(&mut self, join: &mut Join<Claim>, scratch: &mut Vec<u8>) -> Result<bool> {
        let Some(Claim { piece, indices }) = self.claim(usize::MAX, scratch)? else { return Ok(false) };
        let ids = piece.take_ids();
        for index in indices {
            let id = ids.get(index).map_or(&[][..], Vec::as_slice);
            let claim = Claim { piece: Arc::clone(&piece), indices: index..index + 1 };
            join.offer(id, claim).map_err(|problem| problem.at(&piece.origin))?;
        }
        Ok(true)
    }

    /// Claims the solution with the id of each puzzle, if there is one.
    pub fn claim_by_id(&mut self, puzzles: &Table, scratch: &mut Vec<u8>) -> Result<Vec<Option<Claim>>> {
        self.readers -= 1;
        let mut join = self.join.take().ok_or_else(stopped)?;
        let find = |index| join.find(puzzles.id(index), |join| self.offer_next(join, scratch));
        let claims = (0..puzzles.len()).map(find).collect();
        self.join = Some(join);
        claims
    }

    /// Claims a solution for each of `count` puzzles, or as many as it can.
    pub fn claim_all(
        &mut self,
        mut count: usize,
        schema: &Schema,
        claims: &mut Vec<Claim>,
        scratch: &mut Vec<u8>,
    ) -> Result<()> {
        self.readers -= 1;
        while count > 0 {
            let Some(claim) = self.claim(count, scratch)? else {
                let count = counted(self.claimed, "record");
                bail!("unequal lengths: --solutions has only {count}, and there are more puzzles");
            };
            if !claim.indices.is_empty() {
                claim.piece.ensure_size(schema)?;
            }
            count -= claim.indices.len();
            claims.push(claim);
        }
        Ok(())
    }

    /// Counts one more thread that reads puzzles, and opens a piece for it unless each such thread has one already.
    pub fn add_reader(&mut self) -> Option<Result<Arc<SolutionPiece>>> {
        self.readers += 1;
        if self.open.len() <= self.readers { self.open_next().cloned() } else { None }
    }

    /// Fails if solutions are left over.
    pub fn finish(&mut self) -> Result<()> {
        let mut scratch = Vec::new();
        self.start = None;
        if let Some(mut join) = self.join.take() {
            while self.offer_next(&mut join, &mut scratch)? {}
            return join.finish();
        }
        let paired = self.claimed;
        while self.claim(usize::MAX, &mut scratch)?.is_some() {}
        if self.claimed != paired {
            let solutions = counted(self.claimed, "record");
            let puzzles = counted(paired, "puzzle");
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
            let piece = SolutionPiece::new(origin, &reading.schema, is_joined, piece?, open.clone());
            if to.send(Ok(Arc::new(piece))).is_err() {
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
