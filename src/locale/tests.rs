use proptest::prelude::*;

use super::*;
use crate::engine::testing::seeded;
use crate::engine::{Input, Machine, Settings, Status, Unobserved};
use crate::load::{self, Loader};
use crate::source::Sources;

const PO: &str = "locale/fr.po";

struct Project(Vec<(String, String)>);

impl Project {
    fn new(path: &str, text: &str) -> Self {
        Self(vec![(path.into(), text.into())])
    }

    /// A story that runs these blocks, with a few variables.
    fn running(blocks: &str) -> Self {
        let variables = r#"{"n": 2, "who": "Ann", "late": true}"#;
        let main = format!(r#"{{"id": "main", "sequence": [{blocks}]}}"#);
        Self::new(
            "w.json",
            &format!(
                r#"{{"player": {{"start_action": "main"}}, "variables": {variables}, "actions": [{main}]}}"#
            ),
        )
    }

    fn sources(&self) -> Sources {
        Sources::from_texts(self.0.iter().map(|(path, text)| (&**path, &**text)))
    }

    fn texts(&self) -> Texts {
        let (loaded, mut texts) = load::texts(&self.sources());
        assert!(loaded.world.is_some(), "{:?}", loaded.diagnostics);
        texts.all.retain(|text| text.kind != TextKind::Message);
        texts
    }

    fn file(&mut self, path: &str) -> &mut String {
        if self.0.iter().all(|(other, _)| other != path) {
            self.0.push((path.into(), String::new()));
        }
        &mut self.0.iter_mut().find(|(other, _)| other == path).unwrap().1
    }

    #[track_caller]
    fn edit(&mut self, path: &str, old: &str, new: &str) -> &mut Self {
        let text = self.file(path);
        assert!(text.contains(old), "{text}");
        *text = text.replacen(old, new, 1);
        self
    }

    fn update(&mut self) -> Progress {
        self.file(PO);
        let (sources, texts) = (self.sources(), self.texts());
        let catalog = Catalog::read(&sources, sources.find(PO).unwrap()).unwrap();
        let update = Update::new(&catalog, &texts.entries(), &sources);
        let progress = update.progress;
        *self.file(PO) = update.write("w", "fr");
        progress
    }

    #[track_caller]
    fn translate(&mut self, pairs: &[(&str, &str)]) -> &mut Self {
        self.update();
        for (source, translation) in pairs {
            let [source, translation] =
                [source, translation].map(|it| ferrocat_po::escape_string(it));
            self.edit(
                PO,
                &format!("msgid \"{source}\"\nmsgstr \"\""),
                &format!("msgid \"{source}\"\nmsgstr \"{translation}\""),
            );
        }
        self
    }

    fn machine(&self, locale: &str) -> Machine {
        let (mut loader, sources) = (Loader::default(), self.sources());
        loader.set_locale(Locale::find(&sources, locale).unwrap());
        let loaded = loader.load(&sources);
        assert!(loaded.world.is_some(), "{:?}", loaded.diagnostics);
        let mut machine = Machine::new(loaded.world.unwrap(), Settings::default());
        machine.run(&mut Unobserved);
        machine
    }

    /// All that is said, then the labels that are left.
    fn play(&self, locale: &str, inputs: &[&str]) -> String {
        let mut machine = self.machine(locale);
        inputs.iter().for_each(|text| send(&mut machine, Input::Text((*text).into())));
        let mut lines: Vec<_> = machine.take_output().map(|it| it.to_string()).collect();
        lines.extend(
            machine
                .options()
                .into_iter()
                .filter(|it| it.number.is_some())
                .map(|it| format!("* {}", it.label)),
        );
        lines.join("\n")
    }

    fn problems(&self) -> Vec<String> {
        let sources = self.sources();
        check(&self.texts(), &sources).iter().map(|it| it.summary(&sources)).collect()
    }
}

#[track_caller]
fn send(machine: &mut Machine, input: Input) {
    machine.play(&input, &mut Unobserved).unwrap();
}

/// What a line shows in French, or why its translation is refused.
fn shown(mut project: Project, source: &str, translation: &str) -> String {
    project.translate(&[(source, translation)]);
    let problem = project.problems().pop();
    let text = project.play("fr", &[]);
    assert!(problem.is_none() || text == project.play("source", &[]), "{text}");
    problem.map_or(text, |it| {
        it.split("used: ").nth(1).unwrap().split(": until").next().unwrap().into()
    })
}

#[test]
fn a_translation_arranges_the_placeholders_of_its_source() {
    let cases = [
        ("{who} has {n}.", "{ n } à {who}, {{{who}}}", "2 à Ann, {Ann}"),
        ("{late ? 'Run' : 'Walk'}!", "{late ? 'Va-t''en' : 'Marche'} !", "Va-t'en !"),
        ("{who == 'Ann' ? 'Ann' : 'Bo'}?", "{who == 'Ann' ? 'Anne' : 'Beau'} ?", "Anne ?"),
        (
            "{n} coin{n == 1 ? '' : 's'}",
            "{n, plural, =0 {rien} one {# sou} other {# sous d'or}}",
            "2 sous d'or",
        ),
        ("{n - 2} left", "{n - 2, plural, one {# reste} other {# restent}}", "0 reste"),
        ("{who} left", "{who, select, Ann {{who} est partie} other {parti}}", "Ann est partie"),
        ("Hi {who}", "Salut {woh}", "`{woh}` is not in the source, which has `{who}`"),
        ("Hi {who}", "Salut", "it lacks the source's `{who}`"),
        ("Hi {who}", "Salut {who", "a `{` is never closed: write `{{` to show a brace"),
        ("{n} left", "{n, plural, one {#}}", "a `plural` or `select` needs the case `other {…}`"),
    ];
    for (source, translation, wanted) in cases {
        assert_eq!(
            shown(Project::running(&format!("\"say '{source}'\"")), source, translation),
            wanted
        );
    }
}

const SHOP: &str = r#"{
  "player": {"start_room": "shop", "intro_text": "Rain."},
  "variables": {"mood": "glum", "phase": "early"},
  "rooms": [{"id": "shop", "short_desc": "A shop.", "long_desc": "It smells {mood}."}],
  "items": [{"id": "lamp", "name": "brass lamp", "in": "shop", "actions": [{"call": "rub", "sequence": [
    "if self.name == 'brass lamp' and phase == 'early'", "set mood 'merry'", "endif",
    {"block": "say", "cycle": ["The {self.name} glows.", "It dims."], "speaker": "Djinn"},
    {"block": "player_choice", "options": [
      {"option": "Wish for {it}", "for": "it in ['gold']", "once": true, "sequence": ["say mood"]},
      {
        "option": "Leave"
      }]}]}]}]
}"#;

fn shop() -> Project {
    let mut project = Project::new("w.json", SHOP);
    project.translate(&[
        ("Rain.", "Pluie."),
        ("A shop.", "Une boutique."),
        ("brass lamp", "lampe"),
        ("The {self.name} glows.", "La {self.name} luit."),
        ("Wish for {it}", "Souhaiter de l'{it}"),
        ("gold", "or"),
        ("merry", "gai"),
    ]);
    project
}

#[test]
fn values_stay_in_the_source_language_and_are_translated_where_they_show() {
    let project = shop();
    assert_eq!(
        project.play("fr", &["rub lampe"]),
        "Pluie.\nUne boutique.\nLa lampe luit.\n* Souhaiter de l'or\n* Leave"
    );
    assert!(project.play("fr", &["rub brass lamp", "souh"]).ends_with("luit.\ngai"));
    assert!(project.texts().all.iter().all(|text| text.source != "early"));
}

#[test]
fn a_thing_with_no_name_is_called_by_the_translation_of_its_id() {
    let world = r#"{"player": {"start_room": "r"}, "rooms": [{"id": "r"}],
      "items": [{"id": "key", "in": "r", "portable": true}]}"#;
    let mut project = Project::new("w.json", world);
    project.translate(&[("key", "clé")]);
    assert_eq!(project.play("fr", &["take clé"]), "Taken: clé.");
}

#[test]
fn a_save_is_the_same_in_every_language() {
    let project = shop();
    let save = |locale| {
        let mut machine = project.machine(locale);
        ["rub lamp", "1", "rub lamp"]
            .into_iter()
            .for_each(|text| send(&mut machine, Input::Text(text.into())));
        serde_json::to_string(&machine.save()).unwrap()
    };
    assert_eq!(save("fr"), save("source"));
    assert_eq!(save("pseudo"), save("source"));
}

#[test]
fn ink_counts_its_alternatives_alike_in_every_language() {
    let (shown, tested) = ("{One {n}|Two}", "{Three{n > 1:!}|Four}");
    let mut project =
        Project::new("s.ink", &format!("VAR n = 1\n{shown}\n{tested}\n* [On] -> END\n"));
    project.translate(&[(shown, "{Un {n, plural, other {#}}|Deux}"), (tested, "{Trois|Quatre}")]);
    assert_eq!(project.play("fr", &[]).lines().take(2).collect::<Vec<_>>(), ["Un 1", "Trois"]);
    for locale in ["fr", "pseudo"] {
        assert_eq!(project.machine(locale).store(), project.machine("source").store());
    }
}

#[test]
fn the_pseudo_locale_marks_all_that_can_be_translated() {
    let project = Project::running(r#""say 'Hi, {who}'", "say who + '!'""#);
    assert_eq!(project.play("pseudo", &[]), "⟦Ĥí, ⟦Áññ·⟧···⟧\nAnn!");
}

#[test]
fn an_update_drops_nothing() {
    let mut project =
        Project::running(r#""say 'Good morning.'", "say 'Mind the step.'", "say 'Goodbye.'""#);
    project.translate(&[
        ("Good morning.", "Bonjour."),
        ("Mind the step.", "Attention."),
        ("Goodbye.", "Adieu."),
    ]);
    project.edit(PO, "#. Context", "# Formal?\n#. Context");
    project.edit("w.json", "Good morning.", "Good morning, sir.").edit(
        "w.json",
        r#", "say 'Goodbye.'""#,
        "",
    );
    let progress = project.update();
    assert_eq!(
        (progress.translated.texts, progress.fuzzy, progress.obsolete),
        (1, Count { texts: 1, words: 3 }, 1)
    );
    let written = project.file(PO).clone();
    for kept in [
        "# Formal?",
        "#. Was: Good morning.",
        "#, fuzzy",
        "msgstr \"Bonjour.\"",
        "#~ msgstr \"Adieu.\"",
    ] {
        assert!(written.contains(kept), "{written}");
    }
    assert_eq!(project.play("fr", &[]), "Good morning, sir.\nAttention.");
    project.update();
    assert_eq!(*project.file(PO), written);

    project.edit("w.json", "\"say 'Good m", "\"say 'Goodbye.'\", \"say 'Good m").update();
    assert!(project.play("fr", &[]).starts_with("Adieu."));
}

#[test]
fn a_broken_catalogue_is_reported_and_the_source_is_shown() {
    for (broken, cause) in [
        ("msgstr \"Salut", "double quotes"),
        ("msgstr[999999999] \"\"", "once each"),
        ("msgstr \"\\q\"", "escape"),
    ] {
        let mut project = Project::running(r#""say 'Hi'""#);
        *project.file(PO) = format!("\nmsgid \"Hi\"\n{broken}\n");
        let problem = project.problems().concat();
        assert!(problem.starts_with("locale/fr.po:3: ") && problem.contains(cause), "{problem}");
        assert_eq!(project.play("fr", &[]), "Hi");
    }
}

#[test]
fn a_language_is_found_by_its_tag() {
    let sources = Sources::from_texts([("locale/fr.po", ""), ("locale/pt_BR.po", "")]);
    let found = |name| Locale::find(&sources, name).map(|it| it.map(|it| it.name().to_string()));
    assert_eq!((found("fr-CA"), found("PT-br")), (Ok(Some("fr".into())), Ok(Some("pt_BR".into()))));
    assert!(found("de").unwrap_err().ends_with("source, fr, pt_BR, pseudo"));
    assert!(Locale::for_catalog(&sources, "../de").is_err());
}

#[test]
fn a_misspelt_speaker_is_a_lint() {
    let mut project = Project::new("w.json", SHOP);
    assert_eq!(project.problems(), [""; 0]);
    project.edit("w.json", "\"variables\"", "\"speakers\": [\"Djinni\"], \"variables\"");
    assert_eq!(
        project.problems()[0],
        "w.json:7: `Djinn` is not one of the speakers; did you mean `Djinni`?"
    );
    let ink = Project::new(
        "s.ink",
        "# speakers: Marta, Tom\nMrata: Hello.\nWarning: ice.\nHi. # speaker: Zed\n",
    );
    let lines: Vec<_> = ink.problems().iter().map(|it| it[..7].to_owned()).collect();
    assert_eq!(lines, ["s.ink:2", "s.ink:4"]);
}

const GATE: &str = r#"VAR n = 2
VAR who = "Ann"
-> gate
== gate
Halt, {who}! // loudly
* Hello[.] there. # warm
  {&One|Two} more <>
* [Wait]
* {n > 1} Pay {n} -> paid
- (done) and {gain()} again.
{n > 2:
  Rich.
}
-> gate
== paid
coins.
-> END
== function gain()
~ n++
~ return "so"
"#;

#[test]
fn ink_is_listed_by_the_line() {
    let sources: Vec<_> =
        Project::new("s.ink", GATE).texts().all.into_iter().map(|it| it.source).collect();
    let wanted = [
        "Ann",
        "Halt, {who}!",
        "Hello[.] there.",
        "{&One|Two} more <>",
        "[Wait]",
        "Pay {n}",
        "and {gain()} again.",
        "Rich.",
        "coins.",
        "so",
    ];
    assert_eq!(sources, wanted);
}

#[test]
fn ink_plays_in_the_translation() {
    let mut project = Project::new("s.ink", GATE);
    project.translate(&[
        ("Ann", "Anne"),
        ("Halt, {who}!", "{who}, halte !"),
        ("Hello[.] there.", "[Saluer]Bonjour."),
        ("{&One|Two} more <>", "Encore {&un|deux} <>"),
        ("and {gain()} again.", "et {gain()} de suite."),
        ("so", "ainsi"),
        ("Pay {n}", "Payer {n, plural, one {# seul} other {#}}"),
        ("coins.", "sous."),
    ]);
    let wanted = "Anne, halte !\nBonjour.\nEncore un et ainsi de suite.\nRich.\nAnne, halte !\nPayer 3 sous.";
    assert_eq!(project.play("fr", &["Saluer", "2"]), wanted);
}

#[test]
fn a_translation_of_ink_cannot_change_what_happens() {
    let cases = [
        (
            "{f()} and {g()}",
            "{g()} et {f()}",
            "`{g()}` must come after `{f()}`, since both can change the story",
        ),
        ("{f()} and", "{f()} et {f()}", "`{f()}` is not in the source, or not in this place"),
        ("So {a|b}", "Donc", "it lacks the source's `{a|b}`"),
        ("So {n: a -> DONE}", "Donc {n: b}", "it lacks the source's `-> DONE`"),
        ("Stop", "Halte -> END", "`-> END` is not in the source, or not in this place"),
        (
            "Room {n}",
            "Salle #{n}",
            "`#{n}` is not in the source, or not in this place: write `\\#` to show a `#`",
        ),
        ("{n} cat{n != 1:s}", "- {n} chat", "- 2 chat"),
        ("{n > 1: Many} here", "Ici {n>1: beaucoup|peu}", "Ici beaucoup"),
    ];
    for (source, translation, wanted) in cases {
        let story =
            format!("VAR n = 2\n{source}\n== function f()\n~ n++\n== function g()\n~ n = n * 2\n");
        assert_eq!(shown(Project::new("s.ink", &story), source, translation), wanted);
    }
}

#[test]
fn what_ink_captures_in_a_string_is_not_translated_until_it_shows() {
    let story = "~ temp it = \"{pet()}\"\n{it == \"cat\": A {it}.}\n== function pet()\n{kind()}\n== function kind()\ncat\n";
    let mut project = Project::new("s.ink", story);
    project
        .translate(&[("cat", "chat"), ("{it == \"cat\": A {it}.}", "{it == \"cat\": Un {it}.}")]);
    assert_eq!(project.play("fr", &[]), "Un chat.");
}

const GLUED: &str = "Hi\n<>, un<>\nsure {f()}x -> on\n== on\nnow.\n-> END\n== function f()\none\n";

#[test]
fn pinning_keeps_each_id_and_only_inserts() {
    for (path, text) in [("w.json", SHOP), ("s.ink", GATE), ("s.ink", GLUED)] {
        let mut project = Project::new(path, text);
        let ids = |project: &Project| {
            project.texts().all.into_iter().map(|it| (it.id, it.source)).collect::<Vec<_>>()
        };
        let (before, played) = (ids(&project), project.play("source", &[]));
        let pinned = pin(&project.texts(), &project.sources()).remove(0).text;
        let mut rest = pinned.chars();
        assert!(text.chars().all(|c| rest.any(|other| other == c)));
        *project.file(path) = pinned;
        assert_eq!((ids(&project), project.play("source", &[])), (before, played));
        assert!(pin(&project.texts(), &project.sources()).is_empty());
    }
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn no_translation_changes_the_course_of_ink(
        pieces in prop::collection::vec(prop::sample::select(vec![
            "{", "}", "{gain()}", "{n}", "{&a|b}", "{n, plural, other {#}}", "n > 1:", "|", "[", "]", "<>", "-> paid", "#", "\\", " é", "\n",
        ]), 1..5),
        source in prop::sample::select(vec!["Hello[.] there.", "Pay {n}", "{&One|Two} more <>", "and {gain()} again."]),
    ) {
        let mut project = Project::new("s.ink", GATE);
        project.translate(&[(source, &pieces.concat())]);
        let course = |locale| {
            let mut machine = project.machine(locale);
            send(&mut machine, Input::Choose(0));
            let save = serde_json::to_string(&machine.save()).unwrap();
            send(&mut machine, Input::Choose(1));
            (save, machine.status() == Status::Fault)
        };
        prop_assert_eq!(course("fr"), course("source"));
    }
}
