// The dark gradient behind the map. `at` runs from 0 to 1 across the viewport.
vec3 background(vec2 at) {
    const vec3 CENTRE = vec3(0.16, 0.21, 0.28);
    const vec3 RIM = vec3(0.055, 0.07, 0.11);
    float dither = fract(dot(gl_FragCoord.xy, vec2(0.7549, 0.5698))) / 255.0;
    return mix(CENTRE, RIM, smoothstep(0.0, 0.8, distance(at, vec2(0.5, 0.65)))) + dither;
}
