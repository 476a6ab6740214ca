//! What the keys do, and the list of them that `--help` and the panel show.

use winit::keyboard::{Key, NamedKey};

use crate::options::{Mode, Settings};

pub const LIST: [(&str, &str); 6] = [
    ("Up, Down", "more or fewer objects"),
    ("Right, Left", "more or fewer of them move"),
    ("M", "next mode"),
    ("Space", "pause"),
    ("H", "hide or show the panel"),
    ("Q, Esc", "quit"),
];

const OBJECT_COUNTS: [usize; 8] = [0, 100, 1_000, 3_000, 10_000, 30_000, 60_000, 100_000];
const DIRTY_SHARES: [f64; 7] = [0.0, 0.001, 0.01, 0.03, 0.1, 0.3, 1.0];

pub enum Action {
    Change(Settings),
    TogglePause,
    TogglePanel,
    Quit,
}

pub fn help() -> String {
    LIST.iter().fold("Keys:".into(), |text, (key, effect)| format!("{text}\n  {key:<13}{effect}"))
}

pub fn action(key: &Key, mut settings: Settings) -> Option<Action> {
    match key {
        Key::Named(NamedKey::ArrowUp) => step_up(&mut settings.objects, &OBJECT_COUNTS),
        Key::Named(NamedKey::ArrowDown) => step_down(&mut settings.objects, &OBJECT_COUNTS),
        Key::Named(NamedKey::ArrowRight) => step_up(&mut settings.dirty, &DIRTY_SHARES),
        Key::Named(NamedKey::ArrowLeft) => step_down(&mut settings.dirty, &DIRTY_SHARES),
        Key::Named(NamedKey::Space) => return Some(Action::TogglePause),
        Key::Named(NamedKey::Escape) => return Some(Action::Quit),
        Key::Character(letter) => match letter.to_lowercase().as_str() {
            "m" => settings.mode = next(settings.mode),
            "h" => return Some(Action::TogglePanel),
            "q" => return Some(Action::Quit),
            _ => return None,
        },
        _ => return None,
    }
    Some(Action::Change(settings))
}

fn next(mode: Mode) -> Mode {
    match mode {
        Mode::Dynamic => Mode::Batched,
        Mode::Batched => Mode::PerObject,
        Mode::PerObject => Mode::Dynamic,
    }
}

fn step_up<T: Copy + PartialOrd>(value: &mut T, steps: &[T]) {
    *value = steps.iter().copied().find(|step| step > value).unwrap_or(*value);
}

fn step_down<T: Copy + PartialOrd>(value: &mut T, steps: &[T]) {
    *value = steps.iter().copied().rfind(|step| step < value).unwrap_or(*value);
}
