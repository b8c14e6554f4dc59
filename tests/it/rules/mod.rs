//! The rules, the policy and the reports.

mod findings;
mod inert_text;
mod limits;
mod policy;
