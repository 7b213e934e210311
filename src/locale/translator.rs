//! What the loader calls, for each text and at the end.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::collector::Collector;
use super::flow::{self, Flow};
use super::ink::InkTranslator;
use super::name::Locale;
use super::pseudo;
use super::template::{self, Part};
use super::text::{Pin, Syntax, Text, TextKind, Texts};
use crate::ink::Section;
use crate::script;
use crate::source::{Sources, Span};
use crate::world::{
    ATTR, Entity, EntityKind, Expr, LocalId, Message, Op, Piece, Speech, Template, Translated,
    Value, World,
};

/// Lasts for one load. With no locale it changes nothing, and only records the texts.
pub struct Translator {
    collector: Collector,
    flow: Flow,
    ink: InkTranslator,
    /// The id of the cycle or shuffle whose variants are being compiled.
    block_id: String,
}

/// A text where the loader meets it.
#[derive(Clone, Copy)]
pub struct Site<'a> {
    pub kind: TextKind,
    /// The key of its routine, or the path of its entity.
    pub scope: &'a str,
    /// Decoded, and without the quotes of a `say`. It is empty for `say EXPR`.
    pub text: &'a str,
    /// False where braces are not filled in.
    pub is_template: bool,
    pub span: Span,
    /// What tells it from the others of its scope, if that is not its wording: `long_desc`, say.
    pub key: Option<&'a str>,
    /// The `id` that the author gave its block or option.
    pub id: Option<&'a str>,
    /// Its position in a cycle or a shuffle, from 0.
    pub variant: Option<usize>,
    pub speaker: Option<&'a serde_json::Value>,
    pub tags: Option<&'a serde_json::Value>,
    /// The JSON object or string of its block or option, if that could take an `id`.
    pub holder: Option<Span>,
}

impl<'a> Site<'a> {
    pub fn new(kind: TextKind, scope: &'a str, text: &'a str, span: Span) -> Self {
        let (key, id, variant, speaker, tags, holder) = Default::default();
        Self { kind, scope, text, is_template: true, span, key, id, variant, speaker, tags, holder }
    }
}

impl Translator {
    pub fn new(sources: &Sources, locale: Option<&Locale>) -> Self {
        let (flow, ink, block_id) = Default::default();
        Self { collector: Collector::new(sources, locale), flow, ink, block_id }
    }

    /// Takes a text with its compiled form, and gives what to run in place of that.
    pub fn translate(&mut self, site: Site<'_>, compiled: Expr) -> Expr {
        if site.text.is_empty() {
            // An empty description is a value like any other.
            if site.kind == TextKind::Description {
                return compiled;
            }
            self.flow.show(&compiled, site.scope, site.span);
            return self.looked_up(compiled);
        }
        let parts = match site.is_template {
            true => template::split(site.text).unwrap_or_default(),
            false => vec![Part::Text(site.text.into())],
        };
        let Some(arguments) = arguments(&parts, &compiled) else { return compiled };
        arguments.iter().for_each(|it| self.flow.show_names(it, site.scope));
        let mut text = self.text(site);
        // A description with nothing to fill in is an attribute like any other.
        if let (TextKind::Description, Expr::Const(Value::Str(plain))) = (site.kind, &compiled) {
            (text.source, text.syntax) = (plain.to_string(), Syntax::Plain);
            self.collector.add_string(text);
            return compiled;
        }
        let template = self.template(text, &parts);
        self.wrap(compiled, arguments, template)
    }

    fn text(&mut self, site: Site<'_>) -> Text {
        let syntax = if site.is_template { Syntax::Template } else { Syntax::Plain };
        if site.variant.unwrap_or(0) == 0 {
            self.block_id = match (site.id, site.key) {
                (None, Some(key)) => format!("{}.{key}", site.scope),
                (id, _) => self.collector.next_id(site.scope, id, site.text),
            };
        }
        let holder = site.holder.filter(|_| site.id.is_none() && site.key.is_none());
        let variant = site.variant.map_or(String::new(), |at| format!(".{}", at + 1));
        let tags =
            site.tags.map_or(&[][..], |it| it.as_array().map_or(std::slice::from_ref(it), |it| it));
        Text {
            id: format!("{}{variant}", self.block_id),
            speaker: site.speaker.map(words_of),
            tags: tags.iter().map(words_of).collect(),
            pin: holder.map(|span| (Pin::Json(span), self.block_id.clone())),
            ..Text::new(site.kind, syntax, site.scope, site.text, site.span)
        }
    }

    fn template(&mut self, text: Text, parts: &[Part<'_>]) -> Template {
        let as_written = || template::mapped(parts, str::to_owned);
        if !template::has_words(parts) {
            return as_written();
        }
        let is_pseudo = self.collector.is_pseudo;
        match (self.collector.add(text.clone()), text.syntax) {
            _ if is_pseudo => {
                let Template(mut pieces) = template::mapped(parts, pseudo::accented);
                pieces.insert(0, Piece::Text(pseudo::OPENING.into()));
                pieces.push(Piece::Text(pseudo::closing(&text.source)));
                Template(pieces)
            }
            (Some(translated), Syntax::Plain) => Template(vec![Piece::Text(translated.into())]),
            (Some(translated), _) => {
                template::read(&text, translated).unwrap_or_else(|_| as_written())
            }
            (None, _) => as_written(),
        }
    }

    /// Shows a value's translation, if it is a string that has one.
    fn looked_up(&self, value: Expr) -> Expr {
        let whole = template::mapped(&[Part::Placeholder("")], str::to_owned);
        self.wrap(value.clone(), vec![value], whole)
    }

    fn wrap(&self, compiled: Expr, args: Vec<Expr>, template: Template) -> Expr {
        match self.collector.is_translating() {
            true => Expr::Translated(Box::new(Translated {
                args: args.into(),
                template: template.into(),
            })),
            false => compiled,
        }
    }

    /// Must see every section of the story before [`Self::ink`] sees any.
    pub fn note_ink(&mut self, section: &Section) {
        self.ink.note(section);
    }

    /// A copy of a section to lower in its place. `text` is the section's, without its comments.
    pub fn ink(&mut self, name: &str, span: Span, text: &str, section: &Section) -> Section {
        flow::add_ink(&mut self.flow, section, name, span);
        self.ink.translate(&mut self.collector, name, span, text, section)
    }

    /// Adds the texts that are values, and gives the world its language.
    pub fn finish(mut self, world: &mut World) -> Texts {
        world.entities.iter().for_each(|entity| self.add_names(entity));
        let mut speakers: Vec<_> = self
            .collector
            .texts
            .iter()
            .filter(|it| !it.is_speaker_guessed)
            .filter_map(|it| Some((it.speaker.clone()?, it.span)))
            .collect();
        speakers.dedup_by(|a, b| a.0 == b.0);
        for (speaker, span) in speakers {
            self.add_string(TextKind::Name, "speaker", &speaker, span);
        }
        self.add_messages(world);
        self.add_generated(world);
        flow::add_world(&mut self.flow, world);
        for (string, span) in std::mem::take(&mut self.flow).shown_strings() {
            self.add_string(TextKind::String, "", &string, span);
        }
        for (span, string) in script::texts(&world.sources) {
            self.add_string(TextKind::String, world.sources.file(span.file).path(), &string, span);
        }
        let Collector { mut texts, translation, .. } = self.collector;
        add_speakers_of_dialogue(&mut texts, world);
        texts.sort_by_key(|text| (text.kind == TextKind::Message, text.span.file, text.span.start));
        world.translation = translation;
        Texts {
            all: texts,
            speakers: world.speakers.iter().cloned().chain(self.ink.speakers).collect(),
        }
    }

    /// A built-in message is translated by rewording it, as an author could.
    fn add_messages(&mut self, world: &mut World) {
        for &message in Message::ALL {
            if !can_be_said(message, world) || world.messages.reworded.contains_key(&message) {
                continue;
            }
            let parts = template::split(message.text()).unwrap_or_default();
            let text =
                Text::new(TextKind::Message, Syntax::Template, "", message.text(), Span::default());
            let template =
                self.template(Text { id: format!("messages.{}", message.id()), ..text }, &parts);
            let local = |it: template::Placeholder| {
                message.params().iter().position(|param| *param == it.written)
            };
            let args = template::placeholders(&parts).into_iter().filter_map(local);
            let args = args.map(|at| Expr::Local(LocalId(at as u32))).collect();
            if self.collector.is_translating() {
                world.messages.reworded.insert(message, self.wrap(Expr::NIL, args, template));
            }
        }
    }

    /// The loader words some lines itself, for classic actions and quests.
    fn add_generated(&mut self, world: &mut World) {
        let known: FxHashSet<String> =
            self.collector.texts.iter().map(|it| it.source.clone()).collect();
        let mut add = |expr: &mut Expr, span| {
            let Expr::Const(Value::Str(text)) = &*expr else { return };
            if !known.contains(&**text) && !text.contains(['{', '}']) {
                self.add_string(TextKind::Reply, "", text, span);
            }
            *expr = self.looked_up(expr.clone());
        };
        let routines = world.routines.iter_mut().filter_map(Arc::get_mut);
        for instr in routines.filter_map(|routine| routine.code.unshared()).flatten() {
            if let Op::Say(Speech::One(expr), _) = &mut instr.op {
                add(expr, instr.span);
            }
        }
        for command in world.entities.iter_mut().flat_map(|entity| &mut entity.commands) {
            command.refusal.iter_mut().for_each(|expr| add(expr, command.span));
        }
    }

    /// A thing with no name is called by its id.
    fn add_names(&mut self, entity: &Entity) {
        let id = Value::from(entity.this.id.as_str());
        let is_thing = matches!(entity.this.kind, EntityKind::Item | EntityKind::Npc);
        let name = entity.attribute(ATTR.name).or(is_thing.then_some(&id));
        let scope = format!("{}.{}", entity.this.kind.namespace(), entity.this.id);
        if let Some(name) = name.and_then(Value::as_str) {
            let text = Text::new(TextKind::Name, Syntax::Plain, &scope, name, entity.span);
            self.collector.add_string(Text { id: format!("{scope}.name"), ..text });
        }
        let aliases = entity.attribute(ATTR.aliases);
        let aliases =
            aliases.map_or(&[][..], |it| it.as_list().unwrap_or(std::slice::from_ref(it)));
        for alias in aliases.iter().filter_map(Value::as_str) {
            self.add_string(TextKind::Name, &scope, alias, entity.span);
        }
    }

    fn add_string(&mut self, kind: TextKind, scope: &str, source: &str, span: Span) {
        let id = self.collector.next_id(scope, None, source);
        self.collector
            .add_string(Text { id, ..Text::new(kind, Syntax::Plain, scope, source, span) });
    }
}

/// The expressions of a template's placeholders. The compiler makes one part of each.
fn arguments(parts: &[Part<'_>], compiled: &Expr) -> Option<Vec<Expr>> {
    match (compiled, parts) {
        (Expr::Text(exprs), _) if exprs.len() == parts.len() => {
            let filled =
                parts.iter().zip(exprs).filter(|(part, _)| matches!(part, Part::Placeholder(_)));
            Some(filled.map(|(_, expr)| expr.clone()).collect())
        }
        (Expr::Const(Value::Str(_)), [Part::Text(_)]) => Some(Vec::new()),
        _ => None,
    }
}

/// Translators are spared the messages of a parser or a library that the story does not use.
fn can_be_said(message: Message, world: &World) -> bool {
    use Message::*;
    if (StandardHelp..=NpcArrives).contains(&message) {
        return world.standard.is_some();
    }
    let is_for_any_story =
        (NotAnOption..=Over).contains(&message) || [Comma, And, Or].contains(&message);
    is_for_any_story || !world.entities_of(EntityKind::Room).is_empty()
}

fn words_of(json: &serde_json::Value) -> String {
    json.as_str().map_or_else(|| json.to_string(), Into::into)
}

/// A node that names no speaker is spoken by the NPC whose dialogue it is in.
fn add_speakers_of_dialogue(texts: &mut [Text], world: &World) {
    let talker = |npc: &Entity| Some((world.routine(npc.on_talk?).key.clone(), npc.this.id));
    let talkers: FxHashMap<Arc<str>, _> =
        world.entities_of(EntityKind::Npc).iter().filter_map(talker).collect();
    let is_node = |text: &&mut Text| {
        text.kind == TextKind::Line && text.pin.is_none() && text.syntax != Syntax::Ink
    };
    for text in texts.iter_mut().filter(is_node).filter(|text| text.speaker.is_none()) {
        text.speaker = talkers.get(&text.scope).map(ToString::to_string);
        text.is_speaker_guessed = true;
    }
}
