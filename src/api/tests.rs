use super::*;

const WORLD: &str = r#"{
  "player": {"start_action": "main"},
  "variables": {"clock": 0, "name": ""},
  "npcs": [{"id": "Goblin"}],
  "events": [{"id": "hit", "params": ["who:entity", "damage:int"]}],
  "global_events": [{"id": "echo", "params": ["it"], "sequence": ["emit echo it", "say 'Echo.'"]}],
  "actions": [{"id": "main", "sequence": [
    {"block": "say 'Halt.'", "speaker": "Guard", "id": 7, "tags": ["loud"]},
    {"block": "event_input", "options": [
      {"option": "Time?", "tags": {"mood": 0.5}, "sequence": ["say 'It is {clock}.'"]},
      {"event": "hit goblin ?n", "sequence": ["emit bleed who n"]},
      {"option": "Break", "sequence": ["set clock 1 / 0"]},
      {"option": "Spin", "sequence": ["while true", "endwhile"]}]},
    "prompt_string name 1 8 'Name?'",
    "lua 'end.lua'",
    "wingame"]}]
}"#;
const LUA: &str = "story.choose{'On'}\nprint('rolled')\nstory.say(tostring(math.random(1e9)))";

fn world_of(json: &str) -> Result<World, LoadError> {
    World::from_files([("world.json", json), ("end.lua", LUA), ("tests/x.json", "?")])
}

fn started() -> Story {
    let mut story = Story::new(&world_of(WORLD).unwrap());
    story.take_output();
    story
}

#[track_caller]
fn said(story: &mut Story, input: Input) -> Vec<String> {
    story.send(input).unwrap();
    let texts = story.take_output().into_iter().map(|output| match output {
        Output::Say(line) => line.text,
        Output::Emit { name, args, .. } => format!("~{name} {args:?}"),
        Output::Note(text) => format!("#{text}"),
    });
    texts.collect()
}

#[test]
fn lines_and_options_carry_what_the_author_gave_them() {
    let mut story = Story::new(&world_of(WORLD).unwrap());
    let tags = vec![Value::from("loud")].into();
    let line = Line {
        text: "Halt.".into(),
        speaker: "Guard".into(),
        id: 7.into(),
        tags,
        event: None,
        flow: None,
    };
    assert_eq!(story.take_output(), [Output::Say(line)]);
    let options = story.options();
    assert_eq!(options[0].tags, Value::Map([("mood".into(), 0.5.into())].into()));
    assert_eq!((options[1].kind, &*options[1].label), (OfferKind::Event, "hit"));
    assert_eq!(options[1].params, ["who:entity", "damage:int"]);
    assert_eq!(options[1].args, [Some("Goblin".into()), None]);
}

#[test]
fn a_story_is_played_to_its_end() {
    let mut story = started();
    let bled = said(&mut story, Input::event("hit").arg("goblin").arg(3));
    assert_eq!(bled, [r#"~bleed [String("Goblin"), Int(3)]"#]);
    let prompt = story.prompt().unwrap();
    assert_eq!((prompt.kind, prompt.max.as_int()), (PromptKind::String, Some(8)));
    said(&mut story, Input::text(":Ada"));
    assert_eq!(story.get("name").unwrap().as_str(), Some(":Ada"));
    assert_eq!(said(&mut story, Input::choose(0))[0], "#rolled");
    assert_eq!((story.status(), story.room()), (Status::Won, None));
}

#[test]
fn a_refused_input_changes_nothing() {
    let mut story = started();
    let before = story.save();
    let nested = |depth| (0..depth).fold(Value::Nil, |inner, _| vec![inner].into());
    for (input, code) in [
        (Input::event("miss").set("clock", 1), RefusalCode::NotAwaited),
        (Input::choose(9).set("clock", 1), RefusalCode::NotOffered),
        (Input::choose(0).set("clok", 1), RefusalCode::BadArgument),
        (Input::elapse(f64::NAN), RefusalCode::BadArgument),
        (Input::elapse(-1.0), RefusalCode::BadArgument),
        (Input::choose(0).arg(1), RefusalCode::BadArgument),
        (Input::event("echo").arg(f64::NAN), RefusalCode::BadArgument),
        (Input::event("echo").arg(nested(33)), RefusalCode::TooLarge),
    ] {
        assert_eq!(story.send(input).unwrap_err().code, code);
    }
    for save in ["", "{}", r#"{"clew_save": 99}"#] {
        assert_eq!(story.restore(save).unwrap_err().code, RefusalCode::BadFile);
    }
    assert_eq!((story.save(), story.take_output()), (before, Vec::new()));
    story.send(Input::event("echo").arg(nested(32))).unwrap();
    assert_eq!(
        story.take_output()[0],
        Output::Emit { name: "echo".into(), args: vec![nested(32)], flow: None }
    );
    assert_eq!(said(&mut story, Input::choose(0).set("clock", 12)), ["It is 12."]);
}

#[test]
fn a_save_inside_lua_keeps_its_seed_and_opens_in_an_edited_world() {
    let mut story = Story::with_settings(&world_of(WORLD).unwrap(), Settings::default().seed(5));
    said(&mut story, Input::choose(0));
    said(&mut story, Input::text("Ada"));
    let mut other = Story::new(&world_of(&WORLD.replace("wingame", "losegame")).unwrap());
    other.restore(&story.save()).unwrap();
    assert_eq!(said(&mut other, Input::text("on")), said(&mut story, Input::text("on")));
    assert_eq!(other.status(), Status::Lost);
}

#[test]
fn a_fault_has_its_place_and_a_save_leads_out_of_it() {
    let settings = Settings::default().max_steps(1000);
    let mut story = Story::with_settings(&world_of(WORLD).unwrap(), settings);
    let save = story.save();
    for (option, line, word) in [("Break", 12, "zero"), ("Spin", 13, "runaway")] {
        story.send(Input::text(option)).unwrap();
        let Status::Fault(fault) = story.status() else { panic!("{story:?}") };
        assert!(fault.line == line && fault.message.contains(word), "{fault}");
        assert_eq!(story.send(Input::choose(0)).unwrap_err().code, RefusalCode::NotWaiting);
        story.restore(&save).unwrap();
        assert_eq!((story.status(), story.take_output()), (Status::Waiting, Vec::new()));
    }
}

#[test]
fn a_world_that_cannot_load_says_why() {
    let error = world_of(&WORLD.replace("wingame", "wingmae")).unwrap_err();
    assert!(matches!(&error, LoadError::Invalid(errors) if errors[0].code == "unknown-block"));
    assert!(error.to_string().starts_with("world.json:16: "), "{error}");
    assert!(matches!(World::open("no/such/world"), Err(LoadError::Unreadable(_))));
    assert!(matches!(World::from_files([("a.txt", "")]), Err(LoadError::Unreadable(_))));
}

#[test]
fn a_world_on_disk_is_shared_between_threads() {
    let world = World::open(concat!(env!("CARGO_MANIFEST_DIR"), "/sample_worlds/lighthouse"));
    let world = world.unwrap();
    let room = || Story::new(&world).room().map(String::from);
    let other = std::thread::scope(|scope| scope.spawn(room).join().unwrap());
    assert!(other.is_some() && other == room() && world.warnings().is_empty());
}
