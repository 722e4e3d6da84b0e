//! How alike two photos are in what they show, in what light, and where they were taken.

use super::{Sample, looks::UsualCosines, matrix::Matrix};
use crate::{cluster::dot, model::Metres};

/// A resemblance starts to suggest one subject at this many times the usual cosine, and e-fold more with this many.
const ALIKE: f32 = 1.1;
const SOFTNESS: f32 = 0.2;
/// A photo's own mean cosine is taken with this many usual ones, so that a few matches do not cancel themselves.
const USUAL_PHOTOS: f32 = 10.0;
/// Two meters read one light this many stops apart, and this share of the photos of one moment are in one light.
const STOPS: f32 = 1.5;
const ONE_LIGHT: f32 = 0.8;
/// Two photos of one subject are taken about this far apart.
const SPOT: Metres = Metres(150.0);
/// What equal light and an equal position are worth, in multiples of the usual cosine.
const SAME_LIGHT: f32 = 3.0;
const SAME_PLACE: f32 = 5.0;

/// With a row for each photo of one sample, and a column for each of another.
pub struct Likenesses {
    /// How much more alike than usual the two are, in multiples of the usual cosine.
    pub excesses: Matrix,
    /// See [`Pair::affinity`](super::Pair::affinity).
    pub affinities: Matrix,
}

impl Likenesses {
    pub fn new(a: &Sample, b: &Sample, usual: UsualCosines) -> Self {
        let (rows, columns) = (a.marks.len(), b.marks.len());
        // Each is NaN where a photo lacks the evidence.
        let table = |value: &dyn Fn(usize, usize) -> Option<f32>| {
            Matrix::from_fn(rows, columns, |row, column| value(row, column).unwrap_or(f32::NAN))
        };
        let looks = |i: usize, j: usize| a.looks[i].as_ref().zip(b.looks[j].as_ref());
        let scenes = table(&|i, j| looks(i, j).map(|(a, b)| dot(&a.scene, &b.scene) / usual.scene));
        let subjects = table(&|i, j| looks(i, j).map(|(a, b)| dot(&a.subject, &b.subject) / usual.subject));
        let subjects = less_own_means(&subjects, columns);
        let lights = table(&|i, j| Some((1.0 + ((a.marks[i].light? - b.marks[j].light?) / STOPS).powi(2)).recip()));
        let places = table(&|i, j| {
            let (a, b) = a.marks[i].fix.zip(b.marks[j].fix)?;
            // Most pairs are far apart, which latitude alone shows.
            let is_far = (a.position.latitude - b.position.latitude).abs() > 0.03;
            Some(if is_far { 0.0 } else { (-a.gap(b).0 / SPOT.0).exp() as f32 })
        });
        let (usual_light, usual_place) = (lights.mean(), places.mean());

        let excess = |i: usize, j: usize| {
            let by_light = SAME_LIGHT * (lights.at(i, j) - usual_light);
            let by_place = SAME_PLACE * (places.at(i, j) - usual_place);
            [scenes.at(i, j), by_light, by_place].into_iter().filter_map(known).sum()
        };
        let affinity = |i: usize, j: usize| {
            let by_look = known(subjects.at(i, j)).map(|look| ((look - ALIKE) / SOFTNESS).min(30.0).exp());
            // The picture shows the light too, so the exposure only stands in for it.
            let by_light = || known(1.0 - ONE_LIGHT + ONE_LIGHT * lights.at(i, j) / usual_light);
            by_look.or_else(by_light).unwrap_or(1.0) * known(0.001 + 10.0 * places.at(i, j)).unwrap_or(1.0)
        };
        Self { excesses: Matrix::from_fn(rows, columns, excess), affinities: Matrix::from_fn(rows, columns, affinity) }
    }
}

fn known(value: f32) -> Option<f32> {
    Some(value).filter(|value| value.is_finite())
}

/// The cosines less the mean of all and of each of the two photos, since some pictures are a little like every other.
fn less_own_means(cosines: &Matrix, columns: usize) -> Matrix {
    let (rows, all) = (cosines.rows(), cosines.mean());
    let excess = |row: usize, column: usize| known(cosines.at(row, column) - all).unwrap_or(0.0);
    let of_row = |row| (0..columns).map(|column| excess(row, column)).sum::<f32>() / (columns as f32 + USUAL_PHOTOS);
    let of_column = |column| (0..rows).map(|row| excess(row, column)).sum::<f32>() / (rows as f32 + USUAL_PHOTOS);
    let of_rows: Vec<_> = (0..rows).map(of_row).collect();
    let of_columns: Vec<_> = (0..columns).map(of_column).collect();
    Matrix::from_fn(rows, columns, |row, column| cosines.at(row, column) - all - of_rows[row] - of_columns[column])
}
