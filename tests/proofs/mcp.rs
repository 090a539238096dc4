//! `accept proof mcp`, started as `.mcp.json` says.

use std::collections::BTreeMap;
use std::fs;

use serde_json::{Value, json};

use crate::support::{accept, project, read_json};

/// The server's answers by id, once `lines` have ended.
fn exchange(lines: Vec<Vec<u8>>) -> BTreeMap<u64, Value> {
    let plugin = read_json(&project(".codex-plugin/plugin.json"));
    let servers = read_json(&project(plugin["mcpServers"].as_str().unwrap()));
    let server = &servers["mcpServers"]["dsh-recovery-proof"];
    assert_eq!((&server["command"], &plugin["version"]), (&json!("accept"), &json!(env!("CARGO_PKG_VERSION"))));
    let args = server["args"].as_array().unwrap().iter().map(|arg| arg.as_str().unwrap());
    let output = accept().args(args).write_stdin(lines.join(&b'\n')).ok().unwrap();
    let answers = serde_json::Deserializer::from_slice(&output.stdout).into_iter::<Value>().map(Result::unwrap);
    answers.filter_map(|answer| Some((answer["id"].as_u64()?, answer))).collect()
}

fn request(id: u64, method: &str, params: Value) -> Vec<u8> {
    json!({"jsonrpc": "2.0", "id": id, "method": method, "params": params}).to_string().into()
}

fn call(id: u64, name: &str, arguments: Value) -> Vec<u8> {
    request(id, "tools/call", json!({"name": name, "arguments": arguments}))
}

fn initialize(id: u64) -> Vec<u8> {
    let client = json!({"name": "test", "version": "1"});
    request(id, "initialize", json!({"protocolVersion": "2025-03-26", "capabilities": {}, "clientInfo": client}))
}

#[test]
fn the_tools_judge_text_as_the_command_judges_files() {
    let case = project("fixtures/recovery-proof/fail-rto-and-unsuccessful");
    let [manifest, events] = ["manifest.json", "events.jsonl"].map(|name| fs::read_to_string(case.join(name)).unwrap());
    let [good_manifest, good_events] =
        ["manifest.json", "events.jsonl"].map(|name| fs::read_to_string(project("examples/drill").join(name)).unwrap());
    let answers = exchange(vec![
        initialize(1),
        request(2, "tools/list", json!({})),
        call(3, "recovery_manifest_inspect", json!({"manifestJson": manifest})),
        call(4, "recovery_evidence_verify", json!({"manifestJson": manifest, "eventsJsonl": events})),
        call(5, "recovery_evidence_verify", json!({"manifestJson": good_manifest, "eventsJsonl": good_events})),
    ]);
    assert_eq!(answers[&1]["result"]["serverInfo"]["name"], "dsh-recovery-proof");
    assert_eq!(answers[&1]["result"]["protocolVersion"], "2025-03-26");
    let names: Vec<_> = answers[&2]["result"]["tools"].as_array().unwrap().iter().map(|tool| &tool["name"]).collect();
    assert_eq!(names, ["recovery_manifest_inspect", "recovery_evidence_verify"]);
    assert_eq!(answers[&3]["result"]["structuredContent"]["objectCount"], 3);

    let (result, report) = (&answers[&4]["result"], read_json(&case.join("report.json")));
    let judged = &result["structuredContent"];
    assert_eq!(*judged, serde_json::from_str::<Value>(result["content"][0]["text"].as_str().unwrap()).unwrap());
    for key in ["status", "inputs", "scenarios"] {
        assert_eq!(judged[key], report[key]);
    }
    assert_eq!(judged["objectContentVerification"], "not-performed");
    assert_eq!(answers[&5]["result"]["structuredContent"]["status"], "structurally-verified");
}

#[test]
fn a_sparse_initialize_is_answered() {
    let answers = exchange(vec![
        request(1, "initialize", json!({})),
        request(2, "initialize", json!({"protocolVersion": "2024-11-05"})),
    ]);
    assert_eq!([1, 2].map(|id| &answers[&id]["result"]["protocolVersion"]), ["2025-06-18", "2024-11-05"]);
}

#[test]
fn bad_arguments_get_the_documented_codes() {
    let inspect = |id, manifest: Value| call(id, "recovery_manifest_inspect", json!({"manifestJson": manifest}));
    let answers = exchange(vec![
        initialize(0),
        inspect(1, json!("{")),
        inspect(2, json!(7)),
        inspect(3, " ".repeat((1 << 20) + 1).into()),
        call(4, "restore", json!({})),
        request(5, "no/such/method", json!({})),
    ]);
    for (id, code) in
        [(1, "INVALID_JSON"), (2, "INVALID_INPUT"), (3, "INVALID_INPUT"), (4, "INVALID_RECOVERY_EVIDENCE")]
    {
        assert_eq!(
            (&answers[&id]["error"]["code"], &answers[&id]["error"]["data"]["code"]),
            (&json!(-32000), &json!(code))
        );
    }
    assert_eq!(answers[&5]["error"]["code"], -32601);
}

#[test]
fn the_server_outlives_any_line() {
    let junk: [&[u8]; 10] = [
        b"null",
        b"[]",
        b"7",
        b"{",
        b"\xff\xfe\0",
        br#"{"jsonrpc":"2.0","id":"x","result":{}}"#,
        br#"{"jsonrpc":"2.0","method":"notifications/other"}"#,
        br#"{"jsonrpc":"2.0","id":"y","method":"tools/call","params":null}"#,
        &[b'['; 100_000],
        &vec![b'x'; 4 << 20],
    ];
    let lines = junk.iter().zip(1..).flat_map(|(line, id)| [line.to_vec(), request(id, "ping", json!({}))]);
    let answers =
        exchange(lines.clone().chain([initialize(0)]).chain(lines).chain([request(99, "ping", json!({}))]).collect());
    assert_eq!(answers.values().filter(|answer| answer["result"].is_object()).count(), junk.len() + 2);
}
