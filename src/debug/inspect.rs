//! `print`, `lua`, `stack` and `frame`: looking at a story without changing it.

use super::answer::{Answer, AnswerLine};
use crate::engine::{FrameContents, FrameView, Look, Machine, Refusal, RefusalCode};
use crate::script::BindingKind;

/// In a Lua frame, what is no expression of the world's language may be one of Lua's.
pub(super) fn evaluate(machine: &mut Machine, text: &str, frame: usize) -> Result<Look, Refusal> {
    match machine.evaluate(text, frame) {
        Err(_) if machine.is_lua_frame(frame) => {
            machine.evaluate_lua(&format!("return ({text})"), frame)
        }
        look => look,
    }
}

impl From<Look> for Answer {
    fn from(Look { value, printed }: Look) -> Self {
        let lines = printed.iter().map(ToString::to_string).chain([value.literal().to_string()]);
        Self { lines: lines.map(AnswerLine::from).collect(), value: Some(value), frames: None }
    }
}

pub(super) fn list_stack(machine: &mut Machine) -> Answer {
    let frames = machine.stack();
    let lines = (0..).zip(&frames).map(|(number, frame)| frame_line(machine, number, frame));
    let answer = match frames.len() {
        0 => Answer::text("No action is running."),
        _ => lines.collect::<Vec<_>>().into(),
    };
    Answer { frames: Some(frames), ..answer }
}

/// The frame that a number names, and its line of the stack.
pub(super) fn find_frame(
    machine: &mut Machine,
    text: &str,
) -> Result<(usize, AnswerLine), Refusal> {
    let frames = machine.stack();
    match text.parse().ok().filter(|&number: &usize| number < frames.len()) {
        Some(number) => Ok((number, frame_line(machine, number, &frames[number]))),
        None => RefusalCode::BadCommand
            .refuse(format!("There is no frame {text}. `stack` lists the frames.")),
    }
}

fn frame_line(machine: &Machine, number: usize, frame: &FrameView) -> AnswerLine {
    let location = machine.world().sources.locate(frame.span);
    let locals: Vec<_> = match &frame.contents {
        FrameContents::Block(locals) => {
            locals.iter().map(|(name, value)| format!("{name} = {}", value.brief())).collect()
        }
        FrameContents::Lua(stack, at) => {
            let bindings = stack.frames[*at].bindings.iter().filter(|binding| {
                matches!(binding.kind, BindingKind::Argument | BindingKind::Local)
            });
            bindings.map(|binding| format!("{} = {}", binding.name, binding.value.text)).collect()
        }
    };
    let text = format!("#{number} {} at {location}  {}", frame.name, locals.join(", "));
    AnswerLine { text: text.trim_end().into(), location: Some(location), moment: None }
}
