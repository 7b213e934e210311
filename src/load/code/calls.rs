//! The blocks that call an action or Lua.

use super::compiler::{Compiler, Syntax};
use crate::load::json::Text;
use crate::load::syntax::{Grammar, Kind, Param};
use crate::source::Span;
use crate::world::{Callee, Expr, LuaCall, Op, RoutineId};

impl Compiler<'_> {
    /// The action and the arguments that a block's params start with. An unknown action is reported.
    pub(super) fn called(&mut self, params: Syntax<'_>) -> Option<(RoutineId, Box<[Expr]>)> {
        let [id, arguments] = params.parts();
        let routine = self.report.action(self.world, id.id()?);
        let args = self.expressions(arguments);
        if arguments.node.is_whole() {
            self.check_arity(routine?, args.len(), id.text().span());
        }
        Some((routine?, args))
    }

    pub fn check_arity(&mut self, id: RoutineId, given: usize, span: Span) {
        let callee = self.world.routine(id);
        if (callee.required..=callee.params).contains(&given) {
            return;
        }
        let params: String =
            callee.locals[..callee.params].iter().map(|name| format!(" <{name}>")).collect();
        let wanted =
            format!("{} argument{}", callee.params, if callee.params == 1 { "" } else { "s" });
        let message = format!("`{}{params}` takes {wanted}, but is given {given}", callee.name);
        self.report.error("argument-count", span, message);
    }

    /// Arguments that make up the whole of a text, unless it has a syntax error.
    pub fn whole_arguments(&mut self, text: Text<'_>) -> Option<Vec<Expr>> {
        self.read(text, Grammar::Params(&[Param::Arguments]), |compiler, params| {
            Some(compiler.expressions(params.first()).into()).filter(|_| params.node.is_whole())
        })
    }

    pub(super) fn result(&mut self, syntax: Syntax<'_>) -> Option<Expr> {
        syntax.node.present().map(|_| self.filled(syntax))
    }

    /// In the debugger, `lua` may be followed by code in place of a file's name.
    pub(super) fn lua_snippet(&self, params: Text<'_>) -> Option<Op> {
        if self.routine().id != RoutineId::TYPED || params.is_empty() {
            return None;
        }
        let names_file = params.starts_with('\'') && params.to_lowercase().contains(".lua'");
        let call = LuaCall { callee: Callee::Snippet(params.as_str().into()), args: Vec::new() };
        (!names_file).then(|| Op::Lua { call: call.into(), into: None })
    }

    pub(super) fn lua_block(&mut self, params: Syntax<'_>) -> Option<Op> {
        let call = self.lua_call(params, Self::lua_argument);
        let into = self.result(params.parts::<4>()[3]);
        Some(Op::Lua { call: call?, into })
    }

    /// Reads `lua 'FILE' 'FUNCTION'`, which names Lua without running it.
    pub fn lua_callee(&mut self, text: Text<'_>) -> Option<Callee> {
        const PARAMS: &[Param] = &[Param::After("lua", &Param::LuaFile), Param::LuaFunction];
        self.read(text, Grammar::Params(PARAMS), Self::callee)
    }

    fn callee(&mut self, syntax: Syntax<'_>) -> Option<Callee> {
        let [path, function] = syntax.parts();
        self.find_callee(path.id()?, function.id())
    }

    pub(super) fn lua_call(
        &mut self,
        syntax: Syntax<'_>,
        lower: fn(&mut Self, Syntax<'_>) -> Expr,
    ) -> Option<Box<LuaCall>> {
        let (callee, [.., arguments]) = (self.callee(syntax), syntax.parts::<3>());
        let args = arguments.children().map(|arg| lower(self, arg)).collect();
        Some(LuaCall { callee: callee?, args }.into())
    }

    fn lua_argument(&mut self, syntax: Syntax<'_>) -> Expr {
        let word = syntax.text();
        if !matches!(syntax.kind(), Kind::Name(_)) || self.is_named(&word) {
            return self.expression(syntax);
        }
        let message = format!("nothing is named {word}, so Lua gets it as text");
        self.report.warn("bare-word", word.span(), message);
        self.report.advise("put it in quotes if that is meant");
        // Straight after the file, a string would name a function.
        if syntax.source[..syntax.node.range().start].split_whitespace().nth(1).is_some() {
            self.report.fix(word.span(), &format!("'{}'", &*word));
        }
        Expr::Const(word.as_str().into())
    }
}
