// Hands the finished world to the caller's framebuffer, a little darker towards the corners.
#include "screen.glsl"

#ifdef FRAGMENT
uniform sampler2D image;

const float VIGNETTE = 0.3;

void main() {
    vec2 outward = at - 0.5;
    pixel = vec4(texture(image, at).rgb * (1.0 - VIGNETTE * dot(outward, outward)), 1.0);
}
#endif
