import csv
import io
import json
import shutil
import subprocess

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from keras_meson.report.latex import formula
from keras_meson.report.records import write_csv
from keras_meson.report.rounding import with_errors


@pytest.mark.parametrize(
    ("numbers", "text"),
    [
        ((0.827, 0.119, 0.119), "0.83 ± 0.12"),
        ((0.827, 0.367, 0.367), "0.8 ± 0.4"),
        ((12.345, 0.97, 0.97), "12.3 ± 1.0"),
        ((2904.4, 28.2, 41.3), "2904 +41 -28"),
        ((2.5284e-14, 5.1e-18, 5.1e-18), "(2.5284 ± 0.0005)e-14"),
    ],
)
def test_the_pdgs_rounding_rule(numbers, text):
    assert with_errors(*numbers) == text


def test_names_in_latex():
    assert formula("D_s0*(2317)+") == "$D_{s0}^{*}(2317)^{+}$"
    assert formula("Kbar0") == r"$\bar{K}^{0}$"
    assert formula("c c~ u d~") == r"$c\bar{c}u\bar{d}$"
    assert formula(r"\input{x}") is None


@given(
    st.text(st.characters(codec="utf-8", exclude_characters="\0"), min_size=1, max_size=8)
    | st.sampled_from(["=A1", "+cmd|x", "@SUM(1)", "-2+3"])
)
def test_text_in_csv_stays_text(text):
    write_csv([pd.DataFrame({"name": [text], "x": [1]})], sink := io.BytesIO())
    (_, (cell, _)) = csv.reader(io.StringIO(sink.getvalue().decode(), newline=""))
    assert cell in (text, "'" + text)
    assert cell[0] not in "=@" and cell not in ("+cmd|x", "-2+3")


def test_json_keeps_the_width_of_a_weak_decay(cli):
    (record,) = json.loads(cli("catalog", "pi+", "--format", "json").stdout)
    assert record["width"] == pytest.approx(2.528363e-14, rel=1e-6, abs=0)
    assert (record["J"], record["C"]) == (0, None)


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_latex_tables_compile(cli, tmp_path):
    hostile = "name,quarks,jpc,50% & more\n" + r"\input{x} $_^#~ ψ→猫,c c~,1--,[a]" + "\n[x],b b u~ d~,1+,*\n"
    commands = [
        ["catalog"],
        ["predict", "-i", "-"],
        ["predict", "D_1(2420)0", "pi+", "--explain"],
        ["identify", "X(3940)"],
        ["spectrum", "c s~"],
    ]
    tables = "".join(cli(*command, "--format", "latex", stdin=hostile).stdout for command in commands)
    assert tables.count(r"\begin{tabular}") == 7
    (tmp_path / "t.tex").write_text(rf"\documentclass{{article}}\begin{{document}}{tables}\end{{document}}")
    done = subprocess.run(
        ["pdflatex", "-halt-on-error", "t.tex"],
        cwd=tmp_path,
        capture_output=True,
        text=True,
        errors="replace",
        stdin=subprocess.DEVNULL,
    )
    assert done.returncode == 0, done.stdout[-1500:]
