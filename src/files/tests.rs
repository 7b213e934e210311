use std::fs;
use std::io::Write;

use tempfile::TempDir;
use zip::write::SimpleFileOptions;

use super::*;

fn folder(files: &[(&str, &str)]) -> TempDir {
    let folder = TempDir::new().unwrap();
    for (path, text) in files {
        let path = folder.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    folder
}

fn zip_of(folder: &TempDir, files: &[(&str, &str)]) -> PathBuf {
    let path = folder.path().join("keep.wdz");
    let mut zip = zip::ZipWriter::new(File::create(&path).unwrap());
    for (name, text) in files {
        zip.start_file(*name, SimpleFileOptions::default()).unwrap();
        zip.write_all(text.as_bytes()).unwrap();
    }
    zip.finish().unwrap();
    path
}

fn paths(world: &WorldFiles) -> Vec<&str> {
    world.sources.iter().map(|(_, file)| file.path()).collect()
}

#[track_caller]
fn flaw(world: &WorldFiles, path: &str) -> Option<String> {
    world.sources.file(world.sources.find(path).unwrap()).flaw().map(str::to_owned)
}

#[test]
fn a_folder_gives_its_json_and_all_its_lua() {
    let names = [
        "b.WDL",
        "game/à b.json",
        "tests/t.json",
        "game/assets/x.json",
        ".vscode/settings.json",
        ".#b.json",
        "b.json~",
        "assets/fx.lua",
    ];
    let folder = folder(&names.map(|name| (name, "{}")));
    assert_eq!(paths(&read(folder.path()).unwrap()), ["assets/fx.lua", "b.WDL", "game/à b.json"]);
}

#[test]
fn a_single_file_brings_lua_only_if_it_names_some() {
    let folder = folder(&[("a.wdl", "{}"), ("b.wdl", "\"lua 'lib/x.LUA'\""), ("lib/x.lua", "")]);
    assert_eq!(paths(&read(&folder.path().join("a.wdl")).unwrap()), ["a.wdl"]);
    let world = read(&folder.path().join("b.wdl")).unwrap();
    assert_eq!((world.name.as_str(), paths(&world)), ("b", vec!["b.wdl", "lib/x.lua"]));
}

#[test]
fn a_zip_is_rooted_at_its_one_top_folder() {
    let folder = folder(&[]);
    let names = ["k/game/a.json", "k/x.lua", "k/tests/t.json", "__MACOSX/k/._a.json", "../up.json"];
    let world = read(&zip_of(&folder, &names.map(|name| (name, "{}")))).unwrap();
    assert_eq!((paths(&world), &world.root), (vec!["game/a.json", "x.lua"], &None));
    let flat = read(&zip_of(&folder, &[("GAME.json", "{}"), ("ITEMS/gem.json", "{}")])).unwrap();
    assert_eq!(paths(&flat), ["GAME.json", "ITEMS/gem.json"]);
}

#[test]
fn a_damaged_zip_says_so() {
    let folder = folder(&[]);
    let path = zip_of(&folder, &[("a.json", "{}")]);
    fs::write(&path, &fs::read(&path).unwrap()[..40]).unwrap();
    assert!(flaw(&read(&path).unwrap(), "keep.wdz").unwrap().contains("zip is damaged"));
}

#[test]
fn a_file_past_the_limit_is_refused_unread() {
    let folder = folder(&[]);
    File::create(folder.path().join("big.json")).unwrap().set_len(MAX_FILE_BYTES + 1).unwrap();
    assert!(flaw(&read(folder.path()).unwrap(), "big.json").unwrap().contains("64 MiB"));
}

#[test]
fn a_missing_world_is_named() {
    assert!(read(Path::new("no such world")).unwrap_err().to_string().contains("no such world"));
}

#[cfg(unix)]
#[test]
fn links_may_bring_json_from_outside_but_not_lua() {
    use std::os::unix::fs::symlink;
    let folder = folder(&[("out/a.json", "{}"), ("out/a.lua", "x = 1"), ("world/real.lua", "")]);
    let root = folder.path().join("world");
    symlink("../out", root.join("shared")).unwrap();
    symlink("real.lua", root.join("alias.lua")).unwrap();
    symlink(".", root.join("loop")).unwrap();
    let world = read(&root).unwrap();
    assert_eq!(paths(&world), ["alias.lua", "real.lua", "shared/a.json", "shared/a.lua"]);
    assert_eq!((flaw(&world, "shared/a.json"), flaw(&world, "alias.lua")), (None, None));
    assert!(flaw(&world, "shared/a.lua").unwrap().contains("outside the world"));
}

#[test]
fn other_tools_folders_are_not_searched() {
    let folder = folder(&[("w.json", "{}"), ("node_modules/a/b.json", ""), (".git/c.lua", "")]);
    let world = read(folder.path()).unwrap();
    assert_eq!((paths(&world), world.searched.folders.len()), (vec!["w.json"], 1));
}

#[test]
fn a_readme_beside_a_zips_folder_leaves_either_kind_of_path_working() {
    let folder = folder(&[]);
    for (script, root) in [("s/x.lua", ""), ("k/s/x.lua", "k/")] {
        let files = [("README.md", ""), ("k/a.json", script), ("k/s/x.lua", "")];
        let world = read(&zip_of(&folder, &files)).unwrap();
        assert_eq!(paths(&world), [format!("{root}a.json"), format!("{root}s/x.lua")]);
    }
    let zip = zip_of(&folder, &[("README", ""), ("k/a.json", ""), ("k/tests/t.play", "")]);
    assert_eq!(playthroughs(&zip).unwrap()[0].path(), "tests/t.play");
}

#[test]
fn links_and_encryption_in_a_zip_are_named() {
    let folder = folder(&[]);
    let path = folder.path().join("keep.wdz");
    let mut zip = zip::ZipWriter::new(File::create(&path).unwrap());
    for name in ["a.json", "scripts", "LICENSE"] {
        zip.add_symlink(name, "../elsewhere", SimpleFileOptions::default()).unwrap();
    }
    zip.finish().unwrap();
    let world = read(&path).unwrap();
    assert_eq!(paths(&world), ["a.json", "scripts"]);
    assert!(flaw(&world, "a.json").unwrap().contains("symbolic link"));

    // The lowest bit of the flags, 8 bytes into an entry of the directory, marks encryption.
    let mut bytes = fs::read(zip_of(&folder, &[("a.json", "{}")])).unwrap();
    let entry = bytes.windows(4).position(|it| it == b"PK\x01\x02").unwrap();
    bytes[entry + 8] |= 1;
    fs::write(&path, bytes).unwrap();
    assert!(flaw(&read(&path).unwrap(), "a.json").unwrap().contains("encrypted"));
}

#[test]
fn a_lone_ink_file_brings_only_what_it_includes() {
    let folder = folder(&[
        ("w/main.ink", "INCLUDE parts\\One.ink\nINCLUDE ../out.ink\n// INCLUDE other.ink"),
        ("w/Parts/one.ink", "INCLUDE two.ink\nINCLUDE main.ink\nINCLUDE missing.ink"),
        ("w/two.ink", ""),
        ("w/other.ink", ""),
        ("w/main.ink.json", "{}"),
        ("out.ink", ""),
    ]);
    let world = read(&folder.path().join("w/main.ink")).unwrap();
    assert_eq!(paths(&world), ["Parts/one.ink", "main.ink", "two.ink"]);
}

#[test]
fn a_lone_json_file_brings_ink_only_if_it_names_some() {
    let files = [("a.json", "\"pen.ink\""), ("b.json", r#"{"ink": ["t.ink"]}"#), ("t.ink", "")];
    let folder = folder(&files);
    assert_eq!(paths(&read(&folder.path().join("a.json")).unwrap()), ["a.json"]);
    assert_eq!(paths(&read(&folder.path().join("b.json")).unwrap()), ["b.json", "t.ink"]);
}

#[test]
fn translations_come_with_a_folder_a_lone_file_and_a_zip() {
    let files = [("w.json", "{}"), ("locale/fr.po", ""), ("locale/old/de.po", ""), ("x.po", "")];
    let folder = folder(&files);
    for world in [folder.path().into(), folder.path().join("w.json"), zip_of(&folder, &files)] {
        assert_eq!(paths(&read(&world).unwrap()), ["locale/fr.po", "w.json"]);
    }
}

#[test]
fn assets_come_from_a_folder_a_lone_file_and_a_zip() {
    let files = [
        ("w.json", "{}"),
        ("assets/b/c.png", "c"),
        ("assets/a.css", "a"),
        ("assets/.d/e", ""),
        ("other/f", ""),
    ];
    let folder = folder(&files);
    for world in [folder.path().into(), folder.path().join("w.json"), zip_of(&folder, &files)] {
        let wanted = [("a.css".into(), b"a".to_vec()), ("b/c.png".into(), b"c".to_vec())];
        assert_eq!(assets(&world).unwrap(), wanted);
    }
}
