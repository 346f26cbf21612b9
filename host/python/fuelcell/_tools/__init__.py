"""What a script may call, and how Python functions become that."""
