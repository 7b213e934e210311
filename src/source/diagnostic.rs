//! A problem in a world's files.

use serde::Serialize;

use super::{Sources, Span};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    /// Stops the world from loading.
    Error,
    Warning,
}

/// The stable name of a kind of problem, such as `unknown-block`.
pub type Code = &'static str;

#[derive(Clone, Debug, PartialEq)]
pub struct Diagnostic {
    pub severity: Severity,
    pub code: Code,
    /// What is wrong, in the author's terms.
    pub message: String,
    /// What to do about it.
    pub hint: Option<String>,
    pub fix: Option<Box<Fix>>,
    pub span: Span,
    /// Another place that is part of the problem, and what it is.
    pub related: Option<(Span, String)>,
}

/// An edit that removes a problem.
#[derive(Clone, Debug, PartialEq)]
pub struct Fix {
    pub span: Span,
    pub replacement: String,
}

impl Diagnostic {
    pub fn error(code: Code, span: Span, message: impl Into<String>) -> Self {
        Self {
            severity: Severity::Error,
            code,
            message: message.into(),
            hint: None,
            fix: None,
            span,
            related: None,
        }
    }

    pub fn warning(code: Code, span: Span, message: impl Into<String>) -> Self {
        Self { severity: Severity::Warning, ..Self::error(code, span, message) }
    }

    pub fn with_related(self, span: Span, label: impl Into<String>) -> Self {
        Self { related: Some((span, label.into())), ..self }
    }

    /// The message, then the hint.
    pub fn text(&self) -> String {
        self.hint.as_ref().map_or(self.message.clone(), |hint| format!("{}; {hint}", self.message))
    }

    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }

    /// The problem on one line: `file:line: message`.
    pub fn summary(&self, sources: &Sources) -> String {
        format!("{}: {}", sources.locate(self.span), self.text())
    }
}
