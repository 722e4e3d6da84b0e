//! The library in other formats.
