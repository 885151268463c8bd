//! Recognises the audited inputs within a reference. They are left out of it, or every record would match itself.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use crate::lock::lock;
use crate::results::finding::Origin;
use crate::source::Sources;

pub(super) struct AuditedFiles {
    /// For each file, the members that are audited, or `None` for all of it.
    files: HashMap<PathBuf, Vec<Option<String>>>,
    /// The only table that is audited in a database.
    table: Option<String>,
    /// The path given to `--against`. If it is the very file that is audited, that file is not left out.
    named: PathBuf,
    /// The parts of the reference that were left out.
    met: Mutex<Vec<Origin>>,
}

impl AuditedFiles {
    pub fn new<'a>(
        sources: impl Iterator<Item = &'a Sources>,
        table: Option<String>,
        named: &Path,
    ) -> AuditedFiles {
        let mut files = HashMap::<_, Vec<_>>::new();
        for (path, member) in sources.flat_map(Sources::files) {
            if let Ok(path) = path.canonicalize() {
                files.entry(path).or_default().push(member.map(str::to_owned));
            }
        }
        AuditedFiles { files, table, named: named.to_owned(), met: Mutex::default() }
    }

    /// Whether this part of the reference is audited. If so, it is remembered.
    pub fn meets(&self, origin: &Origin) -> bool {
        let path = Path::new(&origin.path);
        let Some(members) = path.canonicalize().ok().and_then(|path| self.files.get(&path)) else {
            return false;
        };
        let table = self.table.as_ref().zip(origin.table.as_ref());
        let covers = |member: &Option<String>| match (member, &origin.member) {
            (None, _) => table.is_some() || path != self.named,
            (Some(audited), Some(own)) => own == audited || own.starts_with(&format!("{audited}!")),
            (Some(_), None) => false,
        };
        let is_audited = members.iter().any(covers)
            && table.is_none_or(|(audited, own)| own.eq_ignore_ascii_case(audited));
        if is_audited {
            lock(&self.met).push(origin.clone());
        }
        is_audited
    }

    pub fn into_met(self) -> Vec<Origin> {
        std::mem::take(&mut lock(&self.met))
    }
}
