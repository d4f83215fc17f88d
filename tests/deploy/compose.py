"""docker-compose.yml, brought up on a Docker engine or as local processes. Both kinds have the same methods."""

import contextlib
import graphlib
import json
import os
import secrets
import shutil
import subprocess
from pathlib import Path

from tests.deploy.containers import Container, Network, PostgresContainer, mounted, new_volume, wait_healthy
from tests.deploy.image import ROOT
from tests.support.servers import free_ports, require_program, wait_until


def compose_command():
    plugin = ["docker", "compose"]
    if shutil.which("docker") and subprocess.run([*plugin, "version"], capture_output=True).returncode == 0:
        return plugin
    return [require_program("docker-compose")]


def resolved(folder, dot_env=None):
    """The file as Compose itself understands it, beside this .env."""
    shutil.copy(ROOT / "docker-compose.yml", folder)
    if dot_env:
        (folder / ".env").write_text("".join(f"{name}={value}\n" for name, value in dot_env.items()))
    env = {name: value for name, value in os.environ.items() if not name.startswith("PUBLISH_")}
    command = [*compose_command(), "config", "--format", "json"]
    done = subprocess.run(command, cwd=folder, env=env, capture_output=True, text=True, check=False)
    assert (done.returncode, done.stderr) == (0, "")
    return json.loads(done.stdout)


class LocalCompose:
    def __init__(self, folder, image, dot_env):
        self._services = resolved(folder, dot_env)["services"]
        self._network = Network(self._services)
        self._secrets = new_volume(folder / "secrets", image, "/secrets")
        self._containers = {name: self._container(folder, image, name) for name in self._services}
        (published,) = self._services["gateway"]["ports"]
        self.url = f"http://{self._network.reach('gateway', published['target'])}"

    def _container(self, folder, image, name):
        service = self._services[name]
        env, volumes = service.get("environment", {}), {each["source"]: each["target"] for each in service["volumes"]}
        mounts = {volumes["secrets"]: self._secrets}
        if service.get("image", "").startswith("postgres:"):
            assert volumes["database"] == "/var/lib/postgresql/data"
            password_file = mounted(mounts, env["POSTGRES_PASSWORD_FILE"])
            return PostgresContainer(self._network, name, env["POSTGRES_USER"], password_file)
        assert service["build"] == {"context": str(folder), "dockerfile": "deploy/Dockerfile"}
        return Container(image, self._network, name, service["command"], env, mounts, folder / f"{name}.log")

    def _waves(self):
        order = graphlib.TopologicalSorter({name: each.get("depends_on", {}) for name, each in self._services.items()})
        order.prepare()
        while wave := order.get_ready():
            yield wave
            order.done(*wave)

    def up(self):
        for wave in self._waves():
            needs = {
                (other, need["condition"])
                for name in wave
                for other, need in self._services[name].get("depends_on", {}).items()
            }
            for other, condition in needs:
                self._await(other, condition)
            for name in wave:
                self.start(name)
        self._await("gateway", "service_healthy")

    def _await(self, name, condition):
        container = self._containers[name]
        if condition == "service_healthy":
            wait_healthy(container, lambda: self.healthy(name))
        else:
            assert condition == "service_completed_successfully"
            wait_until(lambda: container.status() is not None)
            assert container.status() == 0, container.output()

    def down(self):
        for wave in reversed(list(self._waves())):
            for name in wave:
                assert self._containers[name].stop() == 0, self._containers[name].output()

    def start(self, name):
        self._containers[name].start()

    def stop(self, name):
        self._containers[name].stop()

    def healthy(self, name):
        form, *command = self._services[name]["healthcheck"]["test"]
        assert form == "CMD"
        return self._containers[name].execute(command)[0] == 0

    def secret(self, name):
        return self._containers["gateway"].execute(["cat", f"/secrets/{name}"])[1]

    def logs(self):
        return "".join(container.output() for container in self._containers.values())

    def remove(self):
        for container in self._containers.values():
            container.stop(seconds=5)
        self._containers["postgres"].remove()


class EngineCompose:
    """A project of its own name on a free port, so that a developer's own is left alone."""

    def __init__(self, folder):
        from testcontainers.compose import DockerCompose

        port = free_ports()
        self.url = f"http://127.0.0.1:{port}"
        variables = Path(folder, "variables")
        variables.write_text(f"COMPOSE_PROJECT_NAME=gamehall-test-{secrets.token_hex(4)}\nPUBLISH_PORT={port}\n")
        self._project = DockerCompose(ROOT, "docker-compose.yml", build=True, wait=False, env_file=str(variables))

    def _compose(self, *arguments, check=True):
        command = [*self._project.docker_compose_command(), *arguments]
        return subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=check)

    def up(self):
        self._project.start()
        wait_until(lambda: self.healthy("gateway"), 120)

    def down(self):
        self._compose("down")

    def start(self, name):
        self._compose("start", name)

    def stop(self, name):
        self._compose("stop", name)

    def healthy(self, name):
        services = json.loads(self._compose("config", "--format", "json").stdout)["services"]
        return (
            self._compose("exec", "-T", name, *services[name]["healthcheck"]["test"][1:], check=False).returncode == 0
        )

    def secret(self, name):
        return self._compose("exec", "-T", "gateway", "cat", f"/secrets/{name}").stdout

    def logs(self):
        return "".join(self._project.get_logs())

    def remove(self):
        self._compose("down", "--volumes", "--rmi", "local", check=False)


@contextlib.contextmanager
def running(project):
    try:
        project.up()
        yield project
    finally:
        print(project.logs())
        project.remove()
