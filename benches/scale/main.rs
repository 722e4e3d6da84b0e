//! Times scanning and narrating beside their peers.

fn main() {}
