use dsh_accept::policy::{Action, Judgement};

use crate::world::{World, check_all};

/// The program, its way to delete `a.tmp`, a harmless statement, and brackets that nest.
const LANGUAGES: [(&str, &str, &str, [&str; 2]); 4] = [
    ("node", "fs.unlinkSync('a.tmp')", "x = [1, 'two'];\n", ["(() => {", "})()"]),
    ("python3", "__import__('os').remove('a.tmp')", "x = [1, 'two']\n", ["(lambda: ", ")()"]),
    ("perl", "unlink 'a.tmp'", "$x = [1, 'two'];\n", ["do { ", " }"]),
    ("ruby", "File.delete('a.tmp')", "x = [1, 'two']\n", ["[1].each { ", " }"]),
];

fn run(world: &World, program: &str, code: &str) -> Judgement {
    world.bash(&format!("{program} <<'END'\n{code}\nEND"))
}

#[test]
fn a_mebibyte_and_a_hundred_levels_are_followed() {
    let world = World::new();
    check_all(LANGUAGES, |(program, delete, statement, [open, close])| {
        let long = statement.repeat((1 << 20) / statement.len()) + delete;
        let deep = [open.repeat(100), delete.to_owned(), close.repeat(100)].concat();
        let judgements = [long, deep].map(|code| run(&world, program, &code));
        let wrong = judgements.iter().position(|it| it.action != Action::Allow || world.losses(it) != "a.tmp")?;
        Some(format!("{program} {wrong}: {}", judgements[wrong].reason()))
    });
}

#[test]
fn deeper_code_is_denied() {
    let world = World::new();
    let rows = [
        ("node", "("),
        ("node", "`${"),
        ("node", "!"),
        ("node", "a+"),
        ("node", "a=>"),
        ("node", "if(a)\n"),
        ("node", "a."),
        ("node", "if(a);else "),
        ("node", "a<"),
        ("node", "new "),
        ("python3", "["),
        ("python3", "a+"),
        ("python3", "not "),
        ("python3", "f'{"),
        ("python3", "lambda a,b:"),
        ("python3", "a if a else "),
        ("perl", "("),
        ("perl", "1+"),
        ("perl", "{"),
        ("ruby", "["),
        ("ruby", "a."),
        ("ruby", "if a\n"),
    ];
    check_all(rows, |(program, part)| {
        let judgement = run(&world, program, &(part.repeat(60_000) + "1"));
        (!judgement.reason().contains("levels of nesting")).then(|| format!("{program} {part:?}: {}", judgement.action))
    });
}

#[test]
fn a_slash_that_divides_hides_no_nesting() {
    let world = World::new();
    check_all(["a++ /", "a.in /", "a! /", "({}) /", "{} /'/;"], |start| {
        let parts = if start.contains('\'') { &["("][..] } else { &["(", "!"] };
        let is_denied =
            |part: &&str| run(&world, "node", &format!("{start} {}1", part.repeat(200_000))).action == Action::Deny;
        (!parts.iter().all(is_denied)).then(|| start.to_owned())
    });
}

#[test]
fn long_work_is_summed_up_and_what_follows_is_exact() {
    let world = World::new();
    let rows = [
        "let n = 0; while (true) { if (++n > 1e9) break }",
        "for (let a = 0; a < 500; a++) for (let b = 0; b < 500; b++) fs.existsSync(`${a}/${b}`)",
        "const f = (n) => (n < 2 ? n : f(n - 1) + f(n - 2)); f(40)",
        "let s = 'x'; for (let i = 0; i < 99; i++) s += s",
        "let l = [1]; for (let i = 0; i < 99; i++) l = [...l, ...l]",
        "const l = []; l.push(l); JSON.stringify(l); String(l)",
        "function again() { setTimeout(again); setTimeout(again) } again()",
    ];
    check_all(rows, |code| {
        let judgement = run(&world, "node", &format!("{code};\nfs.unlinkSync(path.join('.', 'a.tmp'))"));
        let losses = world.losses(&judgement);
        (judgement.action != Action::Allow || losses != "a.tmp")
            .then(|| format!("{code}: {losses} {}", judgement.reason()))
    });
}
