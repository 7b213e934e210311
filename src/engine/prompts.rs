//! Blocks that wait for the player to type an answer.

use std::sync::Arc;

use super::error::{Rejection, RunResult, raise};
use super::executor::Executor;
use super::operators::{compare, described};
use super::reader::Reader;
use super::state::{Phase, Waiting};
use super::{Question, Refusal, RefusalCode, assign, triggers};
use crate::world::{Message, Op, Prompt, PromptKind, Value};

impl Question {
    /// What it asks for: "a whole number from 1 to 120".
    pub(crate) fn wanted(&self) -> String {
        let Self { min, max, .. } = self;
        match self.kind {
            PromptKind::Integer => format!("a whole number from {min} to {max}"),
            PromptKind::Float => format!("a number from {min} to {max}"),
            PromptKind::String | PromptKind::Command => format!("from {min} to {max} characters"),
        }
    }

    fn read(&self, reader: Reader, answer: &str) -> Result<Value, Refusal> {
        let length = || Some(Value::Int(answer.chars().count() as i64));
        let measure = match self.kind {
            PromptKind::Integer => answer.trim().parse().ok().map(Value::Int),
            PromptKind::Float => {
                answer.trim().parse().ok().filter(|n: &f64| n.is_finite()).map(Value::Float)
            }
            PromptKind::String | PromptKind::Command => length(),
        };
        let Some(measure) = measure.filter(|n| in_order(&self.min, n) && in_order(n, &self.max))
        else {
            let message = match self.kind {
                PromptKind::Integer => Message::WantsInteger,
                PromptKind::Float => Message::WantsNumber,
                PromptKind::String | PromptKind::Command => Message::WantsText,
            };
            let bounds = [self.min.clone(), self.max.clone()];
            return RefusalCode::BadAnswer.refuse(reader.refusal_text(message, &bounds));
        };
        Ok(match self.kind {
            PromptKind::Integer | PromptKind::Float => measure,
            PromptKind::String => answer.into(),
            PromptKind::Command => {
                Value::list(answer.split_whitespace().map(Value::from).collect())
            }
        })
    }
}

fn in_order(low: &Value, high: &Value) -> bool {
    compare(low, high).is_some_and(|order| order.is_le())
}

/// The innermost frame is at this prompt.
pub(super) fn ask(exec: &mut Executor, prompt: &Prompt) -> RunResult<()> {
    if !triggers::start_what_is_due(exec)? {
        exec.state.phase = Phase::Waiting(Waiting::Prompt(question_of(exec.reader(), prompt)?));
    }
    Ok(())
}

pub(super) fn answer(exec: &mut Executor, answer: &str) -> Result<(), Rejection> {
    let Some(question) = exec.reader().question() else {
        return Err(RefusalCode::NotOffered.because("Nothing is being asked here.").into());
    };
    let value = question.read(exec.reader(), answer)?;
    let frame = exec.frame()?;
    let (routine, pc) = (Arc::clone(&frame.routine), frame.pc);
    if let Op::Prompt(prompt) = &routine.code[pc as usize].op {
        assign::assign(exec, &prompt.into, value)?;
    }
    exec.frame()?.jump(pc + 1);
    Ok(())
}

pub(super) fn question_of(reader: Reader, prompt: &Prompt) -> RunResult<Question> {
    let eval = reader.eval();
    reader.meter.forget_labels();
    let (min, max) = (eval.value(&prompt.min)?, eval.value(&prompt.max)?);
    if let Some(bound) = [&min, &max].into_iter().find(|bound| bound.as_float().is_none()) {
        return raise(format!(
            "a prompt's bounds must be numbers, but one is {}",
            described(bound)
        ));
    }
    if !in_order(&min, &max) {
        return raise(format!(
            "no answer can be from {min} to {max}: the first bound is the larger"
        ));
    }
    Ok(Question { kind: prompt.kind, min, max, text: eval.label(&prompt.text)? })
}
