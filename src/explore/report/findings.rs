//! The report's types.

use super::words::{counted, states};
use crate::debug::Route;
use crate::engine::Status;
use crate::source::Span;
use crate::world::Ending;

#[derive(Clone, Debug, PartialEq)]
pub struct Report {
    /// Exact up to 2^53.
    pub states: f64,
    /// One for each block that ends the story, the nearest first.
    pub endings: Vec<Finding>,
    /// The most serious kinds first.
    pub findings: Vec<Finding>,
    /// A sentence for each thing that was cut off or sampled.
    pub gaps: Vec<String>,
    pub assumptions: Vec<String>,
    /// The author's conditions that are proved to hold at every wait.
    pub proved: Vec<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Finding {
    pub kind: Kind,
    pub message: String,
    pub span: Option<Span>,
    /// It shows the thing. For what never runs, it goes as near as it can.
    pub route: Option<Route>,
    /// It is false for what only seems so, because the search was not complete.
    pub is_proved: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Ending(Ending),
    Fault,
    /// A condition that should always hold does not.
    Violation,
    Unwinnable,
    Softlock,
    Unreached,
}

impl Kind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Ending(ending) => Status::from(ending).name(),
            Self::Fault => "fault",
            Self::Violation => "violation",
            Self::Unwinnable => "unwinnable",
            Self::Softlock => "softlock",
            Self::Unreached => "unreached",
        }
    }

    /// Whether it spoils the story for a player.
    pub fn is_serious(self) -> bool {
        !matches!(self, Self::Ending(_) | Self::Unreached)
    }
}

impl Finding {
    /// Whether it is known to spoil the story for a player.
    pub fn is_serious(&self) -> bool {
        self.is_proved && self.kind.is_serious()
    }
}

impl Report {
    /// Nothing was cut off or sampled.
    pub fn is_complete(&self) -> bool {
        self.gaps.is_empty()
    }

    /// What was searched, and how much was found.
    pub fn summary(&self) -> String {
        format!(
            "Searched {}, in {}: {}, {}.",
            if self.is_complete() { "completely" } else { "in part" },
            states(self.states),
            counted(self.endings.len(), "ending"),
            counted(self.findings.len(), "finding")
        )
    }
}
