//! Replaces a file all at once, so that a crash or a full disk leaves the old one whole.

use std::fs::{self, Metadata, OpenOptions};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

/// Makes `bytes` the content of the file at `path`, whose folder must exist.
///
/// The file keeps its permissions, and a symlink still leads to it. The error gives the cause in
/// an author's words, and leaves naming the file to the caller.
pub fn write(path: &Path, bytes: &[u8]) -> io::Result<()> {
    replace(path, bytes).map_err(explain)
}

fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let old = match fs::metadata(path) {
        // A pipe or a device is written to, never replaced.
        Ok(old) if !old.is_file() => return fs::write(path, bytes),
        Ok(old) if old.permissions().readonly() => {
            return Err(io::Error::new(ErrorKind::PermissionDenied, "the file is read-only"));
        }
        // A rename asks only the folder's permission, so the file's own is asked here.
        Ok(old) => OpenOptions::new().write(true).open(path).map(|_| Some(old))?,
        Err(error) if error.kind() == ErrorKind::NotFound => None,
        Err(error) => return Err(error),
    };
    let target = std::path::absolute(follow_links(path))?;
    let create = |path: &Path| OpenOptions::new().write(true).create_new(true).open(path);
    let mut draft = tempfile::Builder::new()
        .prefix(".clew-")
        .suffix(".tmp")
        .make_in(target.parent().unwrap_or(&target), create)?;
    if let Some(old) = old {
        inherit(draft.as_file(), &old)?;
    }
    draft.as_file_mut().write_all(bytes)?;
    draft.as_file().sync_all()?;
    draft.persist(&target).map(drop).map_err(|failure| failure.error)
}

/// Unlike `canonicalize`, this also follows a link to a file that does not exist yet.
fn follow_links(path: &Path) -> PathBuf {
    const LONGEST_CHAIN: usize = 64;
    let next = |link: &PathBuf| Some(link.parent()?.join(fs::read_link(link).ok()?));
    let chain = std::iter::successors(Some(path.to_owned()), next);
    chain.take(LONGEST_CHAIN).last().unwrap_or_default()
}

fn inherit(draft: &fs::File, old: &Metadata) -> io::Result<()> {
    #[cfg(unix)]
    {
        use std::os::unix::fs::{MetadataExt, fchown};
        // Only some users may give a file away, and the text matters more than its owner.
        let _ = fchown(draft, Some(old.uid()), Some(old.gid()));
    }
    draft.set_permissions(old.permissions())
}

fn explain(error: io::Error) -> io::Error {
    let cause = match error.kind() {
        ErrorKind::StorageFull | ErrorKind::QuotaExceeded => "the disk is full",
        ErrorKind::ReadOnlyFilesystem => "the disk is read-only",
        ErrorKind::NotFound => "its folder does not exist",
        ErrorKind::IsADirectory => "it is a folder",
        ErrorKind::PermissionDenied if error.raw_os_error().is_some() => {
            "the file or its folder is read-only"
        }
        _ => return error,
    };
    io::Error::new(error.kind(), cause)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn creates_then_replaces_and_leaves_no_draft() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("a.json");
        write(&path, b"one").unwrap();
        write(&path, b"two").unwrap();
        assert_eq!(fs::read(&path).unwrap(), b"two");
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    }

    #[test]
    fn a_read_only_file_is_refused_and_kept() {
        let file = tempfile::NamedTempFile::new().unwrap();
        fs::write(&file, "old").unwrap();
        let mut permissions = fs::metadata(&file).unwrap().permissions();
        permissions.set_readonly(true);
        fs::set_permissions(&file, permissions).unwrap();
        assert_eq!(write(file.path(), b"new").unwrap_err().to_string(), "the file is read-only");
        assert_eq!(fs::read(&file).unwrap(), b"old");
    }

    #[test]
    fn causes_are_put_in_plain_words() {
        assert_eq!(explain(ErrorKind::StorageFull.into()).to_string(), "the disk is full");
        let folder = tempfile::tempdir().unwrap();
        let error = write(&folder.path().join("no/a.json"), b"").unwrap_err();
        assert_eq!(error.to_string(), "its folder does not exist");
    }

    #[cfg(unix)]
    #[test]
    fn keeps_symlinks_and_permissions() {
        use std::os::unix::fs::{PermissionsExt, symlink};
        let folder = tempfile::tempdir().unwrap();
        let (link, real) = (folder.path().join("link"), folder.path().join("real"));
        symlink("real", &link).unwrap();
        write(&link, b"one").unwrap();
        fs::set_permissions(&real, fs::Permissions::from_mode(0o764)).unwrap();
        write(&link, b"two").unwrap();
        assert!(link.is_symlink());
        assert_eq!(fs::read(&real).unwrap(), b"two");
        assert_eq!(fs::metadata(&real).unwrap().permissions().mode() & 0o777, 0o764);
    }
}
