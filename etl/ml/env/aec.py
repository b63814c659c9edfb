"""`Env` behind PettingZoo's interface for turn-based games."""

import os
from collections.abc import Sequence
from typing import Any, ClassVar

import numpy as np

from etl.encoding.history import TOKENS, history_size
from etl.encoding.inputs import Batch
from etl.encoding.layout import PLANE_MAXIMA, SCALARS
from etl.errors import UsageError, import_extra
from etl.mahjong.actions import ACTIONS
from etl.mahjong.tiles import KINDS
from etl.ml.env.environment import Env

pettingzoo: Any = import_extra("pettingzoo", "rl")
spaces: Any = import_extra("gymnasium.spaces", "rl")

_MOST_OF_A_SCALAR = 100.0  # a lead of five million points


class MahjongEnv(pettingzoo.AECEnv):  # type: ignore[misc]
    """One game at a time. `etl.ml.aec_env` explains it."""

    metadata: ClassVar[dict[str, Any]] = {
        "name": "mjlog_etl_mahjong_v0",
        "render_modes": [],
        "is_parallelizable": False,
    }
    render_mode = None

    def __init__(
        self,
        num_players: int,
        length: str,
        seed: int | None,
        opponents: str | Sequence[str] | None,
        logs: str | os.PathLike[str] | None,
        history: int | None,
    ) -> None:
        super().__init__()
        self._env = Env(1, num_players, length, seed, opponents, logs, history=history)
        agents = num_players if opponents is None else 1
        self.possible_agents = [f"player_{number}" for number in range(agents)]
        self.action_spaces = {one: spaces.Discrete(len(ACTIONS)) for one in self.possible_agents}
        self.observation_spaces = {
            agent: _observation_space(history_size(history)) for agent in self.possible_agents
        }
        self._next_game: Batch | None = None
        self.agents: list[str] = []
        self._last_seen: dict[str, Batch] = {}

    def observation_space(self, agent: str) -> Any:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> Any:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: Any = None) -> None:
        step = self._env.reset(seed) if seed is not None or not self._next_game else self._next_game
        self._next_game, self.agents = None, list(self.possible_agents)
        seats = range(len(self.agents)) if len(self.agents) > 1 else [int(step["seat"][0])]
        self._seats = dict(zip(self.agents, seats, strict=True))
        self.rewards, self._cumulative_rewards = (dict.fromkeys(self.agents, 0) for _ in range(2))
        self.terminations, self.truncations = (dict.fromkeys(self.agents, False) for _ in range(2))
        self.infos = {agent: {"seat": seat} for agent, seat in self._seats.items()}
        self._last_seen = {}
        self._show(step)

    def last(self, observe: bool = True) -> Any:
        self._require_game()
        return super().last(observe)

    def agent_iter(self, max_iter: int = 2**63) -> Any:
        self._require_game()
        return super().agent_iter(max_iter)

    def step(self, action: Any) -> None:
        self._require_game()
        agent = self.agent_selection
        if self.terminations[agent]:
            self._was_dead_step(action)
            return
        step = self._env.step(np.asarray(action)[None])
        self._cumulative_rewards[agent] = 0
        self.rewards = {one: int(step["score_delta"][0, seat]) for one, seat in self._seats.items()}
        self._accumulate_rewards()
        if not step["done"][0]:
            self._show(step)
            return
        self._next_game, self.terminations = step, dict.fromkeys(self.agents, True)
        for one, seat in self._seats.items():
            results = {name: step[name][0, seat].item() for name in ("placement", "final_points")}
            self.infos[one] = self.infos[one] | results

    def observe(self, agent: str) -> dict[str, Any]:
        """An agent that has no choice gets its last observation again, and an empty mask."""
        step, inputs = self._last_seen.get(agent), self.observation_spaces[agent]["observation"]
        observation = {
            name: np.zeros(space.shape, space.dtype) if step is None else np.array(step[name][0])
            for name, space in inputs.items()
        }
        mask = np.zeros(len(ACTIONS), np.int8)
        if step is not None and agent == self.agent_selection and self._next_game is None:
            mask[:] = step["mask"][0]
        return {"observation": observation, "action_mask": mask}

    def render(self) -> None:
        """There is nothing to draw. To watch a game, save it with `logs` and open it in `view`."""

    def close(self) -> None:
        """It holds nothing that needs closing."""

    def _require_game(self) -> None:
        if not self.agents:
            raise UsageError("Call reset() first: no game is under way.")

    def _show(self, step: Batch) -> None:
        seat = step["seat"][0]
        self.agent_selection: str = next(one for one in self.agents if self._seats[one] == seat)
        self._last_seen[self.agent_selection] = step


def _observation_space(history: int) -> Any:
    most = np.repeat(np.array(PLANE_MAXIMA, np.uint8)[:, None], KINDS, axis=1)
    inputs = {
        "obs": spaces.Box(np.zeros_like(most), most, dtype=np.uint8),
        "scalars": spaces.Box(-_MOST_OF_A_SCALAR, _MOST_OF_A_SCALAR, (len(SCALARS),), np.float32),
    }
    if history:
        inputs["tokens"] = spaces.Box(0, len(TOKENS) - 1, (history,), np.int32)
        inputs["history_length"] = spaces.Box(0, history, (), np.int32)
    mask = spaces.Box(0, 1, (len(ACTIONS),), np.int8)
    return spaces.Dict({"observation": spaces.Dict(inputs), "action_mask": mask})


def aec_env(
    num_players: int = 4,
    length: str = "south",
    seed: int | None = None,
    opponents: str | Sequence[str] | None = None,
    logs: str | os.PathLike[str] | None = None,
    *,
    history: int | None = None,
) -> Any:
    """One table of `Env` as a PettingZoo `AECEnv`, in which an episode is a game.

    The agents are `player_0` and so on, by seat. With `opponents` there is only `player_0`, whose
    seat changes from game to game. An observation has `action_mask`, and under `observation` the
    arrays `obs` and `scalars`. The reward is the change of points at the end of each round. An
    agent's info has its `seat`, and at the end its `placement` and `final_points`.

    The arguments and the errors are those of `Env`. It needs the extra `rl`.
    """
    return MahjongEnv(num_players, length, seed, opponents, logs, history)
