//! The panel and the captions on screens of many sizes.

use egui::{Event, PointerButton, RawInput, Rect, Shape, pos2};
use glam::{UVec2, uvec2};

use super::{Panel, Status, take_through_button};
use crate::figures::Figures;
use crate::gpu::Gpu;
use crate::options::Options;
use crate::scene::{Books, Scene};
use crate::store::{self, Spares};

const SCREENS: [UVec2; 6] = [
    uvec2(320, 568),
    uvec2(390, 844),
    uvec2(660, 900),
    uvec2(844, 390),
    uvec2(1280, 720),
    uvec2(2560, 1440),
];

/// Every text in sight beside the books, with its place, and the part left for the scene.
fn texts(size: UVec2) -> (Vec<(String, Rect)>, Rect) {
    let (gpu, settings) = (Gpu::noop(), Options::read(["demo"]).unwrap().settings);
    let mut books = Books::new(&settings);
    let mut store = store::new(settings.mode, &gpu, &Spares::default()).unwrap();
    store.write(books.world()).unwrap();
    let mut panel = Panel::new(&gpu, true);
    panel.map_slots(|| store.slot_map(books.world()));
    let figures = &Figures::new(settings.mode);
    let status = Status { settings, paused: true, adjustable: true, figures };

    // A scroll bar appears in the second frame.
    let [_, _, shapes] = [(); 3].map(|()| {
        let (mut output, _) = panel.run(size, &status, |ui| books.annotate(ui, &*store));
        output.textures_delta.clear();
        assert_eq!(output.pixels_per_point, 1.0, "nothing is shrunk to fit");
        output.shapes
    });
    let texts = shapes.into_iter().filter_map(|clipped| {
        let Shape::Text(text) = clipped.shape else { return None };
        let place = text.visual_bounding_rect();
        let shown =
            place.intersect(Rect::from_x_y_ranges(place.x_range(), clipped.clip_rect.y_range()));
        shown.is_positive().then(|| (text.galley.text().to_owned(), shown))
    });
    (texts.collect(), panel.split(panel.screen(size)).1)
}

#[test]
fn no_text_leaves_the_screen_or_prints_over_another() {
    for size in SCREENS {
        let (texts, _) = texts(size);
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
        let (texts, free) = texts(size);
        let captions = texts.iter().filter(|(text, _)| text.starts_with("offset"));
        assert_eq!(captions.filter(|(_, place)| free.contains_rect(*place)).count(), 3, "{size}");
    }
}

#[test]
fn the_panel_says_how_much_moves_and_that_it_is_paused() {
    let (texts, _) = texts(uvec2(390, 844));
    for expected in ["Moving", "10%", "Paused"] {
        assert!(texts.iter().any(|(text, _)| text == expected), "{expected}");
    }
}

#[test]
fn a_slow_frame_does_not_carry_a_drag_past_its_release() {
    let moved = |x| Event::PointerMoved(pos2(x, 0.0));
    let button = |x, pressed| Event::PointerButton {
        pos: pos2(x, 0.0),
        button: PointerButton::Primary,
        pressed,
        modifiers: Default::default(),
    };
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
