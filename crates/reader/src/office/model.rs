//! The content of an Office file, whatever its format.

use std::rc::Rc;

use crate::symbols::SymbolFont;

#[derive(Clone)]
pub enum Block {
    Paragraph(Paragraph),
    /// A cell that spans stands in its first place. Empty cells or its repeats fill the others.
    Table(Vec<Row>),
    Quote(Vec<Block>),
    /// A web page that the file holds.
    Html(String),
    /// The table of a sheet, in the form of [`reader_protocol::Part::Rows`].
    Rows(String),
}

pub type Row = Vec<Vec<Block>>;

#[derive(Clone, Default)]
pub struct Paragraph {
    pub role: Role,
    pub marker: Option<ListMarker>,
    pub inlines: Vec<Inline>,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Role {
    #[default]
    Body,
    /// Levels count from 1.
    Heading(usize),
    Code,
    Quote,
}

/// The bullet or the automatic number of a paragraph.
#[derive(Clone)]
pub struct ListMarker {
    /// Levels count from 0.
    pub level: usize,
    /// The number as it is shown, such as "(b)" or "第二条". It is empty for a plain bullet.
    pub label: String,
}

#[derive(Clone)]
pub enum Inline {
    Text(Run),
    LineBreak,
    Picture {
        alt: String,
        url: String,
    },
    Note(NoteKind, Vec<Block>),
    Formula {
        tex: String,
        is_display: bool,
    },
    /// A `<math>` element, whose text is escaped.
    MathMl(String),
    Anchor(String),
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum NoteKind {
    Footnote,
    Endnote,
    Comment,
}

#[derive(Clone, Default)]
pub struct Run {
    pub text: String,
    pub style: Style,
    pub link: Option<Rc<str>>,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub struct Style {
    marks: u8,
    pub script: Script,
    pub font: Option<SymbolFont>,
}

#[derive(Clone, Copy)]
pub enum Mark {
    Bold,
    Italic,
    Struck,
    Code,
    Capitals,
    Hidden,
    /// A tracked change deletes the text.
    Deleted,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Script {
    #[default]
    Baseline,
    Super,
    Sub,
    /// This variant and the next are text that is moved by some points. Authors make a power so, and
    /// also align a whole line with a picture.
    Raised,
    Lowered,
}

impl Style {
    pub fn has(self, mark: Mark) -> bool {
        self.marks & 1 << mark as u8 != 0
    }

    pub fn set(&mut self, mark: Mark, is_on: bool) {
        self.marks = self.marks & !(1 << mark as u8) | u8::from(is_on) << mark as u8;
    }

    pub fn with(mut self, mark: Mark) -> Self {
        self.set(mark, true);
        self
    }

    pub fn is_shown(self) -> bool {
        !self.has(Mark::Hidden) && !self.has(Mark::Deleted)
    }

    /// Moves the text up by this many half points. A smaller step only adjusts its place.
    pub fn shift(&mut self, half_points: i32) {
        if !matches!(self.script, Script::Super | Script::Sub) {
            self.script = match half_points {
                4.. => Script::Raised,
                ..=-4 => Script::Lowered,
                _ => Script::Baseline,
            };
        }
    }
}

impl Role {
    /// Returns the role that a paragraph style has by its name, which files store in English.
    pub fn of_style_name(name: &str) -> Option<Self> {
        let name = name.to_lowercase().replace("_20_", " ");
        let name = name.split(',').next().unwrap_or_default();
        if let Some(level) = name.strip_prefix("heading") {
            return level.trim().parse().ok().map(Self::Heading);
        }
        match name {
            "title" => Some(Self::Heading(1)),
            "quote" | "intense quote" | "block text" | "quotations" => Some(Self::Quote),
            _ => is_code_style(name).then_some(Self::Code),
        }
    }

    /// Returns the role for one of Word's outline levels, which count from 0. Level 9 is body text.
    pub fn of_outline_level(level: usize) -> Self {
        match level {
            0..9 => Self::Heading(level + 1),
            _ => Self::Body,
        }
    }
}

pub fn is_code_style(name: &str) -> bool {
    let mut name = name.to_lowercase().replace("_20_", "");
    name.retain(|c| c != ' ');
    let name = name.trim_start_matches("html").trim_end_matches("char");
    let names = [
        "code",
        "codeblock",
        "inlinecode",
        "sourcecode",
        "sourcetext",
        "preformatted",
        "preformattedtext",
        "verbatim",
        "代码",
    ];
    names.contains(&name)
}

impl Inline {
    pub fn plain(text: impl Into<String>) -> Self {
        Self::Text(Run {
            text: text.into(),
            ..Run::default()
        })
    }

    pub fn picture(alt: &str) -> Self {
        Self::Picture {
            alt: alt.to_owned(),
            url: String::new(),
        }
    }

    /// Whether a person sees anything of it.
    pub fn is_shown(&self) -> bool {
        match self {
            Self::Text(run) => run.style.is_shown() && !run.text.trim().is_empty(),
            Self::LineBreak | Self::Anchor(_) => false,
            _ => true,
        }
    }
}

impl Block {
    pub fn of_inlines(role: Role, inlines: Vec<Inline>) -> Self {
        Self::Paragraph(Paragraph {
            role,
            marker: None,
            inlines,
        })
    }

    /// Returns a paragraph of plain text, which may have several lines.
    pub fn plain(text: &str) -> Self {
        Self::of_inlines(Role::Body, vec![Inline::plain(text)])
    }

    pub fn heading(level: usize, text: &str) -> Self {
        Self::of_inlines(Role::Heading(level), vec![Inline::plain(text)])
    }

    pub fn is_shown(&self) -> bool {
        match self {
            Self::Paragraph(paragraph) => paragraph.inlines.iter().any(Inline::is_shown),
            Self::Table(rows) => rows.iter().flatten().flatten().any(Self::is_shown),
            Self::Quote(blocks) => blocks.iter().any(Self::is_shown),
            Self::Html(_) | Self::Rows(_) => true,
        }
    }
}

/// Puts a label, such as a comment's author, before the text of some blocks.
pub fn labelled(label: &str, mut blocks: Vec<Block>) -> Vec<Block> {
    let prefix = format!("{}:", label.trim());
    match blocks.iter_mut().find(|block| block.is_shown()) {
        _ if label.trim().is_empty() => {}
        // Excel starts a comment with its author's name.
        Some(Block::Paragraph(first)) if text_of(&first.inlines).starts_with(&prefix) => {}
        Some(Block::Paragraph(first)) => first.inlines.insert(0, Inline::plain(prefix + " ")),
        Some(_) => blocks.insert(0, Block::plain(&prefix)),
        None => {}
    }
    blocks
}

/// Returns the text that is shown, without its formatting.
pub fn text_of(inlines: &[Inline]) -> String {
    let texts = inlines.iter().map(|inline| match inline {
        Inline::Text(run) if run.style.is_shown() => &run.text,
        Inline::Formula { tex, .. } => tex,
        Inline::LineBreak => "\n",
        _ => "",
    });
    texts.collect()
}

/// Returns all text of some blocks that are hidden or deleted as a whole, with that of their notes.
pub fn withheld_text(blocks: Vec<Block>) -> String {
    let texts = into_inlines(blocks).into_iter().map(|inline| match inline {
        Inline::Text(run) => run.text,
        Inline::Note(_, blocks) => format!(" [{}] ", withheld_text(blocks)),
        other => text_of(&[other]),
    });
    texts.collect()
}

/// Returns the content of all paragraphs in some blocks, with a line break between two of them.
pub fn into_inlines(blocks: Vec<Block>) -> Vec<Inline> {
    let mut all = Vec::new();
    for block in blocks {
        let inlines = match block {
            Block::Paragraph(paragraph) => {
                let label = paragraph.marker.map(|marker| marker.label + " ");
                let label = label.map(Inline::plain);
                label.into_iter().chain(paragraph.inlines).collect()
            }
            Block::Table(rows) => into_inlines(rows.into_iter().flatten().flatten().collect()),
            Block::Quote(blocks) => into_inlines(blocks),
            Block::Html(text) | Block::Rows(text) => vec![Inline::plain(text)],
        };
        if !all.is_empty() && !inlines.is_empty() {
            all.push(Inline::LineBreak);
        }
        all.extend(inlines);
    }
    all
}
