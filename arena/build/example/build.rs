//! Writes the structs and the group numbers of all the shaders.

fn main() -> Result<(), uniform_arena_build::Error> {
    uniform_arena_build::Shaders::new("shaders").generate()
}
