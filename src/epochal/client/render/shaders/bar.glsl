// A health bar over an entity, in its player's colour, on whole pixels.
#include "view.glsl"

#ifdef VERTEX
#include "entity.glsl"

in float height;
out vec2 at;  // In pixels from the corner of the part that fills.
flat out vec2 size;
flat out vec4 fill;  // The colour, and the share.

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
    vec2 corner = round(head + vec2(-size.x / 2.0, GAP_POINTS * pixels_per_point));
    at = quad_corner(gl_VertexID) * (size + 2.0 * border) - border;
    fill = vec4(mix(player_colors[player].rgb, vec3(1.0), 0.2), health);
    gl_Position = clip.w > 0.0 ? vec4((corner + at) / view_pixels * 2.0 - 1.0, 0.0, 1.0) : CLIPPED;
}
#else
in vec2 at;
flat in vec2 size;
flat in vec4 fill;
out vec4 pixel;

const vec4 FRAME = vec4(0.02, 0.02, 0.03, 0.7);

void main() {
    bool is_filled = all(greaterThan(at, vec2(0.0))) && all(lessThan(at, vec2(max(size.x * fill.a, 1.0), size.y)));
    pixel = is_filled ? vec4(fill.rgb * (0.85 + 0.35 * at.y / size.y), 1.0) : FRAME;
}
#endif
