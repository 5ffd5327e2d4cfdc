"""The vocabulary of the languages that are read as tokens, without a parser."""

from covenant.shell.inline.actions import by_name


class Dialect:
    """`actions` take paths. `opaque` words, and modules other than `modules`, may do anything."""

    def __init__(self, comment: str, concatenation: str, actions: dict[str, str], opaque: str, modules: str) -> None:
        self.comment = comment
        self.concatenation = concatenation
        self.actions = by_name(actions)
        self.opaque = opaque.split()
        self.modules = modules.split()
        self.backticks_run = "#" in comment


DIALECTS = {
    "javascript": Dialect(
        "//",
        "+",
        {
            "write": "writeFile appendFile createWriteStream truncate outputFile writeJson",
            "change": "chmod chown lchown utimes",
            "remove": "unlink",
            "remove-tree": "rm rmdir",
            "make-folder": "mkdir mkdtemp",
            "copy": "copyFile",
            "copy-tree": "cp",
            "rename": "rename",
            "link": "link",
            "symlink": "symlink",
            "open": "open",
            "shell": "exec",
            "program": "spawn execFile fork",
            "enter": "chdir",
        },
        "eval Function binding dlopen Bun Deno fetch constructor writeReport writeHeapSnapshot",
        "fs fs/promises path os util url crypto assert readline child_process process buffer zlib js-yaml yaml dotenv",
    ),
    "perl": Dialect(
        "#",
        ".",
        {
            "write": "truncate write_file spew spew_utf8 append_file edit_file sysopen",
            "change-all": "chmod chown utime",
            "remove-all": "unlink rmdir rmtree remove_tree",
            "make-folder": "mkdir make_path mkpath",
            "copy": "copy cp",
            "move": "move mv",
            "rename": "rename",
            "link": "link",
            "symlink": "symlink",
            "open": "open",
            "program": "system exec",
            "enter": "chdir",
        },
        "eval syscall dbmopen tie fork tempfile tempdir",
        "strict warnings utf8 feature v5 JSON List Data File POSIX Cwd Digest MIME Text Time",
    ),
    "ruby": Dialect(
        "#",
        "+",
        {
            "write": "write binwrite truncate touch",
            "change-all": "chmod chown",
            "remove-all": "delete unlink rm rm_f rm_r rm_rf rmdir rmtree remove remove_dir remove_entry",
            "make-folder": "mkdir mkdir_p",
            "copy": "cp copy copy_file install",
            "copy-tree": "cp_r",
            "move": "mv move",
            "rename": "rename",
            "link": "link ln",
            "symlink": "symlink ln_s ln_sf",
            "open": "open new",
            "program": "system exec spawn popen",
            "enter": "chdir",
        },
        "eval send instance_eval Pathname Open3",
        "json yaml fileutils set time date csv digest",
    ),
    "php": Dialect(
        "# //",
        ".",
        {
            "write": "file_put_contents touch",
            "change": "chmod chown",
            "remove": "unlink rmdir",
            "make-folder": "mkdir",
            "copy": "copy",
            "rename": "rename",
            "link": "link",
            "symlink": "symlink",
            "open": "fopen",
            "shell": "system exec shell_exec passthru popen",
            "enter": "chdir",
        },
        "eval include include_once require_once proc_open call_user_func new",
        "",
    ),
}
