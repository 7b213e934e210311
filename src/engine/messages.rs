//! Says the built-in messages.
