//! Brings a tree of links or copies up to date. A hidden list in the tree says what was made, and nothing else is removed.

use super::gather::{put, resume};
use crate::{
    file,
    model::{counted, fingerprint},
    workspace::Workspace,
};
use anyhow::{Context, Result, bail};
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};
use std::{
    collections::BTreeSet,
    fs::{self, Metadata},
    os::unix::fs::MetadataExt,
    path::{Component, Path, PathBuf},
};

const LIST: &str = ".photolore-tree.json";
/// Memory cards keep times to this many seconds.
const TIME_STEP: u64 = 2;

#[derive(Default, Serialize, Deserialize)]
struct List {
    is_library: bool,
    files: BTreeSet<Made>,
}

/// A link or a copy. A tree may be given to others, so the source's path is kept only as a digest.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
struct Made {
    name: PathBuf,
    source: String,
    /// A copy's length and the second of its last change.
    copy: Option<(u64, i64)>,
}

fn digest(source: &Path) -> String {
    fingerprint(&source).to_hex()[..16].to_owned()
}

fn state(file: &Metadata) -> (u64, i64) {
    (file.len(), file.mtime())
}

impl Made {
    /// Whether it is in a tree just as it was made.
    fn is_in(&self, folder: &Path) -> bool {
        let path = folder.join(&self.name);
        match self.copy {
            None => path.read_link().is_ok_and(|linked| digest(&linked) == self.source),
            Some((length, second)) => path.symlink_metadata().is_ok_and(|found| {
                found.is_file() && found.len() == length && found.mtime().abs_diff(second) <= TIME_STEP
            }),
        }
    }

    /// A list that came with a tree from elsewhere must not lead out of it.
    fn stays_inside(&self, folder: &Path) -> bool {
        let mut branches = self.name.ancestors().skip(1).filter(|branch| *branch != Path::new(""));
        self.name.components().all(|part| matches!(part, Component::Normal(_)))
            && branches.all(|branch| !folder.join(branch).is_symlink())
    }
}

/// Makes a folder hold some files, each given as its name below the folder and its source.
pub fn update_tree(
    workspace: &Workspace,
    folder: &Path,
    files: &[(PathBuf, PathBuf)],
    as_links: bool,
    is_library: bool,
) -> Result<()> {
    let made = |(name, source): &(PathBuf, PathBuf)| {
        let copy = (!as_links).then(|| source.metadata()).transpose()?;
        anyhow::Ok(Made { name: name.clone(), source: digest(source), copy: copy.as_ref().map(state) })
    };
    let wanted: Vec<Made> = files.iter().map(made).collect::<Result<_>>()?;
    let mut list = List { is_library, files: wanted.iter().cloned().collect() };
    let old: List = file::load_json(&folder.join(LIST))?;
    let sources: FxHashSet<_> = wanted.iter().map(|made| &made.source).collect();
    let is_same_export = old.is_library == is_library && old.files.iter().any(|it| sources.contains(&it.source));
    if !is_same_export {
        let has = |name: &Path| list.files.range(first_named(name)..).next().is_some_and(|made| made.is_in(folder));
        resume(folder, files.iter().map(|(name, _)| name.as_path()), has)?;
    }
    let stale = old.files.difference(&list.files).filter(|made| made.stays_inside(folder) && made.is_in(folder));
    let stale: Vec<Made> = stale.cloned().collect();
    let (removable, last_copies) = without_last_copies(workspace, stale, &sources)?;
    let freed: FxHashSet<_> = removable.iter().map(|made| &made.name).collect();
    let missing: Vec<_> = wanted.iter().zip(files).filter(|(made, _)| !made.is_in(folder)).collect();
    let is_taken = |name: &PathBuf| folder.join(name).symlink_metadata().is_ok() && !freed.contains(name);
    if let Some((made, _)) = missing.iter().find(|(made, _)| is_taken(&made.name)) {
        bail!("{} is not empty: {} is not as this export made it", folder.display(), made.name.display());
    }

    // Until the end the list has both the old and the new, so that a run that is killed can be finished.
    list.files.extend(last_copies);
    let save = |list: &List| file::save(&folder.join(LIST), &serde_json::to_vec(list)?);
    save(&List { is_library, files: list.files.iter().chain(&removable).cloned().collect() })?;
    for made in &removable {
        let path = folder.join(&made.name);
        fs::remove_file(&path).with_context(|| format!("cannot remove {}", path.display()))?;
        // This fails for the first folder that still holds something.
        let mut branches = path.ancestors().skip(1).take_while(|branch| *branch != folder);
        drop(branches.try_for_each(fs::remove_dir));
    }
    workspace.progress.advance((files.len() - missing.len()) as u64);
    for (_, (name, source)) in missing {
        put(folder, name, source, as_links)?;
        workspace.progress.advance(1);
    }
    if removable.is_empty() { Ok(()) } else { save(&list) }
}

fn first_named(name: &Path) -> Made {
    Made { name: name.to_owned(), source: String::new(), copy: None }
}

/// Parts some stale files into those that can go, and the copies whose originals are not known to be there.
fn without_last_copies(
    workspace: &Workspace,
    stale: Vec<Made>,
    wanted: &FxHashSet<&String>,
) -> Result<(Vec<Made>, Vec<Made>)> {
    let is_doubtful = |made: &Made| {
        made.copy.is_some() && !wanted.contains(&made.source) && crate::media::extension(&made.name) != "xmp"
    };
    let mut doubtful: FxHashSet<_> = stale.iter().filter(|it| is_doubtful(it)).map(|it| it.source.clone()).collect();
    if !doubtful.is_empty() {
        for file in workspace.graph.records()?.iter().flat_map(|record| &record.files) {
            let source = digest(&file.path);
            if doubtful.contains(&source) && file.path.is_file() {
                doubtful.remove(&source);
            }
        }
    }
    let (last, others): (Vec<_>, Vec<_>) = stale.into_iter().partition(|made| doubtful.contains(&made.source));
    if let Some(first) = last.first() {
        let (files, name) = (counted(last.len(), "file"), first.name.display());
        workspace.progress.warn(&format!("kept {files} whose originals are gone, such as {name}"));
    }
    Ok((others, last))
}
