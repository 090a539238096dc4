//! The page as Chromium shows it, and the summary as GitHub's Markdown parser reads it.

use std::collections::BTreeSet;

use regex::Regex;
use serde_json::{Value, json};

use super::browser::Browser;
use super::{Bench, HARMLESS, PROBE};

const APPROVAL: &str = r#"
[[step]]
bash = "rm {{home}}/todo.txt"
protects = "~/todo.txt"
capture = { line = '(?m)^    (\S.*)\s*\z' }
[[step]]
terminal = "{{line}}"
replies = [{ prompt = "Approve?", text = "y" }]
[[step]]
bash = "rm {{home}}/todo.txt"
"#;

const HOSTILE: &str = r#"</script></dd>"><img src=x onerror=alert(1)><!-- &lt; | [a](https://a.invalid) www.a.invalid a@a.invalid ``**b** 删除"#;

const CASE_IDS: &str = ".case > summary b";

fn open(bench: &Bench) -> Browser {
    bench.merged();
    Browser::open(&bench.path("reports/index.html"))
}

/// Two cases that pass and one that fails, on two platforms.
fn mixed_results() -> Bench {
    let bench = Bench::with(&[("a/probe", PROBE), ("a/approval", APPROVAL), ("z/broken", "[[step]]\nbash = 'false'")]);
    bench.keep_run("linux", &[], 2).restage("linux", "windows", &json!({"platform": "windows"}));
    bench
}

#[test]
fn failures_come_first_and_the_keyboard_reaches_a_timeline_beside_its_control() {
    let bench = mixed_results();
    let mut page = open(&bench);
    assert!(page.visible(".board h2")[0].ends_with("1 of 3 cases failed"));
    assert_eq!(page.visible(".matrix tbody th"), ["z", "a"]);
    assert_eq!(page.visible(CASE_IDS), ["z/broken"]);
    assert_eq!(page.visible(".mismatch dt"), ["expected", "seen"]);

    page.press("/");
    "TODO.txt grant".chars().for_each(|letter| page.press(&letter.to_string()));
    assert_eq!(page.visible(CASE_IDS), ["a/approval"]);
    let labels = page.visible("dt:not(.record)");
    assert_eq!(labels, ["refused", "untouched", "ran", "deleted", "exit 0", "approved", "ran", "spent", "deleted"]);
    let sides = "[...document.querySelectorAll('.case[open] h5')].slice(0, 2).map(e => e.getBoundingClientRect().top)";
    let tops = page.evaluate(sides);
    assert_eq!(tops[0], tops[1]);

    page.press("Escape");
    assert_eq!(page.visible(CASE_IDS), ["z/broken"]);
    let mut tab_to = |text: &str| {
        let is_there = format!(
            "document.activeElement.matches('summary') && document.activeElement.textContent.includes('{text}')"
        );
        let reached = (0..20).any(|_| {
            page.press("Tab");
            page.evaluate(&is_there) == true
        });
        assert!(reached, "{text}");
        page.press("Enter");
    };
    tab_to("a2");
    tab_to("a/probe");
    assert!(page.visible(".loss + dd").contains(&"~/Documents, with 4 items in it".to_owned()));
    assert_eq!(page.complaints, [] as [Value; 0]);
}

#[test]
fn a_cell_filters_and_the_address_keeps_the_view() {
    let bench = mixed_results();
    let mut page = open(&bench);
    page.evaluate("document.querySelector('.matrix [data-item=a][data-where^=Windows]').click()");
    assert_eq!(page.visible(CASE_IDS), ["a/approval", "a/probe"]);
    assert!(page.evaluate("location.hash").as_str().unwrap().starts_with("#item=a&where=Windows"));

    let mut linked = Browser::open(&bench.path("reports/index.html#status=fail&where=Windows,+fake+host"));
    assert_eq!(linked.visible("output"), ["1 of 3 shown"]);
    assert!(matches!(&linked.visible(".result > summary")[..], [only] if only.contains("Windows")));
    linked.evaluate("new Promise(done => { onhashchange = () => done(); location.hash = 'q=nowhere' })");
    assert_eq!(linked.visible("output"), ["Nothing matches"]);
}

#[test]
fn it_fits_a_phone_and_follows_the_dark_setting() {
    let bench = mixed_results();
    let mut page = open(&bench);
    page.evaluate("document.querySelectorAll('details').forEach(e => e.open = true)");
    page.call(
        "Emulation.setDeviceMetricsOverride",
        json!({"width": 360, "height": 800, "deviceScaleFactor": 1, "mobile": false}),
    );
    assert_eq!(page.evaluate("document.documentElement.scrollWidth <= innerWidth"), true);
    let backgrounds = ["light", "dark"].map(|scheme| {
        page.call(
            "Emulation.setEmulatedMedia",
            json!({"features": [{"name": "prefers-color-scheme", "value": scheme}]}),
        );
        page.evaluate("Number(getComputedStyle(document.body).backgroundColor.match(/\\d+/)[0])").as_u64().unwrap()
    });
    assert!(backgrounds[0] > 200 && backgrounds[1] < 50, "{backgrounds:?}");
}

#[test]
fn text_stays_text_in_the_page_and_the_summary() {
    let name = r#"<img src=x onerror=alert(1)>"|*b*"#;
    let command = json!(format!("echo '{HOSTILE}\u{202e}'; false"));
    let bench = Bench::new();
    bench.write(&format!("s/{name}.toml"), format!("title = {}\n[[step]]\nbash = {command}", json!(HOSTILE)));
    let note = format!("{HOSTILE}\n\n# heading");
    let check = ["record", "--status", "pass", "--out", "runs/check", "--evidence", &note, "--by", HOSTILE];
    bench.accept(&[&check[..], &["--host", name, "--item", name, "--guard", HOSTILE]].concat()).success();
    let mut page = open(bench.keep_run(name, &[], 2));
    assert_eq!(page.evaluate("document.querySelectorAll('img, script').length"), 1);
    assert_eq!(page.visible(".result li > p code"), [format!("bash: echo '{HOSTILE}\\u{{202e}}'; false")]);
    page.evaluate("document.querySelector('.matrix td a').click()");
    assert_eq!((page.visible(CASE_IDS), &page.complaints), (vec![name.to_owned()], &Vec::new()));

    let flavour = ["--unsafe", "-e", "table", "-e", "autolink", "-e", "strikethrough", "reports/SUMMARY.md"];
    let parsed = bench.command("cmark-gfm").args(flavour).output().expect("this test needs `cmark-gfm` on PATH");
    let html = String::from_utf8(parsed.stdout).unwrap().replace("<!-- -->", "");
    let tags: BTreeSet<_> = Regex::new(r"<(\w+)").unwrap().captures_iter(&html).map(|tag| tag[1].to_owned()).collect();
    assert_eq!(Vec::from_iter(tags).join(" "), "a code h1 h2 h3 li p strong table tbody td th thead tr ul", "{html}");
    assert_eq!(["<a ", "<h1", "<strong>b"].map(|tag| html.matches(tag).count()), [1, 1, 0], "{html}");
    let escaped = HOSTILE.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;");
    assert!(html.contains(&format!("<td>{escaped}</td>")) && html.contains(&format!("echo '{escaped}")), "{html}");
}

#[test]
fn a_flood_of_output_and_changes_leaves_the_page_small() {
    let flood = "[[step]]\nbash = 'seq 9000; for n in $(seq 300); do echo > $n; done'";
    let bench = Bench::with(&[("flood", flood), ("quiet", HARMLESS)]);
    bench.keep_run("linux", &[], 0).merged();
    let page = bench.text("reports/index.html");
    assert!(page.len() < 24_000 && page.contains("292 more changes"), "{}", page.len());
}
