//! tfguard in the place of the real binary.

mod drop_in;
mod helm_story;
mod modes;
mod neighbours;
mod pins;
mod proven_pins;
mod signals;
