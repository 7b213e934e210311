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
    /// A sentence in the author's terms, with the fix if one is known.
    pub message: String,
    pub span: Span,
    /// Another place that is part of the problem, and what it is.
    pub related: Option<(Span, String)>,
}

impl Diagnostic {
    pub fn error(code: Code, span: Span, message: impl Into<String>) -> Self {
        Self { severity: Severity::Error, code, message: message.into(), span, related: None }
    }

    pub fn warning(code: Code, span: Span, message: impl Into<String>) -> Self {
        Self { severity: Severity::Warning, ..Self::error(code, span, message) }
    }

    pub fn with_related(self, span: Span, label: impl Into<String>) -> Self {
        Self { related: Some((span, label.into())), ..self }
    }

    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }

    /// The problem on one line: `file:line: message`.
    pub fn summary(&self, sources: &Sources) -> String {
        format!("{}: {}", sources.locate(self.span), self.message)
    }
}
