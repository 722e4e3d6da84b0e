//! What has been written to the server, so that it can be brought up to date and taken back. It holds no key.

use super::{albums::OurAlbum, api::Id, tags::OurTag, times::OurTime};
use crate::file;
use anyhow::Result;
use serde::{Deserialize, Serialize};
use std::{collections::BTreeMap, path::Path};

const FILE: &str = "written.json";

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct State {
    pub address: String,
    pub trusts_network: bool,
    pub albums: Vec<OurAlbum>,
    /// By their whole names, such as `photolore/Rome, May 2024`.
    pub tags: BTreeMap<String, OurTag>,
    pub times: BTreeMap<Id, OurTime>,
}

impl State {
    pub fn load(folder: &Path) -> Result<Self> {
        file::load_json(&folder.join(FILE))
    }

    pub fn save(&self, folder: &Path) -> Result<()> {
        file::save_json(&folder.join(FILE), self)
    }
}
