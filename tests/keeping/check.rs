use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::json;

use crate::world::{World, contents, fixture, read, write};

#[derive(Deserialize)]
struct Case {
    patch: Option<String>,
    #[serde(default)]
    files: BTreeMap<String, String>,
    #[serde(default)]
    bundles: Vec<String>,
    dsh: String,
    finding: Option<String>,
}

impl Case {
    fn lay_out(&self, world: &World) {
        let profile = world.dsh.join("profiles").join("headless");
        let bundles = [&["@deepseek-ai/dsh-base".to_owned()], &self.bundles[..]].concat();
        let mut files = BTreeMap::from([
            ("package.json".to_owned(), json!({"dsh": {"profile": {"bundles": bundles}}}).to_string()),
            ("cordis.patch.yml".to_owned(), self.patch.clone().unwrap_or("[]\n".to_owned())),
            ("plugin.mjs".to_owned(), "export function apply() {}".to_owned()),
        ]);
        files.extend(self.files.clone());
        std::fs::create_dir_all(&profile).unwrap();
        let folder = profile.display().to_string().replace('\\', "/");
        for (name, text) in files.iter().filter(|(_, text)| !text.is_empty()) {
            let text = text.replace("file://{PROFILE}", &format!("file:///{}", folder.trim_start_matches('/')));
            let text = text.replace("{PROFILE}", &folder);
            write(profile.join(name), text.split("{FF}").map(str::as_bytes).collect::<Vec<_>>().join(&0xff));
        }
    }
}

#[test]
fn it_fails_exactly_the_profiles_that_dsh_fails_on_or_drops_a_plugin_from() {
    let cases: BTreeMap<String, Case> = toml::from_str(&read(fixture("composition/boot-cases.toml"))).unwrap();
    let mut wrong = Vec::new();
    for (name, case) in cases {
        assert_eq!(case.finding.is_none(), case.dsh == "boots", "{name}");
        let world = World::new();
        case.lay_out(&world);
        let report = dsh_accept::composition::check(&world.home()).to_string().replace('\\', "/");
        let expected =
            case.finding.map_or("safety_check: PASS".into(), |first| format!("safety_check: FAIL\n[FAIL] {first}"));
        if !report.starts_with(&expected) {
            wrong.push(format!("{name}: {report}"));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn the_command_names_both_rows_of_a_duplicate_and_changes_nothing() {
    let world = World::new();
    assert_eq!(world.ok(&["check"]), "safety_check: PASS\n");
    let row = "- insert: [{id: twice, name: '@deepseek-ai/x'}]\n";
    write(world.dsh.join("cordis.patch.yml"), row.repeat(2));
    let before = contents(&world.user);

    let line = "DUPLICATE ROW ID: twice at cordis.patch.yml:1 , cordis.patch.yml:2";
    world.run(&["check"]).code(1).stdout(predicates::str::contains(line));
    let printed = world.run(&["check", "--json"]).code(1).get_output().stdout.clone();
    let report: serde_json::Value = serde_json::from_slice(&printed).unwrap();
    assert_eq!((&report["ok"], &report["findings"][0]["line"]), (&json!(false), &json!(2)));
    assert_eq!(contents(&world.user), before);
}

fn report_on(patch: impl AsRef<[u8]>) -> String {
    let world = World::new();
    write(world.dsh.join("cordis.patch.yml"), patch);
    dsh_accept::composition::check(&world.home()).to_string()
}

#[test]
fn garbled_text_fails_in_a_value_and_is_a_warning_in_a_comment() {
    assert!(
        report_on("- id: a\n  config: {title: 锟斤拷锟斤拷鈥锘}\n").contains("[FAIL] cordis.patch.yml:2 — encoding")
    );
    assert!(
        report_on(b"- id: a\n  config: {title: \xd5\xcb\xb1\xbe}\n").contains("[FAIL] cordis.patch.yml:2 — encoding")
    );
    assert!(
        report_on("[]\n# cafÃ© Ã© Ã© Ã©\n").starts_with("safety_check: PASS\n[WARN] cordis.patch.yml:2 — encoding")
    );
    assert_eq!(report_on("- {id: a, config: {title: 涓涓细流 café}}\n"), "safety_check: PASS");
}

#[test]
fn utf_16_is_named_as_the_cause() {
    let patch: Vec<u8> = "\u{feff}[]\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert!(report_on(patch).contains("[FAIL] cordis.patch.yml:1 — utf8: it is UTF-16"));
}

#[test]
fn an_entry_that_comes_before_its_row_is_a_warning() {
    let report = report_on("- {id: a, config: {}}\n- insert: [{id: a, name: '@deepseek-ai/x'}]\n");
    assert!(report.starts_with("safety_check: PASS\n[WARN] cordis.patch.yml:1 — row"), "{report}");
}

#[test]
fn hostile_text_is_refused_and_shown_harmlessly() {
    let doubling: String = (1..40).map(|n| format!("- &a{n} {{a: *a{0}, b: *a{0}}}\n", n - 1)).collect();
    assert!(report_on(format!("- &a0 {{}}\n{doubling}")).contains("expands to more than"));
    assert!(report_on("- ".repeat(100_000)).contains("[FAIL]"));
    assert!(report_on(format!("- {{id: a, config: !!js '{}'}}", "(".repeat(100_000))).contains("not JavaScript"));
    assert!(report_on(r#"- insert: [{id: a, name: "./\e[2J.mjs"}]"#).contains(r"\u{1b}[2J.mjs"));
}
