//! Compiles what is typed into the debugger, against a world that has loaded.

use std::sync::Arc;

use super::builder::{Builder, empty_routine};
use super::code::{Block, Compiler};
use super::json::{Document, MAX_JSON_VALUES, Text};
use super::report::Report;
use crate::source::{Diagnostic, FileId, SourceFile, Span};
use crate::world::{Expr, Routine, RoutineId, World};

const NOWHERE: Span = Span { file: FileId(u32::MAX), start: 0, end: 0 };

/// Compiles a typed expression, in which `Expr::Local(i)` is `locals[i]`.
pub fn expression(world: &World, locals: &[Arc<str>], text: &str) -> Result<Expr, String> {
    let mut expr = Expr::NIL;
    compile(world, locals, |compiler| expr = compiler.whole_expression(Text::typed(text)))?;
    Ok(expr)
}

/// Compiles one typed block, in any spelling, to a routine whose locals start with `locals`.
pub fn block(world: &World, locals: &[Arc<str>], text: &str) -> Result<Routine, String> {
    let mut routine = compile(world, locals, |compiler| {
        if !text.trim_start().starts_with(['{', '"', '[']) {
            return compiler.lone_block(&Block::from_line(Text::typed(text)));
        }
        let document =
            Document::parse(NOWHERE.file, &SourceFile::new("", text).into(), MAX_JSON_VALUES);
        compiler.report.diagnostics.extend(document.diagnostics.iter().cloned());
        let Some(root) = document.root() else { return };
        if root.is_list() {
            compiler.sequence(root);
        } else if let Some(block) = compiler.read_block(root) {
            compiler.lone_block(&block);
        }
    })?;
    routine.code.unshared().into_iter().flatten().for_each(|instr| instr.is_stop = false);
    Ok(routine)
}

fn compile(
    world: &World,
    locals: &[Arc<str>],
    read: impl FnOnce(&mut Compiler<'_>),
) -> Result<Routine, String> {
    let mut report = Report::default();
    let blank = empty_routine(RoutineId::TYPED, "do".into(), "#do".into(), NOWHERE);
    let mut compiler = Compiler::new(
        world,
        &mut report,
        Builder::new(Routine { locals: locals.to_vec(), ..blank }),
    );
    read(&mut compiler);
    let routine = compiler.finish().finish();
    let first = report.diagnostics.into_iter().find(Diagnostic::is_error);
    first.map_or(Ok(routine), |error| Err(error.text()))
}
