//! One line of the Markdown table.

use std::cell::Cell;
use std::fmt;
use std::time::Duration;

pub const HEADER: &str = "| Row | What | Measured | Beside | Ratio | Target |\n|---|---|---|---|---|---|";

thread_local! {
    /// The name of the row, until its first line has shown it.
    static ROW: Cell<Option<&'static str>> = const { Cell::new(None) };
}

pub fn begin_row(name: &'static str) {
    ROW.set(Some(name));
}

#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Quantity {
    Seconds(f64),
    Bytes(f64),
    PerSecond(f64),
}

impl Quantity {
    fn value(self) -> f64 {
        let (Self::Seconds(value) | Self::Bytes(value) | Self::PerSecond(value)) = self;
        value
    }
}

impl From<Duration> for Quantity {
    fn from(time: Duration) -> Self {
        Self::Seconds(time.as_secs_f64())
    }
}

impl fmt::Display for Quantity {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Self::Seconds(seconds) if seconds.abs() < 1e-3 => write!(out, "{} µs", rounded(seconds * 1e6)),
            Self::Seconds(seconds) if seconds.abs() < 1.0 => write!(out, "{} ms", rounded(seconds * 1e3)),
            Self::Seconds(seconds) => write!(out, "{} s", rounded(seconds)),
            Self::Bytes(bytes) => write!(out, "{} MB", rounded(bytes / 1e6)),
            Self::PerSecond(rate) => write!(out, "{:.0},000 a second", rate / 1e3),
        }
    }
}

fn rounded(value: f64) -> String {
    if value.abs() < 9.95 { format!("{value:.1}").trim_end_matches(".0").to_owned() } else { format!("{value:.0}") }
}

fn times(ratio: f64) -> String {
    if ratio > 0.0 && ratio < 0.95 { format!("1/{}", rounded(ratio.recip())) } else { format!("{}×", rounded(ratio)) }
}

/// A measurement, with its peer and its target if it has them.
#[must_use]
pub struct Figure {
    what: String,
    measured: Quantity,
    peer: Option<(String, Quantity)>,
    /// Each in words, and whether it is met.
    targets: Vec<(String, bool)>,
}

impl Figure {
    pub fn new(what: impl Into<String>, measured: impl Into<Quantity>) -> Self {
        Self { what: what.into(), measured: measured.into(), peer: None, targets: Vec::new() }
    }

    pub fn beside(self, peer: impl Into<String>, measured: impl Into<Quantity>) -> Self {
        Self { peer: Some((peer.into(), measured.into())), ..self }
    }

    /// For an input ten times the size of the one that gave `small`.
    pub fn grown_from(self, small: impl Into<Quantity>) -> Self {
        self.beside("a tenth of the input", small).ratio_at_most(10.0)
    }

    pub fn at_most(mut self, limit: impl Into<Quantity>) -> Self {
        let limit = limit.into();
        self.targets.push((format!("≤ {limit}"), self.measured <= limit));
        self
    }

    pub fn at_least(mut self, limit: Quantity) -> Self {
        self.targets.push((format!("≥ {limit}"), self.measured >= limit));
        self
    }

    pub fn ratio_at_most(mut self, limit: f64) -> Self {
        self.targets.push((format!("≤ {}", times(limit)), self.ratio().is_some_and(|ratio| ratio <= limit)));
        self
    }

    fn ratio(&self) -> Option<f64> {
        self.peer.as_ref().map(|(_, peer)| self.measured.value() / peer.value())
    }

    pub fn print(self) {
        let row = ROW.take().map(|name| format!("`{name}`")).unwrap_or_default();
        let peer = self.peer.as_ref().map(|(name, measured)| format!("{name}: {measured}")).unwrap_or_default();
        let ratio = self.ratio().map(times).unwrap_or_default();
        let judged =
            |(target, is_met): &(String, bool)| format!("{target}{}", if *is_met { "" } else { " **missed**" });
        let targets = Vec::from_iter(self.targets.iter().map(judged)).join(", ");
        println!("| {row} | {} | {} | {peer} | {ratio} | {targets} |", self.what, self.measured);
    }
}
