"""From a 0..1 field to something to look at. Nothing here knows about any system."""
