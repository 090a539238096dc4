//! The table of cmdlets and aliases. Each family's module has its own rows.

mod code;
mod content;
mod items;
mod listing;
mod locations;
mod objects;
mod session;
mod text;

use std::sync::{LazyLock, OnceLock};

use rustc_hash::FxHashMap;

use super::binding::{Bound, Given, Signature};
use super::calls::Request;
use super::operators::like;
use super::shell::{Flow, Output, Shell, Stop, is_among};
use super::value::{Value, combinations};
use crate::effects::Truth;

const PATH: &str = "path=0 literalpath|pspath|lp=";
const FILTERS: &str = "filter= include= exclude= force credential=";
const INPUT: &str = "inputobject=";

type OnPaths = fn(&mut Shell<'_, '_>, &Bound, &mut Output) -> Flow;
type OnInput = fn(&mut Shell<'_, '_>, &Bound, Option<&[Value]>, &mut Output) -> Flow;

#[derive(Clone, Copy)]
enum Behaviour {
    /// It runs once for each object in the pipeline, which names a path.
    Paths(OnPaths),
    /// It gets the whole of the pipeline.
    Input(OnInput),
}

struct Cmdlet {
    /// Separated by spaces.
    names: &'static str,
    /// See [`Signature::of_cmdlet`].
    parameters: &'static [&'static str],
    behaviour: Behaviour,
    /// It changes something, so `-WhatIf` stops it.
    changes: bool,
}

const fn on_paths(names: &'static str, parameters: &'static [&'static str], run: OnPaths) -> Cmdlet {
    Cmdlet { names, parameters, behaviour: Behaviour::Paths(run), changes: false }
}

const fn on_input(names: &'static str, parameters: &'static [&'static str], run: OnInput) -> Cmdlet {
    Cmdlet { names, parameters, behaviour: Behaviour::Input(run), changes: false }
}

impl Cmdlet {
    const fn changing(self) -> Self {
        Self { changes: true, ..self }
    }
}

const FAMILIES: [&[Cmdlet]; 8] = [
    code::CMDLETS,
    content::CMDLETS,
    items::CMDLETS,
    listing::CMDLETS,
    locations::CMDLETS,
    objects::CMDLETS,
    session::CMDLETS,
    text::CMDLETS,
];

const ALIASES: &str = "?=where-object %=foreach-object cd=set-location chdir=set-location clc=clear-content \
    cli=clear-item clp=clear-itemproperty cls=clear-host clv=clear-variable copy=copy-item cpi=copy-item \
    cvpa=convert-path del=remove-item dir=get-childitem echo=write-output epal=export-alias epcsv=export-csv \
    erase=remove-item fl=format-list foreach=foreach-object ft=format-table fw=format-wide gal=get-alias \
    gc=get-content gci=get-childitem gcm=get-command gi=get-item gjb=get-job gl=get-location gm=get-member \
    gp=get-itemproperty gps=get-process group=group-object gu=get-unique gv=get-variable icm=invoke-command \
    iex=invoke-expression ipcsv=import-csv ipmo=import-module irm=invoke-restmethod iwr=invoke-webrequest md=mkdir \
    measure=measure-object mi=move-item move=move-item nal=new-alias ndr=new-psdrive ni=new-item nmo=new-module \
    nv=new-variable oh=out-host popd=pop-location pushd=push-location pwd=get-location rcjb=receive-job \
    rd=remove-item ren=rename-item ri=remove-item rni=rename-item rp=remove-itemproperty rv=remove-variable \
    rvpa=resolve-path sajb=start-job sal=set-alias saps=start-process select=select-object set=set-variable \
    si=set-item sl=set-location sls=select-string sp=set-itemproperty sv=set-variable type=get-content \
    where=where-object wjb=wait-job";
/// Elsewhere these names are left to the system's programs.
const WINDOWS_ALIASES: &str = "ac=add-content cat=get-content compare=compare-object cp=copy-item diff=compare-object \
    kill=stop-process ls=get-childitem mv=move-item ps=get-process rm=remove-item rmdir=remove-item \
    sleep=start-sleep sort=sort-object start=start-process tee=tee-object write=write-output";

/// Verbs of cmdlets that change nothing.
const READING_VERBS: &str = "get test format measure compare convertto convertfrom find read show select resolve";

pub fn alias(name: &str, on_windows: bool) -> Option<&'static str> {
    fn table(aliases: &'static str) -> FxHashMap<&'static str, &'static str> {
        aliases.split(' ').filter_map(|alias| alias.split_once('=')).collect()
    }
    static TABLES: LazyLock<[FxHashMap<&str, &str>; 2]> = LazyLock::new(|| [table(ALIASES), table(WINDOWS_ALIASES)]);
    TABLES[0].get(name).or_else(|| TABLES[1].get(name).filter(|_| on_windows)).copied()
}

/// The cmdlet with its signature, which is read once.
fn find(name: &str) -> Option<(&'static Cmdlet, &'static Signature<'static>)> {
    static TABLE: LazyLock<FxHashMap<&str, (&Cmdlet, OnceLock<Signature<'static>>)>> = LazyLock::new(|| {
        let names =
            |cmdlet: &'static Cmdlet| cmdlet.names.split(' ').map(move |name| (name, (cmdlet, OnceLock::new())));
        FAMILIES.into_iter().flatten().flat_map(names).collect()
    });
    let (cmdlet, signature) = TABLE.get(name)?;
    Some((cmdlet, signature.get_or_init(|| Signature::of_cmdlet(cmdlet.parameters))))
}

/// Runs the cmdlet or built-in function `name`. `None` leaves it to the table of programs, whose hazard rules also
/// cover cmdlets such as `Format-Volume`.
pub fn run(shell: &mut Shell<'_, '_>, name: &str, request: Request<'_>, output: &mut Output) -> Option<Flow> {
    if let Some(flow) = locations::shorthand(shell, name) {
        return Some(flow);
    }
    if let Some((cmdlet, signature)) = find(name).filter(|_| name != "mkdir" || shell.is_windows()) {
        return Some(cmdlet.run(shell, name, signature, request, output));
    }
    let (verb, noun) = name.split_once('-').filter(|_| !name.contains(['/', '\\', '.']))?;
    let previews = |given: &Given| match given {
        Given::Named(name, value) if name.eq_ignore_ascii_case("whatif") => {
            value.as_ref().is_none_or(|v| v.truth() == Truth::Yes)
        }
        _ => false,
    };
    (is_among(verb, READING_VERBS) && noun != "volume" || request.given.iter().any(previews)).then(|| {
        shell.conclude(Truth::Maybe);
        output.push(Value::unknown());
        Ok(())
    })
}

impl Cmdlet {
    fn run(
        &self,
        shell: &mut Shell<'_, '_>,
        name: &str,
        signature: &Signature<'_>,
        request: Request<'_>,
        output: &mut Output,
    ) -> Flow {
        let mut bound = signature.bind(request.given)?;
        add_defaults(shell, name, signature, &mut bound);
        let previews = bound.get("whatif").cloned().unwrap_or_else(|| shell.get("whatifpreference")).truth();
        shell.conclude(if self.changes { Truth::Maybe } else { Truth::Yes });
        let mut produced = Vec::new();
        let flow = match (self.behaviour, request.input) {
            _ if self.changes && previews == Truth::Yes => Ok(()),
            (Behaviour::Input(run), input) => {
                let argument = bound.get("inputobject").map(std::slice::from_ref);
                each_way(shell, &bound, &mut produced, |shell, way, output| run(shell, way, input.or(argument), output))
            }
            (Behaviour::Paths(run), None) => each_way(shell, &bound, &mut produced, run),
            (Behaviour::Paths(run), Some(input)) => on_each(shell, signature, &bound, input, &mut produced, run),
        };
        if let Some(variable) = bound.text("outvariable") {
            shell.set(&variable.to_lowercase(), produced.iter().cloned().collect())?;
        }
        if let Some(variable) = bound.text("pipelinevariable") {
            shell.set(&variable.to_lowercase(), Value::either(produced.iter().cloned()))?;
        }
        output.append(&mut produced);
        flow
    }
}

/// `$PSDefaultParameterValues`
fn add_defaults(shell: &Shell<'_, '_>, name: &str, signature: &Signature<'_>, bound: &mut Bound) {
    let Value::Table(defaults) = shell.get("psdefaultparametervalues") else { return };
    for (key, value) in defaults.entries() {
        let Some((cmdlet, parameter)) = key.split_once(':') else { continue };
        let parameter = signature.names().find(|known| known.eq_ignore_ascii_case(parameter) && !bound.has(known));
        if let Some(parameter) = parameter.filter(|_| like(name, cmdlet, false) == Truth::Yes) {
            bound.set(parameter, value);
        }
    }
}

/// Runs once for each way to settle the arguments that may have several values.
fn each_way(
    shell: &mut Shell<'_, '_>,
    bound: &Bound,
    output: &mut Output,
    run: impl Fn(&mut Shell<'_, '_>, &Bound, &mut Output) -> Flow,
) -> Flow {
    let (names, values): (Vec<_>, Vec<_>) = bound.named.iter().cloned().unzip();
    let ways = combinations(&values);
    shell.branches(ways.len(), output, |shell, index, output| {
        let named = names.iter().cloned().zip(ways[index].iter().cloned()).collect();
        run(shell, &Bound { named, rest: bound.rest.clone() }, output)
    })
}

/// Binds each object to the parameters: as a path, by its properties, or through an argument that is a script block.
fn on_each(
    shell: &mut Shell<'_, '_>,
    signature: &Signature<'_>,
    bound: &Bound,
    input: &[Value],
    output: &mut Output,
    run: OnPaths,
) -> Flow {
    shell.for_each(input, output, |shell, item, output| {
        let mut own = bound.clone();
        for (name, block) in bound.named.iter().filter(|(_, value)| matches!(value, Value::Block(_))) {
            own.set(name, shell.apply(block, item)?);
        }
        if let Value::Table(object) = item {
            let unbound = signature.names().filter(|name| !bound.has(name));
            unbound.filter_map(|name| Some((name, object.get(name)?))).for_each(|(name, value)| own.set(name, value));
            object.get("pspath").into_iter().for_each(|path| own.set("literalpath", path));
        }
        if !own.has("path") && !own.has("literalpath") {
            own.set("path", item.clone());
        }
        match each_way(shell, &own, output, run) {
            Err(Stop::Error) => complain(shell, bound).map(|()| true),
            flow => flow.map(|()| true),
        }
    })
}

/// An error that ends the script only under `-ErrorAction Stop`.
fn complain(shell: &mut Shell<'_, '_>, bound: &Bound) -> Flow {
    shell.conclude(Truth::No);
    let stops = bound.text("erroraction").map_or(shell.stops_on_error(), |action| action.eq_ignore_ascii_case("stop"));
    if stops { Err(Stop::Throw) } else { Ok(()) }
}
