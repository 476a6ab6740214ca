#version 300 es
precision mediump float;

struct Lamp { vec3 position; float power; };

layout(std140) uniform Frame {
    mat3 uNormal;
    float uWeights[3];
    Lamp uLamp;
    vec2 uSize;
};

void main() {}
