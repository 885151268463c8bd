//! `check .` and `infer .` at the root of a git work tree.

use serde_json::json;

use crate::support::{Folder, conflict, puzzle, solution};

fn json_bank(level: &str, first: usize) -> String {
    let record = |nth| json!({"id": nth, "puzzle": puzzle(nth), "solution": solution(nth)});
    json!({"level": level, "puzzles": Vec::from_iter((first..first + 5).map(record))}).to_string()
}

fn source_bank(name: &str, first: usize) -> String {
    format!("export const {name} = [\n  '{}',\n  '{}',\n];\n", puzzle(first), puzzle(first + 1))
}

/// An app with 16 puzzles in five banks.
fn app() -> Folder {
    let mut random = fastrand::Rng::with_seed(1);
    let mut text = |len: usize, letters: &[u8]| -> String {
        (0..len).map(|_| char::from(*random.choice(letters).unwrap())).collect()
    };
    let app = Folder::with(".git/HEAD", "ref: refs/heads/main\n");
    app.write(".gitignore", "dist/\n*.log\n");
    app.write("assets/easy.json", json_bank("easy", 0));
    app.write("assets/hard.json", json_bank("hard", 5));
    app.write("assets/strings.json", r#"{"title": "Sudoku", "again": "Play again"}"#);
    app.write("src/daily.js", source_bank("DAILY", 10));
    app.write("src/weekly.js", source_bank("WEEKLY", 12));
    app.write("tools/puzzles.py", format!("PUZZLES = [\"{}\", \"{}\"]\n", puzzle(14), puzzle(15)));
    app.write("tools/__init__.py", "");
    app.write("src/size.js", "export const SIZE = 9;\n");
    app.write("src/index.js", "export * from './daily';\n");
    app.write(
        "src/solve.js",
        format!("// Takes a grid such as {}.\nfunction solve(grid) {{}}\n", puzzle(20)),
    );
    app.write(
        "src/tiles.js",
        format!("const map = '{}';\nconst pi = '{}';", text(81, b"0012"), text(81, b"0123456789")),
    );
    app.write("src/identity.js", "const matrix = [1,0,0,0, 0,1,0,0, 0,0,1,0, 0,0,0,1];");
    app.write("assets/icon.svg", format!("<svg><path d=\"M{}z\"/></svg>", text(900, b"0123456789...    -")));
    app.write("assets/logo.png", [&b"\x89PNG\r\n\x1a\n"[..], &[0; 300]].concat());
    let hashes = (0..40).map(|nth| (format!("p{nth}"), json!({"integrity": text(128, b"0123456789abcdef")})));
    app.write("package-lock.json", json!({"packages": serde_json::Map::from_iter(hashes)}).to_string());
    app.write("package.json", r#"{"name": "app", "version": "1.2.3"}"#);
    for ignored in ["node_modules/sudoku/bank.txt", "dist/bank.txt", "debug.log"] {
        app.write(ignored, conflict(7));
    }
    app
}

#[test]
fn the_banks_are_found_and_the_rest_is_counted() {
    let app = app();
    let audit = app.audit(".");
    audit.assert(16, &[]);
    assert_eq!(audit.summary["inputs"].as_array().unwrap().len(), 5);
    assert_eq!(audit.summary["without_grids"].as_array().unwrap().len(), 11, "{}", audit.summary);
    app.run("check .").assert_says(0, "11 files without grids");
    app.run("check .").assert_says(0, "ignored: .git, dist, node_modules, ");
}

#[test]
fn a_damaged_or_emptied_bank_does_not_pass() {
    let cut = |text: String, len| text[..len].to_owned();
    let cases = [
        ("assets/hard.json", json_bank("hard", 5).replace(puzzle(6), &conflict(3)), 1),
        ("src/daily.js", source_bank("DAILY", 10).replace(puzzle(10), &puzzle(10)[1..]), 1),
        ("assets/hard.json", cut(json_bank("hard", 5), 300), 2),
        ("assets/hard.json", cut(json_bank("hard", 5), 50), 2),
        ("assets/hard.json", String::new(), 2),
        ("assets/hard.json", "[]".to_owned(), 2),
        ("assets/hard.json", r#"{"level": "hard", "puzzles": []}"#.to_owned(), 2),
        ("assets/hard.json", "<!DOCTYPE html><p>Not found".to_owned(), 2),
        ("assets/hard.json", "\0".repeat(500), 2),
        ("assets/hard.json", "version https://git-lfs.github.com/spec/v1\n".to_owned(), 2),
        ("src/daily.js", "export const DAILY = [];\n".to_owned(), 2),
        ("tools/puzzles.py", "PUZZLES = []\n".to_owned(), 2),
        ("tools/puzzles.py", String::new(), 2),
        ("assets/hard.json", r#"{"error": "rate limit"}"#.to_owned(), 2),
        ("more/Bank.kt", format!("val a = \"{}\"\n{}", puzzle(30), "\0".repeat(512)), 2),
        (
            "more/a.go",
            format!("var a = []string{{\"{}\", \"{}\"}}", puzzle(30).replace('.', "-"), conflict(3)),
            1,
        ),
        ("more/puzzles.xml", "<!DOCTYPE html><p>Not found".to_owned(), 2),
        ("more/puzzles.ts", "export const ALL: string[] = [];".to_owned(), 2),
        ("more/puzzles.pkl", "\u{1}\u{2}".repeat(99), 2),
        (
            "more/late.js",
            format!("{}const a = ['{}', '{}'];", "f();\n".repeat(300_000), puzzle(30), conflict(3)),
            1,
        ),
        ("more/bank.db", "\0".repeat(500), 2),
        ("more/train.parquet", "\0".repeat(500), 2),
        ("more/puzzles.csv", "id,puzzle\n1,..3".to_owned(), 2),
    ];
    for (name, text, status) in cases {
        let app = app();
        app.write(name, &text);
        let outcome = app.run("check .");
        assert_eq!(outcome.status, status, "{text}: {}{}", outcome.stdout, outcome.stderr);
        assert!((outcome.stdout + &outcome.stderr).contains(name), "{text}");
    }
}

#[test]
fn components_and_objective_c_are_source_code() {
    let app = app();
    let script = format!("<script>\n{}</script>\n", source_bank("puzzles", 20));
    app.write("src/Bank.svelte", &script);
    app.write("src/Bank.vue", format!("<template>\n<p>{{{{ a }}}}</p>\n</template>\n{script}"));
    let list = format!("@\"{}\",\n@\"{}\"\n", puzzle(22), puzzle(23));
    app.write(
        "ios/Bank.m",
        format!("@implementation Bank\n+ (NSArray *)puzzles {{ return @[\n{list}]; }}\n@end\n"),
    );
    app.audit(".").assert(22, &[]);
}

#[test]
fn a_path_that_is_given_is_read_and_a_plain_folder_stays_strict() {
    let app = app();
    let audit = app.audit(". dist");
    assert_eq!((&audit.summary["records"], &audit.summary["failed"]), (&json!(17), &json!(1)));
    assert!(!audit.summary["ignored"].to_string().contains("dist"));
    assert_eq!(app.run("check assets").status, 2);
    std::fs::remove_dir_all(app.path(".git")).unwrap();
    assert_eq!(app.run("check .").status, 2);
}

#[test]
fn a_repository_without_a_bank_is_an_error() {
    let empty = Folder::with(".git/HEAD", "");
    empty.write("main.c", "int main() {}");
    empty.run("check .").assert_refused("no file in this repository has a Sudoku grid");
}

#[test]
fn include_chooses_files_by_name_or_folder() {
    let app = app();
    app.audit(". --include *.json").assert(10, &[]);
    app.audit(". --include src --include tools/*.py").assert(6, &[]);
    app.audit("assets --include easy.*").assert(5, &[]);
    app.run("check . --include src --include asets").assert_refused("--include asets matches no file");
    app.audit("assets/easy.json --include src").assert(5, &[]);
    app.run("check assets --include *.csv").assert_refused("no file to read");
}

#[test]
fn what_an_earlier_run_wrote_is_no_bank() {
    let app = app();
    app.write("assets/hard.json", json_bank("hard", 5).replace(puzzle(6), solution(7)));
    let outputs = "--findings f.jsonl --write-baseline known --history h.jsonl --report assets/r.json --report r.html \
                   --report r.md --report r.xml --report r.prom";
    for _ in 0..2 {
        let outcome = app.run(&format!("check . --json {outputs}"));
        assert_eq!((outcome.status, &outcome.json()["records"]), (1, &json!(16)), "{}", outcome.stderr);
    }
    app.run("check . --report assets/easy.json").assert_refused("would overwrite an input");
    app.run("check . --clean clean/").assert_refused("would write into a folder that is an input");
}

#[test]
fn an_inferred_configuration_names_the_banks_and_notices_a_new_one() {
    let app = app();
    for _ in 0..2 {
        let outcome = app.run("infer . -o audit.toml");
        assert_eq!(outcome.status, 0, "{}", outcome.stderr);
    }
    app.audit("--config audit.toml").assert(16, &[]);
    app.write("more/bank.txt", puzzle(30));
    app.run("check --config audit.toml").assert_refused("bank.txt: it is in none of the data sets");
}

#[test]
fn annotations_start_from_the_root_and_a_step_summary_grows() {
    let app = app();
    app.write("data/bank.txt", conflict(5));
    app.write(".summary", "Earlier words");
    let mut command = app.command("check ../data/./bank.txt -q --report github:- --report");
    command.arg(app.path(".summary")).env("GITHUB_STEP_SUMMARY", app.path(".summary"));
    let outcome = crate::support::finish(command.current_dir(app.path("src")).spawn().unwrap());
    assert!(outcome.stdout.contains("::error file=data/bank.txt,line=1,"), "{}", outcome.stdout);
    assert!(app.read(".summary").starts_with("Earlier words\n## Sudoku audit: FAIL"));
}

#[test]
fn a_baseline_is_renewed_in_place() {
    let folder = Folder::with("bank.txt", conflict(5));
    let renew = "check bank.txt --baseline known --write-baseline ./known";
    assert_eq!(folder.run(renew).status, 1);
    assert_eq!(folder.run(renew).status, 0);
    folder.write("bank.txt", puzzle(0));
    folder.run(renew).assert_says(0, "1 fixed");
    assert_eq!(folder.read("known").lines().count(), 1);
    folder
        .run("check bank.txt --baseline bank.txt --write-baseline bank.txt")
        .assert_refused("overwrite an input");
}

#[test]
fn a_committed_bank_is_read_although_a_rule_ignores_it() {
    let app = app();
    for args in [&["init", "-q"][..], &["add", "--force", "dist/bank.txt"]] {
        assert!(
            std::process::Command::new("git")
                .args(args)
                .current_dir(app.path(""))
                .status()
                .unwrap()
                .success()
        );
    }
    app.write("dist/bank.txt", puzzle(30));
    app.write("dist/other.txt", puzzle(31));
    app.audit(".").assert(17, &[]);
}
