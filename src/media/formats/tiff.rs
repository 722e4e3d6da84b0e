//! TIFF's directories, read in place. Only the fields that are asked for are touched, wherever in a file they lie.

use super::{Source, big, little};
use std::borrow::Cow;

/// Some bytes of a file, or in memory.
#[derive(Clone, Copy)]
pub enum Data<'a> {
    Memory(&'a [u8]),
    File { source: &'a Source, start: u64, length: u64 },
}

impl<'a> Data<'a> {
    /// The bytes of a file at `start`, as far as it has them.
    pub fn of(source: &'a Source, start: u64, length: u64) -> Self {
        Self::File { source, start: 0, length: source.size }.part(start, length)
    }

    pub fn length(self) -> u64 {
        match self {
            Self::Memory(bytes) => bytes.len() as u64,
            Self::File { length, .. } => length,
        }
    }

    /// Up to `length` bytes at `offset`.
    pub fn part(self, offset: u64, length: u64) -> Self {
        let offset = offset.min(self.length());
        let length = length.min(self.length() - offset);
        match self {
            Self::Memory(bytes) => Self::Memory(&bytes[offset as usize..][..length as usize]),
            Self::File { source, start, .. } => Self::File { source, start: start + offset, length },
        }
    }

    pub fn read(self) -> Cow<'a, [u8]> {
        match self {
            Self::Memory(bytes) => bytes.into(),
            Self::File { source, start, length } => source.bytes(start, length),
        }
    }
}

/// The data that a directory's offsets count in, and its byte order.
#[derive(Clone, Copy)]
pub struct Tiff<'a> {
    pub data: Data<'a>,
    pub little_endian: bool,
}

impl<'a> Tiff<'a> {
    /// The first directory after a header, whose magic number may be a maker's own.
    pub fn open(data: Data<'a>) -> Option<Directory<'a>> {
        let header = data.part(0, 8).read();
        let tiff = Self { data, little_endian: header.starts_with(b"II") };
        tiff.directory(tiff.number(&header, 4, 4)?)
    }

    /// The directory that an offset points to, where zero means none.
    pub fn directory(self, offset: u64) -> Option<Directory<'a>> {
        self.directory_at(offset).filter(|_| offset > 0)
    }

    /// The directory at an offset. One that is cut short keeps the fields that it has.
    pub fn directory_at(self, offset: u64) -> Option<Directory<'a>> {
        let count = self.number(&self.data.part(offset, 2).read(), 0, 2)?;
        Some(Directory { tiff: self, start: offset + 2, entries: self.data.part(offset + 2, 12 * count).read() })
    }

    /// The number in `size` bytes at `offset`, in this byte order.
    pub fn number(self, bytes: &[u8], offset: usize, size: usize) -> Option<u64> {
        if self.little_endian { little(bytes, offset, size) } else { big(bytes, offset, size) }
    }
}

/// How a field's values are written.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Byte,
    Ascii,
    Undefined,
    /// Whole numbers of so many bytes.
    Unsigned(usize),
    Signed(usize),
    Rational {
        signed: bool,
    },
}

/// A list of fields.
pub struct Directory<'a> {
    pub tiff: Tiff<'a>,
    start: u64,
    entries: Cow<'a, [u8]>,
}

impl<'a> Directory<'a> {
    /// The last field with a tag, unless its values run past the end.
    pub fn field(&self, tag: u16) -> Option<Field<'a>> {
        let tiff = self.tiff;
        let tag = if tiff.little_endian { tag.to_le_bytes() } else { tag.to_be_bytes() };
        let (entries, _) = self.entries.as_chunks::<12>();
        let index = entries.iter().rposition(|entry| entry[..2] == tag)?;
        let number = |offset, size| tiff.number(&entries[index], offset, size);
        let (kind, size) = match number(2, 2)? {
            1 => (Kind::Byte, 1),
            2 => (Kind::Ascii, 1),
            3 => (Kind::Unsigned(2), 2),
            4 | 13 => (Kind::Unsigned(4), 4),
            5 => (Kind::Rational { signed: false }, 8),
            7 => (Kind::Undefined, 1),
            8 => (Kind::Signed(2), 2),
            9 => (Kind::Signed(4), 4),
            10 => (Kind::Rational { signed: true }, 8),
            _ => return None,
        };
        let length = size * number(4, 4)?;
        let offset = if length <= 4 { self.start + 12 * index as u64 + 8 } else { number(8, 4)? };
        let data = tiff.data.part(offset, length);
        (data.length() == length).then_some(Field { kind, offset, data, tiff })
    }

    /// The directory that a field points to.
    pub fn child(&self, tag: u16) -> Option<Self> {
        self.tiff.directory(*self.field(tag)?.numbers().first()? as u64)
    }
}

/// A tag's values, not yet read.
pub struct Field<'a> {
    pub kind: Kind,
    /// Where they are in the TIFF data.
    pub offset: u64,
    pub data: Data<'a>,
    tiff: Tiff<'a>,
}

impl<'a> Field<'a> {
    /// Its bytes or its first string, unless it holds numbers.
    pub fn bytes(&self) -> Option<Cow<'a, [u8]>> {
        let bytes = matches!(self.kind, Kind::Byte | Kind::Ascii | Kind::Undefined).then(|| self.data.read())?;
        let end = bytes.iter().position(|&byte| byte == 0).filter(|_| self.kind == Kind::Ascii).unwrap_or(bytes.len());
        Some(match bytes {
            Cow::Borrowed(bytes) => bytes[..end].into(),
            Cow::Owned(bytes) => bytes[..end].to_vec().into(),
        })
    }

    /// Its first whole number, or up to three fractions, which is as many as an angle or a time has.
    pub fn numbers(&self) -> Vec<f64> {
        let bytes = self.data.part(0, 24).read();
        let number = |offset: usize, size: usize, signed: bool| {
            let (value, spare) = (self.tiff.number(&bytes, offset, size)?, 64 - 8 * size);
            Some(if signed { ((value << spare) as i64 >> spare) as f64 } else { value as f64 })
        };
        match self.kind {
            Kind::Unsigned(size) => number(0, size, false).into_iter().collect(),
            Kind::Signed(size) => number(0, size, true).into_iter().collect(),
            Kind::Rational { signed } => {
                (0..3).map_while(|at| Some(number(8 * at, 4, signed)? / number(8 * at + 4, 4, signed)?)).collect()
            }
            Kind::Byte | Kind::Ascii | Kind::Undefined => Vec::new(),
        }
    }
}
