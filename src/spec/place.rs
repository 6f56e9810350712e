//! Where in a file a value was written, and errors that point there.

use std::cell::RefCell;
use std::fmt;
use std::io::Read;
use std::ops::{Deref, Range};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer};

use crate::suggest::suggest;

const MAX_TEXT_MIB: u64 = 16;

#[derive(Debug)]
pub struct File {
    pub path: PathBuf,
    text: String,
}

/// The default is nowhere: the command line, or a setting left out.
#[derive(Clone, Debug, Default)]
pub struct Place(Option<(Arc<File>, Range<usize>)>);

#[derive(Clone, Debug, Default)]
pub struct At<T> {
    pub value: T,
    pub place: Place,
}

#[derive(Clone, Debug)]
pub struct Error {
    message: String,
    place: Place,
    notes: Vec<String>,
}

pub type Result<T> = std::result::Result<T, Error>;

thread_local! {
    /// The file that is being deserialised, which serde has no way to hand down.
    static CURRENT: RefCell<Option<Arc<File>>> = const { RefCell::new(None) };
}

/// A TOML or source file's text, in whichever encoding its byte order mark names.
pub fn read_text(path: &Path) -> std::io::Result<String> {
    let mut bytes = Vec::new();
    std::fs::File::open(path)?.take((MAX_TEXT_MIB << 20) + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > MAX_TEXT_MIB << 20 {
        return Err(std::io::Error::other(format!("it is larger than the limit of {MAX_TEXT_MIB} MiB")));
    }
    Ok(encoding_rs::UTF_8.decode(&bytes).0.into_owned())
}

impl File {
    pub fn read(path: &Path, named_at: &Place) -> Result<Arc<Self>> {
        let text = read_text(path).map_err(|error| named_at.unreadable(path, &error))?;
        Ok(Arc::new(Self { path: path.to_owned(), text }))
    }

    pub fn parse<T: DeserializeOwned>(self: &Arc<Self>) -> Result<T> {
        CURRENT.set(Some(self.clone()));
        let parsed = toml::from_str(&self.text);
        CURRENT.set(None);
        parsed.map_err(|error| Place(Some((self.clone(), error.span().unwrap_or(0..0)))).error(reword(error.message())))
    }

    pub fn start(self: &Arc<Self>) -> Place {
        Place(Some((self.clone(), 0..0)))
    }
}

/// Turns serde's "unknown field `a`, expected one of `b`, `c`" into a suggestion.
fn reword(message: &str) -> String {
    let mut quoted = message.split('`').skip(1).step_by(2);
    match (message.split(" `").next(), quoted.next()) {
        (Some("unknown field"), Some(name)) => format!("unknown key `{name}`: {}", suggest(name, quoted)),
        (Some("unknown variant"), Some(name)) => format!("unknown value `{name}`: {}", suggest(name, quoted)),
        (Some("missing field"), Some(name)) => format!("this table needs the key `{name}`"),
        _ if message == "invalid type: map, expected a sequence" => {
            "expected a list: a table that may stand several times has double brackets, as in [[variant]]".to_owned()
        }
        _ => message.to_owned(),
    }
}

impl Place {
    pub fn error(&self, message: impl Into<String>) -> Error {
        Error { message: message.into(), place: self.clone(), notes: Vec::new() }
    }

    pub fn unknown<S: AsRef<str>>(&self, what: &str, name: &str, known: impl IntoIterator<Item = S>) -> Error {
        self.error(format!("unknown {what} `{name}`: {}", suggest(name, known)))
    }

    /// Suggests one of the file's neighbours if it is missing.
    pub fn unreadable(&self, path: &Path, error: &std::io::Error) -> Error {
        if error.kind() != std::io::ErrorKind::NotFound {
            return self.error(format!("cannot read {}: {error}", path.display()));
        }
        let folder = Path::new(".").join(path.parent().unwrap_or(path));
        let neighbours = folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
        let alike = neighbours.filter(|neighbour| neighbour.extension() == path.extension());
        let name = |path: &Path| path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let names: Vec<_> = itertools::sorted(alike.map(|path| name(&path))).take(50).collect();
        let advice = if names.is_empty() { "check the path".to_owned() } else { suggest(&name(path), names) };
        self.error(format!("there is no file {}: {advice}", path.display()))
    }

    /// A path that was written here: relative to the file, and with either kind of slash.
    pub fn resolve(&self, path: &str) -> PathBuf {
        match &self.0 {
            Some((file, _)) => file.path.parent().unwrap_or(Path::new("")).join(path.replace('\\', "/")),
            None => path.into(),
        }
    }

    pub fn is_in_a_file(&self) -> bool {
        self.0.is_some()
    }

    pub fn at<T>(&self, value: T) -> At<T> {
        At { value, place: self.clone() }
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some((file, span)) = &self.0 else { return f.write_str("the command line") };
        let line = 1 + file.text.bytes().take(span.start).filter(|&byte| byte == b'\n').count();
        write!(f, "{}:{line}", file.path.display())
    }
}

impl Error {
    pub fn note(mut self, note: impl Into<String>) -> Self {
        self.notes.push(note.into());
        self
    }

    pub(super) fn message(&self) -> &str {
        &self.message
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let snippet = self.place.0.iter().map(|(file, span)| {
            let end = |at: usize| file.text.floor_char_boundary(at);
            let marked = AnnotationKind::Primary.span(end(span.start)..end(span.end));
            Snippet::source(&file.text).path(file.path.to_string_lossy()).annotation(marked)
        });
        let notes = self.notes.iter().map(|note| Level::NOTE.message(note));
        let group = Group::with_title(Level::ERROR.no_name().primary_title(&self.message));
        f.write_str(&Renderer::plain().render(&[group.elements(snippet).elements(notes)]))
    }
}

impl std::error::Error for Error {}

impl<T> Deref for At<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.value
    }
}

impl At<String> {
    pub fn path(&self) -> PathBuf {
        self.place.resolve(&self.value)
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for At<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> std::result::Result<Self, D::Error> {
        let spanned = toml::Spanned::<T>::deserialize(deserializer)?;
        let place = Place(CURRENT.with_borrow(Clone::clone).map(|file| (file, spanned.span())));
        Ok(Self { value: spanned.into_inner(), place })
    }
}

impl<T: JsonSchema> JsonSchema for At<T> {
    fn schema_name() -> std::borrow::Cow<'static, str> {
        T::schema_name()
    }

    fn inline_schema() -> bool {
        true
    }

    fn json_schema(generator: &mut schemars::SchemaGenerator) -> schemars::Schema {
        generator.subschema_for::<T>()
    }
}
