//! The integration tests, in one binary so that they are linked once.

mod cures;
mod diagnose;
mod edits;
mod engine;
mod estate;
mod foresight;
mod heal;
mod heavy;
mod module_lock;
mod module_majors;
mod modules;
mod plans;
mod providers;
mod recipes;
mod repository;
mod review;
mod rules;
mod safety;
mod sandbox;
mod shim;
mod surroundings;
mod team;
mod upgrade;
