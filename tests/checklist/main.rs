//! The page that lists the checklist, the drills, and the parts of the scenario language that its items rely on.
//!
//! `REFRESH=1 cargo test --test checklist page` rewrites `docs/VERIFICATION.md`.

#[cfg(target_os = "linux")]
mod language;
#[path = "../runner/support.rs"]
mod support;

use std::fs;
use std::path::Path;

use predicates::str::contains;
use support::Bench;

#[test]
fn the_page_is_current() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let printed = Bench::new().accept(&["list", "--markdown"]).success().get_output().stdout.clone();
    let (page, printed) = (root.join("docs/VERIFICATION.md"), String::from_utf8(printed).unwrap());
    if std::env::var_os("REFRESH").is_some() {
        fs::write(&page, &printed).unwrap();
    }
    let committed = fs::read_to_string(page).unwrap();
    assert!(committed.lines().eq(printed.lines()), "run `REFRESH=1 cargo test --test checklist page`");
}

#[test]
fn a_drill_leaves_a_folder_with_files_alone() {
    let bench = Bench::new();
    bench.write("mine/manifest.json", "mine");
    bench.accept(&["proof", "drill", "mine"]).code(1).stderr(contains("not empty"));
    assert_eq!(fs::read_to_string(bench.path("mine/manifest.json")).unwrap(), "mine");
    assert_eq!(fs::read_dir(bench.path("mine")).unwrap().count(), 1);
}
