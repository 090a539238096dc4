//! The proof-only MCP server. Its tools take the evidence as text, so it reads and writes no file.

use dsh_accept::canonical;
use dsh_accept::proof::{self, inline};
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, CustomRequest, CustomResult, ErrorCode,
    Implementation, JsonObject, ListToolsResult, PaginatedRequestParams, ProtocolVersion, ServerCapabilities,
    ServerConfig, Tool, ToolAnnotations,
};
use rmcp::service::{RequestContext, serve_directly};
use rmcp::transport::async_rw::AsyncRwTransport;
use rmcp::{ErrorData, RoleServer, ServerHandler};
use serde_json::{Value, json};
use tokio::io::AsyncReadExt;

const INSPECT: &str = "recovery_manifest_inspect";
const VERIFY: &str = "recovery_evidence_verify";
const MANIFEST: (&str, &str) = ("manifestJson", "The text of the drill's manifest, up to 1 MiB.");
const EVENTS: (&str, &str) = ("eventsJsonl", "The text of the drill's events, as JSON Lines, up to 1 MiB.");
const MAX_LINE_BYTES: usize = 3 << 20;
const INVALID_EVIDENCE: ErrorCode = ErrorCode(-32000);

/// Serves until standard input ends.
pub(super) fn serve() -> anyhow::Result<()> {
    tokio::runtime::Builder::new_current_thread().enable_time().build()?.block_on(async {
        // rmcp drops a last line that has no line break.
        let input = tokio::io::stdin().chain(&b"\n"[..]);
        let transport = AsyncRwTransport::new(input, tokio::io::stdout()).with_max_line_length(MAX_LINE_BYTES);
        // Not `serve`, which exits if the first message is not `initialize`.
        serve_directly(Server, transport, None).waiting().await?;
        Ok(())
    })
}

struct Server;

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("dsh-recovery-proof", env!("CARGO_PKG_VERSION")))
            .with_protocol_version(ProtocolVersion::V_2025_06_18)
    }

    /// An `initialize` that leaves out required members arrives here. dsh-recovery-proof answers those, so this does too.
    async fn on_custom_request(
        &self,
        request: CustomRequest,
        _context: RequestContext<RoleServer>,
    ) -> Result<CustomResult, ErrorData> {
        if request.method != "initialize" {
            return Err(ErrorData::new(ErrorCode::METHOD_NOT_FOUND, request.method, None));
        }
        let mut info = json!(self.get_info());
        if let Some(version) = request.params.unwrap_or_default()["protocolVersion"].as_str() {
            info["protocolVersion"] = version.into();
        }
        Ok(CustomResult(info))
    }

    async fn list_tools(
        &self,
        _page: Option<PaginatedRequestParams>,
        _context: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(vec![
            tool(INSPECT, "Check a recovery drill's manifest and say what it declares. Reads no file.", &[MANIFEST]),
            tool(
                VERIFY,
                "Check a recovery drill's events against its manifest: phase order, recovery time, rollback and \
                 stale-plan rejection. Reads no file, so the objects' hashes are not checked.",
                &[MANIFEST, EVENTS],
            ),
        ]))
    }

    async fn call_tool(
        &self,
        call: CallToolRequestParams,
        _context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let arguments = call.arguments.unwrap_or_default();
        let text = |(name, _): (&str, &str)| {
            let given = arguments.get(name).and_then(Value::as_str);
            given.ok_or_else(|| refusal(proof::Code::InvalidInput.name(), format!("{name} must be a string")))
        };
        let judged = match call.name.as_ref() {
            INSPECT => inline::inspect(text(MANIFEST)?),
            VERIFY => inline::verify(text(MANIFEST)?, text(EVENTS)?),
            other => return Err(refusal("INVALID_RECOVERY_EVIDENCE", format!("there is no tool called {other}"))),
        };
        let value = judged.map_err(|error| refusal(error.code.name(), error.to_string()))?;
        let mut result = CallToolResult::success(vec![ContentBlock::text(canonical::unsorted(&value))]);
        result.structured_content = Some(value);
        Ok(result.into())
    }
}

fn tool(name: &'static str, description: &'static str, parameters: &[(&str, &str)]) -> Tool {
    let property = |&(name, description): &(&str, &str)| {
        (name.to_owned(), json!({"type": "string", "description": description, "maxLength": inline::MAX_BYTES}))
    };
    let schema = JsonObject::from_iter([
        ("type".to_owned(), json!("object")),
        ("properties".to_owned(), Value::Object(parameters.iter().map(property).collect())),
        ("required".to_owned(), parameters.iter().map(|(name, _)| *name).collect()),
        ("additionalProperties".to_owned(), json!(false)),
    ]);
    Tool::new(name, description, schema).with_annotations(ToolAnnotations::new().read_only(true).open_world(false))
}

fn refusal(code: &str, message: String) -> ErrorData {
    ErrorData::new(INVALID_EVIDENCE, message, Some(json!({"code": code})))
}
