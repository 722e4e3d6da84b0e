//! Times queries beside stock Oxigraph.

fn main() {}
