//! Each failure gets advice that works, and its look-alike gets none.

mod addresses;
mod explain;
mod locks;
mod majors;
mod state;
mod values;
