//! `accept run`, `list` and `verify`, as a user runs them.
//!
//! The tests that execute calls need Linux, with bash, git, make, node, python3, pwsh, bwrap and dsh on `PATH`.

mod bad_input;
mod support;
mod verify;

#[cfg(target_os = "linux")]
mod linux {
    mod checklist;
    mod confinement;
    mod installed;
    mod interruption;
    mod judging;
    mod reports;
    mod steps;
    mod support;
}
