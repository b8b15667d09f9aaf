"""One table of commands feeds the menus, the shortcuts and the list of keys."""
