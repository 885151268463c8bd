//! The bytes of one input, with every wrapper undone.
#![cfg_attr(not(feature = "sqlite"), allow(dead_code))]

use std::any::Any;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use super::access::Access;
use super::feed::Feed;
use super::file::{self, SharedFile};
use crate::lock::lock;
use crate::problem::Result;
use crate::temporary::{self, Temporary};
use crate::watch::Watch;

pub struct Content<'a> {
    pub feed: Feed<'a>,
    /// What was undone, outermost first.
    pub wrappers: Vec<&'static str>,
    /// Whether it is a member that a zip archive has compressed.
    pub is_deflated: bool,
    /// The file and how it is read, unless the feed has other bytes than the file, as after decoding.
    pub(super) file: Option<(SharedFile, Access)>,
    /// Only a whole file has one. A stream or a member of an archive does not.
    keeper: Option<&'a Keeper>,
    watch: &'a Arc<Watch>,
}

/// What a format keeps open from one pass to the next. The file stays open with it, because closing any
/// descriptor of a file drops all the locks that the process has on it.
#[derive(Default)]
pub(super) struct Keeper(Mutex<Option<Kept>>);

struct Kept {
    view: Arc<dyn Any + Send + Sync>,
    file: SharedFile,
}

impl Keeper {
    pub fn file(&self) -> Option<SharedFile> {
        lock(&self.0).as_ref().map(|kept| kept.file.clone())
    }

    pub fn clear(&self) {
        *lock(&self.0) = None;
    }
}

impl<'a> Content<'a> {
    pub(super) fn of_file(
        file: SharedFile,
        access: Access,
        keeper: Option<&'a Keeper>,
        watch: &'a Arc<Watch>,
    ) -> Self {
        Content {
            feed: Feed::file(file.clone(), access),
            wrappers: Vec::new(),
            is_deflated: false,
            file: Some((file, access)),
            keeper,
            watch,
        }
    }

    pub(super) fn streamed(feed: Feed<'a>, wrappers: Vec<&'static str>, watch: &'a Arc<Watch>) -> Self {
        Content { feed, wrappers, is_deflated: false, file: None, keeper: None, watch }
    }

    /// The file, if the content has exactly its bytes.
    pub fn file(&self) -> Option<&SharedFile> {
        self.file.as_ref().map(|(file, _)| file)
    }

    /// Notes that the feed has been decoded, and so no longer has the file's bytes.
    pub fn forget_file(&mut self) {
        self.file = None;
    }

    /// Other bytes that a format has made of this content.
    #[cfg(feature = "workbook")]
    pub fn with_feed<'b>(&'b self, feed: Feed<'b>) -> Content<'b> {
        Content::streamed(feed, Vec::new(), self.watch)
    }

    /// The content as a file, for formats that seek. A stream is copied to a temporary one.
    pub fn into_file(mut self) -> Result<SharedFile> {
        match self.file {
            Some((file, _)) => Ok(file),
            None => SharedFile::spool(&mut self.feed, self.watch),
        }
    }

    /// A path at which a library can open the content. A stream is copied to one first.
    pub fn on_disk(&mut self) -> Result<(PathBuf, Option<Temporary>)> {
        if let Some(path) = self.file.as_ref().and_then(|(file, _)| file.path()) {
            return Ok((path.canonicalize()?, None));
        }
        let (mut file, temporary) = Temporary::create(&std::env::temp_dir()).map_err(temporary::explain)?;
        file::copy(&mut self.feed, &mut file, self.watch)?;
        Ok((temporary.path().to_owned(), Some(temporary)))
    }

    /// Keeps a view of the file that no change to it disturbs, so that a change is no longer an error.
    pub fn keep<T: Any + Send + Sync>(&self, view: Arc<T>) -> Arc<T> {
        if let Some((file, keeper)) = self.file().zip(self.keeper) {
            *lock(&keeper.0) = Some(Kept { view: view.clone(), file: file.clone() });
        }
        view
    }

    /// What an earlier pass has kept.
    pub fn kept<T: Any + Send + Sync>(&self) -> Option<Arc<T>> {
        let kept = lock(&self.keeper?.0);
        Arc::clone(&kept.as_ref()?.view).downcast().ok()
    }
}
