//! Lowers expressions.

use std::ops::RangeInclusive;

use super::compiler::{Compiler, Syntax};
use crate::load::Role;
use crate::load::json::Text;
use crate::load::syntax::{Grammar, Kind, Referent};
use crate::world::{BinaryOp, Clause, Condition, Expr, Function, StandardFunction, Value};

impl Compiler<'_> {
    /// A wrong expression is reported, and stands as nil.
    pub fn whole_expression(&mut self, text: Text<'_>) -> Expr {
        self.read(text, Grammar::Expression, Self::expression)
    }

    /// Adds the parts of a test between its outermost `and`s.
    pub fn add_clauses(&mut self, condition: &mut Condition, text: Text<'_>) {
        self.read(text, Grammar::Expression, |compiler, test| compiler.clauses(condition, test));
    }

    fn clauses(&mut self, condition: &mut Condition, test: Syntax<'_>) {
        if test.kind() == Kind::Binary(BinaryOp::And) {
            return test.children().for_each(|part| self.clauses(condition, part));
        }
        let (expr, text) = (self.expression(test), test.written());
        condition.clauses.push(Clause { expr, text: text.as_str().into(), span: text.span() });
    }

    pub(super) fn expression(&mut self, syntax: Syntax<'_>) -> Expr {
        match syntax.kind() {
            Kind::Number => Expr::Const(self.report.number(syntax.text())),
            Kind::String => Expr::Const(syntax.text().meaning().as_ref().into()),
            Kind::Prose => literal(&syntax.text()),
            Kind::Name(wanted) => self.name(syntax.text(), wanted),
            Kind::Id(Referent::Entity(wanted)) => self.entity_id(syntax, wanted),
            Kind::Entity(wanted) => self.entity_term(syntax, wanted),
            Kind::Template | Kind::Unclosed => self.template(syntax),
            Kind::Member | Kind::Attribute | Kind::Index => self.access(syntax),
            Kind::Group => self.expression(syntax.first()),
            Kind::Not => Expr::Not(self.expression(syntax.first()).into()),
            Kind::Negate => Expr::Negate(self.expression(syntax.first()).into()),
            Kind::Binary(op) => Expr::Binary(op, self.operands(syntax).into()),
            Kind::Choose => Expr::Choose(self.operands(syntax).into()),
            Kind::List => Expr::List(self.expressions(syntax)),
            Kind::Map => self.map(syntax),
            Kind::Call => self.function(syntax),
            Kind::Lua => self.lua_call(syntax, Self::expression).map_or(Expr::NIL, Expr::Lua),
            Kind::Missing | Kind::Absent => Expr::NIL,
            // These are parts of blocks, and never stand for a value.
            Kind::Punctuation | Kind::Id(_) | Kind::Params | Kind::Arguments => Expr::NIL,
            Kind::Change(_) | Kind::Wildcard => Expr::NIL,
        }
    }

    fn operands<const N: usize>(&mut self, syntax: Syntax<'_>) -> [Expr; N] {
        syntax.parts().map(|part| self.expression(part))
    }

    pub(super) fn expressions(&mut self, parent: Syntax<'_>) -> Box<[Expr]> {
        let mut lowered = Vec::with_capacity(parent.children().count());
        lowered.extend(parent.children().map(|child| self.expression(child)));
        lowered.into()
    }

    /// An attribute, an element, or an entity in a namespace such as `items`.
    fn access(&mut self, syntax: Syntax<'_>) -> Expr {
        if let Some(count) = self.inner_read_count(syntax) {
            return count;
        }
        let [base, key] = syntax.parts();
        let is_named = syntax.kind() != Kind::Index || key.kind() == Kind::String;
        let namespace = self.namespace(syntax);
        let base = if namespace.is_none() { self.expression(base) } else { Expr::NIL };
        match (namespace, key.id()) {
            (_, None) if is_named => Expr::NIL,
            (Some(kind), Some(id)) if is_named => self.entity_of(&[kind], id),
            (Some(kind), _) => Expr::Lookup(kind, self.expression(key).into()),
            (None, Some(name)) if is_named => {
                let owner = if let Expr::Const(value) = &base { value.as_entity() } else { None };
                self.report.mention_attribute(owner, name, Role::Read);
                Expr::Attr(base.into(), name.meaning().as_ref().into())
            }
            (None, _) => Expr::Index(Box::new([base, self.expression(key)])),
        }
    }

    fn map(&mut self, syntax: Syntax<'_>) -> Expr {
        let (mut parts, mut entries) = (syntax.children(), Vec::new());
        while let Some((key, value)) = parts.next().and_then(Syntax::id).zip(parts.next()) {
            self.report.mention_attribute(None, key, Role::Define);
            entries.push((key.meaning().into(), self.expression(value)));
        }
        Expr::Map(entries.into())
    }

    fn function(&mut self, syntax: Syntax<'_>) -> Expr {
        let name = syntax.first().text();
        let args: Box<_> = syntax.children().skip(1).map(|arg| self.expression(arg)).collect();
        if !syntax.node.is_whole() {
            return Expr::NIL;
        }
        if let Some(&(_, function)) = Function::NAMED.iter().find(|named| *named.0 == *name) {
            self.check_function_arity(name, function.arity(), args.len());
            if let (Function::Running, [Expr::Const(Value::Str(_))]) = (function, &*args) {
                self.report.action(self.world, syntax.parts::<2>()[1].text());
            }
            return Expr::Function(function, args);
        }
        let (of_library, has_library) =
            (StandardFunction::named(&name), self.world.standard.is_some());
        if let Some(function) = of_library.filter(|_| has_library) {
            self.check_function_arity(name, function.arity(), args.len());
            return Expr::Standard(function, args);
        }
        self.report.error("unknown-name", name.span(), format!("there is no function {name}"));
        if of_library.is_some() {
            self.report.advise(r#"it is in the standard library, so add `"uses": ["standard"]`"#);
        } else {
            let library = StandardFunction::ALL.iter().filter(|_| has_library).map(|it| it.name());
            let names = Function::NAMED.iter().map(|named| named.0).chain(["lua"]).chain(library);
            self.report.suggest(name, names);
        }
        Expr::NIL
    }

    fn check_function_arity(&mut self, name: Text<'_>, arity: RangeInclusive<usize>, given: usize) {
        let counted = |count| match count {
            0 => "no arguments".into(),
            1 => "one argument".into(),
            _ => format!("{count} arguments"),
        };
        let wanted = match (*arity.start(), *arity.end()) {
            _ if arity.contains(&given) => return,
            (least, usize::MAX) => format!("at least {}", counted(least)),
            (1, 2) => "one or two arguments".into(),
            (least, most) if least == most => counted(most),
            (least, most) => format!("from {least} to {most} arguments"),
        };
        self.report.error("argument-count", name.span(), format!("{name} takes {wanted}"));
    }
}

/// The text between a template's expressions.
fn literal(text: &str) -> Expr {
    if text.bytes().any(|byte| matches!(byte, b'{' | b'}')) {
        return Expr::Const(text.replace("{{", "{").replace("}}", "}").into());
    }
    Expr::Const(text.into())
}
