//! Text with `<slots>`: an action's parameters, and a command's grammar such as `ask <who:npc>`.

use crate::load::code::Compiler;
use crate::load::json::{Json, Text};
use crate::load::keys::command;
use crate::source::fold;
use crate::world::{PatternPart, Shape, SlotKind};

/// Reads a command's `patterns`, and declares their slots as locals.
pub fn patterns(compiler: &mut Compiler<'_>, body: Json<'_>) -> Option<Shape> {
    let texts: Vec<_> = compiler
        .report
        .list_at(body, command::PATTERNS)
        .filter_map(|json| compiler.report.id(json))
        .collect();
    let patterns: Vec<_> = texts.into_iter().map(|text| pattern(compiler, text)).collect();
    (!patterns.is_empty()).then_some(Shape::Patterns(patterns))
}

fn pattern(compiler: &mut Compiler<'_>, mut rest: Text<'_>) -> Vec<PatternPart> {
    let mut parts = Vec::new();
    loop {
        let words = &rest[..rest.find('<').unwrap_or(rest.len())];
        parts.extend(words.split_whitespace().map(|word| PatternPart::Word(fold(word).into())));
        rest = rest.after(words.len());
        if rest.is_empty() {
            return parts;
        }
        let Some((inside, after)) = rest.after(1).split_around('>') else {
            compiler.report.error("syntax", rest.span(), "this slot has no closing `>`");
            return parts;
        };
        parts.push(slot(compiler, inside));
        rest = after;
    }
}

fn slot(compiler: &mut Compiler<'_>, inside: Text<'_>) -> PatternPart {
    let (first, rest) = inside.split_word();
    let (name, kind) = match (rest.split_word(), inside.split_around(':')) {
        ((word, list), _) if *word == *"in" => {
            (first, SlotKind::In(compiler.whole_expression(list)))
        }
        (_, Some((name, kind))) => (name, slot_kind(compiler, kind)),
        _ => (inside, SlotKind::Thing),
    };
    PatternPart::Slot(compiler.declare(name), kind)
}

fn slot_kind(compiler: &mut Compiler<'_>, name: Text<'_>) -> SlotKind {
    match &*fold(&name) {
        "item" => SlotKind::Item,
        "npc" => SlotKind::Npc,
        "held" => SlotKind::Held,
        "int" => SlotKind::Int,
        "text" => SlotKind::Text,
        _ => {
            let message =
                format!("a slot is `item`, `npc`, `held`, `int`, `text` or `in LIST`, not {name}");
            compiler.report.error("unknown-type", name.span(), message);
            SlotKind::Thing
        }
    }
}

/// Splits `open <who> <n>` after its name.
pub fn split_signature(signature: Text<'_>) -> (Text<'_>, Text<'_>) {
    match signature.find('<') {
        Some(at) => (signature.before(at).trimmed(), signature.after(at)),
        None => (signature, signature.after(signature.len())),
    }
}

pub fn declare_params(compiler: &mut Compiler<'_>, mut rest: Text<'_>) {
    while !rest.is_empty() {
        let Some((name, after)) = rest.split_around('>').filter(|_| rest.starts_with('<')) else {
            return compiler.report.error(
                "syntax",
                rest.span(),
                "each parameter is written as `<name>`",
            );
        };
        declare_param(compiler, name.after(1).trimmed());
        rest = after;
    }
}

pub fn declare_param(compiler: &mut Compiler<'_>, name: Text<'_>) {
    if compiler.local(&name).is_some() {
        compiler.report.error(
            "name-clash",
            name.span(),
            format!("two parameters are named {name}"),
        );
    }
    compiler.declare(name);
}
