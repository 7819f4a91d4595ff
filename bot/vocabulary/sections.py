"""The vocabulary's sections as types. Their names and fields are config keys, described in `schema/`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from types import MappingProxyType
from typing import Literal, NamedTuple

from bot.conditions import Operator, Scale

Use = Literal["decorator", "call", "exception"]


class Platform(NamedTuple):
    axis: str = "device"
    title: str | None = None
    rare: bool = False
    tags: Sequence[str] = ()
    words: Sequence[str] = ()
    libraries: Sequence[str] = ()


class SkipForm(NamedTuple):
    use: Use
    parameters: str = ""
    when: str | None = None
    reason: str | None = None
    needs_reason: bool = False
    effect: Literal["skip", "xfail"] = "skip"
    mark: bool = False


class Follows(NamedTuple):
    minimum: str
    tag: str
    project: str = ""
    files: Sequence[str] = ()
    pattern: str = ""


class Quantity(NamedTuple):
    title: str | None = None
    scale: Scale = "release"
    words: Sequence[str] = ()
    imports: Sequence[str] = ()
    joined: Sequence[str] = ()
    packing: str = ""
    follows: Follows | None = None


class VersionHelper(NamedTuple):
    parameters: Sequence[str]
    quantity: str | None = None
    operator: Operator = ">="
    only_on: Sequence[str] = ()
    true_off: Sequence[str] = ()


class Layout(NamedTuple):
    collector: str = ""
    runner: str = ""
    labels: str = ""
    folders: Sequence[str] = ()
    exempt: Sequence[str] = ()
    by_hand: Sequence[str] | None = None
    needs_main: bool = False
    pytest_backends: Sequence[str] | None = None
    suites_in_workflows: Sequence[str] = ()
    self_registering: Mapping[str, str] = MappingProxyType({})


class Signs(NamedTuple):
    positional_table: str
    keyword_table: str
    suite_table: str
    checked_table: str
    label_table: str
    strict_flag: str
    lane_argument: str
    needs_main: str
    literals_only: str
    needs_label: str
    one_backend_folder: str
    forbids_mention: str
    rejects_suite: str


class EstimateWords(NamedTuple):
    subject: str
    missing: str
    filler: str


@dataclass(frozen=True, eq=False)
class Vocabulary:
    aliases: Mapping[str, str]
    ci_variables: Sequence[str]
    cpp_platform_macros: Mapping[str, str]
    device_libraries: Sequence[str]
    estimate_words: EstimateWords
    flags: Mapping[str, str]
    go_skip_helpers: Sequence[str]
    go_systems: Sequence[str]
    gtest_macros: Sequence[str]
    gtest_skip_macros: Sequence[str]
    implicit_skips: Sequence[str]
    java_skip_helpers: Sequence[str]
    java_tests: Mapping[str, str]
    js_runners: Mapping[str, str]
    js_skip_helpers: Sequence[str]
    js_systems: Sequence[str]
    js_test_functions: Mapping[str, Literal["test", "suite", "hook"]]
    lit_features: Mapping[str, str]
    lit_given_features: Sequence[str]
    lit_ignored_folders: Sequence[str]
    lit_unset_features: Sequence[str]
    mark_appliers: Sequence[str]
    other_languages: Mapping[str, str]
    platform_flags: Mapping[str, str]
    platform_spellings: Mapping[str, Sequence[str]]
    platform_values: Mapping[str, str]
    platforms: Mapping[str, Platform]
    predicates: Mapping[str, str]
    quantities: Mapping[str, Quantity]
    registration_layouts: Mapping[str, Layout]
    registration_signs: Signs
    return_idioms: Sequence[str]
    rust_skip_macros: Sequence[str]
    rust_systems: Sequence[str]
    rust_tests: Sequence[str]
    skips: Mapping[str, SkipForm]
    text_values: Sequence[str]
    vendor_paths: Sequence[str]
    version_checks: Mapping[str, VersionHelper]
    version_objects: Sequence[str]
    version_parsers: Sequence[str]
    version_values: Mapping[str, str]
