//! What external programs do, described once for every language that can start them.
//!
//! [`launch`] finds what a command's first word stands for. Each other module is a family of programs, and lists its
//! rows for the [`table`].

mod files;
mod interpreters;
mod launch;
mod options;
mod print;
mod process;
mod table;
mod test;
mod windows;

pub(super) use launch::run;
pub(super) use print::{printf, unescape};
pub(super) use test::{test_binary, test_unary};

const FAMILIES: &[&[table::Program]] =
    &[files::PROGRAMS, interpreters::PROGRAMS, print::PROGRAMS, test::PROGRAMS, windows::PROGRAMS];
