//! Rewrites a call for another major of its module.
