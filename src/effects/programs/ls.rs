//! `ls` and `du`.

use std::cmp::Reverse;

use super::options::Options;
use super::process::{Process, joined, output, terminated};
use super::table::{Program, program};
use crate::effects::{Kind, Outcome, Truth};
use crate::hole;
use crate::path::glob::Pattern;

pub(super) const PROGRAMS: &[Program] = &[
    program(
        "ls",
        "a|all A|almost-all d|directory r|reverse R|recursive F|classify I|ignore|hide= w|width= T|tabsize= color=? sort=
         time= time-style= format= block-size= quoting-style= zero",
        ls,
    ),
    program("du", "s|summarize a|all d|max-depth= B|block-size= exclude= t|threshold=", |_, options| match options.has("s") {
        true if !options.operands.is_empty() => {
            output(terminated(options.operands.iter().map(|path| format!("{}\t{path}", hole::NAME)), '\n'))
        }
        _ => Outcome::unknown(),
    }),
];

fn ls(process: &mut Process, options: &Options) -> Outcome {
    if !process.machine.wants_detail() || options.has("R m C x i s g o Q format") {
        return Outcome::unknown();
    }
    let operands = if options.operands.is_empty() { &["."] } else { &options.operands[..] };
    let (mut files, mut folders, mut success) = (Vec::new(), Vec::new(), Truth::Yes);
    for operand in operands {
        success = success & process.lstat(operand).exists() & (!operand.is_empty()).into();
        match (process.lstat(operand).kind, process.stat(operand).kind) {
            (Kind::Missing, _) => {}
            (_, Kind::Folder | Kind::Any) if !options.has("d") => folders.push(*operand),
            _ => files.push((*operand).to_owned()),
        }
    }
    let mut stdout = listing(process, options, "", files);
    let ignored: Vec<Pattern> = options.values("I").map(Pattern::new).collect();
    for folder in folders {
        let location = process.follow(folder);
        let dots = [".", ".."].into_iter().filter(|_| options.has("a")).map(str::to_owned);
        let names = dots.chain(process.machine.list(&location).into_iter().map(|(name, _)| name));
        let is_shown =
            |name: &String| (options.has("a A") || !name.starts_with('.')) && !ignored.iter().any(|p| p.matches(name));
        if operands.len() > 1 {
            stdout += &format!("{}{folder}:\n", if stdout.is_empty() { "" } else { "\n" });
        }
        if options.has("l n") {
            stdout += &format!("total {}\n", hole::NAME);
        }
        stdout += &listing(process, options, folder, names.filter(is_shown).collect());
    }
    Outcome { success, stdout }
}

fn listing(process: &mut Process, options: &Options, folder: &str, mut names: Vec<String>) -> String {
    let mut entry = |name: &str| process.lstat(&joined(folder, name));
    names.sort_unstable();
    match options.value("sort").or(options.last("t S")) {
        // What the call has written is the newest.
        Some("t" | "time") => {
            names.sort_by_cached_key(|name| entry(name).metadata().map(|m| Reverse(m.modified().ok())))
        }
        Some("S" | "size") => names.sort_by_cached_key(|name| entry(name).metadata().map(|m| Reverse(m.len()))),
        _ => {}
    }
    if options.has("r") {
        names.reverse();
    }
    let show = |name: String| {
        let is_folder = options.has("l n p F") && entry(&name).kind == Kind::Folder;
        let name = if is_folder && options.has("p F") { name + "/" } else { name };
        let columns = format!("{} ", hole::NAME).repeat(8);
        if options.has("l n") { format!("{}{columns}{name}", if is_folder { 'd' } else { '-' }) } else { name }
    };
    terminated(names.into_iter().map(show), if options.has("zero") { '\0' } else { '\n' })
}
