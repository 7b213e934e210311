//! Rooms, items, NPCs, quests and the player, as the files define them.

use std::hash::{Hash, Hasher};
use std::sync::{Arc, LazyLock};

use super::{Command, Condition, EntityId, EntityRef, Expr, RoutineId, Value};
use crate::source::{Atom, Span};

#[derive(Clone, Debug)]
pub struct Entity {
    pub this: EntityRef,
    /// Where its id is written.
    pub span: Span,
    pub dialect: Dialect,
    /// First values. Descriptions, `name`, `hidden` and the like are ordinary attributes.
    pub attributes: Vec<(Atom, Value)>,
    /// The descriptions that have `{expr}` to fill in.
    pub templates: Vec<(Atom, Expr, Span)>,
    pub location: Option<EntityId>,
    /// What starts here, in entity order.
    pub contents: Vec<EntityId>,
    pub commands: Vec<Command>,
    pub exits: Vec<Exit>,
    pub on_entry: Option<RoutineId>,
    pub on_talk: Option<RoutineId>,
    /// What a quest or task needs before it can start, for `why` to explain.
    pub requires: Option<Condition>,
}

/// The words of its descriptions are left out, so that a reload can tell an edit of those from others.
impl Hash for Entity {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        let Self {
            this,
            span,
            dialect,
            attributes,
            templates,
            location,
            contents,
            commands,
            exits,
            on_entry,
            on_talk,
            requires,
        } = self;
        (this, span, dialect, location, contents, commands, exits, on_entry, on_talk, requires)
            .hash(hasher);
        for (name, value) in attributes {
            (name, (!ATTR.is_description(*name)).then_some(value)).hash(hasher);
        }
        templates
            .iter()
            .filter(|(name, ..)| !ATTR.is_description(*name))
            .for_each(|it| it.hash(hasher));
    }
}

impl Entity {
    pub fn new(this: EntityRef, span: Span, dialect: Dialect) -> Self {
        Self {
            this,
            span,
            dialect,
            attributes: Vec::new(),
            templates: Vec::new(),
            location: None,
            contents: Vec::new(),
            commands: Vec::new(),
            exits: Vec::new(),
            on_entry: None,
            on_talk: None,
            requires: None,
        }
    }

    pub fn attribute(&self, name: Atom) -> Option<&Value> {
        self.attributes.iter().find(|(key, _)| *key == name).map(|(_, value)| value)
    }
}

/// What moves a quest or a task on, in words, for `why` to tell.
#[derive(Clone, Debug, Hash)]
pub struct Lead {
    pub goal: EntityId,
    /// It applies once the goal is active. Otherwise it tells what starts it.
    pub finishes: bool,
    pub text: String,
    pub span: Span,
}

/// Which sections defined an entity. Classic rooms show their long description on arrival, and
/// classic items can be dropped if they can be taken.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Dialect {
    #[default]
    Modern,
    Classic,
}

#[derive(Clone, Debug, Hash)]
pub struct Exit {
    /// Folded.
    pub direction: Arc<str>,
    pub to: EntityId,
    pub condition: Option<Condition>,
    pub refusal: Option<Expr>,
    pub door: Option<EntityId>,
    pub span: Span,
}

macro_rules! attributes {
    ($($name:ident)*) => {
        /// The attributes that the engine gives a meaning to.
        pub struct Attributes {
            $(pub $name: Atom,)*
        }

        impl Attributes {
            pub fn contains(&self, name: Atom) -> bool {
                [$(self.$name),*].contains(&name)
            }
        }

        pub static ATTR: LazyLock<Attributes> =
            LazyLock::new(|| Attributes { $($name: stringify!($name).into(),)* });
    };
}

attributes! {
    id location contents name aliases short_desc long_desc hidden portable can_enter text_no_entry
    environment article proper plural pronoun
    // These mean something only in a world with the standard library.
    supporter openable open locked transparent scenery wearable worn dark light switchable on timer route
}

impl Attributes {
    pub fn is_description(&self, name: Atom) -> bool {
        name == self.short_desc || name == self.long_desc
    }

    pub fn is_read_only(&self, name: Atom) -> bool {
        [self.id, self.location, self.contents].contains(&name)
    }
}
