// Foam on the water round a ship or a wader: along its waterline, in a V from its bow, and churned behind it.
#include "view.glsl"

#ifdef VERTEX
#define between out
#else
#define between in
#endif
between vec2 position;
between vec2 local;  // In tiles ahead of the middle of the hull, and to its right.
flat between vec2 half_size;
flat between vec4 wake;  // Its length behind the stern, its bend, its strength, and the strength of the waterline.

const float SPREAD = 0.26;  // Of each arm of the V.

#ifdef VERTEX
#include "entity.glsl"

in vec3 hull;  // Its stern, its bow and half its beam.

const float WAKE_S = 2.6;
const float BEND_MAX = 0.5;
const float MARGIN = 0.3;

void main() {
    bool is_wading = medium == WADING;
    half_size = is_wading ? vec2(0.5 * radius + 0.02) : vec2((hull.y - hull.x) / 2.0, hull.z);
    float trail = min(speed, 2.5) * WAKE_S * (is_wading ? 0.25 : 0.7 + 0.3 * half_size.x);
    float bend = clamp(turn_rate() / max(speed, 0.6), -1.0, 1.0) * BEND_MAX / max(trail, 1.0);
    float showing = is_wading ? smoothstep(0.0, 0.08, -altitude()) : medium == SUBMERGED ? 0.45 : 1.0;
    wake = vec4(trail, bend, smoothstep(0.05, 0.5, speed) * showing, medium == SUBMERGED ? 0.0 : showing);

    vec2 corner = quad_corner(gl_VertexID);
    float aside = half_size.y + (SPREAD * (2.0 * half_size.x + trail) + abs(bend) * trail * trail) * step(0.05, speed);
    local = mix(-vec2(half_size.x + trail, aside) - MARGIN, vec2(half_size.x, aside) + MARGIN, corner);
    vec2 middle = interpolated_position();
    position = middle + rotation(heading()) * (local + vec2(is_wading ? 0.0 : (hull.x + hull.y) / 2.0, 0.0));
    gl_Position = to_clip * vec4(position, ground_height(middle) + 0.012, 1.0);
}
#else
uniform sampler2D terrain_map;
uniform sampler2D ripples;

out vec4 pixel;

const vec3 FROTH = vec3(0.95, 0.98, 1.0);
const vec3 CHURNED = vec3(0.45, 0.74, 0.78);

float band(float value, float half_width) {
    return 1.0 - smoothstep(0.0, half_width, abs(value));
}

void main() {
    // The noise stays with the water, so the foam seems to be left behind.
    float noise = texture(ripples, position / 2.3 + time_s * 0.02).b;
    float along = local.x / half_size.x;
    float beam = half_size.y * sqrt(max(1.0 - along * along * abs(along), 0.0));
    float off_hull = length(vec2(max(abs(local.x) - half_size.x, 0.0), max(abs(local.y) - beam, 0.0)));
    float lapping = 0.11 + 0.05 * half_size.x + 0.025 * sin(time_s * 2.1 + local.x * 5.0) + 0.1 * wake.z * max(along, 0.0);
    float foam = band(off_hull, lapping) * (0.6 + 0.2 * wake.z) * wake.w;

    float behind = max(-local.x - half_size.x, 0.0), from_bow = half_size.x - local.x;
    float aside = abs(local.y - wake.y * behind * behind);
    float fresh = max(1.0 - behind / max(wake.x, 0.01), 0.0) * wake.z * step(0.0, from_bow);
    float arm = half_size.y * 0.7 * min(from_bow / half_size.x, 1.0) + SPREAD * 0.85 * from_bow;
    float churn = band(aside, half_size.y * 1.25 + 0.12 * behind) * step(along, -0.5) * fresh;
    foam = max(foam, max(band(aside - arm, 0.07 + 0.04 * from_bow) * 0.72 * fresh, 0.9 * churn));

    float white = 0.85 * smoothstep(0.3, 0.85, foam + 1.5 * (noise - 0.5) * min(3.0 * foam, 1.0));
    vec4 color = vec4(FROTH, 1.0) * white + vec4(CHURNED, 1.0) * 0.45 * foam * (1.0 - white);
    float is_water = smoothstep(0.5, 0.54, texture(terrain_map, to_sample_uv(position)).b);
    pixel = color * is_water * smoothstep(0.5, 0.9, cover_at(position).r);
}
#endif
