"""Other ways to write the code that a pattern stands for. One that does not parse is dropped later."""

import re

from covenant.syntax.languages import SCRIPTS

_Respelling = tuple[str, str]  # A regular expression and its replacement.

_QUOTES = ((r'"([^"\'\\]*)"', r"'\1'"), (r"'([^\"'\\]*)'", r'"\1"'))
# No further arguments are any number of them too, but then the comma is not there.
_WITHOUT_COMMAS = ((r",\s*\$\$\$(?=\s*[])}])", ""), (r"(?<=[([{])\s*\$\$\$,\s*", ""))
_WITH_ARGUMENTS = (r"^@[\w.]+$", r"\g<0>($$$)")

# A member that is written without its receiver has any. In JavaScript and its like, the receiver may be null.
_WITH_RECEIVER = (r"^(?=\.[A-Za-z_$])", "$_")
_NULL_SAFE = (r"^(\$[A-Z_]+)\.(?=[\w$])", r"\1?.")

# A call with any arguments has any type arguments too, and a block for its last one.
_WITH_TYPES = (r"^((?:new )?[\w$.:?]+)(\(\$\$\$\)| \{ \$\$\$ \})$", r"\1<$$$>\2")
_TRAILING_BLOCKS = (
    (r"^([\w$.?]+) \{ \$\$\$ \}$", r"\1($$$) { $$$ }"),
    (r"^([\w$.?]+)\(\$\$\$\)$", r"\1 { $$$ }"),
)
_NEW_WITHOUT_ARGUMENTS = (r"^(new [^(]+)\(\$\$\$\)$", r"\1")

# The head of a definition or of a block stands for all of it.
_WITH_BODY = (
    (r"^(?:\w+ )*(?:function|func|fun|fn) [\w$]+$", r"\g<0>($$$)"),
    (r"^(?:\w+ )*(?:function|func|fun|fn) [\w$]+(?:<[^{}]*>)?\([^{}]*\)[^{}=]*$", r"\g<0> { $$$ }"),
    (r"^(?:\w+ )*(?:class|interface|enum|struct|trait|impl|namespace) [^{}]*$", r"\g<0> { $$$ }"),
    (r"^(?:(?:catch|for|if|switch|while) ?\([^{}]*\)|else|finally|unsafe)$", r"\g<0> { $$$ }"),
    (r"^(?:(?:for|foreach|if|while) ?\([^{}]*\)|else)$", r"\g<0> $_"),
)
# In another language, such a word is a name, and with a body it would be a definition.
_WITH_BLOCK = {
    language: (rf"^(?:{keywords}) ?\([^{{}}]*\)$", r"\g<0> { $$$ }")
    for language, keywords in {"csharp": "foreach|lock|using", "java": "synchronized", "php": "foreach"}.items()
}
_METHOD_WITH_BODY = (r"^(?!(?:new|return|throw|await) )(?:[\w$<>]+ )+\**[\w$]+\([^{}]*\)$", r"\g<0> { $$$ }")
# Where a parameter needs a type, a bare `$$$` does not parse, or shares the type of the next one.
_TYPED_IN_GO = (r"\$\$\$(?=, [\w$]+ [\w$*[.])", "$$$ $$$")
_TYPED_AFTER_A_COLON = (r"(?:(?<=\()|(?<=, ))\$\$\$(?=, (?:_ )?[\w$]+: .*\{)", "$$$: $$$")

# An element that names no attribute has any, and either form.
_ANY_ELEMENT = r"^<([\w$.]+)(?: \$\$\$)? ?(?:/>|>(?:\$\$\$</\1>)?)$"
_HEAD_OF_ELEMENT = r"^<([\w$.]+) (\w[^<]*[^/<])>$"

_OF_SCRIPTS = (
    *_WITH_BODY,
    (r"^((?:export |default |async )*function\b[^{]*\)) \{", r"\1: $_ {"),
    (r"\bcatch \(([\w$]+)\)", r"catch (\1: $_)"),
    _WITH_RECEIVER,
    _NULL_SAFE,
    (r"^([\w.]+)\.(\$[A-Z_]+)$", r"\1?.\2"),
    (r"\b(from|import) (\$[A-Z_]+)$", r'\1 "\2"'),
    (_ANY_ELEMENT, r"<\1 $$$ />"),
    (_ANY_ELEMENT, r"<\1 $$$>$$$</\1>"),
    (_HEAD_OF_ELEMENT, r"<\1 $$$ \2 $$$ />"),
    (_HEAD_OF_ELEMENT, r"<\1 $$$ \2 $$$>$$$</\1>"),
    (r"\) =>", "): $_ =>"),
    (r"(?:^|(?<== ))(?=\([^()]*\) =>)", "async "),
    _WITH_ARGUMENTS,
    *_QUOTES,
)
_RESPELLINGS: dict[str, tuple[_Respelling, ...]] = {
    **dict.fromkeys(SCRIPTS, _OF_SCRIPTS),
    "c": (*_WITH_BODY, _METHOD_WITH_BODY, (r"^(?=(\.|->)\w)", "$_")),
    "cpp": (
        *_WITH_BODY,
        _METHOD_WITH_BODY,
        (r"^(?=(\.|->)\w)", "$_"),
        (r"^\w+\(", r"std::\g<0>"),
        (r"^\w+\(", r"::\g<0>"),
        (r"^(std::\w+)(\(\$\$\$\))?$", r"\1<$$$>\2"),
        _NEW_WITHOUT_ARGUMENTS,
        (r"^delete ", "delete[] "),
        # Without the semicolon, a function's body would be a variable's value.
        (r"(\)(?: \w+)*) \{ \$\$\$ \}$", r"\1 { $$$; }"),
    ),
    "csharp": (
        *_WITH_BODY,
        _WITH_BLOCK["csharp"],
        _METHOD_WITH_BODY,
        (r"\bcatch \(([\w$.]+)\)", r"catch (\1 $_)"),
        (r"^\[([\w.]+)\]$", r"[\1($$$)]"),
        _WITH_RECEIVER,
        _NULL_SAFE,
        (r"^(new [^(]+)\(\$\$\$\)$", r"\1 { $$$ }"),
        _WITH_TYPES,
        (r"\{\s*(\$\$\$\w*)\s*\}", r"{ \1; }"),  # Without the semicolon, a name is no statement.
    ),
    "go": (
        *_WITH_BODY,
        _WITH_RECEIVER,
        _TYPED_IN_GO,
        (r"^if (?=[^;{]*\{)", "if $_; "),
        (r"^(import (?:[\w.] )?)(\$[A-Z_]+)$", r'\1"\2"'),
    ),
    "java": (
        *_WITH_BODY,
        _WITH_BLOCK["java"],
        _METHOD_WITH_BODY,
        (r"\bcatch \((?!final )", r"\g<0>final "),
        (r"^import (?!static )", "import static "),
        _WITH_RECEIVER,
        (r"^(new [\w.]+)(\(.*\))$", r"\1<$$$>\2"),
        _WITH_ARGUMENTS,
    ),
    "kotlin": (
        *_WITH_BODY,
        _WITH_RECEIVER,
        _NULL_SAFE,
        _TYPED_AFTER_A_COLON,
        *_TRAILING_BLOCKS,
        _WITH_TYPES,
        _WITH_ARGUMENTS,
        (r"^@(?=\w+\()", "@file:"),
    ),
    "php": (
        *_WITH_BODY,
        _WITH_BLOCK["php"],
        (r"^(?=->)", "$_"),
        (r"^(\$[A-Z_]+)->", r"\1?->"),
        (r"\b(new |catch \()(?=\w)|^(?=\w+(?:\(|::))", r"\1\\"),
        _NEW_WITHOUT_ARGUMENTS,
        # Where only a variable can stand, the metavariable is its name. ast-grep writes a metavariable with `µ`.
        (r"(?<=[\w(,] |\w\()\$([A-Z_]+)(?=$|[,)]| =)(?<!^)", r"$µ\1"),
        (r"\$\$\$(?=, \??[\w\\]+ \$.*\{)", "$$$ $µ_"),  # Among parameters.
        *_QUOTES,
    ),
    "python": (
        (r"^((?:async )?def [\w$]+):", r"\1($$$):"),
        (r"^((?:async )?def .*[(, ][\w$]+)=", r"\1: $_ = "),
        (r"^[\w$]+: [^=]+$", r"\g<0> = $_"),
        (r"^except ([\w.]+)(?=:| as )", r"except ($$$, \1, $$$)"),
        (r"^(except (?:[\w.]+|\(.*\))):", r"\1 as $_:"),
        (r"^(?:async )?with ", r"\g<0>$$$, "),
        (r"^((?:async )?with \$\$\$, [^:]*):", r"\1, $$$:"),
        (r"(?<=, )\(\$\$\$\)", "($_, $$$)"),  # A tuple.
        (r"^((?:from \S+ )?import) ([\w.]+|\$[A-Z]\w*)$", r"\1 $$$, \2"),
        (r"^(from \S+ )?import (\$\$\$, )?[\w.]+$", r"\g<0> as $_"),
        _WITH_RECEIVER,
        _WITH_ARGUMENTS,
        *_QUOTES,
    ),
    "ruby": (
        (r"^(?=(?:if|unless|while|until) (?!.*\bend$).*$)", "$_ "),
        (r"^(?:def|class|module|if|unless|while|until) (?!.*\bend$).*", "\\g<0>\n$$$\nend"),
        _WITH_RECEIVER,
        (r"^(\$[A-Z_]+)\.", r"\1&."),
        (r"^(?=[A-Z]\w*\.)", "::"),
        (r"^([\w$.:&]+[?!]?)\((.+)\)$", r"\1 \2"),
        (r"^(?!(?:def|class|module|rescue|return) )([\w$.:&]+[?!]?) ([\"':$][^{]*)$", r"\1(\2)"),
        (r"\s+do\s+(\$\$\$\w*)\s+end$", r" { \1 }"),
        (r"(?<=[\w)?!]) \{ (\$\$\$\w*) \}$", " do\n\\1\nend"),
        *_QUOTES,
    ),
    "rust": (
        *_WITH_BODY,
        _WITH_RECEIVER,
        (r"^([\w$.:]+)(\([^()]*\))$", r"\1::<$$$>\2"),
        (r"^[\w:]+!$", r"\g<0>($$$)"),
        (r"^#\[", "#!["),
    ),
    "swift": (
        *_WITH_BODY,
        _WITH_RECEIVER,
        _NULL_SAFE,
        _TYPED_AFTER_A_COLON,
        *_TRAILING_BLOCKS,
        (r"(?<=\w): \$\$\$\)", ": $_, $$$)"),
    ),
}


def spellings(pattern: str, language: str, *, has_no_body: bool) -> list[str]:
    """The pattern itself is the first."""
    found = [pattern]
    for respelling in (*_RESPELLINGS.get(language, ()), *_WITHOUT_COMMAS):
        if has_no_body and respelling in (*_WITH_BODY, *_WITH_BLOCK.values(), _METHOD_WITH_BODY):
            continue
        found += [re.sub(*respelling, each) for each in found]
        found = list(dict.fromkeys(found))
    return found
