// The colour of the grass, which the ground and its tufts share.

uniform sampler2D terrain_map;    // Sunlight, rock, water, dryness.
uniform sampler2D grain;  // Grass, soil, rock, blotches.

const vec3 LUSH_GRASS = vec3(0.31, 0.49, 0.22);
const vec3 DRY_GRASS = vec3(0.60, 0.63, 0.31);
const vec3 FOREST_FLOOR = vec3(0.27, 0.32, 0.16);
const float GRAIN_TILES = 9.0;

// Height shears the grain, so that it does not smear down a slope.
vec2 on_grain(vec3 position) {
    return position.xy + vec2(0.3, 0.8) * position.z;
}

// `fray` is the blotches, about 0.
vec3 turf(vec4 land, vec4 over, float fray) {
    vec3 grass = mix(LUSH_GRASS, DRY_GRASS, land.a + 0.3 * fray + 0.4 * over.g);
    return mix(grass, FOREST_FLOOR, min(over.b * (1.4 + 2.0 * fray), 1.0));
}
