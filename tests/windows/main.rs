//! PowerShell, cmd, Windows paths and quoting, checked from Unix.
#![cfg(unix)]

mod fuzz;
mod paths;
mod quoting;
mod under_wine;
mod wine;
