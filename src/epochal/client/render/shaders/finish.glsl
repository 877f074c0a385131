// Copies the rendered world to the caller's framebuffer. FINE adds a vignette.
#include "fullscreen.glsl"

#ifdef FRAGMENT
uniform sampler2D image;

const float VIGNETTE = 0.3;

void main() {
    pixel = texture(image, at);
#ifdef FINE
    vec2 outward = at - 0.5;
    pixel.rgb *= 1.0 - VIGNETTE * dot(outward, outward);
#endif
}
#endif
