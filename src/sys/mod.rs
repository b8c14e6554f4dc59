//! What differs by platform: processes, signals, terminals, locks and file modes.

mod cache_dir;
pub mod environment;
pub mod files;
mod memory_file;
mod process;
mod programs;
mod relay;
mod scratch;
mod signals;
mod state_dir;
mod watchdog;

pub use cache_dir::cache_dir;
pub use memory_file::MemoryFile;
pub use process::{Output, exec, exit_like, run_supervised};
pub use programs::is_this_program;
pub use scratch::{NULL_DEVICE, link_dir, private_dir_in};
pub use signals::{die_by, install_handlers, interruption, unless_interrupted};
pub use state_dir::state_dir;
