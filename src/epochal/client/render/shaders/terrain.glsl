// The ground.
//   WATER:    also the water, which is painted over its bed on the one surface.
//   OPEN_SEA: with WATER, nothing but deep water.
//   MEADOW:   neither rock nor shore, and what changes slowly is read at the vertices.
#include "view.glsl"
#include "turf.glsl"

#ifdef VERTEX
#define between out
#else
#define between in
#endif
between vec3 position;
between vec3 shadow_position;
#ifdef MEADOW
between vec4 land;
between vec4 over;
#else
between vec2 sample_uv;
#endif

#ifdef VERTEX
uniform float step_tiles;

in vec2 corner;
in vec2 origin;

const float RUGGEDNESS_TILES = 0.46;

void main() {
    position.xy = min(origin + corner * step_tiles, map_size);
    position.z = ground_height(position.xy);
#ifdef MEADOW
    land = textureLod(terrain_map, to_sample_uv(position.xy), 0.0);
    over = cover_at(position.xy);
#else
    sample_uv = to_sample_uv(position.xy);
    // Rock is pushed about sideways, which breaks a cliff into facets. The map's edge stays straight.
    vec2 inland = min(position.xy, map_size - position.xy);
    float rugged = smoothstep(0.5, 0.9, textureLod(terrain_map, sample_uv, 0.0).g) * min(min(inland.x, inland.y), 1.0);
    position.xy += (random4(int(position.x * 2.0) + 1031 * int(position.y * 2.0)).xy - 0.5) * RUGGEDNESS_TILES * rugged;
#endif
    shadow_position = (to_shadow * vec4(position.xy, position.z + 0.02, 1.0)).xyz;
    gl_Position = to_clip * vec4(position, 1.0);
}
#else
#include "light.glsl"

uniform sampler2D ripples;  // Two slopes, height, swirls.

out vec4 pixel;

const vec3 EARTH = vec3(0.60, 0.50, 0.35);
const vec3 SAND = vec3(0.75, 0.69, 0.51);
const vec3 ROCK = vec3(0.55, 0.55, 0.50);
const vec3 BEDROCK = vec3(0.60, 0.57, 0.50);
const vec3 SHALLOWS = vec3(0.36, 0.68, 0.64);
const vec3 COAST = vec3(0.15, 0.47, 0.56);
const vec3 DEEPS = vec3(0.075, 0.27, 0.45);
const vec3 SKY = vec3(0.70, 0.84, 0.95);
const float FINE_GRAIN_TILES = 2.3;
const float BED_TILES = 10.0;
const float SHORE = 0.5;
const float DROP_OFF = 0.26;  // The depth between shallows and deep water.

vec4 grain_here() {
    vec2 at = on_grain(position);
    vec4 coarse = texture(grain, at / GRAIN_TILES);
#ifdef FINE
    coarse += (texture(grain, at.yx / FINE_GRAIN_TILES) - 0.5) * vec4(0.9, 0.7, 0.5, 0.35);
#endif
#ifndef MEADOW
    coarse = mix(vec4(0.5), coarse, min(points_per_tile / 8.0, 1.0));  // From far away its repeats would show.
#endif
    return coarse;
}

// Sheer faces take their grain from the side, so that it lies in beds.
vec3 stone(vec3 facet, float from_above) {
    vec2 on_face = vec2(abs(facet.x) > abs(facet.y) ? position.y : position.x, position.z);
    float from_side = texture(grain, on_face / BED_TILES).b;
    return facet.z > 0.75 ? ROCK * (0.6 + 0.8 * from_above) : BEDROCK * (0.5 + from_side);
}

struct Waves {
    vec4 wind;  // Broad patches of rougher and calmer water, which also hide the repeats of the others.
    vec4 swell;
    vec4 chop;
};

Waves waves_here() {
    vec4 wind = texture(ripples, mat2(0.8, 0.6, -0.6, 0.8) * position.xy / 53.0 + time_s * vec2(0.003, 0.001));
    vec2 warped = position.xy + 3.0 * wind.a;
    return Waves(wind, texture(ripples, warped / 11.0 + time_s * vec2(0.017, 0.011)),
                 texture(ripples, warped.yx / 4.7 - time_s * vec2(0.012, 0.029)));
}

// The colour of water with the sky and the sun on it.
vec3 surface(vec3 color, Waves waves, float depth) {
    float roughness = (0.45 + 0.55 * min(depth * 1.6, 1.0)) * (0.3 + 1.3 * waves.wind.a);
    float tilt = dot(waves.swell.xy + 0.8 * waves.chop.yx - 0.9, vec2(0.8, 0.6)) * roughness;
    float rollers = (waves.wind.x + waves.wind.y - 1.0) * depth;
    float crest = 0.55 * waves.swell.b + 0.9 * waves.chop.y + 0.5 * waves.wind.b;
    color = mix(color * (1.0 + 0.2 * rollers), SKY, 0.06 + 0.15 * tilt + 0.25 * smoothstep(0.4, 0.7, tilt));
    return mix(color, vec3(0.93), 0.4 * smoothstep(1.33, 1.65, crest) * smoothstep(0.6, 0.9, depth));
}

vec3 deep_water(Waves waves, float depth) {
    return mix(COAST, DEEPS, smoothstep(DROP_OFF, 1.15, depth + 0.3 * (waves.wind.a - 0.5)));
}

vec3 under_water(vec3 bed, float depth) {
    Waves waves = waves_here();
    float caustic = 1.0 - smoothstep(0.0, 0.07, abs(waves.swell.b - waves.chop.b));
    vec3 shallow = mix(bed * 0.9, SHALLOWS, 0.25 + 0.5 * smoothstep(0.0, 0.16, depth)) + 0.05 * caustic;
    float is_deep = smoothstep(-0.1, 0.1, depth - DROP_OFF + 0.12 * (waves.swell.a - 0.5));
    vec3 color = surface(mix(shallow, deep_water(waves, depth), is_deep), waves, depth);
    float lap = 0.022 + 0.018 * sin(time_s * 1.3 + waves.swell.a * 14.0);
    float foam = (1.0 - smoothstep(0.0, 0.035, abs(depth - lap))) * waves.chop.b;
    return mix(color, vec3(1.0), 0.9 * foam);
}

void main() {
#ifndef MEADOW
    vec4 land = texture(terrain_map, sample_uv);
    vec4 over = texture(cover, position.xy / map_size);
#endif
    float sun = land.r, depth = (land.b - SHORE) / (1.0 - SHORE);
#ifdef OPEN_SEA
    Waves waves = waves_here();
    vec3 color = surface(deep_water(waves, depth), waves, depth);
#else
    vec4 rough = grain_here();
    float fray = rough.a - 0.5;
    float soil = 0.62 + 0.76 * rough.g;

    vec3 color = turf(land, over, fray) * (0.7 + 0.6 * rough.r);
    color = mix(color, EARTH * soil, smoothstep(0.25, 0.62, over.g + 0.55 * fray));
#ifndef MEADOW
    vec3 facet = face_normal(position);
    float rock = smoothstep(0.42, 0.52, land.g + 0.4 * fray);
    float on_facet = max(dot(facet, SUN), 0.0) * min(0.4 + 2.0 * sun, 1.0);
    color = mix(color, stone(facet, rough.b), rock);
    sun = mix(sun, on_facet, 0.85 * rock);
#endif
#ifdef WATER
    float wetness = smoothstep(-0.35, -0.05, depth);
    color = mix(color, SAND * soil * (1.0 - 0.16 * wetness), smoothstep(0.09, 0.3, land.b * (1.0 + 2.0 * fray)));
    color = mix(color, under_water(color, depth), smoothstep(-0.05, 0.0, depth));
#endif
#endif
    color *= SKYLIGHT + SUNLIGHT * sun * sunlit(shadow_position);
    pixel = vec4(fogged(color, over.r), 1.0);
}
#endif
