//! What differs by platform: processes, signals, terminals, locks and file modes.

mod cache_dir;
pub mod environment;
pub mod files;
pub mod git;
mod process;
mod relay;
mod signals;
mod watchdog;

pub use cache_dir::cache_dir;
pub use process::{Finished, Output, exec, exit_like, run_supervised};
pub use signals::{die_by, install_handlers, interruption, unless_interrupted};
