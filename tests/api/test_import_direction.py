"""Imports run one way, as docs/code.md draws them."""

import ast
import re
from pathlib import Path

ROOT = Path(__file__).parents[2]
# From the bottom up. A module may import from its own layer and from those beneath.
LAYERS = (
    r"weights|engine\.(errors|saving)",
    r"engine\.(music|options)",
    r"engine\.midi",
    r"engine\.(models|plots)",
    r"engine\.(styles|generate)",
    r"engine\.(?!training|evaluation)\w+",
    r"engine\.(training|evaluation)",
    r"bridge|max4live",
)
MAY_IMPORT_TORCH = re.compile(
    r"engine\.(training|evaluation)\..*|.*\.(\w+_)?networks?(\.\w+)?"
    r"|engine\.models\.(export|quantise|arranger\.layers|vae\.(cell|stages))"
    r"|bridge\.bench\.baseline"  # times the paper's network
)


def imports_of(path):
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


IMPORTS = {
    ".".join(path.relative_to(ROOT).with_suffix("").parts): set(imports_of(path))
    for folder in ("bridge", "engine", "max4live", "weights")
    for path in (ROOT / folder).rglob("*.py")
}


def layer(module):
    return next(n for n, names in enumerate(LAYERS) if re.match(rf"({names})(\.|$)", module))


def test_no_module_imports_from_a_layer_above_its_own():
    upward = [
        f"{module} imports {name}"
        for module, names in IMPORTS.items()
        for name in names
        if name.startswith("stylebridge.") and layer(name.partition(".")[2]) > layer(module)
    ]
    assert not upward, "\n".join(upward)


def test_only_networks_training_and_evaluation_import_torch():
    users = {m for m, names in IMPORTS.items() if any(re.match(r"torch\b", n) for n in names)}
    assert not [module for module in users if not MAY_IMPORT_TORCH.fullmatch(module)]
    indirect = [
        f"{module} imports {name}"
        for module, names in IMPORTS.items()
        for name in names
        if module.startswith("engine.") and not MAY_IMPORT_TORCH.fullmatch(module)
        if any(f"{name}.".startswith(f"stylebridge.{user}.") for user in users)
    ]
    assert not indirect, "\n".join(indirect)


def test_the_device_knows_only_the_protocol():
    ours = {n for m, names in IMPORTS.items() if m.startswith("max4live") for n in names}
    assert not [
        name for name in ours if re.match(r"stylebridge\.engine\.(models|styles\.reg)", name)
    ]
