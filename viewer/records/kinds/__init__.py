"""The *kind* of a line: its text with what varies taken out. Masks make forms of lines, and alike forms make a kind."""
