// A health bar over an entity, in its player's colour, on whole pixels. A caster has a power bar under it.
#include "view.glsl"

#ifdef VERTEX
#include "entity.glsl"

in float height;
in float power;
out vec2 at;  // In pixels from the corner of the part that fills.
flat out vec2 size;
flat out vec4 fill;  // The colour, and the share.
flat out vec2 power_bar;  // The share, and how far it is under the health bar.

const vec2 WIDTH_POINTS = vec2(10.0, 84.0);
const float UNIT_WIDTH_POINTS_MAX = 38.0;
const float HEIGHT_POINTS = 2.6;
const float GAP_POINTS = 6.0;

void main() {
    vec2 middle = interpolated_position();
    float showing = kind == BUILDING ? max(progress, 0.4) : medium == SUBMERGED ? 1.0 - SUBMERGED_SHARE : 1.0;
    float top = height_above(middle, altitude()) + height * showing + (medium == AIRBORNE ? 0.35 * radius : 0.0);
    vec4 clip = to_clip * vec4(middle, top, 1.0);
    float width = clamp(max(radius * 1.3, 0.36) * points_per_tile, WIDTH_POINTS.x, WIDTH_POINTS.y);
    width = kind == BUILDING ? width : min(width, UNIT_WIDTH_POINTS_MAX * max(radius, 1.0));
    size = round(vec2(width, HEIGHT_POINTS + width / 40.0) * pixels_per_point);
    float border = max(round(pixels_per_point), 1.0);
    vec2 head = (clip.xy / clip.w * 0.5 + 0.5) * view_pixels;
    power_bar = vec2(power, power < 0.0 ? 0.0 : size.y + border);
    vec2 below = vec2(0.0, power_bar.y);
    vec2 corner = round(head + vec2(-size.x / 2.0, GAP_POINTS * pixels_per_point)) + below;
    at = quad_corner(gl_VertexID) * (size + below + 2.0 * border) - border - below;
    fill = vec4(mix(player_colors[player].rgb, vec3(1.0), 0.2), health);
    gl_Position = clip.w > 0.0 ? vec4((corner + at) / view_pixels * 2.0 - 1.0, 0.0, 1.0) : CLIPPED;
}
#else
in vec2 at;
flat in vec2 size;
flat in vec4 fill;
flat in vec2 power_bar;
out vec4 pixel;

const vec4 FRAME = vec4(0.02, 0.02, 0.03, 0.7);
const vec3 POWER = vec3(0.86, 0.5, 1.0);

void main() {
    bool is_power = at.y < 0.0 && power_bar.y > 0.0;
    vec4 bar = is_power ? vec4(POWER, power_bar.x) : fill;
    vec2 within = at + vec2(0.0, is_power ? power_bar.y : 0.0);
    bool is_filled = all(greaterThan(within, vec2(0.0))) && all(lessThan(within, vec2(max(size.x * bar.a, 1.0), size.y)));
    pixel = is_filled ? vec4(bar.rgb * (0.85 + 0.35 * within.y / size.y), 1.0) : FRAME;
}
#endif
