//! Compares this parser with PowerShell's own, which only parses the snippets and runs none of them.

use super::{Argument, Command, Expr};

/// A command's words: their values where those are constant, else `?`.
pub fn words(command: &Command) -> Vec<String> {
    fn word(expr: &Expr) -> String {
        match expr {
            Expr::Text(text) => text.clone(),
            Expr::Number(number) => number.to_string(),
            Expr::Variable(name) => format!("${}", name.to_lowercase()),
            Expr::List(items) => items.iter().map(word).collect::<Vec<_>>().join(","),
            _ => "?".to_owned(),
        }
    }
    let arguments = command.arguments.iter().map(|argument| match argument {
        Argument::Named(name, None) => format!("-{name}"),
        Argument::Named(name, Some(value)) => format!("-{name}:{}", word(value)),
        Argument::Bare(value) | Argument::Value(value) => word(value),
        Argument::Splat(name) => format!("${name}"),
        Argument::Verbatim(text) => format!("--%\n{text}"),
    });
    std::iter::once(word(&command.name)).chain(arguments).collect()
}

#[cfg(unix)]
mod against_pwsh {
    use std::process::Command;

    use crate::effects::powershell::syntax::Parser;

    type Commands = Vec<Vec<String>>;

    fn ours(snippet: &str) -> Option<Commands> {
        let mut parser = Parser::new(snippet);
        parser.script().ok().map(|_| parser.commands)
    }

    fn theirs(snippets: &[String]) -> Vec<Option<Commands>> {
        let home = tempfile::tempdir().unwrap();
        let input = home.path().join("snippets.json");
        std::fs::write(&input, serde_json::to_vec(snippets).unwrap()).unwrap();
        let output = Command::new("pwsh")
            .args(["-NoProfile", "-NonInteractive", "-File"])
            .arg(concat!(env!("CARGO_MANIFEST_DIR"), "/fixtures/powershell/command-words.ps1"))
            .arg(input)
            .env("HOME", home.path())
            .envs([("POWERSHELL_TELEMETRY_OPTOUT", "1"), ("POWERSHELL_UPDATECHECK", "Off")])
            .output()
            .expect("pwsh is on PATH; scripts/test installs it");
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        serde_json::from_slice(&output.stdout).unwrap()
    }

    /// How many of the snippets PowerShell accepts, and those among them that we read differently.
    fn compare(snippets: &[String]) -> (usize, Vec<String>) {
        let sorted = |mut commands: Commands| {
            commands.sort();
            commands
        };
        let accepted: Vec<_> = snippets.iter().zip(theirs(snippets)).filter(|(_, theirs)| theirs.is_some()).collect();
        let differences = accepted.iter().filter_map(|(snippet, theirs)| {
            let (ours, theirs) = (ours(snippet).map(sorted), theirs.clone().map(sorted));
            (ours != theirs).then(|| format!("{snippet:?}\n    ours   {ours:?}\n    theirs {theirs:?}"))
        });
        (accepted.len(), differences.collect())
    }

    /// One snippet a line, with `⏎` and `␍` for line breaks. `POWERSHELL_SNIPPETS` names another such file.
    fn snippets() -> Vec<String> {
        let own = concat!(env!("CARGO_MANIFEST_DIR"), "/fixtures/powershell/snippets.txt");
        let text = std::fs::read_to_string(std::env::var_os("POWERSHELL_SNIPPETS").unwrap_or(own.into())).unwrap();
        text.lines().map(|line| line.replace('⏎', "\n").replace('␍', "\r")).collect()
    }

    #[test]
    fn snippets_give_the_same_command_words() {
        let snippets = snippets();
        let (accepted, differences) = compare(&snippets);
        println!("pwsh accepts {accepted} of {}; {} differ", snippets.len(), differences.len());
        assert!(accepted > snippets.len() / 2);
        assert!(differences.is_empty(), "{}", differences.join("\n"));
    }

    #[test]
    fn spliced_snippets_give_the_same_command_words() {
        let snippets: Vec<Vec<char>> = snippets().iter().map(|snippet| snippet.chars().collect()).collect();
        let mut random = fastrand::Rng::with_seed(7);
        let mut splice = || -> String {
            let (head, tail) = (random.choice(&snippets).unwrap(), random.choice(&snippets).unwrap());
            head[..random.usize(..=head.len())].iter().chain(&tail[random.usize(..=tail.len())..]).collect()
        };
        let spliced: Vec<String> = (0..3000).map(|_| splice()).collect();
        let (accepted, differences) = compare(&spliced);
        println!(
            "pwsh accepts {accepted} of {}; {} differ\n{}",
            spliced.len(),
            differences.len(),
            differences.join("\n")
        );
        assert!(accepted > 1000);
        assert!(differences.len() * 100 <= accepted);
    }
}
