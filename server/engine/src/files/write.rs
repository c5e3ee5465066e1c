//! Replaces the content of a file so that it is either all old or all new.

use std::fs::{self, File, Metadata, Permissions};
use std::io::{self, ErrorKind, Write};
use std::os::unix::fs::{MetadataExt, PermissionsExt, fchown};
use std::path::{Path, PathBuf};

use rustix::fs::{FallocateFlags, XattrFlags};
use tempfile::NamedTempFile;

/// Linux follows this many symbolic links in a row.
const MAX_LINKS: usize = 40;

/// Changes only the content. The file keeps its owner, its permissions and every link to it, and a
/// read-only file is refused. A device or a pipe is written to.
pub fn write_atomically(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let existing = match path.metadata() {
        Ok(existing) if existing.is_file() => existing,
        Ok(_) => return fs::write(path, bytes),
        Err(error) if error.kind() == ErrorKind::NotFound => {
            let target = follow_links(path);
            return write_and_rename(temporary_beside(&target)?, bytes, &target);
        }
        Err(error) => return Err(error),
    };
    // The system alone would let root write to a read-only file.
    if existing.permissions().readonly() {
        let message = "the file is read-only";
        return Err(io::Error::new(ErrorKind::PermissionDenied, message));
    }
    let file = File::options().write(true).open(path)?;
    if existing.nlink() != 1 {
        return write_in_place(file, bytes);
    }
    let target = follow_links(path);
    match temporary_like(&file, &existing, &target) {
        Ok(temporary) => write_and_rename(temporary, bytes, &target),
        // The file belongs to another user, or no file can be created in its folder.
        Err(error) if error.kind() == ErrorKind::PermissionDenied => write_in_place(file, bytes),
        Err(error) => Err(error),
    }
}

/// Unlike `canonicalize`, this also follows a link to a file that does not exist yet.
fn follow_links(path: &Path) -> PathBuf {
    let mut path = path.to_owned();
    for _ in 0..MAX_LINKS {
        match path.read_link() {
            Ok(target) => path.set_file_name(target),
            Err(_) => break,
        }
    }
    path
}

fn temporary_beside(path: &Path) -> io::Result<NamedTempFile> {
    let mut builder = tempfile::Builder::new();
    // The umask applies, as it does to any new file.
    builder.permissions(Permissions::from_mode(0o666));
    let path = std::path::absolute(path)?;
    let temporary = (builder.prefix(".passlens")).tempfile_in(path.parent().unwrap_or(&path));
    // The name of the temporary file would only confuse the user.
    temporary.map_err(|error| io::Error::from(error.kind()))
}

/// Creates a temporary file with the owner, mode and extended attributes (such as ACLs) of `file`.
fn temporary_like(file: &File, existing: &Metadata, path: &Path) -> io::Result<NamedTempFile> {
    let temporary = temporary_beside(path)?;
    let new = temporary.as_file().metadata()?;
    if (new.uid(), new.gid()) != (existing.uid(), existing.gid()) {
        fchown(&temporary, Some(existing.uid()), Some(existing.gid()))?;
    }
    temporary
        .as_file()
        .set_permissions(existing.permissions())?;
    let (mut names, mut value) = (vec![0; 1 << 16], vec![0; 1 << 16]);
    let length = rustix::fs::flistxattr(file, &mut names[..]).unwrap_or(0);
    let names = names[..length].split(|it| *it == 0);
    for name in names.filter(|it| !it.is_empty()) {
        let length = rustix::fs::fgetxattr(file, name, &mut value[..])?;
        rustix::fs::fsetxattr(&temporary, name, &value[..length], XattrFlags::empty())?;
    }
    Ok(temporary)
}

fn write_and_rename(mut temporary: NamedTempFile, bytes: &[u8], path: &Path) -> io::Result<()> {
    temporary.as_file_mut().write_all(bytes)?;
    temporary.as_file().sync_data()?;
    temporary.persist(path)?;
    Ok(())
}

/// Reserves the room first, so that a full disk leaves the old content whole.
fn write_in_place(mut file: File, bytes: &[u8]) -> io::Result<()> {
    let length = bytes.len() as u64;
    match rustix::fs::fallocate(&file, FallocateFlags::KEEP_SIZE, 0, length.max(1)) {
        Ok(()) | Err(rustix::io::Errno::OPNOTSUPP) => {}
        Err(error) => return Err(error.into()),
    }
    file.write_all(bytes)?;
    file.set_len(length)
}

#[cfg(test)]
mod tests {
    use std::os::unix::fs::{chown, symlink};

    use super::*;

    fn old_file() -> (tempfile::TempDir, PathBuf) {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("a.ll");
        fs::write(&path, "old and long").unwrap();
        (folder, path)
    }

    #[test]
    fn a_read_only_file_is_refused() {
        let (_folder, path) = old_file();
        fs::set_permissions(&path, Permissions::from_mode(0o444)).unwrap();
        let error = write_atomically(&path, b"new").unwrap_err();
        assert_eq!(error.to_string(), "the file is read-only");
        assert_eq!(fs::read(&path).unwrap(), b"old and long");
    }

    #[test]
    fn a_dangling_link_stays_and_gets_its_target() {
        let (folder, _) = old_file();
        let path = |name| folder.path().join(name);
        fs::create_dir(path("out")).unwrap();
        symlink("out/next", path("link")).unwrap();
        symlink("../target", path("out/next")).unwrap();
        write_atomically(&path("link"), b"new").unwrap();
        assert!(path("link").is_symlink() && path("out/next").is_symlink());
        assert_eq!(fs::read(path("target")).unwrap(), b"new");

        for (link, target) in [("circle", "circle"), ("astray", "no/folder")] {
            symlink(target, path(link)).unwrap();
            assert!(write_atomically(&path(link), b"new").is_err());
            assert!(path(link).is_symlink());
        }
    }

    #[test]
    fn a_hard_link_sees_the_new_content() {
        let (_folder, path) = old_file();
        fs::hard_link(&path, path.with_file_name("b.ll")).unwrap();
        write_atomically(&path, b"new").unwrap();
        assert_eq!(fs::read(path.with_file_name("b.ll")).unwrap(), b"new");
    }

    #[test]
    fn the_owner_and_the_group_stay() {
        let (_folder, path) = old_file();
        // Root can give a file to anyone. Another user can give it to one of their groups.
        match rustix::process::geteuid().is_root() {
            true => chown(&path, Some(1234), Some(5678)).unwrap(),
            false => {
                let group = rustix::process::getgroups().unwrap().pop();
                chown(&path, None, group.map(|it| it.as_raw())).unwrap();
            }
        }
        let owner = || path.metadata().map(|it| (it.uid(), it.gid())).unwrap();
        let before = owner();
        write_atomically(&path, b"new").unwrap();
        assert_eq!((owner(), fs::read(&path).unwrap()), (before, b"new".into()));
    }
}
