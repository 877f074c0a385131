// A ring round an entity, an oval round a ship, or a rectangle round a building. With FILLED it is tinted inside.
#include "view.glsl"

#ifdef VERTEX
#include "entity.glsl"

in uvec4 color;
out vec2 at;  // From -1 to 1 across the ring.
flat out vec4 tint;
flat out float squareness;
flat out vec2 line;

const float LINE_POINTS = 1.6;
const float RADIUS_POINTS_MIN = 2.5;
const float ROOM = 1.15;

void main() {
    squareness = float(kind == BUILDING);
    float reach = max(kind == BUILDING ? radius : radius * 0.95 + 0.02, RADIUS_POINTS_MIN / points_per_tile);
#ifndef FILLED
    reach += 0.1 * squareness;
#endif
    // The bits of a `GateShape`.
    vec2 beyond = links >= 256u ? vec2(links & 7u, links >> 3 & 7u) : vec2(0.0);
    float angle = kind == BUILDING ? float(links >= 256u && (links & 64u) != 0u) * TAU / 4.0 : heading();
    bool is_ship = medium == AFLOAT || medium == SUBMERGED;
    vec2 reaches = is_ship ? reach * vec2(1.0, BEAM_SHARE) + 0.15 : vec2(reach + (beyond.x + beyond.y) / 2.0, reach);
    at = (quad_corner(gl_VertexID) * 2.0 - 1.0) * ROOM;
    vec2 middle = interpolated_position();
    vec2 position = middle + rotation(angle) * (at * reaches + vec2(beyond.y - beyond.x, 0.0) / 2.0);
    tint = vec4(color) / 255.0;
    line = max(LINE_POINTS / points_per_tile, 0.02) / reaches;
    // The ground bulges more under a wide ring, and more from afar, where its mesh is coarse.
    float clear_of_ground = (medium > WADING ? 0.0 : 0.25 * reach) + 4.0 / points_per_tile;
    float level = medium == AIRBORNE ? height_above(middle, altitude()) : ground_height(is_ship ? middle : position);
    gl_Position = brought_nearer(vec3(position, level), clear_of_ground);
}
#else
in vec2 at;
flat in vec4 tint;
flat in float squareness;
flat in vec2 line;
out vec4 pixel;

void main() {
    float outward = mix(length(at), max(abs(at.x), abs(at.y)), squareness);
    float soft = 0.7 * fwidth(outward);
    float within = 1.0 - smoothstep(1.0 - soft, 1.0 + soft, outward);
    vec2 inner = abs(at) / (1.0 - min(line, 0.9));
    float strength = smoothstep(1.0 - soft, 1.0 + soft, mix(length(inner), max(inner.x, inner.y), squareness));
#ifdef FILLED
    strength = max(strength, 0.3 * outward);
#endif
    pixel = vec4(tint.rgb, 1.0) * tint.a * strength * within;
}
#endif
