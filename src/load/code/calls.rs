//! The blocks that call an action, Lua or the game.

use super::cursor::{Cursor, Token};
use super::{Compiler, Parsed, Reported};
use crate::load::json::Text;
use crate::source::Span;
use crate::world::{Callee, Expr, LuaCall, Op, RoutineId};

/// The words that an id is looked for in, when it has no quotes.
const MAX_ID_WORDS: usize = 8;

impl Compiler<'_> {
    pub(super) fn call(&mut self, cursor: &mut Cursor<'_>) -> Parsed<Op> {
        let called = self.action_and_arguments(cursor)?;
        let into = self.result(cursor)?;
        Ok(called.map_or(Op::Return(Expr::NIL), |(routine, args)| Op::Call { routine, args, into }))
    }

    pub(super) fn goto(&mut self, cursor: &mut Cursor<'_>) -> Parsed<Op> {
        let called = self.action_and_arguments(cursor)?;
        Ok(called.map_or(Op::Return(Expr::NIL), |(routine, args)| Op::Goto { routine, args }))
    }

    pub(super) fn interrupt(&mut self, cursor: &mut Cursor<'_>) -> Parsed<Op> {
        let called = if cursor.is_at_end() { None } else { self.action_and_arguments(cursor)? };
        let (then, args) = called.unzip();
        Ok(Op::Interrupt { then, args: args.unwrap_or_default() })
    }

    pub(super) fn emit(&mut self, cursor: &mut Cursor<'_>) -> Parsed<Op> {
        let name = self.id(cursor, "a name", |_| false)?.meaning().into();
        Ok(Op::Emit { name, args: self.arguments(cursor, Self::argument)?.into() })
    }

    /// An unknown action is reported, and is `None`.
    fn action_and_arguments(
        &mut self,
        cursor: &mut Cursor<'_>,
    ) -> Parsed<Option<(RoutineId, Box<[Expr]>)>> {
        let world = self.world;
        let id = self.id(cursor, "the id of an action", |id| world.find_action(id).is_some())?;
        let routine = self.report.action(world, id);
        let args = self.arguments(cursor, Self::argument)?;
        let routine = routine.inspect(|&routine| self.check_arity(routine, args.len(), id.span()));
        Ok(routine.map(|routine| (routine, args.into())))
    }

    /// An id in quotes, or else the most words that make a known id, or else one word.
    pub(super) fn id<'a>(
        &mut self,
        cursor: &mut Cursor<'a>,
        wanted: &str,
        is_known: impl Fn(&str) -> bool,
    ) -> Parsed<Text<'a>> {
        match cursor.token {
            Token::Quoted => return Ok(cursor.take()),
            Token::End | Token::Unclosed => return self.unexpected(cursor, wanted),
            _ => {}
        }
        let rest = cursor.rest();
        let spaces = rest.match_indices(char::is_whitespace).map(|(at, _)| at);
        let mut ends = spaces.chain([rest.len()]).take(MAX_ID_WORDS);
        let first = ends.next().unwrap_or(rest.len());
        let end = ends.filter(|&end| is_known(&rest[..end])).last().unwrap_or(first);
        Ok(cursor.take_bytes(end).trimmed())
    }

    pub fn check_arity(&mut self, id: RoutineId, given: usize, span: Span) {
        let callee = self.world.routine(id);
        if (callee.required..=callee.params).contains(&given) {
            return;
        }
        let params: String =
            callee.locals[..callee.params].iter().map(|name| format!(" <{name}>")).collect();
        let wanted = if callee.params == 1 {
            "1 argument".into()
        } else {
            format!("{} arguments", callee.params)
        };
        let message = format!("`{}{params}` takes {wanted}, but is given {given}", callee.name);
        self.report.error("argument-count", span, message);
    }

    /// Arguments that make up the whole of a text.
    pub fn whole_arguments(&mut self, text: Text<'_>) -> Parsed<Vec<Expr>> {
        self.parse(text, |compiler, cursor| compiler.arguments(cursor, Self::argument))
    }

    fn arguments<'a>(
        &mut self,
        cursor: &mut Cursor<'a>,
        read: fn(&mut Self, &mut Cursor<'a>) -> Parsed<Expr>,
    ) -> Parsed<Vec<Expr>> {
        let mut args = Vec::new();
        while !cursor.is_at_end() && cursor.word() != "->" {
            if cursor.word() == "," {
                self.report.error(
                    "syntax",
                    cursor.peek().span(),
                    "arguments have spaces between them, not commas",
                );
                return Err(Reported);
            }
            args.push(read(self, cursor)?);
        }
        Ok(args)
    }

    fn result(&mut self, cursor: &mut Cursor<'_>) -> Parsed<Option<Expr>> {
        cursor.eat("->").then(|| self.filled(cursor)).transpose()
    }

    pub(super) fn lua_block(&mut self, params: Text<'_>) -> Parsed<Op> {
        let names_file =
            params.starts_with('\'') && Cursor::new(params).peek().to_lowercase().ends_with(".lua");
        if self.routine().id == RoutineId::TYPED && !names_file && !params.is_empty() {
            let call =
                LuaCall { callee: Callee::Snippet(params.as_str().into()), args: Vec::new() };
            return Ok(Op::Lua { call: call.into(), into: None });
        }
        self.parse(params, |compiler, cursor| {
            let path = compiler.expect_token(cursor, Token::Quoted, "a file's name in quotes")?;
            let callee = compiler.report.callee(
                &compiler.world.sources,
                path,
                cursor.take_if(Token::Quoted),
            );
            let args = compiler.arguments(cursor, Self::lua_argument)?;
            let into = compiler.result(cursor)?;
            Ok(callee.map_or(Op::Return(Expr::NIL), |callee| Op::Lua {
                call: LuaCall { callee, args }.into(),
                into,
            }))
        })
    }

    /// Reads `lua 'FILE' 'FUNCTION'`, which names Lua without running it.
    pub fn lua_callee(&mut self, text: Text<'_>) -> Option<Callee> {
        let callee = self.parse(text, |compiler, cursor| {
            compiler.expect(cursor, "lua")?;
            let path = compiler.expect_token(cursor, Token::Quoted, "a file's name in quotes")?;
            Ok(compiler.report.callee(&compiler.world.sources, path, cursor.take_if(Token::Quoted)))
        });
        callee.ok()?
    }

    fn lua_argument(&mut self, cursor: &mut Cursor<'_>) -> Parsed<Expr> {
        let mut after = *cursor;
        let is_alone =
            after.take_if(Token::Name).is_some() && (after.follows_space() || after.is_at_end());
        if !is_alone || self.is_known(cursor.word()) {
            return self.argument(cursor);
        }
        let word = cursor.take();
        let message = format!(
            "nothing is named {word}, so Lua gets it as text: put it in quotes if that is meant"
        );
        self.report.warn("bare-word", word.span(), message);
        Ok(Expr::Const(word.as_str().into()))
    }

    /// The cursor is after `lua(`.
    pub(super) fn lua_function(&mut self, cursor: &mut Cursor<'_>) -> Parsed<Expr> {
        let path = self.expect_token(cursor, Token::Quoted, "a file's name in quotes")?;
        let mut function = None;
        if cursor.eat(",") {
            function = cursor.take_if(Token::Quoted);
            if function.is_some() && cursor.word() != ")" {
                self.expect(cursor, ",")?;
            }
        }
        let callee = self.report.callee(&self.world.sources, path, function);
        let args = self.separated(cursor, ")", Self::expression)?;
        Ok(callee.map_or(Expr::NIL, |callee| Expr::Lua(LuaCall { callee, args }.into())))
    }
}
