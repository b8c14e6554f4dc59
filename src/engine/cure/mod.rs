//! Searches for the release that cures a failure.
