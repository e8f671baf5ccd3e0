"""From a line of text to glyphs and ink."""
