//! Reading a Windows command line, which is one string that each program splits for itself.

/// The line that cmd's own arguments tell it to run, and whether they turn delayed expansion on.
pub fn read(arguments: &str) -> (Option<String>, bool) {
    let lower = arguments.to_ascii_lowercase();
    let Some(at) = ["/c", "/k", "/r"].iter().filter_map(|switch| lower.find(switch)).min() else {
        return (None, lower.contains("/v:on"));
    };
    let (switches, line) = (&lower[..at], arguments[at + 2..].trim_start());
    let delayed = switches.contains("/v") && !switches.contains("/v:off");
    // cmd drops the first and the last quote, unless they are the only two and enclose a program's name.
    let keeps_quotes = !switches.contains("/s")
        && matches!(line.split('"').collect::<Vec<_>>()[..], [_, name, _] if is_program_name(name));
    let stripped = line.strip_prefix('"').filter(|_| !keeps_quotes).map(|rest| match rest.rsplit_once('"') {
        Some((inside, after)) => format!("{inside}{after}"),
        None => rest.to_owned(),
    });
    (Some(stripped.unwrap_or_else(|| line.to_owned())), delayed)
}

fn is_program_name(name: &str) -> bool {
    let lower = name.to_ascii_lowercase();
    let starts_with_folder =
        lower.split(' ').next().is_some_and(|first| first.contains('\\') && !first.ends_with(".exe"));
    [".exe", ".com", ".bat", ".cmd"].iter().any(|end| lower.ends_with(end))
        && starts_with_folder
        && !name.contains(['&', '<', '>', '(', ')', '@', '^', '|'])
}

/// The program at the start of `line`, and the rest.
pub fn split_program(line: &str) -> Option<(String, &str)> {
    let (line, mut quoted) = (line.trim_start(), false);
    let ends = |c: char| {
        quoted ^= c == '"';
        !quoted && super::syntax::is_delimiter(c)
    };
    let (program, rest) = line.split_at(line.find(ends).unwrap_or(line.len()));
    Some((program.replace('"', ""), rest)).filter(|(program, _)| !program.is_empty())
}

/// Splits as the C runtime does, where `\"` is a quote. So `"C:\dir\"` does not end where it seems to.
pub fn split_arguments(line: &str) -> Vec<String> {
    let (mut words, mut word) = (Vec::new(), None::<String>);
    let (mut characters, mut quoted, mut backslashes) = (line.chars().peekable(), false, 0);
    while let Some(c) = characters.next() {
        match c {
            ' ' | '\t' if !quoted => words.extend(word.take()),
            '"' => {
                let word = word.get_or_insert_default();
                word.truncate(word.len() - usize::div_ceil(backslashes, 2));
                if backslashes % 2 == 1 || quoted && characters.next_if_eq(&'"').is_some() {
                    word.push('"');
                } else {
                    quoted = !quoted;
                }
            }
            _ => word.get_or_insert_default().push(c),
        }
        backslashes = if c == '\\' { backslashes + 1 } else { 0 };
    }
    words.extend(word);
    words
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn splits_as_the_c_runtime_does() {
        assert_eq!(split_arguments(r#""a b c" d  e"#), ["a b c", "d", "e"]);
        assert_eq!(split_arguments(r#"a\\\b d"e f"g "" h"#), [r"a\\\b", "de fg", "", "h"]);
        assert_eq!(split_arguments(r#"a\\\"b a\\\\"b c" d"#), [r#"a\"b"#, r"a\\b c", "d"]);
        assert_eq!(split_arguments(r#""C:\dir\" /MIR"#), [r#"C:\dir" /MIR"#]);
    }
}
