// The particles of calamities, powers and conditions. Each is born again as it dies, on a new random path.
#include "view.glsl"

#ifdef VERTEX
in vec4 places;  // Of the effect's middle, in this scene and in the previous one.
in vec3 start;  // Where it sets out from, relative to the middle, and the effect's altitude.
in vec3 life;  // The time of its first birth, its length, and 1 if it repeats.
in vec4 sizes;  // Its first and last radius, and its first and last distance from the middle.
in vec2 lifts;  // Its first and last height.
in vec3 path;  // Its scatter, its turns round the middle, and the height of its arc.
in uvec4 color;
in ivec3 codes;  // Its sprite, its id and its player.

out vec2 at;
flat out vec4 tint;
flat out uint drawn;
flat out float age;
flat out float seed;

const float RADIUS_PIXELS_MIN = 1.0;
const float FLAME_HEIGHT = 1.5;  // Half of it, in radii.

void main() {
    float lives = (time_s - life.x) / life.y;
    age = life.z > 0.0 ? fract(lives) : lives;
    vec4 randoms = random4(codes.y + 7919 * int(floor(lives) * life.z));
    drawn = uint(codes.x);
    seed = TAU * randoms.z;
    at = quad_corner(gl_VertexID) * 2.0 - 1.0;

    float bearing = TAU * (randoms.x + path.y * age);
    float outward = mix(sizes.z, sizes.w, age) * mix(1.0, sqrt(randoms.y), path.x);
    vec2 middle = mix(places.zw, places.xy, blend);
    vec2 place = middle + start.xy * (1.0 - age) + outward * vec2(cos(bearing), sin(bearing));
    float lift = mix(lifts.x, lifts.y, age) + 4.0 * path.z * age * (1.0 - age);
    vec3 position = vec3(place, height_above(place, max(start.z, 0.0)) + lift);
    float radius = max(mix(sizes.x, sizes.y, age), RADIUS_PIXELS_MIN * distance(eye, position) / focal_pixels);

    vec3 corner = (at.x * eye_right + at.y * eye_up) * radius;
    float clearance = radius;  // So that the ground does not slice it.
    if (drawn >= FOAM) {
        corner = vec3(rotation(drawn == SWIRL ? 0.0 : seed) * at * radius, 0.02);
        // Half the corner's rise makes it lean with a slope, and stay clear of a hill in its middle.
        corner.z += 0.5 * (height_above(place + corner.xy, max(start.z, 0.0)) + lift - position.z);
        clearance = 0.05 + 0.2 * radius;
    } else if (drawn == BOLT || drawn == PILLAR) {
        corner = at.x * eye_right * radius + vec3(0.0, 0.0, 0.5 * (at.y - 1.0) * lift);
    } else if (drawn == FLAME) {
        corner += at.y * eye_up * radius * (FLAME_HEIGHT - 1.0);
    }

    tint = vec4(color) / 255.0;
    if (color.rgb == uvec3(0u)) tint.rgb = player_colors[codes.z].rgb;
    // It is only dimmed by the fog. The host has already left out what the player may not know.
    tint.a *= mix(0.5, 1.0, smoothstep(0.5, 1.0, cover_at(place).r));
    gl_Position = age < 0.0 || age > 1.0 ? CLIPPED : brought_nearer(position + corner, clearance);
}
#else
#include "sprites.glsl"
#endif
