"""One trust-region descent, from a start to the nearest fit.

A cycle probes each axis once, and then takes steps of one evaluation each for as long as they pay.
Every step corrects the model. Only when steps fail, or promise little, does the next cycle begin.
The merit is the sum of squares, plus a price for broken constraints.
"""

import math

import numpy as np

from gamete.algorithms.gauss_newton.archive import RecentPoints
from gamete.algorithms.gauss_newton.model import Model
from gamete.algorithms.gauss_newton.noise import Noise
from gamete.algorithms.gauss_newton.parameters import Parameters
from gamete.algorithms.gauss_newton.probes import SHORTEST_PROBE, USUAL_PROBE, Probes
from gamete.algorithms.gauss_newton.stepping import Centre, Merit, choose_step
from gamete.algorithms.protocol.search import Task
from gamete.core.state import Context
from gamete.jit.arrays import Floats, Ints, Words
from gamete.jit.records import Record, record

#: What a point is for, unless it probes the axis of that number.
STEP, NOISE = -1, -2


@record
class DescentState(Record):
    rival: float
    is_thorough: int
    merit: float  # Of the centre, as the latest model has it.
    radius: float
    probe: float
    taken: float  # The length of the last step that succeeded.
    tried: float  # The length of the latest step.
    expected: float  # The gain that this round's step should bring, or 0 if it has no step.
    step_row: int  # That step's row in the archive, or -1.
    failures: int  # Steps in a row that brought too little.
    is_probing: int
    cycle_merit: float  # At the start of this cycle,
    cycle_gain: float  # and what its first step should have brought.
    slow_cycles: int
    is_converged: int


class Descent:
    """Offers rounds of points. Each result is added, and then the round is closed."""

    def __init__(self, task: Task, context: Context, parameters: Parameters) -> None:
        axes, self._parameters, self._is_noisy = len(parameters), parameters, task.noisy
        self.progress = context.record("progress", DescentState())
        self._noise = context.record("noise", Noise())
        self._start: Words = context.array("start", task.layout.words, np.uint64)
        self._window = axes + 4 + min(2 * axes, 100)
        self._archive = RecentPoints(context, self._window + axes + min(6 * axes, 100), axes)
        self._merit = Merit(task.goals.bounds, context.array("prices", len(task.goals.bounds)))
        self._residuals = slice(-len(task.goals.bounds) or None)
        self._probes = Probes(context, parameters)
        self._active = context.array("active", axes, np.bool_)
        self._probed_ahead = context.array("probed ahead", axes, np.bool_)

    @property
    def _centre(self) -> Centre:
        return Centre(self._archive.points[-1], self._archive.outputs[-1], self._probes.units)

    @property
    def genes(self) -> Words:
        """The centre, as one row."""
        return self._parameters.place(self._archive.points[-1:], self._start)

    @property
    def effects(self) -> Floats:
        return self._probes.effects(self._centre.point)

    @property
    def resolution(self) -> float:
        """The least change of the merit that stands out from the noise."""
        return self._noise.resolution(self.progress.merit, len(self._centre.outputs))

    def begin(self, genes: Words, outputs: Floats, rival: float, is_thorough: bool) -> None:
        """Start at an evaluated solution. Its genes that have no axis stay as they are.

        Args:
            rival: The descent ends once it cannot hope to beat this sum of squares.
            is_thorough: Go on while the gains are small, too.
        """
        progress, noise, point = self.progress, self._noise, self._parameters.locate(genes[None])[0]
        expects_noise = self._is_noisy or noise.is_large
        progress.as_array()[:] = noise.as_array()[:] = 0
        progress.radius, progress.taken = 1, 1
        progress.merit = progress.cycle_merit = math.inf
        progress.rival, progress.is_thorough = rival, is_thorough
        noise.probe = 10 * USUAL_PROBE * expects_noise
        self._start[:], self._active[:] = genes, self._parameters.active(genes)
        self._merit.prices[:] = 0
        self._archive.begin(point, outputs)
        self._probes.begin(point)
        self._probe_again(self._probe_after(1))

    def offer(self, spare: int) -> tuple[Words, Ints] | None:
        """The next candidates and what each is for, or None if the descent is over.

        `spare` more candidates than one can be evaluated at once.
        """
        try:
            offer = self._next_points(spare)
        except np.linalg.LinAlgError:  # Residuals near the limits of floating point.
            return None
        if offer is None or not np.isfinite(offer[0]).all():
            return None
        return self._parameters.place(offer[0], self._start), offer[1]

    def _next_points(self, spare: int) -> tuple[Floats, Ints] | None:
        progress, centre, awaited = self.progress, self._centre, self._probes.awaited
        progress.step_row, progress.expected, self._probed_ahead[:] = -1, 0, False
        if self._noise.is_wanted:
            return self._noise_points(), np.array([NOISE, NOISE])
        is_fresh = not len(awaited)
        if is_fresh or not (progress.is_probing or progress.failures >= 3):
            model = self._model()
            if self._noise.level:  # The model knows the centre better than one draw does.
                centre = centre._replace(outputs=model.predict(0 * centre.point))
            step, gain = choose_step(model, centre, progress.radius, self._parameters, self._merit)
            progress.merit = self._merit(centre.outputs).item()
            if is_fresh and self._is_over(gain):
                return None
            enough = min(0.02 * progress.cycle_gain, 0.02 * progress.merit)
            if is_fresh or gain > max(enough, self.resolution):
                progress.tried, progress.expected = math.sqrt(step @ step), gain
                return self._with_probes(centre.point + step * centre.units, spare)
        progress.is_probing = 1
        return self._probes.around(centre.point, awaited, progress.probe), awaited

    def _with_probes(self, point: Floats, spare: int) -> tuple[Floats, Ints]:
        """A step, and for spare workers the probes that would follow it."""
        if not spare:
            return point[None], np.array([STEP])
        axes = np.roll(self._active.nonzero()[0], -self._archive.added)[:spare]
        probes = self._probes.around(point, axes, self._probe_after(self.progress.tried))
        return np.vstack([point, probes]), np.append(STEP, axes)

    def _noise_points(self) -> Floats:
        parameters, (point, _, units) = self._parameters, self._centre
        move = units * max(self.progress.probe / 100, 1e-5) * (self._active & ~parameters.whole)
        move[point + 2 * move > parameters.high] *= -1
        if not self._probes.slopes.any():
            self._model()  # For its slopes, with which the noise is compared.
        return np.array([point + move, point + 2 * move])

    def _probe_after(self, step: float) -> float:
        return max(min(0.03 * step, USUAL_PROBE), self._noise.probe, SHORTEST_PROBE)

    def _probe_again(self, length: float) -> None:
        self.progress.probe, self.progress.is_probing = length, 1
        self._probes.renew(self._active)

    def _model(self) -> Model:
        archive, progress, noise, probes = self._archive, self.progress, self._noise, self._probes
        point, _, units = self._centre
        rows = archive.newest(archive.added if noise.is_large else self._window)
        rows = np.append(-1, rows[(archive.points[rows] != point).any(axis=1)])
        offsets = (archive.points[rows] - point) / units
        # Points that are far more distant than the probes would cost the slopes their precision.
        near = np.abs(offsets * ~self._parameters.whole).max(axis=1) < 1e4 * progress.probe
        length = max(progress.taken, progress.probe)
        share = noise.level and noise.level / (noise.curvature or probes.typical_slope) / length**2
        model = Model(offsets[near], archive.outputs[rows[near]], length, share)
        if share:
            noise.curvature = model.curvature(self._residuals) / length**2
        model.jacobian *= self._active
        probes.slopes[:] = np.sqrt(np.square(model.jacobian[self._residuals]).sum(axis=0)) / units
        return model

    def _is_over(self, gain: float) -> bool:
        """Judge by a model whose centre has been probed. If that was just now, begin a cycle."""
        progress, merit = self.progress, self.progress.merit
        if not gain > 1e-13 * merit or progress.radius < 1e-13:
            progress.is_converged = not self._noise.is_large
            return True
        if not progress.is_probing:
            return False
        gained = abs(progress.cycle_merit - merit)
        small, most_slow_cycles = (1e-4, 6) if progress.is_thorough else (0.05, 1)
        is_slow = gain < self.resolution / 8 or gained < small * merit
        progress.slow_cycles = progress.slow_cycles + 1 if is_slow else 0
        progress.cycle_merit, progress.cycle_gain = merit, gain
        progress.is_probing = progress.failures = self._noise.is_measured = 0
        if self._noise.is_large:
            self._probes.turn()
        is_hopeless = merit - 8 * max(gain, gained) > 0.999 * progress.rival
        return is_hopeless or progress.slow_cycles >= most_slow_cycles

    def add(self, purpose: int, point: Floats, outputs: Floats | None) -> None:
        """Take a result of this round. `outputs` is None for a failure."""
        progress, probes = self.progress, self._probes
        is_probe = purpose >= 0 and not progress.expected
        if outputs is None or self._is_wild(point, outputs):
            if is_probe:
                probes.failed(purpose)
        elif is_probe and (outputs == self._centre.outputs).all():
            probes.changed_nothing(purpose)
        else:
            row = self._archive.add(point, outputs)
            if purpose == STEP:
                progress.step_row = row
            elif purpose == NOISE:
                self._noise.arrived += 1
            elif is_probe:
                probes.succeeded(purpose)
            else:
                self._probed_ahead[purpose] = True

    def _is_wild(self, point: Floats, outputs: Floats) -> bool:
        """One value from a penalty or an overflow would spoil every slope."""
        centre = self._centre
        residuals, slopes = centre.outputs[self._residuals], self._probes.slopes
        change, linear = outputs[self._residuals] - residuals, (point - centre.point) * slopes
        allowance = 1e3 if self.progress.tried else 1e9  # At first, no slope is known.
        return bool(change @ change > allowance * (residuals @ residuals + linear @ linear))

    def close(self) -> None:
        """End the round."""
        progress, noise = self.progress, self._noise
        if noise.is_wanted:
            self._suit_probes_to_noise()
        elif progress.expected:
            self._judge_step()
        elif not len(self._probes.awaited):
            noise.is_wanted = noise.probe > USUAL_PROBE / 10 and not noise.is_measured

    def _suit_probes_to_noise(self) -> None:
        archive, progress, noise = self._archive, self.progress, self._noise
        if noise.arrived == 2:
            rows = np.append(-1, archive.newest(2))
            distances = np.abs(archive.points[rows] - archive.points[-1]).sum(axis=1)
            residuals = archive.outputs[rows[distances.argsort()], self._residuals]
            noise.measure(residuals, self._probes.typical_slope)
        noise.is_wanted, noise.is_measured, noise.arrived = 0, 1, 0
        if noise.probe > 2 * progress.probe:
            progress.radius = max(progress.radius, 10 * noise.probe)
            self._probe_again(noise.probe)
        elif progress.tried < progress.probe > 3 * self._probe_after(progress.tried):
            progress.radius = max(progress.radius, progress.probe)
            self._probe_again(self._probe_after(progress.tried))

    def _judge_step(self) -> None:
        """Accept or refuse it, and resize the trust region."""
        progress, archive, noise = self.progress, self._archive, self._noise
        is_fresh, gain = not len(self._probes.awaited), -math.inf
        if progress.step_row >= 0:
            before, after = self._merit(archive.outputs[[-1, progress.step_row]]).tolist()
            # A gain that noise would hide is taken on the model's word.
            gain = before - after + self.resolution * (progress.expected < self.resolution)
        if gain > 0.1 * progress.expected:
            progress.failures = 0
            if gain > 0.6 * progress.expected:
                progress.radius = max(progress.radius, 2 * progress.tried)
        else:
            progress.failures += 1
            # With old slopes, the fault may be theirs and not the radius's.
            shortest = 0 if is_fresh else progress.radius / 2
            progress.radius = min(max(progress.tried, shortest), progress.radius) / 2
            is_odd = progress.tried < 10 * progress.probe or progress.failures > 2
            noise.is_wanted = is_fresh and is_odd and not noise.is_measured
        if gain > 0:
            if self._active.sum() > 1 and not noise.is_large:
                # The step itself stands in for one probe.
                moves = (
                    archive.points[progress.step_row] - archive.points[-1]
                ) / self._probes.units
                self._probed_ahead[np.abs(moves).argmax()] = True
            archive.centre_on(progress.step_row)
            progress.taken, progress.probe = progress.tried, self._probe_after(progress.tried)
            self._probes.rescale(self._centre.point)
            self._probes.renew(self._active & ~self._probed_ahead)
            progress.is_probing, noise.is_wanted = not len(self._probes.awaited), 0
