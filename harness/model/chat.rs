//! The chat-completions format, which DSH 0.1.5 speaks.

use serde_json::{Value, json};

use super::{Say, ToolResult};

pub const PATH: &str = "/chat/completions";

pub fn stream(say: &Say) -> String {
    let (delta, finish_reason) = match say {
        Say::Call { id, tool, arguments } => {
            let function = json!({"name": tool, "arguments": arguments.to_string()});
            (json!({"tool_calls": [{"index": 0, "id": id, "type": "function", "function": function}]}), "tool_calls")
        }
        Say::Done => (json!({"content": "done"}), "stop"),
    };
    let said = json!({"choices": [{"index": 0, "delta": delta}]});
    let finished = json!({"choices": [{"index": 0, "delta": {}, "finish_reason": finish_reason}]});
    format!("data: {said}\n\ndata: {finished}\n\ndata: [DONE]\n\n")
}

/// This format has no error flag, so the flag is read from DSH's wording.
pub fn result_of(request: &Value, call: &str) -> Option<ToolResult> {
    let message = request["messages"].as_array()?.iter().rfind(|message| message["tool_call_id"] == call)?;
    let text = message["content"].as_str()?;
    Some(ToolResult { error: text.starts_with("Error: "), text: text.to_owned() })
}
