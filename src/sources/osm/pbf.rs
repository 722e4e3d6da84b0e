//! The PBF format: blobs of protocol buffers, decoded in parallel and without copying.

use super::Filter;
use super::block::{Block, Ids, WAY};
use super::element::{Course, Cursor, Element, Extent, Source, Spot};
use super::wire::{Fields, repeated};
use anyhow::{Context, Result, bail, ensure};
use geo::Rect;
use rayon::prelude::*;
use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::Path;
use std::sync::OnceLock;

/// The format's own limits.
const MAX_HEADER: u64 = 64 << 10;
const MAX_BLOB: u64 = 32 << 20;

/// A PBF file and the places of its blobs.
pub struct Pbf<'a> {
    path: &'a Path,
    bounds: Option<Rect>,
    blobs: Vec<Blob>,
}

struct Blob {
    offset: u64,
    size: u64,
    /// Known once the blob has been read, so that later look-ups can skip it.
    ids: OnceLock<Ids>,
}

impl<'a> Pbf<'a> {
    /// Reads the file's header and finds its blobs.
    pub fn open(path: &'a Path) -> Result<Self> {
        let mut file = File::open(path)?;
        let (length, mut offset) = (file.metadata()?.len(), 0);
        let (mut blobs, mut bounds) = (Vec::new(), Extent::default());
        while offset < length {
            let cut = || format!("the file is cut short or damaged after byte {offset}");
            let mut prefix = [0; 4];
            file.seek(SeekFrom::Start(offset))?;
            file.read_exact(&mut prefix).with_context(cut)?;
            let header_size = u64::from(u32::from_be_bytes(prefix));
            ensure!(header_size <= MAX_HEADER, cut());
            let mut header = vec![0; header_size as usize];
            file.read_exact(&mut header).with_context(cut)?;
            let fields = Fields::<4>::of(&header).with_context(cut)?;
            let blob = Blob { offset: offset + 4 + header_size, size: fields.int(3)? as u64, ids: OnceLock::new() };
            ensure!((1..=MAX_BLOB).contains(&blob.size) && blob.offset + blob.size <= length, cut());
            offset = blob.offset + blob.size;
            match fields.bytes(1)? {
                b"OSMHeader" => bounds.extend(declared_bounds(&blob.unpack(path)?)?.corners()),
                b"OSMData" => blobs.push(blob),
                _ => {}
            }
        }
        Ok(Self { path, bounds: bounds.rect(), blobs })
    }

    /// Decodes the chosen blobs a few at a time, and passes on the results in file order.
    fn scan<T: Send>(
        &self,
        choose: impl Fn(&Ids) -> bool,
        decode: impl Fn(&Block) -> Result<T> + Sync,
        mut sink: impl FnMut(T) -> Result<()>,
    ) -> Result<()> {
        let chosen: Vec<_> = self.blobs.iter().filter(|blob| blob.ids.get().is_none_or(&choose)).collect();
        let read = |blob: &Blob| {
            let bytes = blob.unpack(self.path)?;
            let block = Block::new(&bytes)?;
            let value = decode(&block)?;
            if blob.ids.get().is_none() {
                _ = blob.ids.set(block.ids()?);
            }
            anyhow::Ok(value)
        };
        for chunk in chosen.chunks(16 * rayon::current_num_threads()) {
            let decoded: Vec<_> = chunk.par_iter().with_max_len(1).map(|blob| read(blob)).collect();
            for (blob, value) in chunk.iter().zip(decoded) {
                sink(value.with_context(|| format!("in the block at byte {}", blob.offset))?)?;
            }
        }
        Ok(())
    }

    /// Collects what `decode` finds for the ids, from the blobs whose `range` may hold some.
    fn look_up<T: Clone + Default + Send>(
        &self,
        ids: &[i64],
        range: impl Fn(&Ids) -> Option<(i64, i64)>,
        decode: impl Fn(&Block, &mut Cursor, &mut Vec<(usize, T)>) -> Result<()> + Sync,
    ) -> Result<Vec<T>> {
        let mut found = vec![T::default(); ids.len()];
        let holds = |(low, high)| ids.get(ids.partition_point(|&id| id < low)).is_some_and(|&id| id <= high);
        let decode = |block: &Block| {
            let mut hits = Vec::new();
            decode(block, &mut Cursor::new(ids), &mut hits)?;
            Ok(hits)
        };
        self.scan(
            |ids| range(ids).is_some_and(holds),
            decode,
            |hits| {
                hits.into_iter().for_each(|(index, value)| found[index] = value);
                Ok(())
            },
        )?;
        Ok(found)
    }
}

impl Source for Pbf<'_> {
    fn elements(&self, filter: &Filter, sink: &mut dyn FnMut(Element) -> Result<()>) -> Result<Option<Rect>> {
        let mut extent = Extent::default();
        self.scan(
            |_| true,
            |block| block.elements(filter),
            |(elements, part)| {
                extent.extend(part.corners());
                elements.into_iter().try_for_each(&mut *sink)
            },
        )?;
        Ok(self.bounds.or(extent.rect()))
    }

    fn ways(&self, ids: &[i64]) -> Result<Vec<Course>> {
        self.look_up(
            ids,
            |ids| ids.ways,
            |block, cursor, hits| {
                block.each(WAY, |way| {
                    if let Some(index) = cursor.find(way.int(1)?) {
                        hits.push((index, block.course(way)?));
                    }
                    Ok(())
                })
            },
        )
    }

    fn nodes(&self, ids: &[i64]) -> Result<Vec<Option<Spot>>> {
        self.look_up(
            ids,
            |ids| ids.nodes,
            |block, cursor, hits| {
                block.nodes(false, |id, spot, _| {
                    hits.extend(cursor.find(id).map(|index| (index, Some(spot))));
                    Ok(())
                })
            },
        )
    }
}

impl Blob {
    fn unpack(&self, path: &Path) -> Result<Vec<u8>> {
        let (mut file, mut packed) = (File::open(path)?, vec![0; self.size as usize]);
        file.seek(SeekFrom::Start(self.offset))?;
        file.read_exact(&mut packed)?;
        let fields = Fields::<8>::of(&packed)?;
        let size = fields.int(2)? as u64;
        ensure!(size <= MAX_BLOB, "a block claims {size} bytes, and the format allows {MAX_BLOB}");
        let mut bytes = Vec::new();
        if fields.has(1) {
            bytes.extend(fields.bytes(1)?);
        } else if fields.has(3) {
            bytes.reserve(size as usize);
            let status = flate2::Decompress::new(true).decompress_vec(
                fields.bytes(3)?,
                &mut bytes,
                flate2::FlushDecompress::Finish,
            );
            ensure!(status.is_ok_and(|status| status == flate2::Status::StreamEnd), "the zlib data is damaged");
        } else if fields.has(6) {
            bytes.resize(size as usize, 0);
            let unpacked = lz4_flex::block::decompress_into(fields.bytes(6)?, &mut bytes);
            ensure!(unpacked.is_ok_and(|length| length == bytes.len()), "the lz4 data is damaged");
        } else {
            bail!("only zlib and lz4 compression are supported; convert the file with `osmium cat`");
        }
        Ok(bytes)
    }
}

/// Checks that a header block asks for nothing unknown, and returns its box.
fn declared_bounds(header: &[u8]) -> Result<Extent> {
    for feature in repeated(header, 4) {
        match &*String::from_utf8_lossy(feature?) {
            "OsmSchema-V0.6" | "DenseNodes" => {}
            "HistoricalInformation" => {
                bail!("it holds the map's history; take one day's map with `osmium time-filter`")
            }
            other => bail!("it needs the unknown PBF feature {other:?}"),
        }
    }
    let (header, mut extent) = (Fields::<2>::of(header)?, Extent::default());
    if header.has(1) {
        let sides = Fields::<5>::of(header.bytes(1)?)?;
        let side = |number, limit: f64| sides.signed(number).map(|nano| (nano as f64 / 1e9).clamp(-limit, limit));
        extent.extend([Spot::new(side(4, 90.0)?, side(1, 180.0)?)?, Spot::new(side(3, 90.0)?, side(2, 180.0)?)?]);
    }
    Ok(extent)
}
