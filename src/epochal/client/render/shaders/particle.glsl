// The particles of missiles, smoke and flags, most of which face the eye.
#include "view.glsl"

#ifdef VERTEX
in vec3 start;
in vec3 end;
in vec2 life;  // The times of its birth and its death.
in vec4 form;  // Its first and last radius, half its length, and the height of its arc.
in uvec4 color;
in int sprite;

out vec2 at;  // From -1 to 1. In a missile, x runs along its flight.
flat out vec4 tint;
flat out uint drawn;
flat out float age;
flat out float seed;

const float RADIUS_PIXELS_MIN = 1.3;
const float SPOUT_HEIGHT = 1.7;  // Half of it, in radii.
const float FLAG_POINTS_MIN = 13.0;

void main() {
    drawn = uint(sprite);
    age = (time_s - life.x) / max(life.y - life.x, 0.001);
    seed = fract(end.x * 7.3 + end.y * 3.1) * TAU;
    at = quad_corner(gl_VertexID) * 2.0 - 1.0;

    vec3 first = start + vec3(0.0, 0.0, ground_height(start.xy));
    vec3 last = end + vec3(0.0, 0.0, ground_height(end.xy));
    float eased = drawn == BILLOW ? 1.0 - pow(max(1.0 - age, 0.0), 4.0)
                : drawn == PUFF || drawn >= FOAM ? age * (1.6 - 0.6 * age) : age;
    vec3 position = mix(first, last, eased) + vec3(0.0, 0.0, 4.0 * form.w * age * (1.0 - age));
    float radius = max(mix(form.x, form.y, eased), RADIUS_PIXELS_MIN * distance(eye, position) / focal_pixels);
    vec3 to_eye = normalize(eye - position);
    vec3 along = eye_right * radius, across = eye_up * radius;
    if (form.z > 0.0) {
        vec3 flight = normalize(last - first + vec3(0.0, 0.0, 4.0 * form.w * (1.0 - 2.0 * age) + 0.0001));
        along = flight * form.z;
        across = normalize(cross(flight, to_eye)) * radius;
    } else if (drawn == FLAG) {
        float grown = max(FLAG_POINTS_MIN / points_per_tile / radius, 1.0);
        along *= grown;
        across *= grown;
        position += across;
    } else if (drawn >= FOAM) {
        along = vec3(radius, 0.0, 0.0);
        across = along.yxz;
        position.z = first.z - start.z + 0.015;
    } else if (drawn == SPOUT) {
        across = vec3(0.0, 0.0, SPOUT_HEIGHT * form.y * sqrt(max(sin(TAU / 2.0 * pow(max(age, 0.0), 0.6)), 0.0)));
        position += 0.65 * across - vec3(0.0, 0.0, start.z) + to_eye * form.y;
    } else {
        position += to_eye * radius;  // So that the ground does not slice it.
    }

    tint = vec4(color) / 255.0;
    // A billow outlasts the sight of the plane that made it.
    tint.a *= drawn == FLAG ? 1.0 : smoothstep(0.4, 0.8, cover_at(position.xy).r + (drawn == BILLOW ? 0.3 : 0.0));
    gl_Position = age < 0.0 || age > 1.0 ? CLIPPED : to_clip * vec4(position + at.x * along + at.y * across, 1.0);
}
#else
#include "sprites.glsl"
#endif
