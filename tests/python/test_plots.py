import coset
import pytest
from matplotlib import pyplot
from support import KICKED, close

STEP = KICKED / "step.qasm"


@pytest.fixture(autouse=True)
def drawn():
    yield
    for number in pyplot.get_fignums():
        pyplot.figure(number).canvas.draw()
    pyplot.close("all")


def test_steps_of_a_run_and_of_an_evolution():
    result = coset.expectation(STEP, "Z62", repeat=3)
    upper, lower = coset.plot.steps(result)
    assert upper.lines[0].get_xydata().tolist() == [[i + 1, step.value] for i, step in enumerate(result.steps)]
    assert list(lower.lines[0].get_ydata()) == [step.terms for step in result.steps]

    coset.plot.steps(coset.evolve("X0", "Z0", time=1, steps=2), axes=(upper, lower), label="second")
    assert (list(upper.lines[1].get_xdata()), upper.lines[1].get_label()) == ([0.5, 1], "second")
    assert lower.get_xlabel() == "time"


@pytest.mark.parametrize(("rule", "numbers"), [("plain", [1, 2, 3, 4]), ("guided", [4])])
def test_each_step_has_a_bar_for_its_uncertainty(rule, numbers):
    result = coset.expectation(STEP, "Z62", repeat=4, cutoff=0.01, rule=rule)
    bars = [bar.tolist() for bar in coset.plot.steps(result)[0].collections[0].get_segments()]
    assert bars == [
        [[number, step.value - step.uncertainty], [number, step.value + step.uncertainty]]
        for number, step in zip(numbers, result.steps, strict=True)
    ]
    assert result.uncertainty > 0


@pytest.mark.parametrize("cutoffs", [[0.1, 0.01, 0.001], [0.1, 0]])
def test_convergence(cutoffs):
    result = coset.converge(STEP, "Z62", repeat=3, cutoffs=cutoffs)
    upper, _ = coset.plot.convergence(result)
    assert upper.lines[0].get_xydata().tolist() == [[run.cutoff, run.value] for run in result.runs]
    left, right = upper.get_xlim()
    assert left >= cutoffs[0] and cutoffs[-1] >= right


def test_each_rule_of_a_ladder_has_a_line():
    result = coset.converge(STEP, "Z62", repeat=5, tolerance=0.05, max_seconds=1000)
    upper, _ = coset.plot.convergence(result)
    assert [line.get_label() for line in upper.lines] == ["plain", "guided 1", "guided 0.5"]
    assert sum(len(line.get_xdata()) for line in upper.lines) == len(result.runs)


def test_spectrum():
    axes = coset.plot.spectrum(coset.propagate(coset.Circuit(3), "3 X0 + 4 Z1 + 2 X0 X1 X2").sum)
    assert [(bar.get_center()[0], bar.get_height()) for bar in axes.patches] == [(1, close(25)), (3, 4)]
