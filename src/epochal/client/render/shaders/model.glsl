// Models, posed from baked frames.
//   Defined by the mesh:           ANIMATED, TEXTURED, FACES_CAMERA
//   Defined by the instance group: SITES, CORPSES, SCAFFOLDS, GHOSTS, PLANS, UNDER_WATER, FAINT, or none for live entities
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
uniform sampler2D terrain_map;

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
#ifdef UNDER_WATER
out float depth;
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
const float BANK_PER_TURN = 1.15;  // Radians, for a radian a second.
const float TREMOR = 0.025;
const float BANK_MAX = 0.75;
const vec3 AUTUMN = vec3(1.3, 1.05, 0.75);
const vec3 BLUEPRINT = vec3(0.72, 0.88, 1.0);
const vec3 EVERGREEN = vec3(0.8, 0.92, 0.95);

vec3 in_frame(float frame) {
    int texel = int(frame) * int(vertex_count) + gl_VertexID;
    return texelFetch(frames, ivec2(texel & (FRAMES_WIDTH - 1), texel / FRAMES_WIDTH), 0).xyz;
}

// How far through its clip the entity is.
float phase(float duration_s, float offset) {
#ifdef CORPSES
    return (time_s - progress) / (medium == AIRBORNE ? CRASH_S : medium > WADING ? SINKING_S : duration_s);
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

#ifdef CORPSES
// From 0 to 1 as an aircraft falls or a ship sinks.
float lost() {
    return clamp((time_s - progress) / (medium == AIRBORNE ? CRASH_S : SINKING_S), 0.0, 1.0);
}

vec2 place() {
    return mix(positions.zw, positions.xy, lost());
}

float lift() {
    return medium == AIRBORNE ? motion.y * (1.0 - lost() * lost()) : motion.x;
}

// Its clip makes it list or spin.
vec2 pitch_and_roll(vec4 randoms) {
    return vec2(0.0);
}
#else
vec2 place() {
    return interpolated_position();
}

float lift() {
    return altitude() + (medium == AIRBORNE ? 0.035 * sin(time_s * 1.7 + float(id & 63)) : 0.0);
}

// An aircraft banks into a turn and noses into a climb. A ship pitches, less if it is large, and heels outwards.
vec2 pitch_and_roll(vec4 randoms) {
    vec2 swell = sin(time_s * vec2(1.1, 1.5) + TAU * randoms.zw);
    if (medium != AIRBORNE) return vec2(0.025 * swell.x / (0.5 + radius) + 0.012 * speed, -0.07 * turn_rate());
    float climb = (motion.x - motion.y) / max(distance(positions.xy, positions.zw), 0.02);
    float bank = clamp(BANK_PER_TURN * turn_rate() * min(speed, 1.0), -BANK_MAX, BANK_MAX);
    return vec2(clamp(0.6 * climb, -0.3, 0.3), bank) + 0.03 * swell;
}
#endif

// How far it is below the ground or the water.
float sunk() {
    float submerged = medium == SUBMERGED ? SUBMERGED_SHARE * height : 0.0;
#if defined(CORPSES)
    float age_s = max(time_s - progress, 0.0);
    float collapsed = age_s / COLLAPSE_S;
    if (kind == BUILDING) return height * (1.0 - health + collapsed * collapsed);
    if (medium == AFLOAT || medium == SUBMERGED) return submerged + height * pow(lost(), 6.0) + step(1.0, lost()) * radius;
    bool is_ditched = medium == AIRBORNE && textureLod(terrain_map, to_sample_uv(positions.xy), 0.0).b > 0.5;
    float sinking_s = max(age_s - (is_ditched ? CRASH_S : LIES_S), 0.0);
    return (medium == AIRBORNE ? height + 0.3 * radius : height) * sinking_s / SINKS_S;
#elif defined(SCAFFOLDS)
    return height * 0.6 * (1.0 - smoothstep(0.0, 0.25, progress));
#elif defined(PLANS)
    return 0.0;
#else
    // With no progress it is put well under, where a slope cannot uncover it.
    return kind == BUILDING ? height * (1.0 - progress) + step(progress, 0.0) : submerged;
#endif
}

// Walls and fields follow the ground. Other buildings stand level, with their feet let down to it.
float footing(vec2 middle, vec3 local) {
#ifdef SITES
    return ground_height(middle);
#else
    float level = height_above(middle, lift());
    float under = ground_height(middle + local.xy);
    bool is_draped = radius <= 0.5 || height < DRAPED_UNDER_HEIGHT;
    return kind != BUILDING ? level : is_draped ? under + 0.01 : local.z < 0.02 ? min(under, level) : level;
#endif
}

// How far the camera has turned from its default yaw. A building takes the nearest quarter, to stay on its footprint.
float camera_turn() {
    float turn = atan(eye_right.y, eye_right.x) + TAU / 8.0;
    return kind == BUILDING ? TAU / 4.0 * floor(turn / (TAU / 4.0) + 0.5) : turn;
}

void main() {
    vec4 randoms = random4(id);
    vec2 middle = place();
    vec3 local = posed(randoms.x);
    vec3 tint = vec3(1.0);
    float elevation = local.z;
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
    vec2 sway = has(SHAKING) ? TREMOR * (0.4 + local.z) * sin(time_s * vec2(31.0, 43.0) + TAU * randoms.zw) : vec2(0.0);
    if (medium > WADING) {
        vec2 attitude = pitch_and_roll(randoms);
        local.zy = rotation(attitude.y) * local.zy;
        local.xz = rotation(attitude.x) * local.xz;
    }
#endif
#ifdef FACES_CAMERA
    angle = camera_turn();
#endif
    local.xy = rotation(angle) * local.xy + sway;
    vec3 at = vec3(middle + local.xy, footing(middle, local) + local.z - sunk());
#ifdef TEXTURED
    image_uv = uv;
#endif

#ifdef SHADOW
    gl_Position = vec4((to_shadow * vec4(at, 1.0)).xyz * 2.0 - 1.0, 1.0);
#else
    vec3 player_color = player_colors[player].rgb;
    vec4 own = vec4(paint) / 255.0;
    color = mix(own.rgb * tint, player_color * max(own.r, max(own.g, own.b)), own.a);
    color = mix(color, player_color, kind == UNIT ? FAR_PLAYER_SHARE * far_blend() : 0.0);
    color = tinted_by_conditions(color);
    // Little of the sky reaches what is near the ground.
    color *= mix(0.8, 1.0, smoothstep(0.0, 0.45, (elevation + 0.02) / height + float(medium == AIRBORNE)));
#if defined(CORPSES)
    color = mix(color, vec3(0.7 * dot(color, LUMA)), 0.55 * smoothstep(0.0, 2.5, time_s - progress));
#elif defined(GHOSTS)
    color = health > 0.0 ? mix(color, vec3(0.8, 1.0, 0.8), 0.25) : mix(color, vec3(1.0, 0.15, 0.1), 0.65);
#elif defined(PLANS)
    color = mix(color, BLUEPRINT, 0.7);
#endif
#if !defined(GHOSTS) && !defined(PLANS)
    color = fogged(color, cover_at(middle).r);
#endif
    shadow_position = (to_shadow * vec4(at + SUN * (shadow_texel_tiles + SHADOW_SLACK), 1.0)).xyz;
    position = at - eye;  // Far from the origin, a float has too few digits left for a normal.
#ifdef UNDER_WATER
    // The water is opaque, so what is under it is drawn again just over it, at the same pixels.
    depth = ground_height(middle) - at.z;
    at.xy += 0.014 * sin(at.yx * 7.0 + time_s * 2.5) * step(0.0, depth);
    gl_Position = brought_nearer(at, (0.99 * max(depth, 0.0) + 0.012) / max(normalize(eye - at).z, 0.1));
#else
    gl_Position = to_clip * vec4(at, 1.0);
#endif
#endif
#ifndef FAINT
    if (has(CLOAKED)) gl_Position = CLIPPED;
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
#ifdef UNDER_WATER
in float depth;
#endif
out vec4 pixel;

const float GHOST_OPACITY = 0.7;
const float PLAN_OPACITY = 0.42;
const float CLOAK_OPACITY = 0.66;
const vec3 CLOAK_SHEEN = vec3(0.16, 0.26, 0.42);
const vec3 MURK = vec3(0.03, 0.15, 0.25);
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
#if defined(GHOSTS)
    pixel = vec4(lit, 1.0) * GHOST_OPACITY;
#elif defined(PLANS)
    pixel = vec4(lit, 1.0) * PLAN_OPACITY;
#elif defined(FAINT)
    pixel = vec4(lit + CLOAK_SHEEN, 1.0) * CLOAK_OPACITY;
#elif defined(UNDER_WATER)
    if (depth < 0.0) discard;
    pixel = vec4(mix(lit, MURK, 0.35 + 0.6 * min(depth, 0.7)), 1.0) * max(0.8 - 0.5 * depth, 0.3);
#else
    pixel = vec4(lit, 1.0);
#endif
}
#endif
#endif
