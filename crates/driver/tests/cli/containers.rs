use std::io::{Cursor, Read, Write};

use crate::support::{Folder, audit, check, conflict, each, puzzle};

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

fn archive(members: &[(&str, &[u8])]) -> Vec<u8> {
    let mut writer = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in members {
        writer
            .start_file(
                *name,
                zip::write::SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored),
            )
            .unwrap();
        writer.write_all(bytes).unwrap();
    }
    writer.finish().unwrap().into_inner()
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
    check(archive(&[("xl/workbook.xml", b"")]), "").assert_refused("export the sheet as CSV");
    check(archive(&[("a", good), ("b", b"")]), "").assert_refused("input!b: no records");

    let mut altered = archive(&[("a", good)]);
    let at = altered.windows(81).position(|window| window == good).unwrap();
    altered[at..at + 81].fill(b'.');
    check(altered, "").assert_refused("corrupt");
}

#[test]
fn folders_are_read_in_order_and_skip_only_by_name() {
    let folder = Folder::new();
    for name in ["d/b", "d/a/z", "d/readme-1.txt", "d/LICENSE", "d/.git/x", "d/notes.log"] {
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
    assert_eq!(paths("skipped"), ["d/.git", "d/LICENSE", "d/notes.log"]);
    folder.write("d/c", "");
    folder.run("check d").assert_refused("c: no records");
    folder.run("check d --exclude *").assert_refused("no file to read");
}
