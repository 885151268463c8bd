//! What it takes for a new file to stand in for an old one.

use std::fs::{File, Metadata};
use std::io;
use std::path::Path;

/// Gives the new file the old one's permissions, and its owner and group as far as that is allowed.
/// Fails if renaming it over the old one would, which must not come to light only after hours.
pub(super) fn prepare(new: &File, target: &Path, old: &Metadata) -> io::Result<()> {
    #[cfg(unix)]
    unix::prepare(new, target, old)?;
    #[cfg(not(unix))]
    let _ = target;
    new.set_permissions(old.permissions())
}

#[cfg(unix)]
mod unix {
    use std::os::unix::fs::{MetadataExt, fchown};

    use super::{File, Metadata, Path, io};

    const ROOT: u32 = 0;
    /// In a folder with this mode, only their owners may replace files.
    const STICKY: u32 = 0o1000;

    pub fn prepare(new: &File, target: &Path, old: &Metadata) -> io::Result<()> {
        let user = new.metadata()?.uid();
        let folder = target.parent().unwrap_or(target).metadata()?;
        if folder.mode() & STICKY != 0 && ![ROOT, old.uid(), folder.uid()].contains(&user) {
            return Err(io::Error::other(
                "it belongs to another user, in a folder where only they may replace it",
            ));
        }
        #[cfg(target_os = "linux")]
        ensure_movable(target)?;
        fchown(new, None, Some(old.gid())).ok();
        fchown(new, Some(old.uid()), None).ok();
        Ok(())
    }

    #[cfg(target_os = "linux")]
    fn ensure_movable(target: &Path) -> io::Result<()> {
        use rustix::fs::{AtFlags, CWD, StatxAttributes as Attributes, StatxFlags, statx};

        let status = statx(CWD, target, AtFlags::empty(), StatxFlags::empty());
        let has = |wanted| status.as_ref().is_ok_and(|status| status.stx_attributes.intersects(wanted));
        if has(Attributes::MOUNT_ROOT) {
            return Err(io::Error::other(
                "it is a mount point, and cannot be replaced; mount the folder that holds it instead",
            ));
        }
        if has(Attributes::IMMUTABLE | Attributes::APPEND) {
            return Err(io::Error::other("it is immutable or append-only, and cannot be replaced"));
        }
        Ok(())
    }
}
