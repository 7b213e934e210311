//! Classic verbs, their conditions, and the items that change hands in dialogue.

use rustc_hash::FxHashMap;

use crate::load::code::Compiler;
use crate::load::code::Shown;
use crate::load::json::Json;
use crate::load::keys::{handover, need, node, verb};
use crate::load::report::Report;
use crate::locale::TextKind;
use crate::source::{Severity, fold};
use crate::world::{
    BinaryOp, Builtin, Clause, Command, Condition, EntityKind, EntityRef, Expr, Op, Shape, Speech,
    World,
};

/// Verbs that run an item's action for the first, unless the item declares them itself.
const SYNONYMS: [(&str, &[&str]); 2] =
    [("consume", &["use", "eat", "drink"]), ("take", &["pickup"])];

pub fn holds(item: EntityRef) -> Expr {
    Expr::binary(BinaryOp::Has, Expr::Builtin(Builtin::Inventory), Expr::Const(item.into()))
}

pub fn give(world: &World, item: EntityRef) -> Op {
    Op::Move { thing: Expr::Const(item.into()), place: Expr::Const(world.player().into()) }
}

/// Adds an action's or an edge's `conditions`.
pub fn add_conditions(
    compiler: &mut Compiler<'_>,
    owner: Json<'_>,
    condition: &mut Option<Condition>,
) {
    for json in compiler.report.list_at(owner, verb::NEEDS) {
        if let Some(test) = json.as_string() {
            compiler.add_clauses(condition.get_or_insert_default(), test);
        } else if let Some(clause) = inventory_clause(compiler, json) {
            condition.get_or_insert_default().clauses.push(clause);
        }
    }
}

fn inventory_clause(compiler: &mut Compiler<'_>, json: Json<'_>) -> Option<Clause> {
    let kind = compiler.report.required_id(json, "condition", need::TYPE)?;
    if fold(&kind) != "inventory" {
        compiler.report.warn("unknown-type", kind.span(), "this condition is ignored");
        compiler.report.advise(format!("the only type is `INVENTORY`, not {kind}"));
        return None;
    }
    let id = compiler.report.required_id(json, "condition", need::ITEM)?;
    let item = compiler.report.entity(
        compiler.world,
        &[EntityKind::Item],
        id,
        compiler.report.strictness(),
    );
    let name = item.map_or_else(|| id.as_str().into(), |item| compiler.world.path_of(item));
    let expr = item.map_or(Expr::Const(false.into()), holds);
    Some(Clause { expr, text: format!("inventory has {name}").into(), span: id.span() })
}

/// What a classic action does when its conditions hold.
pub fn succeed(
    compiler: &mut Compiler<'_>,
    owner: EntityRef,
    json: Json<'_>,
    command: &mut Command,
) {
    let stock = |opening: &str| {
        Expr::Const(format!("{opening} {} the {}.", command.verb, fold(&owner.id)).into())
    };
    let is_scripted = json.get(verb::SEQUENCE).or(json.get(verb::ACTION_ID)).is_some();
    match compiler.report.text_at(json, verb::SUCCESS) {
        Some(text) => {
            let speech = Speech::One(compiler.shown_prose(Shown::new(TextKind::Line), text));
            compiler.builder.stop(Op::Say(speech, None), text.span());
        }
        None if is_scripted => {}
        None => _ = compiler.builder.stop(Op::Say(Speech::One(stock("You")), None), command.span),
    }
    if command.refusal.is_none() && command.condition.is_some() {
        command.refusal = Some(stock("You can't"));
    }
    match (&*command.verb, owner.kind) {
        ("take", EntityKind::Item) => {
            _ = compiler.builder.emit(give(compiler.world, owner), command.span)
        }
        ("drop", EntityKind::Item) => {
            compiler.builder.only_if(holds(owner), command.span, |builder| {
                builder.emit(
                    Op::Move {
                        thing: Expr::Const(owner.into()),
                        place: Expr::Builtin(Builtin::Room),
                    },
                    command.span,
                );
            })
        }
        _ => {}
    }
}

/// Keeps the first action for each of an entity's verbs, and gives them their synonyms.
pub fn settle_verbs(commands: &mut Vec<Command>, report: &mut Report) {
    let mut firsts = FxHashMap::default();
    commands.retain(|command| {
        if !matches!(command.shape, Shape::Owner) {
            return true;
        }
        let first = *firsts.entry(command.verb.clone()).or_insert(command.span);
        if first != command.span {
            report.warn(
                "duplicate-verb",
                command.span,
                format!("`{}` is given twice, and only the first counts", command.verb),
            );
            report.relate(first, "the first");
        }
        first == command.span
    });
    for (verb, synonyms) in SYNONYMS {
        if let Some(command) = commands.iter_mut().find(|command| *command.verb == *verb) {
            let unclaimed = synonyms.iter().filter(|synonym| !firsts.contains_key(**synonym));
            command.synonyms.extend(unclaimed.map(|&synonym| synonym.into()));
        }
    }
}

/// What happens on arrival at a node of dialogue.
pub fn node_actions(compiler: &mut Compiler<'_>, npc: EntityRef, node: Json<'_>) {
    for json in compiler.report.list_at(node, node::ACTIONS) {
        node_action(compiler, npc, json);
    }
}

fn node_action(compiler: &mut Compiler<'_>, npc: EntityRef, json: Json<'_>) -> Option<()> {
    let kind = compiler.report.required_id(json, "action", handover::KIND)?;
    let is_gift = match &*fold(&kind) {
        "give_item" => true,
        "take_item" => false,
        _ => {
            compiler.report.warn("unknown-type", kind.span(), "this is ignored");
            let hint = format!("a node's action is `GIVE_ITEM` or `TAKE_ITEM`, not {kind}");
            compiler.report.advise(hint);
            return None;
        }
    };
    let id = compiler.report.required_id(json, "action", handover::ITEM)?;
    let severity = if is_gift { Severity::Error } else { compiler.report.strictness() };
    let item = compiler.report.entity(compiler.world, &[EntityKind::Item], id, severity)?;
    if is_gift {
        compiler.builder.stop(give(compiler.world, item), json.span());
    } else {
        let after = compiler.builder.label();
        let test = compiler.builder.jump_unless(holds(item), after, json.span());
        compiler.builder.set_stop(test);
        compiler.builder.emit(
            Op::Move { thing: Expr::Const(item.into()), place: Expr::Const(npc.into()) },
            json.span(),
        );
        compiler.builder.place(after);
    }
    Some(())
}
