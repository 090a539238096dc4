//! The command line of `pwsh` and `powershell`.

use base64::Engine;

use super::binding::Given;
use super::value::Value;
use crate::effects::Invocation;
use crate::hole;

/// What PowerShell is told to run.
pub enum Task {
    Code(String),
    File(String, Vec<Given>),
    /// `-CommandWithArgs`
    CodeWithArguments(String, Vec<Given>),
    Nothing,
}

/// Options that take a value, each with its shortest spelling.
const VALUED: [(&str, &str); 10] = [
    ("executionpolicy", "ex"),
    ("inputformat", "inp"),
    ("outputformat", "o"),
    ("windowstyle", "w"),
    ("settingsfile", "settings"),
    ("configurationname", "config"),
    ("configurationfile", "configurationf"),
    ("custompipename", "cus"),
    ("psconsolefile", "psc"),
    ("encodedarguments", "encodeda"),
];

/// The task, and the folder given with `-WorkingDirectory`.
pub fn read<'a>(invocation: &Invocation<'a>) -> (Task, Option<&'a str>) {
    let is_legacy = invocation.name() == "powershell";
    let from_stdin = || Task::Code(invocation.stdin.to_owned());
    let code = |words: &[String]| if words == ["-"] { from_stdin() } else { Task::Code(words.join(" ")) };
    let file = |words: &[String]| match words {
        [path, ..] if path == "-" => from_stdin(),
        [path, arguments @ ..] => Task::File(path.clone(), arguments.iter().map(|word| argument(word)).collect()),
        [] => Task::Nothing,
    };
    let (mut words, mut folder) = (invocation.arguments(), None);
    while let [word, rest @ ..] = words {
        let has_dash = word.starts_with('-') || word.starts_with('/') && !word[1..].contains(['/', '.']);
        let option = word.trim_start_matches(['-', '/']).to_lowercase();
        let is = |name: &str, shortest: &str| name.starts_with(&option) && option.starts_with(shortest);
        let task = match rest {
            _ if word == "-" => from_stdin(),
            _ if !has_dash && is_legacy => code(words),
            _ if !has_dash => file(words),
            _ if is("command", "c") => code(rest),
            _ if is("file", "f") => file(rest),
            [text, arguments @ ..] if is("commandwithargs", "commandw") || option == "cwa" => Task::CodeWithArguments(
                text.clone(),
                arguments.iter().map(|a| Given::Value(a.as_str().into(), false)).collect(),
            ),
            [encoded, ..] if is("encodedcommand", "e") || option == "ec" => Task::Code(decoded(encoded)),
            _ if is("help", "h") || option == "?" || is("version", "v") && !is_legacy => Task::Nothing,
            _ => {
                let is_folder = is("workingdirectory", "wo") || option == "wd";
                let takes_value = VALUED.iter().any(|(name, shortest)| is(name, shortest))
                    || matches!(option.as_str(), "ep" | "if" | "of" | "ea")
                    || is("version", "v");
                folder = rest.first().map(String::as_str).filter(|_| is_folder).or(folder);
                words = rest.get(usize::from(is_folder || takes_value)..).unwrap_or_default();
                continue;
            }
        };
        return (task, folder);
    }
    (from_stdin(), folder)
}

fn decoded(encoded: &str) -> String {
    match base64::engine::general_purpose::STANDARD.decode(encoded.trim()) {
        Ok(bytes) => encoding_rs::UTF_16LE.decode(&bytes).0.into_owned(),
        Err(_) => hole::UNKNOWN.to_owned(),
    }
}

/// An argument after `-File`, which is plain text unless it names a parameter.
fn argument(word: &str) -> Given {
    let value = |text: &str| match text.to_lowercase().as_str() {
        "$true" | "true" => Value::Bool(true),
        "$false" | "false" => Value::Bool(false),
        _ => text.into(),
    };
    match word.strip_prefix('-').filter(|name| name.starts_with(char::is_alphabetic)) {
        Some(name) if let Some((name, text)) = name.split_once(':') => Given::Named(name.to_owned(), Some(value(text))),
        Some(name) => Given::Named(name.to_owned(), None),
        None => Given::Value(word.into(), false),
    }
}
