//! Which platforms the checksums of a lock entry cover.
