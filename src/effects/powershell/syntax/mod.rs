//! A PowerShell parser. It never goes back over more than one word, so its time is linear.
//!
//! It accepts what PowerShell 7 accepts, and a little more: text that PowerShell rejects does not run at all.

mod commands;
mod cursor;
mod declarations;
#[cfg(test)]
mod differential;
mod expressions;
mod statements;
mod strings;
mod tree;

use std::rc::Rc;

use cursor::Parser;
pub use expressions::number;
pub use tree::*;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Error {
    Syntax,
    TooDeep,
}

type Parsed<T> = Result<T, Error>;

pub fn parse(source: &str) -> Parsed<Rc<Block>> {
    Parser::new(source).script()
}
