//! What to say about a name that is not known.

/// The nearest known name as a question, or else a list of them.
pub fn suggest<S: AsRef<str>>(unknown: &str, known: impl IntoIterator<Item = S>) -> String {
    let known: Vec<S> = known.into_iter().collect();
    let distance = |name: &S| strsim::damerau_levenshtein(&unknown.to_lowercase(), &name.as_ref().to_lowercase());
    match known.iter().min_by_key(|name| distance(name)) {
        Some(name) if distance(name) <= unknown.len().div_ceil(3) && name.as_ref().len() > distance(name) => {
            format!("did you mean `{}`?", name.as_ref())
        }
        Some(_) => {
            format!("choose from {}", itertools::join(known.iter().map(|name| format!("`{}`", name.as_ref())), ", "))
        }
        None => "none is defined".to_owned(),
    }
}
