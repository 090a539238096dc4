//! Shell patterns: `*`, `?`, `[…]`, the extended groups such as `!(a|b)`, and `\` to escape.

use std::borrow::Cow;
use std::collections::BTreeSet;

/// Groups nested deeper than this are read as plain text.
const MAX_GROUP_DEPTH: usize = 8;

/// A parsed pattern. `*` matches any text, slashes too, so paths are matched name by name.
#[derive(Clone, Debug)]
pub struct Pattern {
    tokens: Vec<Token>,
    ignore_case: bool,
}

#[derive(Clone, Debug)]
enum Token {
    Literal(char),
    AnyCharacter,
    AnyText,
    Set { negated: bool, members: Vec<Member> },
    Group { operator: char, choices: Vec<Vec<Token>> },
}

#[derive(Clone, Debug)]
enum Member {
    Range(char, char),
    Class(fn(char) -> bool),
}

/// Whether `pattern` can match anything but its own text.
pub fn has_wildcard(pattern: &str) -> bool {
    pattern.contains(['*', '?', '[', '('])
        && Pattern::new(pattern).tokens.iter().any(|token| !matches!(token, Token::Literal(_)))
}

/// The pattern that matches only `text`.
pub fn escape(text: &str) -> Cow<'_, str> {
    const SPECIAL: [char; 8] = ['\\', '*', '?', '[', ']', '(', ')', '|'];
    if !text.contains(SPECIAL) {
        return text.into();
    }
    text.chars().flat_map(|c| SPECIAL.contains(&c).then_some('\\').into_iter().chain([c])).collect()
}

/// The pattern's text without its escapes.
pub fn unescape(pattern: &str) -> String {
    let mut characters = pattern.chars();
    std::iter::from_fn(|| characters.next().map(|c| if c == '\\' { characters.next().unwrap_or(c) } else { c }))
        .collect()
}

impl Pattern {
    pub fn new(pattern: &str) -> Self {
        let characters: Vec<char> = pattern.chars().collect();
        Self { tokens: parse(&characters, 0), ignore_case: false }
    }

    pub fn ignoring_case(self, ignore_case: bool) -> Self {
        Self { ignore_case, ..self }
    }

    pub fn matches(&self, text: &str) -> bool {
        if self.tokens.iter().any(|token| matches!(token, Token::Group { .. })) {
            return self.prefixes(text).last() == Some(&text.len());
        }
        // Without groups only the latest `*` ever needs to take more text.
        let (mut tokens, mut rest) = (self.tokens.as_slice(), text);
        let mut retry: Option<(&[Token], &str)> = None;
        loop {
            let mut characters = rest.chars();
            match (tokens.split_first(), characters.next()) {
                (None, None) | (Some((Token::AnyText, [])), _) => return true,
                (Some((Token::AnyText, after)), _) => (tokens, retry) = (after, Some((after, rest))),
                (Some((token, after)), Some(c)) if self.accepts(token, c) => {
                    (tokens, rest) = (after, characters.as_str());
                }
                _ => {
                    let Some((after, from)) = retry else { return false };
                    let Some(skipped) = from.chars().next() else { return false };
                    (tokens, rest) = (after, &from[skipped.len_utf8()..]);
                    retry = Some((tokens, rest));
                }
            }
        }
    }

    /// The length of every prefix of `text` that matches, shortest first.
    pub fn prefixes(&self, text: &str) -> Vec<usize> {
        self.advance(&self.tokens, text, BTreeSet::from([0])).into_iter().collect()
    }

    /// The places in `text` where `tokens` can end, having begun at any of `starts`.
    fn advance(&self, tokens: &[Token], text: &str, starts: BTreeSet<usize>) -> BTreeSet<usize> {
        let onwards = |start: usize| (start..=text.len()).filter(|at| text.is_char_boundary(*at));
        tokens.iter().fold(starts, |starts, token| match token {
            Token::AnyText => starts.first().map(|first| onwards(*first).collect()).unwrap_or_default(),
            Token::Group { operator, choices } => {
                let once = |from: &BTreeSet<usize>| -> BTreeSet<usize> {
                    choices.iter().flat_map(|choice| self.advance(choice, text, from.clone())).collect()
                };
                if *operator == '!' {
                    let others = |start: &usize| {
                        let matched = once(&BTreeSet::from([*start]));
                        onwards(*start).filter(move |end| !matched.contains(end))
                    };
                    return starts.iter().flat_map(others).collect();
                }
                let mut ends = once(&starts);
                let mut fresh = ends.clone();
                while matches!(operator, '*' | '+') && !fresh.is_empty() {
                    fresh = &once(&fresh) - &ends;
                    ends.extend(&fresh);
                }
                if matches!(operator, '*' | '?') { &ends | &starts } else { ends }
            }
            single => {
                let step = |at: usize| {
                    text[at..].chars().next().filter(|c| self.accepts(single, *c)).map(|c| at + c.len_utf8())
                };
                starts.into_iter().filter_map(step).collect()
            }
        })
    }

    fn accepts(&self, token: &Token, character: char) -> bool {
        let any_case = |test: &dyn Fn(char) -> bool| {
            test(character) || self.ignore_case && character.to_lowercase().chain(character.to_uppercase()).any(test)
        };
        match token {
            Token::Literal(literal) => any_case(&|c| c == *literal),
            Token::Set { negated, members } => {
                let holds = |c: char| {
                    members.iter().any(|member| match member {
                        Member::Range(low, high) => (*low..=*high).contains(&c),
                        Member::Class(test) => test(c),
                    })
                };
                any_case(&holds) != *negated
            }
            _ => true,
        }
    }
}

fn parse(mut rest: &[char], depth: usize) -> Vec<Token> {
    let mut tokens = Vec::with_capacity(rest.len());
    // Once a bracket is found unclosed, so is every later one: looking again would be quadratic.
    let (mut groups_close, mut sets_close) = (depth < MAX_GROUP_DEPTH, true);
    while let [first, after @ ..] = rest {
        let special = match (first, after) {
            ('?' | '*' | '+' | '@' | '!', ['(', inside @ ..]) if groups_close => {
                let found = group(*first, inside, depth);
                groups_close = found.is_some();
                found
            }
            ('[', _) if sets_close => {
                let found = set(after);
                sets_close = found.is_some();
                found
            }
            ('\\', [escaped, after @ ..]) => Some((Token::Literal(*escaped), after)),
            _ => None,
        };
        let plain = match first {
            '*' => Token::AnyText,
            '?' => Token::AnyCharacter,
            _ => Token::Literal(*first),
        };
        let (token, after) = special.unwrap_or((plain, after));
        tokens.push(token);
        rest = after;
    }
    tokens
}

fn group(operator: char, inside: &[char], depth: usize) -> Option<(Token, &[char])> {
    let (mut choices, mut start, mut open, mut at) = (Vec::new(), 0, 0, 0);
    loop {
        match inside.get(at)? {
            '\\' => at += 1,
            '(' => open += 1,
            ')' if open > 0 => open -= 1,
            end @ ('|' | ')') if open == 0 => {
                choices.push(parse(&inside[start..at], depth + 1));
                start = at + 1;
                if *end == ')' {
                    return Some((Token::Group { operator, choices }, &inside[start..]));
                }
            }
            _ => {}
        }
        at += 1;
    }
}

fn set(inside: &[char]) -> Option<(Token, &[char])> {
    let negated = matches!(inside.first(), Some('!' | '^'));
    let mut rest = &inside[usize::from(negated)..];
    let mut members = Vec::new();
    loop {
        if let ['[', ':', after @ ..] = rest
            && let Some(end) = after.iter().take(8).position(|c| *c == ':')
            && after.get(end + 1) == Some(&']')
        {
            members.push(Member::Class(class(&after[..end].iter().collect::<String>())));
            rest = &after[end + 2..];
            continue;
        }
        let (low, high, after) = match rest {
            [']', after @ ..] if !members.is_empty() => return Some((Token::Set { negated, members }, after)),
            ['\\', one, after @ ..] => (one, one, after),
            [low, '-', high, after @ ..] if *high != ']' => (low, high, after),
            [one, after @ ..] => (one, one, after),
            [] => return None,
        };
        members.push(Member::Range(*low, *high));
        rest = after;
    }
}

fn class(name: &str) -> fn(char) -> bool {
    match name {
        "alpha" => char::is_alphabetic,
        "alnum" => char::is_alphanumeric,
        "digit" => |c| c.is_ascii_digit(),
        "xdigit" => |c| c.is_ascii_hexdigit(),
        "lower" => char::is_lowercase,
        "upper" => char::is_uppercase,
        "space" => char::is_whitespace,
        "blank" => |c| c == ' ' || c == '\t',
        "punct" => |c| c.is_ascii_punctuation(),
        "cntrl" => char::is_control,
        "word" => |c| c.is_alphanumeric() || c == '_',
        _ => |c| !c.is_control(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn matches_as_bash_does() {
        for (pattern, yes, no) in [
            ("*.y*ml", "a.yaml", "a.yaml.bak"),
            ("202?.pdf", "2023.pdf", "202.pdf"),
            ("[!a-c]*", "dog", "cat"),
            ("[]x]", "]", "y"),
            ("[[:digit:]][[:upper:]]", "1A", "1a"),
            (r"a\*", "a*", "ab"),
            ("a[", "a[", "a"),
            ("!(keep|*.md)", "lose", "a.md"),
            ("+(ab|c).@(x|y)", "abcab.y", ".y"),
            ("?(a)*(b)c", "bbc", "aac"),
            ("计?.md", "计划.md", "计.md"),
        ] {
            assert!(Pattern::new(pattern).matches(yes), "{pattern} should match {yes}");
            assert!(!Pattern::new(pattern).matches(no), "{pattern} should not match {no}");
        }
    }

    #[test]
    fn escaped_text_matches_only_itself() {
        let text = r"a*[b]\!(c|d)?";
        assert!(!has_wildcard(&escape(text)));
        assert!(Pattern::new(&escape(text)).matches(text));
        assert_eq!(unescape(&escape(text)), text);
    }
}
