//! What a bare name means, and the locals of a routine.

use super::cursor::{Cursor, Token};
use super::{Compiler, Parsed};
use crate::load::json::Text;
use crate::load::report::with_article;
use crate::load::{Mention, Role, Setting, Symbol, SymbolKind};
use crate::source::{Severity, Span};
use crate::world::{
    Builtin, EntityKind, Expr, KEYWORDS, LocalId, Value, is_plain_name, member_path,
};

/// What can be moved and carried.
pub const THINGS: &[EntityKind] = &[EntityKind::Item, EntityKind::Npc];
/// What things are usually in.
pub const PLACES: &[EntityKind] = &[EntityKind::Room, EntityKind::Npc];

/// The bytes in which an id without quotes is looked for, so that a long text is not read again and again.
const LONGEST_BARE_ID: usize = 256;

/// A use of a name that is wrong unless a later block declares it as a local.
pub(super) struct EarlyUse {
    pub local: LocalId,
    span: Span,
    /// If this other name is wrong too, only that one is reported.
    pub excuse: Option<LocalId>,
}

impl Compiler<'_> {
    /// Finds or makes the local of this name.
    pub fn declare(&mut self, name: Text<'_>) -> LocalId {
        let role = if self.local(&name).is_some() { Role::Write } else { Role::Define };
        if !is_plain_name(&name) || KEYWORDS.contains(&name.as_str()) && *name != *"player" {
            let message =
                format!("{name} cannot name a local: use letters, digits and `_`, and no keyword");
            self.report.error("bad-name", name.span(), message);
        }
        self.report.mention_in(self.routine().span, SymbolKind::Local, &name, name, role);
        self.declare_implied(&name, name.span())
    }

    /// Declares a local whose name is not written at `span`, as an event's parameters are not.
    pub fn declare_implied(&mut self, name: &str, span: Span) -> LocalId {
        if let Some(variable) = self.world.find_variable(name) {
            let message =
                format!("the local `{name}` has the name of a variable: rename one of them");
            self.report.error("name-clash", span, message);
            self.report.relate(self.world.variable(variable).span, "the variable");
        }
        let id = self.builder.local(name);
        self.undeclared.remove(&id);
        id
    }

    /// The local of this name, if a block or a parameter has declared it.
    pub fn local(&self, name: &str) -> Option<LocalId> {
        self.builder.find_local(name).filter(|id| !self.undeclared.contains(id))
    }

    /// Reports the names used so far that no block has made a local of.
    pub fn settle_names(&mut self) {
        for EarlyUse { local, span, excuse } in std::mem::take(&mut self.early_uses) {
            let is_wrong = |id: LocalId| self.local(&self.routine().locals[id.index()]).is_none();
            if excuse.is_some_and(is_wrong) {
                continue;
            }
            let name = self.routine().locals[local.index()].clone();
            if is_wrong(local) {
                self.unknown_name(&name, span);
            } else if let Some(mentions) = &mut self.report.mentions {
                let symbol = Symbol {
                    kind: SymbolKind::Local,
                    name,
                    scope: Some(self.builder.routine().span),
                };
                mentions.push(Mention {
                    symbol,
                    span,
                    role: Role::Read,
                    setting: Setting::Word,
                    owner: None,
                });
            }
        }
    }

    fn unknown_name(&mut self, name: &str, span: Span) {
        let world = self.world;
        let locals = self.builder.routine().locals.iter().zip((0..).map(LocalId));
        let locals =
            locals.filter(|(_, id)| !self.undeclared.contains(id)).map(|(name, _)| &**name);
        let known = locals
            .chain(world.variable_names())
            .chain(Builtin::NAMED.iter().map(|named| named.0))
            .chain(["true", "false", "nil"])
            .chain(world.entities.iter().map(|entity| entity.this.id.as_str()));
        let advice = "define it, declare it in `variables` or with `let`, or put text in quotes";
        let hint = self.report.suggest_or(name, known, advice);
        self.report.error(
            "unknown-name",
            span,
            format!("nothing is named {}{hint}", Text::typed(name)),
        );
    }

    /// The cursor is at a name.
    pub(super) fn name(&mut self, cursor: &mut Cursor<'_>, kinds: &[EntityKind]) -> Parsed<Expr> {
        let name = cursor.take();
        if cursor.touches("(") {
            cursor.take();
            return self.function(name, cursor);
        }
        if let Some(kind) = self.namespace(&name, *cursor) {
            return self.in_namespace(kind, cursor);
        }
        let kinds = if cursor.word() == "has" { PLACES } else { kinds };
        Ok(self.known(name, kinds).unwrap_or_else(|| {
            let id = self.builder.local(&name);
            self.undeclared.insert(id);
            self.early_uses.push(EarlyUse { local: id, span: name.span(), excuse: None });
            Expr::Local(id)
        }))
    }

    /// Whether the name means anything yet.
    pub(super) fn is_known(&self, name: &str) -> bool {
        self.is_value(name) || !self.world.entities_named(name).is_empty()
    }

    /// Whether the name means something that comes before any entity's id.
    pub(super) fn is_value(&self, name: &str) -> bool {
        self.local(name).is_some()
            || self.world.find_variable(name).is_some()
            || crate::world::is_reserved(name)
    }

    fn known(&mut self, name: Text<'_>, kinds: &[EntityKind]) -> Option<Expr> {
        if let Some(id) = self.local(&name) {
            self.report.mention_in(self.routine().span, SymbolKind::Local, &name, name, Role::Read);
            return Some(Expr::Local(id));
        }
        if let Some(id) = self.world.find_variable(&name) {
            self.report.mention(SymbolKind::Variable, &name, name, Role::Read);
            return Some(Expr::Var(id));
        }
        if let Some(&(_, builtin)) = Builtin::NAMED.iter().find(|named| *named.0 == *name) {
            self.names_target |= builtin == Builtin::Target;
            return Some(Expr::Builtin(builtin));
        }
        Some(Expr::Const(match name.as_str() {
            "nil" => Value::Nil,
            "true" => true.into(),
            "false" => false.into(),
            "player" => self.world.player().into(),
            _ => return self.entity_named(name, kinds),
        }))
    }

    fn entity_named(&mut self, name: Text<'_>, kinds: &[EntityKind]) -> Option<Expr> {
        let named = self.world.entities_named(&name);
        let mut likely = named.iter().filter(|entity| kinds.contains(&entity.kind));
        let entity = match (named, likely.next(), likely.next()) {
            ([], ..) => return None,
            ([only], ..) | (_, Some(only), None) => *only,
            _ => {
                let paths =
                    named.iter().map(|e| format!("`{}`", member_path(e.kind.namespace(), &e.id)));
                let message = format!(
                    "{name} is ambiguous: write {}",
                    paths.collect::<Vec<_>>().join(" or ")
                );
                self.report.error("ambiguous-name", name.span(), message);
                return Some(Expr::NIL);
            }
        };
        self.report.mention_entity(entity, name);
        Some(Expr::Const(entity.into()))
    }

    /// Something else named `items` keeps the uses that do not spell an item's id.
    fn namespace(&self, name: &str, mut after: Cursor<'_>) -> Option<EntityKind> {
        if !after.touches(".") && !after.touches("[") {
            return None;
        }
        let kind = EntityKind::NAMED.into_iter().find(|kind| kind.namespace() == name)?;
        let is_id = *after.take() == *"." || after.token == Token::Quoted;
        let exists = is_id && self.world.find_entity(kind, &after.peek().meaning()).is_some();
        (exists || !self.is_known(name)).then_some(kind)
    }

    fn in_namespace(&mut self, kind: EntityKind, cursor: &mut Cursor<'_>) -> Parsed<Expr> {
        let id = if cursor.eat(".") {
            match cursor.take_if(Token::Number) {
                Some(number) => number,
                None => self.expect_token(cursor, Token::Name, "an id")?,
            }
        } else {
            cursor.take();
            let first = cursor.peek();
            match self.enclosed(cursor, "]")? {
                Expr::Const(Value::Str(id)) if *id == *first.meaning() => first,
                id => return Ok(Expr::Lookup(kind, id.into())),
            }
        };
        Ok(self.entity_of(&[kind], id))
    }

    fn entity_of(&mut self, kinds: &[EntityKind], id: Text<'_>) -> Expr {
        Expr::Const(self.report.entity(self.world, kinds, id, Severity::Error).into())
    }

    /// A term that must come to one of these kinds of entity, of which the first is preferred.
    pub(super) fn entity_term(
        &mut self,
        cursor: &mut Cursor<'_>,
        kinds: &[EntityKind],
    ) -> Parsed<Expr> {
        // An id need not be a plain name, as `rusty-key` and `great hall` are not.
        let is_id = |id: &str| kinds.iter().any(|&kind| self.world.find_entity(kind, id).is_some());
        let rest = cursor.rest();
        let rest = rest.before(rest.floor_char_boundary(LONGEST_BARE_ID)).trimmed();
        let enclosed = rest.before(rest.find([',', ')', ']', '}']).unwrap_or(rest.len())).trimmed();
        let ids = [rest, enclosed, enclosed.split_word().0];
        if let Some(id) = ids.iter().find(|id| id.len() > cursor.word().len() && is_id(id)) {
            return Ok(self.entity_of(kinds, cursor.take_bytes(id.len())));
        }
        let (start, mut after) = (cursor.position(), *cursor);
        let first = after.take();
        let stands_alone = ![".", "[", "(", "+", "?"].contains(&after.word());
        let is_id = match cursor.token {
            Token::Quoted => *first != *"player",
            Token::Number => true,
            Token::Name => !self.is_value(&first) && self.is_known(&first),
            _ => false,
        };
        if is_id && stands_alone {
            return Ok(self.entity_of(kinds, cursor.take()));
        }
        let term = self.term(cursor, kinds)?;
        if let Expr::Const(Value::Entity(entity)) = &term
            && entity.kind != EntityKind::Player
            && !kinds.contains(&entity.kind)
            && !matches!(cursor.word(), "?" | "+")
        {
            let (text, wanted) = (cursor.since(start), with_article(kinds[0]));
            let message =
                format!("{text} is {}, and this needs {wanted}", with_article(entity.kind));
            self.report.error("unknown-id", text.span(), message);
        }
        Ok(term)
    }
}
