//! Lists, which also stand for tuples and sets.

use std::cmp::Ordering;

use rustc_hash::FxHashSet;

use super::{DONE, Primitive, UNKNOWN, primitive};
use crate::effects::script::interpreter::{Flow, Interpreter};
use crate::effects::script::tree::Operator;
use crate::effects::script::value::{Count, Item, Shape, Value};
use crate::hole;

/// The longest range whose numbers are followed one by one.
const RANGE: f64 = 512.0;

pub(super) const ALL: &[Primitive] = &[
    primitive("list", "v", |it, given| it.items(&given[0]).and_then(|items| it.make_list(items))),
    primitive("some", "_", |it, given| it.make_list(vec![Item::many(given[0].clone())])),
    primitive("any_item", "_", |it, given| it.items(&given[0]).map(|items| it.any_of(&items))),
    primitive("length", "v", length),
    primitive("push", "v", |it, given| {
        if let Some(id) = it.heap.shaped(&given[0], Shape::List) {
            given[1..].iter().for_each(|value| it.heap.push(id, value.clone().into()));
        }
        Some(given[0].clone())
    }),
    primitive("take", "vv", take),
    primitive("splice", "vvv_", splice),
    primitive("slice", "vvvv", slice),
    primitive("contains", "__", |it, given| it.binary(Operator::In, &given[1], &given[0])),
    primitive("join", "vt", |it, given| it.items(&given[0]).and_then(|items| it.join_items(&items, given[1].as_str()))),
    primitive("sorted", "vv", sorted),
    primitive("unique", "v", unique),
    primitive("range", "vvv", range),
];

fn length(it: &mut Interpreter<'_, '_>, given: &[Value]) -> Flow {
    it.drain(&given[0]);
    let length = match &given[0] {
        Value::Text(text) => {
            it.spend_on_bytes(text.len())?;
            hole::known(text).map(|text| text.chars().count())
        }
        Value::Object(id) => {
            it.spend_on_items(it.heap[*id].items.len() / 16)?;
            let object = &it.heap[*id];
            match object.shape {
                Shape::List => object.items.iter().all(Item::is_certain).then_some(object.items.len()),
                Shape::Dict => (!object.open && !object.blurred).then_some(object.fields.len()),
                _ => None,
            }
        }
        _ => None,
    };
    Some(length.map_or(Value::SOME_NUMBER, Value::from))
}

/// Removes the item at a position, and gives it.
pub(super) fn take(it: &mut Interpreter<'_, '_>, given: &[Value]) -> Flow {
    let item = it.index(&given[0], &given[1])?;
    let end = given[1].as_integer().map(|at| at.saturating_add(1));
    let end = end.map_or(Value::Unknown, |end| if end == 0 { Value::Nil } else { Value::Number(end as f64) });
    splice(it, &[given[0].clone(), given[1].clone(), end, Value::Nil])?;
    Some(item)
}

/// A bound of a slice: `Some(None)` if there is none, and `None` if it is not known.
fn bound(value: &Value) -> Option<Option<i64>> {
    if value.is_nil() { Some(None) } else { value.as_integer().map(Some) }
}

fn optional(items: Vec<Item>) -> Vec<Item> {
    items.into_iter().map(|item| Item { count: item.count.max(Count::Optional), ..item }).collect()
}

/// Replaces the items from a start to an end with those of another list.
fn splice(it: &mut Interpreter<'_, '_>, given: &[Value]) -> Flow {
    let Some(id) = it.heap.shaped(&given[0], Shape::List) else { return UNKNOWN };
    let (old, new) = (it.items(&given[0])?, it.items(&given[3])?);
    let items = match (bound(&given[1]), bound(&given[2])) {
        (Some(None), Some(None)) => new,
        (Some(Some(0)), Some(Some(0))) => [new, old].concat(),
        (Some(start), Some(end)) if old.iter().all(Item::is_certain) => {
            let after = end.map_or_else(Vec::new, |end| it.slice_items(&old, Some(end), None));
            [it.slice_items(&old, None, start.or(Some(0))), new, after].concat()
        }
        _ => [optional(old), new].concat(),
    };
    it.heap.replace_items(id, items);
    DONE
}

fn slice(it: &mut Interpreter<'_, '_>, given: &[Value]) -> Flow {
    let bounds = bound(&given[1]).zip(bound(&given[2]));
    let step = bound(&given[3]).map(|step| step.unwrap_or(1));
    let is_reversal = step == Some(-1) && bounds == Some((None, None));
    match (&given[0], bounds.filter(|_| step == Some(1))) {
        (Value::Text(text), _) if is_reversal => it.make_text(text.chars().rev().collect()),
        (Value::Text(text), Some((start, end))) => it.slice_text(text, start, end),
        (Value::Text(text), None) if !text.contains(['/', '\\', hole::ANY]) => Some(hole::UNKNOWN_NAME.into()),
        (Value::Noise(_) | Value::Nil, _) => Some(given[0].clone()),
        (Value::Object(_), bounds) => {
            let items = it.items(&given[0])?;
            let items = match bounds {
                Some((start, end)) => it.slice_items(&items, start, end),
                None if is_reversal => items.into_iter().rev().collect(),
                None => optional(items),
            };
            it.make_list(items)
        }
        _ => UNKNOWN,
    }
}

/// The items of a list in the order of a second list of keys. In an unknown order, any may stand anywhere.
fn sorted(it: &mut Interpreter<'_, '_>, given: &[Value]) -> Flow {
    let (items, keys) = (it.items(&given[0])?, it.items(&given[1])?);
    let is_text = |key: &Item| !matches!(key.value, Value::Number(_));
    let is_ordered = |key: &Item| is_text(key) == is_text(&keys[0]) && it.compare(&key.value, &key.value).is_some();
    if items.len() > 1 && (keys.len() != items.len() || !keys.iter().all(is_ordered)) {
        return it.make_list(optional(items));
    }
    let mut order: Vec<usize> = (0..items.len()).collect();
    order.sort_by(|a, b| it.compare(&keys[*a].value, &keys[*b].value).unwrap_or(Ordering::Equal));
    it.make_list(order.into_iter().map(|index| items[index].clone()).collect())
}

fn unique(it: &mut Interpreter<'_, '_>, given: &[Value]) -> Flow {
    let (mut items, mut seen) = (it.items(&given[0])?, FxHashSet::default());
    items.retain(|item| match &item.value {
        Value::Text(text) if item.is_certain() && hole::is_known(text) => seen.insert(text.clone()),
        _ => true,
    });
    it.make_list(items)
}

fn range(it: &mut Interpreter<'_, '_>, given: &[Value]) -> Flow {
    let [start, end, step] = [0, 1, 2].map(|index| it.number(&given[index]));
    let count = ((end - start) / step).ceil();
    if count.is_nan() || count > RANGE {
        return it.make_list(vec![Item::many(Value::SOME_NUMBER)]);
    }
    it.list_of((0..count as usize).map(|index| Value::Number(start + step * index as f64)))
}
