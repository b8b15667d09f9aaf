"""One open log in the window: its widgets, and the small controllers that join them to the threads."""
