//! Occasions that come round each year.

use crate::{
    model::{Term, lore, searchable},
    ontology::Ontology,
};
use chrono::{Datelike, NaiveDate};
use itertools::Itertools;

/// How many days an occasion may lie from its anniversary: a birthday is kept on the nearest weekend, and a holiday
/// that has the same name each year only in the same season.
const SAME_DATE: u32 = 7;
const SAME_SEASON: u32 = 45;

/// What decides whether an occasion repeats another.
pub struct Instance<'a> {
    /// Its class.
    pub class: &'a Term,
    /// Its first day.
    pub day: NaiveDate,
    /// What its owner calls it, without the numbers, so that a fifth birthday has the name of the fourth.
    pub name: Option<String>,
    /// The same as it is compared.
    key: Option<String>,
}

impl<'a> Instance<'a> {
    /// `words` are those of its folder or its calendar entry.
    pub fn new(class: &'a Term, day: NaiveDate, words: Option<&str>) -> Self {
        let is_word = |word: &&str| !word.starts_with(|letter: char| letter.is_ascii_digit());
        let name = words.map(|words| words.split(' ').filter(is_word).join(" ")).filter(|name| !name.is_empty());
        Self { class, day, key: name.as_deref().map(searchable), name }
    }

    /// How far it lies from the anniversary of an earlier one, if it repeats that.
    fn repeats(&self, earlier: &Self, ontology: &Ontology) -> Option<u32> {
        let apart = self.day.ordinal().abs_diff(earlier.day.ordinal());
        let apart = apart.min(365_u32.saturating_sub(apart));
        let is_same_class = self.class == earlier.class;
        let is_repeat = if ontology.feasts.iter().any(|(feast, _)| feast == self.class) {
            is_same_class
        } else if self.key.is_some() && self.key == earlier.key {
            apart <= SAME_SEASON
        } else {
            let has_no_name = self.key.is_none() || earlier.key.is_none();
            has_no_name && is_same_class && apart <= SAME_DATE && ontology.is_flagged(self.class, lore::yearly)
        };
        (is_repeat && (self.day - earlier.day).num_days() > 300).then_some(apart)
    }
}

/// The series that have several instances, each in order of time.
pub fn find(instances: &[Instance], ontology: &Ontology) -> Vec<Vec<usize>> {
    let may_repeat =
        |&at: &usize| instances[at].key.is_some() || ontology.is_flagged(instances[at].class, lore::yearly);
    let mut all: Vec<Vec<usize>> = Vec::new();
    for at in (0..instances.len()).filter(may_repeat).sorted_by_key(|&at| instances[at].day) {
        let apart = |series: &Vec<usize>| instances[at].repeats(&instances[*series.last()?], ontology);
        match all.iter_mut().filter_map(|series| Some((apart(series)?, series))).min_by_key(|(apart, _)| *apart) {
            Some((_, series)) => series.push(at),
            None => all.push(vec![at]),
        }
    }
    all.retain(|series| series.len() > 1);
    all
}
