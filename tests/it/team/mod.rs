//! Installing tfguard and rolling it out.

mod docs;
mod install;
mod pipelines;
