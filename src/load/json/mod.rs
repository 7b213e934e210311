//! JSON with spans, kept as one flat list of nodes so that a big world costs little memory.

mod causes;
mod lexer;
mod parse;
mod text;
mod update;

use std::sync::Arc;

use crate::source::{Diagnostic, Digest, FileId, SourceFile, Span};

pub use parse::{MAX_JSON_DEPTH, MAX_JSON_VALUES};
pub use text::{Text, escape};

#[derive(Debug)]
pub struct Document {
    pub file: FileId,
    pub source: Arc<SourceFile>,
    /// After an error, the nodes are those that came before it.
    pub diagnostics: Vec<Diagnostic>,
    /// Each container is followed by all that is in it, and each key by its value.
    nodes: Vec<Node>,
    /// The strings that differ from their spelling.
    decoded: Vec<(Box<str>, Box<[text::Shift]>)>,
    links: Vec<Link>,
}

#[derive(Clone, Copy, Debug)]
struct Node {
    kind: Kind,
    /// For a container, how many nodes are in it. For a decoded string or a link, its position.
    data: u32,
    start: u32,
    end: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Kind {
    Null,
    Bool(bool),
    Number,
    String,
    Decoded,
    List,
    Object,
    /// A key that is given again later in its object.
    Overridden,
    Link,
}

/// A value that keeps its document alive, so that documents can be made of others.
#[derive(Clone, Debug)]
pub struct Link(Arc<Document>, u32);

impl Link {
    pub fn root(document: &Arc<Document>) -> Option<Self> {
        (!document.nodes.is_empty()).then(|| Self(document.clone(), 0))
    }

    /// A string that this value's file implies, without writing it.
    pub fn implied(&self, name: &str) -> Self {
        let nodes = vec![Node { kind: Kind::Decoded, data: 0, start: 0, end: 0 }];
        let decoded = vec![(name.into(), Box::default())];
        Self(Arc::new(Document { nodes, decoded, ..self.sibling() }), 0)
    }

    /// An object of keys and values from anywhere, placed at the start of this value's file.
    pub fn object(&self, entries: Vec<[Self; 2]>) -> Self {
        let links = entries.into_flattened();
        let node = |kind, data| Node { kind, data, start: 0, end: 0 };
        let mut nodes = vec![node(Kind::Object, links.len() as u32)];
        nodes.extend((0..links.len() as u32).map(|position| node(Kind::Link, position)));
        Self(Arc::new(Document { nodes, links, ..self.sibling() }), 0)
    }

    /// The keys and values of an object that was read from a file.
    pub fn entries(&self) -> impl Iterator<Item = [Self; 2]> {
        self.json().pairs().map(|pair| pair.map(|json| Self(self.0.clone(), json.index)))
    }

    pub fn json(&self) -> Json<'_> {
        Json { document: &self.0, index: self.1 }
    }

    fn sibling(&self) -> Document {
        Document::empty(self.0.file, self.0.source.clone())
    }
}

impl Document {
    fn empty(file: FileId, source: Arc<SourceFile>) -> Self {
        let (diagnostics, nodes, decoded, links) = Default::default();
        Self { file, source, diagnostics, nodes, decoded, links }
    }

    pub fn root(&self) -> Option<Json<'_>> {
        (!self.nodes.is_empty()).then_some(Json { document: self, index: 0 })
    }

    /// Keys count too.
    pub fn value_count(&self) -> usize {
        self.nodes.len()
    }

    pub fn is_broken(&self) -> bool {
        self.diagnostics.iter().any(Diagnostic::is_error)
    }
}

/// One value in a document.
#[derive(Clone, Copy)]
pub struct Json<'a> {
    document: &'a Document,
    index: u32,
}

impl<'a> Json<'a> {
    fn node(self) -> Node {
        self.document.nodes[self.index as usize]
    }

    pub fn span(self) -> Span {
        let Node { start, end, .. } = self.node();
        Span { file: self.document.file, start, end }
    }

    /// The first character, where a message about the whole of a long value points.
    pub fn opening(self) -> Span {
        let span = self.span();
        if self.is_list() || self.is_object() {
            return Span { end: span.end.min(span.start + 1), ..span };
        }
        span
    }

    pub fn is_null(self) -> bool {
        self.node().kind == Kind::Null
    }

    pub fn is_list(self) -> bool {
        self.node().kind == Kind::List
    }

    pub fn is_object(self) -> bool {
        self.node().kind == Kind::Object
    }

    pub fn as_bool(self) -> Option<bool> {
        match self.node().kind {
            Kind::Bool(flag) => Some(flag),
            _ => None,
        }
    }

    /// A number as it is written.
    pub fn as_number(self) -> Option<Text<'a>> {
        (self.node().kind == Kind::Number).then(|| self.as_written())
    }

    pub fn as_written(self) -> Text<'a> {
        self.written(self.span())
    }

    #[inline]
    pub fn as_string(self) -> Option<Text<'a>> {
        let (node, span) = (self.node(), self.span());
        let inside = Span { start: span.end.min(span.start + 1), end: span.end.max(1) - 1, ..span };
        match node.kind {
            Kind::String => Some(self.written(inside)),
            Kind::Decoded => {
                let (text, shifts) = &self.document.decoded[node.data as usize];
                Some(Text::new(text, inside, shifts))
            }
            _ => None,
        }
    }

    fn written(self, span: Span) -> Text<'a> {
        Text::new(&self.document.source.text()[span.start as usize..span.end as usize], span, &[])
    }

    pub fn describe(self) -> &'static str {
        match self.node().kind {
            Kind::Null => "null",
            Kind::Bool(true) => "true",
            Kind::Bool(false) => "false",
            Kind::Number => "a number",
            Kind::List => "a list",
            Kind::Object => "an object",
            _ => "text",
        }
    }

    fn size(self) -> u32 {
        1 + if self.is_list() || self.is_object() { self.node().data } else { 0 }
    }

    fn children(self, of: Kind) -> impl Iterator<Item = Self> {
        let end = self.index + if self.node().kind == of { self.size() } else { 0 };
        let mut next = Self { index: self.index + 1, ..self };
        std::iter::from_fn(move || {
            let child = Some(next).filter(|child| child.index < end)?;
            next.index += child.size();
            let Node { kind, data, .. } = child.node();
            Some(if kind == Kind::Link { self.document.links[data as usize].json() } else { child })
        })
    }

    /// The items of a list. Anything else has none.
    pub fn items(self) -> impl Iterator<Item = Self> {
        self.children(Kind::List)
    }

    fn pairs(self) -> impl Iterator<Item = [Self; 2]> {
        let mut children = self.children(Kind::Object);
        std::iter::from_fn(move || Some([children.next()?, children.next()?]))
    }

    /// The keys and values of an object. Anything else has none.
    pub fn entries(self) -> impl Iterator<Item = (Text<'a>, Self)> {
        self.pairs().filter_map(|[key, value]| Some((key.as_string()?, value)))
    }

    /// The entries whose value is not `null`, which stands for leaving a key out.
    pub fn fields(self) -> impl Iterator<Item = (Text<'a>, Self)> {
        self.entries().filter(|(_, value)| !value.is_null())
    }

    pub fn get(self, key: &str) -> Option<Self> {
        self.pairs().find(|[name, value]| name.is_text(key) && !value.is_null()).map(|pair| pair[1])
    }

    /// The values of some keys, found in one pass, and whether the object has any other.
    pub fn pick<const N: usize>(self, keys: [&str; N]) -> ([Option<Self>; N], bool) {
        let (mut values, mut has_other) = ([None; N], false);
        for [name, value] in self
            .pairs()
            .filter(|[name, value]| !value.is_null() && name.node().kind != Kind::Overridden)
        {
            match keys.iter().position(|key| name.is_text(key)) {
                Some(at) => values[at] = Some(value),
                None => has_other = true,
            }
        }
        (values, has_other)
    }

    /// Most keys are told apart by their length, without reading the text.
    #[inline]
    fn is_text(self, text: &str) -> bool {
        let Node { kind, start, end, .. } = self.node();
        if kind != Kind::String {
            return self.as_string().as_deref() == Some(text);
        }
        let inside = start as usize + 1..end as usize - 1;
        inside.len() == text.len()
            && self.document.source.text().as_bytes()[inside] == *text.as_bytes()
    }

    /// A digest that ignores layout and comments.
    pub fn digest(self) -> u64 {
        let nodes = (self.index..self.index + self.size()).map(|index| Self { index, ..self });
        let add = |digest: Digest, json: Self| {
            let text = json.as_string().or_else(|| json.as_number());
            digest.with(text.map_or(json.describe(), Text::as_str)).with("\n")
        };
        nodes.fold(Digest::default(), add).0
    }

    /// Whether two values differ only in layout and comments.
    pub fn is_same(self, other: Self) -> bool {
        let text = |json: Self| json.as_string().or(json.as_number()).map(Text::as_str);
        let inside = |json: Self| json.items().chain(json.pairs().flatten());
        (self.describe(), text(self)) == (other.describe(), text(other))
            && inside(self).count() == inside(other).count()
            && inside(self).zip(inside(other)).all(|(one, other)| one.is_same(other))
    }

    pub fn to_serde(self) -> serde_json::Value {
        if let Some(text) = self.as_string() {
            return text.as_str().into();
        }
        match self.node().kind {
            Kind::List => self.items().map(Self::to_serde).collect(),
            Kind::Object => {
                self.entries().map(|(key, value)| (key.as_str(), value.to_serde())).collect()
            }
            Kind::Bool(flag) => flag.into(),
            _ => self.as_number().and_then(|number| number.parse().ok()).unwrap_or_default(),
        }
    }
}
