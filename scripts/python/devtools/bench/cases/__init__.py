"""One part of the benchmark a file. Each has `run(bench: Bench) -> Iterator[Result]`."""
