"""The programs behind scripts/setup and scripts/catalog."""
