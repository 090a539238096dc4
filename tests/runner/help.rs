//! What both programs say about themselves.

use std::process::Command;

use crate::support::{ACCEPT, Bench};

const PROGRAMS: [(&str, &str); 2] = [("accept", ACCEPT), ("dsh-guard", env!("CARGO_BIN_EXE_dsh-guard"))];

/// Commands that change something, speak a protocol, or print a file.
const NOT_READING: &str = "run init record schema completions mcp drill validate install uninstall bundle \
                           undo restore allow revoke trust serve judge hook";

fn printed(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{command:?}: {output:?}");
    String::from_utf8(output.stdout).unwrap()
}

/// The words and the help of every command that has none beneath it.
fn leaves(program: &str, words: &[&str]) -> Vec<(String, String)> {
    let help = printed(Command::new(program).args(words).arg("--help"));
    let Some((_, listed)) = help.split_once("Commands:\n") else { return vec![(words.join(" "), help)] };
    assert!(help.contains("\nExample"), "{words:?} has no example");
    let names = listed.lines().map_while(|line| line.split_whitespace().next()).filter(|name| *name != "help");
    names.flat_map(|name| leaves(program, &[words, &[name]].concat())).collect()
}

#[test]
fn every_command_has_an_example_and_each_reading_one_takes_json() {
    for (name, program) in PROGRAMS {
        for (command, help) in leaves(program, &[]) {
            let (options, examples) =
                help.split_once("\nExample").unwrap_or_else(|| panic!("{command} has no example"));
            let uses = examples.lines().filter_map(|line| Some(line.split_once(&format!("{name} {command}"))?.1));
            let uses: Vec<_> = uses.map(|rest| rest.split("  ").next().unwrap()).collect();
            assert!(!uses.is_empty(), "no example of {command} uses it");
            for flag in uses.iter().flat_map(|rest| rest.split(' ')).filter(|word| word.starts_with("--")) {
                assert!(options.contains(flag), "an example of {command} has the unknown {flag}");
            }
            let is_reading = !NOT_READING.split(' ').any(|other| command.rsplit(' ').next() == Some(other));
            assert!(!is_reading || options.contains("--json"), "{command} lacks --json");
        }
    }
}

#[test]
fn completions_name_the_commands_for_every_shell() {
    for ((_, program), command) in PROGRAMS.into_iter().zip(["report", "approvals"]) {
        for shell in ["bash", "zsh", "fish", "powershell", "elvish"] {
            assert!(printed(Bench::new().command(program).args(["completions", shell])).contains(command), "{shell}");
        }
    }
}

#[cfg(target_os = "linux")]
#[test]
fn bash_completes_a_command() {
    let script = r#"source <("$0" completions bash); COMP_WORDS=(accept repo) COMP_CWORD=1; _accept accept repo accept; echo $COMPREPLY"#;
    assert_eq!(printed(Command::new("bash").args(["-c", script, ACCEPT])), "report\n");
}
