from supergat.export.images import chart_bytes
from supergat.figures.marks import Axis, Bars, Chart, Panel, categories


def test_long_tick_names_wrap_but_a_name_that_looks_like_a_break_stays_text():
    x = categories("Class", ["Neural Networks", "a<br>b"], 10)
    chart = Chart([Panel(x, Axis("Share"), [Bars("", "red", [0, 1], [1, 2])])])
    picture = chart_bytes(chart, "svg").decode()
    assert all(f">{line}</text>" in picture for line in ("Neural", "Networks", "a&lt;br&gt;b"))
