//! The integration tests, in one binary so that they are linked once.

mod diagnose;
mod edits;
mod heal;
mod heavy;
mod modules;
mod providers;
mod repository;
mod rules;
mod sandbox;
mod shim;
mod surroundings;
mod team;
mod upgrade;
