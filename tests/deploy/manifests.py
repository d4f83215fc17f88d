"""deploy/kubernetes, as `kubectl apply -k` would send it."""

import subprocess

import yaml

from tests.deploy.image import ROOT
from tests.support.servers import require_program


def manifests():
    command = [require_program("kubectl"), "kustomize", ROOT / "deploy/kubernetes"]
    return list(yaml.safe_load_all(subprocess.run(command, capture_output=True, check=True).stdout))


def of_kind(resources, kind):
    return [resource for resource in resources if resource["kind"] == kind]
