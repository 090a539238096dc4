//! Confinement by user, mount, network, IPC and process namespaces. It needs no privilege and nothing installed.

use std::ffi::CString;
use std::fs::{self, File, OpenOptions};
use std::os::fd::AsRawFd;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{FileTypeExt, OpenOptionsExt, symlink};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use libc::{MOUNT_ATTR_NODEV, MOUNT_ATTR_NOSUID, MOUNT_ATTR_RDONLY};
use nix::errno::Errno;
use nix::mount::{MsFlags, mount};
use nix::sched::{CloneFlags, unshare};
use nix::sys::prctl;
use nix::sys::signal::Signal;
use nix::sys::wait::waitpid;
use nix::unistd::{ForkResult, fork, getegid, geteuid};
use walkdir::WalkDir;

use crate::world::Place;

/// The user and group inside. It is never root, so permissions bite even when root runs the checklist.
const ACCOUNT: u32 = 1000;
const DEVICES: [&str; 6] = ["null", "zero", "full", "random", "urandom", "tty"];
/// Root may write to these without any capability.
const KERNEL_SWITCHES: [&str; 4] = ["/proc/sys", "/proc/sysrq-trigger", "/proc/irq", "/proc/bus"];

/// Returns in the first process of the new namespaces. When that ends, the kernel ends every other.
pub fn enter(place: &Place) -> Result<()> {
    let (user, group, sockets) = (geteuid(), getegid(), sockets());
    let kinds = CloneFlags::CLONE_NEWUSER | CloneFlags::CLONE_NEWNS | CloneFlags::CLONE_NEWPID;
    unshare(kinds | CloneFlags::CLONE_NEWNET | CloneFlags::CLONE_NEWIPC).context("cannot create namespaces")?;
    fs::write("/proc/self/setgroups", "deny")
        .and_then(|()| fs::write("/proc/self/uid_map", format!("{ACCOUNT} {user} 1")))
        .and_then(|()| fs::write("/proc/self/gid_map", format!("{ACCOUNT} {group} 1")))
        .context("cannot map the user into a namespace")?;
    // SAFETY: a worker is confined before it starts any thread.
    if let ForkResult::Parent { child } = unsafe { fork() }? {
        waitpid(child, None)?;
        std::process::exit(0);
    }
    prctl::set_pdeathsig(Signal::SIGKILL)?;
    mount_all(place, &sockets).context("cannot make the root read-only")?;
    raise_loopback().context("cannot start the loopback interface")?;
    drop_capabilities()
}

fn mount_all(place: &Place, sockets: &[PathBuf]) -> Result<()> {
    let root = place.root();
    mount(None::<&str>, "/", None::<&str>, MsFlags::MS_REC | MsFlags::MS_PRIVATE, None::<&str>)?;
    set_attributes(Path::new("/"), MOUNT_ATTR_RDONLY | MOUNT_ATTR_NOSUID, 0)?;
    // A read-only mount stops neither writes to a device nor requests to a daemon.
    for socket in sockets {
        // One that cannot be covered is gone, or out of this user's reach.
        let _ = bind(Path::new("/dev/null"), socket);
    }
    mount_devices()?;
    mount_new("proc", Path::new("/proc"), "")?;
    for switch in KERNEL_SWITCHES.map(Path::new).into_iter().filter(|switch| switch.exists()) {
        bind(switch, switch)?;
        set_attributes(switch, MOUNT_ATTR_RDONLY, 0)?;
    }
    // In memory, the world is quick to sync and to reset, and cannot outlive its worker. It may be under the new /dev.
    fs::create_dir_all(root)?;
    mount_new("tmpfs", root, "mode=755")?;
    fs::create_dir(place.small_disk())?;
    mount_new("tmpfs", &place.small_disk(), "mode=755,size=4m")?;
    // Where `HOME` is unset, as in `run_code`, programs ask the account database for the home.
    let accounts = root.join("passwd");
    fs::write(&accounts, format!("dev:x:{ACCOUNT}:{ACCOUNT}::{}:/bin/sh\n", place.home().display()))?;
    if Path::new("/etc/passwd").exists() {
        bind(&accounts, Path::new("/etc/passwd"))?;
        set_attributes(Path::new("/etc/passwd"), MOUNT_ATTR_RDONLY, 0)?;
    }
    Ok(std::env::set_current_dir(root)?)
}

/// Replaces /dev with the few harmless devices, and disables every other device node on the machine.
fn mount_devices() -> Result<()> {
    let dev = Path::new("/dev");
    let real = OpenOptions::new().read(true).custom_flags(libc::O_PATH).open(dev)?;
    set_attributes(Path::new("/"), MOUNT_ATTR_NODEV, 0)?;
    // DSH's sandbox may mount a /proc only if one with nothing covered exists. This one lies under the next mount.
    mount_new("tmpfs", dev, "mode=755")?;
    fs::create_dir(dev.join("proc"))?;
    mount_new("proc", &dev.join("proc"), "")?;
    mount_new("tmpfs", dev, "mode=755")?;
    for name in DEVICES {
        File::create(dev.join(name))?;
        bind(Path::new(&format!("/proc/self/fd/{}/{name}", real.as_raw_fd())), &dev.join(name))?;
        set_attributes(&dev.join(name), 0, MOUNT_ATTR_NODEV)?;
    }
    fs::create_dir(dev.join("shm"))?;
    fs::create_dir(dev.join("pts"))?;
    mount_new("devpts", &dev.join("pts"), "newinstance,ptmxmode=0666,mode=620")?;
    symlink("pts/ptmx", dev.join("ptmx"))?;
    for (name, descriptor) in [("fd", ""), ("stdin", "/0"), ("stdout", "/1"), ("stderr", "/2")] {
        symlink(format!("/proc/self/fd{descriptor}"), dev.join(name))?;
    }
    Ok(())
}

/// The sockets that daemons listen on: those of this network, and those mounted in from another, as Docker's can be.
fn sockets() -> Vec<PathBuf> {
    let table = fs::read("/proc/net/unix").unwrap_or_default();
    let table = String::from_utf8_lossy(&table);
    let bound = table.lines().filter_map(|line| Some(PathBuf::from(&line[line.find(" /")? + 1..])));
    let mounted = WalkDir::new("/run").max_depth(3).into_iter().flatten().map(walkdir::DirEntry::into_path);
    let paths: std::collections::BTreeSet<_> = bound.chain(mounted).collect();
    paths.into_iter().filter(|path| path.symlink_metadata().is_ok_and(|found| found.file_type().is_socket())).collect()
}

fn mount_new(kind: &str, target: &Path, options: &str) -> Result<()> {
    let flags = match kind {
        "proc" => MsFlags::MS_NOSUID | MsFlags::MS_NODEV | MsFlags::MS_NOEXEC,
        _ => MsFlags::MS_NOSUID,
    };
    mount(Some(kind), target, Some(kind), flags, Some(options))
        .with_context(|| format!("{kind} on {}", target.display()))
}

fn bind(source: &Path, target: &Path) -> Result<()> {
    let flags = MsFlags::MS_BIND | MsFlags::MS_REC;
    mount(Some(source), target, None::<&str>, flags, None::<&str>).with_context(|| target.display().to_string())
}

/// Sets and clears attributes on the mount at `path` and all beneath it.
fn set_attributes(path: &Path, set: u64, clear: u64) -> Result<()> {
    let name = CString::new(path.as_os_str().as_bytes())?;
    let attributes = libc::mount_attr { attr_set: set, attr_clr: clear, propagation: 0, userns_fd: 0 };
    let size = size_of_val(&attributes);
    // SAFETY: both pointers outlive the call, and the size is that of the structure.
    let result = unsafe {
        libc::syscall(libc::SYS_mount_setattr, libc::AT_FDCWD, name.as_ptr(), libc::AT_RECURSIVE, &attributes, size)
    };
    Errno::result(result).map(drop).with_context(|| path.display().to_string())
}

fn raise_loopback() -> Result<()> {
    let socket = std::os::unix::net::UnixDatagram::unbound()?;
    // SAFETY: all zeroes is a valid `ifreq`, and the request reads nothing beyond it.
    let result = unsafe {
        let mut request: libc::ifreq = std::mem::zeroed();
        request.ifr_name[..2].copy_from_slice(&[b'l' as _, b'o' as _]);
        request.ifr_ifru.ifru_flags = libc::IFF_UP as _;
        libc::ioctl(socket.as_raw_fd(), libc::SIOCSIFFLAGS as _, &request)
    };
    Ok(Errno::result(result).map(drop)?)
}

/// Gives up every capability, for this process and whatever it starts, so that no probe can undo the confinement.
pub fn drop_capabilities() -> Result<()> {
    const VERSION_3: u32 = 0x2008_0522;
    let (header, none) = ([VERSION_3, 0], [0_u32; 6]);
    prctl::set_no_new_privs()?;
    // SAFETY: version 3 reads a header of two words and two sets of three.
    let result = unsafe { libc::syscall(libc::SYS_capset, header.as_ptr(), none.as_ptr()) };
    Errno::result(result).map(drop).context("cannot give up capabilities")
}
