import numpy as np
import pytest

from theorycheck.errors import InputError
from theorycheck.knn.columns import Choices
from theorycheck.knn.sources import load
from theorycheck.knn.spreadsheet import read_csv

TABLES = {
    "plain": "a,b,kind\n1.5,2,cat\n-3,4,dog\n",
    "no header": "1.5,2,cat\n-3,4,dog",
    "label first": "cat,1.5,2\ndog,-3,4\n",
    "Excel": "\ufeffsep=;\r\nMy data;;\r\n\r\na;b;kind\r\n1,5;2;cat\r\n;;\r\n-3;4;dog\r\n",
    "tabs": "a\tb\tkind\n1.5\t2\t cat \n\N{MINUS SIGN}3\t4\tdog\n",
    "spaces": "# made by hand\n 1.5  2 cat\n-3    4 dog\n",
    "R": '"","a","b","kind"\n"1",1.5,2,"cat"\n"2",-3,4,"dog"\n',
    "R's write.table": '"a" "b" "kind"\n"1" 1.5 2 "cat"\n"2" -3 4 "dog"\n',
    "R's write.csv2": '"";"a";"b";"kind"\n"1";1,5;2;"cat"\n"2";-3;4;"dog"\n',
    "R with tabs and named rows": "a\tb\tkind\nTom\t1.5\t2\tcat\nRex\t-3\t4\tdog\n",
    "row names": "rownames,a,b,kind\n1,1.5,2,cat\n2,-3,4,dog\n",
    "an id in the middle": "a,PetId,b,kind\n1.5,71,2,cat\n-3,18,4,dog\n",
    "numpy": "# run 7\n# a,b,kind\n1.5e+00,2.0e+00,cat\n-3.0e+00,4.0e+00,dog\n# the end\n",
    "pandas": "0,1,2\n1.5,2,cat\n-3,4,dog\n",
    "pandas with its index": ",0,1,2\n0,1.5,2,cat\n1,-3,4,dog\n",
    "pandas, saved twice": ",Unnamed: 0,a,b,kind\n0,5,1.5,2,cat\n1,9,-3,4,dog\n",
    "quoted decimal commas": 'a,b,kind\n"1,5",2,cat\n"-3,0",4,dog\n',
    "a title with a comma": "Pets, by size\na,b,kind\n1.5,2,cat\n-3,4,dog\n",
    "trailing commas": "a,b,kind,\n1.5,2,cat,\n-3,4,dog,\n",
    "trailing commas below the header": "a,b,kind\n1.5,2,cat,\n-3,4,dog,\n",
}


@pytest.fixture
def table(tmp_path):
    def write(first, row=None, name="data.csv", count=40):
        """A file of `first`, and then of `row` with a number i, a fraction f, a class c and a word w filled in."""
        rows = (
            [row.format(i=i, f=(i * 7 % 41) / 8 + 0.01, c=i % 2, w=["cat", "dog"][i % 2]) for i in range(count)]
            if row
            else []
        )
        (tmp_path / name).write_bytes("\n".join([first, *rows]).encode())
        return tmp_path / name

    return write


@pytest.mark.parametrize("form", TABLES)
def test_a_table_reads_alike_however_it_was_saved(table, form):
    read = read_csv(table(TABLES[form]))
    assert read.features.tolist() == [[1.5, 2], [-3, 4]] and read.labels.tolist() == ["cat", "dog"]


@pytest.mark.parametrize("delimiter", [" ", ",", "\t"])
@pytest.mark.parametrize("comments", ["# ", "#", ""])
def test_numpy_names_the_columns_in_a_comment(tmp_path, delimiter, comments):
    rows = np.array([[0, 5, 0], [1, 6, 1], [1, 7, 1]])
    header = delimiter.join(["a", "label", "b"])
    np.savetxt(tmp_path / "data.txt.gz", rows, delimiter=delimiter, header=header, comments=comments)
    read = read_csv(tmp_path / "data.txt.gz")
    assert read.labels.tolist() == [5, 6, 7] and read.features.tolist() == [[0, 0], [1, 1], [1, 1]]


@pytest.mark.parametrize(
    ("first", "row", "choices", "label", "features"),
    [
        ("Labels,a,children", "{c},{f},{c}", {}, "Labels", ["a", "children"]),
        ("a,sex,y", "{f},{c},{c}", {}, "y", ["a", "sex"]),
        ("outcome,a,b", "{c},{f},{f}", {}, "outcome", ["a", "b"]),
        ("", "{f},{f},{c}", {}, "3", ["1", "2"]),
        ("a,b,c", "{c},{f},{c}", {"label": "A"}, "a", ["b", "c"]),
        ("a,b,c", "{c},{f},{c}", {"label": "3"}, "c", ["a", "b"]),
        ("name,a,outcome", "p{i},{f},{c}", {"drop": ("name",)}, "outcome", ["a"]),
        ("note,a,label", '"{w},\nagain",{f},{c}', {"drop": ("note",)}, "label", ["a"]),
        ("year,a,label", "{i},{f},{c}", {"keep": ("year",)}, "label", ["year", "a"]),
        ("index,a,label", "{f},{f},{c}", {}, "label", ["index", "a"]),
        ("valid,user_id,label", "{f},{i},{c}", {}, "label", ["valid"]),
        ("species,400,410", "{w},{f},{f}", {"header": True}, "species", ["400", "410"]),
        ("species,400,410", "{w},{f},{f}", {"label": "species"}, "species", ["400", "410"]),
    ],
)
def test_the_roles_of_the_columns(table, first, row, choices, label, features):
    read = read_csv(table(first, row), Choices(**choices))
    assert (read.roles.label.key, [column.key for column in read.roles.features]) == (label, features)
    assert len(read.labels) == 40


@pytest.mark.parametrize(
    ("first", "row", "classes"),
    [
        ("", "#{c},{f},{f}", ["#0", "#1"]),
        ("1_11,0.5\n11_1,0.5", "1_11,{f}", ["11_1", "1_11"]),
        ("2,0.5,target\n3,0.5,target", "{f},{f},other", ["other", "target"]),
        ("a,label\n1.5,A+\n2.5,A-", "{f},A", ["A", "A+", "A-"]),
        ("a,label\n1.5,cafe\u0301", "{f},caf\u00e9", ["caf\u00e9"]),
        ("a,label\n1.5,1.0\n2.5,-1", "{f},1", [-1, 1]),
    ],
)
def test_no_row_or_class_is_lost_or_invented(table, first, row, classes):
    labels = read_csv(table(first, row)).labels
    assert np.unique(labels).tolist() == classes
    assert len(labels) == 40 + sum(not line.startswith("a,") for line in first.splitlines())


def test_classes_that_take_turns_are_seen_in_a_long_table(table):
    assert len(read_csv(table("0.5,dog", "{f},{w}", count=3998)).labels) == 3999


@pytest.mark.parametrize(
    ("first", "row", "message"),
    [
        ("", None, "empty"),
        ("a,b,kind", None, "no rows"),
        ("1\n2\n3", None, "no columns"),
        ("a,b,kind\n1,,cat", "{f},{f},{w}", ":2: column 'b' holds ''"),
        ("1,2,0\n#DIV/0!,4,1", "{f},{f},{c}", ":2: column 1 holds '#DIV/0!'"),
        ("1,nan,0", "{f},{f},{c}", ":1: column 2 holds 'nan'"),
        ("a,label\n1_0,0", "{f},{c}", ":2: column 'a' holds '1_0'"),
        ("a,b,kind\n3,dog", "{f},{f},{w}", ":2: 2 cells"),
        ("a,b,kind\n1,2,", "{f},{f},{w}", ":2: column 'kind': the label is missing"),
        ("a,b,kind\n1,2,Cat", "{f},{f},{w}", ":3: .* only in case"),
        ("a,b,kind\n1,2,cat.", "{f},{f},{w}", ":3: .* 'cat.' and 'cat'"),
        ("a,b,kind\n1,2,**cat**", "{f},{f},{w}", "spell them alike"),
        ('a,b,kind\n1,2,"cat', "{f},{f},{w}", ":2: .* quote left open"),
        ("a,b,kind\n-,cm,", "{f},{f},{w}", ":2: column 'a' holds '-'"),
        ("a,label\n1,1?", "{f},{c}", ":2: .* all the others are numbers"),
        ("a;b;kind", "1,234;{f};{w}", "'1,234' in column 'a' may be a decimal or thousands"),
        ("a;b;kind\n1.234;2;cat", "1,5;2,{i};{w}", ":2: column 'a' holds '1.234'"),
        ("a,size,kind", '{f},"1,2{i:02}.5",{w}', ":2: column 'size' .* thousands"),
        ("about 1,2,0", "{f},{f},{c}", ":1: .* --no-header"),
        ("0,1,2", "{c},0,{c}", ":1: .* --no-header"),
        ("species,400,410", "{w},{f},{f}", ":1: .* --header"),
        ("a,b", "{f},{f}", "no column looks like classes.* --label"),
        ("sex,age,survived", "{w},{f},{c}", "in doubt .it may be 'sex', 'survived'.* --label"),
        ("", "{c},{f},{c}", "in doubt"),
        ("a,sex,price", "{f},{c},{f}", "in doubt"),
        ("class,a,target", "{c},{f},{c}", "in doubt"),
        ("a,label", "{f},{f}", ":2: .* is no class"),
        ("a,label", "{f},p{i}", "40 different labels in 40 rows"),
        ("a,label", "{f},0", "same label"),
        ("date,a,y", "2024-01-{i},{f},{c}", ":2: .* --drop 'date'"),
        ("", "{i},{f},{c}", "column 1 looks like a row number.* --drop 1.* --keep 1"),
        ("a,no,label", "{f},{i}0,{c}", "--drop 'no'"),
        ("a,group_id,label", "{f},{c},{c}", "--drop 'group_id'"),
    ],
)
def test_a_doubtful_table_is_refused_with_its_cause(table, first, row, message):
    with pytest.raises(InputError, match=message):
        load(table(first, row))


def test_a_fifth_is_held_out_unless_a_test_file_is_given(table):
    path = table("a,label", "{i}.5,{c}", count=10)
    assert load(path, seed=None).test.ravel().tolist() == [8.5, 9.5]
    data = load(path, seed=5)
    assert sorted(np.r_[data.train, data.test].ravel() // 1) == list(range(10))
    assert (data.train.ravel() // 1 % 2 == data.train_labels).all() and (data.train == load(path, seed=5).train).all()
    assert len(load(path, test=path).train) == 10


def test_a_test_file_is_read_as_the_training_file_was(table):
    path = table("id,outcome,a", "{i},{w},{f}")
    for text in ("outcome,a\ncat,7", "id,outcome,a\n1,cat,7", "1,cat,7\n2,cat,7"):
        assert load(path, test=table(text, name="test.csv")).test[0].tolist() == [7]
    for text, message in [
        ("outcome,b\ncat,7", "same order"),
        ("outcome,a\ncat,7\ndog.,7", "test.csv:3: .* 'dog' and 'dog.'"),
        ("outcome,a\nCow,7", "no test label occurs in training"),
    ]:
        with pytest.raises(InputError, match=message):
            load(path, test=table(text, name="test.csv"))
