//! What decides the exit code.

/// How a subcommand came out, if it could do its job.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    Fine,
    Findings,
}

impl Verdict {
    pub fn findings_if(has_findings: bool) -> Self {
        if has_findings { Self::Findings } else { Self::Fine }
    }
}
