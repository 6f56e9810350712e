//! An experiment's `answer`: a template that is filled from the run's numbers.

mod context;
mod lookup;

use std::sync::{Arc, Mutex};

use indexmap::IndexSet;
use itertools::Itertools;
use minijinja::{Environment, ErrorKind, UndefinedBehavior};

use super::human;
use super::results::Study;
use crate::suggest::suggest;

/// Ends a template that loops for too long.
const FUEL: u64 = 1_000_000;
const MOST_BYTES: usize = 64 << 10;

/// What a template has asked for that the run does not have.
#[derive(Clone, Debug, Default)]
struct Missing(Arc<Mutex<IndexSet<String>>>);

impl Missing {
    /// The undefined value that stands for `what`. A template may test it, and any other use ends the answer.
    fn note(&self, what: String) -> minijinja::Value {
        self.0.lock().expect("nothing panics under this lock").insert(what);
        minijinja::Value::UNDEFINED
    }

    /// Any of them may be the one that the template could not do without.
    fn in_words(&self, study: &Study) -> Option<String> {
        let asked = self.0.lock().expect("nothing panics under this lock");
        let lacks_gpu = study.rows().all(|row| row.card.is_none()) && study.rows().any(|row| !row.point.on_cpu);
        (!asked.is_empty()).then(|| if lacks_gpu { "a GPU".to_owned() } else { human::list(asked.iter().cloned()) })
    }
}

fn environment() -> Environment<'static> {
    let mut environment = Environment::new();
    environment.set_undefined_behavior(UndefinedBehavior::SemiStrict);
    environment.set_fuel(Some(FUEL));
    context::add_wording(&mut environment);
    environment
}

/// Finds what can be found before a run: bad syntax and unknown names.
pub fn check_answer(template: &str) -> Result<(), String> {
    let environment = environment();
    let template = environment.template_from_named_str("answer", template).map_err(|error| error.to_string())?;
    let known = environment.globals().map(|(name, _)| name).chain(lookup::NAMES).sorted().collect_vec();
    match template.undeclared_variables(false).into_iter().filter(|name| !known.contains(&name.as_str())).min() {
        Some(unknown) => Err(format!("`{unknown}` is not defined: {}", suggest(&unknown, known))),
        None => Ok(()),
    }
}

/// The answer up to the first paragraph that cannot be filled, and then why it cannot.
pub fn paragraphs(study: &Arc<Study>) -> Vec<String> {
    let Some(source) = &study.experiment.answer else { return Vec::new() };
    let missing = Missing::default();
    let environment = environment();
    let mut output = std::io::Cursor::new(vec![0; MOST_BYTES].into_boxed_slice());
    let outcome = environment
        .template_from_named_str("answer", source)
        .and_then(|template| template.render_captured_to(lookup::globals(study, &missing), &mut output).map(drop));
    let text = String::from_utf8_lossy(&output.get_ref()[..output.position() as usize]) + " ";
    let lines = text.lines().collect_vec();
    let mut paragraphs =
        lines.split(|line| line.trim().is_empty()).map(|lines| human::one_line(&lines.join(" "))).collect_vec();
    if let Err(error) = outcome {
        paragraphs.pop();
        let part = if paragraphs.iter().all(String::is_empty) { "The answer" } else { "The rest of the answer" };
        // Arithmetic on an undefined value is an invalid operation, and says so only in words.
        let is_undefined = error.kind() == ErrorKind::UndefinedError || error.to_string().contains("undefined");
        paragraphs.push(match missing.in_words(study).filter(|_| is_undefined) {
            Some(what) => format!("{part} needs {what}, which this run does not have."),
            None => format!("{part} could not be written, because its template failed: {error}."),
        });
    }
    paragraphs.retain(|paragraph| !paragraph.is_empty());
    paragraphs
}
