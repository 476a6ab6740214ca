#version 450 core
// Éclairage — 照明. /* not a comment's start
#extension GL_ARB_enhanced_layouts : enable
#line 500

#ifndef MAX_LAMPS
#  define MAX_LAMPS 4
#endif
#define DOUBLE(x) \
    ((x) * 2)
#define VECTOR(n) vec##n
#define UBO(slot) layout(std140, binding = slot) uniform

const float PI = 3.14159265;
const vec3 UP = vec3(0.0, 1.0, 0.0);
const int CASCADES = 0x2, TAPS = max(DOUBLE(CASCADES), 1) - int(PI);
const float KERNEL[3] = float[](0.25, 0.5, 0.25);

struct Lamp {
    float range; /* metres; uniform Hidden { float no; }; */
    highp VECTOR(4) color;
    float falloff;
    mat2x3 cone;
};

layout(std140, row_major) uniform;

uniform Camera {
    mat4x3 view;
    layout(column_major) mat4x3 inverseView;
    float near, splits[CASCADES], far;
#if defined(FOG) && FOG > 1
    vec4 fog[FOG];
#elif defined FOG
    vec4 fog;
#endif
    bool reversed;
} camera;

UBO(2) Lights {
    Lamp lamps[MAX_LAMPS];
    vec2[3] grid[2];
    float taps[TAPS];
} lights[2];

UBO(3) Placed {
    float first;
    layout(offset = 32) vec2 second;
    layout(align = 64) float third;
    uint fourth;
};

uniform sampler2D shadows;
layout(std430, binding = 0) readonly buffer Particles { vec4 particles[]; };
in Varyings { vec3 normal; } from;
out vec4 color;

float weigh(const in float x);
float weigh(const in float x) {
    struct Local { float y; };
    return x > 1e-3 ? x * KERNEL[1] : 0.;
}

void main() {
    color = vec4(weigh(camera.near) + lights[0].taps[0] + first);
}
