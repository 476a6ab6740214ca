//! A pool that draws itself.

use uniform_arena::{Arena, Declarations, View, Visible};
use wgpu::{CommandEncoder, RenderPass};

use super::world::{Change, Object, Scene};
use super::{Renderer, SetKey};
use crate::canvas::Program;
use crate::gpu::Gpu;

pub struct Drawn {
    arena: Arena,
    visible: Vec<Visible<Object>>,
}

impl Drawn {
    pub fn new(gpu: &Gpu, on_gpu: bool) -> Self {
        let builder = Arena::builder().cull_on_gpu(on_gpu);
        Self { arena: builder.build(&gpu.device, &gpu.queue).unwrap(), visible: Vec::new() }
    }
}

/// That of any list.
pub fn list_program(arena: &Arena) -> Program {
    let layout = arena.list_layout::<Object>().unwrap();
    let source = Declarations::new().list(&layout, 0, "object").wgsl().unwrap();
    Program::new(source, &layout.bind_group_layout())
}

impl Renderer for Drawn {
    fn program(&self) -> Program {
        list_program(&self.arena)
    }

    fn update(&mut self, encoder: &mut CommandEncoder, scene: &mut Scene, changes: &mut [Change]) {
        let Scene { work, objects, meshes, views } = scene;
        self.arena.begin_frame();
        for Change { id, value } in changes {
            if work.replaces {
                objects.remove(*id);
                *id = objects.insert(*value);
            } else {
                objects[*id] = *value;
            }
        }
        self.visible.clear();
        for view in views.map(|matrix| View::new(matrix.to_cols_array())) {
            self.visible.push(self.arena.push_visible(objects, meshes, view).unwrap());
        }
        self.arena.flush_into(encoder).unwrap();
    }

    fn draw(&self, pass: &mut RenderPass<'_>, view: usize, set_key: SetKey<'_>) {
        let drawn = self.arena.draw_visible(pass, 0, self.visible[view], .., |pass, key| {
            set_key(pass, key);
            Ok(())
        });
        drawn.unwrap();
    }
}
