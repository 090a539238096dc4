//! Dates and time spans, enough to tell whether a file is older than a cut-off.

use std::time::{SystemTime, UNIX_EPOCH};

use crate::effects::powershell::value::{Shape, Value};

const UNITS: [(&str, f64); 7] = [
    ("years", 31_556_952.0),
    ("months", 2_629_746.0),
    ("days", DAY),
    ("hours", 3600.0),
    ("minutes", 60.0),
    ("seconds", 1.0),
    ("milliseconds", 0.001),
];
const DAY: f64 = 86_400.0;

/// The seconds in a unit such as `days`.
pub fn unit(name: &str) -> Option<f64> {
    UNITS.iter().find(|(unit, _)| *unit == name).map(|(_, seconds)| *seconds)
}

pub fn at(time: SystemTime) -> Value {
    Value::Date(time.duration_since(UNIX_EPOCH).map_or(f64::NAN, |since| since.as_secs_f64()))
}

pub fn now() -> Value {
    at(SystemTime::now())
}

fn local(date: f64) -> Option<jiff::ZonedDateTime> {
    let time = jiff::Timestamp::from_second(date as i64).ok().filter(|_| !date.is_nan())?;
    Some(time.to_zoned_datetime(jiff::tz::TimeZone::system()))
}

pub fn midnight(date: f64) -> Value {
    let start = local(date).and_then(|time| time.start_of_day().ok());
    Value::Date(start.map_or(f64::NAN, |start| start.timestamp().as_second() as f64))
}

/// The time of day is left unknown: it may have changed by the time the call runs.
pub fn part(date: f64, name: &str) -> Value {
    Value::Number(local(date).map_or(f64::NAN, |time| match name {
        "year" => time.year().into(),
        "month" => time.month().into(),
        "day" => time.day().into(),
        _ => f64::NAN,
    }))
}

/// Converts a value, of which only ISO 8601 text is understood.
pub fn date(value: &Value) -> Value {
    if let Value::Date(_) = value {
        return value.clone();
    }
    let zoned = value
        .text()
        .parse::<jiff::civil::DateTime>()
        .and_then(|time| time.to_zoned_datetime(jiff::tz::TimeZone::system()));
    Value::Date(zoned.map_or(f64::NAN, |time| time.timestamp().as_second() as f64))
}

pub fn time_span(seconds: f64) -> Value {
    let totals = UNITS.iter().map(|(name, unit)| (format!("total{name}"), Value::Number(seconds / unit)));
    Value::table(Shape::Native("timespan"), totals.chain([("days".to_owned(), Value::Number((seconds / DAY).trunc()))]))
}
