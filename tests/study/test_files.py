"""Each format, and each untidy form of a file, gives the study that the clean CSV gives."""

import gzip
import os
import subprocess
import sys
from pathlib import Path

import openpyxl
import pandas as pd
import pyreadstat
import pytest
from small_study import CLEAN, FORMULA, FRAME

from concordant.errors import InputError
from concordant.study import size_limits
from concordant.study.build import build_study
from concordant.study.describe import describe
from concordant.study.design import design_matrix
from concordant.study.files import read_frame
from concordant.study.read import read_study
from concordant.study.source import Source
from concordant.study.views import paired_table, paired_values

FILES = Path(__file__).parent / "files"
UTF8 = {"LC_ALL": "C.UTF-8"}
EXPECTED = {
    "label": [True, False, True, False],
    "stratum": [0, 0, 1, 1],
    "dose": [0.1, 0, 12.25, -3],
    "townKöln": [1, 0, 0, 1],
}


def contents(path, formula=FORMULA, **options):
    study = read_study(Source(path=str(path), formula=formula, **options))
    design = design_matrix(study)
    columns = dict(zip(design.names, design.columns, strict=True))
    found = {"label": study.label, "stratum": study.stratum, **columns}
    return {name: values.tolist() for name, values in found.items()}


@pytest.fixture
def saved(tmp_path):
    def save(content, name="study.csv"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    return save


UNTIDY = {
    "clean": (CLEAN, {}),
    "tabs": (CLEAN.replace(",", "\t"), {}),
    "decimal commas": (CLEAN.replace(",", ";").replace(".", ","), {}),
    "byte-order mark": ("\ufeff" + CLEAN, {}),
    "Windows": (CLEAN.replace("\n", "\r\n").encode("cp1252"), {"encoding": "cp1252"}),
    "UTF-16": (CLEAN.encode("utf-16"), {"encoding": "utf-16"}),
    "old Mac": (CLEAN.replace("\n", "\r"), {}),
    "empty rows": (CLEAN.replace("\n", "\n\n,,,\n  \n"), {}),
    "title": ('"Trial 7,\nfinal"\n\n' + CLEAN, {}),
    "named header": ("id,sick,dose,town\n" + CLEAN, {"header_row": 2}),
    "spaces": (CLEAN.replace(",", " ,\xa0"), {}),
    "NA": (CLEAN.replace(",,", ",NA,"), {}),
    "dot": (CLEAN.replace(",,", ",.,"), {}),
    "own code": (CLEAN.replace(",,", ",?,"), {"missing": ("?",)}),
    "own separator": (CLEAN.replace(",", ":"), {"separator": ":"}),
    "notes": (CLEAN.replace("\n", ',"a ""note"",\nbroken"\n'), {}),
    "capitals": (CLEAN.replace("id,sick,dose", "ID,Sick,DOSE"), {}),
    "quotes after spaces": (CLEAN.replace("Bonn", ' "Bonn"').replace("town", ' "town"'), {}),
    "single spaces": (CLEAN.replace(",", " "), {}),
    "named spaces": (CLEAN.replace(",", " "), {"separator": "space"}),
    "aligned": (FRAME.to_string(index=False), {}),
    "indented": (" " + FRAME.to_string(index=False).replace("\n", "\n "), {}),
    "aligned, with row names": (FRAME.to_string(), {}),
    "aligned by tabs": (FRAME.to_csv(sep=" ", na_rep=".", index=False).replace(" 1", "\t\t1"), {}),
    "aligned, in UTF-16": (FRAME.to_string().encode("utf-16"), {"encoding": "utf-16"}),
    "names in the title": ("sick by dose and town for each id\n" + CLEAN, {}),
    "quoted title": ('a,"Trial ",,\n\n' + CLEAN, {"header_row": 3}),
    "blank rows among quotes": (CLEAN.replace("Bonn\n", ' "Bonn"\n  \n'), {}),
    "no last line end": (CLEAN.strip(), {}),
}


@pytest.mark.parametrize(("content", "options"), UNTIDY.values(), ids=UNTIDY)
def test_untidy_text(saved, content, options):
    assert contents(saved(content), **options) == EXPECTED


def test_compressed_text(saved):
    assert contents(saved(gzip.compress(CLEAN.encode()), "study.csv.gz")) == EXPECTED


REFUSED = {
    "stray word": (
        "Title\n" + CLEAN.replace("\n1,1,12.25", "\n \n\n1,1,high"),
        {},
        "'high' in row 7",
    ),
    "stray label": (CLEAN + "1,1,1,Bonn\n1,9,1,Bonn\n", {}, "'9' in row 8"),
    "NA among names": (CLEAN.replace("Köln", "NA"), {}, "'town' has 'NA' in row 2.*--missing"),
    "error among ids": (CLEAN.replace("01,0", "#REF!,0"), {}, "'id' has '#REF!' in row 3"),
    "short row": (CLEAN + "Total,2\n", {}, "row 7.*has 2 cells"),
    "open quote": (CLEAN.replace("0,Bonn", '0,"Bonn'), {}, "row 3 opens a quotation mark"),
    "encoding": (CLEAN.encode("cp1252"), {}, "--encoding cp1252"),
    "late encoding": ((CLEAN + "1,0,1,a\n" * 600_000).encode() + b"1,\xe9", {}, "--encoding"),
    "second header": (CLEAN * 2, {}, "'sick' in row 7"),
    "unknown encoding": (CLEAN, {"encoding": "ansi?"}, "unknown encoding"),
    "thousands": ("id;sick;dose;town\n1;1;1.250;a\n1;0;7;b\n", {}, "'1.250' in row 2.*--decimal"),
    "mixed marks": ("id;sick;dose;town\n1;1;1.250;a\n1;0;7,5;b\n", {}, "'1.250' in row 2"),
    "quoted commas": ('id,sick,dose,town\n1,1,"1,5",a\n1,0,"7,5",b\n', {}, "--decimal ','"),
    "twin columns": (CLEAN.replace("\n", ",dose\n"), {}, "more than one column is named 'dose'"),
    "misspelt column": (CLEAN.replace("dose", "dosage"), {}, "column 'dose'; known: .*dosage"),
    "one column": (CLEAN.replace(",", ":"), {}, "--separator"),
    "gap in aligned columns": (FRAME.to_string(index=False, na_rep=""), {}, "row 5.*3 cells"),
    "blank aligned column": (FRAME.assign(note="").to_string(), {}, "5 cells under 5 columns and"),
    "even gaps": ("  id dose sick town\n1 1    1 a\n2 1    0 b\n", {}, "row 2"),
    "surplus first cell": ("id,sick,dose,town\n1,1,1,5,a\n1,0,2,5,b\n", {}, "not be a row name"),
    "surplus last cell": ("id,sick,dose,town\n1,1,1,a,\n2,0,2,b,\n", {}, "not be a row name"),
    "two letter cases": ("id,sick,Dose,DOSE,town\n1,1,1,2,a\n", {}, "'Dose', 'DOSE'"),
    "no header": (CLEAN.partition("\n")[2], {}, "--header-row 0"),
    "header only": ("id,sick,dose,town", {}, "no rows"),
    "empty": ("", {}, "empty"),
    "foreign option": (CLEAN, {"sheet": "a"}, "--sheet does not apply"),
    "table and file": (CLEAN, {"table": (1, 2, 3, 4)}, "--table stands alone"),
}


@pytest.mark.parametrize(("content", "options", "cause"), REFUSED.values(), ids=REFUSED)
def test_refusals_name_the_cause(saved, content, options, cause):
    with pytest.raises(InputError, match=cause):
        contents(saved(content), **options)


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_python_exits_after_an_early_error_in_a_large_file(saved, encoding):
    path = saved(CLEAN + "1,0\n" + "1,0,1,Bonn\n" * 4_000_000)
    script = (
        "from concordant.study.read import Source, read_study\n"
        f"read_study(Source(path={str(path)!r}, formula={FORMULA!r}, encoding={encoding!r}))"
    )
    ended = subprocess.run([sys.executable, "-c", script], capture_output=True, timeout=120)
    assert (ended.returncode, b"row 7" in ended.stderr) == (1, True)


def test_text_that_r_wrote(tmp_path):
    script = r"""
        d <- data.frame(id = c("01", "01", "1", "1", "1"), sick = c(1, 0, 1, 0, 0),
                        note = 'a "long" note', dose = c(0.1, 0, 12.25, NA, -3),
                        town = c("K\u00f6ln", "Bonn", "Bonn", "Bonn", "K\u00f6ln"))
        write.table(d, "plain.txt")
        write.table(d, "tabs.txt", sep = "\t", quote = FALSE)
        write.table(d, "commas.txt", sep = ",")
        write.table(d, "decimal_commas.txt", dec = ",")
        write.table(d, "blanks.txt", na = "", qmethod = "double")
        write.table(d, "no_row_names.txt", row.names = FALSE)
        write.csv2(d, "csv2.txt")
        capture.output(print(d[-3]), file = "printed.txt")
    """
    (tmp_path / "save.R").write_text(script)
    subprocess.run(["Rscript", "save.R"], cwd=tmp_path, check=True, env=os.environ | UTF8)
    found = {path.name: contents(path) for path in tmp_path.glob("*.txt")}
    assert len(found) == 8
    assert found == dict.fromkeys(found, EXPECTED)


@pytest.mark.parametrize("options", [{}, {"header_row": 0}])
@pytest.mark.parametrize("separator", [",", ";", "\t", " ", "sheet"])
def test_a_file_with_no_header_keeps_its_first_row(tmp_path, separator, options):
    if separator == "sheet":
        FRAME.to_excel(path := tmp_path / "study.xlsx", header=False, index=False)
    else:
        decimal = "." if separator == "," else ","
        path = tmp_path / "study.txt"
        FRAME.to_csv(path, sep=separator, decimal=decimal, header=False, index=False)
    found = contents(path, "V2 ~ V3 + V4 + strata(V1)", **options)
    assert list(found.values()) == list(EXPECTED.values())


def test_a_header_may_itself_say_v1(saved):
    path = saved(CLEAN.replace("id,sick,dose,town", "V4;V3;V2;V1").replace(",", ";"))
    assert contents(path, "V3 ~ V2 + strata(V4)")["V2"] == EXPECTED["dose"]


def test_letter_case_in_a_frame():
    study = build_study(FORMULA, FRAME.rename(columns=str.upper))
    assert study.numeric["dose"].tolist() == EXPECTED["dose"]
    exact = build_study(FORMULA, FRAME.assign(Dose=7))
    assert exact.numeric["dose"].tolist() == EXPECTED["dose"]
    with pytest.raises(InputError, match="unknown column 'Dose'"):
        build_study("sick ~ Dose + dose + strata(id)", FRAME)


def test_na_among_ids(saved):
    numbers = saved("id,y,x\n1,1,1\nNA,0,2\n1,0,3\n")
    assert contents(numbers, "y ~ x + strata(id)")["x"] == [1, 3]
    names = saved("id,y,x\nEU,1,1\nNA,0,2\nEU,0,3\n")
    assert contents(names, "y ~ x + strata(id)", missing=("NA",))["x"] == [1, 3]
    assert contents(names, "y ~ x + strata(id)", missing=("",))["stratum"] == [0, 1, 0]


def test_reading_stops_at_the_row_limit(saved, monkeypatch):
    monkeypatch.setattr(size_limits, "MAX_ROWS", 4)
    with pytest.raises(InputError, match=r"study\.csv: too many rows"):
        contents(saved(CLEAN))


WRITERS = {
    "xlsx": lambda frame, path: frame.to_excel(path, index=False, startrow=2, startcol=1),
    "parquet": lambda frame, path: frame.astype({"dose": "float32"}).to_parquet(path),
    "dta": lambda frame, path: frame.astype({"dose": "float32"}).to_stata(path, version=118),
    "xlsm": lambda frame, path: frame.to_excel(path, index=False),
    "pq": lambda frame, path: frame.to_parquet(path),
    "sav": pyreadstat.write_sav,
    "zsav": lambda frame, path: pyreadstat.write_sav(frame, path, compress=True),
    "xpt": pyreadstat.write_xport,
    "sas7bdat": pyreadstat.write_sas7bdat,
}


@pytest.mark.parametrize("extension", WRITERS)
def test_other_formats(tmp_path, extension):
    path = tmp_path / f"my study.{extension}"
    WRITERS[extension](FRAME, path)
    assert contents(path) == EXPECTED


@pytest.mark.parametrize("extension", ["xls", "xlsb", "ods"])
def test_workbooks_with_merged_cells_and_other_sheets(extension):
    assert contents(FILES / f"study.{extension}") == EXPECTED


@pytest.mark.parametrize("extension", [*WRITERS, "rds", "xls", "xlsb", "ods"])
def test_a_damaged_file_is_bad_input(saved, extension):
    with pytest.raises(InputError, match="cannot be read as"):
        contents(saved(CLEAN, f"study.{extension}"))


@pytest.mark.parametrize("extension", WRITERS)
def test_a_file_cut_short_is_not_read_in_part(tmp_path, extension):
    path = tmp_path / f"study.{extension}"
    WRITERS[extension](pd.concat([FRAME] * 20), path)
    path.write_bytes(path.read_bytes()[:-150])
    with pytest.raises(InputError, match="cannot be read as"):
        contents(path)


@pytest.mark.parametrize("version", [5, 8])
def test_a_transport_file_cut_between_records_is_refused(tmp_path, version):
    path = tmp_path / "study.xpt"
    pyreadstat.write_xport(pd.concat([FRAME] * 20), path, file_format_version=version)
    whole = path.read_bytes()
    assert len(contents(path)["label"]) == 80
    row = sum(pyreadstat.read_xport(path, metadataonly=True)[1].variable_storage_width.values())
    data = len(whole) - whole.index(b"HEADER RECORD*******OBS") - 80
    # In version 5, a cut that ends a row as well as a record leaves a valid file.
    for records in (n for n in range(1, 13) if version == 8 or (data - 80 * n) % row > 8):
        path.write_bytes(whole[: -80 * records])
        with pytest.raises(InputError, match="cut short"):
            contents(path)


def test_a_second_data_set_is_not_read_as_rows_of_the_first(tmp_path):
    path = tmp_path / "study.xpt"
    pyreadstat.write_xport(FRAME, path, file_format_version=5)
    path.write_bytes(path.read_bytes() + path.read_bytes()[240:])
    with pytest.raises(InputError, match="several data sets"):
        contents(path)


def test_a_missing_file_is_bad_input(tmp_path):
    with pytest.raises(InputError, match=r"absent\.csv: no such file"):
        contents(tmp_path / "absent.csv")


def test_rds_files_that_r_wrote(tmp_path):
    script = r"""
        d <- data.frame(id = c("01", "01", "1", "1", "1"), sick = c(1, 0, 1, 0, 0) == 1,
                        dose = c(0.1, 0, 12.25, NA, -3), day = Sys.Date(), n = c(1:2, NA, 4:5),
                        town = c("K\u00f6ln", "Bonn", "Bonn", "Bonn", "K\u00f6ln"))
        d$level <- factor(c("low", "high", NA, "low", "high"), c("low", "high"))
        d$word <- c("a", NA, "b", "a", "b")
        d$flag <- c(TRUE, NA, FALSE, TRUE, TRUE)
        d$scaled <- scale(1:5, scale = FALSE)
        d$status <- structure(c(2, 1, 2, 9, 1), labels = c(control = 1, case = 2), na_values = 9,
                              class = c("haven_labelled_spss", "haven_labelled"))
        d$asked <- addNA(factor(c("yes", NA, "no", "no", "yes")))
        d$sex <- structure(c("m", "f", "m", "f", "f"), labels = c(Male = "m", Female = "f"),
                           class = "haven_labelled")
        d$sorted <- sort(factor(c("b", "a", "a", "b", "b")))
        d$big <- structure(c(1, 2, 3, 4, 5) * 2^-1074, class = "integer64")
        d$visits <- list(1, NULL, 1:3, quote(a + b), globalenv())
        d$both <- cbind(a = 1:5, b = 1:5)
        d$when <- as.POSIXlt("2020-01-01")
        saveRDS(d, "zstd.rds", compress = "zstd")
        saveRDS(d, "xz.rds", compress = "xz")
        saveRDS(cbind(d[1:6], dose = 1), "twice.rds")
        saveRDS(structure(d, class = c("tbl_df", "tbl", "data.frame")), "study.rds")
        saveRDS(1:3, "vector.rds")
    """
    (tmp_path / "save.R").write_text(script)
    subprocess.run(["Rscript", "save.R"], cwd=tmp_path, check=True)
    path = tmp_path / "study.rds"
    for name in ("study.rds", "zstd.rds", "xz.rds"):
        assert contents(tmp_path / name) == EXPECTED
    for column, term, values in [
        ("level", "levelhigh", [0, 1, 0, 1]),
        ("word", "wordb", [0, 1, 0, 1]),
        ("flag", "flagTRUE", [1, 0, 1, 1]),
        ("asked", "askedNA", [0, 1, 0, 0, 0]),
        ("sex", "sexMale", [1, 0, 1, 0, 0]),
        ("sorted", "sortedb", [0, 0, 1, 1, 1]),
        ("big", "big", [1, 2, 3, 4, 5]),
        ("n", "n", [1, 2, 4, 5]),
        ("scaled", "scaled", [-2, -1, 0, 1, 2]),
    ]:
        assert contents(path, f"sick ~ {column} + strata(id)")[term] == values
    assert contents(path, "status ~ dose + strata(id)")["label"] == EXPECTED["label"]
    with pytest.raises(InputError, match="data frame"):
        contents(tmp_path / "vector.rds")
    with pytest.raises(InputError, match="more than one column is named 'dose'"):
        contents(tmp_path / "twice.rds")
    with pytest.raises(InputError, match="'visits' must be one column"):
        contents(path, "sick ~ visits + strata(id)")
    assert list(read_frame(Source(path=str(path))))[-3:] == ["sex", "sorted", "big"]


def unpacked(name):
    return gzip.decompress((FILES / f"{name}.gz").read_bytes())


def test_a_sas_catalog_gives_labels_unless_it_cannot_be_parsed(saved):
    source = Source(path=str(saved(unpacked("hadley.sas7bdat"), "study.sas7bdat")))
    saved(unpacked("formats.sas7bcat"), "formats.sas7bcat")
    study = Source(path=source.path, formula="workshop ~ q1 + strata(gender)")
    assert read_study(study).notes == ()
    frame = read_frame(source)
    assert frame["workshop"].tolist() == ["R", "SAS"] * 4
    assert frame["gender"].value_counts().to_dict() == {"Male": 4, "Female": 3}
    saved(unpacked("formats.sas7bcat")[:5000], "formats.sas7bcat")
    assert read_frame(source)["workshop"].tolist() == [1, 2] * 4
    (note,) = describe(read_study(study)).notes
    assert note.startswith("formats.sas7bcat cannot be parsed")
    assert read_frame(source).attrs["notes"] == (note,)


def test_sas_ranges_are_not_value_labels(saved, tmp_path):
    saved(unpacked("ranges.sas7bcat"), "study.sas7bcat")
    path = tmp_path / "study.sas7bdat"

    def read(ages):
        frame = FRAME.assign(age=ages)
        pyreadstat.write_sas7bdat(frame, path, variable_format={"age": "AGEGRP8."})
        return contents(path, "sick ~ age + strata(id)")

    for ages in ([70, 73, 80, 91, 60], [60, 70, 80, 70, 60]):
        assert read(ages)["age"] == ages
    with pytest.raises(InputError, match="'unknown' in row 5"):
        read([70, 73, 80, 91, 999])
    assert read([1, 3, 1, 3, 999])["age3-5"] == [0, 1, 0, 1, 0]


def test_value_labels_and_special_missing_codes(tmp_path):
    path = tmp_path / "study.dta"
    frame = FRAME.assign(
        sick=[1, 2, 1, 2, 2], dose=[0.1, 0.0, 12.25, "a", -3.0], town=[2, 1, 1, 1, 2]
    )
    labels = {"sick": {1: "Case", 2: "Control"}, "town": {1: "Bonn", 2: "Köln"}}
    pyreadstat.write_dta(
        frame, path, variable_value_labels=labels, missing_user_values={"dose": ["a"]}
    )
    assert contents(path) == contents(path, case="1") == EXPECTED
    assert contents(path, case="control")["label"] == [False, True, False, True]


def test_a_label_on_one_measurement_needs_a_decision(tmp_path):
    path = tmp_path / "study.sav"
    frame, labels = FRAME.fillna(99), {"dose": {99: "unknown"}}
    pyreadstat.write_sav(frame, path, variable_value_labels=labels)
    for formula in (FORMULA, "sick ~ dose^2 + strata(id)"):
        with pytest.raises(InputError, match=r"'unknown' in row 4.*--missing dose=99"):
            contents(path, formula)
    assert contents(path, missing=("99",)) == contents(path, missing=("unknown",)) == EXPECTED
    assert 99 in contents(path, missing=("",))["dose"]
    pyreadstat.write_sav(frame, path, variable_value_labels=labels, missing_ranges={"dose": [99]})
    assert contents(path) == EXPECTED


def test_sheets_merged_cells_and_error_cells(tmp_path):
    path = tmp_path / "study.xlsx"
    with pd.ExcelWriter(path) as writer:
        pd.DataFrame({"About": ["id"]}).to_excel(writer, sheet_name="Notes")
        FRAME.to_excel(writer, sheet_name="Data", index=False)
    workbook = openpyxl.load_workbook(path)
    workbook["Data"].merge_cells("A4:A6")
    workbook["Data"]["C5"] = "#N/A"
    workbook.save(path)
    assert contents(path) == EXPECTED
    workbook.copy_worksheet(workbook["Data"])["C3"] = "#DIV/0!"
    workbook.save(path)
    assert contents(path, sheet="Data") == EXPECTED
    with pytest.raises(InputError, match="--sheet"):
        contents(path)
    with pytest.raises(InputError, match="'#DIV/0!' in row 3"):
        contents(path, sheet="Data Copy")


WIDE = "site,a,b,n\nx,1,1,4\nx,1,0,11\ny,0,1,8\ny,0,0,2\n"


@pytest.mark.parametrize("formula", ["case ~ out + strata(pair)", "out ~ treated + strata(pair)"])
def test_a_wide_file_with_counts(saved, formula):
    source = Source(
        path=str(saved(WIDE)), formula=formula, wide={"out": ("a", "b")}, count="n", missing=("3",)
    )
    study = read_study(source)
    assert paired_table(study).tolist() == [[4, 11], [8, 2]]
    assert describe(study).strata == 25


def test_a_wide_file_under_a_title_in_the_words_of_the_formula(saved):
    path = saved("one pair of case and control per row\n" + WIDE)
    found = contents(path, "case ~ out + strata(pair)", wide={"out": ("a", "b")})
    assert found["out"] == [1, 1, 1, 0, 0, 1, 0, 0]


def test_a_wide_sheet_whose_columns_differ_in_type(tmp_path):
    path = tmp_path / "wide.xlsx"
    pd.DataFrame({"a": [1.5, 2, 3], "b": [0.25, "NA", 7]}).to_excel(path)
    source = Source(path=str(path), formula="after ~ x + strata(pair)", wide={"x": ("a", "b")})
    pairs = paired_values(read_study(source))
    assert (pairs.first.tolist(), pairs.second.tolist()) == ([[1.5], [3]], [[0.25], [7]])


@pytest.mark.parametrize(
    ("formula", "members", "cause"),
    [
        ("case ~ out + strata(site)", ("a", "b"), "site 'x' is in several rows"),
        ("case ~ out + age + strata(pair)", ("a", "b"), "'case', 'age' are neither"),
        ("n ~ out + strata(pair)", ("a", "b"), "label 'n' is one column"),
        ("case ~ other + strata(pair)", ("a", "b"), "--wide defines 'out'"),
        ("case ~ out + strata(pair)", ("a", "site"), "column 'site' has 'x' in row 2"),
    ],
)
def test_a_wide_file_that_does_not_fit(saved, formula, members, cause):
    with pytest.raises(InputError, match=cause):
        contents(saved(WIDE), formula, wide={"out": members})
