//! `find`, `match`, `gmatch` and `gsub`, over a matcher that can be stopped.

use std::ops::Range;

use super::matcher::{Capture, Matcher};
use super::set_natives;
use crate::script::budget::spend;
use crate::script::raw::{Exit, LuaValue, Outcome, TextBuffer, Vm, upvalue};

pub fn patch(vm: Vm) {
    set_natives(vm, &[("find", find), ("match", first_match), ("gmatch", gmatch), ("gsub", gsub)]);
}

/// The offset that an optional argument counts from 1, or back from the end.
pub fn start(vm: Vm, argument: i32, text: &[u8]) -> usize {
    let position = vm.optional_int(argument, 1);
    let distance = usize::try_from(position.unsigned_abs()).unwrap_or(usize::MAX);
    if position < 0 { text.len().saturating_sub(distance) } else { distance.saturating_sub(1) }
}

fn find(vm: Vm) -> Outcome {
    let (text, pattern) = (vm.check_bytes(1), vm.check_bytes(2));
    let (mut matcher, from) = (Matcher::new(vm, text, pattern), start(vm, 3, text));
    matcher.work(pattern.len() / 4)?;
    let is_plain = vm.is_truthy(4) || !pattern.iter().any(|byte| b"^$*+?.([%-".contains(byte));
    let found = if is_plain { matcher.find_plain(from)? } else { matcher.find(from, None)? };
    let Some(found) = found else { return no_match(vm) };
    vm.push_int(found.start as i64 + 1);
    vm.push_int(found.end as i64);
    Ok(2 + push_captures(vm, &matcher, &found, matcher.capture_count())?)
}

fn first_match(vm: Vm) -> Outcome {
    let text = vm.check_bytes(1);
    let mut matcher = Matcher::new(vm, text, vm.check_bytes(2));
    match matcher.find(start(vm, 3, text), None)? {
        Some(found) => push_results(vm, &matcher, &found),
        None => no_match(vm),
    }
}

fn no_match(vm: Vm) -> Outcome {
    vm.push_nil();
    Ok(1)
}

fn gmatch(vm: Vm) -> Outcome {
    let from = start(vm, 3, vm.check_bytes(1));
    vm.check_bytes(2);
    vm.set_top(2);
    vm.push_int(from as i64);
    vm.push_bool(false);
    vm.push_native(next_match, 4);
    Ok(1)
}

fn next_match(vm: Vm) -> Outcome {
    let [text, pattern, position, has_matched] = [1, 2, 3, 4].map(upvalue);
    let mut matcher = Matcher::new(vm, vm.check_bytes(text), vm.check_bytes(pattern)).unanchored();
    let from = vm.check_int(position) as usize;
    let Some(found) = matcher.find(from, vm.is_truthy(has_matched).then_some(from))? else {
        return Ok(0);
    };
    vm.push_int(found.end as i64);
    vm.replace(position);
    vm.push_bool(true);
    vm.replace(has_matched);
    push_results(vm, &matcher, &found)
}

fn gsub(vm: Vm) -> Outcome {
    let text = vm.check_bytes(1);
    let mut matcher = Matcher::new(vm, text, vm.check_bytes(2));
    let template = match vm.value(3) {
        LuaValue::Table | LuaValue::Function => None,
        LuaValue::Str(_) | LuaValue::Int(_) | LuaValue::Float(_) => Some(vm.check_bytes(3)),
        _ => {
            vm.refuse_type(3, c"string/function/table");
            None
        }
    };
    let most = vm.optional_int(4, i64::MAX).min(if matcher.is_anchored() { 1 } else { i64::MAX });
    let (mut count, mut last_end) = (0, None);
    vm.push_built(|buffer| {
        while count < most {
            let from = last_end.unwrap_or(0);
            let Some(found) = matcher.find(from, last_end)? else { break };
            buffer.add(&text[from..found.start]);
            match template {
                Some(template) => expand(buffer, &mut matcher, &found, template, vm)?,
                None => replace(buffer, &matcher, &found, vm)?,
            }
            (count, last_end) = (count + 1, Some(found.end));
        }
        buffer.add(&text[last_end.unwrap_or(0)..]);
        Ok(())
    })?;
    vm.push_int(count);
    Ok(2)
}

/// Adds a replacement string, in which `%1` stands for a capture.
fn expand(
    buffer: &mut TextBuffer,
    matcher: &mut Matcher,
    found: &Range<usize>,
    mut template: &[u8],
    vm: Vm,
) -> Result<(), Exit> {
    matcher.work(template.len())?;
    while let Some(escape) = template.iter().position(|&byte| byte == b'%') {
        buffer.add(&template[..escape]);
        let capture = match template.get(escape + 1) {
            Some(b'%') => Capture::Text(b"%"),
            Some(b'0') => Capture::Text(matcher.text(found)),
            Some(digit @ b'1'..=b'9') => matcher.capture(usize::from(digit - b'1'), found)?,
            _ => return Err("invalid use of '%' in replacement string".into()),
        };
        match capture {
            Capture::Text(text) => matcher.work(text.len() / 16).map(|()| buffer.add(text))?,
            Capture::Position(_) => {
                push_capture(vm, capture);
                buffer.add_top();
            }
        }
        template = &template[escape + 2..];
    }
    buffer.add(template);
    Ok(())
}

/// Adds what a function or a table gives for a match.
fn replace(
    buffer: &mut TextBuffer,
    matcher: &Matcher,
    found: &Range<usize>,
    vm: Vm,
) -> Result<(), Exit> {
    if vm.value(3) == LuaValue::Table {
        push_captures(vm, matcher, found, 1)?;
        vm.get(3);
    } else {
        vm.push_copy(3);
        vm.call(push_results(vm, matcher, found)?, 1);
    }
    match vm.value(-1) {
        LuaValue::Nil | LuaValue::Bool(false) => {
            vm.pop(1);
            buffer.add(matcher.text(found));
        }
        LuaValue::Str(_) | LuaValue::Int(_) | LuaValue::Float(_) => buffer.add_top(),
        _ => return Err(format!("invalid replacement value (a {})", vm.type_name(-1)).into()),
    }
    Ok(())
}

/// Pushes the captures, or the whole match if there are none.
fn push_results(vm: Vm, matcher: &Matcher, found: &Range<usize>) -> Outcome {
    push_captures(vm, matcher, found, matcher.capture_count().max(1))
}

fn push_captures(vm: Vm, matcher: &Matcher, found: &Range<usize>, count: usize) -> Outcome {
    vm.reserve(count + 8)?;
    for index in 0..count {
        let capture = matcher.capture(index, found)?;
        // Pushing is never refused, so the memory is checked each time.
        spend(vm, 0)?;
        push_capture(vm, capture);
    }
    Ok(count as i32)
}

fn push_capture(vm: Vm, capture: Capture) {
    match capture {
        Capture::Text(text) => vm.push_str(text),
        Capture::Position(offset) => vm.push_int(offset as i64 + 1),
    }
}
