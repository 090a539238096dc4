//! The methods of lists and hashtables.

use super::Arguments;
use crate::effects::Truth;
use crate::effects::powershell::operators::equal;
use crate::effects::powershell::shell::{Flow, Shell};
use crate::effects::powershell::syntax::Binary;
use crate::effects::powershell::value::{List, Shape, Table, Value};

impl Shell<'_, '_> {
    /// In a branch that may not run, what is added or removed may or may not be there afterwards.
    fn certainty(&self) -> Truth {
        if self.open_branches() == 0 { Truth::Yes } else { Truth::Maybe }
    }

    pub(super) fn list_method(
        &mut self,
        owner: &Value,
        list: &List,
        name: &str,
        arguments: Arguments<'_>,
    ) -> Flow<Option<Value>> {
        let (certain, argument) = (self.certainty(), arguments.value(0));
        let mut items = list.0.borrow().clone();
        let mut result = Value::Nothing;
        match name {
            "add" | "enqueue" => items.extend(argument.provided(certain)),
            "push" => items.splice(..0, argument.provided(certain)).for_each(drop),
            "insert" => items.extend(arguments.value(1).provided(Truth::Maybe)),
            "addrange" | "unionwith" => {
                items.extend(argument.items().into_iter().filter_map(|item| item.provided(certain)))
            }
            "dequeue" | "pop" if items.first().is_some_and(Value::is_single) && certain == Truth::Yes => {
                result = items.remove(0)
            }
            "dequeue" | "pop" | "peek" => return Ok(Some(Value::either(items))),
            "remove" | "clear" | "removeat" | "removeall" | "removerange" => {
                let goes = |item: &Value| match name {
                    "remove" => equal(item, &argument, true),
                    "clear" => Truth::Yes,
                    _ => Truth::Maybe,
                };
                items = items.iter().filter_map(|item| item.clone().provided(!(goes(item) & certain))).collect();
            }
            "reverse" => items.reverse(),
            "sort" => items.sort_by_cached_key(|item| item.text().to_lowercase()),
            "contains" => return self.operate(Binary::Contains.into(), owner, &argument).map(Some),
            "toarray" | "clone" | "getenumerator" => return Ok(Some(items.into_iter().collect())),
            "indexof" => return Ok(Some(Value::SOME_NUMBER)),
            _ => return Ok(None),
        }
        list.0.replace(items);
        Ok(Some(result))
    }

    pub(super) fn table_method(
        &mut self,
        owner: &Value,
        table: &Table,
        name: &str,
        arguments: Arguments<'_>,
    ) -> Option<Value> {
        let key = arguments.text(0);
        match name {
            "add" | "set_item" | "tryadd" => self.store(owner, &arguments.value(0), &arguments.value(1)),
            "remove" if self.certainty() == Truth::Yes => table.remove(&key),
            "remove" | "clear" => {}
            "containskey" | "contains" => {
                let is_settled =
                    crate::hole::is_known(&key) && table.absent().is_null() && self.certainty() == Truth::Yes;
                return Some(Truth::from(Some(table.get(&key).is_some()).filter(|_| is_settled)).into());
            }
            "get_item" => return Some(table.get(&key).unwrap_or_else(|| table.absent())),
            "clone" => return Some(Value::table(Shape::Hash, table.entries())),
            "getenumerator" => {
                let pair = |(key, value)| {
                    let key = Value::Text(key);
                    Value::table(Shape::Object, [("Key", key.clone()), ("Name", key), ("Value", value)])
                };
                return Some(table.entries().into_iter().map(pair).collect());
            }
            _ => return None,
        }
        Some(Value::Nothing)
    }

    /// `.ForEach()` and `.Where()`, which every value has.
    pub(super) fn query(&mut self, owner: &Value, name: &str, arguments: Arguments<'_>) -> Flow<Value> {
        let (operation, mut output) = (arguments.value(0), Vec::new());
        let items = if owner.is_null() { Vec::new() } else { owner.items() };
        self.for_each(&items, &mut output, |shell, item, output| {
            match &operation {
                Value::Text(member) => output.push(shell.member(item, &member.to_lowercase(), &arguments.0[1..])?),
                Value::Type(kind) => output.push(shell.cast(kind, item)?),
                block if name == "foreach" => output.extend(shell.apply(block, item)?.items()),
                block => {
                    let passes = shell.apply(block, item)?.truth();
                    // A mode such as `First` or `Until` picks among them in its own way.
                    let passes = if arguments.0.len() > 1 && (passes.is_possible() || !arguments.mentions(1, "st")) {
                        Truth::Maybe
                    } else {
                        passes
                    };
                    output.extend(item.clone().provided(passes));
                }
            }
            Ok(true)
        })?;
        Ok(output.into_iter().collect())
    }
}
