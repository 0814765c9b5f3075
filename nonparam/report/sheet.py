"""A figure of one or more panels, laid out by arithmetic so that it is drawn only once."""

import warnings
from dataclasses import dataclass
from functools import cache
from io import BytesIO

from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.font_manager import fontManager
from matplotlib.legend import Legend
from matplotlib.text import Text

from nonparam.report.style import add_legend

DPI = 100
# Inches around each panel, for its tick labels, axis names and title.
LEFT, RIGHT, BELOW, ABOVE = 0.8, 0.15, 0.55, 0.45
# matplotlib's own font lacks Chinese, Japanese, Korean, Indic and Thai; these often have them.
WIDE_FONTS = (
    *("Noto Sans CJK JP", "Noto Sans Devanagari", "Noto Sans Thai", "Droid Sans Fallback"),
    *("Arial Unicode MS", "Microsoft YaHei", "Yu Gothic", "Malgun Gothic", "Nirmala UI"),
)


@dataclass
class Picture:
    """A finished figure."""

    png: bytes
    caption: str


class Sheet:
    """`count` panels of one size, at most `columns` to a row, in `axes`."""

    def __init__(
        self, count: int = 1, columns: int = 3, *, alike: bool = False, height: float = 0
    ) -> None:
        """Panels that are `alike` draw the same things, and so share one legend."""
        self.figure = Figure(dpi=DPI)
        self.figure.set_layout_engine("none")  # whatever the user's matplotlibrc says
        self.canvas = FigureCanvasAgg(self.figure)
        self.axes = [self.figure.add_axes((0, 0, 1, 1)) for _ in range(count)]
        self.columns = min(count, columns)
        self.alike = alike
        width, usual = {1: (5.0, 3.2), 2: (3.4, 2.7)}.get(self.columns, (2.6, 2.2))
        self.panel = width, height or usual

    def finish(self, caption: str = "", footnote: str = "") -> Picture:
        """Draw the sheet. The footnote goes into the picture, which may travel without the page."""
        if self.alike:
            self._share_legend()
        if footnote:
            self.figure.text(0.01, 0.01, footnote, fontsize=8, color="#555555", va="bottom")
        foreign = [text for text in self._texts() if not text.get_text().isascii()]
        for text in foreign:
            text.set_fontfamily([*text.get_fontfamily(), *_installed_wide_fonts()])
        png = BytesIO()
        with warnings.catch_warnings(record=True) as caught:
            warnings.filterwarnings("always", message="Glyph .* missing")
            self._arrange(0.2 * len(footnote.splitlines()))
            self.canvas.print_png(png, metadata={"Software": None})
        caption = f"{caption} {' '.join(footnote.splitlines())}".strip()
        if any("Glyph" in str(warning.message) for warning in caught):
            # The browser may well have the fonts that matplotlib lacks.
            labels = dict.fromkeys(text.get_text().replace(r"\$", "$") for text in foreign)
            caption += f" No installed font draws all of these labels: {'; '.join(labels)}."
        return Picture(png.getvalue(), caption)

    def _texts(self) -> list[Text]:
        """Whatever may hold a user's words."""
        texts = []
        for ax in self.axes:
            texts += [ax.title, ax.xaxis.label, ax.yaxis.label, *_row_names(ax)]
            if legend := ax.get_legend():
                texts += [legend.get_title(), *legend.get_texts()]
        return texts

    def _share_legend(self) -> None:
        legends = [legend for ax in self.axes if (legend := ax.get_legend())]
        if len(self.axes) > 1 and legends:
            for legend in legends:
                legend.remove()
            add_legend(self.axes[self.columns - 1], legends[0].get_title().get_text(), self.axes)

    def _arrange(self, footer: float) -> None:
        """Give each column the room that its tick labels, legends and colour bars need."""
        width, height = self.panel
        starts, edge = [], 0.0
        for column in range(self.columns):
            axes = self.axes[column :: self.columns]
            named = [text for ax in axes for text in _row_names(ax)]
            edge += max([LEFT, *(self._inches(text) + 0.25 for text in named)])
            starts.append(edge)
            legends = [self._inches(legend) + 0.1 for ax in axes if (legend := ax.get_legend())]
            edge += width + RIGHT + max([*legends, *(0.8 * bool(ax.child_axes) for ax in axes)])
        step = height + BELOW + ABOVE
        total = footer + step * -(-len(self.axes) // self.columns)
        self.figure.set_size_inches(edge, total)
        for index, ax in enumerate(self.axes):
            row, column = divmod(index, self.columns)
            bottom = total - (row + 1) * step + BELOW
            ax.set_position((starts[column] / edge, bottom / total, width / edge, height / total))

    def _inches(self, artist: Text | Legend) -> float:
        return artist.get_window_extent(self.canvas.get_renderer()).width / DPI


def _row_names(ax: Axes) -> list[Text]:
    """A list of intervals has no y label: its ticks name the rows."""
    return [] if ax.get_ylabel() else ax.get_yticklabels()


@cache
def _installed_wide_fonts() -> list[str]:
    installed = set(fontManager.get_font_names())
    return [name for name in WIDE_FONTS if name in installed]
