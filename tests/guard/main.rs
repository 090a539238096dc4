//! Call → effects → verdict, through the library and the commands that judge.
#![cfg(target_os = "linux")]

mod bash;
mod cases;
mod commands;
mod corpus;
mod differential;
mod fuzz;
mod limits;
mod policy;
mod shells;
mod world;
