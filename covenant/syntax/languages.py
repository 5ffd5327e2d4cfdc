"""The languages that ast-grep parses, and how a file's name shows its own."""

import functools
import posixpath

from msgspec import Struct


class Grammar(Struct, frozen=True):
    """The last four fields list, between spaces, extensions and kinds of nodes."""

    name: str  # As ast-grep calls it.
    extensions: str  # ast-grep knows the first, which its copy of a file is given.
    comments: str
    strings: str
    interpolations: str = ""  # Code within a string.


_SCRIPT_COMMENTS = "comment html_comment hash_bang_line"
_SCRIPT_STRINGS = "string template_string jsx_text regex"

GRAMMARS = {
    grammar.name: grammar
    for grammar in (
        Grammar(
            "bash",
            "sh bash bats ksh zsh",
            "comment",
            "string raw_string ansi_c_string heredoc_body",
            "command_substitution expansion simple_expansion",
        ),
        Grammar("c", "c", "comment", "string_literal char_literal"),
        # A header can be C or C++, and the grammar of C++ reads nearly all of C.
        Grammar(
            "cpp", "cpp cc cxx c++ h hh hpp hxx cu ino", "comment", "string_literal raw_string_literal char_literal"
        ),
        Grammar(
            "csharp",
            "cs",
            "comment",
            "string_literal raw_string_literal verbatim_string_literal character_literal"
            " interpolated_string_expression",
            "interpolation",
        ),
        Grammar("css", "css scss", "comment js_comment", "string_value"),
        Grammar(
            "dart",
            "dart",
            "comment block_comment documentation_comment documentation_block_comment",
            "string_literal",
            "template_substitution",
        ),
        Grammar("elixir", "ex exs", "comment", "string charlist sigil", "interpolation"),
        Grammar("go", "go", "comment", "raw_string_literal interpreted_string_literal rune_literal"),
        Grammar("haskell", "hs", "comment haddock", "string"),
        Grammar(
            "hcl",
            "hcl tf tfvars nomad",
            "comment",
            "string_lit quoted_template heredoc_template",
            "template_interpolation",
        ),
        Grammar("html", "html htm xhtml", "comment", "text quoted_attribute_value"),
        Grammar("java", "java", "line_comment block_comment", "string_literal character_literal"),
        Grammar("javascript", "js cjs mjs jsx", _SCRIPT_COMMENTS, _SCRIPT_STRINGS, "template_substitution"),
        Grammar("json", "json jsonc", "comment", "string"),
        Grammar(
            "kotlin",
            "kt kts",
            "line_comment multiline_comment",
            "string_literal character_literal",
            "interpolated_expression interpolated_identifier",
        ),
        Grammar("lua", "lua", "comment hash_bang_line", "string"),
        Grammar("markdown", "md markdown", "", ""),
        Grammar("nix", "nix", "comment", "string_expression indented_string_expression", "interpolation"),
        Grammar("php", "php", "comment", "string encapsed_string heredoc nowdoc"),
        Grammar("python", "py pyi pyw bzl bazel", "comment", "string", "interpolation"),
        Grammar("ruby", "rb rake gemspec ru", "comment", "string heredoc_body regex string_array", "interpolation"),
        Grammar("rust", "rs", "line_comment block_comment shebang", "string_literal raw_string_literal char_literal"),
        Grammar(
            "scala",
            "scala sc sbt",
            "comment block_comment",
            "string interpolated_string character_literal",
            "interpolation",
        ),
        Grammar("solidity", "sol", "comment", "string"),
        Grammar(
            "swift",
            "swift",
            "comment multiline_comment",
            "line_string_literal multi_line_string_literal raw_string_literal regex_literal",
            "interpolated_expression",
        ),
        Grammar("tsx", "tsx", _SCRIPT_COMMENTS, _SCRIPT_STRINGS, "template_substitution"),
        Grammar("typescript", "ts cts mts", _SCRIPT_COMMENTS, _SCRIPT_STRINGS, "template_substitution"),
        Grammar("yaml", "yaml yml", "comment", "double_quote_scalar single_quote_scalar block_scalar"),
        Grammar("zig", "zig", "comment", "string"),
    )
}
BY_EXTENSION = {extension: name for name, grammar in GRAMMARS.items() for extension in grammar.extensions.split()}
_BY_FILE_NAME = {"Gemfile": "ruby", "Rakefile": "ruby"}
PROSE = "markdown"  # Unknown to a rule that is not about it in particular.
SCRIPTS = ("javascript", "typescript", "tsx")
_FAMILIES = (SCRIPTS, ("c", "cpp"))


@functools.lru_cache(maxsize=16)  # Each rule asks about the same file.
def language_of(path: str) -> str | None:
    name = posixpath.basename(path)
    _, dot, extension = name.rpartition(".")
    if not dot:
        return _BY_FILE_NAME.get(name)
    return BY_EXTENSION.get(extension.lower())


def family_of(language: str) -> tuple[str, ...]:
    """Whoever writes a rule for TypeScript means TSX too."""
    return next((family for family in _FAMILIES if language in family), (language,))
