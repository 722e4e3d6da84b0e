use super::*;
use crate::{
    testing::{shared, skip},
    vision::testing::scene,
};
use image::{GrayImage, Luma, Rgb};

fn open(name: &str, bytes: &[u8], orientation: Option<u16>, min_side: u32) -> Result<Picture> {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join(name), bytes).unwrap();
    Picture::open(&folder.path().join(name), orientation, min_side)
}

fn file(pixels: impl Into<DynamicImage>, format: ImageFormat) -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    pixels.into().write_to(&mut bytes, format).unwrap();
    bytes.into_inner()
}

fn plain_jpeg(width: u32, height: u32) -> Vec<u8> {
    file(RgbImage::from_pixel(width, height, Rgb([200, 40, 40])), ImageFormat::Jpeg)
}

fn error(outcome: Result<Picture>) -> String {
    format!("{:#}", outcome.unwrap_err())
}

#[test]
fn formats_are_known_by_content() {
    for format in [ImageFormat::Png, ImageFormat::WebP, ImageFormat::Tiff] {
        assert_eq!(open("a.jpg", &file(scene(1), format), None, 240).unwrap().0, scene(1));
    }
}

#[test]
fn large_pictures_are_reduced() {
    let (jpeg, png) = (file(scene(1), ImageFormat::Jpeg), file(scene(1), ImageFormat::Png));
    let size = |bytes, min_side| open("a", bytes, None, min_side).unwrap().dimensions();
    assert_eq!([20, 40, 80, 81, 999].map(|side| size(&jpeg, side).1), [30, 60, 120, 240, 240]);
    assert_eq!(size(&png, 30), (80, 60));
}

#[test]
fn grey_jpegs_become_rgb_at_every_scale() {
    let grey = file(GrayImage::from_pixel(64, 64, Luma([96])), ImageFormat::Jpeg);
    for min_side in [4, 64] {
        assert!(open("a.jpg", &grey, None, min_side).unwrap().0.iter().all(|level| level.abs_diff(96) <= 1));
    }
}

#[test]
fn every_orientation_moves_the_first_pixel_to_its_corner() {
    let png = file(RgbImage::from_fn(3, 2, |x, y| Rgb([u8::from(x + y == 0); 3])), ImageFormat::Png);
    let corner = |code| {
        let picture = open("a.png", &png, Some(code), 9).unwrap();
        picture.0.enumerate_pixels().find_map(|(x, y, pixel)| (pixel[0] == 1).then_some((x, y))).unwrap()
    };
    let corners = [(0, 0), (2, 0), (2, 1), (0, 1), (0, 0), (1, 0), (1, 2), (0, 2), (0, 0), (0, 0)];
    assert_eq!([1, 2, 3, 4, 5, 6, 7, 8, 0, 262].map(corner), corners);
}

#[test]
fn a_raw_file_gives_its_smallest_sufficient_preview() {
    let tiles = plain_jpeg(64, 64).repeat(6);
    let mask = file(GrayImage::new(80, 60), ImageFormat::Jpeg);
    let parts =
        [b"II*\0\xFF\xD8\xFFsensor".to_vec(), plain_jpeg(120, 90), tiles, mask, plain_jpeg(96, 72), plain_jpeg(16, 12)];
    let size = |min_side| open("a.NEF", &parts.concat(), None, min_side).unwrap().dimensions();
    assert_eq!([12, 60, 500].map(size), [(16, 12), (96, 72), (120, 90)]);
    assert_eq!(open("a.dng", &file(scene(1), ImageFormat::Tiff), None, 240).unwrap().0, scene(1));
    assert!(error(open("a.cr2", &parts[0], None, 9)).ends_with("a.cr2: the RAW file holds no readable preview"));
}

#[test]
fn a_huge_picture_is_refused_from_its_header() {
    let mut jpeg = plain_jpeg(8, 8);
    let frame = memchr::memmem::find(&jpeg, &[0xFF, 0xC0]).unwrap();
    jpeg[frame + 5..frame + 9].fill(0xEA);
    assert!(error(open("a.jpg", &jpeg, None, 9)).ends_with("60138 by 60138 is over the limit of 300 megapixels"));
    let strip = file(GrayImage::new(200_001, 1), ImageFormat::Png);
    assert!(error(open("a.png", &strip, None, 9)).ends_with("over the limit of 200000 pixels a side"));
}

#[test]
fn files_cut_short_give_a_picture_or_an_error_that_names_them() {
    let pixels = Picture(scene(1)).resized(24, 16);
    let formats = [ImageFormat::Jpeg, ImageFormat::Png, ImageFormat::WebP, ImageFormat::Tiff];
    let heic = b"\0\0\0\x18ftypheic\0\0\0\0mif1heic".to_vec();
    for bytes in formats.map(|format| file(pixels.clone(), format)).into_iter().chain([heic]) {
        for length in (0..bytes.len()).step_by(11) {
            match open("cut", &bytes[..length], None, 16) {
                Ok(picture) => assert_eq!(picture.dimensions(), (24, 16)),
                Err(error) => assert!(error.to_string().ends_with("cut")),
            }
        }
    }
}

#[test]
fn thumbnails_keep_their_shape_and_are_never_enlarged() {
    let size = |pixels, max_side| jpeg::header(&Picture(pixels).jpeg(max_side)).unwrap().size;
    assert_eq!([100, 999].map(|max_side| size(scene(1), max_side)), [(100, 75), (320, 240)]);
    assert_eq!(size(RgbImage::new(900, 1), 30), (30, 1));
}

#[test]
fn files_from_real_cameras_are_upright() {
    let Some(media) = shared("formats/media") else { return };
    let files = [
        ("raw/canon-r6.cr3", 1, false),
        ("raw/canon_eos_6d.dng", 8, true),
        ("raw/FujiFilm.raf", 1, false),
        ("raw/sample.arw", 1, false),
        ("heic/iphone_15_pro.heic", 6, true),
        ("heic/iphone_7.heic", 6, true),
        ("heic/IMG_2682.heic", 1, false),
        ("avif/exif.avif", 1, true),
    ];
    for (name, orientation, is_portrait) in files {
        match Picture::open(&media.join(name), Some(orientation), 224) {
            Err(error) if error.is::<MissingLibheif>() => skip(format_args!("{name}: {error:#}")),
            outcome => {
                let (width, height) = outcome.unwrap().dimensions();
                assert_eq!(height > width, is_portrait, "{name}");
            }
        }
    }
}
