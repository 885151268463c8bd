//! Makes the staged segments a part of the index, all at once.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;

use super::header::Header;
use super::source::Source;
use super::staging::Staging;
use super::stored::Index;
use crate::problem::{Problem, Result};
use crate::temporary::Temporary;
use crate::watch::Watch;

/// What an add has done.
#[derive(Default)]
pub(crate) struct Committed {
    pub sources: Vec<Source>,
    /// A remark on each input that was there already.
    pub notes: Vec<String>,
    /// The records of the whole index.
    pub records: u64,
}

/// Adds what is staged to the index at `path`, in which symbolic links must be resolved already.
pub(crate) fn commit(staging: &Staging, path: &Path, watch: &Watch) -> Result<Committed> {
    staging.written.clone()?;
    let blame = |problem: Problem| problem.at(&staging.name);
    if !path.exists()
        && let Some(committed) = create(staging, path, watch).map_err(blame)?
    {
        return Ok(committed);
    }
    // The lock goes with the process, so an add that is killed keeps no other waiting.
    let locked =
        File::options().read(true).write(true).open(path).and_then(|file| file.lock().map(|()| file));
    let index = Index::of(locked.map_err(|error| blame(error.into()))?, &staging.name)?;
    index.ensure_kind(staging.kind)?;
    append(staging, &index, watch).map_err(blame).inspect_err(|_| {
        // If this fails too, the bytes stay beyond the end until the next add.
        index.header.write(&index.file).map(|()| index.file.set_len(index.bytes())).ok();
    })
}

/// A new index appears whole. This gives `None` if another add has made one meanwhile.
fn create(staging: &Staging, path: &Path, watch: &Watch) -> Result<Option<Committed>> {
    let (file, temporary) = Temporary::create(path.parent().unwrap_or(path))?;
    Header { kind: staging.kind, len: Header::LEN }.write(&file)?;
    file.sync_all()?;
    let committed = append(staging, &Index::of(file, &staging.name)?, watch)?;
    match temporary.rename_unless_taken(path) {
        Err(error) if error.kind() == io::ErrorKind::AlreadyExists => Ok(None),
        renamed => Ok(renamed.map(|()| Some(committed))?),
    }
}

fn append(staging: &Staging, index: &Index, watch: &Watch) -> Result<Committed> {
    let mut known: HashMap<&str, &Source> =
        index.sources.iter().map(|(source, description)| (description.digest.as_str(), source)).collect();
    let mut committed = Committed { records: index.records, ..Committed::default() };
    let mut from = &staging.file;
    let mut to = &index.file;
    let mut len = index.bytes();
    if to.metadata()?.len() > len {
        to.set_len(len)?;
    }
    to.seek(SeekFrom::Start(len))?;
    for staged in &staging.staged {
        if let Some(Source { origin, added, .. }) = known.get(staged.digest.as_str()) {
            let own = &staged.source.origin;
            committed
                .notes
                .push(format!("{own}: the index already has its records, added as {origin} at {added}"));
            continue;
        }
        known.insert(&staged.digest, &staged.source);
        from.seek(SeekFrom::Start(staged.bytes.start))?;
        len += io::copy(&mut from.take(staged.bytes.end - staged.bytes.start), &mut to)?;
        committed.records += staged.source.records;
        committed.sources.push(staged.source.clone());
    }
    if len > index.bytes() {
        to.sync_data()?;
        watch.check()?;
        Header { len, ..index.header }.write(to)?;
        to.sync_data()?;
    }
    Ok(committed)
}
