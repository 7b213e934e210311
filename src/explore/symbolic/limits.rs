//! Where a search of sets gives up.

/// The story is more than this search can finish within its limits.
#[derive(Debug)]
pub struct TooLarge;

pub type Attempt<T> = Result<T, TooLarge>;

/// The values of one variable. One that has more is likely to grow for ever.
pub const MOST_VALUES: usize = 4_096;
/// With more values than this, a map or an ink list is split into its elements.
pub const MOST_UNSPLIT_VALUES: usize = 64;
pub const MOST_LOCATIONS: usize = 200_000;
/// What all their running calls hold.
pub const MOST_LOCATION_BYTES: usize = 128 << 20;
/// The nodes of all decision trees. With their rules, each takes about 100 bytes.
pub const MOST_TREE_NODES: usize = 5_000_000;
/// The runs that it may take to come back to a location inside Lua.
pub const MOST_REPLAYS: usize = 200;
/// The rolls of one rule.
pub const MOST_ROLLS: usize = 8;

pub fn within(amount: usize, most: usize) -> Attempt<()> {
    if amount <= most { Ok(()) } else { Err(TooLarge) }
}
