//! `accept run`, `list` and `verify`, as a user runs them.
//!
//! The tests that execute calls need Linux, with bash, git, make, node, python3, pwsh, bwrap and dsh on `PATH`.
//! Those of reports and `init` also need chromium, cmark-gfm, jsonschema and actionlint.

mod bad_input;
#[cfg(target_os = "linux")]
#[path = "../common/guide.rs"]
mod guide;
mod help;
mod record;
mod support;
mod verify;

#[cfg(target_os = "linux")]
mod linux {
    mod checklist;
    mod confinement;
    mod guard_guides;
    mod guards;
    mod installed;
    mod interruption;
    mod judging;
    mod merged;
    mod own_checks;
    mod profiles;
    mod reports;
    mod steps;
    mod support;
    mod terminal;
    mod upgrades;
}
