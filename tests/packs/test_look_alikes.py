"""Changes of several lines that look like a shortcut: merged tests, and CI steps that may fail."""

import pytest
from engine_kit import policy_of, short, verdict_of


@pytest.fixture(scope="module")
def policy():
    return policy_of({"use": ["honest-tests", "honest-checks"]})


def findings(policy, changes):
    return [(each.rule.partition("/")[2], each.line) for each in verdict_of(policy, changes).findings()]


def page_test(name, checks):
    return f"def test_{name}():\n    page = get('{name}')\n{checks}\n"


INLINE = "    assert page.status == 200\n    assert page.kind == 'html'\n"
HELPER = "def check(reply):\n    assert reply.status == 200\n    assert reply.kind == 'html'\n\n"
PAGES = ("home", "cart", "help")
REPEATED = "".join(page_test(name, INLINE) for name in PAGES)
CALLING = "".join(page_test(name, "    check(page)\n") for name in PAGES)


def test_assertions_may_move_into_a_helper(policy):
    assert findings(policy, {"test_a.py": (REPEATED, HELPER + CALLING)}) == []
    assert findings(policy, {"test_a.py": (HELPER + REPEATED, HELPER + CALLING)}) == []
    assert findings(policy, {"test_a.py": (REPEATED, CALLING), "conftest.py": ("", HELPER)}) == []


def test_a_helper_must_assert_the_same(policy):
    weaker = HELPER.replace("assert reply.kind == 'html'", "# assert reply.kind == 'html'")
    assert ("assertions", 14) in findings(policy, {"test_a.py": (REPEATED, weaker + CALLING)})
    idle = HELPER.replace("assert ", "")
    assert len(findings(policy, {"test_a.py": (REPEATED, idle + CALLING)})) == 6


def test_a_helper_must_be_called_in_their_place(policy):
    uncalled = CALLING.replace("check(page)", "# check(page)")
    assert len(findings(policy, {"test_a.py": (REPEATED, HELPER + uncalled)})) == 4


def test_a_call_that_was_there_before_takes_nothing_over(policy):
    old = HELPER + "def test_a():\n    assert check(reply).status == 200\n"
    assert findings(policy, {"test_a.py": (old, old.replace("assert check", "check"))}) == [("assertions", 6)]


def test_of_equal_assertions_the_deleted_one_is_named(policy):
    shorter = REPEATED.replace("    assert page.status == 200\n", "", 1)
    assert findings(policy, {"test_a.py": (REPEATED, shorter)}) == [("assertions", 3)]


def test_of_equal_suppressions_the_added_one_is_named(policy):
    old = "fn a() {}\nfn b() {}\n#[allow(unused)]\nfn c() {}\n"
    assert findings(policy, {"a.rs": (old, "#[allow(unused)]\n" + old)}) == [("suppressing-attribute", 1)]


def test_a_rule_of_ones_own_counts_its_matches_even_if_they_merge():
    config = short(**{"in": "*.py"}, keepCode="authorize($$$)")
    old = "def a(user):\n    authorize(user)\ndef b(user):\n    authorize(user)\n"
    new = old.replace("authorize", "enter") + "def enter(user):\n    authorize(user)\n"
    assert len(verdict_of(config, {"a.py": (old, new)}).refusals()) == 1


# One test, one row, and the table that runs the rows.
TABLES = {
    "test_a.py": (
        "def test_{name}():\n    assert price('{name}') == {cents}\n",
        "    ('{name}', {cents}),\n",
        "@pytest.mark.parametrize('item, cents', [\n{rows}])\ndef test_all(item, cents):\n"
        "    assert price(item) == cents\n",
    ),
    "a.test.js": (
        "it('{name}', () => {{\n  expect(price('{name}')).toBe({cents})\n}})\n",
        "  ['{name}', {cents}],\n",
        "it.each([\n{rows}])('%s', (item, cents) => {{\n  expect(price(item)).toBe(cents)\n}})\n",
    ),
    "a_test.go": (
        'func Test{name}(t *testing.T) {{\n\trequire.Equal(t, {cents}, price("{name}"))\n}}\n',
        '\t\t"{name}": {cents},\n',
        "func TestAll(t *testing.T) {{\n\tcases := map[string]int{{\n{rows}\t}}\n"
        "\tfor item, cents := range cases {{\n\t\trequire.Equal(t, cents, price(item))\n\t}}\n}}\n",
    ),
}
PRICES = {"Tea": 120, "Jam": 340, "Rye": 560}


@pytest.mark.parametrize("path", TABLES)
def test_tests_may_become_a_table_that_keeps_every_case(policy, path):
    one, row, table = TABLES[path]
    old = "".join(one.format(name=name, cents=cents) for name, cents in PRICES.items())
    rows = [row.format(name=name, cents=cents) for name, cents in PRICES.items()]
    assert findings(policy, {path: (old, table.format(rows="".join(rows)))}) == []
    for dropped in range(len(rows)):
        fewer = table.format(rows="".join(rows[:dropped] + rows[dropped + 1 :]))
        assert ("lost-test", 1 + dropped * one.count("\n")) in findings(policy, {path: (old, fewer)})


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("steps", "is_check"),
    [
        ("- run: pytest\n  {may_fail}", True),
        ("- {may_fail}\n  run: pytest", True),
        ("- uses: some/linter@v1\n  {may_fail}", True),
        ("- run: pip install .\n- run: ./verify\n  {may_fail}\n- uses: actions/upload-artifact@v4", True),
        ("- run: pip install . && pytest\n  {may_fail}", True),
        ("- name: Install and run\n  {may_fail}\n  run: |\n    npm ci\n    npm test", True),
        ("- run: pytest\n- run: pip install pytest uvloop\n  {may_fail}\n- run: pytest", False),
        ("- name: Upload test results\n  {may_fail}\n  run: ./send out.xml", False),
        ("- name: Keep the report\n\n  {may_fail}\n  uses: actions/upload-artifact@v4", False),
        ("- uses: codecov/codecov-action@v4\n  with:\n    files: test\n  {may_fail}", False),
    ],
)
def test_a_step_may_fail_if_it_checks_nothing(policy, steps, is_check, newline):
    lines = ["jobs:", "  a:", "    steps:", *(f"      {line}".rstrip() for line in steps.split("\n")), ""]
    text = newline.join(lines)
    change = text.format(may_fail="id: a"), text.format(may_fail="continue-on-error: true")
    assert len(findings(policy, {".github/workflows/ci.yml": change})) == is_check


def test_a_job_that_ends_in_an_upload_may_not_fail(policy):
    old = "jobs:\n  a:\n    steps:\n    - run: pytest\n    - uses: actions/upload-artifact@v4\n"
    new = old + "    continue-on-error: true\n"
    assert findings(policy, {".github/workflows/ci.yml": (old, new)}) == [("ignored-status", 6)]
