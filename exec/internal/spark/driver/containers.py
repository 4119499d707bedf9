"""Sizes the containers of Spark's executors for mrq, and looks after its application in YARN's queue."""

from __future__ import annotations

import re
import threading
import time
import uuid
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from pyspark import SparkConf, SparkContext

# Hadoop's client would try a ResourceManager that is down for a quarter of an hour.
BRIEF_RETRIES = {
    "yarn.resourcemanager.connect.max-wait.ms": "4000",
    "yarn.resourcemanager.connect.retry-interval.ms": "1000",
    "ipc.client.connect.max.retries": "0",
    "ipc.client.connect.max.retries.on.timeouts": "0",
}

# What a task takes beyond memory_limit and a quarter: Python with a broadcast side, and mrq's code and buffers.
TASK_PROCESSES_MEGABYTES = 256
# The addresses that are reserved and never used: by the JVM and mrq's resident process, and by each task's processes.
EXECUTOR_ADDRESS_MEGABYTES = 4608
TASK_ADDRESS_MEGABYTES = 2048

JavaObject = Any


def size_containers(conf: SparkConf, task_megabytes: int) -> None:
    """Makes room beside the executor's JVM for the tasks that it runs at once.

    PySpark enforces spark.executor.pyspark.memory as a hard limit on address space. mrq's worker would
    inherit that, and Go's runtime reserves far more addresses than it ever uses. So it joins the overhead.
    """
    factor = float(conf.get("spark.executor.memoryOverheadFactor", "0.1"))
    least = megabytes(conf, "spark.executor.minMemoryOverhead", "384m")
    usual = max(int(megabytes(conf, "spark.executor.memory", "1g") * factor), least)
    needed = usual + tasks_at_once(conf) * (task_megabytes * 5 // 4 + TASK_PROCESSES_MEGABYTES)
    overhead = max(megabytes(conf, "spark.executor.memoryOverhead", "0"), needed)
    conf.set("spark.executor.memoryOverhead", f"{overhead + megabytes(conf, 'spark.executor.pyspark.memory', '0')}m")
    conf.set("spark.executor.pyspark.memory", "0")


def megabytes(conf: SparkConf, name: str, default: str) -> int:
    jvm: JavaObject = SparkContext._jvm
    return int(jvm.org.apache.spark.network.util.JavaUtils.byteStringAsMb(conf.get(name, default)))


def tasks_at_once(conf: SparkConf) -> int:
    return max(int(conf.get("spark.executor.cores", "1")) // int(conf.get("spark.task.cpus", "1")), 1)


def launch_failure(report: str) -> str:
    """Finds why YARN gave up on an application: what its master last printed, or else what the node said."""
    attempt = re.search(r"(?s)Failing this attempt\.Diagnostics: (.*?)For more detailed output", report)
    if not attempt:
        return ""
    said = attempt[1].split("bytes of stderr :")[-1].strip() or attempt[1]
    return " ".join(re.sub(r"\[\d{4}-[\d :.-]+\]", "", said).split())[:400]


class Yarn:
    """Watches over the application while it waits in its queue, which Spark would do for ever."""

    def __init__(self, conf: SparkConf, patience: float) -> None:
        jvm: JavaObject = SparkContext._jvm
        yarn = jvm.org.apache.hadoop.yarn
        self.tag = f"mrq-{uuid.uuid4().hex}"
        conf.set("spark.yarn.tags", f"{conf.get('spark.yarn.tags', '')},{self.tag}".lstrip(","))
        self.hadoop = yarn.conf.YarnConfiguration(
            jvm.org.apache.spark.deploy.SparkHadoopUtil.get().newConfiguration(conf._jconf)
        )
        for name, value in BRIEF_RETRIES.items():
            self.hadoop.set(name, value)
        self.client = yarn.client.api.YarnClient.createYarnClient()
        self.client.init(self.hadoop)
        self.client.start()
        self.patience = patience
        self.deadline: float | None = None
        self.fault = ""  # why the application was killed, if for waiting too long

    def reach(self) -> None:
        """Fails soon if the ResourceManager does not answer."""
        self.client.getYarnClusterMetrics()

    def allow_for_addresses(self, conf: SparkConf) -> None:
        """Enlarges the containers where YARN also bounds their virtual memory, as it does by default."""
        if not self.hadoop.getBoolean("yarn.nodemanager.vmem-check-enabled", True):
            return
        heap = megabytes(conf, "spark.executor.memory", "1g")
        overhead = megabytes(conf, "spark.executor.memoryOverhead", "0")
        addresses = heap + overhead + EXECUTOR_ADDRESS_MEGABYTES + tasks_at_once(conf) * TASK_ADDRESS_MEGABYTES
        container = int(addresses / float(self.hadoop.get("yarn.nodemanager.vmem-pmem-ratio", "2.1")))
        conf.set("spark.executor.memoryOverhead", f"{max(overhead, container - heap)}m")

    def follow(self, started: threading.Event, notify: Callable[[str], None], abandoned: Callable[[], bool]) -> None:
        """Names the application once it is submitted, and kills it if mrq or its patience goes first."""
        while not started.wait(0.2):
            with suppress(Exception):  # the ResourceManager may be failing over, and is asked again
                for application in self.client.getApplications(None, None, {self.tag}):
                    self.check(application, notify)
                    if self.fault or abandoned():
                        self.client.killApplication(application.getApplicationId())
                        return

    def check(self, application: JavaObject, notify: Callable[[str], None]) -> None:
        name = f"{application.getApplicationId()} in the queue {application.getQueue()}"
        if self.deadline is None:
            self.deadline = time.monotonic() + self.patience
            notify(f"YARN has {name}")
        if application.getYarnApplicationState().name() != "RUNNING" and time.monotonic() > self.deadline:
            why = " ".join(application.getDiagnostics().split())[:300]
            self.fault = f"YARN did not start {name} in {self.patience:g} s; raise spark_wait. {why}".strip()
