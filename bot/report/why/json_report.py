"""The answer of `why` as JSON. Keys may be added; none may change within a schema."""

from bot.engine.why import Fate, LaneAnswer, Why
from bot.model import TestId
from bot.report.json_report import Json, not_understood_json, place_json, state_json
from bot.report.ledger.json_report import ledger_json
from bot.report.needs import needs
from bot.vocabulary import Vocabulary

_FROM_THE_LEDGER = ("schema", "fails", "sites", "findings", "not_analysed", "config_problems")


def why_json(answer: Why) -> Json:
    ledger, vocabulary = ledger_json(answer.ledger), answer.ledger.audit.survey.config.full_vocabulary
    doubts = dict.fromkeys(each for fate in answer.fates.values() for each in fate.not_understood)
    return {
        **{key: ledger[key] for key in _FROM_THE_LEDGER},
        "tests": [_test_json(test, fate, vocabulary) for test, fate in answer.fates.items()],
        "exact": not answer.found.is_case,
        "not_understood": [not_understood_json(each) for each in doubts],
    }


def _test_json(test: TestId, fate: Fate, vocabulary: Vocabulary) -> Json:
    lanes = [_lane_json(each, vocabulary) for each in fate.lanes]
    return {
        "test": str(test),
        "runner": test.runner,
        "collected": fate.is_collected,
        "lanes": lanes,
        "not_registered_for": list(fate.not_registered_for),
    }


def _lane_json(answer: LaneAnswer, vocabulary: Vocabulary) -> Json:
    return {
        "platform": answer.lane.platform,
        "lane": answer.lane.schedule,
        "state": state_json(answer.state),
        "depends_on": needs(answer.off, vocabulary) if answer.state == "depends" else [],
        "sites": [{**place_json(stop.site), "certain": stop.is_certain} for stop in answer.stops],
    }
