//! Tests of albums.
