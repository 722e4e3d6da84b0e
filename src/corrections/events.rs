//! What an amendment of an event, a day or an occasion means for the photos as they are now.

use super::{Action, Correction, Preview, fence, reference};
use crate::{
    model::{Interval, Term, counted, folded, lasting, lore},
    ontology::Ontology,
    story::{Member, Role, StoredEvent, Story},
    workspace::{Workspace, extend_distinct},
};
use anyhow::{Context, Result, bail, ensure};
use chrono::TimeDelta;
use itertools::Itertools;

/// To put photos that lie further apart than this into one event is a large change.
const APART: TimeDelta = TimeDelta::hours(12);

pub(super) struct Events<'a> {
    pub story: Story<'a>,
    pub workspace: &'a Workspace,
}

impl Events<'_> {
    pub fn rename(&self, name: &str, label: String) -> Result<Preview> {
        ensure!(!label.is_empty(), "the label is empty");
        let event = self.story.find_event(name)?;
        let summary = format!("\"{}\" is called \"{label}\"", event.label);
        let action = match event.role {
            Role::Tag => Action::Rename { label },
            _ => Action::Name { label, class: event.class().iri().to_owned() },
        };
        Ok(Correction::new(action, &[self.story.members(&event)?], summary).into())
    }

    pub fn set_class(&self, name: &str, class: &str, place: Option<String>) -> Result<Preview> {
        let (event, ontology) = (self.whole_event(name)?, self.workspace.settings.ontology()?);
        let class = class_named(&ontology, class, event.role.is_occasion_or_day())?;
        let summary = format!("\"{}\" is of the class \"{}\"", event.label, ontology.label(&class));
        let is_retold = event.role.is_occasion_or_day() && class != *event.class();
        let impact = is_retold.then(|| format!("finds the events of {} anew", counted(event.photos, "photo")));
        let action = Action::Class { class: class.iri().to_owned(), place };
        Ok(Preview { correction: self.about(&event, action, summary)?, impact })
    }

    pub fn set_place(&self, name: &str, place: String) -> Result<Preview> {
        let event = self.ranked_event(name)?;
        let summary = format!("\"{}\" is at {}", event.label, if place.is_empty() { "no venue" } else { &place });
        Ok(self.about(&event, Action::Place { place }, summary)?.into())
    }

    pub fn confirm(&self, name: &str) -> Result<Preview> {
        let event = self.ranked_event(name)?;
        let action = Action::Class { class: event.class().iri().to_owned(), place: event.place.clone() };
        Ok(self.about(&event, action, format!("\"{}\" is right", event.label))?.into())
    }

    pub fn reject(&self, name: &str) -> Result<Preview> {
        let event = self.ranked_event(name)?;
        ensure!(!event.is_miscellaneous(), "\"{}\" has no class to reject", event.label);
        let action = Action::Reject { class: event.class().iri().to_owned() };
        let correction = self.about(&event, action, format!("\"{}\" is wrong", event.label))?;
        let photos = counted(correction.groups[0].len(), "photo");
        let impact = event.is_occasion().then(|| format!("takes {photos} out of the occasion"));
        Ok(Preview { correction, impact })
    }

    pub fn merge(&self, names: &[String]) -> Result<Preview> {
        let events: Vec<_> = names.iter().map(|name| self.whole_event(name)).try_collect()?;
        let events = events.into_iter().unique_by(|event| event.id.clone()).collect_vec();
        ensure!(events.len() >= 2, "merging takes two different events");
        let of_occasions = events.iter().all(|event| event.role.is_occasion_or_day());
        ensure!(
            of_occasions || events.iter().all(|event| event.role == Role::Tag),
            "merge events with events, or occasions with occasions and days"
        );
        for (day, outer) in events.iter().filter(|event| event.role == Role::Day).cartesian_product(&events) {
            ensure!(day.parent.as_ref() != Some(&outer.id), "\"{}\" is already in \"{}\"", day.label, outer.label);
        }
        let members: Vec<Member> = events.iter().map(|event| self.story.members(event)).flatten_ok().try_collect()?;
        let spans = events.iter().filter_map(|event| Some(event.span?.interval())).sorted();
        let gap = spans.tuple_windows().map(|(a, b)| a.gap(b)).max().filter(|gap| *gap > APART);
        let impact = (of_occasions || gap.is_some()).then(|| {
            let apart = gap.map(|gap| format!(" that lie {} apart", lasting(gap.num_seconds())));
            format!("joins {}{}", counted(members.len(), "photo"), apart.unwrap_or_default())
        });
        let summary = format!("{} are one", events.iter().map(|event| format!("\"{}\"", event.label)).join(" and "));
        Ok(Preview { correction: self.of_groups(Action::Merge, &[members], of_occasions, summary)?, impact })
    }

    pub fn split(&self, name: &str, photo: &str) -> Result<Preview> {
        let (story, event) = (self.story, self.ranked_event(name)?);
        let (label, first) = (&event.label, story.member(&story.find_photo(photo)?)?);
        let mut before = story.members(&event)?;
        let at = before.iter().position(|member| *member == first);
        let mut after = before.split_off(at.with_context(|| format!("{photo} is not in \"{label}\""))?);
        if event.is_occasion() {
            // The photo's own event goes whole to the second occasion.
            let own = story.members(&story.tag_of(first.id)?)?;
            after.extend(before.extract_if(.., |member| own.contains(member)));
        }
        ensure!(!before.is_empty(), "{photo} already begins \"{label}\"");
        let impact = event.is_occasion().then(|| format!("moves {} to a new occasion", counted(after.len(), "photo")));
        let summary = format!("\"{label}\" ends before {}", first.file_name());
        Ok(Preview {
            correction: self.of_groups(Action::Split, &[before, after], event.is_occasion(), summary)?,
            impact,
        })
    }

    pub fn move_photos(&self, photos: &[String], name: &str) -> Result<Preview> {
        let (story, target) = (self.story, self.story.find_event(name)?);
        let label = &target.label;
        ensure!(!target.role.is_occasion_or_day(), "\"{label}\" is an occasion or a day; name one of its events");
        ensure!(!photos.is_empty(), "name the photos to move");
        let present = story.members(&target)?;
        let named: Vec<Member> = photos.iter().map(|photo| story.member(&story.find_photo(photo)?)).try_collect()?;
        let moved = named.into_iter().unique_by(|member| member.id).filter(|it| !present.contains(it)).collect_vec();
        ensure!(!moved.is_empty(), "\"{label}\" already has {}", if photos.len() == 1 { "that photo" } else { "them" });
        let event = story.tag_of(present.first().context("the event has no photos")?.id)?;
        let mut groups = vec![story.members(&event)?];
        // What stays behind is fixed too, or it could follow.
        let sources = moved.iter().filter_map(|member| story.tag_of(member.id).ok());
        let sources = sources.filter(|source| source.id != event.id && source.confidence.is_some());
        for source in sources.unique_by(|source| source.id.clone()) {
            groups.push(story.members(&source)?.into_iter().filter(|member| !moved.contains(member)).collect());
        }
        extend_distinct(&mut groups[0], moved.iter().cloned());

        let what = match &moved[..] {
            [photo] => format!("{} belongs", photo.file_name()),
            _ => format!("{} photos belong", moved.len()),
        };
        let distance =
            |member: &Member| Some(target.span?.interval().gap(Interval { start: member.time?, end: member.time? }));
        let impact = moved.iter().filter_map(distance).max().filter(|gap| *gap > APART).map(|gap| {
            format!("moves {} to an event that lies {} away", counted(moved.len(), "photo"), lasting(gap.num_seconds()))
        });
        let correction = Correction {
            moved: moved.iter().map(reference).collect(),
            beside: (target.role == Role::Part).then(|| reference(&present[present.len() / 2])),
            ..Correction::new(Action::Move, &groups, format!("{what} to \"{label}\""))
        };
        Ok(Preview { correction, impact })
    }

    /// An event that is no part of another. A photo names the event around any part that it is in.
    fn whole_event(&self, name: &str) -> Result<StoredEvent> {
        let event = self.story.find_event(name)?;
        if event.role != Role::Part {
            return Ok(event);
        }
        let whole = self.story.outward(event.id.as_str())?.into_iter().find(|outer| outer.role != Role::Part);
        let whole = whole.context("the part is in no event")?;
        match self.story.find_photo(name) {
            Ok(_) => Ok(whole),
            Err(_) => bail!("\"{}\" is a part of \"{}\"; correct that, or split it first", event.label, whole.label),
        }
    }

    /// An event or an occasion, and no day.
    fn ranked_event(&self, name: &str) -> Result<StoredEvent> {
        let event = self.whole_event(name)?;
        ensure!(event.role != Role::Day, "\"{}\" is a day; correct one of its events, or its occasion", event.label);
        Ok(event)
    }

    /// A correction of all the photos of an event or an occasion.
    fn about(&self, event: &StoredEvent, action: Action, summary: String) -> Result<Correction> {
        self.of_groups(action, &[self.story.members(event)?], event.role.is_occasion_or_day(), summary)
    }

    fn of_groups(
        &self,
        action: Action,
        groups: &[Vec<Member>],
        of_occasions: bool,
        summary: String,
    ) -> Result<Correction> {
        let mut correction = Correction { of_occasions, ..Correction::new(action, groups, summary) };
        if of_occasions {
            let members = groups.iter().flatten().map(|member| member.id).collect();
            let records = self.workspace.graph.records()?;
            correction.others = fence::others(records.iter(), &members, |record| Some(record.settled.time?.wall()));
        }
        Ok(correction)
    }
}

/// The class of occasions, or else of events, with this name or label.
fn class_named(ontology: &Ontology, name: &str, is_occasion: bool) -> Result<Term> {
    let is_real = |class: &Term| ![lore::Event, lore::Day, lore::Occasion].contains(&class);
    let (fitting, other): (Vec<_>, Vec<_>) = ontology
        .descendants(lore::Event)
        .into_iter()
        .filter(is_real)
        .partition(|class| ontology.is_a(class, lore::Occasion) == is_occasion);
    let find = |classes: &[Term]| {
        let by_name = classes.iter().find(|class| class.iri() == name || folded(class.name()) == folded(name));
        by_name.or_else(|| classes.iter().find(|class| folded(ontology.label(class)) == folded(name))).cloned()
    };
    find(&fitting).with_context(|| match (find(&other), is_occasion) {
        (Some(class), true) => format!("{class} is a class of events, and this is a day or an occasion"),
        (Some(class), false) => format!("{class} is a class of occasions; give it to the day or the occasion"),
        (None, _) => {
            let nearest =
                fitting.iter().min_by_key(|class| strsim::damerau_levenshtein(&folded(class.name()), &folded(name)));
            format!(
                "there is no class `{name}`{}",
                nearest.iter().map(|class| format!("; the nearest is {class}")).join("")
            )
        }
    })
}
