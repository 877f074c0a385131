// The four cut sides of the map, one to an instance: turf or water, soil, and beds of rock that fade into the background.
#include "view.glsl"

uniform float foot;

#ifdef VERTEX
uniform float step_tiles;

out vec3 position;
out float top;
flat out vec2 outward;

void main() {
    vec2 corner = quad_corner(gl_VertexID);
    float along = (float(gl_VertexID / 6) + corner.x) * step_tiles;
    float is_far = float(gl_InstanceID & 1);
    bool runs_east = gl_InstanceID < 2;
    position.xy = min(runs_east ? vec2(along, is_far * map_size.y) : vec2(is_far * map_size.x, along), map_size);
    top = ground_height(position.xy);
    position.z = mix(foot, top, corner.y);
    outward = (runs_east ? vec2(0.0, 1.0) : vec2(1.0, 0.0)) * (2.0 * is_far - 1.0);
    gl_Position = to_clip * vec4(position, 1.0);
}
#else
#include "background.glsl"

uniform sampler2D grain;
uniform sampler2D terrain_map;

in vec3 position;
in float top;
flat in vec2 outward;
out vec4 pixel;

const vec3 TURF = vec3(0.22, 0.30, 0.13);
const vec3 UPPER_WATER = vec3(0.14, 0.42, 0.54);
const vec3 LOWER_WATER = vec3(0.04, 0.14, 0.27);
const float SEA_DEPTH_TILES = 2.2;
const vec3 SOIL = vec3(0.40, 0.28, 0.18);
const vec3 PALE_BED = vec3(0.56, 0.47, 0.36);
const vec3 DARK_BED = vec3(0.40, 0.35, 0.31);

void main() {
    vec4 rough = texture(grain, vec2(position.x + position.y, position.z * 2.0) / 11.0);
    float depth = top - position.z + (rough.a - 0.5) * 0.4;
    float strata = sin(position.z * 3.1 + rough.a * 2.0) * sin(position.z * 1.3);
    vec3 beds = mix(DARK_BED, PALE_BED, smoothstep(-0.4, 0.4, strata));
    vec3 color = mix(mix(TURF, SOIL, smoothstep(0.05, 0.15, depth)), beds, smoothstep(0.7, 0.9, depth));
    float sea_bed = (2.0 * texture(terrain_map, to_sample_uv(position.xy)).b - 1.0) * SEA_DEPTH_TILES;
    vec3 water = mix(UPPER_WATER, LOWER_WATER, (top - position.z) / SEA_DEPTH_TILES);
    color = (sea_bed > 0.0 && depth < sea_bed ? water : color * (0.5 + rough.b)) * (0.75 + 0.4 * dot(outward, SUN.xy));
    color = fogged(color, max(cover_at(position.xy).r, 0.3));
    float fade = smoothstep(0.35, 1.0, (top - position.z) / (top - foot));
    pixel = vec4(mix(color, background(gl_FragCoord.xy / view_pixels), fade), 1.0);
}
#endif
