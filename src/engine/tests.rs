//! Stories played from start to end.
