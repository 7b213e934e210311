//! The ink language: text to a syntax tree that tolerates errors.
