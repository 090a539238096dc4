//! What external programs do, described once for every language that can start them.
//!
//! [`launch`] finds what a command's first word stands for. Each other module is a family of programs, and lists its
//! rows for the [`table`].

mod archives;
mod awk;
mod control;
mod editors;
mod expression;
mod facts;
mod feeders;
mod files;
mod filters;
mod find;
mod git;
mod grep;
mod interpreters;
mod jq;
mod just;
mod launch;
mod ls;
mod make;
mod options;
mod packages;
mod patch;
mod print;
mod process;
mod rsync;
mod sed;
mod sqlite;
mod table;
mod test;
mod windows;
mod wrappers;
mod writers;

pub(crate) use feeders::split_words;
pub(super) use launch::run;
pub(crate) use options::Options;
pub(super) use print::{printf, unescape};
pub(super) use test::{test_binary, test_unary};

const FAMILIES: &[&[table::Program]] = &[
    archives::PROGRAMS,
    awk::PROGRAMS,
    control::PROGRAMS,
    editors::PROGRAMS,
    facts::PROGRAMS,
    feeders::PROGRAMS,
    files::PROGRAMS,
    filters::PROGRAMS,
    find::PROGRAMS,
    git::PROGRAMS,
    grep::PROGRAMS,
    interpreters::PROGRAMS,
    jq::PROGRAMS,
    just::PROGRAMS,
    ls::PROGRAMS,
    make::PROGRAMS,
    packages::PROGRAMS,
    patch::PROGRAMS,
    print::PROGRAMS,
    rsync::PROGRAMS,
    sed::PROGRAMS,
    sqlite::PROGRAMS,
    test::PROGRAMS,
    windows::PROGRAMS,
    wrappers::PROGRAMS,
    writers::PROGRAMS,
];
