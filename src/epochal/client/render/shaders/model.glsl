// Models, posed from baked frames.
//   Defined by the mesh:           ANIMATED, TEXTURED
//   Defined by the instance group: SITES, CORPSES, SCAFFOLDS, GHOSTS, or none for live entities
//   Defined by the pass:           SHADOW
#include "view.glsl"

#ifdef VERTEX
#include "entity.glsl"

layout(std140) uniform Mesh {
    vec4 clips[5];  // By action: first frame, frames, seconds.
    float vertex_count;
    float height;
};
uniform sampler2D frames;

in uvec4 paint;
#ifdef TEXTURED
in vec2 uv;
out vec2 image_uv;
#endif
#ifndef SHADOW
out vec3 position;
out vec3 shadow_position;
centroid out vec3 color;
#endif

const int FRAMES_WIDTH = 2048;
const float SLOW_RELOAD_S = 2.0;
const float COLLAPSE_S = 3.5;
const float LIES_S = 10.0;
const float SINKS_S = 4.0;
const float TREE_HEIGHT_MIN = 1.0;
const float FAR_GROWTH = 0.6;
const float FAR_PLAYER_SHARE = 0.75;
const float DRAPED_UNDER_HEIGHT = 0.6;
// The shadow bias. It is larger without FINE, where a coarser mesh casts the shadow.
#ifdef FINE
const float SHADOW_SLACK = 0.02;
#else
const float SHADOW_SLACK = 0.22;
#endif
const vec3 AUTUMN = vec3(1.3, 1.05, 0.75);
const vec3 EVERGREEN = vec3(0.8, 0.92, 0.95);

vec3 in_frame(float frame) {
    int texel = int(frame) * int(vertex_count) + gl_VertexID;
    return texelFetch(frames, ivec2(texel & (FRAMES_WIDTH - 1), texel / FRAMES_WIDTH), 0).xyz;
}

// How far through its clip the entity is.
float phase(float duration_s, float offset) {
#ifdef CORPSES
    return (time_s - progress) / duration_s;
#else
    // A scene does not tell the reload time. Taking it as slow smooths the swing, and never runs it backwards.
    float swing = max(progress - step(progress, 0.999) * (1.0 - blend) * scene_span_s / SLOW_RELOAD_S, 0.0);
    return action == DIE ? 1.0 : action == ATTACK ? fract(swing) : fract(time_s / duration_s + offset);
#endif
}

vec3 posed(float offset) {
#ifdef ANIMATED
    vec4 clip = clips[action];
    float last = clip.y - 1.0;
    float frame = clamp(phase(clip.z, offset), 0.0, 1.0) * (action == DIE ? last : clip.y);
    float before = min(floor(frame), last);
    return mix(in_frame(clip.x + before), in_frame(clip.x + (before < last ? before + 1.0 : 0.0)), frame - before);
#else
    return in_frame(0.0);
#endif
}

float heading() {
    float turn = headings.x - headings.y;
    return kind == BUILDING ? 0.0 : headings.y + (turn - TAU * round(turn / TAU)) * blend;
}

// How far it is below the ground.
float sunk() {
#if defined(CORPSES)
    float age_s = max(time_s - progress, 0.0);
    float collapsed = age_s / COLLAPSE_S;
    return height * (kind == BUILDING ? 1.0 - health + collapsed * collapsed : max(age_s - LIES_S, 0.0) / SINKS_S);
#elif defined(SCAFFOLDS)
    return height * 0.6 * (1.0 - smoothstep(0.0, 0.25, progress));
#else
    return kind == BUILDING ? height * (1.0 - progress) : 0.0;
#endif
}

// Walls and fields follow the ground. Other buildings stand level, with their feet let down to it.
float footing(vec2 middle, vec3 local) {
    float level = ground_height(middle);
#ifdef SITES
    return level;
#else
    float under = ground_height(middle + local.xy);
    bool is_draped = radius <= 0.5 || height < DRAPED_UNDER_HEIGHT;
    return kind != BUILDING ? level : is_draped ? under + 0.01 : local.z < 0.02 ? min(under, level) : level;
#endif
}

void main() {
    vec4 randoms = random4(id);
    vec2 middle = interpolated_position();
    vec3 local = posed(randoms.x);
    vec3 tint = vec3(1.0);
#ifdef SITES
    float angle = TAU * randoms.x;
    float is_tree = step(TREE_HEIGHT_MIN, height);
    local *= 1.0 + is_tree * (randoms.y - 0.45) * vec3(0.35, 0.35, 0.55);
    middle += is_tree * (randoms.zw - 0.5) * 0.4;
    vec2 sway = is_tree * 0.008 * local.z * local.z * sin(time_s * vec2(1.3, 0.9) + middle * 0.7);
    float stand = 0.5 + 0.25 * (sin(middle.x * 0.31) + sin(middle.y * 0.23));
    tint = mix(tint, mix(EVERGREEN, AUTUMN, stand * randoms.z) * (0.9 + 0.25 * randoms.w), is_tree);
#else
    float angle = heading();
    local *= kind == UNIT ? 1.0 + FAR_GROWTH * far_blend() : 1.0;
    vec2 sway = vec2(0.0);
#endif
    local.xy = mat2(cos(angle), sin(angle), -sin(angle), cos(angle)) * local.xy + sway;
    vec3 at = vec3(middle + local.xy, footing(middle, local) + local.z - sunk());
#ifdef TEXTURED
    image_uv = uv;
#endif

#ifdef SHADOW
    gl_Position = vec4((to_shadow * vec4(at, 1.0)).xyz * 2.0 - 1.0, 1.0);
#else
    vec3 player_color = PLAYER_COLORS[player];
    vec4 own = vec4(paint) / 255.0;
    color = mix(own.rgb * tint, player_color * max(own.r, max(own.g, own.b)), own.a);
    color = mix(color, player_color, kind == UNIT ? FAR_PLAYER_SHARE * far_blend() : 0.0);
    // Little of the sky reaches what is near the ground.
    color *= mix(0.8, 1.0, smoothstep(0.0, 0.45, (local.z + 0.02) / height));
#if defined(CORPSES)
    color = mix(color, vec3(0.7 * dot(color, LUMA)), 0.55 * smoothstep(0.0, 2.5, time_s - progress));
#elif defined(GHOSTS)
    color = health > 0.0 ? mix(color, vec3(0.8, 1.0, 0.8), 0.25) : mix(color, vec3(1.0, 0.15, 0.1), 0.65);
#endif
#ifndef GHOSTS
    color = fogged(color, cover_at(middle).r);
#endif
    shadow_position = (to_shadow * vec4(at + SUN * (shadow_texel_tiles + SHADOW_SLACK), 1.0)).xyz;
    position = at - eye;  // Far from the origin, a float has too few digits left for a normal.
    gl_Position = to_clip * vec4(at, 1.0);
#endif
}

#else
#ifdef TEXTURED
uniform sampler2D image;
in vec2 image_uv;
#endif

vec3 texel() {
#ifdef TEXTURED
    vec4 found = texture(image, image_uv);
    if (found.a < 0.5) discard;
    return found.rgb;
#else
    return vec3(1.0);
#endif
}

#ifdef SHADOW
void main() {
    texel();
}
#else
#include "light.glsl"

in vec3 position;
in vec3 shadow_position;
centroid in vec3 color;
out vec4 pixel;

const float GHOST_OPACITY = 0.7;
const float FILL_LIGHT = 0.14;  // From the eye, so that no face in view is dull.

void main() {
    vec3 normal = face_normal(position);
#ifdef FINE
    vec3 clear_of_face = shadow_position + mat3(to_shadow) * normal * 1.5 * shadow_texel_tiles;
#else
    vec3 clear_of_face = shadow_position;
#endif
    float sun = max(dot(normal, SUN), 0.0) * sunlit(clear_of_face);
    vec3 sky = mix(GROUNDLIGHT, SKYLIGHT, 0.5 + 0.5 * normal.z) + FILL_LIGHT * dot(normal, cross(eye_up, eye_right));
    vec3 lit = color * texel() * (sky + SUNLIGHT * sun);
#ifdef GHOSTS
    pixel = vec4(lit, 1.0) * GHOST_OPACITY;
#else
    pixel = vec4(lit, 1.0);
#endif
}
#endif
#endif
