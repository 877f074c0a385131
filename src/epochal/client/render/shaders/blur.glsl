// Four filtered reads make a soft kernel some three texels wide.
#include "fullscreen.glsl"

#ifdef FRAGMENT
uniform sampler2D image;

void main() {
    vec2 near = vec2(0.4, 0.85) / vec2(textureSize(image, 0));
    vec2 turned = vec2(0.85, -0.4) / vec2(textureSize(image, 0));
    pixel = 0.25 * (texture(image, at + near) + texture(image, at - near)
                  + texture(image, at + turned) + texture(image, at - turned));
}
#endif
