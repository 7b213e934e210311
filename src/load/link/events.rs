//! Declared events, and the handlers of global ones.

use super::Linker;
use super::patterns::declare_param;
use crate::load::code::{Compiler, reads};
use crate::load::json::{Json, Text};
use crate::load::keys::{event, handler};
use crate::load::{Role, SymbolKind};
use crate::source::{Severity, fold};
use crate::world::{
    Event, EventId, Expr, Handler, LocalId, Op, Param, ParamKind, RoutineId, Value, is_plain_name,
};

/// A handler whose parameters are known.
pub struct Declared<'a> {
    event: EventId,
    /// Its position among the event's handlers.
    position: usize,
    action: Option<(RoutineId, Text<'a>)>,
    body: Json<'a>,
}

impl Linker<'_> {
    pub fn declare_events(&mut self, events: &[Json<'_>]) {
        for &body in events {
            let id = match body.as_string() {
                Some(_) => self.report.id(body),
                None => self.report.required_id(body, "event", event::ID),
            };
            let Some(id) = id else { continue };
            self.report.check_keys(body, event::KEYS);
            if let Some(first) = self.world.find_event(&id) {
                self.report.duplicate(Severity::Error, "event", id, self.world.event(first).span);
                continue;
            }
            let params = self
                .params(body)
                .map(|params| params.into_iter().map(|(_, param)| param).collect::<Vec<_>>());
            let examples = self
                .report
                .list_at(body, event::EXAMPLES)
                .map(|json| self.example(json, params.as_deref()))
                .collect();
            self.add_event(id, params, examples);
        }
    }

    fn add_event(
        &mut self,
        id: Text<'_>,
        params: Option<Vec<Param>>,
        examples: Vec<Vec<Value>>,
    ) -> EventId {
        let event = EventId(self.world.events.len() as u32);
        self.report.mention(SymbolKind::Event, &id, id, Role::Define);
        self.world.names_mut().events.insert(fold(&id).into(), event);
        self.world.events.push(Event {
            name: id.as_str().into(),
            params,
            examples,
            handlers: Vec::new(),
            span: id.span(),
        });
        event
    }

    fn example(&mut self, json: Json<'_>, params: Option<&[Param]>) -> Vec<Value> {
        let args: Vec<_> = json.items().chain((!json.is_list()).then_some(json)).collect();
        if let Some(params) = params.filter(|params| params.len() != args.len()) {
            let message = format!(
                "an example has one value for each parameter, so this needs {}",
                params.len()
            );
            self.report.error("argument-count", json.span(), message);
        }
        let kinds = params.into_iter().flatten().map(|param| param.kind);
        for (arg, _) in args.iter().zip(kinds).filter(|(_, kind)| *kind == Some(ParamKind::Entity))
        {
            if let Some(id) = arg.as_string().filter(|id| fold(id) != "player") {
                use crate::world::EntityKind::{Item, Npc, Room};
                self.report.entity(&self.world, &[Npc, Item, Room], id, Severity::Warning);
            }
        }
        args.into_iter().map(|arg| self.report.value(arg)).collect()
    }

    /// Each of `params`, with where its name is written.
    fn params<'a>(&mut self, body: Json<'a>) -> Option<Vec<(Text<'a>, Param)>> {
        let list = body.get(event::PARAMS)?;
        let texts: Vec<_> =
            self.report.list(list).filter_map(|json| self.report.id(json)).collect();
        Some(texts.into_iter().map(|text| self.param(text)).collect())
    }

    fn param<'a>(&mut self, text: Text<'a>) -> (Text<'a>, Param) {
        let (name, kind) =
            text.split_around(':').map_or((text, None), |(name, kind)| (name, Some(kind)));
        if !is_plain_name(&name) {
            let message = format!("{name} cannot name a parameter");
            self.report.error("bad-name", name.span(), message);
            self.report.advise("write `name` or `name:type`");
        }
        let kind = kind.and_then(|kind| {
            let found = ParamKind::ALL.into_iter().find(|known| known.name() == fold(&kind));
            if found.is_none() {
                let message = format!(
                    "a parameter is `string`, `int`, `float`, `bool` or `entity`, not {kind}"
                );
                self.report.error("unknown-type", kind.span(), message);
            }
            found
        });
        (name, Param { name: name.as_str().into(), kind })
    }

    pub fn declare_handlers<'a>(&mut self, entries: &[Json<'a>]) -> Vec<Declared<'a>> {
        entries.iter().filter_map(|&body| self.declare_handler(body)).collect()
    }

    fn declare_handler<'a>(&mut self, body: Json<'a>) -> Option<Declared<'a>> {
        let id = self.report.required_id(body, "global event", handler::ID)?;
        self.report.check_keys(body, handler::KEYS);
        let event = match self.world.find_event(&id) {
            Some(event) => {
                self.report.mention(
                    SymbolKind::Event,
                    &self.world.event(event).name,
                    id,
                    Role::Read,
                );
                event
            }
            None => self.add_event(id, None, Vec::new()),
        };
        if body.get(handler::SEQUENCE).is_none() && body.get(handler::ACTION).is_none() {
            self.report.error(
                "missing-key",
                body.opening(),
                "this global event needs `action` or `sequence`",
            );
        }
        let action = self.report.id_at(body, handler::ACTION);
        let action = action.and_then(|id| Some((self.report.action(&self.world, id)?, id)));
        let own = self.params(body);
        let declared = self.world.event(event).params.clone();
        let routine = self.reserve(&format!("on {}", &*id), body.span());
        let params = self.compile(routine, |compiler| {
            let params = match own {
                Some(own) => own
                    .into_iter()
                    .map(|(name, param)| (declare_param(compiler, name), param).1)
                    .collect(),
                None => inherit_params(compiler, declared, action.map(|(action, _)| action), id),
            };
            compiler.builder.end_params(0);
            params
        });
        if let Some((action, _)) = action {
            self.lend_params(action, &params);
        }
        let handlers = &mut self.world.events[event.0 as usize].handlers;
        handlers.push(Handler { routine, params, condition: None, once: None, span: id.span() });
        Some(Declared { event, position: handlers.len() - 1, action, body })
    }

    /// An action with no parameters of its own can read those of the events that run it.
    fn lend_params(&mut self, action: RoutineId, params: &[Param]) {
        if self.world.routine(action).required > 0 {
            return;
        }
        self.compile(action, |compiler| {
            for param in
                params.iter().filter(|param| compiler.world.find_variable(&param.name).is_none())
            {
                compiler.declare_implied(&param.name, compiler.routine().span);
            }
            compiler.builder.end_params(0);
        });
    }

    pub fn define_handlers(&mut self, handlers: Vec<Declared<'_>>) {
        for Declared { event, position, action, body } in handlers {
            let routine = self.world.event(event).handlers[position].routine;
            let head = |compiler: &mut Compiler<'_>| {
                let mut condition = compiler.condition(body, handler::IF);
                compiler.settle_names();
                if let Some(condition) = &mut condition {
                    condition.on_arrival = reads(condition, |_| true);
                }
                condition
            };
            // Its code depends on the parameters that its action has been lent, so it is never kept.
            let (condition, _) = self.compile_entry(routine, head, |compiler| {
                if let Some(sequence) = body.get(handler::SEQUENCE) {
                    compiler.sequence(sequence);
                }
                if let Some((action, id)) = action {
                    hand_over(compiler, action, id);
                }
            });
            let is_once = self.report.flag_at(body, handler::ONCE) == Some(true);
            let once = is_once.then(|| (*self.world.routine(routine).key).into());
            let handler = &mut self.world.events[event.0 as usize].handlers[position];
            (handler.condition, handler.once) = (condition, once);
        }
    }
}

/// A handler that lists no parameters has those of its event, or else those of its action.
fn inherit_params(
    compiler: &mut Compiler<'_>,
    declared: Option<Vec<Param>>,
    action: Option<RoutineId>,
    id: Text<'_>,
) -> Vec<Param> {
    let of_action = |action: RoutineId| {
        let action = compiler.world.routine(action);
        action.locals[..action.required]
            .iter()
            .map(|name| Param { name: name.clone(), kind: None })
            .collect()
    };
    let params: Vec<Param> = declared.or_else(|| action.map(of_action)).unwrap_or_default();
    for param in &params {
        compiler.declare_implied(&param.name, id.span());
    }
    params
}

/// Goes to a handler's action, whose own parameters are filled in order, and lent ones by name.
fn hand_over(compiler: &mut Compiler<'_>, routine: RoutineId, id: Text<'_>) {
    let action = compiler.world.routine(routine);
    let args: Vec<_> = if action.required > 0 {
        (0..compiler.routine().params.min(action.params) as u32)
            .map(|at| Expr::Local(LocalId(at)))
            .collect()
    } else {
        action.locals[..action.params]
            .iter()
            .map(|name| compiler.local(name).map_or(Expr::NIL, Expr::Local))
            .collect()
    };
    compiler.check_arity(routine, args.len(), id.span());
    compiler.builder.emit(Op::Goto { routine, args: args.into() }, id.span());
}
