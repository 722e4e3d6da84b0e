//! Files to upright pixels, at little more than the size that is needed.

mod clip;
mod heif;
mod jpeg;
mod raw;
#[cfg(test)]
mod tests;

pub use heif::MissingLibheif;

use anyhow::{Context, Result, bail, ensure};
use fast_image_resize::{
    FilterType, ResizeAlg, ResizeOptions, Resizer,
    images::{TypedImage, TypedImageRef},
    pixels::U8x3,
};
use image::{
    DynamicImage, ImageDecoder, ImageFormat, ImageReader, Limits, RgbImage, codecs::jpeg::JpegEncoder,
    metadata::Orientation,
};
use std::{fs, io::Cursor, path::Path};

/// Above the largest phone sensors (200 megapixels) and panoramas.
const MAX_PIXELS: u64 = 300_000_000;
const MAX_SIDE: u32 = 200_000;
const MAX_BYTES: u64 = 2 << 30;
const THUMBNAIL_QUALITY: u8 = 82;

/// Upright RGB pixels, at least one each way.
#[derive(Clone, Debug)]
pub struct Picture(pub(super) RgbImage);

impl Picture {
    /// Decodes a file, reduced as far as is cheap while its shorter side keeps `min_side` pixels.
    ///
    /// `orientation` is the EXIF code. The rotation that HEIC and AVIF files usually carry outranks it. Where libheif
    /// is absent, their error says how to install it.
    pub fn open(path: &Path, orientation: Option<u16>, min_side: u32) -> Result<Self> {
        Self::read(path, orientation, min_side.max(1)).with_context(|| format!("cannot decode {}", path.display()))
    }

    /// Decodes a small JPEG, PNG or WebP picture that is at hand.
    pub fn decode(bytes: &[u8]) -> Result<Self> {
        Ok(Self(decode_whole(bytes, image::guess_format(bytes)?)?))
    }

    /// As [`Picture::open`], for a frame of a clip. `None` if it has no preview, and ffmpeg is absent or cannot decode it.
    pub fn of_clip(path: &Path, min_side: u32) -> Option<Self> {
        let frame = path.is_file().then(|| clip::frame(path, min_side))?;
        Some(Self(frame.ok()??).reduced(min_side))
    }

    fn read(path: &Path, mut orientation: Option<u16>, min_side: u32) -> Result<Self> {
        let metadata = fs::metadata(path)?;
        ensure!(metadata.is_file(), "it is not a regular file");
        ensure!(metadata.len() <= MAX_BYTES, "the file is over the limit of {} GiB", MAX_BYTES >> 30);
        let bytes = fs::read(path)?;
        let pixels = match image::guess_format(&bytes) {
            Ok(ImageFormat::Jpeg) => jpeg::decode(&bytes, min_side)?,
            _ if raw::is_raw(path) => raw::preview(&bytes, min_side)?,
            _ if heif::is_heif(&bytes) => {
                orientation = orientation.filter(|_| !heif::has_own_orientation(&bytes));
                heif::decode(&bytes, min_side)?
            }
            Ok(format) => decode_whole(&bytes, format)?,
            Err(_) => bail!("it is not a JPEG, PNG, WebP, TIFF, HEIC, AVIF or RAW picture"),
        };
        let mut picture = DynamicImage::from(Self(pixels).reduced(min_side).0);
        if let Some(orientation) = orientation.and_then(|code| Orientation::from_exif(code.try_into().ok()?)) {
            picture.apply_orientation(orientation);
        }
        Ok(Self(picture.into_rgb8()))
    }

    /// The width and height in pixels.
    pub fn dimensions(&self) -> (u32, u32) {
        self.0.dimensions()
    }

    /// A JPEG file with no side over `max_side`, and no metadata.
    pub fn jpeg(&self, max_side: u32) -> Vec<u8> {
        let longer = self.0.width().max(self.0.height());
        let pixels = self.scaled(max_side.min(longer).min(u16::MAX.into()), longer);
        let mut file = Vec::new();
        JpegEncoder::new_with_quality(&mut file, THUMBNAIL_QUALITY)
            .encode_image(&pixels)
            .expect("each side is between 1 and 65,535");
        file
    }

    /// Stretches to the given size with the bicubic filter that the model's reference preprocessing uses.
    pub(super) fn resized(&self, width: u32, height: u32) -> RgbImage {
        let mut result = RgbImage::new(width, height);
        let source = TypedImageRef::<U8x3>::from_buffer(self.0.width(), self.0.height(), &self.0);
        let target = TypedImage::from_buffer(width, height, &mut result);
        let (source, mut target) = source.ok().zip(target.ok()).expect("an RgbImage has three bytes to a pixel");
        let options = ResizeOptions::new().resize_alg(ResizeAlg::Convolution(FilterType::CatmullRom));
        Resizer::new().resize_typed(&source, &mut target, &options).expect("nothing is cropped");
        result
    }

    fn scaled(&self, to: u32, from: u32) -> RgbImage {
        let scale = |side| (f64::from(side) * f64::from(to) / f64::from(from)).round().max(1.0) as u32;
        self.resized(scale(self.0.width()), scale(self.0.height()))
    }

    /// Bounds the memory held by a picture that had to be decoded whole.
    fn reduced(self, min_side: u32) -> Self {
        let shorter = self.0.width().min(self.0.height());
        if shorter / 3 > min_side { Self(self.scaled(2 * min_side, shorter)) } else { self }
    }
}

fn decode_whole(bytes: &[u8], format: ImageFormat) -> Result<RgbImage> {
    let mut reader = ImageReader::with_format(Cursor::new(bytes), format);
    let mut limits = Limits::default();
    limits.max_alloc = Some(MAX_BYTES);
    reader.limits(limits);
    let decoder = reader.into_decoder()?;
    check_size(decoder.dimensions())?;
    Ok(DynamicImage::from_decoder(decoder)?.into_rgb8())
}

fn check_size((width, height): (u32, u32)) -> Result<()> {
    let pixels = u64::from(width) * u64::from(height);
    ensure!(pixels > 0, "the picture has no pixels");
    ensure!(width.max(height) <= MAX_SIDE, "{width} by {height} is over the limit of {MAX_SIDE} pixels a side");
    ensure!(pixels <= MAX_PIXELS, "{width} by {height} is over the limit of {} megapixels", MAX_PIXELS / 1_000_000);
    Ok(())
}

/// Orders the versions of a picture by their shorter side: the smallest that suffices, or else the largest, is first.
fn preference((width, height): (u32, u32), min_side: u32) -> (bool, u32) {
    let shorter = width.min(height);
    (shorter < min_side, shorter.abs_diff(min_side))
}
