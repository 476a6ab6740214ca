//! An arena with one value, which can be written and drawn in each of the library's ways.

use std::fmt;

use glam::Vec4;
use uniform_arena::{
    Arena, Cached, Declarations, Group, GroupLayout, Handle, Id, List, Pool, Result, Shape,
};
use wgpu::{BindGroupLayout, CommandEncoder, RenderPipeline};

use crate::canvas::Canvas;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Handle,
    Pushed,
    Group,
    /// A list of a pool.
    List,
    /// A list from `push_values`.
    Values,
    Bundle,
    /// A bind group of the caller's, with a dynamic offset.
    OwnGroup,
    /// A bind group of the caller's, from `fixed_binding`.
    FixedGroup,
}

/// What to draw, and the value that the pixel should then have.
#[derive(Clone)]
pub struct Drawing {
    source: Source,
    pub value: u8,
}

#[derive(Clone)]
enum Source {
    Handle(Handle<Vec4>),
    Group(Group),
    List(List<Vec4>),
    Bundle(wgpu::RenderBundle),
    OwnGroup(wgpu::BindGroup, Handle<Vec4>),
    FixedGroup(wgpu::BindGroup),
}

pub struct Pipelines {
    dynamic_layout: BindGroupLayout,
    fixed_layout: GroupLayout,
    dynamic: RenderPipeline,
    fixed: RenderPipeline,
    list: RenderPipeline,
}

impl Pipelines {
    pub fn new(canvas: &Canvas) -> Result<Self> {
        let arena = Arena::new(&canvas.device, &canvas.queue);
        let dynamic_layout = arena.bind_group_layout::<Vec4>();
        let fixed_layout =
            GroupLayout::builder("tint").value::<Vec4>(0, "tint").build(&canvas.device)?;
        let lists = arena.list_layout::<Vec4>()?;
        let one = "@group(0) @binding(0) var<uniform> tint: vec4f;
                   fn color(instance: u32) -> vec4f { return tint; }";
        let many = Declarations::new().list(&lists, 0, "color").wgsl()?;
        Ok(Self {
            dynamic: canvas.pipeline(one, &dynamic_layout),
            fixed: canvas.pipeline(one, fixed_layout.bind_group_layout()),
            list: canvas.pipeline(&many, &lists.bind_group_layout()),
            dynamic_layout,
            fixed_layout,
        })
    }
}

pub struct Rig<'a> {
    pub arena: Arena,
    pub canvas: &'a Canvas,
    pub handle: Handle<Vec4>,
    pub pool: Pool<Vec4>,
    /// Encoders that are neither submitted nor dropped.
    pub kept: Vec<CommandEncoder>,
    pipelines: &'a Pipelines,
    kind: Kind,
    group: Group,
    id: Id<Vec4>,
    cached: Cached<Drawing>,
    value: u8,
    /// The value of each pixel that has been drawn.
    expected: Vec<u8>,
}

pub fn color(value: u8) -> Vec4 {
    Vec4::splat(f32::from(value) / 255.0)
}

impl<'a> Rig<'a> {
    pub fn new(canvas: &'a Canvas, pipelines: &'a Pipelines, kind: Kind) -> Result<Self> {
        let value = 100;
        let (mut arena, mut pool) = (Arena::new(&canvas.device, &canvas.queue), Pool::new());
        let (handle, id) = (arena.insert(&color(value))?, pool.insert(color(value)));
        let group = pipelines.fixed_layout.group().value(0, handle);
        let (kept, cached, expected) = (Vec::new(), Cached::new(), Vec::new());
        Ok(Self {
            arena,
            canvas,
            handle,
            kept,
            pipelines,
            kind,
            group,
            pool,
            id,
            cached,
            value,
            expected,
        })
    }

    /// Drops the arena and all that it held, and goes on with a new one.
    pub fn drop_arena(&mut self) -> Result<()> {
        let expected = std::mem::take(&mut self.expected);
        *self = Self { expected, ..Self::new(self.canvas, self.pipelines, self.kind)? };
        Ok(())
    }

    pub fn change(&mut self, value: u8) -> Result<()> {
        self.value = value;
        match self.kind {
            Kind::Pushed | Kind::Values => {}
            Kind::List => self.pool[self.id] = color(value),
            _ => self.arena.set(self.handle, &color(value))?,
        }
        Ok(())
    }

    /// The value as it is. Only the kinds that last a frame write anything.
    pub fn present(&mut self) -> Result<Drawing> {
        let value = self.value;
        let source = match self.kind {
            Kind::Handle => Source::Handle(self.handle),
            Kind::Pushed => Source::Handle(self.arena.push(&color(value))?),
            Kind::Group => Source::Group(self.group.clone()),
            Kind::List => Source::List(self.arena.push_list(&self.pool, [self.id])?),
            Kind::Values => Source::List(self.arena.push_values([color(value)])?),
            Kind::Bundle | Kind::OwnGroup | Kind::FixedGroup => {
                let mut cached = std::mem::take(&mut self.cached);
                let drawing = cached.get(&self.arena, |_| self.record(self.handle, value)).cloned();
                self.cached = cached;
                drawing?.source
            }
        };
        Ok(Drawing { source, value })
    }

    pub fn write(&mut self, value: u8) -> Result<Drawing> {
        self.change(value)?;
        self.present()
    }

    /// A new bundle or bind group for `handle`, by the rig's kind. The other kinds bind it plainly.
    pub fn record(&self, handle: Handle<Vec4>, value: u8) -> Result<Drawing> {
        let Pipelines { dynamic_layout, fixed_layout, dynamic, .. } = self.pipelines;
        let own_group = |layout, resource| {
            let entries = &[wgpu::BindGroupEntry { binding: 0, resource }];
            self.canvas.device.create_bind_group(&wgpu::BindGroupDescriptor {
                label: None,
                layout,
                entries,
            })
        };
        let fixed_layout = fixed_layout.bind_group_layout();
        let source = match self.kind {
            Kind::Bundle => self.bundle(dynamic, |bundle| self.arena.bind(bundle, 0, handle))?,
            Kind::OwnGroup => {
                let window = self.arena.binding(Shape::of::<Vec4>())?;
                Source::OwnGroup(own_group(dynamic_layout, window), handle)
            }
            Kind::FixedGroup => {
                Source::FixedGroup(own_group(fixed_layout, self.arena.fixed_binding(handle)?))
            }
            _ => Source::Handle(handle),
        };
        Ok(Drawing { source, value })
    }

    /// A group that owns a new value, and a bundle that draws it.
    pub fn record_group(&mut self, value: u8) -> Result<(Group, Drawing)> {
        let group =
            self.pipelines.fixed_layout.group().value(0, self.arena.insert_owned(&color(value))?);
        let source =
            self.bundle(&self.pipelines.fixed, |bundle| self.arena.bind_group(bundle, 0, &group))?;
        Ok((group, Drawing { source, value }))
    }

    fn bundle(
        &self,
        pipeline: &'a RenderPipeline,
        bind: impl FnOnce(&mut wgpu::RenderBundleEncoder<'a>) -> Result<()>,
    ) -> Result<Source> {
        let mut bundle = self.canvas.bundle_encoder();
        bundle.set_pipeline(pipeline);
        bind(&mut bundle)?;
        bundle.draw(0..3, 0..1);
        Ok(Source::Bundle(bundle.finish(&Default::default())))
    }

    /// Draws the next pixel, in a pass of its own.
    pub fn draw(&mut self, encoder: &mut CommandEncoder, drawing: &Drawing) -> Result<()> {
        let (arena, pass) = (&self.arena, &mut self.canvas.pass(encoder, self.expected.len()));
        self.expected.push(drawing.value);
        pass.set_pipeline(match drawing.source {
            Source::Group(_) | Source::FixedGroup(_) => &self.pipelines.fixed,
            Source::List(_) => &self.pipelines.list,
            _ => &self.pipelines.dynamic,
        });
        match &drawing.source {
            Source::Handle(handle) => arena.bind(pass, 0, handle)?,
            Source::Group(group) => arena.bind_group(pass, 0, group)?,
            Source::OwnGroup(group, handle) => {
                arena.set_bind_group(pass, 0, group, [(0, handle)])?
            }
            Source::FixedGroup(group) => pass.set_bind_group(0, group, &[]),
            Source::List(list) => {
                return arena
                    .draw_list(pass, 0, *list, .., |pass, instances| pass.draw(0..3, instances));
            }
            Source::Bundle(bundle) => {
                pass.execute_bundles([bundle]);
                return Ok(());
            }
        }
        pass.draw(0..3, 0..1);
        Ok(())
    }

    /// A new encoder with a draw in it.
    pub fn drawn(&mut self, drawing: &Drawing) -> Result<CommandEncoder> {
        let mut encoder = self.canvas.encoder();
        self.draw(&mut encoder, drawing)?;
        Ok(encoder)
    }

    /// A new encoder with a flush in it.
    pub fn flushed(&mut self) -> Result<CommandEncoder> {
        let mut encoder = self.canvas.encoder();
        self.arena.flush_into(&mut encoder)?;
        Ok(encoder)
    }

    /// A new encoder with a flush and then a draw in it.
    pub fn flushed_and_drawn(&mut self, drawing: &Drawing) -> Result<CommandEncoder> {
        let mut encoder = self.flushed()?;
        self.draw(&mut encoder, drawing)?;
        Ok(encoder)
    }

    pub fn submit<const N: usize>(&self, encoders: [CommandEncoder; N]) {
        self.canvas.queue.submit(encoders.map(CommandEncoder::finish));
    }

    /// Flushes, draws and submits.
    pub fn show(&mut self, drawing: &Drawing) -> Result<()> {
        let encoder = self.flushed_and_drawn(drawing)?;
        self.submit([encoder]);
        Ok(())
    }

    /// Has the arena replace its buffer with a larger one.
    pub fn grow(&mut self) -> Result<()> {
        let epoch = self.arena.epoch();
        self.arena.reserve::<Vec4>(1000)?;
        assert_ne!(self.arena.epoch(), epoch, "the arena had room already");
        Ok(())
    }

    /// It sets nothing, so it shows whether an earlier value was lost.
    pub fn good_frame(&mut self) -> Result<()> {
        let drawing = self.present()?;
        self.show(&drawing)
    }

    /// Begins a frame, makes `calls`, and waits for what comes of them.
    pub async fn watch(
        &mut self,
        calls: impl FnOnce(&mut Self) -> Result<()>,
    ) -> anyhow::Result<Outcome> {
        let scope = self.canvas.device.push_error_scope(wgpu::ErrorFilter::Validation);
        self.arena.begin_frame();
        let returned = calls(self).err().map(|error| format!("Err: {error}"));
        let raised = scope.pop().await.map(|error| format!("wgpu: {error}"));
        let expected = std::mem::take(&mut self.expected);
        let mut shown = self.canvas.take_pixels().await?;
        shown.truncate(expected.len());
        Ok(Outcome { error: returned.or(raised), shown, expected })
    }
}

pub struct Outcome {
    pub error: Option<String>,
    shown: Vec<u8>,
    expected: Vec<u8>,
}

impl Outcome {
    pub fn is_flawless(&self) -> bool {
        self.error.is_none() && self.shown == self.expected
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let error = self.error.as_deref().unwrap_or("no error");
        write!(f, "showed {:?} for {:?}, with {error}", self.shown, self.expected)
    }
}
