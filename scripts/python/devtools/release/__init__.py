"""Builds and packages a release."""
