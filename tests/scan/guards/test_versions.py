import ast

import jsonschema
import pytest

from bot.conditions import OnPlatform, Unknown, VersionCheck, all_of, any_of, atoms
from bot.logic import evaluate, on
from bot.scan.guards.versions import read_version_guard
from bot.versions.order import TextCheck
from bot.vocabulary import built_in_sections, load_vocabulary, section_schemas

JTU = "jax._src.test_util"


class Qualify(ast.NodeTransformer):
    def visit_Attribute(self, node):
        self.generic_visit(node)
        return ast.Name(f"{node.value.id}.{node.attr}") if isinstance(node.value, ast.Name) else node


def expression(source):
    return Qualify().visit(ast.parse(source, mode="eval").body)


def read(source, extension=None, **definitions):
    def definition(name):
        return expression(definitions[name]) if name in definitions else None

    return read_version_guard(expression(source), definition, load_vocabulary(extension))


def python(operator, bound, digits=None, is_tuple=True):
    return VersionCheck("python", operator, bound, digits=digits, is_tuple=is_tuple)


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("sys.version_info < (3, 11)", python("<", (3, 11))),
        ("(3, 11) > sys.version_info", python("<", (3, 11))),
        ("sys.version_info[:2] == (3, 12)", python("==", (3, 12), 2)),
        ("(sys.version_info.major, sys.version_info.minor) < (3, 9)", python("<", (3, 9), 2)),
        ("sys.version_info.minor <= 9", python("<=", (3, 9), 2, False)),
        ("sys.version_info[0] == 2", python("==", (2,), 1, False)),
        ("(3, 9) <= sys.version_info < (3, 11)", all_of([python(">=", (3, 9)), python("<", (3, 11))])),
        (
            "sys.version_info[:2] in [(3, 8), (3, 9)]",
            any_of([python("==", (3, 8), 2), python("==", (3, 9), 2)]),
        ),
        ("Version(numpy.__version__) < Version('2.10')", VersionCheck("numpy", "<", (2, 10))),
        ("parse(numpy.__version__) <= parse('2.0.0rc1')", VersionCheck("numpy", "<", (2, 0, 0))),
        ("parse(numpy.__version__).major >= 2", VersionCheck("numpy", ">=", (2,), digits=1)),
        ("LooseVersion(sklearn.__version__) < '1.4'", VersionCheck("scikit-learn", "<", (1, 4))),
        ("torch.__version__ < '2.1'", VersionCheck("torch", "<", (2, 1))),
        ("Version(torch.__version__.split('+')[0]) < Version('2.1')", VersionCheck("torch", "<", (2, 1))),
        ("torch.__version__.startswith('2.1.')", VersionCheck("torch", "==", (2, 1), digits=2)),
        ("importlib.metadata.version('ML_dtypes') < '0.5'", TextCheck("ml-dtypes", "<", (0, 5), text="0.5")),
        ("torch.backends.cudnn.version() < 8904", VersionCheck("cudnn", "<", (8, 9, 4))),
        ("cudnn_version < 91001", VersionCheck("cudnn", "<", (9, 10, 1))),
        ("pytest.importorskip('yaml').__version__ < '6'", VersionCheck("pyyaml", "<", (6,))),
        (
            "tuple(map(int, scipy.__version__.split('.')[:2])) < (1, 9)",
            VersionCheck("scipy", "<", (1, 9), digits=2, is_tuple=True),
        ),
        (
            "tuple(int(p) for p in scipy.version.version.split('.')) < (1, 9)",
            VersionCheck("scipy", "<", (1, 9), is_tuple=True),
        ),
        ("jax._src.lib.version < (0, 10)", VersionCheck("jaxlib", "<", (0, 10), is_tuple=True)),
        (
            "jax.test_util.jaxlib_version() <= (0, 9, 1)",
            VersionCheck("jaxlib", "<=", (0, 9, 1), is_tuple=True),
        ),
        (
            "jax._src.lib.xla_extension_version < 300",
            VersionCheck("jaxlib-extension", "<", (300,), "counter"),
        ),
        ("self.driver_version < 535", VersionCheck("driver-version", "<", (535,), "counter")),
        (f"{JTU}.is_cuda_version_at_least(13, 0)", VersionCheck("cuda-toolkit", ">=", (13, 0))),
        (
            "torch.cuda.get_device_capability() < (8, 9)",
            VersionCheck("compute-capability", "<", (8, 9), "generation"),
        ),
        ("utils.module_available('numpy', minversion='2.0')", VersionCheck("numpy", ">=", (2, 0))),
        ("utils.is_torch_version('<', '2.2')", VersionCheck("torch", "<", (2, 2))),
        (
            f"{JTU}.is_cuda_compute_capability_at_least('8.9')",
            all_of(
                [
                    OnPlatform("device", frozenset({"cuda"})),
                    VersionCheck("compute-capability", ">=", (8, 9), "generation"),
                ]
            ),
        ),
    ],
)
def test_spellings(source, expected):
    assert read(source) == expected


@pytest.mark.parametrize(
    "source",
    [
        "size < 3",
        "version < 3",
        "jax.version._version != jax.lib.__version__",
        "numpy.__version__ == '2.0.0rc1'",
        "numpy.__version__[:3] == '1.2'",
        "numpy.__version__.startswith('2.1')",
        "Version(numpy.__version__).minor < 3",
        "sys.version_info == (3, 13, 0, 'candidate', 1)",
        "sys.version_info[2] < 4",
        "sys.version_info < ()",
        "sys.version_info in []",
        "utils.module_available('numpy')",
        f"{JTU}.is_device_tpu()",
    ],
)
def test_what_is_no_version_check(source):
    assert read(source) is None


def test_constants_are_followed_on_both_sides():
    check = read("np_version < OLDEST", np_version="parse(numpy.__version__)", OLDEST="parse('1.26')")
    assert check == VersionCheck("numpy", "<", (1, 26))


def test_any_name_is_followed_when_it_faces_a_parsed_version():
    assert read("_n >= Version('2.2')", _n="Version(numpy.__version__)") == VersionCheck(
        "numpy", ">=", (2, 2)
    )


def test_circular_constants_end():
    assert read("sys.version_info < A", A="B", B="A") is None


def test_other_comparisons_look_up_no_definition():
    asked = []
    assert read_version_guard(expression("helpers.COUNT < limit"), asked.append, load_vocabulary()) is None
    assert asked == []


@pytest.mark.parametrize(
    ("call", "on_cpu"),
    [
        ("is_device_tpu_at_least(version=5)", False),
        ("is_device_tpu_at_least(wanted)", False),
        ("is_libtpu_at_least('0.0.45')", True),
        ("if_cloud_tpu_at_least(2025, 8, day=10)", True),
    ],
)
def test_helpers_keep_their_meaning_off_their_platform(call, on_cpu):
    guard = read(f"{JTU}.{call}")
    assert evaluate(guard, on({"device": "cpu"})) is on_cpu
    assert evaluate(guard, on({"device": "tpu"})) is None


def test_a_variant_is_narrower_than_its_generation():
    kinds = [type(atom) for atom in atoms(read(f"{JTU}.is_device_tpu(5, 'e')"))]
    assert kinds == [OnPlatform, VersionCheck, Unknown]


def test_a_repository_can_teach_its_own_helper():
    helper = {"quantity": "postgres", "operator": "<", "parameters": ["major"]}
    guard = read("tests.db.server_before(15)", {"version_checks": {"db.server_before": helper}})
    assert guard == VersionCheck("postgres", "<", (15,))


@pytest.mark.parametrize("section", ["quantities", "version_values", "version_parsers", "version_checks"])
def test_the_built_in_vocabulary_fits_its_schema(section):
    validator = jsonschema.Draft202012Validator(section_schemas()[section])
    assert list(validator.iter_errors(built_in_sections()[section])) == []
