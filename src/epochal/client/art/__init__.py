"""Models, made by code or read from what the pipelines exported. Nothing here needs OpenGL."""
