//! Writing derived files under names that users' text cannot steer.

use std::collections::{BTreeSet, HashSet};
use std::fs;
use std::io::{self, ErrorKind};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::sync::Mutex;

use super::Error;

/// Lists the files of the last report, so that the next can tell its own leftovers from the user's files.
const MANIFEST: &str = ".derived";

pub const CHARTS: &str = "charts";
pub const TABLES: &str = "tables";

pub struct Folder<'a> {
    root: &'a Path,
    written: Mutex<BTreeSet<String>>,
}

impl<'a> Folder<'a> {
    pub fn new(root: &'a Path) -> Self {
        Self { root, written: Mutex::default() }
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) -> Result<(), Error> {
        let path = self.root.join(name);
        replace(&path, bytes.as_ref()).map_err(|source| Error::Io { path, source })?;
        self.written.lock().expect("inserting does not panic").insert(name.to_owned());
        Ok(())
    }

    /// Removes the charts and tables that the last report wrote and this one has not.
    pub fn remove_stale(self) -> Result<(), Error> {
        let written = self.written.lock().expect("inserting does not panic").clone();
        let earlier = fs::read_to_string(self.root.join(MANIFEST)).unwrap_or_default();
        for name in earlier.lines().filter(|name| self.holds(name) && !written.contains(*name)) {
            let path = self.root.join(name);
            match fs::remove_file(&path) {
                Err(source) if source.kind() != ErrorKind::NotFound => return Err(Error::Io { path, source }),
                _ => {}
            }
        }
        self.write(MANIFEST, written.iter().map(|name| format!("{name}\n")).collect::<String>())
    }

    /// A manifest comes with the folder, which may be a stranger's, so it must not lead outside.
    fn holds(&self, name: &str) -> bool {
        name.split_once('/').is_some_and(|(folder, file)| {
            [CHARTS, TABLES].contains(&folder) && !file.contains('/') && !self.root.join(folder).is_symlink()
        })
    }
}

/// Renaming leaves no half-written file, and replaces a link instead of following it.
fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let parent = path.parent().expect("a file has a folder");
    fs::create_dir_all(parent)?;
    let mut file = tempfile::Builder::new().permissions(fs::Permissions::from_mode(0o666)).tempfile_in(parent)?;
    io::Write::write_all(&mut file, bytes)?;
    file.persist(path)?;
    Ok(())
}

/// Hands out parts of file names: plain, short, and distinct even where the file system ignores case.
#[derive(Default)]
pub struct Stems(HashSet<String>);

impl Stems {
    pub fn claim(&mut self, name: &str) -> String {
        // A hyphen separates the parts of a name, so it cannot stand in one.
        let plain: String = name.chars().take(60).map(|c| if c.is_alphanumeric() { c } else { '_' }).collect();
        let plain = &plain[..plain.floor_char_boundary(90)];
        std::iter::once(plain.to_owned())
            .chain((2..).map(|copy| format!("{plain}_{copy}")))
            .find(|stem| !stem.is_empty() && self.0.insert(stem.to_lowercase()))
            .expect("the candidates never end")
    }
}
