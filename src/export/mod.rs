//! Writes a story as one web page, which holds the runtime, the story's files and its assets.

use std::collections::BTreeMap;

use base64::Engine as _;
use base64::engine::general_purpose::STANDARD as BASE64;
use serde_json::{Value as Json, json};

use crate::engine::Limits;
use crate::source::{FileKind, SourceFile};

const TEMPLATE: &str = include_str!("../../web/page/index.html");
const STYLE: &str = include_str!("../../web/page/style.css");
/// `web/build` makes this.
const RUNTIME: &[u8] = include_bytes!("../../web/runtime.wasm.gz");

/// The page's modules, each after those that it imports.
const MODULES: [&str; 10] = [
    include_str!("../../web/page/dom.js"),
    include_str!("../../web/page/engine.js"),
    include_str!("../../web/page/storage.js"),
    include_str!("../../web/page/media.js"),
    include_str!("../../web/page/log.js"),
    include_str!("../../web/page/controls.js"),
    include_str!("../../web/page/clock.js"),
    include_str!("../../web/page/game.js"),
    include_str!("../../web/page/menu.js"),
    include_str!("../../web/page/main.js"),
];

pub struct Page<'a> {
    pub title: &'a str,
    /// The tag of the language that the story is written in.
    pub language: &'a str,
    pub files: Vec<&'a SourceFile>,
    /// By path within `assets/`. Only pictures, sounds and fonts go into the page.
    pub assets: &'a [(String, Vec<u8>)],
    pub css: &'a str,
    /// With none, each new game has its own.
    pub seed: Option<u64>,
    pub limits: Limits,
}

impl Page<'_> {
    pub fn html(&self) -> String {
        // The values are never searched, so no text in them can pass for a placeholder.
        let mut parts = TEMPLATE.split("{{");
        let mut html = parts.next().unwrap_or_default().to_owned();
        for (name, rest) in parts.filter_map(|part| part.split_once("}}")) {
            html += &match name {
                "title" => escape(self.title),
                "language" => escape(self.language),
                "style" => STYLE.into(),
                // Only a `<` can end a script element, and in JSON it is always within a string.
                "data" => self.data().to_string().replace('<', "\\u003c"),
                "runtime" => BASE64.encode(RUNTIME),
                _ => script(),
            };
            html += rest;
        }
        html
    }

    /// `StoryData` in `web/page/types.d.ts`.
    fn data(&self) -> Json {
        let files: BTreeMap<_, _> =
            self.files.iter().map(|file| (path_of(file), file.text())).collect();
        let Limits { steps, depth, output, memory } = self.limits;
        // In WebAssembly a size has 32 bits, and JavaScript's integers have 53.
        let size = |bytes: usize| bytes.min(1 << 30);
        let options = json!({
            "files": files,
            "max_steps": steps.min(1 << 53),
            "max_depth": size(depth),
            "max_output": size(output),
            "max_memory": size(memory),
        });
        let asset = |(path, bytes): &(String, Vec<u8>)| {
            Some((path.clone(), json!({"type": media_type(path)?, "base64": BASE64.encode(bytes)})))
        };
        json!({
            "title": self.title,
            "language": self.language,
            "seed": self.seed.map(|seed| seed.to_string()),
            "options": options,
            "css": self.css,
            "assets": self.assets.iter().filter_map(asset).collect::<Json>(),
        })
    }
}

/// A world that is one file may have any name, but the runtime knows files by their extensions.
fn path_of(file: &SourceFile) -> String {
    let extension = if FileKind::of(file.path()).is_some() { "" } else { ".json" };
    format!("{}{extension}", file.path())
}

/// `None` for a file that a page has no use for.
fn media_type(path: &str) -> Option<&'static str> {
    let is_usable = |kind: &&str| {
        kind.starts_with("image/") || kind.starts_with("audio/") || kind.contains("font")
    };
    mime_guess::from_path(path).first_raw().filter(is_usable)
}

/// The modules as one, which needs no imports.
fn script() -> String {
    let lines = MODULES.iter().flat_map(|module| module.lines());
    lines.filter(|line| !line.starts_with("import ")).flat_map(|line| [line, "\n"]).collect()
}

fn escape(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('"', "&quot;")
}

#[cfg(test)]
mod tests {
    use super::*;

    const HOSTILE: &str = "</script><!--<script>\"{{data}}&";

    fn page(text: &str, assets: &[(String, Vec<u8>)]) -> String {
        let file = SourceFile::new("world.txt", text);
        let (title, language, css, limits) = (text, text, text, Limits::default());
        Page { title, language, files: vec![&file], assets, css, seed: Some(u64::MAX), limits }
            .html()
    }

    fn data(html: &str) -> Json {
        let (_, rest) = html.split_once(r#"type="application/json">"#).unwrap();
        serde_json::from_str(rest.split_once("</script>").unwrap().0).unwrap()
    }

    #[test]
    fn no_text_of_a_story_is_markup() {
        let html = page(HOSTILE, &[]);
        assert_eq!(html.matches('<').count(), page("plain", &[]).matches('<').count());
        let data = data(&html);
        assert_eq!(
            [&data["title"], &data["css"], &data["options"]["files"]["world.txt.json"]],
            [HOSTILE; 3]
        );
        assert_eq!(data["seed"], u64::MAX.to_string());
    }

    #[test]
    fn only_assets_that_a_page_can_use_are_in_it() {
        let assets =
            ["a.PNG", "b/c.ogg", "d.woff2", "notes.txt"].map(|path| (path.into(), vec![1]));
        let data = data(&page("", &assets));
        let paths: Vec<_> = data["assets"].as_object().unwrap().keys().collect();
        assert_eq!(paths, ["a.PNG", "b/c.ogg", "d.woff2"]);
    }

    #[test]
    fn a_page_is_under_two_and_a_half_megabytes() {
        assert!(page("", &[]).len() < 2_500_000);
    }
}
