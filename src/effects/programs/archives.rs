//! Packing and unpacking: tar, zip and the compressors.

use std::io::Read;

use super::options::Options;
use super::process::{Process, base_name, done, failed, folder_name, joined, output, terminated};
use super::table::{Program, program, raw};
use crate::effects::{Kind, Outcome, Removal, WriteMode};
use crate::hole;
use crate::path::glob::Pattern;

/// An archive with more members, or more unpacked bytes, is not listed.
const MAX_MEMBERS: usize = 20_000;
const MAX_BYTES: u64 = 32 << 20;
/// Starts the content of an archive that the call makes. The members' names follow, one to a line.
const LISTING: &str = "\u{FFFF}archive\n";

const TAR: &str = "c|create x|extract|get t|list r|append u|update A|catenate|concatenate delete f|file= C|directory=
    T|files-from= X|exclude-from= exclude= I|use-compress-program= b|blocking-factor= H|format= g|listed-incremental=>
    N|newer= V|label= K= L= F= strip-components= transform|xform= O|to-stdout to-command= k|keep-old-files|skip-old-files
    keep-newer-files remove-files recursive-unlink P|absolute-names one-top-level=? owner= group= mode= mtime= sort=
    index-file=> checkpoint=? checkpoint-action= warning= null";
const COMPRESSOR: &str = "c|stdout|to-stdout d|decompress|uncompress k|keep t|test l|list r|recursive f|force S|suffix=
    o=> rm T|threads= V|version h|help";

pub(super) const PROGRAMS: &[Program] = &[
    raw("tar bsdtar", tar),
    program("unzip", "d= P= x", unzip),
    raw("zip", zip),
    program(
        "gzip gunzip pigz unpigz bzip2 bunzip2 xz unxz lzma unlzma zstd unzstd lz4 compress uncompress",
        COMPRESSOR,
        compress,
    ),
    program("zcat", "", |process, options| list(process, options.operand(0).unwrap_or("-"), LISTING)),
    program("7z 7za 7zr 7zz", "o= p=? x=? i=? t=? m=? sdel", seven_zip),
    program(
        "cpio",
        "i|extract p|pass-through t|list o|create D|directory= F|file= O=> I= H|format=",
        |process, options| {
            if options.has("i p") && !options.has("t") {
                process.fill(options.value("D").or(options.operand(0).filter(|_| options.has("p"))).unwrap_or("."));
            }
            Outcome::unknown()
        },
    ),
    program("zipfile tarfile", "e|extract c|create=>", |process, options| match options.operands[..] {
        [archive, ref folder @ ..] if options.has("e") => {
            let members = members(process, archive);
            unpack(process, members, folder.first().unwrap_or(&"."), WriteMode::Replace)
        }
        _ => Outcome::unknown(),
    }),
];

/// The names in a tar or zip archive; a folder's ends in a slash. `None` if they cannot be told.
fn members(process: &mut Process, archive: &str) -> Option<Vec<String>> {
    if let Some(listing) = process.read(archive).strip_prefix(LISTING) {
        return Some(listing.lines().map(str::to_owned).collect());
    }
    let entry = process.stat(archive);
    if archive != "-" && !entry.exists().is_possible() {
        return Some(Vec::new());
    }
    entry.metadata().filter(|metadata| metadata.is_file())?;
    let open = || std::fs::File::open(entry.real_path()?).ok();
    let mut magic = [0; 2];
    open()?.read_exact(&mut magic).ok()?;
    let reader: Box<dyn Read> = match &magic {
        b"PK" => {
            let zip = zip::ZipArchive::new(open()?).ok().filter(|zip| zip.len() <= MAX_MEMBERS)?;
            return zip.file_names().map(|name| Some(name.ok()?.to_string())).collect();
        }
        b"\x1f\x8b" => Box::new(flate2::read::MultiGzDecoder::new(open()?)),
        b"\x28\xb5" => Box::new(zstd::Decoder::new(open()?).ok()?),
        _ => Box::new(open()?),
    };
    let mut archive = tar::Archive::new(reader.take(MAX_BYTES));
    let mut names = Vec::new();
    for member in archive.entries().ok()? {
        let member = member.ok().filter(|_| names.len() < MAX_MEMBERS)?;
        let end = if member.header().entry_type().is_dir() { "/" } else { "" };
        names.push(format!("{}{end}", String::from_utf8_lossy(&member.path_bytes()).trim_end_matches('/')));
    }
    (archive.into_inner().limit() > 0).then_some(names)
}

fn unpack(process: &mut Process, members: Option<Vec<String>>, folder: &str, mode: WriteMode) -> Outcome {
    let Some(members) = members.filter(|members| members.iter().all(|name| hole::is_known(name))) else {
        process.fill(folder);
        return Outcome::unknown();
    };
    for path in members.iter().map(|name| joined(folder, name)) {
        process.make_folders(if path.ends_with('/') { &path } else { folder_name(&path) });
        if !path.ends_with('/') {
            process.supplant(&path, mode, hole::UNKNOWN);
        }
    }
    Outcome::unknown()
}

/// Whether one of `patterns` names `member` or a folder that holds it.
fn names(patterns: &[&str], member: &str, anywhere: bool) -> bool {
    let member = format!("/{}/", member.trim_start_matches("./").trim_matches('/'));
    let head = if anywhere { "*/" } else { "/" };
    patterns.iter().any(|pattern| {
        Pattern::new(&format!("{head}{}/*", pattern.trim_start_matches("./").trim_matches('/'))).matches(&member)
    })
}

/// The names that packing `path` adds, each folder before what it holds.
fn packed(process: &mut Process, path: &str, recursive: bool) -> Vec<String> {
    let root = process.machine.walk_root(&process.cwd, path, false);
    let below = process.machine.walk(&root, if recursive { usize::MAX } else { 0 });
    let all = std::iter::once(root).chain(below).filter(|item| item.kind != Kind::Missing);
    all.map(|item| if item.kind == Kind::Folder { joined(&item.text, "") } else { item.text }).collect()
}

fn remove_packed(process: &mut Process, paths: &[String]) {
    paths.iter().rev().for_each(|path| process.remove(path, Removal::FileOrEmptyFolder));
}

fn tar(process: &mut Process, raw: &Options) -> Outcome {
    // In the old style the first word is all letters, and their values follow in order.
    let mut words: Vec<String> = Vec::new();
    let mut rest = raw.operands.iter().map(|word| (*word).to_owned());
    if raw.operand(0).is_some_and(|word| !word.starts_with('-')) {
        for letter in rest.next().unwrap_or_default().chars() {
            words.push(format!("-{letter}"));
            words.extend("fCTXIbHgNVKLF".contains(letter).then(|| rest.next()).flatten());
        }
    }
    words.extend(rest);
    let options = Options::parse(TAR, &words);
    let archive = options.value("f").unwrap_or("-");
    process.write_outputs(&options);
    let hooks = options.values("checkpoint-action").filter_map(|action| action.strip_prefix("exec="));
    hooks.chain(options.values("to-command")).for_each(|code| _ = process.shell(code));
    let excluded: Vec<&str> = options.values("exclude").collect();
    match options.last("c r u A delete x t").filter(|_| !options.asks_for_help()) {
        Some("t") => list(process, archive, ""),
        Some("x") if options.has("O to-command") => Outcome::unknown(),
        Some("x") => {
            let strip = options.value("strip-components").and_then(|count| count.parse().ok()).unwrap_or(0);
            let is_wanted = |name: &String| {
                (options.operands.is_empty() || names(&options.operands, name, false)) && !names(&excluded, name, true)
            };
            let rename = |name: String| {
                let name = if options.has("P") { &name } else { name.trim_start_matches('/') };
                let is_safe = options.has("P") || !name.split('/').any(|part| part == "..");
                name.splitn(usize::saturating_add(strip, 1), '/').nth(strip).filter(|_| is_safe).map(str::to_owned)
            };
            let mut members: Option<Vec<String>> =
                members(process, archive).map(|all| all.into_iter().filter(is_wanted).filter_map(rename).collect());
            for script in options.values("transform") {
                let (listing, mut sed) = (terminated(members.iter().flatten(), '\n'), process.fork());
                sed.stdin = &listing;
                members =
                    members.map(|_| sed.start(&["sed", "-e", script]).stdout.lines().map(str::to_owned).collect());
            }
            if !options.values("C").all(|folder| process.enter(folder)) {
                return failed();
            }
            let folder = options.value("one-top-level").unwrap_or(if options.has("one-top-level") {
                base_name(archive).split('.').next().unwrap_or(".")
            } else {
                "."
            });
            unpack(process, members, folder, if options.has("k") { WriteMode::CreateNew } else { WriteMode::Replace })
        }
        Some("c" | "r" | "u") => {
            let listed: String = options.values("T").map(|file| process.read(file)).collect();
            let mut listing = Vec::new();
            let is_needed = options.has("remove-files") || process.machine.wants_detail();
            for (index, path) in options
                .operands
                .iter()
                .copied()
                .chain(listed.split_terminator(['\n', '\0']))
                .enumerate()
                .filter(|_| is_needed)
            {
                let mut process = process.fork();
                options
                    .among("C")
                    .filter(|given| given.position <= index)
                    .filter_map(|given| given.value)
                    .for_each(|folder| _ = process.enter(folder));
                let mut paths = packed(&mut process, path, !options.has("no-recursion"));
                paths.retain(|path| !names(&excluded, path, true));
                if options.has("remove-files") {
                    remove_packed(&mut process, &paths);
                }
                listing.extend(paths);
            }
            let content = if is_needed && options.has("c") {
                LISTING.to_owned() + &terminated(listing, '\n')
            } else {
                hole::UNKNOWN.to_owned()
            };
            super::filters::deliver(process, Some(archive), content)
        }
        Some(_) => {
            process.edit(archive);
            done()
        }
        None => Outcome::unknown(),
    }
}

fn list(process: &mut Process, archive: &str, head: &str) -> Outcome {
    let names = process.machine.wants_detail().then(|| members(process, archive)).flatten();
    names.map_or_else(Outcome::unknown, |names| output(head.to_owned() + &terminated(names, '\n')))
}

fn unzip(process: &mut Process, options: &Options) -> Outcome {
    if options.has("Z") && options.has("1") {
        return list(process, options.operand(0).unwrap_or("-"), "");
    }
    let Some(archive) = options.operand(0).filter(|_| !options.has("l t p c v z Z")) else { return Outcome::unknown() };
    let archive =
        if process.stat(archive).kind == Kind::Missing { format!("{archive}.zip") } else { archive.to_owned() };
    let split = options.among("x").next().map_or(options.operands.len(), |given| given.position.max(1));
    let (wanted, excluded) = (&options.operands[1..split], &options.operands[split..]);
    let is_wanted = |name: &String| (wanted.is_empty() || names(wanted, name, false)) && !names(excluded, name, false);
    let rename = |name: String| {
        if options.has("j") { name.rsplit('/').next().unwrap_or_default().to_owned() } else { name.replace("../", "") }
    };
    let members = members(process, &archive).map(|all| all.into_iter().filter(is_wanted).map(rename).collect());
    let replaces = !options.has("n") && (options.has("o") || process.may_be_confirmed());
    unpack(
        process,
        members,
        options.value("d").unwrap_or("."),
        if replaces { WriteMode::Replace } else { WriteMode::CreateNew },
    )
}

fn zip(process: &mut Process, raw: &Options) -> Outcome {
    let options =
        Options::parse("m|move r|recurse-paths x|exclude i|include b= n= t= P|password= O|out=> Z= s=", &raw.operands);
    let Some(archive) = options.operand(0).filter(|_| !raw.operands.contains(&"-sf")) else {
        return Outcome::unknown();
    };
    let split = options.among("x i").next().map_or(options.operands.len(), |given| given.position.max(1));
    let (inputs, patterns) = (&options.operands[1..split], &options.operands[split..]);
    let listed = if options.has("@") { process.stdin } else { "" };
    let mut content = hole::UNKNOWN.to_owned();
    if options.has("m") || process.machine.wants_detail() {
        let mut paths: Vec<String> = inputs
            .iter()
            .copied()
            .chain(listed.lines())
            .flat_map(|path| packed(process, path, options.has("r")))
            .collect();
        paths.retain(|path| patterns.is_empty() || names(patterns, path, false) == options.has("i"));
        if options.has("m") {
            remove_packed(process, &paths);
        }
        let name =
            |path: &String| if options.has("j") { base_name(path) } else { path.trim_start_matches('/') }.to_owned();
        content = LISTING.to_owned() + &terminated(paths.iter().map(name), '\n');
    }
    let archive =
        if base_name(archive).contains('.') || archive == "-" { archive.to_owned() } else { format!("{archive}.zip") };
    process.write_outputs(&options);
    if process.stat(&archive).kind == Kind::File {
        process.edit(&archive);
        return done();
    }
    super::filters::deliver(process, Some(&archive), content)
}

fn seven_zip(process: &mut Process, options: &Options) -> Outcome {
    match options.operands[..] {
        ["x" | "e", archive, ..] => {
            let members = members(process, archive);
            return unpack(process, members, options.value("o").unwrap_or("."), WriteMode::Replace);
        }
        ["a" | "u" | "d", archive, ref inputs @ ..] => {
            process.write(archive, WriteMode::Edit, hole::UNKNOWN);
            let removed = inputs.iter().filter(|_| process.arguments.iter().any(|word| word == "-sdel"));
            removed.collect::<Vec<_>>().into_iter().for_each(|path| process.remove(path, Removal::Tree));
        }
        _ => {}
    }
    Outcome::unknown()
}

fn compress(process: &mut Process, options: &Options) -> Outcome {
    if options.has("c t l V h") || options.operands.is_empty() {
        // A listing stays what it is, packed or not.
        return list(process, options.operand(0).unwrap_or("-"), LISTING);
    }
    let kinds = [
        ("bz", ".bz2"),
        ("bun", ".bz2"),
        ("xz", ".xz"),
        ("lzma", ".lzma"),
        ("zstd", ".zst"),
        ("lz4", ".lz4"),
        ("compress", ".Z"),
    ];
    let usual = kinds.iter().find(|(name, _)| process.name.contains(name)).map_or(".gz", |(_, suffix)| suffix);
    let (suffix, unpacks) = (options.value("S").unwrap_or(usual), options.has("d") || process.name.contains("un"));
    let keeps = if matches!(usual, ".zst" | ".lz4") { !options.has("rm") } else { options.has("k") };
    let files: Vec<String> = options.operands.iter().flat_map(|path| packed(process, path, options.has("r"))).collect();
    for file in files.iter().filter(|file| !file.ends_with('/')) {
        let target = match file.strip_suffix(suffix) {
            Some(plain) if unpacks => plain.to_owned(),
            None if unpacks && file.ends_with(".tgz") => file.replace(".tgz", ".tar"),
            None if !unpacks || !hole::is_known(file) => format!("{file}{suffix}"),
            _ => continue,
        };
        let is_in_the_way = process.lstat(&target).exists() == true.into() || process.lstat(file).kind == Kind::Link;
        if is_in_the_way && !options.has("f") {
            continue;
        }
        if !options.has("o") {
            process.overwrite(&target);
        }
        if !keeps {
            process.remove(file, Removal::File);
        }
    }
    done()
}
