//! SQL, as far as telling its statements apart.

/// The words of each statement in lower case, without comments or punctuation. A string or a quoted name is one word,
/// which keeps its case and starts with `'`.
pub(crate) fn statements(text: &str) -> Vec<Vec<String>> {
    let (mut statements, mut words, mut rest) = (Vec::new(), Vec::new(), text);
    let is_word = |c: char| c.is_alphanumeric() || c == '_';
    while let Some(first) = rest.chars().next() {
        let after = &rest[first.len_utf8()..];
        let until = |end: &str| after.split_once(end).unwrap_or((after, ""));
        rest = match first {
            '-' if after.starts_with('-') => until("\n").1,
            '/' if after.starts_with('*') => until("*/").1,
            '\'' | '"' | '`' => {
                let (inside, after) = until(&rest[..1]);
                words.push(format!("'{inside}"));
                after
            }
            ';' => {
                statements.push(std::mem::take(&mut words));
                after
            }
            _ if is_word(first) => {
                let (word, after) = rest.split_at(rest.find(|c| !is_word(c)).unwrap_or(rest.len()));
                words.push(word.to_lowercase());
                after
            }
            _ => after,
        };
    }
    statements.push(words);
    statements.retain(|words| !words.is_empty());
    statements
}
