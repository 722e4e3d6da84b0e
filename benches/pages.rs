//! Page latency.

fn main() {}
