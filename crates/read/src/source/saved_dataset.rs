//! The folders that Hugging Face's `datasets` writes. Not every Arrow file in one is data.

use std::fs;
use std::path::{Path, PathBuf};

use serde::Deserialize;

/// The file that lists the data files of its folder.
pub const STATE: &str = "state.json";

#[derive(Deserialize)]
struct State {
    _data_files: Vec<DataFile>,
}

#[derive(Deserialize)]
struct DataFile {
    filename: PathBuf,
}

/// The data files of a folder, if it is a saved data set.
pub fn data_files(folder: &Path) -> Option<Vec<PathBuf>> {
    let path = folder.join(STATE);
    if !path.is_file() {
        return None;
    }
    let state: State = serde_json::from_str(&fs::read_to_string(path).ok()?).ok()?;
    Some(state._data_files.iter().map(|file| folder.join(&file.filename)).collect())
}

/// Whether a name is like `cache-8ae4dddc46c5d77a.arrow`, which holds the result of a `map` or a `filter`.
pub(super) fn is_cache(name: &str) -> bool {
    const FINGERPRINT: usize = 16;
    let rest = name.strip_prefix("cache-").and_then(|rest| rest.strip_suffix(".arrow"));
    rest.is_some_and(|rest| rest.bytes().take_while(u8::is_ascii_hexdigit).count() == FINGERPRINT)
}
