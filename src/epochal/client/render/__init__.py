"""Draws a scene with OpenGL 3.3."""
