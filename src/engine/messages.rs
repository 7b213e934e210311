//! Says the built-in messages, and names things in good English.

use std::sync::Arc;

use super::Key;
use super::error::RunResult;
use super::executor::Executor;
use super::reader::Reader;
use crate::world::{ATTR, EntityId, EntityKind, Message, Value};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Article {
    Definite,
    Indefinite,
}

impl Executor<'_> {
    pub(super) fn tell(&mut self, message: Message, args: &[Value]) -> RunResult<()> {
        let text = self.reader().message(message, args)?;
        self.reply(text)
    }
}

impl Reader<'_> {
    /// The message in the world's wording, or else in the built-in one.
    pub(super) fn message(&self, message: Message, args: &[Value]) -> RunResult<Arc<str>> {
        match self.world.messages.reworded.get(&message) {
            Some(template) => {
                self.eval_for(self.player_context()).with_locals(args, &[]).text(template)
            }
            None => Ok(self.builtin_message(message, args)),
        }
    }

    /// A refusal changes nothing, so it cannot fault: a wording that would is passed over.
    pub(super) fn refusal_text(&self, message: Message, args: &[Value]) -> String {
        let meter = self.spare_meter();
        let text = self.with_meter(&meter).message(message, args);
        text.unwrap_or_else(|_| self.builtin_message(message, args)).to_string()
    }

    fn builtin_message(&self, message: Message, args: &[Value]) -> Arc<str> {
        let template = self.world.translation.show(&message.text().into());
        let mut pieces = template.split('{');
        let mut text = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            let (name, after) = piece.split_once('}').unwrap_or(("", piece));
            let position = message.params().iter().position(|param| *param == name);
            text.extend(position.and_then(|at| args.get(at)).map(Value::to_string));
            text.push_str(after);
        }
        text.into()
    }

    /// What the player calls something.
    pub(super) fn name_of(&self, thing: EntityId) -> Arc<str> {
        self.given_name(thing).unwrap_or_else(|| self.entity_ref(thing).id.as_str().into())
    }

    fn given_name(&self, thing: EntityId) -> Option<Arc<str>> {
        match self.get(Key::Attr(thing, ATTR.name)) {
            Value::Str(name) => Some(self.world.translation.show(&name)),
            _ => self.world.translation.strings.get(self.entity_ref(thing).id.as_str()).cloned(),
        }
    }

    /// Such as "the lamp", "an owl", "some stairs" or "Mrs. Pell".
    pub(super) fn noun_phrase(&self, thing: EntityId, article: Article) -> RunResult<Arc<str>> {
        if thing == EntityId::PLAYER {
            return self.message(Message::Yourself, &[]);
        }
        let this = self.entity_ref(thing);
        let name = self.given_name(thing).unwrap_or_else(|| this.id.replace('_', " ").into());
        let first_word = name.split(' ').next().unwrap_or_default().to_lowercase();
        let is_proper = match self.get(Key::Attr(thing, ATTR.proper)) {
            Value::Nil => this.kind == EntityKind::Npc && name.starts_with(char::is_uppercase),
            given => given.is_truthy(),
        };
        if is_proper || ["the", "a", "an", "your"].contains(&&*first_word) {
            return Ok(name);
        }
        let message = match (article, self.get(Key::Attr(thing, ATTR.article))) {
            (Article::Definite, _) => Message::The,
            (_, Value::Str(own)) => {
                return Ok(format!("{} {name}", self.world.translation.show(&own)).trim().into());
            }
            _ if self.has(thing, ATTR.plural) => Message::Some,
            _ if starts_with_vowel_sound(&first_word) => Message::An,
            _ => Message::A,
        };
        self.message(message, &[Value::Str(name)])
    }

    /// Joins phrases with commas, and the last one with [`Message::And`] or [`Message::Or`].
    pub(super) fn series(&self, phrases: &[Arc<str>], conjunction: Message) -> RunResult<Arc<str>> {
        match phrases {
            [] => self.message(Message::Nothing, &[]),
            [only] => Ok(only.clone()),
            [others @ .., last] => {
                let others = others.join(&*self.message(Message::Comma, &[])?);
                self.message(conjunction, &[others.into(), Value::Str(last.clone())])
            }
        }
    }
}

/// Where spelling misleads in other ways, a thing needs its own `article`.
fn starts_with_vowel_sound(word: &str) -> bool {
    const SILENT_H: [&str; 4] = ["hour", "honest", "hono", "heir"];
    const CONSONANT_SOUND: [&str; 9] =
        ["unic", "unif", "unit", "univ", "use", "uten", "eu", "ewe", "one-"];
    let starts_like = |starts: &[&str]| starts.iter().any(|start| word.starts_with(start));
    starts_like(&SILENT_H)
        || word.starts_with(['a', 'e', 'i', 'o', 'u']) && !starts_like(&CONSONANT_SOUND)
}
