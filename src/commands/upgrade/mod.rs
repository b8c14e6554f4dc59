//! Moves one provider forward in many folders, and leaves every other locked version.
//!
//! Each root, unit and uncalled module makes an `attempt` of its own in a scratch copy. Those that
//! change the same file then move `together`, or not at all.

mod attempt;
mod code;
mod command;
mod conclusion;
mod downloads;
mod obstacles;
mod places;
mod proof;
mod provider;
mod releases;
mod request;
mod step;
mod target;
mod together;
mod workers;

pub(super) use attempt::Attempt;
pub use command::{Options, run};
pub(super) use conclusion::Mode;
pub(super) use places::{ErrorPlaces, obstacle_at, place_in};
pub(super) use target::Target;
pub(super) use together::Together;
pub(super) use workers::attempt_all;
