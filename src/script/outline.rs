//! Parts of a [`summary`], for callers that do not use it yet.

use super::summary;
use crate::source::SourceFile;

pub struct Outline {
    pub functions: Vec<(String, u32)>,
    pub lines: Vec<u32>,
}

pub fn outline(file: &SourceFile) -> Outline {
    let summary = summary(file);
    let functions = summary.callable().map(|it| (it.name.clone(), it.line)).collect();
    Outline { functions, lines: summary.lines.clone() }
}
