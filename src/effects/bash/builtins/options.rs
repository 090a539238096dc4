//! `set` and `shopt`, and the same options on a shell's command line.

use super::super::state::{ARGUMENTS, Options, State};
use super::super::variables::Value;
use super::letters;
use crate::effects::Truth;

/// Each option that matters here, with its letter if it has one.
const OPTIONS: [(&str, Option<char>, Options); 14] = [
    ("errexit", Some('e'), Options::EXIT_ON_ERROR),
    ("nounset", Some('u'), Options::NO_UNSET),
    ("noglob", Some('f'), Options::NO_GLOB),
    ("noclobber", Some('C'), Options::NO_CLOBBER),
    ("noexec", Some('n'), Options::NO_EXEC),
    ("allexport", Some('a'), Options::EXPORT_ALL),
    ("physical", Some('P'), Options::PHYSICAL),
    ("pipefail", None, Options::PIPE_FAILS),
    ("nullglob", None, Options::NULL_GLOB),
    ("dotglob", None, Options::DOT_GLOB),
    ("globstar", None, Options::GLOB_STAR),
    ("nocaseglob", None, Options::NO_CASE_GLOB),
    ("nocasematch", None, Options::NO_CASE_MATCH),
    ("lastpipe", None, Options::LAST_PIPE),
];

fn set_named(options: &mut Options, name: &str, on: bool) {
    OPTIONS.iter().filter(|(own, ..)| *own == name).for_each(|(.., option)| options.set(*option, on));
}

/// Applies a word such as `-euo` or `+x`, and returns what is left of `rest` once each `o` has taken its name.
pub(in super::super) fn apply_flags<'a>(options: &mut Options, flags: &str, mut rest: &'a [String]) -> &'a [String] {
    let on = flags.starts_with('-');
    for letter in flags.chars().skip(1) {
        if let ('o' | 'O', [name, later @ ..]) = (letter, rest) {
            set_named(options, name, on);
            rest = later;
        }
        OPTIONS.iter().filter(|(_, own, _)| *own == Some(letter)).for_each(|(.., option)| options.set(*option, on));
    }
    rest
}

pub(super) fn set(state: &mut State, mut arguments: &[String]) -> Truth {
    let mut ended = false;
    while let [flags, rest @ ..] = arguments
        && flags.starts_with(['-', '+'])
        && !ended
    {
        ended = flags == "--";
        arguments = apply_flags(&mut state.options, flags, rest);
    }
    if ended || !arguments.is_empty() {
        state.set(ARGUMENTS, Value::list(arguments.iter().cloned()));
    }
    Truth::Yes
}

pub(super) fn shopt(state: &mut State, arguments: &[String]) -> Truth {
    let (flags, names) = letters(arguments);
    if !flags.contains(['s', 'u']) {
        return Truth::Maybe;
    }
    names.iter().for_each(|name| set_named(&mut state.options, name, flags.contains('s')));
    Truth::Yes
}
