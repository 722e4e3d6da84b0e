//! Takes photos out of a library.

use super::{Library, resolve_gone, settings::remember, stock::Stock};
use crate::graph::File;
use anyhow::{Result, ensure};
use itertools::Itertools;
use std::path::{Path, PathBuf};

impl Library {
    /// Removes from the library the photos under some paths, or those whose files are gone. No file is touched.
    /// Returns how many files were forgotten.
    pub fn forget(&mut self, paths: &[PathBuf], only_missing: bool) -> Result<usize> {
        let paths: Vec<_> = paths.iter().map(|path| resolve_gone(path)).try_collect()?;
        let is_named = |path: &Path| paths.iter().any(|root| path.starts_with(root));
        let is_forgotten = |file: &File| {
            let origin = file.table.as_ref().unwrap_or(&file.path);
            (paths.is_empty() || is_named(origin) || is_named(&file.path)) && !(only_missing && origin.exists())
        };
        let mut stock = Stock::load(&self.graph)?;
        let is_told = stock.records().iter().any(|record| record.settled.event.is_some());
        let touched = stock.records().iter().positions(|record| record.files.iter().any(is_forgotten)).collect_vec();
        let count =
            touched.into_iter().map(|at| stock.edit(at).files.extract_if(.., |file| is_forgotten(file)).count()).sum();
        let known = self.settings.paths.len();
        self.settings.paths.retain(|path| !is_forgotten(&File { path: path.clone(), stamp: 0, table: None }));
        ensure!(
            count > 0 || only_missing || known > self.settings.paths.len(),
            "the library has nothing under {}",
            paths.iter().map(|path| path.display()).join(", ")
        );
        if !only_missing {
            self.settings.undeclare(&paths);
            // Otherwise the next scan of the folder above would bring them back.
            let inner = paths
                .iter()
                .filter(|path| path.exists() && self.settings.paths.iter().any(|root| path.starts_with(root)));
            remember(&mut self.settings.forgotten, inner.cloned().collect_vec());
        }
        self.settings.save(&self.folder)?;
        stock.tidy();
        stock.now.tables.clear();
        self.drop_aliases(stock.records())?;
        self.store_settled(stock)?;
        if is_told {
            self.retell()?;
        }
        Ok(count)
    }
}
