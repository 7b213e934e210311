//! Hashes all that a stopped call can reach, so that a search can tell when it has been here before.

use std::hash::{Hash, Hasher};

use rustc_hash::FxHashMap;

use super::order::{self, Key};
use super::outline::words;
use super::raw::{Activation, Item, Origin, Slot, Vm};

/// Past these, hashing would cost more than it saves.
const MOST_VALUES: usize = 20_000;
const DEEPEST: usize = 100;

/// `None` if some of the call's state is out of sight: in a coroutine, in a library function that
/// is calling back, or in which of two like calls on a line is running.
pub fn hash(vm: Vm, hasher: &mut impl Hasher) -> Option<()> {
    let top = vm.top();
    let mut walk = Walk { vm, hasher, seen: FxHashMap::default(), room: MOST_VALUES };
    let done = walk.call();
    vm.set_top(top);
    done
}

struct Walk<'a, H> {
    vm: Vm,
    hasher: &'a mut H,
    /// The order in which tables and functions were met, by address.
    seen: FxHashMap<usize, usize>,
    room: usize,
}

impl<'a, H: Hasher> Walk<'a, H> {
    fn call(&mut self) -> Option<()> {
        let context = self.vm.context();
        (context.threads.borrow().len() == 1).then_some(())?;
        let frames: Vec<_> = context.activations().collect();
        for (level, &frame) in frames.iter().enumerate() {
            if self.source_line(frame.origin(), frame.line()).is_some() {
                self.position(frame, *frames.get(level.checked_sub(1)?)?)?;
            } else if level > 0 && level + 1 < frames.len() {
                matches!(frame.called_as()?, "pcall" | "xpcall").then_some(())?;
            }
            self.slots(frame)?;
        }
        for slot in [Slot::Globals, Slot::Modules] {
            self.vm.push_slot(slot);
            self.value(0)?;
        }
        Some(())
    }

    /// A line of the world's file that a function is from, if it is from one.
    fn source_line(&self, origin: Origin, line: u32) -> Option<(u32, &'a str)> {
        let context = self.vm.context();
        let file = context.chunks.borrow().get(&origin.chunk)?.file;
        Some((file.0, context.scripts.sources.file(file).line(line)))
    }

    fn position(&mut self, frame: Activation, callee: Activation) -> Option<()> {
        let (_, code) = self.source_line(frame.origin(), frame.line())?;
        let name = callee.called_as();
        (frame.line(), name).hash(self.hasher);
        let like_calls = match name {
            Some(name) => words(code).filter(|&word| word == name).count(),
            None => code.matches(['(', '{']).count(),
        };
        (like_calls == 1).then_some(())
    }

    fn slots(&mut self, frame: Activation) -> Option<()> {
        frame.push_function(self.vm)?;
        self.value(0)?;
        for direction in [1, -1] {
            let mut position = direction;
            while frame.push_local(position, self.vm).is_some() {
                self.value(0)?;
                position += direction;
            }
            position.hash(self.hasher);
        }
        Some(())
    }

    /// Hashes the value on top of the stack, and pops it.
    fn value(&mut self, depth: usize) -> Option<()> {
        let vm = self.vm;
        self.room = self.room.checked_sub(1).filter(|_| depth < DEEPEST)?;
        vm.reserve(8).ok()?;
        let item = vm.item(-1);
        std::mem::discriminant(&item).hash(self.hasher);
        match item {
            Item::Nil => {}
            Item::Bool(flag) => flag.hash(self.hasher),
            Item::Int(number) => number.hash(self.hasher),
            Item::Float(number) => number.to_bits().hash(self.hasher),
            Item::Str(text) => text.hash(self.hasher),
            Item::Handle(handle) => handle.rank().hash(self.hasher),
            Item::Internal => vm.address(-1).hash(self.hasher),
            Item::Thread(_) => return None,
            Item::Table | Item::Function if !self.is_new() => {}
            Item::Table => self.table(depth + 1)?,
            Item::Function => self.function(depth + 1)?,
        }
        vm.pop(1);
        Some(())
    }

    fn is_new(&mut self) -> bool {
        let next = self.seen.len();
        let number = *self.seen.entry(self.vm.address(-1)).or_insert(next);
        number.hash(self.hasher);
        number == next
    }

    fn table(&mut self, depth: usize) -> Option<()> {
        let vm = self.vm;
        order::push_keys(vm, -1);
        let size = vm.raw_length(-1);
        size.hash(self.hasher);
        for position in 1..=size as i64 {
            vm.raw_get_at(-1, position);
            vm.push_copy(-1);
            vm.raw_get(-4);
            self.value(depth)?;
            self.value(depth)?;
        }
        vm.pop(1);
        if !vm.push_metatable(-1) {
            vm.push_nil();
        }
        self.value(depth)
    }

    fn function(&mut self, depth: usize) -> Option<()> {
        let (vm, origin) = (self.vm, self.vm.origin_of(-1));
        match (self.source_line(origin, origin.first_line), Key::at(vm, -1)) {
            (Some((_, code)), _)
                if origin.first_line > 0 && code.matches("function").count() > 1 =>
            {
                return None;
            }
            (Some((file, _)), _) => (file, origin.first_line).hash(self.hasher),
            (None, Key::Builtin(address)) => address.hash(self.hasher),
            // A function of the library is known by its upvalues, but code from `load` is not.
            (None, _) => (origin.first_line == u32::MAX).then_some(())?,
        }
        for position in 1.. {
            if vm.push_upvalue(-1, position).is_none() {
                break;
            }
            self.value(depth)?;
        }
        Some(())
    }
}
