//! JPEG, which can be decoded at a half, a quarter or an eighth of its size.

use super::check_size;
use anyhow::{Context, Result};
use image::RgbImage;
use zune_jpeg::{
    JpegDecoder,
    zune_core::{
        bytestream::ZCursor,
        options::{DecoderOptions, JpegScale},
    },
};

/// What the header of a JPEG stream says.
pub struct Header {
    /// The width and height.
    pub size: (u32, u32),
    /// Whether there is more than a grey channel.
    pub has_colour: bool,
}

fn decoder(bytes: &[u8], scale: Option<JpegScale>) -> JpegDecoder<ZCursor<&[u8]>> {
    let options = DecoderOptions::default().set_strict_mode(false).jpeg_set_scale(scale);
    JpegDecoder::new_with_options(ZCursor::new(bytes), options.set_max_width(usize::MAX).set_max_height(usize::MAX))
}

/// Reads the header alone.
pub fn header(bytes: &[u8]) -> Result<Header> {
    let mut decoder = decoder(bytes, None);
    decoder.decode_headers()?;
    let info = decoder.info().context("the JPEG header is missing")?;
    Ok(Header { size: (info.width.into(), info.height.into()), has_colour: info.components > 1 })
}

/// Decodes at the smallest scale that leaves half as much again as `min_side`, since reduced decoding filters coarsely.
pub fn decode(bytes: &[u8], min_side: u32) -> Result<RgbImage> {
    let (width, height) = header(bytes)?.size;
    check_size((width, height))?;
    let scale = [JpegScale::Eighth, JpegScale::Quarter, JpegScale::Half]
        .into_iter()
        .find(|scale| width.min(height) / scale.denominator() as u32 >= min_side.saturating_add(min_side / 2));
    let mut decoder = decoder(bytes, scale);
    let pixels = decoder.decode()?;
    decoder
        .output_dimensions()
        .and_then(|(width, height)| RgbImage::from_raw(width as u32, height as u32, pixels))
        .context("the JPEG's colours cannot be turned into RGB")
}
