"""Code mode for an agent of another framework. Each module needs the extra of its name."""
