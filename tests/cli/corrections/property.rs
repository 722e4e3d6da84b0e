//! After any sequence of corrections, rescans and moves, every correction still holds.

use crate::{
    occasions::reruns::assert_as_from_nothing,
    support::{Scratch, at},
};
use photolore::sample::{self, Jpeg};
use serde_json::Value;
use std::{collections::BTreeMap, fs};

/// What a correction promises about some photos.
#[derive(Clone, Debug, PartialEq)]
enum Promise {
    Together,
    Apart(String),
    Label(String),
    Class(String),
    NotClass(String),
    Place(Value),
}

/// The photos by their identity.
struct Listing(BTreeMap<String, Value>);

impl Listing {
    fn of(scratch: &Scratch) -> Self {
        let photos = scratch.json(&["photos"]).as_array().unwrap().clone();
        Self(photos.into_iter().map(|photo| (text(&photo["id"]), photo)).collect())
    }

    /// The event below a photo's day, which is the one that corrections are about.
    fn event(&self, photo: &str) -> &Value {
        let events = self.0[photo]["events"].as_array().unwrap();
        events.iter().rfind(|event| !event["confidence"].is_null()).unwrap()
    }

    /// The photos of its event, in order of time.
    fn fellows(&self, photo: &str) -> Vec<String> {
        let mut all: Vec<_> =
            self.0.keys().filter(|other| self.event(other)["id"] == self.event(photo)["id"]).cloned().collect();
        all.sort_by_key(|photo| (text(&self.0[photo]["time"]), text(&self.0[photo]["path"])));
        all
    }

    fn holds(&self, photos: &[String], promise: &Promise) -> bool {
        let first = self.event(&photos[0]);
        photos.iter().all(|photo| self.event(photo)["id"] == first["id"])
            && match promise {
                Promise::Together => true,
                Promise::Apart(other) => self.event(other)["id"] != first["id"],
                Promise::Label(label) => first["label"] == **label,
                Promise::Class(class) => first["types"][0] == **class,
                Promise::NotClass(class) => first["types"][0] != **class,
                Promise::Place(place) => first["place"] == *place,
            }
    }
}

fn text(value: &Value) -> String {
    value.as_str().unwrap().to_owned()
}

type Promises = Vec<(Vec<String>, Promise)>;

/// Makes one correction, and returns what it promises. `None` if the dice chose one that cannot be made.
fn correct(scratch: &Scratch, listing: &Listing, random: &mut fastrand::Rng, step: usize) -> Option<Promises> {
    let [photo, other] = [(); 2].map(|()| random.choice(listing.0.keys()).unwrap().clone());
    let (event, own, theirs) = (listing.event(&photo), listing.fellows(&photo), listing.fellows(&other));
    let (id, their_id, class) = (text(&event["id"]), text(&listing.event(&other)["id"]), text(&event["types"][0]));
    let run = |arguments: &[&str]| scratch.run(&[&["correct"], arguments].concat());
    let name = format!("Name {step}");
    Some(match random.usize(..8) {
        0 => {
            run(&["rename", &id, &name]);
            vec![(own, Promise::Label(name))]
        }
        1 => {
            let class = random.choice(["Dinner", "Shopping", "Flight", "Ceremony"])?;
            run(&["class", &id, class]);
            vec![(own, Promise::Class(class.into()))]
        }
        2 => {
            run(&["place", &id, &name]);
            vec![(own, Promise::Place(name.into()))]
        }
        3 => {
            run(&["confirm", &id]);
            vec![(own.clone(), Promise::Class(class)), (own, Promise::Place(event["place"].clone()))]
        }
        4 if class != "Miscellaneous" => {
            run(&["reject", &id]);
            vec![(own, Promise::NotClass(class))]
        }
        5 if id != their_id => {
            run(&["merge", &id, &their_id]);
            vec![([own, theirs].concat(), Promise::Together)]
        }
        6 if own[0] != photo => {
            run(&["split", &id, &photo]);
            let (before, after) = own.split_at(own.iter().position(|member| *member == photo)?);
            vec![(before.to_vec(), Promise::Apart(photo)), (after.to_vec(), Promise::Apart(own[0].clone()))]
        }
        7 if id != their_id => {
            run(&["move", &photo, "--to", &their_id]);
            vec![([theirs, vec![photo]].concat(), Promise::Together)]
        }
        _ => return None,
    })
}

/// Whether a later promise takes an earlier one back: it regroups the same photos, or says something else of the sort.
fn overrules((new, later): &(Vec<String>, Promise), (old, earlier): &(Vec<String>, Promise)) -> bool {
    use Promise::*;
    let touches = old.iter().any(|photo| new.contains(photo));
    match (later, earlier) {
        (Together, Apart(other)) => touches || new.contains(other),
        (Together | Apart(_), _) | (Label(_), Label(_)) | (Place(_), Place(_)) => touches,
        (Class(_) | NotClass(_), Class(_)) | (Class(_), NotClass(_)) => touches,
        _ => false,
    }
}

/// Changes something other than the corrections, and brings the library up to date.
fn disturb(scratch: &Scratch, listing: &Listing, random: &mut fastrand::Rng, step: usize) {
    match random.usize(..4) {
        0 => {
            for (number, photo) in listing.0.values().enumerate().filter(|_| random.bool()) {
                let moved = scratch.write(&format!("trip/photos/{step}/moved-{number}.jpg"), "");
                fs::rename(text(&photo["path"]), moved).unwrap();
            }
            scratch.run(&["scan", "trip/photos"]);
        }
        1 => {
            for number in 0..3 {
                let wall = format!("2024-05-{}T{}:{}:07", random.u8(17..20), random.u8(10..22), random.u8(10..60));
                let jpeg = Jpeg { model: Some("Other"), offset: Some("+01:00"), ..at(&wall) };
                scratch.photo(&format!("trip/photos/other/{step}-{number}.jpg"), jpeg);
            }
        }
        2 => drop(scratch.output(&["context", ["add", "remove"][random.usize(..2)], "trip/map.osm"])),
        // As after an upgrade that could keep nothing but what the user said.
        _ => ["library/graph", "library/cache"].into_iter().for_each(|folder| {
            fs::remove_dir_all(scratch.path(folder)).unwrap();
            fs::remove_file(scratch.path("library/format")).ok();
        }),
    }
    scratch.run(&["narrate"]);
}

fn check(seed: u64, domain: &str) {
    let (scratch, mut random) = (Scratch::new(), fastrand::Rng::with_seed(seed));
    sample::write_trip(&scratch.path("trip")).unwrap();
    scratch.run(&["narrate", "trip/photos", "--domain", domain, "--context", "trip/map.osm"]);
    // The promises in force after each correction.
    let mut history: Vec<Promises> = vec![Vec::new()];
    let mut listing = Listing::of(&scratch);
    for step in 0..24 {
        match random.usize(..10) {
            0 if history.len() > 1 => {
                scratch.run(&["correct", "undo"]);
                history.pop();
            }
            1..=3 => disturb(&scratch, &listing, &mut random, step),
            _ => {
                let Some(made) = correct(&scratch, &listing, &mut random, step) else { continue };
                let mut promises = history[history.len() - 1].clone();
                promises.retain(|old| !made.iter().any(|new| overrules(new, old)));
                history.push([promises, made].concat());
            }
        }
        listing = Listing::of(&scratch);
        for (photos, promise) in &history[history.len() - 1] {
            assert!(
                listing.holds(photos, promise),
                "seed {seed}, step {step}: {promise:?} of {}\n{}",
                listing.event(&photos[0]),
                scratch.run(&["correct", "list"])
            );
        }
    }
    assert!(history.len() > 4);
    assert_as_from_nothing(&scratch);
}

#[test]
fn every_correction_holds_in_a_declared_occasion() {
    check(1, "vacation");
    check(2, "vacation");
}

#[test]
fn every_correction_holds_in_a_found_occasion() {
    check(3, "auto");
    check(4, "auto");
}
