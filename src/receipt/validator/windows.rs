use std::os::windows::process::CommandExt;
use std::process::{Child, Command, ExitStatus, Stdio};

const CREATE_NO_WINDOW: u32 = 0x0800_0000;

pub(super) fn isolate(command: &mut Command) {
    command.creation_flags(CREATE_NO_WINDOW);
}

/// Ends the validator and, while it still runs, whatever it started.
pub(super) fn kill_all(child: &mut Child) {
    if let Ok(None) = child.try_wait() {
        let mut taskkill = Command::new("taskkill");
        taskkill.args(["/F", "/T", "/PID", &child.id().to_string()]).stdin(Stdio::null());
        isolate(&mut taskkill);
        let _ = taskkill.output();
        let _ = child.kill();
    }
}

pub(super) fn signal(_status: ExitStatus) -> Option<String> {
    None
}
