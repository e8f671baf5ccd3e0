"""The files that users bring: pictures, arrays, text and recipes."""
