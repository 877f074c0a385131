// One triangle that covers the viewport, at the far plane. `at` runs from 0 to 1 across it.

#ifdef VERTEX
out vec2 at;

void main() {
    at = vec2(gl_VertexID & 1, gl_VertexID >> 1) * 2.0;
    gl_Position = vec4(at * 2.0 - 1.0, 0.99999, 1.0);
}
#else
in vec2 at;
out vec4 pixel;
#endif
