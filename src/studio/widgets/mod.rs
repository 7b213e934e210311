//! The pieces that panes and overlays are drawn from.

mod border;
mod list;
mod styled;

pub use border::{Tab, draw_border, draw_scrollbar, draw_tabs};
pub use list::{List, Motion, Row};
pub use styled::Styled;
