//! What the server had when it was last asked. Deleting this copy loses only time.

use super::{
    api::{Album, Asset, Id, People, Person, Reference},
    client::{Client, PAGE},
};
use crate::{file, workspace::Progress};
use anyhow::Result;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    path::{Path, PathBuf},
};

const FILE: &str = "mirror.json";
/// Hidden and locked assets have other visibilities, and are never asked for.
const VISIBLE: [&str; 2] = ["timeline", "archive"];

#[derive(Default, Serialize, Deserialize)]
pub struct Mirror {
    pub assets: BTreeMap<Id, Asset>,
    /// Each with the assets that it holds.
    pub albums: BTreeMap<Id, (Album, BTreeSet<Id>)>,
    /// Those who have a name and are not hidden.
    pub people: BTreeMap<Id, Person>,
    /// The path by which the library knows each asset.
    #[serde(skip)]
    pub paths: BTreeMap<Id, PathBuf>,
}

impl Mirror {
    pub fn load(folder: &Path) -> Self {
        fs::read(folder.join(FILE)).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok()).unwrap_or_default()
    }

    pub fn save(&self, folder: &Path) -> Result<()> {
        file::replace(&folder.join(FILE), |out| Ok(serde_json::to_writer(out, self)?))
    }

    pub fn update(&mut self, client: &Client, progress: &dyn Progress) -> Result<()> {
        progress.begin("Reading Immich", None);
        let since = self.assets.values().map(|asset| asset.updated_at).max();
        let people = named_people(client)?;
        let changed_people: Vec<_> = people.values().filter(|it| self.people.get(&it.id) != Some(it)).collect();
        for visibility in VISIBLE.into_iter().filter(|_| since.is_some()) {
            let changed = json!({ "visibility": visibility, "updatedAfter": since, "withDeleted": true });
            self.fetch(client, changed, progress)?;
            // A face that is named, or given to another person, leaves its asset's time of change as it was.
            for person in &changed_people {
                self.fetch(client, json!({ "visibility": visibility, "personIds": [person.id] }), progress)?;
            }
        }
        for visibility in VISIBLE {
            // What is locked, hidden or deleted for good is no longer listed at all, and shows only in the count.
            let conditions = json!({ "visibility": visibility });
            let count = self.assets.values().filter(|asset| asset.visibility == visibility).count();
            let last = client.page::<Reference>(&conditions, count.max(1), 1)?;
            if last.items.len() != count.min(1) || last.next_page.is_some() {
                self.assets.retain(|_, asset| asset.visibility != visibility);
                self.fetch(client, conditions, progress)?;
            }
        }
        self.people = people;
        self.update_albums(client)
    }

    fn fetch(&mut self, client: &Client, mut conditions: Value, progress: &dyn Progress) -> Result<()> {
        (conditions["withExif"], conditions["withPeople"]) = (true.into(), true.into());
        for asset in client.search::<Asset>(&conditions, |count| progress.advance(count as u64))? {
            if asset.is_trashed || !VISIBLE.contains(&asset.visibility.as_str()) {
                self.assets.remove(&asset.id);
            } else {
                self.assets.insert(asset.id.clone(), asset);
            }
        }
        Ok(())
    }

    fn update_albums(&mut self, client: &Client) -> Result<()> {
        let mut old = std::mem::take(&mut self.albums);
        let used = VISIBLE.map(|it| self.assets.values().any(|asset| asset.visibility == it).then_some(it));
        for album in client.get::<Vec<Album>>("/albums")? {
            let known = old.remove(&album.id).filter(|(before, _)| *before == album).map(|(_, assets)| assets);
            let mut assets = known.clone().unwrap_or_default();
            for visibility in used.iter().flatten().filter(|_| known.is_none() && album.asset_count > 0) {
                let conditions = json!({ "visibility": visibility, "albumIds": [album.id] });
                assets.extend(client.search::<Reference>(&conditions, drop)?.into_iter().map(|asset| asset.id));
            }
            self.albums.insert(album.id.clone(), (album, assets));
        }
        Ok(())
    }
}

fn named_people(client: &Client) -> Result<BTreeMap<Id, Person>> {
    let mut all = BTreeMap::new();
    for page in 1.. {
        let People { people, has_next_page } =
            client.get(&format!("/people?page={page}&size={PAGE}&withHidden=false"))?;
        let is_last = !has_next_page || people.is_empty();
        all.extend(people.into_iter().filter(|it| !it.name.trim().is_empty()).map(|it| (it.id.clone(), it)));
        if is_last {
            break;
        }
    }
    Ok(all)
}
