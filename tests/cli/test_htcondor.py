"""Jobs on a real one-machine HTCondor pool.

The pool has namespaces of its own. Its only network is the loopback, and its processes end with
this one. It runs as a plain user there, since HTCondor runs no job as root.
"""

import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

from blackbox import ROOT, rows_of, skip
from job_case import AWKWARD, SHORT_RUN, JobCase, output_of, write_script

MASTER = shutil.which(
    "condor_master", path=f"{os.environ['PATH']}:/usr/sbin:{ROOT}/build-pool/usr/sbin"
)
CONFIGURATION = """
RELEASE_DIR = {release}
LIBEXEC = $(RELEASE_DIR)/libexec/condor
LOCAL_DIR = {home}
LOCK = $(LOG)
RUN = $(LOG)
DAEMON_LIST = MASTER COLLECTOR NEGOTIATOR SCHEDD STARTD

CONDOR_HOST = 127.0.0.1
NETWORK_INTERFACE = 127.0.0.1
BIND_ALL_INTERFACES = False
ENABLE_IPV6 = False
NO_DNS = True
DEFAULT_DOMAIN_NAME = test
USE_SHARED_PORT = False
CONDOR_DEVELOPERS_COLLECTOR = NONE
SEC_DEFAULT_AUTHENTICATION_METHODS = CLAIMTOBE
ALLOW_READ = 127.0.0.1
ALLOW_WRITE = 127.0.0.1
ALLOW_DAEMON = 127.0.0.1
ALLOW_NEGOTIATOR = 127.0.0.1
ALLOW_ADMINISTRATOR = 127.0.0.1

NUM_CPUS = 8
MEMORY = 100000
DISK = 100000000
MACHINE_RESOURCE_INVENTORY_GPUs = /bin/cat {home}/gpus
ENVIRONMENT_FOR_AssignedGPUs = CUDA_VISIBLE_DEVICES
BASE_CGROUP =
RUNBENCHMARKS = False
ENABLE_URL_TRANSFERS = False
SINGULARITY =
DOCKER =

NEGOTIATOR_INTERVAL = 1
NEGOTIATOR_CYCLE_DELAY = 1
NEGOTIATOR_MIN_INTERVAL = 0
SCHEDD_MIN_INTERVAL = 0
UPDATE_INTERVAL = 1
PERIODIC_EXPR_INTERVAL = 1
"""
# As condor_gpu_discovery prints them. No driver knows these ids, so a job sees no real GPU.
GPUS = """DetectedGPUs="GPU-00000001, GPU-00000002"
GPU_00000001=[id="GPU-00000001"; DeviceName="Tesla V100"; Capability=99; MaxSupportedVersion=99000]
GPU_00000002=[id="GPU-00000002"; DeviceName="Tesla T4"; Capability=99; MaxSupportedVersion=99000]
"""
# Like `run`, it keeps what it has measured, and ends with 85 when it is told to stop.
RESUMABLE = """
echo row >>"$5/rows"
[ "$(wc -l <"$5/rows")" = 1 ] || exit 0
trap 'exit 85' USR1 TERM
touch '{started}'
while :; do sleep 0.1; done
"""


def enter_namespaces():
    if not MASTER:
        skip("HTCondor's daemons are not installed; .ci/htcondor unpacks them")
    os.environ["PATH"] += ":/usr/sbin:/sbin"
    for program in ("unshare", "ip"):
        if not shutil.which(program):
            skip(f"{program} is not installed")
    if os.environ.get("SANITIZED"):
        skip("the build without sanitizers runs this")
    unshare = ["unshare", "--map-user=65534", "--map-group=65534", "--keep-caps", "--net", "--uts"]
    unshare += ["--pid", "--kill-child", "--mount-proc"]
    if output_of(*unshare, "echo", "allowed") != "allowed":
        skip("user namespaces are not allowed")
    os.execvp("unshare", [*unshare, sys.executable, "-B", __file__, "--inside", *sys.argv[1:]])


def setUpModule():
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    socket.sethostname("localhost")
    home = Path(tempfile.mkdtemp())
    unittest.addModuleCleanup(shutil.rmtree, home)
    for name in ("log", "spool", "execute"):
        (home / name).mkdir()
    release = Path(MASTER).resolve().parents[1]
    (home / "config").write_text(CONFIGURATION.format(home=home, release=release))
    (home / "gpus").write_text(GPUS)
    os.environ["CONDOR_CONFIG"] = str(home / "config")
    os.environ["PATH"] = f"{release}/bin:{os.environ['PATH']}"
    master = subprocess.Popen([release / "sbin/condor_master", "-f"])
    unittest.addModuleCleanup(master.wait)
    unittest.addModuleCleanup(master.send_signal, signal.SIGQUIT)


class Pool(JobCase):
    def setUp(self):
        super().setUp()
        self.wait_until(lambda: output_of("condor_status", "-af", "Name"), "the node")
        self.wait_until(lambda: output_of("condor_status", "-schedd", "-af", "Name"), "the queue")

    def write(self, *arguments, stand_in=None):
        program = self.copy_program()
        self.breakeven("jobs", "condor", "--cpus=1", "--out", AWKWARD, *arguments, program=program)
        if stand_in:
            write_script(program, stand_in)
        self.jobs = self.folder / AWKWARD
        return next(self.jobs.glob("*.sub"))

    def submit(self, file):
        """Returns the folder that its results will come back to."""
        self.job = output_of("condor_submit", "-terse", file).split(".")[0]
        self.assertTrue(self.job)
        self.name = f"{file.stem}-{self.job}"
        return self.jobs / "results" / self.name

    def wait_for(self, event):
        """Returns the job's log."""
        log = self.jobs / f"{self.name}.log"

        def happened():
            text = log.read_text(encoding="utf-8")
            if "Job terminated" in text or "Job was held" in text:
                self.assertIn(event, text)
            return event in text

        self.wait_until(happened, event)
        return log.read_text(encoding="utf-8")

    def test_inputs_go_and_results_come_back(self):
        (self.folder / f"{AWKWARD}.csv").write_text("3\n1\n2\n")
        run = [*SHORT_RUN, "--size=3", f"--input={AWKWARD}.csv"]
        results = self.submit(self.write("--cpu-only", "--", *run))
        self.wait_for("Normal termination (return value 0)")
        facts = self.assert_finished(results)
        self.assertEqual((facts["threads"], facts["node_request"]), ("1", "request_cpus = 1"))
        self.assertEqual({row["size"] for row in rows_of(results / "timings.csv")}, {"3"})
        self.assertIn("sort", self.report(results).stdout)

    def test_a_job_gets_the_named_gpu_and_fails_if_that_is_unusable(self):
        results = self.submit(self.write("Tesla T4"))
        log = self.wait_for("Normal termination (return value 3)")
        self.assertIn("GPU-00000002", log)
        self.assertIn("a GPU is required", (self.jobs / f"{self.name}.err").read_text())
        self.assertEqual(list(results.iterdir()), [])

    def test_an_evicted_job_goes_on_from_its_results(self):
        started = self.folder / "started"
        results = self.submit(self.write(stand_in=RESUMABLE.format(started=started)))
        self.wait_until(started.exists, "the start")
        output_of("condor_vacate_job", self.job)
        log = self.wait_for("Normal termination (return value 0)")
        self.assertIn("Job was evicted", log)
        self.assertEqual((results / "rows").read_text(), "row\nrow\n")

    def test_the_time_limit_holds_a_job(self):
        file = self.write("--time=3min", stand_in="exec sleep 1000")
        text = file.read_text(encoding="utf-8")
        file.write_text(text.replace(" = 180\n", " = 1\n"), encoding="utf-8")
        self.submit(file)
        self.assertIn("exceeded", self.wait_for("Job was held"))


if "--inside" not in sys.argv:
    enter_namespaces()
sys.argv.remove("--inside")
unittest.main()
