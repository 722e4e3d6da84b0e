//! Telling that two files hold one picture although their metadata differ.

use serde::{Deserialize, Serialize};
use std::{fmt, num::NonZeroU64, str::FromStr};

/// A digest of a file's last bytes. They are picture data in the common formats, and editors of metadata keep them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct PictureDigest(NonZeroU64);

impl PictureDigest {
    /// How many bytes it takes.
    pub const BYTES: u64 = 512;

    /// There is none for bytes that vary too little to be compressed picture data, such as padding.
    pub fn of(last_bytes: &[u8]) -> Option<Self> {
        const FEWEST_VALUES: usize = 64;
        let mut is_seen = [false; 256];
        last_bytes.iter().for_each(|&byte| is_seen[usize::from(byte)] = true);
        let digest = u64::from_le_bytes(*blake3::hash(last_bytes).as_bytes().first_chunk()?);
        NonZeroU64::new(digest).map(Self).filter(|_| is_seen.iter().filter(|&&is| is).count() >= FEWEST_VALUES)
    }
}

impl From<PictureDigest> for u64 {
    fn from(digest: PictureDigest) -> Self {
        digest.0.get()
    }
}

impl fmt::Display for PictureDigest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:016x}", self.0)
    }
}

impl FromStr for PictureDigest {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        u64::from_str_radix(text, 16).ok().and_then(NonZeroU64::new).map(Self).ok_or("no digest")
    }
}
