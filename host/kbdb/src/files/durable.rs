//! Writes small files so that a crash leaves the old content or the new.

use std::fs::{self, File, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use tempfile::NamedTempFile;

use crate::Result;
use crate::error::Doing;

/// Creates or replaces a file. One that exists keeps its permissions.
pub fn write_durably(path: &Path, content: &(impl AsRef<[u8]> + ?Sized)) -> Result<()> {
    replace(path, content.as_ref(), fs::metadata(path).ok().map(|old| old.permissions()))
}

/// Creates or replaces a file that only this user may read.
pub(crate) fn write_privately(path: &Path, bytes: &[u8]) -> Result<()> {
    replace(path, bytes, Some(Permissions::from_mode(0o600)))
}

fn replace(path: &Path, bytes: &[u8], permissions: Option<Permissions>) -> Result<()> {
    let write = || stage(path, bytes, permissions)?.persist(path).map_err(io::Error::from);
    write().doing("write", path)?;
    sync_folder(folder_of(path))
}

/// Creates a file, unless it exists.
pub(crate) fn create_durably(path: &Path, text: &str) -> Result<()> {
    if path.symlink_metadata().is_ok() {
        return Ok(());
    }
    match stage(path, text.as_bytes(), None)
        .and_then(|it| it.persist_noclobber(path).map_err(io::Error::from))
    {
        Err(error) if error.kind() == io::ErrorKind::AlreadyExists => Ok(()),
        created => created.doing("write", path).and_then(|_| sync_folder(folder_of(path))),
    }
}

pub(crate) fn sync_folder(folder: &Path) -> Result<()> {
    File::open(folder).and_then(|folder| folder.sync_all()).doing("sync", folder)
}

fn stage(path: &Path, bytes: &[u8], kept: Option<Permissions>) -> io::Result<NamedTempFile> {
    // The new text of a private file is private from the start. The umask narrows this mode.
    let mode = kept.clone().unwrap_or(Permissions::from_mode(0o666));
    let mut file = tempfile::Builder::new().permissions(mode).tempfile_in(folder_of(path))?;
    kept.map_or(Ok(()), |exact| file.as_file().set_permissions(exact))?;
    file.write_all(bytes)?;
    file.as_file().sync_all()?;
    Ok(file)
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.is_empty()).unwrap_or(Path::new("."))
}
