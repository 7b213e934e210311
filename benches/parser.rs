//! How the cost of a command grows with the things in reach.

fn main() {}
