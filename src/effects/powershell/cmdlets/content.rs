//! Reading and writing files.

use super::items::{assign, pass_through};
use super::{Cmdlet, FILTERS, INPUT, PATH, complain, on_input, on_paths};
use crate::effects::powershell::binding::Bound;
use crate::effects::powershell::paths::{Filters, Place, Target};
use crate::effects::powershell::shell::{Flow, Output, Shell, Stop};
use crate::effects::powershell::value::{self, Value};
use crate::effects::{Kind, Truth, WriteMode};
use crate::hole;

const WRITE: &str = "value=1 passthru ~nonewline ~encoding= ~asbytestream ~stream=";
const FILE: &str = "path|filepath=0 literalpath|pspath|lp= append force noclobber|nooverwrite";
const READ: &str =
    "totalcount|first|head= tail|last= readcount= ~delimiter= ~wait ~raw ~encoding= ~asbytestream ~stream=";

pub const CMDLETS: &[Cmdlet] = &[
    on_paths("get-content", &[PATH, FILTERS, READ], read),
    on_input("set-content", &[PATH, FILTERS, WRITE], |shell, bound, input, output| {
        write(shell, bound, input, WriteMode::Replace, output)
    })
    .changing(),
    on_input("add-content", &[PATH, FILTERS, WRITE], |shell, bound, input, output| {
        write(shell, bound, input, WriteMode::Append, output)
    })
    .changing(),
    on_paths("clear-content", &[PATH, FILTERS, "~stream="], clear).changing(),
    on_input("out-file", &[FILE, INPUT, "encoding=1 width= nonewline"], |shell, bound, input, _| {
        save(shell, bound, &value::lines(input.unwrap_or_default()))
    })
    .changing(),
    on_input("tee-object", &[FILE, INPUT, "encoding= variable="], tee),
    on_input(
        "export-csv export-clixml export-alias export-formatdata export-counter export-startlayout start-transcript \
         new-modulemanifest update-modulemanifest new-scriptfileinfo new-psscriptfileinfo \
         new-pssessionconfigurationfile new-psrolecapabilityfile",
        &[FILE, INPUT, "delimiter= encoding= depth= notypeinformation ..."],
        |shell, bound, _, _| save(shell, bound, hole::UNKNOWN),
    )
    .changing(),
    on_input("export-certificate export-pfxcertificate trace-command", &["filepath= ..."], |shell, bound, _, _| {
        download(shell, bound, "filepath")
    })
    .changing(),
    on_input("invoke-webrequest invoke-restmethod", &["uri=0 outfile= passthru ..."], |shell, bound, _, output| {
        shell.conclude(Truth::Maybe);
        output.push(Value::unknown());
        download(shell, bound, "outfile")
    }),
    on_input("start-bitstransfer", &["source=0 destination=1 ..."], |shell, bound, _, _| {
        download(shell, bound, "destination")
    })
    .changing(),
    on_input(
        "save-module save-script save-help save-psresource save-package",
        &["name=0 path|destinationpath=1 literalpath= ..."],
        |shell, bound, _, _| {
            for Target { path, .. } in shell.targets(bound, &Filters::default())? {
                shell.machine.write_somewhere_in(&path, path.as_str());
            }
            Ok(())
        },
    )
    .changing(),
    on_input("compress-archive", &[PATH, "destinationpath=1 compressionlevel= update force passthru"], compress)
        .changing(),
    on_paths("expand-archive", &[PATH, "destinationpath=1 force passthru"], expand).changing(),
];

fn read(shell: &mut Shell<'_, '_>, bound: &Bound, output: &mut Output) -> Flow {
    for place in shell.other_places(bound) {
        output.push(if let Place::Variable(name) = place { shell.get(&name) } else { Value::unknown() });
    }
    for Target { path, .. } in shell.targets(bound, &Filters::of(bound))? {
        if shell.exists(&path) == Truth::No {
            complain(shell, bound)?;
            continue;
        }
        let content =
            if bound.on("asbytestream") || bound.has("delimiter") { Value::unknown() } else { shell.read_text(&path) };
        let text = content.text();
        let lines: Vec<&str> = text.lines().collect();
        let count =
            |name| bound.get(name).and_then(Value::integer).map_or(lines.len(), |n| lines.len().min(n as usize));
        let wanted = &lines[..count("totalcount")];
        if bound.on("raw") {
            output.push(content);
        } else {
            output.extend(wanted[wanted.len().saturating_sub(count("tail"))..].iter().copied().map(Value::from));
        }
    }
    Ok(())
}

/// The pipeline holds the content, or the files if no path is given.
fn write(
    shell: &mut Shell<'_, '_>,
    bound: &Bound,
    input: Option<&[Value]>,
    mode: WriteMode,
    output: &mut Output,
) -> Flow {
    let mut bound = bound.clone();
    let has_path = bound.has("path") || bound.has("literalpath");
    if let Some(input) = input {
        bound.set(if has_path { "value" } else { "path" }, input.iter().cloned().collect());
    }
    let content = bound.get("value").ok_or(Stop::Error)?;
    assign(shell, &bound, content)?;
    let text = if bound.on("nonewline") { content.joined("") } else { value::lines(&content.items()) };
    for Target { path, .. } in shell.targets(&bound, &Filters::of(&bound))? {
        shell.machine.write(&path, path.as_str(), if bound.has("stream") { WriteMode::Edit } else { mode }, &text);
    }
    output.extend(content.items().into_iter().filter(|_| bound.on("passthru")));
    Ok(())
}

fn clear(shell: &mut Shell<'_, '_>, bound: &Bound, _: &mut Output) -> Flow {
    for Target { path, .. } in shell.targets(bound, &Filters::of(bound))? {
        if shell.exists(&path).is_possible() {
            shell.machine.write(&path, path.as_str(), WriteMode::Replace, "");
        }
    }
    Ok(())
}

fn save(shell: &mut Shell<'_, '_>, bound: &Bound, content: &str) -> Flow {
    let mode = match (bound.on("append"), bound.on("noclobber")) {
        (true, _) => WriteMode::Append,
        (_, true) => WriteMode::CreateNew,
        _ => WriteMode::Replace,
    };
    bound.texts("path").iter().for_each(|text| shell.write_file(text, mode, content));
    if let Some(path) = bound.text("literalpath").and_then(|text| shell.file_path(&text)) {
        shell.machine.write(&path, path.as_str(), mode, content);
    }
    Ok(())
}

fn tee(shell: &mut Shell<'_, '_>, bound: &Bound, input: Option<&[Value]>, output: &mut Output) -> Flow {
    let input = input.unwrap_or_default();
    output.extend_from_slice(input);
    match bound.text("variable") {
        Some(name) => shell.set(&name.to_lowercase(), Value::collected(input.to_vec())),
        None => save(shell, bound, &value::lines(input)),
    }
}

/// A download into a folder takes its name from the address.
fn download(shell: &mut Shell<'_, '_>, bound: &Bound, parameter: &str) -> Flow {
    let Some(mut path) = bound.text(parameter).and_then(|text| shell.file_path(&text)) else { return Ok(()) };
    if shell.is(&path, Kind::Folder) == Truth::Yes {
        let address = bound.text("uri").or(bound.text("source")).unwrap_or_default();
        path.push(address.split(['?', '#']).next().and_then(|address| address.rsplit('/').next()).unwrap_or_default());
    }
    shell.machine.write(&path, path.as_str(), WriteMode::Replace, hole::UNKNOWN);
    Ok(())
}

fn compress(shell: &mut Shell<'_, '_>, bound: &Bound, _: Option<&[Value]>, output: &mut Output) -> Flow {
    let mut path = shell.file_path(&bound.required("destinationpath")?).ok_or(Stop::Error)?;
    if !path.name().contains('.') {
        path = path.resolve(&format!("{}.zip", path.as_str()));
    }
    let mode = match (bound.on("update"), bound.on("force")) {
        (true, _) => WriteMode::Edit,
        (_, true) => WriteMode::Replace,
        _ => WriteMode::CreateNew,
    };
    shell.machine.write(&path, path.as_str(), mode, hole::UNKNOWN);
    pass_through(shell, bound, path, output);
    Ok(())
}

fn expand(shell: &mut Shell<'_, '_>, bound: &Bound, _: &mut Output) -> Flow {
    for Target { path, .. } in shell.targets(bound, &Filters::default())? {
        let own_name = || path.name().rsplit_once('.').map_or(path.name(), |(stem, _)| stem).to_owned();
        let folder = shell.file_path(&bound.text("destinationpath").unwrap_or_else(own_name)).ok_or(Stop::Error)?;
        shell.unzip(&path, &folder, bound.on("force"))?;
    }
    Ok(())
}
