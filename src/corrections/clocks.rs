//! What an amendment of a clock means for the photos as they are now: one offset, for one clock in one occasion.

use super::{Action, Correction, Preview, fence, reference, rolls};
use crate::{
    clocks::Status,
    graph::Record,
    model::{CameraTime, LocalTime, PhotoId, counted, lasting},
    story::{Member, StoredEvent, Story},
    workspace::Workspace,
};
use anyhow::{Context, Result, bail, ensure};
use chrono::{NaiveDateTime, SubsecRound};
use itertools::Itertools;
use oxigraph::model::NamedNode;
use rustc_hash::{FxHashMap, FxHashSet};

/// From the least trusted to the most. A clock with any other status is trusted still less.
const TRUST: [Status; 4] = [Status::Repaired, Status::Set, Status::Agrees, Status::Reference];

pub(super) struct Clocks<'a> {
    pub story: Story<'a>,
    pub workspace: &'a Workspace,
}

/// The clock behind a photo, within its occasion or else on the ordinary days around it.
struct NamedClock {
    photo: Member,
    time: LocalTime,
    occasion: Option<StoredEvent>,
    status: Option<Status>,
    /// The seconds that are now added to the times in its files.
    offset: i64,
    /// Whether the photo's file has a zone or a position, as a phone's has.
    is_connected: bool,
    members: FxHashSet<PhotoId>,
}

impl Clocks<'_> {
    pub fn offset(&self, name: &str, seconds: i64) -> Result<Preview> {
        let devices = self.story.all_devices()?;
        match devices.iter().find(|(label, _)| label.eq_ignore_ascii_case(name)) {
            Some((label, device)) => self.set_device(label, device, seconds),
            None if self.story.find_photo(name).is_ok() => {
                self.shift(name, |clock| Ok(seconds.saturating_sub(clock.offset)))
            }
            None => {
                let labels = devices.iter().map(|(label, _)| label).sorted().join(", ");
                bail!("`{name}` is neither a photo nor a device; the devices are {labels}")
            }
        }
    }

    pub fn nudge(&self, photo: &str, seconds: i64) -> Result<Preview> {
        ensure!(seconds != 0, "no offset is given; say how far the clock was behind or ahead");
        self.shift(photo, |_| Ok(seconds))
    }

    pub fn shows(&self, photo: &str, time: NaiveDateTime) -> Result<Preview> {
        Correction::new(Action::Shows { time }, &[], String::new()).check()?;
        self.shift(photo, |clock| Ok((time - clock.time.wall().trunc_subsecs(0)).num_seconds()))
    }

    pub fn simultaneous(&self, photo: &str, other: &str) -> Result<Preview> {
        let records = self.workspace.graph.records()?;
        let (first, second) = (self.clock(photo, &records)?, self.clock(other, &records)?);
        ensure!(first.photo.device != second.photo.device, "both photos are from one device");
        let earlier = Correction::load(&self.workspace.folder)?;
        let set_by = earlier.iter().filter(|it| matches!(it.action, Action::SetClock { .. }));
        let set_by = set_by.filter_map(|it| it.groups.get(1)?.first()?.id.parse().ok()).collect_vec();
        // Statuses in different occasions were measured against different references.
        let occasion = |clock: &NamedClock| clock.occasion.as_ref().map(|occasion| occasion.id.clone());
        let are_together = occasion(&first) == occasion(&second);
        let trust = |clock: &NamedClock| {
            let rank = TRUST.iter().position(|status| are_together && Some(*status) == clock.status);
            (set_by.iter().any(|photo| clock.members.contains(photo)), rank, clock.is_connected)
        };
        let (moving, fixed) = if trust(&first) > trust(&second) { (second, first) } else { (first, second) };
        let by = fixed.time.instant().trunc_subsecs(0) - moving.time.instant().trunc_subsecs(0);
        self.set(&moving, by.num_seconds(), Some(&fixed.photo), &records)
    }

    fn shift(&self, photo: &str, by: impl Fn(&NamedClock) -> Result<i64>) -> Result<Preview> {
        let records = self.workspace.graph.records()?;
        let clock = self.clock(photo, &records)?;
        self.set(&clock, by(&clock)?, None, &records)
    }

    /// Moves a clock `by` some seconds from where it now is.
    fn set(&self, clock: &NamedClock, by: i64, set_by: Option<&Member>, records: &[Record]) -> Result<Preview> {
        let device = self.story.label(clock.photo.device.as_deref().unwrap_or_default())?;
        let seconds = clock.offset.saturating_add(by);
        let during = match &clock.occasion {
            Some(occasion) => format!("in \"{}\"", occasion.label),
            None => format!("around {}", clock.time.wall().format("%-d %B %Y")),
        };
        let moment = set_by.map(|it| format!(": {} and {} are of one moment", clock.photo.file_name(), it.file_name()));
        let summary = format!("the clock of {device} {} {during}{}", error(seconds), moment.unwrap_or_default());
        let groups = [Some(&clock.photo), set_by].into_iter().flatten().map(|photo| vec![photo.clone()]).collect_vec();
        let roll = || records.iter().filter(|record| is_by(record, &clock.photo));
        let own = roll().filter(|record| clock.members.contains(&record.photo.id));
        let correction = Correction {
            moved: own
                .map(|record| anyhow::Ok(reference(&self.story.member(&Record::iri(record.photo.id))?)))
                .try_collect()?,
            others: fence::others(roll(), &clock.members, reading),
            ..Correction::new(Action::SetClock { seconds }, &groups, summary)
        };
        let photos = format!("{} of {device}", counted(clock.members.len(), "photo"));
        let mut impact = match by {
            0 => format!("keeps the times of {photos}"),
            _ => format!("moves {photos} {} by {}", if by > 0 { "forward" } else { "back" }, lasting(by)),
        };
        if by != 0 && clock.status == Some(Status::Reference) {
            impact += ", and with them any camera that was repaired against it";
        }
        Ok(Preview { correction, impact: Some(impact) })
    }

    /// All that a device took, by one photo from each week in which it was used.
    fn set_device(&self, label: &str, device: &NamedNode, seconds: i64) -> Result<Preview> {
        let timed = self.story.taken_by(device)?.into_iter().filter(|member| member.time.is_some()).collect_vec();
        ensure!(!timed.is_empty(), "{label} wrote no times");
        let photos = counted(timed.len(), "photo");
        let week = |member: &Member| member.time.map(|time| time.timestamp() / (7 * 86_400));
        let weekly = timed.into_iter().unique_by(week).collect_vec();
        let summary = format!("the clock of {label} {}", error(seconds));
        let correction = Correction::new(Action::SetClock { seconds }, &[weekly], summary);
        Ok(Preview { correction, impact: Some(format!("sets the times of {photos}, in place of any repair")) })
    }

    fn clock(&self, name: &str, records: &[Record]) -> Result<NamedClock> {
        let story = self.story;
        let photo = story.member(&story.find_photo(name)?)?;
        let roll = records.iter().filter(|it| is_by(it, &photo) && it.settled.time.is_some() && reading(it).is_some());
        let mut roll = roll.sorted_by_key(|record| reading(record)).collect_vec();
        let own = roll.iter().find(|record| record.photo.id == photo.id);
        let own = *own.with_context(|| format!("{name} has no time to correct"))?;

        let mut wholes = FxHashMap::default();
        for event in roll.iter().filter_map(|record| record.settled.event.as_ref()).unique() {
            wholes.extend(story.whole_of(event)?.map(|whole| (event, whole)));
        }
        let whole = |record: &Record| wholes.get(record.settled.event.as_ref()?);
        let occasion = |record: &Record| whole(record).filter(|whole| whole.is_occasion());
        let (stored, listed) = whole(own).map(|whole| story.clock_of(&photo, &whole.id)).transpose()?.flatten().unzip();
        let listed: FxHashSet<PhotoId> = listed.into_iter().flatten().collect();
        let offset = stored.as_ref().map_or(0, |clock| clock.offset_s);
        // A file that has been given its corrected time needs nothing added.
        let is_moved = |record: &Record| offset != 0 && reading(record) != record.settled.time.map(LocalTime::wall);

        roll.retain(|record| occasion(record).map(|it| &it.id) == occasion(own).map(|it| &it.id));
        if occasion(own).is_none() {
            let at = roll.iter().position(|record| record.photo.id == photo.id).unwrap_or_default();
            roll = rolls::around(&roll, at, |record| reading(record).unwrap_or_default()).to_vec();
        } else if !listed.is_empty() {
            roll.retain(|record| listed.contains(&record.photo.id));
        }
        roll.retain(|record| is_moved(record) == is_moved(own));
        Ok(NamedClock {
            time: own.settled.time.context("the photo has no time")?,
            occasion: occasion(own).cloned(),
            status: stored.and_then(|clock| clock.status.parse().ok()),
            offset: if is_moved(own) { offset } else { 0 },
            is_connected: own.photo.fix.is_some() || matches!(own.photo.camera_time, Some(CameraTime::Zoned(_))),
            members: roll.iter().map(|record| record.photo.id).collect(),
            photo,
        })
    }
}

fn is_by(record: &Record, photo: &Member) -> bool {
    record.settled.device.as_ref().map(NamedNode::as_str) == photo.device.as_deref()
}

fn reading(record: &Record) -> Option<NaiveDateTime> {
    record.photo.camera_time?.reading()
}

/// What was wrong with a clock that needs some seconds added.
fn error(seconds: i64) -> String {
    match seconds {
        0 => "was right".to_owned(),
        _ => format!("was {} {}", lasting(seconds), if seconds > 0 { "behind" } else { "ahead" }),
    }
}
