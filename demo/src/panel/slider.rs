//! A slider that lets a finger scroll past it. egui's own follows any touch from its first moment.

use egui::style::ScrollAnimation;
use egui::{Id, InputState, Pos2, Slider, Ui, vec2};

/// How many points a finger moves before its direction counts. egui ends a click at the same.
const SLOP: f32 = 6.0;

/// What the last press has turned out to be.
#[derive(Clone, Copy, Default, PartialEq)]
enum Gesture {
    /// A finger that is still about where it landed.
    Resting(Pos2),
    #[default]
    Sliding,
    Scrolling,
}

impl Gesture {
    fn follow(self, input: &InputState) -> Self {
        let Some(at) = input.pointer.interact_pos() else { return self };
        match self {
            _ if input.pointer.any_pressed() && input.any_touches() => Self::Resting(at),
            _ if input.pointer.any_pressed() => Self::Sliding,
            Self::Resting(start) if start.distance(at) > SLOP => {
                let moved = (at - start).abs();
                if moved.x > moved.y { Self::Sliding } else { Self::Scrolling }
            }
            // A tap.
            Self::Resting(_) if input.pointer.any_released() => Self::Sliding,
            undecided_or_settled => undecided_or_settled,
        }
    }
}

/// Shows a slider at `step` of `steps`, and returns the step that the user moves it to.
pub fn show(ui: &mut Ui, step: usize, steps: usize) -> Option<usize> {
    let id = Id::unique("slider gesture");
    let before: Gesture = ui.data(|data| data.get_temp(id)).unwrap_or_default();
    let gesture = ui.input(|input| before.follow(input));
    ui.data_mut(|data| data.insert_temp(id, gesture));

    let mut chosen = step;
    let slider = Slider::from_get_set(0.0..=(steps - 1) as f64, |wanted| {
        if let (Some(wanted), Gesture::Sliding) = (wanted, gesture) {
            chosen = wanted as usize;
        }
        chosen as f64
    });
    let response = ui.add(slider.integer().show_value(false).trailing_fill(true));
    if gesture == Gesture::Scrolling && (response.dragged() || response.drag_stopped()) {
        let moved = ui.input(|input| input.pointer.delta().y);
        ui.scroll_with_delta_animation(vec2(0.0, moved), ScrollAnimation::none());
    }
    (chosen != step).then_some(chosen)
}
