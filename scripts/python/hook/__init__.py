"""What pre-commit runs to install the hooks."""
