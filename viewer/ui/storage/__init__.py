"""What the window remembers between runs."""
