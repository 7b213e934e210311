//! What code that is typed into the debugger can see.

use std::sync::Arc;

use super::lua::{LuaCalls, LuaFrame};
use super::state::{Context, Frame, StoryState};
use super::{Refusal, RefusalCode};
use crate::world::{Value, World};

pub(super) struct Scope {
    pub names: Vec<Arc<str>>,
    pub locals: Vec<Value>,
    pub context: Context,
    /// Its position among the machine's frames, for a block frame.
    pub block: Option<usize>,
    pub lua: Option<LuaFrame>,
}

impl Scope {
    /// `selected` counts as the stack that is shown does. With no calls, frame 0 is the story at large.
    pub fn of(
        world: &World,
        state: &StoryState,
        lua: &mut LuaCalls,
        selected: usize,
    ) -> Result<Scope, Refusal> {
        let (mut level, mut call) = (selected, lua.live.len());
        for (index, frame) in state.frames.iter().enumerate().rev() {
            match frame {
                Frame::Block(frame) if frame.is_shown() && level == 0 => {
                    let (names, locals) = (frame.routine.locals.clone(), frame.locals.clone());
                    return Ok(Scope {
                        names,
                        locals,
                        context: frame.context,
                        block: Some(index),
                        lua: None,
                    });
                }
                Frame::Block(frame) if frame.is_shown() => level -= 1,
                Frame::Lua => {
                    call -= 1;
                    let live = &mut lua.live[call];
                    if let Some(beyond) = level.checked_sub(live.call.depth()) {
                        level = beyond;
                        continue;
                    }
                    let values = live.call.visible_values(level).into_iter();
                    let (names, locals) =
                        values.map(|(name, value)| (Arc::from(name), value)).unzip();
                    let lua = Some(LuaFrame { call, level });
                    return Ok(Scope { names, locals, context: live.context, block: None, lua });
                }
                Frame::Block(_) | Frame::Task(_) => {}
            }
        }
        if selected > 0 {
            return RefusalCode::BadCommand.refuse(format!("There is no frame {selected}."));
        }
        Ok(Scope {
            names: Vec::new(),
            locals: Vec::new(),
            context: Context::of(world.player()),
            block: None,
            lua: None,
        })
    }
}
