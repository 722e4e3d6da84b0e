//! Tests that drive the real binary. They form one test program, because each one links RocksDB.

mod albums;
mod clocks;
mod commands;
mod corrections;
mod docs;
mod domains;
mod evidence;
mod exports;
mod highlights;
mod immich;
mod knowledge;
mod layers;
mod learning;
mod network;
mod occasions;
mod package;
mod people;
mod queries;
mod reliability;
mod scan;
mod search;
mod serve;
mod sources;
mod support;
mod vision;
