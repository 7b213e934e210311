//! Walks a file's syntax tree, and works out each expression as a [`Symbolic`] value.
//!
//! Order and branches are ignored: every effect in the text may happen. A local keeps its value
//! only if nothing assigns to it again.

use full_moon::LuaVersion;
use full_moon::ast::punctuated::Punctuated;
use full_moon::ast::{
    BinOp, Block, Call, Expression, Field, FunctionArgs, FunctionBody, FunctionDeclaration, Index,
    LastStmt, Parameter, Prefix, Stmt, Suffix, TableConstructor, UnOp, Var,
};
use full_moon::tokenizer::{TokenReference, TokenType};
use rustc_hash::{FxHashMap, FxHashSet};

use super::literal::literal;
use super::symbolic::{Builtin, Recorder, Symbolic};
use super::{Effect, Site, tokens};
use crate::script::raw::on_large_stack;
use crate::source::{FileId, Span};
use crate::world::{BinaryOp, Value};

pub struct Findings {
    pub sites: Vec<Site>,
    pub texts: Vec<(Span, String)>,
}

/// The text is one that Lua compiles. With none, or one that cannot be parsed, anything may happen.
pub fn find(text: Option<&str>) -> Findings {
    let parse_and_walk = || {
        let text = tokens::parsable(text?)?;
        let tree = full_moon::parse_fallible(&text, LuaVersion::lua54()).into_result().ok()?;
        let (mut first, mut second) = (Walker::default(), Walker::default());
        first.block(tree.nodes());
        second.reassigned = first.reassigned;
        second.block(tree.nodes());
        Some(Findings { sites: second.recorder.sites, texts: second.texts })
    };
    on_large_stack(parse_and_walk).ok().flatten().unwrap_or_else(|| {
        let mut recorder = Recorder::default();
        recorder.escape(&Symbolic::Globals);
        Findings { sites: recorder.sites, texts: Vec::new() }
    })
}

#[derive(Default)]
struct Walker<'a> {
    recorder: Recorder,
    texts: Vec<(Span, String)>,
    /// The locals of each name that are in scope, innermost last, with the offsets that declare them.
    locals: FxHashMap<&'a str, Vec<(usize, Symbolic)>>,
    /// The names of those locals, in order of declaration.
    declared: Vec<&'a str>,
    /// The declarations of the locals that are assigned to. One walk finds them for the next.
    reassigned: FxHashSet<usize>,
}

impl<'a> Walker<'a> {
    fn scope(&mut self, inside: impl FnOnce(&mut Self)) {
        let outer = self.declared.len();
        inside(self);
        for name in self.declared.drain(outer..) {
            self.locals.entry(name).or_default().pop();
        }
    }

    fn declare(&mut self, token: &'a TokenReference, mut value: Symbolic) {
        let (name, offset) = (identifier(token), start(token));
        // A new `_ENV` turns every global into a field of it.
        if name == "_ENV" {
            self.point_at(offset, token);
            self.recorder.escape(&Symbolic::Globals);
        }
        if self.reassigned.contains(&offset) {
            self.point_at(offset, token);
            self.recorder.escape(&std::mem::replace(&mut value, Symbolic::Unknown));
        }
        // A list can be changed through its name.
        let value = if let Symbolic::Plain(_) = value { Symbolic::Plain(None) } else { value };
        self.locals.entry(name).or_default().push((offset, value));
        self.declared.push(name);
    }

    fn local(&self, name: &TokenReference) -> Option<&(usize, Symbolic)> {
        self.locals.get(identifier(name))?.last()
    }

    fn name(&mut self, token: &TokenReference) -> Symbolic {
        self.point_at(start(token), token);
        self.local(token).map_or_else(|| Symbolic::global(identifier(token)), |it| it.1.clone())
    }

    fn assign_name(&mut self, token: &TokenReference, value: &Symbolic) {
        self.point_at(start(token), token);
        self.recorder.escape(if identifier(token) == "_ENV" { &Symbolic::Globals } else { value });
        self.reassigned.extend(self.local(token).map(|(offset, _)| *offset));
    }

    fn point_at(&mut self, start: usize, last: &TokenReference) {
        self.recorder.at = start..last.token().end_position().bytes();
    }

    fn block(&mut self, block: &'a Block) {
        self.scope(|this| this.statements(block));
    }

    fn statements(&mut self, block: &'a Block) {
        block.stmts().for_each(|statement| self.statement(statement));
        if let Some(LastStmt::Return(last)) = block.last_stmt() {
            self.pass_on(last.returns());
            last.returns().iter().take(1).for_each(|result| self.note_text(result));
        }
    }

    fn statement(&mut self, statement: &'a Stmt) {
        match statement {
            Stmt::Assignment(it) => {
                let mut values =
                    self.list(it.expressions(), Some(it.variables().len())).into_iter();
                for target in it.variables() {
                    self.assign(target, &values.next().unwrap_or(Symbolic::Unknown));
                }
            }
            Stmt::LocalAssignment(it) => {
                let mut values = self.list(it.expressions(), Some(it.names().len())).into_iter();
                for name in it.names() {
                    self.declare(name, values.next().unwrap_or(Symbolic::Unknown));
                }
            }
            Stmt::FunctionCall(it) => _ = self.chain(it.prefix(), it.suffixes(), Some(0), None),
            Stmt::FunctionDeclaration(it) => self.function_declaration(it),
            Stmt::LocalFunction(it) => {
                self.declare(it.name(), Symbolic::Plain(None));
                self.function(it.body());
            }
            Stmt::Do(it) => self.block(it.block()),
            Stmt::If(it) => {
                self.branch(it.condition(), it.block());
                let others = it.else_if().into_iter().flatten();
                others.for_each(|other| self.branch(other.condition(), other.block()));
                it.else_block().into_iter().for_each(|block| self.block(block));
            }
            Stmt::While(it) => self.branch(it.condition(), it.block()),
            Stmt::Repeat(it) => self.scope(|this| {
                this.statements(it.block());
                this.value(it.until());
            }),
            Stmt::NumericFor(it) => self.scope(|this| {
                let bounds = [it.start(), it.end()].into_iter().chain(it.step());
                bounds.for_each(|bound| _ = this.value(bound));
                this.declare(it.index_variable(), Symbolic::Number);
                this.statements(it.block());
            }),
            Stmt::GenericFor(it) => self.scope(|this| {
                this.pass_on(it.expressions());
                it.names().iter().for_each(|name| this.declare(name, Symbolic::Unknown));
                this.statements(it.block());
            }),
            Stmt::Goto(_) | Stmt::Label(_) => {}
            _ => self.recorder.escape(&Symbolic::Globals),
        }
    }

    fn branch(&mut self, condition: &'a Expression, block: &'a Block) {
        self.value(condition);
        self.block(block);
    }

    fn assign(&mut self, target: &'a Var, value: &Symbolic) {
        match target {
            Var::Name(name) => self.assign_name(name, value),
            Var::Expression(it) => _ = self.chain(it.prefix(), it.suffixes(), Some(1), Some(value)),
            _ => self.recorder.escape(&Symbolic::Globals),
        }
    }

    /// No attribute can hold a function, so only a local's name matters here.
    fn function_declaration(&mut self, declaration: &'a FunctionDeclaration) {
        let path = declaration.name();
        if let ([name], None) = (&path.names().iter().collect::<Vec<_>>()[..], path.method_name()) {
            self.assign_name(name, &Symbolic::Plain(None));
        }
        self.scope(|this| {
            if path.method_name().is_some() {
                this.locals.entry("self").or_default().push((usize::MAX, Symbolic::Unknown));
                this.declared.push("self");
            }
            this.function(declaration.body());
        });
    }

    fn function(&mut self, body: &'a FunctionBody) {
        self.scope(|this| {
            for parameter in body.parameters() {
                if let Parameter::Name(name) = parameter {
                    this.declare(name, Symbolic::Unknown);
                }
            }
            this.statements(body.block());
        });
    }

    /// The first value of each expression. `wanted` is how many values are kept in all.
    fn list(&mut self, list: &'a Punctuated<Expression>, wanted: Option<usize>) -> Vec<Symbolic> {
        let value = |(at, expression)| {
            let is_last = at + 1 == list.len();
            let results = if is_last { wanted.map(|all| all.saturating_sub(at)) } else { Some(1) };
            self.expression(expression, results)
        };
        list.iter().enumerate().map(value).collect()
    }

    fn pass_on(&mut self, list: &'a Punctuated<Expression>) {
        self.list(list, None).iter().for_each(|value| self.recorder.escape(value));
    }

    fn value(&mut self, expression: &'a Expression) -> Symbolic {
        self.expression(expression, Some(1))
    }

    fn expression(&mut self, expression: &'a Expression, results: Option<usize>) -> Symbolic {
        match expression {
            Expression::BinaryOperator { lhs, binop, rhs } => {
                let (left, right) = (self.value(lhs), self.value(rhs));
                self.binary(left, binop, right)
            }
            Expression::UnaryOperator { unop, expression } => {
                match (unop, self.value(expression)) {
                    (UnOp::Minus(_), Symbolic::Constant(Value::Int(number))) => {
                        Symbolic::Constant(Value::Int(number.wrapping_neg()))
                    }
                    (UnOp::Minus(_), Symbolic::Constant(Value::Float(number))) => {
                        Symbolic::Constant(Value::Float(-number))
                    }
                    _ => Symbolic::Number,
                }
            }
            Expression::Parentheses { expression, .. } => self.value(expression),
            Expression::Function(function) => {
                self.function(function.body());
                Symbolic::Plain(None)
            }
            Expression::FunctionCall(it) => self.chain(it.prefix(), it.suffixes(), results, None),
            Expression::Var(Var::Expression(it)) => {
                self.chain(it.prefix(), it.suffixes(), results, None)
            }
            Expression::Var(Var::Name(name)) => self.name(name),
            Expression::TableConstructor(table) => self.table(table),
            Expression::Number(token) | Expression::String(token) | Expression::Symbol(token) => {
                literal(token)
            }
            _ => {
                self.recorder.escape(&Symbolic::Globals);
                Symbolic::Unknown
            }
        }
    }

    fn binary(&mut self, left: Symbolic, operator: &BinOp, right: Symbolic) -> Symbolic {
        use BinaryOp::{Equal, Greater, GreaterOrEqual, Less, LessOrEqual, NotEqual};
        self.point_at(start(operator.token()), operator.token());
        let (op, mirrored) = match operator {
            BinOp::TwoEqual(_) => (Equal, Equal),
            BinOp::TildeEqual(_) => (NotEqual, NotEqual),
            BinOp::LessThan(_) => (Less, Greater),
            BinOp::LessThanEqual(_) => (LessOrEqual, GreaterOrEqual),
            BinOp::GreaterThan(_) => (Greater, Less),
            BinOp::GreaterThanEqual(_) => (GreaterOrEqual, LessOrEqual),
            _ => {
                self.recorder.escape(&left);
                self.recorder.escape(&right);
                return match (left, operator, right) {
                    (
                        Symbolic::Constant(Value::Str(left)),
                        BinOp::TwoDots(_),
                        Symbolic::Constant(Value::Str(right)),
                    ) if left.len() + right.len() <= LONGEST_JOINED => {
                        Symbolic::Constant(format!("{left}{right}").into())
                    }
                    (_, BinOp::TwoDots(_) | BinOp::And(_) | BinOp::Or(_), _) => Symbolic::Unknown,
                    _ => Symbolic::Number,
                };
            }
        };
        self.recorder.add(match (left, right) {
            (_, Symbolic::Constant(constant)) => Effect::Compare(op, Some(constant)),
            (Symbolic::Constant(constant), _) => Effect::Compare(mirrored, Some(constant)),
            _ => Effect::Compare(op, None),
        });
        Symbolic::Number
    }

    fn table(&mut self, table: &'a TableConstructor) -> Symbolic {
        let mut constants = Some(Vec::new());
        for (at, field) in table.fields().iter().enumerate() {
            let is_last = at + 1 == table.fields().len();
            let (key, value) = match field {
                Field::NoKey(value) => {
                    (Symbolic::Number, self.expression(value, (!is_last).then_some(1)))
                }
                Field::NameKey { key, value, .. } => (text(key), self.value(value)),
                Field::ExpressionKey { key, value, .. } => (self.value(key), self.value(value)),
                _ => (Symbolic::Unknown, Symbolic::Globals),
            };
            self.recorder.write(&Symbolic::Plain(None), &key, &value);
            match (&mut constants, field, value) {
                (Some(list), Field::NoKey(_), Symbolic::Constant(item)) => list.push(item),
                _ => constants = None,
            }
        }
        Symbolic::Plain(constants.map(Into::into))
    }

    /// Works out something like `a.b[c]:d(e)`, or else stores a value at its last index.
    fn chain(
        &mut self,
        prefix: &'a Prefix,
        suffixes: impl Iterator<Item = &'a Suffix>,
        results: Option<usize>,
        stored: Option<&Symbolic>,
    ) -> Symbolic {
        let (mut value, first) = match prefix {
            Prefix::Name(name) => (self.name(name), start(name)),
            Prefix::Expression(inner)
                if let Expression::Parentheses { contained, .. } = &**inner =>
            {
                (self.value(inner), start(contained.tokens().0))
            }
            _ => (Symbolic::Globals, self.recorder.at.start),
        };
        let mut suffixes = suffixes.peekable();
        while let Some(suffix) = suffixes.next() {
            let is_last = suffixes.peek().is_none();
            value = match suffix {
                Suffix::Index(index) => {
                    let key = self.key(index, first);
                    if let Some(stored) = stored.filter(|_| is_last) {
                        self.recorder.write(&value, &key, stored);
                        break;
                    }
                    self.recorder.read(&value, &key)
                }
                Suffix::Call(call) => {
                    self.call(value, call, first, if is_last { results } else { Some(1) })
                }
                _ => Symbolic::Globals,
            };
        }
        value
    }

    fn key(&mut self, index: &'a Index, first: usize) -> Symbolic {
        let (key, last) = match index {
            Index::Dot { name, .. } => (text(name), name),
            Index::Brackets { brackets, expression } => {
                (self.value(expression), brackets.tokens().1)
            }
            _ => return Symbolic::Unknown,
        };
        self.point_at(first, last);
        key
    }

    fn call(
        &mut self,
        base: Symbolic,
        call: &'a Call,
        first: usize,
        results: Option<usize>,
    ) -> Symbolic {
        let (method, args) = match call {
            Call::AnonymousCall(args) => (None, &**args),
            Call::MethodCall(call) => (Some(call.name()), call.args()),
            _ => return Symbolic::Globals,
        };
        if matches!(base, Symbolic::Builtin(Builtin::Say | Builtin::Choose)) {
            self.note_texts(args, base == Symbolic::Builtin(Builtin::Choose));
        }
        let (mut args, last) = match args {
            FunctionArgs::Parentheses { parentheses, arguments } => {
                (self.list(arguments, None), parentheses.tokens().1)
            }
            FunctionArgs::String(token) => (vec![literal(token)], token),
            FunctionArgs::TableConstructor(it) => (vec![self.table(it)], it.braces().tokens().1),
            _ => return Symbolic::Globals,
        };
        self.point_at(first, last);
        let callee = match (method, &base) {
            (None, _) => base,
            // No attribute can hold a function, so this reads none that matters.
            (Some(_), Symbolic::Unknown | Symbolic::Entity(_)) => Symbolic::Unknown,
            (Some(name), _) => {
                args.insert(0, base.clone());
                self.recorder.read(&base, &text(name))
            }
        };
        self.recorder.call(&callee, &args, results)
    }

    /// `story.say` joins its arguments, so only a single one is whole.
    fn note_texts(&mut self, args: &FunctionArgs, is_choice: bool) {
        match args {
            FunctionArgs::String(token) => self.note_literal(token),
            FunctionArgs::TableConstructor(list) if is_choice => self.note_list(list),
            FunctionArgs::Parentheses { arguments, .. } if is_choice || arguments.len() == 1 => {
                for argument in arguments {
                    match argument {
                        Expression::TableConstructor(list) if is_choice => self.note_list(list),
                        _ => self.note_text(argument),
                    }
                }
            }
            _ => {}
        }
    }

    fn note_list(&mut self, list: &TableConstructor) {
        for field in list.fields() {
            if let Field::NoKey(item) = field {
                self.note_text(item);
            }
        }
    }

    fn note_text(&mut self, expression: &Expression) {
        match expression {
            Expression::String(token) => self.note_literal(token),
            Expression::Parentheses { expression, .. } => self.note_text(expression),
            Expression::BinaryOperator { lhs, binop: BinOp::And(_) | BinOp::Or(_), rhs } => {
                self.note_text(lhs);
                self.note_text(rhs);
            }
            _ => {}
        }
    }

    fn note_literal(&mut self, token: &TokenReference) {
        if let Symbolic::Constant(text) = literal(token) {
            let end = token.token().end_position().bytes();
            self.texts.push((Span::new(FileId::default(), start(token), end), text.to_string()));
        }
    }
}

/// Joining a local to itself on each line would double it each time.
const LONGEST_JOINED: usize = 1000;

fn start(token: &TokenReference) -> usize {
    token.token().start_position().bytes()
}

fn identifier(token: &TokenReference) -> &str {
    match token.token_type() {
        TokenType::Identifier { identifier } => identifier,
        _ => "",
    }
}

fn text(name: &TokenReference) -> Symbolic {
    Symbolic::Constant(identifier(name).into())
}
