//! Installing tfguard and rolling it out.

mod atlantis;
mod docs;
mod download;
mod install;
mod pipelines;
mod platforms;
pub mod released;
mod reports;
mod waivers;
