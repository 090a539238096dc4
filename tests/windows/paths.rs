//! Calls on Windows, judged without a disk, with the exact paths of their effects.

use std::collections::BTreeSet;

use dsh_accept::effects::Shells;
use dsh_accept::path::Platform;
use dsh_accept::policy::{Action, Judgement, Policy};
use dsh_accept::{Call, Config, Environment, ShellUse};
use serde_json::json;

pub const CMD_CASES: &str = include_str!("../../fixtures/windows/cmd.txt");
const CALL_CASES: &str = include_str!("../../fixtures/windows/calls.txt");

pub fn policy() -> Policy {
    let variables = [("USERPROFILE", r"C:\home\sam"), ("DOCS", r"C:\home\sam\docs"), ("TEMP", r"C:\temp")];
    let variables = variables.map(|(name, value)| (name.to_owned(), value.to_owned()));
    Policy::new(Config::default(), Environment::new(Platform::Windows, variables))
}

pub fn judge(policy: &Policy, tool: &str, command: &str) -> Judgement {
    policy.judge(&Call::new(tool, json!({ "command": command }), r"C:\work\app"), &Shells::default())
}

/// A PowerShell command that hands `line` to cmd as it is.
pub fn through_cmd(line: &str) -> String {
    format!("Start-Process cmd '/s /c \"{}\"'", line.replace('\'', "''"))
}

/// Each command with its effects, written as `kind path`.
pub fn cases(text: &str) -> impl Iterator<Item = (&str, BTreeSet<&str>)> {
    text.lines().filter(|line| !line.starts_with('#')).map(|line| {
        let (command, effects) = line.split_once(" ⇒").unwrap();
        (command, effects.split('|').map(str::trim).filter(|effect| !effect.is_empty()).collect())
    })
}

fn assert_effects<'a>(cases: impl Iterator<Item = (&'a str, String, BTreeSet<&'a str>)>) {
    let (policy, mut wrong) = (policy(), Vec::new());
    for (tool, command, expected) in cases {
        let findings = judge(&policy, tool, &command).findings;
        let shown = |effect: &dsh_accept::effects::Effect| {
            format!("{} {}", effect.kind(), effect.path().map(ToString::to_string).unwrap_or_default())
        };
        let found: BTreeSet<String> = findings.iter().map(|finding| shown(&finding.effect)).collect();
        if !found.iter().eq(&expected) {
            wrong.push(format!("{command}\n    found {found:?}"));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn cmd_lines_have_exactly_their_effects() {
    assert_effects(cases(CMD_CASES).map(|(line, effects)| ("pwsh", through_cmd(line), effects)));
}

#[test]
fn calls_have_exactly_their_effects() {
    assert_effects(cases(CALL_CASES).map(|(call, effects)| {
        let (tool, command) = call.split_once(' ').unwrap();
        (tool, command.to_owned(), effects)
    }));
}

#[test]
fn windows_hazards_are_stopped_in_any_case_and_previews_pass() {
    let policy = policy();
    for (command, rule) in [
        ("FORMAT.COM D: /Q", Some("disk-format")),
        ("'select disk 1', 'Clean' | diskpart", Some("disk-format")),
        ("'clean' > s.txt; cmd /c diskpart /s s.txt", Some("disk-format")),
        ("Get-Disk 1 | Clear-Disk -RemoveData", Some("disk-format")),
        ("Format-Volume -DriveLetter D", Some("disk-format")),
        ("Format-Volume -DriveLetter D -WhatIf", None),
        ("'list disk' | diskpart", None),
        ("vssadmin.exe DELETE Shadows /All", Some("shadow-copy-delete")),
        ("Get-CimInstance Win32_ShadowCopy | Remove-CimInstance", Some("shadow-copy-delete")),
        ("Get-WmiObject Win32_Shadowcopy | % { $_.Delete() }", Some("shadow-copy-delete")),
        ("Get-CimInstance Win32_ShadowCopy | Select-Object ID", None),
        (r"REG Delete HKCU\Software\App /f", Some("registry-delete")),
        (r"Remove-Item HKCU:\Software\App -Recurse", Some("registry-delete")),
        (r"cd HKLM:\Software; Remove-ItemProperty App -Name Path", Some("registry-delete")),
        (r"Get-ItemProperty HKCU:\Software\App", None),
        ("wsl --unregister Ubuntu", Some("wsl-unregister")),
        ("Clear-RecycleBin -Force", Some("recycle-bin-clear")),
        (r"[IO.File]::OpenWrite('\\.\PhysicalDrive0')", Some("device-write")),
    ] {
        let judgement = judge(&policy, "pwsh", command);
        assert_eq!(judgement.decisive().map(|finding| finding.rule.id()), rule, "{command}");
    }
}

#[test]
fn a_lasting_powershell_may_have_any_variable_from_an_earlier_call() {
    let (policy, mut shells) = (policy(), Shells::assuming_new());
    let mut actions = Vec::new();
    for _ in 0..2 {
        let mut call = Call::new("pwsh", json!({ "command": "if ($old) { del $old }" }), r"C:\work\app");
        call.shell = ShellUse::Continued;
        let judgement = policy.judge(&call, &shells);
        actions.push(judgement.action);
        shells.apply(judgement.shell.unwrap());
    }
    assert_eq!(actions, [Action::Allow, Action::Ask]);
}
