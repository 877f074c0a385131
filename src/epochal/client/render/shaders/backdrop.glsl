// Fills the viewport behind the map with the background.
#include "fullscreen.glsl"

#ifdef FRAGMENT
#include "background.glsl"

void main() {
    pixel = vec4(background(at), 1.0);
}
#endif
