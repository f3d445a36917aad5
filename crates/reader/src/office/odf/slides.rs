//! Reads the pages of an OpenDocument presentation or drawing.

use super::Reader;
use crate::{
    office::{model::Block, slide::Slide, text::story::Story},
    xml::Element,
};

impl Reader<'_> {
    pub(super) fn slides(&mut self, root: &Element) -> Vec<Block> {
        let declared = root.children().filter(|own| own.name().ends_with("-decl"));
        self.appendix
            .running_text
            .extend(declared.map(|own| Block::plain(own.text())));
        let mut blocks = Vec::new();
        for (page, number) in root.all("page").zip(1..) {
            let mut slide = self.slide(page);
            let notes = self.slide(page.get("notes"));
            slide.notes = [notes.title, notes.body].concat();
            let mut styles = self.styles.chain("drawing-page", page);
            slide.is_hidden = styles.any(|own| {
                own.get("drawing-page-properties").attribute("visibility") == Some("hidden")
            });
            blocks.extend(slide.into_blocks(number));
        }
        blocks
    }

    fn slide(&mut self, page: &Element) -> Slide {
        let mut slide = Slide::default();
        for shape in page.children().filter(|own| own.name() != "notes") {
            if shape.name() == "annotation" {
                slide.comments.extend(self.comment(shape));
                continue;
            }
            let mut story = Story::default();
            self.block(shape, &mut story);
            match shape.attribute("class") {
                Some("header" | "footer" | "date-time" | "page-number") => {
                    self.appendix.running_text.extend(story.finish());
                }
                class => slide.add(story.finish(), class == Some("title")),
            }
        }
        slide
    }
}
