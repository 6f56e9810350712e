//! What one run of a compiler is given, and the files that it will read.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};

use indexmap::{IndexMap, IndexSet};
use regex::Regex;
use serde::Serialize;

use crate::spec::{Compiler, Place, Result, read_text};

#[derive(Clone, Debug)]
pub struct Unit {
    pub inputs: Inputs,
    pub settings: Settings,
    /// The source and its headers, each with the hash of its text.
    pub files: Arc<Vec<(PathBuf, String)>>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Inputs {
    /// The headers to include first, then the source. Absolute.
    pub sources: Vec<PathBuf>,
    pub include_dirs: Vec<PathBuf>,
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct Settings {
    pub compiler: Option<Compiler>,
    pub flags: Vec<String>,
    pub defines: Vec<(String, String)>,
    /// A point's kernels from one file share a unit, since they may share its variables.
    pub kernels: IndexSet<String>,
}

impl Unit {
    /// Follows the text of the files, and not their paths.
    pub fn digest(&self) -> String {
        let texts: Vec<_> = self.files.iter().map(|(_, digest)| digest).collect();
        crate::digest(&(&self.settings, self.inputs.sources.len(), texts))
    }
}

/// A header's name where it is included, or where a macro that may be included is defined.
static HEADER: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"(?m)#[ \t]*(?:include|define[ \t]+[0-9A-Za-z_]+)[ \t]*["<]([^">\n]+)[">]"#).unwrap()
});

type Scanned = Arc<Vec<(PathBuf, String)>>;

/// Finds headers without preprocessing, so it takes in those of branches that are not compiled too.
#[derive(Debug, Default)]
pub struct Scanner(HashMap<(Inputs, Vec<String>), Scanned>);

impl Scanner {
    pub fn unit(&mut self, inputs: Inputs, settings: Settings, place: &Place) -> Result<Unit> {
        let quoted =
            settings.defines.iter().filter_map(|(_, value)| value.strip_prefix(['"', '<'])?.strip_suffix(['"', '>']));
        let key = (inputs, quoted.map(str::to_owned).collect());
        if !self.0.contains_key(&key) {
            self.0.insert(key.clone(), Arc::new(scan(&key.0, &key.1, place)?));
        }
        Ok(Unit { files: self.0[&key].clone(), inputs: key.0, settings })
    }
}

fn scan(inputs: &Inputs, named_by_macros: &[String], place: &Place) -> Result<Vec<(PathBuf, String)>> {
    let mut files: IndexMap<PathBuf, String> =
        inputs.sources.iter().map(|path| (path.clone(), String::new())).collect();
    let mut next = 0;
    while let Some((path, digest)) = files.get_index_mut(next) {
        let text = read_text(path).map_err(|error| place.unreadable(path, &error))?;
        *digest = crate::digest(&text);
        let beside = path.parent().map(Path::to_owned);
        let included = HEADER.captures_iter(&text).map(|found| found[1].to_owned());
        for name in included.chain(named_by_macros.iter().cloned()) {
            let places =
                beside.iter().chain(&inputs.include_dirs).filter_map(|folder| folder.join(&name).canonicalize().ok());
            for header in places.filter(|header| header.is_file()) {
                files.entry(header).or_default();
            }
        }
        next += 1;
    }
    Ok(files.into_iter().collect())
}
