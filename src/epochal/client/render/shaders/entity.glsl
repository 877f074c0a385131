// The vertex attributes of one SCENE_ENTITY record.

in int id;
in vec4 positions;    // In this scene, and in the previous one.
in vec2 headings;  // Likewise.
in vec3 state;
in uvec4 codes;
in vec4 motion;  // Its altitude in the two scenes, and its rate of turn in them.
in float speed;
in uint links;
in uint conditions;

#define radius state.x
#define health state.y
#define progress state.z
#define player codes.x
#define kind codes.y
#define medium codes.z
#define action codes.w

const float SUBMERGED_SHARE = 0.52;  // Of a submarine's height.
const vec3 SICKNESS = vec3(0.5, 0.72, 0.4);
const vec3 SCORCHING = vec3(0.55, 0.16, 0.03);

bool has(uint condition) {
    return (conditions & condition) != 0u;
}

// Its colour, tinted by what ails it. This shows from too far away for particles, and on any number.
vec3 tinted_by_conditions(vec3 color) {
    if (has(PLAGUED | INFECTED)) return mix(color, SICKNESS, 0.32 + 0.2 * sin(3.0 * time_s + float(id & 7)));
    return has(BURNING) ? mix(color, SCORCHING, 0.45) : color;
}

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
