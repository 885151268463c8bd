//! What happens around the audit: closed pipes, full disks, signals, and files that change.

use std::io::{Read, Write};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::os::unix::process::ExitStatusExt;
use std::process::{Child, Command, Stdio};
use std::sync::Arc;

use crate::support::{BINARY, Folder, conflict, finish, puzzle};

/// Far more findings than a pipe holds.
fn bad_dump() -> Folder {
    Folder::with("dump", format!("{}\n", conflict(1)).repeat(60_000))
}

/// Starts a check that is under way, and cannot end until its output is read.
fn held(folder: &Folder, flags: &str) -> Child {
    let mut child = folder.command(&format!("check dump --threads 1 --findings - {flags}")).spawn().unwrap();
    child.stdout.as_mut().unwrap().read_exact(&mut [0]).unwrap();
    child
}

fn signal(child: &Child, name: &str) {
    assert!(
        Command::new("sh").args(["-c", &format!("kill -{name} {}", child.id())]).status().unwrap().success()
    );
}

#[test]
fn a_closed_pipe_is_quiet_and_never_a_pass() {
    let folder = bad_dump();
    let cases = [
        ("check dump --max-shown 99999", 1),
        ("check dump --findings - --allow conflict=100%", 2),
        ("export dump", 2),
        ("generate --count 999999", 2),
    ];
    for (args, status) in cases {
        let mut child = folder.command(args).spawn().unwrap();
        child.stdout.take().unwrap().read_exact(&mut [0]).unwrap();
        let outcome = finish(child);
        assert_eq!((outcome.status, outcome.stderr.as_str()), (status, ""), "{args}");
    }
}

#[test]
fn streams_work_as_outputs() {
    let folder = Folder::with("bank", format!("{}\n{}\n", puzzle(0), conflict(1)));
    assert_eq!(
        folder.run("check bank --clean /dev/stdout --rejects /dev/null").stdout,
        format!("{}\n", puzzle(0))
    );
    folder.run("check bank --report prom:/dev/stdout").assert_says(1, "sudoku_audit_records 2");
    assert!(Command::new("mkfifo").arg(folder.path("pipe")).status().unwrap().success());
    let child = folder.command("check bank --rejects pipe").spawn().unwrap();
    assert_eq!((folder.read("pipe"), finish(child).status), (format!("{}\n", conflict(1)), 1));
}

#[test]
fn a_full_disk_is_an_error_that_leaves_nothing() {
    let folder = bad_dump();
    folder.write("good", folder.run("generate --count 40000").stdout);
    folder.write("out", "yesterday");
    for args in ["dump --rejects out", "dump --findings out", "good --duplicates --match exact --memory 1K"] {
        let mut command = Command::new("sh");
        command.args(["-c", &format!("ulimit -f 40; exec \"$0\" check {args} --report r.json"), BINARY]);
        let output = command.current_dir(folder.path("")).env("TMPDIR", folder.path("")).output().unwrap();
        assert!(
            output.status.code() == Some(2)
                && String::from_utf8_lossy(&output.stderr).contains("File too large"),
            "{output:?}"
        );
        assert_eq!((folder.read("out").as_str(), folder.names().len()), ("yesterday", 4));
        assert!(folder.read("r.json").contains("\"status\": \"error\""));
    }
    if cfg!(target_os = "linux") {
        folder.run("check good --clean /dev/full").assert_refused("No space left");
        let full = std::fs::File::create("/dev/full").unwrap();
        finish(folder.command("check good --json").stdout(full).spawn().unwrap())
            .assert_refused("No space left");
    }
}

#[test]
fn a_signal_leaves_old_files_and_no_temporary_one() {
    // Under `nohup`, children would inherit an ignored SIGHUP. A caught one gets its default back in them.
    signal_hook::flag::register(libc::SIGHUP, Arc::default()).unwrap();
    for (name, status) in [("HUP", 129), ("INT", 130), ("QUIT", 131), ("TERM", 143)] {
        let folder = bad_dump();
        folder.write("out", "yesterday");
        let working = held(&folder, "--rejects out --report a.json");
        let mut waiting = folder.command("check - --clean out --report b.json").spawn().unwrap();
        let mut silent_pipe = waiting.stdin.take().unwrap();
        silent_pipe.write_all(folder.read("dump").as_bytes()).unwrap();
        for child in [working, waiting] {
            signal(&child, name);
            let outcome = finish(child);
            assert!(
                outcome.status == status && outcome.stderr.contains(&format!("interrupted by SIG{name}")),
                "{}",
                outcome.stderr
            );
        }
        assert_eq!((folder.read("out").as_str(), folder.names().len()), ("yesterday", 4));
        assert!(["a.json", "b.json"].iter().all(|name| folder.read(name).contains("\"status\": \"error\"")));
    }
}

#[test]
fn nohup_still_holds() {
    let folder = bad_dump();
    let mut command = Command::new("nohup");
    command.args([BINARY, "check", "dump", "--findings", "-"]).current_dir(folder.path(""));
    let mut child =
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    child.stdout.as_mut().unwrap().read_exact(&mut [0]).unwrap();
    signal(&child, "HUP");
    assert_eq!(finish(child).status, 1);
}

#[test]
fn a_bus_error_that_is_not_from_our_maps_ends_the_process() {
    let folder = bad_dump();
    let mut child = held(&folder, "");
    signal(&child, "BUS");
    assert_eq!(child.wait().unwrap().signal(), Some(libc::SIGBUS));
}

#[test]
fn an_output_that_cannot_be_committed_is_refused_before_the_work() {
    let folder = Folder::with("bank", puzzle(0));
    folder.write("out/r.json", "last night's pass");
    let outcome = folder.run_in_read_only("out", "check bank --json --report out/r.json --report r.json");
    outcome.assert_refused("out/r.json: Permission denied");
    assert_eq!((&outcome.json()["records"], folder.read("out/r.json").as_str()), (&0.into(), ""));
    assert!(folder.read("r.json").contains("\"status\": \"error\""));
    for output in ["out".to_owned(), "bank/".to_owned(), "no/new/".to_owned(), "n".repeat(300)] {
        let outcome = folder.run(&format!("check bank --json --clean {output}"));
        assert_eq!((outcome.status, &outcome.json()["records"]), (2, &0.into()), "{output}");
    }
}

#[test]
fn a_report_that_cannot_be_renewed_is_removed() {
    let folder = Folder::with("bank", puzzle(0));
    folder.run("check bank --report r.prom").assert_says(0, "PASS");
    let mut command = Command::new("sh");
    command.args(["-c", "ulimit -f 0; exec \"$0\" check bank --report r.prom", BINARY]);
    assert_eq!(command.current_dir(folder.path("")).output().unwrap().status.code(), Some(2));
    assert_eq!(folder.names(), ["bank"]);
}

#[test]
fn a_replaced_file_keeps_its_mode_and_its_group() {
    let folder = Folder::with("bank", puzzle(0));
    folder.write("clean", "yesterday");
    let path = folder.path("clean");
    std::fs::set_permissions(&path, PermissionsExt::from_mode(0o640)).unwrap();
    // Only root may give it just any group.
    std::os::unix::fs::chown(&path, None, Some(4242)).ok();
    let before = path.metadata().unwrap();
    folder.run("check bank --clean clean").assert_says(0, "PASS");
    let after = path.metadata().unwrap();
    assert_eq!(
        (after.mode(), after.gid(), folder.read("clean").as_str()),
        (before.mode(), before.gid(), puzzle(0))
    );
}

#[test]
fn a_file_that_changes_is_never_a_pass() {
    let changes: [fn(std::fs::File); 3] = [
        |file| file.set_len(100).unwrap(),
        |file| file.set_len(3 << 20).unwrap(),
        |mut file| file.write_all(puzzle(0).as_bytes()).unwrap(),
    ];
    for change in changes {
        for reading in ["", "--no-mmap", "--chunk-size 1M"] {
            let folder = bad_dump();
            let child = held(&folder, &format!("--allow conflict=100% --clean out {reading}"));
            change(std::fs::File::options().write(true).open(folder.path("dump")).unwrap());
            finish(child).assert_refused("dump: the file changed or shrank during the audit");
            assert_eq!(folder.names(), ["dump"]);
        }
    }
}
