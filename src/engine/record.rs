//! Changes, recorded by what they mean so that they can be replayed on an edited world.

#[derive(Clone, Debug, PartialEq)]
pub struct Recorded {
    /// The change as an input line: `go north`, `!attacked goblin 3`, `:do set gold 9`.
    pub line: String,
}

impl std::fmt::Display for Recorded {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.line)
    }
}
