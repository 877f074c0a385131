// The uniforms and helpers that all shaders share. Positions are in tiles.

layout(std140) uniform View {
    mat4 to_clip;
    mat4 to_shadow;
    vec3 eye;
    float focal_pixels;  // The pixels that a tile spans, one tile in front of the eye.
    vec3 eye_right;
    float pixels_per_point;
    vec3 eye_up;
    float points_per_tile;  // In the middle of the view.
    vec2 map_size;
    vec2 view_pixels;
    float shadow_texel_tiles;
    float time_s;
    float blend;  // From 0 at the scene before to 1 at this one.
    float scene_span_s;
    vec4 player_colors[OWNERS];
};

uniform sampler2D heights;  // The ground, and the ground smoothed.
uniform sampler2D cover;  // Fog, trodden earth, forest floor.

const float TAU = 6.2831853;
const vec3 LUMA = vec3(0.30, 0.59, 0.11);
const vec3 UNKNOWN = vec3(0.035, 0.045, 0.065);
const vec3 REMEMBERED = vec3(0.52, 0.55, 0.64);
const vec4 CLIPPED = vec4(2.0, 2.0, 2.0, 1.0);  // Outside clip space.

// Two triangles, from (0, 0) to (1, 1).
vec2 quad_corner(int vertex) {
    return vec2(ivec2(0x16, 0x34) >> (vertex % 6) & 1);
}

// Where a position is in a texture with a texel for each of the ground's samples.
vec2 to_sample_uv(vec2 position) {
    vec2 samples = vec2(textureSize(heights, 0));
    return (position / map_size * (samples - 1.0) + 0.5) / samples;
}

float ground_height(vec2 position) {
    return textureLod(heights, to_sample_uv(position), 0.0).r;
}

// As `Ground.height_above`.
float height_above(vec2 position, float altitude) {
    vec2 ground = textureLod(heights, to_sample_uv(position), 0.0).rg;
    return mix(ground.x, ground.y, clamp(altitude / LEVEL_FLIGHT_ALTITUDE, 0.0, 1.0)) + altitude;
}

// From the first axis towards the second.
mat2 rotation(float angle) {
    return mat2(cos(angle), sin(angle), -sin(angle), cos(angle));
}

// A depth bias: returns the clip position of the same pixel, this many tiles nearer the eye.
vec4 brought_nearer(vec3 position, float tiles) {
    return to_clip * vec4(position + normalize(eye - position) * tiles, 1.0);
}

vec4 cover_at(vec2 position) {
    return textureLod(cover, position / map_size, 0.0);
}

// Sight is 0 where unexplored, a half where explored and 1 in sight.
vec3 fogged(vec3 color, float sight) {
    vec3 remembered = mix(color, vec3(dot(color, LUMA)), 0.4) * REMEMBERED;
    return mix(UNKNOWN, mix(remembered, color, smoothstep(0.5, 1.0, sight)), smoothstep(0.12, 0.5, sight));
}

// Four pseudo-random numbers from 0 to 1, hashed from an id.
vec4 random4(int id) {
    uint mixed = uint(id) * 2654435761u;
    mixed = (mixed ^ mixed >> 15) * 2246822519u;
    return vec4(uvec4(mixed ^ mixed >> 13) >> uvec4(0, 8, 16, 24) & 255u) / 255.0;
}

// Goes from 0 to 1 as a soldier shrinks to a few pixels. It is then drawn larger, and more in its player's colour.
float far_blend() {
    return 1.0 - smoothstep(6.0, 24.0, points_per_tile);
}
