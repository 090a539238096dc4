//! An operator's validator, played by shell scripts around `accept receipt validate`.

use std::fs;
use std::time::{Duration, SystemTime};

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::observer::{Observer, one_turn, only_receipt, receipt_files};
use crate::support::{ACCEPT, project, read_json};

const HONEST: &str = r#""$0" receipt validate"#;
const PASS: &str = "pass validator_pass";

/// Runs `script` with `accept` as `$0`. The `extra` keys go into the config.
fn start(folder: &TempDir, script: &str, extra: Value) -> Observer {
    let policy = read_json(&project("fixtures/route-certificate/completed/request.json"))["policy"].clone();
    let mut config = json!({"command": "sh", "args": ["-c", script, ACCEPT], "policyDigest": policy["policyDigest"]});
    config.as_object_mut().unwrap().extend(extra.as_object().unwrap().clone());
    Observer::start(folder.path(), config)
}

#[test]
fn it_gets_the_vectors_request_and_nothing_of_the_environment() {
    let (folder, case) = (TempDir::new().unwrap(), project("fixtures/route-certificate/completed/request.json"));
    let request = read_json(&case);
    let config = json!({
        "allowUnsupportedHarness": true,
        "actualHarnessCommit": request["harness"]["commit"],
        "actualHarnessPackageVersion": request["harness"]["packageVersion"],
    });
    let mut observer = start(&folder, &format!("env > env; tee request | {HONEST}"), config);
    observer.session["session"] = request["subject"]["sessionId"].clone();
    observer.session["format"] = 0.into();
    assert_eq!(observer.observe(&request["evidence"]["events"]), [PASS]);
    assert_eq!(fs::read(folder.path().join("request")).unwrap(), fs::read(case).unwrap());
    let environment = fs::read_to_string(folder.path().join("env")).unwrap();
    assert!(environment.contains("PATH=") && !environment.contains("DEEPSEEK_API_KEY"), "{environment}");
}

#[test]
fn the_request_keeps_what_javascript_wrote() {
    let folder = TempDir::new().unwrap();
    let parts = r#"[{"type":"reasoning","text":"hm"},{"type":"text","text":"cut \ud83d"}]"#;
    let message = format!(
        r#"{{"type":"assistant/message","seq":0,"time":1,"data":{{"__proto__":1,"message":{{"content":{parts}}}}}}}"#
    );
    let observer = start(&folder, &format!("tee request | {HONEST}"), json!({}));
    assert_eq!(observer.observe(format!("[{message},{}]", one_turn()[1])), [PASS]);
    let request = fs::read_to_string(folder.path().join("request")).unwrap();
    assert!(request.contains(r#""finalAssistantText":"cut \ud83d""#) && request.contains("__proto__"), "{request}");
}

#[test]
fn every_failure_is_indeterminate() {
    let altered = |edit: &str| format!("{HONEST} | sed '{edit}'");
    for (script, extra, reason) in [
        ("sleep 600".to_owned(), json!({"timeoutMs": 50}), "validator_timeout"),
        (String::new(), json!({"command": "/no/such/validator"}), "validator_transport"),
        ("yes".to_owned(), json!({}), "validator_output_oversize"),
        (format!("{HONEST}; yes >&2"), json!({}), "validator_output_oversize"),
        (format!("{HONEST}; echo Bearer abcdefgh1 >&2"), json!({}), "secret_like_diagnostics"),
        (format!("{HONEST}; exit 3"), json!({}), "validator_nonzero"),
        (format!("{HONEST}; kill -9 $$"), json!({}), "validator_nonzero"),
        ("echo pass".to_owned(), json!({}), "invalid_validator_output"),
        (altered(r#"s/^{/{"more":1,/"#), json!({}), "validator_response_keys_invalid"),
        (altered("s,result/v1,result/v2,"), json!({}), "validator_schema_mismatch"),
        (altered(r#"s/"requestId":"/&0/"#), json!({}), "validator_request_mismatch"),
        (altered(r#"s/"pass","policyD/"ok","policyD/"#), json!({}), "validator_outcome_invalid"),
        (altered(r#"s/"evidenceDigest":"/&0/"#), json!({}), "validator_evidence_mismatch"),
        (altered(r#"s/"policyDigest":"/&0/"#), json!({}), "validator_policy_mismatch"),
        (altered("s/event-prefix-binding/artifact-evidence/"), json!({}), "validator_checks_invalid"),
        (altered(r#"s/"eventCount":2/"n":[[[[[[[[[1]]]]]]]]]/"#), json!({}), "validator_checks_invalid"),
        (altered(r#"s/"diagnostics":\[/&7,/"#), json!({}), "validator_diagnostics_invalid"),
        (altered("s/envelopeValid/apiKey/"), json!({}), "validator_certificate_invalid"),
        (HONEST.to_owned(), json!({"maxInputBytes": 100}), "request_oversize"),
        (HONEST.to_owned(), json!({"maxEvents": 1}), "preflight_event_count_oversize"),
    ] {
        let folder = TempDir::new().unwrap();
        assert_eq!(start(&folder, &script, extra).observe(one_turn()), [format!("indeterminate {reason}")], "{script}");
        let receipt = only_receipt(folder.path());
        assert_eq!((&receipt["reason"], receipt.get("checks")), (&json!(reason), None));
    }
}

#[test]
fn a_pass_does_not_count_if_an_artifact_was_left_out() {
    let (folder, mut events) = (TempDir::new().unwrap(), one_turn());
    events[0]["data"]["artifact"] = "relative".into();
    let outcomes = start(&folder, &format!("{HONEST} | sed s/indeterminate/pass/g"), json!({})).observe(events);
    assert_eq!(outcomes, ["indeterminate artifact_evidence_incomplete"]);
}

#[test]
fn a_child_that_holds_the_pipes_does_not_hold_up_the_receipt() {
    let folder = TempDir::new().unwrap();
    assert_eq!(start(&folder, &format!("sleep 600 & {HONEST}"), json!({})).observe(one_turn()), [PASS]);
}

#[test]
fn a_turn_cut_short_is_recorded_and_tried_again_on_catch_up() {
    let folder = TempDir::new().unwrap();
    start(&folder, "sleep 600", json!({})).send(one_turn());
    assert_eq!(only_receipt(folder.path())["reason"], "validator_aborted");
    assert_eq!(start(&folder, HONEST, json!({})).observe(one_turn()), ["indeterminate validator_aborted"]);
    assert_eq!(start(&folder, HONEST, json!({})).catching_up().observe(one_turn()), [PASS]);
    assert_eq!(only_receipt(folder.path())["outcome"], "pass");
}

#[test]
fn two_instances_run_the_validator_once() {
    let (folder, script) = (TempDir::new().unwrap(), format!("echo run >> runs; sleep 0.2; {HONEST}"));
    let mut observers = [(); 2].map(|()| start(&folder, &script, json!({})));
    observers.iter_mut().for_each(|observer| observer.send(one_turn()));
    observers.iter_mut().for_each(|observer| assert_eq!(observer.outcomes(), [PASS]));
    assert_eq!(fs::read_to_string(folder.path().join("runs")).unwrap(), "run\n");
    assert_eq!(only_receipt(folder.path())["outcome"], "pass");
}

#[test]
fn a_claim_is_respected_until_it_is_stale() {
    let folder = TempDir::new().unwrap();
    let observe = || start(&folder, HONEST, json!({"receiptClaimWaitMs": 50})).observe(one_turn());
    observe();
    let receipt = receipt_files(folder.path()).remove(0);
    fs::remove_file(&receipt).unwrap();
    let claim = fs::File::create(receipt.with_extension("claim")).unwrap();
    assert_eq!(observe(), ["indeterminate receipt_claim_wait_timeout"]);
    assert!(!receipt.exists());
    claim.set_modified(SystemTime::now() - Duration::from_secs(61)).unwrap();
    assert_eq!(observe(), [PASS]);
    assert_eq!(receipt_files(folder.path()), [receipt]);
}
