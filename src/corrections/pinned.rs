//! The groups of captures that the corrections fix as events, or as occasions.

use super::Action;
use crate::{
    captures::CaptureId,
    model::{Term, index_type},
    narrate::Pin,
};
use rustc_hash::FxHashMap;
use typed_index_collections::TiVec;

index_type! {
    /// A pin's place in its [`Pinned`].
    PinId
}

/// Groups of captures that the user has fixed.
#[derive(Debug, Default)]
pub struct Pinned {
    pub of_capture: FxHashMap<CaptureId, PinId>,
    pub pins: TiVec<PinId, Pin>,
    /// The capture of each pin that the others follow to its occasion.
    pub leaders: TiVec<PinId, Option<CaptureId>>,
    /// The captures that each pin leaves out.
    pub others: TiVec<PinId, Vec<CaptureId>>,
    /// The captures that were moved to their event, each with one of the part that it was moved to, if any.
    pub added: FxHashMap<CaptureId, Option<CaptureId>>,
}

impl Pinned {
    /// Fixes the groups of a correction, with what it says of them.
    pub(super) fn apply(&mut self, action: &Action, groups: &[Vec<CaptureId>], others: &[CaptureId]) {
        for (rank, group) in groups.iter().enumerate() {
            let pin = self.fix(group, action, others);
            pin.is_named |= rank == 0 || *action == Action::Split;
            match action {
                Action::Rename { label } => pin.label = Some(label.clone()),
                Action::Place { place } => pin.place = Some(place.clone()),
                Action::Class { class, place } => {
                    (pin.class, pin.place) = (Some(Term::new(class)), place.clone().or(pin.place.take()));
                }
                Action::Reject { class } => {
                    pin.class = None;
                    pin.rejected.push(Term::new(class));
                }
                // What was wrong for a piece need not be for the whole.
                Action::Merge => pin.rejected.clear(),
                Action::Split if rank > 0 => pin.label = None,
                _ => {}
            }
        }
    }

    /// Makes the captures a group, which inherits what was said of the group that they were in.
    fn fix(&mut self, captures: &[CaptureId], action: &Action, others: &[CaptureId]) -> &mut Pin {
        let own = || captures.iter().filter(|capture| !self.added.contains_key(capture)).chain(captures);
        let mut former = own().filter_map(|capture| self.of_capture.get(capture).copied());
        let heir = match action {
            Action::Merge => former.clone().find(|&pin| self.pins[pin].rejected.is_empty()).or(former.next()),
            // The photos that are moved say nothing of the event that they are moved to.
            Action::Move => captures.first().and_then(|first| self.of_capture.get(first)).copied(),
            _ => former.next(),
        };
        let leader = heir.and_then(|pin| self.leaders[pin]).filter(|leader| captures.contains(leader));
        self.leaders.push(leader.or(own().next().copied()));
        self.others.push(others.to_vec());
        let id = self.pins.push_and_get_key(heir.map(|pin| self.pins[pin].clone()).unwrap_or_default());
        self.of_capture.extend(captures.iter().map(|&capture| (capture, id)));
        &mut self.pins[id]
    }
}
