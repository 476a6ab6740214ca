//! The query that the page's links carry. `index.html` follows it in an attribute of its `nav`.

use web_sys::UrlSearchParams;

use super::element;
use crate::options::Settings;

const ATTRIBUTE: &str = "data-query";

pub fn carry(keys: &[(String, String)]) {
    edit(|query| keys.iter().for_each(|(key, value)| query.set(key, value)));
}

pub fn carries(key: &str) -> bool {
    query().has(key)
}

pub fn leave_out(key: &str) {
    edit(|query| query.delete(key));
}

/// Has the links lead to what the keys and the panel have chosen.
pub fn show_settings(Settings { mode, objects, dirty, zoom }: Settings, panel_is_open: bool) {
    edit(|query| {
        query.set("mode", &mode.to_string());
        query.set("objects", &objects.to_string());
        query.set("dirty", &dirty.to_string());
        query.set("zoom", &zoom.to_string());
        if panel_is_open { query.delete("no-panel") } else { query.set("no-panel", "") }
    });
}

fn query() -> UrlSearchParams {
    let text = element("links").and_then(|links| links.get_attribute(ATTRIBUTE));
    UrlSearchParams::new_with_str(&text.unwrap_or_default()).expect("any text is a query")
}

fn edit(change: impl FnOnce(&UrlSearchParams)) {
    let query = query();
    change(&query);
    if let Some(links) = element("links") {
        let text = String::from(query.to_string());
        links.set_attribute(ATTRIBUTE, &text).expect("the attribute's name is valid");
    }
}
