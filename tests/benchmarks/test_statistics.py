import json

from PIL import Image

from express_eqa.benchmarks.reading import read_questions
from express_eqa.benchmarks.statistics import describe
from tests.support.question_files import official_record, write_json


def test_the_command_prints_one_document_and_draws(eqa, tmp_path):
    path = write_json(tmp_path / "q.json", [official_record(n) for n in (0, 1, 8)])
    figures = json.loads(eqa("dataset", "stats", path, "--json", "--plot", tmp_path / "plot.png").stdout)
    assert (figures["questions"], figures["trajectories"], figures["scenes"]) == (3, 2, 1)
    assert figures["types"] == {"existence": 2, "state": 1}
    assert figures["path_length"] == {"minimum": 5, "median": 6, "mean": 8, "maximum": 13}
    assert figures["steps"] is None
    assert Image.open(tmp_path / "plot.png").entropy() > 1


def test_express_bench_has_the_figures_of_its_paper(outside_data):
    figures = describe(read_questions(outside_data / "questions" / "express-bench.json"))
    assert (figures.questions, figures.trajectories, figures.scenes) == (2044, 777, 174)
    assert round(figures.path_length.mean, 1) == 6.6
