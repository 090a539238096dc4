//! Running the binary under strace, and reading the trace.

use std::collections::HashMap;
use std::fs::File;
use std::os::unix::process::ExitStatusExt;
use std::path::PathBuf;
use std::process::Stdio;

use super::Run;
use crate::world::{GUARD, World, read, write};

/// Every call that changes a file system, as a pattern, since the names differ between processors.
const CHANGING: &str =
    "/^(open|rename|link|unlink|symlink|mkdir|rmdir|mknod|f?chmod|utimens|write|copy_file|sendfile|fsync|syncfs)";

/// One system call that changed something.
#[derive(Debug)]
pub struct Step {
    pub call: String,
    /// Which call of that name it was, from 1.
    pub nth: usize,
    /// The paths among its arguments, in order.
    pub paths: Vec<PathBuf>,
}

/// The steps of an undisturbed run.
pub fn steps(world: &World, run: &Run) -> Vec<Step> {
    let trace = traced(world, run, &["-y", "-s", "0", "-e", &format!("trace={CHANGING}")]).1;
    let mut counts: HashMap<&str, usize> = HashMap::new();
    let mut steps = Vec::new();
    for line in trace.lines() {
        let Some((call, rest)) = line.split_once(' ').and_then(|(_, line)| line.trim_start().split_once('(')) else {
            continue;
        };
        let nth = *counts.entry(call).and_modify(|count| *count += 1).or_insert(1);
        let Some((arguments, result)) = rest.rsplit_once(" = ") else { continue };
        let paths = paths_in(arguments);
        let only_reads = call.starts_with("open") && !arguments.contains("O_CREAT");
        if !result.starts_with('-') && !only_reads && paths.iter().any(|path| !path.starts_with("/dev/null")) {
            steps.push(Step { call: call.to_owned(), nth, paths });
        }
    }
    steps
}

/// Runs with `fault` injected into the nth such call, and tells whether the process was killed.
pub fn disturb(world: &World, run: &Run, call: &str, nth: usize, fault: &str) -> bool {
    traced(world, run, &["-e", &format!("trace={call}"), "-e", &format!("inject={call}:{fault}:when={nth}")]).0
}

fn traced(world: &World, run: &Run, options: &[&str]) -> (bool, String) {
    let (input, trace) = (write(world.work.with_file_name("input"), &run.input), world.work.with_file_name("trace"));
    let mut strace = world.command("strace");
    strace.args(["-f", "-qq", "-o"]).arg(&trace).args(options).arg(GUARD).args(&run.arguments);
    strace.stdin(File::open(input).unwrap()).stdout(Stdio::null()).stderr(Stdio::null());
    let status = strace.status().expect("these tests need strace on PATH");
    (status.signal() == Some(libc::SIGKILL), read(trace))
}

/// strace writes a path in quotes, and the path of a descriptor in angle brackets after it.
fn paths_in(arguments: &str) -> Vec<PathBuf> {
    let quoted = arguments.split(", ").filter(|argument| !argument.starts_with("AT_FDCWD"));
    let paths = quoted.filter_map(|argument| argument.split(['"', '<', '>']).nth(1));
    paths.filter(|path| path.starts_with('/')).map(PathBuf::from).collect()
}
