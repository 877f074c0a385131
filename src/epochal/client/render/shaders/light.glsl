// Sun, sky and shadow.

uniform sampler2DShadow shadows;

const vec3 SUNLIGHT = vec3(0.66, 0.58, 0.43);
const vec3 SKYLIGHT = vec3(0.54, 0.59, 0.70);
const vec3 GROUNDLIGHT = vec3(0.50, 0.48, 0.44);

// 1 in the sun and 0 in shadow, for a position in the shadow map.
float sunlit(vec3 at) {
#ifdef FINE
    vec2 near = vec2(0.4, 1.1) / vec2(textureSize(shadows, 0));
    vec2 turned = vec2(near.y, -near.x);
    return 0.25 * (texture(shadows, vec3(at.xy + near, at.z)) + texture(shadows, vec3(at.xy - near, at.z))
                 + texture(shadows, vec3(at.xy + turned, at.z)) + texture(shadows, vec3(at.xy - turned, at.z)));
#else
    return texture(shadows, at);
#endif
}

// The normal of the flat face under this fragment.
vec3 face_normal(vec3 position) {
    return normalize(cross(dFdy(position), dFdx(position)));
}
