//! PowerShell, cmd, Windows paths and quoting: checked from Unix with no disk, and on Windows with one.

#[cfg(unix)]
mod fuzz;
#[cfg(windows)]
mod native;
#[cfg(unix)]
mod paths;
#[cfg(unix)]
mod quoting;
#[cfg(unix)]
mod under_wine;
#[cfg(unix)]
mod wine;
