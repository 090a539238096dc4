//! Commands that give verdicts and change nothing.

mod explain;
pub(super) mod hook;
mod judge;
mod rules;

use std::process::ExitCode;

use super::Globals;

#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// Read one call per line as JSON, and answer each with its verdict
    #[command(after_help = r#"Example:
  echo '{"tool":"bash","arguments":{"command":"rm notes.txt"},"cwd":"/home/sam"}' | dsh-guard judge"#)]
    Judge,
    /// Answer one PreToolUse hook call of Claude Code or Codex
    #[command(after_help = r#"Example:
  echo '{"tool_name":"Bash","tool_input":{"command":"rm notes.txt"},"cwd":"/home/sam"}' | dsh-guard hook"#)]
    Hook,
    /// Show what a command would do, and the verdict that it would get
    #[command(after_help = "Examples:
  dsh-guard explain 'rm -rf build'
  dsh-guard explain --tool pwsh --platform windows --cwd 'C:\\app' 'del *.log'")]
    Explain(explain::Arguments),
    /// List the hazard rules, with the changes in your config
    #[command(after_help = "Examples:\n  dsh-guard rules\n  dsh-guard rules --json")]
    Rules(rules::Arguments),
}

impl Command {
    pub(super) fn run(self, globals: &Globals) -> anyhow::Result<ExitCode> {
        match self {
            Self::Judge => judge::run(globals),
            Self::Hook => Ok(hook::run(globals)),
            Self::Rules(arguments) => rules::run(globals, arguments),
            Self::Explain(arguments) => explain::run(globals, arguments),
        }
    }
}
