use super::*;
use crate::{
    model::CameraTime,
    vision::{
        siglip::WIDTH,
        testing::{model, scene},
    },
};
use std::{
    fs,
    sync::atomic::{AtomicUsize, Ordering::Relaxed},
};
use tempfile::TempDir;

/// Embeds a picture as a sample of its bytes, and counts its calls.
#[derive(Default)]
struct Sampler(AtomicUsize);

impl Encoder for Sampler {
    fn id(&self) -> &str {
        "sampler"
    }

    fn embed(&self, picture: &Picture) -> Result<Embedding> {
        self.0.fetch_add(1, Relaxed);
        let samples: Vec<f32> = picture.0.iter().step_by(100).take(WIDTH).map(|&level| level.into()).collect();
        Ok(Embedding::new(&samples).unwrap())
    }
}

/// Photos of scenes at given seconds. Each has a mark of its own in the corner.
fn album(frames: &[(u64, i64)]) -> (TempDir, Vec<Photo>) {
    let folder = tempfile::tempdir().unwrap();
    let photo = |(number, &(seed, second)): (u8, _)| {
        let path = folder.path().join(format!("{number}.tif"));
        let mut pixels = scene(seed);
        pixels[(0, 0)].0 = [20 * number; 3];
        pixels.save(&path).unwrap();
        let camera_time = Some(CameraTime::Wall(NaiveDateTime::default() + TimeDelta::seconds(second)));
        Photo { id: PhotoId(number.into()), path, camera_time, ..Photo::default() }
    };
    let photos = (1..).zip(frames).map(photo).collect();
    (folder, photos)
}

/// The looks, and how many pictures the model saw.
fn run<'a>(photos: impl IntoIterator<Item = &'a Photo>, cache: &TempDir) -> (Looks, usize) {
    let (model, steps) = (Sampler::default(), AtomicUsize::new(0));
    let photos: Vec<_> = photos.into_iter().collect();
    let looks =
        look_with(&photos, Some(&model), &Cache::open(cache.path()).unwrap(), &|_| _ = steps.fetch_add(1, Relaxed));
    assert_eq!(steps.into_inner(), photos.len());
    (looks, model.0.into_inner())
}

#[test]
fn a_burst_is_embedded_once_and_a_second_run_reads_no_file() {
    let (folder, photos) = album(&[(1, 0), (1, 1), (1, 2), (2, 3), (2, 300)]);
    let (first, calls) = run(&photos, &folder);
    let embedding = |index: usize| first.looks[index].clone().unwrap().embedding.unwrap();
    assert_eq!(calls, 3);
    assert_eq!(embedding(0), embedding(2));
    assert_ne!(embedding(3), embedding(4));

    photos.iter().for_each(|photo| fs::remove_file(&photo.path).unwrap());
    assert_eq!(run(&photos, &folder), (first, 0));
}

#[test]
fn a_similar_frame_shares_only_if_a_camera_took_it_moments_later() {
    let calls = |second: i64, exposure_time: Option<f64>| {
        let (folder, mut photos) = album(&[(1, 0), (1, second)]);
        let mut retake = scene(1);
        image::imageops::replace(&mut retake, &scene(2), 160, 200);
        retake.save(&photos[1].path).unwrap();
        photos.iter_mut().for_each(|photo| photo.optics.exposure_time = exposure_time);
        run(&photos, &folder).1
    };
    assert_eq!([calls(5, Some(0.01)), calls(40, Some(0.01)), calls(5, None)], [1, 2, 2]);
}

#[test]
fn order_and_earlier_runs_change_nothing() {
    let (folder, photos) = album(&[(1, 0), (1, 1), (1, 2)]);
    let (part, _) = run(&photos[1..], &folder);
    let (mut whole, _) = run(photos.iter().rev(), &folder);
    whole.looks.reverse();
    assert_eq!(whole, run(&photos, &tempfile::tempdir().unwrap()).0);
    assert_eq!(run(&photos[1..], &folder).0, part);
}

#[test]
fn other_cameras_and_screenshots_share_nothing() {
    let (folder, mut photos) = album(&[(1, 0), (1, 1), (1, 2)]);
    photos[1].kind = MediaKind::Screenshot;
    assert_eq!(run(&photos[..2], &folder).1, 2);
    photos[2].camera.model = Some("Other".into());
    assert_eq!(run([&photos[0], &photos[2]], &folder).1, 1);
}

#[test]
fn clips_with_no_frame_and_absent_files_are_passed_over_and_damaged_files_are_named() {
    let (folder, mut photos) = album(&[(1, 0), (2, 1), (3, 2), (4, 3)]);
    fs::remove_file(&photos[3].path).unwrap();
    photos[0].kind = MediaKind::Video;
    fs::write(&photos[0].path, "text").unwrap();
    fs::write(&photos[1].path, "text").unwrap();
    let cache = Cache::open(folder.path()).unwrap();
    let Looks { looks, warnings } = look(&photos.iter().collect::<Vec<_>>(), None, &cache, &|_| ());
    assert_eq!(
        looks,
        [None, None, Some(Look { appearance: cache.appearance(PhotoId(3)).unwrap(), embedding: None }), None]
    );
    assert!(matches!(&warnings[..], [warning] if warning.contains("2.tif: it is not a JPEG")), "{warnings:?}");
    assert_eq!(run(&photos, &folder).1, 1);
}

#[test]
fn the_libheif_advice_is_given_once() {
    let mut warnings = BTreeSet::new();
    for file in ["a.heic", "b.heic"] {
        or_warn::<()>(Err(anyhow::Error::new(MissingLibheif::Decoder).context(file)), &mut warnings);
    }
    assert_eq!(warnings, BTreeSet::from([MissingLibheif::Decoder.to_string()]));
}

#[test]
#[ignore = "needs the image model"]
fn embeddings_and_prompts_are_read_back_from_the_cache() {
    let (folder, photos) = album(&[(1, 0), (1, 1)]);
    let (model, cache) = (model(), Cache::open(folder.path()).unwrap());
    let Looks { looks, .. } = look(&[&photos[0], &photos[1]], Some(&model), &cache, &|_| ());
    assert_eq!(looks[0].clone().unwrap().embedding.unwrap(), cache.embedding(&model, photos[1].id).unwrap());

    let texts = ["a cake".to_owned(), "a ship".to_owned()];
    let first = prompts(&texts, &model, &cache).unwrap();
    assert!(first[1].cosine(&model.embed_text(&texts[1]).unwrap()) > 0.9999);
    assert_eq!(cache.sourced_embedding(model.id(), Subject::Text("a ship")).unwrap().1, first[1]);
}
