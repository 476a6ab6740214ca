#version 450
// Names that Rust reserves, or that become one when they are spelled in Rust's way.

struct Self { float type; float self; float _; float _1; float crate; };
struct Vec3 { vec3 uPos; vec3 u_pos; vec3 u_pos2; };
struct Option { mat2x3 turn; };

layout(std140) uniform Uniform {
    Self self_;
    Vec3 fn;
    Option by_column;
    layout(row_major) Option by_row;
    float filler_192;
    layout(offset = 256) bvec2 loop[2][2];
};

void main() {}
