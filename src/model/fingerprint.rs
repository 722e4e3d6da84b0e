//! Digests of values in memory, for deciding whether work must be done again.

use std::hash::{Hash, Hasher};

/// A digest of a value. It may differ between builds, so it belongs only in keys that a new build may miss.
pub fn fingerprint(value: &impl Hash) -> blake3::Hash {
    let mut bytes = Bytes(Vec::new());
    value.hash(&mut bytes);
    blake3::hash(&bytes.0)
}

/// Gathers what `Hash` feeds it, because BLAKE3 is many times faster on one long piece.
struct Bytes(Vec<u8>);

impl Hasher for Bytes {
    fn write(&mut self, bytes: &[u8]) {
        self.0.extend(bytes);
    }

    fn finish(&self) -> u64 {
        unreachable!("`Hash` only writes")
    }
}
