use super::*;
use crate::vision::testing::model;
use image::{Rgb, RgbImage};
use std::fs;

/// Compares the first coordinates with those from onnxruntime in fp32. A typical coordinate is 0.02 in size.
fn assert_starts_with(embedding: &Embedding, reference: [f32; 16]) {
    let found = &embedding.as_slice()[..16];
    assert!(found.iter().zip(reference).all(|(found, expected)| (found - expected).abs() < 0.004), "{found:?}");
}

#[test]
#[ignore = "needs the image model"]
fn a_picture_matches_the_reference_on_any_number_of_threads() {
    let picture =
        Picture(RgbImage::from_fn(SIDE, SIDE, |x, y| Rgb([x, y, (x / 28 + y / 28) % 2 * 255].map(|v| v as u8))));
    let model = model();
    let [one, three] = [1, 3].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| model.embed(&picture).unwrap())
    });
    assert_eq!(one, three);
    assert_starts_with(
        &one,
        [
            0.0085, -0.0047, 0.0084, 0.0017, -0.017, 0.0044, 0.0091, 0.0012, 0.0157, 0.005, -0.015, -0.0001, -0.0,
            -0.0142, 0.0112, -0.0152,
        ],
    );
    assert!(model.text.get().is_none());
}

#[test]
#[ignore = "needs the image model"]
fn texts_match_the_reference() {
    let model = model();
    let embedding = &model.embed_text("People  dancing!").unwrap();
    assert_starts_with(
        embedding,
        [
            0.0084, 0.001, -0.0011, -0.0324, -0.0098, -0.0098, -0.0104, 0.0117, 0.0043, -0.0175, -0.0188, 0.0284,
            -0.0042, 0.001, -0.0147, -0.0236,
        ],
    );
    assert!(model.image.get().is_none());

    // The expected tokens are SentencePiece's.
    let tower = model.text.get().unwrap().as_ref().unwrap();
    let tokens = |text: &str| tower.tokenise(text).unwrap().into_iter().take_while(|&id| id != 1).collect::<Vec<_>>();
    assert_eq!(
        tokens("Café São-Paulo, 2024's ﬁnale"),
        [14983, 262, 264, 198, 166, 298, 28358, 298, 705, 3658, 264, 19198]
    );
    assert_eq!(tokens(&"a ".repeat(100)), [262, 266].repeat(32)[..63]);
}

#[test]
#[ignore = "needs the image model"]
fn the_right_caption_wins() {
    let disc = |x: u32, y: u32| x.abs_diff(112).pow(2) + y.abs_diff(112).pow(2) < 6400;
    let picture = Picture(RgbImage::from_fn(SIDE, SIDE, |x, y| Rgb(if disc(x, y) { [220, 0, 0] } else { [255; 3] })));
    let model = model();
    let seen = model.embed(&picture).unwrap();
    let captions = ["a red circle on a white background", "people cutting a cake"];
    let logits = captions.map(|text| model.logit(model.embed_text(text).unwrap().cosine(&seen)));
    assert!(logits[0] > 0.0 && logits[1] < -8.0, "{logits:?}");
}

#[test]
fn a_wrong_folder_is_explained() {
    let folder = tempfile::tempdir().unwrap();
    let error = || format!("{:#}", Model::open(folder.path()).err().unwrap());
    assert!(error().contains("tokenizer.json: No such file"));
    fs::write(folder.path().join(TOKENIZER), "{}").unwrap();
    fs::write(folder.path().join(WEIGHTS), "a pointer to a large file").unwrap();
    assert!(error().contains("model.safetensors: it is incomplete, or not a safetensors file"));
    fs::write(folder.path().join(WEIGHTS), b"\x02\0\0\0\0\0\0\0{}").unwrap();
    assert!(error().contains("the tensor logit_scale is missing"));
}
