use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Child, Command, ExitStatus};

use nix::sys::signal::{Signal, killpg};
use nix::unistd::Pid;

pub(super) fn isolate(command: &mut Command) {
    command.process_group(0);
}

/// Ends the validator and whatever it started.
pub(super) fn kill_all(child: &mut Child) {
    let _ = killpg(Pid::from_raw(child.id().cast_signed()), Signal::SIGKILL);
    // It may have left its group.
    let _ = child.kill();
}

pub(super) fn signal(status: ExitStatus) -> Option<String> {
    status.signal().map(|number| Signal::try_from(number).map_or(number.to_string(), |signal| signal.to_string()))
}
