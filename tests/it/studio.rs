//! The studio in a real terminal.

use crate::pty::Pty;

const WORLD: &str = r#"{
  "variables": {"glow": 0},
  "player": {"start_room": "tower"},
  "rooms": [{"id": "tower", "short_desc": "The lamp room.\u001b]0;owned\u0007"}],
  "global_events": [{"id": "storm", "params": ["force:int"], "sequence": [
    "lua 'lamp.lua' 'flare' force -> glow",
    "say 'The lamp flares to {glow}.'"
  ]}]
}"#;
const LUA: &str = "function flare(force)\n  local bright = force * 2\n  return bright\nend\n";

fn open(env: &[(&str, &str)]) -> Pty {
    let mut pty = Pty::start(&[("w/world.json", WORLD), ("w/lamp.lua", LUA)], &["w"], env);
    pty.wait_for("The lamp room.␛]0;owned␇").wait_for("f1 help");
    pty
}

#[track_caller]
fn assert_restored(pty: &Pty) {
    let screen = pty.screen();
    assert!(!screen.alternate_screen() && !screen.hide_cursor() && !screen.bracketed_paste());
    assert_eq!(screen.mouse_protocol_mode(), vt100::MouseProtocolMode::None);
    assert!(format!("{:?}", pty.master.get_termios().unwrap().local_flags).contains("ICANON"));
}

#[test]
fn a_file_saved_by_another_editor_reloads_in_place() {
    let mut pty = open(&[]);
    pty.send(":break lamp.lua:3\r!storm 4\r").wait_for("paused  lamp.lua:3").wait_for("bright  8");
    std::fs::write(pty.path("w/.lamp.new"), LUA.replace("* 2", "* 5")).unwrap();
    std::fs::rename(pty.path("w/.lamp.new"), pty.path("w/lamp.lua")).unwrap();
    pty.wait_for("✓ reloaded").wait_for("bright  20");
    pty.send(":continue\r").wait_for("The lamp flares to 20.");
    assert_eq!(pty.screen().title(), "");
    assert!(pty.send(":quit\r").finish().success());
    assert_restored(&pty);
}

#[test]
fn a_signal_restores_the_terminal() {
    for signal in ["-TERM", "-INT", "-HUP"] {
        let mut pty = open(&[]);
        let id = pty.child.process_id().unwrap().to_string();
        let script = ["-c", "kill \"$0\" \"$1\"", signal, &id];
        assert!(std::process::Command::new("sh").args(script).status().unwrap().success());
        pty.finish();
        assert_restored(&pty);
    }
}

#[test]
fn an_outside_editor_gets_the_keyboard_and_its_edit_is_loaded() {
    let editor =
        r#"sh -c 'printf "at $0? "; read word; sed "s/lamp room/$word/" "$1" > t; mv t "$1"'"#;
    let mut pty = open(&[("EDITOR", editor)]);
    pty.send("\tE").wait_for("at +4?").send("lantern\r").wait_for("▌The lantern.");
    assert!(pty.screen().alternate_screen());
}

#[test]
fn no_color_means_none() {
    let pty = open(&[("NO_COLOR", "1")]);
    let cells = (0..36).flat_map(|row| (0..120).map(move |column| (row, column)));
    let mut cells = cells.filter_map(|(row, column)| pty.screen().cell(row, column));
    assert!(cells.all(|cell| [cell.fgcolor(), cell.bgcolor()] == [vt100::Color::Default; 2]));
}

#[test]
fn a_world_that_cannot_be_read_is_reported_on_a_restored_terminal() {
    let mut pty = Pty::start(&[], &["nowhere"], &[]);
    assert_eq!(pty.finish().exit_code(), 2);
    assert!(pty.screen().contents().contains("nowhere"));
    assert_restored(&pty);
}

#[test]
fn with_no_world_a_sample_opens_as_the_users_own_copy() {
    let mut pty = Pty::start(&[], &[], &[]);
    pty.wait_for("New world").send("\r").wait_for("● waiting");
    assert!(pty.path("data/clew/samples/lighthouse/story.json").is_file());
}

#[test]
fn the_start_screen_makes_a_new_world() {
    let mut pty = Pty::start(&[], &[], &[]);
    pty.wait_for("New world").send("Gk\rtale\r").wait_for("● waiting");
    assert!(pty.path("tale/story.json").is_file());
}

#[test]
fn leaving_the_start_screen_restores_the_terminal() {
    let mut pty = Pty::start(&[], &[], &[]);
    assert!(pty.wait_for("New world").send("q").finish().success());
    assert_restored(&pty);
}
