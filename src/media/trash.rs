//! What an export marks as deleted.

use super::{Entry, sidecar_bytes};
use serde_json::Value;
use std::path::Path;

/// What Google calls the trash in its languages, in lower case.
const TAKEOUT: &str = "trash|bin|papierkorb|corbeille|papelera|paperera|cestino|lixeira|lixo|reciclagem|prullenbak|\
    papperskorg|papperskorgen|papirkurv|roskakori|kosz|koš|kôš|kuka|otpad|smetnjak|coș de gunoi|coș|çöp kutusu|\
    sampah|thùng rác|корзина|кошик|кошче|κάδος|אשפה|المهملات|ट्रैश|ถังขยะ|ゴミ箱|휴지통|回收站|垃圾桶";

/// What Apple calls it, in lower case. Instagram's export uses the same words.
const RECENTLY_DELETED: &str = "recently deleted|recently_deleted|zuletzt gelöscht|supprimés récemment|\
    suppressions récentes|eliminado recientemente|eliminados recientemente|eliminati di recente|recent verwijderd|\
    apagados recentemente|senast raderade|nylig slettet|slettet for nylig|ostatnio usunięte|недавно удаленные|\
    最近削除した項目|최근 삭제된 항목|最近删除|最近刪除";

/// Whether a folder is an export's trash. "Bin" or "Corbeille" may be anything, and counts only inside a Takeout.
pub fn is_trash(folder: &Path) -> bool {
    let name = |path: &Path| path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let is_among = |names: &str, own: &str| names.split('|').any(|name| name == own);
    let is_takeout = |outer: &Path| ["takeout", "google"].iter().any(|word| name(outer).starts_with(word));
    let own = name(folder);
    is_among(RECENTLY_DELETED, &own) || (is_among(TAKEOUT, &own) && folder.ancestors().skip(1).take(2).any(is_takeout))
}

/// Whether Takeout's JSON says that a photo is in the trash. It says so in every language, and in albums too.
pub fn is_trashed(entry: &Entry) -> bool {
    let says_so = |bytes: Vec<u8>| {
        let text = encoding_rs::UTF_8.decode(&bytes).0;
        text.contains("\"trashed\"") && serde_json::from_str::<Value>(&text).is_ok_and(|json| json["trashed"] == true)
    };
    entry.json().any(|path| sidecar_bytes(path).is_ok_and(says_so))
}
