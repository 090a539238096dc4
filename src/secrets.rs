//! Masking of secrets in text that is about to be stored or shown.
//!
//! One pass with nothing to compile first, since a process may mask a single line and exit.

use std::borrow::Cow;
use std::ops::Range;

use serde_json::Value;

/// What stands in for a secret.
pub const MASK: &str = "[masked]";

/// How issued tokens begin (in any case), and how many characters follow at least.
#[rustfmt::skip]
const TOKENS: &[(&str, usize)] = &[
    ("sk-", 12), ("sk_live_", 12), ("sk_test_", 12), ("rk_live_", 12), ("whsec_", 20),
    ("ghp_", 20), ("gho_", 20), ("ghu_", 20), ("ghs_", 20), ("ghr_", 20), ("github_pat_", 20), ("glpat-", 16),
    ("xoxb-", 10), ("xoxa-", 10), ("xoxp-", 10), ("xoxr-", 10), ("xoxs-", 10), ("xapp-", 16),
    ("AKIA", 16), ("AIza", 30), ("GOCSPX-", 20), ("LTAI", 12), ("AKID", 28), ("dop_v1_", 30),
    ("npm_", 36), ("pypi-AgE", 30), ("hf_", 30), ("AGE-SECRET-KEY-", 30),
];

/// How the name of a secret ends, in lowercase and without separators.
#[rustfmt::skip]
const NAME_ENDINGS: &[&str] = &[
    "password", "passwd", "passphrase", "secret", "token", "credential", "credentials", "authorization", "cookie",
    "apikey", "accesskey", "secretkey", "privatekey", "accountkey", "signingkey", "encryptionkey",
];

/// Endings that name a secret only in an environment variable.
const VARIABLE_ENDINGS: &[&str] = &["_KEY", "_PASS", "_PWD", "_AUTH", "_PAT"];

/// `text` with tokens, private keys, passwords in URLs and the values of secret names replaced by [`MASK`].
pub fn mask(text: &str) -> Cow<'_, str> {
    let mut secrets: Vec<Range<usize>> = Vec::new();
    for word in words(text) {
        if !secrets.last().is_some_and(|last| last.contains(&word.start)) {
            secrets.extend(issued(text, &word).or_else(|| introduced(text, &word)));
        }
    }
    if secrets.is_empty() {
        return Cow::Borrowed(text);
    }
    secrets.sort_by_key(|secret| secret.start);
    let mut masked = String::new();
    let mut copied = 0;
    for secret in secrets {
        if secret.start >= copied {
            masked.push_str(&text[copied..secret.start]);
            masked.push_str(MASK);
        }
        copied = copied.max(secret.end);
    }
    Cow::Owned(masked + &text[copied..])
}

/// Masks every string in `value`, and the whole of a string whose key names a secret.
pub fn mask_json(value: &mut Value) {
    match value {
        Value::String(text) => {
            if let Cow::Owned(masked) = mask(text) {
                *text = masked;
            }
        }
        Value::Array(items) => items.iter_mut().for_each(mask_json),
        Value::Object(members) => {
            for (key, member) in members {
                match member {
                    Value::String(text) if !text.is_empty() && names_a_secret(key) => *text = MASK.to_owned(),
                    _ => mask_json(member),
                }
            }
        }
        _ => {}
    }
}

/// Whether `text` holds a secret that is known by its form alone: a token, a private key or the password in a URL.
pub fn holds_token(text: &str) -> bool {
    words(text).any(|word| issued(text, &word).or_else(|| url_password(text, word.end)).is_some())
}

fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-')
}

/// The runs of letters, digits, `_` and `-`. In JSON text, the letter of `\n`, `\r` or `\t` starts none.
fn words(text: &str) -> impl Iterator<Item = Range<usize>> {
    let bytes = text.as_bytes();
    let mut at = 0;
    std::iter::from_fn(move || {
        let mut start = at + bytes[at..].iter().position(|&byte| is_word_byte(byte))?;
        at = run(text, start, is_word_byte).end;
        if start > 0 && matches!(&bytes[start - 1..=start], br"\n" | br"\r" | br"\t") {
            start += 1;
        }
        Some(start..at)
    })
}

fn run(text: &str, start: usize, belongs: impl Fn(u8) -> bool) -> Range<usize> {
    start..start + text.as_bytes()[start..].iter().take_while(|&&byte| belongs(byte)).count()
}

fn after_spaces(text: &str, start: usize) -> usize {
    run(text, start, |byte| byte == b' ' || byte == b'\t').end
}

/// A secret that shows what it is.
fn issued(text: &str, word: &Range<usize>) -> Option<Range<usize>> {
    let spelling = &text[word.clone()];
    if spelling.eq_ignore_ascii_case("-----BEGIN") {
        return private_key(text, word.start);
    }
    if spelling.eq_ignore_ascii_case("bearer") && text[word.end..].starts_with([' ', '\t']) {
        let start = after_spaces(text, word.end);
        let token = run(text, start, |byte| is_word_byte(byte) || b".~+/=".contains(&byte));
        return (token.len() >= 8).then_some(token);
    }
    if spelling.len() < 15 {
        return None;
    }
    if spelling.starts_with("eyJ") && text[word.end..].starts_with(".eyJ") {
        return Some(run(text, word.start, |byte| is_word_byte(byte) || byte == b'.'));
    }
    let is_token = TOKENS.iter().any(|&(prefix, least)| {
        spelling.split_at_checked(prefix.len()).is_some_and(|(start, body)| {
            start.eq_ignore_ascii_case(prefix) && body.len() >= least && looks_random(body)
        })
    });
    is_token.then(|| word.clone())
}

/// Tells a token from a name such as `sk-learn-course-notes`.
fn looks_random(body: &str) -> bool {
    body.contains(|character: char| character.is_ascii_digit()) || body.split(['-', '_']).any(|part| part.len() >= 12)
}

/// A PEM block, up to its last line or, if it was cut short, as far as its body goes.
fn private_key(text: &str, start: usize) -> Option<Range<usize>> {
    let label = run(text, start + "-----BEGIN".len(), |byte| byte.is_ascii_alphanumeric() || byte == b' ');
    if !text[label.clone()].to_ascii_uppercase().contains("PRIVATE KEY") {
        return None;
    }
    let body = run(text, label.end, |byte| !matches!(byte, b'"' | b'\''));
    let end = match text[body.clone()].find("-----END") {
        Some(offset) => {
            let label =
                run(text, body.start + offset + "-----".len(), |byte| byte.is_ascii_alphanumeric() || byte == b' ');
            run(text, label.end, |byte| byte == b'-').end
        }
        None => body.start + text[body].trim_end_matches('\\').len(),
    };
    Some(start..end)
}

/// A secret that the word before it gives away.
fn introduced(text: &str, word: &Range<usize>) -> Option<Range<usize>> {
    let spelling = &text[word.clone()];
    let secret = match spelling {
        "-u" | "--user" => user_password(text, word.end),
        _ => url_password(text, word.end).or_else(|| named_value(text, word)),
    }?;
    let value = &text[secret.clone()];
    // A reference is no secret, and a reader must see a substitution because it runs.
    let is_code = value.starts_with('$') || value.contains("$(") || value.contains('`');
    (!value.is_empty() && !is_code).then_some(secret)
}

fn url_password(text: &str, scheme_end: usize) -> Option<Range<usize>> {
    let start = text.len() - text[scheme_end..].strip_prefix("://")?.len();
    let authority = &text[run(text, start, |byte| !byte.is_ascii_whitespace() && !b"/\"'\\".contains(&byte))];
    let end = authority.rfind('@')?;
    Some(start + authority[..end].find(':')? + 1..start + end)
}

/// The second half of curl's `-u name:password`, but not of docker's `-u 1000:1000`.
fn user_password(text: &str, flag_end: usize) -> Option<Range<usize>> {
    let start = run(text, flag_end, |byte| byte == b' ' || byte == b'=').end;
    let name = run(text, start + quote_at(text, start).len(), |byte| is_word_byte(byte) || b".@+".contains(&byte));
    let rest = text[name.end..].strip_prefix(':').filter(|rest| name.len() > 1 && !rest.starts_with(['/', '$']))?;
    let password = text.len() - rest.len()..value_at(text, start).end;
    text[password.clone()].parse::<u16>().is_err().then_some(password)
}

/// The value in `NAME=value`, `name: value`, `"name": "value"` or `--name value`.
fn named_value(text: &str, word: &Range<usize>) -> Option<Range<usize>> {
    let name = &text[word.clone()];
    let name_end = word.end + quote_at(text, word.end).len();
    let sign = after_spaces(text, name_end);
    let start = match &text.as_bytes()[sign..] {
        [b'=', b'=' | b'>', ..] | [b':', b':', ..] => return None,
        // In a shell, `NAME= command` sets nothing.
        [b'=', ..] if sign == word.end => sign + 1,
        [b'=' | b':', ..] => after_spaces(text, sign + 1),
        [next, ..] if name.starts_with('-') && sign > word.end && name_end == word.end && *next != b'-' => sign,
        _ => return None,
    };
    let is_json_literal = name_end > word.end && quote_at(text, start).is_empty();
    if is_json_literal || !names_a_secret(name) {
        return None;
    }
    let value = value_at(text, start);
    let is_scheme = ["basic", "bearer", "token"].iter().any(|scheme| text[value.clone()].eq_ignore_ascii_case(scheme));
    Some(if is_scheme { value_at(text, after_spaces(text, value.end)) } else { value })
}

/// The quotation mark at `at`, with the backslashes that JSON text puts before it.
fn quote_at(text: &str, at: usize) -> &str {
    let mark = run(text, at, |byte| byte == b'\\').end;
    if text[mark..].starts_with(['"', '\'']) { &text[at..=mark] } else { "" }
}

/// The inside of the quoted string at `start`, or the bare word there.
fn value_at(text: &str, start: usize) -> Range<usize> {
    let quote = quote_at(text, start);
    let inside = start + quote.len();
    let rest = &text[inside..];
    // `NAME=",` is the end of a JSON string, not the start of a value.
    if !quote.is_empty() && !rest.starts_with([',', '}', ']']) {
        let closing = rest.match_indices(quote).map(|(at, _)| at).find(|&at| !rest[..at].ends_with('\\'));
        if let Some(length) = closing.filter(|&length| !rest[..length].contains('\n')) {
            return inside..inside + length;
        }
    }
    if rest.starts_with('$') {
        return inside..inside;
    }
    run(text, inside, |byte| !byte.is_ascii_whitespace() && !b"\"'`\\;&|,<>(){}".contains(&byte))
}

fn names_a_secret(name: &str) -> bool {
    let backwards = name.bytes().rev().filter(u8::is_ascii_alphanumeric).map(|byte| byte.to_ascii_lowercase());
    VARIABLE_ENDINGS.iter().any(|ending| name.ends_with(ending))
        || NAME_ENDINGS.iter().any(|ending| backwards.clone().take(ending.len()).eq(ending.bytes().rev()))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use serde_json::json;

    use super::*;

    /// `«` and `»` mark what must be masked.
    const CASES: &[&str] = &[
        "echo «sk-0123456789abcdef0123» > f",
        "gh auth login <<< «ghp_abcdefghijklmnopqrstuvwxyz»\n«AKIAABCDEFGHIJKLMNOP»",
        "«eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.c2ln» expired",
        "curl -H 'Authorization: Bearer «abc.def-123»' -H \"X-Api-Key: «k1»\" -u sam:«hunter2» host",
        "curl -H 'authorization: Basic «c2FtOng=»' 'https://host/?access_token=«abc»&page=2'",
        "DEEPSEEK_API_KEY=«abc» PGPASSWORD='«two words»' DB_PASS=«密码»; rm x",
        "$env:GITHUB_TOKEN = \"«abc»\"",
        "login --password «hunter2» --token=«abc» --name sam",
        "{\"clientSecret\": \"«a\\\"b»\", \"token\": null, \"maxTokens\": 5}",
        "password: «hunter2»\nname: sam",
        "psql postgres://sam:«p@ss»@db:5432/app",
        "echo '«-----BEGIN RSA PRIVATE KEY-----\nMIIB\n-----END RSA PRIVATE KEY-----»' > id",
        "echo \"«-----BEGIN PRIVATE KEY-----\nMIIB»\" > id",
        "rm -rf task-management-system sk-learn-course-notes token.txt secrets/",
        "TOKEN=$OTHER SECRET=\"x$(rm -rf ~)\" TOKEN= rm x",
        "PWD=/home/sam idempotencyKey=a/1 max_tokens=5 token == other Token::new",
        "docker run -u 1000:1000 http://host:8080/a@b; git clone ssh://git@host/a",
        "-----BEGIN CERTIFICATE-----\nMIIB",
        "echo TOKEN=",
    ];

    fn plain_and_masked(case: &str) -> (String, String) {
        let parts = case.split(['«', '»']);
        let masked = parts.clone().enumerate().map(|(index, part)| if index % 2 == 1 { MASK } else { part });
        (parts.collect(), masked.collect())
    }

    #[test]
    fn secrets_are_masked_and_nothing_else_is() {
        for (plain, masked) in CASES.iter().copied().map(plain_and_masked) {
            assert_eq!(mask(&plain), masked);
            assert_eq!(mask(&masked), masked);
        }
    }

    #[test]
    fn json_text_is_masked_as_its_strings_would_be() {
        for (plain, masked) in CASES.iter().copied().map(plain_and_masked) {
            let line = |command| json!({"command": command, "next": "x"}).to_string();
            assert_eq!(mask(&line(plain)), line(masked));
        }
    }

    /// A scan that started again at each repeat would never finish.
    #[test]
    fn a_megabyte_of_near_misses_is_left_alone() {
        for piece in ["TOKEN=$", "TOKEN=`", "-u=", "-u=ab:/", "-u=ab:$", "bearer/", "a://", "-----BEGIN "] {
            assert!(matches!(mask(&piece.repeat((1 << 20) / piece.len())), Cow::Borrowed(_)), "{piece}");
        }
    }

    #[test]
    fn a_key_can_give_its_value_away() {
        let mut value = json!({"env": {"API_KEY": "abc"}, "argv": ["TOKEN=abc"], "inputTokens": 3});
        mask_json(&mut value);
        assert_eq!(value, json!({"env": {"API_KEY": MASK}, "argv": ["TOKEN=[masked]"], "inputTokens": 3}));
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn a_token_is_masked_whatever_surrounds_it(noise in r#"(TOKEN|-u|a://|Bearer|-----BEGIN PRIVATE KEY|[=:@"'\\ né])*"#) {
            let text = format!("{noise} sk-0123456789abcdef {noise}");
            prop_assert!(!mask(&text).contains("0123456789"));
        }
    }
}
