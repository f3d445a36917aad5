//! Generates PDFs with random layouts, in which no word occurs twice.

use std::fmt::Write;

/// The resource name and the standard font behind it.
const FONTS: [(&str, &str); 3] = [
    ("F", "Helvetica"),
    ("Bold", "Helvetica-Bold"),
    ("Mono", "Courier"),
];

pub struct RandomPdf {
    pub bytes: Vec<u8>,
    /// Every word that the pages show.
    pub words: Vec<String>,
}

impl RandomPdf {
    /// The same seed always gives the same file.
    pub fn new(seed: usize) -> Self {
        let mut generator = PageGenerator {
            state: seed as u64,
            words: Vec::new(),
            content: String::new(),
        };
        let count = 1 + generator.below(4);
        let pages: Vec<_> = (0..count).map(|_| generator.page()).collect();
        let rotation = generator.pick(&[0, 0, 90]);
        Self {
            bytes: write_pdf(&pages, rotation).into_bytes(),
            words: generator.words,
        }
    }
}

/// A font's resource name, and a size in points.
type FontChoice = (&'static str, usize);

struct PageGenerator {
    /// The state of a Lehmer random number generator.
    state: u64,
    words: Vec<String>,
    /// The content stream of the current page.
    content: String,
}

impl PageGenerator {
    fn below(&mut self, bound: usize) -> usize {
        self.state = self.state * 48_271 % 2_147_483_647;
        usize::try_from(self.state).unwrap() % bound
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())]
    }

    fn word(&mut self) -> String {
        let index = self.words.len();
        let word = if self.below(3) > 0 {
            format!("w{index}{}", self.pick(&["x", "ya", "zzle"]))
        } else {
            // These numbers are too far apart to be taken for page numbers.
            (10_000 + 977 * index).to_string()
        };
        self.words.push(word.clone());
        word
    }

    fn phrase(&mut self, most_words: usize) -> String {
        let count = 1 + self.below(most_words);
        let words: Vec<_> = (0..count).map(|_| self.word()).collect();
        words.join(" ")
    }

    fn font(&mut self) -> FontChoice {
        let name = self.pick(&["F", "F", "Bold", "Mono"]);
        (name, self.pick(&[7, 8, 9]))
    }

    fn show(&mut self, x: usize, y: usize, text: &str, (font, size): FontChoice) {
        let content = &mut self.content;
        writeln!(content, "BT /{font} {size} Tf {x} {y} Td ({text}) Tj ET").unwrap();
    }

    fn show_in_any_font(&mut self, x: usize, y: usize, text: &str) {
        let font = self.font();
        self.show(x, y, text, font);
    }

    /// Fills a page with eight horizontal bands, each with a layout of its own.
    fn page(&mut self) -> String {
        let layouts: [fn(&mut Self, usize); 8] = [
            Self::paragraph,
            Self::columns,
            Self::list,
            Self::scattered_words,
            Self::heading,
            Self::rotated_word,
            |generator, top| generator.table(top, true),
            |generator, top| generator.table(top, false),
        ];
        for band in 0..8 {
            self.pick(&layouts)(self, 770 - 94 * band);
        }
        std::mem::take(&mut self.content)
    }

    fn paragraph(&mut self, top: usize) {
        for line in 0..=self.below(7) {
            let x = 40 + self.below(2) * 12;
            let text = self.phrase(9);
            self.show_in_any_font(x, top - 12 * line, &text);
        }
    }

    fn columns(&mut self, top: usize) {
        for x in [40, 320] {
            for line in 0..2 + self.below(6) {
                let text = self.phrase(4);
                self.show(x, top - 12 * line, &text, ("F", 9));
            }
        }
    }

    fn list(&mut self, top: usize) {
        for line in 0..=self.below(5) {
            let x = 40 + self.below(3) * 15;
            // The octal code 225 is the bullet of WinAnsiEncoding.
            let text = format!("{} {}", self.pick(&[r"\225", "-"]), self.phrase(5));
            self.show_in_any_font(x, top - 12 * line, &text);
        }
    }

    fn scattered_words(&mut self, top: usize) {
        for line in 0..7 {
            let x = 40 + self.below(480);
            let y = top - 12 * line - self.below(4);
            let word = self.word();
            self.show_in_any_font(x, y, &word);
        }
    }

    fn heading(&mut self, top: usize) {
        let text = self.phrase(3);
        self.show(40, top - 20, &text, ("F", 18));
    }

    fn rotated_word(&mut self, top: usize) {
        let matrix = self.pick(&["0 1 -1 0", "0 -1 1 0", "0.8 0.6 -0.6 0.8"]);
        write!(self.content, "q {matrix} 300 {} cm ", top - 45).unwrap();
        let word = self.word();
        self.show_in_any_font(0, 0, &word);
        self.content.push_str("Q\n");
    }

    /// Draws a table in which some cells are empty, and some lack their frame.
    fn table(&mut self, top: usize, is_ruled: bool) {
        let rows = 1 + self.below(6);
        let columns = 2 + self.below(5);
        let font = self.font();
        for y in (0..rows).map(|row| top - 14 * row) {
            for left in (0..columns).map(|column| 40 + 80 * column) {
                if is_ruled && self.below(8) > 0 {
                    writeln!(self.content, "{} {} 80 14 re S", left - 2, y - 4).unwrap();
                }
                if self.below(5) > 0 {
                    let x = left + self.below(2) * 20;
                    let word = self.word();
                    self.show(x, y, &word, font);
                }
            }
        }
    }
}

/// Writes a PDF with one page for each content stream.
fn write_pdf(pages: &[String], rotation: usize) -> String {
    let page_id = |index: usize| 3 + 2 * index;
    let kids: Vec<_> = (0..pages.len())
        .map(|index| format!("{} 0 R", page_id(index)))
        .collect();
    let fonts = FONTS
        .map(|(name, font)| {
            format!(
                "/{name} << /Type /Font /Subtype /Type1 /BaseFont /{font} \
                 /Encoding /WinAnsiEncoding >>"
            )
        })
        .join(" ");
    let (count, kids) = (kids.len(), kids.join(" "));
    let mut objects = vec![
        "<< /Type /Catalog /Pages 2 0 R >>".to_owned(),
        format!("<< /Type /Pages /Count {count} /Kids [{kids}] >>"),
    ];
    for (index, content) in pages.iter().enumerate() {
        let (content_id, length) = (page_id(index) + 1, content.len());
        objects.extend([
            format!(
                "<< /Type /Page /Parent 2 0 R /MediaBox [0 0 612 792] /Rotate {rotation} \
                 /Contents {content_id} 0 R /Resources << /Font << {fonts} >> >> >>"
            ),
            format!("<< /Length {length} >>\nstream\n{content}\nendstream"),
        ]);
    }

    let size = objects.len() + 1;
    let mut file = String::from("%PDF-1.4\n");
    let mut xref = format!("xref\n0 {size}\n0000000000 65535 f \n");
    for (id, object) in (1..).zip(objects) {
        writeln!(xref, "{:010} 00000 n ", file.len()).unwrap();
        writeln!(file, "{id} 0 obj\n{object}\nendobj").unwrap();
    }
    let start = file.len();
    format!("{file}{xref}trailer\n<< /Size {size} /Root 1 0 R >>\nstartxref\n{start}\n%%EOF\n")
}
