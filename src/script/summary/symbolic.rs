//! What is known of a Lua value before the script runs, and the effects of using it.
//!
//! Only `story`, `story.vars` and a few functions give access to the story, so those are followed
//! exactly. Where one goes somewhere that is not followed, it *escapes*, and all that it could do
//! is recorded there. Entities are not followed far: any unknown value may be one.

use std::ops::Range;
use std::sync::Arc;

use super::{Effect, Name, Site};
use crate::source::{FileId, Span};
use crate::world::{Ending, EntityKind, Value};

#[derive(Clone, Debug, PartialEq)]
pub enum Symbolic {
    /// It may be an entity. It is none of the values that can escape, or else that was recorded.
    Unknown,
    Constant(Value),
    /// The result of arithmetic, which names no attribute.
    Number,
    /// A table or function that the script made. A list of constants has them here.
    Plain(Option<Arc<[Value]>>),
    Entity(Name),
    /// `story.items` and its kin.
    Namespace,
    Globals,
    /// The stand-in for `package`, whose `loaded` holds the library.
    Package,
    Story,
    Variables,
    Math,
    Builtin(Builtin),
}

/// The functions that reach the story, or hand over something that does.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Builtin {
    Call,
    Choose,
    Emit,
    End(Ending),
    Has,
    Move,
    Say,
    Teleport,
    Wait,
    Random,
    Load,
    Pairs,
    Pcall,
    Require,
}

impl Symbolic {
    pub fn global(name: &str) -> Self {
        match name {
            "story" => Self::Story,
            "_G" | "_ENV" => Self::Globals,
            "math" => Self::Math,
            "package" => Self::Package,
            "load" => Self::Builtin(Builtin::Load),
            "pairs" => Self::Builtin(Builtin::Pairs),
            "pcall" => Self::Builtin(Builtin::Pcall),
            "require" => Self::Builtin(Builtin::Require),
            "string" | "table" | "utf8" | "coroutine" => Self::Plain(None),
            _ => Self::Unknown,
        }
    }

    fn field_of_story(name: &str) -> Self {
        Self::Builtin(match name {
            "call" => Builtin::Call,
            "choose" => Builtin::Choose,
            "emit" => Builtin::Emit,
            "win" => Builtin::End(Ending::Won),
            "lose" => Builtin::End(Ending::Lost),
            "has" => Builtin::Has,
            "give" | "move" | "remove" => Builtin::Move,
            "say" => Builtin::Say,
            "teleport" => Builtin::Teleport,
            "wait" => Builtin::Wait,
            "vars" => return Self::Variables,
            "player" => return Self::Entity(Name::Known(name.into())),
            _ if EntityKind::NAMED.iter().any(|kind| kind.namespace() == name) => {
                return Self::Namespace;
            }
            _ => return Self::Unknown,
        })
    }

    /// The name that it spells, or the id of the entity that it is.
    fn name(&self) -> Name {
        match self {
            Self::Constant(Value::Str(text)) => Name::Known(Arc::from(&**text)),
            Self::Entity(id) => id.clone(),
            _ => Name::Unknown,
        }
    }

    /// The name that it is as a key, unless it is certainly no string.
    fn key(&self) -> Option<Name> {
        matches!(self, Self::Unknown | Self::Constant(Value::Str(_))).then(|| self.name())
    }

    /// The entity that it is, if it may be one.
    fn owner(&self) -> Option<Name> {
        matches!(self, Self::Unknown | Self::Entity(_)).then(|| self.name())
    }
}

/// Records the effects of operations on symbolic values.
#[derive(Default)]
pub struct Recorder {
    pub sites: Vec<Site>,
    /// The code that the next effects belong to.
    pub at: Range<usize>,
    is_escaping: bool,
}

impl Recorder {
    pub fn add(&mut self, effect: Effect) {
        let span = Span::new(FileId::default(), self.at.start, self.at.end);
        self.sites.push(Site { span, effect, is_explicit: !self.is_escaping });
    }

    /// The value goes where it is not followed, so anything may be done with it.
    pub fn escape(&mut self, value: &Symbolic) {
        let was_escaping = std::mem::replace(&mut self.is_escaping, true);
        match value {
            Symbolic::Globals | Symbolic::Package | Symbolic::Story => {
                Effect::anything().into_iter().for_each(|effect| self.add(effect));
            }
            Symbolic::Variables => {
                self.add(Effect::ReadVariable(Name::Unknown));
                self.add(Effect::WriteVariable(Name::Unknown));
            }
            Symbolic::Math => self.add(Effect::Roll),
            Symbolic::Builtin(_) => {
                let result = self.call(value, &[Symbolic::Unknown], None);
                self.escape(&result);
            }
            _ => {}
        }
        self.is_escaping = was_escaping;
    }

    pub fn read(&mut self, base: &Symbolic, key: &Symbolic) -> Symbolic {
        self.escape(key);
        let Some(name) = key.key() else { return Symbolic::Unknown };
        match (base, name.known()) {
            (Symbolic::Globals, Some(name)) => return Symbolic::global(name),
            (Symbolic::Story, Some(name)) => return Symbolic::field_of_story(name),
            (Symbolic::Math, Some("random")) => return Symbolic::Builtin(Builtin::Random),
            (Symbolic::Package, Some("loaded")) => return Symbolic::Globals,
            (Symbolic::Globals | Symbolic::Package | Symbolic::Story | Symbolic::Math, None) => {
                self.escape(base)
            }
            (Symbolic::Namespace, _) => return Symbolic::Entity(name),
            (Symbolic::Variables, _) => self.add(Effect::ReadVariable(name)),
            _ if let Some(owner) = base.owner() => self.add(Effect::ReadAttribute { owner, name }),
            _ => {}
        }
        Symbolic::Unknown
    }

    pub fn write(&mut self, base: &Symbolic, key: &Symbolic, value: &Symbolic) {
        self.escape(key);
        self.escape(value);
        let Some(name) = key.key() else { return };
        // An entity in a metatable is read and written through tables that look plain.
        match (name.known(), value.owner()) {
            (Some("__index"), Some(owner)) => {
                self.add(Effect::ReadAttribute { owner, name: Name::Unknown });
            }
            (Some("__newindex"), Some(owner)) => {
                self.add(Effect::WriteAttribute { owner, name: Name::Unknown });
            }
            _ => {}
        }
        if *base == Symbolic::Variables {
            self.add(Effect::WriteVariable(name));
        } else if let Some(owner) = base.owner() {
            self.add(Effect::WriteAttribute { owner, name });
        }
    }

    /// Gives the first result. `results` is how many are kept, and `None` is all.
    pub fn call(
        &mut self,
        callee: &Symbolic,
        args: &[Symbolic],
        results: Option<usize>,
    ) -> Symbolic {
        let first = args.first().unwrap_or(&Symbolic::Unknown);
        match callee {
            Symbolic::Builtin(Builtin::Pcall)
                if let [inner, args @ ..] = args
                    && inner != callee =>
            {
                let result = self.call(inner, args, results.map(|kept| kept.saturating_sub(1)));
                self.escape(&result);
                return Symbolic::Unknown;
            }
            Symbolic::Builtin(Builtin::Pairs) if *first == Symbolic::Variables => {
                self.add(Effect::ReadVariable(Name::Unknown));
                return Symbolic::Unknown;
            }
            _ => args.iter().for_each(|arg| self.escape(arg)),
        }
        let Symbolic::Builtin(builtin) = callee else { return Symbolic::Unknown };
        match builtin {
            Builtin::Call => self.add(Effect::Call(first.name())),
            Builtin::Choose => self.add(Effect::Choose),
            Builtin::Emit => self.add(Effect::Emit(first.name())),
            Builtin::End(ending) => self.add(Effect::End(*ending)),
            Builtin::Has => self.add(Effect::Has(first.name())),
            Builtin::Move => self.add(Effect::Move { thing: first.name() }),
            Builtin::Teleport => self.add(Effect::Teleport(first.name())),
            Builtin::Wait => self.add(Effect::Wait { events: events(args), results }),
            Builtin::Random => self.add(Effect::Roll),
            Builtin::Load => self.escape(&Symbolic::Globals),
            Builtin::Pairs if let Some(owner) = first.owner() => {
                self.add(Effect::ReadAttribute { owner, name: Name::Unknown });
            }
            Builtin::Pairs | Builtin::Pcall | Builtin::Say => {}
            Builtin::Require => match first.name().known() {
                Some(name @ ("story" | "_G" | "math" | "package")) => {
                    return Symbolic::global(name);
                }
                Some(_) => {}
                None => self.escape(&Symbolic::Globals),
            },
        }
        Symbolic::Unknown
    }
}

/// The events that the arguments of `story.wait` name.
fn events(args: &[Symbolic]) -> Vec<Name> {
    match args {
        [Symbolic::Plain(Some(list))] => {
            list.iter().map(|item| Symbolic::Constant(item.clone()).name()).collect()
        }
        _ => args.iter().map(Symbolic::name).collect(),
    }
}
