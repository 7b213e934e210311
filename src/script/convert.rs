//! Copies values between the story and Lua.

use std::collections::BTreeMap;

use super::handle::Handle;
use super::raw::{Exit, LuaValue, Outcome, Registry, Vm};
use super::{budget, order};
use crate::world::{EntityRef, MAX_VALUE_DEPTH, Value};

/// The stack slots that one level of a table needs, either way.
const SLOTS_PER_LEVEL: usize = 8;

/// Copying a value of this weight takes about as long as a line.
const WEIGHT_PER_STEP: usize = 32;

/// Pushes copies of the values, and charges for them.
pub fn push_all(vm: Vm, values: &[Value]) -> Outcome {
    vm.reserve(values.len() + SLOTS_PER_LEVEL)?;
    for value in values {
        if value.depth() > 0 {
            budget::spend(vm, value.weight() / WEIGHT_PER_STEP)?;
        }
        vm.context().heap.without_limit(|| push(vm, value))?;
    }
    Ok(values.len() as i32)
}

fn push(vm: Vm, value: &Value) -> Result<(), Exit> {
    match value {
        Value::Nil | Value::Opaque(_) => vm.push_nil(),
        Value::Bool(flag) => vm.push_bool(*flag),
        Value::Int(number) => vm.push_int(*number),
        Value::Float(number) => vm.push_float(*number),
        Value::Str(text) => vm.push_str(&**text),
        Value::Entity(entity) => push_entity(vm, *entity),
        Value::Ink(value) => push(vm, &value.plain())?,
        Value::List(list) => {
            vm.reserve(SLOTS_PER_LEVEL)?;
            vm.push_table(list.len() as i32, 0);
            for (item, position) in list.iter().zip(1..) {
                push(vm, item)?;
                vm.raw_set_at(-2, position);
            }
        }
        Value::Map(map) => {
            vm.reserve(SLOTS_PER_LEVEL)?;
            vm.push_table(0, map.len() as i32);
            for (key, item) in map.iter() {
                push(vm, item)?;
                vm.raw_set_field(-2, key);
            }
        }
    }
    Ok(())
}

/// An entity is always the same userdata, so it can be compared and used as a key.
fn push_entity(vm: Vm, entity: EntityRef) {
    vm.push_registry(Registry::Entities);
    vm.raw_get_at(-1, entity.index.0.into());
    if vm.is_nil(-1) {
        vm.pop(1);
        vm.push_handle(Handle::Entity(entity));
        vm.push_copy(-1);
        vm.raw_set_at(-3, entity.index.0.into());
    }
    vm.remove(-2);
}

/// Copies out the value at an index, and charges for it.
pub fn read(vm: Vm, index: i32) -> Result<Value, Exit> {
    charged(vm, |reader| reader.value(index))
}

/// Copies out the values from an index up, and charges for them.
pub fn read_from(vm: Vm, first: i32) -> Result<Vec<Value>, Exit> {
    charged(vm, |reader| (first..=vm.top()).map(|index| reader.value(index)).collect())
}

fn charged<T>(vm: Vm, read: impl FnOnce(&mut Reader) -> Result<T, String>) -> Result<T, Exit> {
    let mut reader = Reader::new(vm, vm.context().memory);
    let result = read(&mut reader);
    if reader.weight > reader.most {
        return Err(budget::out_of_memory(vm));
    }
    budget::spend(vm, reader.steps)?;
    Ok(result?)
}

/// Copies values out of Lua. It ignores metatables, so it runs no script code.
pub struct Reader {
    vm: Vm,
    /// The tables that enclose the value being read.
    enclosing: Vec<usize>,
    /// A few tables that share others can stand for a vast value, so the copy has a limit.
    most: usize,
    weight: usize,
    steps: usize,
}

impl Reader {
    pub fn new(vm: Vm, most: usize) -> Self {
        Self { vm, enclosing: Vec::new(), most, weight: 0, steps: 0 }
    }

    pub fn value(&mut self, index: i32) -> Result<Value, String> {
        let vm = self.vm;
        self.steps += 1;
        self.weigh(size_of::<Value>())?;
        Ok(match vm.value(index) {
            LuaValue::Nil => Value::Nil,
            LuaValue::Bool(flag) => Value::Bool(flag),
            LuaValue::Int(number) => Value::Int(number),
            LuaValue::Float(number) if number.is_finite() => Value::Float(number),
            LuaValue::Float(_) => return Err(refusal("a number that is infinite or NaN")),
            LuaValue::Str(text) => self.text(text)?.into(),
            LuaValue::Handle(Handle::Entity(entity)) => entity.into(),
            LuaValue::Handle(other) => return Err(refusal(&format!("`{other}` itself"))),
            LuaValue::Table => {
                let (top, table) = (vm.top(), vm.absolute(index));
                let value = self.table(table);
                vm.set_top(top);
                value?
            }
            _ => return Err(refusal(&format!("a {}", vm.type_name(index)))),
        })
    }

    fn weigh(&mut self, bytes: usize) -> Result<(), String> {
        self.weight = self.weight.saturating_add(bytes);
        if self.weight > self.most { Err(refusal("a value this large")) } else { Ok(()) }
    }

    fn text<'a>(&mut self, text: &'a [u8]) -> Result<&'a str, String> {
        self.steps += text.len() / budget::BYTES_PER_STEP;
        self.weigh(text.len())?;
        str::from_utf8(text).map_err(|_| refusal("a string that is not UTF-8 text"))
    }

    fn table(&mut self, table: i32) -> Result<Value, String> {
        let vm = self.vm;
        if self.enclosing.contains(&vm.address(table)) {
            return Err(refusal("a table that contains itself"));
        }
        if self.enclosing.len() >= MAX_VALUE_DEPTH as usize || vm.reserve(SLOTS_PER_LEVEL).is_err()
        {
            return Err(refusal(&format!("tables nested more than {MAX_VALUE_DEPTH} deep")));
        }
        self.enclosing.push(vm.address(table));
        self.steps += order::push_keys(vm, table);
        let count = vm.raw_length(-1) as i64;
        // Positions sort first, so they run from 1 to the count only if the last key is the count.
        vm.raw_get_at(-1, count);
        let is_list = count == 0 || vm.value(-1) == LuaValue::Int(count);
        vm.pop(1);
        let value = if is_list { self.list(table, count) } else { self.map(table, count) };
        self.enclosing.pop();
        value
    }

    fn list(&mut self, table: i32, count: i64) -> Result<Value, String> {
        let item = |position| {
            self.vm.raw_get_at(table, position);
            self.value(-1).inspect(|_| self.vm.pop(1))
        };
        (1..=count).map(item).collect::<Result<_, _>>().map(Value::list)
    }

    /// The table's keys are on top of the stack.
    fn map(&mut self, table: i32, count: i64) -> Result<Value, String> {
        let vm = self.vm;
        let mut map = BTreeMap::new();
        for position in 1..=count {
            vm.raw_get_at(-1, position);
            let LuaValue::Str(key) = vm.value(-1) else {
                let kind = vm.type_name(-1);
                return Err(refusal(&format!(
                    "this table, which has a {kind} as a key: use only strings, or only 1, 2, 3… with no gaps"
                )));
            };
            vm.raw_get(table);
            map.insert(self.text(key)?.into(), self.value(-1)?);
            vm.pop(1);
        }
        Ok(Value::map(map))
    }
}

fn refusal(what: &str) -> String {
    format!("the story cannot hold {what}")
}
