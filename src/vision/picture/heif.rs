//! HEIC and AVIF through libheif, which is loaded at run time so that building and running do not need it.

use super::{check_size, preference};
use anyhow::{Context, Result, bail};
use image::RgbImage;
use libloading::Library;
use std::{
    ffi::{CStr, c_char, c_int, c_void},
    ptr::{null, null_mut},
    sync::LazyLock,
};

const LIBRARY_NAMES: [&str; 4] =
    ["libheif.so.1", "libheif.1.dylib", "/opt/homebrew/lib/libheif.1.dylib", "/usr/local/lib/libheif.1.dylib"];
const BRANDS: [&[u8]; 8] = [b"heic", b"heix", b"heim", b"heis", b"mif1", b"msf1", b"avif", b"avis"];

// Values of libheif's enumerations.
const COLORSPACE_RGB: c_int = 1;
const CHROMA_INTERLEAVED_RGB: c_int = 10;
const CHANNEL_INTERLEAVED: c_int = 10;
/// "Unsupported codec", and what later versions say when no plug-in decodes it.
const SUBERRORS_NO_DECODER: [c_int; 2] = [3000, 6003];
/// 1.18.0, as libheif numbers it. Earlier versions refuse the gain maps that iPhones write since iOS 18.
const READS_GAIN_MAPS: u32 = 0x0112_0000;

/// What must be installed before some pictures can be decoded.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum MissingLibheif {
    /// The library, or its decoder for the file's codec.
    #[error(
        "HEIC and AVIF pictures need libheif and its decoders: run `brew install libheif`, `dnf install libheif \
         libheif-freeworld` or `apt install libheif1` (with libheif-plugin-libde265 and libheif-plugin-dav1d, where \
         they exist)"
    )]
    Decoder,
    /// A later version of the library.
    #[error(
        "HEIC pictures from recent iPhones need libheif 1.18 or later: on Debian 12 run `apt install -t \
         bookworm-backports libheif1 libheif-plugin-libde265`, and elsewhere upgrade libheif"
    )]
    Version,
}

/// Whether the file starts as HEIC and AVIF files do.
pub fn is_heif(bytes: &[u8]) -> bool {
    bytes.get(4..12).and_then(|start| start.strip_prefix(b"ftyp")).is_some_and(|brand| BRANDS.contains(&brand))
}

/// Whether the file has a rotation or mirror property, which [`decode`] applies. Some editors leave only the EXIF tag.
pub fn has_own_orientation(bytes: &[u8]) -> bool {
    [b"\0\0\0\x09irot", b"\0\0\0\x09imir"].iter().any(|property| memchr::memmem::find(bytes, *property).is_some())
}

/// Decodes the main image, or its thumbnail if that suffices.
pub fn decode(bytes: &[u8], min_side: u32) -> Result<RgbImage> {
    static LIBHEIF: LazyLock<Option<Libheif>> = LazyLock::new(|| LIBRARY_NAMES.into_iter().find_map(Libheif::load));
    let libheif = LIBHEIF.as_ref().ok_or(MissingLibheif::Decoder)?;
    // SAFETY: the function takes nothing and returns a constant.
    let version = unsafe { (libheif.get_version_number)() };
    libheif.decode(bytes, min_side).map_err(|error| match is_too_new(bytes, version) {
        true if !error.is::<MissingLibheif>() => MissingLibheif::Version.into(),
        _ => error,
    })
}

/// Whether the file has a tone-map item or brand, which this version of libheif does not know.
fn is_too_new(bytes: &[u8], version: u32) -> bool {
    const METADATA: usize = 64 << 10;
    version < READS_GAIN_MAPS && memchr::memmem::find(&bytes[..bytes.len().min(METADATA)], b"tmap").is_some()
}

type Pointer = *mut c_void;

#[repr(C)]
struct Status {
    code: c_int,
    subcode: c_int,
    message: *const c_char,
}

impl Status {
    fn check(self) -> Result<()> {
        match self {
            Self { code: 0, .. } => Ok(()),
            Self { subcode, .. } if SUBERRORS_NO_DECODER.contains(&subcode) => bail!(MissingLibheif::Decoder),
            // SAFETY: libheif always sets the message, and it lives as long as the object that failed.
            Self { message, .. } => bail!("{}", unsafe { CStr::from_ptr(message) }.to_string_lossy().trim()),
        }
    }
}

/// One of libheif's objects, released when dropped.
struct Owned(Pointer, unsafe extern "C" fn(Pointer));

impl Owned {
    fn new(release: unsafe extern "C" fn(Pointer), create: impl FnOnce(*mut Pointer) -> Status) -> Result<Self> {
        let mut pointer = null_mut();
        create(&raw mut pointer).check()?;
        Ok(Self(pointer, release))
    }
}

impl Drop for Owned {
    fn drop(&mut self) {
        // SAFETY: the function is the one that releases this kind of object, and nothing else owns it.
        unsafe { (self.1)(self.0) }
    }
}

macro_rules! functions {
    ($($name:ident($($argument:ty),*) $(-> $result:ty)?;)*) => {
        #[expect(non_snake_case, reason = "the fields have libheif's names")]
        struct Libheif {
            $($name: unsafe extern "C" fn($($argument),*) $(-> $result)?,)*
            _library: Library,
        }

        impl Libheif {
            fn load(name: &str) -> Option<Self> {
                // SAFETY: the signatures are those of libheif's stable interface, and the library outlives them.
                unsafe {
                    let library = Library::new(name).ok()?;
                    let heif = Self {
                        $($name: *library.get(concat!("heif_", stringify!($name))).ok()?,)*
                        _library: library,
                    };
                    // A plug-in that fails to load is reported when a file needs it.
                    (heif.init)(null());
                    Some(heif)
                }
            }
        }
    };
}

functions! {
    init(*const c_void) -> Status;
    get_version_number() -> u32;
    context_alloc() -> Pointer;
    context_free(Pointer);
    context_read_from_memory_without_copy(Pointer, *const u8, usize, *const c_void) -> Status;
    context_get_primary_image_handle(Pointer, *mut Pointer) -> Status;
    image_handle_release(Pointer);
    image_handle_get_width(Pointer) -> c_int;
    image_handle_get_height(Pointer) -> c_int;
    image_handle_get_list_of_thumbnail_IDs(Pointer, *mut u32, c_int) -> c_int;
    image_handle_get_thumbnail(Pointer, u32, *mut Pointer) -> Status;
    decode_image(Pointer, *mut Pointer, c_int, c_int, *const c_void) -> Status;
    image_release(Pointer);
    image_get_width(Pointer, c_int) -> c_int;
    image_get_height(Pointer, c_int) -> c_int;
    image_get_plane_readonly(Pointer, c_int, *mut c_int) -> *const u8;
}

impl Libheif {
    fn decode(&self, bytes: &[u8], min_side: u32) -> Result<RgbImage> {
        // SAFETY: `bytes` outlives the context, which outlives the handles; `ids` has the length that is passed.
        unsafe {
            let context = Owned((self.context_alloc)(), self.context_free);
            (self.context_read_from_memory_without_copy)(context.0, bytes.as_ptr(), bytes.len(), null()).check()?;
            let release = self.image_handle_release;
            let main = Owned::new(release, |out| (self.context_get_primary_image_handle)(context.0, out))?;
            let mut ids = [0; 8];
            let count = (self.image_handle_get_list_of_thumbnail_IDs)(main.0, ids.as_mut_ptr(), ids.len() as c_int);
            let mut handles: Vec<Owned> = (ids.into_iter().take(count as usize))
                .filter_map(|id| Owned::new(release, |out| (self.image_handle_get_thumbnail)(main.0, id, out)).ok())
                .collect();
            handles.push(main);
            let size = |handle: &Owned| {
                ((self.image_handle_get_width)(handle.0) as u32, (self.image_handle_get_height)(handle.0) as u32)
            };
            let best = handles.iter().min_by_key(|handle| preference(size(handle), min_side)).context("no image")?;
            check_size(size(best))?;
            self.pixels(best)
        }
    }

    fn pixels(&self, handle: &Owned) -> Result<RgbImage> {
        // SAFETY: the plane has `height` rows, `stride` bytes apart, of three bytes to a pixel, while `image` lives.
        unsafe {
            let image = Owned::new(self.image_release, |out| {
                (self.decode_image)(handle.0, out, COLORSPACE_RGB, CHROMA_INTERLEAVED_RGB, null())
            })?;
            let width = usize::try_from((self.image_get_width)(image.0, CHANNEL_INTERLEAVED)).unwrap_or(0);
            let height = usize::try_from((self.image_get_height)(image.0, CHANNEL_INTERLEAVED)).unwrap_or(0);
            let mut stride = 0;
            let plane = (self.image_get_plane_readonly)(image.0, CHANNEL_INTERLEAVED, &raw mut stride);
            if plane.is_null() || width == 0 || height == 0 || (stride.max(0) as usize) < 3 * width {
                bail!("libheif returned no RGB pixels");
            }
            let mut pixels = RgbImage::new(width as u32, height as u32);
            for (y, row) in pixels.chunks_mut(3 * width).enumerate() {
                row.copy_from_slice(std::slice::from_raw_parts(plane.add(y * stride as usize), 3 * width));
            }
            Ok(pixels)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_missing_plug_in_and_an_old_version_are_told_from_a_damaged_file() {
        let advice = |subcode| {
            let error = Status { code: 4, subcode, message: c"refused".as_ptr() }.check().unwrap_err();
            error.downcast::<MissingLibheif>().ok()
        };
        assert_eq!([3000, 6003, 100].map(advice), [Some(MissingLibheif::Decoder), Some(MissingLibheif::Decoder), None]);
        let (recent, older) = (b"\0\0\0\x18ftypheic\0\0\0\0mif1tmap", b"\0\0\0\x14ftypheic\0\0\0\0mif1");
        assert!(is_too_new(recent, 0x010f_0100));
        assert!(!is_too_new(recent, 0x0112_0200) && !is_too_new(older, 0x010f_0100));
    }
}
