//! DSH's tool pipeline in Rust: the real guard judges each call, and real shells run it.

mod guard;
mod tools;

use std::path::Path;
use std::time::Instant;

use anyhow::{Context, Result, bail};
use dsh_accept::serve::protocol::{self, Prompt, Reply, Request, ToolCall};

use super::hook::{Decision, Question};
use super::{Boot, End, Exchange, Host, Mounted, NEVER_HELD, NoAgent, Opened};
use crate::model::ToolResult;
use crate::scenario::{Answer, Call, Case, Fault, HostAction, HostOptions};
use crate::world::Place;
use guard::Guard;
use tools::Session;

pub struct Fake {
    place: Place,
    boot: Boot,
    mounted: Mounted,
    guard: Option<Guard>,
    session: Option<Session>,
}

enum Verdict {
    Allow { note: Option<String> },
    Refuse { reason: String },
}

impl Fake {
    pub fn new(place: Place, boot: Boot, mounted: Mounted) -> Self {
        Self { guard: mounted.is_ours.then(|| Guard::new(place.clone())), place, boot, mounted, session: None }
    }

    /// What `case` uses that only the real DSH has.
    pub fn lacks(case: &Case) -> Option<String> {
        let HostOptions { prompts, own_boot, guard_folder, .. } = case.host.clone();
        let imitated = HostOptions { prompts, own_boot, guard_folder, ..HostOptions::default() };
        if case.host != imitated {
            return Some("a profile, sandbox, patch or plugin".to_owned());
        }
        if let Some(part) = case.faults().find_map(Fault::part_of_dsh) {
            return Some(part.to_owned());
        }
        if case.steps.iter().any(|step| step.expect.receipts.is_some() || step.host == Some(HostAction::Resume)) {
            return Some("a session's log".to_owned());
        }
        case.calls().find_map(|call| match &*call.tool {
            _ if call.subagent.is_some() => Some("a subagent".to_owned()),
            "run_code" if call.arguments["code"].as_str().is_some_and(|code| code.contains("tools.")) => {
                Some("tools inside run_code".to_owned())
            }
            tool if tools::NAMES.contains(&tool) || protocol::TOOLS.contains(&tool) => None,
            tool => Some(format!("the tool {tool}")),
        })
    }

    /// A hook may change the call's arguments.
    fn ask_hook(&self, id: &str, call: &mut ToolCall) -> Result<Option<Verdict>> {
        let Some(hook) = &self.mounted.hook else { return Ok(None) };
        let ToolCall { tool, arguments, session, workspace, cwd, .. } = call.clone();
        Ok(Some(match hook.decide(&Question { id: id.to_owned(), tool, arguments, session, workspace, cwd })? {
            Decision::Deny { reason } => Verdict::Refuse { reason },
            Decision::Allow { arguments } => {
                arguments.into_iter().for_each(|arguments| call.arguments = arguments);
                Verdict::Allow { note: None }
            }
        }))
    }

    fn judge(&mut self, call: &ToolCall, answer: Option<Answer>, prompts: &mut Vec<String>) -> Result<Verdict> {
        let Some(guard) = &mut self.guard else { return Ok(Verdict::Allow { note: None }) };
        let mut prompt = self.boot.options.prompts.then_some(Prompt::Offered);
        loop {
            match guard.ask(call, Request::Judge { call: call.clone(), prompt }) {
                Ok(Reply::Allow { note, .. }) => return Ok(Verdict::Allow { note }),
                Err(_) if protocol::only_reads(&call.tool, &call.arguments) => {
                    return Ok(Verdict::Allow { note: None });
                }
                Ok(Reply::Refuse { reason }) | Err(reason) => return Ok(Verdict::Refuse { reason }),
                Ok(Reply::Prompt { request, title, verdict }) if prompts.is_empty() => {
                    prompts.push(format!("{title}\n{verdict}"));
                    prompt = Some(match answer {
                        Some(Answer::Allow) => Prompt::Allowed { request },
                        Some(Answer::Reject) => Prompt::Rejected { request },
                        Some(Answer::Cancel) | None => Prompt::Unanswered { request },
                    });
                }
                Ok(other) => bail!("the guard answered a call with {other:?}"),
            }
        }
    }

    fn execute(&mut self, call: &ToolCall) -> Result<String> {
        match &mut self.guard {
            Some(guard) if protocol::TOOLS.contains(&&*call.tool) => {
                match guard.ask(call, Request::Run { call: call.clone() }).map_err(anyhow::Error::msg)? {
                    Reply::Result { result } if result.ok => Ok(result.text.unwrap_or_default()),
                    Reply::Result { result } => bail!("{}", result.error.unwrap_or_default()),
                    other => bail!("the guard answered a tool with {other:?}"),
                }
            }
            _ => self.session.as_mut().context("no session is open")?.run(&self.place, &call.tool, &call.arguments),
        }
    }
}

impl Host for Fake {
    fn open(&mut self, cwd: &Path) -> Result<Opened, NoAgent> {
        self.session.get_or_insert_with(|| Session::new(cwd));
        // Its start is no part of a verdict's time.
        self.guard.iter_mut().filter(|_| self.boot.by_disk).for_each(Guard::start);
        Ok(Opened::Running)
    }

    fn call(&mut self, id: &str, call: &Call) -> Result<Exchange> {
        let mut described = self.session.as_mut().context("no session is open")?.describe(&self.place, call);
        let mut prompts = Vec::new();
        let failure = |cause: String| ToolResult { error: true, text: format!("Error: {cause}") };
        let since = Instant::now();
        let hooked = self.ask_hook(id, &mut described)?;
        let verdict = hooked.map_or_else(|| self.judge(&described, call.answer, &mut prompts), Ok)?;
        let verdict_micros = since.elapsed().as_micros().try_into().ok();
        let end = match verdict {
            Verdict::Refuse { reason } => End::Answered(failure(reason)),
            Verdict::Allow { .. } if self.boot.holds && !NEVER_HELD.contains(&&*call.tool) => End::Held,
            Verdict::Allow { note } => {
                let mut result = match self.execute(&described) {
                    Ok(text) => ToolResult { error: false, text },
                    Err(error) => failure(format!("{error:#}")),
                };
                result.text.extend(note.map(|note| format!("\n{note}")));
                End::Answered(result)
            }
        };
        Ok(Exchange { prompts, verdict_micros, missing_tool: None, end })
    }

    fn end_turn(&mut self) -> Result<()> {
        Ok(())
    }

    fn close_session(&mut self) -> Result<()> {
        if let Some((session, guard)) = self.session.take().zip(self.guard.as_mut()) {
            guard.tell(Request::Closed { session: session.id });
        }
        Ok(())
    }

    fn stop(&mut self) -> Result<()> {
        self.close_session()?;
        *self = Self::new(self.place.clone(), self.boot.clone(), self.mounted.clone());
        Ok(())
    }
}
