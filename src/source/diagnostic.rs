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
    pub related: Option<(Span, Box<str>)>,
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

    pub fn with_related(self, span: Span, label: impl Into<Box<str>>) -> Self {
        Self { related: Some((span, label.into())), ..self }
    }

    pub fn with_hint(self, hint: impl Into<String>) -> Self {
        Self { hint: Some(hint.into()), ..self }
    }

    pub fn with_fix(self, span: Span, replacement: impl Into<String>) -> Self {
        Self { fix: Some(Fix { span, replacement: replacement.into() }.into()), ..self }
    }

    /// Offers a name in place of the one that the span marks.
    pub fn with_suggestion(self, meant: &str) -> Self {
        let span = self.span;
        self.with_hint(format!("did you mean `{meant}`?")).with_fix(span, meant)
    }

    /// The message and the hint as one sentence.
    pub fn text(&self) -> String {
        match &self.hint {
            Some(question) if question.ends_with('?') => format!("{}; {question}", self.message),
            Some(advice) => format!("{}: {advice}", self.message),
            None => self.message.clone(),
        }
    }

    /// Whether any place that it names overlaps this one.
    pub fn touches(&self, span: Span) -> bool {
        self.span.overlaps(span)
            || self.related.as_ref().is_some_and(|(related, _)| related.overlaps(span))
            || self.fix.as_ref().is_some_and(|fix| fix.span.overlaps(span))
    }

    pub fn spans_mut(&mut self) -> impl Iterator<Item = &mut Span> {
        let related = self.related.iter_mut().map(|(span, _)| span);
        [&mut self.span]
            .into_iter()
            .chain(related)
            .chain(self.fix.iter_mut().map(|it| &mut it.span))
    }

    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }

    /// The problem on one line: `file:line: message`.
    pub fn summary(&self, sources: &Sources) -> String {
        format!("{}: {}", sources.locate(self.span), self.text())
    }
}
