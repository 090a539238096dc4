//! A save, then what the call did, then an undo.

use std::fs;
use std::path::Path;

use dsh_accept::Config;
use dsh_accept::store::trash::Fate::{self, Deleted, Overwritten};
use dsh_accept::store::trash::{By, Entry, Error, Target};

use crate::world::{World, contents, contents_and_times, read, varied_tree, write};

fn try_save(world: &World, targets: &[(&Path, Fate)], config: &Config) -> Result<Option<Entry>, Error> {
    let targets: Vec<_> = targets.iter().map(|&(path, fate)| Target { path: path.to_owned(), fate }).collect();
    world.trash().save(&targets, By::Agent, config)
}

pub fn save(world: &World, targets: &[(&Path, Fate)]) -> String {
    try_save(world, targets, &Config::default()).unwrap().unwrap().id
}

#[test]
fn deleted_and_overwritten_targets_come_back_under_one_id() {
    let world = World::new();
    let (tree, file) = (varied_tree(world.work.join("tree")), write(world.work.join("notes.txt"), "old"));
    let before = contents_and_times(&world.work);
    let id = save(&world, &[(&tree, Deleted), (&file, Overwritten), (&world.work.join("absent"), Deleted)]);
    assert_eq!(contents_and_times(&world.work), before);

    fs::remove_dir_all(&tree).unwrap();
    fs::write(&file, "new").unwrap();
    let displaced = world.trash().undo(&id, By::Agent, None).unwrap().displaced.unwrap();
    assert_eq!(contents_and_times(&world.work), before);
    world.ok(&["undo", &displaced.id]);
    assert_eq!(read(&file), "new");
}

#[test]
fn a_file_changed_before_its_folder_is_deleted_keeps_its_old_bytes() {
    let world = World::new();
    let (folder, log) = (world.work.join("build"), write(world.work.join("build/deep/log"), "old"));
    let id = save(&world, &[(&folder, Deleted), (&log, Overwritten), (&log, Deleted)]);
    fs::write(&log, "new").unwrap();
    fs::remove_dir_all(&folder).unwrap();
    world.ok(&["undo", &id]);
    assert_eq!(read(&log), "old");
}

#[test]
fn undo_after_a_rebuild_restores_the_old_files_and_loses_no_new_one() {
    let world = World::new();
    let build = world.work.join("build");
    for name in ["same", "changed", "removed", "was-folder/inner"] {
        write(build.join(name), "old");
    }
    let id = save(&world, &[(&build, Deleted)]);
    fs::remove_dir_all(&build).unwrap();
    for (name, text) in [("same", "old"), ("changed", "new"), ("added", "new"), ("was-folder", "new")] {
        write(build.join(name), text);
    }

    let displaced = world.trash().undo(&id, By::Agent, None).unwrap().displaced.unwrap();
    let texts = ["same", "changed", "removed", "was-folder/inner", "added"].map(|name| read(build.join(name)));
    assert_eq!(texts, ["old", "old", "old", "old", "new"]);
    world.ok(&["undo", &displaced.id, "--to", "aside"]);
    assert_eq!(["changed", "was-folder"].map(|name| read(world.work.join("aside").join(name))), ["new", "new"]);
}

#[test]
fn undoing_a_call_that_did_nothing_changes_nothing() {
    let world = World::new();
    let tree = varied_tree(world.work.join("tree"));
    let before = contents_and_times(&world.work);
    world.ok(&["undo", &save(&world, &[(&tree, Deleted)])]);
    assert_eq!(contents_and_times(&world.work), before);
    assert_eq!(world.trash().count().unwrap(), 0);
}

#[test]
fn an_undo_that_cannot_finish_takes_back_its_steps() {
    let world = World::new();
    let [first, second] = ["a", "sub/b"].map(|name| write(world.work.join(name), "old"));
    let id = save(&world, &[(&first, Overwritten), (&second, Deleted)]);
    fs::write(&first, "new").unwrap();
    fs::remove_dir_all(world.work.join("sub")).unwrap();
    write(world.work.join("sub"), "a file now");
    let before = (contents(&world.work), contents(&world.trash().folder()));
    world.refuses(&["undo", &id], "cannot move");
    assert_eq!((contents(&world.work), contents(&world.trash().folder())), before);
}

#[test]
fn what_cannot_be_saved_leaves_no_trace() {
    let world = World::new();
    let tree = varied_tree(world.work.join("tree"));
    let small = Config { max_trash_bytes: 7, ..Config::default() };
    assert!(try_save(&world, &[(&world.work.join("absent"), Deleted)], &small).unwrap().is_none());
    assert!(matches!(try_save(&world, &[(&tree, Overwritten)], &small), Err(Error::Full { .. })));
    assert!(matches!(try_save(&world, &[(&world.user, Deleted)], &small), Err(Error::Refused { .. })));
    assert!(contents(&world.state()).values().all(|held| !held.contains("ledger")));
    assert_eq!(world.trash().count().unwrap(), 0);
}

#[test]
fn only_what_git_ignores_is_marked_as_build_output() {
    let world = World::new();
    fs::create_dir(world.work.join(".git")).unwrap();
    write(world.work.join(".gitignore"), "/out/\n*.o\n.env\n");
    write(world.work.join("src/.gitignore"), "!vendor.o\n");
    let is_marked = |names: &[&str]| {
        let files: Vec<_> = names.iter().map(|name| write(world.work.join(name), "x")).collect();
        let id = save(&world, &files.iter().map(|file| (file.as_path(), Deleted)).collect::<Vec<_>>());
        let cards = contents(&world.state().join("trash-info"));
        cards
            .keys()
            .map(|name| name.display().to_string())
            .any(|name| name.starts_with(&id) && name.ends_with(",build.json"))
    };
    assert!(is_marked(&["out/app.js", "src/main.o"]));
    for names in [&["out/app.js", "src/main.c"][..], &["src/vendor.o"], &[".env"]] {
        assert!(!is_marked(names), "{names:?}");
    }
}

#[cfg(unix)]
#[test]
fn a_delete_is_saved_by_link_and_a_write_through_a_link_by_content() {
    use std::os::unix::fs::MetadataExt;

    let world = World::new();
    let [doomed, behind] = ["doomed", "behind"].map(|name| write(world.work.join(name), "old"));
    let link = world.work.join("link");
    std::os::unix::fs::symlink("behind", &link).unwrap();
    let id = save(&world, &[(&doomed, Deleted), (&link, Overwritten)]);
    assert_eq!([&doomed, &behind].map(|file| file.metadata().unwrap().nlink()), [2, 1]);
    fs::write(&link, "new").unwrap();
    world.ok(&["undo", &id]);
    assert!(link.is_symlink() && read(&behind) == "old");
}

#[cfg(target_os = "linux")]
#[test]
fn targets_on_another_file_system_are_copied() {
    let mut world = World::new();
    let far = world.far_folder();
    let tree = varied_tree(far.join("tree"));
    let before = contents_and_times(&far);
    let id = save(&world, &[(&tree, Deleted)]);
    fs::remove_dir_all(&tree).unwrap();
    world.ok(&["undo", &id]);
    assert_eq!(contents_and_times(&far), before);
}
