//! A program for an engine that has no wgpu. `scripts/test-packages` builds it outside the checkout.

use uniform_arena::{Declarations, Uniform, Unpack};

#[derive(Uniform, Unpack, Debug, PartialEq)]
struct Light {
    range: f32,
    #[uniform(vector)]
    color: [f32; 3],
}

fn main() -> uniform_arena::Result<()> {
    let (light, mut bytes) = (Light { range: 1.0, color: [2.0, 3.0, 4.0] }, [0xff; Light::SIZE]);
    light.pack(&mut bytes);
    // std140 aligns the vec3 to 16 bytes.
    let expected = [1.0, 0.0, 0.0, 0.0, 2.0, 3.0, 4.0, 0.0].map(f32::to_le_bytes);
    assert_eq!(bytes, *expected.as_flattened());
    assert_eq!(Light::unpack(&bytes)?, light);
    let glsl = Declarations::new().uniform::<Light>(0, 0, "light").glsl_es_300()?;
    assert!(glsl.contains("highp vec3 color;"));
    println!("the packer needs no wgpu");
    Ok(())
}
