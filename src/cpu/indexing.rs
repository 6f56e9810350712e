use super::Function;

pub const FUNCTIONS: &[(&str, Function)] = &[];
