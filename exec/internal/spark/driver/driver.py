"""Runs mrq's stages on Spark. mrq starts it with spark-submit, and talks to it over a Unix socket.

It makes no decisions and reads no rows. Each Spark task starts an mrq worker, pipes it the
records that the task has fetched, and shuffles the records that come back.

A request is a frame of JSON and as many more frames as it says. The answer is frames that begin
with D for data, O for a worker's outcome, N for a notice or C to say that the executors are in
containers, and then one with E and any error. An empty frame cancels the request that is running.
"""

from __future__ import annotations

import fcntl
import json
import os
import platform
import queue
import re
import shutil
import socket
import struct
import subprocess
import sys
import tempfile
import threading
import time
import zipimport
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from typing import IO, Any

from containers import Yarn, launch_failure, size_containers
from pyspark import RDD, AccumulatorParam, Broadcast, SparkConf, SparkContext, SparkFiles
from pyspark.serializers import NoOpSerializer

WORKER = "mrq-worker"
OUTCOME_SHARD = 2**32 - 1
PIPE_BYTES = 512 << 10

# An executor's JVM only copies. Its optimising compiler would take more time than it saves, but for encryption.
QUICK_COMPILER = "-XX:TieredStopAtLevel=1"
ENCRYPTION = [
    "spark.io.encryption.enabled",
    "spark.network.crypto.enabled",
    "spark.authenticate.enableSaslEncryption",
    "spark.ssl.rpc.enabled",
]

DEFAULTS = {
    "spark.ui.enabled": "false",
    "spark.log.level": "WARN",
    # Records are compressed already.
    "spark.shuffle.compress": "false",
    "spark.shuffle.spill.compress": "false",
    "spark.broadcast.compress": "false",
    # Java's serialiser keeps each record alive until a reset, in every open shard.
    "spark.serializer.objectStreamReset": "1",
    # A free executor takes the tasks whose blocks it has first, but no place is worth waiting for.
    "spark.locality.wait": "0",
}
LOCAL_DEFAULTS = {"spark.driver.host": "127.0.0.1", "spark.driver.bindAddress": "127.0.0.1"}

Request = dict[str, Any]
JavaObject = Any


class Fault(Exception):
    """An error whose message is ready for the user."""


def read_exactly(stream: IO[bytes], size: int) -> bytes:
    data = stream.read(size)
    if len(data) < size:
        raise EOFError
    return data


def read_number(stream: IO[bytes]) -> int:
    return int.from_bytes(read_exactly(stream, 4), "big")


def read_frame(stream: IO[bytes]) -> bytes:
    return read_exactly(stream, read_number(stream))


def write_frames(stream: IO[bytes], frames: Iterable[bytes]) -> None:
    for frame in frames:
        stream.write(len(frame).to_bytes(4, "big"))
        stream.write(frame)
    stream.flush()


def forget_archives() -> None:
    """PySpark has each cached zip importer reread its archive before a task, which takes 0.2 s."""
    for path, importer in list(sys.path_importer_cache.items()):
        if isinstance(importer, zipimport.zipimporter):
            del sys.path_importer_cache[path]


def start_worker(errors: IO[bytes]) -> subprocess.Popen[bytes]:
    environment = dict(os.environ, MRQ_EXECUTOR_DIR=SparkFiles.getRootDirectory())
    if folders := environment.get("SPARK_LOCAL_DIRS"):
        environment["TMPDIR"] = folders.split(",")[0]
    # Under YARN, Spark brings the configuration of the machine that started it.
    shipped = os.path.abspath(os.path.join("__spark_conf__", "__hadoop_conf__"))
    if os.path.isdir(shipped):
        environment["HADOOP_CONF_DIR"] = shipped
    try:
        return subprocess.Popen(
            [SparkFiles.get(WORKER), "--task"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=errors,
            env=environment,
        )
    except OSError as error:
        raise Fault(
            f"mrq cannot start on the worker {platform.node()} ({error.strerror}); "
            f"set spark_worker to an mrq built for {platform.system()} on {platform.machine()}"
        ) from None


def run_worker(
    descriptions: list[bytes],
    broadcasts: list[Broadcast[list[bytes]]],
    records: Iterable[bytes],
    report: Callable[[bytes], None],
) -> Iterator[bytes]:
    """Gives each record after its shard. The worker's input stays open, for it to stop when that closes."""
    with tempfile.TemporaryFile() as errors, start_worker(errors) as worker:
        assert worker.stdin and worker.stdout
        with suppress(AttributeError, OSError):  # only Linux can, and only within its user's quota
            for pipe in worker.stdin, worker.stdout:
                fcntl.fcntl(pipe, fcntl.F_SETPIPE_SZ, PIPE_BYTES)
        with suppress(BrokenPipeError, EOFError):
            write_frames(worker.stdin, descriptions)
            for broadcast in broadcasts:
                if read_number(worker.stdout):
                    write_frames(worker.stdin, [*broadcast.value, b""])
                    if hasattr(broadcast, "_path"):  # from which it can be read again, unless it is encrypted
                        del broadcast._value  # or each Python worker would keep a copy
            write_frames(worker.stdin, records)
            write_frames(worker.stdin, [b""])
            while (shard := read_number(worker.stdout)) != OUTCOME_SHARD:
                yield struct.pack(">q", shard)
                yield read_frame(worker.stdout)
            report(read_frame(worker.stdout))
            return
        with suppress(BrokenPipeError):
            worker.stdin.close()
        status = worker.wait()
        errors.seek(0)
        said = errors.readline(500).decode(errors="replace").strip().removeprefix("error: ")
        cause = said or (f"signal {-status}" if status < 0 else f"exit status {status}")
        raise Fault(f"mrq's worker on {platform.node()} failed: {cause}")


class Channel:
    """The socket to mrq."""

    def __init__(self, path: str) -> None:
        connection = socket.socket(socket.AF_UNIX)
        connection.connect(path)
        self.incoming = connection.makefile("rb")
        self.outgoing = connection.makefile("wb")
        self.lock = threading.Lock()

    def send(self, kind: bytes, data: bytes) -> None:
        with self.lock, suppress(OSError):  # if mrq has gone, the listener stops the driver
            write_frames(self.outgoing, [kind + data])


class Relay(list[bytes]):
    """Stands for the list of outcomes in the driver, and passes each on as its task ends."""

    def __init__(self, channel: Channel) -> None:
        self.channel = channel

    def extend(self, outcomes: Iterable[bytes]) -> None:
        for outcome in outcomes:
            self.channel.send(b"O", outcome)


class Outcomes(AccumulatorParam[list[bytes]]):
    def zero(self, value: list[bytes]) -> list[bytes]:
        return []

    def addInPlace(self, value1: list[bytes], value2: list[bytes]) -> list[bytes]:
        value1.extend(value2)
        return value1


class Spark:
    """What mrq can ask for.

    It reaches into the JVM for the classes that PySpark's own partitionBy uses, because that one
    pickles every record, and batches them by count, in memory that nothing bounds.
    """

    def __init__(self, context: SparkContext, folder: str, channel: Channel) -> None:
        self.context = context
        self.context.addFile(os.path.join(folder, WORKER))
        self.jvm: JavaObject = self.context._jvm
        self.java: JavaObject = self.context._jsc
        self.nothing = self.java.parallelize([], 1)
        self.local = str(context.master).startswith("local")
        self.channel = channel
        self.outcomes = self.context.accumulator(Relay(channel), Outcomes())
        self.shuffles: dict[int, JavaObject] = {}
        self.gathered: list[bytes] = []
        self.tables: dict[int, Broadcast[list[bytes]]] = {}

    def has_executors(self) -> bool:
        return self.local or len(self.java.sc().statusTracker().getExecutorInfos()) > 1

    def shards(self, shuffle: int, shards: list[int]) -> JavaObject:
        wanted = self.jvm.PythonUtils.toSeq(shards).toSet()
        pruned = self.jvm.org.apache.spark.rdd.PartitionPruningRDD.create(self.shuffles[shuffle].rdd(), wanted)
        return pruned.toJavaRDD()

    def union(self, rdds: list[JavaObject]) -> JavaObject:
        gateway: JavaObject = self.context._gateway
        array = gateway.new_array(self.jvm.org.apache.spark.api.java.JavaRDD, len(rdds))
        for i, rdd in enumerate(rdds):
            array[i] = rdd
        return self.java.union(array)

    def reading(self, tasks: list[list[Request]]) -> RDD[bytes]:
        """Returns a partition for each task, of the records in the shards that it names."""
        each = [self.union([self.shards(**read) for read in reads] or [self.nothing]).coalesce(1) for reads in tasks]
        return RDD(self.union(each), self.context, NoOpSerializer())

    def placed(self, bundles: list[bytes], hosts: list[list[str]]) -> RDD[bytes]:
        """Returns a partition for each bundle, which holds only that and prefers its hosts."""
        pair, sequence = self.jvm.scala.Tuple2, self.jvm.PythonUtils.toSeq
        preferred = {names: sequence(list(names)) for names in set(map(tuple, hosts))}
        pairs = sequence([pair(bundle, preferred[tuple(hosts[i])]) for i, bundle in enumerate(bundles)])
        return RDD(self.java.sc().makeRDD(pairs, self.nothing.classTag()).toJavaRDD(), self.context, NoOpSerializer())

    def stage(self, request: Request, frames: list[bytes]) -> None:
        stage, bundles, outcomes = frames[0], frames[1:], self.outcomes
        tables = [self.tables[table] for table in request["tables"]]
        # Every task gets a copy of what its function refers to, and the bundles of a scan list all its files.
        if any(request["reads"]):
            inputs = self.reading(request["reads"])
        else:
            inputs, bundles = self.placed(bundles, request["hosts"]), []

        def task(index: int, given: Iterable[bytes]) -> Iterator[bytes]:
            forget_archives()
            records = iter(given)
            bundle = bundles[index] if bundles else next(records)
            return run_worker([stage, bundle], tables, records, lambda outcome: outcomes.add([outcome]))

        written: JavaObject = inputs.mapPartitionsWithIndex(task)
        written._bypass_serializer = True
        pairs = self.jvm.PairwiseRDD(written._jrdd.rdd()).asJavaPairRDD()
        shuffled = pairs.partitionBy(self.jvm.org.apache.spark.HashPartitioner(request["shards"]))
        self.shuffles[request["id"]] = self.jvm.PythonRDD.valueOfPair(shuffled)
        # This runs the map side and no more, as Spark SQL's adaptive execution does.
        finished = self.java.sc().submitMapStage(self.dependency(self.shuffles[request["id"]]))
        finished.get()

    def fetch(self, request: Request, frames: list[bytes]) -> None:
        pages = [page.to_bytes(4, "big") for page in request["pages"]]

        def keep(index: int, records: Iterable[bytes]) -> Iterator[bytes]:
            forget_archives()
            return (record for record in records if record.startswith(pages[index]))

        for record in self.reading(request["reads"]).mapPartitionsWithIndex(keep).collect():
            self.channel.send(b"D", record)

    def gather(self, request: Request, frames: list[bytes]) -> None:
        self.gathered += self.reading(request["reads"]).collect()

    def broadcast(self, request: Request, frames: list[bytes]) -> None:
        self.tables[request["id"]] = self.context.broadcast(self.gathered + frames)
        self.gathered = []

    def forget(self, request: Request, frames: list[bytes]) -> None:
        self.gathered = []
        while self.shuffles:
            shuffle = self.dependency(self.shuffles.popitem()[1]).shuffleId()
            self.java.sc().cleaner().get().doCleanupShuffle(shuffle, False)
        while self.tables:
            self.tables.popitem()[1].destroy()

    @staticmethod
    def dependency(values: JavaObject) -> JavaObject:
        return values.rdd().dependencies().head().rdd().dependencies().head()

    def slots(self, request: Request, frames: list[bytes]) -> None:
        cores = self.context.defaultParallelism // int(self.context.getConf().get("spark.task.cpus", "1"))
        self.channel.send(b"D", json.dumps({"Slots": max(cores, 1), "Master": self.context.master}).encode())


def cause_of(error: Exception) -> str:
    """Finds the one line that says why, in a Python trace inside a Java one."""
    text = re.sub(r"(?s)^.*?Exception thrown in awaitResult.*?\nCaused by: ", "", str(error))
    cause = re.split(r"\n\s+at |Driver stacktrace", text)[0].strip() or repr(error)
    return re.sub(r"^([\w.$]+(Exception|Error): )+", "", cause.splitlines()[-1].lstrip(": "))[:400]


def summary(error: Exception) -> str:
    if isinstance(error, Fault):
        return str(error)
    if fault := re.search(r"\bFault: (.*)", str(error)):
        return fault[1]
    if reason := launch_failure(str(error)):
        return f"YARN could not run the application's master: {reason}"
    cause = cause_of(error)
    if "is above the max threshold" in cause:
        cause += " mrq's tasks are in the overhead: lower memory_limit or spark.executor.cores."
    return f"Spark failed: {cause}"


class Server:
    """Runs one request at a time, while one thread listens to mrq and another watches over the job."""

    def __init__(self, folder: str) -> None:
        self.folder = folder
        self.channel = Channel(os.path.join(folder, "socket"))
        self.requests: queue.Queue[tuple[int, Request, list[bytes]] | None] = queue.Queue()
        self.spark: Spark | None = None
        self.patience = 0.0
        self.running = self.cancelled = self.starved = 0  # each the number of a request

    def listen(self) -> None:
        received = 0
        with suppress(EOFError, OSError):
            while True:
                if frame := read_frame(self.channel.incoming):
                    request, received = json.loads(frame), received + 1
                    frames = [read_frame(self.channel.incoming) for _ in range(request["frames"])]
                    self.requests.put((received, request, frames))
                else:
                    self.cancelled = received
        self.cancelled = received
        self.requests.put(None)

    def watch(self, spark: Spark) -> None:
        """Cancels again and again, because the job may not have been submitted yet."""
        staffed = time.monotonic()
        while True:
            time.sleep(0.1)
            running = self.running
            if not running or spark.has_executors():
                staffed = time.monotonic()
            elif time.monotonic() - staffed > self.patience:
                self.starved = running
            if running and running in (self.cancelled, self.starved):
                spark.context.cancelJobGroup(str(running))

    def start(self, settings: dict[str, str], task_memory: int) -> SparkContext:
        SparkContext._ensure_initialized()
        conf = SparkConf().setAll(list(settings.items()))
        master = conf.get("spark.master", "")
        for name, value in (DEFAULTS | LOCAL_DEFAULTS if master.startswith("local") else DEFAULTS).items():
            conf.setIfMissing(name, value)
        if not any(conf.get(name, "").lower() == "true" for name in ENCRYPTION):
            options = "spark.executor.defaultJavaOptions"
            conf.set(options, f"{QUICK_COMPILER} {conf.get(options, '')}")
        size_containers(conf, task_memory >> 20)
        if master.startswith(("yarn", "k8s")):
            self.channel.send(b"C", b"")
        if master != "yarn":
            return SparkContext(conf=conf)
        yarn, started = Yarn(conf, self.patience), threading.Event()
        try:
            yarn.reach()
        except Exception as error:
            raise Fault(f"cannot reach YARN's ResourceManager: {cause_of(error).split(';')[0]}") from error
        yarn.allow_for_addresses(conf)
        threading.Thread(
            target=yarn.follow, args=[started, self.notify, lambda: self.cancelled > 0], daemon=True
        ).start()
        try:
            return SparkContext(conf=conf)
        except Exception as error:
            raise Fault(yarn.fault or summary(error)) from error
        finally:
            started.set()

    def notify(self, notice: str) -> None:
        self.channel.send(b"N", notice.encode())

    def handle(self, number: int, request: Request, frames: list[bytes]) -> None:
        if self.spark is None:
            self.patience = request["patience"]
            self.spark = Spark(self.start(request["settings"], request["memory"]), self.folder, self.channel)
            threading.Thread(target=self.watch, args=[self.spark], daemon=True).start()
            return
        self.spark.context.setJobGroup(str(number), f"mrq {request['verb']}", interruptOnCancel=True)
        self.running = number
        try:
            getattr(self.spark, request["verb"])(request, frames)
        finally:
            self.running = 0

    def serve(self) -> None:
        threading.Thread(target=self.listen, daemon=True).start()
        while next_request := self.requests.get():
            try:
                self.handle(*next_request)
                fault = ""
            except Exception as error:  # noqa: BLE001 - whatever it is, mrq has to hear of it
                print(error, file=sys.stderr, flush=True)
                fault = summary(error)
            if fault and self.starved == next_request[0]:
                fault = (
                    f"Spark gave mrq no executor in {self.patience:g} s: no worker has the cores and memory free; "
                    "lower spark.executor.memory or spark.executor.cores, or raise spark_wait"
                )
            self.channel.send(b"E", fault.encode(errors="replace"))
        if self.spark:
            self.spark.context.stop()


if __name__ == "__main__":
    private = os.path.dirname(os.path.abspath(__file__))
    try:
        Server(private).serve()
    finally:
        shutil.rmtree(private, ignore_errors=True)  # mrq can't, if it was killed
