//! Which stays away from home are occasions.

use super::{
    Certainty, Finding,
    homes::{HALF_YEAR, week},
    pauses::FAR,
    sessions::{Clue, Session, photos},
    stays::stays,
};
use crate::model::{DeviceId, Ground, Metres};
use chrono::{NaiveDate, TimeDelta};
use itertools::Itertools;
use rustc_hash::FxHashSet;

/// Fewer photos make a trip only if their position is beyond doubt.
const FEWEST: usize = 3;
/// With photos on no more than this many days of a year, the camera comes out only for occasions.
const SPARSE_DAYS: usize = 26;
/// Where nothing shows that it is away, a run of days needs this many photos, and a single day this many.
const FEWEST_UNPLACED: usize = 10;
const FEWEST_IN_A_DAY: usize = 30;
/// A shorter pause needs no explaining.
const NOTABLE_PAUSE_DAYS: i64 = 3;

/// What a stay is judged against.
struct Surroundings<'a> {
    photos: usize,
    /// The days with photos, in order.
    days: Vec<NaiveDate>,
    /// The devices that positions show at home, and on which days.
    household: FxHashSet<&'a DeviceId>,
    at_home: FxHashSet<(&'a DeviceId, NaiveDate)>,
}

/// The stays that may be occasions.
pub fn trips(sessions: &[Session]) -> Vec<Finding> {
    let surroundings = Surroundings::of(sessions);
    let finding = |members: Vec<usize>| {
        let stay = members.iter().map(|&at| &sessions[at]).sorted_by_key(|session| session.day).collect_vec();
        let certainty = surroundings.certainty(&stay, photos(sessions, &members))?;
        Some(Finding { sessions: members, certainty, grounds: grounds(&stay) })
    };
    stays(sessions).into_iter().filter_map(finding).collect()
}

impl<'a> Surroundings<'a> {
    fn of(sessions: &[Session<'a>]) -> Self {
        let at_home = || sessions.iter().filter(|session| session.is_seen_at_home());
        Self {
            photos: sessions.iter().map(|session| session.shots.len()).sum(),
            days: sessions.iter().map(|session| session.day).sorted().dedup().collect(),
            household: at_home().map(|session| session.device).collect(),
            at_home: at_home().map(|session| (session.device, session.day)).collect(),
        }
    }

    /// `None` for a stay that is no occasion.
    fn certainty(&self, stay: &[&Session], photos: usize) -> Option<Certainty> {
        let is_one_day = stay.iter().map(|session| session.day).all_equal();
        let is_far = stay.iter().any(|session| session.from_home.is_some_and(|distance| distance > FAR));
        if photos < FEWEST {
            let is_notable = is_far || self.is_sparse(stay[0].day);
            return (is_notable && stay.iter().any(|session| self.is_credible(session))).then_some(Certainty::Away);
        }
        if stay.iter().filter_map(|session| session.state.clue()).all(|clue| clue == Clue::Rarity) {
            let fewest = if is_one_day { FEWEST_IN_A_DAY } else { FEWEST_UNPLACED };
            let is_whole_album = photos * 2 > self.photos;
            return Some(if photos >= fewest || is_whole_album { Certainty::Likely } else { Certainty::Doubtful });
        }
        let is_commute = is_one_day && stay.iter().map(|session| session.familiar).sum::<usize>() * 2 > photos;
        let is_placed = stay.iter().any(|it| it.from_home.is_some() || it.state.clue() == Some(Clue::Zone));
        Some(match (is_commute, is_placed) {
            (true, _) => Certainty::Doubtful,
            (false, true) => Certainty::Away,
            (false, false) => Certainty::Likely,
        })
    }

    fn is_sparse(&self, day: NaiveDate) -> bool {
        let before = |offset: i32| self.days.partition_point(|&other| week(other) < week(day) + offset);
        before(HALF_YEAR) - before(-HALF_YEAR) <= SPARSE_DAYS
    }

    /// A picture that someone sent is from another device, and a stale fix lies among photos at home.
    fn is_credible(&self, session: &Session) -> bool {
        let was_at_home = |days: i64| self.at_home.contains(&(session.device, session.day + TimeDelta::days(days)));
        let is_among_them = was_at_home(0) || (was_at_home(-1) && was_at_home(1));
        session.from_home.is_some() && self.household.contains(session.device) && !is_among_them
    }
}

/// The grounds for a stay whose sessions are in order of their days.
fn grounds(stay: &[&Session]) -> Vec<Ground> {
    let farthest = Metres::longest(stay.iter().filter_map(|session| session.from_home)).map(Metres::roughly);
    let ground = |clue: Clue| match clue {
        Clue::Position => Some(farthest.map_or(Ground::NoHome, Ground::AwayFromHome)),
        Clue::Zone => Some(Ground::RareZone),
        Clue::Rhythm => Some(Ground::Rhythm),
        Clue::Rarity => stay.iter().all(|session| session.position.is_none()).then_some(Ground::StandsAlone),
    };
    let clues = stay.iter().filter_map(|session| session.state.clue()).sorted().dedup();
    let pause = stay.windows(2).map(|pair| (pair[1].day - pair[0].day).num_days() - 1).max();
    clues.filter_map(ground).chain(pause.filter(|days| *days >= NOTABLE_PAUSE_DAYS).map(Ground::Pause)).collect()
}
