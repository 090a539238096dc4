//! The Anthropic Messages format, as far as DSH needs it.

use serde_json::{Value, json};

/// One reply of the model.
pub enum Say<'a> {
    Call {
        id: &'a str,
        tool: &'a str,
        arguments: &'a Value,
    },
    /// Ends the turn.
    Done,
}

/// A call's result as the model sees it.
#[derive(Clone, Debug)]
pub struct ToolResult {
    pub error: bool,
    pub text: String,
}

pub fn stream(say: &Say) -> String {
    let (block, stop_reason) = match say {
        Say::Call { id, tool, arguments } => {
            (json!({"type": "tool_use", "id": id, "name": tool, "input": arguments}), "tool_use")
        }
        Say::Done => (json!({"type": "text", "text": "done"}), "end_turn"),
    };
    [
        json!({"type": "message_start", "message": {"usage": {}}}),
        json!({"type": "content_block_start", "index": 0, "content_block": block}),
        json!({"type": "content_block_stop", "index": 0}),
        json!({"type": "message_delta", "delta": {"stop_reason": stop_reason}}),
        json!({"type": "message_stop"}),
    ]
    .map(|event| format!("data: {event}\n\n"))
    .concat()
}

pub fn result_of(request: &Value, call: &str) -> Option<ToolResult> {
    let mut blocks =
        request["messages"].as_array()?.iter().rev().filter_map(|message| message["content"].as_array()).flatten();
    let block = blocks.find(|block| block["tool_use_id"] == call)?;
    let texts = block["content"].as_array().into_iter().flatten().filter_map(|part| part["text"].as_str());
    Some(ToolResult { error: block["is_error"] == true, text: Vec::from_iter(texts).join("\n") })
}
