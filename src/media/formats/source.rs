//! A file read in small pieces, at a bounded cost.

use crate::model::{PhotoId, PictureDigest};
use std::{
    borrow::Cow,
    cell::{Cell, OnceCell},
    fs::File,
    io,
    os::unix::fs::FileExt,
    path::Path,
};

/// Read on opening. It holds all the metadata of most pictures.
const HEAD: u64 = 16 << 10;
/// No block of metadata is longer.
const LONGEST: u64 = 8 << 20;
/// The bytes that one file may cost, with each request counted as at least `REQUEST`.
const BUDGET: u64 = 64 << 20;
const REQUEST: u64 = 1 << 10;

/// An open media file.
pub struct Source {
    file: File,
    /// The file's length.
    pub size: u64,
    /// The file's first bytes.
    pub head: Vec<u8>,
    spent: Cell<u64>,
    error: OnceCell<io::Error>,
}

impl Source {
    /// Opens the file and reads its head.
    pub fn open(path: &Path) -> io::Result<Self> {
        let file = File::open(path)?;
        let size = file.metadata()?.len();
        let mut head = vec![0; size.min(HEAD) as usize];
        file.read_exact_at(&mut head, 0)?;
        Ok(Self { file, size, head, spent: Cell::new(0), error: OnceCell::new() })
    }

    /// Up to `length` bytes at `offset`. There are none once the budget is spent, which ends every loop over a file.
    pub fn bytes(&self, offset: u64, length: u64) -> Cow<'_, [u8]> {
        let length = length.min(self.size.saturating_sub(offset)).min(LONGEST);
        self.spent.set(self.spent.get() + length.max(REQUEST));
        if length == 0 || self.spent.get() > BUDGET {
            return Cow::default();
        }
        if offset + length <= self.head.len() as u64 {
            return Cow::Borrowed(&self.head[offset as usize..][..length as usize]);
        }
        let mut bytes = vec![0; length as usize];
        if let Err(error) = self.file.read_exact_at(&mut bytes, offset) {
            self.error.get_or_init(|| error);
            bytes.clear();
        }
        Cow::Owned(bytes)
    }

    /// A digest of the size, the head, and samples from the middle and the end, where the picture is.
    pub fn id(&self) -> PhotoId {
        const SAMPLE: u64 = 4 << 10;
        let sample = |offset| if self.size > HEAD { self.bytes(offset, SAMPLE) } else { Cow::default() };
        // BLAKE3 works on many blocks side by side only if it is given them at once.
        let rest =
            [&*sample(self.size / 2), &sample(self.size.saturating_sub(SAMPLE)), &self.size.to_le_bytes()].concat();
        Self::digest(blake3::Hasher::new().update(&self.head).update(&rest))
    }

    /// The digest of the last bytes.
    pub fn picture_digest(&self) -> Option<PictureDigest> {
        PictureDigest::of(&self.bytes(self.size.saturating_sub(PictureDigest::BYTES), PictureDigest::BYTES))
    }

    /// What a hasher has seen, as an identity.
    pub fn digest(hasher: &blake3::Hasher) -> PhotoId {
        let mut bytes = [0; 16];
        hasher.finalize_xof().fill(&mut bytes);
        PhotoId(u128::from_be_bytes(bytes))
    }

    /// Reports the first read that failed, so that a failing disk is not taken for a file without metadata.
    pub fn finish(self) -> io::Result<()> {
        self.error.into_inner().map_or(Ok(()), Err)
    }
}
