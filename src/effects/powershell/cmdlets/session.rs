//! Variables, aliases, objects, and the clock.

use super::{Cmdlet, on_input};
use crate::effects::Truth;
use crate::effects::powershell::binding::Bound;
use crate::effects::powershell::dotnet::{date, now, time_span};
use crate::effects::powershell::shell::{Flow, Output, Shell};
use crate::effects::powershell::value::{OWN_TEXT, Shape, Value};

const VARIABLE: &str = "name=0 value=1 scope= option= description= force ...";

pub const CMDLETS: &[Cmdlet] = &[
    on_input("set-variable new-variable clear-variable remove-variable", &[VARIABLE], |shell, bound, input, _| {
        let value =
            bound.get("value").cloned().or(input.map(|input| Value::collected(input.to_vec()))).unwrap_or_default();
        variables(bound).iter().try_for_each(|name| {
            if bound.on("force") {
                shell.set_local(name, value.clone())
            } else {
                shell.set(name, value.clone())?
            }
            Ok(())
        })
    }),
    on_input("get-variable", &["name=0 valueonly scope= ..."], |shell, bound, _, output| {
        for value in
            variables(bound).iter().map(|name| if name.contains('*') { Value::unknown() } else { shell.get(name) })
        {
            output.push(if bound.on("valueonly") {
                value
            } else {
                Value::table(Shape::Native("variable"), [("value", value)])
            });
        }
        Ok(())
    }),
    on_input("set-alias new-alias remove-alias", &[VARIABLE], |shell, bound, _, _| {
        let name = format!("alias:{}", bound.required("name")?.to_lowercase());
        shell.set_local(&name, bound.value("value").text().into());
        Ok(())
    }),
    on_input("get-command get-alias", &["name=0 commandtype= ..."], |shell, bound, _, output| {
        let command = |name: String| {
            let entries = [OWN_TEXT, "name", "source", "path", "definition"].map(|key| (key, name.as_str().into()));
            Value::table(Shape::Native("command"), entries).optional()
        };
        shell.conclude(Truth::Maybe);
        output.extend(
            bound.text("name").filter(|name| !name.contains('*')).map(command).or_else(|| Some(Value::unknown())),
        );
        Ok(())
    }),
    on_input("new-object", &["typename|comobject=0 argumentlist|args=1 property= strict"], new_object),
    on_input("get-ciminstance get-wmiobject gcim gwmi", &["class|classname|query=0 ..."], |shell, bound, _, output| {
        let is_shadow_copy = bound.value("class").text().to_lowercase().contains("win32_shadowcopy");
        shell.conclude(Truth::Maybe);
        output.push(if is_shadow_copy {
            Value::table::<&str>(Shape::Native("shadow copy"), []).optional()
        } else {
            Value::unknown()
        });
        Ok(())
    }),
    on_input("remove-ciminstance remove-wmiobject", &["inputobject=0 ..."], |shell, _, input, _| {
        let objects =
            input.unwrap_or_default().iter().flat_map(Value::leaves).filter(|object| matches!(object, Value::Table(_)));
        objects.into_iter().try_for_each(|object| shell.call_method(&object, "delete", &[]).map(drop))
    })
    .changing(),
    on_input("new-guid", &["..."], |shell, _, _, output| {
        output.push(shell.guid());
        Ok(())
    }),
    on_input("get-date", &["date=0 format= uformat= ..."], |shell, bound, _, output| {
        let time = if bound.rest.is_empty() { bound.get("date").map_or_else(now, date) } else { Value::Date(f64::NAN) };
        output.push(if bound.has("format") || bound.has("uformat") { shell.machine.fresh_name().into() } else { time });
        Ok(())
    }),
    on_input("new-timespan", &["start=0 end=1 days= hours= minutes= seconds= ..."], |_, bound, _, output| {
        let units = [("days", 86_400.0), ("hours", 3600.0), ("minutes", 60.0), ("seconds", 1.0)];
        let time = |name| bound.get(name).map_or_else(now, date).number();
        let given: f64 = units.iter().map(|(name, seconds)| bound.value(name).number() * seconds).sum();
        output.push(time_span(if bound.has("start") || bound.has("end") {
            time("end") - time("start")
        } else {
            given
        }));
        Ok(())
    }),
];

fn variables(bound: &Bound) -> Vec<String> {
    let scope = bound.text("scope").map(|scope| scope.to_lowercase());
    let prefix = match scope.as_deref() {
        Some("global") => "global:",
        None | Some("local" | "private" | "0") => "",
        Some(_) => "script:",
    };
    bound.texts("name").iter().map(|name| format!("{prefix}{}", name.to_lowercase())).collect()
}

fn new_object(shell: &mut Shell<'_, '_>, bound: &Bound, _: Option<&[Value]>, output: &mut Output) -> Flow {
    let object = shell.construct(&bound.required("typename")?.to_lowercase(), &bound.value("argumentlist").items())?;
    if let Value::Table(properties) = bound.value("property") {
        properties.entries().into_iter().for_each(|(name, value)| shell.store(&object, &Value::Text(name), &value));
    }
    output.push(object);
    Ok(())
}
