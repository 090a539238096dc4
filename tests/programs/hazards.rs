//! Each rule's own examples, and the rules that users write.

use dsh_accept::Config;
use dsh_accept::hazards::{Rules, UserRules};
use dsh_accept::policy::Action;

use crate::world::{World, check_all};

#[test]
fn every_rule_agrees_with_its_examples_and_allows_its_alternative() {
    let (world, rules) = (World::new(), Rules::new(&UserRules::default()));
    world.commit();
    for rule in rules.iter() {
        let alternatives: Vec<&str> = rule.alternative.split('`').skip(1).step_by(2).collect();
        assert!(
            !rule.examples.is_empty() && !rule.counterexamples.is_empty() && !alternatives.is_empty(),
            "{}",
            rule.id
        );
        check_all(&rule.examples, |example| {
            let matches = world.bash(example).findings.iter().any(|finding| finding.rule.id() == rule.id);
            (!matches).then(|| format!("{} misses {example}", rule.id))
        });
        check_all(rule.counterexamples.iter().map(String::as_str).chain(alternatives), |command| {
            (world.bash(command).action != Action::Allow).then(|| format!("{}: {command} is refused", rule.id))
        });
    }
}

#[test]
fn sql_is_found_in_a_file_and_only_for_a_database_with_data() {
    let world = World::new();
    world.write("ws/wipe.sql", "-- start over\nDROP TABLE users;\n");
    world.write("ws/app.db", "SQLite format 3\0");
    assert_eq!(world.bash("cat wipe.sql | psql app").action, Action::Ask);
    assert_eq!(world.bash("sqlite3 app.db < wipe.sql").action, Action::Ask);
    assert_eq!(world.bash("cp app.db copy.db; sqlite3 copy.db < wipe.sql").action, Action::Allow);
}

#[test]
fn users_add_rules_and_change_verdicts() {
    let world = World::with_config(
        r#"
        [rules]
        git-stash-drop = "allow"
        git-reset-hard = { verdict = "deny" }

        [rules.no-publish]
        verdict = "ask"
        reason = "It publishes a release."
        alternative = "Use `cargo publish --dry-run`."
        match = [{ command = "cargo publish", without = "--dry-run" }]
        examples = ["cargo publish -q"]
        "#,
    );
    let actions = ["git stash drop", "git reset --hard", "nice cargo publish", "cargo publish --dry-run"];
    assert_eq!(
        actions.map(|command| world.bash(command).action),
        [Action::Allow, Action::Deny, Action::Ask, Action::Allow]
    );
}

#[test]
fn a_bad_rule_is_refused_with_its_cause() {
    let own = "verdict = 'ask', reason = 'r', alternative = 'a'";
    let rows = [
        ("git-stash-dorp = 'allow'".to_owned(), "no such built-in rule"),
        ("git-clean = 'save'".to_owned(), "allow, ask or deny"),
        (format!("git-clean = {{ {own}, match = [] }}"), "takes only a verdict"),
        (format!("mine = {{ {own}, match = [] }}"), "at least one entry"),
        (format!("mine = {{ {own}, match = [{{ comand = 'a' }}] }}"), "unknown field `comand`"),
        (format!("mine = {{ {own}, match = [{{ command = 'a b' }}], examples = ['a c'] }}"), "its example `a c`"),
    ];
    for (rule, cause) in rows {
        let error = toml::from_str::<Config>(&format!("[rules]\n{rule}")).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}
