"""Outlines, graphs and meshes. x runs right and y down, unless a module says otherwise."""
