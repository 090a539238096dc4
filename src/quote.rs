//! Lines that a person can paste into a shell.
//!
//! [`line`] is the only place that quotes: the program that it names receives exactly the given words.

/// A shell that a person pastes into.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shell {
    /// sh, dash, bash and zsh.
    Posix,
    /// PowerShell 7.3 or later. Earlier versions lose empty words and `"` on the way to a program.
    PowerShell,
    /// The prompt of cmd.exe, with delayed expansion off as it is by default. Batch files read `%` differently.
    Cmd,
}

impl Shell {
    /// The shell that DSH uses on this platform.
    pub const fn native() -> Self {
        if cfg!(windows) { Self::PowerShell } else { Self::Posix }
    }
}

/// The line that runs the program `words[0]` with the other words as its arguments.
pub fn line(shell: Shell, words: &[impl AsRef<str>]) -> String {
    let quote = match shell {
        Shell::Posix => posix,
        Shell::PowerShell => powershell,
        Shell::Cmd => cmd,
    };
    let role = |index| if index == 0 { Role::Program } else { Role::Argument };
    let quoted: Vec<String> = words.iter().enumerate().map(|(index, word)| quote(word.as_ref(), role(index))).collect();
    quoted.join(" ")
}

#[derive(Clone, Copy, PartialEq)]
enum Role {
    Program,
    Argument,
}

const POSIX_KEYWORDS: &str = "case coproc do done elif else esac fi for function if in select then time until while";
const POWERSHELL_KEYWORDS: &str = "begin break catch class clean configuration continue data define do dynamicparam \
    else elseif end enum exit filter finally for foreach from function if in param process return switch throw trap \
    try until using var while workflow";

fn is_plain(word: &str, punctuation: &str) -> bool {
    !word.is_empty() && word.chars().all(|c| c.is_ascii_alphanumeric() || punctuation.contains(c))
}

fn is_among(word: &str, keywords: &str) -> bool {
    keywords.split(' ').any(|keyword| keyword.eq_ignore_ascii_case(word))
}

fn posix(word: &str, role: Role) -> String {
    let bare = match role {
        Role::Program => is_plain(word, "_-./") && !is_among(word, POSIX_KEYWORDS),
        // zsh expands a leading `=` to the path of a program.
        Role::Argument => is_plain(word, "_-./:=@+,") && !word.starts_with('='),
    };
    if bare { word.to_owned() } else { format!("'{}'", word.replace('\'', r"'\''")) }
}

fn powershell(word: &str, role: Role) -> String {
    let starts_like_a_name = word.starts_with(|c: char| c.is_ascii_alphabetic() || c == '/');
    let bare = match role {
        Role::Program => starts_like_a_name && is_plain(word, r"_-./\:") && !is_among(word, POWERSHELL_KEYWORDS),
        // PowerShell splits `-a.b` and `-a:b` in two, and may read what starts with a digit as a number.
        Role::Argument if starts_like_a_name => is_plain(word, r"_-./\:"),
        Role::Argument => word.starts_with('-') && is_plain(word, "-") && word.ends_with(char::is_alphabetic),
    };
    if bare {
        return word.to_owned();
    }
    let mut quoted = String::from(if role == Role::Program { "& '" } else { "'" });
    for c in word.chars() {
        // Typographic single quotes end a string too.
        if matches!(c, '\'' | '\u{2018}'..='\u{201b}') {
            quoted.push(c);
        }
        quoted.push(c);
    }
    quoted + "'"
}

/// Quotes for two readers at once: cmd, and then the C runtime of the program that it starts.
fn cmd(word: &str, role: Role) -> String {
    if is_plain(word, if role == Role::Program { r"_-.\:" } else { r"_-./\:" }) {
        return word.to_owned();
    }
    // cmd has no way to carry a line break, and the text after one would run as a command.
    let word = word.replace(['\r', '\n'], "\u{fffd}");
    // No quoting stops `%NAME%`, but no variable has a name that starts with a quote.
    if role == Role::Program {
        let pairs = word.matches('%').count().saturating_sub(1);
        return format!("\"{}\"", word.replace('"', "").replacen('%', "%\"\"", pairs));
    }
    let quoted = word.split('%').map(windows_argument).collect::<Vec<_>>().join("%");
    if !word.contains(['%', '"']) {
        return quoted;
    }
    // Carets hide the quotes from cmd, which would take `\"` for the end of them.
    quoted.chars().flat_map(|c| "\"^&|<>()".contains(c).then_some('^').into_iter().chain([c])).collect()
}

/// `word` in double quotes, as the C runtime of a Windows program reads them.
pub(crate) fn windows_argument(word: &str) -> String {
    let (mut quoted, mut backslashes) = (String::from('"'), 0);
    for c in word.chars() {
        if c == '"' {
            quoted += &"\\".repeat(backslashes + 1);
        }
        backslashes = if c == '\\' { backslashes + 1 } else { 0 };
        quoted.push(c);
    }
    quoted + &"\\".repeat(backslashes) + "\""
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn plain_words_stay_bare() {
        for shell in [Shell::Posix, Shell::PowerShell, Shell::Cmd] {
            assert_eq!(line(shell, &["dsh-guard", "allow", "--json", "a1"]), "dsh-guard allow --json a1");
        }
    }

    #[test]
    fn each_shell_gets_its_own_quoting() {
        let words = [r"C:\my tools\guard.exe", "it's", "50%", r"a b\", ""];
        assert_eq!(line(Shell::Posix, &words), r"'C:\my tools\guard.exe' 'it'\''s' '50%' 'a b\' ''");
        assert_eq!(line(Shell::PowerShell, &words), r"& 'C:\my tools\guard.exe' 'it''s' '50%' 'a b\' ''");
        assert_eq!(line(Shell::Cmd, &words), r#""C:\my tools\guard.exe" "it's" ^"50^"%^"^" "a b\\" """#);
    }

    #[test]
    fn a_line_break_cannot_start_a_command_in_cmd() {
        assert!(!line(Shell::Cmd, &["guard", "a\r\nb"]).contains(['\r', '\n']));
    }
}
