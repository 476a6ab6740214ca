//! What the keys do, and the list of them that `--help` and the panel show.

use winit::keyboard::{Key, ModifiersState, NamedKey};

use crate::options::{DIRTY_SHARES, Mode, Settings, ZOOMS};

/// In a browser, Esc is the browser's.
const ESCAPE_QUITS: bool = cfg!(not(target_arch = "wasm32"));

pub const LIST: [(&str, &str); 7] = [
    ("Up, Down", "more or fewer objects"),
    ("Right, Left", "more or fewer move"),
    ("+, -", "zoom in or out"),
    ("M", "next mode"),
    ("Space", "pause"),
    ("H", "hide or show the panel"),
    (if ESCAPE_QUITS { "Q, Esc" } else { "Q" }, "quit"),
];

/// What a key or the panel can ask for.
pub enum Action {
    Change(Settings),
    TogglePause,
    TogglePanel,
    Quit,
}

pub fn help() -> String {
    LIST.iter().fold("Keys:".into(), |text, (key, effect)| format!("{text}\n  {key:<13}{effect}"))
}

pub fn action(key: &Key, modifiers: ModifiersState, mut settings: Settings) -> Option<Action> {
    // Such keys belong to the browser or the desktop.
    if !(modifiers - ModifiersState::SHIFT).is_empty() {
        return None;
    }
    match key {
        Key::Named(NamedKey::ArrowUp) => {
            step_up(&mut settings.objects, settings.mode.object_counts())
        }
        Key::Named(NamedKey::ArrowDown) => {
            step_down(&mut settings.objects, settings.mode.object_counts())
        }
        Key::Named(NamedKey::ArrowRight) => step_up(&mut settings.dirty, &DIRTY_SHARES),
        Key::Named(NamedKey::ArrowLeft) => step_down(&mut settings.dirty, &DIRTY_SHARES),
        Key::Named(NamedKey::Space) => return Some(Action::TogglePause),
        Key::Named(NamedKey::Escape) if ESCAPE_QUITS => return Some(Action::Quit),
        Key::Character(letter) => match letter.to_lowercase().as_str() {
            "+" | "=" => step_up(&mut settings.zoom, &ZOOMS),
            "-" => step_down(&mut settings.zoom, &ZOOMS),
            "m" => settings.mode = Mode::ALL[(settings.mode as usize + 1) % Mode::ALL.len()],
            "h" => return Some(Action::TogglePanel),
            "q" => return Some(Action::Quit),
            _ => return None,
        },
        _ => return None,
    }
    Some(Action::Change(settings))
}

fn step_up<T: Copy + PartialOrd>(value: &mut T, steps: &[T]) {
    *value = steps.iter().copied().find(|step| step > value).unwrap_or(*value);
}

fn step_down<T: Copy + PartialOrd>(value: &mut T, steps: &[T]) {
    *value = steps.iter().copied().rfind(|step| step < value).unwrap_or(*value);
}
