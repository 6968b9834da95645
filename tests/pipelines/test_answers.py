"""The check of stored answers that an application asks for."""

import os
from pathlib import Path

import pytest
from harness import build, write
from harness import kiln as command
from test_check_pipelines import GROWTH, PICKS, with_idle_work_item

import kiln


def failure_of(context, *arguments):
    with pytest.raises(kiln.Error) as raised:
        context.check_answers(*arguments)
    return raised.value.status, str(raised.value)


def ran(context):
    return "include" in context.manifest()


def test_a_wrong_kernel_fails_each_time_and_is_not_recorded():
    build(GROWTH, "--answers", output="trusted.kiln")
    kiln.open("trusted.kiln").check_answers()
    build(GROWTH, *with_idle_work_item("true"))
    command("merge", "app.kiln", "trusted.kiln", "-o", "app.kiln")
    for _ in range(2):
        status, message = failure_of(kiln.open("app.kiln"), "model", "checked")
        assert status == "wrong result" and "grown" in message
    assert not Path("checked").exists()


def test_a_pass_is_repeated_only_for_another_bundle_or_driver():
    def checks(**options):
        context = kiln.open("app.kiln", bake_folder=os.environ["KILN_BAKE_FOLDER"], **options)
        context.check_answers(folder=Path("deep/checked"))
        return ran(context)

    build(GROWTH, "--answers", "--source-only")
    assert [checks(), checks(), checks(tag="update"), checks()] == [True, False, True, False]
    build(GROWTH.replace("gain = 1", "gain = 2"), "--answers", "--source-only")
    assert [checks(), checks()] == [True, False]


def test_a_folder_that_cannot_be_written_only_costs_time():
    build(PICKS, "--answers")
    context = kiln.open("app.kiln")
    context.check_answers(folder=write("file", "") / "checked")
    assert ran(context)
    assert "empty" in failure_of(context, None, "")[1]


def test_no_answers_is_no_pass():
    build(GROWTH)
    context = kiln.open("app.kiln")
    status, message = failure_of(context)
    assert status == "unsupported" and "--answers" in message
    assert failure_of(context, "other")[0] == "missing kernel"
