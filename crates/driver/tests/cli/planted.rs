//! Write N records in any format and spelling, and damage one: the audit counts N and blames that one,
//! and the clean copy has the others.
//! The expected findings come from what was planted, and from no reader.

use std::path::Path;

use fastrand::Rng;
use rusqlite::types::Value;
use sudoku_audit::{Code, Options, Status, Summary, audit};

use crate::arrow::{Framing, arrow};
use crate::workbooks::{self, Cell};
use crate::writers::{self, Column};

const CASES_FOR_EACH_FORMAT: u64 = 60;
const CLEANED_ONE_IN: u64 = 5;
/// The last outlasts the first sample.
const COUNTS: [usize; 5] = [3, 4, 17, 60, 230];
const BOXES: [(usize, usize); 7] = [(2, 2), (2, 3), (4, 4), (3, 3), (3, 3), (3, 3), (3, 3)];
/// No size has this value.
const FOREIGN: i64 = 99;

#[derive(Clone)]
enum Field {
    /// Values, with 0 for a blank.
    Cells(Vec<i64>),
    /// What a spreadsheet makes of a grid.
    Number,
    Null,
}

#[derive(Clone)]
struct Record {
    puzzle: Field,
    solution: Field,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Damage {
    RepeatedDigit,
    ForeignCell,
    ForeignBlanks,
    LostCell,
    ExtraCell,
    LostRow,
    Number,
    Null,
    OtherSolution,
    ShortSolution,
    NullSolution,
}

const DAMAGES: [Damage; 11] = {
    use Damage::*;
    [
        RepeatedDigit,
        ForeignCell,
        ForeignBlanks,
        LostCell,
        ExtraCell,
        LostRow,
        Number,
        Null,
        OtherSolution,
        ShortSolution,
        NullSolution,
    ]
};

fn sound_record(rng: &mut Rng, (height, width): (usize, usize)) -> Record {
    let side = height * width;
    let mut digits: Vec<i64> = (1..=side as i64).collect();
    rng.shuffle(&mut digits);
    let digit = |at: usize| digits[(at / side % height * width + at / side / height + at % side) % side];
    let solution: Vec<i64> = (0..side * side).map(digit).collect();
    let mut puzzle: Vec<i64> =
        solution.iter().map(|&value| if rng.u8(..5) < 2 { value } else { 0 }).collect();
    // The damage needs a given and a blank.
    (puzzle[0], puzzle[1]) = (solution[0], 0);
    Record { puzzle: Field::Cells(puzzle), solution: Field::Cells(solution) }
}

/// Damages a sound record, and returns the first code that it must get.
fn plant(damage: Damage, record: &mut Record, side: usize) -> Code {
    let (Field::Cells(puzzle), Field::Cells(solution)) = (&mut record.puzzle, &mut record.solution) else {
        unreachable!("the record is sound")
    };
    if !Holds::Puzzles.admits(damage) {
        // With one blank in a row it has one solution, so it can be repaired.
        (0..puzzle.len()).for_each(|at| puzzle[at] = if at % side == 1 { 0 } else { solution[at] });
    }
    match damage {
        Damage::RepeatedDigit => puzzle[1] = puzzle[0],
        Damage::ForeignCell => puzzle[1] = FOREIGN,
        Damage::ForeignBlanks => {
            puzzle.iter_mut().filter(|value| **value == 0).for_each(|value| *value = FOREIGN)
        }
        Damage::LostCell => drop(puzzle.remove(1)),
        Damage::ExtraCell => puzzle.insert(1, 0),
        Damage::LostRow => drop(puzzle.drain(side..2 * side)),
        Damage::Number => record.puzzle = Field::Number,
        Damage::Null => record.puzzle = Field::Null,
        Damage::OtherSolution => solution.iter_mut().for_each(|value| *value = *value % side as i64 + 1),
        Damage::ShortSolution => drop(solution.pop()),
        Damage::NullSolution => record.solution = Field::Null,
    }
    match damage {
        Damage::RepeatedDigit => Code::Conflict,
        Damage::OtherSolution => Code::SolutionMismatch,
        Damage::ShortSolution | Damage::NullSolution => Code::BadSolution,
        _ => Code::Malformed,
    }
}

/// How the cells of one file are written.
#[derive(Clone, Copy, Debug)]
struct Spelling {
    side: usize,
    blank: char,
    is_hex: bool,
    /// What stands between cells, and between rows.
    gaps: (&'static str, &'static str),
    newline: &'static str,
}

impl Spelling {
    fn random(rng: &mut Rng, side: usize) -> Spelling {
        let is_hex = side == 16 && rng.bool();
        Spelling {
            side,
            blank: rng.choice(if is_hex { ['.', '_', '*'] } else { ['.', '0', '_'] }).unwrap(),
            is_hex,
            gaps: rng.choice([("", ""), ("", ""), (" ", " "), ("", "/")]).unwrap(),
            newline: rng.choice(["\n", "\r\n"]).unwrap(),
        }
    }

    fn joined(&self, field: &Field, cell: impl Fn(i64) -> String, (gap, row_gap): (&str, &str)) -> String {
        let row = |row: &[i64]| row.iter().map(|&value| cell(value)).collect::<Vec<_>>().join(gap);
        match field {
            Field::Cells(cells) => {
                // A cell that is lost or added changes its own row, which is the first.
                let (first, rest) = cells.split_at(cells.len() - (cells.len() - 2) / self.side * self.side);
                [first].into_iter().chain(rest.chunks(self.side)).map(row).collect::<Vec<_>>().join(row_gap)
            }
            Field::Number => "8.30201E+79".to_owned(),
            Field::Null => "null".to_owned(),
        }
    }

    fn with_gaps(&self, field: &Field, gaps: (&str, &str)) -> String {
        let symbol = |value: i64| match value {
            0 => self.blank,
            FOREIGN => 'O',
            _ => char::from_digit(value as u32 - u32::from(self.is_hex), 17).unwrap().to_ascii_uppercase(),
        };
        self.joined(field, |value| symbol(value).to_string(), gaps)
    }

    fn text(&self, field: &Field) -> String {
        self.with_gaps(field, self.gaps)
    }

    /// One run of characters.
    fn run(&self, field: &Field) -> String {
        self.with_gaps(field, ("", ""))
    }

    fn json_string(&self, field: &Field) -> String {
        if let Field::Cells(_) = field { format!("\"{}\"", self.text(field)) } else { self.text(field) }
    }

    fn json_rows(&self, field: &Field) -> String {
        let rows = self.joined(field, |value| value.to_string(), (", ", "], ["));
        if let Field::Cells(_) = field { format!("[[{rows}]]") } else { rows }
    }

    fn cell_columns(&self, field: &Field) -> String {
        self.joined(field, |value| value.to_string(), (",", ","))
    }

    fn sql(&self, field: &Field) -> Value {
        match field {
            Field::Cells(_) => Value::Text(self.text(field)),
            Field::Number => Value::Real(8.30201e79),
            Field::Null => Value::Null,
        }
    }
}

struct Bank {
    spelling: Spelling,
    records: Vec<Record>,
}

impl Bank {
    /// `head`, the records with `between` between them, and `tail`.
    fn text(
        &self,
        [head, between, tail]: [&str; 3],
        record: impl Fn(usize, &Spelling, &Field, &Field) -> String,
    ) -> Vec<u8> {
        let records = self
            .records
            .iter()
            .enumerate()
            .map(|(nth, r)| record(nth + 1, &self.spelling, &r.puzzle, &r.solution));
        format!("{head}{}{tail}\n", records.collect::<Vec<_>>().join(between))
            .replace('\n', self.spelling.newline)
            .into()
    }

    fn lines(&self, head: &str, record: impl Fn(usize, &Spelling, &Field, &Field) -> String) -> Vec<u8> {
        self.text([head, "\n", ""], record)
    }

    fn numbers(&self, field: fn(&Record) -> &Field) -> Vec<Vec<i64>> {
        let cells = |record| if let Field::Cells(cells) = field(record) { cells.clone() } else { Vec::new() };
        self.records.iter().map(cells).collect()
    }

    fn strings(&self, field: fn(&Record) -> &Field) -> Column {
        let text =
            |record| (!matches!(field(record), Field::Null)).then(|| self.spelling.text(field(record)));
        Column::Strings(self.records.iter().map(text).collect())
    }
}

/// The damage that a format can hold, and that can be told from an ordinary file.
#[derive(Clone, Copy)]
enum Holds {
    Puzzles,
    /// Solutions too, in a column with a name.
    NamedSolutions,
    /// Solutions in a column without a name, which a record may leave empty.
    UnnamedSolutions,
    /// Rows, which shift unless each grid keeps its number of lines.
    UnpartedRows,
    /// Only grids of the right length.
    Arrays,
    /// The same, with solutions.
    PairedArrays,
}

impl Holds {
    fn admits(self, damage: Damage) -> bool {
        use Damage::*;
        match self {
            Holds::Puzzles => !matches!(damage, OtherSolution | ShortSolution | NullSolution),
            Holds::NamedSolutions => true,
            Holds::UnnamedSolutions => damage != NullSolution,
            Holds::UnpartedRows => matches!(damage, RepeatedDigit | ForeignCell | ForeignBlanks | LostCell),
            Holds::Arrays => matches!(damage, RepeatedDigit | ForeignCell | ForeignBlanks),
            Holds::PairedArrays => damage == OtherSolution || Holds::Arrays.admits(damage),
        }
    }
}

#[track_caller]
fn assert_blames_the_planted_record(holds: Holds, write: impl Fn(&Bank) -> Vec<u8>) {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("bank");
    for seed in 0..CASES_FOR_EACH_FORMAT {
        let mut rng = Rng::with_seed(seed);
        let (shape, count) = (rng.choice(BOXES).unwrap(), rng.choice(COUNTS).unwrap());
        let spelling = Spelling::random(&mut rng, shape.0 * shape.1);
        let mut bank =
            Bank { spelling, records: (0..count).map(|_| sound_record(&mut rng, shape)).collect() };
        let damage = std::iter::repeat_with(|| rng.choice(DAMAGES).unwrap())
            .find(|&damage| holds.admits(damage))
            .unwrap();
        let at = [0, count - 1, rng.usize(..count)][rng.usize(..3)];
        let code = plant(damage, &mut bank.records[at], spelling.side);
        std::fs::write(&file, write(&bank)).unwrap();

        let (mut options, mut blamed) = (Options::default(), Vec::new());
        options.engine.chunk_size = rng.bool().then(|| rng.u64(1..3000));
        let summary = audit(&[&file], &options, |finding| blamed.push((finding.place.record, finding.code)));
        let case = format!(
            "seed {seed}: {damage:?} in record {} of {count}, {spelling:?}: {:?}",
            at + 1,
            summary.errors
        );
        assert_eq!(
            (summary.status, summary.records, summary.failed),
            (Status::Fail, count as u64, 1),
            "{case}"
        );
        assert_eq!(blamed[0], (at as u64 + 1, code), "{case}");
        if seed % CLEANED_ONE_IN == 0 {
            options.output.fix = rng.u8(..3) > 0;
            let is_repaired = options.output.fix && !Holds::Puzzles.admits(damage);
            assert_copy_is_clean(&file, options, (!is_repaired).then_some(at), &case);
        }
    }
}

/// The givens of each record that has a puzzle, with the record's number from 0.
fn puzzles(path: &Path) -> Vec<(usize, Vec<usize>)> {
    let (mut options, mut puzzles) = (Options::default(), Vec::new());
    options.checks.complete = true;
    audit(&[path], &options, |finding| {
        // CSV may have other symbols, so each is known by where it first stands.
        let firsts = |grid: &String| grid.chars().filter_map(|cell| grid.find(cell)).collect();
        let grid = finding.evidence.grid.as_ref().filter(|_| finding.code == Code::Incomplete).map(firsts);
        puzzles.extend(grid.map(|grid| (finding.place.record as usize - 1, grid)));
    });
    puzzles
}

/// The copy passes, with the same checks and no new warning, and has all puzzles in order but the rejected one.
fn assert_copy_is_clean(file: &Path, mut options: Options, rejected: Option<usize>, case: &str) {
    let [clean, rejects] = ["clean", "rejects"].map(|name| file.with_file_name(name).join(""));
    (options.output.clean, options.output.rejects) = (Some(clean.clone()), Some(rejects.clone()));
    let summary = audit(&[file], &options, |_| {});
    assert_eq!(summary.status, Status::Fail, "{case}: {:?}", summary.errors);
    assert_eq!(summary.repaired, options.output.fix.then_some(rejected.is_none().into()), "{case}");

    let again = audit(&[&clean], &Options::default(), |_| {});
    let checks = |summary: &Summary| summary.findings.keys().copied().collect::<Vec<Code>>();
    assert_eq!(
        (again.status, checks(&again)),
        (Status::Pass, checks(&summary)),
        "{case}: {:?}",
        again.errors
    );
    assert!(again.warnings.len() <= summary.warnings.len(), "{case}: {:?}", again.warnings);
    let expected = puzzles(file).into_iter().filter(|&(nth, _)| Some(nth) != rejected).map(|(_, grid)| grid);
    assert!(puzzles(&clean).into_iter().map(|(_, grid)| grid).eq(expected), "{case}");
    [clean, rejects].iter().for_each(|folder| std::fs::remove_dir_all(folder).unwrap());
}

#[test]
fn plain_lines() {
    assert_blames_the_planted_record(Holds::Puzzles, |bank| bank.lines("", |_, s, p, _| s.text(p)));
    assert_blames_the_planted_record(Holds::Puzzles, |bank| {
        bank.lines("Weekend pack\n# by us\n", |nth, s, p, _| format!("{} level {nth}", s.run(p)))
    });
    assert_blames_the_planted_record(Holds::Puzzles, |bank| {
        let text = String::from_utf8(bank.lines("\u{feff}", |_, s, p, _| s.text(p))).unwrap();
        text.encode_utf16().flat_map(u16::to_le_bytes).collect()
    });
}

#[test]
#[ignore = "slow; scripts/test runs it"]
fn delimited_text() {
    assert_blames_the_planted_record(Holds::NamedSolutions, |bank| {
        bank.lines("id;Answer;Question\n", |nth, s, p, a| format!("#{nth};{};{}", s.text(a), s.text(p)))
    });
    assert_blames_the_planted_record(Holds::UnnamedSolutions, |bank| {
        bank.lines("", |_, s, p, a| format!("{},{}", s.text(p), s.text(a)))
    });
    assert_blames_the_planted_record(Holds::Puzzles, |bank| {
        bank.lines("", |nth, s, p, _| format!("{nth}\tunsolved\t{}", s.text(p)))
    });
    assert_blames_the_planted_record(Holds::NamedSolutions, |bank| {
        bank.lines("grid,note,target\n", |_, s, p, a| {
            format!("\"{}\",\"so:\nit starts as {}\",\"{}\"", s.json_rows(p), s.json_rows(p), s.json_rows(a))
        })
    });
    assert_blames_the_planted_record(Holds::Puzzles, |bank| {
        let names: String = (0..bank.spelling.side.pow(2)).map(|cell| format!(",c{cell}")).collect();
        bank.lines(&format!("{names}\n"), |nth, s, p, _| format!("{nth},{}", s.cell_columns(p)))
    });
}

#[test]
fn a_row_to_a_line() {
    assert_blames_the_planted_record(Holds::Puzzles, |bank| {
        bank.lines("", |nth, s, p, _| format!("Level {nth}\n{}", s.with_gaps(p, (s.gaps.0, "\n"))))
    });
    assert_blames_the_planted_record(Holds::Puzzles, |bank| {
        bank.text(["", "\n\n", ""], |_, s, p, _| s.joined(p, |value| value.to_string(), (",", "\n")))
    });
    assert_blames_the_planted_record(Holds::UnpartedRows, |bank| {
        bank.lines("", |_, s, p, _| s.with_gaps(p, (" ", "\n")))
    });
}

#[test]
#[ignore = "slow; scripts/test runs it"]
fn json_documents() {
    assert_blames_the_planted_record(Holds::Puzzles, |bank| {
        bank.text(["[", ",", "]"], |_, s, p, _| s.json_rows(p))
    });
    assert_blames_the_planted_record(Holds::Puzzles, |bank| {
        bank.text([r#"{"name": "Pack", "#, ",\n", r#", "v": 2}"#], |nth, s, p, _| {
            format!(r#""p{nth}": {}"#, s.json_string(p))
        })
    });
    assert_blames_the_planted_record(Holds::Puzzles, |bank| {
        bank.text([r#"{"id": {"1": 7}, "puzzle": {"#, ",", "}}"], |nth, s, p, _| {
            format!(r#""{nth}":{}"#, s.json_string(p))
        })
    });
    assert_blames_the_planted_record(Holds::NamedSolutions, |bank| {
        bank.text([r#"{"tags": ["a"], "levels": ["#, ",\n", "]}"], |_, s, p, a| {
            format!(r#"{{"game": {{"board": {}}}, "solution": {}}}"#, s.json_rows(p), s.json_rows(a))
        })
    });
    assert_blames_the_planted_record(Holds::NamedSolutions, |bank| {
        bank.text([r#"{"columns": ["n", "quiz", "answer"], "data": ["#, ",", "]}"], |nth, s, p, a| {
            format!("[{nth},{},{}]", s.json_string(p), s.json_string(a))
        })
    });
}

#[test]
fn json_lines_and_xml() {
    assert_blames_the_planted_record(Holds::NamedSolutions, |bank| {
        bank.lines("", |nth, s, p, a| {
            format!(r#"{{"n": {nth}, "input": {}, "label": {}}}"#, s.json_string(p), s.json_string(a))
        })
    });
    assert_blames_the_planted_record(Holds::Puzzles, |bank| bank.lines("", |_, s, p, _| s.json_rows(p)));
    assert_blames_the_planted_record(Holds::Puzzles, |bank| {
        bank.text(["<opensudoku>", "\n", "</opensudoku>"], |_, s, p, _| {
            format!("<game data='{}'/>", s.text(p))
        })
    });
}

#[test]
#[ignore = "slow; scripts/test runs it"]
fn arrays_and_tables() {
    for width in [1, 8] {
        assert_blames_the_planted_record(Holds::Arrays, |bank| {
            writers::npy(&bank.numbers(|r| &r.puzzle), width)
        });
    }
    assert_blames_the_planted_record(Holds::NamedSolutions, |bank| {
        writers::parquet(&[
            ("solution", bank.strings(|r| &r.solution)),
            ("puzzle", bank.strings(|r| &r.puzzle)),
        ])
    });
    assert_blames_the_planted_record(Holds::NamedSolutions, |bank| {
        let lists = |field| Column::Lists("", bank.numbers(field));
        writers::parquet(&[("inputs", lists(|r| &r.puzzle)), ("labels", lists(|r| &r.solution))])
    });
    assert_blames_the_planted_record(Holds::NamedSolutions, |bank| {
        let row =
            |record: &Record| vec![bank.spelling.sql(&record.puzzle), bank.spelling.sql(&record.solution)];
        writers::sqlite(&[("bank(board, solution)", bank.records.iter().map(row).collect())], "")
    });
}

#[test]
#[ignore = "slow; scripts/test runs it"]
fn source_code() {
    assert_blames_the_planted_record(Holds::NamedSolutions, |bank| {
        bank.text(["export const levels = [\n", ",\n", ",\n];"], |nth, s, p, a| {
            format!("{{ id: {nth}, /* new */ p: {}, s: {} }}", s.json_rows(p), s.json_rows(a))
        })
    });
    assert_blames_the_planted_record(Holds::Puzzles, |bank| {
        bank.lines("# Boards\n", |nth, s, p, _| {
            format!("BOARD_{nth} = {}", s.json_rows(p).replace("null", "None"))
        })
    });
    assert_blames_the_planted_record(Holds::Puzzles, |bank| {
        bank.text(["class Bank { void fill() {\n", "\n", "\n}}"], |nth, s, p, _| {
            format!("add({nth}, {});", s.json_string(p))
        })
    });
    assert_blames_the_planted_record(Holds::Puzzles, |bank| {
        bank.text(["val bank = listOf(", ",\n", ")"], |_, s, p, _| s.json_string(p))
    });
}

#[test]
#[ignore = "slow; scripts/test runs it"]
fn sql_yaml_markdown_and_xml() {
    assert_blames_the_planted_record(Holds::NamedSolutions, |bank| {
        bank.lines("CREATE TABLE t (n INT, answer TEXT, grid TEXT);\n", |nth, s, p, a| {
            format!("INSERT INTO t VALUES ({nth}, {}, {});", s.json_string(a), s.json_string(p))
                .replace('"', "'")
        })
    });
    assert_blames_the_planted_record(Holds::NamedSolutions, |bank| {
        bank.lines("levels:\n", |_, s, p, a| {
            format!("  - board: {}\n    solution: {}", s.json_string(p), s.text(a))
        })
    });
    assert_blames_the_planted_record(Holds::Puzzles, |bank| {
        bank.lines("# Pack\n", |nth, s, p, _| {
            format!("## Level {nth}\nTry this one.\n```\n{}\n```", s.with_gaps(p, (s.gaps.0, "\n")))
        })
    });
    assert_blames_the_planted_record(Holds::NamedSolutions, |bank| {
        bank.text(["<all>", "\n", "</all>"], |_, s, p, a| {
            format!("<one><problem>{}</problem><solved>{}</solved></one>", s.text(p), s.text(a))
        })
    });
}

#[test]
fn solutions_below_or_in_a_list_of_their_own() {
    assert_blames_the_planted_record(Holds::NamedSolutions, |bank| {
        bank.lines("", |_, s, p, a| format!("{}\n{}", s.run(p), s.run(a)))
    });
    assert_blames_the_planted_record(Holds::NamedSolutions, |bank| {
        bank.lines("", |nth, s, p, a| {
            format!("Level {nth}\n{}\n\n{}\n", s.with_gaps(p, (" ", "\n")), s.with_gaps(a, (" ", "\n")))
        })
    });
    for [first, second, end] in
        [[r#"{"puzzles": ["#, r#"], "solutions": ["#, "]}"], ["PUZZLES = [", "]\nSOLUTIONS = [", "]"]]
    {
        assert_blames_the_planted_record(Holds::NamedSolutions, |bank| {
            let puzzles = bank.text([first, ",\n", ""], |_, s, p, _| s.json_string(p));
            [puzzles, bank.text([second, ",\n", end], |_, s, _, a| s.json_string(a))].concat()
        });
    }
}

#[test]
fn prompts() {
    assert_blames_the_planted_record(Holds::NamedSolutions, |bank| {
        bank.lines("", |_, s, p, a| {
            let question = format!(
                "Use each digit once.\n\n{}\n\nReply with the rows.",
                s.with_gaps(p, (s.gaps.0, "\n"))
            );
            serde_json::json!({"question": question, "expected_answer": s.run(a)}).to_string()
        })
    });
}

#[test]
#[ignore = "slow; scripts/test runs it"]
fn workbooks_arrow_and_archives() {
    for write in [workbooks::xlsx, workbooks::ods] {
        assert_blames_the_planted_record(Holds::NamedSolutions, |bank| {
            let cell = |field: &Field| match field {
                Field::Cells(_) => Cell::Text(bank.spelling.text(field)),
                Field::Number => Cell::Number(8.30201e79),
                Field::Null => Cell::Empty,
            };
            let rows = bank.records.iter().map(|record| vec![cell(&record.puzzle), cell(&record.solution)]);
            write(&[("Bank", [vec!["Puzzle".into(), "Solution".into()]].into_iter().chain(rows).collect())])
        });
    }
    assert_blames_the_planted_record(Holds::NamedSolutions, |bank| {
        let solutions = bank.strings(|r| &r.solution);
        arrow(&[("puzzle", bank.strings(|r| &r.puzzle)), ("solution", solutions)], Framing::Stream, None)
    });
    assert_blames_the_planted_record(Holds::Puzzles, |bank| {
        writers::tar(&[("a", &bank.lines("", |_, s, p, _| s.text(p)))])
    });
    assert_blames_the_planted_record(Holds::PairedArrays, |bank| {
        let array = |field| writers::npy(&bank.numbers(field), 2);
        writers::archive(&[("inputs.npy", &array(|r| &r.puzzle)), ("labels.npy", &array(|r| &r.solution))])
    });
}
