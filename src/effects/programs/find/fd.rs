//! `fd`, said in `find`'s words. What an ignore file would hide is taken to be found.

use crate::effects::Outcome;
use crate::effects::programs::options::Options;
use crate::effects::programs::process::Process;

pub(super) const GRAMMAR: &str = "! H|hidden u|unrestricted g|glob F|fixed-strings p|full-path L|follow 0|print0
    s|case-sensitive e|extension= t|type= d|max-depth|maxdepth= min-depth= E|exclude= S|size= c|color= j|threads=
    changed-within= changed-before= search-path= o|owner= max-results= x|exec= X|exec-batch=";

pub(super) fn run(process: &mut Process, _: &Options) -> Outcome {
    let arguments = process.arguments;
    let exec = arguments.iter().position(|word| matches!(word.as_str(), "-x" | "--exec" | "-X" | "--exec-batch"));
    let (own, command) = arguments.split_at(exec.unwrap_or(arguments.len()));
    let options = Options::parse(GRAMMAR, own);
    let mut words: Vec<String> = vec!["find".into()];
    let mut add = |more: &[&str]| words.extend(more.iter().map(|word| (*word).to_owned()));
    add(if options.has("L") { &["-L"] } else { &["-H"] });
    add(options.after(1));
    options.values("search-path").for_each(|root| add(&[root]));
    add(&["-mindepth", options.value("min-depth").unwrap_or("1"), "-regextype", "egrep"]);
    options.values("d").for_each(|depth| add(&["-maxdepth", depth]));
    let hidden = (!options.has("H u")).then_some(".?*");
    options.values("E").chain(hidden).for_each(|name| add(&["!", "(", "-name", name, "-prune", ")"]));
    for (option, test) in [("e", "-iname"), ("t", "-type")] {
        if options.has(option) {
            add(&["(", "-false"]);
            for value in options.values(option) {
                let extension = format!("*.{}", value.trim_start_matches('.'));
                let kind = if value.starts_with("sy") {
                    "l"
                } else {
                    value.get(..1).filter(|k| "fdl".contains(k)).unwrap_or("f,d")
                };
                add(&["-o", test, if option == "e" { &extension } else { kind }]);
            }
            add(&[")"]);
        }
    }
    match options.operand(0) {
        Some(pattern) if options.has("g") => add(&[if options.has("p") { "-ipath" } else { "-iname" }, pattern]),
        Some(pattern) if options.has("F") => add(&["-iname", &format!("*{pattern}*")]),
        Some(pattern) => {
            let rest = if options.has("p") { ".*" } else { "[^/]*" };
            let head = pattern.strip_prefix('^').map_or(format!(".*({pattern})"), |name| format!(".*/({name})"));
            add(&["-iregex", &format!("{head}{rest}")]);
        }
        None => {}
    }
    match command.split_first() {
        Some((flag, command)) => {
            let command: Vec<&str> = command.iter().map(String::as_str).take_while(|word| *word != ";").collect();
            let has_place = command.iter().any(|word| word.contains("{}"));
            let end = if !has_place && matches!(flag.as_str(), "-X" | "--exec-batch") { "+" } else { ";" };
            add(&[&["-exec"][..], &command[..], if has_place { &[][..] } else { &["{}"][..] }, &[end]].concat());
        }
        None => add(&[if options.has("0") { "-print0" } else { "-print" }]),
    }
    process.start(&words)
}
