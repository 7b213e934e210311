//! Writes a story as one web page.
