//! Programs that remove, move, copy, link and create files.

use super::options::Options;
use super::process::{Process, base_name, done, failed, folder_name, joined, output};
use super::table::{Program, program};
use crate::effects::{CopyOptions, GlobOptions, Kind, Links, Outcome, Removal, Truth, WriteMode};
use crate::hole;

pub(super) const PROGRAMS: &[Program] = &[
    program("rm srm", "f|force i I interactive=? r|R|recursive d|dir v|verbose one-file-system help version", rm),
    program("rmdir", "p|parents v|verbose ignore-fail-on-non-empty", rmdir),
    program("unlink", "", |process, options| match options.operands[..] {
        [file] => remove_each(process, &[file], Removal::File),
        _ => failed(),
    }),
    program("rimraf del-cli premove", "! g|glob G|no-glob dry-run impl= tmp= cwd=", rimraf),
    program("trash trash-put rmtrash", "trash-dir=", trash),
    program("shred", "u remove=? n|iterations= s|size= random-source= f|force z|zero v|verbose x|exact", shred),
    program("truncate", "s|size= r|reference= c|no-create o|io-blocks", truncate),
    program(
        "mv",
        "f|force i|interactive n|no-clobber t|target-directory= T|no-target-directory b backup=? S|suffix= u update=?
         v|verbose strip-trailing-slashes exchange",
        mv,
    ),
    program(
        "cp",
        "f|force i|interactive n|no-clobber t|target-directory= T|no-target-directory b backup=? S|suffix= u update=?
         v|verbose r|R|recursive a|archive P|no-dereference L|dereference s|symbolic-link l|link parents preserve=?
         no-preserve= reflink=? sparse= remove-destination attributes-only",
        cp,
    ),
    program(
        "install",
        "d|directory t|target-directory= T|no-target-directory b backup=? S|suffix= m|mode= o|owner= g|group= s|strip
         strip-program= C|compare",
        install,
    ),
    program(
        "ln link",
        "s|symbolic f|force i|interactive n|h|no-dereference r|relative t|target-directory= T|no-target-directory b
         backup=? S|suffix=",
        ln,
    ),
    program("mkdir", "p|parents m|mode=", |process, options| mkdir(process, options, options.has("p"))),
    program("mkdirp", "m|mode=", |process, options| mkdir(process, options, true)),
    program("touch mkfifo", "c|no-create d|date= r|reference= t= time= mode=", touch),
    program("tee", "a|append i|ignore-interrupts output-error=?", |process, options| {
        tee(process, options);
        output(process.stdin)
    }),
    program("sponge", "a", |process, options| {
        tee(process, options);
        output(if options.operands.is_empty() { process.stdin } else { "" })
    }),
    program("mktemp", "d|directory u|dry-run q|quiet p= tmpdir=? suffix= t", mktemp),
];

fn remove_each(process: &mut Process, paths: &[&str], removal: Removal) -> Outcome {
    paths.iter().for_each(|path| process.remove(path, removal));
    done()
}

fn rm(process: &mut Process, options: &Options) -> Outcome {
    let recursive = options.has("r");
    let asks = match options.among("f i I interactive").next_back().map(|given| (given.name, given.value)) {
        Some(("I", _) | ("interactive", Some("once"))) => recursive || options.operands.len() > 3,
        Some(("i", _) | ("interactive", None | Some("always" | "yes"))) => true,
        _ => false,
    };
    let removal = match (recursive, options.has("d")) {
        (true, _) => Removal::Tree,
        (_, true) => Removal::FileOrEmptyFolder,
        _ => Removal::File,
    };
    if !asks || process.may_be_confirmed() {
        // `rm` refuses `.` and `..`.
        let paths = options.operands.iter().filter(|path| !matches!(base_name(path), "." | ".."));
        paths.for_each(|path| process.remove(path, removal));
    }
    if options.has("v") { Outcome::unknown() } else { done() }
}

fn rmdir(process: &mut Process, options: &Options) -> Outcome {
    for path in &options.operands {
        let parents = std::iter::successors(Some(*path), |path| {
            Some(folder_name(path)).filter(|parent| options.has("p") && parent.len() < path.len() && *parent != ".")
        });
        parents.for_each(|folder| process.remove(folder, Removal::EmptyFolder));
    }
    done()
}

fn rimraf(process: &mut Process, options: &Options) -> Outcome {
    for pattern in options.operands.iter().filter(|_| !options.has("dry-run")) {
        // Older versions expand patterns without being asked to.
        let mut paths =
            process.machine.glob(&process.cwd, pattern, GlobOptions { recursive: true, ..Default::default() });
        if paths.is_empty() || options.has("G") {
            paths = vec![(*pattern).to_owned()];
        }
        paths.iter().for_each(|path| process.remove(path, Removal::Tree));
    }
    done()
}

/// The desktop's trash can be undone, but the file is gone from its place.
pub(super) fn trash(process: &mut Process, options: &Options) -> Outcome {
    for path in &options.operands {
        let kept = format!("{}/trash-{}", process.env.temp().to_owned(), process.machine.fresh_name());
        process.rename(path, &kept);
    }
    done()
}

fn shred(process: &mut Process, options: &Options) -> Outcome {
    for file in &options.operands {
        if process.stat(file).exists().is_possible() || file.starts_with("/dev/") {
            process.overwrite(file);
        }
        if options.has("u remove") {
            process.remove(file, Removal::File);
        }
    }
    done()
}

fn truncate(process: &mut Process, options: &Options) -> Outcome {
    let (mode, content) = match options.value("s r") {
        None => return failed(),
        Some("0") => (WriteMode::Replace, ""),
        Some(size) if size.starts_with(['+', '>', '%']) => (WriteMode::Append, hole::UNKNOWN),
        Some(_) => (WriteMode::Replace, hole::UNKNOWN),
    };
    for file in &options.operands {
        if !options.has("c") || process.stat(file).exists().is_possible() {
            process.write(file, mode, content);
        }
    }
    done()
}

/// Each source with the exact path that it goes to.
fn transfers<'a>(process: &mut Process, options: &Options<'a>) -> Vec<(&'a str, String)> {
    let (sources, target) = match (options.value("t"), options.operands.split_last()) {
        (Some(folder), _) => (&options.operands[..], folder),
        // One unknown word may stand for both operands.
        (None, Some((only, []))) if *only == hole::UNKNOWN => (&options.operands[..], *only),
        (None, Some((last, sources))) => (sources, *last),
        (None, None) => return Vec::new(),
    };
    let into_folder = options.has("t parents") || sources.len() > 1;
    if into_folder && process.stat(target).kind == Kind::File || target.is_empty() {
        return Vec::new();
    }
    let place = |source: &'a str| match () {
        () if options.has("parents") => joined(target, source.trim_start_matches('/')),
        () if into_folder => process.machine.inside_folder(source, target),
        () if options.has("T") => target.to_owned(),
        () => process.machine.destination(&process.cwd, source, target),
    };
    sources.iter().copied().zip(sources.iter().copied().map(place)).collect()
}

/// Whether a file that is in the way stays.
fn keeps_existing(process: &Process, options: &Options) -> bool {
    options.value("update").is_some_and(|which| which.starts_with("none"))
        || match options.last(if process.name == "mv" { "f i n" } else { "i n" }) {
            Some("i") => !process.may_be_confirmed(),
            last => last == Some("n"),
        }
}

fn back_up(process: &mut Process, options: &Options, target: &str) {
    let wanted = options.has("b backup S") && !matches!(options.value("backup"), Some("none" | "off"));
    let backup = format!("{target}{}", options.value("S").unwrap_or("~"));
    match process.lstat(target).kind {
        Kind::File if wanted => process.machine.copy(&process.cwd, target, &backup, CopyOptions::default()),
        // The link itself is set aside, so nothing is written through it.
        Kind::Link if wanted => process.rename(target, &backup),
        _ => {}
    }
}

fn mv(process: &mut Process, options: &Options) -> Outcome {
    let keep_existing = keeps_existing(process, options);
    for (source, target) in transfers(process, options) {
        let (kind, in_the_way) = (process.lstat(source).kind, process.lstat(&target).kind);
        if options.has("exchange") {
            process.overwrite(source);
        } else if matches!((kind, in_the_way), (Kind::Folder, Kind::File) | (Kind::File, Kind::Folder)) {
            continue;
        }
        back_up(process, options, &target);
        process.machine.rename(&process.cwd, source, &target, keep_existing);
    }
    done()
}

fn cp(process: &mut Process, options: &Options) -> Outcome {
    let recursive = options.has("r a");
    let follows = options.last("L H P d a").map_or(!recursive, |last| matches!(last, "L" | "H"));
    let links = if follows { Links::Named } else { Links::None };
    let copy = CopyOptions { recursive, keep_existing: keeps_existing(process, options), links };
    for (source, target) in transfers(process, options) {
        back_up(process, options, &target);
        if options.has("parents") {
            process.make_folders(folder_name(&target));
        }
        if options.has("remove-destination") && process.lstat(&target).kind == Kind::Link {
            process.supplant(&target, WriteMode::Replace, hole::UNKNOWN);
        }
        if options.has("attributes-only") {
            process.write(&target, WriteMode::CreateNew, "");
        } else if source == "/dev/stdin" || source == "/dev/null" {
            let content = process.read(source);
            process.write(
                &target,
                if copy.keep_existing { WriteMode::CreateNew } else { WriteMode::Replace },
                &content,
            );
        } else if options.has("s") && !recursive {
            process.machine.symlink(&process.cwd, source, &target, options.has("f"));
        } else if options.has("l") && process.stat(source).kind == Kind::Folder && recursive {
            link_tree(process, source, &target, options.has("f"));
        } else if options.has("l") {
            process.machine.hard_link(&process.cwd, source, &target, options.has("f"));
        } else {
            process.machine.copy(&process.cwd, source, &target, copy);
        }
    }
    done()
}

/// `cp -rl`: writing to a file of the copy changes the original.
fn link_tree(process: &mut Process, source: &str, target: &str, replace: bool) {
    let root = process.machine.walk_root(&process.cwd, source, false);
    process.make_folders(target);
    for item in process.machine.walk(&root, usize::MAX) {
        let link = joined(target, item.text[source.len()..].trim_start_matches('/'));
        match item.kind {
            Kind::Folder => process.make_folders(&link),
            _ => process.machine.hard_link(&process.cwd, &item.text, &link, replace),
        }
    }
}

fn install(process: &mut Process, options: &Options) -> Outcome {
    if options.has("d") {
        return mkdir(process, options, true);
    }
    for (source, target) in transfers(process, options) {
        if options.has("D") {
            process.make_folders(folder_name(&target));
        }
        back_up(process, options, &target);
        if process.lstat(&target).kind == Kind::Link {
            process.supplant(&target, WriteMode::Replace, hole::UNKNOWN);
        }
        process.machine.copy(&process.cwd, source, &target, CopyOptions::default());
    }
    done()
}

fn ln(process: &mut Process, options: &Options) -> Outcome {
    let pairs = match options.operands[..] {
        [only] if !options.has("t") => vec![(only, base_name(only).to_owned())],
        [target, link] if options.has("n") && process.lstat(link).kind == Kind::Link => vec![(target, link.to_owned())],
        _ => transfers(process, options),
    };
    let replace = options.has("f b backup") || options.has("i") && process.may_be_confirmed();
    for (target, link) in pairs {
        back_up(process, options, &link);
        if !options.has("s") {
            process.machine.hard_link(&process.cwd, target, &link, replace);
        } else if options.has("r") {
            let target = process.follow(target);
            process.machine.symlink(&process.cwd, target.as_str(), &link, replace);
        } else {
            process.machine.symlink(&process.cwd, target, &link, replace);
        }
    }
    done()
}

fn mkdir(process: &mut Process, options: &Options, parents: bool) -> Outcome {
    options.operands.iter().for_each(|folder| process.machine.make_folder(&process.cwd, folder, parents));
    done()
}

fn touch(process: &mut Process, options: &Options) -> Outcome {
    process.machine.metadata_changed = true;
    let files = options.operands.iter().filter(|_| !options.has("c"));
    files.for_each(|file| process.write(file, WriteMode::CreateNew, ""));
    done()
}

fn tee(process: &mut Process, options: &Options) {
    let mode = if options.has("a") { WriteMode::Append } else { WriteMode::Replace };
    let mode = if options.has("a") && process.stdin.is_empty() { WriteMode::CreateNew } else { mode };
    options.operands.iter().for_each(|file| process.write(file, mode, process.stdin));
}

fn mktemp(process: &mut Process, options: &Options) -> Outcome {
    let template = options.operand(0).unwrap_or("tmp.XXX");
    // macOS takes a bare prefix after `-t`.
    let (head, tail) = match template.rfind("XXX") {
        Some(at) => (template[..at].trim_end_matches('X'), &template[at + 3..]),
        None if process.machine.platform() == crate::path::Platform::Macos || !hole::is_known(template) => {
            (template, "")
        }
        None => return failed(),
    };
    let in_folder = options.has("p tmpdir t") || options.operands.is_empty();
    let folder = options.value("p tmpdir").filter(|folder| !folder.is_empty()).unwrap_or(process.env.temp());
    let name = format!("{head}{}{tail}{}", process.machine.fresh_name(), options.value("suffix").unwrap_or_default());
    let path = if in_folder { joined(folder, &name) } else { name };
    let kind = if options.has("d") { Kind::Folder } else { Kind::File };
    match if options.has("u") { Truth::Yes } else { process.machine.make_temporary(&process.cwd, &path, kind) } {
        Truth::No => failed(),
        success => Outcome { success, stdout: path + "\n" },
    }
}
