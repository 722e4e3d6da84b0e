//! Stands in for an Immich server. `validate.mjs` holds all that it is asked and answers against Immich's own SDK.

use photolore::sample::Jpeg;
use serde_json::{Value, json};
use std::{
    collections::{BTreeMap, BTreeSet},
    sync::{Arc, Mutex, MutexGuard},
    thread,
};

pub const KEY: &str = "the-key-of-this-test";
const LONG_AGO: &str = "2020-01-01T00:00:00.000Z";

#[derive(Clone, Default, PartialEq, Debug)]
pub struct Album {
    pub name: String,
    pub description: String,
    pub cover: Option<String>,
    pub assets: BTreeSet<String>,
    pub updated: String,
}

#[derive(Default)]
pub struct Immich {
    pub major: u32,
    pub assets: BTreeMap<String, Value>,
    pub albums: BTreeMap<String, Album>,
    /// Each one's whole name and assets.
    pub tags: BTreeMap<String, (String, BTreeSet<String>)>,
    pub people: BTreeMap<String, String>,
    /// Each exchange: its method, address, body, status and reply.
    pub log: Vec<Value>,
    /// The request with this number is carried out and then answered with 502, as when a proxy loses the reply.
    pub loses: Option<usize>,
    /// So many requests are told to wait.
    pub throttles: usize,
    ticks: u32,
}

pub struct StandIn {
    pub address: String,
    server: Arc<tiny_http::Server>,
    state: Arc<Mutex<Immich>>,
}

impl StandIn {
    pub fn start() -> Self {
        let server = Arc::new(tiny_http::Server::http("127.0.0.1:0").unwrap());
        let state = Arc::new(Mutex::new(Immich { major: 3, ..Immich::default() }));
        let (listener, shared) = (server.clone(), state.clone());
        thread::spawn(move || {
            for mut request in listener.incoming_requests() {
                let body = serde_json::from_reader(request.as_reader()).unwrap_or_default();
                let has_key = request.headers().iter().any(|it| it.field.equiv("x-api-key") && it.value == KEY);
                let (status, bytes) =
                    shared.lock().unwrap().exchange(request.method().as_str(), request.url(), body, has_key);
                let wait = tiny_http::Header::from_bytes("Retry-After", "0").unwrap();
                drop(request.respond(tiny_http::Response::from_data(bytes).with_status_code(status).with_header(wait)));
            }
        });
        Self { address: format!("http://{}", server.server_addr()), server, state }
    }

    pub fn state(&self) -> MutexGuard<'_, Immich> {
        self.state.lock().unwrap()
    }
}

impl Drop for StandIn {
    fn drop(&mut self) {
        self.server.unblock();
    }
}

fn strings(list: &Value) -> Vec<String> {
    list.as_array().into_iter().flatten().map(|id| id.as_str().unwrap().to_owned()).collect()
}

impl Immich {
    /// A later time at each call.
    pub fn now(&mut self) -> String {
        self.ticks += 1;
        (LONG_AGO.parse::<chrono::DateTime<chrono::Utc>>().unwrap() + chrono::TimeDelta::seconds(self.ticks.into()))
            .to_rfc3339_opts(chrono::SecondsFormat::Millis, true)
    }

    /// Adds a phone's photo, taken at a time such as `2024-06-01T10:00:00+02:00`.
    pub fn upload(&mut self, name: &str, time: &str, position: Option<(f64, f64)>) -> &mut Value {
        let asset = json!({
            "id": name, "ownerId": "owner", "originalFileName": format!("{name}.jpg"), "originalPath": format!("/upload/{name}.jpg"),
            "checksum": "", "createdAt": LONG_AGO, "fileModifiedAt": LONG_AGO, "duration": null, "hasMetadata": true,
            "height": 64, "width": 96, "thumbhash": null, "type": "IMAGE", "visibility": "timeline", "people": [],
            "isArchived": false, "isEdited": false, "isFavorite": false, "isOffline": false, "isTrashed": false,
            "exifInfo": {
                "make": "Apple", "model": "iPhone 12", "fileSizeInByte": 1, "description": "", "rating": null,
                "latitude": position.map(|at| at.0), "longitude": position.map(|at| at.1),
            },
        });
        self.assets.insert(name.to_owned(), asset);
        self.set_time(name, time)
    }

    /// An asset to change, whose time of change is now.
    pub fn edit(&mut self, id: &str) -> &mut Value {
        let now = self.now();
        let asset = self.assets.get_mut(id).unwrap();
        asset["updatedAt"] = now.into();
        asset
    }

    fn set_time(&mut self, id: &str, time: &str) -> &mut Value {
        let (time, asset) = (chrono::DateTime::parse_from_rfc3339(time).unwrap(), self.edit(id));
        asset["fileCreatedAt"] = json!(time.to_utc());
        asset["localDateTime"] = json!(time.naive_local().and_utc());
        asset["exifInfo"]["timeZone"] = format!("UTC{:+}", time.offset().local_minus_utc() / 3600).into();
        asset
    }

    pub fn person(id: &str, name: &str) -> Value {
        json!({ "id": id, "name": name, "birthDate": null, "isHidden": false, "thumbnailPath": "" })
    }

    fn exchange(&mut self, method: &str, address: &str, body: Value, has_key: bool) -> (u16, Vec<u8>) {
        let path: Vec<_> = address.split('?').next().unwrap().split('/').skip(2).collect();
        let (status, reply) = match &path[..] {
            ["server", "version"] => (200, json!({ "major": self.major, "minor": 2, "patch": 2, "prerelease": null })),
            _ if !has_key => (401, json!({ "message": "Invalid API key" })),
            _ if self.throttles > 0 => (429, Value::Null),
            _ => {
                self.answer(method, &path, &body).map_or((400, json!({ "message": "Not found" })), |reply| (200, reply))
            }
        };
        self.throttles -= usize::from(status == 429);
        self.log.push(json!({ "method": method, "address": address, "body": body, "status": status, "reply": reply }));
        match &path[..] {
            _ if self.loses == Some(self.log.len()) => (502, Vec::new()),
            ["assets", id, "thumbnail"] if status == 200 => {
                let seed = id.bytes().fold(0_u32, |seed, byte| seed.wrapping_mul(31).wrapping_add(byte.into()));
                (200, Jpeg { seed, ..Jpeg::default() }.encode().unwrap())
            }
            _ => (status, reply.to_string().into_bytes()),
        }
    }

    fn answer(&mut self, method: &str, path: &[&str], body: &Value) -> Option<Value> {
        let now = self.now();
        Some(match (method, path) {
            ("POST", ["search", "metadata"]) => self.search(body),
            ("GET", ["assets", id, "thumbnail"]) => self.assets.get(*id).map(|_| Value::Null)?,
            ("PUT", ["assets", id]) => self.set_time(id, body["dateTimeOriginal"].as_str()?).clone(),
            ("GET", ["people"]) => {
                let people: Vec<_> = self.people.iter().map(|(id, name)| Self::person(id, name)).collect();
                json!({ "total": people.len(), "hidden": 0, "hasNextPage": false, "people": people })
            }
            ("GET", ["albums"]) => self.albums.keys().map(|id| self.album(id)).collect(),
            ("POST", ["albums"]) | ("PATCH", ["albums", _]) => {
                let id = path.get(1).map_or(format!("album{}", self.ticks), |id| id.to_string());
                let album = self.albums.entry(id.clone()).or_default();
                (album.name, album.description) =
                    (body["albumName"].as_str()?.into(), body["description"].as_str()?.into());
                album.cover = body["albumThumbnailAssetId"].as_str().map(String::from).or(album.cover.take());
                album.updated = now;
                self.album(&id)
            }
            ("DELETE", ["albums", id]) => self.albums.remove(*id).map(|_| Value::Null)?,
            ("PUT" | "DELETE", ["albums", id, "assets"]) => {
                let album = self.albums.get_mut(*id)?;
                let outcomes = each(&mut album.assets, method, body);
                album.cover =
                    album.cover.take().filter(|id| album.assets.contains(id)).or(album.assets.first().cloned());
                album.updated = now;
                outcomes
            }
            ("GET", ["tags"]) => self.tags.keys().map(|id| self.tag(id)).collect(),
            ("PUT", ["tags"]) => strings(&body["tags"]).iter().map(|name| self.upsert(name)).collect(),
            ("DELETE", ["tags", id]) => {
                let inner = format!("{}/", self.tags.remove(*id)?.0);
                self.tags.retain(|_, (name, _)| !name.starts_with(&inner));
                Value::Null
            }
            ("PUT" | "DELETE", ["tags", id, "assets"]) => each(&mut self.tags.get_mut(*id)?.1, method, body),
            _ => panic!("{method} {path:?} is not part of the stand-in"),
        })
    }

    fn search(&self, body: &Value) -> Value {
        assert!(body["visibility"] != "locked" && body["size"].as_u64().unwrap() <= 1000, "{body}");
        let (albums, tags, people) =
            (strings(&body["albumIds"]), strings(&body["tagIds"]), strings(&body["personIds"]));
        let instant = |time: &Value| time.as_str().map(|time| chrono::DateTime::parse_from_rfc3339(time).unwrap());
        let since = instant(&body["updatedAfter"]);
        let found = self.assets.iter().filter(|(id, asset)| {
            asset["visibility"] == body["visibility"]
                && (asset["isTrashed"] == false || body["withDeleted"] == true)
                && (since.is_none() || instant(&asset["updatedAt"]) >= since)
                && albums.iter().all(|album| self.albums[album].assets.contains(*id))
                && tags.iter().all(|tag| self.tags[tag].1.contains(*id))
                && people.iter().all(|id| asset["people"].as_array().unwrap().iter().any(|it| it["id"] == **id))
        });
        let [page, size] = ["page", "size"].map(|name| body[name].as_u64().unwrap() as usize);
        let mut items: Vec<_> = found.skip((page - 1) * size).take(size + 1).map(|(_, asset)| asset.clone()).collect();
        let next = (items.len() > size).then(|| (page + 1).to_string());
        items.truncate(size);
        let assets = json!({
            "count": items.len(), "total": items.len(), "facets": [], "nextPage": next, "nextCursor": null, "items": items,
        });
        json!({ "albums": { "count": 0, "total": 0, "facets": [], "items": [] }, "assets": assets })
    }

    fn album(&self, id: &str) -> Value {
        let Album { name, description, cover, assets, updated } = &self.albums[id];
        json!({
            "id": id, "albumName": name, "description": description, "albumThumbnailAssetId": cover, "assetCount": assets.len(),
            "albumUsers": [], "createdAt": LONG_AGO, "updatedAt": updated, "hasSharedLink": false, "isActivityEnabled": true,
            "shared": false,
        })
    }

    fn tag(&self, id: &str) -> Value {
        let name = &self.tags[id].0;
        json!({ "id": id, "value": name, "name": name.rsplit('/').next(), "createdAt": LONG_AGO, "updatedAt": LONG_AGO })
    }

    /// Makes a tag and those that hold it, as far as they are missing.
    pub fn upsert(&mut self, name: &str) -> Value {
        name.rsplit_once('/').inspect(|(outer, _)| drop(self.upsert(outer)));
        let id = blake3::hash(name.as_bytes()).to_hex()[..8].to_owned();
        self.tags.entry(id.clone()).or_insert((name.to_owned(), BTreeSet::new()));
        self.tag(&id)
    }
}

fn each(assets: &mut BTreeSet<String>, method: &str, body: &Value) -> Value {
    let outcome = |id: String| match if method == "PUT" { assets.insert(id.clone()) } else { assets.remove(&id) } {
        true => json!({ "id": id, "success": true }),
        false => {
            json!({ "id": id, "success": false, "error": if method == "PUT" { "duplicate" } else { "not_found" } })
        }
    };
    strings(&body["ids"]).into_iter().map(outcome).collect()
}
