//! The rules, the policy and the reports.

mod failing_now;
mod findings;
mod inert_text;
mod limits;
mod policy;
