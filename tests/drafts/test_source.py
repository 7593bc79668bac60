import pytest

from theorycheck.drafts.walk import read_draft
from theorycheck.errors import InputError


@pytest.fixture
def folder(tmp_path):
    def write(**files):
        (tmp_path / "paper").mkdir(exist_ok=True)
        for name, text in files.items():
            (tmp_path / "paper" / name.replace("_", ".")).write_bytes(
                text if isinstance(text, bytes) else text.encode()
            )
        return tmp_path / "paper" / "main.tex"

    return write


def relations(draft):
    return [str(step.setting.relation) if step.setting else step.reason for step in draft.steps]


def test_included_files_and_local_packages_are_followed(folder):
    main = folder(
        main_tex=r"\usepackage{amsmath,mine}\input{defs}\begin{document}\input part \end{document} $1<0$",
        mine_sty=r"\def\two{2}\def\@loop{\@loop}\@loop",
        defs_tex=r"\newcommand{\sq}[1][x]{#1^\two}",
        part_tex="\n" + r"So $\sq\le\sq[y]$. \endinput $1<0$",
    )
    draft = read_draft(main)
    assert relations(draft) == ["x^2 <= y^2"]
    assert draft.steps[0].place == (main.with_name("part.tex"), 2)
    assert not draft.problems


@pytest.mark.parametrize("name", ["../secret", "link", "{absolute}"])
def test_nothing_outside_the_folder_is_read_unless_a_wider_one_is_named(folder, tmp_path, name):
    (tmp_path / "secret.tex").write_text("$41<42$")
    main = folder(main_tex=rf"\input{{{name.format(absolute=tmp_path / 'secret')}}} $1<2$")
    main.with_name("link.tex").symlink_to(tmp_path / "secret.tex")
    assert relations(read_draft(main)) == ["1 < 2"]
    assert "--root" in read_draft(main).problems[0].message
    assert relations(read_draft(main, tmp_path)) == ["41 < 42", "1 < 2"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (r"\input{other}", "includes itself"),
        (r"\input{absent}", "is not found"),
        (r"\input{latin}", "not UTF-8"),
        (r"\def\a{\b}\def\b{x\a}\a", "recursive"),
        (r"\newcommand{\a}[1]{#1} \a{x", "never closed"),
        (r"\begin{proof}\begin{table}\end{proof}", r"\begin{table} is never closed"),
        (r"\includepdf[pages=-]{appendix.pdf}", "is not read"),
        (r"\InputIfFileExists{../secret}{}{}", "outside"),
    ],
)
def test_part_that_cannot_be_followed_is_named_and_the_rest_is_read(folder, text, message):
    draft = read_draft(folder(main_tex=text + "\n\n$1<2$", other_tex=r"\input{main}", latin_tex=b"caf\xe9"))
    assert relations(draft) == ["1 < 2"]
    assert [message in problem.message for problem in draft.problems] == [True]


def test_files_that_multiply_are_refused(folder):
    files = {f"f{i}_tex": rf"\input{{f{i + 1}}}" * 9 for i in range(9)}
    with pytest.raises(InputError, match="limited to"):
        read_draft(folder(main_tex=r"\input{f0}", **files))


def test_file_from_windows_reads_like_a_clean_one(folder):
    text = "Let $x>1$. % note\nThen\n\\[ x^2 >\nx \\]\n\n$1<2$"
    clean = read_draft(folder(main_tex=text))
    saved = read_draft(folder(main_tex="\ufeff" + text.replace("\n", "\r\n")))
    assert [(step.place, step.setting) for step in saved.steps] == [(step.place, step.setting) for step in clean.steps]


def test_wrapped_displays_and_switches_are_followed(folder):
    text = r"""\newenvironment{eqs}{\begin{align}}{\end{align}} \newif\iflong \longtrue
    \iflong \begin{eqs} 1 &< 2 \end{eqs} \else $1<0$ \fi"""
    assert relations(read_draft(folder(main_tex=text))) == ["1 < 2"]


@pytest.mark.parametrize(
    "command",
    [
        r"\InputIfFileExists{part}{}{$1<0$}",
        r"\InputIfFileExists{absent}{$1<0$}{\input{part}}",
        r"\IfFileExists{part.tex}{\input{part}}{\input{absent}}",
        r"\inputfrom{./}{part}",
        r"\subincludefrom*{./}{part}",
        r"\subfileinclude{part}",
        r"\includestandalone[width=1cm]{part}",
        r"\def\a{\b}\def\b{part}\input{\a}",
    ],
)
def test_each_way_to_include_a_file_is_followed(folder, command):
    draft = read_draft(folder(main_tex=command, part_tex="$1<2$"))
    assert (relations(draft), draft.problems) == (["1 < 2"], ())


@pytest.mark.parametrize("opener", [r"\begin{table}", r"\begin{comment}", r"\begin{verbatim}", r"\iffalse"])
def test_part_that_hides_the_rest_of_the_file_is_reported(folder, opener):
    [problem] = read_draft(folder(main_tex=f"$1<2$\n{opener} x\n$2<1$")).problems
    assert (problem.place.line, "never closed" in problem.message) == (2, True)


@pytest.mark.parametrize(("option", "codec"), [("latin1", "latin1"), ("ansinew", "cp1252"), ("latin1", "utf8")])
def test_declared_encoding_holds_for_included_files(folder, option, codec):
    main = folder(main_tex=rf"\usepackage[{option}]{{inputenc}}\input{{part}}", part_tex="Café $2×3<7$".encode(codec))
    draft = read_draft(main)
    assert (relations(draft), draft.problems) == (["2*3 < 7"], ())


def test_stray_byte_in_a_comment_does_no_harm(folder):
    main = folder(main_tex=b"% caf\xe9\n\\usepackage{mine} $1<\\two$", mine_sty=b"\\def\\two{2} % \xa9")
    assert (relations(read_draft(main)), read_draft(main).problems) == (["1 < 2"], ())


def test_package_may_include_definitions_and_restyle_font_sizes(folder):
    package = r"\input{defs}\renewcommand{\small}{\@setfontsize\small\@ixpt\@xpt}"
    draft = read_draft(folder(main_tex=r"\usepackage{mine}\small $1<\two$", mine_sty=package, defs_tex=r"\def\two{2}"))
    assert (relations(draft), draft.problems) == (["1 < 2"], ())


@pytest.mark.parametrize(
    "package",
    [
        r"\def\c{2}{\def\c{5}}",
        r"\def\c{2}\begingroup\def\c{5}\endgroup",
        r"\def\c{5}\begingroup\gdef\c{2}\endgroup",
        r"\def\c{2}\iffalse\def\c{5}\fi",
        r"\newif\ifbig\ifbig\def\c{5}\else\def\c{2}\fi",
        r"\newif\ifsmall\smalltrue\ifsmall\def\c{2}\else\def\c{5}\fi",
        r"\def\c{5}\def\set@up{\def\c{2}}\set@up",
        r"\def\set{\def\c{5}}\def\c{2}\set@up",
        r"\def\c{2}\endinput\def\c{5}",
        r"\input{absent}\RequirePackage{mine}\def\c{2}",
    ],
)
def test_package_gives_a_macro_the_meaning_that_tex_would(folder, package):
    draft = read_draft(folder(main_tex=r"\usepackage{mine}$\c<3$", mine_sty=package))
    assert (relations(draft), draft.problems) == (["2 < 3"], ())


@pytest.mark.parametrize(
    "package",
    [
        r"\ifx\a\b\def\c{5}\else\def\c{2}\fi",
        r"\ifxetex\def\c{5}\else\def\c{2}\fi",
        r"\if@twocolumn\def\c{5}\else\def\c{2}\fi",
        r"\@ifundefined{a}{\def\c{5}}{\def\c{2}}",
        r"\def\c{5}\@ifpackageloaded{a}{\gdef\c{2}}{}",
        r"\DeclareOption{big}{\def\c{5}}\def\c{2}\ProcessOptions",
        r"\newif\ifbig\DeclareOption{big}{\bigtrue}\ProcessOptions\ifbig\def\c{5}\else\def\c{2}\fi",
        r"\AtEndOfPackage{\def\c{5}}\def\c{2}",
        r"\def\c{5}\ifx\a\b\endinput\fi\def\c{2}",
    ],
)
def test_macro_that_a_package_may_define_in_two_ways_is_refused(folder, package):
    [reason] = relations(read_draft(folder(main_tex=r"\usepackage{mine}$\c<3$", mine_sty=package)))
    assert "two definitions" in reason


def test_package_is_loaded_once(folder):
    main = folder(main_tex=r"\usepackage{mine}\def\c{2}\usepackage{mine}$\c<3$", mine_sty=r"\def\c{5}")
    assert relations(read_draft(main)) == ["2 < 3"]


def test_names_are_also_looked_for_at_the_top_of_the_project(tmp_path):
    (tmp_path / "paper").mkdir()
    (tmp_path / "looks.sty").write_text(r"\def\two{2}")
    (tmp_path / "part.tex").write_text(r"So $1<\two$.")
    (tmp_path / "paper" / "main.tex").write_text(r"\usepackage{looks}\input{part}")
    assert [step.written for step in read_draft(tmp_path / "paper" / "main.tex", tmp_path).steps] == ["1<2"]
