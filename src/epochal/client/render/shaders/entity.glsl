// The vertex attributes of one SCENE_ENTITY record.

in int id;
in vec4 positions;    // In this scene, and in the previous one.
in vec2 headings;  // Likewise.
in vec3 state;
in uvec2 codes;
in uint action;

#define radius state.x
#define health state.y
#define progress state.z
#define player codes.x
#define kind codes.y

vec2 interpolated_position() {
    return mix(positions.zw, positions.xy, blend);
}
