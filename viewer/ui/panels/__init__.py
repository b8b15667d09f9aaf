"""The widgets around the log view. They show what they are given, and say through signals what the user wants."""
