"""The built-in sampler as a patch, and diffs of a real FreeBSD tree."""
import re
import shutil
import subprocess

import pytest

from conftest import TOP, outside

SAMPLER = TOP / "kernel-patches"
HUNK = re.compile(r"^(@@ .*? @@).*", re.M)


def run(*command, **options):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE,
                          text=True, **options).stdout


def git(folder, *args, **options):
    return run("git", "-c", "user.name=A", "-c", "user.email=a@example.org",
               *args, cwd=folder, **options)


@pytest.fixture(scope="module")
def patch():
    return run(SAMPLER / "make-patch")


def places(pmcsim, diff):
    hunks = pmcsim.json("list", "hunks", "-", input=diff)
    return sorted((hunk["name"], hunk["about"].split(",")[0])
                  for hunk in hunks if hunk["name"] != "note")


def test_the_patch_only_adds_lines(patch):
    assert not re.search(r"^( |-(?!-- )).*", patch, re.M)
    assert all(re.match(r"@@ -\d+,0 ", header)
               for header in HUNK.findall(patch))


def test_the_patch_samples_as_the_built_in_subject_does(pmcsim, patch):
    args = ["--trace", TOP / "fixtures/traces/steps.csv", "--format", "csv"]
    ours = pmcsim("run", *args).stdout
    assert pmcsim("run", "-", *args, input=patch).stdout == ours
    assert ours.count("\n") > 20


def test_the_manual_page_passes_mandoc():
    done = subprocess.run(
        ["mandoc", "-Tlint", SAMPLER / "share/man/man9/pmc_sample.9"],
        capture_output=True, text=True)
    # FreeBSD's other pages are not installed here.
    assert [line for line in (done.stdout + done.stderr).splitlines()
            if "referenced manual not found" not in line] == []


CONSUMER = r"""
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#define _KERNEL
#include "pmc_sample.h"
#define SHOW(x) printf("%s %zu\n", #x, (size_t)(x))
#define FIELD(f) SHOW(offsetof(struct pmc_sample_info, f)); SHOW(sizeof(s.f))
extern int pmc_sample_start(enum pmc_sample_event, uint64_t,
    void (*)(const struct pmc_sample_info *, void *), void *);
extern void pmc_sample_stop(void);
int main(void) {
    struct pmc_sample_info s;
    SHOW(sizeof(s)); SHOW(sizeof(pmc_sample_cb_t));
    SHOW(PMC_SAMPLE_EV_CPU_CYCLES);
    SHOW(PMC_SAMPLE_F_USERMODE); SHOW(PMC_SAMPLE_F_FREQ_VALID);
    FIELD(hs_pid); FIELD(hs_tid); FIELD(hs_cpu); FIELD(hs_nframes);
    FIELD(hs_flags); FIELD(hs_tsc); FIELD(hs_pmc_id); FIELD(hs_freq_mhz);
    FIELD(hs_reserved); FIELD(hs_pc);
}
"""


def test_a_consumer_of_d59230_sees_the_same_interface(d59230, tmp_path):
    def interface(folder):
        run("gcc", "-Werror", "-I", folder, "-o", tmp_path / "consumer",
            "-xc", "-", input=CONSUMER)
        return run(tmp_path / "consumer")
    added = d59230.read_text().split("+++ b/sys/sys/pmc_sample.h")[1]
    (tmp_path / "pmc_sample.h").write_text(
        "\n".join(re.findall(r"^\+(.*)", added, re.M)))
    assert interface(SAMPLER / "sys/sys") == interface(tmp_path)


@pytest.fixture
def tree(patch, tmp_path):
    """A repository of the files that the patch touches, without the patch."""
    source = outside("PMCSIM_FREEBSD", "FreeBSD 15.0's source")
    folder = tmp_path / "src"
    for name in re.findall(r"^--- a/(.*)", patch, re.M):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(source / name, folder / name)
    git(folder, "init", "-q")
    git(folder, "add", ".")
    git(folder, "commit", "-qm", "Base")
    return folder


def test_git_places_the_patch_on_a_tree_that_has_moved_on(patch, tree):
    git(tree, "apply", "--index", "--unidiff-zero", input=patch)
    assert set(re.findall(r"^index .*", patch, re.M)) <= set(
        git(tree, "diff", "--full-index", "HEAD").splitlines())
    patched = {name: (tree / name).read_text()
               for name in re.findall(r"^--- a/(.*)", patch, re.M)}

    git(tree, "reset", "-q", "--hard")
    for name in patched:
        (tree / name).write_text("later\n" * 50 + (tree / name).read_text())
    git(tree, "commit", "-qam", "Later")
    git(tree, "apply", "--3way", "--unidiff-zero", input=patch)
    for name, text in patched.items():
        assert (tree / name).read_text() == "later\n" * 50 + text


def raw(diff):
    """As Phabricator serves it."""
    return re.sub(r"^index .*\n", "", HUNK.sub(r"\1", diff), flags=re.M)


def subversion(diff):
    diff = re.sub(r"^diff --git \S+ b/(.*)\n(new file .*\n)?",
                  r"Index: head/\1\n" + "=" * 67 + "\n", raw(diff), flags=re.M)
    return re.sub(r"^(---|\+\+\+) [ab]/(.*)", r"\1 head/\2\t(revision 1)",
                  diff, flags=re.M)


def page(diff):
    lines = (" ".join(line.split()) for line in raw(diff).splitlines())
    return "A page\n" + "\n".join(filter(None, lines)) + "\n\nFile Metadata\n"


def test_every_form_of_a_diff_is_placed_alike(pmcsim, patch, tree):
    git(tree, "apply", "--index", "--unidiff-zero", input=patch)
    git(tree, "commit", "-qm", "Add the sampler")
    usual = git(tree, "diff", "HEAD~")
    forms = [
        *(git(tree, "diff", f"-U{n}", "HEAD~") for n in (*range(2, 11), 9999)),
        git(tree, "diff", "--no-prefix", "HEAD~"),
        git(tree, "diff", "--relative=sys", "HEAD~"),
        git(tree, "diff", "--function-context", "HEAD~"),
        git(tree, "show", "--stat", "-p"),
        git(tree, "format-patch", "--stdout", "--cover-letter", "-1"),
        raw(usual), raw(git(tree, "diff", "-U9999", "HEAD~")),
        subversion(usual), page(usual), page(usual).replace("\n", "\r\n"),
        usual.replace("\n", "\r\n"), usual.expandtabs(),
        usual.replace(" ", "\xa0"), f"```diff\n{usual}```\n",
    ]
    for i, form in enumerate(forms):
        assert places(pmcsim, form) == places(pmcsim, patch), i
    assert "has no context" in pmcsim(
        "check", "-", input=git(tree, "diff", "-U0", "HEAD~"), status=2).stderr


def test_a_series_is_judged_by_its_end(pmcsim, patch, tree):
    def check(patches):
        series = git(tree, "format-patch", "--stdout", f"-{patches}")
        return pmcsim("check", "-", "--only", "clamp-*@zen2", input=series,
                      status=2 - patches)
    git(tree, "apply", "--index", "--unidiff-zero", input=patch)
    handler = tree / "sys/dev/hwpmc/hwpmc_amd.c"
    right = handler.read_text()
    handler.write_text(right.replace("v = pmc_sampler", "(void)pmc_sampler"))
    git(tree, "commit", "-qam", "Add the sampler")
    assert "period" in check(1).stdout
    handler.write_text(right)
    git(tree, "commit", "-qam", "Use the rescaled reload")
    check(2)


@pytest.mark.parametrize("name", ["amd", "core", "mod"])
def test_no_statement_goes_to_another_function(pmcsim, tree, name):
    """Each blank line of the driver gets one, in a diff with no headings."""
    path = f"sys/dev/hwpmc/hwpmc_{name}.c"
    lines = (tree / path).read_text().splitlines(True)
    function, placed = None, 0
    for i, line in enumerate(lines):
        if match := re.match(r"(\w+)\(|}", line):
            function = match[1]
        if function is None or line != "\n":
            continue
        old = [" " + line for line in lines[i - 3:i + 3]]
        diff = (f"--- a/{path}\n+++ b/{path}\n@@ -{i - 2},6 +{i - 2},7 @@\n"
                + "".join([*old[:3], "+\thook();\n", *old[3:]]))
        done = subprocess.run([pmcsim.program, "list", "hunks", "-"],
                              input=diff, capture_output=True, text=True)
        assert done.returncode == 2 or done.stdout.startswith(function + ".")
        placed += done.returncode == 0
    assert placed >= 15
