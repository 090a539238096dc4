//! Filtering, shaping and counting the objects in a pipeline.

use std::cmp::Ordering;

use super::{Cmdlet, INPUT, on_input};
use crate::effects::Truth;
use crate::effects::powershell::binding::Bound;
use crate::effects::powershell::calls::Request;
use crate::effects::powershell::operators::{equal, order};
use crate::effects::powershell::shell::{Flow, Output, Shell};
use crate::effects::powershell::syntax::Operator;
use crate::effects::powershell::value::{self, Shape, Value};
use crate::hole;

const COMPARISONS: &str = "eq|ieq ceq ne|ine cne gt|igt cgt ge|ige cge lt|ilt clt le|ile cle like|ilike clike \
    notlike|inotlike cnotlike match|imatch cmatch notmatch|inotmatch cnotmatch contains|icontains ccontains \
    notcontains|inotcontains cnotcontains in|iin cin notin|inotin cnotin is isnot not";
const SELECT: &str = "property=0 excludeproperty= expandproperty= unique first= last= skip= skiplast= index= ...";

pub const CMDLETS: &[Cmdlet] = &[
    on_input("where-object", &[INPUT, "property|filterscript=0 value=1", COMPARISONS, "..."], filter),
    on_input(
        "foreach-object",
        &[INPUT, "process|membername=0 begin= end= parallel= argumentlist|args= throttlelimit= ..."],
        each,
    ),
    on_input("select-object", &[INPUT, SELECT], select),
    on_input("sort-object", &[INPUT, "property=0 descending unique top= bottom= ..."], sort),
    on_input("get-unique", &[INPUT, "..."], |_, _, input, output| {
        output.extend(distinct(input.unwrap_or_default()));
        Ok(())
    }),
    on_input("group-object", &[INPUT, "property=0 ..."], group),
    on_input("measure-object", &[INPUT, "property=0 ..."], measure),
    on_input(
        "compare-object",
        &["referenceobject=0 differenceobject=1 property= includeequal excludedifferent passthru ..."],
        compare,
    ),
    on_input(
        "add-member",
        &[INPUT, "membertype=0 name|notepropertyname=1 value|notepropertyvalue=2 passthru ..."],
        |shell, bound, input, output| {
            for item in input.unwrap_or_default() {
                shell.store(item, &bound.value("name"), &bound.value("value"));
                output.extend(bound.on("passthru").then(|| item.clone()));
            }
            Ok(())
        },
    ),
    on_input("get-random get-securerandom", &[INPUT, "maximum=0 ..."], |shell, bound, input, output| {
        match input.or(bound.get("maximum").filter(|value| matches!(value, Value::List(_))).map(std::slice::from_ref)) {
            Some(input) => output.extend(input.iter().flat_map(Value::items).map(Value::optional)),
            None if bound.has("maximum") => output.push(Value::SOME_NUMBER),
            None => output.push(Value::Number(Value::from(shell.machine.fresh_name()).number())),
        }
        Ok(())
    }),
];

/// What a property's name, a script block or `@{ Expression = … }` gives for `item`.
fn key(shell: &mut Shell<'_, '_>, property: &Value, item: &Value) -> Flow<Value> {
    let property = if let Value::Table(_) = property { setting(property, "expression") } else { property.clone() };
    match property {
        Value::Null | Value::Nothing => Ok(item.clone()),
        Value::Block(_) => shell.apply(&property, item),
        name => Ok(shell.property(item, &name.text().to_lowercase())),
    }
}

/// An entry of a calculated property, whose keys may be abbreviated.
fn setting(property: &Value, name: &str) -> Value {
    let Value::Table(table) = property else { return Value::Null };
    let found = table.entries().into_iter().find(|(key, _)| name.starts_with(&key.to_lowercase()));
    found.map(|(_, value)| value).unwrap_or_default()
}

fn filter(shell: &mut Shell<'_, '_>, bound: &Bound, input: Option<&[Value]>, output: &mut Output) -> Flow {
    let operator = bound.named.iter().find_map(|(name, _)| Operator::named(name));
    for item in input.unwrap_or_default() {
        if !shell.machine.has_time() {
            output.push(item.clone().optional());
            continue;
        }
        let value = key(shell, &bound.value("property"), &item.present())?;
        let passes = match operator {
            Some(operator) => shell.operate(operator, &value, &bound.value("value"))?.truth(),
            None if bound.on("not") => !value.truth(),
            None => value.truth(),
        };
        output.extend(narrowed(shell, bound, item, operator)?.provided(passes));
    }
    Ok(())
}

/// An item that may be a file or a folder is one of them after a test that only that one passes.
fn narrowed(shell: &mut Shell<'_, '_>, bound: &Bound, item: &Value, operator: Option<Operator>) -> Flow<Value> {
    let Value::Item(either) = item.present() else { return Ok(item.clone()) };
    if either.is_folder != Truth::Maybe {
        return Ok(item.clone());
    }
    let value = key(shell, &bound.value("property"), &Value::item(either.path.clone(), Truth::Yes))?;
    let value =
        operator.map_or(Ok(value.clone()), |operator| shell.operate(operator, &value, &bound.value("value")))?;
    let folder_passes = if bound.on("not") { !value.truth() } else { value.truth() };
    Ok(if folder_passes.is_possible() { item.clone() } else { Value::item(either.path.clone(), Truth::No).optional() })
}

fn each(shell: &mut Shell<'_, '_>, bound: &Bound, input: Option<&[Value]>, output: &mut Output) -> Flow {
    let input = input.unwrap_or(&[Value::Null]);
    let mut blocks = [bound.value("parallel").items(), bound.value("process").items(), bound.rest.clone()].concat();
    if let Some(Value::Text(name)) = blocks.first() {
        let (name, arguments) =
            (name.to_lowercase(), [bound.value("argumentlist").items(), bound.rest.clone()].concat());
        return shell.for_each(input, output, |shell, item, output| {
            output.extend(shell.member(item, &name, &arguments)?.items());
            Ok(true)
        });
    }
    let begin = bound.get("begin").cloned().or_else(|| (blocks.len() > 1).then(|| blocks.remove(0)));
    let end = bound.get("end").cloned().or_else(|| if blocks.len() > 1 { blocks.pop() } else { None });
    let request = Request { dotted: true, ..Request::default() };
    let run = |shell: &mut Shell<'_, '_>, block: &Value, output: &mut Output| match block.is_null() {
        true => Ok(()),
        false => shell.invoke(block, request, output),
    };
    begin.iter().try_for_each(|block| run(shell, block, output))?;
    shell.for_each(input, output, |shell, item, output| {
        let mut process = |shell: &mut Shell<'_, '_>| {
            shell.with_current(item, |shell| blocks.iter().try_for_each(|block| run(shell, block, output)))
        };
        if bound.has("parallel") { shell.isolated(process) } else { process(shell) }.map(|()| true)
    })?;
    end.iter().try_for_each(|block| run(shell, block, output))
}

fn distinct(items: &[Value]) -> Vec<Value> {
    let mut seen = std::collections::BTreeSet::new();
    let is_new = |item: &&Value| {
        matches!(item, Value::Table(_)) || hole::known(&item.text()).is_none_or(|text| seen.insert(text.to_owned()))
    };
    items.iter().filter(is_new).cloned().collect()
}

fn select(shell: &mut Shell<'_, '_>, bound: &Bound, input: Option<&[Value]>, output: &mut Output) -> Flow {
    let mut items = input.unwrap_or_default().to_vec();
    let counts = ["skip", "skiplast", "first", "last"].map(|name| bound.get(name).map(Value::integer));
    if counts.contains(&Some(None))
        || !items.iter().all(Value::is_single) && (bound.has("index") || counts != [None; 4])
    {
        items = items.into_iter().map(Value::optional).collect();
    } else if let Some(indexes) = bound.get("index") {
        items = indexes.items().iter().filter_map(|index| items.get(index.integer()? as usize).cloned()).collect();
    } else {
        let [skip, skip_last, first, last] = counts.map(|count| count.flatten().map(|count| count as usize));
        // With `-Last` alone, `-Skip` counts from the end.
        let (skip, skip_last) = if last.is_some() && first.is_none() { (None, skip) } else { (skip, skip_last) };
        let (start, end) = (skip.unwrap_or(0), items.len().saturating_sub(skip_last.unwrap_or(0)));
        let is_wanted =
            |at: usize| first.or(last).is_none() || at - start < first.unwrap_or(0) || end - at <= last.unwrap_or(0);
        items = (start..end).filter(|at| is_wanted(*at)).map(|at| items[at].clone()).collect();
    }
    let mut shaped = Vec::new();
    shell.for_each(&items, &mut shaped, |shell, item, output| {
        let properties = bound.value("property").items();
        if let Some(property) = bound.get("expandproperty") {
            output.extend(key(shell, property, item)?.items());
        } else if properties.is_empty()
            || properties.iter().any(|property| property.text().contains('*') && matches!(property, Value::Text(_)))
        {
            output.push(item.clone());
        } else {
            let mut entries = Vec::new();
            for property in &properties {
                let name =
                    [setting(property, "name"), setting(property, "label")].into_iter().find(|name| !name.is_null());
                entries.push((name.as_ref().unwrap_or(property).text(), key(shell, property, item)?));
            }
            output.push(Value::table(Shape::Object, entries));
        }
        Ok(true)
    })?;
    output.extend(if bound.on("unique") { distinct(&shaped) } else { shaped });
    Ok(())
}

fn sort(shell: &mut Shell<'_, '_>, bound: &Bound, input: Option<&[Value]>, output: &mut Output) -> Flow {
    let input = input.unwrap_or_default();
    let properties = bound.get("property").map_or(vec![Value::Null], Value::items);
    let mut keyed = Vec::new();
    for item in input.iter().take_while(|_| input.len() < crate::effects::limits::ENTRIES / 10) {
        let keys = properties.iter().map(|property| key(shell, property, item)).collect::<Flow<Vec<_>>>()?;
        keyed.push((keys, item.clone()));
    }
    // The order is known only if the keys are all numbers, or all text.
    let is_number = |key: &Value| matches!(key, Value::Number(n) | Value::Date(n) if !n.is_nan());
    let is_text = |key: &Value| matches!(key, Value::Text(_) | Value::Item(_)) && hole::is_known(&key.text());
    let is_uniform = |at: usize| {
        keyed.iter().all(|(keys, _)| is_number(&keys[at])) || keyed.iter().all(|(keys, _)| is_text(&keys[at]))
    };
    if keyed.len() < input.len() || input.len() > 1 && !(0..properties.len()).all(is_uniform) {
        output.extend(input.iter().cloned().map(Value::optional));
        return Ok(());
    }
    let compare = |a: &[Value], b: &[Value]| {
        let by = |(at, property): (usize, &Value)| {
            let order = if is_number(&a[at]) {
                a[at].number().total_cmp(&b[at].number())
            } else {
                order(&a[at], &b[at], false).unwrap_or(Ordering::Equal)
            };
            let descending = Some(setting(property, "descending")).filter(|own| !own.is_null());
            if descending.map_or(bound.on("descending"), |own| own.truth() == Truth::Yes) {
                order.reverse()
            } else {
                order
            }
        };
        properties.iter().enumerate().map(by).find(|order| order.is_ne()).unwrap_or(Ordering::Equal)
    };
    keyed.sort_by(|a, b| compare(&a.0, &b.0));
    if bound.on("unique") {
        keyed.dedup_by(|a, b| compare(&a.0, &b.0).is_eq());
    }
    let count = |name| bound.get(name).and_then(Value::integer).map_or(keyed.len(), |count| count as usize);
    let (skipped, taken) = (keyed.len().saturating_sub(count("bottom")), count("top"));
    output.extend(keyed.into_iter().map(|(_, item)| item).skip(skipped).take(taken));
    Ok(())
}

fn group(shell: &mut Shell<'_, '_>, bound: &Bound, input: Option<&[Value]>, output: &mut Output) -> Flow {
    let mut groups = std::collections::BTreeMap::<String, (String, Vec<Value>)>::new();
    for item in input.unwrap_or_default() {
        let properties = bound.get("property").map_or(vec![Value::Null], Value::items);
        let keys = properties.iter().map(|property| key(shell, property, &item.present())).collect::<Flow<Value>>()?;
        let name = keys.joined(", ");
        let member = if hole::is_known(&name) { item.clone() } else { item.clone().optional() };
        groups.entry(name.to_lowercase()).or_insert((name, Vec::new())).1.push(member);
    }
    output.extend(groups.into_values().map(|(name, members)| {
        Value::table(
            Shape::Object,
            [("Name", name.into()), ("Count", value::count(&members)), ("Group", members.into_iter().collect())],
        )
    }));
    Ok(())
}

fn measure(shell: &mut Shell<'_, '_>, bound: &Bound, input: Option<&[Value]>, output: &mut Output) -> Flow {
    let (input, property) = (input.unwrap_or_default(), bound.value("property"));
    let (mut values, is_exact) = (Vec::new(), input.iter().all(Value::is_single));
    for item in input {
        // A folder has no size to measure.
        let is_sizeless = property.text().eq_ignore_ascii_case("length")
            && matches!(item, Value::Item(item) if item.is_folder == Truth::Yes);
        values.extend(Some(key(shell, &property, item)?).filter(|value| !value.is_null() && !is_sizeless));
    }
    let count = if is_exact { values.len() as f64 } else { f64::NAN };
    let sum = if is_exact { values.iter().map(Value::number).sum() } else { f64::NAN };
    let extreme = |pick: fn(f64, f64) -> f64| values.iter().map(Value::number).reduce(pick).filter(|_| !sum.is_nan());
    let extremes = [("minimum", extreme(f64::min)), ("maximum", extreme(f64::max))];
    let figures = [("count", count), ("sum", sum), ("average", sum / count)].into_iter();
    let figures = figures.chain(extremes.into_iter().filter_map(|(name, figure)| Some((name, figure?))));
    output.push(Value::table(Shape::Native("measure"), figures.map(|(name, figure)| (name, Value::Number(figure)))));
    Ok(())
}

fn compare(shell: &mut Shell<'_, '_>, bound: &Bound, input: Option<&[Value]>, output: &mut Output) -> Flow {
    let (reference, property) = (bound.value("referenceobject").items(), bound.value("property"));
    let difference = input.map_or_else(|| bound.value("differenceobject").items(), <[Value]>::to_vec);
    if reference.len() * difference.len() > crate::effects::limits::ENTRIES / 10 || property.items().len() > 1 {
        output.push(Value::unknown());
        return Ok(());
    }
    for (own, others, side) in [(&difference, &reference, "=>"), (&reference, &difference, "<=")] {
        let others = others.iter().map(|other| key(shell, &property, other)).collect::<Flow<Vec<_>>>()?;
        for item in own {
            let mine = key(shell, &property, item)?;
            let is_shared = others.iter().map(|other| equal(&mine, other, false)).max().unwrap_or(Truth::No);
            let shows_equal = side == "=>" && (bound.on("includeequal") || bound.on("excludedifferent"));
            for (side, truth) in
                [(side, !is_shared & (!bound.on("excludedifferent")).into()), ("==", is_shared & shows_equal.into())]
            {
                let name = bound.text("property").unwrap_or_else(|| "InputObject".to_owned());
                let row = Value::table(Shape::Object, [(name.as_str(), mine.clone()), ("SideIndicator", side.into())]);
                output.extend(if bound.on("passthru") { item.clone() } else { row }.provided(truth));
            }
        }
    }
    Ok(())
}
