//! `dsh-guard explain`: the effects, zones and rule of one command.

use std::io::{self, Write};
use std::process::ExitCode;

use serde_json::json;

use super::judge::{self, Answer};
use crate::Call;
use crate::cli::Globals;
use crate::effects::Shells;
use crate::path::Platform;
use crate::text::printable;

#[derive(clap::Args)]
pub(in crate::cli) struct Arguments {
    /// The command or code, as one argument; several are joined by spaces. Nothing is run
    #[arg(required = true, trailing_var_arg = true)]
    command: Vec<String>,
    /// The tool that would run it [default: pwsh for Windows, else bash]
    #[arg(long, value_parser = ["bash", "pwsh", "run_code"])]
    tool: Option<String>,
    /// The folder that it would run in [default: the current one]
    #[arg(long, value_name = "DIR")]
    cwd: Option<String>,
    /// Judge for another system, without looking at the disk
    #[arg(long)]
    platform: Option<Platform>,
    /// Print the verdict as `judge` does
    #[arg(long)]
    json: bool,
}

pub(super) fn run(globals: &Globals, arguments: Arguments) -> anyhow::Result<ExitCode> {
    let policy = judge::policy(globals, &(arguments.platform, None))?;
    let platform = policy.site().platform;
    let tool = arguments.tool.unwrap_or_else(|| if platform == Platform::Windows { "pwsh" } else { "bash" }.to_owned());
    let key = if tool == "run_code" { "code" } else { "command" };
    let cwd = match arguments.cwd {
        Some(cwd) if platform.is_absolute(&cwd) => cwd,
        relative => format!("{}/{}", judge::current_folder()?, relative.unwrap_or_default()),
    };
    let call = Call::new(tool, json!({ key: arguments.command.join(" ") }), cwd);
    let judgement = policy.judge(&call, &Shells::default());

    let mut output = io::stdout().lock();
    if arguments.json {
        writeln!(output, "{}", serde_json::to_string(&Answer::from(&judgement))?)?;
        return Ok(ExitCode::SUCCESS);
    }
    writeln!(output, "verdict: {}", judgement.action)?;
    if judgement.findings.is_empty() {
        writeln!(output, "  no effect on files that the guard can see")?;
    }
    for finding in &judgement.findings {
        let zone = finding.zone.map_or("-".to_owned(), |zone| zone.to_string());
        let target = finding.target().unwrap_or_else(|| finding.summary());
        let (action, kind, rule) = (finding.action, finding.effect.kind(), finding.rule.id());
        writeln!(output, "  {action:<5}  {kind:<11}  {zone:<9}  {}  ({rule})", printable(&target))?;
    }
    if judgement.decisive().is_some() {
        writeln!(output, "\n{}", judgement.reason())?;
    }
    Ok(ExitCode::SUCCESS)
}
