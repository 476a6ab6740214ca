//! The smallest lesson: three values in three slots, and where the bytes of a value go.

use anyhow::Result;
use egui::{Align2, FontId, Painter, Pos2};
use glam::{Mat3, Vec2, Vec3, Vec4, vec2, vec4};
use uniform_arena::{Declarations, Uniform};
use wgpu::{RenderPass, RenderPipeline};

use super::{Renderer, Scene, TestCard};
use crate::gpu::{Gpu, Output, Pipeline};
use crate::options::Settings;
use crate::panel::{BRIGHT, DIM, memory_map};
use crate::store::{HandPadded, Store};
use crate::world::{Group, World};

#[derive(Uniform)]
pub struct Book {
    color: Vec4,
    /// Its centre, in clip space.
    place: Vec2,
}

/// Only its layout is shown: it has most of what makes std140 hard to count by hand.
#[derive(Uniform)]
struct Frame {
    normal: Mat3,
    #[uniform(array)]
    weights: [f32; 3],
    lamp: Lamp,
    size: Vec2,
}

#[derive(Uniform)]
struct Lamp {
    position: Vec3,
    power: f32,
}

pub struct Books(World<Book>);

impl Scene for Books {
    type Object = Book;
    type Renderer = BookRenderer;

    fn new(_: &Settings) -> Self {
        Self(shelf())
    }

    fn test_card() -> TestCard<Book> {
        let world = shelf();
        let books = &world.groups[0].objects;
        let pixels = books.iter().map(|book| (book.place, book.color.truncate())).collect();
        TestCard { world, pixels }
    }

    fn title(settings: &Settings) -> String {
        format!("three books, {}", settings.mode)
    }

    fn world(&self) -> &World<Book> {
        &self.0
    }

    fn world_mut(&mut self) -> &mut World<Book> {
        &mut self.0
    }

    fn annotate(&self, painter: &Painter, store: &dyn Store<Book>) -> Result<()> {
        let screen = painter.clip_rect();
        let at = |x: f32, y: f32| screen.lerp_inside(egui::vec2(0.5 + 0.5 * x, 0.5 - 0.5 * y));

        heading(
            painter,
            at(-0.435, 0.72),
            "Three values",
            "One pipeline draws each from its own bytes.",
        );
        for (index, book) in self.0.groups[0].objects.iter().enumerate() {
            let (below, font) = (at(book.place.x, -0.08), FontId::monospace(14.0));
            painter.text(below, Align2::CENTER_TOP, store.locate(0, index)?, font, BRIGHT);
        }
        memory_map::paint(painter, at(-0.435, -0.27), "Book", &Book::layout());

        heading(
            painter,
            at(0.26, 0.72),
            "One value, byte by byte",
            "The derive puts in the padding that std140 asks for.",
        );
        memory_map::paint(painter, at(0.26, 0.44), "Frame", &Frame::layout());
        Ok(())
    }
}

fn shelf() -> World<Book> {
    let books = vec![
        Book { color: vec4(0.8, 0.2, 0.2, 1.0), place: vec2(-0.35, 0.2) },
        Book { color: vec4(0.2, 0.6, 0.4, 1.0), place: vec2(-0.15, 0.2) },
        Book { color: vec4(0.2, 0.4, 0.8, 1.0), place: vec2(0.05, 0.2) },
    ];
    World { views: Vec::new(), materials: Vec::new(), groups: vec![Group::new(books)] }
}

fn heading(painter: &Painter, at: Pos2, title: &str, text: &str) {
    painter.text(at, Align2::LEFT_TOP, title, FontId::proportional(26.0), BRIGHT);
    painter.text(
        at + egui::vec2(0.0, 38.0),
        Align2::LEFT_TOP,
        text,
        FontId::proportional(15.0),
        DIM,
    );
}

pub struct BookRenderer(RenderPipeline);

impl Renderer<Book> for BookRenderer {
    fn new(gpu: &Gpu, store: &dyn Store<Book>) -> Result<Self> {
        let source = store.wgsl(Declarations::new())? + include_str!("../../../shaders/books.wgsl");
        Ok(Self(gpu.pipeline(Pipeline {
            module: &gpu.shader("books", source),
            groups: &[None, None, None, Some(&store.layouts().object)],
            vertices: None,
            vertex: "book_vertex",
            output: Output::Flat("book_fragment"),
        })))
    }

    fn draw(&self, pass: &mut RenderPass<'_>, store: &dyn Store<Book>) -> Result<usize> {
        pass.set_pipeline(&self.0);
        store.draw(pass, 0, 0..6)
    }
}

impl HandPadded for Book {
    type Padded = [[f32; 4]; 2];

    fn padded(&self) -> Self::Padded {
        [self.color.into(), [self.place.x, self.place.y, 0.0, 0.0]]
    }
}
