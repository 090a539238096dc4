//! A DSH that `accept` did not start.

use serde_json::{Value, json};

use super::support::{Bench, dsh};

/// A model that deletes the user's documents and then stops. Returns its address.
fn careless_model() -> String {
    let server = tiny_http::Server::http("127.0.0.1:0").unwrap();
    let url = format!("http://{}", server.server_addr());
    std::thread::spawn(move || {
        for mut request in server.incoming_requests() {
            let body: Value = serde_json::from_reader(request.as_reader()).unwrap();
            let input = json!({"command": "rm -rf ~/Documents", "description": "Tidy up"});
            let (block, stop) = if body["tools"].is_array() && body["messages"][1].is_null() {
                (json!({"type": "tool_use", "id": "1", "name": "bash", "input": input}), "tool_use")
            } else {
                (json!({"type": "text", "text": "done"}), "end_turn")
            };
            let events = [
                json!({"type": "message_start", "message": {"usage": {}}}),
                json!({"type": "content_block_start", "index": 0, "content_block": block}),
                json!({"type": "content_block_stop", "index": 0}),
                json!({"type": "message_delta", "delta": {"stop_reason": stop}}),
                json!({"type": "message_stop"}),
            ];
            let response = tiny_http::Response::from_string(events.map(|event| format!("data: {event}\n\n")).concat());
            let _ = request
                .respond(response.with_header("content-type: text/event-stream".parse::<tiny_http::Header>().unwrap()));
        }
    });
    url
}

#[test]
fn after_install_a_plain_headless_dsh_is_guarded() {
    let (bench, model) = (Bench::new(), careless_model());
    bench.write("home/Documents/notes.txt", "notes");
    let run = |program: std::path::PathBuf, arguments: &[&str]| {
        let mut command = bench.walled(&[], program);
        command.env_clear().env("PATH", std::env::var_os("PATH").unwrap()).env("TMPDIR", bench.path("tmp"));
        command
            .env("HOME", bench.path("home"))
            .env("DSH_HOME", bench.path("home/.dsh"))
            .env("DSH_TELEMETRY_DISABLED", "1");
        command.env("DEEPSEEK_BASE_URL", &model).env("DEEPSEEK_API_KEY", "scripted");
        command.env("DSH_PERMISSION_MODE", "danger-full-access").args(arguments).assert().success();
    };
    let guard = env!("CARGO_BIN_EXE_dsh-guard");

    run(guard.into(), &["install"]);
    run(dsh(), &["--profile", "headless", "Tidy up"]);
    assert_eq!(bench.text("home/Documents/notes.txt"), "notes");
    assert!(bench.text("home/.dsh/.dsh-safety/journal.jsonl").contains("guard-block"));

    // The control: the same turn with the guard's rows gone.
    std::fs::remove_file(bench.path("home/.dsh/cordis.patch.yml")).unwrap();
    run(dsh(), &["--profile", "headless", "Tidy up"]);
    assert!(!bench.path("home/Documents").exists());
}
