//! Each failure gets advice that works, and its look-alike gets none.

mod addresses;
mod explain;
mod locks;
mod majors;
mod module_downloads;
mod module_releases;
mod state;
mod values;
