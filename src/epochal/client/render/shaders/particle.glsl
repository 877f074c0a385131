// Sprites, most of which face the eye. Colours are premultiplied, so one pass both covers (smoke) and adds (fire).
#include "view.glsl"

#ifdef VERTEX
in vec3 start;
in vec3 end;
in vec2 life;  // The times of its birth and its death.
in vec4 form;  // Its first and last radius, half its length, and the height of its arc.
in uvec4 color;
in int sprite;

out vec2 at;  // From -1 to 1. In a missile, x runs along its flight.
flat out vec4 tint;
flat out uint drawn;
flat out float age;
flat out float seed;

const float RADIUS_PIXELS_MIN = 1.3;
const float SPOUT_HEIGHT = 1.7;  // Half of it, in radii.
const float FLAG_POINTS_MIN = 13.0;

void main() {
    drawn = uint(sprite);
    age = (time_s - life.x) / max(life.y - life.x, 0.001);
    seed = fract(end.x * 7.3 + end.y * 3.1) * TAU;
    at = quad_corner(gl_VertexID) * 2.0 - 1.0;

    vec3 first = start + vec3(0.0, 0.0, ground_height(start.xy));
    vec3 last = end + vec3(0.0, 0.0, ground_height(end.xy));
    float eased = drawn == BILLOW ? 1.0 - pow(max(1.0 - age, 0.0), 4.0)
                : drawn == PUFF || drawn >= FOAM ? age * (1.6 - 0.6 * age) : age;
    vec3 position = mix(first, last, eased) + vec3(0.0, 0.0, 4.0 * form.w * age * (1.0 - age));
    float radius = max(mix(form.x, form.y, eased), RADIUS_PIXELS_MIN * distance(eye, position) / focal_pixels);
    vec3 to_eye = normalize(eye - position);
    vec3 along = eye_right * radius, across = eye_up * radius;
    if (form.z > 0.0) {
        vec3 flight = normalize(last - first + vec3(0.0, 0.0, 4.0 * form.w * (1.0 - 2.0 * age) + 0.0001));
        along = flight * form.z;
        across = normalize(cross(flight, to_eye)) * radius;
    } else if (drawn == FLAG) {
        float grown = max(FLAG_POINTS_MIN / points_per_tile / radius, 1.0);
        along *= grown;
        across *= grown;
        position += across;
    } else if (drawn >= FOAM) {
        along = vec3(radius, 0.0, 0.0);
        across = along.yxz;
        position.z = first.z - start.z + 0.015;
    } else if (drawn == SPOUT) {
        across = vec3(0.0, 0.0, SPOUT_HEIGHT * form.y * sqrt(max(sin(TAU / 2.0 * pow(max(age, 0.0), 0.6)), 0.0)));
        position += 0.65 * across - vec3(0.0, 0.0, start.z) + to_eye * form.y;
    } else {
        position += to_eye * radius;  // So that the ground does not slice it.
    }

    tint = vec4(color) / 255.0;
    // A billow outlasts the sight of the plane that made it.
    tint.a *= drawn == FLAG ? 1.0 : smoothstep(0.4, 0.8, cover_at(position.xy).r + (drawn == BILLOW ? 0.3 : 0.0));
    gl_Position = age < 0.0 || age > 1.0 ? CLIPPED : to_clip * vec4(position + at.x * along + at.y * across, 1.0);
}
#else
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
    else pixel = flag(soft);
    pixel *= tint.a;
}
#endif
