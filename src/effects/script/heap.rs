//! Objects and scopes, with a trail that lets a branch be undone and joined with the others.

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::value::{Count, Id, Item, Name, Shape, Value, cover};
use crate::effects::limits;
use crate::hole;

/// How far into objects a summary looks.
const SUMMARY_DEPTH: usize = 3;
/// Fields and positions that a summary keeps apart.
const SUMMARY_WIDTH: usize = 12;

pub(super) struct Object {
    pub shape: Shape,
    pub fields: IndexMap<Name, Value, FxBuildHasher>,
    /// A list's items, or what a function's frame has returned.
    pub items: Vec<Item>,
    /// The scope around it, or its class or base.
    pub parent: Option<Id>,
    /// It may have fields that are not listed.
    pub open: bool,
    /// Some key has a hole, so it may be any other.
    pub blurred: bool,
}

/// The fields that a branch has set, with their last values.
pub(super) type Changes = IndexMap<(Id, Name), Value, FxBuildHasher>;

struct Branch {
    /// Objects from here on were made inside the branch.
    floor: Id,
    trail: usize,
    /// It stands for any number of rounds of a loop.
    repeated: bool,
}

#[derive(Default)]
pub(super) struct Heap {
    objects: Vec<Object>,
    branches: Vec<Branch>,
    trail: Vec<(Id, Name, Option<Value>)>,
    /// The keys of dictionaries that are no text.
    pub keys: FxHashMap<(Id, Name), Value>,
}

impl std::ops::Index<Id> for Heap {
    type Output = Object;

    fn index(&self, id: Id) -> &Object {
        &self.objects[id]
    }
}

impl std::ops::IndexMut<Id> for Heap {
    fn index_mut(&mut self, id: Id) -> &mut Object {
        &mut self.objects[id]
    }
}

impl Heap {
    pub fn create(&mut self, shape: Shape, parent: Option<Id>) -> Id {
        let fields = IndexMap::default();
        self.objects.push(Object { shape, fields, items: Vec::new(), parent, open: false, blurred: false });
        self.objects.len() - 1
    }

    pub fn list(&mut self, items: Vec<Item>) -> Value {
        let id = self.create(Shape::List, None);
        self[id].items = items;
        Value::Object(id)
    }

    pub fn record<'a>(&mut self, fields: impl IntoIterator<Item = (&'a str, Value)>) -> Id {
        let id = self.create(Shape::Record, None);
        self[id].fields.extend(fields.into_iter().map(|(name, value)| (name.into(), value)));
        id
    }

    /// The object that `value` is, if it has this shape.
    pub fn shaped(&self, value: &Value, shape: Shape) -> Option<Id> {
        value.as_object().filter(|id| self[*id].shape == shape)
    }

    /// `id` and its parents.
    pub fn chain(&self, id: Id) -> impl Iterator<Item = Id> {
        std::iter::successors(Some(id), |id| self[*id].parent)
    }

    /// The nearest field `name` in `id` or its parents, and who has it.
    pub fn find(&self, id: Id, name: &str) -> Option<(Id, &Value)> {
        self.chain(id).find_map(|id| Some((id, self[id].fields.get(name)?)))
    }

    pub fn set(&mut self, id: Id, name: Name, value: Value) {
        let old = self[id].fields.insert(name.clone(), value);
        if self.certainty(id) != Count::One {
            self.trail.push((id, name, old));
        }
    }

    /// How often a change that is made now happens, seen from the object `id`.
    pub fn certainty(&self, id: Id) -> Count {
        let younger = self.branches.iter().rev().take_while(|branch| branch.floor > id);
        younger.map(|branch| if branch.repeated { Count::Many } else { Count::Optional }).max().unwrap_or(Count::One)
    }

    pub fn push(&mut self, id: Id, item: Item) {
        let count = item.count.max(self.certainty(id));
        self[id].items.push(Item { count, ..item });
    }

    /// Replaces a list's items. In a branch the old ones may still be there.
    pub fn replace_items(&mut self, id: Id, items: Vec<Item>) {
        if self.certainty(id) == Count::One {
            self[id].items = items;
            return;
        }
        let mut new = items.into_iter().peekable();
        for old in &mut self[id].items {
            if new.next_if(|item| item.value.is_same(&old.value)).is_none() {
                old.count = old.count.max(Count::Optional);
            }
        }
        new.for_each(|item| self.push(id, item));
    }

    pub fn is_in_branch(&self) -> bool {
        !self.branches.is_empty()
    }

    pub fn begin_branch(&mut self, repeated: bool) {
        self.branches.push(Branch { floor: self.objects.len(), trail: self.trail.len(), repeated });
    }

    /// Undoes what the branch did to fields, and returns it.
    pub fn end_branch(&mut self) -> Changes {
        let start = self.branches.pop().map_or(0, |branch| branch.trail);
        let mut changes = Changes::default();
        for (id, name, old) in self.trail.split_off(start).into_iter().rev() {
            let new = match old {
                Some(old) => self[id].fields.insert(name.clone(), old),
                None => self[id].fields.shift_remove(&name),
            };
            changes.entry((id, name)).or_insert(new.unwrap_or(Value::Nil));
        }
        changes.reverse();
        changes
    }

    /// Goes on from the end of any one of `ways`.
    pub fn merge(&mut self, ways: &[Changes]) {
        for (index, way) in ways.iter().enumerate() {
            for place in way.keys().filter(|place| !ways[..index].iter().any(|way| way.contains_key(*place))) {
                let object = &self[place.0];
                // A variable that one way does not set cannot be used on that way.
                let absent = matches!(object.shape, Shape::Record | Shape::Dict).then_some(&Value::Nil);
                let old = object.fields.get(&place.1).or(absent);
                let values: Vec<Value> = ways.iter().filter_map(|way| way.get(place).or(old)).cloned().collect();
                let value = self.join(&values);
                self.set(place.0, place.1.clone(), value);
            }
        }
    }

    /// A value that is any one of `values`.
    pub fn join(&mut self, values: &[Value]) -> Value {
        self.join_within(values, SUMMARY_DEPTH)
    }

    fn join_within(&mut self, values: &[Value], depth: usize) -> Value {
        let mut distinct: Vec<Value> = Vec::new();
        for value in values.iter().flat_map(Value::alternatives) {
            if !distinct.iter().any(|seen| seen.is_same(value)) {
                distinct.push(value.clone());
            }
            if distinct.len() > limits::ALTERNATIVES {
                return self.summary_within(values, depth);
            }
        }
        if distinct.len() > 1 { Value::OneOf(distinct.into()) } else { distinct.pop().unwrap_or(Value::Nil) }
    }

    /// One value that stands for each of `values`, with holes where they differ.
    pub fn summary(&mut self, values: &[Value]) -> Value {
        self.summary_within(values, SUMMARY_DEPTH)
    }

    fn summary_within(&mut self, values: &[Value], depth: usize) -> Value {
        let (nils, all): (Vec<&Value>, Vec<&Value>) =
            values.iter().flat_map(Value::alternatives).partition(|v| v.is_nil());
        let Some(first) = all.first() else { return Value::Nil };
        let summary = if all.iter().all(|value| value.is_same(first)) {
            (*first).clone()
        } else if all.iter().all(|value| matches!(value, Value::Text(_))) {
            cover(&all.iter().map(|value| value.as_str()).collect::<Vec<_>>()).into()
        } else if all.iter().all(|value| matches!(value, Value::Number(_) | Value::Noise(_))) {
            Value::SOME_NUMBER
        } else {
            let ids: Option<Vec<Id>> = all.iter().map(|value| value.as_object()).collect();
            ids.filter(|_| depth > 0).and_then(|ids| self.summary_of_objects(&ids, depth - 1)).unwrap_or(Value::Unknown)
        };
        if nils.is_empty() { summary } else { Value::OneOf([summary, Value::Nil].into()) }
    }

    fn summary_of_objects(&mut self, ids: &[Id], depth: usize) -> Option<Value> {
        let Object { shape, parent, open, .. } = self[ids[0]];
        if !ids.iter().all(|id| self[*id].shape == shape && self[*id].parent == parent) || shape == Shape::Generator {
            return None;
        }
        let summary = self.create(shape, parent);
        let names: Vec<Name> = self[ids[0]].fields.keys().take(SUMMARY_WIDTH).cloned().collect();
        self[summary].open = open || ids.iter().any(|id| !self[*id].fields.keys().eq(&names));
        for name in names.into_iter().filter(|name| hole::is_known(name)) {
            let field = |id: &Id| self[*id].fields.get(&name).cloned().unwrap_or(Value::Nil);
            let value = self.join_within(&ids.iter().map(field).collect::<Vec<_>>(), depth);
            self[summary].fields.insert(name, value);
        }
        let length = self[ids[0]].items.len();
        let is_tuple = |id: &Id| self[*id].items.len() == length && self[*id].items.iter().all(Item::is_certain);
        if length <= SUMMARY_WIDTH && ids.iter().all(is_tuple) {
            for index in 0..length {
                let values: Vec<Value> = ids.iter().map(|id| self[*id].items[index].value.clone()).collect();
                let value = self.join_within(&values, depth);
                self[summary].items.push(value.into());
            }
        } else {
            let items = ids.iter().flat_map(|id| &self[*id].items).map(|item| item.value.clone());
            let values: Vec<Value> = items.take(limits::ENTRIES + 1).collect();
            let value = if values.len() > limits::ENTRIES { Value::Unknown } else { self.join_within(&values, depth) };
            self[summary].items.push(Item::many(value));
        }
        Some(Value::Object(summary))
    }
}
