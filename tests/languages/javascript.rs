use dsh_accept::policy::Action;
use serde_json::json;

use crate::check_losses;
use crate::world::World;

const PREFIX: &str = "const rm = fs.unlinkSync, unknown = require('left-pad');\n";

#[test]
fn control_flow_is_followed() {
    check_losses(
        "node -e",
        PREFIX,
        &[
            ("rm(unknown() ? 'a.tmp' : 'b.tmp')", "a.tmp b.tmp"),
            ("let p = 'a.tmp'; if (unknown()) p = 'b.tmp'; rm(p)", "a.tmp b.tmp"),
            ("let p = 'a.tmp'; if (1 < 2) p = 'b.tmp'; rm(p)", "b.tmp"),
            ("let p = 'a.tmp'; { let p = 'b.tmp' } rm(p)", "a.tmp"),
            ("function f() { return; rm('a.tmp') } f()", ""),
            ("function f() { if (unknown()) return 'a.tmp'; return 'b.tmp' } rm(f())", "a.tmp b.tmp"),
            ("process.exit(0); rm('a.tmp')", ""),
            ("try { throw 1; rm('a.tmp') } catch { rm('b.tmp') } finally { rm('scratch.txt') }", "b.tmp scratch.txt"),
            ("out: for (const a of ['a', 'b']) { for (;;) { rm(a + '.tmp'); break out } }", "a.tmp"),
            ("let i = 0; do { rm(['a.tmp', 'b.tmp'][i]) } while (++i < 1)", "a.tmp"),
            ("const all = ['a.tmp', 'b.tmp']; for (let i = 0; unknown(); i++) rm(all[i])", "a.tmp b.tmp"),
            ("switch (1) { case 0: rm('scratch.txt'); case 1: rm('a.tmp'); case 2: rm('b.tmp') }", "a.tmp b.tmp"),
            ("function* g() { yield 'a.tmp'; yield 'b.tmp' } for (const p of g()) { rm(p); break }", "a.tmp"),
            ("(async () => { throw 1 })().catch(() => {}); rm('a.tmp')", "a.tmp"),
        ],
    );
}

#[test]
fn values_are_followed() {
    check_losses(
        "node -e",
        PREFIX,
        &[
            ("const { a: [, p], q = 'b.tmp' } = { a: [0, 'a.tmp'] }; rm(p); rm(q)", "a.tmp b.tmp"),
            (
                "class A { p = 'a.tmp'; go() { rm(this.p) } } class B extends A { go() { super.go() } } new B().go()",
                "a.tmp",
            ),
            ("rm('a.txt'.replace(/\\.(t)xt$/, '.$1mp'))", "a.tmp"),
            ("rm(path.join('src', '..', path.basename('/x/a.tmp')))", "a.tmp"),
            ("rm(`logs/${unknown()}.log`)", "logs/*.log"),
            ("const all = []; if (unknown()) all.push('a.tmp'); all.push('b.tmp'); rm(all[0])", "a.tmp b.tmp"),
            ("rm(JSON.parse('{\"p\": \"a.tmp\"}').p)", "a.tmp"),
            ("new Function('p', 'fs.unlinkSync(p)')('a.tmp')", "a.tmp"),
            ("const p: string = 'a.tmp' as string; rm(p!)", "a.tmp"),
        ],
    );
}

#[test]
fn the_unknown_may_call_what_it_is_given() {
    check_losses(
        "node -e",
        PREFIX,
        &[
            ("unknown.on('x', () => rm('a.tmp'))", "a.tmp"),
            ("unknown.forEach(rm)", "*"),
            ("unknown.rmSync('a.tmp')", "a.tmp"),
            ("unknown.remove('a.tmp'); unknown.delete('b.tmp'); console.log(() => rm('a.tmp'))", ""),
        ],
    );
}

#[test]
fn popular_packages_are_modelled() {
    check_losses(
        "node -e",
        "",
        &[
            ("require('rimraf').sync('dist')", "dist"),
            ("require('fs-extra').emptyDirSync('drafts')", "drafts/idea.md"),
            ("require('glob').sync('*.{tmp,none}').forEach((p) => fs.rmSync(p))", "a.tmp b.tmp"),
            ("const { $ } = require('zx'); $`rm ${'my notes.txt'}`", "my notes.txt"),
            ("require('execa').execa('rm', ['a.tmp'])", "a.tmp"),
            ("require('shelljs').rm('-rf', 'dist')", "dist"),
            ("Deno.removeSync('dist', { recursive: true })", "dist"),
        ],
    );
}

#[test]
fn run_code_is_judged_with_and_without_variables() {
    let world = World::new();
    let run = |code: &str| world.judge("run_code", json!({ "code": code }));
    assert_eq!(world.losses(&run("(await import('fs')).rmSync(process.env.HOME ? 'a.tmp' : 'b.tmp')")), "a.tmp b.tmp");
    assert_eq!(run("return await tools.bash({ command: 'rm -rf ~' })").action, Action::Allow);
}
