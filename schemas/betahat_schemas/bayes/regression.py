"""Bayesian regression over all subsets of terms."""

from collections.abc import Mapping
from math import sqrt
from typing import Annotated, Any, ClassVar, Literal

from pydantic import Field

from betahat_schemas.bayes.parts import BayesFactor, CredibleLevel, FactorAtScale, Posterior, Width
from betahat_schemas.data import DataSpec, Sample
from betahat_schemas.explained import Explained, Include
from betahat_schemas.regression.common import FactorCoding, Input, Part
from betahat_schemas.regression.examples import CARS
from betahat_schemas.regression.options import ModelText

ModelPrior = Annotated[
    Literal["uniform", "beta_binomial"],
    Field(description="Beforehand, every model is as probable, or every number of free terms."),
]


class WeighedModel(BayesFactor):
    """One subset of the terms, with its Bayes factor against the intercept alone."""

    terms: list[str] = Field(description="Its terms, in the model's order.")
    r_squared: float = Field(description="Its R² by least squares.")
    prior_probability: float = Field(description="Its probability before the data.")
    posterior_probability: float = Field(description="Its probability after the data.")


class TermInclusion(BayesFactor):
    """The models that have a term, against those that lack it. A kept term has no factor."""

    term: str = Field(description="The term's name.")
    prior_probability: float = Field(description="That the model has it, before the data.")
    posterior_probability: float = Field(description="That the model has it, after the data.")


class CoefficientPosterior(Posterior):
    """The posterior of one coefficient. Its numbers are null if it is aliased."""

    term: str = Field(description="Its name, such as `x`, `g[b]` or `x:g[b]`.")
    model_term: int | None = Field(description="Its row in `inclusion`; null for the intercept.")
    parts: list[Part] = Field(description="What it is made from, so that no name need be parsed.")


class ModelFactorAtScale(FactorAtScale):
    """A model's Bayes factor under one scale of the prior."""

    terms: list[str] = Field(description="The model's terms.")


class BayesRegressionReply(Explained):
    """Which terms the data support, and what to believe about their coefficients."""

    models: list[WeighedModel] = Field(description="The `top` most probable models, best first.")
    model_count: int = Field(description="How many models were weighed.")
    inclusion: list[TermInclusion] = Field(description="The evidence for each term.")
    coefficients: list[CoefficientPosterior] = Field(
        description="Posteriors in the model with every term, intercept first."
    )
    averaged_coefficients: list[CoefficientPosterior] = Field(
        description="Posteriors over all models. Where a model lacks a term, its slopes are 0."
    )
    sensitivity: list[ModelFactorAtScale] = Field(
        description="The Bayes factor of the most probable model that has a term, from a quarter "
        "of `prior_scale` to four times it."
    )
    model: str = Field(description="The formula, with every term written out.")
    outcome: str = Field(description="The formula's left side.")
    keep: list[str] = Field(description="The terms that every model has.")
    prior_scale: float = Field(description="The scale of the prior on standardized slopes.")
    model_prior: ModelPrior
    confidence_level: CredibleLevel
    inputs: list[Input] = Field(description="The columns that the predictors are made from.")
    codings: list[FactorCoding] = Field(description="How each factor was coded.")
    sample: Sample = Field(description="The rows used, which are the same for every model.")


class BayesRegression(DataSpec[BayesRegressionReply]):
    """Weigh every subset of a linear model's terms, and average over them.

    Up to 20 terms may be free. A factor's columns enter together, and an interaction only with
    its lower terms. The Bayes factors are the JZS ones of `BayesFactor::regressionBF`.
    """

    path = "bayes/regression"
    example: ClassVar[Mapping[str, Any]] = {"data": CARS, "model": "mpg ~ wt + hp + am"}

    model: ModelText
    prior_scale: Width = Field(
        sqrt(2) / 4, description="The scale of the Cauchy prior on standardized slopes."
    )
    model_prior: ModelPrior = "uniform"
    keep: list[str] = Field([], description="Terms that stay in every model, with their margins.")
    top: int = Field(20, ge=1, description="How many of the most probable models to list.")
    confidence_level: CredibleLevel = 0.95
    include: Include = []
