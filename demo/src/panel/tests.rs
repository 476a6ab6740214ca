//! The panel and the captions on screens of many sizes.

use egui::{Event, PointerButton, Pos2, RawInput, Rect, Shape, TouchPhase, Vec2, pos2, vec2};
use glam::{UVec2, uvec2};
use uniform_arena::Route;

use super::{Panel, Status, take_through_button};
use crate::figures::{Figures, Sample};
use crate::gpu::Gpu;
use crate::keys::Action;
use crate::options::{Mode, Options, Settings};
use crate::scene::{Books, Scene};
use crate::store::{self, Spares, Store, Upload};

const PHONE: UVec2 = uvec2(390, 844);
const DESKTOP: UVec2 = uvec2(1280, 720);
const SCREENS: [UVec2; 6] =
    [uvec2(320, 568), PHONE, uvec2(660, 900), uvec2(844, 390), DESKTOP, uvec2(2560, 1440)];

/// The panel beside the books.
struct Screen {
    size: UVec2,
    panel: Panel,
    settings: Settings,
    figures: Figures,
    books: Books,
    store: Box<dyn Store<<Books as Scene>::Object>>,
    /// Every text in sight, with its place.
    texts: Vec<(String, Rect)>,
}

impl Screen {
    fn new(size: UVec2) -> Self {
        let (gpu, settings) = (Gpu::noop(), Options::read(["demo"]).unwrap().settings);
        let books = Books::new(&settings);
        let mut store = store::new(settings.mode, None, &gpu, &Spares::default()).unwrap();
        store.write(books.world()).unwrap();
        let mut panel = Panel::new(&gpu, true);
        panel.map_slots(|| store.slot_map(books.world()));
        let figures = Figures::new(settings.mode, true);
        let mut screen = Self { size, panel, settings, figures, books, store, texts: Vec::new() };
        screen.settle();
        screen
    }

    /// A scroll bar appears in the second frame.
    fn settle(&mut self) {
        (0..3).for_each(|_| self.lay_out(Vec::new()));
    }

    fn lay_out(&mut self, events: Vec<Event>) {
        self.panel.add_input(RawInput { events, ..RawInput::default() });
        let (settings, figures) = (self.settings, &self.figures);
        let status = Status { settings, paused: true, adjustable: true, figures };
        let (mut output, action) =
            self.panel.run(self.size, &status, |ui| self.books.annotate(ui, &*self.store));
        if let Some(Action::Change(settings)) = action.unwrap() {
            self.settings = settings;
        }
        output.textures_delta.clear();
        assert_eq!(output.pixels_per_point, 1.0, "nothing is shrunk to fit");
        let texts = output.shapes.into_iter().filter_map(|clipped| {
            let Shape::Text(text) = clipped.shape else { return None };
            let place = text.visual_bounding_rect();
            let rows = Rect::from_x_y_ranges(place.x_range(), clipped.clip_rect.y_range());
            let shown = place.intersect(rows);
            shown.is_positive().then(|| (text.galley.text().to_owned(), shown))
        });
        self.texts = texts.collect();
    }

    #[track_caller]
    fn find(&self, words: &str) -> usize {
        let found = self.texts.iter().position(|(text, _)| text.contains(words));
        found.unwrap_or_else(|| panic!("{words:?} is not in sight: {:?}", self.texts))
    }

    fn place(&self, words: &str) -> Pos2 {
        self.texts[self.find(words)].1.left_center()
    }

    /// Puts a finger down at `start`, moves it by each of `moves`, and lifts it, a frame apart.
    fn touch(&mut self, start: Pos2, moves: &[Vec2]) {
        let finger = |phase, pos| {
            let (device_id, id) = (egui::TouchDeviceId(0), egui::TouchId(0));
            Event::Touch { device_id, id, phase, pos, force: None }
        };
        let mut at = start;
        self.lay_out(vec![
            finger(TouchPhase::Start, at),
            Event::PointerMoved(at),
            button(at, true),
        ]);
        for &by in moves {
            at += by;
            self.lay_out(vec![finger(TouchPhase::Move, at), Event::PointerMoved(at)]);
        }
        self.lay_out(vec![finger(TouchPhase::End, at), button(at, false), Event::PointerGone]);
        self.settle();
    }
}

fn button(pos: Pos2, pressed: bool) -> Event {
    let (button, modifiers) = (PointerButton::Primary, Default::default());
    Event::PointerButton { pos, button, pressed, modifiers }
}

#[test]
fn no_text_leaves_the_screen_or_prints_over_another() {
    for size in SCREENS {
        let texts = Screen::new(size).texts;
        assert!(texts.len() > 15, "{size}: {texts:?}");
        for (index, (text, place)) in texts.iter().enumerate() {
            assert!(place.left() >= 0.0 && place.right() <= size.x as f32, "{size}: {text}");
            for (other, other_place) in &texts[..index] {
                assert!(!place.shrink(1.0).intersects(*other_place), "{size}: {text} and {other}");
            }
        }
    }
}

#[test]
fn all_three_books_are_in_sight_beside_the_panel() {
    for size in SCREENS {
        let Screen { texts, panel, .. } = Screen::new(size);
        let free = panel.split(panel.screen(size)).1;
        let captions = texts.iter().filter(|(text, _)| text.starts_with("offset"));
        assert_eq!(captions.filter(|(_, place)| free.contains_rect(*place)).count(), 3, "{size}");
    }
}

#[test]
fn the_panel_says_how_much_moves_and_that_it_is_paused() {
    let texts = Screen::new(PHONE).texts;
    for expected in ["Moving", "10%", "Paused"] {
        assert!(texts.iter().any(|(text, _)| text == expected), "{expected}");
    }
}

#[test]
fn a_swipe_up_from_any_control_scrolls_and_changes_nothing() {
    for control in ["pooled", "Objects", "Moving", "Zoom"] {
        let mut screen = Screen::new(PHONE);
        let (settings, height) = (screen.settings, screen.place("Zoom").y);
        let start = pos2(290.0, screen.place(control).y);
        screen.touch(start, &[vec2(2.0, -1.0), vec2(3.0, -20.0), vec2(-30.0, -20.0)]);
        assert!(screen.settings == settings, "{control}");
        assert!(screen.place("Zoom").y <= height - 40.0, "{control}");
    }
}

#[test]
fn a_tap_or_a_sideways_swipe_moves_a_slider_and_does_not_scroll() {
    for (x, moves) in [(305.0, &[][..]), (200.0, &[vec2(20.0, -3.0), vec2(120.0, -40.0)])] {
        let mut screen = Screen::new(PHONE);
        let place = screen.place("Moving");
        screen.touch(pos2(x, place.y), moves);
        assert_eq!((screen.settings.dirty, screen.place("Moving")), (1.0, place));
    }
}

#[test]
fn the_whole_frame_is_the_sum_of_its_rows() {
    let mut screen = Screen::new(DESKTOP);
    // No frame is the median of every stage, and each stage is rounded down.
    for [write_ms, cull_ms, encode_ms] in [[1.004, 2.0, 9.0], [9.0, 2.004, 3.0], [1.0, 9.0, 3.004]]
    {
        screen.figures.record(Sample { write_ms, cull_ms, encode_ms, ..Sample::default() });
    }
    screen.settle();
    let rows = ["Write and flush", "Cull", "Encode", "Submit", "= Whole CPU frame", "dynamic"];
    let times = rows.map(|name| &screen.texts[screen.find(name) + 1].0);
    assert_eq!(times, ["1.00 ms", "2.00 ms", "3.00 ms", "0.00 ms", "6.00 ms", "6.00 ms"]);
}

#[test]
fn the_first_screen_explains_the_upload_and_the_map() {
    for (mode, route, has_storage, reason) in [
        (Mode::Dynamic, Route::OneCopy, true, "Only 100 B changed"),
        (Mode::Dynamic, Route::Scatter, true, "a shader put them"),
        (Mode::Pooled, Route::MergedCopies, true, "Only 100 B changed"),
        (Mode::Pooled, Route::MergedCopies, false, "carries every object"),
    ] {
        let mut screen = Screen::new(DESKTOP);
        (screen.settings.mode, screen.panel.has_storage) = (mode, has_storage);
        let upload = Upload { route: Some(route), bytes: 980, unchanged_bytes: 880, commands: 1 };
        screen.figures.record(Sample { upload, rewrite_bytes: 1000, ..Sample::default() });
        screen.settle();
        let heights =
            ["98%", reason, "mixed", "256 B mixed", "Keys"].map(|words| screen.place(words).y);
        assert!(heights.is_sorted(), "{reason}: {heights:?}");
    }
}

#[test]
fn a_slow_frame_does_not_carry_a_drag_past_its_release() {
    let moved = |x| Event::PointerMoved(pos2(x, 0.0));
    let button = |x, pressed| button(pos2(x, 0.0), pressed);
    let layouts = [
        vec![moved(1.0), button(1.0, true)],
        vec![moved(2.0), button(2.0, false)],
        vec![moved(3.0)],
    ];
    let mut input = RawInput { events: layouts.concat(), ..RawInput::default() };
    for events in layouts {
        assert_eq!(take_through_button(&mut input).events, events);
    }
}
