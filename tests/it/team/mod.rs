//! Installing tfguard and rolling it out.

mod docs;
mod image;
mod install;
mod pipelines;
