//! Scores a column of answers. Each row is read by itself, so that its score never depends on its neighbours.

use sudoku_audit_core::{Grid, Size, Symbols};

use super::grids::{Grids, text_of_row};
use super::rows::{Form, Row, Rows};
use super::{InMemory, Labels};
use crate::check::score::scores;
use crate::choices::Alphabet;
use crate::engine::Load;
use crate::infer::{Sample, Survey, spelling_of};
use crate::options::InputOptions;
use crate::plan::Hints;
use crate::problem::Result;
use crate::record::{Role, Spelling, answer, cells, prose};

/// The outcome of a row and its share of right cells. A row whose puzzle is not valid has no outcome.
pub type RowScore = (Option<&'static str>, f64);

/// Grids in plain digits.
struct Plain(Vec<Option<Vec<u8>>>);

impl Rows for Plain {
    fn count(&self) -> usize {
        self.0.len()
    }

    fn row(&self, row: usize, _: &mut Vec<f64>) -> Row<'_> {
        self.0[row].as_deref().map_or(Row::Null, Row::Text)
    }
}

impl InMemory<'_> {
    /// The score of each of `answers` against the same row of `puzzles`.
    pub fn score(
        &self,
        puzzles: &dyn Rows,
        answers: &dyn Rows,
        options: &InputOptions,
        labels: &Labels,
    ) -> Result<Vec<RowScore>, String> {
        self.try_score(puzzles, answers, options, labels).map_err(|problem| problem.to_string())
    }

    fn try_score(
        &self,
        puzzles: &dyn Rows,
        answers: &dyn Rows,
        options: &InputOptions,
        labels: &Labels,
    ) -> Result<Vec<RowScore>> {
        let hints = options.hints()?;
        let batches = self.batches();
        let count = puzzles.count();
        let read = batches.map(count, Load::Searching, |rows, out| {
            let mut scratch = Vec::new();
            out.extend(rows.map(|row| {
                let text = text_of_row(puzzles, row, &mut scratch);
                let puzzle = puzzle_in(&text, &hints);
                // A killer may come without a grid.
                let of_cages = || labels.size_of_cages(row).filter(|_| text.is_empty());
                let size =
                    puzzle.as_ref().map(Grid::size).or_else(|| Some(hints.size.unwrap_or(of_cages()?)));
                let answer =
                    size.and_then(|size| answer_in(&text_of_row(answers, row, &mut scratch), size, &hints));
                let digits = |grid: Grid| grid.to_bytes(Symbols::Digits);
                (size, puzzle.map(digits), answer.map(digits))
            }));
        })?;
        let (sizes, puzzles, answers): (Vec<Option<Size>>, Vec<_>, Vec<_>) = read.into_iter().collect();
        let (puzzles, answers) = (Plain(puzzles), Plain(answers));

        let solver = self.checks.solver(self.engine.kernel);
        let mut all = vec![(None, 0.0); count];
        for &size in Size::ALL.iter().filter(|&&size| sizes.contains(&Some(size))) {
            let form = Form { size: Some(size), is_one_hot: false, is_numeric: false };
            let hints = Hints { size: Some(size), alphabet: Some(Alphabet::Digits), ..hints.clone() };
            let puzzles = Grids::recognise(&puzzles, form, &hints, labels.clone())?;
            let answers = Grids::plain(&answers, Spelling::digits(size));
            let scored = batches.map(count, Load::Searching, |rows, out| {
                out.extend(puzzles.with_records(Some(&answers), rows, self.engine.kernel, |records| {
                    scores(records, solver)
                }));
            })?;
            for (row, score) in scored.into_iter().enumerate().filter(|&(row, _)| sizes[row] == Some(size)) {
                all[row] = score.map_or((None, 0.0), |score| (Some(score.outcome.name()), score.cells_right));
            }
        }
        Ok(all)
    }
}

/// The usual way to write a grid, which needs no search for its size and its symbols.
fn plain_grid(text: &[u8], size: Size, hints: &Hints) -> Option<Grid> {
    let is_usual =
        hints.alphabet.is_none() && size <= Size::Nine && text.contains(&(b'0' + size.side() as u8));
    if is_usual { Grid::from_bytes(text, size, Symbols::Digits).ok() } else { None }
}

fn puzzle_in(text: &[u8], hints: &Hints) -> Option<Grid> {
    plain_grid(text, hints.size.unwrap_or_default(), hints).or_else(|| {
        let (spelling, _) = spelling_of(&[text.to_vec()], hints);
        cells::grid(text, spelling).or_else(|| {
            let spelling = Survey::of_fields(vec![Sample::of([text])], hints).spelling();
            let cells = prose::only_grid(text, spelling, Role::Puzzle).ok()?;
            Grid::from_bytes(&cells, spelling.size, spelling.symbols()).ok()
        })
    })
}

fn answer_in(text: &[u8], size: Size, hints: &Hints) -> Option<Grid> {
    plain_grid(text, size, hints).or_else(|| {
        let hints = Hints { size: Some(size), alphabet: hints.alphabet, ..Hints::default() };
        let (spelling, grids) = spelling_of(&[text.to_vec()], &hints);
        let is_spelling_known = grids > 0 || hints.alphabet.is_some();
        answer(text, if is_spelling_known { spelling } else { Spelling::digits(size) }).ok()
    })
}
