//! POSIX regular expressions, as `grep`, `sed`, `awk` and `find` read them.

use regex::{Regex, RegexBuilder};

/// Bytes that one compiled expression may take.
const SIZE_LIMIT: usize = 1 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Syntax {
    Basic,
    /// Basic, but `+` and `?` need no backslash. It is `find`'s default.
    Emacs,
    Extended,
    Perl,
    Fixed,
}

/// `None` for what the guard cannot match, such as a back-reference or a hole.
pub(super) fn compile(translated: &str, ignore_case: bool) -> Option<Regex> {
    let mut builder = RegexBuilder::new(crate::hole::known(translated)?);
    builder.case_insensitive(ignore_case).dot_matches_new_line(true).size_limit(SIZE_LIMIT).build().ok()
}

/// `pattern` in the syntax that [`compile`] takes.
pub(super) fn translate(pattern: &str, syntax: Syntax) -> String {
    let needs_backslash = match syntax {
        Syntax::Fixed => return regex::escape(pattern),
        Syntax::Perl => return pattern.to_owned(),
        Syntax::Basic => "(){}|+?",
        Syntax::Emacs => "(){}|",
        Syntax::Extended => "",
    };
    let (mut result, mut rest) = (String::new(), pattern.chars());
    while let Some(character) = rest.next() {
        let at_start = result.is_empty() || result.ends_with(['(', '|']) && !result[..result.len() - 1].ends_with('\\');
        match character {
            '\\' => match rest.next().unwrap_or('\\') {
                special if needs_backslash.contains(special) => result.push(special),
                '<' | '>' => result.push_str(r"\b"),
                class @ ('w' | 'W' | 's' | 'S' | 'b' | 'B' | 'n' | 't' | 'r' | '1'..='9') => {
                    result.extend(['\\', class])
                }
                plain => result.push_str(&regex::escape(plain.encode_utf8(&mut [0; 4]))),
            },
            '[' => rest = bracket(rest.as_str(), &mut result).chars(),
            '*' if at_start || result == "^" => result.push_str(r"\*"),
            '^' if !at_start && syntax != Syntax::Extended => result.push_str(r"\^"),
            '$' if syntax != Syntax::Extended && !matches!(rest.clone().next(), None | Some('\\')) => {
                result.push_str(r"\$")
            }
            plain if needs_backslash.contains(plain) => result.extend(['\\', plain]),
            other => result.push(other),
        }
    }
    result
}

/// Translates a bracket expression, given what follows its `[`, and returns what follows its `]`.
fn bracket<'a>(mut rest: &'a str, result: &mut String) -> &'a str {
    result.push('[');
    let mut first = true;
    while let Some(character) = rest.chars().next() {
        let mut length = character.len_utf8();
        match character {
            '^' if result.ends_with('[') && first => {
                result.push('^');
                rest = &rest[1..];
                continue;
            }
            ']' if !first => {
                result.push(']');
                return &rest[1..];
            }
            '[' if let Some(end) = rest.strip_prefix("[:").and_then(|class| class.find(":]")) => {
                length = end + 4;
                result.push_str(&rest[..length]);
            }
            '\\' if rest[1..].starts_with(['n', 't', '/']) => result.push('\\'),
            '[' | ']' | '\\' | '&' | '~' => result.extend(['\\', character]),
            other => result.push(other),
        }
        (rest, first) = (&rest[length..], false);
    }
    rest
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn matches_as_grep_does() {
        for (pattern, syntax, yes, no) in [
            (r"^a\(b\|c\)\{2\}$", Syntax::Basic, "abc", "ab"),
            ("a+(b)", Syntax::Basic, "a+(b)", "aab"),
            (r"^a+\(b\)", Syntax::Emacs, "aab", "a+(b)"),
            (r"\.(log|tmp)$", Syntax::Extended, "a.log", "a_log"),
            ("^[^]a[:digit:]]$", Syntax::Basic, "b", "]"),
            ("*.c", Syntax::Basic, "*.c", "a.c"),
            ("a.c", Syntax::Fixed, "a.c", "abc"),
        ] {
            let regex = compile(&translate(pattern, syntax), false).unwrap();
            assert!(regex.is_match(yes) && !regex.is_match(no), "{pattern}");
        }
        assert!(compile(&translate(r"\(a\)\1", Syntax::Basic), false).is_none());
    }
}
