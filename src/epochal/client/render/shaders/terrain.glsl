// The ground. With WATER, also the lakes, which are painted over their beds on the one surface.
#include "view.glsl"

#ifdef VERTEX
uniform float step_tiles;

in vec2 corner;
in vec2 origin;
out vec3 place;
out vec2 in_samples;
out vec3 in_shadows;

void main() {
    place.xy = min(origin + corner * step_tiles, map_size);
    place.z = ground_height(place.xy);
    in_samples = among_samples(place.xy);
    in_shadows = (to_shadow * vec4(place.xy, place.z + 0.02, 1.0)).xyz;
    gl_Position = to_clip * vec4(place, 1.0);
}
#else
#include "light.glsl"

uniform sampler2D lie;      // Sunlight, rock, water, dryness.
uniform sampler2D grain;    // Grass, soil, rock, blotches.
uniform sampler2D ripples;  // Two slopes, height, swirls.

in vec3 place;
in vec2 in_samples;
in vec3 in_shadows;
out vec4 pixel;

const vec3 LUSH_GRASS = vec3(0.25, 0.44, 0.18);
const vec3 DRY_GRASS = vec3(0.55, 0.58, 0.26);
const vec3 FOREST_FLOOR = vec3(0.22, 0.27, 0.13);
const vec3 EARTH = vec3(0.60, 0.49, 0.33);
const vec3 SAND = vec3(0.78, 0.70, 0.49);
const vec3 ROCK = vec3(0.55, 0.52, 0.47);
const vec3 SHALLOWS = vec3(0.24, 0.58, 0.58);
const vec3 DEEPS = vec3(0.09, 0.29, 0.47);
const vec3 SKY = vec3(0.70, 0.84, 0.95);
const float GRAIN_TILES = 9.0;
const float FINE_GRAIN_TILES = 2.3;
const float SHORE = 0.5;

vec4 grain_here() {
    // Height shears the grain, so that it does not smear down a cliff.
    vec2 at = place.xy + vec2(0.3, 0.8) * place.z;
    vec4 coarse = texture(grain, at / GRAIN_TILES);
#ifdef FINE
    coarse += (texture(grain, at.yx / FINE_GRAIN_TILES) - 0.5) * vec4(0.8, 0.8, 0.5, 0.35);
#endif
    return coarse;
}

vec3 under_water(vec3 bed, float depth) {
    vec4 swell = texture(ripples, place.xy / 9.0 + time_s * vec2(0.017, 0.011));
    vec4 chop = texture(ripples, place.yx / 5.0 - time_s * vec2(0.012, 0.029));
    vec2 slope = swell.xy + chop.yx - 1.0;
    vec3 color = mix(SHALLOWS, DEEPS, smoothstep(0.0, 0.85, depth + 0.2 * (swell.a - 0.5)));
    float tilt = dot(slope, vec2(0.8, 0.6));
    color = mix(color, SKY, 0.08 + 0.2 * tilt + 0.5 * smoothstep(0.42, 0.6, tilt));
    color = mix(bed * 0.85, color, smoothstep(-0.04, 0.16, depth));
    float lap = 0.012 + 0.012 * sin(time_s * 1.3 + swell.a * 14.0);
    float foam = (1.0 - smoothstep(0.0, 0.02, abs(depth - lap))) * chop.b;
    return mix(color, vec3(1.0), foam);
}

void main() {
    vec4 land = texture(lie, in_samples);
    vec4 over = texture(cover, place.xy / map_size);
    vec4 rough = grain_here();
    float fray = rough.a - 0.5;
    float forest = smoothstep(0.1, 0.75, over.b + 0.4 * fray * min(4.0 * over.b, 1.0));
    float earth = smoothstep(0.25, 0.62, over.g + 0.55 * fray);
    float sand = smoothstep(0.09, 0.24, land.b + 0.16 * fray);
    float rock = smoothstep(0.38, 0.52, land.g + 0.4 * fray);

    vec3 color = mix(LUSH_GRASS, DRY_GRASS, land.a + 0.3 * fray + 0.4 * over.g);
    color = mix(color, FOREST_FLOOR, forest) * (0.62 + 0.76 * rough.r);
    color = mix(color, mix(EARTH, SAND, sand) * (0.62 + 0.76 * rough.g), max(earth, sand));
    color = mix(color, ROCK * (0.5 + rough.b), rock);
    float sun = mix(land.r, max(dot(face_normal(place), SUN), 0.0) * min(0.4 + 2.0 * land.r, 1.0), 0.7 * rock);
#ifdef WATER
    float depth = (land.b - SHORE) / (1.0 - SHORE);
    color *= 1.0 - 0.18 * smoothstep(-0.3, -0.05, depth);  // Wet sand.
    color = mix(color, under_water(color, depth), smoothstep(-0.03, 0.0, depth));
#endif
    color *= SKYLIGHT + SUNLIGHT * sun * sunlit(in_shadows);
    pixel = vec4(fogged(color, over.r), 1.0);
}
#endif
