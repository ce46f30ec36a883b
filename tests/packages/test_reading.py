"""Reads an install again only where its files have changed."""

import json

from tests.support.waiting import eventually
from tooldexd.files.regular_file import stamp_of
from tooldexd.model.package import Ecosystem, Install
from tooldexd.packages.installs import read_install


def test_a_dependency_that_is_edited_in_place_is_read_again(tmp_path):
    def write(name, **fields):
        file = tmp_path / "node_modules" / name / "package.json"
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(json.dumps({"name": name, **fields}))
        eventually(lambda: stamp_of(file).settled)

    write("server", version="1.0.0", dependencies={"helper": "*"})
    install = Install(Ecosystem.NPM, "server", str(tmp_path / "node_modules/server"))
    for version in ("2.0.0", "2.0.1"):
        write("helper", version=version)
        found = read_install(install).code.components
        assert [each.package.version for each in found] == ["1.0.0", version]
