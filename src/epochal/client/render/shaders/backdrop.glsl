#include "screen.glsl"

#ifdef FRAGMENT
#include "dusk.glsl"

void main() {
    pixel = vec4(dusk(at), 1.0);
}
#endif
