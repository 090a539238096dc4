//! The current location, drives, and taking paths apart.

use super::{Cmdlet, PATH, complain, on_input, on_paths};
use crate::effects::powershell::binding::Bound;
use crate::effects::powershell::dotnet::PathText;
use crate::effects::powershell::paths::Place;
use crate::effects::powershell::shell::{Flow, LOCATION, Output, Shell, Stop};
use crate::effects::powershell::value::Value;
use crate::effects::{Kind, Truth};

const PREVIOUS: &str = "<previous location>";
const STACK: &str = "<locations>";

pub const CMDLETS: &[Cmdlet] = &[
    on_paths("set-location", &[PATH, "passthru stackname="], |shell, bound, _| enter(shell, bound, "~")),
    on_paths("push-location", &[PATH, "passthru stackname="], push),
    on_input("pop-location", &["passthru stackname="], pop),
    on_input("get-location", &["..."], |shell, _, _, output| {
        output.push(shell.get(LOCATION));
        Ok(())
    }),
    on_paths("join-path", &["path|pspath=0 childpath=1 additionalchildpath= resolve ..."], join),
    on_paths(
        "split-path",
        &[PATH, "qualifier noqualifier parent leaf leafbase extension resolve isabsolute ..."],
        split,
    ),
    on_input("new-psdrive", &["name=0 psprovider=1 root=2 ..."], |shell, bound, _, _| {
        let root = shell.file_path(&bound.required("root")?).map(|root| root.as_str().into());
        shell.set_global(&format!("drive:{}", bound.required("name")?.to_lowercase()), root.unwrap_or_default());
        Ok(())
    }),
];

/// The built-in functions `cd..`, `cd\`, `cd~` and, on Windows, `D:`.
pub fn shorthand(shell: &mut Shell<'_, '_>, name: &str) -> Option<Flow> {
    let is_drive = shell.is_windows() && matches!(name.as_bytes(), [b'a'..=b'z', b':']);
    let path =
        if is_drive { name } else { name.strip_prefix("cd").filter(|rest| matches!(*rest, ".." | "\\" | "~"))? };
    Some(enter(shell, &Bound::default(), path))
}

fn enter(shell: &mut Shell<'_, '_>, bound: &Bound, default: &str) -> Flow {
    let text = match bound.get("path").or(bound.get("literalpath")).map(Value::text) {
        Some(text) if text == "-" => shell.get(PREVIOUS).text(),
        Some(text) => text,
        None => default.to_owned(),
    };
    let (target, exists) = match shell.place(&text) {
        _ if text.is_empty() => return complain(shell, bound),
        Place::File(literal) => {
            let matches = if bound.has("literalpath") { vec![literal] } else { shell.matching(&text, true) };
            let [path] = matches.as_slice() else { return complain(shell, bound) };
            // Without a disk, a folder that the call names is taken to be there.
            let entry = shell.machine.stat(path, path.as_str());
            (path.as_str().to_owned(), if entry.kind == Kind::Any { Truth::Yes } else { entry.is(Kind::Folder) })
        }
        Place::Registry(text) | Place::Variable(text) => (text, Truth::Yes),
        Place::Other if text.to_lowercase().starts_with("cert:") => (text, Truth::Yes),
        Place::Other => (text, Truth::No),
    };
    shell.choose(exists, &mut Vec::new(), |shell, exists, _| {
        if !exists {
            return complain(shell, bound);
        }
        shell.set_global(PREVIOUS, shell.get(LOCATION));
        shell.set_global(LOCATION, target.as_str().into());
        Ok(())
    })
}

fn push(shell: &mut Shell<'_, '_>, bound: &Bound, _: &mut Output) -> Flow {
    let here = shell.get(LOCATION);
    enter(shell, bound, ".")?;
    if shell.get("?").truth().is_possible() {
        shell.set_global(STACK, [here, shell.get(STACK)].into_iter().collect());
    }
    Ok(())
}

/// The stack is a pair of its top and the rest, so that it merges after a branch as any value does.
fn pop(shell: &mut Shell<'_, '_>, _: &Bound, _: Option<&[Value]>, _: &mut Output) -> Flow {
    let (stack, here) = (shell.get(STACK), shell.get(LOCATION));
    let part = |index: usize, empty: &Value| {
        stack.map(|pair| {
            if pair.is_null() { empty.clone() } else { pair.items().get(index).cloned().unwrap_or_else(Value::unknown) }
        })
    };
    shell.set_global(LOCATION, part(0, &here));
    shell.set_global(STACK, part(1, &Value::Null));
    Ok(())
}

fn join(shell: &mut Shell<'_, '_>, bound: &Bound, output: &mut Output) -> Flow {
    let separator = shell.machine.platform().separator().to_string();
    let children = [bound.value("childpath"), bound.value("additionalchildpath")].into_iter().chain(bound.rest.clone());
    let children: Vec<String> = children.flat_map(|child| child.items()).map(|child| child.text()).collect();
    if !bound.has("childpath") {
        return Err(Stop::Error);
    }
    for parent in shell.path_arguments(bound)?.0 {
        let joined = children.iter().fold(parent.text(), |path, child| {
            format!("{}/{}", path.trim_end_matches(['/', '\\']), child.trim_start_matches(['/', '\\']))
        });
        if bound.on("resolve") {
            output.extend(shell.matching(&joined, false).iter().map(|path| path.as_str().into()));
        } else {
            output.push(joined.replace(['/', '\\'], &separator).into());
        }
    }
    Ok(())
}

fn split(shell: &mut Shell<'_, '_>, bound: &Bound, output: &mut Output) -> Flow {
    let platform = shell.machine.platform();
    for value in shell.path_arguments(bound)?.0 {
        let mut text = value.text().replace(['/', '\\'], &platform.separator().to_string());
        if let Some(path) = shell.file_path(&text).filter(|_| bound.on("resolve") || text == "." || text == "..") {
            text = path.as_str().to_owned();
        }
        let path = PathText::of_item(&text, platform);
        let (drive, rest) = text.split_at(text.find(':').map_or(0, |at| at + 1));
        output.push(match () {
            _ if bound.on("leaf") => path.name().into(),
            _ if bound.on("leafbase") => path.stem().into(),
            _ if bound.on("extension") => path.extension().into(),
            _ if bound.on("qualifier") => drive.into(),
            _ if bound.on("noqualifier") => rest.into(),
            _ if bound.on("isabsolute") => path.is_rooted().into(),
            _ => path.folder().into(),
        });
    }
    Ok(())
}
