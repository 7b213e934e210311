//! What the player can type: named commands, and the verbs of rooms, items and NPCs.

use super::Linker;
use super::patterns::{patterns, split_signature};
use crate::load::classic;
use crate::load::code::Compiler;
use crate::load::code::Shown;
use crate::load::fields::phrase;
use crate::load::json::{Json, Text};
use crate::load::keys::{command, entity, verb};
use crate::load::report::Report;
use crate::load::syntax::Wanted;
use crate::locale::TextKind;
use crate::source::Severity;
use crate::world::{Command, Dialect, EntityKind, EntityRef, Expr, LocalId, Op, Shape};

/// The parts that every command has. It runs the routine that is being compiled.
pub fn command(compiler: &mut Compiler<'_>, body: Json<'_>, verb: Text<'_>) -> Command {
    let command = Command {
        verb: phrase(&verb),
        synonyms: compiler.report.folded_at(body, command::ALIASES),
        shape: Shape::Bare,
        routine: compiler.routine().id,
        condition: compiler.condition(body, command::IF),
        refusal: compiler.report.text_at(body, command::TEXT_FAIL).map(|text| {
            compiler.shown_prose(Shown::new(TextKind::Reply).at(command::TEXT_FAIL), text)
        }),
        environments: compiler.report.folded_at(body, command::ENVIRONMENTS),
        help: compiler.report.text_at(body, command::HELP).map(|help| help.as_str().into()),
        takes_turn: compiler.report.flag_at(body, command::FREE) != Some(true),
        span: verb.span(),
    };
    // The condition is tested before the sequence has made any local.
    compiler.settle_names();
    command
}

/// The shape of a command that no item or NPC owns, once its sequence is compiled.
pub fn ownerless_shape(report: &mut Report, body: Json<'_>, names_target: bool) -> Shape {
    if report.flag_at(body, command::TARGET).unwrap_or(names_target) {
        Shape::Target
    } else {
        Shape::Bare
    }
}

impl Linker<'_> {
    pub fn owned_commands(&mut self, owner: EntityRef, body: Json<'_>) -> Vec<Command> {
        let entries = self.report.list_at(body, entity::ACTIONS);
        let mut commands: Vec<_> =
            entries.filter_map(|json| self.owned_command(owner, json)).collect();
        if self.report.dialect == Dialect::Classic {
            classic::settle_verbs(&mut commands, self.report);
        }
        commands.shrink_to_fit();
        commands
    }

    fn owned_command(&mut self, owner: EntityRef, json: Json<'_>) -> Option<Command> {
        let has = |key: &str| json.get(key).is_some();
        // Classic actions give their verb as `action`, which otherwise names what is run.
        let is_classic = !has(verb::CALL)
            && has(verb::ACTION)
            && (self.report.dialect == Dialect::Classic
                || has(verb::SUCCESS)
                || has(verb::SEQUENCE));
        let verb = self.report.required_id(
            json,
            "action",
            if is_classic { verb::ACTION } else { verb::CALL },
        )?;
        self.report.check_keys(json, verb::KEYS);
        let named = self.report.id_at(json, verb::ACTION_ID);
        let named = if is_classic {
            named
        } else {
            named.or_else(|| self.report.id_at(json, verb::ACTION))
        };
        let with = self.report.id_at(json, verb::WITH);
        let with = with.and_then(|id| {
            self.report.entity(&self.world, Wanted::Thing.kinds(), id, Severity::Error)
        });
        let name = match with {
            Some(with) => format!("{}.{} on {}", owner.id, phrase(&verb), with.id),
            None => format!("{}.{}", owner.id, phrase(&verb)),
        };
        let routine = self.reserve(&name, json.span());
        let head = |compiler: &mut Compiler<'_>| {
            let grammar = patterns(compiler, json);
            compiler.builder.end_params(0);
            let mut command = command(compiler, json, verb);
            classic::add_conditions(compiler, json, &mut command.condition);
            if is_classic || has(verb::SUCCESS) {
                classic::succeed(compiler, owner, json, &mut command);
            }
            // Most classic actions have a `text_fail` and no way to fail.
            command.refusal.take_if(|_| command.condition.is_none());
            (command, grammar)
        };
        let ((mut command, grammar), names_target) =
            self.entry_with_head(routine, head, |compiler| {
                if let Some(sequence) = json.get(verb::SEQUENCE) {
                    compiler.sequence(sequence);
                }
                if let Some(id) = named {
                    run_named(compiler, split_signature(id).0, json);
                }
            });
        command.shape = grammar.unwrap_or_else(|| match (owner.kind, with) {
            (EntityKind::Room, _) => ownerless_shape(self.report, json, names_target),
            (_, Some(with)) => Shape::OwnerWith(with.index),
            (_, None) => Shape::Owner,
        });
        Some(command)
    }
}

/// With no `params`, the action is given the slots of the command's patterns.
fn run_named(compiler: &mut Compiler<'_>, id: Text<'_>, json: Json<'_>) {
    let Some(routine) = compiler.report.action(compiler.world, id) else { return };
    let args = match json.get(verb::PARAMS) {
        Some(list) if list.is_list() => {
            Some(list.items().map(|arg| Expr::Const(compiler.report.value(arg))).collect())
        }
        Some(text) => {
            compiler.whole_arguments(text.as_string().unwrap_or_else(|| text.as_written()))
        }
        None => {
            let slots = compiler.routine().params.min(compiler.world.routine(routine).params);
            Some((0..slots as u32).map(|slot| Expr::Local(LocalId(slot))).collect())
        }
    };
    if let Some(args) = args {
        compiler.check_arity(routine, args.len(), id.span());
        compiler.builder.emit(Op::Goto { routine, args: args.into() }, id.span());
    }
}
