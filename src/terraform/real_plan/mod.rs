//! Plans a scratch copy against the real state, and writes nothing to it.
