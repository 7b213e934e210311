//! The spellings of a block, and the blocks that speak, ask and end.

use std::sync::Arc;

use super::cursor::Cursor;
use super::names::{PLACES, THINGS};
use super::{BLOCKS, Compiler, Parsed, Reported};
use crate::load::json::{Json, Text};
use crate::source::{Digest, Span, fold};
use crate::world::{Ending, EntityKind, Expr, Op, Prompt, PromptKind, Speech, Voice};

#[derive(Clone, Copy)]
pub struct Block<'a> {
    pub name: Text<'a>,
    pub params: Text<'a>,
    /// The block's object, if it has keys besides its name and params.
    pub object: Option<Json<'a>>,
    pub span: Span,
}

impl<'a> Block<'a> {
    pub fn from_line(line: Text<'a>) -> Self {
        let line = line.trimmed();
        let end =
            line.find(|c: char| c.is_whitespace() || matches!(c, '\'' | '(')).unwrap_or(line.len());
        Self {
            name: line.before(end),
            params: line.after(end).trimmed(),
            object: None,
            span: line.span(),
        }
    }

    pub fn get(&self, key: &str) -> Option<Json<'a>> {
        self.object?.get(key)
    }
}

impl Compiler<'_> {
    pub fn read_block<'a>(&mut self, json: Json<'a>) -> Option<Block<'a>> {
        if let Some(line) = json.as_string() {
            return Some(Block::from_line(line))
                .filter(|block| !block.name.is_empty() || !block.params.is_empty());
        }
        let (mut line, mut params, mut object) = (None, None, None);
        for (key, value) in json.fields() {
            match key.as_str() {
                "block" => line = Some(value),
                "params" => params = self.report.text(value).map(Text::trimmed),
                _ => object = Some(json),
            }
        }
        let line = line.or_else(|| self.report.required(json, "block", "block"))?;
        let mut block = Block { object, ..Block::from_line(self.report.text(line)?) };
        if let Some(params) = params.filter(|params| !params.is_empty()) {
            if !block.params.is_empty() {
                let message = "this block has its params twice: here, and after its name";
                self.report.error("syntax", params.span(), message);
            }
            block.params = params;
            block.span.end = block.span.end.max(params.span().end);
        }
        Some(block)
    }

    /// Compiles a block that neither opens nor closes another.
    pub(super) fn plain_block(&mut self, name: &str, block: &Block<'_>) {
        let params = block.params;
        let op = match name {
            "say" => self.say(block),
            "set" => self.parse(params, Self::set),
            "let" => self.parse(params, Self::let_local),
            "stat" => self.parse(params, Self::stat),
            "generate_rand" => self.parse(params, Self::roll),
            "call" => self.parse(params, Self::call),
            "goto" => self.parse(params, Self::goto),
            "interrupt" => self.parse(params, Self::interrupt),
            "return" if params.is_empty() => Ok(Op::Return(Expr::NIL)),
            "return" => self.parse(params, Self::expression).map(Op::Return),
            "give" => self.put(params, Expr::Const(self.world.player().into())),
            "remove" => self.put(params, Expr::NIL),
            "move" => self.parse(params, Self::move_thing),
            "teleport" => self.entity_expression(params, &[EntityKind::Room]).map(Op::Teleport),
            "lua" => self.lua_block(params),
            "emit" => self.parse(params, Self::emit),
            "prompt_string" => self.prompt(PromptKind::String, block),
            "prompt_integer" => self.prompt(PromptKind::Integer, block),
            "prompt_float" => self.prompt(PromptKind::Float, block),
            "prompt_command" => self.prompt(PromptKind::Command, block),
            "wingame" => self.no_params(block).map(|()| Op::End(Ending::Won)),
            "losegame" => self.no_params(block).map(|()| Op::End(Ending::Lost)),
            "end" => self.no_params(block).map(|()| Op::End(Ending::Ended)),
            _ => {
                let hint = self.report.suggest(name, BLOCKS.iter().map(|info| info.name));
                let message = format!("there is no block {}{hint}", block.name);
                return self.report.error("unknown-block", block.name.span(), message);
            }
        };
        match op {
            Ok(op) => _ = self.builder.stop(op, block.span),
            Err(Reported) => self.show_syntax(name),
        }
    }

    /// Adds a block's syntax to the error just reported, if that is about a part that it lacks.
    pub(super) fn show_syntax(&mut self, name: &str) {
        let info = BLOCKS.iter().find(|info| info.name == name);
        let last = self.report.diagnostics.last_mut().filter(|last| last.code == "syntax");
        if let (Some(info), Some(last)) = (info, last)
            && (last.message.starts_with("expected") || last.message.ends_with("at the end"))
        {
            last.message += &format!(": the block is `{}`", info.syntax);
        }
    }

    pub(super) fn no_params(&mut self, block: &Block<'_>) -> Parsed<()> {
        if block.params.is_empty() {
            return Ok(());
        }
        let joined =
            fold(&format!("{}{}", &*block.name, &*block.params.split_word().0)).into_owned();
        let meant = BLOCKS.iter().find(|info| info.name == joined);
        let hint =
            meant.map_or_else(String::new, |info| format!("; did you mean `{}`?", info.name));
        self.report.error(
            "syntax",
            block.params.span(),
            format!("{} takes no params{hint}", block.name),
        );
        Err(Reported)
    }

    pub(super) fn check_block_keys(&mut self, name: &str, block: &Block<'_>) {
        let Some(object) = block.object else { return };
        let known: &[&str] = match name {
            "say" => &["block", "params", "id", "speaker", "tags", "cycle", "shuffle"],
            "event_input" | "player_choice" => &["block", "params", "id", "options"],
            _ => &["block", "params", "id"],
        };
        self.report.check_keys(object, known);
    }

    fn say(&mut self, block: &Block<'_>) -> Parsed<Op> {
        let speech = match (block.get("cycle"), block.get("shuffle")) {
            (None, None) if block.params.is_empty() => {
                return self.unexpected(&Cursor::new(block.params), "the text");
            }
            (None, None) => Speech::One(self.speech(block.params)),
            (Some(texts), None) if block.params.is_empty() => {
                self.varied(block, texts, Speech::Cycle)
            }
            (None, Some(texts)) if block.params.is_empty() => {
                self.varied(block, texts, Speech::Shuffle)
            }
            _ => {
                self.report.error(
                    "conflicting-keys",
                    block.span,
                    "a `say` has only one of these: a text, `cycle` or `shuffle`",
                );
                return Err(Reported);
            }
        };
        Ok(Op::Say(speech, block.object.and_then(|object| voice(object, object.get("id")))))
    }

    fn varied(
        &mut self,
        block: &Block<'_>,
        list: Json<'_>,
        make: fn(ustr::Ustr, Box<[Expr]>) -> Speech,
    ) -> Speech {
        let texts: Vec<_> =
            self.report.list(list).filter_map(|text| self.report.text(text)).collect();
        let Some(first) = texts.first() else {
            self.report.error("missing-key", list.opening(), "this needs at least one text");
            return Speech::One(Expr::NIL);
        };
        // Not its order in the action, which would change as others are added.
        let id = block.get("id").and_then(Json::as_string).unwrap_or(*first);
        let counter = self.builder.mark(&format!("{:x}", Digest::of(&id)));
        let text = |text: &Text<'_>| {
            let is_quoted = text.len() > 1 && text.starts_with('\'') && text.ends_with('\'');
            if is_quoted { self.speech(*text) } else { self.template(*text) }
        };
        make(counter, texts.iter().map(text).collect())
    }

    fn put(&mut self, thing: Text<'_>, place: Expr) -> Parsed<Op> {
        Ok(Op::Move { thing: self.entity_expression(thing, THINGS)?, place })
    }

    fn entity_expression(&mut self, text: Text<'_>, kinds: &[EntityKind]) -> Parsed<Expr> {
        self.parse(text, |compiler, cursor| {
            let first = compiler.entity_term(cursor, kinds)?;
            compiler.expression_from(first, cursor)
        })
    }

    fn move_thing(&mut self, cursor: &mut Cursor<'_>) -> Parsed<Op> {
        let thing = self.entity_term(cursor, THINGS)?;
        let place = self.entity_term(cursor, &[PLACES[0], PLACES[1], EntityKind::Item])?;
        Ok(Op::Move { thing, place: self.expression_from(place, cursor)? })
    }

    fn prompt(&mut self, kind: PromptKind, block: &Block<'_>) -> Parsed<Op> {
        let name = self.wait_name(block);
        let cursor = &mut Cursor::new(block.params);
        let into = self.filled(cursor)?;
        let (min, max) = (self.argument(cursor)?, self.argument(cursor)?);
        if cursor.is_at_end() {
            return self.unexpected(cursor, "the question");
        }
        let text = self.speech(cursor.rest());
        Ok(Op::Prompt(Box::new(Prompt { name, kind, into, min, max, text })))
    }
}

/// What an object gives a line for the game to use.
pub fn voice(object: Json<'_>, id: Option<Json<'_>>) -> Option<Arc<Voice>> {
    let get = |key| object.get(key).map(Json::to_serde);
    let voice = Voice { speaker: get("speaker"), id: id.map(Json::to_serde), tags: get("tags") };
    (voice != Voice::default()).then(|| voice.into())
}
