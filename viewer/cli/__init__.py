"""Options and printers. Nothing here loads Qt."""
