//! The programs that the other front ends describe.

use super::table::{Program, interpreter};
use crate::effects::{bash, cmd, powershell, script};

pub(super) const PROGRAMS: &[Program] = &[
    interpreter("sh bash dash zsh ksh ash mksh rbash", bash::program),
    interpreter("pwsh powershell", powershell::program),
    interpreter("cmd", cmd::program),
    interpreter("node nodejs tsx ts-node ts-node-esm esno vite-node zx deno", script::node),
    interpreter("python pypy py pythonw", script::python),
    interpreter("perl", script::perl),
    interpreter("ruby", script::ruby),
];
