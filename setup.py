"""Maps cli/, data/ and saved_models/ into the keras_meson package. Metadata is in pyproject.toml."""

from setuptools import find_packages, setup

MAPPED = {f"keras_meson.{folder}": folder for folder in ("cli", "data", "saved_models")}

setup(
    packages=[*find_packages(include=["keras_meson*"]), *MAPPED],
    package_dir={"keras_meson": "keras_meson", **MAPPED},
    include_package_data=False,
    package_data={
        "keras_meson": ["py.typed"],
        "keras_meson.data": ["*.csv", "*.md", "*/*.csv"],
        "keras_meson.saved_models": ["*/*", "*/variables/*"],
    },
)
