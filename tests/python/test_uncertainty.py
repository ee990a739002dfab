"""How results report their uncertainty, and what a guided run refuses. The simulator's tests check the figures."""

import math
import pickle

import coset
import numpy as np
import pytest
from support import KICKED, close

STEP = KICKED / "step.qasm"


def turn():
    return coset.Circuit(1).add("rx", [0], [0.3])


def test_steps_and_overlaps_have_the_uncertainties_of_the_command_and_keep_them_in_a_file(command, tmp_path):
    theirs = command("run", STEP, "--observable=Z62", "--repeat=5", "--cutoff=1e-3", "--overlap=Z62 + 2 Y62")["steps"]
    ours = coset.propagate(STEP, "Z62", repeat=5, cutoff=1e-3, overlap=[("Z62", 1), ("Y62", 2)])
    coset.write_result(tmp_path / "r.h5", ours)
    for result in (ours, coset.read_result(tmp_path / "r.h5"), pickle.loads(pickle.dumps(ours))):
        for name in ("uncertainty", "uncertainty_kind", "meetings"):
            assert [getattr(step, name) for step in result.steps] == [step[name] for step in theirs]
        for name in ("overlaps", "overlap_uncertainty", "overlap_uncertainty_kind"):
            assert getattr(result, name).tolist() == [step[name] for step in theirs]
        assert (result.uncertainty, result.uncertainty_kind) == (theirs[-1]["uncertainty"], "estimate")


def test_a_repr_has_only_the_digits_that_are_supported():
    result = coset.expectation(turn(), "Z0", cutoff=0.3)
    assert (result.value, result.uncertainty) == (close(math.cos(0.3)), close(math.sin(0.3)))
    assert repr(result).startswith("Result(value=0.96 +- 0.31 (bound), terms=1, dropped_l1=0.29")
    assert repr(result.steps[0]).startswith("StepReport(value=0.96 +- 0.31 (bound), ")
    assert repr(coset.propagate(turn(), "Z0", cutoff=2)).startswith("PropagateResult(value=0.0 +- 1.0 (")


def test_the_uncertainty_can_be_turned_off():
    result = coset.expectation(turn(), "Z0", cutoff=0.3, overlap="Z0", uncertainty=False)
    assert math.isnan(result.uncertainty) and np.isnan(result.overlap_uncertainty).all()
    assert result.uncertainty_kind == "none"
    assert repr(result).startswith(f"Result(value={result.value}, ")


def test_a_guided_evolution_has_its_last_step_and_no_sum(tmp_path):
    result = coset.evolve("0.5 X0", "Z0", time=2, steps=4, rule="guided", guide_factor=0.25)
    assert (result.first_step, len(result.steps), result.times.tolist()) == (4, 1, [2])
    assert result.value == close(math.cos(2))
    for use in (
        lambda: result.sum.expectation(),
        lambda: pickle.loads(pickle.dumps(result)).sum.to_arrays(),
        lambda: coset.expectation(turn(), result.sum),
        lambda: coset.write_result(tmp_path / "r.h5", result),
        lambda: coset.propagate(turn(), "Z0", rule="guided"),
        lambda: coset.expectation(turn(), "Z0", rule="guided", overlap="Z0"),
    ):
        with pytest.raises(ValueError, match="a guided run keeps only the terms that count in its value"):
            use()
    for rule in ("plain", None):
        with pytest.raises(ValueError, match="guide_factor needs rule='guided'"):
            coset.expectation(turn(), "Z0", rule=rule, guide_factor=0.25)


def test_only_a_run_without_truncation_is_pointed_to_converge():
    with pytest.raises(coset.MemoryBudgetExceeded, match="No truncation was asked for. coset.converge"):
        coset.expectation(STEP, "Z62", repeat=6, backend="serial", memory_budget="2M")
    with pytest.raises(coset.MemoryBudgetExceeded) as caught:
        coset.expectation(STEP, "Z62", repeat=6, backend="serial", memory_budget="2M", cutoff=1e-9)
    assert "No truncation" not in str(caught.value)


@pytest.mark.parametrize("constant", [0, 7])
def test_under_noise_the_norm_kept_follows_a_conserved_observable(constant, tmp_path):
    # The rotations cancel and dephasing leaves Z0 alone. Truncation drops the Y0 of the two small rotations, so that of
    # the large one is left to the noise.
    step = coset.Circuit(1).apply(coset.Channel.dephasing(0.5), [0])
    step.add("rx", [0], [-0.4]).add("rx", [0], [0.2]).add("rx", [0], [0.2])
    observable = f"Z0 + {constant}"
    assert coset.expectation(step, observable, repeat=2).value == close(1 + constant)
    result = coset.propagate(step, observable, repeat=2, cutoff=0.25)
    coset.write_result(tmp_path / "r.h5", result)
    fallen_to = (math.cos(0.2) ** 2 * math.cos(0.4)) ** 2
    assert result.value == close(fallen_to + constant)
    assert result.norm_kept == coset.read_result(tmp_path / "r.h5").norm_kept == close(fallen_to)


def test_noise_alone_does_not_lower_the_norm_kept():
    circuit = coset.Circuit(1).add("rx", [0], [1e-4]).apply(coset.Channel.depolarizing(0.5), [0])
    result = coset.expectation(circuit, "Z0", repeat=3, cutoff=1e-3)
    assert result.dropped_l1 > 0 and result.value < 0.13 and result.norm_kept > 0.999
