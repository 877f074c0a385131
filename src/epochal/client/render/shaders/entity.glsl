// The vertex attributes of one SCENE_ENTITY record.

in int id;
in vec4 positions;    // In this scene, and in the previous one.
in vec2 headings;  // Likewise.
in vec3 state;
in uvec4 codes;
in vec4 motion;  // Its altitude in the two scenes, and its rate of turn in them.
in float speed;
in uint links;

#define radius state.x
#define health state.y
#define progress state.z
#define player codes.x
#define kind codes.y
#define medium codes.z
#define action codes.w

const float SUBMERGED_SHARE = 0.52;  // Of a submarine's height.

vec2 interpolated_position() {
    return mix(positions.zw, positions.xy, blend);
}

float heading() {
    float turn = headings.x - headings.y;
    return kind == BUILDING ? 0.0 : headings.y + (turn - TAU * round(turn / TAU)) * blend;
}

float altitude() {
    return mix(motion.y, motion.x, blend);
}

float turn_rate() {
    return mix(motion.w, motion.z, blend);
}
