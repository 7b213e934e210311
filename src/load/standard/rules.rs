//! Compiles rules. Each becomes a routine that tests its `if` and then runs.

use std::collections::BTreeMap;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::messages::Rewording;
use crate::load::code::Shown;
use crate::load::fields::phrase;
use crate::load::json::{Json, Text};
use crate::load::keys;
use crate::load::link::Linker;
use crate::load::sections::Sections;
use crate::locale::TextKind;
use crate::source::{Severity, Span};
use crate::world::{
    BinaryOp, Builtin, Condition, EntityKind, EntityRef, Expr, Library, LocalId, Op, Pc, RoutineId,
    Rule, Speech, Stage, StandardFunction, Value,
};

/// The actions that no command starts, with their ids.
pub const EVENTS: [(&str, &str); 4] = [
    ("go", "standard.go"),
    ("timer", "standard.timer"),
    ("route", "standard.route"),
    ("each turn", "standard.each_turn"),
];

const NOUN: Expr = Expr::Local(LocalId(1));
const SECOND: Expr = Expr::Local(LocalId(2));

/// The rules that are tried together, as positions in [`Library::rules`].
pub type Groups = BTreeMap<GroupKey, Vec<usize>>;

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct GroupKey {
    pub verb: Arc<str>,
    pub stage: Stage,
    /// These are the library's, or stand in for those that are. They apply only to its actions.
    pub is_standard: bool,
}

/// A rule as it is written.
#[derive(Clone, Copy)]
struct Entry<'a> {
    json: Json<'a>,
    owner: Option<EntityRef>,
    is_standard: bool,
}

pub fn define(
    linker: &mut Linker<'_>,
    sections: &Sections<'_>,
    rewordings: &[Rewording<'_>],
    library: &mut Library,
) -> Groups {
    let commands = linker.world.all_commands().map(|(_, command)| command.verb.clone());
    let others = EVENTS.iter().map(|(verb, _)| *verb).chain([Rule::ANY]).map(Arc::from);
    let verbs: FxHashSet<Arc<str>> = commands.chain(others).collect();
    let mut groups = Groups::new();
    for entry in entries(linker, sections) {
        if let Some(rule) = compile(linker, entry, &verbs, rewordings) {
            let position = library.rules.len();
            for verb in &rule.verbs {
                let key = GroupKey {
                    verb: verb.clone(),
                    stage: rule.stage,
                    is_standard: entry.is_standard,
                };
                groups.entry(key).or_default().push(position);
                let of_owner = library.index.entry(rule.owner).or_default();
                of_owner.entry(verb.clone()).or_default().push(position);
            }
            library.owners.extend(entry.owner.map(|owner| (rule.routine, owner)));
            library
                .timers
                .extend(rule.owner.filter(|_| rule.verbs.iter().any(|it| &**it == "timer")));
            library.rules.push(rule);
        }
    }
    library.timers.dedup();
    groups
}

fn is_builtin(linker: &Linker<'_>, span: Span) -> bool {
    linker.world.sources.is_builtin(span.file)
}

/// Those of things, of rooms and of the world, and then the library's. A rule of the world's that
/// has the id of one of the library's takes its place.
fn entries<'a>(linker: &mut Linker<'_>, sections: &Sections<'a>) -> Vec<Entry<'a>> {
    let mut entries = Vec::new();
    for definition in &sections.entities {
        let owner = linker.world.find_entity(definition.kind, &definition.id);
        let rules = linker.report.list_at(definition.body, "rules");
        entries.extend(rules.map(|json| Entry { json, owner, is_standard: false }));
    }
    entries.sort_by_key(|entry| entry.owner.is_some_and(|it| it.kind == EntityKind::Room));
    let (builtin, own): (Vec<_>, Vec<_>) =
        sections.rules.iter().copied().partition(|json| is_builtin(linker, json.span()));
    let mut standard: Vec<_> =
        builtin.into_iter().map(|json| Entry { json, owner: None, is_standard: true }).collect();
    let id_of = |json: Json<'a>| json.get("id").and_then(Json::as_string);
    let positions: FxHashMap<_, _> = standard
        .iter()
        .enumerate()
        .filter_map(|(at, it)| Some((id_of(it.json)?.as_str(), at)))
        .collect();
    let mut seen = FxHashMap::default();
    for json in own {
        if let Some((id, first)) =
            id_of(json).and_then(|id| Some((id, seen.insert(id.as_str(), id.span())?)))
        {
            linker.report.duplicate(Severity::Error, "rule", id, first);
        }
        match id_of(json).and_then(|id| positions.get(id.as_str())) {
            Some(&at) => standard[at].json = json,
            None => entries.push(Entry { json, owner: None, is_standard: false }),
        }
    }
    entries.extend(standard);
    entries
}

/// A replacement that has nothing but its id gives no rule, and so removes the library's.
fn compile(
    linker: &mut Linker<'_>,
    Entry { json, owner, is_standard }: Entry<'_>,
    known: &FxHashSet<Arc<str>>,
    rewordings: &[Rewording<'_>],
) -> Option<Rule> {
    linker.report.object(json)?;
    linker.report.check_keys(json, keys::rule::KEYS);
    if is_standard && json.fields().count() == 1 {
        return None;
    }
    let (stage, verbs) = trigger(linker, json, known)?;
    let id = linker.report.id_at(json, "id");
    let topics: Vec<_> = ids_at(linker, json, "topic").iter().map(|topic| phrase(topic)).collect();
    let filter = filter(linker, json, owner, &verbs, &topics);
    let reworded = rewordings.iter().rfind(|(key, _)| id.is_some_and(|id| *id == **key));
    let say = linker.report.text_at(json, "say").map(|own| reworded.map_or(own, |(_, text)| *text));
    if say.is_none() && json.get("sequence").is_none() {
        linker.report.error("missing-key", json.opening(), "this rule needs `say` or `sequence`");
    }
    let name = match (id, owner) {
        (Some(id), _) => format!("rule {}", &*id),
        (None, Some(owner)) => format!("{}.{} {}", owner.id, stage.name(), verbs.join(", ")),
        (None, None) => format!("{} {}", stage.name(), verbs.join(", ")),
    };
    // Code in the library's file cannot see the world's names, but a world's rewording must.
    let home = reworded.map_or(json.span(), |(_, text)| text.span());
    let routine = linker.reserve(&name, home);
    let (condition, body) = compile_code(linker, routine, json, stage, say);
    let mut inputs = linker.world.routine(routine).code.iter().flat_map(|instr| instr.op.inputs());
    let reads_second = json.get("second").is_some() || inputs.any(|it| it.any(|it| *it == SECOND));
    Some(Rule {
        id: id.map(|id| id.as_str().into()),
        stage,
        verbs,
        owner: owner.map(|owner| owner.index),
        filter,
        condition,
        topics,
        reads_second,
        routine,
        body,
        only_says: json.get("sequence").is_none(),
        is_builtin: is_builtin(linker, json.span()),
        span: json.opening(),
    })
}

fn compile_code(
    linker: &mut Linker<'_>,
    routine: RoutineId,
    json: Json<'_>,
    stage: Stage,
    say: Option<Text<'_>>,
) -> (Option<Condition>, Pc) {
    linker.compile(routine, |compiler| {
        Rule::LOCALS.iter().for_each(|name| _ = compiler.builder.local(name));
        compiler.builder.end_params(0);
        let condition = compiler.condition(json, "if");
        compiler.settle_names();
        let (skip, span) = (compiler.builder.label(), json.opening());
        for clause in condition.iter().flat_map(|condition| &condition.clauses) {
            if compiler.builder.jump_unless(clause.expr.clone(), skip, clause.span) == 0 {
                compiler.builder.set_stop(0);
            }
        }
        let body = compiler.builder.next_pc();
        if let Some(text) = say {
            let speech = Speech::One(compiler.shown_prose(Shown::new(TextKind::Line), text));
            compiler.builder.stop(Op::Say(speech, None), text.span());
        }
        let sequence = json.get("sequence").inspect(|&sequence| compiler.sequence(sequence));
        let is_refusal = stage == Stage::Instead && sequence.is_none();
        let result = if is_refusal { Expr::Const(false.into()) } else { Expr::NIL };
        compiler.builder.emit(Op::Return(result), span);
        compiler.builder.place(skip);
        compiler.builder.emit(Op::Return(Expr::Const(Rule::SKIPPED.into())), span);
        (condition, body)
    })
}

/// The rule's stage, and the verbs that it is for.
fn trigger(
    linker: &mut Linker<'_>,
    json: Json<'_>,
    known: &FxHashSet<Arc<str>>,
) -> Option<(Stage, Vec<Arc<str>>)> {
    let stages: Vec<_> =
        Stage::ALL.into_iter().filter(|it| json.get(it.name()).is_some()).collect();
    let [stage] = stages[..] else {
        let message = "a rule needs just one of `before`, `instead`, `report` and `after`";
        linker.report.error("missing-key", json.opening(), message);
        return None;
    };
    let mut verbs = Vec::new();
    for verb in ids_at(linker, json, stage.name()) {
        let folded = phrase(&verb);
        // The library has rules for the verbs that a world may have removed.
        if !known.contains(&folded) && !is_builtin(linker, verb.span()) {
            let message = format!("no command has the verb {verb}");
            linker.report.error("unknown-action", verb.span(), message);
            linker.report.suggest(verb, known.iter().map(|it| &**it));
        }
        verbs.extend((!verbs.contains(&folded)).then_some(folded));
    }
    Some((stage, verbs))
}

/// One id, or a list of them.
fn ids_at<'a>(linker: &mut Linker<'_>, object: Json<'a>, key: &str) -> Vec<Text<'a>> {
    let json = object.get(key).into_iter();
    let all = json.flat_map(|json| json.items().chain((!json.is_list()).then_some(json)));
    all.filter_map(|json| linker.report.id(json)).collect()
}

/// A thing's rule is about actions on it, unless the rule names another noun or makes it the second.
fn filter(
    linker: &mut Linker<'_>,
    json: Json<'_>,
    owner: Option<EntityRef>,
    verbs: &[Arc<str>],
    topics: &[Arc<str>],
) -> Expr {
    let is_for = |verb: &str| verbs.iter().any(|it| &**it == verb);
    let nouns = named(linker, json, "noun", owner, is_for("go"));
    let seconds = named(linker, json, "second", owner, false);
    let is = |left: Expr, owner: EntityRef| {
        Expr::binary(BinaryOp::Equal, left, Expr::Const(owner.into()))
    };
    let involved = owner.map(|owner| match owner.kind {
        _ if is_for("timer") => is(NOUN, owner),
        EntityKind::Room => is(Expr::Builtin(Builtin::Room), owner),
        _ if is_for("each turn") => {
            Expr::Standard(StandardFunction::CanSee, [Expr::Const(owner.into())].into())
        }
        _ if seconds.contains(&owner.into()) || is_for("go") => is(SECOND, owner),
        _ if nouns.is_empty() || nouns.contains(&owner.into()) => is(NOUN, owner),
        _ => is(SECOND, owner),
    });
    let topics = topics.iter().cloned().map(Value::Str).collect();
    let lists = [(nouns, NOUN), (seconds, SECOND), (topics, SECOND)];
    let among =
        lists.into_iter().filter(|(values, _)| !values.is_empty()).map(|(values, local)| {
            Expr::binary(BinaryOp::Has, Expr::Const(Value::list(values)), local)
        });
    let tests = involved.into_iter().chain(among);
    tests
        .reduce(|all, test| Expr::binary(BinaryOp::And, all, test))
        .unwrap_or(Expr::Const(true.into()))
}

/// The things, rooms or directions that a key lists.
fn named(
    linker: &mut Linker<'_>,
    json: Json<'_>,
    key: &str,
    owner: Option<EntityRef>,
    is_direction: bool,
) -> Vec<Value> {
    use EntityKind::{Item, Npc, Room};
    let ids = ids_at(linker, json, key).into_iter();
    let value = |id: Text<'_>| match (&*phrase(&id), owner) {
        ("self", Some(owner)) => owner.into(),
        ("player", _) => linker.world.player().into(),
        (direction, _) if is_direction => {
            let mut exits = linker.world.entities.iter().flat_map(|room| &room.exits);
            if exits.all(|exit| &*exit.direction != direction) {
                linker.report.error("unknown-id", id.span(), format!("no room has an exit {id}"));
            }
            direction.into()
        }
        _ => linker.report.entity(&linker.world, &[Item, Npc, Room], id, Severity::Error).into(),
    };
    ids.map(value).collect()
}
