//! A user who works through the review queue, and answers from a truth table.

use super::Truth;
use crate::{
    model::lore,
    narrate::{Event, Narrative, Occasion, Pin, Pins},
};
use itertools::Itertools;

/// How many events they correct or confirm: one page of the queue.
const REVIEWED: usize = 10;

/// Each occasion's pins, once the least certain events have been given the class that suits most of their photos.
pub fn reviewed(told: &[(Occasion, Narrative)], truth: &Truth) -> Vec<Pins> {
    let mut queue = Vec::new();
    for (at, (occasion, story)) in told.iter().enumerate() {
        let mut pending = story.roots.iter().collect_vec();
        while let Some(event) = pending.pop() {
            match &event.tag {
                None => pending.extend(&event.children),
                Some(_) if event.is_corrected || event.class == *lore::Miscellaneous => {}
                Some(tag) => queue.extend(answer(*occasion, event, truth).map(|pin| (tag.confidence, at, event, pin))),
            }
        }
    }
    let mut all = told.iter().map(|(occasion, _)| occasion.pins.clone()).collect_vec();
    for (_, at, event, pin) in queue.into_iter().sorted_by(|a, b| a.0.total_cmp(&b.0)).take(REVIEWED) {
        let pins = &mut all[at];
        pins.of_shot.resize(told[at].0.shots.len(), None);
        event.all_shots().for_each(|shot| pins.of_shot[shot] = Some(pins.pins.len()));
        pins.pins.push(pin);
    }
    all
}

/// The class that is accepted for most of an event's photos. Among equals, the event keeps its own.
fn answer(occasion: Occasion, event: &Event, truth: &Truth) -> Option<Pin> {
    let labels = event.all_shots().filter_map(|shot| truth.of(&occasion.shots[shot].photo.path));
    let votes = labels.flat_map(|label| label.kinds(occasion.domain)).counts();
    let class = |kind: usize| &occasion.domain.head(kind).term;
    let best =
        votes.into_iter().max_by_key(|&(kind, votes)| (votes, occasion.ontology.is_a(&event.class, class(kind)), kind));
    Some(Pin { class: Some(class(best?.0).clone()), ..Pin::default() })
}
