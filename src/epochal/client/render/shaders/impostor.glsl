// Impostors: entities that are too small on screen for a mesh are drawn as shaded points.
#include "view.glsl"

#ifdef VERTEX
#include "entity.glsl"

in uvec4 paint;
in vec2 size;  // Its apparent side, and its height.
flat out vec3 color;
flat out float roundness;

const float UNIT_POINTS_MIN = 2.0;
const float UNIT_PLAYER_SHARE = 0.9;
const float BUILDING_PLAYER_SHARE = 0.6;
const float SHADE = 0.72;  // Trees shade one another, and the dead should not be taken for the living.
const float CLEAR_OF_GROUND = 1.5;  // From afar the ground's mesh is coarse, and might bury it.

void main() {
    vec4 randoms = random4(id);
    vec2 middle = interpolated_position() + (kind == SITE ? (randoms.zw - 0.5) * 0.4 : vec2(0.0));
    vec3 position = vec3(middle, height_above(middle, altitude()) + 0.45 * size.y);
    gl_Position = brought_nearer(position, CLEAR_OF_GROUND);
    float tiles = size.x * (kind == BUILDING ? 1.0 : 1.2 + 0.3 * randoms.y + (kind == UNIT ? 0.3 * far_blend() : 0.0));
    gl_PointSize = max(tiles * focal_pixels / gl_Position.w, kind == UNIT ? UNIT_POINTS_MIN * pixels_per_point : 1.0);

    float share = float(paint.a) / 255.0;
    share = action == DIE ? 0.15 : kind == UNIT ? UNIT_PLAYER_SHARE : kind == BUILDING ? BUILDING_PLAYER_SHARE : share;
    color = mix(vec3(paint.rgb) / 255.0, player_colors[player].rgb, share) * (0.82 + 0.3 * randoms.w);
    color = has(CLOAKED) ? mix(color, vec3(0.8), 0.5) : tinted_by_conditions(color);
    color = fogged(action == DIE || kind == SITE ? color * SHADE : color, cover_at(middle).r);
    roundness = kind == BUILDING || gl_PointSize < 3.0 ? 0.0 : 1.0;
}
#else
flat in vec3 color;
flat in float roundness;
out vec4 pixel;

void main() {
    vec2 at = gl_PointCoord * 2.0 - 1.0;
    if (dot(at, at) * roundness > 1.0) discard;
    vec2 to_sun = vec2(dot(SUN, eye_right), -dot(SUN, eye_up));
    pixel = vec4(color * (0.95 + 0.4 * dot(at, to_sun)), 1.0);
}
#endif
