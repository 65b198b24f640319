"""The command line: one file for each group of commands. Commands import what they use when they run."""
