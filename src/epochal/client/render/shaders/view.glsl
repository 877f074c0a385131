// What every shader knows of the frame and the ground. Places are in tiles.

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
};

uniform sampler2D heights;
uniform sampler2D cover;  // Fog, trodden earth, forest floor.

const float TAU = 6.2831853;
const vec3 LUMA = vec3(0.30, 0.59, 0.11);
const vec3 UNKNOWN = vec3(0.035, 0.045, 0.065);
const vec3 REMEMBERED = vec3(0.52, 0.55, 0.64);
const vec4 NOWHERE = vec4(2.0, 2.0, 2.0, 1.0);  // Outside clip space.

// Two triangles, from (0, 0) to (1, 1).
vec2 quad_corner(int vertex) {
    return vec2(ivec2(0x16, 0x34) >> (vertex % 6) & 1);
}

// Where a place is in a texture with a texel for each of the ground's samples.
vec2 among_samples(vec2 place) {
    vec2 samples = vec2(textureSize(heights, 0));
    return (place / map_size * (samples - 1.0) + 0.5) / samples;
}

float ground_height(vec2 place) {
    return textureLod(heights, among_samples(place), 0.0).r;
}

// In clip space: the same pixel, but in front of what is within these tiles of it.
vec4 brought_nearer(vec3 place, float tiles) {
    return to_clip * vec4(place + normalize(eye - place) * tiles, 1.0);
}

vec4 cover_at(vec2 place) {
    return textureLod(cover, place / map_size, 0.0);
}

// Sight is 0 where unexplored, a half where explored and 1 in sight.
vec3 fogged(vec3 color, float sight) {
    vec3 remembered = mix(color, vec3(dot(color, LUMA)), 0.4) * REMEMBERED;
    return mix(UNKNOWN, mix(remembered, color, smoothstep(0.5, 1.0, sight)), smoothstep(0.12, 0.5, sight));
}

// Four numbers from 0 to 1 that stay with a thing.
vec4 quirks_of(int id) {
    uint mixed = uint(id) * 2654435761u;
    mixed = (mixed ^ mixed >> 15) * 2246822519u;
    return vec4(uvec4(mixed ^ mixed >> 13) >> uvec4(0, 8, 16, 24) & 255u) / 255.0;
}

// From 0 to 1 as a soldier dwindles to a few pixels. It is then drawn larger, and more in its player's colour.
float farness() {
    return 1.0 - smoothstep(6.0, 24.0, points_per_tile);
}
