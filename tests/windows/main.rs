//! PowerShell, cmd, Windows paths and quoting.

#[cfg(unix)]
mod quoting;
#[cfg(unix)]
mod wine;
