//! The few calls that differ between operating systems.

pub use imp::*;

/// The metadata that changes whenever a file's content may have changed. Times are in nanoseconds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stat {
    pub size: u64,
    pub inode: u64,
    pub modified: i64,
    /// The inode change time, which no program can set.
    pub changed: i64,
}

#[cfg(unix)]
mod imp {
    use std::fs::{File, Metadata};
    use std::io;
    use std::os::fd::OwnedFd;
    use std::os::unix::fs::MetadataExt;

    use camino::Utf8Path;
    use rustix::fs::{AtFlags, CWD, Mode, OFlags, fstat, openat, statat};

    use super::Stat;

    /// Without NONBLOCK, opening a FIFO would wait for a writer.
    const READ_FLAGS: OFlags = OFlags::RDONLY.union(OFlags::CLOEXEC).union(OFlags::NONBLOCK);

    /// Where the system has the flag, a directory that may be entered but not listed can be opened too.
    #[cfg(target_os = "linux")]
    const SEARCH_FLAGS: OFlags = READ_FLAGS.union(OFlags::PATH);
    #[cfg(not(target_os = "linux"))]
    const SEARCH_FLAGS: OFlags = READ_FLAGS;

    pub struct Directory(OwnedFd);

    impl Directory {
        pub fn open(path: &Utf8Path) -> io::Result<Self> {
            Ok(Self(openat(CWD, path.as_std_path(), SEARCH_FLAGS | OFlags::DIRECTORY, Mode::empty())?))
        }

        pub fn open_file(&self, name: &str) -> io::Result<File> {
            Ok(openat(&self.0, name, READ_FLAGS, Mode::empty())?.into())
        }

        pub fn stat(&self, name: &str) -> io::Result<Stat> {
            Ok(statat(&self.0, name, AtFlags::empty())?.into())
        }
    }

    pub fn open_file(path: &Utf8Path) -> io::Result<File> {
        Ok(openat(CWD, path.as_std_path(), READ_FLAGS, Mode::empty())?.into())
    }

    pub fn stat(file: &File) -> io::Result<Stat> {
        Ok(fstat(file)?.into())
    }

    /// A link in the last segment of `path` is not followed.
    pub fn stat_path(path: &Utf8Path) -> io::Result<Stat> {
        Ok(statat(CWD, path.as_std_path(), AtFlags::SYMLINK_NOFOLLOW)?.into())
    }

    #[allow(clippy::unnecessary_cast, reason = "the types of the fields differ between systems")]
    impl From<rustix::fs::Stat> for Stat {
        fn from(stat: rustix::fs::Stat) -> Self {
            let to_nanoseconds =
                |seconds: i64, nanoseconds: i64| seconds.saturating_mul(1_000_000_000).saturating_add(nanoseconds);
            Self {
                size: stat.st_size as u64,
                inode: stat.st_ino as u64,
                modified: to_nanoseconds(stat.st_mtime as i64, stat.st_mtime_nsec as i64),
                changed: to_nanoseconds(stat.st_ctime as i64, stat.st_ctime_nsec as i64),
            }
        }
    }

    pub fn get_device(metadata: &Metadata) -> u64 {
        metadata.dev()
    }

    pub fn check_write_access(directory: &Utf8Path) -> io::Result<()> {
        Ok(rustix::fs::access(directory.as_std_path(), rustix::fs::Access::WRITE_OK)?)
    }

    pub fn copy_owner(file: &File, metadata: &Metadata) {
        // Only root may change the owner. For other users the file becomes theirs, as after an editor's save.
        let _ = std::os::unix::fs::fchown(file, Some(metadata.uid()), Some(metadata.gid()));
    }

    pub fn sync_directory(directory: &Utf8Path) -> io::Result<()> {
        File::open(directory)?.sync_all()
    }

    pub fn rename_no_replace(from: &Utf8Path, to: &Utf8Path) -> io::Result<()> {
        #[cfg(any(target_os = "linux", target_vendor = "apple"))]
        match rustix::fs::renameat_with(
            CWD,
            from.as_std_path(),
            CWD,
            to.as_std_path(),
            rustix::fs::RenameFlags::NOREPLACE,
        ) {
            // Network file systems do not support the flag.
            Err(rustix::io::Errno::INVAL | rustix::io::Errno::NOSYS | rustix::io::Errno::NOTSUP) => {}
            result => return Ok(result?),
        }
        super::check_then_rename(from, to)
    }
}

#[cfg(not(unix))]
mod imp {
    use std::fs::{File, Metadata};
    use std::io;

    use camino::{Utf8Path, Utf8PathBuf};

    use super::Stat;

    pub struct Directory(Utf8PathBuf);

    impl Directory {
        pub fn open(path: &Utf8Path) -> io::Result<Self> {
            Ok(Self(path.to_owned()))
        }

        pub fn open_file(&self, name: &str) -> io::Result<File> {
            File::open(self.0.join(name))
        }

        pub fn stat(&self, name: &str) -> io::Result<Stat> {
            Ok(self.0.join(name).metadata()?.into())
        }
    }

    pub fn open_file(path: &Utf8Path) -> io::Result<File> {
        File::open(path)
    }

    pub fn stat(file: &File) -> io::Result<Stat> {
        Ok(file.metadata()?.into())
    }

    pub fn stat_path(path: &Utf8Path) -> io::Result<Stat> {
        Ok(path.symlink_metadata()?.into())
    }

    impl From<Metadata> for Stat {
        fn from(metadata: Metadata) -> Self {
            let to_nanoseconds = |time: io::Result<std::time::SystemTime>| {
                let since_epoch = time.ok().and_then(|time| time.duration_since(std::time::UNIX_EPOCH).ok());
                since_epoch.map_or(0, |duration| duration.as_nanos() as i64)
            };
            let modified = to_nanoseconds(metadata.modified());
            Self { size: metadata.len(), inode: to_nanoseconds(metadata.created()) as u64, modified, changed: modified }
        }
    }

    pub fn get_device(_: &Metadata) -> u64 {
        0
    }

    pub fn check_write_access(_: &Utf8Path) -> io::Result<()> {
        Ok(())
    }

    pub fn copy_owner(_: &File, _: &Metadata) {}

    pub fn sync_directory(_: &Utf8Path) -> io::Result<()> {
        Ok(())
    }

    pub fn rename_no_replace(from: &Utf8Path, to: &Utf8Path) -> io::Result<()> {
        super::check_then_rename(from, to)
    }
}

fn check_then_rename(from: &camino::Utf8Path, to: &camino::Utf8Path) -> std::io::Result<()> {
    match to.symlink_metadata() {
        Ok(_) => Err(std::io::ErrorKind::AlreadyExists.into()),
        Err(_) => std::fs::rename(from, to),
    }
}
