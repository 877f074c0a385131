// A record of the scene, as a vertex shader's inputs.

in int id;
in vec4 places;    // Now, and in the scene before.
in vec2 headings;  // Likewise.
in vec3 state;
in uvec4 codes;
in uint action;

#define radius state.x
#define health state.y
#define progress state.z
#define player codes.y
#define kind codes.z

vec2 standing() {
    return mix(places.zw, places.xy, blend);
}
