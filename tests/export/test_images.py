from supergat.export.images import chart_bytes
from supergat.figures.canvas import Canvas, named_ticks


def test_long_tick_names_wrap_but_a_name_that_looks_like_a_break_stays_text():
    canvas = Canvas()
    canvas.panel("Class", "Share", x=named_ticks(["Neural Networks", "a<br>b"], 10))
    canvas.bars("", "red", [0, 1], [1, 2])
    picture = chart_bytes(canvas.figure(), "svg").decode()
    assert all(f">{line}</text>" in picture for line in ("Neural", "Networks", "a&lt;br&gt;b"))
