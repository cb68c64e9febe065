"""The command line, its workspace, and publishing."""
