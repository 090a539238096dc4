//! Turn receipts against their logs, and against what a step expects of them.

use serde_json::{Map, Value};

use super::Mismatch;
use crate::evidence::Observation;

/// Each receipt must follow from its log. With `wanted`, there must be just those, in order.
pub fn check<'a>(seen: impl Iterator<Item = &'a Observation>, wanted: Option<&[Map<String, Value>]>) -> Vec<Mismatch> {
    let (mut receipts, mut mismatches) = (Vec::new(), Vec::new());
    for observation in seen {
        if let Observation::Receipt { fault, receipt } = observation {
            mismatches.extend(fault.iter().map(|fault| Mismatch::new("each receipt to follow from its log", fault)));
            receipts.push(receipt);
        }
    }
    match wanted {
        Some(wanted) if wanted.len() != receipts.len() => {
            mismatches.push(Mismatch::new(format!("{} receipts", wanted.len()), receipts.len().to_string()));
        }
        Some(wanted) => {
            for (fields, receipt) in wanted.iter().zip(receipts).filter(|(fields, receipt)| !has(receipt, fields)) {
                let expected = format!("a receipt like {}", Value::from(fields.clone()));
                mismatches.push(Mismatch::new(expected, receipt.to_string()));
            }
        }
        None => {}
    }
    mismatches
}

fn has(value: &Value, fields: &Map<String, Value>) -> bool {
    fields.iter().all(|(key, wanted)| match wanted {
        Value::Object(inner) => has(&value[key], inner),
        _ => value[key] == *wanted,
    })
}
