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
fn the_limits_on_a_whole_world_are_named() {
    let origin = Path::new("keep");
    let mut full = Collector { origin, files: Vec::new(), bytes: MAX_WORLD_BYTES };
    assert!(full.read("a.json", 2, &b"{}"[..]).unwrap_err().to_string().contains("128 MiB"));
    let mut many = Collector { origin, files: Vec::new(), bytes: 0 };
    let refusal = (0..=MAX_FILES).find_map(|_| many.read("a.json", 0, io::empty()).err());
    assert!(refusal.unwrap().to_string().contains("20000"));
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
fn a_zip_that_understates_a_size_is_still_held_to_the_limit() {
    let mut found = Collector { origin: Path::new("keep"), files: Vec::new(), bytes: 0 };
    found.read("a.json", 2, io::repeat(b' ')).unwrap();
    assert!(found.files[0].flaw().unwrap().contains("64 MiB"));
}
