"""Whatever goes wrong, each pull request ends with exactly what a fault-free run leaves on it.

FAULTS_SEED and FAULTS_PULLS change the run. The seed fixes the stories and the dice; which request
a fault then meets depends on timing.
"""

import os
import random
import time
from collections import Counter

import pytest

from handlers.events import EVENTS
from tests.app.harness import RunningApp
from tests.app.trying import traces
from tests.fake_github import FakeGitHub
from tests.operations.postgres import two_replicas
from tests.operations.stories import ACTS, FILES, PLOTS, outcome, story, trial_story

pytestmark = pytest.mark.faults

SEED = int(os.environ.get("FAULTS_SEED", "1"))
PULLS = int(os.environ.get("FAULTS_PULLS", "200"))
INSTALLATIONS = 8
TRIALS = max(PULLS // 20, 3)
ACT_SECONDS = 600
IMPATIENT = {"SKIPWARDEN_LEASE": "5", "SKIPWARDEN_UPKEEP_INTERVAL": "2", "SKIPWARDEN_ATTEMPTS": "20"}


class Calm:
    def __init__(self, github, replicas):
        self.github, self.replicas = github, replicas

    def disturb(self):
        pass

    def play(self):
        dice = random.Random(SEED)
        repos = [self.github.create_repo(f"org{n}/widgets", FILES) for n in range(INSTALLATIONS)]
        stories = [story(PLOTS[n % len(PLOTS)], dice.choice(repos), dice) for n in range(PULLS)]
        stories += [trial_story(self.github, n) for n in range(TRIALS)]
        for _ in range(ACTS):
            subjects = []
            for each in stories:
                self.disturb()
                subjects.append(next(each))
            self.come_to_rest()
        outcomes, trials = list(map(outcome, subjects[:PULLS])), list(map(traces, subjects[PULLS:]))
        return outcomes, trials, self.replicas[0].metric("findings_total")

    def come_to_rest(self):
        deadline = time.monotonic() + ACT_SECONDS
        while self.undelivered() or self.replicas[0].is_busy():
            assert time.monotonic() < deadline, (self.undelivered(), self.replicas[0].metric("queue_jobs"))
            assert [replica.process.poll() for replica in self.replicas] == [None] * len(self.replicas)
            self.disturb()
            time.sleep(0.1)

    def undelivered(self):
        wanted = [each for each in self.github.webhooks.deliveries if (each.event, each.action) in EVENTS]
        return {each.guid for each in wanted} - {each.guid for each in wanted if each.status == 202}


class Storm(Calm):
    def __init__(self, github, replicas):
        super().__init__(github, replicas)
        self.dice = random.Random(SEED)
        self.kills = 0
        self._plan_kill()
        github.faults.random(SEED, before=0.01, after=0.08, rate_limit=0.003)
        github.webhooks.dice.seed(SEED)
        github.webhooks.duplicates, github.webhooks.jitter = 0.2, 1.5

    def _plan_kill(self):
        # By progress and not by the clock, so that a slow machine is killed no more often.
        self._next_kill = len(self.github.log.writes) + self.dice.randint(10, 10 + PULLS)

    def disturb(self):
        webhooks = self.github.webhooks
        webhooks.down = self.dice.random() < 0.03
        if len(self.github.log.writes) < self._next_kill:
            return
        victims = self.dice.sample(self.replicas, 2 if self.dice.random() < 0.15 else 1)
        for victim in victims:
            victim.kill()
            victim.launch()
            self.kills += 1
        with self.github.lock:
            webhooks.urls = [each.webhook_url for each in self.replicas if each not in victims]
        for victim in victims:
            victim.wait_until_up()
        with self.github.lock:
            webhooks.urls = [each.webhook_url for each in self.replicas]
        self._plan_kill()

    def suffered(self):
        log, logs = self.github.log, "".join(replica.log for replica in self.replicas)
        return {
            "kills": self.kills,
            "takeovers": logs.count("Took over"),
            "failed writes": sum(each.injected for each in log.writes),
            "rate limits": sum(each.status in (403, 429) for each in log.all),
            "missed deliveries": len(log.matching("POST", "/attempts$")),
            "duplicates": sum(
                n > 1
                for n in Counter(d.guid for d in self.github.webhooks.deliveries if d.status == 202).values()
            ),
        }


@pytest.mark.timeout(3 * ACT_SECONDS)
def test_faults_change_nothing_that_a_pull_request_ends_with(postgres, tmp_path):
    with FakeGitHub() as github, RunningApp(github, tmp_path / "calm") as app:
        expected, expected_trials, expected_fates = Calm(github, [app]).play()
    assert all(each["check"] for each in expected)
    assert [each["pulls"][0][0] for each in expected_trials[:3]] == ["open", "closed", "open"]
    assert {fate for fate, _ in expected_fates} == {"fixed", "waived", "voted_down", "ignored"}

    environment = IMPATIENT | {"DATABASE_URL": postgres.new_database()}
    with FakeGitHub() as github, two_replicas(github, tmp_path, **environment) as replicas:
        storm = Storm(github, replicas)
        found, trials, fates = storm.play()
        suffered = storm.suffered()
    print(f"Seed {SEED}: {suffered}. The logs are in {tmp_path}")

    for n, (got, wanted) in enumerate(zip(found, expected, strict=True)):
        for part in wanted:
            assert got[part] == wanted[part], f"{part} of story {n}, {PLOTS[n % len(PLOTS)].__name__}"
    assert trials == expected_trials
    assert fates == expected_fates
    assert all(suffered.values()), suffered
    assert [line for each in replicas for line in each.log.splitlines() if "Traceback" in line] == []
