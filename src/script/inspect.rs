//! Copies a stopped call's frames out of Lua, without running any script code.

use rustc_hash::FxHashMap;

use super::context::WorldFrame;
use super::convert::Reader;
use super::handle::Handle;
use super::raw::{Activation, LuaValue, Vm};
use super::{Binding, BindingKind, Frame, Shown, Stack, Table, library, order};
use crate::world::{EntityKind, Value};

/// How much is copied, so that a stop is quick however much the script holds.
const MAX_ENTRIES_PER_TABLE: usize = 1000;
const MAX_ENTRIES: usize = 20_000;
const MAX_VARARGS: i32 = 100;
const LONGEST_SUMMARY: usize = 120;
const LONGEST_VALUE: usize = 64 << 10;
const LARGEST_VISIBLE: usize = 4 << 20;

/// The upvalue that holds a function's globals.
const GLOBALS: &str = "_ENV";

pub fn stack(vm: Vm) -> Stack {
    vm.push_table(0, 0);
    let mut copier =
        Copier { vm, found: vm.top(), positions: FxHashMap::default(), sizes: Vec::new() };
    let frames = vm.context().frames().enumerate();
    let frames = frames.map(|(level, frame)| copier.frame(frame, level)).collect();
    let mut tables = Vec::new();
    let mut capacity = MAX_ENTRIES;
    while tables.len() < copier.sizes.len() {
        let table = copier.table(tables.len(), capacity.min(MAX_ENTRIES_PER_TABLE));
        capacity -= table.entries.len();
        tables.push(table);
    }
    vm.pop(1);
    Stack { frames, tables }
}

pub fn visible_values(vm: Vm, frame: Activation) -> Vec<(String, Value)> {
    let mut values: Vec<(String, Value)> = Vec::new();
    each_slot(vm, frame, |kind, _, name| {
        let is_hidden = kind == BindingKind::Upvalue && find_local(vm, frame, name).is_some();
        if matches!(kind, BindingKind::Temporary | BindingKind::Vararg)
            || name == GLOBALS
            || is_hidden
        {
            return;
        }
        values.retain(|(earlier, _)| earlier != name);
        if let Ok(value) = Reader::new(vm, LARGEST_VISIBLE).value(-1) {
            values.push((name.into(), value));
        }
    });
    values
}

/// The position of the innermost local with a name.
pub fn find_local(vm: Vm, frame: Activation, name: &str) -> Option<i32> {
    let locals = (1..).map_while(|at| Some((at, frame.push_local(at, vm).inspect(|_| vm.pop(1))?)));
    locals.filter(|&(_, local)| local == name).last().map(|(position, _)| position)
}

/// Visits each slot while its value is on top of the stack.
fn each_slot(vm: Vm, frame: Activation, mut visit: impl FnMut(BindingKind, i32, &str)) {
    let mut visit = |kind, position, name| {
        visit(kind, position, name);
        vm.pop(1);
    };
    let parameters = frame.parameters();
    for (position, name) in (1..).map_while(|at| Some((at, frame.push_local(at, vm)?))) {
        let kind = match name {
            _ if name.starts_with('(') => BindingKind::Temporary,
            _ if position <= parameters => BindingKind::Argument,
            _ => BindingKind::Local,
        };
        visit(kind, position, name);
    }
    for position in (1..=MAX_VARARGS).take_while(|&at| frame.push_local(-at, vm).is_some()) {
        visit(BindingKind::Vararg, position, "...");
    }
    if frame.push_function(vm).is_some() {
        for (position, name) in (1..).map_while(|at| Some((at, vm.push_upvalue(-1, at)?))) {
            visit(BindingKind::Upvalue, position, name);
        }
        vm.pop(1);
    }
}

struct Copier {
    vm: Vm,
    /// The index of a Lua list of the tables found so far.
    found: i32,
    /// Where each is in that list, by its address.
    positions: FxHashMap<usize, usize>,
    sizes: Vec<usize>,
}

impl Copier {
    fn frame(&mut self, frame: WorldFrame, level: usize) -> Frame {
        let mut bindings = Vec::new();
        each_slot(self.vm, frame.activation, |kind, position, name| {
            // The innermost frame's spare slots hold leftovers, which differ between runs.
            if level > 0 || name != "(temporary)" {
                let (index, value) = (position as u32, self.show());
                bindings.push(Binding { kind, index, name: name.into(), value });
            }
        });
        let name = self.vm.context().function_name(frame).unwrap_or_else(|| "(top level)".into());
        Frame { name, file: frame.file, line: frame.activation.line(), bindings }
    }

    fn table(&mut self, position: usize, capacity: usize) -> Table {
        let (vm, size) = (self.vm, self.sizes[position]);
        let mut entries = Vec::new();
        if capacity > 0 {
            vm.raw_get_at(self.found, position as i64);
            order::push_keys(vm, -1);
            for at in 1..=size.min(capacity) {
                vm.raw_get_at(-1, at as i64);
                let key = key_text(vm);
                vm.raw_get(-3);
                entries.push((key, self.show()));
                vm.pop(1);
            }
            vm.pop(2);
        }
        Table { omitted: size - entries.len(), entries }
    }

    /// The value on top of the stack.
    fn show(&mut self) -> Shown {
        let vm = self.vm;
        let type_name = match vm.value(-1) {
            LuaValue::Int(_) => "integer",
            LuaValue::Float(_) => "float",
            LuaValue::Table => return self.show_table(),
            _ => vm.type_name(-1),
        };
        let value = Reader::new(vm, LONGEST_VALUE).value(-1).ok();
        Shown { text: summary(vm, -1), type_name, value, table: None }
    }

    fn show_table(&mut self) -> Shown {
        let vm = self.vm;
        let position = *self.positions.entry(vm.address(-1)).or_insert_with(|| {
            push_shown_part(vm);
            self.sizes.push(order::count(vm, -1));
            vm.raw_set_at(self.found, self.sizes.len() as i64 - 1);
            self.sizes.len() - 1
        });
        let text = table_summary(self.sizes[position]);
        Shown { text, type_name: "table", value: None, table: Some(position) }
    }
}

/// Pushes the table on top of the stack again. Of the globals, it gives only the script's own.
fn push_shown_part(vm: Vm) {
    let table = vm.top();
    vm.push_globals();
    let is_globals = vm.are_same(table, -1);
    vm.pop(1);
    if !is_globals {
        return vm.push_copy(table);
    }
    library::push_changes(vm, table);
}

fn key_text(vm: Vm) -> String {
    let is_name = |text: &&str| {
        text.len() <= LONGEST_SUMMARY
            && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
            && text.starts_with(|c: char| !c.is_ascii_digit())
    };
    let name = match vm.value(-1) {
        LuaValue::Str(text) => str::from_utf8(text).ok().filter(is_name),
        _ => None,
    };
    name.map_or_else(|| format!("[{}]", summary(vm, -1)), String::from)
}

fn table_summary(size: usize) -> String {
    match size {
        0 => "{}".into(),
        1 => "{1 entry}".into(),
        _ => format!("{{{size} entries}}"),
    }
}

/// A short rendering of any value.
pub fn summary(vm: Vm, index: i32) -> String {
    match vm.value(index) {
        LuaValue::Nil => "nil".into(),
        LuaValue::Bool(flag) => flag.to_string(),
        LuaValue::Int(number) => number.to_string(),
        LuaValue::Float(number) => format!("{number:?}"),
        LuaValue::Str(text) => quoted(text),
        LuaValue::Handle(Handle::Entity(it)) if it.kind == EntityKind::Player => "<player>".into(),
        LuaValue::Handle(Handle::Entity(it)) => format!("<{} {}>", it.kind.noun(), it.id),
        LuaValue::Handle(other) => format!("<{other}>"),
        LuaValue::Table => table_summary(order::count(vm, index)),
        LuaValue::Function => {
            let (context, origin) = (vm.context(), vm.origin_of(index));
            let Some(file) = context.chunks.borrow().get(&origin.chunk).map(|it| it.file) else {
                return "function".into();
            };
            format!("function {}:{}", context.scripts.sources.file(file).path(), origin.first_line)
        }
        LuaValue::Thread(_) => "coroutine".into(),
        LuaValue::Internal => "userdata".into(),
    }
}

fn quoted(text: &[u8]) -> String {
    let start = String::from_utf8_lossy(&text[..text.len().min(4 * LONGEST_SUMMARY + 4)]);
    match start.char_indices().nth(LONGEST_SUMMARY) {
        Some((end, _)) => format!("{:?}…", &start[..end]),
        None => format!("{start:?}"),
    }
}
