// The fragment shader of all particles. Colours are premultiplied, so one pass both covers (smoke) and adds (fire).

in vec2 at;
flat in vec4 tint;
flat in uint drawn;
flat in float age;
flat in float seed;
out vec4 pixel;

const vec3 POLE = vec3(0.25, 0.18, 0.12);
const vec3 EMBER = vec3(1.0, 0.42, 0.1);
const vec3 ARROWHEAD = vec3(0.25, 0.25, 0.28);

float inside(float edge, float value, float soft) {
    return 1.0 - smoothstep(edge - soft, edge + soft, value);
}

// The distance from the middle, made lumpy.
float billowing() {
    return length(at + 0.1 * sin(at.yx * 5.0 + seed + age * 3.0));
}

vec4 puff() {
    float body = inside(0.58, billowing(), 0.28);
    return vec4(tint.rgb * (0.92 + 0.2 * at.y), 1.0) * body * smoothstep(0.0, 0.08, age) * (1.0 - age);
}

vec4 billow() {
    float outward = billowing(), heat = pow(1.0 - age, 3.0) * (1.25 - 0.55 * outward - 0.35 * at.y + 0.25 * sin(seed));
    vec3 smoke = tint.rgb * (0.85 + 0.32 * at.y + 0.1 * at.x + 0.08 * sin(seed));
    vec3 color = mix(smoke, EMBER, smoothstep(0.1, 0.65, heat)) + vec3(0.3, 0.45, 0.35) * smoothstep(0.6, 1.1, heat);
    return vec4(color, 1.0) * inside(0.68, outward, 0.12 + 0.12 * age) * (1.0 - smoothstep(0.45, 1.0, age));
}

// A ragged column on a wide, low burst.
vec4 spout() {
    float up = 0.5 + 0.5 * at.y;
    float lumps = sin(up * 17.0 + seed + 2.0 * sin(at.x * 9.0)) * sin(at.x * 13.0 - seed + 3.0 * up);
    float across = abs(at.x + 0.06 * lumps);
    float column = inside(0.42 * sqrt(max(0.95 - up, 0.0)), across, 0.16) * inside(0.34, abs(up - 0.5) + 0.04 * lumps, 0.1);
    float burst = inside(0.72, length(vec2(across, (up - 0.18) * 5.0)) + 0.1 * lumps, 0.2);
    float body = max(column, burst) * (1.0 - smoothstep(0.4, 1.0, age));
    return vec4(tint.rgb * (0.9 + 0.05 * lumps + 0.12 * at.x), 1.0) * body;
}

vec4 foam() {
    float lace = 0.75 + 0.25 * sin(at.x * 9.0 + seed + 2.0 * sin(at.y * 7.0)) * sin(at.y * 11.0 - seed);
    return vec4(tint.rgb, 1.0) * inside(0.55, billowing(), 0.35) * lace * 0.75 * (1.0 - age) * (1.0 - age);
}

vec4 ripple() {
    float broken = 0.6 + 0.4 * sin(at.x * 8.0 + seed) * sin(at.y * 7.0 - seed);
    float band = inside(0.05, abs(mix(length(at), billowing(), 0.3) - 0.8), 0.1);
    return vec4(tint.rgb, 1.0) * band * broken * 0.6 * (1.0 - age) * (1.0 - age);
}

// A bomb, with its fins behind.
vec4 casing(float soft) {
    float body = inside(1.0, length(vec2((at.x - 0.25) / 0.75, at.y / 0.9)), soft);
    float fins = step(at.x, -0.35) * inside(-0.9 * at.x, abs(at.y), soft);
    return vec4(tint.rgb * (1.1 + 0.6 * abs(at.y)), 1.0) * max(body, fins);
}

vec4 glow(float heat) {
    return vec4(tint.rgb * heat + pow(heat, 4.0) * 0.5, 0.45 * heat);
}

vec4 ball(float soft) {
    return vec4(tint.rgb * (0.85 + 0.25 * (at.x + at.y)), 1.0) * inside(0.85, length(at), soft);
}

vec4 shaft(float soft) {
    float is_head = step(0.65, at.x);
    float half_width = mix(at.x < -0.6 ? 0.8 : 0.35, (1.0 - at.x) * 2.8, is_head);
    return vec4(mix(tint.rgb, ARROWHEAD, is_head), 1.0) * inside(half_width, abs(at.y), soft);
}

vec4 flag(float soft) {
    float wave = sin(at.x * 7.0 - time_s * 6.0);
    float cloth = step(0.0, at.x) * inside(0.32 - 0.34 * at.x, abs(at.y - 0.62 + 0.07 * at.x * wave), soft);
    return mix(vec4(tint.rgb * (0.9 + 0.1 * wave), 1.0) * cloth, vec4(POLE, 1.0), inside(0.04, abs(at.x), soft));
}

// Rises from 0 at birth to 1, and falls back by death.
float swell() {
    return smoothstep(0.0, 0.2, age) * (1.0 - smoothstep(0.65, 1.0, age));
}

vec4 cloud() {
    return vec4(tint.rgb * (0.92 + 0.18 * at.y + 0.05 * sin(seed)), 1.0) * inside(0.58, billowing(), 0.3) * swell();
}

// A shape with a dark edge, from the distance outside its outline.
vec4 sign_of(float outside, float soft) {
    return vec4(tint.rgb * mix(0.25, 1.0, inside(0.0, outside, soft)), 1.0) * inside(0.16, outside, soft) * swell();
}

vec4 spark() {
    float star = sqrt(abs(at.x)) + sqrt(abs(at.y));
    return vec4(mix(tint.rgb, vec3(1.0), inside(0.35, star, 0.3)), 0.8) * inside(0.9, star, 0.2) * swell();
}

vec4 flame() {
    float up = 0.5 + 0.5 * at.y;
    float across = abs(at.x + 0.22 * up * sin(up * 8.0 + seed - age * 14.0));
    float heat = 1.0 - across / max(2.1 * sqrt(up) * (1.0 - up), 0.001);
    vec3 color = mix(tint.rgb * vec3(1.0, 0.5, 0.3), vec3(1.0, 0.9, 0.35), smoothstep(0.2, 1.0, heat * (1.25 - up)));
    return vec4(color, 0.75) * smoothstep(0.0, 0.3, heat) * swell();
}

// A line that zigzags between -1 and 1.
float jagged(float along) {
    return 1.4 * abs(2.0 * fract(along * 0.9 + seed) - 1.0) + 0.6 * abs(2.0 * fract(along * 2.7 - seed) - 1.0) - 1.0;
}

vec4 bolt() {
    float off = abs(at.x - 0.55 * jagged(1.6 * at.y));
    return vec4(tint.rgb * inside(0.15, off, 0.25) + inside(0.05, off, 0.05), 0.6 * inside(0.1, off, 0.1)) * step(age, 0.55);
}

vec4 pillar() {
    return glow(inside(0.45, abs(at.x), 0.5) * inside(0.1, at.y, 0.9) * smoothstep(-1.0, -0.85, at.y) * swell());
}

vec4 bubble(float soft) {
    float rim = pow(min(length(at) / 0.95, 1.0), 6.0);
    return vec4(tint.rgb, 0.7) * (0.07 + 0.5 * rim) * inside(0.95, length(at), soft) * swell();
}

vec4 ring(float soft) {
    return vec4(tint.rgb, 0.9) * inside(0.9, length(at), soft) * smoothstep(0.7, 0.9, length(at)) * swell();
}

// A split in the ground with one branch, which opens from its middle.
vec4 crack(float soft) {
    float reach = min(6.0 * age, 1.0);
    float split = abs(at.y - 0.16 * jagged(at.x)) - 0.09 * (reach - abs(at.x));
    float branch = abs(at.x - 0.5 * at.y - 0.1 * jagged(1.3 * at.y)) - 0.07 * (0.7 * reach - abs(2.0 * at.y - 0.5));
    return vec4(tint.rgb, 1.0) * inside(0.0, min(split, branch), soft) * (1.0 - smoothstep(0.8, 1.0, age));
}

// Three ragged arms that turn round a clear eye.
vec4 swirl() {
    float outward = length(at), bearing = atan(at.y, at.x) - 1.3 * time_s + 5.0 * sqrt(outward);
    float arms = sin(3.0 * bearing) + 0.25 * sin(13.0 * bearing + 9.0 * outward) + 0.15 * sin(17.0 * bearing - 47.0 * outward);
    float body = smoothstep(-0.7, 0.9, arms + 1.0 - 2.0 * outward) * inside(0.8, outward, 0.2) * smoothstep(0.05, 0.14, outward);
    return vec4(tint.rgb * (0.9 + 0.1 * arms), 1.0) * 0.6 * body * swell();
}

void main() {
    float soft = 0.6 * fwidth(at.y);
    if (drawn == PUFF) pixel = puff();
    else if (drawn == GLOW) pixel = glow(inside(0.45, billowing(), 0.42) * (1.0 - age * age));
    else if (drawn == TRACER) pixel = glow((1.0 - at.y * at.y) * (0.55 + 0.45 * at.x));
    else if (drawn == BALL) pixel = ball(soft);
    else if (drawn == SHAFT) pixel = shaft(soft);
    else if (drawn == BILLOW) pixel = billow();
    else if (drawn == SPOUT) pixel = spout();
    else if (drawn == FOAM) pixel = foam();
    else if (drawn == RIPPLE) pixel = ripple();
    else if (drawn == CASING) pixel = casing(soft);
    else if (drawn == CLOUD) pixel = cloud();
    else if (drawn == SPARK) pixel = spark();
    else if (drawn == CROSS) pixel = sign_of(max(min(abs(at.x), abs(at.y)) - 0.25, max(abs(at.x), abs(at.y)) - 0.78), soft);
    else if (drawn == CHEVRON) pixel = sign_of(max(abs(at.y + 0.4 - abs(at.x)) - 0.3, abs(at.x) - 0.78), soft);
    else if (drawn == FLAME) pixel = flame();
    else if (drawn == BOLT) pixel = bolt();
    else if (drawn == PILLAR) pixel = pillar();
    else if (drawn == BUBBLE) pixel = bubble(soft);
    else if (drawn == RING) pixel = ring(soft);
    else if (drawn == CRACK) pixel = crack(soft);
    else if (drawn == SWIRL) pixel = swirl();
    else pixel = flag(soft);
    pixel *= tint.a;
}
