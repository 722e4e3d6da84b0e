//! Overpass JSON, saved or just fetched.

use super::text::{Kind, Record, Records, check_remark};
use super::{BYTE_ORDER_MARK, Filter, Map, assemble};
use anyhow::{Context, Result, ensure};
use geo::Rect;
use serde::Deserialize;
use std::path::Path;

/// JSON is held in memory, unlike the other formats.
const MAX_MEGABYTES: u64 = 512;

/// A complete reply.
#[derive(Deserialize)]
pub struct Reply {
    elements: Vec<Record>,
    remark: Option<String>,
}

impl Reply {
    pub(super) fn open(path: &Path) -> Result<Self> {
        let small = path.metadata()?.len() <= MAX_MEGABYTES << 20;
        ensure!(small, "Overpass JSON is limited to {MAX_MEGABYTES} MB; use a PBF extract");
        Self::parse(&std::fs::read(path)?)
    }

    /// Fails for a reply that is cut short or reports an error.
    pub fn parse(bytes: &[u8]) -> Result<Self> {
        let bytes = bytes.strip_prefix(BYTE_ORDER_MARK).unwrap_or(bytes);
        let reply: Self = serde_json::from_slice(bytes).context("it is not a complete Overpass reply")?;
        check_remark(reply.remark.as_deref().unwrap_or_default())?;
        Ok(reply)
    }

    /// The wanted features.
    pub fn map(&self, filter: &Filter) -> Result<Map> {
        assemble::map(self, filter, assemble::BATCH)
    }
}

impl Records for Reply {
    fn each(&self, only: Option<Kind>, visit: &mut dyn FnMut(&Record) -> Result<()>) -> Result<Option<Rect>> {
        self.elements.iter().filter(|record| only.is_none_or(|kind| kind == record.kind)).try_for_each(visit)?;
        Ok(None)
    }
}
