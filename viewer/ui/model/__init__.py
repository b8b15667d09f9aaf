"""What a tab shows, as plain state without Qt. Widgets read it and change it; threads hand it their results."""
