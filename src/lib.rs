//! The engine behind `dsh-guard`: call → effects → verdict, and the state that goes with it.

pub mod atomic;
pub mod canonical;
pub mod cli;
pub mod composition;
pub mod confined;
pub mod digest;
mod home;
pub mod plugin;
pub mod proof;
pub mod quote;
pub mod receipt;
pub mod secrets;
pub mod serve;
pub mod session_log;
pub mod store;
pub mod text;

pub use home::Home;
