//! `--clean`, `--rejects` and `--fix`. The Python tests read the binary formats back with other libraries.

use crate::support::{Folder, conflict, each, puzzle, solution};
use crate::writers::{self, Column};

fn rows(grid: &str, gap: &str) -> String {
    grid.as_bytes().chunks(9).map(String::from_utf8_lossy).collect::<Vec<_>>().join(gap)
}

fn list(grid: &str) -> String {
    format!("[{}]", writers::values(grid).iter().map(i64::to_string).collect::<Vec<_>>().join(", "))
}

/// `document` writes some records, each with its number, puzzle, solution and clues. Each subset of them is
/// damaged in turn, and the copies must be just what it writes of their records.
#[track_caller]
fn assert_copies(
    name: &str,
    has_solutions: bool,
    document: impl Fn(&[(usize, &str, &str, usize)]) -> String,
) {
    let (bad, extension) = (conflict(1), name.rsplit('.').next().unwrap());
    let sound = |nth: usize| (nth, puzzle(nth), solution(nth), 81 - puzzle(nth).matches('.').count());
    for damaged in [&[0][..], &[2], &[4], &[0, 1], &[1, 3, 4]] {
        let with = |damage: &dyn Fn(usize) -> _| -> Vec<_> {
            (0..5).map(|nth| if damaged.contains(&nth) { damage(nth) } else { sound(nth) }).collect()
        };
        let records = with(&|nth| (nth, &*bad, solution(nth), 2));
        let folder = Folder::with(name, document(&records));
        let outcome =
            folder.run(&format!("check {name} --clean clean.{extension} --rejects rejects.{extension}"));
        assert_eq!(outcome.status, 1, "{}", outcome.stderr);
        let (rejects, clean): (Vec<_>, Vec<_>) =
            records.iter().partition(|record| damaged.contains(&record.0));
        assert_eq!(folder.read(&format!("clean.{extension}")), document(&clean), "{damaged:?}");
        assert_eq!(folder.read(&format!("rejects.{extension}")), document(&rejects), "{damaged:?}");
        if has_solutions {
            folder.write(name, document(&with(&|nth| (nth, puzzle(nth), solution(nth + 9), 7))));
            let summary = folder.audit(&format!("{name} --fix --clean clean.{extension}")).summary;
            assert_eq!((&summary["repaired"], &summary["status"]), (&damaged.len().into(), &"fail".into()));
            assert_eq!(folder.read(&format!("clean.{extension}")), document(&with(&sound)), "{damaged:?}");
            assert_eq!(folder.audit(&format!("{name} --fix --in-place")).summary["repaired"], damaged.len());
            assert_eq!(folder.read(name), document(&with(&sound)), "{damaged:?}");
        }
    }
}

fn join<T>(items: &[T], gap: &str, text: impl Fn(&T) -> String) -> String {
    items.iter().map(text).collect::<Vec<_>>().join(gap)
}

#[test]
fn lines_are_repaired_in_their_own_spelling() {
    assert_copies("bank.csv", true, |all| {
        "id;clues;puzzle;solution;note\r\n".to_owned()
            + &join(all, "", |(n, p, s, c)| format!("{n};{c}.0;{p};\"{}\";\"a;\r\nb\"\r\n", rows(s, "\r\n")))
    });
    assert_copies("bank.jsonl", true, |all| {
        join(all, "", |(n, p, s, c)| {
            format!("{{\"n\": {n}.50, \"puzzle\": \"{p}\", \"solution\": {}, \"clues\": \"{c}\"}}\n", list(s))
        })
    });
}

#[test]
fn json_keeps_all_that_surrounds_the_records() {
    assert_copies("bank.json", true, |all| {
        let record = |(n, p, s, c): &(usize, &str, &str, usize)| {
            format!(
                "    {{\"id\": {n}, \"puzzle\": \"{p}\", \"solution\": \"{}\", \"clues\": {c}}}",
                rows(s, "\\n")
            )
        };
        let tags = r#"["a", "b", "c", "d", "é"]"#;
        format!(
            "\u{feff}{{\n  \"v\": 1.10,\n  \"levels\": [\n{}\n  ],\n  \"tags\": {tags}\n}}\n",
            join(all, ",\n", record)
        )
    });
    assert_copies("bank.json", false, |all| {
        format!("{{{}}}", join(all, ",", |(n, p, ..)| format!("\"p{n}\":{}", list(p))))
    });
}

#[test]
fn lists_beside_each_other_stay_in_step() {
    assert_copies("bank.json", true, |all| {
        let ratings = join(all, ", ", |(n, ..)| format!("{n}.5"));
        let [puzzles, solutions] =
            [0, 1].map(|nth| join(all, ", ", |(_, p, s, _)| format!("\"{}\"", [p, s][nth])));
        format!(r#"{{"ratings": [{ratings}], "puzzles": [{puzzles}], "solutions": [{solutions}]}}"#)
    });
    assert_copies("bank.json", true, |all| {
        let (index, data) = (
            join(all, ",", |(n, ..)| n.to_string()),
            join(all, ",", |(_, p, s, c)| format!(r#"["{p}","{s}",{c}]"#)),
        );
        format!(r#"{{"columns":["puzzle","solution","clues"],"index":[{index}],"data":[{data}]}}"#)
    });
}

#[test]
fn a_list_that_may_run_beside_the_records_is_cut_or_warned_of() {
    assert_copies("bank.json", false, |all| {
        let (ratings, records) = (
            join(all, ",", |(n, ..)| n.to_string()),
            join(all, ",", |(_, p, ..)| format!(r#"{{"grid":"{p}"}}"#)),
        );
        format!(r#"{{"meta":{{"ratings":[{ratings}]}},"games":[{records}]}}"#)
    });
    let (good, bad) = (puzzle(0), conflict(1));
    for (name, text, words) in [
        (
            "a.json",
            format!(r#"{{"box": [3, 3], "puzzles": ["{good}", "{bad}"]}}"#),
            "\"box\" is copied whole",
        ),
        (
            "a.json",
            format!(r#"{{"puzzle": ["{good}", "{bad}"], "clues": [3, 3]}}"#),
            "stand apart from the grids",
        ),
        (
            "a.xml",
            format!("<a><b><i>{good}</i><i>{bad}</i><i>{good}</i></b><c><i>1</i><i>2</i><i>3</i></c></a>"),
            "\"a.c\" is copied whole",
        ),
    ] {
        Folder::with(name, text).run(&format!("check {name} --strict --clean out/")).assert_refused(words);
    }
}

#[test]
fn xml_keeps_all_that_surrounds_the_records() {
    let around = |records: String| {
        format!(
            "<?xml version='1.0'?>\n<!-- é -->\n<bank v='1'>\n  <name>A &amp; B</name>{records}\n</bank >\n"
        )
    };
    assert_copies("bank.xml", true, |all| {
        around(join(all, "", |(n, p, s, c)| {
            format!("\n  <game id='{n}' data=\"{p}\" solution = '{s}' clues='{c}' />")
        }))
    });
    assert_copies("bank.xml", true, |all| {
        let elements = |grid: &str| format!("<row>{}</row>", rows(grid, "</row>\n<row>"));
        around(join(all, "", |(n, p, s, c)| {
            format!(
                "\n  <game><id>{n}</id><puzzle><![CDATA[{p}]]></puzzle><solution>{}</solution><clues> {c} </clues></game>",
                elements(s)
            )
        }))
    });
    assert_copies("bank.xml", true, |all| {
        let [puzzles, solutions] =
            [0, 1].map(|nth| join(all, "", |(_, p, s, _)| format!("\n<item>{}</item>", [p, s][nth])));
        around(format!("<puzzles>{puzzles}</puzzles><solutions>{solutions}</solutions>"))
    });
    assert_copies("bank.xml", false, |all| {
        around(format!("<puzzles>\n{}</puzzles>", join(all, "", |(_, p, ..)| format!("  {p}\n"))))
    });
    assert_copies("bank.plist", false, |all| {
        format!(
            "<plist><dict>{}\n</dict></plist>",
            join(all, "", |(n, p, ..)| format!("\n\t<key>level{n}</key>\n\t<string>{p}</string>"))
        )
    });
}

#[test]
fn titles_rules_and_counts_go_with_multi_line_grids() {
    assert_copies("bank.txt", false, |all| {
        "# Pack\n".to_owned() + &join(all, "", |(n, p, ..)| format!("Grid 0{n}\n{}\n", rows(p, "\n")))
    });
    assert_copies("bank.txt", false, |all| {
        join(all, "", |(n, p, ..)| format!("Game {n}\n\n{}\n", rows(p, "\n")))
    });
    assert_copies("bank.txt", false, |all| {
        join(all, "", |(n, p, ..)| format!("{}\n\nBy: {}\n", rows(p, "\n"), ["Ann", "Bo", "Cy"][n % 3]))
    });
    assert_copies("bank.txt", false, |all| {
        let [easy, hard] = [0..2, 2..5].map(|part| {
            join(all, "", |(n, p, ..)| if part.contains(n) { rows(p, "\n") + "\n\n" } else { String::new() })
        });
        format!("Easy\n\n{easy}Hard\n\n{hard}")
    });
    assert_copies("bank.sdk", false, |all| {
        join(all, "", |(n, p, ..)| {
            format!(
                "+---------+\r\n|{}|\r\n+---------+\r\nRated {}\r\n\r\n",
                rows(p, "|\r\n|"),
                ["easy", "hard"][n % 2]
            )
        })
    });
    assert_copies("bank.txt", true, |all| {
        join(all, "", |(n, p, s, _)| {
            format!("Level {n}\n\n{}\n\nSolution:\n{}\n\n", rows(p, "\n"), rows(s, "\n"))
        })
    });
    assert_copies("bank.txt", true, |all| {
        format!("{}\n{}", all.len(), join(all, "", |(_, p, s, _)| format!("{p}\n{s}\n")))
    });
}

#[test]
fn a_missing_solution_is_added_where_there_is_a_place_for_it() {
    let [(p, s), (q, t)] = [0, 1].map(|nth| (puzzle(nth), solution(nth)));
    for (name, input, repaired) in [
        (
            "a.csv",
            format!("puzzle,n,solution\n{p},1,{s}\n{q}\n"),
            format!("puzzle,n,solution\n{p},1,{s}\n{q},,{t}\n"),
        ),
        (
            "a.json",
            format!(r#"[{{"puzzle": "{p}", "solution": {}}}, {{"n": 1, "puzzle": "{q}"}}]"#, list(s)),
            format!(
                r#"[{{"puzzle": "{p}", "solution": {}}}, {{"n": 1, "puzzle": "{q}", "solution": {}}}]"#,
                list(s),
                list(t)
            ),
        ),
        (
            "a.xml",
            format!(
                "<a><b><puzzle>{p}</puzzle><solution>{s}</solution></b><b><puzzle>{q}</puzzle><solution/></b></a>"
            ),
            format!(
                "<a><b><puzzle>{p}</puzzle><solution>{s}</solution></b><b><puzzle>{q}</puzzle><solution>{t}</solution></b></a>"
            ),
        ),
    ] {
        let folder = Folder::with(name, &input);
        folder.run(&format!("check {name} --fix --clean out/")).assert_says(1, "repaired 1 record");
        assert_eq!((folder.read(&format!("out/{name}")), folder.read(name)), (repaired, input));
    }
    let folder = Folder::with("a.xml", format!("<a><b data='{p}' solution='{s}'/><b data='{q}'/></a>"));
    folder.run("check a.xml --fix --clean c.xml").assert_says(1, "has no place");
    folder.audit("c.xml").assert(1, &[]);
    folder.run("check a.xml --fix").assert_refused("needs --clean");
}

#[test]
fn only_a_puzzle_with_one_solution_is_repaired() {
    let (open, none) = (format!("{:.<81}", "12"), format!("{:.<81}", ".876543219"));
    let lines = [(&*open, 2), (&open, 3), (&none, 9), (&conflict(1), 2), (puzzle(0), 0)];
    let folder = Folder::with(
        "a.csv",
        "puzzle,clues,solution\n".to_owned()
            + &join(&lines, "", |(p, c)| format!("{p},{c},{}\n", solution(1))),
    );
    let summary = folder.audit("a.csv --fix --clean c.csv --rejects r.csv").summary;
    assert_eq!((&summary["repaired"], &summary["failed"]), (&1.into(), &5.into()));
    folder.audit("c.csv --unique").assert(1, &[]);
    assert_eq!(folder.read("r.csv").lines().count(), 5);
}

#[test]
fn of_twins_the_first_sound_one_is_kept() {
    let rows = [(0, 1), (1, 1), (0, 2), (0, 0), (1, 1), (0, 0)].map(|(p, s)| (puzzle(p), solution(s)));
    let text = |kept: &[usize]| {
        "id,puzzle,solution\n".to_owned() + &join(kept, "", |&n| format!("{n},{},{}\n", rows[n].0, rows[n].1))
    };
    let folder = Folder::with("a.csv", text(&[0, 1, 2]));
    folder.write("b.csv", text(&[3, 4, 5]));
    folder.write("old", puzzle(9));
    let plain = folder.audit("a.csv b.csv --duplicates --against old");
    for flags in ["", "--chunk-size 1"] {
        let audit =
            folder.audit(&format!("a.csv b.csv --duplicates --against old --clean c --rejects r {flags}"));
        assert_eq!((&audit.findings, &audit.summary["failed"]), (&plain.findings, &5.into()));
        assert_eq!([folder.read("c"), folder.read("r")], [text(&[1, 3]), text(&[0, 2, 4, 5])]);
    }
    assert_eq!(folder.audit("a.csv b.csv --duplicates --fix --clean c").summary["repaired"], 1);
    assert_eq!(folder.read("c"), text(&[0, 1]).replacen(solution(1), solution(0), 1));
}

#[test]
fn a_name_promises_a_format() {
    let grids = Column::Strings([puzzle(0), &conflict(1)].map(|grid| Some(grid.to_owned())).into());
    let ids = Column::Strings(["=a", "b"].map(|id| Some(id.to_owned())).into());
    let folder = Folder::with("a.parquet", writers::parquet(&[("id", ids), ("puzzle", grids)]));
    folder.write("a.txt", puzzle(0));
    for (args, words) in [
        ("a.parquet --clean c.db", "name a .parquet or .csv file, or a folder"),
        ("a.parquet --rejects c.xlsx.gz", "cannot be written as .xlsx"),
        ("a.parquet a.parquet --clean c.parquet", "2 inputs (parquet)"),
        ("a.txt --clean c.json", "name a .txt or .csv file"),
        ("a.txt --clean c.zip", "cannot be written as .zip"),
    ] {
        folder.run(&format!("check {args}")).assert_refused(words);
    }
    assert_eq!(folder.names(), ["a.parquet", "a.txt"]);
    assert_eq!(folder.run("check a.parquet --strict --clean c.csv --rejects r.csv").status, 1);
    assert_eq!(folder.read("c.csv"), format!("puzzle,path,record,line,id\n{},a.parquet,1,,'=a\n", puzzle(0)));
    assert!(folder.read("r.csv").ends_with(",a.parquet,2,,conflict,b\n"));
    for (ending, codec) in [("gz", "gzip"), ("zst", "zstd"), ("xz", "xz"), ("bz2", "bzip2")] {
        for name in ["a.parquet", "a.txt"] {
            folder.run(&format!("check {name} --clean c{name}.{ending}"));
            folder.run(&format!("check c{name}.{ending}")).assert_says(0, &format!("in {codec}"));
        }
    }
}

fn files(folder: &Folder, inside: &str) -> Vec<String> {
    let entries = walkdir::WalkDir::new(folder.path(inside)).sort_by_file_name().into_iter().flatten();
    let name = |path: &std::path::Path| {
        path.strip_prefix(folder.path(inside)).unwrap().to_string_lossy().replace('\\', "/")
    };
    entries.filter(|entry| entry.path().is_file()).map(|entry| name(entry.path())).collect()
}

#[test]
fn a_folder_has_a_file_for_each_input_and_appears_whole() {
    let folder = Folder::with("in/train/a.txt", format!("{}\n{}\n", puzzle(0), conflict(1)));
    folder.write("in/test/a.txt", format!("[\"{}\"]", puzzle(1)));
    folder.write("in/bad.txt", conflict(2));
    folder.write("in/code.py", format!("BOARDS = ['{}']\n", puzzle(2)));
    folder.write("in/more.zip", writers::archive(&[("/x/b.txt", puzzle(3).as_bytes())]));
    folder.run("check in --clean clean/ --rejects rejects/").assert_says(1, "clean/bad.txt is not written");
    let names = ["bad.txt", "code.py", "more/x/b.txt", "test/a.txt", "train/a.txt"];
    assert_eq!(files(&folder, "clean"), names[1..]);
    assert_eq!(files(&folder, "rejects"), names);
    folder.audit("clean").assert(4, &[]);
    assert_eq!(folder.read("rejects/test/a.txt"), "[]");

    folder.write("in/train/a.txt", puzzle(5));
    folder.run("check in missing --clean clean/").assert_refused("missing");
    assert_eq!(folder.read("clean/train/a.txt").trim(), puzzle(0));
    assert_eq!(folder.run("check in --clean clean/").status, 1);
    assert_eq!(folder.read("clean/train/a.txt"), puzzle(5));
    assert_eq!(folder.names(), [".findings", "clean", "in", "rejects"]);

    #[cfg(unix)]
    {
        std::os::unix::fs::symlink("clean", folder.path("link")).unwrap();
        folder.write("in/train/a.txt", puzzle(6));
        folder.run("check in --clean link/");
        assert_eq!(folder.read("clean/train/a.txt"), puzzle(6));
        std::fs::remove_file(folder.path("link")).unwrap();
    }

    folder.write("clean/notes", "mine");
    for (args, words) in [
        ("in --clean clean/", "it holds notes"),
        ("in --clean clean", "end it with /"),
        ("in --clean in/", "an input"),
        ("in/train/a.txt --clean in/", "holds this input"),
        ("in/bad.txt --clean ./", "holds this input"),
        ("in --clean new/ --rejects new/r/", "into the folder that --clean replaces"),
        ("in/bad.txt in/bad.txt --clean new/", "would both be written"),
    ] {
        folder.run(&format!("check {args}")).assert_refused(words);
    }
    assert_eq!((folder.read("clean/notes").as_str(), folder.names().len()), ("mine", 4));
}

#[test]
fn code_yaml_sql_and_markdown_keep_their_format() {
    assert_copies("a.ts", true, |all| {
        let entries = join(all, "", |(id, p, s, clues)| {
            format!("  {{ id: {id}, p: '{p}', s: '{s}', clues: {clues} }}, // day {id}\n")
        });
        format!("// Made nightly.\nexport const levels = [\n{entries}];\n")
    });
    assert_copies("a.yaml", true, |all| {
        let entries = join(all, "", |(id, p, s, _)| {
            format!("  - id: {id}\n    puzzle: \"{p}\"\n    solution: '{s}'\n")
        });
        format!("# CC0\ncount: {}\nlevels:\n{entries}title: Daily\n", all.len())
    });
    assert_copies("a.sql", true, |all| {
        let values = join(all, ",\n", |(id, p, s, _)| format!("({id}, '{p}', '{s}')"));
        format!("BEGIN;\nINSERT INTO bank (id, puzzle, solution) VALUES\n{values};\nCOMMIT;\n")
    });
    assert_copies("copy.sql", true, |all| {
        let rows = join(all, "", |(id, p, s, _)| format!("{id}\t{p}\t{s}\n"));
        format!("-- PostgreSQL database dump\nCOPY bank (id, puzzle, solution) FROM stdin;\n{rows}\\.\n")
    });
    assert_copies("a.md", true, |all| {
        let rows = join(all, "", |(id, p, s, _)| format!("| {id} | `{p}` | `{s}` |\n"));
        format!(
            "# Bank\n\nSome words here.\n\n| id | puzzle | solution |\n|--:|:--|:--|\n{rows}\nThe end of it.\n"
        )
    });
}

#[test]
fn lines_above_the_data_stay_and_their_count_is_renewed() {
    assert_copies("a.csv", true, |all| {
        let rows = join(all, "", |(_, p, s, _)| format!("{p};{s}\r\n"));
        format!("\u{feff}sep=;\r\n# Licence: CC0\r\n# {} puzzles\r\npuzzle;solution\r\n{rows}", all.len())
    });
    assert_copies("a.txt", false, |all| {
        format!("{}\n{}", all.len(), join(all, "", |(id, p, ..)| format!("{p} day {id}\n")))
    });
}

#[test]
fn comments_between_lines_stay_in_the_clean_copy() {
    let (p, q, bad) = (puzzle(0), puzzle(1), conflict(1));
    let folder = Folder::with("a.txt", format!("# easy\n{p}\n\n# hard\n{bad}\n{q}\n# end\n"));
    folder.write("b.txt", format!("# more\n{q}\n"));
    folder.run("check a.txt b.txt --clean c.txt --rejects r.txt").assert_says(1, "FAIL");
    assert_eq!(folder.read("c.txt"), format!("# easy\n{p}\n\n# hard\n{q}\n# end\n# more\n{q}\n"));
    assert_eq!(folder.read("r.txt"), format!("# easy\n{bad}\n# more\n"));
}

#[test]
fn a_new_csv_has_every_column_or_is_refused() {
    let record =
        |more: &str| format!("{{\"puzzle\": \"{}\", \"by\": \"=me\", \"path\": -3{more}}}\n", puzzle(0));
    let folder = Folder::with("a.jsonl", record(""));
    folder.write("b.txt", format!("{} rated 1.2\n", puzzle(1)));
    folder.run("check a.jsonl b.txt --clean c.csv").assert_says(0, "PASS");
    let rows = format!("{},a.jsonl,1,1,'=me,-3,\n{},b.txt,1,1,,,rated 1.2\n", puzzle(0), puzzle(1));
    assert_eq!(
        folder.read("c.csv").replace('"', ""),
        format!("puzzle,path,record,line,by,path_,remark\n{rows}")
    );
    folder.write("a.jsonl", record("").repeat(300) + &record(", \"late\": 1"));
    folder.run("check a.jsonl --clean d.csv").assert_refused("record 301 has \"late\"");
    assert!(!folder.path("d.csv").exists());
    folder.run("check a.jsonl --clean d.csv --ignore late").assert_says(0, "PASS");
}

#[test]
fn in_place_keeps_every_record_and_touches_only_what_it_repairs() {
    let rows = |stored: &str| {
        format!("puzzle,solution\n{},{}\n{1},x\n{},{stored}", conflict(1), solution(0), puzzle(1))
            .replace(",x", ",")
    };
    let folder = Folder::with("in/a.csv", rows(solution(2)));
    folder.write("in/b.csv", format!("puzzle,solution\n{},{}\n", puzzle(3), solution(3)));
    let changed = || folder.path("in/b.csv").metadata().unwrap().modified().unwrap();
    let before = changed();
    folder.run("check in missing --fix --in-place").assert_refused("missing");
    assert_eq!(folder.read("in/a.csv"), rows(solution(2)));
    folder.run("check in --fix --in-place").assert_says(1, "repaired 2 records");
    assert_eq!(folder.read("in/a.csv"), rows(solution(1)).replace(",\n", &format!(",{}\n", solution(0))));
    assert_eq!((changed(), files(&folder, "in")), (before, vec!["a.csv".to_owned(), "b.csv".to_owned()]));
    folder.run("check in --in-place").assert_refused("needs --fix");
    folder.run("check in --fix --in-place --clean c.csv").assert_refused("does not combine");
    folder.pipe("check --fix --in-place", puzzle(0).as_bytes()).assert_refused("it is not a regular file");
}

#[test]
fn what_is_left_of_a_document_keeps_its_meaning() {
    let (p, bad) = (puzzle(0), conflict(1));
    let fill = |text: &str| {
        text.replace('P', p).replace('@', &bad).replace('S', solution(0)).replace('R', &rows(&bad, "'\n'"))
    };
    for (name, input, clean) in [
        ("a.py", "all = ('P', '@')\n", Ok("all = ('P',)\n")),
        ("a.py", "all = (\n  '@',\n  'P',\n)\n", Ok("all = (\n  'P',\n)\n")),
        (
            "a.py",
            "all = [\n{'id': 1, 'p': ('P')},\n{'id': 2, 'p': ('R')},\n]\n",
            Ok("all = [\n{'id': 1, 'p': ('P')},\n]\n"),
        ),
        ("a.js", "const a = [\n'P', // one\n'@' // two\n];\n", Ok("const a = [\n'P' // one\n];\n")),
        ("a.yaml", "easy:\n- 'P'\nhard:\n- '@'\n", Ok("easy:\n- 'P'\nhard: []\n")),
        (
            "a.sql",
            "insert into t values\n(1,'P'), -- c\n(2,'@');\n",
            Ok("insert into t values\n(1,'P') -- c\n;\n"),
        ),
        ("a.java", "class a {\n  l.add(\"@\");\n  l.add(\"P\");\n}\n", Ok("class a {\n  l.add(\"P\");\n}\n")),
        (
            "a.json",
            r#"{"levels": ["easy", "hard"], "all": ["P", "@"]}"#,
            Ok(r#"{"levels": ["easy", "hard"], "all": ["P"]}"#),
        ),
        (
            "a.java",
            "class a {\n  if (x)\n    l.add(\"@\");\n  l.add(\"P\");\n}\n",
            Err("statement of its own in line 3"),
        ),
        ("a.py", "easy = 'P'\nhard = '@'\nall = [easy, hard]\n", Err("\"hard\" is used elsewhere")),
        ("a.py", "easy = 'P'\nhard = '@'\n", Ok("easy = 'P'\n")),
        (
            "a.py",
            "def easy():\n  return 'P'\ndef hard():\n  return '@'\n",
            Err("statement of its own in line 4"),
        ),
        (
            "a.sql",
            "create table u(t references t(id));\ninsert into t values (1,'P'),(2,'@');\n",
            Err("a foreign key refers to"),
        ),
        // Only reading the copy back shows that it is broken.
        (
            "a.yaml",
            "- id: 1\n  puzzle: '@'\n  solution: &s 'S'\n- id: 2\n  puzzle: 'P'\n  solution: *s\n",
            Err("so nothing is written"),
        ),
    ] {
        let folder = Folder::with(name, fill(input));
        let outcome = folder.run(&format!("check {name} --clean copy-{name}"));
        match clean {
            Ok(clean) => {
                outcome.assert_says(1, "FAIL");
                assert_eq!(folder.read(&format!("copy-{name}")), fill(clean));
            }
            Err(why) => {
                outcome.assert_refused(why);
                assert_eq!(folder.names(), [name]);
            }
        }
    }
}

#[test]
fn grids_that_are_stored_as_bytes_are_read_and_never_overwritten_with_text() {
    let hex = |grid: &str| grid.bytes().map(|byte| format!("{byte:02x}")).collect::<String>();
    let dump = |wrong: usize| {
        each(|nth, puzzle, _| {
            let stored = hex(solution(if nth == wrong { 0 } else { nth }));
            format!("INSERT INTO p (puzzle, solution) VALUES ('{puzzle}', X'{stored}');\n")
        })
    };
    Folder::with("a.sql", dump(0)).audit("a.sql").assert(40, &[]);
    Folder::with("a.sql", dump(30))
        .run("check a.sql --fix --in-place")
        .assert_refused("cannot write the solution");
    let yaml =
        "- puzzle: 1..4.4..2..3..2.\n  solution: !!binary |\n    MTIzNDM0MTIyMTQzNDMyMQ==\n".repeat(40);
    Folder::with("a.yaml", &yaml).audit("a.yaml").assert(40, &[]);
    let wrong = Folder::with("a.yaml", yaml.replace("MTIz", "MTEx"));
    wrong.run("check a.yaml --fix --in-place").assert_refused("cannot write the solution");
}

#[test]
fn a_copy_of_a_program_changes_nothing_that_the_program_needs() {
    let (good, bad) = (puzzle(0), conflict(1));
    let keys = format!("const P = {{\neasy: \"{good}\",\nhard: \"{bad}\",\n}};\nshow(P.hard.length);\n");
    let cases =
        format!("switch (n) {{\ncase 1: p = \"{good}\"; break;\ncase 2: p = \"{bad}\"; f(); break;\n}}\n");
    for code in [keys, cases] {
        Folder::with("a.js", code).run("check a.js --clean b.js").assert_refused("the program could break");
    }
    let folder =
        Folder::with("a.js", format!("const total = 2;\nconst L = [\n\"{good}\",\n\"{bad}\",\n];\n"));
    assert_eq!(folder.run("check a.js --clean b.js").status, 1);
    assert_eq!(folder.read("b.js"), format!("const total = 2;\nconst L = [\n\"{good}\",\n];\n"));
}

#[test]
fn every_column_that_pandas_writes_loses_the_rejected_row() {
    let table =
        format!(r#"{{"puzzle":{{"0":"{}","1":"{}"}},"lvl":{{"0":"a","1":"b"}}}}"#, puzzle(0), conflict(1));
    let folder = Folder::with("a.json", table);
    assert_eq!(folder.run("check a.json --clean b.json").status, 1);
    assert_eq!(folder.read("b.json"), format!(r#"{{"puzzle":{{"0":"{}"}},"lvl":{{"0":"a"}}}}"#, puzzle(0)));
}
