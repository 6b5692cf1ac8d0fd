"""The service's settings. Each is a BETAHAT_* environment variable."""

from dataclasses import fields
from typing import Annotated, Any, Literal

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    PositiveFloat,
    PositiveInt,
    SecretStr,
    field_validator,
)
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from betahat.api.cpus import usable_cpus
from betahat.core import budget

_DEFAULT = budget.Limits()


class Limits(BaseModel):
    """What a request may cost. Callers read these at /v1/limits."""

    model_config = ConfigDict(allow_inf_nan=False, json_schema_serialization_defaults_required=True)

    max_body_bytes: PositiveInt = Field(
        _DEFAULT.max_body_bytes, description="The size of a request, after decompression."
    )
    max_cells: PositiveInt = Field(_DEFAULT.max_cells, description="Rows times columns.")
    max_design_columns: PositiveInt = Field(
        _DEFAULT.max_design_columns, description="The coefficients of a model."
    )
    max_formula_length: PositiveInt = Field(
        _DEFAULT.max_formula_length, description="The characters of a formula."
    )
    max_formula_depth: PositiveInt = Field(
        _DEFAULT.max_formula_depth, description="How deeply a formula may nest."
    )
    max_replicates: PositiveInt = Field(
        _DEFAULT.max_replicates, description="The resamples of a bootstrap."
    )
    max_batch_items: PositiveInt = Field(
        _DEFAULT.max_batch_items, description="The analyses of a batch, times its groups."
    )
    max_grid_size: PositiveInt = Field(
        _DEFAULT.max_grid_size, description="The points of a grid of means or slopes."
    )
    max_work_seconds: PositiveFloat = Field(
        _DEFAULT.max_work_seconds, description="A request's time, as estimated before computing."
    )
    max_memory_bytes: PositiveInt = Field(
        _DEFAULT.max_memory_bytes, description="A request's memory, as estimated before computing."
    )
    deadline_seconds: PositiveFloat = Field(
        60.0, description="The time that a worker spends on a request before it is stopped."
    )
    max_transfer_seconds: PositiveFloat = Field(
        300.0, description="The time to send a request, and again to read its reply."
    )
    max_queue_seconds: PositiveFloat = Field(
        30.0, description="The time that a request waits for a worker before it is told `busy`."
    )
    max_queue_requests: PositiveInt = Field(
        256, description="The requests that may wait for a worker, in each of the two lanes."
    )
    max_queue_bytes: PositiveInt = Field(
        2**30, description="The bytes of all requests and replies over 128 KiB that are held."
    )

    def for_core(self) -> budget.Limits:
        """Those that analyses enforce."""
        return budget.Limits(**{f.name: getattr(self, f.name) for f in fields(budget.Limits)})


def _split(value: Any) -> Any:
    return value.replace(",", " ").split() if isinstance(value, str) else value


class Settings(Limits, BaseSettings):
    """The limits, and how the service runs. docs/operations.md describes each."""

    model_config = SettingsConfigDict(env_prefix="BETAHAT_", hide_input_in_errors=True)

    host: str = Field("127.0.0.1", min_length=1)
    port: int = Field(8000, ge=0, le=65535)
    workers: PositiveInt = Field(default_factory=usable_cpus)
    slow_workers: PositiveInt | None = None
    api_keys: Annotated[list[SecretStr], NoDecode, BeforeValidator(_split)] | None = None
    cors_origins: Annotated[list[str], NoDecode, BeforeValidator(_split)] = []
    lame_duck_seconds: int = Field(0, ge=0)
    log_level: Annotated[Literal["info", "warning", "error"], BeforeValidator(str.lower)] = "info"

    @field_validator("api_keys")
    @classmethod
    def _not_empty(cls, keys: list[SecretStr] | None) -> list[SecretStr] | None:
        # A secret that failed to mount must not leave the service open.
        if keys == []:
            raise ValueError("Give at least one key, or unset it to serve without keys")
        return keys
