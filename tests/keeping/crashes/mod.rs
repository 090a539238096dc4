//! Crash safety. strace kills the real binary, or fails one of its system calls, from outside.

mod every_step;
mod random;
mod strace;

use std::path::Path;

use serde_json::json;

use crate::world::World;

/// One run of the binary.
struct Run {
    arguments: Vec<String>,
    input: String,
}

impl Run {
    fn of(arguments: &[&str]) -> Self {
        Self { arguments: arguments.iter().map(|&word| word.to_owned()).collect(), input: String::new() }
    }

    /// Has `serve` judge a command in a trusted folder, which saves its targets. Nothing runs the command.
    fn saving(world: &World, trusted: &Path, command: &str) -> Self {
        let hello = json!({"id": 1, "op": "hello", "version": env!("CARGO_PKG_VERSION"), "config": {"trustedRoots": [trusted]}});
        let call = json!({"tool": "bash", "arguments": {"command": command}, "workspace": trusted, "cwd": trusted, "env": {"HOME": world.user}});
        Self { input: format!("{hello}\n{}\n", json!({"id": 2, "op": "judge", "call": call})), ..Self::of(&["serve"]) }
    }
}
