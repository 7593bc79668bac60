"""What the commands of LaTeX and of well-known packages amount to, for a reader who cares only for the meaning.

The packages of a TeX installation are never read. An author's own definition replaces any of these.
"""

ALWAYS = r"""
\DeclarePairedDelimiter\abs{\lvert}{\rvert} \DeclarePairedDelimiter\norm{\lVert}{\rVert}
\def\empty{} \def\@empty{} \def\@firstoftwo#1#2{#1} \def\@secondoftwo#1#2{#2} \def\@firstofone#1{#1} \def\@gobble#1{}
\def\mathpalette#1#2{#1\displaystyle{#2}} \def\mathchoice#1#2#3#4{{#1}} \def\buildrel#1\over#2{\overset{#1}{#2}}
\def\sideset#1#2#3{#3#2} \def\texorpdfstring#1#2{#1} \def\hiderel#1{#1} \def\@bsphack#1\@esphack{}
\newcommand\xlongequal[2][]{\overset{#2}{=}} \def\subalign{\substack}
\def\newboolean#1{\expandafter\newif\csname if#1\endcsname} \def\setboolean#1#2{\csname#1#2\endcsname}
\let\provideboolean\newboolean \let\newbool\newboolean \let\setbool\setboolean
\def\booltrue#1{\setbool{#1}{true}} \def\boolfalse#1{\setbool{#1}{false}}
\def\newtoggle#1{\newbool{toggle:#1}} \def\settoggle#1{\setbool{toggle:#1}}
\def\toggletrue#1{\settoggle{#1}{true}} \def\togglefalse#1{\settoggle{#1}{false}}
"""
_DERIVATIVES = r"""
\NewDocumentCommand\ratio@of{m o m m}{\IfValueTF{#2}{\frac{#1^{#2}#3}{#1#4^{#2}}}{\frac{#1#3}{#1#4}}}
"""
PACKAGES = {
    "breqn": r"\NewDocumentCommand\condition{s o m}{,\quad\IfBooleanTF{#1}{\text{for $#3$}}{\text{for #3}}}",
    "braket": r"""
        \def\set#1{\{#1\}} \let\Set\set \def\braket#1{\langle#1\rangle} \let\Braket\braket
    """,
    "esdiff": _DERIVATIVES + r"\def\diff{\ratio@of{\mathrm{d}}} \def\diffp{\ratio@of\partial}",
    "commath": _DERIVATIVES
    + r"""
        \DeclarePairedDelimiter\del() \DeclarePairedDelimiter\sbr[] \DeclarePairedDelimiter\cbr\{\} \let\set\cbr
        \let\intoo\del \let\intcc\sbr \DeclarePairedDelimiter\intoc(] \DeclarePairedDelimiter\intco[)
        \let\envert\abs \let\enVert\norm \DeclarePairedDelimiter\eval.| \def\dif{\,\mathrm{d}}
        \def\od{\ratio@of{\mathrm{d}}} \let\tod\od \let\dod\od \def\pd{\ratio@of\partial} \let\tpd\pd \let\dpd\pd
    """,
    "physics": _DERIVATIVES
    + r"""
        \NewDocumentCommand\qty{t\big t\Big t\bigg t\Bigg g}{\IfValueT{#5}{\{#5\}}} \let\quantity\qty
        \DeclarePairedDelimiter\pqty() \DeclarePairedDelimiter\bqty[] \DeclarePairedDelimiter\Bqty\{\}
        \let\vqty\abs \let\absolutevalue\abs \DeclarePairedDelimiter\eval.| \def\order#1{O(#1)}
        \DeclarePairedDelimiter\expval\langle\rangle \let\ev\expval
        \NewDocumentCommand\ip{s m g}{\langle#2,\IfValueTF{#3}{#3}{#2}\rangle} \let\innerproduct\ip \let\braket\ip
        \NewDocumentCommand\vb{s m}{\mathbf{#2}} \let\va\vb \NewDocumentCommand\vu{s m}{\hat{\mathbf{#2}}}
        \def\grad{\nabla} \let\gradient\grad \def\vdot{\cdot} \def\flatfrac#1#2{\frac{#1}{#2}}
        \DeclareMathOperator\tr{tr} \DeclareMathOperator\Tr{Tr} \let\trace\tr \DeclareMathOperator\rank{rank}
        \DeclareMathOperator\erf{erf} \NewDocumentCommand\dd{o}{\,\mathrm{d}\IfValueT{#1}{^{#1}}}
        \NewDocumentCommand\by@one{m s o m g}{\IfValueTF{#5}{\ratio@of#1[#3]{#4}{#5}}{\ratio@of#1[#3]{}{#4}}}
        \def\dv{\by@one{{\mathrm{d}}}} \def\pdv{\by@one\partial}
        \NewDocumentCommand\qq{s m}{\quad\text{ #2 }\quad} \let\qqtext\qq \def\qc{,\quad}
        \def\qand{\qq{and}} \def\qfor{\qq{for}} \def\qif{\qq{if}} \def\qor{\qq{or}} \def\qotherwise{\qq{otherwise}}
    """,
}
