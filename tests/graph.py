"""Starts processes, and talks to them as a user's own rclpy node would."""

import json
import os
import signal
import subprocess
import time

import rclpy
from rclpy.executors import SingleThreadedExecutor
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy

# Only a failing test waits this long.
PATIENCE = 60

BEST_EFFORT = QoSProfile(depth=100, reliability=ReliabilityPolicy.BEST_EFFORT)
RELIABLE = QoSProfile(depth=100)
LATCHED = QoSProfile(depth=100, durability=DurabilityPolicy.TRANSIENT_LOCAL)


class Process(subprocess.Popen):
    def __init__(self, command, log, environment):
        self.log = log
        with log.open("w") as output:
            super().__init__(command, stdout=output, stderr=subprocess.STDOUT, env=environment, start_new_session=True)

    @property
    def output(self):
        return self.log.read_text()

    def interrupt(self):
        """Ctrl-C, as a terminal sends it. Gives the exit code."""
        if self.poll() is None:
            os.killpg(self.pid, signal.SIGINT)
        return self.wait(PATIENCE)


class Graph:
    def __init__(self, domain, folder):
        self.folder = folder
        self.environment = {**os.environ, "ROS_DOMAIN_ID": str(domain), "ROS_HOME": str(folder / "ros")}
        self.environment["TMPDIR"] = str(folder / "tmp")
        (folder / "tmp").mkdir()
        self.processes = []
        self.context = rclpy.Context()
        self.context.init(domain_id=domain, initialize_logging=False)
        self.node = rclpy.create_node("test", context=self.context, start_parameter_services=False)
        self.executor = SingleThreadedExecutor(context=self.context)
        self.executor.add_node(self.node)

    def start(self, *command):
        log = self.folder / f"process-{len(self.processes)}.log"
        self.processes.append(Process([str(word) for word in command], log, self.environment))
        return self.processes[-1]

    def start_node(self, executable, namespace="", remap=(), **parameters):
        arguments = ["--ros-args"]
        for rule in (f"__ns:=/{namespace}", *remap):
            arguments += ["-r", rule]
        for name, value in parameters.items():
            arguments += ["-p", f"{name}:={json.dumps(value, default=str, ensure_ascii=False)}"]
        return self.start(executable, *arguments)

    def listen(self, kind, topic, qos=BEST_EFFORT):
        """A list that grows by each message heard while the test waits."""
        heard = []
        self.node.create_subscription(kind, topic, heard.append, qos)
        return heard

    def publisher(self, kind, topic, qos=RELIABLE, listeners=1):
        publisher = self.node.create_publisher(kind, topic, qos)
        self.until(lambda: publisher.get_subscription_count() >= listeners, f"a listener on {topic}")
        return publisher

    def call(self, kind, service, **fields):
        client = self.node.create_client(kind, service)
        self.until(client.service_is_ready, service)
        return self.result(client.call_async(kind.Request(**fields)), f"an answer from {service}")

    def result(self, future, what, patience=PATIENCE):
        self.until(future.done, what, patience)
        return future.result()

    def until(self, condition, what, patience=PATIENCE):
        """Handles messages until `condition()` is true, and gives its value."""
        deadline = time.monotonic() + patience
        while not (value := condition()):
            assert time.monotonic() < deadline, f"waited {patience} s for {what}"
            self.executor.spin_once(timeout_sec=0.05)
        return value

    def spin(self, seconds):
        end = time.monotonic() + seconds
        self.until(lambda: time.monotonic() > end, "time to pass", seconds + PATIENCE)

    def close(self):
        for process in reversed(self.processes):
            try:
                process.interrupt()
            except subprocess.TimeoutExpired:
                process.kill()
            # pytest shows this if the test failed.
            print(f"--- {' '.join(process.args)}\n{process.output[-5000:]}")
        self.executor.shutdown()
        self.node.destroy_node()
        self.context.shutdown()
