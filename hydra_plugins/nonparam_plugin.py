"""The two plugins that Hydra must find here. Every Hydra app imports this file: keep it light."""

from pathlib import Path
from typing import Any

from hydra.core.object_type import ObjectType
from hydra.plugins.config_source import ConfigResult, ConfigSource
from hydra.plugins.sweeper import Sweeper
from hydra.types import HydraContext
from omegaconf import DictConfig, OmegaConf


class AxisSweeper(Sweeper):
    """Folds k and h into one job per remaining combination, launches the jobs, gathers the tables.

    Its task function is the command, which holds the words that Hydra's grammar cannot carry
    (paths as typed, `logrange`, settings for only some of the swept learners).
    """

    def __init__(self, params: DictConfig | None) -> None:
        """`params`, an overlay's sweeps, are read from the config with its other settings."""

    def setup(self, *, hydra_context: HydraContext, task_function: Any, config: DictConfig) -> None:
        self.hydra_context, self.command, self.config = hydra_context, task_function, config

    def sweep(self, arguments: list[str]) -> int:
        from nonparam.app.sweep import run_sweep

        assert self.hydra_context is not None and self.config is not None
        return run_sweep(self.command, self.hydra_context, self.config)


class MountedGroup(ConfigSource):
    """`mount://GROUP=FOLDER` offers the YAML files in FOLDER as the config group GROUP."""

    def __init__(self, provider: str, path: str) -> None:
        super().__init__(provider, path)
        self.group, _, self.folder = self.path.partition("=")

    @staticmethod
    def scheme() -> str:
        return "mount"

    def _locate(self, config_path: str) -> Path:
        return Path(self.folder, config_path.partition("/")[2])

    def _serves(self, config_path: str) -> bool:
        return config_path.partition("/")[0] == self.group

    def available(self) -> bool:
        return True

    def is_group(self, config_path: str) -> bool:
        return self._serves(config_path) and self._locate(config_path).is_dir()

    def is_config(self, config_path: str) -> bool:
        file = self._locate(self._normalize_file_name(config_path))
        return self._serves(config_path) and file.is_file()

    def list(self, config_path: str, results_filter: ObjectType | None) -> list[str]:
        if results_filter == ObjectType.GROUP:
            return []
        return sorted(file.stem for file in self._locate(config_path).glob("*.yaml"))

    def load_config(self, config_path: str) -> ConfigResult:
        file = self._locate(self._normalize_file_name(config_path))
        return ConfigResult(
            provider=self.provider,
            path=self.full_path(),
            config=OmegaConf.load(file),
            header=self._get_header_dict(file.read_text(encoding="utf-8")),
        )
