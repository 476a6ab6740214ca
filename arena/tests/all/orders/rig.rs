//! A device that keeps its errors, and draws that each put one number into a pixel.

use std::sync::{Arc, Mutex};

use glam::UVec4;
use uniform_arena::{
    Access, Arena, ArenaBuilder, Declarations, Group, GroupLayout, Handle, Id, List, Pool, Result,
};
use wgpu::{CommandEncoder, RenderBundle, RenderPass, RenderPipeline};

use crate::pixels::Canvas;
use crate::support::{Driver, Gpu, value};

/// A draw's vertices say which pixel it fills.
const SHADER: &str = "
    struct Shaded { @builtin(position) at: vec4f, @location(0) @interpolate(flat, either) number: u32 }
    @vertex fn place(@builtin(vertex_index) vertex: u32, @builtin(instance_index) instance: u32) -> Shaded {
        return Shaded(corner(vertex % 3, vertex / 3), NUMBER);
    }
    @fragment fn paint(shaded: Shaded) -> @location(0) vec4f {
        return vec4f((vec4u(shaded.number) >> vec4u(0, 8, 16, 24)) & vec4u(255)) / 255;
    }";

pub struct Rig {
    pub gpu: Gpu,
    pub canvas: Canvas,
    pub access: Access,
    pub layout: GroupLayout,
    pub of_handle: RenderPipeline,
    pub of_group: RenderPipeline,
    pub of_list: RenderPipeline,
    errors: Arc<Mutex<Vec<String>>>,
}

impl Rig {
    pub fn open(driver: Driver) -> Self {
        let (gpu, errors) = (driver.open(), Arc::<Mutex<Vec<String>>>::default());
        let kept = Arc::clone(&errors);
        let keep = move |error: wgpu::Error| kept.lock().unwrap().push(error.to_string());
        gpu.device.on_uncaptured_error(Arc::new(keep));
        let (canvas, arena) = (Canvas::new(&gpu.device, &gpu.queue), gpu.arena());
        let layout =
            GroupLayout::builder("one").value::<UVec4>(0, "one").build(&gpu.device).unwrap();
        let lists = arena.list_layout::<UVec4>().unwrap();
        let [one, many] = [
            source(Declarations::new().uniform::<UVec4>(0, 0, "one"), "one.x"),
            source(Declarations::new().list(&lists, 0, "many"), "many(instance).x"),
        ];
        Self {
            of_handle: canvas.pipeline(&one, &arena.bind_group_layout::<UVec4>()),
            of_group: canvas.pipeline(&one, layout.bind_group_layout()),
            of_list: canvas.pipeline(&many, &lists.bind_group_layout()),
            access: lists.access(),
            gpu,
            canvas,
            layout,
            errors,
        }
    }

    /// Vulkan with lists in storage, and GL with lists on windows.
    pub fn both() -> [Self; 2] {
        [Driver::Vulkan, Driver::WebGl2].map(Self::open)
    }

    /// Runs `test` with each kind of value, in an arena that has flushed it as 1.
    pub fn on_all(test: impl Fn(&Self, &mut Arena, &mut Thing)) {
        for rig in Self::both() {
            for kind in [Kind::Handle, Kind::Pushed, Kind::Group, Kind::PoolList, Kind::ValueList] {
                println!("{:?}, {kind:?}", rig.access);
                let mut arena = rig.gpu.arena();
                let mut thing = Thing::new(&rig, &mut arena, kind);
                thing.write(&mut arena, 1).unwrap();
                arena.flush().unwrap();
                arena.begin_frame();
                test(&rig, &mut arena, &mut thing);
                assert_eq!(rig.errors(), [""; 0]);
            }
        }
    }

    pub fn build(&self, builder: ArenaBuilder) -> Arena {
        self.gpu.build(builder)
    }

    pub fn pipeline(
        &self,
        declarations: Declarations,
        number: &str,
        groups: &[&wgpu::BindGroupLayout],
    ) -> RenderPipeline {
        self.canvas.pipeline_with(&source(declarations, number), groups)
    }

    /// Draws the first value of a bound pool. Only a device with storage has one.
    pub fn of_pool(&self, arena: &Arena) -> RenderPipeline {
        let (declarations, layout) =
            (Declarations::new().pool::<UVec4>(0, "all"), arena.pool_layout::<UVec4>().unwrap());
        self.pipeline(declarations, "all_pool[0].x", &[&layout])
    }

    /// What wgpu has reported since the last call.
    pub fn errors(&self) -> Vec<String> {
        std::mem::take(&mut self.errors.lock().unwrap())
    }

    /// Demands that there are errors, and that the first has every phrase.
    #[track_caller]
    pub fn reported(&self, phrases: &[&str]) {
        let errors = self.errors();
        let first = errors.first().expect("nothing was reported");
        assert!(phrases.iter().all(|it| first.contains(it)), "{phrases:?} in {errors:#?}");
    }

    pub fn encoders<const N: usize>(&self) -> [CommandEncoder; N] {
        std::array::from_fn(|_| self.gpu.encoder())
    }

    pub fn submit(&self, encoders: impl IntoIterator<Item = CommandEncoder>) {
        self.gpu.queue.submit(encoders.into_iter().map(CommandEncoder::finish).collect::<Vec<_>>());
    }

    /// Records a pass, and a copy of its first row of pixels.
    pub fn shoot(
        &self,
        encoder: &mut CommandEncoder,
        draw: impl FnOnce(&mut RenderPass<'_>) -> Result<()>,
    ) -> Result<Shot> {
        draw(&mut self.canvas.pass(encoder))?;
        let buffer = self.gpu.read_back(encoder, (Canvas::SIDE * 4).into());
        let target = wgpu::TexelCopyBufferInfo { buffer: &buffer, layout: Default::default() };
        let row = wgpu::Extent3d { width: Canvas::SIDE, ..Default::default() };
        encoder.copy_texture_to_buffer(self.canvas.texture().as_image_copy(), target, row);
        Ok(Shot(buffer))
    }

    /// The first pixels of a pass that is submitted at once.
    pub fn look<const N: usize>(
        &self,
        draw: impl FnOnce(&mut RenderPass<'_>) -> Result<()>,
    ) -> [u32; N] {
        let mut encoder = self.gpu.encoder();
        let shot = self.shoot(&mut encoder, draw).unwrap();
        self.submit([encoder]);
        self.pixels(&shot)[..N].try_into().unwrap()
    }

    /// The shot's encoder must have been submitted.
    pub fn pixels(&self, shot: &Shot) -> Vec<u32> {
        bytemuck::pod_collect_to_vec(&self.gpu.mapped(&shot.0))
    }

    pub fn numbers<const N: usize>(&self, shots: [Shot; N]) -> [u32; N] {
        shots.map(|shot| self.pixels(&shot)[0])
    }

    pub fn bundle(&self, arena: &Arena, handle: Handle<UVec4>, pixel: u32) -> Result<RenderBundle> {
        let mut bundle =
            self.gpu.device.create_render_bundle_encoder(&wgpu::RenderBundleEncoderDescriptor {
                color_formats: &[Some(Canvas::FORMAT)],
                sample_count: 1,
                ..Default::default()
            });
        bundle.set_pipeline(&self.of_handle);
        arena.bind(&mut bundle, 0, handle)?;
        bundle.draw(3 * pixel..3 * pixel + 3, 0..1);
        Ok(bundle.finish(&Default::default()))
    }
}

fn source(declarations: Declarations, number: &str) -> String {
    declarations.wgsl().unwrap() + &SHADER.replace("NUMBER", number)
}

pub struct Shot(wgpu::Buffer);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Handle,
    Pushed,
    Group,
    PoolList,
    ValueList,
}

/// One number that is written and drawn in one of the ways that the arena has.
pub struct Thing {
    pub kind: Kind,
    pub handle: Handle<UVec4>,
    group: Group,
    pool: Pool<UVec4>,
    id: Id<UVec4>,
    list: Option<List<UVec4>>,
    pub number: u32,
}

impl Thing {
    pub fn new(rig: &Rig, arena: &mut Arena, kind: Kind) -> Self {
        let (handle, mut pool) = (arena.insert(&value(0)).unwrap(), Pool::new());
        let (id, group) = (pool.insert(value(0)), rig.layout.group().value(0, handle));
        Self { kind, handle, group, pool, id, list: None, number: 0 }
    }

    /// Whether it can be drawn in a frame that has not written it.
    pub fn lasts(&self) -> bool {
        matches!(self.kind, Kind::Handle | Kind::Group)
    }

    pub fn write(&mut self, arena: &mut Arena, number: u32) -> Result<()> {
        match self.kind {
            Kind::Handle | Kind::Group => arena.set(self.handle, &value(number))?,
            Kind::Pushed => self.handle = arena.push(&value(number))?,
            Kind::ValueList => self.list = Some(arena.push_values([value(number)])?),
            Kind::PoolList => {
                self.pool.set_if_changed(self.id, value(number));
                self.number = number;
                self.list = Some(arena.push_list(&self.pool, [self.id])?);
            }
        }
        self.number = number;
        Ok(())
    }

    /// Does what a new frame must to draw it unchanged.
    pub fn renew(&mut self, arena: &mut Arena) -> Result<()> {
        if self.lasts() { Ok(()) } else { self.write(arena, self.number) }
    }

    pub fn draw(
        &self,
        rig: &Rig,
        arena: &Arena,
        pass: &mut RenderPass<'_>,
        pixel: u32,
    ) -> Result<()> {
        let vertices = 3 * pixel..3 * pixel + 3;
        match self.kind {
            Kind::Handle | Kind::Pushed => {
                pass.set_pipeline(&rig.of_handle);
                arena.bind(pass, 0, self.handle)?;
            }
            Kind::Group => {
                pass.set_pipeline(&rig.of_group);
                arena.bind_group(pass, 0, &self.group)?;
            }
            Kind::PoolList | Kind::ValueList => {
                pass.set_pipeline(&rig.of_list);
                let list = self.list.expect("it has been written");
                return arena
                    .draw_list(pass, 0, list, .., |pass, all| pass.draw(vertices.clone(), all));
            }
        }
        pass.draw(vertices, 0..1);
        Ok(())
    }

    pub fn shoot(&self, rig: &Rig, arena: &Arena, encoder: &mut CommandEncoder) -> Result<Shot> {
        rig.shoot(encoder, |pass| self.draw(rig, arena, pass, 0))
    }

    /// Demands that a good frame, which changes nothing, shows its number and reports nothing.
    #[track_caller]
    pub fn assert_recovers(&mut self, rig: &Rig, arena: &mut Arena) {
        arena.begin_frame();
        self.renew(arena).unwrap();
        let [mut encoder] = rig.encoders();
        arena.flush_into(&mut encoder).unwrap();
        let shot = self.shoot(rig, arena, &mut encoder).unwrap();
        rig.submit([encoder]);
        assert_eq!((rig.numbers([shot]), rig.errors()), ([self.number], vec![]));
    }
}
