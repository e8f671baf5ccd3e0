"""Reading and writing files, with a module for each format."""
