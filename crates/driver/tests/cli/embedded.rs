//! Grids inside source code, SQL, YAML, Markdown and XML.
//!
//! A sample has placeholders: `@P0` and `@S0` are a puzzle and its solution, `@R0` the puzzle's rows as
//! `[…],` lines, and `@L0` its rows as plain lines. `@X` is a grid with a conflict, `@C` one that is cut, and `@K` one
//! that is cut very short.

use crate::support::{Folder, audit, check, conflict, puzzle, solution};

fn filled(sample: &str) -> String {
    let rows = |nth: usize| (0..9).map(move |row| &puzzle(nth)[9 * row..][..9]);
    let list = |row: &str| {
        format!("[{}],", row.replace('.', "0").chars().map(String::from).collect::<Vec<_>>().join(", "))
    };
    (0..4).fold(
        sample
            .replace("@X", &conflict(1))
            .replace("@C", &solution(0)[..27])
            .replace("@K", &solution(0)[..16]),
        |text, nth| {
            text.replace(&format!("@P{nth}"), puzzle(nth))
                .replace(&format!("@S{nth}"), solution(nth))
                .replace(&format!("@R{nth}"), &rows(nth).map(list).collect::<Vec<_>>().join("\n"))
                .replace(&format!("@L{nth}"), &rows(nth).collect::<Vec<_>>().join("\n"))
        },
    )
}

/// Each case is a sample, its records, and the line and the code of each finding. Line ends change nothing.
#[track_caller]
fn assert_all(cases: &[(&str, usize, &[&str])]) {
    let mut wrong = Vec::new();
    for (sample, records, places) in cases {
        for newline in ["\n", "\r\n", "\r"] {
            let folder = Folder::with("input", filled(sample).replace('\n', newline));
            let outcome = folder.run("check input --strict --quiet");
            let found = (outcome.status < 2).then(|| folder.audit("input"));
            let found = found.map(|audit| (audit.summary["records"].clone(), audit.places()));
            if !found.as_ref().is_some_and(|found| found.0 == *records && found.1 == *places) {
                wrong.push(format!("{sample}\n=> {found:?} {}", outcome.stderr));
                break;
            }
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n\n"));
}

#[test]
fn javascript_and_typescript() {
    assert_all(&[
        (
            "export const bank = {\n  easy: ['@P0',\n 'lost', // it's\n],\n  hard: [\"@X\"],\n};",
            3,
            &["3 malformed", "5 conflict"],
        ),
        (
            "const easy = [\n\"@P0\",\n\"@S0\"\n];\nconst hard = [\n\"@P1\",\n\"@S0\"\n];",
            2,
            &["6 solution-mismatch"],
        ),
        ("const a: number[][] = [\n@R0\n];\nlet re = /[('\"]/g, n = a[0][1];\nconst b = `\n@L1\n`;", 2, &[]),
        (
            "var x=[{p:\"no\",s:\"@S0\"},\n{p:\"@P1\",s:\"@S1\"},\n{p:\"@P2\"},\n{p:\"@P3\",s:\"@S3\"},\n{id:4}]",
            5,
            &["1 malformed", "3 bad-solution", "5 malformed"],
        ),
        ("const all = `\n@P0\ngone\n@P1\n`.trim().split('\\n');", 3, &["3 malformed"]),
        (
            "export default [\n{ id: 1, data: { grid: parse('@P0') }, solution: '@S1' },\n];",
            1,
            &["2 solution-mismatch"],
        ),
        (
            "const puzzles = {easy: ['@P0', '@P1'], hard: ['@P2']};\nconst solutions = {easy: ['@S0', '@S1'], hard: ['@S3']};",
            3,
            &["1 solution-mismatch"],
        ),
        (
            "const l = {name: 'Pack', easy: '@P0',\nmild: '', hard: '@P1'};\nconst evil = '@C';",
            4,
            &["2 malformed", "3 malformed"],
        ),
        ("const digits = '123456789', easy = '@P0';\nconst evil = '@C';", 2, &["2 malformed"]),
        ("const answers = {'@P0': '@S0',\n'@P1': '@S0'};", 2, &["2 solution-mismatch"]),
        ("const grid = isEasy ? '@X' : '@P1';", 2, &["1 conflict"]),
        ("$(function() { load({board: '@P0'}); load({board: ''}); });", 2, &["1 malformed"]),
        ("const all = [{puzzle: 'x', solution: '@S0'}];", 1, &["1 malformed"]),
        ("const puzzle = '@P0', solution = 'lost';", 1, &["1 bad-solution"]),
        ("[{puzzle: '@P0'},\n{puzzle: null}]", 2, &["2 malformed"]),
        (
            "const l = [];\nl[0] = '@P0';\nl[1] = '';\nlet board = null;\nboard = '@P1';\nlog('@P2');\nlog(board);",
            4,
            &["3 malformed"],
        ),
        ("const l = ['@P0', '@S0',\n'@P1', '@S2',\n'@P2', '@S2'];", 3, &["2 solution-mismatch"]),
        (
            "const l = [\n{puzzle: '@P0', clues: 3},\n{puzzle: '@P1'.split('').map(Number)}];",
            2,
            &["2 clue-count"],
        ),
    ]);
}

#[test]
fn python() {
    assert_all(&[
        (
            "def box(r):\n    return (r // 3) * 3\n\nPUZZLE_1 = '@P0'\nSOLUTION_1 = '@S0'\nPUZZLE_2 = None\nSOLUTION_2 = '@S1'",
            2,
            &["6 malformed"],
        ),
        (
            "import numpy as np\nb = np.array([\n@R0\n], dtype=int)\nc = np.array([\n@R1\n[1]])",
            2,
            &["13 malformed"],
        ),
        (
            "BANK = [\n    (1, '@P0', '@S0'),  # it's easy\n    (2, 'x', '@S1'),\n    ]\nMORE = [Level(n=3, grid='@X')]",
            3,
            &["3 malformed", "5 conflict"],
        ),
        ("BANK = [\n'@P0'\n'@P1',\n'@P2']", 2, &["2 malformed"]),
        ("[{'puzzle': '@P0', 'solution': '@S1'}]", 1, &["1 solution-mismatch"]),
        ("GRIDS = \"\"\"\n@L0\n\n@L1\n\"\"\"", 2, &[]),
    ]);
}

#[test]
fn java_kotlin_dart_and_swift() {
    let braces = |text: &str| filled(text).replace("[0", "{0").replace("],\n", "},\n").replace("\n[", "\n{");
    let rows = (0..9).map(|row| format!("\"{}\"", &puzzle(0)[9 * row..][..9])).collect::<Vec<_>>();
    assert_all(&[
        (
            &braces(
                "class A {\n static final int[][][] B = new int[][][] {{\n@R0\n}, {\n@R1\n{1}}};\n int[][] c = new int[9][9];\n}",
            ),
            2,
            &["12 malformed"],
        ),
        (
            &format!(
                "public class A {{\n String p =\n{};\n String solution = \"@S1\";\n}}",
                rows.join(" +\n")
            ),
            1,
            &["3 solution-mismatch"],
        ),
        (
            &format!(
                "val grid = arrayOf({})\nval m = mapOf(\"a1\" to \"@P1\",\n\"a2\" to \"?\")",
                rows.join(", ")
            ),
            3,
            &["3 malformed"],
        ),
        (
            "object Bank {\n val all: List<Level> = listOf(\n Level(1, \"@P0\", Kind.EASY),\n Level(2, \"\", Kind.HARD),\n)\n}",
            2,
            &["4 malformed"],
        ),
        (
            "const List<Map<String, Object>> levels = <Map<String, Object>>[\n{'grid': '@P0'},\n{'grid': '@X'},\n];",
            2,
            &["3 conflict"],
        ),
        (
            &filled("struct Bank {\n static let a: [[Int?]] = [\n@R0\n]\n let b = [\"easy\": \"@X\"]\n}")
                .replace("0,", "nil,"),
            2,
            &["13 conflict"],
        ),
        (
            "let levels = [\n Level(id: 1, puzzle: \"@P0\", solution: \"@S0\"),\n Level(id: 2, puzzle: \"@P1\", solution: nil)\n]",
            2,
            &["3 bad-solution"],
        ),
    ]);
}

#[test]
fn choices_keys_and_chains() {
    assert_all(&[
        ("function f(d) {\n return d === 'a' ? '@P0' : d === 'b' ? '@X' : '@P1';\n}", 3, &["2 conflict"]),
        (
            "fun f(d: Int) = when (d) {\n1 -> \"@P0\"\n2 -> \"@C\"\nelse -> error(\"no\")\n}",
            2,
            &["3 malformed"],
        ),
        ("export const all = isHard\n ? ['@P0']\n : ['@X', '@P1'];", 3, &["3 conflict"]),
        ("val all = listOf(\n\"@P0\" to Kind.EASY,\n\"@X\" to Kind.HARD)", 2, &["3 conflict"]),
        ("const all = {\n[Kind.easy]: '@P0',\n[Kind.hard]: '@X' };", 2, &["3 conflict"]),
        (
            "class A { Map m = Map.of(\"easy\", \"@P0\",\n\"mild\", \"\", \"hard\", \"@P1\"); }",
            3,
            &["2 malformed"],
        ),
        (
            "all.add(Level.builder().id(1).puzzle(\"@P0\").solution(\"@S1\").build());",
            1,
            &["1 solution-mismatch"],
        ),
        ("enum Level {\nEASY(\"@P0\", \"@S0\"),\nHARD(\"@P1\", \"@C\"); }", 2, &["3 bad-solution"]),
        (
            "enum L {\nvar puzzle: String { return \"@P0\" }\nvar solution: String { return \"@S1\" }\n}\nlet a = [1]",
            1,
            &["2 solution-mismatch"],
        ),
        ("import os\n@cases([('@P0', '@S1')])\ndef test(): pass", 1, &["2 solution-mismatch"]),
    ]);
}

#[test]
fn a_cut_grid_or_a_lost_solution_under_a_word_is_blamed() {
    let three_rows = filled("@R0").lines().take(3).collect::<String>();
    assert_all(&[
        (&format!("board = [@R0]\nboard = [{three_rows}]\nSTEPS = [{three_rows}]"), 2, &["10 malformed"]),
        (
            r#"{"puzzles": {"a": "@P0", "b": "@P1"}, "solutions": {"a": "@S0", "b": "@C"}}"#,
            2,
            &["1 bad-solution"],
        ),
        (r#"{"puzzles": {"a": "@P0", "b": "@P1"}, "solutions": {"a": "@S0"}}"#, 2, &["1 bad-solution"]),
        (r#"{"easy": {"1": "@P0"}, "hard": {"1": "@C"}, "evil": {"1": "@P1"}}"#, 3, &["1 malformed"]),
        ("puzzles:\n a: @P0\n b: @P1\nsolutions:\n a: '@S0'\n b: TODO", 2, &["3 bad-solution"]),
        (
            "# Pack\n\n- [One](https://a.org/?p=@P0)\n- [Two](https://a.org/?p=@C)\n- ``\n- `@P1`",
            4,
            &["4 malformed", "5 malformed"],
        ),
    ]);
}

#[test]
fn tests_are_paired_in_turns() {
    assert_all(&[
        (
            "def a():\n puzzle = '@P0'\n expected = '@S1'\ndef b():\n puzzle = '@P1'\ndef c():\n puzzle = '@P2'\n expected = '@S2'",
            3,
            &["2 solution-mismatch", "5 bad-solution"],
        ),
        (
            "def a():\n puzzle = '@P1'\n expected = '@S1'\ndef b():\n puzzle = '@P0'\n expected = '@K'",
            2,
            &["5 bad-solution"],
        ),
    ]);
}

#[test]
fn short_remains_are_blamed() {
    assert_all(&[
        ("enum Level {\nEASY(\"@P1\", \"@S1\"),\nHARD(\"@P0\", \"@K\");\n}", 2, &["3 bad-solution"]),
        (
            "const easyPuzzles = ['@P0'];\nconst hardPuzzles = ['TODO', '2090140000000000'];",
            3,
            &["2 malformed", "2 malformed"],
        ),
        ("const puzzles = ['@P0', '@P1'], solutions = ['x', 'y'];", 2, &["1 bad-solution", "1 bad-solution"]),
        ("const set1 = ['@P0', '@P1'];\nconst set2 = ['TODO'];", 3, &["2 malformed"]),
        ("val puzzles = listOf(\n\"@P0\",\nTODO,\n\"@P1\")", 3, &["3 malformed"]),
        (
            "function f(n) {\nswitch (n) {\ncase 1: return 'TODO';\ncase 2: return '@P0';\ncase 3: return '@P1';\n}}",
            3,
            &["3 malformed"],
        ),
        ("const a = [{id: '1234567890123456789', puzzleId: '1234567890123456789', p: '@P0'}];", 1, &[]),
    ]);
}

#[test]
fn strings_of_sql_and_json_and_marks_that_open_nothing() {
    assert_all(&[
        (
            "db.run(\"INSERT INTO t VALUES (1, '@P0', '@S0')\");\ndb.run(\"INSERT INTO t VALUES (2, 'TODO', '@S1')\");\ndb.run(\"INSERT INTO t VALUES (3, '@P2', '@S2')\");",
            3,
            &["2 malformed"],
        ),
        (
            "db.run(\"\"\"\nINSERT INTO t VALUES ('@P1', '@S1');\nINSERT INTO t VALUES ('@P0', '@K');\n\"\"\")",
            2,
            &["3 bad-solution"],
        ),
        (
            "const a = JSON.parse('[{\"p\": \"@P0\", \"s\": \"@S0\"}, {\"p\": \"@P1\", \"s\": \"@S0\"}]');",
            2,
            &["1 solution-mismatch"],
        ),
        ("const a = /['\"]/, b = 'a', c = f(/`/g);\nconst d = ['@P0', '@X'];", 2, &["2 conflict"]),
        (
            "const a = (<a>see http://x.org, sets/*.txt</a>);\nconst b = ['@P0', '@X'];\n/* end */",
            2,
            &["2 conflict"],
        ),
        (
            "const puzzles: Map<a, b> = ['@P0', '@P1'];\nconst solutions: Map<a, b> = ['@S0', '@S0'];",
            2,
            &["1 solution-mismatch"],
        ),
        ("note,puzzle\n\"const a = [1];\n- x: y\",@P0\nplain,@X\n", 2, &["4 conflict"]),
    ]);
}

#[test]
fn sql_dumps() {
    assert_all(&[
        (
            "CREATE TABLE u (name TEXT);\nINSERT INTO u VALUES('O''Hara');\ninsert into \"b\" (id, answer, quiz) values (1, '@S0', NULL);\ninsert into \"b\" (id, answer, quiz) values (2, '@S1', '@P1');",
            2,
            &["3 malformed"],
        ),
        (
            "/*!40101 SET x */;\nCREATE TABLE `b` (\n`id` int(11),\n`p` text, PRIMARY KEY (`id`));\nINSERT INTO `b` VALUES (1,'@P0'),\n(2,'it\\'s'),(3,'@X');",
            3,
            &["6 malformed", "6 conflict"],
        ),
        (
            "-- dump\nCOPY public.b (id, puzzle, solution) FROM stdin;\n1\t@P0\t@S0\n2\t@P1\t\\N\n\\.\n",
            2,
            &["4 bad-solution"],
        ),
    ]);
}

#[test]
fn yaml_in_every_form() {
    let indented = |text: &str| filled(text).replace('\n', "\n    ");
    assert_all(&[
        (
            "# Pack\n---\nTitle: Pack\n\nPuzzles:\n\n- ID: 1\n  Puzzle: @P0 # easy\n\n  SOLUTION: '@S1'\n- ID: 2\n  Puzzle:\n  SOLUTION: \"@S1\"\n",
            2,
            &["7 solution-mismatch", "11 malformed"],
        ),
        (
            &format!("- id: 'it''s'\n  grid: '{}'\n- grid: \"@X\"", filled("@L0").replace('\n', "\n\n    ")),
            2,
            &["19 conflict"],
        ),
        ("a:\n\t- id: 1\n    puzzle: '@P0'\n  - id: 2\n    puzzle: '@X'", 2, &["4 conflict"]),
        ("a:\n  - id:\u{a0}1\n    puzzle: '@P0'\n  - id: 2\n    puzzle: '@X'", 2, &["4 conflict"]),
        ("a:\n  - lost\n    puzzle: '@P0'\n  - id: 2\n    puzzle: '@X'", 3, &["2 malformed", "4 conflict"]),
        ("- @P0\n- words\n- \"@X\"", 3, &["2 malformed", "3 conflict"]),
        ("levels:\n  l1: @P0\n  l2: ~\n  l3: @P1", 3, &["3 malformed"]),
        (
            &format!("- grid: |\n    {}\n- grid: >-\n    {}\n    1\n", indented("@L0"), indented("@L1")),
            2,
            &["11 malformed"],
        ),
        (
            &format!("a:\n  grid: [\n    {}\n  ]\n  solution: @S1", indented("@R0")),
            1,
            &["2 solution-mismatch"],
        ),
        (
            &format!(
                "puzzle:\n    {}\nsolution: @S0",
                indented("@R0").replace("[", "- [").replace("],", "]")
            ),
            1,
            &[],
        ),
        ("puzzle: @P0\nsolution: @S0\n---\npuzzle: @P1\nsolution: @S0\n", 2, &["4 solution-mismatch"]),
        ("Puzzle: @P0\nSolution: @S0\n\nPuzzle: @P1\nSolution: @S0\n", 2, &["4 solution-mismatch"]),
    ]);
}

#[test]
fn markdown() {
    assert_all(&[
        (
            "# Pack\nTry these at home.\n## Puzzle 1\n```\n@L0\n```\nThe solution:\n```\n@S1\n```\n## Puzzle 2\n```\ngone\n```\n",
            2,
            &["5 solution-mismatch", "19 malformed"],
        ),
        (
            "# Pack\n\n- `@P0`\n- `gone`\n- `@X` (hard)\n\nThat is all of them.",
            3,
            &["4 malformed", "5 conflict"],
        ),
        (
            "# Pack\n\n| Id | Puzzle | Solution |\n|--|--|--|\n| 1 | `@P0` | `@S0` |\n| 2 | | `@S1` |\n\nMade by us.",
            2,
            &["6 malformed"],
        ),
        (
            "# Pack\n\n**Puzzle:** `@P0`\n**Solution:** `@S0`\n\n**Puzzle:** `lost`\n**Solution:** `@S1`",
            2,
            &["6 malformed"],
        ),
        ("# Use\n\n```js\nconst a = ['@P0',\n'@X'];\n```\nThen run it.\n", 2, &["5 conflict"]),
    ]);
}

#[test]
fn xml_in_every_form() {
    let rows: String = (0..9).map(|row| format!("<row>{}</row>", &puzzle(0)[9 * row..][..9])).collect();
    assert_all(&[
        (
            "<?xml version='1.0'?>\n<!-- ours -->\n<Bank><Title>A &amp; B</Title>\n\n<Sudoku ID='1'>\n<PUZZLE>\n @P0\n</PUZZLE><Solution><![CDATA[@S1]]></Solution></Sudoku>\n<Sudoku ID='2'/>\n</Bank>",
            2,
            &["5 solution-mismatch", "9 malformed"],
        ),
        ("<a>\n<p n='1'>@P0</p>\n<p n='2'/>\n<p>@X</p></a>", 3, &["3 malformed", "4 conflict"]),
        (
            "<resources><string name='app'>Sudoku</string>\n<string-array name='easy'><item>@P0</item>\n<item/></string-array></resources>",
            2,
            &["3 malformed"],
        ),
        (
            &format!("<a><grid id='7'>{rows}</grid>\n<grid id='8'><row>1</row></grid></a>"),
            2,
            &["2 malformed"],
        ),
        (
            "<a>\n<puzzle>@P0</puzzle><solution>@S0</solution>\n<puzzle>@P1</puzzle><solution>@S0</solution></a>",
            2,
            &["3 solution-mismatch"],
        ),
        (
            "<plist><array><dict><key>puzzle</key><string>@P0</string><key>solution</key><string>@S1</string></dict></array></plist>",
            1,
            &["1 solution-mismatch"],
        ),
        (
            "<map>\n<entry key='@P0'>@S0</entry>\n<entry key='@P1'>@S0</entry></map>",
            2,
            &["3 solution-mismatch"],
        ),
    ]);
}

#[test]
fn text_that_is_cut_short_or_past_a_limit_is_refused() {
    for (sample, words) in [
        ("const a = [\n'@P0',\n'@P1',\n", "cut short"),
        ("const a = '@P0';\nconst b = [[1, 2, 3, 4", "cut short"),
        ("const a = '@P0';\nconst b = [\n", "cut short"),
        ("const a = '@P0';\nconst b = '1234", "cut short"),
        ("const a = '@P0'; /* and", "cut short"),
        ("a = '@P0'\nb = \n", "cut short"),
        ("INSERT INTO a VALUES ('@P0'),", "cut short"),
        ("INSERT INTO a VALUES ('@P0');\nINS", "cut short"),
        ("INSERT INTO a VALUES ('@P0');\nINSERT INT", "cut short"),
        ("INSERT INTO a VALUES ('@P0');\nCOPY a (puzzle) FROM stdin", "cut short"),
        ("COPY a (puzzle) FROM stdin;\n@P0\n", "cut short"),
        ("const puzzles = ['@P0', '@P1'], solutions = ['@S0'];", "unequal lengths"),
        ("const big = ['@P0', '@P1'];\nconst mini = ['1104040020030020'];", "has 4×4 grids"),
        ("const a = ['none'];", "no Sudoku grid"),
        (&format!("const a = '@P0', b = {}", "[".repeat(100_000)), "nested deeper"),
        (&format!("const a = '@P0', b = `{}`", " ".repeat(2 << 20)), "longer than the limit"),
        (&format!("const a = ['@P0', {}]", "\0".repeat(500)), "NUL"),
    ] {
        check(filled(sample), "").assert_refused(words);
    }
}

#[test]
fn broken_yaml_hides_no_record_in_a_comment() {
    for (sample, line) in [
        ("a:\n  - p: '@P0'\n\u{c}  - p: '@P1'\n  - p: '@X'\n", 4),
        ("a:\n  - p: '@P0'\n\u{a0} - p: '@P1' # good\n\n  - p: '@X'\n", 5),
        ("a:\n  - '@P0'\n  - '@P1'  - '@X'\n", 3),
        ("a:\n  - ['@P0']\n  - ['@P1']  - ['@X']\n", 3),
    ] {
        check(filled(sample), "").assert_refused(&format!("line {line}: the YAML is broken"));
    }
    for stray in ["x", ")]}',", "\u{feff}\u{feff}"] {
        let sample = filled(r#"[{"puzzle": "@P0", "solution": "@S0"}, {"puzzle": "@X", "solution": "@S1"}]"#);
        assert_ne!(check(format!("{stray}{sample}"), "").status, 0, "{stray}");
    }
}

#[test]
fn a_part_in_another_encoding_never_passes() {
    for sample in [
        "INSERT INTO a VALUES ('@P0');\n",
        "- puzzle: '@P0'\n- puzzle: '@P1'\n",
        "# Bank\n\n- `@P0`\n- `@P1`\n",
        "Grid 01\n@L0\nGrid 02\n@L1\n",
        "@P0\n@S0\n@P1\n@S1\n",
    ] {
        let text = filled(sample);
        assert_eq!(check(&text, "--strict").status, 0, "{sample}");
        let utf16: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
        for part in [&utf16[..], b"\x1f\x8b\x08\0\0\0\0\0\0\x03packed"] {
            assert_ne!(check([text.as_bytes(), part].concat(), "").status, 0, "{sample}");
        }
    }
}

#[test]
fn any_number_of_comments_may_stand_above_blocks() {
    audit("# a note\n\n".repeat(1000) + &filled("@L0\n\n@L1\n"), "").assert(2, &[]);
}

#[test]
fn grids_that_are_not_checked_are_named() {
    for (sample, name) in [
        ("const a = [\n'@P0',\n// '@X',\n];", "comments"),
        ("const a = [{puzzle: '@P0', saved: '@P1'}];", "saved"),
        ("const a = ['@P0'];\nconst hint = 'Now try @X';", "hint"),
        ("INSERT INTO a VALUES ('@P0');\nUPDATE a SET p = '@X';", "statements"),
        ("<?xml version='1.0'?>\n<!DOCTYPE a [<!ENTITY p '@X'>]>\n<a><p>@P0</p></a>", "declarations"),
    ] {
        check(filled(sample), "--strict").assert_refused(name);
    }
}

#[test]
fn a_title_that_looks_like_code_leaves_plain_text_plain() {
    for title in ["sizes = [9]", "name: \"Pack\"", "- by: us", "# Pack", "Pack(\"one\");"] {
        audit(filled(&format!("{title}\n@P0\nwords\n@P1\n")), "").assert(3, &["3 malformed"]);
        audit(filled(&format!("{title}\n@L0\n\n@L1\n")), "").assert(2, &[]);
    }
}

#[test]
fn options_name_keys() {
    let bank = filled("const easy = [{n: 7, a: '@P0', b: '@X', solution: '@S1'}];\nconst hard = ['@X'];");
    audit(&bank, "--puzzle-column a --solution-column none --ignore b").assert(1, &[]);
    audit(&bank, "--puzzle-column hard").assert(1, &["2 conflict"]);
    assert_eq!(audit(&bank, "--puzzle-column a --id-column n --ignore b").findings[0]["id"], "7");
    check(&bank, "--puzzle-column c").assert_refused("there is no column `c`");
}

#[test]
fn lists_of_solutions_are_found_past_the_sample_and_in_pipes() {
    let list = |grid: fn(usize) -> &'static str| {
        (0..60_000).map(|nth| format!("\"{}\",\n", grid(nth % 40))).collect::<String>()
    };
    let (puzzles, solutions) = (list(puzzle), list(solution));
    for bank in [
        format!("const PUZZLES = [{puzzles}\"@P0\"];\nconst SOLUTIONS = [{solutions}\"@S1\"];"),
        format!("{{\"Inputs\": [{puzzles}\"@P0\"], \"Targets\": [{solutions}\"@S1\"]}}"),
    ] {
        let folder = Folder::with("bank", filled(&bank));
        folder.audit("bank").assert(60_001, &["60001 solution-mismatch"]);
        folder.audit_piped("-", folder.read("bank").as_bytes()).assert(60_001, &["60001 solution-mismatch"]);
    }
}

#[test]
fn an_insert_that_has_lost_its_keyword_is_refused() {
    let dump = |last: &str| filled(&format!("INSERT INTO t VALUES(1, '@P0');\nINSERT INTO t {last};\n"));
    for last in ["VLUES(2, '@X')", "(2, '@X')"] {
        check(dump(last), "").assert_refused("line 2: the INSERT has no VALUES");
    }
    check(dump("(id, grid) SELECT id, grid FROM old"), "").assert_says(0, "PASS");
}

#[test]
fn a_number_between_pairs_is_a_title_only_where_they_are_numbered() {
    let pairs = |title: &str| filled(&format!("{title}@P0\n@S0\n")).repeat(1000);
    for rest in ["53", "0030206009"] {
        check(pairs("") + rest, "").assert_says(1, "malformed");
    }
    check(filled("@P1\n@S1\n") + &pairs("7\n"), "").assert_says(0, "PASS");
}

#[test]
fn a_title_is_read_for_rules_however_late_it_names_one() {
    let rows = filled("Level,@S0\n").repeat(3000) + &filled("Diagonal sudoku,@S0\n");
    check(format!("title,puzzle\n{rows}"), "").assert_says(1, "conflict");
}

#[test]
fn a_key_need_not_be_utf_8() {
    let grid = puzzle(0).as_bytes();
    for (before, after) in [(&b"{\"f\xe1cil\": [\""[..], &b"\"]}"[..]), (b"f\xe1cil:\n  - '", b"'\n")] {
        audit([before, grid, after].concat(), "").assert(1, &[]);
    }
}
