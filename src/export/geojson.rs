//! Events and photos as points for a map.

use super::selection::{Selected, Selection, events_to_share};
use crate::{
    graph::Record,
    model::Position,
    story::{EventView, Story},
    workspace::Workspace,
};
use anyhow::Result;
use serde_json::{Value, json};
use std::io::Write;

/// Writes GeoJSON with a point for each event that has a position and, if asked, for each such photo.
pub fn export_geojson(
    workspace: &Workspace,
    event: Option<&str>,
    with_photos: bool,
    out: &mut dyn Write,
) -> Result<()> {
    let selection = with_photos.then(|| Selection::of(workspace, event)).transpose()?;
    let events = selection
        .as_ref()
        .map_or_else(|| events_to_share(workspace, event), |selection| Ok(selection.events.clone()))?;
    write!(out, r#"{{"type":"FeatureCollection","features":["#)?;
    let mut separator = "";
    let mut feature = |id: &str, position: Position, properties: Value| {
        let coordinates = [position.longitude, position.latitude].map(|degrees| (degrees * 1e6).round() / 1e6);
        let geometry = json!({"type": "Point", "coordinates": coordinates});
        let feature = json!({"type": "Feature", "id": id, "geometry": geometry, "properties": properties});
        write!(out, "{}\n{feature}", std::mem::replace(&mut separator, ","))
    };
    for event in events.into_iter().map(EventView::from) {
        if let Some(position) = Story::of(&workspace.graph).position(&event.id)? {
            let properties = json!({
                "kind": "event", "name": event.label, "class": event.types.first(), "start": event.start,
                "end": event.end, "place": event.place, "town": event.town, "country": event.country,
                "photos": event.photos, "confidence": event.confidence, "parent": event.parent,
            });
            feature(&event.id, position, properties)?;
        }
    }
    for Selected { record, events, .. } in selection.iter().flat_map(Selection::photos) {
        if let Some(located) = record.settled.located {
            let properties = json!({
                "kind": "photo", "name": record.photo.path.file_name().map(|name| name.to_string_lossy()),
                "path": record.photo.path.to_string_lossy(), "start": record.settled.time.map(|time| time.to_string()),
                "position_source": located.source.to_string(), "parent": events.last().map(|event| event.id.as_str()),
            });
            feature(Record::iri(record.photo.id).as_str(), located.fix.position, properties)?;
        }
    }
    Ok(writeln!(out, "\n]}}")?)
}
