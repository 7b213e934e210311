//! The names of the panes.

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Pane {
    Story,
    Options,
    State,
    Stack,
    Source,
    Problems,
    Timeline,
    Map,
    Tests,
    /// It has a tab only in a story that can start a flow.
    Flows,
    /// The debugger's last answer. It opens above the input line.
    Answer,
}

impl Pane {
    pub const TABS: [Self; 10] = [
        Self::Story,
        Self::Options,
        Self::State,
        Self::Stack,
        Self::Source,
        Self::Problems,
        Self::Timeline,
        Self::Map,
        Self::Tests,
        Self::Flows,
    ];

    /// Whether its rows start the story off, after which a stop is better seen in the source.
    pub fn leads_into_play(self) -> bool {
        matches!(self, Self::Options | Self::Problems | Self::Tests | Self::Map | Self::Flows)
    }

    /// Whether it takes room from the other panes while it has the keyboard.
    pub fn grows_when_focused(self) -> bool {
        matches!(self, Self::Problems | Self::Map | Self::Tests | Self::Flows)
    }

    pub fn title(self) -> &'static str {
        match self {
            Self::Story => "Story",
            Self::Options => "Options",
            Self::State => "State",
            Self::Stack => "Lua stack",
            Self::Source => "Source",
            Self::Problems => "Problems",
            Self::Timeline => "Timeline",
            Self::Map => "Map",
            Self::Tests => "Tests",
            Self::Flows => "Flows",
            Self::Answer => "Answer",
        }
    }
}
