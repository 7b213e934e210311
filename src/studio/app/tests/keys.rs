//! What an author does, key by key.

use crossterm::event::{Event, KeyCode};

use super::{LUA, NARROW, Studio, WIDE, WORLD};
use crate::engine::Status;
use crate::studio::app::Effect;

#[test]
fn an_option_is_taken_by_enter_or_by_a_click() {
    let mut studio = Studio::lighthouse(WIDE);
    studio.click("go north").shows("Rain hammers").play(&["tend lamp"]);
    studio.press("esc enter").shows("The flame steadies.");
}

#[test]
fn an_event_in_options_is_finished_on_the_input_line() {
    let mut studio = Studio::lighthouse(WIDE);
    studio.click("storm <force:int>");
    assert_eq!(studio.app.input.text(), "!storm ");
    studio.play(&["3"]).shows("The lamp flares to 7.");
}

#[test]
fn tab_completes_options_events_commands_and_paths() {
    let cases = [
        ("go n", "go north"),
        ("rope", "take rope"),
        ("!s", "!storm "),
        (":wat", ":watch "),
        (":break la", ":break lamp.lua:"),
        (":break on", ":break on_storm"),
        (":print 1 + gl", ":print 1 + glow"),
        (":print lamp.o", ":print lamp.oil"),
        (":do tele", ":do teleport "),
        (":theme li", ":theme light"),
    ];
    let mut studio = Studio::lighthouse(NARROW);
    for (typed, completed) in cases {
        assert_eq!(studio.write(typed).press("tab").app.input.text(), completed);
        studio.press("ctrl-u");
    }
}

#[test]
fn a_paused_story_steps_on_bare_words_and_empty_lines() {
    let mut studio = Studio::lighthouse(WIDE);
    studio.play(&[":break on_storm", "!storm 3"]).shows("paused  world.json:43");
    studio.play(&["n", ""]).shows("paused  world.json:45").play(&["s"]).shows("paused  lamp.lua:");
    studio.play(&["c"]).shows("The lamp flares to 7.");
}

#[test]
fn a_breakpoint_is_set_by_key_and_removed_by_a_click() {
    let mut studio = Studio::lighthouse(WIDE);
    studio.press("esc f").write("lamp").press("enter j j j j b").shows("●");
    studio.press("i").play(&["!storm 3"]).shows("paused  lamp.lua:5").click("5   local glow");
    assert_eq!(studio.app.view.story.unwrap().points, []);
}

#[test]
fn a_table_in_the_lua_stack_unfolds_and_a_local_can_be_changed() {
    let mut studio = Studio::lighthouse(WIDE);
    studio.play(&[":break lamp.lua:5", "!storm 3"]).lacks("reach   4");
    studio.click("[3] beam").shows("reach   4").click("reach   4").press("=").play(&["1"]);
    studio.press("c").shows("The lamp flares to 4.");
}

#[test]
fn a_value_is_found_with_the_filter_and_edited() {
    let mut studio = Studio::lighthouse(NARROW);
    studio.press("alt-3 /").write("oil").lacks("variables").press("enter enter");
    assert_eq!(studio.app.input.text(), ":do set lamp.oil 4");
    studio.play(&["9"]).shows("lamp.oil 4 → 9").press("esc").shows("variables");
}

#[test]
fn enter_in_the_timeline_goes_to_another_branch() {
    let mut studio = Studio::lighthouse(WIDE);
    studio.play(&["go north", ":undo", "go east"]).press("alt-7 k enter");
    studio.shows("in tower").lacks("The door locks behind you.  ");
}

#[test]
fn a_reload_marks_what_changed_and_a_broken_one_leaves_the_story_playable() {
    let mut studio = Studio::lighthouse(WIDE);
    studio.play(&["!storm 3"]).replace("lamp.lua", "LIMIT = 10", "LIMIT = 5");
    studio.shows("▌The lamp flares to 5.").lacks("▌Waves").shows("✓ reloaded");
    studio.replace("lamp.lua", "return glow", "return (").shows("✗ reload failed");
    studio.play(&["go north"]).shows("in tower");
    studio.replace("lamp.lua", "return (", "return 1").shows("flares to 1.").lacks("✗");
}

#[test]
fn a_world_that_is_broken_opens_at_its_error_and_starts_once_it_is_fixed() {
    let broken = WORLD.replace("\"endif\"", "\"endif\", \"ednx\"");
    let mut studio = Studio::with_files(NARROW, &[("world.json", &broken), ("lamp.lua", LUA)]);
    studio.shows("not loaded").shows("world.json 46:");
    studio.press(
        "e end backspace backspace backspace backspace backspace backspace backspace ctrl-s",
    );
    studio.shows("A storm is coming").lacks("✗");
}

#[test]
fn an_endless_loop_is_paused_where_it_is() {
    let world = r#"{"variables": {"n": 0}, "player": {"start_action": "a"}, "actions": [{"id": "a", "sequence": [
        {"block": "player_choice", "options": [{"option": "Spin", "sequence": ["while true", "set n n + 1", "endwhile"]}]}]}]}"#;
    let mut studio = Studio::with_files(NARROW, &[("world.json", world)]);
    studio.write("1").app.handle(&Event::Key(KeyCode::Enter.into()));
    assert_eq!(studio.press("ctrl-c").app.status(), Some(Status::Paused));
}

#[test]
fn a_paste_is_never_run() {
    let mut studio = Studio::lighthouse(NARROW);
    studio.press("esc").send(&Event::Paste("q\n:quit\n".into()));
    assert_eq!((studio.app.take_effects(), studio.app.input.text()), (vec![], "q :quit"));
}

#[test]
fn quitting_asks_about_unsaved_edits_which_outlive_it() {
    let mut studio = Studio::lighthouse(WIDE);
    studio
        .play(&["go north"])
        .press("esc e end")
        .write(" // mine")
        .press("esc q")
        .shows("unsaved edits");
    assert_eq!(studio.app.take_effects(), []);
    assert_eq!(studio.press("2").app.take_effects(), [Effect::Quit]);
    let mut studio = studio.reopen();
    studio.shows("in tower").shows("// mine").press("up");
    assert_eq!((studio.app.input.text(), &*studio.read("world.json")), ("go north", WORLD));
}

#[test]
fn rebound_keys_reach_the_footer_and_mistakes_are_shown() {
    let config = "[keys]\nundo = 'Z'\nstpe = 'x'";
    let files = [("world.json", WORLD), ("lamp.lua", LUA), ("../config/config.toml", config)];
    let mut studio = Studio::with_files(WIDE, &files);
    studio.shows("did you mean `step`?").play(&["go north"]).press("alt-1").shows("Z undo");
    studio.press("Z").shows("input 0/1");
}

#[test]
fn themes_are_tried_live_and_reload_when_saved() {
    let mine = ("../config/themes/mine.toml", "inherits = 'dark'\n[palette]\nbase = '#010101'");
    let mut studio = Studio::with_files(WIDE, &[("world.json", WORLD), ("lamp.lua", LUA), mine]);
    let background = |studio: &mut Studio| studio.buffer()[(1, 34)].bg.to_string();
    let dark = background(&mut studio);
    assert_eq!(background(studio.press("esc T").write("mine")), "#010101");
    assert_eq!(background(studio.press("esc")), dark);
    studio.press("T").play(&["mine"]).replace(mine.0, "010101", "020202").app.reload_config();
    assert_eq!(background(&mut studio), "#020202");
}

#[test]
fn help_narrows_and_the_palette_runs_a_command() {
    let mut studio = Studio::lighthouse(NARROW);
    studio.play(&["go north"]).press("f1").write("forc").shows(":roll N").lacks(":step");
    studio.press("esc ctrl-k").play(&["undo"]).shows("input 0/1");
}

#[test]
fn zoom_gives_one_pane_the_screen() {
    let mut studio = Studio::lighthouse(WIDE);
    studio.press("alt-3 z").shows("variables").lacks("Waves slap").press("esc").shows("Waves slap");
}

#[test]
fn while_no_text_is_awaited_a_command_or_its_key_needs_no_colon() {
    let mut studio = Studio::lighthouse(WIDE);
    studio.play(&[":break on_storm", "!storm 3", "s"]).shows("world.json:44");
    studio.play(&["S"]).shows("paused  world.json:43").play(&["print force + 39"]).shows(" 42");
    studio.play(&["u"]).shows("● waiting").play(&["s"]).lacks("stops at the next input");
}

#[test]
fn a_value_that_is_cut_short_is_shown_whole_when_selected() {
    let mut studio = Studio::lighthouse(NARROW);
    studio.press("alt-3 /").write("short").lacks("glass.'").press("enter j").shows("glass.'");
}

#[test]
fn the_map_follows_the_player_and_leads_to_the_source() {
    let mut studio = Studio::lighthouse(WIDE);
    studio.press("alt-8").shows("[@quay  ]").shows("( tower )");
    studio.press("i").play(&["go north"]).shows("[@tower ]").shows("[ quay  ]");
    studio.press("alt-8 j l").shows("shed  has no exits").press("enter").shows("world.json 19:");
    studio
        .press("8")
        .click("quay  ]")
        .shows("north → tower")
        .click("quay  ]")
        .shows("world.json 8:");
    studio.press("8 m").shows("[ on_storm ]").shows("[ ★ won ]");
}

#[test]
fn a_map_larger_than_its_pane_scrolls_with_the_selection() {
    let room = |n| {
        format!(
            r#"{{"id": "r{n}", "connections": [{{"direction": "se", "to": "r{}"}}]}}"#,
            (n + 1) % 90
        )
    };
    let rooms: Vec<_> = (0..90).map(room).collect();
    let world = format!(r#"{{"player": {{"start_room": "r0"}}, "rooms": [{}]}}"#, rooms.join(","));
    let mut studio = Studio::with_files(NARROW, &[("world.json", &world)]);
    studio.press("alt-8").shows("[@r0 ]").press("G").shows("( r45+)").lacks("[@r0 ]");
}

#[test]
fn a_change_inside_a_list_or_map_is_shown_by_its_own_path() {
    let mut studio = Studio::lighthouse(WIDE);
    studio.play(&[":do set log log + ['dawn']"]).shows("log[1]  nil → 'dawn'");
    studio
        .play(&[":do set glow {a: 1, b: 2}", ":do set glow.b 3"])
        .shows("glow.b  2 → 3")
        .lacks("glow.a");
}

#[test]
fn a_speaker_is_named_without_quotes() {
    let say = r#"{"block": "say 'Ahoy.'", "speaker": "Ada"}"#;
    let world = WORLD.replace(r#""say 'The lamp flares to {glow}.'""#, say);
    let mut studio = Studio::with_files(WIDE, &[("world.json", &world), ("lamp.lua", LUA)]);
    studio.play(&["!storm 3"]).shows("│ Ada: Ahoy.");
}
