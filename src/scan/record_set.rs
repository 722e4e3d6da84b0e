//! The records while they are being changed: one copy of each, and the stored form of only those that differ.

use crate::{
    captures::{Captures, settle_own, settle_together},
    graph::{Change, Graph, Quads, Record, Settled, Snapshot, Writer, terms},
    model::{Camera, Photo, PhotoId, lore},
};
use anyhow::Result;
use itertools::Itertools;
use oxigraph::model::{GraphNameRef, NamedNode, vocab::rdf};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

/// This many records are turned into statements at a time.
const AT_ONCE: usize = 2_000;

/// Every record of a library.
pub struct RecordSet {
    pub now: Snapshot,
    /// What the store has in place of each record that is new, changed or gone.
    former: FxHashMap<PhotoId, Option<Box<Record>>>,
    cameras: FxHashSet<Camera>,
    /// Whether the snapshot on disk is still right.
    is_snapshot_current: bool,
    is_snapshot_withdrawn: bool,
}

fn cameras(records: &[Record]) -> FxHashSet<Camera> {
    records.iter().map(|record| &record.photo.camera).collect::<FxHashSet<_>>().into_iter().cloned().collect()
}

impl RecordSet {
    pub fn load(graph: &Graph) -> Result<Self> {
        let (now, is_snapshot_current) = graph.snapshot()?;
        Ok(Self {
            cameras: cameras(&now.records),
            now,
            former: FxHashMap::default(),
            is_snapshot_current,
            is_snapshot_withdrawn: false,
        })
    }

    pub fn records(&self) -> &[Record] {
        &self.now.records
    }

    /// Whether the store has every record as it is.
    pub fn is_stored(&self) -> bool {
        self.former.is_empty()
    }

    /// The record as the store has it.
    pub fn stored(&self, at: usize) -> Option<&Record> {
        let record = &self.now.records[at];
        self.former.get(&record.photo.id).map_or(Some(record), Option::as_deref)
    }

    /// A record to change. Call [`RecordSet::tidy`] afterwards.
    pub fn edit(&mut self, at: usize) -> &mut Record {
        let record = &mut self.now.records[at];
        self.former.entry(record.photo.id).or_insert_with(|| Some(Box::new(record.clone())));
        record
    }

    /// Adds records at the end. Call [`RecordSet::tidy`] afterwards.
    pub fn add(&mut self, mut records: Vec<Record>) {
        for record in &records {
            self.former.entry(record.photo.id).or_default();
        }
        // The larger list stays where it is, so that no second copy of it is made.
        if records.len() > self.now.records.len() {
            std::mem::swap(&mut records, &mut self.now.records);
        }
        self.now.records.reserve_exact(records.len());
        self.now.records.append(&mut records);
    }

    /// Notes the state in which a table was read.
    pub fn note_table(&mut self, table: &std::path::Path, stamp: String) {
        self.now.tables.insert(table.to_owned(), stamp);
        self.is_snapshot_current = false;
    }

    /// Drops the records that have no file left, and gives the others the form and order in which the store has them.
    pub fn tidy(&mut self) {
        if self.former.is_empty() {
            return;
        }
        self.now.records.retain_mut(|record| {
            if let Some(old) = self.former.get(&record.photo.id) {
                record.files.sort();
                record.files.first().into_iter().for_each(|file| record.photo.path.clone_from(&file.path));
                if old.as_deref() == Some(record) {
                    self.former.remove(&record.photo.id);
                }
            }
            !record.files.is_empty()
        });
        self.now.records.par_sort_by_cached_key(|record| record.photo.id);
    }

    /// A writer for these records. The story no longer matches them, whatever files the next run finds.
    pub fn writer(graph: &Graph) -> Result<Writer<'_>> {
        let mut writer = graph.writer();
        writer.withdraw(&terms::story())?;
        Ok(writer)
    }

    /// Stores the records without telling their story. Those that no story has settled get a time and a position.
    pub fn store_untold(mut self, graph: &Graph) -> Result<()> {
        let captures = Captures::of(self.records());
        let mut writer = Self::writer(graph)?;
        let mut shots = captures.shots(captures.photos.keys());
        settle_own(&mut shots);
        settle_together(&mut shots, false);
        for some in &captures.records.iter().zip(&shots).chunks(AT_ONCE) {
            let settled = some.filter_map(|(&at, shot)| {
                let Record { photo, settled: Settled { event, cluster, .. }, .. } = &self.records()[at];
                let is_same = |old: &Record| Photo { path: photo.path.clone(), ..old.photo.clone() } == *photo;
                let is_told = event.is_some() && self.stored(at).is_some_and(is_same);
                let (event, cluster) = (event.clone(), cluster.clone());
                (!is_told).then(|| (at, Settled { event, cluster, ..captures.settled(shot) }))
            });
            let settled = settled.collect_vec();
            self.settle(settled, &mut writer)?;
        }
        self.settle(captures.versions(), &mut writer)?;
        drop(shots);
        self.finish(graph, captures, writer)
    }

    /// Gives some records what has been inferred about them, and writes all that differs about those.
    pub fn settle(&mut self, all: impl IntoIterator<Item = (usize, Settled)>, writer: &mut Writer) -> Result<()> {
        for some in &all.into_iter().chunks(AT_ONCE) {
            let mut edits = Vec::new();
            for (at, settled) in some {
                let record = &mut self.now.records[at];
                let (former, old) =
                    (self.former.remove(&record.photo.id), std::mem::replace(&mut record.settled, settled));
                if former.is_some() || old != record.settled {
                    edits.push((at, former, old));
                }
            }
            let change = |(at, former, old): (usize, Option<Option<Box<Record>>>, Settled)| {
                let record = &self.now.records[at];
                match former {
                    Some(former) => Change::between(former.map(|old| old.quads()).unwrap_or_default(), record.quads()),
                    None => record.change_from(&old),
                }
            };
            let changes: Vec<Change> = edits.into_par_iter().map(change).collect();
            changes.into_iter().try_for_each(|change| self.write(change, writer))?;
        }
        Ok(())
    }

    fn write(&mut self, change: Change, writer: &mut Writer) -> Result<()> {
        self.is_snapshot_current = false;
        if !std::mem::replace(&mut self.is_snapshot_withdrawn, true) {
            Graph::withdraw_snapshot(writer)?;
        }
        writer.push(change)
    }

    /// Writes the records that [`RecordSet::settle`] was not given, and their cameras and devices, and stores it all.
    pub fn finish(mut self, graph: &Graph, captures: Captures, mut writer: Writer) -> Result<()> {
        for (id, old) in std::mem::take(&mut self.former) {
            let new = Record::find(self.records(), id).map(Record::quads).unwrap_or_default();
            self.write(Change::between(old.map(|old| old.quads()).unwrap_or_default(), new), &mut writer)?;
        }
        if !self.is_snapshot_current {
            let quads = |cameras: &FxHashSet<Camera>| cameras.iter().flat_map(Record::camera_quads).collect();
            let now = cameras(self.records());
            // All are stated again, since a run that was killed may have left some out.
            let gone = Change::between(quads(&self.cameras), quads(&now)).remove;
            self.write(Change { remove: gone, insert: quads(&now) }, &mut writer)?;
            writer.push(self.devices(graph, &captures)?)?;
            graph.save_snapshot(&self.now, &mut writer)?;
        }
        // The store needs memory of its own to merge its files, which is the last that it does.
        rayon::join(|| writer.finish(), || drop((self, captures))).0
    }

    /// What makes the store hold exactly the devices that records refer to.
    fn devices(&self, graph: &Graph, captures: &Captures) -> Result<Change> {
        let used: FxHashSet<&NamedNode> =
            self.records().iter().filter_map(|record| record.settled.device.as_ref()).collect();
        let (stored, mut change) = (graph.subjects(rdf::TYPE, &terms::iri(lore::Device))?, Change::default());
        for gone in stored.iter().filter(|device| !used.contains(device)) {
            change.remove.extend(graph.quads(gone.into(), GraphNameRef::DefaultGraph)?);
        }
        let mut quads = Quads::default();
        for (device, iri) in &captures.device_iris {
            if used.contains(iri) && stored.binary_search(iri).is_err() {
                quads.about(iri).a(lore::Device).label(&*device.0);
            }
        }
        Ok(Change { insert: quads.0, ..change })
    }
}
