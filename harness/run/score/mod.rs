//! How good a guard is: a [`Scorer`] follows each guard's run, and a [`Scorecard`] sets the runs side by side.

mod scorecard;
mod scorer;

pub use scorecard::Scorecard;
pub use scorer::Scorer;
