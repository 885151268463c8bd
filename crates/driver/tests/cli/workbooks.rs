//! Workbooks, in each of their formats and in the forms that people give a sheet.

use std::io::{Cursor, Write};

use crate::support::{Audit, Folder, PAIRS, audit, check, conflict, puzzle, solution};
use crate::writers::{archive, values};

#[derive(Clone)]
pub enum Cell {
    Empty,
    Text(String),
    Number(f64),
}

impl From<&str> for Cell {
    fn from(text: &str) -> Cell {
        Cell::Text(text.to_owned())
    }
}

pub type Rows = Vec<Vec<Cell>>;

fn escaped(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;")
}

pub fn xlsx(sheets: &[(&str, Rows)]) -> Vec<u8> {
    let cell = |cell: &Cell| match cell {
        Cell::Empty => "<c/>".to_owned(),
        Cell::Text(text) => format!("<c t=\"inlineStr\"><is><t>{}</t></is></c>", escaped(text)),
        Cell::Number(number) => format!("<c><v>{number}</v></c>"),
    };
    let row = |row: &Vec<Cell>| format!("<row>{}</row>", row.iter().map(cell).collect::<String>());
    xlsx_of_xml(
        &sheets.iter().map(|(name, rows)| (*name, rows.iter().map(row).collect())).collect::<Vec<_>>(),
    )
}

/// Every sheet but the first is hidden.
fn xlsx_of_xml(sheets: &[(&str, String)]) -> Vec<u8> {
    const RELATIONS: &str = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
    let relation = |id: usize, kind: &str, target: &str| {
        format!("<Relationship Id=\"r{id}\" Type=\"{RELATIONS}/{kind}\" Target=\"{target}\"/>")
    };
    let (mut listed, mut relations, mut members) = (String::new(), String::new(), Vec::new());
    for (nth, (name, rows)) in sheets.iter().enumerate() {
        let (state, path) = (if nth == 0 { "visible" } else { "hidden" }, format!("worksheets/{nth}.xml"));
        listed += &format!("<sheet name=\"{name}\" state=\"{state}\" r:id=\"r{nth}\"/>");
        relations += &relation(nth, "worksheet", &path);
        members.push((format!("xl/{path}"), format!("<worksheet><sheetData>{rows}</sheetData></worksheet>")));
    }
    let related = |relations: String| format!("<Relationships>{relations}</Relationships>");
    members.extend([
        ("_rels/.rels".into(), related(relation(0, "officeDocument", "xl/workbook.xml"))),
        ("xl/_rels/workbook.xml.rels".into(), related(relations)),
        (
            "xl/workbook.xml".into(),
            format!("<workbook xmlns:r=\"{RELATIONS}\"><sheets>{listed}</sheets></workbook>"),
        ),
    ]);
    archive(&members.iter().map(|(name, xml)| (name.as_str(), xml.as_bytes())).collect::<Vec<_>>())
}

pub fn ods(sheets: &[(&str, Rows)]) -> Vec<u8> {
    let cell = |cell: &Cell| match cell {
        Cell::Empty => "<table:table-cell/>".to_owned(),
        Cell::Text(text) => ods_text("", text),
        Cell::Number(number) => {
            format!("<table:table-cell office:value-type=\"float\" office:value=\"{number}\"/>")
        }
    };
    let row = |row: &Vec<Cell>| ods_row(1, &row.iter().map(cell).collect::<String>());
    ods_of_xml(&sheets.iter().map(|(name, rows)| (*name, rows.iter().map(row).collect())).collect::<Vec<_>>())
}

fn ods_text(attributes: &str, text: &str) -> String {
    let paragraphs: String = text.lines().map(|line| format!("<text:p>{}</text:p>", escaped(line))).collect();
    format!("<table:table-cell office:value-type=\"string\" {attributes}>{paragraphs}</table:table-cell>")
}

fn ods_row(repeats: u64, cells: &str) -> String {
    format!("<table:table-row table:number-rows-repeated=\"{repeats}\">{cells}</table:table-row>")
}

fn ods_of_xml(sheets: &[(&str, String)]) -> Vec<u8> {
    let table =
        |(name, rows): &(&str, String)| format!("<table:table table:name=\"{name}\">{rows}</table:table>");
    let content =
        format!("<office:spreadsheet>{}</office:spreadsheet>", sheets.iter().map(table).collect::<String>());
    open_document("spreadsheet", "", &content)
}

fn open_document(kind: &str, manifest: &str, content: &str) -> Vec<u8> {
    archive(&[
        ("mimetype", format!("application/vnd.oasis.opendocument.{kind}").as_bytes()),
        ("META-INF/manifest.xml", manifest.as_bytes()),
        ("content.xml", content.as_bytes()),
    ])
}

pub fn xls(sheets: &[(&str, Rows)]) -> Vec<u8> {
    let word = |number: usize| (number as u16).to_le_bytes();
    let record =
        |kind, data: &[&[u8]]| [&word(kind)[..], &word(data.concat().len()), &data.concat()].concat();
    let (begin, end) = (|kind| record(0x809, &[&word(0x600), &word(kind), &[0; 12]]), record(0xa, &[]));
    let listing = |name: &str, start: usize| {
        record(0x85, &[&(start as u32).to_le_bytes(), &[0, 0, name.len() as u8, 0], name.as_bytes()])
    };
    let (mut globals, mut bodies) = (begin(5), Vec::new());
    let first =
        globals.len() + sheets.iter().map(|(name, _)| listing(name, 0).len()).sum::<usize>() + end.len();
    for (name, rows) in sheets {
        globals.extend(listing(name, first + bodies.len()));
        bodies.extend(begin(0x10));
        for (row, cells) in rows.iter().enumerate() {
            for (column, cell) in cells.iter().enumerate() {
                let place = [word(row), word(column), word(0)].concat();
                bodies.extend(match cell {
                    Cell::Empty => Vec::new(),
                    Cell::Text(text) => record(0x204, &[&place, &word(text.len()), &[0], text.as_bytes()]),
                    Cell::Number(number) => record(0x203, &[&place, &number.to_le_bytes()]),
                });
            }
        }
        bodies.extend(&end);
    }
    ole("Workbook", &[globals, end, bodies].concat())
}

fn ole(stream: &str, bytes: &[u8]) -> Vec<u8> {
    let mut file = cfb::CompoundFile::create(Cursor::new(Vec::new())).unwrap();
    file.create_stream(stream).unwrap().write_all(bytes).unwrap();
    file.flush().unwrap();
    file.into_inner().into_inner()
}

/// Audits the sheets in each format, and makes sure that all agree.
#[track_caller]
fn audit_all(sheets: &[(&str, Rows)], flags: &str) -> Audit {
    let [first, others @ ..] =
        [xlsx, ods, xls].map(|write| Folder::with("book", write(sheets)).audit(&format!("book {flags}")));
    for other in others {
        assert_eq!((&other.summary["inputs"], &other.findings), (&first.summary["inputs"], &first.findings));
    }
    first
}

fn texts(texts: &[&str]) -> Vec<Cell> {
    texts.iter().map(|&text| text.into()).collect()
}

fn cells(grid: &str) -> Vec<Cell> {
    values(grid)
        .into_iter()
        .map(|value| if value == 0 { Cell::Empty } else { Cell::Number(value as f64) })
        .collect()
}

fn block(grid: &str) -> Rows {
    cells(grid).chunks(9).map(<[Cell]>::to_vec).collect()
}

fn indented(rows: Rows) -> Rows {
    rows.into_iter().map(|row| [vec![Cell::Empty; 2], row].concat()).collect()
}

/// Ten puzzles, of which the fourth has a conflict.
fn bank() -> Vec<String> {
    let with_conflict =
        |nth| if nth == 3 { format!("11{}", &puzzle(nth)[2..]) } else { puzzle(nth).to_owned() };
    (0..10).map(with_conflict).collect()
}

fn pairs(count: usize) -> Rows {
    let rows = PAIRS[..count].iter().map(|(puzzle, solution)| texts(&[puzzle, solution]));
    [texts(&["puzzle", "solution"])].into_iter().chain(rows).collect()
}

#[test]
fn a_row_for_each_grid_gives_one_result_in_every_form() {
    let in_rows = |grid: &str| (0..9).map(|row| &grid[9 * row..9 * row + 9]).collect::<Vec<_>>().join("\n");
    type WriteRow<'a> = &'a dyn Fn(&str) -> Vec<Cell>;
    let forms: [(Vec<Cell>, WriteRow<'_>); 5] = [
        (texts(&["PUZZLE"]), &|grid| texts(&[grid])),
        (texts(&["#", "Puzzle", "Note"]), &|grid| texts(&["a", grid, "one, \"two\"\nthree"])),
        (texts(&["level", "puzzle"]), &|grid| texts(&["easy", &in_rows(grid)])),
        (texts(&["level", "puzzle"]), &|grid| texts(&["easy", &format!("{:?}", values(grid))])),
        ((0..81).map(|cell| Cell::Text(format!("c{cell}"))).collect(), &cells),
    ];
    for (header, write) in forms {
        let rows: Rows = bank().iter().map(|grid| write(grid)).collect();
        audit_all(&[("A", rows.clone())], "").assert(10, &["4 conflict"]);
        let headed = [&[header.clone(), vec![]], &rows[..2], &[header], &rows[2..]].concat();
        let titled = [vec![texts(&["My bank"]), vec![]], indented(headed)].concat();
        audit_all(&[("A", titled)], "").assert(10, &["9 conflict"]);
    }
}

#[test]
fn blocks_of_cells_are_read_with_their_rows_of_blanks() {
    let mut grids = bank();
    for (nth, row) in [(0, 0), (1, 4), (9, 8)] {
        grids[nth].replace_range(9 * row..9 * row + 9, ".........");
    }
    let title = vec!["Puzzle".into(), Cell::Number(7.0)];
    for between in [vec![vec![]], vec![vec![]; 2], vec![texts(&["Next"])], vec![vec![], title, vec![]]] {
        let rows: Rows =
            grids.iter().flat_map(|grid| [between.clone(), indented(block(grid))].concat()).collect();
        let line = 4 * between.len() + 3 * 9 + 1;
        audit_all(&[("A", rows)], "").assert(10, &[&format!("{line} conflict")]);
    }
}

#[test]
fn a_block_that_lost_a_row_is_malformed() {
    let short = block(solution(1))[1..].to_vec();
    let rows = [block(solution(0)), short.clone(), block(solution(2))].join(&vec![]);
    audit_all(&[("A", rows)], "").assert(3, &["11 malformed"]);
    audit_all(&[("A", short)], "").assert(1, &["1 malformed"]);
}

#[test]
fn grids_side_by_side_are_never_passed_over() {
    for between in [vec![], vec![Cell::Empty]] {
        let rows = block(puzzle(0)).into_iter().zip(block(solution(0)));
        let rows = rows.map(|(left, right)| [left, between.clone(), right].concat()).collect();
        check(xlsx(&[("A", pairs(2)), ("B", rows)]), "").assert_refused("side by side");
    }
    let rows = (0..9).map(|row| texts(&[puzzle(0), solution(0)].map(|grid| &grid[9 * row..9 * row + 9])));
    check(xlsx(&[("A", pairs(2)), ("B", rows.collect())]), "").assert_refused("--ignore B");
    let mut rows = pairs(40);
    rows[1..].iter_mut().zip(indented(block(puzzle(0)))).for_each(|(row, beside)| row.extend(beside));
    check(xlsx(&[("A", rows)]), "--strict").assert_refused("the cells beside the grids");
}

#[test]
fn each_sheet_of_records_is_an_input() {
    let ruined = vec![texts(&["Puzzle", "Solution"]), texts(&["lost", "gone"])];
    let notes = vec![texts(&["Checked weekly"]), texts(&["by", "us"])];
    let sheets = [("Notes", notes.clone()), ("Easy", pairs(5)), ("New", pairs(0)), ("Ruined", ruined)];
    let all = audit_all(&sheets, "");
    all.assert(6, &["2 malformed"]);
    assert_eq!(all.findings[0]["table"], "Ruined");
    assert_eq!(all.summary["inputs"][0]["unchecked"], serde_json::json!(["Notes", "New"]));
    audit(xlsx(&sheets), "--table easy --puzzle-column 1 --header yes").assert(5, &[]);
    check(xlsx(&sheets), "--table Hard").assert_refused("there are Notes, Easy, New, Ruined");
    check(xlsx(&[("Notes", notes)]), "").assert_refused("no sheet has grids");
}

#[test]
fn a_number_in_place_of_a_grid_is_malformed() {
    let mut rows = pairs(4);
    rows[1][0] = Cell::Number(puzzle(0).replace('.', "0").parse().unwrap());
    rows[3][0] = Cell::Number(5.0);
    audit_all(&[("A", rows)], "").assert(4, &["2 malformed", "4 malformed"]);
}

#[test]
fn findings_have_the_ids_of_their_rows() {
    let ids = [Cell::Number(999_999_999_999_999.0), "18446744073709551615".into(), "a, \"b\"".into()];
    let rows = ids.into_iter().map(|id| vec![id, Cell::Text(conflict(1))]);
    let audit = audit_all(&[("A", [texts(&["id", "puzzle"])].into_iter().chain(rows).collect())], "");
    let ids: Vec<_> = audit.findings.iter().map(|finding| &finding["id"]).collect();
    assert_eq!(ids, ["999999999999999", "18446744073709551615", "a, \"b\""]);
}

#[test]
fn formulas_are_their_saved_values() {
    let formula = |kind: &str, value: &str| format!("<row><c t=\"{kind}\"><f>B1</f>{value}</c></row>");
    let saved = |text: &str| formula("str", &format!("<v>{text}</v>"));
    let rows =
        [saved(puzzle(0)), saved(&conflict(1)), formula("e", "<v>#SPILL!</v>"), formula("n", ""), saved("")];
    audit(xlsx_of_xml(&[("A", rows.concat())]), "").assert(4, &["2 conflict", "3 malformed", "4 malformed"]);

    let unsaved = "<table:table-cell table:formula=\"of:=B1\"/>".to_owned();
    let cells = [ods_text("", puzzle(0)), ods_text("calcext:value-type=\"error\"", "Err:502"), unsaved];
    let rows = cells.map(|cell| ods_row(2, &cell)).concat();
    audit(ods_of_xml(&[("A", rows)]), "")
        .assert(6, &["3 malformed", "4 malformed", "5 malformed", "6 malformed"]);
}

#[test]
fn distant_and_repeated_cells_cost_no_memory() {
    let cell = |place: &str, text: &str| format!("<row><c r=\"{place}\" t=\"str\"><v>{text}</v></c></row>");
    let rows = cell("A1", puzzle(0)) + &cell("XFD1048576", &conflict(1));
    Folder::with("book", xlsx_of_xml(&[("A", rows)])).audit("book").assert(2, &["1048576 conflict"]);

    let padding = ods_row(1 << 40, "<table:table-cell table:number-columns-repeated=\"99999\"/>");
    audit(ods_of_xml(&[("A", ods_row(3, &ods_text("", puzzle(0))) + &padding)]), "").assert(3, &[]);
    let wide = ods_text("table:number-columns-repeated=\"16000\"", puzzle(0));
    check(ods_of_xml(&[("A", ods_row(1_000_000, &wide))]), "").assert_refused("more than 20,000,000 cells");
    check(ods_of_xml(&[("A", ods_row(1 << 40, &wide))]), "").assert_refused("1,048,576 rows");
}

#[test]
fn a_damaged_workbook_is_an_error() {
    for write in [xlsx, ods, xls] {
        let whole = write(&[("A", pairs(40))]);
        let [first, last] = [0, 39].map(|nth| memchr::memmem::find(&whole, puzzle(nth).as_bytes()).unwrap());
        for end in [100, first, last, last + 150] {
            check(&whole[..end], "").assert_refused("cut short");
        }
        let mut holed = whole.clone();
        holed[first + 500..first + 1500].fill(0);
        check(holed, "").assert_refused("corrupt");
    }
}

#[test]
fn other_documents_are_refused_with_their_cause() {
    check(ole("EncryptedPackage", b"secret"), "").assert_refused("encrypted");
    check(ole("WordDocument", b"words"), "").assert_refused("no workbook");
    check(open_document("spreadsheet", "<manifest:encryption-data/>", ""), "").assert_refused("encrypted");
    check(open_document("text", "", ""), "").assert_refused("no workbook");
    check(archive(&[("xl/workbook.bin", b"")]), "").assert_refused("save it as xlsx");
}
