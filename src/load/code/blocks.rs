//! What each block compiles to.

use super::Block;
use super::compiler::{Compiler, Syntax};
use super::flow::Open;
use crate::load::code::Shown;
use crate::load::json::Text;
use crate::load::keys::{block, say, wait};
use crate::load::syntax::{BLOCKS, BlockKind, Grammar};
use crate::locale::TextKind;
use crate::world::{Ending, Expr, Op, Prompt, PromptKind, Speech};

impl Compiler<'_> {
    /// `open` has the blocks of this sequence that await their closers.
    pub(super) fn block(&mut self, block: &Block<'_>, open: &mut Vec<Open>) {
        let kind = BlockKind::find(&block.name);
        if let Some(object) = block.object {
            let keys = match kind {
                Some(BlockKind::Say) => say::KEYS,
                Some(kind) if kind.info().has_options() => wait::KEYS,
                _ => block::KEYS,
            };
            self.report.check_keys(object, keys);
        }
        let Some(kind) = kind else {
            let message = format!("there is no block {}", block.name);
            self.report.error("unknown-block", block.name.span(), message);
            self.report.suggest(block.name, BLOCKS.iter().map(|info| info.name));
            return;
        };
        let op = match kind {
            BlockKind::Say => self.varied_say(block),
            BlockKind::Lua => self.lua_snippet(block.params),
            _ => None,
        };
        let params = self.permitted_params(kind, block);
        let lower =
            |compiler: &mut Self, params: Syntax<'_>| compiler.lower(kind, block, params, open);
        if let Some(op) = op.or_else(|| self.read(params, Grammar::Block(kind), lower)) {
            self.builder.stop(op, block.span);
        }
    }

    /// Gives a block's one operation, unless it has added its code itself.
    fn lower(
        &mut self,
        kind: BlockKind,
        block: &Block<'_>,
        params: Syntax<'_>,
        open: &mut Vec<Open>,
    ) -> Option<Op> {
        use BlockKind::*;
        let [first, second] = params.parts();
        Some(match kind {
            Say => {
                let text = self.shown_speech(Shown::of_block(TextKind::Line, block), first);
                Op::Say(Speech::One(text), block.voice())
            }
            Set => self.set(params),
            Let => self.let_local(params),
            Stat => self.stat(params),
            GenerateRand => self.roll(params),
            Call => {
                let (called, [.., into]) = (self.called(params), params.parts::<3>());
                let into = self.result(into);
                called.map(|(routine, args)| Op::Call { routine, args, into })?
            }
            Goto => self.called(params).map(|(routine, args)| Op::Goto { routine, args })?,
            Interrupt => {
                let (then, args) = self.called(params).unzip();
                Op::Interrupt { then, args: args.unwrap_or_default() }
            }
            Start => self.called(params).map(|(routine, args)| Op::Start { routine, args })?,
            Stop => Op::Stop(self.report.action(self.world, first.id()?)?),
            Return => Op::Return(self.expression(first)),
            Give => {
                let place = Expr::Const(self.world.player().into());
                Op::Move { thing: self.expression(first), place }
            }
            Remove => Op::Move { thing: self.expression(first), place: Expr::NIL },
            Move => Op::Move { thing: self.expression(first), place: self.expression(second) },
            Teleport => Op::Teleport(self.expression(first)),
            Lua => self.lua_block(params)?,
            Emit => Op::Emit { name: first.id()?.meaning().into(), args: self.expressions(second) },
            PromptString => self.prompt(PromptKind::String, block, params),
            PromptInteger => self.prompt(PromptKind::Integer, block, params),
            PromptFloat => self.prompt(PromptKind::Float, block, params),
            PromptCommand => self.prompt(PromptKind::Command, block, params),
            WinGame => Op::End(Ending::Won),
            LoseGame => Op::End(Ending::Lost),
            End => Op::End(Ending::Ended),
            EventInput | PlayerChoice | Pick => {
                self.wait_block(kind, block);
                return None;
            }
            If | ElseIf | Else | EndIf | While | EndWhile | For | EndFor | Break | Assert => {
                self.control(kind, block, params, open);
                return None;
            }
        })
    }

    /// Reports and drops the params of a block that takes none.
    fn permitted_params<'a>(&mut self, kind: BlockKind, block: &Block<'a>) -> Text<'a> {
        if block.params.is_empty() || !kind.info().params.is_empty() {
            return block.params;
        }
        self.report.error("syntax", block.params.span(), format!("{} takes no params", block.name));
        let next = block.params.split_word().0;
        if let Some(meant) = BlockKind::find(&format!("{}{}", &*block.name, &*next)) {
            self.report.advise(format!("did you mean `{}`?", meant.name()));
            if let Some(both) = block.name.through(next) {
                self.report.fix(both, meant.name());
            }
        }
        block.params.before(0)
    }

    fn prompt(&mut self, kind: PromptKind, block: &Block<'_>, params: Syntax<'_>) -> Op {
        let (name, [into, min, max, text]) = (self.wait_name(block), params.parts());
        let (into, min, max) = (self.filled(into), self.expression(min), self.expression(max));
        let text = self.shown_speech(Shown::of_block(TextKind::Prompt, block), text);
        Op::Prompt(Box::new(Prompt { name, kind, into, min, max, text }))
    }
}
