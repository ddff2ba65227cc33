import re
import shutil
import subprocess

import numpy as np
import pandas as pd
import pytest

from supergat.experiments.catalogue import Experiment
from supergat.present.benchmark_tables import paper_table
from supergat.present.export import paper
from supergat.present.export.tables import latex
from supergat.present.headings import compact, shown_columns
from tests.graphs import hostile_graph
from tests.present.export.files import exported


def test_headings_percent_and_spread():
    table = pd.DataFrame(
        {
            "dataset": "citeseer",
            "model": ["gat", "supergat (λ_E 4)"],
            "test_accuracy": [0.8171, 0.5],
        }
        | {"sd": [0.0112, np.nan], "minus_gat": [np.nan, -0.0025], "low": [np.nan, -0.0096]}
        | {"high": [np.nan, 0.0046], "auc_3": [0.84567, np.nan], "some_count": [1, 2]}
    )
    assert {x.heading: x.cells for x in shown_columns(table)} == {
        "Dataset": ["CiteSeer", "CiteSeer"],
        "Model": ["GAT", "SuperGAT (λ_E 4)"],
        "Test accuracy (%)": ["81.7 ± 1.1", "50.0"],
        "Minus GAT (points)": ["", "−0.25"],
        "95% interval": ["", "−0.96 to +0.46"],
        "Edge AUC, layer 3": ["0.846", ""],
        "Some count": ["1", "2"],
    }


def test_latex_and_the_report_show_the_results_and_csv_keeps_its_columns(run):
    accuracies = [100 * x.kept("test_accuracy") for x in run.replicas_of(run.spec.arm("supergat"))]
    mean, sd = np.mean(accuracies), np.std(accuracies, ddof=1)
    tex = exported(run, "summary", "tex").decode()
    assert rf"SuperGAT & {mean:.1f} $\pm$ {sd:.1f} &" in tex
    assert "In every row: Seeds: 3;" in tex
    assert "_" not in re.sub(r"\$.*?\$", "", tex)
    assert "test: " in tex and "seeds 0 to 2" in re.sub(r"} \\\\\n.*?{l}{", " ", tex)
    assert b"test: " not in exported(run, "summary", "tex", title=False)
    assert f"<td>SuperGAT</td><td>{mean:.1f} ± {sd:.1f}" in exported(run, "report").decode()
    assert exported(run, "summary", "csv").startswith(
        b"model,seeds,test_accuracy,test_accuracy_sd,val_accuracy,edge_auc,kept_epoch,phi_is_probe"
    )


def test_latex_is_escaped():
    table = pd.DataFrame({"node": [r"[1] 5% & \input{x}", "p_e"], "lambda_e": [0.12345, 1]})
    assert r"{[}1{]} 5\% \& \textbackslash{}input\{x\} & 0.123 \\" in latex(table)
    assert r"$\lambda_E$" in latex(table) and r"p\_e & 1" in latex(table)


@pytest.fixture
def pdflatex(require):
    found = shutil.which("pdflatex")
    booktabs = found and not subprocess.run(["kpsewhich", "booktabs.sty"]).returncode
    require(booktabs, "needs pdflatex with booktabs")
    return found


def test_latex_compiles(run, pdflatex, command, tmp_path):
    names = pd.DataFrame(
        {"node": [*hostile_graph().node_ids[:6], "é ~^|\x01\n*", "…"], "GAT α": -1.0}
    )
    tables = [latex(names, "a_b: λ_E × p_e\nφ · 5%")]
    tables += [exported(run, what, "tex").decode() for what in ("summary", "seeds")]
    assert not command("experiments", "example", "--table", tmp_path / "t.tex").status
    body = "\n\n".join([*tables, r"\input{t.tex}"])
    document = rf"\documentclass{{article}}\usepackage{{booktabs}}\begin{{document}}{body}"
    (tmp_path / "paper.tex").write_text(document + r"\end{document}", "utf-8")
    flags = ("-halt-on-error", "-no-shell-escape", "-interaction=nonstopmode", "paper.tex")
    result = subprocess.run([pdflatex, *flags], cwd=tmp_path, capture_output=True)
    assert result.returncode == 0, result.stdout[-1500:]


def test_a_benchmark_of_many_datasets_and_long_names_fits_a_page(pdflatex, tmp_path):
    example = paper_table(Experiment.open("example").outcome(), details=True)
    long_name = r"WIDE model_name & 100% \input{x} cos_τΔ (λ_E 0)"
    first = example.sections[0]
    rows = [
        (title, entries * 2) for title, entries in [*first.rows[:3], (long_name, first.rows[0][1])]
    ]
    columns = [(f"a_long-dataset_name-{number}", "ROC AUC ↓") for number in range(6)]
    wide = example._replace(columns=columns, sections=[first._replace(rows=rows)])
    body = r"\clearpage".join(paper.latex(table) for table in (example, wide))
    document = rf"\documentclass{{article}}\usepackage{{booktabs}}\begin{{document}}{body}"
    (tmp_path / "paper.tex").write_text(document + r"\end{document}", "utf-8")
    flags = ("-halt-on-error", "-no-shell-escape", "-interaction=nonstopmode", "paper.tex")
    result = subprocess.run([pdflatex, *flags], cwd=tmp_path, capture_output=True)
    assert result.returncode == 0 and b"Overfull" not in result.stdout, result.stdout[-1500:]
    assert "&amp; 100%" in paper.html(wide)


def test_a_column_that_is_the_same_in_every_row_moves_under_the_table():
    table = pd.DataFrame({"model": ["gat", "gcn"], "seeds": [5, 5], "test_accuracy": [0.8, 0.8]})
    columns, line = compact(table)
    assert [x.heading for x in columns] == ["Model", "Test accuracy (%)"]
    assert line == "In every row: Seeds: 5." and len(compact(table[:1])[0]) == 3
