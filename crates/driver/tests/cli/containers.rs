use std::io::Read;

use crate::support::{Folder, audit, check, conflict, each, puzzle};
use crate::writers::{archive, tar};

fn compress(codec: &str, bytes: &[u8]) -> Vec<u8> {
    let mut encoder: Box<dyn Read> = match codec {
        "gzip" => Box::new(flate2::read::GzEncoder::new(bytes, Default::default())),
        "zstd" => Box::new(zstd::stream::read::Encoder::new(bytes, 1).unwrap()),
        "xz" => Box::new(liblzma::read::XzEncoder::new(bytes, 1)),
        _ => Box::new(bzip2::read::BzEncoder::new(bytes, Default::default())),
    };
    let mut packed = Vec::new();
    encoder.read_to_end(&mut packed).unwrap();
    packed
}

#[test]
fn every_member_is_read_and_a_cut_is_an_error() {
    let text = each(|_, p, _| format!("{p}\n"));
    for codec in ["gzip", "zstd", "xz", "bzip2"] {
        let members = [compress(codec, text.as_bytes()), compress(codec, conflict(1).as_bytes())].concat();
        audit(&members, "").assert(41, &["41 conflict"]);
        for cut in [1, 30, members.len() - 20] {
            check(&members[..members.len() - cut], "").assert_refused("cut short");
        }
    }
    let mut corrupt = compress("gzip", text.as_bytes());
    corrupt[400] ^= 1;
    check(corrupt, "").assert_refused("corrupt");
    check((0..5).fold(text.into_bytes(), |bytes, _| compress("gzip", &bytes)), "")
        .assert_refused("nested more than 4 deep");
}

#[test]
fn zip_archives() {
    let (good, bad) = (puzzle(0).as_bytes(), compress("gzip", conflict(1).as_bytes()));
    let zipped = archive(&[("z.txt", good), ("README", b"hello"), ("a/b.gz", &bad)]);
    let audit = audit(&zipped, "");
    audit.assert(2, &["1 conflict"]);
    assert_eq!(audit.findings[0]["member"], "a/b.gz");
    assert_eq!(audit.summary["skipped"][0]["member"], "README");
    check(&zipped[..zipped.len() - 30], "").assert_refused("cut short");
    check(archive(&[("a", good), ("b", b"")]), "").assert_refused("input!b: no records");

    let mut altered = archive(&[("a", good)]);
    let at = altered.windows(81).position(|window| window == good).unwrap();
    altered[at..at + 81].fill(b'.');
    check(altered, "").assert_refused("corrupt");
}

#[test]
fn a_zip_archive_that_would_lose_members_is_refused() {
    let (good, bad) = (archive(&[("a", puzzle(0).as_bytes())]), archive(&[("a", conflict(1).as_bytes())]));
    let nested = archive(&[("1.zip", &good), ("2.zip", &bad)]);
    audit(&nested, "").assert(2, &["1 conflict"]);
    let after_first = nested.windows(good.len()).position(|window| window == good).unwrap() + good.len();
    for damaged in [
        &nested[..after_first],
        &nested[..after_first + 50],
        &[&bad[..], &good].concat(),
        &[&good, &bad[..90]].concat(),
    ] {
        check(damaged, "").assert_refused("cut short");
    }

    let mut twins = archive(&[("one", conflict(1).as_bytes()), ("two", puzzle(0).as_bytes())]);
    while let Some(at) = twins.windows(3).position(|window| window == b"two") {
        twins[at..at + 3].copy_from_slice(b"one");
    }
    check(twins, "").assert_refused("several members of one name");
}

#[test]
fn tar_archives() {
    let (long_name, many) =
        ("long/".repeat(30) + "b", each(|_, p, _| format!("{p}\n")).repeat(100) + &conflict(1));
    let packed = tar(&[("d/README", b"hello"), ("d/a", puzzle(0).as_bytes()), (&long_name, many.as_bytes())]);
    for bytes in [packed.clone(), compress("gzip", &packed)] {
        let found = audit(&bytes, "");
        found.assert(4002, &["4001 conflict"]);
        assert_eq!(found.findings[0]["member"], long_name);
        Folder::with("t", &bytes).audit("t!d/a").assert(1, &[]);
    }
    audit([packed, tar(&[("c", many.as_bytes())])].concat(), "")
        .assert(8003, &["4001 conflict", "4001 conflict"]);
}

#[test]
fn a_tar_archive_that_is_cut_anywhere_is_refused() {
    let packed = tar(&[("a", puzzle(0).as_bytes()), ("b", puzzle(1).as_bytes()), ("README", &[0; 1024])]);
    for len in (300..packed.len() - 512).step_by(128).chain((512..packed.len() - 512).step_by(512)) {
        check(&packed[..len], "").assert_refused("cut short");
        check(compress("gzip", &packed[..len]), "").assert_refused("cut short");
    }
}

#[test]
fn what_other_tools_write() {
    audit([compress("gzip", puzzle(0).as_bytes()), vec![0; 512]].concat(), "").assert(1, &[]);
    audit(archive(&[(r"d\a", puzzle(0).as_bytes()), (r"d\README", b"hello")]), "").assert(1, &[]);

    // Short Deflate data is Deflate64 too, so only the method's number differs.
    let mut writer = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    writer.start_file("a", zip::write::SimpleFileOptions::default()).unwrap();
    std::io::Write::write_all(&mut writer, puzzle(0).as_bytes()).unwrap();
    let mut packed = writer.finish().unwrap().into_inner();
    let directory = packed.windows(4).position(|window| window == b"PK\x01\x02").unwrap();
    for method in [8, directory + 10] {
        assert_eq!(std::mem::replace(&mut packed[method], 9), 8);
    }
    audit(packed, "").assert(1, &[]);
}

#[test]
fn folders_are_read_in_order_and_skip_only_by_name() {
    let folder = Folder::new();
    for name in ["d/b", "d/a/z", "d/readme-1.txt", "d/LICENSE", "d/.cache/x", "d/notes.log"] {
        folder.write(name, puzzle(0));
    }
    let summary = folder.audit("d --exclude *.log").summary;
    let paths = |key: &str| {
        summary[key]
            .as_array()
            .unwrap()
            .iter()
            .map(|input| input["path"].as_str().unwrap().replace('\\', "/"))
            .collect::<Vec<_>>()
    };
    assert_eq!(paths("inputs"), ["d/a/z", "d/b", "d/readme-1.txt"]);
    assert_eq!(paths("skipped"), ["d/.cache", "d/LICENSE", "d/notes.log"]);
    folder.write("d/c", "");
    folder.run("check d").assert_refused("c: no records");
    folder.run("check d --exclude *").assert_refused("no file to read");
}

/// Gzip members of 20,000 bytes each, whose headers tell their lengths.
fn bgzf(bytes: &[u8]) -> Vec<u8> {
    let member = |part: &[u8]| {
        let (builder, mut member) = (flate2::GzBuilder::new().extra(*b"BC\x02\0\0\0"), Vec::new());
        builder.read(part, flate2::Compression::fast()).read_to_end(&mut member).unwrap();
        let len = member.len() as u16 - 1;
        member[16..18].copy_from_slice(&len.to_le_bytes());
        member
    };
    bytes.chunks(20_000).chain([&[][..]]).flat_map(member).collect()
}

/// Records that hardly compress, of which one in a hundred is bad.
fn dump(count: u64, seed: u64) -> Vec<u8> {
    sudoku_audit::internal::Recipe { count, seed, damage: 0.01, ..Default::default() }.to_bytes()
}

/// What `check` says on one thread, once it has said the same on three.
#[track_caller]
fn on_any_threads(folder: &Folder, input: &str) -> serde_json::Value {
    let [one, three] = [1, 3].map(|threads| {
        let outcome = folder.run(&format!("check {input} --json --threads {threads}"));
        let summary = outcome.json();
        let keys = ["status", "records", "failed", "findings", "inputs", "errors"];
        serde_json::json!([keys.map(|key| summary[key].clone()), outcome.stderr])
    });
    assert_eq!(one, three);
    one[0].clone()
}

#[test]
fn parts_that_are_decoded_side_by_side_give_the_same_records_and_errors() {
    let text = dump(60_000, 1);
    let frames = text.chunks(300_001).flat_map(|part| compress("zstd", part)).collect();
    for (whole, tail) in [(frames, compress("zstd", b"")), (bgzf(&text), vec![0; 700])] {
        let folder = Folder::with("input", [&whole[..], &tail].concat());
        assert_eq!(on_any_threads(&folder, "input")[1], 60_000);
        for damaged in [whole[..whole.len() * 9 / 10].to_vec(), [&whole[..], b"and more"].concat()] {
            folder.write("input", damaged);
            assert_eq!(on_any_threads(&folder, "input")[0], "error");
        }
    }
    let (whole, end_mark) = (bgzf(&text), bgzf(b""));
    assert_eq!(
        on_any_threads(&Folder::with("input", &whole[..whole.len() - end_mark.len()]), "input")[0],
        "error"
    );
    let mut corrupt = bgzf(&text);
    let at = corrupt.len() * 3 / 4;
    corrupt[at] ^= 1;
    check(corrupt, "--threads 3").assert_refused("corrupt");
}

#[test]
fn compressed_shards_that_are_read_side_by_side_are_merged_in_order() {
    let (folder, shard) = (Folder::new(), |seed| compress("zstd", &dump(8000, seed)));
    (0..5).for_each(|nth| {
        folder.write(&format!("all/{}.txt.zst", char::from(b'a' + 2 * nth)), shard(nth.into()))
    });
    folder.write("all/b.txt", dump(100, 9));
    folder.write("all/d.zst", compress("zstd", &tar(&[("one", &dump(5000, 7)), ("two", &dump(5000, 8))])));
    assert_eq!(on_any_threads(&folder, "all")[1], 50_100);

    folder.write("all/c.txt.zst", &shard(1)[..150_000]);
    folder.write("all/f.txt.gz", vec![7; 200_000]);
    let summary = on_any_threads(&folder, "all");
    assert_eq!(
        (&summary[0], summary[5].as_array().map(Vec::len)),
        (&"error".into(), Some(2)),
        "{}",
        summary[5]
    );
}
