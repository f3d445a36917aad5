//! The reply to `DOMSnapshot.captureSnapshot`. It has a column for each fact of a node, and each
//! string is an index into one table.

use serde::Deserialize;

macro_rules! properties {
    ($($variant:ident $name:literal),*) => {
        /// A computed property that the snapshot has for each node that is laid out.
        #[derive(Clone, Copy)]
        pub enum Property { $($variant),* }

        pub const PROPERTIES: &[&str] = &[$($name),*];
    };
}

properties! {
    Display "display", Visibility "visibility", ContentVisibility "content-visibility", Opacity "opacity",
    Color "color", BackgroundColor "background-color", BackgroundImage "background-image",
    TextShadow "text-shadow", FontSize "font-size", FontFamily "font-family",
    Decoration "text-decoration-line", WhiteSpace "white-space", Position "position", Left "left", Top "top",
    TextIndent "text-indent", Clip "clip", ClipPath "clip-path", Overflow "overflow-y",
    MarginLeft "margin-left", MarginRight "margin-right", PaddingLeft "padding-left", PaddingRight "padding-right",
    Transition "transition-duration", Animation "animation-name", Cursor "cursor"
}

pub const ELEMENT: u8 = 1;
pub const TEXT: u8 = 3;
pub const COMMENT: u8 = 8;
pub const DOCTYPE: u8 = 10;

/// An index into the table of strings, or a parent's index. It is -1 for none.
type Index = i64;

#[derive(Deserialize)]
pub struct Snapshot {
    pub(super) documents: Vec<Columns>,
    pub(super) strings: Vec<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Columns {
    pub frame_id: Index,
    nodes: NodeColumns,
    layout: LayoutColumns,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct NodeColumns {
    parent_index: Vec<Index>,
    node_type: Vec<u8>,
    node_name: Vec<Index>,
    node_value: Vec<Index>,
    backend_node_id: Vec<u64>,
    attributes: Vec<Vec<Index>>,
    shadow_root_type: SparseColumn,
    pseudo_type: SparseColumn,
    input_value: SparseColumn,
    text_value: SparseColumn,
    option_selected: SparseColumn,
    is_clickable: SparseColumn,
}

/// A fact that few nodes have. The indexes of those nodes are in rising order.
#[derive(Default, Deserialize)]
#[serde(default)]
struct SparseColumn {
    index: Vec<usize>,
    value: Vec<Index>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct LayoutColumns {
    node_index: Vec<usize>,
    styles: Vec<Vec<Index>>,
    bounds: Vec<Bounds>,
    text: Vec<Index>,
}

/// A box in the coordinates of the page.
#[derive(Clone, Copy, Default, Deserialize)]
pub struct Bounds {
    pub x: f64,
    pub y: f64,
    pub width: f64,
    pub height: f64,
}

impl Bounds {
    pub fn bottom(self) -> f64 {
        self.y + self.height
    }

    pub fn overlaps(self, other: Self) -> bool {
        self.x < other.x + other.width
            && other.x < self.x + self.width
            && self.y < other.bottom()
            && other.y < self.bottom()
    }
}

/// One document of a snapshot. Its nodes are in document order, so a parent comes before its
/// children.
pub struct Frame<'a> {
    columns: &'a Columns,
    strings: &'a [String],
    /// The first row of the layout columns for each node that is laid out.
    rows: Vec<Option<usize>>,
}

impl<'a> Frame<'a> {
    pub(super) fn new(columns: &'a Columns, strings: &'a [String]) -> Self {
        let mut rows = vec![None; columns.nodes.node_type.len()];
        for (row, &node) in columns.layout.node_index.iter().enumerate().rev() {
            if let Some(own) = rows.get_mut(node) {
                *own = Some(row);
            }
        }
        Self {
            columns,
            strings,
            rows,
        }
    }

    fn string(&self, index: Option<&Index>) -> &'a str {
        let index = index.and_then(|index| usize::try_from(*index).ok());
        index
            .and_then(|index| self.strings.get(index))
            .map_or("", String::as_str)
    }

    fn sparse(&self, column: &SparseColumn, node: usize) -> Option<&'a str> {
        let place = column.index.binary_search(&node).ok()?;
        Some(self.string(column.value.get(place)))
    }

    pub fn len(&self) -> usize {
        self.rows.len()
    }

    pub fn parent(&self, node: usize) -> Option<usize> {
        let parent = usize::try_from(*self.columns.nodes.parent_index.get(node)?).ok();
        parent.filter(|parent| *parent < node)
    }

    pub fn kind(&self, node: usize) -> u8 {
        self.columns.nodes.node_type[node]
    }

    /// The name is in capitals for an HTML element.
    pub fn name(&self, node: usize) -> &'a str {
        self.string(self.columns.nodes.node_name.get(node))
    }

    pub fn value(&self, node: usize) -> &'a str {
        self.string(self.columns.nodes.node_value.get(node))
    }

    pub fn backend_id(&self, node: usize) -> Option<u64> {
        self.columns.nodes.backend_node_id.get(node).copied()
    }

    pub fn attributes(&self, node: usize) -> impl Iterator<Item = (&'a str, &'a str)> {
        let pairs = self
            .columns
            .nodes
            .attributes
            .get(node)
            .into_iter()
            .flat_map(|own| own.chunks(2));
        pairs.map(|pair| (self.string(pair.first()), self.string(pair.get(1))))
    }

    pub fn is_in_shadow_tree(&self, node: usize) -> bool {
        self.sparse(&self.columns.nodes.shadow_root_type, node)
            .is_some()
    }

    /// The kind of a pseudo-element, such as `before`.
    pub fn pseudo(&self, node: usize) -> Option<&'a str> {
        self.sparse(&self.columns.nodes.pseudo_type, node)
    }

    /// What an `<input>` or a `<textarea>` holds now.
    pub fn field_value(&self, node: usize) -> Option<&'a str> {
        let nodes = &self.columns.nodes;
        self.sparse(&nodes.input_value, node)
            .or_else(|| self.sparse(&nodes.text_value, node))
    }

    pub fn is_selected(&self, node: usize) -> bool {
        self.sparse(&self.columns.nodes.option_selected, node)
            .is_some()
    }

    /// Whether the element answers a click, by itself or with a listener.
    pub fn is_clickable(&self, node: usize) -> bool {
        self.sparse(&self.columns.nodes.is_clickable, node)
            .is_some()
    }

    pub fn is_laid_out(&self, node: usize) -> bool {
        self.rows[node].is_some()
    }

    /// The value is empty if the node is not laid out.
    pub fn style(&self, node: usize, property: Property) -> &'a str {
        let styles = self.rows[node].and_then(|row| self.columns.layout.styles.get(row));
        self.string(styles.and_then(|styles| styles.get(property as usize)))
    }

    pub fn bounds(&self, node: usize) -> Option<Bounds> {
        self.columns.layout.bounds.get(self.rows[node]?).copied()
    }

    /// The text that is laid out for a pseudo-element, with the values of its counters.
    pub fn generated_text(&self, node: usize) -> String {
        let layout = &self.columns.layout;
        let rows = self.rows[node]
            .into_iter()
            .flat_map(|first| first..layout.node_index.len());
        rows.take_while(|&row| layout.node_index[row] == node)
            .map(|row| self.string(layout.text.get(row)))
            .collect()
    }
}
