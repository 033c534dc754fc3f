//! One drawing as SVG, PNG or PDF, with the embedded font and no other.

use std::path::Path;
use std::sync::{Arc, LazyLock};

use resvg::{tiny_skia, usvg};

use super::{Figure, PlotError, layout};
use crate::render::Print;

/// PNG pixels per SVG pixel. It is lowered for a figure that would exceed `TALLEST_PNG`.
const PNG_ZOOM: f32 = 2.0;
/// The same for a figure with a given print width: 384 dots per inch.
const PRINT_ZOOM: f32 = 4.0;
const TALLEST_PNG: f32 = 30_000.0;

static FONTS: LazyLock<Arc<usvg::fontdb::Database>> = LazyLock::new(|| {
    let mut fonts = usvg::fontdb::Database::new();
    fonts.load_font_source(usvg::fontdb::Source::Binary(Arc::new(dejavu::sans::regular())));
    fonts.set_sans_serif_family("DejaVu Sans");
    Arc::new(fonts)
});

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ImageFormat {
    Svg,
    Png,
    Pdf,
}

impl ImageFormat {
    pub const ALL: [Self; 3] = [Self::Svg, Self::Png, Self::Pdf];

    pub fn extension(self) -> &'static str {
        match self {
            Self::Svg => "svg",
            Self::Png => "png",
            Self::Pdf => "pdf",
        }
    }

    pub fn of_path(path: &Path) -> Option<Self> {
        Self::ALL.into_iter().find(|format| {
            path.extension().is_some_and(|given| given.eq_ignore_ascii_case(format.extension()))
        })
    }
}

pub(crate) struct Image {
    pub svg: String,
    tree: usvg::Tree,
    has_size_in_print: bool,
}

impl Image {
    pub fn draw(figure: &Figure, print: &Print) -> Result<Self, PlotError> {
        let svg = layout::svg(figure, print)?;
        let options = usvg::Options { fontdb: FONTS.clone(), ..usvg::Options::default() };
        let tree = usvg::Tree::from_str(&svg, &options).map_err(PlotError::new)?;
        Ok(Self { tree, svg, has_size_in_print: print.width_pt.is_some() })
    }

    pub fn encode(&self, format: ImageFormat) -> Result<Vec<u8>, PlotError> {
        match format {
            ImageFormat::Svg => Ok(self.svg.clone().into_bytes()),
            ImageFormat::Png => self.png(),
            ImageFormat::Pdf => {
                let page =
                    svg2pdf::PageOptions { dpi: if self.has_size_in_print { 96.0 } else { 72.0 } };
                svg2pdf::to_pdf(&self.tree, Default::default(), page).map_err(PlotError::new)
            }
        }
    }

    fn png(&self) -> Result<Vec<u8>, PlotError> {
        let size = self.tree.size();
        let zoom = if self.has_size_in_print { PRINT_ZOOM } else { PNG_ZOOM }
            .min(TALLEST_PNG / size.height());
        let mut pixels =
            tiny_skia::Pixmap::new((size.width() * zoom) as u32, (size.height() * zoom) as u32)
                .ok_or_else(|| {
                    PlotError::new("it has too many rows for a PNG; choose series with --select")
                })?;
        resvg::render(
            &self.tree,
            tiny_skia::Transform::from_scale(zoom, zoom),
            &mut pixels.as_mut(),
        );
        pixels.encode_png().map_err(PlotError::new)
    }
}
