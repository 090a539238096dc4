//! Modes, links and process trees on Windows.

use std::fs::Metadata;
use std::io;
use std::os::windows::fs::{symlink_dir, symlink_file};
use std::os::windows::io::{AsHandle, AsRawHandle, BorrowedHandle, HandleOrInvalid, HandleOrNull, OwnedHandle};
use std::os::windows::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::OnceLock;

use dsh_accept::job::Job;
pub use dsh_accept::path::canonical as resolve;
use windows_sys::Win32::System::Diagnostics::ToolHelp::{
    CreateToolhelp32Snapshot, PROCESSENTRY32W, Process32FirstW, Process32NextW, TH32CS_SNAPPROCESS,
};
use windows_sys::Win32::System::Threading::{
    CREATE_NO_WINDOW, GetCurrentProcess, OpenProcess, PROCESS_QUERY_INFORMATION, PROCESS_SYNCHRONIZE,
    PROCESS_TERMINATE, TerminateProcess, WaitForSingleObject,
};

/// The variables that programs cannot do without, besides `PATH`.
pub const INHERITED: [&str; 6] = ["SystemRoot", "SystemDrive", "windir", "ComSpec", "PATHEXT", "ProgramFiles"];

const EXIT_PATIENCE_MS: u32 = 5000;

/// Holds this worker and all that it starts, which therefore cannot outlive it.
static JOB: OnceLock<Job> = OnceLock::new();

pub fn mode(_: &Metadata) -> Option<u32> {
    None
}

pub fn set_mode(_: &Path, _: u32) -> io::Result<()> {
    Ok(())
}

pub fn link(target: &Path, path: &Path) -> io::Result<()> {
    // Windows stores the target as it is given, and follows no relative one with forward slashes.
    let target: PathBuf = target.components().collect();
    let is_folder = path.parent().is_some_and(|parent| parent.join(&target).is_dir());
    if is_folder { symlink_dir(target, path) } else { symlink_file(target, path) }?;
    // Wine reports success and makes nothing.
    if path.is_symlink() { Ok(()) } else { Err(io::Error::other("this system makes no symbolic links")) }
}

/// Gives a program a hidden console of its own, so that no probe can type into the user's and Ctrl-C reaches the
/// runner alone.
pub fn hide_console(command: &mut Command) {
    command.creation_flags(CREATE_NO_WINDOW);
}

/// Enters a job of its own.
pub fn detach() -> io::Result<()> {
    // SAFETY: the handle of the current process is never closed.
    let job = Job::around(unsafe { BorrowedHandle::borrow_raw(GetCurrentProcess()) })?;
    JOB.get_or_init(|| job);
    Ok(())
}

/// Ends what this process started, and waits, because a folder cannot be removed while a process is in it.
pub fn end_group() {
    end_each(|_, _| true);
}

/// Ends each process whose parent has gone, which would otherwise write into the next trial's world.
pub fn end_strays() {
    end_each(|process, all| process.parent != std::process::id() && all.iter().all(|other| other.id != process.parent));
}

struct Process {
    id: u32,
    parent: u32,
    handle: OwnedHandle,
}

/// Goes on until none is left, since an ended process may leave children.
fn end_each(is_chosen: impl Fn(&Process, &[Process]) -> bool) {
    loop {
        let all = descendants();
        if all.iter().filter(|process| is_chosen(process, &all) && process.end()).count() == 0 {
            return;
        }
    }
}

impl Process {
    fn open(entry: &PROCESSENTRY32W) -> Option<Self> {
        let access = PROCESS_QUERY_INFORMATION | PROCESS_TERMINATE | PROCESS_SYNCHRONIZE;
        // SAFETY: the result is null or a handle that nothing else owns.
        let opened = unsafe { HandleOrNull::from_raw_handle(OpenProcess(access, 0, entry.th32ProcessID)) };
        Some(Self { id: entry.th32ProcessID, parent: entry.th32ParentProcessID, handle: opened.try_into().ok()? })
    }

    /// Returns false if it cannot be ended.
    fn end(&self) -> bool {
        let handle = self.handle.as_raw_handle();
        // SAFETY: the handle is open.
        unsafe {
            TerminateProcess(handle, 1);
            WaitForSingleObject(handle, EXIT_PATIENCE_MS) == 0
        }
    }

    fn is_running(&self) -> bool {
        // SAFETY: the handle is open.
        unsafe { WaitForSingleObject(self.handle.as_raw_handle(), 0) != 0 }
    }
}

/// The other members of this worker's job.
fn descendants() -> Vec<Process> {
    // SAFETY: the result is the invalid handle or one that nothing else owns.
    let taken = unsafe { HandleOrInvalid::from_raw_handle(CreateToolhelp32Snapshot(TH32CS_SNAPPROCESS, 0)) };
    let (Some(job), Ok(snapshot)) = (JOB.get(), OwnedHandle::try_from(taken)) else { return Vec::new() };
    let mut entry = PROCESSENTRY32W { dwSize: size_of::<PROCESSENTRY32W>() as u32, ..PROCESSENTRY32W::default() };
    let entries = (0..).map_while(|index| {
        let step = if index == 0 { Process32FirstW } else { Process32NextW };
        // SAFETY: the snapshot is open, and `entry` states its own size.
        (unsafe { step(snapshot.as_raw_handle(), &raw mut entry) } != 0).then_some(entry)
    });
    let others = entries.filter(|entry| entry.th32ProcessID != std::process::id());
    let opened = others.filter_map(|entry| Process::open(&entry));
    opened.filter(|process| job.holds(process.handle.as_handle()) && process.is_running()).collect()
}

#[cfg(test)]
mod tests {
    use std::process::Stdio;

    use super::*;

    #[test]
    fn an_orphan_ends_between_trials_and_a_host_only_with_the_worker() {
        detach().unwrap();
        // Each `cmd /k` lives until its input ends.
        let (input, _keyboard) = io::pipe().unwrap();
        let cmd = |line: &[&str]| {
            let mut command = Command::new("cmd");
            command.arg("/d").args(line).stdin(input.try_clone().unwrap()).stdout(Stdio::null()).spawn().unwrap()
        };
        let mut host = cmd(&["/k"]);
        assert!(cmd(&["/c", "start", "/b", "cmd", "/d", "/k"]).wait().unwrap().success());
        let shells = || descendants().iter().map(|process| process.id).collect::<Vec<_>>();
        assert_eq!(shells().len(), 2);
        end_strays();
        assert_eq!(shells(), [host.id()]);
        end_group();
        assert_eq!(host.wait().unwrap().code(), Some(1));
    }
}
