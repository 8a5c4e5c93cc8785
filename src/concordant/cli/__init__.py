"""The commands, and the set-up of the private runtime."""
