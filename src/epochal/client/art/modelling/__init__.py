"""The tools that procedural models are built with: solids, colours, animation and meshing."""
