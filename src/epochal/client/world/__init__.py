"""The 3D world as plain data: the scene, the ground surface and the camera. Nothing here needs OpenGL."""
