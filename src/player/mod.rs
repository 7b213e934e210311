//! A story for a player, without the debugger: JSON requests in, JSON replies out.
//!
//! The C library, the web page and `clew play` all drive a [`Player`]. `clew serve` reads the same
//! requests and writes the same replies, around the debugger's session.

mod history;
mod locale;
pub mod notation;
mod open;
mod play;
mod reply;
mod request;
#[cfg(test)]
mod tests;
mod waits;

pub use self::locale::{find_locale, load_in, untranslated};
pub use self::open::open;
pub use self::play::{Player, is_background, nothing_to_undo};
pub use self::reply::{Reply, Turn, refusal_alone, transcript_json};
pub use self::request::{Envelope, MAX_REQUEST_BYTES, Request, check_line_size, too_long};
pub use self::waits::WaitLog;
