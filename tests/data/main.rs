//! Data files, read through the library.

mod csv;
mod npy;
