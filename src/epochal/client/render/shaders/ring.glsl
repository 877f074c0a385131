// A ring on the ground round an entity, or a square round a building. With FILLED it is tinted inside.
#include "view.glsl"

#ifdef VERTEX
#include "entity.glsl"

in uvec4 color;
out vec2 at;  // From -1 to 1 across the ring.
flat out vec4 tint;
flat out float squareness;
flat out float line;

const float LINE_POINTS = 1.6;
const float RADIUS_POINTS_MIN = 2.5;
const float ROOM = 1.15;

void main() {
    squareness = float(kind == BUILDING);
    float reach = max(kind == BUILDING ? radius : radius * 0.95 + 0.02, RADIUS_POINTS_MIN / points_per_tile);
#ifndef FILLED
    reach += 0.1 * squareness;
#endif
    at = (quad_corner(gl_VertexID) * 2.0 - 1.0) * ROOM;
    vec2 position = interpolated_position() + at * reach;
    tint = vec4(color) / 255.0;
    line = max(LINE_POINTS / points_per_tile, 0.02) / reach;
    // The ground bulges more under a wide ring, and more from afar, where its mesh is coarse.
    float clear_of_ground = 0.25 * reach + 4.0 / points_per_tile;
    gl_Position = brought_nearer(vec3(position, ground_height(position)), clear_of_ground);
}
#else
in vec2 at;
flat in vec4 tint;
flat in float squareness;
flat in float line;
out vec4 pixel;

void main() {
    float outward = mix(length(at), max(abs(at.x), abs(at.y)), squareness);
    float soft = 0.7 * fwidth(outward);
    float within = 1.0 - smoothstep(1.0 - soft, 1.0 + soft, outward);
    float strength = smoothstep(1.0 - line - soft, 1.0 - line + soft, outward);
#ifdef FILLED
    strength = max(strength, 0.3 * outward);
#endif
    pixel = vec4(tint.rgb, 1.0) * tint.a * strength * within;
}
#endif
