//! Tables, charts and pages, all derived from a journal.
