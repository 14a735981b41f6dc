//! Gathers glyphs into lines, in the order in which they are drawn. That is the order of reading in
//! nearly all files, also across columns. Distances are in points, and thresholds in font sizes.

use std::ops::Range;

use hayro_interpret::font::{Glyph, GlyphRun};
use hayro_interpret::hayro_cmap::{BfString, WritingMode};
use hayro_interpret::hayro_syntax::Pdf;
use hayro_interpret::kurbo::{BezPath, Point, Rect, Vec2};
use hayro_interpret::{
    BlendMode, ClipPath, Context, Device, DrawMode, DrawProps, Image, ImageDrawProps,
    InterpreterCache, InterpreterSettings, SoftMask, TransformExt, interpret_page,
};

use crate::letters;

/// The size of a glyph in its own units.
const EM: f64 = 1000.0;
const WORD_GAP: f64 = 0.14;
/// Some programs kern by drawing a space and taking its width back.
const KERNING: Range<f64> = -0.3..0.07;
const CELL_GAP: f64 = 1.15;
/// Superscripts lie nearer than this to their line.
const LINE_GAP: f64 = 0.65;
/// Kerning and accents go back less far.
const RETURN: f64 = 2.5;
/// A shorter line can have glyphs of one width by chance.
const MONOSPACED_GLYPHS: usize = 8;

pub struct Page {
    pub height: f64,
    pub lines: Vec<Line>,
}

#[derive(Clone, Default)]
pub struct Line {
    /// Its text, split at wide gaps. None is empty.
    pub cells: Vec<Cell>,
    /// Of the baseline, from the top of the page.
    pub y: f64,
    /// That of most of its glyphs.
    pub size: f64,
    pub is_monospaced: bool,
    /// Its level, from 1.
    pub heading: Option<usize>,
}

#[derive(Clone, Default)]
pub struct Cell {
    pub text: String,
    pub left: f64,
    pub right: f64,
}

/// What tells why a file has no text.
#[derive(Default)]
pub struct Seen {
    pub images: usize,
    /// Glyphs with and without a known letter.
    pub named: usize,
    pub nameless: usize,
}

impl Line {
    pub fn text(&self) -> String {
        self.cells.iter().map(|cell| cell.text.as_str()).collect::<Vec<_>>().join(" ")
    }

    pub fn left(&self) -> f64 {
        self.cells.first().map_or(0.0, |cell| cell.left)
    }

    pub fn right(&self) -> f64 {
        self.cells.last().map_or(0.0, |cell| cell.right)
    }
}

pub fn read(pdf: &Pdf) -> (Vec<Page>, Seen) {
    let (cache, settings) = (InterpreterCache::new(), InterpreterSettings::default());
    let mut reader = Reader::default();
    let pages = pdf.pages().iter().map(|page| {
        let (width, height) = page.render_dimensions();
        let area = Rect::new(0.0, 0.0, width.into(), height.into());
        let upright = page.initial_transform(true).to_kurbo();
        let mut context = Context::new(upright, area, &cache, pdf.xref(), settings.clone());
        interpret_page(page, &mut context, &mut reader);
        reader.end_line();
        reader.last_run = None;
        Page { height: height.into(), lines: std::mem::take(&mut reader.lines) }
    });
    (pages.collect(), reader.seen)
}

/// A glyph on the page.
#[derive(Clone, Copy)]
struct Placed {
    start: Point,
    /// The direction of writing, with a length of 1.
    forward: Vec2,
    width: f64,
    size: f64,
}

#[derive(Default)]
struct Reader {
    lines: Vec<Line>,
    seen: Seen,
    /// The line that is being read.
    cells: Vec<Cell>,
    glyphs: Vec<Placed>,
    /// A space was drawn since the last glyph.
    is_spaced: bool,
    /// Where the last run started, and its codes.
    last_run: Option<(Point, Vec<u32>)>,
}

impl Reader {
    fn add(&mut self, text: &str, glyph: Placed) {
        if text.trim().is_empty() {
            self.is_spaced = true;
            return;
        }
        let (left, right) = (glyph.start.x, glyph.start.x + glyph.forward.x * glyph.width);
        let gap = self.glyphs.last().and_then(|last| {
            let step =
                (glyph.start - last.start - last.forward * last.width) / last.size.max(glyph.size);
            let (along, across) = (step.dot(last.forward), step.cross(last.forward));
            let goes_on = across.abs() < LINE_GAP && last.forward.dot(glyph.forward) > 0.9;
            (goes_on && along > -RETURN).then_some(along)
        });
        if gap.is_none() {
            self.end_line();
        }
        match (gap, self.cells.last_mut()) {
            (Some(gap), Some(cell)) if gap < CELL_GAP => {
                if gap > WORD_GAP || (self.is_spaced && !KERNING.contains(&gap)) {
                    cell.text.push(' ');
                }
                letters::append(&mut cell.text, text, gap < -WORD_GAP);
                cell.right = right;
            }
            _ => self.cells.push(Cell { text: text.to_owned(), left, right }),
        }
        self.is_spaced = false;
        self.glyphs.push(glyph);
    }

    fn end_line(&mut self) {
        let (mut cells, glyphs) = (std::mem::take(&mut self.cells), &mut self.glyphs);
        let Some(&first) = glyphs.first() else { return };
        let is_monospaced = glyphs.len() >= MONOSPACED_GLYPHS
            && cells.iter().all(|cell| cell.text.is_ascii())
            && cells.iter().any(|cell| cell.text.contains(char::is_alphabetic))
            && glyphs.iter().all(|it| (it.width - first.width).abs() < first.width / 100.0);
        let middle = glyphs.len() / 2;
        let (_, usual, _) = glyphs.select_nth_unstable_by(middle, |a, b| a.size.total_cmp(&b.size));
        cells.iter_mut().for_each(|it| letters::settle(&mut it.text, it.right > it.left));
        let (y, size) = (usual.start.y, usual.size);
        self.lines.push(Line { cells, y, size, is_monospaced, heading: None });
        glyphs.clear();
    }

    /// Bold and outlined text is often one run drawn twice.
    fn repeats(&mut self, run: &GlyphRun, first: Placed) -> bool {
        let codes = Vec::from_iter(run.glyphs().iter().map(|glyph| glyph.char_code()));
        let repeats = self.last_run.as_ref().is_some_and(|(start, last)| {
            *last == codes && start.distance(first.start) < first.size / 10.0
        });
        self.last_run = Some((first.start, codes));
        repeats
    }
}

/// Where the glyphs of a run lie.
fn place(run: &GlyphRun, props: &DrawProps) -> Vec<Placed> {
    let axes = run.glyphs().iter().map(|glyph| {
        let transform = props.transform * glyph.transform();
        let start = transform * Point::ZERO;
        let [right, up] = [(EM, 0.0), (0.0, EM)].map(|it| transform * Point::from(it) - start);
        let advance = match &**glyph {
            Glyph::Outline(glyph) => glyph.advance_width(),
            Glyph::Type3(glyph) => glyph.advance_width(),
        };
        (start, right, up, advance.map_or(0.5, |advance| f64::from(advance) / EM))
    });
    let axes = Vec::from_iter(axes);
    // Glyphs of a substitute font are each stretched, which says nothing of their spacing.
    let is_even = axes.windows(2).all(|it| (it[0].1 - it[1].1).hypot2() < 1e-6);
    let placed = axes.iter().map(|&(start, right, up, advance)| match run.writing_mode() {
        WritingMode::Vertical => {
            Placed { start, forward: -up.normalize(), width: up.hypot(), size: up.hypot() }
        }
        WritingMode::Horizontal => {
            let width = advance * if is_even { right.hypot() } else { up.hypot() };
            Placed { start, forward: right.normalize(), width, size: up.hypot() }
        }
    });
    let mut placed = Vec::from_iter(placed);
    // A bitmap font can have any unit, and a letter is about half as wide as its font's size.
    let by_width = 2.0 * placed.iter().map(|it| it.width).sum::<f64>() / placed.len() as f64;
    if matches!(run.glyphs().first().map(|it| &**it), Some(Glyph::Type3(_))) {
        let is_odd = |it: &&mut Placed| !(0.25..4.0).contains(&(by_width / it.size));
        placed.iter_mut().filter(is_odd).for_each(|it| it.size = by_width);
    }
    placed
}

impl<'a> Device<'a> for Reader {
    fn draw_glyph_run(&mut self, run: &GlyphRun<'_, 'a>, props: DrawProps<'a>, _: &DrawMode) {
        let placed = place(run, &props);
        if placed.first().is_none_or(|&first| self.repeats(run, first)) {
            return;
        }
        for (glyph, placed) in run.glyphs().iter().zip(placed) {
            let mut buffer = [0; 4];
            // The bitmap fonts of TeX name no glyph, and mostly follow ASCII.
            let letter = glyph.as_unicode().or_else(|| {
                let code = u8::try_from(glyph.char_code()).ok().filter(u8::is_ascii_graphic)?;
                matches!(**glyph, Glyph::Type3(_)).then_some(BfString::Char(code.into()))
            });
            let text = match &letter {
                Some(BfString::Char(letter)) => &*letter.encode_utf8(&mut buffer),
                Some(BfString::String(letters)) => letters,
                None => "",
            };
            let is_named = !text.is_empty() && !text.contains(letters::is_no_letter);
            *(if is_named { &mut self.seen.named } else { &mut self.seen.nameless }) += 1;
            if placed.size.is_normal() && placed.start.is_finite() && placed.forward.is_finite() {
                self.add(if is_named { text } else { " " }, placed);
            }
        }
    }

    fn draw_image(&mut self, _: Image<'a, '_>, _: ImageDrawProps<'a>) {
        self.seen.images += 1;
    }

    fn draw_path(&mut self, _: &BezPath, _: DrawProps<'a>, _: &DrawMode) {}
    fn draw_rect(&mut self, _: &Rect, _: DrawProps<'a>, _: &DrawMode) {}
    fn push_clip_path(&mut self, _: &ClipPath) {}
    fn pop_clip(&mut self) {}
    fn push_transparency_group(
        &mut self,
        _: f32,
        _: Option<SoftMask<'a>>,
        _: BlendMode,
        _: bool,
        _: bool,
    ) {
    }
    fn pop_transparency_group(&mut self) {}
}
