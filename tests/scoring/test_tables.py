import csv
import io
import logging
import shlex

import pytest

from express_eqa.base.components import ComponentRecord
from express_eqa.models.calls import ModelCall, usage_by_role
from express_eqa.scoring.scored_run import ScoredRun
from express_eqa.scoring.tables import format_comparison, format_groups, format_scores
from express_eqa.workflows.compare import compare
from express_eqa.workflows.score import score
from tests.support.metrics import Lenient
from tests.support.scored_runs import question, write_run

STYLES = ["text", "markdown", "csv", "latex"]


def csv_of(table):
    return list(csv.DictReader(io.StringIO(table)))


def sweep(folder, *runs):
    """Each run is its seed, its setting `agent.range`, and how many of five answers are wrong."""
    paths = [
        write_run(
            folder / f"run{number}",
            [{"response": "Red."}] * wrong + [{}] * (5 - wrong),
            seed=seed,
            settings={"agent.range": value, "agent.same": 1},
        ).path
        for number, (seed, value, wrong) in enumerate(runs)
    ]
    return compare(paths, Lenient, "evidence")


def test_runs_that_differ_only_in_seed_share_a_row_under_their_settings(tmp_path):
    found = sweep(tmp_path, (0, 2.5, 0), (0, 5, 5), (1, 2.5, 1), (1, 5, 5), (2, 2.5, 2))
    near, far = found.groups
    assert (near.seeds, near.settings, far.settings) == ((0, 1, 2), {"agent.range": 2.5}, {"agent.range": 5})
    assert dict(near.metrics["C_star"]) == {"mean": 84, "std": 16}
    assert r"2.5 & 3 & 15 & 82.0 $\pm$ 18.0 & 84.0 $\pm$ 16.0" in format_groups(found, "latex")
    assert "84.0 ± 16.0" in format_comparison(found)
    rows = csv_of(format_groups(found, "csv"))
    assert [(row["agent.range"], row["C*"], row["C* std"]) for row in rows] == [
        ("2.5", "84.0", "16.0"),
        ("5", "20.0", "0.0"),
    ]


def test_only_the_setting_that_was_chosen_is_named_and_an_uncalled_model_splits_no_group(tmp_path):
    small = {"models": {"answer": "hf:small"}, "settings": {"models.answer.revision": "a", "agent.crutch": 1}}
    large = {"models": {"answer": "hf:large"}, "settings": {"models.answer.revision": "b"}}
    also = large | {"models": large["models"] | {"planner": "hf:large"}}
    runs = [
        write_run(tmp_path / str(n), [{}], seed=n, **fields).path
        for n, fields in enumerate([small, large, also])
    ]
    assert [(group.seeds, group.settings) for group in compare(runs, Lenient, "evidence").groups] == [
        ((0,), {"models.answer": "hf:small"}),
        ((1, 2), {"models.answer": "hf:large"}),
    ]


def test_a_copy_or_a_run_of_other_questions_is_no_further_seed(tmp_path):
    copies = sweep(tmp_path, (0, 1, 0), (0, 1, 0))
    assert [group.seeds for group in copies.groups] == [(0,), (0,)]
    runs = [write_run(tmp_path / str(seed), [{}] * (seed + 1), seed=seed).path for seed in range(2)]
    assert len(compare(runs, Lenient, "evidence").groups) == 2


@pytest.mark.parametrize("style", STYLES)
def test_a_type_named_all_does_not_replace_the_overall_row(tmp_path, style):
    write_run(tmp_path, [{}, {"response": "Red."}], [question(0), question(1, type="all")])
    lines = format_scores(score(tmp_path, Lenient, "evidence"), style).splitlines()
    overall, own = [line for line in lines if " all " in f" {line.replace(',', ' ')}" and "0" in line]
    assert "60.0" in overall and "all (type)" in own and "20.0" in own


def test_tables_name_the_models_really_called_and_the_components(tmp_path):
    usage = usage_by_role([ModelCall(role="planner", model="openai:big")] * 15)
    agent = ComponentRecord(name="mine:Agent", version="7", code="0123456789abcdef")
    run = write_run(tmp_path, [{"usage": usage}], models={"answer": "hf:idle"}, components={"agent": agent})
    scores = ScoredRun(run).scores
    assert (scores.models, scores.model_calls) == ({"planner": "openai:big"}, 15)
    for style in STYLES:
        table = format_scores(scores, style)
        assert "openai:big" in table and "idle" not in table
        assert "agent mine:Agent version 7 (code 01234567)" in table


def test_a_run_that_did_not_record_its_models_takes_them_from_its_settings(tmp_path):
    run = write_run(tmp_path, [{"usage": {"answer": {"calls": 15}}}], settings={"models.answer": "hf:a/b"})
    assert ScoredRun(run).scores.models == {"answer": "hf:a/b"}


@pytest.mark.parametrize("style", STYLES)
def test_the_any_step_rule_is_named(tmp_path, style):
    write_run(
        tmp_path, [{"evidence_rule": "any-step"}, {"evidence_rule": "any-step", "evidence_seen": False}]
    )
    scores = score(tmp_path, Lenient, "evidence")
    assert (scores.C, scores.evidence_seen) == (50, 50)
    assert "2 of 2 questions have no single goal view" in format_scores(scores, style)


def test_csv_leaves_the_rounding_to_its_reader(tmp_path):
    write_run(tmp_path, [{"final_distance": 1.00499}, {"final_distance": 1.00497}])
    scores = score(tmp_path, Lenient, "evidence")
    assert csv_of(format_scores(scores, "csv"))[0]["d_T"] == "1.00498"
    assert "1.00 [" in format_scores(scores)


def test_a_change_of_scoring_is_told_with_the_way_back(eqa, tmp_path, caplog):
    run = write_run(tmp_path / "my run", [{}, {"evidence_seen": False}])
    with caplog.at_level(logging.WARNING):
        for grounding in ("evidence", "evidence", "model"):
            score(run.path, Lenient, grounding)
    (message,) = caplog.messages
    assert "now use model grounding, not evidence grounding as before: C was 50.0 and is 100.0" in message
    assert eqa(*shlex.split(message.split("`")[1])[1:]).returncode == 0
    assert ScoredRun(run).scores.C == 50
