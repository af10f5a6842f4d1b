import numpy as np
import pandas as pd
import pytest

from keras_meson import InputError
from keras_meson.lineshape import read_spectrum

EXPECTED = [[3860, 3870, 16, 4], [3870, 3880, 1234.5, 35.5], [3880, 3890, 9, 3]]
ROWS = "3860,3870,16,4\n3870,3880,1234.5,35.5\n3880,3890,9,3\n"
CLEAN = "low,high,value,error\n" + ROWS
HEPDATA = (
    "#: name: Table 1\n#: RE,,,A B\nM [GEV],M [GEV] LOW,M [GEV] HIGH,DN/DM [GEV**-1],stat +,stat -\n"
    "3.855,3.85,3.86,-,0,0\n3.865,3.86,3.87,16,25%,-25%\n3.875,3.87,3.88,1234.5,36,-35\n3.885,3.88,3.89,9,3,\n"
)
YAML = """\
independent_variables:
- header: {name: M, units: GeV}
  values: [{low: 3.86, high: 3.87}, {low: '3.87', high: '3.88'},
    {low: 3.88, high: 3.89}, {low: 3.89, high: 3.9}]
dependent_variables:
- header: {name: Events}
  values:
  - {value: 16, errors: [{symerror: 25%}]}
  - {value: '1234.5', errors: [{asymerror: {minus: '', plus: 35.5}, label: stat}]}
  - {value: 9, errors: [{symerror: 1.8, label: stat}, {symerror: 2.4, label: sys}]}
  - {value: '-'}
"""
SAME = {
    "clean": CLEAN,
    "no header": ROWS,
    "hepdata": HEPDATA,
    "windows": "\ufeff" + CLEAN.upper().replace("\n", "\r\n"),
    "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "spaces and decimal commas": ROWS.replace(",", "  ").replace(".", ","),
    "tabs": CLEAN.replace(",", "\t"),
    "title and gaps": "Z_c mass spectrum, run 2\n\n" + CLEAN.replace("\n", "\n,,,\n") + "Source: my fit\n",
    "numpy": "# low high value error\n" + ROWS.replace(",", " "),
    "prose": "# Zc mass spectrum data\nMy mass plot\n" + ROWS.replace(",", " "),
    "units row": "low,high,value,error\n[MeV],[MeV],,\n" + ROWS,
    "digit groups": CLEAN.replace("1234.5", '"1,234.5"'),
    "unsorted": "".join(reversed(ROWS.splitlines(True))),
    "other order": "error,value,high,low\n4,16,3870,3860\n35.5,1234.5,3880,3870\n3,9,3890,3880\n",
    "centres in GeV": "3.865,16,4\n3.875,1234.5,35.5\n3.885,9,3\n",
    "down and up": "3.865 16 3 5\n3.875 1234.5 35 36\n3.885 9 2 4\n",
    "named sides": "mass,N,err_low,err_high\n3865,16,3,5\n3875,1234.5,35,36\n3885,9,2,4\n",
    "components": "mass,events,stat,syst\n3865,16,2.4,3.2\n3875,1234.5,35.5,0\n3885,9,1.8,2.4\n",
    "total": "mass,events,stat,total error\n3865,16,1,4\n3875,1234.5,1,35.5\n3885,9,1,3\n",
    "widths": "mass [keV],bin width,y,dy\n3865e3,1e4,16,4\n3875e3,1e4,1234.5,35.5\n3885e3,1e4,9,3\n",
}


@pytest.mark.parametrize("form", SAME)
def test_every_way_of_saving_it_reads_the_same(read_text, form):
    np.testing.assert_allclose(read_text(SAME[form]).to_frame(), EXPECTED)


def test_yaml(read_text):
    np.testing.assert_allclose(read_text(YAML, "table.YAML").to_frame(), EXPECTED)


def test_data_frame():
    frame = pd.DataFrame([*EXPECTED, [3890, 3900, np.nan, np.nan]], columns=["low", "high", "value", "error"])
    np.testing.assert_allclose(read_spectrum(frame).to_frame(), EXPECTED)


def test_root_histograms(tmp_path):
    uproot = pytest.importorskip("uproot")
    with uproot.recreate(path := tmp_path / "data.root") as file:
        file["map"] = np.histogram2d([1.0], [1.0])
        file["other"] = np.array([1.0, 2]), np.array([1.0, 2, 3])
        file["dir/peak"] = np.array([16.0, 100, 9]), np.array([3.86, 3.87, 3.88, 3.9])
    for table in ("2", "dir/peak"):
        expected = [[3860, 3870, 16, 4], [3870, 3880, 100, 10], [3880, 3900, 9, 3]]
        np.testing.assert_allclose(read_spectrum(f"{path}:{table}").to_frame(), expected)
    path.write_bytes(path.read_bytes()[:300])
    with pytest.raises(InputError, match="damaged"):
        read_spectrum(path)


def test_uneven_masses_and_energies_are_scan_points(read_text):
    assert not read_text("mass,value,error\n4.18,1,1\n4.19,2,1\n4.23,3,1\n4.245,1,1\n").width.any()
    assert not read_text("sqrt(s) [GeV],sigma [pb],error\n4.18,1,1\n4.19,2,1\n4.20,3,1\n").width.any()


def test_counts_need_no_errors(read_text):
    assert read_text("3860,3870,16\n3870,3880,0\n3880,3890,9\n").error.tolist() == [4, 0, 3]


def test_several_tables(read_text):
    both = HEPDATA + "\n" + HEPDATA.replace(",16,", ",20,")
    assert read_text(both, table=":2").value[0] == 20
    with pytest.raises(InputError, match="holds 2 tables"):
        read_text(both)
    with pytest.raises(InputError, match='no table "0"'):
        read_text(both, table=":0")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CLEAN.replace("1234.5", "many"), 'row 3: "many" is not a finite number'),
        (CLEAN.replace("3860", "#DIV/0!"), 'row 2: "#DIV/0!" is not a finite number'),
        (CLEAN.replace("35.5", "0"), "row 3: the value 1234.5 has no error"),
        (CLEAN.replace(".", ","), "row 3: it has 6 cells"),
        (CLEAN.replace("9,3", "9"), "row 4: it has 3 cells"),
        (CLEAN.replace("3870,3880", "3865,3880"), "row 3: the mass 3865 repeats or overlaps row 2"),
        (CLEAN.replace("3870,3880", "3880,3870"), "row 3: the masses 3880 to 3870"),
        (CLEAN.replace("3870,3880", "oops\n3870,3880"), 'row 3: "oops" is not a row of numbers'),
        ("mass;value;error\n3,865;16;4\n3,875;9;3\n", 'row 2: "3,865" is ambiguous'),
        ("M [GeV^2],value,error\n15,1,1\n16,1,1\n", "squared mass"),
        ("mass [MeV],value,error\n3.8,1,1\n3.9,1,1\n", "check the mass column and its unit"),
        ("mass,signal,sideband,error\n3.8,1,1,1\n3.9,1,1,1\n", 'both "signal" and "sideband"'),
        ("3.86 16 0.005 4\n3.87 9 0.005 3\n", "4 columns are ambiguous"),
        ("", "no rows of numbers"),
    ],
)
def test_refusals_name_the_cause(read_text, text, message):
    with pytest.raises(InputError, match=message):
        read_text(text)


BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{i + 1}: &a{i + 1} [{f'*a{i}, ' * 9}]\n" for i in range(15))


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.yaml", BOMB, "with its aliases expanded"),
        ("a.yaml", "- " * 40_000, "nested deeper"),
        ("a.yaml", "# a long comment\n" * 150_000, "limit of 2,000,000 characters"),
        ("a.csv", "1,2,3\n" * 20_001, "limit of 20,000 rows"),
        ("a.csv", "1," * 200, "limit of 100 columns"),
        ("a.csv", "1" * 200_000, "a line is over the limit"),
    ],
    ids=["aliases", "nesting", "size", "rows", "columns", "line"],
)
def test_limits(read_text, name, text, message):
    with pytest.raises(InputError, match=message):
        read_text(text, name)
