//! The smallest lesson: three values in three slots, and where the bytes of a value go.

use std::ops::Range;

use anyhow::Result;
use egui::{Rect, RichText, Ui, UiBuilder};
use glam::{Mat3, Vec2, Vec3, vec2, vec3};
use uniform_arena::{Declarations, Sphere, Uniform};
use wgpu::{RenderPass, RenderPipeline};

use super::{Moment, Renderer, Scene, TestCard};
use crate::gpu::{Gpu, Output, Pipeline};
use crate::options::Settings;
use crate::panel::{BRIGHT, memory_map, scroll_area};
use crate::store::{HandPadded, Store};
use crate::world::{Bounded, Group, Material, World};

/// The vertices of a book, which its shader makes up.
const COVER: Range<u32> = 0..6;

// In points.
const COLUMN_WIDTH: f32 = 365.0;
const COLUMN_GAP: f32 = 80.0;
const LESSON_HEIGHT: f32 = 520.0;
const MARGIN: f32 = 16.0;
const BOOK_GAP: f32 = 19.0;
/// Lets the last line scroll clear of a page's links.
const FOOT: f32 = 56.0;

#[derive(Clone, Copy, PartialEq, Uniform)]
pub struct Book {
    color: Vec3,
    /// In clip space, as its size is.
    centre: Vec2,
    half_size: Vec2,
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

pub struct Books {
    world: World<Book>,
    /// The books where the captions last left room for them.
    laid_out: Vec<Book>,
}

impl Scene for Books {
    type Object = Book;
    type Renderer = BookRenderer;

    const ADJUSTABLE: bool = false;

    fn new(_: &Settings) -> Self {
        let world = shelf();
        Self { laid_out: world.groups[0].objects.clone(), world }
    }

    fn test_card() -> TestCard<Book> {
        let world = shelf();
        let books = &world.groups[0].objects;
        let pixels = books.iter().map(|book| (book.centre, book.color)).collect();
        TestCard { world, pixels }
    }

    fn title(settings: &Settings) -> String {
        format!("three books, {}", settings.mode)
    }

    fn world(&self) -> &World<Book> {
        &self.world
    }

    fn world_mut(&mut self) -> &mut World<Book> {
        &mut self.world
    }

    fn advance(&mut self, _: &Moment) {
        let group = &mut self.world.groups[0];
        for (index, &book) in self.laid_out.iter().enumerate() {
            if group.objects[index] != book {
                group.set(index, book);
            }
        }
    }

    fn annotate(&mut self, ui: &mut Ui, store: &dyn Store<Book>) -> Result<()> {
        let room = ui.max_rect();
        let lesson = scroll_area("lesson").auto_shrink(false).show(ui, |ui| {
            let width = (ui.available_width() - 2.0 * MARGIN).clamp(4.0 * BOOK_GAP, COLUMN_WIDTH);
            let side_by_side = room.width() >= 2.0 * (width + MARGIN) + COLUMN_GAP;
            let whole_width = if side_by_side { 2.0 * width + COLUMN_GAP } else { width };
            let left = ((ui.available_width() - whole_width) / 2.0).max(0.0);
            let top = ((room.height() - LESSON_HEIGHT) / 2.0).max(MARGIN);
            let column = |corner| {
                UiBuilder::new().max_rect(Rect::from_min_size(corner, egui::vec2(width, 0.0)))
            };

            let corner = ui.cursor().min + egui::vec2(left, top);
            let first =
                ui.scope_builder(column(corner), |ui| self.three_values(ui, store, room.height()));
            let corner = if side_by_side {
                corner + egui::vec2(width + COLUMN_GAP, 0.0)
            } else {
                egui::pos2(corner.x, first.response.rect.bottom() + 2.0 * MARGIN)
            };
            ui.scope_builder(column(corner), |ui| {
                let text = "The derive puts in the padding that std140 asks for.";
                heading(ui, "One value, byte by byte", text);
                memory_map::show(ui, "Frame", &Frame::layout());
                ui.add_space(FOOT);
            });
            first.inner
        });
        lesson.inner
    }
}

impl Books {
    fn three_values(&mut self, ui: &mut Ui, store: &dyn Store<Book>, height: f32) -> Result<()> {
        heading(ui, "Three values", "One pipeline draws each from its own bytes.");
        let width = (ui.available_width() - 2.0 * BOOK_GAP) / 3.0;
        let size = egui::vec2(width, (1.6 * width).min(0.4 * height));
        let shelf = ui.allocate_space(egui::vec2(ui.available_width(), size.y + 56.0)).1;
        let screen = ui.ctx().viewport_rect().size();
        for (index, book) in self.laid_out.iter_mut().enumerate() {
            let left = index as f32 * (width + BOOK_GAP);
            let cover = Rect::from_min_size(shelf.min + egui::vec2(left, 0.0), size);
            let (centre, half_size) = (2.0 * cover.center().to_vec2() / screen, size / screen);
            book.centre = vec2(centre.x - 1.0, 1.0 - centre.y);
            book.half_size = vec2(half_size.x, half_size.y);

            let (below, font) = (cover.center_bottom(), egui::FontId::monospace(13.0));
            let (below, align) = (below + egui::vec2(0.0, 12.0), egui::Align2::CENTER_TOP);
            ui.painter().text(below, align, store.locate(0, index)?, font, BRIGHT);
        }
        memory_map::show(ui, "Book", &Book::layout());
        Ok(())
    }
}

fn shelf() -> World<Book> {
    let book = |color, x| Book { color, centre: vec2(x, 0.2), half_size: vec2(0.085, 0.24) };
    let books = vec![
        book(vec3(0.8, 0.2, 0.2), -0.35),
        book(vec3(0.2, 0.6, 0.4), -0.15),
        book(vec3(0.2, 0.4, 0.8), 0.05),
    ];
    World { views: Vec::new(), materials: Vec::new(), groups: vec![Group::new(books)] }
}

fn heading(ui: &mut Ui, title: &str, text: &str) {
    ui.label(RichText::new(title).size(26.0).color(BRIGHT));
    ui.label(RichText::new(text).size(15.0));
    ui.add_space(2.0 * MARGIN);
}

pub struct BookRenderer(RenderPipeline);

impl Renderer<Book> for BookRenderer {
    fn new(gpu: &Gpu, store: &mut dyn Store<Book>, _: &[Material]) -> Result<Self> {
        store.add_mesh(COVER);
        let source = store.wgsl(Declarations::new())? + include_str!("../../../shaders/books.wgsl");
        Ok(Self(gpu.pipeline(Pipeline {
            module: &gpu.shader("books", source),
            groups: &[None, None, Some(&store.layouts().object)],
            vertices: None,
            vertex: "book_vertex",
            output: Output::Flat("book_fragment"),
        })))
    }

    fn draw(&self, pass: &mut RenderPass<'_>, store: &dyn Store<Book>) -> Result<usize> {
        pass.set_pipeline(&self.0);
        store.draw(pass, 0, 0, COVER)
    }
}

impl Bounded for Book {
    fn bounds(&self) -> Sphere {
        Sphere::new(self.centre.extend(0.0), self.half_size.length())
    }
}

impl HandPadded for Book {
    type Padded = [[f32; 4]; 2];

    fn padded(&self) -> Self::Padded {
        let (centre, half_size) = (self.centre, self.half_size);
        [self.color.extend(0.0).into(), [centre.x, centre.y, half_size.x, half_size.y]]
    }
}
