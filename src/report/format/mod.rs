//! A page as blocks of plain text, and a file for each format that it can be written in.

pub mod csv;
mod grid;
pub mod html;
pub mod markdown;
pub mod terminal;

pub use grid::{Grid, show};

/// All text is plain, and is escaped by the format. A name between backticks is set as code.
#[derive(Clone)]
pub enum Block {
    Title(String),
    Section {
        id: String,
        title: String,
    },
    Heading(String),
    Paragraph(String),
    /// The sentence that a reader should not miss.
    Lead(String),
    /// Something that limits what the page can say.
    Notice(String),
    List(Vec<String>),
    /// Names with their values.
    Facts(Vec<(String, String)>),
    Code(String),
    Table(Grid),
    Chart {
        path: String,
        title: String,
        svg: String,
        /// The same chart, laid out for a narrow screen.
        phone_svg: String,
    },
}

/// Splits text into runs, and says of each whether it stood between backticks.
fn runs(text: &str) -> Vec<(&str, bool)> {
    if text.matches('`').count() % 2 == 1 {
        return vec![(text, false)];
    }
    text.split('`').zip([false, true].into_iter().cycle()).filter(|(run, _)| !run.is_empty()).collect()
}
