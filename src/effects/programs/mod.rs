//! What external programs do, described once for every language that can start them.

use super::{Invocation, Machine, Outcome, bash, cmd, powershell, script};

pub(super) fn run(machine: &mut Machine<'_>, invocation: &Invocation<'_>) -> Outcome {
    match &*invocation.name() {
        "bash" | "sh" => bash::program(machine, invocation),
        "pwsh" | "powershell" => powershell::program(machine, invocation),
        "cmd" => cmd::program(machine, invocation),
        "node" => script::node(machine, invocation),
        "python" | "python3" => script::python(machine, invocation),
        "perl" => script::perl(machine, invocation),
        "ruby" => script::ruby(machine, invocation),
        _ => machine.opaque(invocation),
    }
}
