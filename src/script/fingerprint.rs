//! Hashes all that can still affect a stopped call, so that a search can tell when it has been
//! here before. Equal hashes mean equal futures, but for the numbers that `tostring` shows.

use std::hash::{Hash, Hasher};

use rustc_hash::FxHashMap;

use super::bytecode::Prototype;
use super::instruction::Registers;
use super::job::{Job, Target};
use super::library::{self, walk};
use super::order;
use super::raw::{Activation, LuaValue, Origin, Registry, Vm};

/// Past these, hashing would cost more than it saves.
const MAX_VALUES: usize = 20_000;
const MAX_DEPTH: usize = 100;

/// `None` if some of the call's state is out of sight: in a coroutine, in code from `load`, or in a
/// library function that is calling back. `pending` is the call that a top level is running for.
pub fn hash(vm: Vm, pending: Option<&Job>, hasher: &mut impl Hasher) -> Option<()> {
    if let Some(Job { target: Target::Function(_, name), args }) = pending {
        (name, format!("{args:?}")).hash(hasher);
    }
    let (top, stack_start) = (vm.top(), vm.context().activations().last()?.stack_address());
    let (seen, serials) = Default::default();
    let mut walk = Walk { vm, hasher, seen, serials, stack_start, values_left: MAX_VALUES };
    let done = walk.call();
    vm.set_top(top);
    done
}

struct Walk<'a, H> {
    vm: Vm,
    hasher: &'a mut H,
    /// The order in which tables, functions and upvalues were met, by address.
    seen: FxHashMap<usize, usize>,
    /// The serial number of each table and function that was met, and its place in that order.
    serials: Vec<(u64, usize)>,
    stack_start: usize,
    values_left: usize,
}

impl<H: Hasher> Walk<'_, H> {
    fn call(&mut self) -> Option<()> {
        let (vm, context) = (self.vm, self.vm.context());
        (context.threads.borrow().len() == 1).then_some(())?;
        let frames: Vec<_> = context.activations().collect();
        for (level, &frame) in frames.iter().enumerate() {
            let is_between = level > 0 && level + 1 < frames.len();
            let live = match frame.position() {
                Some((code, at)) => {
                    at.hash(self.hasher);
                    Some(self.with_prototype(frame.origin(), code, |it| it.live_before(at))??)
                }
                None if is_between && !library::only_forwards(vm, frame) => return None,
                None => None,
            };
            self.slots(frame, live)?;
        }
        vm.push_globals();
        self.value(0)?;
        library::push_string_metatable(vm);
        self.value(0)?;
        for name in library::TABLES {
            // `require` finds these even if the globals have lost them.
            library::push_original(vm, name);
            self.value(0)?;
        }
        vm.push_registry(Registry::Modules);
        self.value(0)?;
        // `pairs` walks keys that are objects in the order of their making.
        self.serials.sort_unstable();
        self.serials.iter().for_each(|(_, place)| place.hash(self.hasher));
        context.is_setup.get().hash(self.hasher);
        Some(())
    }

    /// Uses the compiled form of a function, if it is from one of the world's files.
    fn with_prototype<T>(
        &self,
        origin: Origin,
        code: &[u32],
        work: impl FnOnce(&Prototype) -> T,
    ) -> Option<T> {
        let chunks = self.vm.context().chunks.borrow();
        let compiled = chunks.get(&origin.chunk)?.summary.compiled.as_ref().ok()?;
        compiled.main.find(origin.first_line, code).map(work)
    }

    /// `live` is for a Lua function: the registers that its code may still read.
    fn slots(&mut self, frame: Activation, live: Option<Registers>) -> Option<()> {
        let vm = self.vm;
        frame.push_function(vm)?;
        self.value(0)?;
        for direction in [1, -1] {
            let mut position = direction;
            while let Some(name) = frame.push_local(position, vm) {
                let is_read =
                    live.is_none_or(|live| position < 0 || live.contains(position as usize - 1));
                // Lua reads a variable that is to be closed when it leaves its scope.
                let may_close = name != "(temporary)" && vm.push_metafield(-1, c"__close");
                vm.pop(may_close.into());
                if is_read || may_close {
                    position.hash(self.hasher);
                    self.value(0)?;
                } else {
                    vm.pop(1);
                }
                position += direction;
            }
            0.hash(self.hasher);
        }
        Some(())
    }

    /// Hashes the value on top of the stack, and pops it.
    fn value(&mut self, depth: usize) -> Option<()> {
        let vm = self.vm;
        self.values_left = self.values_left.checked_sub(1).filter(|_| depth < MAX_DEPTH)?;
        vm.reserve(12).ok()?;
        let value = vm.value(-1);
        std::mem::discriminant(&value).hash(self.hasher);
        match value {
            LuaValue::Nil => {}
            LuaValue::Bool(flag) => flag.hash(self.hasher),
            LuaValue::Int(number) => number.hash(self.hasher),
            LuaValue::Float(number) => number.to_bits().hash(self.hasher),
            LuaValue::Str(text) => text.hash(self.hasher),
            LuaValue::Handle(handle) => handle.rank().hash(self.hasher),
            LuaValue::Internal => vm.address(-1).hash(self.hasher),
            LuaValue::Thread(_) => return None,
            LuaValue::Table | LuaValue::Function if !self.is_new(vm.address(-1)) => {}
            LuaValue::Table | LuaValue::Function => {
                self.serials.push((order::serial(vm, -1), self.serials.len()));
                if value == LuaValue::Table {
                    self.table(depth + 1)?
                } else {
                    self.function(depth + 1)?
                }
            }
        }
        vm.pop(1);
        Some(())
    }

    fn is_new(&mut self, address: usize) -> bool {
        let next = self.seen.len();
        let number = *self.seen.entry(address).or_insert(next);
        number.hash(self.hasher);
        number == next
    }

    fn table(&mut self, depth: usize) -> Option<()> {
        let (vm, table) = (self.vm, self.vm.top());
        // Most of the library is as it was made, and would only take time.
        let is_library = vm.context().builtins.get()?.original_size(vm, table).is_some();
        let is_abridged = is_library && !library::push_changes(vm, table);
        is_abridged.then(|| order::serial(vm, table)).hash(self.hasher);
        if !is_abridged {
            vm.push_copy(table);
        }
        order::push_keys(vm, -1);
        let size = vm.raw_length(-1);
        // Where a list has gaps, its length depends on how it was built.
        (size, vm.raw_length(table)).hash(self.hasher);
        for position in 1..=size as i64 {
            vm.raw_get_at(-1, position);
            vm.push_copy(-1);
            vm.raw_get(table);
            self.value(depth)?;
            self.value(depth)?;
        }
        vm.set_top(table);
        walk::push_stale_cursor(vm, table);
        self.value(depth)?;
        if !vm.push_metatable(table) {
            vm.push_nil();
        }
        self.value(depth)
    }

    fn function(&mut self, depth: usize) -> Option<()> {
        let vm = self.vm;
        match vm.code(-1) {
            Some(code) => {
                let origin = vm.origin_of(-1);
                self.with_prototype(origin, code, |it| it.id)?.hash(self.hasher);
                vm.context().chunks.borrow().get(&origin.chunk)?.file.hash(self.hasher);
            }
            None if vm.serial(-1).is_none() => order::serial(vm, -1).hash(self.hasher),
            // Clew's own functions are known by their upvalues.
            None => {}
        }
        for position in 1.. {
            if vm.push_upvalue(-1, position).is_none() {
                break;
            }
            if let Some(place) = vm.upvalue_place(-2, position) {
                self.is_new(place.id);
                place
                    .stack_address
                    .map(|slot| slot.wrapping_sub(self.stack_start))
                    .hash(self.hasher);
            }
            self.value(depth)?;
        }
        Some(())
    }
}
