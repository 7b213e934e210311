//! Looks into running calls without changing the story.

use std::sync::Arc;

use super::error::RunResult;
use super::eval::Eval;
use super::lua::Bridge;
use super::meter::Meter;
use super::scope::Scope;
use super::state::{BlockFrame, Context, Frame};
use super::{Key, Machine, Place, Reading, Refusal, RefusalCode};
use crate::script::Stack;
use crate::source::Span;
use crate::world::{Callee, EntityKind, Expr, Value};

/// One call of the stack that blocks and Lua share.
#[derive(Clone, Debug)]
pub struct FrameView {
    pub name: String,
    pub span: Span,
    pub contents: FrameContents,
}

#[derive(Clone, Debug)]
pub enum FrameContents {
    /// Locals, with `self` and `target` where they are set. `do set NAME VALUE` edits one in the selected frame.
    Block(Vec<(String, Value)>),
    /// The call's whole stack, and this frame's position in it. `do lua NAME = VALUE` edits a local.
    Lua(Arc<Stack>, usize),
}

/// A value, and what Lua printed while it was worked out.
#[derive(Clone, Debug)]
pub struct Look {
    pub value: Value,
    pub printed: Vec<Arc<str>>,
}

impl BlockFrame {
    fn describe(&self) -> FrameView {
        let named =
            self.routine.locals.iter().zip(&self.locals).filter(|(name, _)| !name.starts_with('#'));
        let mut locals: Vec<_> =
            named.map(|(name, value)| (name.to_string(), value.clone())).collect();
        let Context { this, target, .. } = self.context;
        locals.extend((this.kind != EntityKind::Player).then(|| ("self".into(), this.into())));
        locals.extend(target.map(|target| ("target".into(), target.into())));
        let span = self.instr().map_or(self.routine.span, |instr| instr.span);
        FrameView {
            name: self.routine.name.to_string(),
            span,
            contents: FrameContents::Block(locals),
        }
    }
}

impl Machine {
    /// Innermost first.
    pub fn stack(&mut self) -> Vec<FrameView> {
        let mut calls = self.lua.live.iter_mut().rev();
        let mut stack = Vec::new();
        for frame in self.state.frames.iter().rev() {
            match frame {
                Frame::Block(frame) if frame.is_shown() => stack.push(frame.describe()),
                Frame::Lua => {
                    let lua =
                        Arc::new(calls.next().map(|live| live.call.inspect()).unwrap_or_default());
                    stack.extend(lua.frames.iter().enumerate().map(|(level, frame)| FrameView {
                        name: frame.name.clone(),
                        span: self.world.sources.line_span(frame.file, frame.line),
                        contents: FrameContents::Lua(lua.clone(), level),
                    }));
                }
                Frame::Block(_) | Frame::Task(_) => {}
            }
        }
        stack
    }

    /// How deep the story is, for stepping over and out: the machine's frames, then the Lua
    /// frames within the innermost. A call that has not started yet is not counted.
    pub fn depth(&mut self) -> (usize, usize) {
        let frames =
            self.state.frames.iter().filter(|frame| !matches!(frame, Frame::Task(_))).count();
        match (self.state.frames.last(), self.lua.live.last_mut()) {
            (Some(Frame::Lua), Some(live)) => (frames, live.call.depth()),
            _ => (frames, 0),
        }
    }

    /// Whether a block that was typed into the debugger is still running.
    pub fn is_running_typed(&self) -> bool {
        self.state.blocks().any(|frame| !frame.is_shown())
    }

    /// The value of an expression of the world's language, in a frame.
    pub fn evaluate(&mut self, text: &str, selected: usize) -> Result<Look, Refusal> {
        let scope = self.scope(selected)?;
        let expr = self.compile(text, &scope)?;
        self.look(&scope, |eval| eval.value(&expr))
    }

    /// The values that an expression with no locals reads, to explain its own.
    pub fn readings(&self, text: &str) -> Vec<Reading> {
        let mut readings = Vec::new();
        if let Ok(expr) = crate::load::expression(&self.world, &[], text) {
            self.reader()
                .eval()
                .with_meter(&self.reader().spare_meter())
                .gather(&expr, &mut readings);
        }
        readings
    }

    /// The value of a compiled expression that has no locals.
    pub fn value_of(&self, expr: &Expr) -> Result<Value, Refusal> {
        let meter = self.reader().spare_meter();
        let context = self.reader().eval().context;
        self.reader()
            .eval_for(context)
            .with_meter(&meter)
            .value(expr)
            .map_err(|error| RefusalCode::BadCode.because(error.message))
    }

    /// The stored thing that an expression names or is a part of.
    pub fn key_of(&mut self, text: &str, selected: usize) -> Result<Option<Key>, Refusal> {
        let scope = self.scope(selected)?;
        let expr = self.compile(text, &scope)?;
        Ok(self
            .reader()
            .eval_for(scope.context)
            .with_locals(&scope.locals, &scope.names)
            .with_meter(&self.reader().spare_meter())
            .key_of(&expr))
    }

    /// Runs Lua in a frame. It cannot change the story, but it may change that frame's own values.
    pub fn evaluate_lua(&mut self, code: &str, selected: usize) -> Result<Look, Refusal> {
        let scope = self.scope(selected)?;
        let Some(frame) = scope.lua else {
            return self.look(&scope, |eval| eval.lua(&Callee::Snippet(code.into()), Vec::new()));
        };
        let mut live = self.lua.live.remove(frame.call);
        let look = self.look(&scope, |eval| {
            live.call
                .evaluate(&mut Bridge::looking(eval), frame.level, code)
                .or_else(super::error::raise)
        });
        self.lua.live.insert(frame.call, live);
        look
    }

    pub fn is_lua_frame(&mut self, selected: usize) -> bool {
        match (selected, self.place()) {
            (0, Some(place)) => matches!(place, Place::Line(_)),
            _ => self.scope(selected).is_ok_and(|scope| scope.lua.is_some()),
        }
    }

    fn scope(&mut self, selected: usize) -> Result<Scope, Refusal> {
        Scope::of(&self.world, &self.state, &mut self.lua, selected)
    }

    fn compile(&self, text: &str, scope: &Scope) -> Result<Expr, Refusal> {
        crate::load::expression(&self.world, &scope.names, text)
            .map_err(|why| RefusalCode::BadCode.because(why))
    }

    fn look(
        &self,
        scope: &Scope,
        work: impl FnOnce(Eval<'_>) -> RunResult<Value>,
    ) -> Result<Look, Refusal> {
        let meter: Meter = self.reader().spare_meter();
        let value = work(
            self.reader()
                .eval_for(scope.context)
                .with_locals(&scope.locals, &scope.names)
                .with_meter(&meter),
        );
        let value = value.map_err(|error| RefusalCode::BadCode.because(error.message))?;
        Ok(Look { value, printed: meter.printed.into_inner() })
    }
}
