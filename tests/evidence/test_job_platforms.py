import pytest

from bot.evidence.job_platforms import jobs_elsewhere
from bot.vocabulary import load_vocabulary

JOBS = {"unit", "tests (cpu)", "gpu", "rocm7 / linux", "linux-amd64", "windows", "xpu"}


@pytest.mark.parametrize(
    ("platforms", "elsewhere"),
    [
        (["rocm"], {"tests (cpu)", "xpu"}),
        (["cpu", "tpu"], {"gpu", "rocm7 / linux", "xpu"}),
        (["windows"], {"rocm7 / linux", "linux-amd64"}),
        (["cpu", "cuda", "rocm", "tpu"], set()),
    ],
)
def test_only_a_name_that_gives_another_platform_rules_a_job_out(platforms, elsewhere):
    assert jobs_elsewhere([("t", p) for p in platforms], JOBS, load_vocabulary()) == {"t": elsewhere}
