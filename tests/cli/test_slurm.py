"""Jobs on a real one-node Slurm, which runs in a network namespace of its own."""

import os
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

from blackbox import skip
from job_case import AWKWARD, SHORT_RUN, JobCase, output_of, without_gpu, write_script

# Only `here` has a daemon. The other nodes are there for sinfo to list and sbatch to match.
CONFIGURATION = """
ClusterName=test
SlurmctldHost=localhost
SlurmUser=root
AuthType=auth/none
AuthInfo=cred_expire=5
CredType=cred/none
MpiDefault=none
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SlurmdParameters=config_overrides
SchedulerParameters=sched_interval=1,batch_sched_delay=0,sched_min_interval=0
StateSaveLocation={home}/state
SlurmdSpoolDir={home}/spool
SlurmctldPidFile={home}/slurmctld.pid
SlurmdPidFile={home}/slurmd.pid
SlurmctldLogFile={home}/slurmctld.log
SlurmdLogFile={home}/slurmd.log
GresTypes=gpu
NodeName=here NodeAddr=127.0.0.1 NodeHostname=localhost CPUs=2 RealMemory=4000 Gres=gpu:t4:1
NodeName=old NodeAddr=127.0.0.2 Port=7001 CPUs=24 RealMemory=64000 Gres=gpu:4 Features=k80,rack1
NodeName=new NodeAddr=127.0.0.2 Port=7002 CPUs=64 RealMemory=64000 Gres=gpu:a100:1,gpu:1g.5gb:7
PartitionName=gpu Nodes=here Default=YES
PartitionName=other Nodes=old,new MaxTime=10
"""


def enter_namespace():
    os.environ["PATH"] += ":/usr/sbin:/sbin"
    for program in ("slurmctld", "slurmd", "sbatch", "unshare", "ip"):
        if not shutil.which(program):
            skip(f"{program} is not installed")
    if os.environ.get("SANITIZED"):
        skip("the build without sanitizers runs this")
    unshare = ["unshare", "--net", "--uts"]
    if os.geteuid() != 0 or output_of(*unshare, "echo", "allowed") != "allowed":
        skip("a network namespace needs root")
    os.execvp("unshare", [*unshare, sys.executable, "-B", __file__, "--inside", *sys.argv[1:]])


def start_daemon(*command):
    daemon = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    unittest.addModuleCleanup(daemon.wait)
    unittest.addModuleCleanup(daemon.terminate)


def setUpModule():
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    subprocess.run(["ip", "address", "add", "127.0.0.2/8", "dev", "lo"], check=True)
    subprocess.run(["hostname", "localhost"], check=True)
    home = Path(tempfile.mkdtemp())
    unittest.addModuleCleanup(shutil.rmtree, home)
    (home / "slurm.conf").write_text(CONFIGURATION.format(home=home))
    (home / "gres.conf").write_text("NodeName=here Name=gpu Type=t4 File=/dev/null\n")
    os.environ["SLURM_CONF"] = str(home / "slurm.conf")
    start_daemon("slurmctld", "-D")
    start_daemon("slurmd", "-D", "-N", "here")


class Slurm(JobCase):
    def setUp(self):
        super().setUp()
        self.wait_until(
            lambda: output_of("sinfo", "-hn", "here", "-p", "gpu", "-o%T") == "idle", "the node"
        )

    def submit(self, stand_in, *arguments, out="jobs"):
        program = self.copy_program()
        self.breakeven("jobs", "slurm", "t4", "--out", out, *arguments, program=program)
        write_script(program, stand_in)
        os.environ["OMP_NUM_THREADS"] = "1"
        self.job = output_of("sbatch", "--parsable", self.folder / out / "t4.sbatch")
        self.assertTrue(self.job)
        self.addCleanup(output_of, "scancel", self.job)
        self.log = self.folder / out / f"t4-{self.job}.log"
        return self.folder / out / "results/t4"

    def state(self):
        return output_of(
            "squeue", "-h", "-t", "all", "-j", self.job, "-O", "state,restartcnt"
        ).split()

    def wait_for(self, state, restarts):
        def reached():
            now = self.state()
            if now[0] in ("COMPLETED", "FAILED", "CANCELLED") or int(now[1]) > restarts:
                self.assertEqual(now, [state, str(restarts)], self.log.read_text(encoding="utf-8"))
            return now == [state, str(restarts)]

        self.wait_until(reached, state)

    def test_every_type_is_found_and_its_job_accepted(self):
        done = self.breakeven("jobs", "slurm")
        found = [line.split(", ")[:2] for line in done.stdout.split("\n\n")[0].splitlines()]
        wanted = {"t4": 2, "k80": 6, "a100": 8, "1g.5gb": 8}
        self.assertCountEqual(
            found, [[f"jobs/{name}.sbatch: {name}", f"{n} cores"] for name, n in wanted.items()]
        )
        done = self.breakeven("jobs", "slurm", "--submit", CUDA_VISIBLE_DEVICES="")
        self.addCleanup(output_of, "scancel", "--user=root")
        self.assertEqual(done.stdout.count("Submitted batch job"), 4)
        queued = output_of("squeue", "-h", "-p", "other", "-o", "%j %f %c %l").splitlines()
        self.assertIn("breakeven-k80 k80 6 10:00", queued)

    def test_a_refusal_is_passed_on(self):
        output_of("scontrol", "update", "partition=gpu", "state=drain")
        self.addCleanup(output_of, "scontrol", "update", "partition=gpu", "state=up")
        done = self.breakeven("jobs", "slurm", "t4", "--submit", status=1)
        self.assertRegex(done.stderr, r"(?s)t4: sbatch failed: sbatch: error.*refused 1 of the 1")

    def test_a_warning_and_a_requeue_lose_nothing(self):
        results = self.submit(
            without_gpu(), "--", *SHORT_RUN, "tree", out=AWKWARD + " $(touch ran)"
        )
        self.wait_for_a_new_row(results)
        output_of("scancel", "--batch", "--signal=USR1", self.job)
        self.wait_for("PENDING", 1)
        self.assertIn("stopped by a signal", self.log.read_text(encoding="utf-8"))
        self.wait_for_a_new_row(results)
        output_of("scontrol", "requeue", self.job)
        self.wait_for("PENDING", 2)
        begun = (results / "timings.csv").read_bytes()
        self.wait_for("COMPLETED", 2)
        self.assertEqual(self.assert_finished(results, begun)["threads"], "2")

    def test_a_cancelled_job_stays_cancelled(self):
        self.wait_for_a_new_row(self.submit(without_gpu(), "--", *SHORT_RUN, "tree"))
        output_of("scancel", self.job)
        self.wait_for("CANCELLED", 0)

    def test_a_failure_is_not_requeued(self):
        self.submit("exit 3")
        self.wait_for("FAILED", 0)
        self.assertIn("ExitCode=3:0", output_of("scontrol", "show", "job", self.job))


if "--inside" not in sys.argv:
    enter_namespace()
sys.argv.remove("--inside")
unittest.main()
