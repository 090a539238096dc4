use std::io;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Child, Command, ExitStatus};

use nix::sys::signal::{Signal, killpg};
use nix::unistd::Pid;

/// The validator and whatever it starts.
pub(super) struct Family(Pid);

impl Family {
    pub(super) fn start(command: &mut Command) -> io::Result<(Child, Self)> {
        let child = command.process_group(0).spawn()?;
        let group = Pid::from_raw(child.id().cast_signed());
        Ok((child, Self(group)))
    }

    pub(super) fn end(&self) {
        let _ = killpg(self.0, Signal::SIGKILL);
    }
}

pub(super) fn signal(status: ExitStatus) -> Option<String> {
    status.signal().map(|number| Signal::try_from(number).map_or(number.to_string(), |signal| signal.to_string()))
}
