//! What a bare name means, and the locals of a routine.

use super::compiler::{Compiler, EarlyUse, Syntax};
use crate::load::json::Text;
use crate::load::report::with_article;
use crate::load::syntax::{Kind, Node, Referent, Scope, Token, Unresolved, Wanted, namespace};
use crate::load::{Role, SymbolKind};
use crate::source::{Atom, Severity, Span};
use crate::world::{
    Builtin, EntityKind, EntityRef, Expr, InkPlace, KEYWORDS, LocalId, PlaceKind, Value, VarId,
    is_name_char, is_plain_name, is_reserved, member_path,
};

impl<'w> Compiler<'w> {
    /// Finds or makes the local of this name.
    pub fn declare(&mut self, name: Text<'_>) -> LocalId {
        let role = if self.local(&name).is_some() { Role::Write } else { Role::Define };
        if !is_plain_name(&name) || KEYWORDS.contains(&name.as_str()) && *name != *"player" {
            let message = format!("{name} cannot name a local");
            self.report.error("bad-name", name.span(), message);
            self.report.advise("use letters, digits and `_`, and no keyword");
        }
        self.report.mention_in(self.routine().span, SymbolKind::Local, &name, name, role);
        self.declare_implied(&name, name.span())
    }

    /// Declares a local whose name is not written at `span`, as an event's parameters are not.
    pub fn declare_implied(&mut self, name: &str, span: Span) -> LocalId {
        if let Some(variable) = self.variable(name) {
            let message = format!("the local `{name}` has the name of a variable");
            self.report.error("name-clash", span, message);
            self.report.advise("rename one of them");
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
            } else {
                let (scope, at) = (self.routine().span, Text::at(&name, span));
                self.report.mention_in(scope, SymbolKind::Local, &name, at, Role::Read);
            }
        }
    }

    fn unknown_name(&mut self, name: &str, span: Span) {
        let (world, name) = (self.world, Text::at(name, span));
        self.report.error("unknown-name", span, format!("nothing is named {name}"));
        if let Some((entity, id)) = self.hyphenated_id(span) {
            let path = world.path_of(entity);
            self.report.advise(format!("the `-` in {id} subtracts, so write `{path}`"));
            return self.report.fix(id.span(), &path);
        }
        let locals = self.builder.routine().locals.iter().zip((0..).map(LocalId));
        let locals = locals.filter(|(_, id)| !self.undeclared.contains(id));
        let known = (locals.map(|(name, _)| &**name))
            .chain(world.variable_names())
            .chain(Builtin::NAMED.iter().map(|named| named.0))
            .chain(["true", "false", "nil"])
            .chain(world.entities.iter().map(|entity| entity.this.id.as_str()));
        let advice = "define it, declare it in `variables` or with `let`, or put text in quotes";
        self.report.suggest_or(name, known, advice);
    }

    /// The id, such as `rusty-key`, that a name is one word of.
    fn hyphenated_id(&self, name: Span) -> Option<(EntityRef, Text<'w>)> {
        const LONGEST: usize = 80;
        let text = self.world.sources.file(name.file).text();
        let (before, after) = text.split_at_checked(name.start as usize)?;
        let is_inside = |c: &char| is_name_char(*c) || *c == '-';
        let back = before.chars().rev().take(LONGEST).take_while(is_inside).map(char::len_utf8);
        let on = after.chars().take(LONGEST).take_while(is_inside).map(char::len_utf8);
        let (start, end) = (before.len() - back.sum::<usize>(), before.len() + on.sum::<usize>());
        let id = Text::at(&text[start..end], Span::new(name.file, start, end));
        Some((*self.entities(&id).first()?, id))
    }

    pub(super) fn variable(&self, name: &str) -> Option<VarId> {
        self.world.find_variable(name).filter(|_| !self.is_builtin())
    }

    fn entities(&self, id: &str) -> &'w [EntityRef] {
        if self.is_builtin() { &[] } else { self.world.entities_named(id) }
    }

    /// Clew's own code sees none of the author's names, so that it means the same in every world.
    fn is_builtin(&self) -> bool {
        self.world.sources.is_builtin(self.routine().span.file)
    }

    /// Whether the name means anything yet.
    pub(super) fn is_named(&self, name: &str) -> bool {
        self.is_value(name) || !self.entities(name).is_empty() || self.place(name).is_some()
    }

    /// Whether the name means something that comes before any entity's id.
    fn is_value(&self, name: &str) -> bool {
        self.local(name).is_some() || self.variable(name).is_some() || is_reserved(name)
    }

    pub(super) fn name(&mut self, name: Text<'_>, wanted: Wanted) -> Expr {
        if let Some(id) = self.local(&name) {
            self.report.mention_in(self.routine().span, SymbolKind::Local, &name, name, Role::Read);
            return Expr::Local(id);
        }
        if let Some(id) = self.variable(&name) {
            self.report.mention(SymbolKind::Variable, &name, name, Role::Read);
            return Expr::Var(id);
        }
        if let Some(&(_, builtin)) = Builtin::NAMED.iter().find(|named| *named.0 == *name) {
            self.names_target |= builtin == Builtin::Target;
            return Expr::Builtin(builtin);
        }
        Expr::Const(match name.as_str() {
            "nil" => Value::Nil,
            "true" => true.into(),
            "false" => false.into(),
            "player" => self.world.player().into(),
            _ => {
                let known = self.entity_named(name, wanted).or_else(|| self.read_count(name));
                return known.unwrap_or_else(|| self.early_use(name));
            }
        })
    }

    /// A knot, a stitch or a label of ink.
    fn place(&self, path: &str) -> Option<(Atom, &'w InkPlace)> {
        let ink = Some(&self.world.ink).filter(|ink| !ink.places.is_empty() && !self.is_builtin());
        ink?.place(path)
    }

    /// How often the place at a path has been visited.
    fn read_count(&mut self, path: Text<'_>) -> Option<Expr> {
        let (found, _) = self.place(&path)?;
        let mut start = 0;
        for end in path.match_indices('.').map(|(dot, _)| dot).chain([path.len()]) {
            let is_label =
                self.place(&path[..end]).is_some_and(|(_, it)| it.kind == PlaceKind::Label);
            let kind = if is_label { SymbolKind::Node } else { SymbolKind::Action };
            self.report.mention(kind, &path[..end], path.slice(start..end), Role::Read);
            start = end + 1;
        }
        Some(Expr::Count(found))
    }

    /// The read count that `knot.stitch` means, even if an entity has the name of the knot.
    pub(super) fn inner_read_count(&mut self, access: Syntax<'_>) -> Option<Expr> {
        if access.kind() != Kind::Member || self.world.ink.places.is_empty() {
            return None;
        }
        let path = access.written();
        let is_hidden = path.split('.').next().is_some_and(|first| self.is_value(first));
        if is_hidden { None } else { self.read_count(path) }
    }

    fn early_use(&mut self, name: Text<'_>) -> Expr {
        let local = self.builder.local(&name);
        self.undeclared.insert(local);
        self.early_uses.push(EarlyUse { local, span: name.span(), excuse: None });
        Expr::Local(local)
    }

    fn entity_named(&mut self, name: Text<'_>, wanted: Wanted) -> Option<Expr> {
        let named = self.entities(&name);
        let mut likely = named.iter().filter(|entity| wanted.kinds().contains(&entity.kind));
        let entity = match (named, likely.next(), likely.next()) {
            ([], ..) => return None,
            ([only], ..) | (_, Some(only), None) => *only,
            _ => {
                let path =
                    |it: &EntityRef| format!("`{}`", member_path(it.kind.namespace(), &it.id));
                let paths: Vec<_> = named.iter().map(path).collect();
                self.report.error("ambiguous-name", name.span(), format!("{name} is ambiguous"));
                self.report.advise(format!("write {}", paths.join(" or ")));
                return Some(Expr::NIL);
            }
        };
        self.report.mention_entity(entity, name);
        Some(Expr::Const(entity.into()))
    }

    /// The kind of entity that `items.x` or `items[x]` reaches. Something else named `items` keeps
    /// the uses that do not spell an item's id.
    pub(super) fn namespace(&self, access: Syntax<'_>) -> Option<EntityKind> {
        let [base, key] = access.parts();
        let is_bare =
            matches!((access.kind(), base.kind()), (Kind::Member | Kind::Index, Kind::Name(_)));
        let kind = namespace(&base.text()).filter(|_| is_bare)?;
        let is_id = matches!(key.kind(), Kind::Id(_) | Kind::String);
        let exists = is_id && self.world.find_entity(kind, &key.text().meaning()).is_some();
        (exists || !self.is_named(&base.text())).then_some(kind)
    }

    pub(super) fn entity_of(&mut self, kinds: &[EntityKind], id: Text<'_>) -> Expr {
        Expr::Const(self.report.entity(self.world, kinds, id, Severity::Error).into())
    }

    /// One word or string in the place of an entity.
    pub(super) fn entity_id(&mut self, syntax: Syntax<'_>, wanted: Wanted) -> Expr {
        let id = syntax.text();
        if syntax.node.token() == Some(Token::Name)
            && (self.is_value(&id) || self.entities(&id).is_empty())
        {
            return self.name(id, wanted);
        }
        self.entity_of(wanted.kinds(), id)
    }

    /// A longer term in the place of an entity.
    pub(super) fn entity_term(&mut self, syntax: Syntax<'_>, wanted: Wanted) -> Expr {
        let term = self.expression(syntax.first());
        if let Expr::Const(Value::Entity(entity)) = &term
            && entity.kind != EntityKind::Player
            && !wanted.kinds().contains(&entity.kind)
        {
            let (text, wanted) = (syntax.written(), with_article(wanted.kinds()[0]));
            let message =
                format!("{text} is {}, and this needs {wanted}", with_article(entity.kind));
            self.report.error("unknown-id", text.span(), message);
        }
        term
    }
}

impl Scope for Compiler<'_> {
    fn has_id(&self, referent: Referent, words: &str) -> bool {
        match referent {
            Referent::Entity(wanted) => {
                self.entities(words).iter().any(|entity| wanted.kinds().contains(&entity.kind))
            }
            Referent::Action => self.world.find_action(words).is_some(),
            Referent::Event => self.world.find_event(words).is_some(),
            _ => false,
        }
    }

    fn is_known(&self, name: &str) -> bool {
        self.is_named(name)
    }

    fn is_entity(&self, node: Node<'_>, text: &str) -> bool {
        let (name, source) = (&text[node.range()], &Text::typed(text));
        match node.kind() {
            Kind::Name(_) if self.local(name).is_some() => false,
            Kind::Name(_) if self.is_value(name) => Unresolved.is_entity(node, text),
            Kind::Name(_) => !self.entities(name).is_empty(),
            Kind::Group => self.is_entity(node.parts::<1>()[0], text),
            _ => self.namespace(Syntax { node, source }).is_some(),
        }
    }
}
