"""The benchmark. Each file in cases/ is one part of it."""
