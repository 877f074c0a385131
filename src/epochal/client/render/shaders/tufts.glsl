// Blades of grass and wild flowers, scattered over each patch of ground. They grow in as the eye comes near.
#include "view.glsl"

#ifdef VERTEX
#include "turf.glsl"

uniform float patch_tiles;
uniform float growth;

in vec2 origin;
centroid out vec3 color;
out vec3 shadow_position;
flat out vec2 sun_and_sight;

const int BLADES = 5;
const float HEIGHT = 0.14;
const float BLADE_HALF_WIDTH = 0.014;
const float PETAL_RADIUS = 0.02;
const vec3 PETALS[3] = vec3[](vec3(0.98, 0.96, 0.88), vec3(1.0, 0.85, 0.25), vec3(0.78, 0.62, 0.92));

void main() {
    int corner = gl_VertexID % 3, blade = gl_VertexID / 3 % BLADES;
    int seed = gl_VertexID / (3 * BLADES) + 4099 * (int(origin.x) + 521 * int(origin.y));
    vec4 of_tuft = random4(seed), of_blade = random4(seed * BLADES + blade);
    vec3 root = vec3(origin + of_tuft.xy * patch_tiles, 0.0);
    root.z = ground_height(root.xy);
    vec4 land = textureLod(terrain_map, to_sample_uv(root.xy), 0.0);
    vec4 over = cover_at(root.xy);
    float fray = textureLod(grain, on_grain(root) / GRAIN_TILES, 0.0).a - 0.5;
    bool is_bare = over.g + 0.55 * fray > 0.3 || land.g > 0.25 || land.b > 0.12 || any(greaterThan(root.xy, map_size));
    float size = is_bare ? 0.0 : growth * clamp(0.75 - 3.0 * fray, 0.3, 1.3) * (0.6 + 0.6 * of_tuft.z);

    vec2 lean = of_blade.xy - 0.5 + 0.12 * sin(time_s * 1.7 + root.x * 0.9 + root.y * 0.5);
    vec3 foot = root + vec3(of_blade.xy - 0.5, 0.0) * 0.07 * size;
    vec3 tip = foot + vec3(lean, 0.6 + 0.5 * of_blade.z) * HEIGHT * size;
    vec3 position = corner == 2 ? tip : foot + eye_right * (corner == 0 ? -1.0 : 1.0) * BLADE_HALF_WIDTH * size;
    color = turf(land, over, fray) * (corner == 2 ? vec3(1.45, 1.38, 1.15) : vec3(0.7, 0.76, 0.7));

    // Flowers keep together in drifts. The last two blades are the halves of one.
    float drift = textureLod(grain, root.yx / (7.0 * GRAIN_TILES), 0.0).a;
    if (blade >= BLADES - 2 && of_tuft.w < 2.5 * (drift - 0.58)) {
        float angle = TAU * (float(corner) / 3.0 + float(blade) / 2.0);
        vec3 petal = (eye_right * cos(angle) + eye_up * sin(angle)) * PETAL_RADIUS;
        position = root + (vec3(0.0, 0.0, 0.8 * HEIGHT) + petal) * size;
        color = PETALS[int(of_tuft.z * 2.3)];
    }

    sun_and_sight = vec2(land.r, over.r);
    shadow_position = (to_shadow * vec4(position + SUN * 0.02, 1.0)).xyz;
    gl_Position = to_clip * vec4(position, 1.0);
}
#else
#include "light.glsl"

centroid in vec3 color;
in vec3 shadow_position;
flat in vec2 sun_and_sight;
out vec4 pixel;

void main() {
    vec3 lit = color * (SKYLIGHT + SUNLIGHT * sun_and_sight.x * sunlit(shadow_position));
    pixel = vec4(fogged(lit, sun_and_sight.y), 1.0);
}
#endif
