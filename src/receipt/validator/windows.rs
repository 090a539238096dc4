use std::io;
use std::os::windows::io::{AsHandle, AsRawHandle, RawHandle};
use std::os::windows::process::CommandExt;
use std::process::{Child, Command, ExitStatus};

use windows_sys::Win32::System::Threading::{CREATE_NO_WINDOW, CREATE_SUSPENDED};

use crate::job::Job;

// The documented way needs the first thread's handle, which the standard library does not give out.
#[link(name = "ntdll", kind = "raw-dylib")]
unsafe extern "system" {
    fn NtResumeProcess(process: RawHandle) -> i32;
}

/// The validator and whatever it starts.
pub(super) struct Family(Job);

impl Family {
    /// The validator waits until it is in the job, so none of its children is born outside.
    pub(super) fn start(command: &mut Command) -> io::Result<(Child, Self)> {
        let mut child = command.creation_flags(CREATE_NO_WINDOW | CREATE_SUSPENDED).spawn()?;
        let job = Job::around(child.as_handle()).inspect_err(|_| drop(child.kill()))?;
        // SAFETY: the handle is open for as long as `child` lives.
        if unsafe { NtResumeProcess(child.as_raw_handle()) } < 0 {
            return Err(io::Error::other("the validator could not be resumed"));
        }
        Ok((child, Self(job)))
    }

    pub(super) fn end(&self) {
        self.0.end();
    }
}

pub(super) fn signal(_status: ExitStatus) -> Option<String> {
    None
}

#[cfg(test)]
mod tests {
    use std::process::Stdio;

    use super::*;

    #[test]
    fn what_a_finished_validator_left_behind_is_ended() {
        // The inner cmd holds the output open until its input ends, which it never does.
        let (input, _keyboard) = io::pipe().unwrap();
        let mut command = Command::new("cmd");
        command.args(["/d", "/c", "start", "/b", "cmd", "/d", "/k"]).stdin(input).stdout(Stdio::piped());
        let (mut child, family) = Family::start(&mut command).unwrap();
        assert!(child.wait().unwrap().success());
        let mut output = child.stdout.take().unwrap();
        let (sender, ended) = std::sync::mpsc::channel();
        std::thread::spawn(move || sender.send(io::copy(&mut output, &mut io::sink()).is_ok()));
        assert!(ended.recv_timeout(std::time::Duration::from_millis(300)).is_err());
        family.end();
        assert_eq!(ended.recv_timeout(std::time::Duration::from_secs(60)), Ok(true));
    }
}
